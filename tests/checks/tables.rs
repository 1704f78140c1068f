//! Masks as people save them.

use texscope::engine::mask_file;
use texscope::signal::settings::{Corner, Mask};

use super::common::program::Folder;

fn read(bytes: &[u8]) -> Result<Vec<(f64, f64)>, String> {
    let folder = Folder::new();
    std::fs::write(folder.path("limits.csv"), bytes).unwrap();
    let mask = mask_file::read(&folder.path("limits.csv")).map_err(|error| format!("{error:#}"))?;
    Ok(mask.corners().iter().map(|corner| (corner.hz, corner.limit_db)).collect())
}

fn mask(corners: &[(f64, f64)]) -> Mask {
    corners.iter().map(|&(hz, limit_db)| Corner { hz, limit_db }).collect::<Vec<_>>().try_into().unwrap()
}

#[test]
fn every_way_of_saving_a_mask_gives_the_same_corners() {
    let clean = "frequency_hz,limit_dbfs\n100,-10.5\n5000,-10.5\n20000,-50\n";
    let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let forms: [&[u8]; 18] = [
        clean.as_bytes(),
        &utf16,
        b"100,-10.5\n5000,-10.5\n20000,-50",
        b"\xef\xbb\xbfFrequency (Hz),Limit (dBFS)\r\n100,-10.5\r\n5000,-10.5\r\n20000,-50\r\n,\r\n",
        b"Hz,dB\r100,-10.5\r5000,-10.5\r20000,-50\r",
        b"sep=;\nFr\xe9quence;Limite\n100;-10,5\n5.000;-10,5\n20 000;-50\n",
        b"Amplifier limits, rev 2\n\nHz\tdB\n100\t-10.5\n5000\t-10.5\n\n2e4\t-50\n",
        b"Limits for 20 Hz to 20 kHz,\n100,-10.5\n5000,-10.5\n20000,-50\n",
        b"Date,2026-01-05\nRevision,2\nHz,dB\n100,-10.5\n5000,-10.5\n20000,-50\n",
        b"\"Hz\",\"dB\"\n\"100\",\"-10,5\"\n\"5000\",\"-10,5\"\n\"20000\",\"-50\"\n",
        b"Hz,dB\n100,-10.5\n\"5,000\",-10.5\n\"20,000\",-50\n",
        b"# a comment\n100, -10.5, pass band\n5k, -10.5\n# another\n20 kHz, -50 dBFS\n",
        b"Frequency (kHz)   Limit (dB)\n  0.1   -10.5\n  5     -10.5\n 20     -50\n",
        b"limit_dbfs,frequency_hz\n-10.5,100\n-10.5,5000\n-50,20000\n",
        b",frequency_hz,limit_dbfs\n0,100,-10.5\n1,5000,-10.5\n2,20000,-50\n",
        b",,\n,100,-10.5\n,5000,-10.5\n,20000,-50\n",
        b"20000,-50\n5000,-10.5\n100,-10.5\n",
        "100,\u{2212}10.5\n5000,\u{2212}10.5\n20000,\u{2212}50\n".as_bytes(),
    ];
    for form in forms {
        let want = vec![(100.0, -10.5), (5000.0, -10.5), (20000.0, -50.0)];
        assert_eq!(read(form), Ok(want), "{}", String::from_utf8_lossy(form));
    }
}

#[test]
fn a_bad_or_ambiguous_row_is_named_by_its_line() {
    let cases = [
        ("100,-10\n\n\n5000,loud\n9000,-10\n", "line 4: \"loud\" is not a number"),
        ("Hz,dB\r\n\r\n1OO,-10\r\n5000,-10\r\n9000,-10\r\n", "line 3"),
        ("100,\n5000,-10\n9000,-10\n", "line 1: a number is missing"),
        ("100,-10\n5000,nan\n9000,-10\n", "line 2"),
        ("100,-10,5\n5000,-10,5\n", "line 1: its commas"),
        ("100;-10\n5,000;-10\n", "line 2: \"5,000\" may mean 5000 or 5"),
        ("100,-10\n9000,-10\n5000,-10\n", "line 3: 5000 Hz is out of order"),
        ("-10,100\n-20,5000\n", "the frequency comes first"),
        ("", "no row"),
        ("Hz,dB\n", "no row"),
        ("100,-10\n", "covers nothing"),
    ];
    for (text, message) in cases {
        let error = read(text.as_bytes()).unwrap_err();
        assert!(error.contains("limits.csv") && error.contains(message), "{text:?}: {error}");
    }
}

#[test]
fn a_written_mask_reads_back_exactly() {
    let corners = [(-0.125, -3.0), (1000.001, -3.0), (1000.001, -60.25), (2.4e9, -100.0)];
    let (mask, folder) = (mask(&corners), Folder::new());
    mask_file::write(&folder.path("out.csv"), &[], &mask).unwrap();
    assert_eq!(mask_file::read(&folder.path("out.csv")).unwrap(), mask);
}

#[test]
fn the_limit_is_a_straight_line_between_corners_and_the_lower_one_on_a_step() {
    let corners = [(100.0, -10.0), (200.0, -20.0), (200.0, -60.0), (300.0, -60.0)];
    let mask = mask(&corners);
    let limits = [99.0, 100.0, 125.0, 200.0, 250.0, 300.0, 301.0].map(|hz| mask.limit_db(hz));
    assert_eq!(limits, [None, Some(-10.0), Some(-12.5), Some(-60.0), Some(-60.0), Some(-60.0), None]);
}
