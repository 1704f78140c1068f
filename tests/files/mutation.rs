//! Every parser survives seeded damage to good inputs. `fuzz/` does the same at length, guided by coverage.

use serde_json::json;
use texscope::dsp::compare::Take;
use texscope::engine::check::golden::{self, Golden};
use texscope::engine::settings_file;
use texscope::output::png;

use crate::common::program::Folder;
use crate::containers::encode_all;
use crate::parsers;
use crate::sigmf::write_pair;
use crate::tools::*;

const EDGES: [&[u8]; 6] =
    [b"\0", b"\x01", b"\xFF", b"\0\0\0\0", b"\xFF\xFF\xFF\xFF", b"\x7F\xFF\xFF\xFF\xFF\xFF\xFF\xFF"];
const WORDS: [&str; 12] =
    ["0", "-1", "1e308", "1e-308", "18446744073709551615", "nan", "null", "\"", "\n", "é", ",", ":"];

/// `TEXSCOPE_MUTATIONS` multiplies the rounds, and `TEXSCOPE_SEEDS` names a folder that gets the good inputs.
fn mutate(target: &str, parser: fn(&[u8]), good: &[Vec<u8>], rounds: u64) {
    let rounds = rounds * std::env::var("TEXSCOPE_MUTATIONS").map_or(1, |factor| factor.parse().unwrap());
    for (index, good) in good.iter().enumerate() {
        if let Some(seeds) = std::env::var_os("TEXSCOPE_SEEDS") {
            let folder = std::path::Path::new(&seeds).join(target);
            std::fs::create_dir_all(&folder)
                .and_then(|()| std::fs::write(folder.join(index.to_string()), good))
                .unwrap();
        }
        for seed in 0..rounds {
            let bytes = damaged(good, &mut fastrand::Rng::with_seed(seed));
            let outcome = std::panic::catch_unwind(|| parser(&bytes));
            assert!(
                outcome.is_ok(),
                "input {index}, seed {seed}: {}",
                bytes[..bytes.len().min(400)].escape_ascii()
            );
        }
    }
}

fn damaged(good: &[u8], rng: &mut fastrand::Rng) -> Vec<u8> {
    let (mut bytes, is_text) = (good.to_vec(), str::from_utf8(good).is_ok());
    for _ in 0..rng.usize(1..4) {
        // Most of what matters in a long file is in its first bytes.
        let reach = if is_text || rng.bool() { bytes.len() } else { bytes.len().min(120) };
        let start = rng.usize(..=reach);
        let end = |len: usize| (start + len).min(bytes.len());
        let (end, new) = match rng.u8(..10) {
            0 => (bytes.len(), Vec::new()),
            1 => (end(rng.usize(..8)), Vec::new()),
            2..5 => (end(1), vec![rng.u8(..)]),
            _ if is_text => (
                end(bytes[start..].iter().take_while(|byte| byte.is_ascii_digit()).count()),
                rng.choice(WORDS).unwrap().into(),
            ),
            _ => rng.choice(EDGES).map(|edge| (end(edge.len()), edge.to_vec())).unwrap(),
        };
        bytes.splice(start..end, new);
    }
    bytes
}

fn texts(texts: &[&str]) -> Vec<Vec<u8>> {
    texts.iter().map(|text| text.as_bytes().to_vec()).collect()
}

