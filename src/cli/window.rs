//! The options of `run` that only a window has.

use super::options::PlayOptions;
use crate::desktop::{self, Launch, Options};
use crate::inspector::Inspector;
use crate::inspector::reload::GameSource;
use std::path::Path;

#[derive(clap::Args)]
#[command(next_help_heading = "Window")]
#[group(conflicts_with = "headless")]
pub(super) struct WindowOptions {
    /// Reload the ROM, its symbols and its profile when they are rebuilt
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    watch: Option<bool>,
    /// After a reload, replay the buttons to the same frame
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    replay: Option<bool>,
    /// Fill the screen
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    full_screen: Option<bool>,
    /// From 0 to 100
    #[arg(long, value_name = "PERCENT", value_parser = clap::value_parser!(u8).range(0..=100))]
    volume: Option<u8>,
    /// Run quickly to the end of this frame, and pause there
    #[arg(long, value_name = "N", conflicts_with = "frames")]
    pause_at: Option<u64>,
}

impl WindowOptions {
    pub fn options(&self) -> Options {
        let Self { watch, replay, full_screen, volume, pause_at } = *self;
        Options { watch, replay, full_screen, volume, pause_at, ..Options::default() }
    }
}

pub(super) fn play(
    inspector: Inspector,
    rom: Option<&Path>,
    play: &PlayOptions,
    options: Options,
    server: Option<desktop::SharedServer>,
    outputs: desktop::Outputs,
) -> (Inspector, anyhow::Result<()>) {
    let source = GameSource {
        files: play.files(rom),
        battery: play.sram.clone(),
        battery_copy: play.sram_copy.clone(),
        history_bytes: play.history_bytes(),
    };
    let play = play.clone();
    desktop::play(
        Launch { inspector, source, model: Box::new(move |game| play.model_for(game)), options },
        server,
        outputs,
    )
}
