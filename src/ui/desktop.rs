//! The window on a desktop.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};

use super::App;
use super::dialog::Question;
use super::picture::Size;
use super::remembered::Remembered;
use crate::engine::play::PlayFlags;
use crate::engine::session::Input;
use crate::pipeline::{Pipeline, Workload};
use crate::signal::settings::Settings;

const NAME: &str = "texscope";
const ICON: &[u8] = include_bytes!("../../assets/icon.png");
const FIRST_SIZE: [f32; 2] = [1280.0, 800.0];
const LEAST_SIZE: [f32; 2] = [720.0, 480.0];
/// A dialog that couldn't be shown looks like one that was cancelled, but sooner than anyone could.
const QUICKEST_CANCEL: Duration = Duration::from_millis(300);

struct Desktop {
    app: App,
    title: String,
}

/// Shows `input` until the window is closed. `settle` makes the settings from those that are remembered.
pub fn run(
    input: Input,
    asked_size: Option<Size>,
    play: &PlayFlags,
    settle: impl FnOnce(Settings) -> Result<Settings>,
) -> Result<()> {
    let config_folder = crate::engine::settings_file::folder();
    let Remembered { size, layout, display, recent } =
        config_folder.as_deref().map(Remembered::read).unwrap_or_default();
    let settings = settle(Settings { display, ..Settings::default() })?;
    let has_display = ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"]
        .iter()
        .any(|name| std::env::var_os(name).is_some_and(|value| !value.is_empty()));
    ensure!(
        has_display,
        "there is no display to open the window on; `texscope screenshot` draws without one"
    );
    let first = settings.pipeline.at_first();
    let pipeline = Pipeline::new(&first, Workload::Open)?;
    let stimulus = play.start()?;
    let size = match asked_size {
        Some(Size { width, height }) => [width as f32, height as f32],
        None => size.map_or(FIRST_SIZE, |size| size.map(|side| side.get() as f32)),
    };
    let viewport = egui::ViewportBuilder::default()
        .with_app_id(NAME)
        .with_icon(eframe::icon_data::from_png_bytes(ICON)?)
        .with_inner_size(size)
        .with_min_inner_size(LEAST_SIZE);
    let options = eframe::NativeOptions { viewport, dithering: false, ..Default::default() };
    let cache = dirs::cache_dir().map(|folder| folder.join(NAME));
    let create = Box::new(|creation: &eframe::CreationContext<'_>| {
        let mut app = App::new(&creation.egui_ctx, pipeline, first, settings, cache);
        app.cx.open(input);
        (app.cx.config_folder, app.cx.layout, app.cx.recent) = (config_folder, layout, recent);
        (app.cx.stimulus, app.cx.ask_for_file) = (stimulus, Arc::new(ask_for_file));
        Ok(Box::new(Desktop { app, title: String::new() }) as _)
    });
    eframe::run_native(NAME, options, create)
        .map_err(|error| anyhow!("cannot open the window on this display: {error}"))
}

fn ask_for_file(Question { title, filters, folder, new_name }: Question) -> Result<Option<PathBuf>> {
    let (mut dialog, asked) = (rfd::FileDialog::new().set_title(title), Instant::now());
    for (kind, extensions) in filters {
        dialog = dialog.add_filter(*kind, extensions);
    }
    if let Some(folder) = folder {
        dialog = dialog.set_directory(folder);
    }
    let path = match new_name {
        Some(name) => dialog.set_file_name(name).save_file(),
        None => dialog.pick_file(),
    };
    ensure!(
        path.is_some() || asked.elapsed() > QUICKEST_CANCEL,
        "This desktop shows no file dialog. Install zenity or xdg-desktop-portal-gtk."
    );
    Ok(path)
}

impl eframe::App for Desktop {
    fn ui(&mut self, ui: &mut egui::Ui, _frame: &mut eframe::Frame) {
        self.app.ui(ui);
        if self.app.cx.key(egui::Modifiers::COMMAND, egui::Key::Q, "Quit") {
            ui.ctx().send_viewport_cmd(egui::ViewportCommand::Close);
        }
        let title = self
            .app
            .cx
            .session
            .source()
            .map_or(NAME.into(), |source| format!("{} – {NAME}", source.info().name));
        if title != self.title {
            ui.ctx().send_viewport_cmd(egui::ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }
}
