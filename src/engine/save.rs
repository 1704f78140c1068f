//! Saving a span of a recording, or recording a live input, as WAV or SigMF.
//!
//! - Samples are on their way to the disk within a tenth of a second of arriving.
//! - When saving stops early, what a live input gave is always kept, and an old output is never replaced.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;
use serde::Serialize;

use super::notes::Note;
use super::pass::Stretch;
use super::sigmf::{Document, Keys};
use super::{span, zoom};
use crate::output::{Container, Destination, RecordingWriter};
use crate::pipeline::cores;
use crate::signal::SampleFormat;
use crate::source::file::exact;
use crate::source::{ENDLESS, Reader};

/// Small enough to stay in the processor's cache between reading and writing.
const CHUNK_BYTES: usize = 512 << 10;
/// How long a silent input can delay the answer to "stop".
const PATIENCE: Duration = Duration::from_millis(100);
const DATETIME: &str = "core:datetime";

pub struct Request {
    pub input: Stretch,
    /// What is written: the input, or the band of it that a zoom has cut out.
    pub signal: Stretch,
    pub destination: Destination,
    /// The input's notes. In SigMF, those in the span become annotations, as they are when saving ends.
    pub notes: Arc<Mutex<Vec<Note>>>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Saved {
    #[serde(serialize_with = "as_text")]
    pub path: PathBuf,
    pub format: SampleFormat,
    pub sample_rate: f64,
    pub center_hz: Option<f64>,
    pub channels: usize,
    pub samples: u64,
    pub duration_s: f64,
    pub dropped_samples: u64,
    pub warnings: Vec<String>,
}

/// A file that has been made, and a hold on the samples that are to go in it.
pub struct Saving {
    request: Request,
    reader: Reader,
    /// Later than the span's start if a live input had already forgotten that.
    first: u64,
    writer: RecordingWriter,
    metadata: Document,
}

pub fn start(request: Request) -> Result<Saving> {
    let Stretch { recording, span } = &request.signal;
    let reader = Reader::new(recording.clone(), span.clone());
    let first = reader.position();
    let most_samples = (span.end < ENDLESS).then(|| span.end.saturating_sub(first));
    let writer = RecordingWriter::create(&request.destination, recording.info(), most_samples)?;
    let metadata = metadata_of(&request, writer.format(), &(first..span.end));
    writer.describe(|| metadata.to_bytes())?;
    Ok(Saving { request, reader, first, writer, metadata })
}

/// The input's own metadata, with its credits and extensions, changed to describe the output.
fn metadata_of(request: &Request, format: SampleFormat, span: &Range<u64>) -> Document {
    let (input, start) = (request.input.recording.info(), request.input.span.start);
    let original = input.paths.first().and_then(|path| Document::of(path).ok().flatten());
    let mut metadata = original.unwrap_or_default();
    let later = |time: Timestamp, samples: f64| {
        time.checked_add(SignedDuration::try_from_secs_f64(samples / input.rate_hz).ok()?).ok()
    };
    let time = if input.live && input.endless {
        later(Timestamp::now(), start as f64 - request.input.recording.extent().samples.end as f64)
    } else {
        let stated = |(capture, since): (&Keys, u64)| {
            later(capture.get(DATETIME)?.as_str()?.parse().ok()?, since as f64)
        };
        metadata.capture_at(start).and_then(stated)
    };
    metadata.describe(request.signal.recording.info(), format, span);
    metadata.captures[0].extend(time.map(|time| (DATETIME.into(), time.to_string().into())));
    metadata
}

impl Saving {
    pub fn request(&self) -> &Request {
        &self.request
    }

    /// Writes to the end of the span, or until `go_on`, which is told the samples so far, says no.
    ///
    /// That is the proper end for a live input with no set length. Any other early end is an error, which tells
    /// where the samples up to then are.
    pub fn finish(mut self, mut go_on: impl FnMut(u64) -> bool) -> Result<Saved> {
        let is_live = self.request.input.recording.info().live;
        let mut end = self.first;
        let fault = match self.copy(&mut end, &mut go_on) {
            // A cut can be made again, and half of one would only take up the room that is lacking.
            Err(error) if !is_live => return Err(error),
            Err(error) => Some(error),
            Ok(true) => [&self.request.input, &self.request.signal]
                .iter()
                .find_map(|stretch| span::require_whole(&*stretch.recording, &stretch.span).err()),
            Ok(false) if is_live && self.request.input.span.end == ENDLESS => None,
            Ok(false) => Some(anyhow!("saving was stopped before the end")),
        };
        if end == self.first {
            span::known_part(&*self.request.input.recording, &self.request.input.span)?;
            return Err(fault.unwrap_or(anyhow!("no samples arrived, so nothing was saved")));
        }
        let mut saved = self.report(&(self.first..end));
        let fault = self.annotate(&(self.first..end)).err().into_iter().chain(fault).last();
        if let Some(fault) = fault {
            return Err(anyhow!(
                "{fault:#}; the first {:.3} s are in {:?}",
                saved.duration_s,
                self.writer.keep()
            ));
        }
        saved.path = self.writer.commit(is_live)?;
        Ok(saved)
    }

