//! The layers of the source hold.

use std::path::{Path, PathBuf};

/// Libraries, and the layers that alone may use each.
const KEPT_TO: [(&str, &[&str]); 6] = [
    ("cudarc", &["backend"]),
    ("egui", &["ui"]),
    ("egui_plot", &["ui"]),
    ("eframe", &["ui"]),
    ("cpal", &["source", "engine"]),
    ("unsafe_code", &["backend"]),
];

fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(name)
}

/// From the lowest up, as `lib.rs` declares them.
fn layers() -> Vec<String> {
    let text = std::fs::read_to_string(source("lib.rs")).unwrap();
    text.lines()
        .filter_map(|line| Some(line.strip_prefix("pub mod ")?.strip_suffix(';')?.to_owned()))
        .collect()
}

/// Each file under `path`, with its code but not its comments.
fn code(path: &Path) -> Vec<(PathBuf, String)> {
    if path.is_dir() {
        return path.read_dir().unwrap().flat_map(|entry| code(&entry.unwrap().path())).collect();
    }
    let text = std::fs::read_to_string(path).unwrap();
    vec![(path.to_owned(), text.lines().filter(|line| !line.trim_start().starts_with("//")).collect())]
}

#[test]
fn a_layer_uses_only_those_below_it() {
    let layers = layers();
    assert_eq!(
        layers.len(),
        source("").read_dir().unwrap().filter(|it| it.as_ref().unwrap().path().is_dir()).count()
    );
    for (index, layer) in layers.iter().enumerate() {
        for (path, code) in code(&source(layer)) {
            assert!(!code.contains("crate::{"), "{path:?} hides its layers in braces");
            for higher in &layers[index + 1..] {
                assert!(!code.contains(&format!("crate::{higher}")), "{path:?} uses {higher}");
            }
        }
    }
}

#[test]
fn the_window_the_card_and_the_sound_card_stay_in_their_layers() {
    for layer in layers() {
        for (path, code) in code(&source(&layer)) {
            for (name, _) in KEPT_TO.iter().filter(|(_, allowed)| !allowed.contains(&layer.as_str())) {
                let is_used = code.contains(&format!("{name}::")) || code.contains(&format!("allow({name}"));
                assert!(!is_used, "{path:?} uses {name}");
            }
        }
    }
}
