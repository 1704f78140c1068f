//! One stream's memory on the card. It is sized for a job's largest block, and so made once.

use std::sync::Arc;

use super::driver::Context;
use super::memory::{Buffer, check_texture};
use super::{Card, levels, spectra, zoom};
use crate::backend::{Error, Shape, Work};
use crate::signal::units::format_bytes;

/// The bytes that each of the [`Buffers`] must have.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Needs {
    pub input: usize,
    pub planes: usize,
    pub scratch: [usize; 2],
    pub stretches: usize,
    pub partial_spectra: usize,
    pub partial_levels: usize,
    pub output: usize,
}

impl Needs {
    pub fn of(largest: &Shape<'_>, context: &Context) -> Self {
        let work = match largest.work {
            Work::Zoom(filter) => zoom::needs(filter, largest),
            _ => spectra::Plan::of(largest, context).map_or_else(Self::default, |plan| plan.needs(largest)),
        };
        let levels = levels::needs(largest);
        Self {
            input: largest.input_bytes(),
            stretches: work.stretches + levels.stretches,
            partial_levels: levels.partial_levels,
            output: largest.output_bytes(),
            ..work
        }
    }

    fn with_textures(&self) -> [usize; 4] {
        [self.input, self.planes, self.scratch[0], self.scratch[1]]
    }

    fn plain(&self) -> [usize; 4] {
        [self.stretches, self.partial_spectra, self.partial_levels, self.output]
    }

    /// Whether the card has this much for each of `streams`.
    pub fn admit(&self, context: &Context, streams: usize) -> Result<(), Error> {
        self.with_textures().into_iter().try_for_each(|bytes| check_texture(context, bytes))?;
        let bytes = streams * self.with_textures().iter().chain(&self.plain()).sum::<usize>();
        if bytes <= context.capacity.memory_bytes {
            return Ok(());
        }
        let [needed, most] = [bytes, context.capacity.memory_bytes].map(|bytes| format_bytes(bytes as u64));
        Err(Error::TooLarge(format!(
            "the streams need {needed} of memory on {}, and may take {most}",
            context.name
        )))
    }
}

pub(super) struct Buffers {
    /// The block as it was stored.
    pub input: Buffer,
    pub planes: Buffer,
    /// The rows of split frames, or the signal between two stages of the zoom.
    pub scratch: [Buffer; 2],
    /// The block's runs and cells, and their pieces.
    pub stretches: Buffer,
    /// The results of pieces.
    pub partial_spectra: Buffer,
    pub partial_levels: Buffer,
    pub output: Buffer,
}

impl Buffers {
    pub fn empty(context: &Arc<Context>) -> Self {
        let none = || Buffer::empty(context);
        Self {
            input: none(),
            planes: none(),
            scratch: [none(), none()],
            stretches: none(),
            partial_spectra: none(),
            partial_levels: none(),
            output: none(),
        }
    }

    /// Replaces those that are too small, and tells whether there was one. The stream must be idle.
    pub fn grow(&mut self, needs: &Needs, card: &Card) -> Result<bool, Error> {
        let Self {
            input,
            planes,
            scratch: [first, second],
            stretches,
            partial_spectra,
            partial_levels,
            output,
        } = self;
        let mut has_grown = false;
        let mut grow =
            |buffer: &mut Buffer, bytes: usize, make: fn(&Arc<Context>, usize) -> Result<Buffer, Error>| {
                if buffer.region().bytes < bytes {
                    (*buffer, has_grown) = (Buffer::empty(&card.context), true);
                    card.kept.make_room(&card.context, bytes);
                    *buffer = make(&card.context, bytes)?;
                }
                Ok::<_, Error>(())
            };
        for (buffer, bytes) in [input, planes, first, second].into_iter().zip(needs.with_textures()) {
            grow(buffer, bytes, Buffer::with_textures)?;
        }
        for (buffer, bytes) in
            [stretches, partial_spectra, partial_levels, output].into_iter().zip(needs.plain())
        {
            grow(buffer, bytes, Buffer::new)?;
        }
        Ok(has_grown)
    }
}
