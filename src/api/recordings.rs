//! A play's input, to keep, to play again, or to open in the window.

use super::{Emulator, Error, ErrorKind};
use crate::debug::Start;
use crate::debug::recording::{self, Builds};
use crate::debug::save_state::SaveState;
use crate::engine::Game;
use crate::files::{FileKind, replace_file};
use crate::inspector::recorder::state_path;
use crate::terminal::command_of;
use anyhow::Context;
use std::path::Path;
use std::sync::Arc;

/// All that was done in a play: buttons, resets, cheats and changes of memory.
#[derive(Clone, Debug)]
pub struct Recording {
    input: recording::Recording,
    /// Its start, unless that is power-on.
    first_state: Option<Arc<SaveState>>,
}

impl Recording {
    /// How many frames it takes to play.
    pub fn frames(&self) -> u64 {
        let first = self.first_state.as_ref().map_or(0, |state| state.frame());
        self.input.frames.end.saturating_sub(first)
    }

    /// Writes a file that `--input` and tests play. One that does not start at power-on has its state
    /// beside it, as `NAME.start.state`. It replaces no ROM or save.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let write = || {
            FileKind::Recording.check_may_replace(path)?;
            if let Some(state) = &self.first_state {
                FileKind::State.check_may_replace(&state_path(path))?;
                state.write(&state_path(path))?;
            }
            self.input.write(path)
        };
        write().map_err(Error::writing)
    }
}

/// The options by which another program finds this game, from any folder.
fn options_for(game: &Game) -> Vec<(&'static str, Option<&Path>)> {
    let source = game.symbols.source.as_ref().map(|source| &*source.folder);
    let symbols = game.symbols.path.as_deref().filter(|path| path.is_file());
    vec![
        ("--lock-on", game.lock_on.as_deref().filter(|_| game.path.is_some())),
        ("--patch", game.patch.as_deref().filter(|_| game.path.is_some())),
        ("--symbols", symbols),
        ("--profile", game.profile.path.as_deref()),
        ("--source", source),
    ]
}

impl Emulator {
    /// The play so far. It goes back to power-on, through any states that hold their input.
    pub fn recording(&self) -> Recording {
        let play = &self.inspector.borrow().play;
        let input = play.recording();
        Recording { first_state: play.first_state().filter(|it| !it.has_inputs()).cloned(), input }
    }

    /// Reads a recording of this game, such as `--record` and `explore` write.
    pub fn read_recording(&self, path: impl AsRef<Path>) -> Result<Recording, Error> {
        let path = path.as_ref();
        let input =
            recording::Recording::read(path, &self.inspector.borrow().game().rom, Builds::ThisOne);
        let input = input.map_err(|cause| Error::reading([path], cause))?;
        let first_state = (input.frames.start > 0).then(|| self.read_state(state_path(path)));
        Ok(Recording { input, first_state: first_state.transpose()?.map(|state| state.saved) })
    }

    /// Goes to a recording's start, on its console, and lets go of all buttons. Running then plays it,
    /// until you give input of your own.
    pub fn play(&mut self, recording: &Recording) -> Result<(), Error> {
        let console = self.inspector.get_mut().console();
        let fit = recording.input.check_rom(console.rom(), Builds::ThisOne);
        fit.map_err(|cause| Error::new(ErrorKind::Format, cause))?;
        let mut playing = self.at_start_of(recording);
        let console = playing.inspector.get_mut().console();
        self.warnings.extend(recording.input.warning_for(console.model(), console.rom()));
        *self = Self { warnings: self.take_warnings(), sound: self.take_sound(), ..playing };
        self.warn_of_other_console("recording");
        Ok(())
    }

    pub(super) fn at_start_of(&self, recording: &Recording) -> Self {
        let model = recording.input.model.unwrap_or(self.inspector.borrow().console().model());
        self.sibling(Start {
            recording: Some(recording.input.clone()),
            state: recording.first_state.as_deref().cloned(),
            ..Start::new(model)
        })
    }

    /// Writes `play.txt` and `picture.png` into a folder, which it makes, and returns the command that
    /// opens the present in the window. A ROM without a file is written there too.
    pub fn export_moment(&self, folder: impl AsRef<Path>) -> Result<String, Error> {
        self.export_into(folder.as_ref()).map_err(Error::writing)
    }

    fn export_into(&self, folder: &Path) -> anyhow::Result<String> {
        let cannot_write = |path: &Path| format!("{}: cannot write here", path.display());
        std::fs::create_dir_all(folder).with_context(|| cannot_write(folder))?;
        let write = |name: String, bytes: &[u8]| {
            let path = folder.join(name);
            replace_file(&path, bytes).with_context(|| cannot_write(&path)).map(|()| path)
        };
        let (recording, input) = (self.recording(), folder.join("play.txt"));
        recording.write(&input)?;
        write("picture.png".into(), &self.picture().to_png())?;

        let inspector = self.inspector.borrow();
        let game = inspector.game();
        let rom = match &game.path {
            Some(path) => path.clone(),
            None => write(format!("rom-{:08X}.bin", game.rom.crc()), game.rom.without_padding())?,
        };
        let state = recording.first_state.map(|_| state_path(&input));
        let whole = |path: &Path| std::path::absolute(path).map(|it| it.display().to_string());
        let mut words = vec!["megascope".into(), "run".into(), whole(&rom)?, "--debug".into()];
        words.extend(game.cartridge_options().into_iter().filter(|word| word == "--no-patch"));
        let play = [("--load-state", state.as_deref()), ("--input", Some(&*input))];
        for (flag, path) in options_for(game).into_iter().chain(play) {
            if let Some(path) = path {
                words.extend([flag.into(), whole(path)?]);
            }
        }
        words.extend(["--pause-at".into(), inspector.play.shown_frame().unwrap_or(0).to_string()]);
        Ok(command_of(&words))
    }
}
