//! The form that asks what to save, and where.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::{Label, TextEdit, Ui};

use crate::engine::pass::Stretch;
use crate::engine::save::{self, Request, Saving};
use crate::engine::task::Task;
use crate::engine::zoom;
use crate::output::{Container, Destination, Exists};
use crate::pipeline::Edges;
use crate::signal::clock::format_time;
use crate::signal::settings::{Band, Zoom};
use crate::signal::units::{format_bytes, format_hz};
use crate::signal::{Encoding, Layout, SampleFormat};
use crate::source::file::sigmf::META_EXTENSION;
use crate::source::{ENDLESS, Recording};
use crate::ui::dialog::{self, Dialog, Filter};
use crate::ui::files::{Answer, form};
use crate::ui::selection::band_text;
use crate::ui::{Workspace, widgets};

const FILTERS: &[Filter] = &[("WAV or SigMF", &["wav", META_EXTENSION])];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Samples,
    Recording,
}

pub enum Ended {
    Cancelled,
    Started(Box<Saving>),
}

#[derive(Clone, Copy, PartialEq, strum::Display)]
enum Time {
    Selection,
    #[strum(to_string = "In sight")]
    InSight,
    Everything,
    #[strum(to_string = "All history")]
    History,
    #[strum(to_string = "From now")]
    Now,
}

pub struct OrderForm {
    kind: Kind,
    source: Arc<dyn Recording>,
    /// As they were when the form opened, in the input's own samples.
    selected: Option<Range<u64>>,
    in_sight: Range<u64>,
    time: Time,
    /// The band that can be saved alone: the selection's, or else the zoom's.
    band: Option<Zoom>,
    only_band: bool,
    container: Container,
    folder: PathBuf,
    name: String,
    dialog: Option<Dialog>,
    starting: Option<Task<Saving>>,
    refusal: Option<anyhow::Error>,
    is_new: bool,
}

impl OrderForm {
    /// `folder` is where the last file went.
    pub fn new(kind: Kind, folder: Option<PathBuf>, cx: &Workspace) -> Option<Self> {
        let source = cx.session.source()?.clone();
        let (info, zoom) = (source.info(), cx.settings.analysis.zoom);
        let selected = cx.selection.as_ref().map(|selection| cx.source_span(&selection.span));
        let time = match kind {
            Kind::Recording => Time::Now,
            _ if selected.is_some() => Time::Selection,
            _ if cx.nav.is_fitted() && !info.live => Time::Everything,
            _ => Time::InSight,
        };
        let as_zoom = |Band { low_hz, high_hz }| Zoom {
            center_hz: low_hz.midpoint(high_hz),
            span_hz: high_hz - low_hz,
        };
        let band = cx.selection.as_ref().and_then(|selection| selection.band).map(as_zoom).or(zoom);
        let own_folder = info.paths.first().filter(|_| !info.live).and_then(|path| path.parent());
        let folder = folder.unwrap_or(own_folder.unwrap_or(Path::new("")).join("."));
        let stem = match info.live {
            true => jiff::ZonedDateTime::now().strftime("recording-%Y%m%d-%H%M%S").to_string(),
            false => dialog::input_stem(cx) + "-cut",
        };
        let mut form = Self {
            kind,
            selected,
            in_sight: cx.source_span(&cx.nav.span()),
            time,
            band,
            only_band: zoom.is_some(),
            container: if info.layout.format.iq { Container::Sigmf } else { Container::Wave },
            folder: std::path::absolute(folder).ok()?.components().collect(),
            name: String::new(),
            dialog: None,
            starting: None,
            refusal: None,
            is_new: true,
            source: source.clone(),
        };
        form.name = format!("{stem}.{}", form.extension());
        Some(form)
    }

    pub fn source(&self) -> u64 {
        self.source.info().id
    }

    pub fn is_working(&self) -> bool {
        self.starting.is_some()
    }

