//! Notes to and from the files of other programs.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::{Note, labels};
use crate::engine::sigmf::Document;
use crate::output::write_whole;
use crate::source::file::sigmf::{META_EXTENSION, has_extension};
use crate::source::{ENDLESS, Info, read_text};

/// The annotations in a file of SigMF metadata, or the labels in one of Audacity's.
pub fn import(path: &Path, info: &Info) -> Result<Vec<Note>> {
    let text = read_text(path)?;
    let is_json = text.trim_start().starts_with('{');
    let notes = if is_json { Document::parse(&text).map(annotations) } else { labels::parse(&text, info) };
    notes.with_context(|| format!("cannot read {path:?}"))
}

pub(super) fn annotations(document: Document) -> Vec<Note> {
    let offset = document.offset();
    document.annotations.into_iter().filter_map(|keys| Note::of_annotation(keys, offset)).collect()
}

/// Writes SigMF metadata if the name ends so, and else Audacity's labels. The recording's own files are refused.
pub fn export(path: &Path, notes: &[Note], info: &Info) -> Result<()> {
    let failure = || format!("cannot write {path:?}");
    let bytes = if has_extension(path, META_EXTENSION) {
        let mut document = document_for(path, info).with_context(failure)?;
        let offset = document.offset();
        document.annotations = notes.iter().map(|note| note.annotation(offset)).collect();
        document.to_bytes()?
    } else {
        // A slip of the hand must not turn a recording into a list of labels.
        ensure!(has_extension(path, "txt"), "{}: the name must end in .txt or .{META_EXTENSION}", failure());
        labels::format(notes, info).into_bytes()
    };
    write_whole(path, &info.paths, &bytes)
}

/// The metadata whose annotations are to be replaced: that at `path`, else the recording's own, else a new one.
fn document_for(path: &Path, info: &Info) -> Result<Document> {
    if path.exists() {
        return Document::parse(&read_text(path)?);
    }
    if let Some(own) = info.paths.first().and_then(|own| Document::of(own).ok().flatten()) {
        return Ok(own);
    }
    let mut document = Document::default();
    document.describe(info, info.layout.format, &(0..ENDLESS));
    document.global.insert("core:metadata_only".into(), true.into());
    Ok(document)
}
