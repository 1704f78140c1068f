//! The header of samples that can be read only once, as from a pipe.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::chunks::LOWEST_PLACEHOLDER;
use super::contents::Coding;
use super::direct::Storage;
use super::facts::Facts;
use super::head::{Fields, check_metadata_size};
use super::wave_format::{self, Form, MAGIC_BYTES};
use super::wave_metadata;
use crate::signal::settings::InputOptions;
use crate::source::Info;

pub struct StreamHeader {
    pub info: Info,
    /// Samples that were read in search of a header.
    pub first_bytes: Vec<u8>,
    /// How many bytes of samples follow the header, or `None` if they last until the stream ends.
    pub data_bytes: Option<u64>,
    pub warnings: Vec<String>,
}

/// Reads up to the first sample of a WAV stream. Any other is raw, as `options` and `name` describe it.
///
/// With a format among the `options`, nothing is read.
pub fn read_stream_header(
    name: &Path,
    stream: &mut impl Read,
    options: &InputOptions,
) -> Result<StreamHeader> {
    let mut first_bytes = Vec::new();
    if options.format.is_none() {
        stream.take(MAGIC_BYTES as u64).read_to_end(&mut first_bytes)?;
        ensure!(!first_bytes.is_empty(), "it is empty");
    }
    let (facts, data_bytes) = match Form::of(&first_bytes) {
        Some(form) => {
            first_bytes.clear();
            read_wave(form, stream)?
        }
        None => (Facts::of_raw(), None),
    };
    let (mut info, warnings) = facts.resolve(name, options)?;
    info.paths.retain(|path| path.exists());
    Ok(StreamHeader { info, first_bytes, data_bytes, warnings })
}

fn read_wave(form: Form, stream: &mut impl Read) -> Result<(Facts, Option<u64>)> {
    let (framing, mut offset) = (form.framing, MAGIC_BYTES as u64);
    let mut read_until = |end: u64| -> Result<Vec<u8>> {
        check_metadata_size(end)?;
        let (wanted, mut bytes) = (end - offset, Vec::new());
        offset += stream.take(wanted).read_to_end(&mut bytes)? as u64;
        ensure!(offset == end, "it ends inside its header");
        Ok(bytes)
    };
    let (mut start, mut format, mut ds64_size, mut metadata) = (form.first_chunk, None, None, Vec::new());
    read_until(start)?;
    let size = loop {
        let head = read_until(start + framing.head_bytes() as u64)?;
        let chunk = framing.parse(&head, start).context("it ends inside its header")?;
        if &chunk.id == b"data" {
            break wave_format::data_size(chunk.size(), ds64_size);
        }
        start = framing.padded(chunk.body.end);
        let body = read_until(start)?;
        match &chunk.id {
            b"fmt " => format = Some(wave_format::parse(form, &body)?),
            b"ds64" => ds64_size = Some(Fields::little(&body).number(8..16)),
            b"kiwi" => bail!("a KiwiSDR recording can be read only from a file"),
            id if wave_metadata::IDS.contains(&id) => metadata.push((chunk.id, body)),
            _ => {}
        }
    };
    let (mut facts, coding) = format.context("its samples come before their format, so it must be a file")?;
    ensure!(coding == Coding::Direct(Storage::Plain), "only plain PCM or float WAV can be read from a pipe");
    for (id, body) in metadata {
        wave_metadata::read(id, &body, &mut facts);
    }
    Ok((facts, (1..LOWEST_PLACEHOLDER).contains(&size).then_some(size)))
}
