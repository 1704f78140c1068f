//! Decibels and hertz, as numbers and as text.

/// The level of silence. Nothing reads lower.
pub const FLOOR_DB: f64 = -300.0;
/// The power that [`FLOOR_DB`] stands for.
pub const FLOOR_POWER: f64 = 1e-30;

pub fn power_to_db(power: f64) -> f64 {
    if power > FLOOR_POWER { 10.0 * power.log10() } else { FLOOR_DB }
}

pub fn db_to_power(db: f64) -> f64 {
    10f64.powf(db / 10.0)
}

/// Reads a finite number.
pub fn parse_number(text: &str) -> Result<f64, String> {
    let number = text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    number.ok_or_else(|| format!("{text:?} is not a number"))
}

/// Reads a frequency such as `48000`, `2.4e6`, `44.1k`, `2.4M` or `1.42 GHz`.
pub fn parse_hz(text: &str) -> Result<f64, String> {
    let lower = text.trim().to_ascii_lowercase();
    let bare = lower.strip_suffix("hz").unwrap_or(&lower);
    // As an exponent the prefix is exact: 433.92 * 1e6 would not be.
    let plain = [('k', "e3"), ('m', "e6"), ('g', "e9")]
        .iter()
        .find_map(|(prefix, exponent)| Some(format!("{}{exponent}", bare.strip_suffix(*prefix)?.trim_end())));
    parse_number(plain.as_deref().unwrap_or(bare))
        .map_err(|_| format!("{text:?} is not a frequency such as 48000, 44.1k or 2.4M"))
}

/// Reads two values around a colon; `shape` names them in the error.
pub fn parse_pair(
    text: &str,
    shape: &str,
    parse: fn(&str) -> Result<f64, String>,
) -> Result<[f64; 2], String> {
    let (first, second) = text.split_once(':').ok_or_else(|| format!("{text:?} is not {shape}"))?;
    Ok([parse(first)?, parse(second)?])
}

/// Writes a frequency with the prefix that suits it and enough digits to show a step of `resolution_hz`.
pub fn format_hz(hz: f64, resolution_hz: f64) -> String {
    let (unit, name) = [(1e9, "GHz"), (1e6, "MHz"), (1e3, "kHz")]
        .into_iter()
        .find(|(unit, _)| hz.abs() >= *unit)
        .unwrap_or((1.0, "Hz"));
    format!("{} {name}", fewest_digits(hz / unit, resolution_hz / unit))
}

fn fewest_digits(value: f64, resolution: f64) -> String {
    let decimals = (-resolution.log10() - 1e-9).ceil().clamp(0.0, 12.0) as usize;
    let digits = format!("{value:.decimals$}");
    let digits = if decimals > 0 { digits.trim_end_matches('0').trim_end_matches('.') } else { &digits };
    if digits == "-0" { "0" } else { digits }.into()
}

/// Writes a size in binary units, as `1.5 MiB`.
pub fn format_bytes(bytes: u64) -> String {
    indicatif::HumanBytes(bytes).to_string()
}

/// Writes three digits and the prefix that suits them, as `1.25 GS/s` or `43.0 µs`.
pub fn format_si(value: f64, unit: &str) -> String {
    if !value.is_normal() {
        return format!("0 {unit}");
    }
    let (exponent, scale, prefix) = si_prefix(value);
    let decimals = 2 - exponent.rem_euclid(3) as usize;
    format!("{:.decimals$} {prefix}{unit}", value / scale)
}

/// Likewise, with just the digits that show a step of `resolution`.
pub fn format_si_tick(value: f64, resolution: f64, unit: &str) -> String {
    if value.abs() < resolution / 2.0 {
        return "0".into();
    }
    let (_, scale, prefix) = si_prefix(value);
    format!("{} {prefix}{unit}", fewest_digits(value / scale, resolution / scale))
}

/// A value's power of ten, and the size and symbol of its prefix.
fn si_prefix(value: f64) -> (i32, f64, &'static str) {
    const PREFIXES: [&str; 8] = ["n", "µ", "m", "", "k", "M", "G", "T"];
    // From 999.5 on, rounding carries into the next power of ten.
    let exponent = ((value.abs() / 0.9995).log10().floor() as i32).clamp(-9, 14);
    let thousands = exponent.div_euclid(3);
    (exponent, 1000f64.powi(thousands), PREFIXES[(thousands + 3) as usize])
}
