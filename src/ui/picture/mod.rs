//! The window's plots as a picture, with no display.
//!
//! - The drawing is the window's own, under a line that says what is shown in place of the controls.
//! - The same samples and settings give the same pixels.

mod comparison;
mod raster;

use std::fmt;
use std::ops::Range;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use egui::epaint::ClippedShape;
use egui::{
    Align, CentralPanel, ColorImage, Context, Frame, Label, Layout, Pos2, RawInput, Rect, RichText, Ui,
    UiBuilder, vec2,
};

use super::theme::{self, Colors};
use super::{App, Navigator, PlotArea, Workspace, bars};
use crate::engine::session::{Input, Session};
use crate::engine::settings_file;
use crate::engine::task::Wake;
use crate::engine::view::Views;
use crate::output::png;
use crate::pipeline::Pipeline;
use crate::signal::limits::MAX_PICTURE_PIXELS;
use crate::signal::settings::{Settings, Theme};
use crate::source::{ENDLESS, Recording};
pub use comparison::Comparison;
pub use raster::Rasteriser;

/// The height of the line above the plots, in points.
pub const HEADER_HEIGHT: f32 = 28.0;
/// Smaller than this, there would be no room for a plot between the rulers.
const LEAST_SIZE: [u32; 2] = [200, 150];
/// How long to wait for a result before looking at the progress again.
const POLL: Duration = Duration::from_millis(100);
/// egui lays some things out from their size in the frame before.
const SETTLING_FRAMES: usize = 2;

/// A picture's width and height in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    pub width: u32,
    pub height: u32,
}

impl Size {
    /// The nearest size that is allowed.
    pub fn clamped(width: u32, height: u32) -> Self {
        Self {
            width: width.clamp(LEAST_SIZE[0], MAX_PICTURE_PIXELS),
            height: height.clamp(LEAST_SIZE[1], MAX_PICTURE_PIXELS),
        }
    }
}

impl Default for Size {
    fn default() -> Self {
        Self { width: 1280, height: 800 }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let sides = text.split_once(['x', 'X', '×']);
        let size = sides.and_then(|(width, height)| {
            Some(Self { width: width.trim().parse().ok()?, height: height.trim().parse().ok()? })
        });
        size.filter(|size| *size == Self::clamped(size.width, size.height)).ok_or_else(|| {
            let [least, most] = [0, u32::MAX].map(|side| Self::clamped(side, side));
            format!("it must be WIDTHxHEIGHT in pixels, from {least} to the limit of {most}")
        })
    }
}

/// An egui context that draws into memory.
pub struct Canvas {
    ctx: Context,
    size: Size,
    rasteriser: Rasteriser,
    shapes: Vec<ClippedShape>,
    pixels_per_point: f32,
}

impl Canvas {
    pub fn new(size: Size, pixels_per_point: f32, theme: Theme) -> Self {
        let ctx = Context::default();
        theme::install(&ctx);
        theme::choose(&ctx, theme);
        ctx.all_styles_mut(|style| style.animation_time = 0.0);
        Self { ctx, size, rasteriser: Rasteriser::default(), shapes: Vec::new(), pixels_per_point }
    }

    /// Lays out one frame over the whole canvas.
    pub fn frame(&mut self, mut draw: impl FnMut(&mut Ui)) {
        let points = vec2(self.size.width as f32, self.size.height as f32) / self.pixels_per_point;
        let mut input = RawInput {
            screen_rect: Some(Rect::from_min_size(Pos2::ZERO, points)),
            max_texture_side: Some(MAX_PICTURE_PIXELS as usize),
            time: Some(0.0),
            ..RawInput::default()
        };
        input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point =
            Some(self.pixels_per_point);
        let mut output = self.ctx.run_ui(input, |ui| {
            CentralPanel::no_frame().frame(Frame::new().fill(Colors::of(ui).canvas)).show(ui, &mut draw);
        });
        self.rasteriser.update(&mut output.textures_delta);
        self.shapes = output.shapes;
    }

    /// The pixels of the last frame.
    pub fn finish(self) -> ColorImage {
        let primitives = self.ctx.tessellate(self.shapes, self.pixels_per_point);
        self.rasteriser.draw(
            &primitives,
            [self.size.width as usize, self.size.height as usize],
            self.pixels_per_point,
        )
    }
}

/// The pixels of whatever `draw` shows. It is called more than once, and must keep its textures alive.
pub fn rasterise(size: Size, theme: Theme, mut draw: impl FnMut(&mut Ui)) -> ColorImage {
    let mut canvas = Canvas::new(size, 1.0, theme);
    (0..SETTLING_FRAMES).for_each(|_| canvas.frame(&mut draw));
    canvas.finish()
}

/// What a picture is of.
pub struct Request {
    pub pipeline: Pipeline,
    /// Zoomed already, if the settings have a zoom.
    pub recording: Arc<dyn Recording>,
    /// Its end may lie past the recording's.
    pub span: Range<u64>,
    pub settings: Settings,
    pub size: Size,
    /// How much larger text and lines are drawn.
    pub pixels_per_point: f32,
}

