use itertools::Itertools;
use texscope::engine::tuning::remembered;

use crate::common::program::Folder;

#[test]
fn tune_names_the_fastest_of_a_grid_and_remembers_it() {
    let folder = Folder::new();
    let report = folder.report("tune --backend cpu --streams 3 --trace best.json");
    let (trials, best) = (report["trials"].as_array().unwrap(), &report["best"]);
    let values = |key: &str| trials.iter().map(|trial| trial[key].as_u64().unwrap()).unique().collect_vec();
    assert!(
        values("streams").len() >= 3 && values("streams").contains(&3) && values("block_size").len() >= 4
    );
    assert!(trials.contains(best) && trials.contains(&report["automatic"]));
    for trial in trials {
        assert!(trial["samples_per_second"].as_f64() <= best["samples_per_second"].as_f64());
        assert!(trial["latency_s"].as_f64() > Some(0.0));
    }
    let kept = remembered::read(&folder.path(".config/texscope/tuned.toml")).unwrap()["CPU"];
    assert_eq!(best["streams"], kept.streams.get());
    assert_eq!(best["block_size"], kept.block_bytes / 2);
    assert!(std::fs::read_to_string(folder.path("best.json")).unwrap().contains("\"kernel\""));
}

#[test]
fn a_budget_that_nothing_meets_names_no_best_and_remembers_nothing() {
    let folder = Folder::new();
    let output = folder.run("tune --backend cpu --latency-budget 0", 0);
    assert!(String::from_utf8_lossy(&output.stderr).contains("--latency-budget"));
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(text.contains("automatic  --streams") && !text.contains("best"), "{text}");
    assert!(folder.names().is_empty());
}

#[test]
fn mistakes_are_refused_before_any_trial() {
    let folder = Folder::new();
    for (line, named) in [
        ("tune --latency-budget -1", "--latency-budget"),
        ("tune --work sleep", "--work"),
        ("tune missing.wav", "missing.wav"),
        ("tune --trace no/folder.json", "no/folder.json"),
    ] {
        assert!(folder.refusal(line).contains(named), "{line}");
    }
}