    /// Moves `end` on as samples are written. Returns whether there are no more.
    fn copy(&mut self, end: &mut u64, go_on: &mut impl FnMut(u64) -> bool) -> Result<bool> {
        let recording = self.request.signal.recording.clone();
        // A zoom is computed on every core, a chunk on each.
        let each = (CHUNK_BYTES / recording.info().layout.stride())
            .min(zoom::CHUNK_INPUT_SAMPLES.div_ceil(recording.cost()) as usize);
        let pieces = if recording.is_filtered() { cores() } else { 1 };
        let mut stop = None;
        while stop.is_none_or(|stop| *end < stop) {
            let Some(samples) = self.reader.read_pieces(pieces, each, PATIENCE)? else { return Ok(true) };
            if !samples.is_empty() {
                self.writer.write(samples)?;
                *end = self.reader.position();
            }
            if stop.is_none() && !go_on(*end - self.first) {
                // What a live input has already given can't be had again.
                stop = Some(if recording.info().live { recording.extent().samples.end } else { *end });
            }
        }
        Ok(*end >= self.request.signal.span.end)
    }

    /// Adds the notes and the gaps of the `written` span to SigMF's metadata.
    fn annotate(&mut self, written: &Range<u64>) -> Result<()> {
        let Request { input, signal, notes, .. } = &self.request;
        let ratio = signal.recording.info().rate_hz / input.recording.info().rate_hz;
        let in_signal = |sample: u64| {
            (signal.span.start as f64 + (sample as f64 - input.span.start as f64) * ratio).round() as u64
        };
        let zoomed = |note: &Note| Note {
            samples: in_signal(note.samples.start)..in_signal(note.samples.end),
            ..note.clone()
        };
        let lost = |samples| Note { label: "lost samples".into(), ..Note::new(samples) };
        let notes = notes.lock().clone();
        let mut notes = if ratio == 1.0 { notes } else { notes.iter().map(zoomed).collect() };
        notes.extend(signal.recording.gaps(written.clone()).into_iter().map(lost));
        notes.sort_by_key(|note| note.samples.start);
        self.metadata.annotations =
            notes.iter().filter_map(|note| note.cut_to(written)).map(|note| note.annotation(0)).collect();
        if self.metadata.annotations.is_empty() {
            Ok(())
        } else {
            self.writer.describe(|| self.metadata.to_bytes())
        }
    }

    fn report(&self, written: &Range<u64>) -> Saved {
        let Request { input, signal, destination, .. } = &self.request;
        let (info, samples) = (signal.recording.info(), written.end - written.start);
        let mut warnings = input.recording.warnings();
        let dropped_samples = span::dropped_samples(&*input.recording, &input.span);
        if dropped_samples > 0 && warnings.is_empty() {
            warnings.push(format!("{dropped_samples} samples were lost, and are saved as silence"));
        }
        if written.start > signal.span.start {
            let seconds = (written.start - signal.span.start) as f64 / info.rate_hz;
            warnings.push(format!("the first {seconds:.3} s had already left the history"));
        }
        let header_rate_hz = exact::header_rate_hz(info.rate_hz);
        if Container::of(&destination.path).is_ok_and(|container| container == Container::Wave)
            && info.rate_hz != f64::from(header_rate_hz)
        {
            warnings.push(format!(
                "WAV can't state a rate of {} Hz, so other programs will read {header_rate_hz} Hz; SigMF can",
                info.rate_hz
            ));
        }
        Saved {
            path: destination.path.clone(),
            format: self.writer.format(),
            sample_rate: info.rate_hz,
            center_hz: info.center_at(written.start),
            channels: info.layout.channels,
            samples,
            duration_s: samples as f64 / info.rate_hz,
            dropped_samples,
            warnings,
        }
    }
}

/// A path that isn't UTF-8 must not fail the report of a save that worked.
fn as_text<S: serde::Serializer>(path: &std::path::Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}
