//! Finding where a tone holds its level and its frequency.

use std::f64::consts::TAU;
use std::ops::Range;

use itertools::Itertools;
use rustfft::num_complex::Complex64;

use super::spectrum::Spectrum;
use crate::dsp::periodogram::Taper;
use crate::dsp::sums::dot;
use crate::dsp::window;
use crate::signal::settings::Window;

/// A frame has at most this many cells side by side: 5 ms each at 48 kHz.
const MOST_CELLS: f64 = 512.0;
/// The signal-to-noise ratio that a cell is made long enough for, 25 dB.
const CELL_SNR: f64 = 300.0;
/// A wobble of amplitude or phase below this is always steady: 0.09 dB, or 0.6°.
const LEAST_TOLERANCE: f64 = 0.01;
/// The tolerance in widths of the densest quarter of the readings: about 12 σ of noise, and any steady beat.
const TOLERANCE_WIDTHS: f64 = 20.0;
/// The fewest half-overlapping cells in a steady run.
const FEWEST_CELLS: usize = 3;

/// Reads the amplitude and phase of one frequency in short cells that overlap by half.
pub struct Probe {
    /// In cycles per sample.
    pub frequency: f64,
    cell: usize,
    iq: bool,
}

/// The samples of a frame over which a tone is steady.
pub struct Run {
    pub samples: Range<usize>,
    pub from_start: bool,
    pub to_end: bool,
}

impl Probe {
    /// The probe for the strongest line in a band of a Hann spectrum of `samples`, unless that is plain noise.
    pub fn for_strongest(spectrum: &Spectrum, band: &Range<f64>, samples: usize, iq: bool) -> Option<Self> {
        let ((bin, peak), floor) = (spectrum.strongest(band), spectrum.floor_of(band));
        if peak <= super::LEAST_PROMINENCE * floor {
            return None;
        }
        let lobe_bins = (2 * spectrum.fft).div_ceil(samples) as i64;
        let (_, frequency) = spectrum.line(bin, lobe_bins, 0.0);
        // Over two or more whole cycles of this, a Hann window is blind to DC, harmonics and the mirror image.
        let clearance = if iq { frequency.abs() } else { frequency.min(0.5 - frequency) };
        let wanted = samples as f64 * (CELL_SNR * floor / peak).max(1.0 / MOST_CELLS);
        let cell = (wanted * clearance).ceil().max(2.0) / clearance;
        Some(Self { frequency, cell: cell.round().min(samples as f64) as usize, iq })
    }

    /// The longest run of cells that agree in amplitude and frequency. A frame too short to compare cells counts
    /// as one run.
    pub fn longest_run(&self, values: &[f64]) -> Option<Run> {
        let samples = values.len() / (1 + usize::from(self.iq));
        if samples < FEWEST_CELLS * self.cell {
            return Some(Run { samples: 0..samples, from_start: true, to_end: true });
        }
        let steady =
            steadiness(&self.read(values), Complex64::cis(-TAU * self.frequency * self.hop() as f64));
        let mut first = 0;
        let runs = steady.chunk_by(bool::eq).filter_map(|run| {
            first += run.len();
            run[0].then_some(first - run.len()..first)
        });
        let cells =
            runs.min_by_key(|cells| usize::MAX - cells.len()).filter(|cells| cells.len() >= FEWEST_CELLS)?;
        // A cell that passes may hold the onset in its outer half, so a run goes from centre to centre.
        Some(Run {
            samples: (cells.start + 1) * self.hop()..cells.end * self.hop(),
            from_start: cells.start == 0,
            to_end: cells.end == steady.len(),
        })
    }

    fn hop(&self) -> usize {
        self.cell / 2
    }

    /// The tone's phasor in each cell.
    fn read(&self, values: &[f64]) -> Vec<Complex64> {
        let parts = 1 + usize::from(self.iq);
        let taper = Taper::<f64>::new(self.cell, self.iq, |position| window::at(Window::Hann, position));
        let [cosine, sine] = [Complex64::ONE, Complex64::I].map(|phase| {
            let phasors =
                (0..self.cell).map(|sample| phase * Complex64::cis(TAU * self.frequency * sample as f64));
            let wave: Vec<f64> = phasors.flat_map(|z| [z.re, z.im].into_iter().take(parts)).collect();
            // Wholly blind to DC, which may be far stronger than the tone.
            let dc = taper.mean(&wave).into_iter().cycle();
            itertools::izip!(wave, dc, taper.values())
                .map(|(value, dc, gain)| (value - dc) * gain)
                .collect_vec()
        });
        let cells = values.windows(self.cell * parts).step_by(self.hop() * parts);
        cells.map(|cell| Complex64::new(dot(cell, &cosine), dot(cell, &sine))).collect()
    }
}

/// Whether each cell has the commonest amplitude and frequency of the loud ones. `unturn` undoes one hop's phase.
fn steadiness(phasors: &[Complex64], unturn: Complex64) -> Vec<bool> {
    let amplitudes = phasors.iter().map(|phasor| phasor.norm_sqr().sqrt()).collect_vec();
    // One click can be louder than the tone in the cells that it touches.
    let loud =
        amplitudes.iter().copied().k_largest_by(FEWEST_CELLS, f64::total_cmp).last().unwrap_or(0.0) / 2.0;
    let turns = (0..phasors.len()).map(|cell| {
        let before = cell.checked_sub(1).filter(|&before| amplitudes[before].min(amplitudes[cell]) > loud)?;
        Some((phasors[cell] * phasors[before].conj() * unturn).arg())
    });
    let turns = turns.collect_vec();
    let (amplitude, amplitude_slack) =
        commonest(amplitudes.iter().copied().filter(|&own| own > loud).collect());
    let (turn, turn_slack) = commonest(turns.iter().flatten().copied().collect());
    let is_steady = |(&own, own_turn): (&f64, &Option<f64>)| {
        own > loud
            && (own - amplitude).abs() <= amplitude_slack.max(LEAST_TOLERANCE * amplitude)
            && own_turn.is_none_or(|own| (own - turn).abs() <= turn_slack.max(LEAST_TOLERANCE))
    };
    amplitudes.iter().zip(&turns).map(is_steady).collect()
}

/// The middle of the densest quarter of some readings, and how far from it a reading may be. Unlike a median,
/// it finds a plateau that fades outnumber.
fn commonest(mut readings: Vec<f64>) -> (f64, f64) {
    /// Fewer than this can lie close by chance.
    const FEWEST: usize = 8;
    readings.sort_unstable_by(f64::total_cmp);
    let count = (readings.len() / 4).max(FEWEST).min(readings.len()).max(1);
    let groups = readings.windows(count).map(|group| (group[count / 2], group[count - 1] - group[0]));
    let (middle, width) = groups.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
    (middle, TOLERANCE_WIDTHS * width)
}
