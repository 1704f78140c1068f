//! Long sums, added in lanes so that they vectorise. The result is the same on every processor.

/// Two AVX-512 registers of f64. Even, so that I and Q keep to their own lanes.
const LANES: usize = 16;

/// The sums of `term` over the even places of two slices, and over the odd ones.
#[inline(always)]
fn alternating<T: Copy>(a: &[T], b: &[T], term: impl Fn(T, T) -> f64) -> [f64; 2] {
    let len = a.len().min(b.len());
    let ((a, a_rest), (b, b_rest)) = (a[..len].as_chunks::<LANES>(), b[..len].as_chunks::<LANES>());
    let mut lanes = [0.0; LANES];
    pulp::Arch::new().dispatch(
        #[inline(always)]
        || {
            let mut sums = [0.0; LANES];
            for (a, b) in a.iter().zip(b) {
                for lane in 0..LANES {
                    sums[lane] += term(a[lane], b[lane]);
                }
            }
            lanes = sums;
        },
    );
    for (lane, (&a, &b)) in lanes.iter_mut().zip(a_rest.iter().zip(b_rest)) {
        *lane += term(a, b);
    }
    [0, 1].map(|part| lanes[part..].iter().step_by(2).sum())
}

/// For IQ the two sums apart; for a real signal their total, twice.
fn by_part([even, odd]: [f64; 2], iq: bool) -> [f64; 2] {
    if iq { [even, odd] } else { [even + odd; 2] }
}

/// Σ a·b.
pub fn dot<T: Copy + Into<f64>>(a: &[T], b: &[T]) -> f64 {
    dot_by_part(a, b, false)[0]
}

/// Σ a·b of I and of Q, or twice that of a real signal.
pub fn dot_by_part<T: Copy + Into<f64>>(a: &[T], b: &[T], iq: bool) -> [f64; 2] {
    by_part(alternating(a, b, |a, b| a.into() * b.into()), iq)
}

/// The sum of I and of Q, or twice that of a real signal.
pub fn sum_by_part<T: Copy + Into<f64>>(values: &[T], iq: bool) -> [f64; 2] {
    by_part(alternating(values, values, |value, _| value.into()), iq)
}

/// The middle one of some values, which it reorders.
pub fn median(values: &mut [f64]) -> Option<f64> {
    let middle = values.len() / 2;
    (!values.is_empty()).then(|| *values.select_nth_unstable_by(middle, f64::total_cmp).1)
}
