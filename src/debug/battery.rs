//! The game's battery save during a session: what it starts as, and the file that keeps it.

use super::recording::Recording;
use crate::console::Console;
use crate::files::{BatteryError, BatteryFile, load_save};
use crate::text_file;
use anyhow::anyhow;
use std::path::Path;
use std::time::Instant;

const LARGEST_SAVE: u64 = 1 << 20;

/// Reads a battery save that is to be played from and never written.
pub(crate) fn read_copy_of_save(path: &Path) -> anyhow::Result<Vec<u8>> {
    text_file::read_bytes(path, LARGEST_SAVE)
        .map_err(|cause| anyhow!("{}: cannot read this battery save: {cause}", path.display()))
}

pub(super) struct Battery {
    /// `None` if what the game saves is not kept.
    file: Option<BatteryFile>,
    messages: Vec<String>,
}

impl Battery {
    /// Fills the cartridge from the file. A recording brings its own save, which takes the file's
    /// place even if it is a blank one.
    pub fn connect(
        console: &mut Console,
        path: Option<&Path>,
        recording: Option<&Recording>,
    ) -> Result<Self, BatteryError> {
        let blank = console.cartridge().battery_contents();
        let open = |path| console.change_cartridge(|cartridge| BatteryFile::open(path, cartridge));
        let file = path.map(open).transpose()?;
        let mut messages: Vec<_> =
            file.iter().filter_map(BatteryFile::notice).map(str::to_owned).collect();
        if let Some(recording) = recording
            && let Some(contents) = recording.battery.as_ref().or(blank.as_ref())
        {
            let problem = console.change_cartridge(|cartridge| load_save(contents, cartridge));
            messages.extend(problem.map(|problem| format!("the save to start from: {problem}")));
        }
        Ok(Self { file, messages })
    }

    /// What the user should be told, such as that the file could not be written.
    pub fn take_messages(&mut self) -> Vec<String> {
        std::mem::take(&mut self.messages)
    }

    /// Writes what the game has saved, once that is due.
    pub fn poll(&mut self, console: &Console) {
        if let Some(file) = &mut self.file
            && let Err(error) = file.poll(console.cartridge(), Instant::now())
        {
            self.messages.push(error.to_string());
        }
    }

    /// Writes what the game has saved, now.
    pub fn flush(&mut self, console: &Console) -> Result<(), BatteryError> {
        self.file.as_mut().map_or(Ok(()), |file| file.flush(console.cartridge()))
    }

    /// What the cartridge holds now came from a replay or a save state, and so stays out of the file.
    pub fn ignore_changes_so_far(&mut self, console: &Console) {
        if let Some(file) = &mut self.file {
            file.went_back(console.cartridge());
        }
    }

    /// Live play goes on from the recording's save, so the file's must be kept aside.
    pub fn recording_ended(&mut self, console: &Console) {
        if let Some(file) = &mut self.file {
            self.messages.extend(file.recording_ended(console.cartridge()));
        }
    }
}
