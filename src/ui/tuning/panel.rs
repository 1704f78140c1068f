//! The Pipeline panel. Each control edits what is asked for, and the line under it tells what is in force.

use egui::{Slider, Ui};
use itertools::Itertools;
use strum::IntoEnumIterator;

use crate::pipeline::InForce;
use crate::signal::settings::{Backend, Bounded, Fetch, PipelineSettings};
use crate::ui::widgets::{choice, field, hint, problem, row, switch, title, typed_with};

const AUTOMATIC: &str = "auto";
const STREAM_NOTCHES: [usize; 10] = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32];

/// What the panel tells beside the settings.
pub struct State<'a> {
    pub in_force: InForce,
    /// That of the load, if one runs.
    pub load_block_size: Option<usize>,
    pub refusal: Option<&'a str>,
}

pub fn show(ui: &mut Ui, asked: &mut PipelineSettings, state: &State<'_>) {
    let in_force = &state.in_force;
    let tip =
        "A GPU is far faster on long inputs, and takes a moment to start. Auto takes one if there is one.";
    switch(ui, "Back end", tip, &mut asked.backend, Backend::iter(), |backend| match backend {
        Backend::Auto => title(backend),
        _ => backend.to_string().to_uppercase(),
    });
    let why = in_force.fallback.as_ref().map_or(String::new(), |why| format!(". {why}"));
    hint(ui, &format!("In force: {}{why}", in_force.devices.join(" and ")));

    let is_tuned = in_force.devices.first().is_some_and(|device| asked.tuned.contains_key(device));
    let origin = if is_tuned { "as auto-tune found" } else { "automatic" };
    let streams = Number {
        label: "Streams",
        tip: "Lanes of work. More overlap copies with kernels, or use more cores, and add latency and memory.",
        notches: STREAM_NOTCHES.into(),
        in_force: Some(in_force.streams),
        origin,
        why_it_differs: "until the streams are rebuilt",
    };
    streams.show(ui, &mut asked.streams);
    let block_size = Number {
        label: "Block size",
        tip: "Samples of each channel in one block. Larger blocks waste less on launches, and their results come later.",
        notches: (6..=24).map(|bits| 1 << bits).collect(),
        in_force: state.load_block_size.or(in_force.block_size),
        origin,
        why_it_differs: "as a live picture waits a second at most",
    };
    block_size.show(ui, &mut asked.block_size);

    let is_cpu_only = asked.backend == Backend::Cpu && in_force.backend == Backend::Cpu;
    ui.add_enabled_ui(!is_cpu_only, |ui| card_controls(ui, asked, in_force));
    if let Some(why) = state.refusal {
        problem(ui, &format!("Refused, and the settings above go on: {why}"));
    }
}

fn card_controls(ui: &mut Ui, asked: &mut PipelineSettings, in_force: &InForce) {
    let threads = Number {
        label: "Threads",
        tip: "Threads per block of a CUDA launch. More share a transform's memory; fewer let more blocks run at once.",
        notches: (5..=10).map(|bits| 1 << bits).collect(),
        in_force: in_force.threads_per_block,
        origin: "automatic",
        why_it_differs: "the nearest that this kernel takes",
    };
    threads.show(ui, &mut asked.threads_per_block);
    let tip = "How kernels read samples: through a texture, by plain loads, or by a texture over the host's own \
               memory, which saves the upload and is bound by the link.";
    choice(ui, "Fetch", tip, &mut asked.fetch, Fetch::iter(), title);
    let tip =
        "The cards to use, by number, as 0,1. Each gets its own streams. 0,0 makes two contexts on one card.";
    let shown = if asked.gpus.is_empty() { AUTOMATIC.into() } else { asked.gpus.iter().join(",") };
    if let Some(gpus) = typed_with(ui, "GPUs", tip, &shown, parse_gpus) {
        asked.gpus = gpus;
    }
    match in_force.fetch {
        Some(fetch) if in_force.devices.len() == 1 => hint(ui, &format!("In force: {fetch} fetch")),
        Some(fetch) => hint(ui, &format!("In force: {fetch} fetch, {} contexts", in_force.devices.len())),
        None => hint(ui, "Threads, fetch and GPUs have no effect on the CPU."),
    }
}

fn is_automatic(text: &str) -> bool {
    text.trim().is_empty() || text.trim().eq_ignore_ascii_case(AUTOMATIC)
}

fn parse_gpus(text: &str) -> Result<Vec<usize>, String> {
    let ordinals = text.split([',', ' ']).filter(|word| !word.is_empty() && !is_automatic(text));
    ordinals
        .map(|word| word.parse().map_err(|_| format!("{word:?} is not the number of a GPU, such as 0")))
        .collect()
}

/// A whole number that is automatic until it is dragged to a notch, or typed.
struct Number {
    label: &'static str,
    tip: &'static str,
    notches: Vec<usize>,
    in_force: Option<usize>,
    /// Where the value comes from if none is asked for.
    origin: &'static str,
    why_it_differs: &'static str,
}

impl Number {
    fn show<const MIN: u32, const MAX: u32>(&self, ui: &mut Ui, asked: &mut Option<Bounded<MIN, MAX>>) {
        let value = asked.map(Bounded::get).or(self.in_force).unwrap_or(0);
        let mut notch = self.notches.iter().rposition(|&notch| notch <= value).unwrap_or(0);
        let mut refusal = None;
        row(ui, self.label, self.tip, |ui| {
            let slider = ui.add(Slider::new(&mut notch, 0..=self.notches.len() - 1).show_value(false));
            if slider.changed() {
                *asked = Some(Bounded::clamped(self.notches[notch]));
            }
            let shown = asked.map_or(AUTOMATIC.into(), |asked| asked.to_string());
            let parse = |text: &str| if is_automatic(text) { Ok(None) } else { text.parse().map(Some) };
            let (response, typed, why) = field(ui, self.label, &shown, parse);
            ui.ctx().accesskit_node_builder(response.id, |node| node.set_label(self.label));
            response.on_hover_text(self.tip);
            (*asked, refusal) = (typed.unwrap_or(*asked), why);
            slider
        });
        if let Some(why) = refusal {
            problem(ui, &why);
        }
        if self.in_force_line(ui, asked.map(Bounded::get)) {
            *asked = None;
        }
    }

    /// Returns whether the automatic value is wanted back.
    fn in_force_line(&self, ui: &mut Ui, asked: Option<usize>) -> bool {
        let text = match (self.in_force, asked) {
            (None, None) => return false,
            (None, Some(_)) => "Not in use now".into(),
            (Some(in_force), None) => format!("In force: {in_force}, {}", self.origin),
            (Some(in_force), Some(asked)) if in_force == asked => format!("In force: {in_force}"),
            (Some(in_force), Some(asked)) => {
                format!("In force: {in_force} and not {asked}, {}", self.why_it_differs)
            }
        };
        let name = format!("Automatic {}", self.label.to_lowercase());
        super::remark(ui, &text, |ui| asked.is_some() && super::small_button(ui, "Auto", &name))
    }
}
