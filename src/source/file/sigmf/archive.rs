//! SigMF archives: tar files of one or more recordings. Nothing is unpacked, and links in them are ignored.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use super::metadata::Metadata;
use super::{DATA_EXTENSION, META_EXTENSION, Parts, has_extension};
use crate::signal::limits::MAX_METADATA_BYTES;
use crate::source::file::chunks::CUT_OFF;
use crate::source::file::head::{Head, check_metadata_size};

const MAGIC_OFFSET: u64 = 257;
const MOST_MEMBERS: usize = 100_000;
/// How many of an archive's recordings a message names.
const MOST_NAMES_SHOWN: usize = 8;

struct Member {
    path: PathBuf,
    bytes: Range<u64>,
}

/// The first recording in the archive at `path`, or the one that `ARCHIVE/NAME` asks for.
pub(super) fn find(path: &Path) -> Result<Option<Parts>> {
    let (archive, wanted) = match path.parent().filter(|parent| parent.is_file()) {
        Some(parent) => (parent, path.file_name()),
        None => (path, None),
    };
    let mut head = Head::open(archive)?;
    if head.peek(MAGIC_OFFSET, 5)? != b"ustar" {
        return Ok(None);
    }
    let members = members(&head)?;
    let recordings =
        members.iter().filter(|member| has_extension(&member.path, META_EXTENSION)).collect_vec();
    let names = recordings.iter().filter_map(|meta| meta.path.file_stem()).take(MOST_NAMES_SHOWN);
    let names = names.map(|name| name.display()).join(", ");
    ensure!(!recordings.is_empty(), "it is an archive with no SigMF recording in it");
    let meta = recordings.iter().find(|meta| wanted.is_none() || meta.path.file_stem() == wanted);
    let meta = meta.with_context(|| format!("the archive has no such recording, but {names}"))?;

    let (text, metadata) = Metadata::read(&mut head, &meta.bytes)?;
    let data_path = metadata
        .dataset()?
        .map_or(meta.path.with_extension(DATA_EXTENSION), |name| meta.path.with_file_name(name));
    let data = members.iter().find(|member| member.path.as_os_str().eq_ignore_ascii_case(&data_path));
    let data =
        &data.with_context(|| format!("its samples, {data_path:?}, are missing from the archive"))?.bytes;
    let warning = if data.end > head.len {
        Some(CUT_OFF.into())
    } else {
        let (count, archive) = (recordings.len(), archive.display());
        (wanted.is_none() && count > 1).then(|| {
            format!("this is the first of its {count} recordings ({names}); open another as {archive}/NAME")
        })
    };
    let data_range = data.start..data.end.min(head.len);
    Ok(Some(Parts {
        text,
        metadata,
        paths: vec![path.to_owned(), archive.to_owned()],
        data: head,
        data_range,
        warning,
    }))
}

/// The regular files, as far as the archive can be read.
fn members(head: &Head) -> Result<Vec<Member>> {
    let headers = Headers { file: &head.file, bytes_read: 0 };
    let (mut archive, mut members) = (tar::Archive::new(headers), Vec::new());
    for entry in archive.entries_with_seek()?.map_while(Result::ok) {
        let (path, start) = (entry.path()?.into_owned(), entry.raw_file_position());
        // macOS adds a hidden twin of each file.
        let is_twin = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"._"));
        if entry.header().entry_type().is_file() && !is_twin {
            ensure!(members.len() < MOST_MEMBERS, "it has more files than the limit of {MOST_MEMBERS}");
            members.push(Member { path, bytes: start..start.saturating_add(entry.size()) });
        }
    }
    check_metadata_size(archive.into_inner().bytes_read)?;
    Ok(members)
}

/// An archive that ends once the limit of metadata has been read, since a name in it can claim any length.
struct Headers<'a> {
    file: &'a File,
    bytes_read: u64,
}

impl Read for Headers<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let bytes = self.file.take(MAX_METADATA_BYTES + 1 - self.bytes_read).read(into)?;
        self.bytes_read += bytes as u64;
        Ok(bytes)
    }
}

impl Seek for Headers<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to)
    }
}
