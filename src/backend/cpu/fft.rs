//! The power of each bin of one frame, by `rustfft`.

use std::sync::Arc;

use realfft::{RealFftPlanner, RealToComplex};
use rustfft::FftPlanner;
use rustfft::num_complex::Complex32;

use crate::dsp::transform::Transform;

enum Plan {
    Real(Arc<dyn RealToComplex<f32>>),
    Complex(Arc<dyn rustfft::Fft<f32>>),
}

pub struct Fft {
    plan: Plan,
    /// One for each value of a frame.
    gains: Vec<f32>,
    frame: Vec<f32>,
    spectrum: Vec<Complex32>,
    scratch: Vec<Complex32>,
}

impl Fft {
    pub fn new(transform: &Transform, iq: bool) -> Self {
        let size = transform.fft;
        let (plan, gains, bins, scratch_len): (_, Vec<f32>, _, _) = if iq {
            let plan = FftPlanner::new().plan_fft_forward(size);
            let scratch_len = plan.get_outofplace_scratch_len();
            // Alternating signs move 0 Hz to the middle bin.
            let gains =
                transform.gains.as_chunks().0.iter().flat_map(|&[even, odd]| [even, even, -odd, -odd]);
            (Plan::Complex(plan), gains.collect(), size, scratch_len)
        } else {
            let plan = RealFftPlanner::new().plan_fft_forward(size);
            let scratch_len = plan.get_scratch_len();
            (
                Plan::Real(plan),
                transform.gains.iter().map(|gain| 2.0 * gain).collect(),
                size / 2 + 1,
                scratch_len,
            )
        };
        let (spectrum, scratch) = (vec![Complex32::ZERO; bins], vec![Complex32::ZERO; scratch_len]);
        Self { plan, frame: vec![0.0; gains.len()], gains, spectrum, scratch }
    }

    /// The frame is the start of `values`.
    pub fn power(&mut self, values: &[f32], power: &mut [f32]) {
        for ((out, value), gain) in self.frame.iter_mut().zip(values).zip(&self.gains) {
            *out = value * gain;
        }
        match &self.plan {
            Plan::Complex(plan) => {
                let frame = bytemuck::cast_slice_mut(&mut self.frame);
                plan.process_outofplace_with_scratch(frame, &mut self.spectrum, &mut self.scratch);
            }
            Plan::Real(plan) => {
                plan.process_with_scratch(&mut self.frame, &mut self.spectrum, &mut self.scratch)
                    .expect("the buffers were made for this plan");
                // DC and Nyquist have no mirror image.
                self.spectrum[0] *= 0.5;
                self.spectrum[self.frame.len() / 2] *= 0.5;
            }
        }
        for (power, bin) in power.iter_mut().zip(&self.spectrum) {
            *power = bin.norm_sqr();
        }
    }
}
