//! The commands that are timed.

/// The frames that a sample lies in by default.
const USUAL_OVERLAP: f64 = 4.0;
const COLUMNS: &str = "--spectrogram out.npy --frames-per-column";

pub struct Case {
    pub name: String,
    /// A command and its flags, without the input.
    pub words: String,
    pub format: &'static str,
    pub channels: usize,
    pub rate_hz: f64,
    /// How often each value is transformed. Work that takes no frames of ours counts as if it were the usual.
    pub overlap: f64,
    /// The part of the file that gives its cost soon enough.
    pub share: f64,
}

impl Case {
    fn new(name: impl Into<String>, words: impl Into<String>) -> Self {
        let (name, words) = (name.into(), words.into());
        Self { name, words, format: "s16", channels: 1, rate_hz: 48e3, overlap: USUAL_OVERLAP, share: 1.0 }
    }

    fn overview(name: impl Into<String>, flags: &str) -> Self {
        Self::new(name, format!("analyze {COLUMNS} 256 {flags}"))
    }

    fn of(self, format: &'static str, channels: usize) -> Self {
        Self { name: format!("{} of {format} x{channels}", self.name), format, channels, ..self }
    }

    fn on_part(self, share: f64) -> Self {
        Self { share, ..self }
    }

    /// The bytes of a real sample, an I or a Q.
    pub fn value_bytes(&self) -> f64 {
        self.format.trim_start_matches(char::is_alphabetic).parse::<f64>().map_or(1.0, |bits| bits / 8.0)
    }

    pub fn values_per_sample(&self) -> f64 {
        self.channels as f64 * if self.format.starts_with('c') { 2.0 } else { 1.0 }
    }
}

/// The first is what the others are held against.
pub fn all() -> Vec<Case> {
    let hop = |hop: usize| Case {
        overlap: 2048.0 / hop as f64,
        ..Case::overview(format!("hop {hop}"), &format!("--hop {hop}"))
    };
    let size = |fft: usize| {
        Case::new(format!("FFT {fft}"), format!("analyze --fft {fft} {COLUMNS} {}", 256.max((1 << 19) / fft)))
    };
    let zoom = |part: u32| {
        Case::overview(format!("zoom to 1/{part}"), &format!("--zoom 9k:{}", 48e3 / f64::from(part)))
    };
    let measure =
        |what: &str, share: f64| Case::new(what, format!("analyze --measure {what}")).on_part(share);
    let picture =
        |view: &str| Case::new(format!("picture: {view}"), format!("screenshot --view {view} -o out.png"));
    let integers = [("s16", 2), ("s16", 6), ("s16", 32), ("cs16", 1), ("u8", 1), ("u8", 32), ("cu8", 1)];
    let wide = [("s24", 1), ("s24", 6), ("s24", 32), ("f32", 1), ("f32", 2), ("f32", 32), ("cf32", 1)];

    let mut cases = vec![Case::overview("overview", ""), Case::overview("mean", "--reduce mean")];
    cases.extend([128, 333, 1023].map(hop));
    cases.extend([16, 256, 4096, 16384, 65536, 262_144, 1_048_576].map(size));
    cases.extend([10, 100, 10_000].map(zoom));
    cases.extend([
        Case::new("one frame to a column", format!("analyze {COLUMNS} 1")).on_part(1.0 / 16.0),
        Case::new("spectrum", "analyze --spectrum out.csv"),
        Case::new("levels alone", "analyze"),
        zoom(100).of("cu8", 1),
        measure("events", 1.0 / 4.0),
        measure("events", 1.0 / 4.0).of("s16", 6),
        Case { rate_hz: 2.4e6, ..measure("events", 1.0 / 4.0).of("cu8", 1) },
        measure("tone", 1.0 / 32.0),
        measure("bands", 1.0 / 32.0),
        measure("loudness", 1.0 / 64.0),
        measure("meters", 1.0 / 32.0),
        picture("all"),
        picture("waveform"),
        picture("persistence").on_part(1.0 / 2.0),
        Case::new("saving", "save -o out.wav").on_part(1.0 / 8.0),
        Case::new("saving 1/10 of the band", "save --zoom 9k:4800 -o out.wav").on_part(1.0 / 4.0),
        Case::new("saving 1/100 of the band", "save --zoom 9k:480 -o out.wav"),
    ]);
    let layouts = integers.into_iter().chain(wide);
    cases.extend(layouts.map(|(format, channels)| Case::overview("overview", "").of(format, channels)));
    cases
}
