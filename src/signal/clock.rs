//! Times as a clock shows them, written and read.

use super::units::parse_number;

/// Writes `1.25 s`, `2:05.5` or `1:02:05`, with enough digits to show a step of `resolution_s`.
pub fn format_time(seconds: f64, resolution_s: f64) -> String {
    let decimals = (-resolution_s.log10() - 1e-9).ceil().clamp(0.0, 12.0) as usize;
    let rounded = format!("{:.decimals$}", seconds.max(0.0));
    let (whole, fraction) = rounded.split_at(rounded.find('.').unwrap_or(rounded.len()));
    match whole.parse::<u64>() {
        Ok(whole @ 3600..) => format!("{}:{:02}:{:02}{fraction}", whole / 3600, whole / 60 % 60, whole % 60),
        Ok(whole @ 60..) => format!("{}:{:02}{fraction}", whole / 60, whole % 60),
        _ => format!("{rounded} s"),
    }
}

/// Reads seconds from `90.5`, `90.5 s`, `250 ms`, `1:30.5` or `0:01:30,5`.
pub fn parse_time(text: &str) -> Result<f64, String> {
    let plain = text.trim().to_lowercase().replace(',', ".");
    let units =
        [("ms", 1e-3), ("us", 1e-6), ("µs", 1e-6), ("ns", 1e-9), ("s", 1.0), ("min", 60.0), ("h", 3600.0)];
    let with_unit = units.iter().find_map(|(name, unit_s)| Some((plain.strip_suffix(name)?, *unit_s)));
    let (fields, unit_s) = with_unit.unwrap_or((&plain, 1.0));
    let add =
        |total: f64, field| Some(60.0 * total + parse_number(field).ok().filter(|value| *value >= 0.0)?);
    let seconds = fields.splitn(3, ':').try_fold(0.0, add).map(|count| count * unit_s);
    seconds
        .filter(|seconds| seconds.is_finite())
        .ok_or_else(|| format!("{text:?} is not a time such as 90.5, 1:30.5 or 250 ms"))
}
