//! SigMF recordings: a pair of files, opened by either, or an archive that is read in place.
//!
//! No name in the metadata or in an archive leads to a file outside the recording's own folder.

mod archive;
mod metadata;

use std::ffi::OsStr;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use self::metadata::Metadata;
pub use self::metadata::number;
use super::head::Head;
use crate::signal::settings::InputOptions;
use crate::source::{Purpose, Recording};

pub const META_EXTENSION: &str = "sigmf-meta";
pub const DATA_EXTENSION: &str = "sigmf-data";

/// Where a recording's two parts are.
pub(super) struct Parts {
    text: String,
    metadata: Metadata,
    /// The metadata's file first.
    paths: Vec<PathBuf>,
    data: Head,
    data_range: Range<u64>,
    warning: Option<String>,
}

impl Parts {
    /// The recording that `path` is a part of, if it is SigMF.
    pub fn find(path: &Path) -> Result<Option<Self>> {
        if has_extension(path, META_EXTENSION) {
            return Self::of_pair(path, None).map(Some);
        }
        let Some(meta_path) = sibling(path, META_EXTENSION) else { return archive::find(path) };
        if has_extension(path, DATA_EXTENSION) {
            return Self::of_pair(&meta_path, Some(path))
                .with_context(|| format!("in {meta_path:?}"))
                .map(Some);
        }
        // A file of any name is a recording's data if the metadata beside it says so.
        let names_it =
            |parts: &Self| parts.metadata.global.dataset.as_deref().map(OsStr::new) == path.file_name();
        Self::of_pair(&meta_path, None)
            .ok()
            .filter(names_it)
            .map_or_else(|| archive::find(path), |parts| Ok(Some(parts)))
    }

    fn of_pair(meta_path: &Path, data_path: Option<&Path>) -> Result<Self> {
        let mut head = Head::open(meta_path)?;
        let (text, metadata) = Metadata::read(&mut head, &(0..u64::MAX))?;
        let data_path = match (data_path, metadata.dataset()?) {
            (Some(path), _) => path.to_owned(),
            (None, Some(name)) => beside(meta_path, name)?,
            (None, None) => {
                sibling(meta_path, DATA_EXTENSION).unwrap_or(meta_path.with_extension(DATA_EXTENSION))
            }
        };
        let data =
            Head::open(&data_path).with_context(|| format!("cannot read its samples in {data_path:?}"))?;
        let paths = vec![meta_path.to_owned(), data_path];
        Ok(Self { text, metadata, paths, data_range: 0..data.len, data, warning: None })
    }

    pub fn open(self, path: &Path, options: &InputOptions, purpose: Purpose) -> Result<Arc<dyn Recording>> {
        let mut contents = self.metadata.contents(self.data_range, options)?;
        contents.facts.warn(self.warning);
        contents.facts.paths = self.paths;
        contents.open(self.data, path, options, purpose)
    }
}

/// The text of the metadata, if `path` is a SigMF recording or a part of one.
pub fn metadata_text(path: &Path) -> Result<Option<String>> {
    Ok(Parts::find(path)?.map(|parts| parts.text))
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// The file beside `path` that has `extension`, in small or capital letters.
fn sibling(path: &Path, extension: &str) -> Option<PathBuf> {
    [extension, &extension.to_uppercase()]
        .map(|own| path.with_extension(own))
        .into_iter()
        .find(|path| path.is_file())
}

/// The file called `name` beside `path`, unless that is a link to another folder.
fn beside(path: &Path, name: &str) -> Result<PathBuf> {
    let named = path.with_file_name(name);
    let folder = std::path::absolute(path)?.with_file_name("").canonicalize()?;
    let stays = named.canonicalize().map_or(true, |real| real.starts_with(folder));
    ensure!(stays, "its core:dataset, {name:?}, is a link that leads outside its folder");
    Ok(named)
}
