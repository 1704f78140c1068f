//! Keeps a test away from the user's sound devices and settings.

use std::process::Command;

/// The variable that names the folder of an isolated test.
pub const FOLDER: &str = "TEXSCOPE_TEST_FOLDER";

/// Runs the calling test in a process of its own, whose environment leads to no real sound device.
pub fn isolated(tries: usize, test: impl FnOnce()) {
    if std::env::var_os(FOLDER).is_some() {
        return test();
    }
    let attempt = || {
        let folder = tempfile::tempdir().unwrap();
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["--exact", std::thread::current().name().unwrap(), "--include-ignored", "--nocapture"]);
        command
            .envs([FOLDER, "HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"].map(|name| (name, folder.path())));
        command.env("PULSE_SERVER", format!("unix:{}/socket", folder.path().display()));
        let output = command.env("ALSA_CONFIG_PATH", "/dev/null").output().unwrap();
        let printed = String::from_utf8_lossy(&output.stdout);
        println!("{printed}{}", String::from_utf8_lossy(&output.stderr));
        printed.contains("1 passed")
    };
    assert!((0..tries).any(|_| attempt()));
}
