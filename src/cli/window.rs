//! `texscope [INPUT]`: the window.

use std::ffi::OsString;

use anyhow::Result;

use super::Outcome;
use super::flags::{INPUT_HELP, SettingsFlags};
use crate::engine::play::PlayFlags;
use crate::signal::settings::InputOptions;
use crate::ui::picture::Size;

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(help = INPUT_HELP)]
    input: Option<OsString>,
    #[command(flatten)]
    options: InputOptions,
    #[command(flatten)]
    settings: SettingsFlags,
    #[command(flatten)]
    play: PlayFlags,
    /// The window's width and height [default: as it was left]
    #[arg(long, value_name = "WxH", help_heading = "Picture")]
    size: Option<Size>,
}

#[cfg(feature = "window")]
pub fn run(arguments: &Arguments) -> Result<Outcome> {
    use crate::engine::session::Input;

    let name = arguments.input.clone().unwrap_or_else(|| crate::ui::DEMO.into());
    super::terminal::on_interrupt(std::time::Duration::ZERO)?;
    crate::ui::desktop::run(
        Input { name, options: arguments.options.clone() },
        arguments.size,
        &arguments.play,
        |remembered| arguments.settings.over(remembered),
    )?;
    crate::output::remove_unfinished();
    Ok(Outcome::Done)
}

#[cfg(not(feature = "window"))]
pub fn run(_: &Arguments) -> Result<Outcome> {
    anyhow::bail!("this build has no window and uses no display; `texscope --help` lists its commands")
}