    pub fn show(&mut self, cx: &Workspace) -> Option<Ended> {
        match Task::take(&mut self.starting) {
            Some(Ok(saving)) => return Some(Ended::Started(Box::new(saving))),
            Some(Err(error)) => self.refusal = Some(error),
            None => {}
        }
        let (title, verb) = match self.kind {
            Kind::Samples => ("Save samples", "Save"),
            Kind::Recording => ("Record the input", "Start"),
        };
        let answer = form(&cx.ctx, title, |ui| {
            self.contents(ui);
            self.place(ui, cx);
            let summary = self.summary();
            match (&summary, &self.refusal) {
                (Err(why), _) => widgets::problem(ui, &widgets::title(why)),
                (_, Some(error)) => match error.downcast_ref::<Exists>() {
                    Some(Exists(path)) => {
                        widgets::problem(ui, &format!("{} exists already.", path.display()))
                    }
                    None => widgets::problem(ui, &widgets::title(&format!("{error:#}"))),
                },
                (Ok(summary), None) => widgets::hint(ui, summary),
            }
            let is_ready = summary.is_ok() && self.starting.is_none() && !self.name.trim().is_empty();
            (if self.would_replace() { "Replace" } else { verb }, is_ready)
        });
        if answer == Some(Answer::Accept) {
            self.start(cx);
        }
        (answer == Some(Answer::Cancel)).then_some(Ended::Cancelled)
    }

    fn would_replace(&self) -> bool {
        self.refusal.as_ref().is_some_and(|error| error.is::<Exists>())
    }

    fn contents(&mut self, ui: &mut Ui) {
        let selection = self.selected.as_ref().map(|_| Time::Selection);
        let whole = if self.source.info().live { Time::History } else { Time::Everything };
        if self.kind == Kind::Recording {
            let tip = "A recording can begin with what has already happened";
            let name =
                |time: &Time| if *time == Time::Now { time.to_string() } else { "With all history".into() };
            widgets::switch(ui, "Begin", tip, &mut self.time, [Time::Now, Time::History], name);
        } else {
            let times = selection.into_iter().chain([Time::InSight, whole]);
            widgets::switch(
                ui,
                "Span",
                "Which stretch of time is saved",
                &mut self.time,
                times,
                Time::to_string,
            );
        }
        if let Some(Zoom { center_hz, span_hz }) = self.band {
            let band =
                band_text(Band { low_hz: center_hz - span_hz / 2.0, high_hz: center_hz + span_hz / 2.0 });
            let name = |only: &bool| if *only { band.replace(':', "to") } else { "All frequencies".into() };
            let tip = "A band alone is mixed down and decimated, and becomes IQ at a lower rate";
            widgets::switch(ui, "Band", tip, &mut self.only_band, [false, true], name);
        }
        let tip =
            "Every audio program opens WAV. SigMF is a pair of files that also keeps the time and the notes";
        let name = |container: &Container| if *container == Container::Wave { "WAV" } else { "SigMF" }.into();
        if widgets::switch(ui, "Type", tip, &mut self.container, [Container::Wave, Container::Sigmf], name) {
            let typed = Path::new(self.name.trim());
            let stem = if Container::of(typed).is_ok() { typed.with_extension("") } else { typed.into() };
            (self.name, self.refusal) = (format!("{}.{}", stem.display(), self.extension()), None);
        }
    }

    fn place(&mut self, ui: &mut Ui, cx: &Workspace) {
        let name = widgets::row(ui, "File name", "A name in the folder below, or a whole path", |ui| {
            ui.add(TextEdit::singleline(&mut self.name))
        });
        if !ui.is_sizing_pass() && std::mem::take(&mut self.is_new) {
            name.request_focus();
        }
        let chosen = dialog::chosen(&mut self.dialog);
        if let Some((folder, name)) = chosen.as_ref().and_then(|path| path.parent().zip(path.file_name())) {
            (self.folder, self.name) = (folder.into(), name.to_string_lossy().into());
        }
        if name.changed() || chosen.is_some() {
            (self.container, self.refusal) =
                (Container::of(self.name.trim().as_ref()).unwrap_or(self.container), None);
        }
        widgets::row(ui, "Folder", "Where the file goes", |ui| {
            if ui.button("Browse…").on_hover_text("Choose the folder and the name").clicked() {
                let ending = format!("-cut.{}", self.extension());
                self.dialog.get_or_insert_with(|| dialog::save(cx, "Save as", FILTERS, &ending));
            }
            ui.add(Label::new(self.folder.display().to_string()).truncate())
        });
    }

