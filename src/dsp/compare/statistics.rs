//! The statistics that the tests share.

/// The chance that fresh noise fails one kind of test, anywhere in a check.
const FALSE_FAILURE_CHANCE: f64 = 1e-6;
/// Frames overlap, so neighbouring columns share a little noise and their scatter understates the error.
const OVERLAP_ALLOWANCE: f64 = 1.2;

/// How many standard errors fresh noise stays within in all of `tests` tests, when each error is itself estimated
/// with `freedom` degrees of freedom. This is Wallace's bound on Student's distribution.
pub fn standard_errors(tests: usize, freedom: usize) -> f64 {
    if freedom == 0 {
        return f64::MAX;
    }
    let (normal_squared, freedom) = (2.0 * (tests as f64 / FALSE_FAILURE_CHANCE).ln(), freedom as f64);
    OVERLAP_ALLOWANCE * (freedom * (normal_squared / freedom).exp_m1()).sqrt()
}

/// The value that `share` of the others lie below. Reorders `values`, of which there must be one at least.
pub fn quantile(values: &mut [f32], share: f32) -> f32 {
    *values.select_nth_unstable_by((values.len() as f32 * share) as usize, f32::total_cmp).1
}

pub fn median(values: &mut [f32]) -> f32 {
    quantile(values, 0.5)
}

pub fn maximum(values: &[f32]) -> f32 {
    values.iter().copied().fold(0.0, f32::max)
}

/// The indices within `reach` of `at`, below `len`.
pub fn around(at: usize, reach: usize, len: usize) -> std::ops::Range<usize> {
    at.saturating_sub(reach)..(at + reach + 1).min(len)
}
