//! The header of a WAV file. It keeps its length as the file grows, and turns into RF64 at 4 GiB.

use crate::signal::Layout;
use crate::source::Info;
use crate::source::file::{exact, speaker_mask};

const PCM: u16 = 1;
const FLOAT: u16 = 3;
const EXTENSIBLE: u16 = 0xFFFE;
/// What follows the tag in the GUID of an extensible format.
const GUID_TAIL: [u8; 14] = [0, 0, 0, 0, 0x10, 0, 0x80, 0, 0, 0xAA, 0, 0x38, 0x9B, 0x71];
/// Three 64-bit sizes and an empty table.
const DS64_BYTES: usize = 28;
/// A file of fewer bytes of samples never becomes RF64, however long its header is.
const SURELY_SMALL_BYTES: u64 = 4_000_000_000;
const AUXI_BYTES: usize = 164;
const AUXI_CENTER_OFFSET: usize = 32;

pub(super) struct Header {
    /// The chunks that never change.
    chunks: Vec<u8>,
    has_room_for_ds64: bool,
    stride: u64,
}

impl Header {
    /// For the recording that `info` describes, stored in `layout`.
    pub fn new(info: &Info, layout: Layout, most_samples: Option<u64>) -> Self {
        let (stride, mask) = (layout.stride() as u64, speaker_mask(&info.channel_names));
        let mut chunks = chunk(b"fmt ", &format(info, layout, mask.unwrap_or(0)));
        if layout.format.iq {
            chunks.extend(chunk(b"auxi", &auxi(info)));
        }
        if layout.format.iq || info.rate_hz != f64::from(exact::header_rate_hz(info.rate_hz)) {
            chunks.extend(chunk(exact::ID, &exact::body(info)));
        }
        if mask.is_none() && !layout.format.iq {
            chunks.extend(chunk(b"iXML", track_list(&info.channel_names).as_bytes()));
        }
        let is_small =
            most_samples.is_some_and(|samples| samples.saturating_mul(stride) < SURELY_SMALL_BYTES);
        Self { chunks, has_room_for_ds64: !is_small, stride }
    }

    pub fn len(&self) -> u64 {
        let ds64 = if self.has_room_for_ds64 { 8 + DS64_BYTES } else { 0 };
        (12 + ds64 + self.chunks.len() + 8) as u64
    }

    /// Everything before the first of `data_bytes` of samples.
    pub fn bytes(&self, data_bytes: u64) -> Vec<u8> {
        let riff_bytes = self.len() - 8 + data_bytes.next_multiple_of(2);
        let is_large = riff_bytes >= u64::from(u32::MAX);
        let narrow = |size: u64| if is_large { u32::MAX } else { size as u32 }.to_le_bytes();
        let mut ds64 = [riff_bytes, data_bytes, data_bytes / self.stride].map(u64::to_le_bytes).concat();
        ds64.resize(DS64_BYTES, 0);
        let (magic, ds64) = match (is_large, self.has_room_for_ds64) {
            (true, _) => (b"RF64", chunk(b"ds64", &ds64)),
            (false, true) => (b"RIFF", chunk(b"JUNK", &[0; DS64_BYTES])),
            (false, false) => (b"RIFF", Vec::new()),
        };
        [magic, &narrow(riff_bytes), b"WAVE", &ds64[..], &self.chunks, b"data", &narrow(data_bytes)].concat()
    }
}

fn chunk(id: &[u8; 4], body: &[u8]) -> Vec<u8> {
    [id, &(body.len() as u32).to_le_bytes(), body, &[0][..body.len() % 2]].concat()
}

/// Plain for one or two channels, which every program reads, and extensible for more.
fn format(info: &Info, layout: Layout, speakers: u32) -> Vec<u8> {
    let (encoding, rate_hz) = (layout.format.encoding, exact::header_rate_hz(info.rate_hz));
    let (channels, bits) = ((layout.channels * layout.format.parts()) as u16, 8 * encoding.bytes() as u16);
    let tag = if encoding.is_float() { FLOAT } else { PCM };
    let mut body = [if channels > 2 { EXTENSIBLE } else { tag }, channels].map(u16::to_le_bytes).concat();
    body.extend([rate_hz, rate_hz.saturating_mul(layout.stride() as u32)].map(u32::to_le_bytes).concat());
    body.extend([layout.stride() as u16, bits].map(u16::to_le_bytes).concat());
    if channels > 2 {
        let extension =
            [&bits.to_le_bytes()[..], &speakers.to_le_bytes(), &tag.to_le_bytes(), &GUID_TAIL].concat();
        body.extend((extension.len() as u16).to_le_bytes().into_iter().chain(extension));
    } else if tag == FLOAT {
        body.extend([0, 0]);
    }
    body
}

/// The chunk from which radio programs take the centre.
fn auxi(info: &Info) -> [u8; AUXI_BYTES] {
    let center_hz = info.center_hz.and_then(|hz| u32::try_from(hz.round() as i64).ok()).unwrap_or(0);
    let numbers = [center_hz, exact::header_rate_hz(info.rate_hz)].map(u32::to_le_bytes);
    let mut body = [0; AUXI_BYTES];
    body[AUXI_CENTER_OFFSET..][..8].copy_from_slice(numbers.as_flattened());
    body
}

fn track_list(names: &[String]) -> String {
    let track = |(index, name): (usize, &String)| {
        let (index, name) = (index + 1, name.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"));
        format!(
            "<TRACK><CHANNEL_INDEX>{index}</CHANNEL_INDEX><INTERLEAVE_INDEX>{index}</INTERLEAVE_INDEX><NAME>{name}</NAME></TRACK>"
        )
    };
    let (count, tracks) = (names.len(), names.iter().enumerate().map(track).collect::<String>());
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?><BWFXML><TRACK_LIST><TRACK_COUNT>{count}</TRACK_COUNT>{tracks}</TRACK_LIST></BWFXML>"
    )
}
