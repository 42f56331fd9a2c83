//! Saving, restoring and forking.

use super::{Emulator, Error, ErrorKind};
use crate::debug::Start;
use crate::debug::save_state::SaveState;
use crate::engine::probes::ProfileProbes;
use crate::files::FileKind;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

/// A moment of a play, for any emulator with the same ROM. A clone shares its memory.
#[derive(Clone)]
pub struct State {
    pub(super) saved: Arc<SaveState>,
    probes: Option<ProfileProbes>,
    is_picture_stale: bool,
}

impl State {
    fn untracked(saved: SaveState) -> Self {
        Self { saved: saved.into(), probes: None, is_picture_stale: false }
    }

    /// How many frames had run.
    pub fn frames(&self) -> u64 {
        self.saved.frame()
    }

    /// The bytes of a save state's file.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.saved.to_bytes()
    }

    /// Writes a file that `--load-state` and the window open. It replaces no ROM or battery save.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        FileKind::State.check_may_replace(path.as_ref()).map_err(Error::writing)?;
        self.saved.write(path.as_ref()).map_err(Error::writing)
    }
}

impl fmt::Debug for State {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("State").field("frames", &self.frames()).finish_non_exhaustive()
    }
}

impl Emulator {
    /// The present, with its picture and the input that led to it.
    pub fn save(&self) -> State {
        let play = &self.inspector.borrow().play;
        State {
            saved: play.state().into(),
            probes: play.probes(),
            is_picture_stale: self.is_picture_stale,
        }
    }

    /// The machine alone, which is quicker and does not grow with the play. Restoring it leaves the
    /// picture as it is, and recordings and questions reach back no further than to it.
    pub fn save_machine(&self) -> State {
        State::untracked(self.inspector.borrow().play.bare_state())
    }

    /// Goes to a state, with its console, its battery save and its cheats. What is held stays held.
    pub fn restore(&mut self, state: &State) -> Result<(), Error> {
        let inspector = self.inspector.get_mut();
        let fit = state.saved.check_rom(&inspector.game().rom);
        fit.map_err(|cause| Error::new(ErrorKind::Format, cause))?;
        inspector.jump_to(state.saved.clone(), state.probes.as_ref());
        self.is_picture_stale = state.is_picture_stale;
        self.warn_of_other_console("save state");
        Ok(())
    }

    /// Reads a save state of this game, from any release.
    pub fn read_state(&self, path: impl AsRef<Path>) -> Result<State, Error> {
        let saved = SaveState::read(path.as_ref(), &self.inspector.borrow().game().rom);
        saved.map(State::untracked).map_err(|cause| Error::reading([path.as_ref()], cause))
    }

    /// As [`Self::read_state`], for what such a file holds.
    pub fn state_from_bytes(&self, bytes: &[u8]) -> Result<State, Error> {
        let saved = SaveState::from_bytes(bytes, &self.inspector.borrow().game().rom);
        saved.map(State::untracked).map_err(|cause| Error::new(ErrorKind::Format, cause))
    }

    /// A second emulator at the same moment, which goes its own way. It reads no file again, and
    /// starts with tracking off.
    pub fn fork(&self) -> Self {
        let play = &self.inspector.borrow().play;
        let (state, recording) = (Some(play.state()), play.playback().cloned());
        let mut fork =
            self.sibling(Start { state, recording, ..Start::new(play.console().model()) });
        (fork.held, fork.is_picture_stale) = (self.held, self.is_picture_stale);
        fork.inspector.get_mut().set_controls(self.held);
        fork
    }
}
