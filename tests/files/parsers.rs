//! Each parser as a function of any bytes, which may refuse them but must neither panic nor hang.
//!
//! The mutation tests call these, and so do the targets in `fuzz/`.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use tempfile::TempDir;
use texscope::dsp::compare::Division;
use texscope::dsp::transform::Transform;
use texscope::engine::check::golden::{CHUNK_NAME, Facts, Golden};
use texscope::engine::input_report::InputReport;
use texscope::engine::notes::{self, Change, Note, Notebook};
use texscope::engine::pass::Stretch;
use texscope::engine::{mask_file, save, settings_file};
use texscope::output::{Destination, png};
use texscope::signal::settings::{Analysis, InputOptions};
use texscope::signal::{Encoding, Layout, SampleFormat};
use texscope::source::file::read_stream_header;
use texscope::source::table::Table;
use texscope::source::{self, Info, Purpose, Reader};

/// A few bytes can stand for hours of silence, which is no fault but takes time to read.
const MOST_BYTES_READ: usize = 1 << 20;

/// A folder in memory where there is one, since a fuzzer makes thousands a second.
fn folder_with(files: &[(&str, &[u8])]) -> TempDir {
    let folder = TempDir::new_in("/dev/shm").or_else(|_| TempDir::new()).unwrap();
    for (name, bytes) in files {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    folder
}

/// Opens an input and reads its beginning, which must succeed if it opens.
fn open_and_read(input: &Path, most_bytes: usize) -> Option<Stretch> {
    let recording = source::open(input.as_os_str(), &InputOptions::default(), Purpose::Command).ok()?;
    let span = 0..(most_bytes / recording.info().layout.stride()) as u64;
    let mut reader = Reader::new(recording.clone(), span.clone());
    while reader.read(most_bytes, Duration::from_millis(100)).unwrap().is_some() {}
    InputReport::of(&*recording, reader.position()).rows();
    Some(Stretch { recording, span })
}

/// A file of any container, and the same bytes as a pipe.
pub fn header(bytes: &[u8]) {
    open_and_read(&folder_with(&[("in", bytes)]).path().join("in"), MOST_BYTES_READ);
    let _ = read_stream_header(Path::new("pipe"), &mut &*bytes, &InputOptions::default());
}

/// The name of raw samples, and of a stereo WAV file.
pub fn name(bytes: &[u8]) {
    const WAVE: &[u8] =
        b"RIFF\0\0\0\0WAVEfmt \x10\0\0\0\x01\0\x02\0\x40\x1F\0\0\0\0\0\0\x04\0\x10\0data\0\0\0\0";
    for mut stream in [&[0; 16], WAVE] {
        let _ = read_stream_header(
            Path::new(&*String::from_utf8_lossy(bytes)),
            &mut stream,
            &InputOptions::default(),
        );
    }
}

/// SigMF metadata: opened, listed as notes, and carried into a cut.
pub fn sigmf(bytes: &[u8]) {
    let folder = folder_with(&[("in.sigmf-meta", bytes), ("in.sigmf-data", &[1; 4096])]);
    let Some(input) = open_and_read(&folder.path().join("in.sigmf-meta"), MOST_BYTES_READ) else { return };
    let notes = Notebook::of(input.recording.info()).unwrap().read().all;
    let destination =
        Destination { path: folder.path().join("out.sigmf-meta"), replace: false, inputs: Vec::new() };
    let request = save::Request { signal: input.clone(), input, destination, notes: Arc::new(notes.into()) };
    let _ = save::start(request).and_then(|saving| saving.finish(|_| true));
}

/// A file of notes, and one of labels or annotations to import.
pub fn notes(bytes: &[u8]) {
    let folder = folder_with(&[("in.notes.json", bytes)]);
    let mut info =
        Info::new("in", Layout { format: SampleFormat::real(Encoding::S16), channels: 1 }, 48000.0);
    info.paths.push(folder.path().join("in"));
    let notebook = Notebook::of(&info).unwrap();
    let imported = notes::import(notebook.path(), &info).unwrap_or_default();
    notes::labels::format(&imported, &info);
    let changes: Vec<_> = imported.into_iter().chain([Note::new(1..2)]).map(Change::Put).collect();
    if let Ok(stored) = notebook.apply(&changes) {
        assert_eq!(notebook.read().all, stored.all);
    }
}

/// A table as a mask and as a trace.
pub fn table(bytes: &[u8]) {
    if let Ok(table) = Table::parse(&String::from_utf8_lossy(bytes)) {
        let _ = (table.curve(), mask_file::of_table(&table));
    }
}

/// Settings that are accepted must be accepted again once they are saved.
pub fn settings(bytes: &[u8]) {
    if let Ok(settings) = settings_file::parse(&String::from_utf8_lossy(bytes)) {
        settings_file::parse(&settings_file::to_toml(&settings).unwrap()).unwrap();
    }
}

pub fn generator(bytes: &[u8]) {
    open_and_read(Path::new(&format!("gen:{}", String::from_utf8_lossy(bytes))), 16 << 10);
}

/// What the golden chunks that [`golden`] accepts are made for.
pub fn golden_subject() -> (Facts, Division) {
    let layout = Layout { format: SampleFormat::real(Encoding::S16), channels: 1 };
    let analysis = Analysis { fft: "16".parse().unwrap(), ..Analysis::default() };
    let division = Division::new(layout, &Transform::of(&analysis), 64).unwrap();
    (Facts::new(&Info::new("in", layout, 48000.0), 64, analysis), division)
}

/// A golden picture, or its chunk of levels alone, since a picture's checksum would hide all damage to that.
pub fn golden(bytes: &[u8]) {
    let _ = png::text(bytes, "Settings");
    let (facts, division) = golden_subject();
    let chunk = png::chunk(bytes, CHUNK_NAME).ok().flatten().unwrap_or(bytes);
    let _ = Golden::parse(chunk).and_then(|golden| golden.takes(&facts, &division));
}
