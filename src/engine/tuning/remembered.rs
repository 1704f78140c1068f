//! The best setting of each device, kept between runs.
//!
//! - Only the window runs with it. A command's choices never depend on it.
//! - A file of a newer format is left as it is. One that is corrupt is replaced by the next result.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::{LoadWork, Sweep};
use crate::output;
use crate::signal::settings::Tuned;
use crate::source::read_text;

/// In the folder of the user's settings.
pub const FILE_NAME: &str = "tuned.toml";
const VERSION: u32 = 1;

/// By the device's name.
pub type Remembered = BTreeMap<String, Tuned>;

#[derive(Serialize, Deserialize)]
struct Stored<Devices> {
    version: u32,
    devices: Devices,
}

/// Nothing, if there is no such file or it is corrupt. An error if it is of a newer format.
pub fn read(path: &Path) -> Result<Remembered> {
    let text = read_text(path).unwrap_or_default();
    let version =
        toml::from_str::<Stored<Option<toml::Value>>>(&text).map_or(VERSION, |stored| stored.version);
    ensure!(
        version <= VERSION,
        "{path:?} has format version {version}, and this texscope reads up to {VERSION}"
    );
    Ok(toml::from_str::<Stored<Remembered>>(&text).map(|stored| stored.devices).unwrap_or_default())
}

/// Sets or forgets one device's entry, and returns what the file then holds.
pub fn write(path: &Path, device: &str, tuned: Option<Tuned>) -> Result<Remembered> {
    let mut devices = read(path)?;
    devices.remove(device);
    devices.extend(tuned.map(|tuned| (device.to_owned(), tuned)));
    if let Some(folder) = path.parent() {
        std::fs::create_dir_all(folder).with_context(|| format!("cannot make the folder {folder:?}"))?;
    }
    output::write_whole(
        path,
        &[],
        toml::to_string(&Stored { version: VERSION, devices: &devices })?.as_bytes(),
    )?;
    Ok(devices)
}

/// The device and its best setting, if a sweep found one that suits the window: that of the FFT on one device.
pub fn entry(sweep: &Sweep, latency_budget_s: Option<f64>) -> Option<(&str, Tuned)> {
    let ([device], LoadWork::Fft) = (&sweep.in_force.devices[..], sweep.load.work) else { return None };
    let best = sweep.best(latency_budget_s)?.setting;
    let block_bytes = best.block_size.get() * sweep.load.info().layout.stride();
    Some((device, Tuned { streams: best.streams, block_bytes }))
}
