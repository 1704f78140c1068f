//! WAV files as recorders write them, with the chunks that no converter makes.

use crate::common::program::Folder;
use crate::common::signals::{noise, store};
use crate::tools::*;

fn mono() -> (Vec<u8>, Vec<u8>, Vec<f64>) {
    let (bytes, values) = store("s24", &noise(2, 3001, 0.2));
    (format_chunk(1, 48000, 3, 24), chunk(b"data", &bytes), values)
}

#[test]
fn chunks_may_come_in_any_order_with_or_without_padding_and_tags_after_them() {
    let (folder, (format, data, want)) = (Folder::new(), mono());
    let (odd, unpadded) = (chunk(b"odd ", b"abc"), |chunk: &[u8]| chunk[..chunk.len() - 1].to_vec());
    let plain = riff(&[format.clone(), data.clone()]);
    for (what, bytes) in [
        ("data first", riff(&[data.clone(), odd.clone(), format.clone()])),
        ("no padding", riff(&[unpadded(&odd), format.clone(), unpadded(&data), odd.clone()])),
        ("an old tag", [&plain[..], b"TAG", &[b'x'; 125]].concat()),
        ("a large tag", [&plain[..], b"ID3\x03\0\0\0\0\x40\0", &[7; 8192]].concat()),
        ("a padded sector", [plain.clone(), vec![0; 300]].concat()),
        ("BW64", [b"BW64", &plain[4..]].concat()),
    ] {
        let got = read_bytes(&folder, "in.wav", &bytes);
        assert_close(&got.values, &want, 0.0, what);
        assert!(got.warnings.is_empty(), "{what}: {:?}", got.warnings);
    }
}

#[test]
fn fewer_valid_bits_than_the_container_has_keep_their_level() {
    let (folder, (_, _, want)) = (Folder::new(), mono());
    let codes = |shift: u32| {
        want.iter()
            .flat_map(|value| (((value * 8388608.0) as i32) << shift).to_le_bytes())
            .collect::<Vec<_>>()
    };
    for (what, shift) in [("at the high end", 8), ("at the low end, as ALSA writes them", 0)] {
        let got = read_bytes(
            &folder,
            "in.wav",
            &riff(&[format_chunk(1, 48000, 4, 24), chunk(b"data", &codes(shift))]),
        );
        assert_close(&got.values, &want, 0.0, what);
        assert_eq!(got.detail("Valid bits"), "24");
    }
}

#[test]
fn guano_gives_the_true_rate_of_a_time_expanded_file() {
    let (folder, (format, data, _)) = (Folder::new(), mono());
    let guano =
        chunk(b"guan", b"GUANO|Version: 1.0\r\nTE: 10\r\nTimestamp: 2024-06-01T22:10:05\r\nMake: Bats");
    let got = read_bytes(&folder, "bat.wav", &riff(&[format, data, guano]));
    assert_eq!((got.info.rate_hz, got.detail("Timestamp")), (480_000.0, "2024-06-01T22:10:05"));
    assert!(got.detail("Rate from").contains("time expansion"));
    assert_eq!(folder.report("info bat.wav --rate 1k")["sample_rate"], 1000.0);
}

#[test]
fn a_field_recorder_names_its_tracks() {
    let track = |index, name| {
        format!("<TRACK><INTERLEAVE_INDEX>{index}</INTERLEAVE_INDEX><NAME>{name}</NAME></TRACK>")
    };
    let xml = chunk(b"iXML", (track(2, "Lav &amp; room") + &track(1, "Boom")).as_bytes());
    let got = read_bytes(
        &Folder::new(),
        "take.wav",
        &riff(&[xml, format_chunk(2, 48000, 2, 16), chunk(b"data", &[0; 8])]),
    );
    assert_eq!(got.info.channel_names, ["Boom", "Lav & room"]);
}

#[test]
fn the_auxi_chunk_makes_a_stereo_file_iq_unless_its_name_marks_it_as_audio() {
    let folder = Folder::new();
    let binary = [&[0; 32][..], &7_100_123u32.to_le_bytes(), &[0; 128]].concat();
    let xml = "<?xml?><Definition RadioCenterFreq=\"7100123\"/>"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for auxi in [binary, xml] {
        let file = |channels| {
            riff(&[format_chunk(channels, 96000, 2, 16), chunk(b"auxi", &auxi), chunk(b"data", &[0; 8])])
        };
        let iq = read_bytes(&folder, "HDSDR_20200101_000000Z_7100kHz_RF.wav", &file(2)).info;
        assert_eq!((iq.layout.format.iq, iq.layout.channels, iq.center_hz), (true, 1, Some(7_100_123.0)));
        for (name, channels) in [("HDSDR_20200101_000000Z_7100kHz_AF.wav", 2), ("mono.wav", 1)] {
            let audio = read_bytes(&folder, name, &file(channels)).info;
            assert_eq!((audio.layout.format.iq, audio.center_hz), (false, None), "{name}");
        }
    }
    let real = folder.report("info HDSDR_20200101_000000Z_7100kHz_RF.wav --no-iq");
    assert_eq!((&real["iq"], &real["channels"]), (&false.into(), &2.into()));
}

#[test]
fn the_many_data_chunks_of_a_kiwisdr_are_joined() {
    let folder = Folder::new();
    let (bytes, want) = store("s16", &noise(3, 1024 * 300 + 100, 0.2));
    let pairs = bytes.chunks(2048).flat_map(|data| [chunk(b"kiwi", &[0; 10]), chunk(b"data", data)]);
    let name = "20240131T120000Z_7100000_station_iq.wav";
    let got = read_bytes(
        &folder,
        name,
        &riff(&[format_chunk(2, 12001, 2, 16)].into_iter().chain(pairs).collect::<Vec<_>>()),
    );
    assert_close(&got.values, &want, 0.0, name);
    assert_eq!((got.info.layout.format.iq, got.info.center_hz, got.warnings), (true, Some(7.1e6), vec![]));

    folder.run(&format!("save {name} --start 1 --duration 2 -o cut.sigmf-meta"), 0);
    assert_eq!(bytes_of(&folder, "cut.sigmf-data"), bytes[4 * 12001..4 * 36003]);
}
