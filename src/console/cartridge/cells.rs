//! The bytes of a save chip.

use super::save_file::used_length;
use super::{BLANK, SaveFileFit};
use serde::{Deserialize, Serialize};

/// Only the bytes up to the last one ever changed are stored. Most games never touch their save
/// RAM, and it then adds nothing to a snapshot.
#[derive(Clone, Debug, Default, Eq, Serialize, Deserialize)]
pub(super) struct Cells {
    #[serde(with = "serde_bytes")]
    bytes: Vec<u8>,
    /// Tells the battery file when to look. It is no part of the chip.
    changes: u64,
}

impl PartialEq for Cells {
    fn eq(&self, other: &Self) -> bool {
        self.bytes == other.bytes
    }
}

impl Cells {
    pub(super) fn holding(stored: &[u8]) -> Self {
        Self { bytes: stored.to_vec(), changes: 0 }
    }

    pub(super) fn stored(&self) -> &[u8] {
        &self.bytes
    }

    pub(super) fn get(&self, index: usize) -> u8 {
        self.bytes.get(index).copied().unwrap_or(BLANK)
    }

    pub(super) fn set(&mut self, index: usize, value: u8) {
        if self.get(index) != value {
            self.bytes.resize(self.bytes.len().max(index + 1), BLANK);
            self.bytes[index] = value;
            self.changes = self.changes.wrapping_add(1);
        }
    }

    pub(super) fn changes(&self) -> u64 {
        self.changes
    }

    pub(super) fn padded_to(&self, length: usize) -> Vec<u8> {
        let mut bytes = self.bytes.clone();
        bytes.resize(length, BLANK);
        bytes
    }

    /// Loads a chip of this length. Genesis Plus GX pads its files to 64 KiB, and libretro trims
    /// their blank end.
    pub(super) fn load_padded(&mut self, file: &[u8], length: usize) -> SaveFileFit {
        if used_length(file) > length {
            return SaveFileFit::Unrecognised;
        }
        self.load(&file[..file.len().min(length)]);
        SaveFileFit::Recognised
    }

    /// Replaces the contents. That is not the game's doing, so it does not count as a change.
    pub(super) fn load(&mut self, bytes: &[u8]) {
        let used = bytes.iter().rposition(|&byte| byte != BLANK).map_or(0, |last| last + 1);
        self.bytes = bytes[..used].to_vec();
    }
}