pub struct Picture {
    pub image: ColorImage,
    pub plots: Vec<PlotArea>,
    pub settings: Settings,
    /// Set if some channels had no room.
    pub warning: Option<String>,
}

impl Request {
    /// Reads the span and draws it. `progress` is told now and then which part is done, and an error from it ends all.
    pub fn render(self, progress: impl FnMut(f32) -> Result<()>) -> Result<Picture> {
        self.render_from(None, progress)
    }

    /// Likewise, beginning with what a window has computed.
    pub(super) fn render_from(
        self,
        computed: Option<Views>,
        mut progress: impl FnMut(f32) -> Result<()>,
    ) -> Result<Picture> {
        let Self { pipeline, recording, span, settings, size, pixels_per_point } = self;
        // The columns depend on the span's length, so samples are kept until that is certain.
        let _kept = recording.hold(span.start.saturating_sub(settings.analysis.fft.get() as u64 * 2));
        let is_arriving = || {
            Some(recording.extent())
                .is_some_and(|extent| extent.is_growing() && extent.samples.end < span.end)
        };
        while is_arriving() && (span.end == ENDLESS && recording.info().expected_samples.is_none()) {
            recording.wait(span.end, POLL);
            progress(0.0)?;
        }
        crate::engine::span::known_part(&*recording, &span)?;

        let (woken, wakes) = crossbeam_channel::bounded(1);
        let wake: Wake = Arc::new(move || _ = woken.try_send(()));
        let mut canvas = Canvas::new(size, pixels_per_point, settings.display.theme);
        let mut session = Session::new(pipeline.clone(), settings.pipeline.clone(), wake.clone());
        session.adopt(Input::default(), recording.clone());
        session.take_as_zoomed(settings.analysis.zoom);
        let mut app = App::with(Workspace::new(
            canvas.ctx.clone(),
            session,
            Views::still(pipeline, wake, computed),
            settings.clone(),
            true,
        ));
        app.cx.nav = Navigator::within(span.clone());
        let mut settled = 0;
        while settled < SETTLING_FRAMES {
            let was_arriving = is_arriving();
            canvas.frame(|ui| draw(ui, &mut app));
            if let Some(why) = app.cx.views.error().map(str::to_owned).or(app.cx.notices.first_error()) {
                bail!("{why}");
            }
            settled = if was_arriving || app.is_working() { 0 } else { settled + 1 };
            if was_arriving {
                recording.wait(span.end, POLL);
            } else if settled == 0 {
                let _ = wakes.recv_timeout(POLL);
            }
            progress(app.cx.views.grid().map_or(0.0, |grid| grid.progress()))?;
        }
        crate::engine::span::known_part(&*recording, &span)?;
        let (shown, all) = (app.cx.channels().len(), recording.info().layout.channels);
        let warning = (shown < settings.view.channels.map_or(all, |asked| asked.get().min(all))).then(|| {
            format!(
                "there is room for {shown} of {all} channels; a taller --size or a single --view shows more"
            )
        });
        Ok(Picture { image: canvas.finish(), plots: app.cx.areas, settings, warning })
    }
}

fn draw(ui: &mut Ui, app: &mut App) {
    app.update();
    let (header, plots) = ui.max_rect().split_top_bottom_at_y(HEADER_HEIGHT);
    app.plots(ui, plots);
    let (Some(info), analysis) = (app.cx.info(), &app.cx.settings.analysis) else { return };
    let mut made = format!(
        "FFT {} · hop {} · {} · {}",
        analysis.fft,
        analysis.hop_samples(),
        analysis.window,
        analysis.reduce
    );
    let shown = app.cx.channels();
    if shown.len() < info.layout.channels {
        made = format!("channels {} to {} · {made}", shown.start, shown.end - 1);
    }
    ui.painter().rect_filled(header, 0.0, Colors::of(ui).panel);
    let line = UiBuilder::new()
        .max_rect(header.shrink2(vec2(10.0, 0.0)))
        .layout(Layout::right_to_left(Align::Center));
    let mut ui = ui.new_child(line);
    if header.width() > 600.0 {
        ui.weak(made);
    }
    ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
        ui.add(Label::new(RichText::new(&info.name).strong()).truncate());
        ui.add(Label::new(RichText::new(bars::describe(info)).weak()).truncate());
    });
}

impl Picture {
    /// The bytes of a PNG file that holds the picture, its settings and any further `chunks`.
    pub fn to_png(&self, chunks: &[png::Chunk]) -> Result<Vec<u8>> {
        let settings = settings_file::to_toml(&self.settings)?;
        png::encode(
            self.image.resolution(),
            self.image.as_raw(),
            &[(settings_file::PNG_KEYWORD, &settings)],
            chunks,
        )
    }
}
