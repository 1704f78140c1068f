//! Times the window's own work on a file, at 1920x1080 and 60 frames a second, with no display.
//!
//! A frame's time is its layout, the painting of textures and the tessellation: all but the graphics driver's part.
//! It is given by the clock and as the thread's time on a processor, which other programs disturb less.

use std::ffi::OsString;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result};
use clap::Parser;
use egui::{Context, Event, Key, Modifiers, PointerButton, Pos2, RawInput, Rect, pos2, vec2};
use texscope::engine::session::Input;
use texscope::pipeline::{Pipeline, Workload};
use texscope::signal::settings::{FftSize, InputOptions, PipelineSettings, Plots, Settings, Zoom};
use texscope::ui::{App, Workspace};

const FRAME: Duration = Duration::from_micros(16_667);
const FRAMES: usize = 300;
const POINTER: Pos2 = pos2(800.0, 400.0);

#[derive(Parser)]
struct Arguments {
    file: OsString,
    #[command(flatten)]
    options: InputOptions,
    #[command(flatten)]
    pipeline: PipelineSettings,
}

struct Window {
    ctx: Context,
    app: App,
}

fn processor_time() -> Duration {
    let figures = std::fs::read_to_string("/proc/thread-self/schedstat").unwrap_or_default();
    Duration::from_nanos(figures.split(' ').next().and_then(|ns| ns.parse().ok()).unwrap_or(0))
}

impl Window {
    /// Draws a frame, waits for the next one to be due, and returns what the drawing took by each measure.
    fn frame(&mut self, events: Vec<Event>) -> [Duration; 2] {
        let (before, started) = (processor_time(), Instant::now());
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(1920.0, 1080.0)));
        let mut output =
            self.ctx.run_ui(RawInput { screen_rect, events, ..RawInput::default() }, |ui| self.app.ui(ui));
        output.textures_delta.clear();
        std::hint::black_box(self.ctx.tessellate(output.shapes, output.pixels_per_point));
        let took = started.elapsed();
        std::thread::sleep(FRAME.saturating_sub(took).max(Duration::from_micros(1)));
        [took, processor_time() - before]
    }

    fn until(&mut self, is_done: impl Fn(&App) -> bool) {
        self.frame(Vec::new());
        while !is_done(&self.app) {
            self.frame(Vec::new());
        }
    }

    /// Prints how long it takes until all that a change asks for is drawn.
    fn wait_for(&mut self, what: &str, events: Vec<Event>, change: impl FnOnce(&mut Workspace)) {
        let started = Instant::now();
        change(&mut self.app.cx);
        self.frame(events);
        self.until(|app| !app.is_working());
        println!("{what}: {:.2?}", started.elapsed());
    }

    fn time(&mut self, what: &str, event: impl Fn(f32) -> Event) {
        let mut times: Vec<_> =
            (0..FRAMES).map(|frame| self.frame(vec![event(frame as f32 / FRAMES as f32)])).collect();
        let [clock, processor] = [0, 1].map(|measure| {
            times.sort_by_key(|time| time[measure]);
            [FRAMES / 2, FRAMES * 99 / 100].map(|rank| times[rank][measure])
        });
        println!("{what}, median and 99th percentile: {clock:.2?}, on the processor {processor:.2?}");
    }
}

fn main() -> Result<()> {
    let (started, Arguments { file, options, pipeline }) = (Instant::now(), Arguments::parse());
    let (ctx, first) = (Context::default(), pipeline.at_first());
    let (settings, pipeline) =
        (Settings { pipeline, ..Settings::default() }, Pipeline::new(&first, Workload::Open)?);
    let mut window = Window { app: App::new(&ctx, pipeline, first, settings, None), ctx };
    window.app.cx.open(Input { name: file, options });
    window.until(|app| app.cx.session.opening().is_none());
    let rate_hz = window.app.cx.info().context("the file doesn't open")?.rate_hz;
    window.until(|app| app.cx.views().grid().is_some_and(|grid| grid.progress() > 0.0));
    println!("first picture: {:.0?}", started.elapsed());
    window.until(|app| !app.cx.views().is_working());
    println!("whole file: {:.2?}", started.elapsed());
    window.until(|app| !app.is_working());

    for fft in [4096, 256, 65536, 2048] {
        window.wait_for(&format!("FFT {fft}"), Vec::new(), |cx| {
            cx.settings.analysis.fft = FftSize::at_least(fft)
        });
    }
    for plots in [Plots::Persistence, Plots::All] {
        window.wait_for(&format!("view {plots:?}"), Vec::new(), |cx| cx.settings.view.plots = plots);
    }
    let band = Zoom { center_hz: rate_hz / 5.0, span_hz: rate_hz / 100.0 };
    window.wait_for("zoom FFT of a hundredth", Vec::new(), |cx| cx.settings.analysis.zoom = Some(band));
    window.wait_for("leaving it", Vec::new(), |cx| cx.settings.analysis.zoom = None);
    let (button, modifiers) = (PointerButton::Primary, Modifiers::NONE);
    let next_event = Event::Key { key: Key::E, physical_key: None, pressed: true, repeat: false, modifiers };
    window.wait_for("events", vec![next_event], |_| ());

    let swing = |part: f32| (2.0 * std::f32::consts::TAU * part).sin();
    for zoom in [10.0, 1e3, 1e5] {
        window.app.cx.nav.fit();
        window.app.cx.nav.zoom(zoom, 0.5);
        window.until(|app| !app.is_working());
        window.frame(vec![Event::PointerMoved(POINTER)]);
        window.frame(vec![Event::PointerButton { pos: POINTER, button, pressed: true, modifiers }]);
        window.time(&format!("a frame of panning at zoom {zoom}"), |part| {
            Event::PointerMoved(POINTER + vec2(700.0 * swing(part), 0.0))
        });
        window.frame(vec![Event::PointerButton { pos: POINTER, button, pressed: false, modifiers }]);
    }
    window.app.cx.nav.fit();
    window.time("a frame of zooming", |part| Event::MouseWheel {
        unit: egui::MouseWheelUnit::Point,
        delta: vec2(0.0, 40.0 * swing(part)),
        phase: egui::TouchPhase::Move,
        source: egui::MouseWheelSource::Unknown,
        modifiers,
    });
    Ok(())
}
