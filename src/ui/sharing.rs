//! From the window to a script: the picture, the settings file and the command that draws the same plots.

use std::path::PathBuf;

use anyhow::{Context, Result};
use egui::{Button, Key, Modifiers, Ui};

use super::dialog::{self, Dialog, Filter};
use super::picture::{HEADER_HEIGHT, Request, Size};
use super::{Part, Place, Workspace};
use crate::engine::task::Task;
use crate::engine::{command_line, settings_file};
use crate::output::write_whole;
use crate::signal::settings::{Seconds, Settings};
use crate::source::generator;

const PNG: &[Filter] = &[("PNG pictures", &["png"])];
const TOML: &[Filter] = &[("Settings", &["toml"])];
const SETTINGS_TO_READ: &[Filter] = &[("Settings, or a picture that holds them", &["toml", "png"])];

#[derive(Default)]
pub struct Sharing {
    picture: Option<Dialog>,
    saving: Option<Dialog>,
    loading: Option<Dialog>,
    reading: Option<Task<Settings>>,
    writing: Vec<Task<PathBuf>>,
}

impl Part for Sharing {
    fn update(&mut self, cx: &mut Workspace) {
        if cx.key(Modifiers::COMMAND, Key::P, "Save the picture") && cx.info().is_some() {
            self.ask_for_picture(cx);
        }
        self.writing.extend(dialog::chosen(&mut self.picture).and_then(|path| save_picture(cx, path)));
        self.writing.extend(dialog::chosen(&mut self.saving).map(|path| save_settings(cx, path)));
        if let Some(path) = dialog::chosen(&mut self.loading) {
            self.reading = Some(cx.spawn("settings", move |_| settings_file::read(&path)));
        }
        match Task::take(&mut self.reading) {
            Some(Ok(settings)) => cx.apply(settings),
            Some(Err(error)) => cx.fail(&error),
            None => {}
        }
        self.writing.retain(|task| {
            let outcome = task.poll().map(|result| match result {
                Ok(path) => cx.inform(format!("Saved {}", path.display())),
                Err(error) => cx.fail(&error),
            });
            outcome.is_none()
        });
    }

    fn ui(&mut self, place: Place, ui: &mut Ui, cx: &mut Workspace) {
        let is_open = cx.info().is_some();
        let item = |ui: &mut Ui, is_enabled, button: Button<'_>, tip: &str| {
            let is_clicked = ui.add_enabled(is_enabled, button).on_hover_text(tip).clicked();
            is_clicked.then(|| ui.close()).is_some()
        };
        if place == Place::OpenMenu {
            ui.separator();
            if item(
                ui,
                true,
                Button::new("Settings…"),
                "Take over the analysis, display and view of a settings file or a picture",
            ) {
                self.loading.get_or_insert_with(|| dialog::pick(cx, "Load settings", SETTINGS_TO_READ));
            }
        } else if place == Place::SaveMenu {
            ui.separator();
            if item(
                ui,
                is_open,
                Button::new("Picture…").shortcut_text("Ctrl+P"),
                "The plots as a PNG file that holds its settings",
            ) {
                self.ask_for_picture(cx);
            }
            if item(
                ui,
                true,
                Button::new("Settings…"),
                "The analysis, display and view, as a file for --settings",
            ) {
                self.saving.get_or_insert_with(|| dialog::save(cx, "Save the settings", TOML, ".toml"));
            }
            if item(
                ui,
                is_open,
                Button::new("Copy as command"),
                "The screenshot command that draws these same plots",
            ) {
                match command(cx) {
                    Ok(line) => {
                        cx.inform(format!("Copied: {line}"));
                        cx.ctx.copy_text(line);
                    }
                    Err(error) => cx.fail(&error),
                }
            }
        }
    }

    fn is_working(&self) -> bool {
        self.reading.is_some() || !self.writing.is_empty()
    }
}

impl Sharing {
    fn ask_for_picture(&mut self, cx: &Workspace) {
        self.picture.get_or_insert_with(|| dialog::save(cx, "Save the picture", PNG, ".png"));
    }
}

fn inputs(cx: &Workspace) -> Vec<PathBuf> {
    cx.session.source().map(|source| source.info().paths.clone()).unwrap_or_default()
}

/// The size of a picture whose plots are as large as those in the window.
fn size(cx: &Workspace) -> Size {
    let pixels = (cx.plots_size + egui::vec2(0.0, HEADER_HEIGHT)) * cx.ctx.pixels_per_point();
    Size::clamped(pixels.x.round() as u32, pixels.y.round() as u32)
}

/// Writes the plots as they are now. Columns that the window has are not computed again.
pub fn save_picture(cx: &Workspace, path: PathBuf) -> Option<Task<PathBuf>> {
    let (recording, span) = (cx.recording()?, cx.nav.span());
    let end = if cx.nav.is_live() { span.end.min(cx.nav.whole().end) } else { span.end };
    let request = Request {
        pipeline: cx.session.pipeline().clone(),
        recording,
        span: span.start..end,
        settings: cx.settings.clone(),
        size: size(cx),
        pixels_per_point: cx.ctx.pixels_per_point(),
    };
    let (views, inputs) = (cx.views.copy(), inputs(cx));
    Some(cx.spawn("picture", move |cancel| {
        let picture = request.render_from(Some(views), |_| cancel.check())?;
        write_whole(&path, &inputs, &picture.to_png(&[])?).map(|()| path)
    }))
}

pub fn save_settings(cx: &Workspace, path: PathBuf) -> Task<PathBuf> {
    let (settings, inputs) = (cx.settings.clone(), inputs(cx));
    cx.spawn("settings", move |_| {
        write_whole(&path, &inputs, settings_file::to_toml(&settings)?.as_bytes()).map(|()| path)
    })
}

/// The `screenshot` command for what is in sight.
fn command(cx: &Workspace) -> Result<String> {
    let (input, info) = cx.session.input().zip(cx.info()).context("nothing is open")?;
    let mut settings = cx.settings.clone();
    if input.name.as_encoded_bytes().starts_with(generator::PREFIX.as_bytes()) {
        settings.view.start = Some(Seconds::of(cx.nav.span().start, info.rate_hz));
    } else if info.live {
        // The command will take new samples, whose time starts anew.
        (settings.view.start, settings.view.selection) = (None, None);
    }
    let mut more = vec!["--size".to_owned(), size(cx).to_string()];
    let text_size = (cx.ctx.pixels_per_point() * 100.0).round();
    if text_size != 100.0 {
        more.extend(["--text-size".to_owned(), text_size.to_string()]);
    }
    more.push("-o".to_owned());
    more.push(format!("{}.png", dialog::input_stem(cx).trim_start_matches('-')));
    command_line::of("screenshot", input, &settings, &more)
}
