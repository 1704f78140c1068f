//! Reading a large file: what shows meanwhile, what comes first, and the overview's cache.

use std::collections::HashSet;
use std::path::Path;

use egui::Key;
use texscope::engine::session::Input;
use texscope::signal::settings::{BlockSize, Plots, Streams};

use crate::common::program::Folder;
use crate::common::signals::{noise, recording, write_wav};
use crate::driver::Window;
use crate::gated::Gated;

const SAMPLES: u64 = 2_000_000;

/// A window on noise of which only the first half can be read.
fn half_read() -> (Window, std::sync::Arc<Gated>) {
    let gated = Gated::new(recording("s16", 1, &noise(1, SAMPLES as usize, 0.1)).0, SAMPLES / 2);
    let mut window = Window::empty();
    let pipeline = &mut window.cx().settings.pipeline;
    (pipeline.streams, pipeline.block_size) = (Some(Streams::clamped(1)), Some(BlockSize::clamped(4096)));
    window.settle();
    window.cx().session.adopt(Input::default(), gated.clone());
    window.until("half is read", |window| window.shows("Reading 50%"));
    (window, gated)
}

/// The share of a row of pixels in a plot that is not dark, between two fractions of its width.
fn lit(window: &mut Window, kind: Plots, [from, to]: [f32; 2]) -> f32 {
    let (image, [left, top, width, height]) =
        (window.pixels(), window.plot(kind).rect.map(|side| side as usize));
    let across = (from * width as f32) as usize..(to * width as f32) as usize;
    let row =
        across.map(|across| image[(left + across, top + height / 2 + 3)].intensity()).collect::<Vec<_>>();
    row.iter().filter(|intensity| **intensity > 0.1).count() as f32 / row.len() as f32
}

#[test]
fn time_not_yet_read_is_hatched_and_the_old_picture_stretches_until_the_new_one_is_there() {
    let (mut window, gated) = half_read();
    for kind in [Plots::Waveform, Plots::Spectrogram] {
        assert_eq!(lit(&mut window, kind, [0.05, 0.45]), 1.0);
        assert!((0.05..0.4).contains(&lit(&mut window, kind, [0.55, 0.95])));
    }
    gated.open();
    window.settle();
    assert!(!window.shows("Reading"));
    gated.open_up_to(0);
    window.harness.key_press(Key::Plus);
    for kind in [Plots::Waveform, Plots::Spectrogram] {
        assert_eq!(lit(&mut window, kind, [0.0, 1.0]), 1.0);
    }
    assert_eq!(window.cx().views().grid().unwrap().progress(), 0.0);
    gated.open();
}

#[test]
fn what_is_in_sight_is_read_before_the_rest() {
    let (mut window, gated) = half_read();
    window.cx().nav.show(SAMPLES - 100_000..SAMPLES);
    window.harness.run_steps(2);
    gated.reads.lock().clear();
    // The new job starts on a thread of its own.
    std::thread::sleep(std::time::Duration::from_millis(300));
    gated.open();
    window.settle();
    let reads = gated.reads.lock();
    let place_of =
        |sample: u64| reads.iter().position(|first| (sample..sample + 10_000).contains(first)).unwrap();
    assert!(place_of(SAMPLES - 95_000) < place_of(SAMPLES * 3 / 4));
}

/// Opens the file with enough overlap for its overview to be worth keeping. Returns a pixel, and how many blocks ran.
fn open_with_cache(file: &Path, cache: &Path, hop: &str) -> (egui::Color32, u64) {
    let mut window = Window::with(None, Some(cache));
    window.cx().settings.analysis.hop = Some(hop.parse().unwrap());
    window.cx().open(Input::named(file));
    window.settle();
    let place = window.place(Plots::Spectrogram, 5.0, 1e4);
    (window.pixels()[(place.x as usize, place.y as usize)], window.cx().session.pipeline().counters().blocks)
}

#[test]
fn the_cached_overview_serves_only_the_same_file_and_settings_and_only_if_it_is_whole() {
    let folder = Folder::new();
    let (file, cache) = (folder.path("long.wav"), folder.path("cache"));
    let entries = || cache.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect::<HashSet<_>>();
    write_wav(&file, "s16", 1, &noise(1, 600_000, 0.1));
    let (loud, _) = open_with_cache(&file, &cache, "8");
    let first = entries();
    assert_eq!(first.len(), 1);
    let (again, blocks_with_cache) = open_with_cache(&file, &cache, "8");
    assert_eq!((again, entries()), (loud, first.clone()));

    let entry = first.iter().next().unwrap();
    let mut bytes = std::fs::read(entry).unwrap();
    bytes[1000..].fill(0x3f);
    std::fs::write(entry, bytes).unwrap();
    let (again, blocks) = open_with_cache(&file, &cache, "8");
    assert!(again == loud && blocks > blocks_with_cache);

    open_with_cache(&file, &cache, "9");
    assert_eq!(entries().len(), 2);
    let modified = file.metadata().unwrap().modified().unwrap();
    write_wav(&file, "s16", 1, &noise(1, 600_000, 0.001));
    std::fs::File::options().write(true).open(&file).unwrap().set_modified(modified).unwrap();
    assert_ne!(open_with_cache(&file, &cache, "8").0, loud);
}
