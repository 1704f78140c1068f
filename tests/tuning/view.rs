use std::sync::atomic::Ordering::Relaxed;

use egui::{Modifiers, PointerButton, vec2};
use egui_kittest::kittest::NodeT;
use texscope::engine::tuning::remembered;
use texscope::signal::settings::Plots;

use crate::common::program::Folder;
use crate::common::signals;
use crate::driver::{Queryable, Window};
use crate::model_card::{Card, Costs};
use crate::panel::{in_force, on_a_card};

fn open_the_view(window: &mut Window) {
    window.cx().settings.view.plots = Plots::Tuning;
    window.settle();
}

pub fn run_the_load(window: &mut Window) {
    open_the_view(window);
    assert!(window.shows("Nothing is running."));
    window.click("Run the load");
    window.until("there is a verdict", |window| window.shows("is the limit."));
}

/// The labels of the heat map's cells.
fn cells(window: &Window) -> Vec<String> {
    let cells = window.harness.query_all_by_label_contains("S/s, latency");
    cells.filter_map(|cell| cell.accesskit_node().label()).collect()
}

#[test]
fn a_pinned_setting_is_compared_with_the_next() {
    let mut window = on_a_card(Card::new(Costs { launch_ms: 30, ..Costs::default() }));
    window.type_into("Streams", "1");
    window.type_into("Block size", "4096");
    run_the_load(&mut window);
    assert!(window.shows("Launch overhead is the limit."));
    window.click("Pin");
    assert!(window.shows("Pinned: FFT 2048:512 of generated samples, model card, 1 stream, block 4096"));
    window.type_into("Block size", "65536");
    window.until("the gain of about 16 shows", |window| window.shows("×1"));
    window.click("Unpin");
    assert!(!window.shows("×1"));
}

#[test]
fn the_timeline_has_a_lane_for_each_stream_and_freezes_when_it_is_zoomed() {
    let mut window = on_a_card(Card::new(Costs { upload_ms: 2, kernel_ms: 1, ..Costs::default() }));
    window.type_into("Streams", "8");
    window.type_into("Block size", "4096");
    run_the_load(&mut window);
    assert_eq!(window.plot(Plots::Tuning).y, [8.0, 0.0]);
    window.click("Freeze");
    let [start_s, end_s] = window.plot(Plots::Tuning).x;
    window.click("Zoom the timeline in");
    let zoomed = window.plot(Plots::Tuning).x;
    assert!(((zoomed[1] - zoomed[0]) / (end_s - start_s) - 0.5).abs() < 1e-6);
    let middle = window.place(Plots::Tuning, zoomed[0].midpoint(zoomed[1]), 4.0);
    window.drag(middle, middle - vec2(100.0, 0.0), PointerButton::Primary, Modifiers::NONE);
    assert!(window.plot(Plots::Tuning).x[0] > zoomed[0]);

    window.type_into("Streams", "12");
    assert_eq!(window.plot(Plots::Tuning).y, [8.0, 0.0]);
    window.click("Freeze");
    window.until("it follows again", |window| window.plot(Plots::Tuning).y == [12.0, 0.0]);
}

#[test]
fn leaving_the_view_stops_the_load_and_the_timing() {
    let card = Card::new(Costs { kernel_ms: 1, ..Costs::default() });
    let mut window = on_a_card(card.clone());
    run_the_load(&mut window);
    window.cx().settings.view.plots = Plots::All;
    window.until("the ring is empty", |window| window.cx().session.pipeline().counters().slots_in_use == 0);
    let timed_blocks = card.timed_blocks.load(Relaxed);
    let (recording, _) = signals::recording("s16", 1, &signals::noise(1, 100_000, 0.1));
    window.cx().session.adopt(Default::default(), recording);
    window.settle();
    assert_eq!(card.timed_blocks.load(Relaxed), timed_blocks);
    open_the_view(&mut window);
    assert!(window.shows("Run the load"));
}

#[test]
fn the_open_input_can_be_the_load_with_each_kind_of_work() {
    let mut window = Window::showing(signals::recording("s24", 2, &signals::noise(1, 18, 0.1)).0);
    let name = window.cx().info().unwrap().name.clone();
    run_the_load(&mut window);
    window.choose("Load", "The open input");
    for work in ["Copy", "FFT 2048:512"] {
        window.click(work.split(" 2").next().unwrap());
        window.until("its figures can be pinned", |window| {
            window.click("Pin");
            window.shows(&format!("Pinned: {work} of {name}"))
        });
    }
}

#[test]
fn auto_tune_fills_the_map_and_a_click_applies_a_cell() {
    let (mut window, folder) = (Window::empty(), Folder::new());
    window.cx().config_folder = Some(folder.path("config"));
    open_the_view(&mut window);
    window.click("Auto-tune");
    window.until("it has ended", |window| window.shows("Best: ") && window.shows("as auto-tune found"));
    window.settle();
    let kept = remembered::read(&folder.path("config/tuned.toml")).unwrap()["CPU"];
    assert!(window.shows(&format!("Best: {} stream", kept.streams)));
    assert_eq!(in_force(&mut window).streams, kept.streams.get());

    let cell = cells(&window).into_iter().find(|cell| cell.starts_with("4 streams, block 32768:")).unwrap();
    window.click(&cell);
    let asked = window.cx().settings.pipeline.clone();
    assert_eq!((in_force(&mut window).streams, asked.block_size.unwrap().get()), (4, 32768));

    window.type_into("Latency budget", "1 ns");
    assert!(
        cells(&window).len() >= 12 && cells(&window).iter().all(|cell| cell.ends_with("over the budget"))
    );
    assert!(window.shows("No setting is within the budget."));
    window.click("Forget what auto-tune found, and use the defaults");
    assert!(remembered::read(&folder.path("config/tuned.toml")).unwrap().is_empty());
}

#[test]
fn cancelled_auto_tune_keeps_its_cells_and_changes_nothing() {
    let (mut window, folder) = (Window::empty(), Folder::new());
    window.cx().config_folder = Some(folder.path("config"));
    open_the_view(&mut window);
    let before = window.cx().settings.pipeline.clone();
    window.click("Auto-tune");
    window.until("a cell is done", |window| !cells(window).is_empty());
    window.click("Cancel");
    assert!(window.shows("Auto-tune") && (1..18).contains(&cells(&window).len()));
    assert_eq!(window.cx().settings.pipeline, before);
    assert!(folder.names().is_empty());
}

#[test]
fn a_picture_of_the_view_is_of_a_real_run_with_the_streams_asked_for() {
    let folder = Folder::new();
    let report =
        folder.report("screenshot gen:demo --duration 1 --view tuning --backend cpu --streams 7 -o lab.png");
    let (timeline, throughput) = (&report["plots"][0], &report["plots"][1]);
    assert_eq!((&timeline["name"], timeline["y"][0].as_f64()), (&"tuning".into(), Some(7.0)));
    assert!(throughput["y"][1].as_f64() > Some(1e5), "{throughput}");
    assert_eq!(folder.names(), ["lab.png"]);
}
