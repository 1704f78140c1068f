//! What goes out with the program: its libraries' licences, its manual and its file associations.

mod common;

use std::process::Command;

use common::program::Folder;
use serde_json::Value;
use spdx::{Expression, ParseMode};

/// These ask only that their notices go with the program.
const PERMISSIVE: [&str; 6] = ["Apache-2.0", "BSD-3-Clause", "ISC", "MIT", "Unicode-3.0", "Zlib"];
/// These ask more, as docs/install.md tells, and so are accepted only of the crates that it names.
const NAMED: [(&str, &str); 4] = [
    ("symphonia", "MPL-2.0"),
    ("option-ext", "MPL-2.0"),
    ("epaint_default_fonts", "OFL-1.1"),
    ("epaint_default_fonts", "Ubuntu-font-1.0"),
];

fn is_acceptable(name: &str, licence: &str) -> bool {
    Expression::parse_mode(licence, ParseMode::LAX).is_ok_and(|expression| {
        expression.evaluate(|term| {
            let id = term.license.id().map_or("", |id| id.name);
            PERMISSIVE.contains(&id)
                || NAMED.iter().any(|&(family, named)| name.starts_with(family) && id == named)
        })
    })
}

#[test]
fn every_dependency_has_a_licence_that_agrees_with_ours() {
    assert!(!is_acceptable("some-crate", "MIT AND GPL-3.0-only") && !is_acceptable("some-crate", "MPL-2.0"));
    let arguments = "metadata --locked --format-version 1 --filter-platform host-tuple".split(' ');
    let output = Command::new(env!("CARGO")).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let packages = metadata["packages"].as_array().unwrap();
    assert!(packages.len() > 100);
    for package in packages {
        let (name, licence) =
            (package["name"].as_str().unwrap(), package["license"].as_str().unwrap_or("none"));
        assert!(is_acceptable(name, licence), "{name} is under {licence}");
    }
}

#[test]
fn the_manual_and_the_completions_know_the_commands_and_their_flags() {
    let folder = Folder::new();
    folder.run("write-manual out", 0);
    let text = |name: &str| std::fs::read_to_string(folder.path("out").join(name)).unwrap().replace('\\', "");
    assert!(text("man/texscope.1").contains("texscope-tune(1)"));
    for name in [
        "man/texscope-tune.1",
        "completions/texscope.bash",
        "completions/texscope.fish",
        "completions/_texscope",
    ] {
        assert!(text(name).contains("latency-budget"), "{name}");
    }
}

#[test]
fn each_raw_iq_extension_that_the_desktop_sends_us_is_read_as_iq() {
    let types = include_str!("../packaging/texscope.xml");
    let raw_iq = types.split("<mime-type").find(|text| text.contains("x-iq-samples")).unwrap();
    let (folder, extensions) = (Folder::new(), raw_iq.split("\"*.").skip(1).collect::<Vec<_>>());
    assert!(extensions.len() > 10);
    for text in extensions {
        let name = format!("capture.{}", text.split('"').next().unwrap());
        std::fs::write(folder.path(&name), [0; 64]).unwrap();
        assert_eq!(folder.report(&format!("info {name} --rate 1M"))["iq"], true, "{name}");
    }
}
