//! Overviews of long files, kept on disk.
//!
//! - An entry's name is a hash of the format version, the files' identities, sizes and times, how they are read, and
//!   the plan. So a changed file or setting finds no entry.
//! - An entry ends in a hash of its contents, and one that doesn't match is ignored.
//! - The entries that were used longest ago go when the folder passes its size.

use std::fs;
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::{Result, ensure};
use bytemuck::Pod;
use itertools::Itertools;

use super::fold::Order;
use super::spectrum::ChannelSpectrum;
use super::{Column, Plan, Spectra, Spectrum};
use crate::output::Staged;

const VERSION: u32 = 1;
const EXTENSION: &str = "overview";
const MAX_FOLDER_BYTES: u64 = 512 << 20;
/// Fewer values than these are transformed about as fast as an entry is read.
const MIN_TRANSFORMED_VALUES: f64 = (1 << 27) as f64;

pub(super) struct Entry {
    path: PathBuf,
    name: blake3::Hash,
}

impl Entry {
    /// The place of an order that covers a whole file and is worth keeping.
    pub fn of(order: &Order, folder: &Path) -> Option<Self> {
        let Plan { subject, columns, rows } = &order.plan;
        let (info, span) = (subject.recording.info(), order.span());
        let whole = info.expected_samples.unwrap_or(subject.recording.extent().samples.end);
        let overlap = subject.analysis.fft.get() as f64 / subject.hop() as f64;
        let values = whole as f64 * overlap * info.layout.channels as f64;
        if !order.with_spectrum || span != (0..whole) || info.live || values < MIN_TRANSFORMED_VALUES {
            return None;
        }
        let identity = |path: &PathBuf| {
            let file = fs::metadata(path).ok()?;
            Some((file.dev(), file.ino(), file.len(), file.modified().ok()?, file.ctime(), file.ctime_nsec()))
        };
        let files: Vec<_> = info.paths.iter().map(identity).collect::<Option<_>>()?;
        let reading = (info.layout, info.rate_hz, info.center_hz, &info.details);
        let plan = (subject.analysis, &subject.channels, columns, rows);
        let key = format!("{:?}", (VERSION, env!("CARGO_PKG_VERSION"), &files, reading, plan));
        let name = blake3::hash(key.as_bytes());
        (!files.is_empty()).then(|| Self { path: folder.join(format!("{name}.{EXTENSION}")), name })
    }

    pub fn load(&self, order: &Order) -> Option<(Vec<Column>, Spectrum)> {
        let subject = &order.plan.subject;
        fs::metadata(&self.path).ok().filter(|file| file.len() <= MAX_FOLDER_BYTES)?;
        let bytes = fs::read(&self.path).ok()?;
        let (mut rest, hash) = bytes.split_last_chunk()?;
        if blake3::keyed_hash(self.name.as_bytes(), rest) != *hash {
            return None;
        }
        let (channels, bins) = (subject.channels.len(), subject.bins().bins);
        let rows = order.plan.rows.holding(&(0..bins)).len();
        let column = |_| {
            let spectra = Spectra { rows, powers: take(&mut rest, 2 * channels * rows)? };
            Some(Column { spectra: Some(Arc::new(spectra)), levels: take(&mut rest, channels)? })
        };
        let columns = order.columns.clone().map(column).collect::<Option<_>>()?;
        let channel = |_| {
            let (peak, mean) = (take(&mut rest, bins)?.into(), take(&mut rest, bins)?.into());
            Some(ChannelSpectrum { peak, mean, levels: take(&mut rest, 1)?.pop()? })
        };
        let channels = (0..channels).map(channel).collect::<Option<_>>()?;
        let _ = fs::File::open(&self.path).and_then(|file| file.set_modified(SystemTime::now()));
        Some((columns, Spectrum { subject: subject.clone(), span: order.span(), channels }))
    }

    pub fn store(&self, order: &Order, columns: &[Column], spectrum: &Spectrum) -> Result<()> {
        let folder = self.path.parent().unwrap_or(&self.path);
        ensure!(Self::of(order, folder).is_some_and(|now| now.name == self.name), "the file has changed");
        fs::create_dir_all(folder)?;
        let mut parts: Vec<&[u8]> = Vec::new();
        for column in columns {
            parts.extend(column.spectra.iter().map(|spectra| bytemuck::cast_slice(&spectra.powers)));
            parts.push(bytemuck::cast_slice(&column.levels));
        }
        for channel in &spectrum.channels {
            parts.extend([&channel.peak, &channel.mean].map(|powers| bytemuck::cast_slice(powers)));
            parts.push(bytemuck::bytes_of(&channel.levels));
        }
        let mut file = Staged::create(&self.path, &[])?;
        let mut hasher = blake3::Hasher::new_keyed(self.name.as_bytes());
        for part in parts {
            hasher.update(part);
            file.write_all(part)?;
        }
        file.write_all(hasher.finalize().as_bytes())?;
        file.commit()?;
        trim(folder)
    }
}

fn take<T: Pod>(bytes: &mut &[u8], count: usize) -> Option<Vec<T>> {
    bytes.split_off(..count * size_of::<T>()).map(bytemuck::pod_collect_to_vec)
}

/// Deletes the oldest entries until the rest fit. What a killed program left unfinished counts among them.
fn trim(folder: &Path) -> Result<()> {
    let paths = fs::read_dir(folder)?.flatten().map(|entry| entry.path());
    let ours = paths.filter(|path| path.extension().is_some_and(|end| end == EXTENSION || end == "part"));
    let files = ours.filter_map(|path| Some((fs::metadata(&path).ok()?, path)));
    let mut bytes = 0;
    for (file, path) in files.sorted_by_key(|(file, _)| file.modified().ok()).rev() {
        bytes += file.len();
        if bytes > MAX_FOLDER_BYTES {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}
