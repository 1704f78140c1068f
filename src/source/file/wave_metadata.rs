//! What recorders put in a WAV file beside its samples. Metadata that makes no sense is left out.

use waveadapter::{Bext, InfoList, metadata};

use super::exact;
use super::facts::{Facts, HEADER};
use super::head::Fields;
use crate::signal::limits::MAX_CHANNELS;
use crate::signal::units::parse_number;

pub(super) const IDS: [&[u8; 4]; 6] = [exact::ID, b"auxi", b"guan", b"bext", b"iXML", b"LIST"];

const INFO_NAMES: [([u8; 4], &str); 5] = [
    (metadata::TITLE, "Title"),
    (metadata::ARTIST, "Artist"),
    (metadata::COMMENT, "Comment"),
    (metadata::CREATION_DATE, "Date"),
    (metadata::SOFTWARE, "Software"),
];

pub(super) fn read(id: [u8; 4], body: &[u8], facts: &mut Facts) {
    match &id {
        exact::ID => exact::read(body, facts),
        b"auxi" => auxi(body, facts),
        b"guan" => guano(&String::from_utf8_lossy(body), facts),
        b"bext" => broadcast(body, facts),
        b"iXML" => track_names(&String::from_utf8_lossy(body), facts),
        _ => {
            let list = InfoList::from_bytes(body).unwrap_or_default();
            for (id, name) in INFO_NAMES {
                facts.detail(name, list.get(id).unwrap_or_default());
            }
        }
    }
}

/// The chunk of radio programs: binary, or SDR Console's XML in UTF-16.
fn auxi(body: &[u8], facts: &mut Facts) {
    const AUXI: &str = "the auxi chunk";
    let center_hz = if body.starts_with(b"<\0") || body.starts_with(b"\xFF\xFE") {
        let xml = encoding_rs::UTF_16LE.decode(body).0;
        let value = xml.split_once("RadioCenterFreq=\"").and_then(|(_, rest)| rest.split('"').next());
        value.and_then(|hz| parse_number(hz).ok())
    } else {
        let fields = Fields::little(body);
        let [year, month, _weekday, day, hour, minute, second] =
            std::array::from_fn(|index| fields.number(2 * index..2 * index + 2));
        if year > 0 {
            facts
                .detail("Recorded", &format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}"));
        }
        Some(fields.number(32..36) as f64)
    };
    facts.center_hz = center_hz.filter(|hz| *hz != 0.0).map(|hz| (hz, AUXI));
    if facts.has_pairs() {
        facts.paired = Some((true, AUXI));
    }
}

/// The metadata of bat recorders. A time-expanded file states a lower rate than it was recorded at.
fn guano(text: &str, facts: &mut Facts) {
    let mut expansion = None;
    for (key, value) in text.lines().filter_map(|line| line.split_once(':')) {
        if key.trim() == "TE" {
            expansion = parse_number(value.trim_end_matches('\0')).ok().filter(|factor| *factor > 1.0);
        }
        facts.detail(key, value);
    }
    if let (Some(expansion), Some((stored_hz, HEADER))) = (expansion, facts.rate_hz) {
        facts.rate_hz = Some((stored_hz * expansion, "the header, times GUANO's time expansion"));
    }
}

fn broadcast(body: &[u8], facts: &mut Facts) {
    if let Some(bext) = Bext::from_bytes(body) {
        facts.detail("Description", &bext.description);
        facts.detail("Recorder", &bext.originator);
        facts.detail("Recorded", &format!("{} {}", bext.origination_date, bext.origination_time));
    }
}

/// The names that field recorders give their tracks.
fn track_names(xml: &str, facts: &mut Facts) {
    let channels = facts.channels.unwrap_or(0).min(MAX_CHANNELS.into()) as usize;
    let mut names = vec![String::new(); channels];
    for (order, track) in xml.split("<TRACK>").skip(1).enumerate() {
        let place = element(track, "INTERLEAVE_INDEX").and_then(|index| index.trim().parse::<usize>().ok());
        if let Some(name) = names.get_mut(place.map_or(order, |index| index.wrapping_sub(1))) {
            let entities = [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&apos;", "'"), ("&amp;", "&")];
            let text = element(track, "NAME").unwrap_or_default().trim().to_owned();
            *name = entities.iter().fold(text, |text, (entity, letter)| text.replace(entity, letter));
        }
    }
    if names.iter().any(|name| !name.is_empty()) {
        let numbered =
            |(index, name): (usize, String)| if name.is_empty() { format!("Channel {index}") } else { name };
        facts.channel_names = names.into_iter().enumerate().map(numbered).collect();
    }
}

fn element<'a>(xml: &'a str, name: &str) -> Option<&'a str> {
    Some(xml.split_once(&format!("<{name}>"))?.1.split_once("</")?.0)
}
