//! Measurements on the command line, and in pictures.

use super::common::program::Folder;
use super::common::reference::assert_near;
use super::common::signals::{sine, write_wav};
use super::{SECOND, interleaved};

fn with_a_tone_and_silence() -> Folder {
    let folder = Folder::new();
    write_wav(&folder.path("in.wav"), "s24", 2, &interleaved(&[&sine(997.3, 0.5, SECOND), &[0.0; SECOND]]));
    folder
}

#[test]
fn a_report_has_each_figure_or_a_null_with_its_reason() {
    let folder = with_a_tone_and_silence();
    let line = "analyze in.wav --measure tone,bands,loudness,meters";
    let report = folder.report(line);
    let (first, second) = (&report["channels"][0], &report["channels"][1]);
    assert_near(first["tone"]["enob_bits"].as_f64().unwrap(), 24.0, 0.1);
    assert_near(first["weighted_rms_dbfs"].as_f64().unwrap(), -9.03, 0.01);
    assert!(second["tone"].is_null() && second["unmeasured"]["tone"] == "the signal is silent");
    assert!(
        report["loudness"]["range_lu"].is_null() && report["unmeasured"]["loudness.range_lu"].is_string()
    );
    assert_eq!(folder.report(&format!("{line} --fft 64 --window rect"))["channels"], report["channels"]);
    let text = String::from_utf8(folder.run(line, 0).stdout).unwrap();
    assert!(text.contains("997.300 Hz") && text.contains("the signal is silent"), "{text}");
    assert!(folder.refusal("analyze in.wav --measure tone --band 30k:40k").contains("--band"));
}

#[test]
fn a_picture_waits_for_its_instruments_and_repeats_from_its_own_settings() {
    let folder = with_a_tone_and_silence();
    let picture = |flags: &str| {
        let report = folder.report(&format!("screenshot in.wav -o new.png --size 900x700 {flags}"));
        std::fs::rename(folder.path("new.png"), folder.path("last.png")).unwrap();
        (report["plots"].clone(), std::fs::read(folder.path("last.png")).unwrap())
    };
    for (name, flags) in [
        ("persistence", "--view persistence --set measure.decay=never"),
        ("scope", "--view scope --set measure.scope.level=0.1"),
        ("scope", "--view scope --set measure.scope.xy=true"),
        (
            "spectrum",
            "--view spectrum --set 'measure.readouts=[\"peaks\",\"channel\"]' --measure tone,bands,loudness,meters",
        ),
        (
            "spectrum",
            "--view spectrum --set 'measure.traces.shown=[\"min-hold\"]' --set measure.markers.hz=1000",
        ),
    ] {
        let first = picture(flags);
        assert_eq!(first.0[0]["name"], name);
        assert!(first == picture("--settings last.png --streams 1 --block-size 5000"), "{flags}");
    }
    assert!(
        folder
            .refusal("screenshot gen:sine --duration 1 -o x.png --view scope --set measure.scope.xy=true")
            .contains("two channels")
    );
}
