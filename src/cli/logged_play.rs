//! The play that `code-log`, `references` and `disassemble` learn from.

use super::narrator::{Narrator, conclude};
use super::options::PlayOptions;
use crate::inspector::Inspector;
use anyhow::Result;
use std::path::Path;

#[derive(clap::Args)]
pub(super) struct LoggedPlay {
    /// Play this many frames, and log what runs [default: those of --input, else none]
    #[arg(long, value_name = "N")]
    frames: Option<u64>,
    #[command(flatten)]
    pub options: PlayOptions,
}

impl LoggedPlay {
    /// The game at its start, and the frames that it is to play.
    pub fn open(&self, rom: Option<&Path>) -> Result<(Inspector, u64)> {
        let game = self.options.open(rom)?;
        let start = self.options.start(&game)?;
        let recorded_end = start.recording.as_ref().map_or(0, |recording| recording.frames.end);
        let mut inspector = Inspector::new(game, start, None)?;
        inspector.play.set_outputs(false, false);
        inspector.play.outputs().mixer().abandon();
        inspector.code_logger.switch(true, &inspector.play);
        let recorded = recorded_end.saturating_sub(inspector.play.moment().frame);
        Ok((inspector, self.frames.unwrap_or(recorded)))
    }
}

pub(super) fn play(inspector: &mut Inspector, frames: u64) -> Result<()> {
    if let Some(more) = frames.checked_sub(1) {
        let last = inspector.play.moment().frame.saturating_add(more);
        Narrator::new(inspector, last).run_through(inspector, last);
    }
    conclude(inspector)
}
