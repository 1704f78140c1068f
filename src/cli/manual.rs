//! `texscope write-manual`: man pages and shell completions, for packages.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::CommandFactory;
use clap_complete::Shell;

use super::Outcome;

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder that gets man/ and completions/
    folder: PathBuf,
}

pub fn run(Arguments { folder }: &Arguments) -> Result<Outcome> {
    write(&folder.join("man"), &folder.join("completions"))
        .with_context(|| format!("cannot write into {folder:?}"))?;
    Ok(Outcome::Done)
}

fn write(man: &Path, completions: &Path) -> std::io::Result<()> {
    std::fs::create_dir_all(man)?;
    std::fs::create_dir_all(completions)?;
    clap_mangen::generate_to(super::Arguments::command(), man)?;
    for shell in [Shell::Bash, Shell::Fish, Shell::Zsh] {
        clap_complete::generate_to(shell, &mut super::Arguments::command(), "texscope", completions)?;
    }
    Ok(())
}
