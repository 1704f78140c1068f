use egui::Key;
use egui::accesskit::Role;
use texscope::pipeline::{InForce, Pipeline};
use texscope::signal::settings::{Backend, Fetch, PipelineSettings};

use crate::common::signals;
use crate::driver::{Queryable, Window};
use crate::model_card::{Card, Costs};

fn showing_noise(mut window: Window) -> Window {
    let (recording, _) = signals::recording("s16", 1, &signals::noise(1, 400_000, 0.1));
    window.cx().session.adopt(Default::default(), recording);
    window.settle();
    window
}

/// The driver's settings name the CPU, and a pipeline keeps its devices for as long as that stays.
pub fn on_a_card(card: Card) -> Window {
    let settings = PipelineSettings { backend: Backend::Cpu, ..Default::default() };
    Window::with(Some(Pipeline::with_devices(vec![std::sync::Arc::new(card)], &settings).unwrap()), None)
}

pub fn in_force(window: &mut Window) -> InForce {
    window.cx().session.pipeline().in_force()
}

#[test]
fn streams_are_dragged_typed_and_given_back() {
    let mut window = showing_noise(Window::empty());
    let automatic = in_force(&mut window).streams;
    assert!(window.shows(&format!("In force: {automatic}, automatic")));
    window.type_into("Streams", "5");
    assert_eq!(in_force(&mut window).streams, 5);
    window.harness.get_by_role_and_label(Role::Slider, "Streams").focus();
    window.settle();
    window.press(Key::ArrowRight);
    assert_eq!(in_force(&mut window).streams, 6);
    window.click("Automatic streams");
    assert_eq!(in_force(&mut window).streams, automatic);
}

#[test]
fn a_typed_number_has_the_checks_of_its_flag() {
    let mut window = Window::empty();
    window.type_into("Block size", "3001");
    window.type_into("Block size", "63");
    assert!(window.shows("from 64 to 16777216"));
    assert_eq!(window.cx().settings.pipeline.block_size.unwrap().get(), 3001);
    window.type_into("Block size", "Auto");
    assert_eq!(window.cx().settings.pipeline.block_size, None);
}

#[test]
fn a_live_source_says_why_its_blocks_are_shorter_than_asked() {
    let mut window = Window::opening("gen:sine:1k");
    window.type_into("Block size", "1048576");
    window.until("the panel tells", |window| window.shows("In force: 48000 and not 1048576"));
}

#[test]
fn the_controls_of_a_card_reach_it_and_the_launch_size_in_force_is_shown() {
    let mut window = on_a_card(Card::default());
    window.choose("Fetch", "Zero-copy");
    window.type_into("Threads", "1000");
    window.type_into("GPUs", "first");
    let mut window = showing_noise(window);
    assert_eq!(in_force(&mut window).fetch, Some(Fetch::ZeroCopy));
    assert!(window.shows("In force: model card") && window.shows("In force: 256 and not 1000"));
    assert!(window.shows("\"first\" is not the number of a GPU"));
}

#[test]
fn a_block_that_the_card_cannot_take_is_refused_in_place_and_the_load_runs_on() {
    let mut window =
        on_a_card(Card::new(Costs { kernel_ms: 1, largest_block: Some(100_000), ..Costs::default() }));
    window.type_into("Block size", "8192");
    crate::view::run_the_load(&mut window);
    window.type_into("Block size", "1000000");
    assert!(window.shows("--block-size 1000000") && window.shows("no texture holds that"));
    assert_eq!(window.cx().settings.pipeline.block_size.unwrap().get(), 8192);
    let blocks = window.cx().session.pipeline().counters().blocks;
    window.until("more blocks ran", |window| window.cx().session.pipeline().counters().blocks > blocks + 20);
}

#[test]
fn a_missing_card_is_explained_under_auto_and_refused_under_cuda() {
    let mut window = Window::empty();
    window.cx().settings.pipeline.gpus = vec![999];
    window.click("CUDA");
    assert!(window.shows("Refused") && window.shows("--backend cuda"));
    assert_eq!(window.cx().settings.pipeline.backend, Backend::Cpu);
    window.click("Auto");
    let why = in_force(&mut window).fallback.unwrap();
    assert!(window.shows(&format!("In force: CPU. {why}")));
}
