//! What the names of radio recordings say, and what is never guessed.

use serde_json::json;

use crate::common::program::Folder;
use crate::common::signals::{noise, store};
use crate::tools::*;

#[test]
fn a_raw_name_gives_format_rate_and_centre_in_any_letter_case() {
    let folder = Folder::new();
    for (name, format, rate_hz, center_hz) in [
        ("gqrx_20240131_120000_145000000_1800000_fc.raw", "cf32", 1.8e6, Some(145e6)),
        ("gqrx_20240131_120000_145000000_1800000_fc (copy 2).raw", "cf32", 1.8e6, Some(145e6)),
        ("g001_433.92M_250k.cu8", "cu8", 250e3, Some(433.92e6)),
        ("g001_868300kHz_1.024Msps.cs16", "cs16", 1.024e6, Some(868.3e6)),
        ("2.4GHz_20Msps.sc8", "cs8", 20e6, Some(2.4e9)),
        ("HackRF-20240131_120000-433.92MHz-2MSps.complex16s", "cs8", 2e6, Some(433.92e6)),
        ("RTL-SDR-20240131_120000-433_92MHz-1MSps-1MHz.complex16u", "cu8", 1e6, Some(433.92e6)),
        ("USRP-20240131_120000-433,92MHz-2,5MSps.complex", "cf32", 2.5e6, Some(433.92e6)),
        ("take_cs16_48ksps.bin", "cs16", 48e3, None),
        ("first 100M then 101M 8k.cfile", "cf32", 8e3, None),
        ("voice_8k.s16", "s16", 8e3, None),
    ] {
        for name in [name.to_owned(), name.to_uppercase()] {
            let got = read_bytes(&folder, &name, &[0; 64]);
            let info = &got.info;
            assert_eq!(
                (&*info.layout.format.to_string(), info.rate_hz, info.center_hz),
                (format, rate_hz, center_hz),
                "{name}"
            );
            assert_eq!(got.detail("Rate from"), "the file name");
        }
    }
}

#[test]
fn every_extension_of_urh_and_inspectrum_is_known() {
    let folder = Folder::new();
    for (format, extensions) in [
        ("cf32", "cf32 fc32 cfile complex"),
        ("cf64", "cf64 fc64"),
        ("cs32", "cs32 sc32 c32"),
        ("cs16", "cs16 sc16 c16 complex32s"),
        ("cu16", "complex32u"),
        ("cs8", "cs8 sc8 c8 complex16s"),
        ("cu8", "cu8 uc8 complex16u"),
        ("f32", "f32"),
        ("u8", "u8"),
    ] {
        for extension in extensions.split(' ') {
            let got = read_bytes(&folder, &format!("1k.{extension}"), &[0; 64]);
            assert_eq!(got.info.layout.format.to_string(), format);
        }
    }
}

#[test]
fn a_stereo_wav_is_iq_only_if_a_radio_program_named_it_so() {
    let (folder, bytes) = (Folder::new(), riff(&[format_chunk(2, 96000, 2, 16), chunk(b"data", &[0; 8])]));
    for (name, center_hz) in [
        ("SDRSharp_20170830_073907Z_145825000Hz_IQ.wav", Some(145.825e6)),
        ("SDRSharp_20170830_073907Z_145825kHz_IQ_pass 2.WAV", Some(145.825e6)),
        ("baseband_100000000Hz_12-30-05_31-01-2024.wav", Some(100e6)),
        ("HDSDR_20171123_005716Z_1130kHz_RF.wav", Some(1130e3)),
        ("SDRuno_20200907_184033Z_88110kHz.wav", Some(88.11e6)),
        ("SDRconnect_IQ_20251123_173458_800000HZ.wav", Some(800e3)),
        ("SDRSharp_20170830_073907Z_145825000Hz_AF.wav", None),
        ("audio_100000000Hz_12-30-05_31-01-2024.wav", None),
        ("tone_1kHz.wav", None),
        ("my IQ test.wav", None),
    ] {
        let info = read_bytes(&folder, name, &bytes).info;
        assert_eq!(
            (info.layout.format.iq, info.center_hz, info.rate_hz),
            (center_hz.is_some(), center_hz, 96000.0),
            "{name}"
        );
    }
}

#[test]
fn what_is_not_known_is_asked_for_by_its_flag() {
    let folder = Folder::new();
    // Quiet samples are full of bytes that pass for the sync word of MPEG.
    let quiet = store("s16", &noise(4, 200_000, 0.004)).0;
    for (name, flags, asked, not_asked) in [
        ("capture.bin", "", "--format", "MPEG"),
        ("capture.bin", "--rate 1M", "--format", "--rate"),
        ("capture.bin", "--format cs16", "--rate", "--format"),
        ("capture.cs16", "", "--rate", "--format"),
        ("capture_100M_2.4M.cs16", "", "--rate", "--format"),
    ] {
        std::fs::write(folder.path(name), [&b"\xFF\xFB\x90\x00"[..], &quiet].concat()).unwrap();
        let message = folder.refusal(&format!("info {name} {flags}"));
        assert!(message.contains(asked) && !message.contains(not_asked), "{message}");
    }
}

#[test]
fn flags_override_the_name_and_say_so() {
    let folder = Folder::new();
    std::fs::write(folder.path("g_433M_250k.cu8"), [0; 64]).unwrap();
    let report = folder.report("info g_433M_250k.cu8 --format s16 --iq --channels 4 --rate 1M --center 5G");
    let keys = ["format", "channels", "samples", "sample_rate", "center_hz"].map(|key| &report[key]);
    assert_eq!(json!(keys), json!(["cs16", 2, 8, 1e6, 5e9]));
    assert_eq!(report["details"]["Centre from"], "--center");
    assert!(folder.refusal("info g_433M_250k.cu8 --format s16 --iq --channels 3").contains("--iq"));
}

#[test]
fn a_hundred_gigabytes_are_counted_to_the_sample() {
    let folder = Folder::new();
    std::fs::File::create(folder.path("20Msps.cs8")).unwrap().set_len(100_000_000_001).unwrap();
    let report = folder.report("info 20Msps.cs8");
    assert_eq!(report["samples"], 50_000_000_000u64);
    assert!(report["warnings"][0].as_str().unwrap().contains("middle of a sample"));
}
