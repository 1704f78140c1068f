//! The frames of a block, transformed and then reduced over runs or counted by level.

use std::ops::Range;
use std::sync::Arc;

use super::channel::{Channel, STRIP_VALUES, Strip};
use super::fft::Fft;
use crate::backend::Reductions;
use crate::dsp::decibels;
use crate::dsp::transform::{Histogram, Transform};

/// The transforms that a stream has used lately: jobs take turns on it.
#[derive(Default)]
pub struct Spectra(Vec<Prepared>);

struct Prepared {
    transform: Arc<Transform>,
    iq: bool,
    fft: Fft,
    power: Vec<f32>,
}

impl Spectra {
    fn prepared(&mut self, transform: &Arc<Transform>, iq: bool) -> &mut Prepared {
        let found = self.0.iter().position(|old| Arc::ptr_eq(&old.transform, transform) && old.iq == iq);
        let index = found.unwrap_or_else(|| {
            const KEPT: usize = 6;
            self.0.truncate(KEPT - 1);
            let power = vec![0.0; if iq { transform.fft } else { transform.fft / 2 + 1 }];
            self.0.insert(
                0,
                Prepared { transform: transform.clone(), iq, fft: Fft::new(transform, iq), power },
            );
            0
        });
        &mut self.0[index]
    }

    pub fn reduce(
        &mut self,
        channel: &Channel<'_>,
        transform: &Arc<Transform>,
        reductions: Reductions,
        strip: &mut Strip,
        values: &mut [f32],
    ) {
        let prepared = self.prepared(transform, channel.format.iq);
        let (bins, len) = (prepared.power.len(), prepared.power.len() * reductions.count());
        for (index, run) in channel.block.runs.iter().enumerate() {
            let planes = &mut values[(index * channel.count + channel.index) * len..][..len];
            planes.fill(0.0);
            if reductions.min {
                planes[len - bins..].fill(f32::INFINITY);
            }
            prepared.each_frame(channel, run.frames.clone(), strip, |power| {
                let mut planes = planes.chunks_mut(bins);
                let mut next =
                    |wanted: bool| if wanted { planes.next().unwrap_or_default() } else { &mut [] };
                fold(next(reductions.peak), power, f32::max);
                fold(next(reductions.sum), power, |sum, power| sum + power);
                fold(next(reductions.min), power, f32::min);
            });
        }
    }

    pub fn count(
        &mut self,
        channel: &Channel<'_>,
        transform: &Arc<Transform>,
        histogram: &Histogram,
        strip: &mut Strip,
        values: &mut [u32],
    ) {
        let Histogram { low_db, high_db, rows, columns, .. } = *histogram;
        let counts = &mut values[channel.index * rows * columns..][..rows * columns];
        counts.fill(0);
        let prepared = self.prepared(transform, channel.format.iq);
        for run in &channel.block.runs {
            prepared.each_frame(channel, run.frames.clone(), strip, |power| {
                for (&power, &column) in power.iter().zip(&histogram.column_of_bin) {
                    let row = (decibels::from_power(power) - low_db) / (high_db - low_db) * rows as f32;
                    if row >= 0.0 && column != Histogram::HIDDEN {
                        counts[(row as usize).min(rows - 1) * columns + usize::from(column)] += 1;
                    }
                }
            });
        }
    }
}

impl Prepared {
    fn each_frame(
        &mut self,
        channel: &Channel<'_>,
        frames: Range<usize>,
        strip: &mut Strip,
        mut take: impl FnMut(&[f32]),
    ) {
        let (fft, hop) = (self.transform.fft, self.transform.hop);
        let strip_frames = STRIP_VALUES.max(4 * fft).div_ceil(hop);
        for first in frames.clone().step_by(strip_frames) {
            let (start, count) =
                (channel.block.frames_start + first * hop, strip_frames.min(frames.end - first));
            let (values, _) = strip.load(channel, start..start + (count - 1) * hop + fft);
            for frame in 0..count {
                self.fft.power(&values[frame * hop * channel.format.parts()..], &mut self.power);
                take(&self.power);
            }
        }
    }
}

fn fold(totals: &mut [f32], powers: &[f32], combine: impl Fn(f32, f32) -> f32) {
    for (total, &power) in totals.iter_mut().zip(powers) {
        *total = combine(*total, power);
    }
}
