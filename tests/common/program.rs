//! Running the program as a user would, in a folder of its own.

use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The names of its files, sorted.
    pub fn names(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// The program with the words of `line`, split as a shell would, and no display. `TEXSCOPE` names another binary.
    pub fn command(&self, line: &str) -> Command {
        let program =
            std::env::var_os("TEXSCOPE").map_or(env!("CARGO_BIN_EXE_texscope").into(), PathBuf::from);
        let mut command = Command::new(std::path::absolute(program).unwrap());
        command.args(shlex::split(line).unwrap()).current_dir(self.0.path());
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command.env("XDG_CACHE_HOME", self.path(".cache")).env("XDG_CONFIG_HOME", self.path(".config"));
        command
    }

    #[track_caller]
    pub fn run(&self, line: &str, status: i32) -> Output {
        let output = self.command(line).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(!errors.contains("panicked"), "{line}: {errors}");
        assert_eq!(
            output.status.code(),
            Some(status),
            "{line}: {errors}{}",
            String::from_utf8_lossy(&output.stdout)
        );
        output
    }

    /// What a command that must succeed prints with `--json`.
    #[track_caller]
    pub fn report(&self, line: &str) -> Value {
        self.report_with(line, 0)
    }

    #[track_caller]
    pub fn report_with(&self, line: &str, status: i32) -> Value {
        serde_json::from_slice(&self.run(&format!("{line} --json"), status).stdout).unwrap()
    }

    /// The message of a command that must end with status 2.
    #[track_caller]
    pub fn refusal(&self, line: &str) -> String {
        String::from_utf8_lossy(&self.run(line, 2).stderr).into_owned()
    }
}
