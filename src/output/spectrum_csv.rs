//! A spectrum as CSV: a row for each channel and bin.

use std::io::{self, Write};

use crate::dsp::totals::Totals;
use crate::dsp::transform::Transform;
use crate::signal::units::power_to_db;
use crate::source::Info;

const HEADER: &str = "channel,frequency_hz,mean_dbfs,peak_dbfs,density_dbfs_hz";

/// `channels` must hold peaks and sums of frames of `transform`.
pub fn write(
    file: &mut impl Write,
    info: &Info,
    transform: &Transform,
    channels: &[Totals],
) -> io::Result<()> {
    writeln!(file, "{HEADER}")?;
    let axis = info.bin_axis(transform.fft);
    for (channel, totals) in channels.iter().enumerate() {
        for (bin, (mean, &peak)) in totals.mean().zip(&totals.peak).enumerate() {
            let density = mean * transform.density_factor(bin, info.layout.format.iq, info.rate_hz);
            let [mean_db, peak_db, density_db] = [mean, peak.into(), density].map(power_to_db);
            writeln!(file, "{channel},{},{mean_db:.4},{peak_db:.4},{density_db:.4}", axis.hz(bin as f64))?;
        }
    }
    file.flush()
}
