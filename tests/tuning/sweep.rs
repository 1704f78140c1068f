use texscope::engine::tuning::{Sweep, remembered};
use texscope::signal::settings::{PipelineSettings, Streams, Tuned};

use crate::common::program::Folder;
use crate::model_card::{self, Costs};

#[test]
fn the_best_cell_hides_the_launches_unless_the_budget_forbids_it() {
    let costs = Costs { launch_ms: 5, upload_ns_each: 100, largest_block: Some(200_000), ..Costs::default() };
    let pipeline = model_card::pipeline(costs, 1);
    let mut sweep = Sweep::plan(&pipeline, &model_card::settings(1), model_card::load()).unwrap();
    sweep.run(&pipeline, None, &Default::default(), |_| ()).unwrap();

    assert_eq!(sweep.cells_done(), sweep.cells());
    assert!(sweep.block_sizes.iter().any(|size| size.get() == 4096), "the size that was asked for");
    assert!(!sweep.refused.is_empty());
    for (setting, why) in &sweep.refused {
        assert!(setting.block_size.get() > 200_000 && why.contains("no texture holds that"), "{why}");
    }
    let best = sweep.best(None).unwrap();
    assert!(best.setting.streams.get() * best.setting.block_size.get() > 50_000, "{:?}", best.setting);
    assert!((4e6..1.5e7).contains(&best.reading.figures.samples_per_second), "the link carries 10 MS/s");

    let quickest_s =
        sweep.trials.iter().map(|trial| trial.reading.figures.latency_s).fold(f64::MAX, f64::min);
    assert!(quickest_s > 0.005);
    assert_eq!(sweep.best(Some(quickest_s)).unwrap().reading.figures.latency_s, quickest_s);
    assert!(sweep.best(Some(0.001)).is_none());
}

fn tuned(streams: usize) -> Tuned {
    Tuned { streams: Streams::clamped(streams), block_bytes: 1 << 16 }
}

#[test]
fn a_tuned_setting_replaces_the_automatic_one_of_its_own_device_only() {
    let pipeline = model_card::pipeline(Costs::default(), 1);
    let in_force = |device: &str, streams: Option<Streams>| {
        let tuned = [(device.to_owned(), tuned(7))].into();
        pipeline
            .configure(&PipelineSettings { streams, block_size: None, tuned, ..model_card::settings(1) })
            .unwrap();
        (pipeline.in_force().streams, model_card::load().start(&pipeline).unwrap().block_size())
    };
    assert_eq!(in_force("model card", None), (7, 1 << 15));
    assert_eq!(in_force("model card", Some(Streams::clamped(2))), (2, 1 << 15));
    let (streams, block_size) = in_force("another card", None);
    assert!(streams != 7 && block_size != 1 << 15);
}

#[test]
fn each_device_is_remembered_and_forgotten_by_itself() {
    let folder = Folder::new();
    let path = folder.path("new/tuned.toml");
    assert!(remembered::read(&path).unwrap().is_empty());
    for (device, setting) in [("CPU", Some(tuned(2))), ("A \"card\"", Some(tuned(3))), ("CPU", None)] {
        remembered::write(&path, device, setting).unwrap();
    }
    assert_eq!(remembered::read(&path).unwrap(), [("A \"card\"".to_owned(), tuned(3))].into());
}

#[test]
fn a_corrupt_file_is_replaced_and_a_newer_one_is_kept() {
    let folder = Folder::new();
    let path = folder.path("tuned.toml");
    for corrupt in ["\0\0[[", "version = 1\n[devices.CPU]\nstreams = 0\nblock_bytes = 1"] {
        std::fs::write(&path, corrupt).unwrap();
        assert!(remembered::read(&path).unwrap().is_empty());
        remembered::write(&path, "CPU", Some(tuned(2))).unwrap();
        assert_eq!(remembered::read(&path).unwrap().len(), 1);
    }
    std::fs::write(&path, "version = 2\ncards = []").unwrap();
    assert!(remembered::write(&path, "CPU", Some(tuned(2))).unwrap_err().to_string().contains("version 2"));
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "version = 2\ncards = []");
}
