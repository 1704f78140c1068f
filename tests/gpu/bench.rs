//! The `bench` command.

use super::common::program::Folder;

fn assert_gives(flags: &str, keys: &[&str]) {
    let report = Folder::new().report(&format!("bench {flags}"));
    for key in keys {
        assert!(report[key].as_f64().is_some_and(|figure| figure > 0.0), "{key} in {report}");
    }
    assert!(report["worst_error_db"].as_f64().is_some_and(|error| error > 0.0 && error < 0.001), "{report}");
}

#[test]
fn the_usual_feeds_give_checked_figures_on_the_cpu() {
    assert_gives(
        "--backend cpu --fft 256 --hop 128",
        &["resident_gsps", "pinned_gsps", "file_gsps", "round_trip_us"],
    );
}

#[test]
fn any_format_hop_and_reduction_can_be_timed() {
    let flags =
        "--backend cpu --format cs24 --channels 3 --fft 64 --hop 33 --reduce mean --frames-per-column 5";
    let keys = ["resident_gsps", "round_trip_us", "persistence_spectra_per_s", "zoom_gsps"];
    assert_gives(&format!("{flags} --feeds resident,round-trip,persistence,zoom"), &keys);
}

#[test]
#[ignore = "needs an NVIDIA card"]
fn every_feed_gives_a_checked_figure_on_a_card() {
    let keys =
        ["resident_gsps", "pinned_gsps", "link_gbps", "file_gsps", "round_trip_us", "zoom_gsps", "redraw_ms"];
    assert_gives("--backend cuda --feeds resident,pinned,file,round-trip,persistence,zoom,redraw", &keys);
}
