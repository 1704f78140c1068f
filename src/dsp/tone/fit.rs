//! A least-squares fit of DC, a tone and its harmonics, for frames whose spectrum can't keep them apart.
//!
//! It is the four-parameter sine fit of IEEE 1057 with more columns, weighted by a Hann window so that other
//! tones hardly pull it.

use std::f64::consts::{PI, TAU};

use rustfft::num_complex::Complex64;

use crate::dsp::sums::dot;

/// Samples whose columns are made at a time, so that they stay in the cache.
const CHUNK: usize = 128;
const MOST_STEPS: usize = 16;
/// A step below this many cycles per frame changes nothing above -190 dB.
const SETTLED_CYCLES: f64 = 1e-10;
const LONGEST_STEP_CYCLES: f64 = 0.25;
/// On a tone each step is a small part of the last. A fit that gains less than this is following noise.
const STALLED: f64 = 0.6;
/// A fit that still moves by this many cycles per frame has found no tone.
const UNSETTLED_CYCLES: f64 = 1e-3;

pub struct Fit<'a> {
    values: &'a [f64],
    parts: usize,
    /// In cycles per sample.
    pub frequency: f64,
    /// Of DC, the tone and each harmonic in turn, at the middle of the frame.
    pub amplitudes: Vec<Complex64>,
}

impl<'a> Fit<'a> {
    /// Fits up to `orders` multiples of a frequency near `guess`: those that are clear of Nyquist.
    pub fn new(values: &'a [f64], iq: bool, guess: f64, orders: usize) -> Option<Self> {
        let amplitudes = vec![Complex64::ZERO; 2];
        let mut fit = Self { values, parts: 1 + usize::from(iq), frequency: guess, amplitudes };
        fit.step();
        fit.settle()?;
        let limit = 0.5 - 0.5 / fit.samples() as f64;
        let orders = orders.min((limit / fit.frequency.abs()) as usize);
        if orders > 1 {
            fit.amplitudes.resize(orders + 1, Complex64::ZERO);
            fit.settle()?;
        }
        Some(fit)
    }

    fn samples(&self) -> usize {
        self.values.len() / self.parts
    }

    fn settle(&mut self) -> Option<()> {
        let mut cycles = f64::MAX;
        for _ in 0..MOST_STEPS {
            let last = std::mem::replace(&mut cycles, self.step().abs());
            if cycles < SETTLED_CYCLES || (cycles < LONGEST_STEP_CYCLES && cycles > STALLED * last) {
                break;
            }
        }
        (cycles < UNSETTLED_CYCLES).then_some(())
    }

    /// A sample's time from the middle of the frame, and the phasors of DC, the tone and its harmonics there.
    fn phasors(&self, sample: usize) -> (f64, impl Iterator<Item = Complex64> + use<>) {
        let time = sample as f64 - (self.samples() - 1) as f64 / 2.0;
        let tone = Complex64::cis(TAU * self.frequency * time);
        (time, std::iter::successors(Some(Complex64::ONE), move |phasor| Some(phasor * tone)))
    }

    /// One Gauss-Newton step. Returns how far the frequency moved, in cycles per frame.
    fn step(&mut self) -> f64 {
        // Two unknowns for each amplitude and one for the frequency; the last column holds the samples.
        let unknowns = 2 * self.amplitudes.len() + 1;
        let mut columns = vec![[0.0; 2 * CHUNK]; unknowns + 1];
        let mut equations = vec![vec![0.0; unknowns + 1]; unknowns];
        for (chunk, values) in self.values.chunks(CHUNK * self.parts).enumerate() {
            self.fill(&mut columns, chunk * CHUNK, values);
            for (row, equation) in equations.iter_mut().enumerate() {
                for (sum, column) in equation.iter_mut().zip(&columns).skip(row) {
                    *sum += dot(&columns[row][..values.len()], column);
                }
            }
        }
        let solution = solve(equations);
        for (amplitude, &[re, im]) in self.amplitudes.iter_mut().zip(solution.as_chunks().0) {
            *amplitude = Complex64::new(re, im);
        }
        let cycles = solution[unknowns - 1].clamp(-LONGEST_STEP_CYCLES, LONGEST_STEP_CYCLES);
        self.frequency += cycles / self.samples() as f64;
        cycles
    }

    /// The weighted rows of the samples from `first` on.
    fn fill(&self, columns: &mut [[f64; 2 * CHUNK]], first: usize, values: &[f64]) {
        let (samples, slope_column) = (self.samples() as f64, 2 * self.amplitudes.len());
        for (offset, sample) in values.chunks_exact(self.parts).enumerate() {
            let (time, phasors) = self.phasors(first + offset);
            let weight = (PI * time / samples).cos();
            let mut put = |column: usize, value: Complex64| {
                columns[column][offset * self.parts] = weight * value.re;
                if self.parts == 2 {
                    columns[column][offset * 2 + 1] = weight * value.im;
                }
            };
            let mut slope = Complex64::ZERO;
            for (order, (amplitude, phasor)) in self.amplitudes.iter().zip(phasors).enumerate() {
                put(2 * order, phasor);
                put(2 * order + 1, Complex64::I * phasor);
                slope += amplitude * phasor * order as f64;
            }
            put(slope_column, Complex64::I * slope * (TAU * time / samples));
            put(slope_column + 1, Complex64::new(sample[0], sample[self.parts - 1]));
        }
    }

    /// What the fit leaves of the samples, scaled to make up for the noise that its unknowns took.
    pub fn residual(&self) -> Vec<f64> {
        let (count, unknowns) = (self.values.len() as f64, 2.0 * self.amplitudes.len() as f64);
        let gain = (count / (count - unknowns).max(1.0)).sqrt();
        let mut residual = Vec::with_capacity(self.values.len());
        for (index, sample) in self.values.chunks_exact(self.parts).enumerate() {
            let model: Complex64 =
                self.amplitudes.iter().zip(self.phasors(index).1).map(|(a, p)| a * p).sum();
            residual
                .extend(sample.iter().zip([model.re, model.im]).map(|(value, model)| gain * (value - model)));
        }
        residual
    }
}

/// Solves normal equations, given their upper triangle and right side. An unknown that changes nothing gets 0.
fn solve(mut equations: Vec<Vec<f64>>) -> Vec<f64> {
    let unknowns = equations.len();
    let least_pivots: Vec<f64> = (0..unknowns).map(|row| 1e-12 * equations[row][row]).collect();
    for row in 0..unknowns {
        let (done, later) = equations.split_at_mut(row + 1);
        let pivot = &done[row];
        if pivot[row] > least_pivots[row] {
            for (other, equation) in (row + 1..).zip(later) {
                let factor = pivot[other] / pivot[row];
                equation.iter_mut().zip(pivot).skip(other).for_each(|(own, pivot)| *own -= factor * pivot);
            }
        }
    }
    let mut solution = vec![0.0; unknowns];
    for (row, equation) in equations.iter().enumerate().rev() {
        if equation[row] > least_pivots[row] {
            let known = dot(&equation[row + 1..unknowns], &solution[row + 1..]);
            solution[row] = (equation[unknowns] - known) / equation[row];
        }
    }
    solution
}
