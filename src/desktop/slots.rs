//! Save slots: files beside the ROM, with one step of undo for a load or a save.

use super::game::RunningGame;
use crate::debug::save_state::SaveState;
use crate::files::replace_file;
use anyhow::Context;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

pub(super) const SLOTS: u8 = 10;

#[derive(Debug, Default)]
pub(super) struct Slots {
    pub current: u8,
    /// How often a slot's file has been changed.
    pub writes: u64,
    undo: Option<Undo>,
}

#[derive(Debug)]
enum Undo {
    /// The machine before the load.
    Load(Box<SaveState>),
    /// The slot's file, and what it held before the save.
    Save(PathBuf, Option<Vec<u8>>),
}

pub(super) fn path_of_slot(beside: &Path, slot: u8) -> PathBuf {
    beside.with_extension(format!("{slot}.state"))
}

/// Each method returns a line that says what it did.
impl Slots {
    pub fn save(&mut self, beside: &Path, game: &mut RunningGame) -> anyhow::Result<String> {
        self.swap_file(
            path_of_slot(beside, self.current),
            Some(game.configure().state().to_bytes()),
        )?;
        Ok(format!("Saved slot {}", self.current))
    }

    pub fn load(&mut self, beside: &Path, game: &mut RunningGame) -> anyhow::Result<String> {
        let path = path_of_slot(beside, self.current);
        if !path.exists() {
            return Ok(format!("Slot {} is empty", self.current));
        }
        let before = game.configure().state();
        game.change().load_state(&path)?;
        self.undo = Some(Undo::Load(before.into()));
        Ok(format!("Loaded slot {}", self.current))
    }

    /// Undoing again redoes.
    pub fn undo(&mut self, game: &mut RunningGame) -> anyhow::Result<String> {
        match &self.undo {
            None => return Ok("There is no load or save to undo".into()),
            Some(Undo::Load(state)) => self.swap_machine((**state).clone(), game),
            Some(Undo::Save(path, old)) => self.swap_file(path.clone(), old.clone())?,
        }
        let what = if matches!(self.undo, Some(Undo::Load(_))) { "load" } else { "save" };
        Ok(format!("Undid the {what}"))
    }

    pub fn forget_undo(&mut self) {
        self.undo = None;
    }

    fn swap_machine(&mut self, state: SaveState, game: &mut RunningGame) {
        self.undo = Some(Undo::Load(game.configure().state().into()));
        game.change().restore(state);
    }

    fn swap_file(&mut self, path: PathBuf, contents: Option<Vec<u8>>) -> anyhow::Result<()> {
        let before = read(&path)?;
        match contents {
            Some(contents) => replace_file(&path, &contents),
            None => fs::remove_file(&path),
        }
        .with_context(|| format!("{}: cannot save; make its folder writable", path.display()))?;
        self.undo = Some(Undo::Save(path, before));
        self.writes += 1;
        Ok(())
    }
}

fn read(path: &Path) -> anyhow::Result<Option<Vec<u8>>> {
    const LONGEST_STATE: u64 = 64 << 20;
    match crate::text_file::read_bytes(path, LONGEST_STATE) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        bytes => {
            bytes.map(Some).with_context(|| format!("{}: cannot read this slot", path.display()))
        }
    }
}
