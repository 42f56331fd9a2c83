//! Save slots: files beside the ROM.

use super::game::RunningGame;
use super::notices::Notices;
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
    /// How often a slot's file may have been changed.
    pub writes: u64,
}

/// A slot's file as it was or is to be. Without contents, there is no file.
pub(super) struct SlotFile {
    path: PathBuf,
    contents: Option<Vec<u8>>,
}

impl SlotFile {
    /// Makes the file so, and returns it as it was.
    pub fn put_back(&self) -> anyhow::Result<Self> {
        let path = &self.path;
        let before = Self { contents: read(path)?, path: path.clone() };
        match &self.contents {
            Some(contents) => replace_file(path, contents),
            None => fs::remove_file(path),
        }
        .with_context(|| format!("{}: cannot save; make its folder writable", path.display()))?;
        Ok(before)
    }
}

pub(super) fn path_of_slot(beside: &Path, slot: u8) -> PathBuf {
    beside.with_extension(format!("{slot}.state"))
}

/// Each method returns a line that says what it did.
impl Slots {
    pub fn save(&mut self, beside: &Path, game: &mut RunningGame) -> anyhow::Result<String> {
        let contents = Some(game.inspector_for_settings().play.state().to_bytes());
        let before = SlotFile { path: path_of_slot(beside, self.current), contents }.put_back()?;
        game.remember_save(before);
        self.writes += 1;
        Ok(format!("Saved slot {}", self.current))
    }

    pub fn load(
        &mut self,
        beside: &Path,
        game: &mut RunningGame,
        notices: &mut Notices,
    ) -> anyhow::Result<String> {
        let path = path_of_slot(beside, self.current);
        if !path.exists() {
            return Ok(format!("Slot {} is empty", self.current));
        }
        game.load_state(SaveState::read(&path, game.console().rom())?, notices);
        Ok(format!("Loaded slot {}", self.current))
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
