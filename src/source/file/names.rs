//! What the names that radio programs give their files say, in any letter case.
//!
//! A name that holds two different rates, or two different centres, says neither.

use itertools::Itertools;

use super::exact;
use super::facts::{Facts, Stated};
use crate::signal::Encoding::{self, *};
use crate::signal::SampleFormat;
use crate::signal::units::parse_hz;

pub(super) const NAME: &str = "the file name";
pub(super) const EXTENSION: &str = "the extension";

/// The programs whose stereo files are IQ unless the name marks them as audio.
const RADIO_PROGRAMS: [&str; 7] =
    ["sdrsharp", "hdsdr", "sdruno", "sdrconnect", "baseband", "winrad", "spectravue"];

/// The format that a word stands for as an extension.
fn format_of(word: &str) -> Option<SampleFormat> {
    let complex: Encoding = match word {
        // URH counts the bits of the pair, everyone else those of one part.
        "complex16u" | "uc8" => U8,
        "complex16s" | "sc8" | "c8" => S8,
        "complex32u" => U16,
        "complex32s" | "sc16" | "c16" => S16,
        "sc32" | "c32" => S32,
        "complex" | "cfile" | "fc32" => F32,
        "fc64" => F64,
        _ => return word.parse().ok().or(word.strip_suffix("le").and_then(|word| word.parse().ok())),
    };
    Some(SampleFormat::complex(complex))
}

/// The format of a raw file by this name.
pub(super) fn raw_format(name: &str) -> Stated<SampleFormat> {
    let name = name.to_lowercase();
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let by_gqrx = || gqrx(&name).map(|_| SampleFormat::complex(F32));
    // As in `take_cs16_2Msps.bin`. Other extensions belong to formats of their own.
    let by_word = || {
        let formats = words(&name).into_iter().filter(|word| word.starts_with('c') && word.len() > 2);
        let format = formats.filter_map(|word| word.parse().ok()).all_equal_value().ok();
        format.filter(|_| matches!(extension, "raw" | "bin" | "iq" | "dat"))
    };
    let by_extension = format_of(extension).map(|format| (format, EXTENSION));
    by_extension.or(by_gqrx().or_else(by_word).map(|format| (format, NAME)))
}

/// Whether this is the name of a file of MPEG audio or AAC frames.
pub(super) fn suggests_frames(name: &str) -> bool {
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension).to_lowercase();
    matches!(&*extension, "mp3" | "mp2" | "mp1" | "mpa" | "mpga" | "aac" | "adts")
}

/// Adds what the name of a file of raw samples says, where `facts` are silent.
pub(super) fn read_raw(name: &str, facts: &mut Facts) {
    facts.format = facts.format.or(raw_format(name));
    let name = name.to_lowercase();
    let words = words(&name);
    let (center_hz, rate_hz) = match gqrx(&name).or_else(|| urh(&name)) {
        Some((center_hz, rate_hz)) => (Some(center_hz), Some(rate_hz)),
        None => {
            // `250k` is a rate by rtl_433's rule, which must not contradict a unit that leaves no doubt.
            let rate_hz = quantity(&words, &["sps"], true).or(quantity(&words, &["k"], false));
            (quantity(&words, &["hz"], true).or(quantity(&words, &["m", "g"], false)), rate_hz)
        }
    };
    facts.center_hz = facts.center_hz.or(center_hz.map(|hz| (hz, NAME)));
    facts.rate_hz = facts.rate_hz.or(rate_hz.map(|hz| (hz, NAME)));
}

/// Adds what the name of an audio container says: whether a radio program stored IQ in it, and its centre.
pub(super) fn read_audio(name: &str, facts: &mut Facts) {
    let name = name.to_lowercase();
    let words = words(&name);
    let has = |word: &str| words.contains(&word);
    let center_hz = kiwi(&words).or(quantity(&words, &["hz"], true));
    let by_program = RADIO_PROGRAMS.iter().any(|program| has(program));
    let marked_audio = has("af") || words.first() == Some(&"audio");
    if marked_audio && !has("iq") {
        facts.paired = facts.paired.filter(|(_, from)| *from == exact::CHUNK);
    } else if center_hz.is_some() && (has("iq") || by_program) {
        facts.center_hz = facts.center_hz.or(center_hz.map(|hz| (hz, NAME)));
        facts.paired = facts.paired.or((facts.channels == Some(2)).then_some((true, NAME)));
    }
}

/// The words of a name. A point or comma between digits belongs to its number.
fn words(name: &str) -> Vec<&str> {
    let bytes = name.as_bytes();
    let digit_at =
        |index: Option<usize>| index.and_then(|index| bytes.get(index)).is_some_and(u8::is_ascii_digit);
    let decimal = |index: usize| digit_at(index.checked_sub(1)) && digit_at(Some(index + 1));
    let breaks = name.match_indices(|letter: char| !letter.is_alphanumeric());
    let breaks = breaks.filter(|(index, mark)| !(matches!(*mark, "." | ",") && decimal(*index)));
    let mut start = 0;
    let ends = breaks.chain([(name.len(), "")]);
    let words = ends.map(|(end, mark)| &name[std::mem::replace(&mut start, end + mark.len())..end]);
    words.filter(|word| !word.is_empty()).collect()
}

/// The one value of the words that end in one of `endings`, which are units or else prefixes.
fn quantity(words: &[&str], endings: &[&str], are_units: bool) -> Option<f64> {
    let mut numbers = words.iter().filter_map(|word| {
        let bare = endings.iter().find_map(|ending| word.strip_suffix(ending))?;
        // URH writes the decimal mark of the user's language.
        parse_hz(&if are_units { bare } else { word }.replace(',', ".")).ok()
    });
    numbers.all_equal_value().ok()
}

/// The centre and rate in `gqrx_DATE_TIME_CENTRE_RATE_fc.raw`.
fn gqrx(name: &str) -> Option<(f64, f64)> {
    words(name).into_iter().tuple_windows().find_map(|(program, _date, _time, center, rate, kind)| {
        (program == "gqrx" && kind == "fc").then(|| parse_hz(center).ok().zip(parse_hz(rate).ok()))?
    })
}

/// The centre and rate in URH's `DEVICE-DATE_TIME-433_92MHz-2MSps`, which a bandwidth may follow.
fn urh(name: &str) -> Option<(f64, f64)> {
    let number = |text: &str| parse_hz(&text.replace(['_', ','], ".")).ok();
    name.split('-')
        .tuple_windows()
        .find_map(|(center, rate)| number(center.strip_suffix("hz")?).zip(number(rate.split_once("sps")?.0)))
}

/// The centre in KiwiSDR's `20240131T120000Z_CENTRE_...`.
fn kiwi(words: &[&str]) -> Option<f64> {
    let is_time = |word: &str| word.len() == 16 && word.find('t') == Some(8) && word.ends_with('z');
    let (_, center) = words.iter().tuple_windows().find(|(time, _)| is_time(time))?;
    center.parse::<u64>().ok().map(|hz| hz as f64)
}
