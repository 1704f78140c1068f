//! Golden pictures of every view. `RENEW_GOLDEN=1 cargo test --test window golden` renews them.
//!
//! Another processor rounds the transforms differently, so a few pixels may differ, and any by a shade or two.

use std::path::{Path, PathBuf};

use egui::{Color32, ColorImage};
use itertools::Itertools;
use strum::IntoEnumIterator;
use texscope::signal::settings::Plots;

use crate::common::program::Folder;
use crate::common::signals::{noise, write_wav};

/// Its noise lies under the range of levels, which keeps the files small.
const SCENE: &str = "gen:demo --duration 5 --db-range -70:0 --size 480x300 --backend cpu";
const SHADES: u8 = 8;
const STRAY_PIXELS: usize = 30;

pub fn read_png(path: &Path) -> ColorImage {
    let file = std::fs::read(path).unwrap_or_else(|error| panic!("{path:?}: {error}"));
    let mut reader = png::Decoder::new(std::io::Cursor::new(file)).read_info().unwrap();
    let mut rgb = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut rgb).unwrap();
    ColorImage::from_rgb([frame.width as usize, frame.height as usize], &rgb)
}

fn write_png(path: &Path, image: &ColorImage) {
    let file = std::fs::File::create(path).unwrap();
    let mut encoder = png::Encoder::new(file, image.width() as u32, image.height() as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::High);
    let rgb = image.pixels().iter().flat_map(|pixel| [pixel.r(), pixel.g(), pixel.b()]).collect_vec();
    encoder.write_header().unwrap().write_image_data(&rgb).unwrap();
}

/// If they differ: golden, actual and the difference in red, one above another.
fn difference(golden: &ColorImage, actual: &ColorImage) -> Option<ColorImage> {
    assert_eq!(golden.resolution(), actual.resolution());
    let mark = |(a, b): (&Color32, &Color32)| {
        let differs = (0..3).any(|part| a[part].abs_diff(b[part]) > SHADES);
        if differs { Color32::RED } else { Color32::from_gray((a.intensity() * 80.0) as u8) }
    };
    let marks = golden.pixels().iter().zip(actual.pixels()).map(mark).collect_vec();
    (marks.iter().filter(|mark| **mark == Color32::RED).count() > STRAY_PIXELS).then(|| {
        ColorImage::new(
            [golden.width(), 3 * golden.height()],
            [golden.pixels(), actual.pixels(), &marks].concat(),
        )
    })
}

fn screenshot(flags: &str) -> ColorImage {
    let folder = Folder::new();
    folder.run(&format!("screenshot {SCENE} {flags} -o out.png"), 0);
    read_png(&folder.path("out.png"))
}

/// The view's timings differ on every run, so this is the window before anything has been timed.
fn tuning_view() -> ColorImage {
    let mut window = crate::driver::Window::empty();
    window.harness.set_size(egui::vec2(800.0, 560.0));
    let cx = window.cx();
    (cx.settings.view.plots, cx.layout.side_is_open) = (Plots::Tuning, false);
    cx.settings.pipeline.streams = "2".parse().ok();
    window.settle();
    window.pixels().region_by_pixels([0, 0], [800, 530])
}

#[test]
fn every_view_looks_like_its_golden_picture() {
    let views = Plots::iter().map(|plots| match plots {
        Plots::Tuning => (plots.to_string(), tuning_view()),
        _ => (plots.to_string(), screenshot(&format!("--view {plots}"))),
    });
    let others = [
        ("light-log-stereo", "--set display.theme=light --scale log --channels 2 --colormap viridis"),
        ("radio", "--iq --rate 250k --center 433.92M --view spectrogram"),
    ];
    let mut diffs = Vec::new();
    for (name, actual) in views.chain(others.map(|(name, flags)| (name.into(), screenshot(flags)))) {
        let golden = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/window/golden/{name}.png"));
        if std::env::var_os("RENEW_GOLDEN").is_some() {
            write_png(&golden, &actual);
        } else if let Some(image) = difference(&read_png(&golden), &actual) {
            let path = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.diff.png"));
            write_png(&path, &image);
            diffs.push(path);
        }
    }
    assert!(diffs.is_empty(), "look at {diffs:#?}, and if that is right, run this with RENEW_GOLDEN=1");
}

#[test]
fn the_comparison_of_pictures_notices_one_more_click() {
    assert!(
        difference(&screenshot("--view spectrogram"), &screenshot("--view spectrogram --streams 3"))
            .is_none()
    );
    let folder = Folder::new();
    folder.run(
        &format!(
            "screenshot {} --view spectrogram -o out.png",
            SCENE.replace("demo", "demo+impulses:9:1@-6")
        ),
        0,
    );
    let plots = |image: ColorImage| image.region_by_pixels([0, 30], [480, 270]);
    assert!(
        difference(&plots(screenshot("--view spectrogram")), &plots(read_png(&folder.path("out.png"))))
            .is_some()
    );
}

#[test]
fn a_picture_of_any_size_has_its_plots_inside_it_and_repeats_byte_for_byte() {
    let folder = Folder::new();
    write_wav(&folder.path("a.wav"), "s16", 3, &noise(1, 30_000, 0.1));
    for (width, height) in [(200, 150), (201, 2000), (3840, 151)] {
        let report = folder.report(&format!("screenshot a.wav --size {width}x{height} -o first.png"));
        for plot in serde_json::from_value::<Vec<texscope::ui::PlotArea>>(report["plots"].clone()).unwrap() {
            let [left, top, across, down] = plot.rect;
            assert!(across > 0 && down > 0 && left + across <= width && top + down <= height, "{plot:?}");
        }
        folder.run(&format!("screenshot a.wav --size {width}x{height} -o second.png"), 0);
        assert!(
            std::fs::read(folder.path("first.png")).unwrap()
                == std::fs::read(folder.path("second.png")).unwrap()
        );
    }
}
