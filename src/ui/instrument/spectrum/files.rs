//! Saving traces, and reading a reference or a microphone's correction, off the UI thread.

use crate::engine::instrument::trace_file::{self, Drawn};
use crate::engine::task::Task;
use crate::signal::settings::{Microphone, Reference};
use crate::ui::Workspace;
use crate::ui::dialog::{self, Dialog, Filter};

const TRACES: &[Filter] = &[("Traces", &["csv", "tsv", "txt"])];
const CORRECTIONS: &[Filter] = &[("Microphone correction", &["txt", "cal", "frd", "csv"])];

enum Job {
    /// The traces of the moment at which it was asked.
    Save(Drawn),
    LoadReference,
    LoadMicrophone,
}

enum Outcome {
    Saved,
    Reference(Reference),
    Microphone(Microphone),
}

#[derive(Default)]
pub struct Files {
    dialog: Option<Dialog>,
    job: Option<Job>,
    task: Option<Task<Outcome>>,
}

impl Files {
    pub fn save(&mut self, cx: &Workspace, drawn: Drawn) {
        (self.dialog, self.job) =
            (Some(dialog::save(cx, "Save the traces", TRACES, "-traces.csv")), Some(Job::Save(drawn)));
    }

    pub fn load_reference(&mut self, cx: &Workspace) {
        (self.dialog, self.job) =
            (Some(dialog::pick(cx, "Load a reference", TRACES)), Some(Job::LoadReference));
    }

    pub fn load_microphone(&mut self, cx: &Workspace) {
        let dialog = dialog::pick(cx, "Load a microphone's correction", CORRECTIONS);
        (self.dialog, self.job) = (Some(dialog), Some(Job::LoadMicrophone));
    }

    pub fn is_working(&self) -> bool {
        self.task.is_some()
    }

    pub fn update(&mut self, cx: &mut Workspace) {
        if let Some(path) = dialog::chosen(&mut self.dialog)
            && let Some(job) = self.job.take()
        {
            let inputs = cx.session.source().map_or(Vec::new(), |source| source.info().paths.clone());
            let units = cx.settings.measure.units.clone();
            self.task = Some(cx.spawn("traces", move |_| match job {
                Job::Save(drawn) => drawn.save(&path, &inputs).map(|()| Outcome::Saved),
                Job::LoadReference => trace_file::load(&path, &units).map(Outcome::Reference),
                Job::LoadMicrophone => trace_file::load_microphone(&path).map(Outcome::Microphone),
            }));
        }
        match Task::take(&mut self.task) {
            Some(Ok(Outcome::Saved)) => cx.inform("Saved the traces"),
            Some(Ok(Outcome::Reference(reference))) => cx.settings.measure.traces.reference = Some(reference),
            Some(Ok(Outcome::Microphone(microphone))) => {
                cx.settings.measure.units.microphone = Some(microphone)
            }
            Some(Err(error)) => cx.fail(&error),
            None => {}
        }
    }
}
