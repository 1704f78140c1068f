//! The CPU back end: a stream is a worker thread's tables and scratch.

use std::sync::Arc;
use std::time::Instant;

use rustfft::FftPlanner;
use rustfft::num_complex::Complex32;

use super::{Device, Error, Memory, Phases, Ran, Shape, Slot, Stream, StreamOptions, Task, Work};
use crate::dsp::samples::decode_channel;
use crate::signal::Levels;
use crate::signal::settings::Backend;

pub fn open() -> Arc<dyn Device> {
    Arc::new(Cpu)
}

struct Cpu;

impl Device for Cpu {
    fn backend(&self) -> Backend {
        Backend::Cpu
    }

    fn name(&self) -> String {
        "CPU".into()
    }

    fn admit(&self, _shape: &Shape<'_>, _streams: usize) -> Result<(), Error> {
        Ok(())
    }

    fn stream(&self, _options: StreamOptions) -> Result<Box<dyn Stream>, Error> {
        Ok(Box::new(Lane { planner: FftPlanner::new() }))
    }

    fn memory(&self, bytes: usize) -> Result<Box<dyn Memory>, Error> {
        let lines = bytemuck::try_zeroed_vec(bytes.div_ceil(size_of::<Line>()));
        Ok(Box::new(Plain(lines.map_err(|()| Error::Failed("out of memory".into()))?)))
    }
}

#[repr(C, align(64))]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Line([u8; 64]);

struct Plain(Vec<Line>);

impl Memory for Plain {
    fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }

    fn bytes_mut(&mut self) -> &mut [u8] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}

struct Lane {
    planner: FftPlanner<f32>,
}

impl Stream for Lane {
    fn run(&mut self, task: &Task<'_>, slot: &mut Slot) -> Result<Ran, Error> {
        let (start, shape, block) = (Instant::now(), task.shape(), task.block);
        let (layout, parts) = (shape.layout, shape.layout.format.parts());
        let (levels, values) =
            slot.output.bytes_mut()[..shape.output_bytes()].split_at_mut(shape.levels_bytes());
        let (levels, values): (&mut [Levels], &mut [f32]) =
            (bytemuck::cast_slice_mut(levels), bytemuck::cast_slice_mut(values));
        let bytes = |range: &std::ops::Range<usize>| {
            &slot.input.bytes()[range.start * layout.stride()..range.end * layout.stride()]
        };
        let mut x = vec![0f32; block.samples * parts];
        values.fill(0.0);
        for channel in 0..layout.channels {
            for (index, cell) in block.cells.iter().enumerate() {
                let x = &mut x[cell.samples.start * parts..cell.samples.end * parts];
                let mut total = Levels::EMPTY;
                total.nonfinite = decode_channel(layout, channel, bytes(&cell.samples), x);
                for sample in x.chunks(parts) {
                    let (pair, power) =
                        ([sample[0], sample[parts - 1]], sample.iter().map(|v| v * v).sum::<f32>());
                    total.merge(&Levels {
                        energy: power.into(),
                        min: pair,
                        max: pair,
                        peak_power: power,
                        nonfinite: 0,
                    });
                }
                levels[index * layout.channels + channel] = total;
            }
            let (Work::Spectra { transform, .. } | Work::Persistence { transform, .. }) = shape.work else {
                continue;
            };
            decode_channel(layout, channel, bytes(&block.valid), &mut x[block.valid.start * parts..]);
            let (size, bins) = (transform.fft, layout.bins(transform.fft));
            let fft = self.planner.plan_fft_forward(size);
            for (index, run) in block.runs.iter().enumerate() {
                for frame in run.frames.clone() {
                    let samples = x[(block.frames_start + frame * transform.hop) * parts..].chunks(parts);
                    let pair = |s: &[f32]| Complex32::new(s[0], s.get(1).copied().unwrap_or(0.0));
                    let mut z: Vec<Complex32> =
                        samples.zip(&transform.gains).map(|(s, g)| pair(s) * g).collect();
                    fft.process(&mut z);
                    let power = (0..bins).map(|bin| match parts {
                        2 => z[(bin + size / 2) % size].norm_sqr(),
                        _ => z[bin].norm_sqr() * if bin % (size / 2) == 0 { 1.0 } else { 4.0 },
                    });
                    if let Work::Spectra { reductions, .. } = shape.work {
                        let all: [(bool, fn(f32, f32) -> f32); 3] = [
                            (reductions.peak, f32::max),
                            (reductions.sum, |a, b| a + b),
                            (reductions.min, f32::min),
                        ];
                        let planes = values
                            [(index * layout.channels + channel) * reductions.count() * bins..]
                            .chunks_mut(bins);
                        for (plane, (_, combine)) in planes.zip(all.iter().filter(|(wanted, _)| *wanted)) {
                            for (total, power) in plane.iter_mut().zip(power.clone()) {
                                *total =
                                    if frame == run.frames.start { power } else { combine(*total, power) };
                            }
                        }
                    } else if let Work::Persistence { histogram: h, .. } = shape.work {
                        let counts: &mut [u32] =
                            bytemuck::cast_slice_mut(&mut values[channel * h.rows * h.columns..]);
                        for (power, &column) in power.zip(&h.column_of_bin) {
                            let row =
                                (10.0 * power.log10() - h.low_db) / (h.high_db - h.low_db) * h.rows as f32;
                            if row >= 0.0 && usize::from(column) < h.columns {
                                counts[(row as usize).min(h.rows - 1) * h.columns + usize::from(column)] += 1;
                            }
                        }
                    }
                }
            }
        }
        let end = Instant::now();
        let phases =
            task.timed.then_some(Phases { upload: start..start, kernel: start..end, download: end..end });
        Ok(Ran { threads_per_block: None, phases })
    }
}
