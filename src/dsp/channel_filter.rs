//! Cuts a band out of a signal and changes its rate, in one pair of transforms for each block.
//!
//! - Any output sample can be read at any time, and is the same whatever was read before.
//! - Output sample m lies at the time of input sample m / [`ChannelFilter::ratio`], with no delay.
//! - What lies more than the transition's width outside the band is over 90 dB down.

use std::ops::Range;
use std::sync::Arc;

use rustfft::num_complex::Complex32;
use rustfft::{Fft, FftPlanner};

/// The edges are Gaussian, so that the impulse response has died away a quarter of a block from its centre.
const EDGE_DEVIATION_BINS: f64 = 3.0;
/// From where an edge begins to fall to where it has fallen.
const TRANSITION_BINS: f64 = 9.0 * EDGE_DEVIATION_BINS;
/// A longer transform would stall playback. Past it, the transition widens.
const MAX_BLOCK: usize = 1 << 20;
const MIN_BLOCK: usize = 256;

/// Frequencies are in turns for each input sample.
#[derive(Clone, Debug)]
pub struct Passband {
    /// The gain is 1 here.
    pub flat: Range<f64>,
    /// The same band passes on the negative side, so real and imaginary parts stay apart.
    pub mirrored: bool,
    pub transition: f64,
    /// The frequency that is moved to 0, to the nearest bin.
    pub shift: f64,
    /// The least output rate, as a multiple of the highest frequency that passes.
    pub oversampling: f64,
}

pub struct ChannelFilter {
    forward: Arc<dyn Fft<f32>>,
    inverse: Arc<dyn Fft<f32>>,
    /// For each bin from `first_bin` on.
    gains: Vec<f32>,
    first_bin: i64,
    shift_bins: i64,
    input: Vec<Complex32>,
    /// The middle half is the output of block `computed`.
    output: Vec<Complex32>,
    computed: Option<i64>,
    scratch: Vec<Complex32>,
}

impl ChannelFilter {
    pub fn new(band: &Passband) -> Self {
        let len =
            ((TRANSITION_BINS / band.transition) as usize).clamp(MIN_BLOCK, MAX_BLOCK).next_power_of_two();
        let edges = [
            band.flat.start * len as f64 - TRANSITION_BINS / 2.0,
            band.flat.end * len as f64 + TRANSITION_BINS / 2.0,
        ];
        let last_bin = (edges[1] + TRANSITION_BINS / 2.0).ceil() as i64;
        let first_bin =
            if band.mirrored { -last_bin } else { (edges[0] - TRANSITION_BINS / 2.0).floor() as i64 };
        let above =
            |bin: i64, edge: f64| 0.5 * libm::erfc((edge - bin as f64) / (2f64.sqrt() * EDGE_DEVIATION_BINS));
        let gain = |bin: i64| ((above(bin, edges[0]) - above(bin, edges[1])) / len as f64) as f32;
        let shift_bins = (band.shift * len as f64).round() as i64;
        let highest_bin = (first_bin - shift_bins).abs().max((last_bin - shift_bins).abs());
        let output_len = ((highest_bin as f64 * band.oversampling) as usize + 1).next_power_of_two();
        let mut planner = FftPlanner::new();
        let (forward, inverse) = (planner.plan_fft_forward(len), planner.plan_fft_inverse(output_len));
        let zeros = |len: usize| vec![Complex32::ZERO; len];
        Self {
            scratch: zeros(forward.get_inplace_scratch_len().max(inverse.get_inplace_scratch_len())),
            forward,
            inverse,
            gains: (first_bin..=last_bin)
                .map(|bin| gain(if band.mirrored { bin.abs() } else { bin }))
                .collect(),
            first_bin,
            shift_bins,
            input: zeros(len),
            output: zeros(output_len),
            computed: None,
        }
    }

    /// Output samples for each input sample.
    pub fn ratio(&self) -> f64 {
        self.output.len() as f64 / self.input.len() as f64
    }

    /// How many input samples past an output sample's time may be read for it.
    pub fn reach(&self) -> usize {
        3 * self.input.len() / 4
    }

    /// Fills `out` from output sample `first` on. `read` fills its slice from the given input sample on.
    pub fn read(
        &mut self,
        mut first: i64,
        mut out: &mut [Complex32],
        mut read: impl FnMut(i64, &mut [Complex32]),
    ) {
        let half = self.output.len() / 2;
        while !out.is_empty() {
            let (block, within) = (first.div_euclid(half as i64), first.rem_euclid(half as i64) as usize);
            if self.computed != Some(block) {
                read((2 * block - 1) * (self.input.len() / 4) as i64, &mut self.input);
                self.compute(block);
            }
            let (now, later) = out.split_at_mut(out.len().min(half - within));
            now.copy_from_slice(&self.output[half / 2 + within..][..now.len()]);
            (first, out) = (first + now.len() as i64, later);
        }
    }

    fn compute(&mut self, block: i64) {
        self.forward.process_with_scratch(&mut self.input, &mut self.scratch);
        // From one block to the next, the shift turns by half a circle for each of its bins.
        let sign = if block & self.shift_bins & 1 == 0 { 1.0 } else { -1.0 };
        let (input_mask, output_mask) = (self.input.len() - 1, self.output.len() - 1);
        self.output.fill(Complex32::ZERO);
        for (bin, gain) in (self.first_bin..).zip(&self.gains) {
            self.output[(bin - self.shift_bins) as usize & output_mask] =
                self.input[bin as usize & input_mask] * (sign * gain);
        }
        self.inverse.process_with_scratch(&mut self.output, &mut self.scratch);
        self.computed = Some(block);
    }
}

/// The points around a position that [`interpolate`] uses.
pub const INTERPOLATION_POINTS: usize = 6;
/// With so many samples to a period, its error is 95 dB down.
pub const INTERPOLATION_OVERSAMPLING: f64 = 16.0;

/// Lagrange's polynomial through the first points, at `fraction` of the way from the third to the fourth.
pub fn interpolate(points: &[Complex32], fraction: f32) -> Complex32 {
    let weight = |point: usize| -> f32 {
        let others = (0..INTERPOLATION_POINTS).filter(|other| *other != point);
        others.map(|other| (fraction + 2.0 - other as f32) / (point as f32 - other as f32)).product()
    };
    (0..INTERPOLATION_POINTS).map(|point| points[point] * weight(point)).sum()
}
