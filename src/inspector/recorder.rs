//! The file of `--record`. It is kept up to date while the game runs, so it outlives a crash of ours.

use super::Inspector;
use crate::debug::recording::Recording;
use crate::debug::save_state::SaveState;
use crate::files::{FileKind, Replacement, is_stream};
use anyhow::Result;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

const SHORTEST_PERIOD: Duration = Duration::from_millis(500);
/// A long recording is written less often, so that writing takes one part in this many of the time.
const PERIOD_PER_WRITE: u32 = 100;

pub(crate) struct Recorder {
    path: PathBuf,
    /// What this play carries on, of which the frames that it does not reach are kept.
    older: Option<Recording>,
    /// The state that the play begins at, if the user has it in a file that is sure to stay.
    stored_state: Option<Arc<SaveState>>,
    due: Instant,
    /// What the file holds.
    written: Option<Recording>,
}

/// The frames that a play had, and what it began at.
pub(crate) struct Part {
    recording: Recording,
    first_state: Option<Arc<SaveState>>,
}

/// Where a recording that cannot play from power-on has its start.
pub(crate) fn state_path(recording: &Path) -> PathBuf {
    recording.with_extension("start.state")
}

impl Recorder {
    pub fn new(path: PathBuf, older: Option<Recording>, inspector: &Inspector) -> Self {
        let stored_state = inspector.play.first_state().cloned();
        let due = Instant::now() + SHORTEST_PERIOD;
        Self { path, older, stored_state, due, written: None }
    }

    /// For a play that may have begun at a slot, which the user may save over.
    pub fn midway(path: PathBuf) -> Self {
        Self { path, older: None, stored_state: None, due: Instant::now(), written: None }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn part(&self, inspector: &Inspector) -> Part {
        let mut recording = inspector.play.recording();
        if let Some(older) = &self.older {
            recording = recording.spliced_into(older);
        }
        let first_state =
            inspector.play.first_state().filter(|_| recording.frames.start > 0).cloned();
        Part { recording, first_state }
    }

    /// Writes the file if that is due. A failure is left for [`Self::finish`] to report.
    pub fn keep_up(&mut self, inspector: &Inspector, now: Instant) {
        if now < self.due {
            return;
        }
        let started = Instant::now();
        let part = self.part(inspector);
        if self.written.as_ref() != Some(&part.recording) && !is_stream(&self.path) {
            let _ = self.store_state(&part);
            // Waiting for the disk would make the game stutter.
            let _ = Replacement::begin(&self.path).and_then(|(replacement, mut file)| {
                file.write_all(part.recording.to_string().as_bytes())?;
                replacement.finish_unsynced()
            });
            self.written = Some(part.recording);
        }
        self.due = now + SHORTEST_PERIOD.max(started.elapsed() * PERIOD_PER_WRITE);
    }

    pub fn finish(mut self, inspector: &Inspector) -> Result<()> {
        let part = self.part(inspector);
        part.recording.write(&self.path)?;
        self.store_state(&part)
    }

    /// A slot may be saved over, so a recording that cannot play without one gets its own copy.
    fn store_state(&mut self, part: &Part) -> Result<()> {
        let is_stored = |state| self.stored_state.as_ref().is_some_and(|it| Arc::ptr_eq(it, state));
        if let Some(state) = part.first_state.as_ref().filter(|state| !is_stored(state))
            && !is_stream(&self.path)
        {
            FileKind::State.check_may_replace(&state_path(&self.path))?;
            state.write(&state_path(&self.path))?;
            self.stored_state = Some(state.clone());
        }
        Ok(())
    }

    /// The new play replays this one's buttons, on another build.
    pub fn carry_on(&mut self, replayed: Recording) {
        self.older = Some(replayed);
    }

    /// Moves a play that another has replaced to a file of its own, and says which.
    pub fn set_aside(&mut self, part: Part) -> Result<Option<String>> {
        self.older = None;
        let Part { recording, first_state } = part;
        if recording.entries.is_empty() {
            return Ok(None);
        }
        // A stream has no folder to put a second file in.
        let usual = if is_stream(&self.path) { Path::new("recording.txt") } else { &self.path };
        let extension = usual.extension().unwrap_or("txt".as_ref()).display();
        let mut names = (1..).map(|number| usual.with_extension(format!("{number}.{extension}")));
        let path = names.find(|it| !it.exists() && !state_path(it).exists()).unwrap_or_default();
        recording.write(&path)?;
        first_state.iter().try_for_each(|state| state.write(&state_path(&path)))?;
        Ok(Some(format!(
            "{} begins anew here; what it held up to frame {} is in {}",
            self.path.display(),
            recording.frames.end.saturating_sub(1),
            path.display()
        )))
    }
}

impl Part {
    pub fn has_edits(&self) -> bool {
        self.recording.has_edits()
    }

    pub fn without_edits(&self) -> Recording {
        let mut recording = self.recording.clone();
        recording.entries.retain(|entry| !entry.action.is_edit());
        recording
    }
}
