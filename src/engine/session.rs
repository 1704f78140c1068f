//! What a window has open: the pipeline and one input.
//!
//! - No call blocks. Opening an input and rebuilding the streams happen on other threads.
//! - An input that can't be opened, or settings that can't be met, leave the old ones in force.

use std::ffi::OsString;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::pass::Stretch;
use super::task::{Task, Wake};
use super::zoom;
use crate::pipeline::{Edges, Pipeline};
use crate::signal::settings::{InputOptions, PipelineSettings, Settings, Zoom};
use crate::source::{self, ENDLESS, Purpose, Recording};

/// An input as a user names it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Input {
    /// A path, `-`, `gen:SPEC`, `audio:NAME` or `rtltcp://HOST:PORT`.
    pub name: OsString,
    pub options: InputOptions,
}

impl Input {
    pub fn named(name: impl Into<OsString>) -> Self {
        Self { name: name.into(), options: InputOptions::default() }
    }
}

/// What happened since the last [`Session::follow`].
pub enum Event {
    /// Another input is open.
    Opened,
    OpenFailed(Input, anyhow::Error),
    /// The pipeline runs with new settings.
    Configured,
    /// Settings couldn't be met, and were put back.
    Refused(anyhow::Error),
    /// The input doesn't allow the zoom, which was put back.
    ZoomRefused(anyhow::Error),
}

pub struct Session {
    pipeline: Pipeline,
    wake: Wake,
    in_force: PipelineSettings,
    configuring: Option<(PipelineSettings, Task<()>)>,
    opening: Option<(Input, Task<Arc<dyn Recording>>)>,
    opened: Option<(Input, Arc<dyn Recording>)>,
    zooming: Option<(Zoom, Task<Arc<dyn Recording>>)>,
    zoomed: Option<(Zoom, Arc<dyn Recording>)>,
}

impl Session {
    /// `in_force` is what `pipeline` was made with.
    pub fn new(pipeline: Pipeline, in_force: PipelineSettings, wake: Wake) -> Self {
        Self {
            pipeline,
            wake,
            in_force,
            configuring: None,
            opening: None,
            opened: None,
            zooming: None,
            zoomed: None,
        }
    }

    pub fn pipeline(&self) -> &Pipeline {
        &self.pipeline
    }

    pub fn wake(&self) -> &Wake {
        &self.wake
    }

    pub fn input(&self) -> Option<&Input> {
        self.opened.as_ref().map(|(input, _)| input)
    }

    /// The input that is being opened.
    pub fn opening(&self) -> Option<&Input> {
        self.opening.as_ref().map(|(input, _)| input)
    }

    /// The input's own samples.
    pub fn source(&self) -> Option<&Arc<dyn Recording>> {
        self.opened.as_ref().map(|(_, recording)| recording)
    }

    /// What the plots show: the source, or its zoomed band. Spans in the window count these samples.
    pub fn recording(&self) -> Option<&Arc<dyn Recording>> {
        self.zoomed.as_ref().map(|(_, recording)| recording).or(self.source())
    }

    /// The zoom that [`Session::recording`] is the result of.
    pub fn zoom(&self) -> Option<Zoom> {
        self.zoomed.as_ref().map(|(zoom, _)| *zoom)
    }

    pub fn open(&mut self, input: Input) {
        let Input { name, options } = input.clone();
        let task = Task::spawn("open", &self.wake, move |_| source::open(&name, &options, Purpose::Window));
        self.opening = Some((input, task));
    }

    /// Shows a recording that is open already.
    pub fn adopt(&mut self, input: Input, recording: Arc<dyn Recording>) {
        (self.opening, self.opened) = (None, Some((input, recording)));
        (self.zooming, self.zoomed) = (None, None);
    }

    /// Says that the adopted recording is the result of a zoom already.
    pub fn take_as_zoomed(&mut self, zoom: Option<Zoom>) {
        self.zoomed = zoom.zip(self.source().cloned());
    }

    pub fn is_working(&self) -> bool {
        self.opening.is_some() || self.configuring.is_some() || self.zooming.is_some()
    }

    /// Takes in what has finished, and starts what the settings now ask for.
    pub fn follow(&mut self, settings: &mut Settings) -> Vec<Event> {
        // The zoom comes first: whoever hears of a new input may yet take it off the settings.
        let zoom = self.follow_zoom(&mut settings.analysis.zoom);
        [zoom, self.follow_opening(), self.follow_pipeline(&mut settings.pipeline)]
            .into_iter()
            .flatten()
            .collect()
    }

    fn follow_zoom(&mut self, wanted: &mut Option<Zoom>) -> Option<Event> {
        self.zooming.take_if(|(zoom, _)| Some(*zoom) != *wanted);
        self.zoomed.take_if(|_| wanted.is_none());
        if self.zooming.is_none() && *wanted != self.zoom() {
            self.start_zoom(*wanted);
        }
        let result = self.zooming.as_ref()?.1.poll()?;
        let (zoom, _) = self.zooming.take()?;
        let refusal = result.map(|recording| self.zoomed = Some((zoom, recording))).err();
        *wanted = self.zoom();
        refusal.map(Event::ZoomRefused)
    }

    fn start_zoom(&mut self, zoom: Option<Zoom>) {
        self.zooming = zoom.zip(self.source().cloned()).map(|(zoom, recording)| {
            let (pipeline, input) = (self.pipeline.clone(), Stretch { recording, span: 0..ENDLESS });
            let apply = move |_: &_| Ok(zoom::apply(&pipeline, input, zoom, Edges::Neighbours)?.recording);
            (zoom, Task::spawn("zoom", &self.wake, apply))
        });
    }

    fn follow_opening(&mut self) -> Option<Event> {
        let result = self.opening.as_ref()?.1.poll()?;
        let (input, _) = self.opening.take()?;
        Some(match result {
            Ok(recording) => {
                self.adopt(input, recording);
                Event::Opened
            }
            Err(error) => Event::OpenFailed(input, error),
        })
    }

    fn follow_pipeline(&mut self, wanted: &mut PipelineSettings) -> Option<Event> {
        let mut event = None;
        if let Some((_, task)) = &self.configuring {
            let result = task.poll()?;
            let (tried, _) = self.configuring.take()?;
            event = Some(match result {
                Ok(()) => {
                    self.in_force = tried;
                    // The zoom's filter has streams of its own, which keep the settings that they began with.
                    self.start_zoom(self.zoom());
                    Event::Configured
                }
                Err(error) => {
                    if *wanted == tried {
                        wanted.clone_from(&self.in_force);
                    }
                    Event::Refused(error)
                }
            });
        }
        if *wanted != self.in_force {
            let (pipeline, settings) = (self.pipeline.clone(), wanted.clone());
            let task = Task::spawn("configure", &self.wake, move |_| pipeline.configure(&settings));
            self.configuring = Some((wanted.clone(), task));
        }
        event
    }
}
