//! Recordings in files.
//!
//! - The format comes from `--format`, else SigMF's metadata, else the magic at byte 0, else the name. MPEG frames
//!   are searched for last, because raw samples can pass for them.
//! - A header never decides how much memory is allocated.
//! - All that can be read of a damaged file is read, at its true time, with one warning.

mod aiff;
mod au;
mod caf;
mod chunks;
mod compressed;
mod contents;
mod direct;
pub mod exact;
mod facts;
mod g711;
mod head;
mod names;
mod retuned;
pub mod sigmf;
mod stream;
mod stretches;
mod wave;
mod wave_format;
mod wave_metadata;

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use self::contents::{Coding, Contents};
use self::facts::Facts;
pub use self::facts::{Unknown, origin, speaker_mask};
use self::head::{Fields, Head};
pub use self::retuned::tuned_as_at;
pub use self::stream::{StreamHeader, read_stream_header};
use super::{Purpose, Recording};
use crate::signal::settings::InputOptions;

/// What the first bytes of a file show it to be.
enum Magic {
    Wave(wave_format::Form),
    Aiff,
    Au,
    Caf,
    /// A container that the decoders' library reads.
    Packets,
    /// Frames of MP3 or AAC, to judge by a tag.
    Tagged,
    Unreadable(&'static str),
}

impl Magic {
    fn of(head: &mut Head) -> Result<Option<Self>> {
        let start = compressed::after_tags(head, 0)?;
        let bytes = head.peek(start, wave_format::MAGIC_BYTES)?;
        let fields = Fields::big(bytes);
        Ok(match (&fields.id(0), &fields.id(4), &fields.id(8)) {
            (b"fLaC", ..) => Some(Self::Packets),
            _ if start > 0 => Some(Self::Tagged),
            (b"FORM", _, b"AIFF" | b"AIFC") => Some(Self::Aiff),
            (b".snd", [0, ..], _) | (b"dns." | b"\0ds.", [.., 0], _) => Some(Self::Au),
            (b"caff", [0, 1, ..], _) => Some(Self::Caf),
            (b"OggS", [0, ..], _) | (_, b"ftyp", _) | (compressed::MATROSKA_MAGIC, ..) => Some(Self::Packets),
            (b"PK\x03\x04" | b"\xFD7zX" | b"\x28\xB5\x2F\xFD" | [0x1F, 0x8B, 8, ..0x20], ..)
            | ([b'B', b'Z', b'h', _], b"1AY&", _) => {
                Some(Self::Unreadable("it is a compressed archive; unpack it first"))
            }
            (b"wvpk" | b"MAC " | b"\x30\x26\xB2\x75" | b"DSD " | b"#!AM", ..) | (b"RIFF", _, b"AVI ") => {
                Some(Self::Unreadable("its kind of compression can't be read; convert it to WAV or FLAC"))
            }
            _ => wave_format::Form::of(bytes).map(Self::Wave),
        })
    }
}

/// The error gives the cause alone. It is an [`Unknown`] if the user has to tell the format or the rate.
pub(super) fn open(path: &Path, options: &InputOptions, purpose: Purpose) -> Result<Arc<dyn Recording>> {
    if let Some(parts) = sigmf::Parts::find(path)? {
        return parts.open(path, options, purpose);
    }
    let mut head = Head::open(path)?;
    ensure!(head.len > 0, "it is empty");
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_named_raw = names::raw_format(&name).is_some();
    let mut contents = Contents::raw(&head);
    match Magic::of(&mut head)? {
        magic if options.format.is_some() => {
            let warning = "it seems to have a header, which --format has read as samples; try without it";
            contents.facts.warn(magic.map(|_| warning));
        }
        Some(Magic::Wave(form)) => contents = wave::read(&mut head, form)?,
        Some(Magic::Aiff) => contents = aiff::read(&mut head)?,
        Some(Magic::Au) => contents = au::read(&mut head)?,
        Some(Magic::Caf) if let Some(plain) = caf::read(&mut head)? => contents = plain,
        Some(Magic::Caf | Magic::Packets) => {
            let mut facts = Facts::default();
            let stream = compressed::container(head, &mut facts)?;
            return compressed::decode(stream, facts, path, options, purpose);
        }
        _ if is_named_raw => {}
        Some(Magic::Unreadable(why)) => bail!(why),
        magic => {
            if magic.is_some() || compressed::sniff(&mut head, names::suggests_frames(&name))? {
                (contents.facts, contents.coding) = (Facts::default(), Coding::Mpeg);
            }
        }
    }
    contents.open(head, path, options, purpose)
}