#[test]
fn damaged_files_are_read_or_refused() {
    let folder = Folder::new();
    original(&folder, "s16", 2, 1500);
    let outputs = [
        "-c pcm_s24le -write_bext 1 a.wav",
        "-rf64 always b.wav",
        "-c adpcm_ms c.wav",
        "-c adpcm_ima_wav d.wav",
        "a.w64",
        "a.aiff",
        "-c adpcm_ima_qt a.aifc",
        "a.caf",
        "-c alac b.caf",
        "a.au",
        "a.flac",
        "a.mp3",
        "a.aac",
        "a.m4a",
        "-c alac b.m4a",
        "a.ogg",
        "a.opus",
        "-c flac a.mka",
    ];
    let mut names = encode_all(&folder, &outputs);
    write_pair(&folder, "a", 100, json!({}));
    tool(&folder, "tar -b 1 -cf a.sigmf a.sigmf-meta a.sigmf-data");
    folder.run("save in.wav --iq --center 1M -o iq.wav", 0);
    names.extend(["a.sigmf", "iq.wav"]);
    let mut good: Vec<_> = names.iter().map(|name| bytes_of(&folder, name)).collect();
    let (kiwi, data) = (chunk(b"kiwi", &[0; 10]), chunk(b"data", &[1; 16]));
    let metadata = [chunk(b"guan", b"TE: 10"), chunk(b"iXML", b"<TRACK><NAME>a</NAME>")].concat();
    good.push(riff(&[format_chunk(2, 8000, 2, 16), metadata, [kiwi, data].concat().repeat(4)]));
    mutate("header", parsers::header, &good, 100);
}

#[test]
fn damaged_names_are_read_or_refused() {
    let names = [
        "gqrx_20240131_120000_145000000_1800000_fc.raw",
        "g_433.92M_250k.cu8",
        "20240131T120000Z_7100000_iq.wav",
        "é-433_92MHz-2,5MSps.complex",
    ];
    mutate("name", parsers::name, &texts(&names), 1000);
}

#[test]
fn damaged_sigmf_metadata_is_read_or_refused() {
    let metadata = json!({
        "global": {"core:datatype": "ci16_le", "core:sample_rate": 1000, "core:num_channels": 2, "core:offset": 5, "core:trailing_bytes": 1},
        "captures": [
            {"core:sample_start": 5, "core:header_bytes": 3, "core:frequency": 100, "core:datetime": "2024-01-31T12:00:00Z"},
            {"core:sample_start": 90, "core:header_bytes": 8, "core:frequency": 200},
        ],
        "annotations": [{"core:sample_start": 7, "core:sample_count": 9, "core:freq_lower_edge": 1, "core:freq_upper_edge": 2}],
    });
    mutate("sigmf", parsers::sigmf, &texts(&[&metadata.to_string()]), 3000);
}

#[test]
fn damaged_notes_and_labels_are_read_or_refused() {
    let note = json!({"core:sample_start": 7, "core:sample_count": 9, "core:label": "a", "texscope:id": "1"});
    let (own, sigmf) =
        (json!({"version": 1, "notes": [note], "hidden": ["2"]}), json!({"annotations": [note]}));
    mutate(
        "notes",
        parsers::notes,
        &texts(&[&own.to_string(), &sigmf.to_string(), "0.5\t1.25\tcall\n\\\t100\t2000\n"]),
        400,
    );
}

#[test]
fn damaged_tables_settings_and_generator_specs_are_read_or_refused() {
    let tables = [
        "frequency_hz,limit_dbfs\n20,-60.5\n1k,-3\n",
        "Mask\r\n\"Hz\";\"dB\"\r\n1.000,5;-60,5\r\n2000;-3\r\n",
    ];
    mutate("table", parsers::table, &texts(&tables), 2000);
    let settings = settings_file::to_toml(&Default::default()).unwrap();
    mutate("settings", parsers::settings, &texts(&[&settings]), 2000);
    let specs = [
        "sine:1k@-6+white@-90,rate=96k,format=s24,channels=2,iq",
        "sweep:20:20k:2+square:100+pink",
        "fm:1k:10:100+bursts+impulses:4",
        "demo,rate=8000",
    ];
    mutate("generator", parsers::generator, &texts(&specs), 300);
}

#[test]
fn damaged_golden_pictures_are_read_or_refused() {
    let (facts, division) = parsers::golden_subject();
    let chunk = golden::chunk(&facts, &[Take::silent(&division)]).unwrap();
    assert!(Golden::parse(&chunk).unwrap().takes(&facts, &division).is_ok());
    let picture =
        png::encode([1, 1], &[0; 4], &[("Settings", "a")], &[(golden::CHUNK_NAME, &chunk)]).unwrap();
    mutate("golden", parsers::golden, &[picture, chunk], 2000);
}
