//! Recording the play, playing a recording, and editing the input, as the window asks.

use super::RunningGame;
use crate::debug::Moment;
use crate::debug::input_edit::InputEdit;
use crate::debug::recording::{Builds, Recording};
use crate::desktop::notices::Notices;
use crate::inspector::recorder::Recorder;
use crate::inspector::reload::Replay;
use anyhow::{Result, ensure};
use std::path::{Path, PathBuf};

impl RunningGame {
    /// The file has all of the play so far, and is written at once so that a failure shows.
    pub fn start_recording(&mut self, path: PathBuf) -> Result<()> {
        Recorder::midway(path.clone()).finish(&self.inspector)?;
        self.recorder = Some(Recorder::midway(path));
        Ok(())
    }

    pub fn stop_recording(&mut self) -> Result<()> {
        self.recorder.take().map_or(Ok(()), |recorder| recorder.finish(&self.inspector))
    }

    /// From power-on and on its own console. If this fails, the running game is unharmed.
    pub fn play_recording(&mut self, path: &Path, notices: &mut Notices) -> Result<()> {
        let rom = &self.inspector.game().rom;
        let recording = Recording::read(path, rom, Builds::Any)?;
        ensure!(
            recording.frames.start == 0,
            "{}: this recording starts from a save state; play it with --input and --load-state",
            path.display()
        );
        let model = recording.model.unwrap_or(self.console().model());
        if let Some(warning) = recording.warning_for(model, rom) {
            notices.warn(format_args!("{}: {warning}", path.display()));
        }
        // Recording on would write over a file that may be this one.
        self.stop_recording()?;
        self.restart(model, Some(Replay { recording }), notices)
    }

    /// The game pauses, and replays to the frame that it was showing or going to.
    pub fn edit_input(&mut self, edit: &InputEdit) {
        self.keep_dropped_future();
        let shown = self.hurries_to.or(self.inspector.play.shown_frame());
        let Some(before) = self.inspector_for_edits().travel().edit_input(edit) else { return };
        self.remember_input(before);
        let last = self.inspector.play.recording().frames.end.checked_sub(1);
        match shown.min(last) {
            Some(frame) => self.reach_frame(frame),
            None => self.go_to(Moment::default()),
        }
    }

    /// Pauses at a frame's end, whether that lies in history or has yet to run.
    pub fn reach_frame(&mut self, frame: u64) {
        self.go_to_frame(frame);
        self.hurries_to =
            Some(frame).filter(|_| self.inspector.play.moment() < Moment::end_of(frame));
    }
}