    fn extension(&self) -> &'static str {
        if self.container == Container::Wave { "wav" } else { META_EXTENSION }
    }

    fn path(&self) -> PathBuf {
        let name = self.name.trim();
        let at_home = name.strip_prefix("~/").zip(dirs::home_dir()).map(|(rest, home)| home.join(rest));
        let path = at_home.unwrap_or(self.folder.join(name));
        if Container::of(&path).is_ok() { path } else { path.with_added_extension(self.extension()) }
    }

    /// Cut to what there is now, unless the rest is sure to come.
    fn span(&self) -> Range<u64> {
        let (extent, info) = (self.source.extent(), self.source.info());
        let is_decoding = extent.is_growing() && !info.live;
        let end = if is_decoding { info.expected_samples.unwrap_or(ENDLESS) } else { extent.samples.end };
        let wanted = match self.time {
            Time::Selection => self.selected.clone().unwrap_or_default(),
            Time::InSight => self.in_sight.clone(),
            Time::Everything | Time::History => 0..end,
            Time::Now => end..end,
        };
        wanted.start.max(extent.samples.start)..if self.kind == Kind::Recording {
            ENDLESS
        } else {
            wanted.end.min(end)
        }
    }

    fn zoom(&self) -> Option<Zoom> {
        self.band.filter(|_| self.only_band)
    }

    /// What the file will hold, or why it can't be made.
    fn summary(&self) -> Result<String, String> {
        let (info, span) = (self.source.info(), self.span());
        if span.is_empty() {
            return Err("the input has no samples there, or no longer".into());
        }
        let filters =
            self.zoom().map(|band| zoom::filters(info, band)).transpose().map_err(|why| why.to_string())?;
        let decimation: f64 = filters.iter().flatten().map(|filter| filter.decimation() as f64).product();
        let format =
            if filters.is_some() { SampleFormat::complex(Encoding::F32) } else { info.layout.format };
        let (stride, rate_hz) = (Layout { format, ..info.layout }.stride(), info.rate_hz / decimation);
        let size = |seconds: f64| format_bytes((seconds * rate_hz * stride as f64).round() as u64);
        let stored = format!("{format} at {}", format_hz(rate_hz, 1e-3));
        let seconds = (span.end - span.start) as f64 / info.rate_hz;
        Ok(match self.kind {
            Kind::Recording => format!("{} a minute of {stored}, until you stop it.", size(60.0)),
            Kind::Samples if span.end == ENDLESS => format!("All of it, as {stored}."),
            Kind::Samples => format!("{} of {stored}: {}.", format_time(seconds, 1e-3), size(seconds)),
        })
    }

    fn start(&mut self, cx: &Workspace) {
        let input = Stretch { recording: self.source.clone(), span: self.span() };
        let inputs = self.source.info().paths.clone();
        let destination = Destination { path: self.path(), replace: self.would_replace(), inputs };
        let (pipeline, band, notes) =
            (cx.session.pipeline().clone(), self.zoom(), Arc::new(cx.notes.all().to_vec().into()));
        self.starting = Some(cx.spawn("save", move |_| {
            let zoomed =
                band.map(|band| zoom::apply(&pipeline, input.clone(), band, Edges::Silence)).transpose()?;
            save::start(Request { signal: zoomed.unwrap_or(input.clone()), input, destination, notes })
        }));
    }
}
