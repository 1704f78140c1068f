//! From a slot's interleaved bytes to one channel's values, with zeros outside the block's valid samples.

use std::ops::Range;

use super::lanes::Floats;
use crate::backend::Block;
use crate::dsp::samples;
use crate::signal::{Layout, SampleFormat};

/// How many values a strip should hold: with the tables and scratch of a transform, they fit the first-level cache.
pub const STRIP_VALUES: usize = 4096;

/// Room for the channels of a block, one after another and still in their stored format.
#[derive(Default)]
pub struct Channels(Vec<u8>);

impl Channels {
    pub fn split<'a>(
        &'a mut self,
        layout: Layout,
        block: &'a Block,
        slot: &'a [u8],
    ) -> impl Iterator<Item = Channel<'a>> {
        let interleaved = &slot[block.valid.start * layout.stride()..block.valid.end * layout.stride()];
        let planes = if layout.channels == 1 { interleaved } else { self.separate(layout, interleaved) };
        let (format, count, len) = (layout.format, layout.channels, planes.len() / layout.channels);
        (0..count).map(move |index| Channel {
            block,
            format,
            index,
            count,
            bytes: &planes[index * len..][..len],
        })
    }

    /// Works in tiles, so that the slot is read from memory once however many channels it has.
    fn separate(&mut self, layout: Layout, interleaved: &[u8]) -> &[u8] {
        const TILE_BYTES: usize = 16 << 10;
        const LEAST_TILE_SAMPLES: usize = 64;
        let tile_samples = (TILE_BYTES / layout.stride()).max(LEAST_TILE_SAMPLES);
        self.0.resize(interleaved.len(), 0);
        for (index, tile) in interleaved.chunks(tile_samples * layout.stride()).enumerate() {
            for (channel, plane) in self.0.chunks_mut(interleaved.len() / layout.channels).enumerate() {
                let out = &mut plane[index * tile_samples * layout.format.bytes()..];
                samples::pick_channel(layout, channel, tile, out);
            }
        }
        &self.0
    }
}

/// One channel of one block.
pub struct Channel<'a> {
    pub block: &'a Block,
    pub format: SampleFormat,
    pub index: usize,
    /// How many channels the block has.
    pub count: usize,
    /// The valid samples.
    bytes: &'a [u8],
}

impl Channel<'_> {
    /// Fills `values` from the sample `start` on, which may lie anywhere. Returns how many weren't finite.
    pub fn convert(&self, start: usize, values: &mut [f32]) -> u32 {
        let (valid, format) = (&self.block.valid, self.format);
        let place = |sample: usize| (sample.saturating_sub(start) * format.parts()).min(values.len());
        let (first, end) = (place(valid.start), place(valid.end));
        values[..first].fill(0.0);
        values[end..].fill(0.0);
        let bytes = self.bytes.get(start.saturating_sub(valid.start) * format.bytes()..);
        samples::decode(format, bytes.unwrap_or_default(), &mut values[first..end])
    }
}

/// Room for some converted samples.
#[derive(Default)]
pub struct Strip(Floats);

impl Strip {
    /// The values of some samples, and how many of them weren't finite.
    pub fn load(&mut self, channel: &Channel<'_>, samples: Range<usize>) -> (&[f32], u32) {
        let len = samples.len() * channel.format.parts();
        if self.0.len() < len {
            self.0 = Floats::zeros(len);
        }
        let nonfinite = channel.convert(samples.start, &mut self.0[..len]);
        (&self.0[..len], nonfinite)
    }
}
