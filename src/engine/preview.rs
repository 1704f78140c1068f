//! A quick look at the beginning of a file, to judge whether it is being read the right way.

use std::f64::consts::PI;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::session::Input;
use super::task::Cancel;
use crate::dsp::periodogram::{Periodogram, Taper};
use crate::dsp::samples::decode_channel;
use crate::source::{self, Info, Purpose, Reader};

const FFT: usize = 256;
const MOST_COLUMNS: usize = 512;
const MOST_BYTES: usize = 4 << 20;
const PATIENCE: Duration = Duration::from_millis(50);

pub struct Preview {
    pub info: Info,
    /// The length of the whole file, if it is known.
    pub whole_samples: Option<u64>,
    /// How many the columns cover.
    pub samples: usize,
    /// The peak power in each bin of the first channel, for each column.
    pub columns: Vec<Vec<f64>>,
    /// Values that are no numbers, which hints at a wrong format.
    pub nonfinite: u32,
}

impl Preview {
    pub fn of(input: &Input, cancel: &Cancel) -> Result<Self> {
        let recording = source::open(&input.name, &input.options, Purpose::Command)?;
        let (info, extent) = (recording.info().clone(), recording.extent());
        let whole_samples =
            if extent.is_growing() { info.expected_samples } else { Some(extent.samples.end) };
        let (layout, most) = (info.layout, MOST_BYTES / info.layout.stride());
        let (mut reader, mut bytes) = (Reader::new(recording, 0..most as u64), Vec::new());
        while let Some(more) = reader.read(most, PATIENCE)? {
            bytes.extend_from_slice(more);
            cancel.check()?;
        }
        let (samples, parts) = (bytes.len() / layout.stride(), layout.format.parts());
        ensure!(samples > 0, "{} holds no samples", info.name);
        let mut values = vec![0f32; samples * parts];
        let nonfinite = decode_channel(layout, 0, &bytes, &mut values);
        values.resize(values.len().max(FFT * parts), 0.0);

        let taper = Taper::new(FFT, layout.format.iq, |position| (PI * position).sin().powi(2));
        let frames: Vec<_> = values.windows(FFT * parts).step_by(FFT * parts / 2).collect();
        let (mut periodogram, bins) = (Periodogram::default(), layout.bins(FFT));
        let column = |frames: &[&[f32]]| {
            let (mut peaks, mut powers) = (vec![0f64; bins], vec![0.0; bins]);
            for frame in frames {
                periodogram.add_to(&mut powers, frame, [0.0; 2], &taper, FFT);
                peaks
                    .iter_mut()
                    .zip(&mut powers)
                    .for_each(|(peak, power)| *peak = peak.max(std::mem::take(power)));
            }
            peaks
        };
        let columns = frames.chunks(frames.len().div_ceil(MOST_COLUMNS)).map(column).collect();
        Ok(Self { info, whole_samples, samples, columns, nonfinite })
    }
}
