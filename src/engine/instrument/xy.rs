//! Every sample as a dot: I against Q, or two channels as a goniometer, with their correlation.

use std::ops::Range;

use anyhow::{Result, ensure};

use super::shades::Shades;
use super::{Fold, Signal};
use crate::dsp::{samples, sums};
use crate::engine::measure::read;
use crate::engine::task::Cancel;
use crate::signal::Reading;

/// The cells along each side. Odd, so that 0 lies in the middle of one.
const SIDE: usize = 383;
/// In this time the dots of a moving signal fade to 1/e, and its correlation does in `CORRELATION_S`.
const FADE_S: f64 = 0.08;
const CORRELATION_S: f64 = 0.3;

#[derive(Clone, PartialEq)]
pub struct Settings {
    /// The IQ channel, or the first of the two.
    pub channel: usize,
    /// The value at the edges of the plot.
    pub top: f64,
}

pub struct Xy {
    signal: Signal,
    settings: Settings,
    counts: Vec<f64>,
    /// The sums of the first times itself, the second times itself, and the one times the other.
    products: [f64; 3],
}

pub struct Figure {
    pub top: f64,
    /// I across and Q up, or (right - left)/2 across and (left + right)/2 up.
    pub shades: Shades,
    /// From -1 to 1.
    pub correlation: Reading<f64>,
}

impl Xy {
    fn count(&mut self, dots: impl Iterator<Item = [f32; 2]>) {
        let scale = (SIDE as f64 / (2.0 * self.settings.top)) as f32;
        for [x, y] in dots {
            // Whatever lies outside the plot gathers on its edge.
            let [column, row] =
                [x, -y].map(|value| ((value * scale + SIDE as f32 / 2.0) as usize).min(SIDE - 1));
            self.counts[row * SIDE + column] += 1.0;
        }
    }
}

impl Fold for Xy {
    type Settings = Settings;
    type Shown = Figure;

    fn new(signal: Signal, settings: Settings) -> Result<Self> {
        let layout = signal.recording.info().layout;
        ensure!(
            layout.format.iq || settings.channel + 1 < layout.channels,
            "XY takes two channels, or an IQ signal"
        );
        Ok(Self { signal, settings, counts: vec![0.0; SIDE * SIDE], products: [0.0; 3] })
    }

    fn advance(&mut self, span: Range<u64>, cancel: &Cancel) -> Result<u64> {
        let (step, recording) = (self.signal.step(&span), self.signal.recording.clone());
        if self.signal.is_moving() {
            let seconds = (step.end - step.start) as f64 / self.signal.rate_hz();
            let [dots_kept, products_kept] = [FADE_S, CORRELATION_S].map(|time_s| (-seconds / time_s).exp());
            self.counts.iter_mut().for_each(|count| *count *= dots_kept);
            self.products = self.products.map(|sum| sum * products_kept);
        }
        let (layout, channel) = (recording.info().layout, self.settings.channel);
        let (mut first, mut second) = (Vec::<f32>::new(), Vec::<f32>::new());
        read(&recording, step.clone(), cancel, |bytes| {
            first.resize(bytes.len() / layout.stride() * layout.format.parts(), 0.0);
            samples::decode_channel(layout, channel, bytes, &mut first);
            if layout.format.iq {
                return self.count(first.as_chunks().0.iter().copied());
            }
            second.resize(first.len(), 0.0);
            samples::decode_channel(layout, channel + 1, bytes, &mut second);
            self.count(
                first.iter().zip(&second).map(|(left, right)| [(right - left) / 2.0, (left + right) / 2.0]),
            );
            for (sum, (a, b)) in
                self.products.iter_mut().zip([(&first, &first), (&second, &second), (&first, &second)])
            {
                *sum += sums::dot(a, b);
            }
        })?;
        Ok(step.end)
    }

    fn shown(&self) -> Figure {
        let most = self.counts.iter().copied().fold(1.0, f64::max);
        let cells = self.counts.iter().map(|&count| (count as f32, (count / most) as f32));
        let [left, right, both] = self.products;
        let correlation =
            (left * right > 0.0).then(|| both / (left * right).sqrt()).ok_or("a channel is silent");
        Figure { top: self.settings.top, shades: Shades::new(SIDE, cells, most.recip()), correlation }
    }
}
