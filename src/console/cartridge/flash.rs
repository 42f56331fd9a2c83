//! A flash chip that holds the program, and that the game programs to save, as SGDK's flash-save
//! module does. It takes AMD's commands on a 16-bit bus.
//!
//! Only the sectors set aside for saves can change, as if the others were protected. A command is
//! done at once, so a game that polls the status finds the finished data on its first read.

use super::cells::Cells;
use super::{BLANK, CARTRIDGE_END, Rom, SaveFileFit};
use serde::{Deserialize, Serialize};
use std::ops::Range;

pub(super) const SECTOR_LENGTH: u32 = 0x1_0000;
/// The first sector is divided into eight of these.
const BOOT_SECTOR_LENGTH: u32 = 0x2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FlashChip {
    #[serde(rename = "S29GL064N")]
    S29gl064n,
    #[serde(rename = "M29W320EB")]
    M29w320eb,
}

impl FlashChip {
    pub(super) fn length(self) -> u32 {
        match self {
            Self::S29gl064n => 8 << 20,
            Self::M29w320eb => 4 << 20,
        }
    }

    /// The maker's code, and then the device's.
    fn identity(self, word: u32) -> u16 {
        match (self, word & 0xF) {
            (Self::S29gl064n, 0x0) => 0x0001,
            (Self::S29gl064n, 0x1) => 0x227E,
            (Self::S29gl064n, 0xE) => 0x2210,
            (Self::S29gl064n, 0xF) => 0x2200,
            (Self::S29gl064n, _) => 0,
            (Self::M29w320eb, _) => [0x0020, 0x2257, 0, 0][word as usize & 3],
        }
    }

    /// The Common Flash Interface's description of the chip.
    fn query(self, word: u32) -> u8 {
        let is_large = self == Self::S29gl064n;
        let (first, bytes): (u32, &[u8]) = match word {
            // AMD's command set, whose own table is at 0x40.
            ..0x1B => (0x10, b"QRY\x02\x00\x40"),
            // Voltages and times.
            0x1B..0x27 if is_large => (0x1B, &[0x27, 0x36, 0, 0, 7, 7, 10, 0, 3, 5, 4]),
            0x1B..0x27 => (0x1B, &[0x27, 0x36, 0xB5, 0xC5, 4, 0, 10, 0, 4, 0, 3]),
            // The size and the bus, and two regions: eight sectors of 8 KiB, and the rest of 64 KiB.
            0x27..0x40 if is_large => (0x27, &[23, 2, 0, 5, 0, 2, 7, 0, 0x20, 0, 126, 0, 0, 1]),
            0x27..0x40 => (0x27, &[22, 2, 0, 0, 0, 2, 7, 0, 0x20, 0, 62, 0, 0, 1]),
            _ if is_large => (0x40, b"PRI13\x00\x02\x01\x00\x08\x00\x00\x02\xB5\xC5\x02\x01"),
            _ => (0x40, b"PRI10\x00\x02\x01\x01\x04\x00\x00\x00\xB5\xC5\x02"),
        };
        word.checked_sub(first).and_then(|at| bytes.get(at as usize)).copied().unwrap_or(0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FlashLayout {
    pub chip: FlashChip,
    /// Of the sectors for saves.
    pub start: u32,
    /// Their last address, inclusive.
    pub end: u32,
}

impl FlashLayout {
    pub(super) fn length(&self) -> usize {
        (self.end + 1 - self.start) as usize
    }

    fn sectors(&self) -> Range<u32> {
        self.start..self.end + 1
    }
}

/// What reads give.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Showing {
    Data,
    Identity,
    Query,
    SecuredSector,
}

/// A command that needs more writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Pending {
    Nothing,
    Program,
    Erase,
    LeaveSecuredSector,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Flash {
    pub(super) layout: FlashLayout,
    pub(super) cells: Cells,
    pub(super) showing: Showing,
    pub(super) pending: Pending,
    /// How many of the two writes that lead a command have come.
    pub(super) unlock_cycles: u8,
}

impl Flash {
    /// The sectors start as the image has them.
    pub(super) fn new(layout: FlashLayout, rom: &Rom) -> Self {
        let in_image = rom.bytes().get(layout.start as usize..).unwrap_or_default();
        let mut cells = Cells::default();
        cells.load(&in_image[..in_image.len().min(layout.length())]);
        Self { layout, cells, showing: Showing::Data, pending: Pending::Nothing, unlock_cycles: 0 }
    }

    pub(super) fn reset(&mut self) {
        (self.showing, self.pending, self.unlock_cycles) = (Showing::Data, Pending::Nothing, 0);
    }

    /// The lowest address at which it now hides the image.
    pub(super) fn differs_from(&self) -> u32 {
        if self.showing == Showing::Data { self.layout.start } else { 0 }
    }

    /// `None` where the image shows, or the board does not select the chip.
    pub(super) fn read_word(&self, rom: &Rom, address: u32) -> Option<u16> {
        let (chip, word) = (self.layout.chip, address / 2);
        let image_end = rom.bytes().len() as u32;
        if address >= CARTRIDGE_END.max(image_end).max(self.layout.end) {
            return None;
        }
        match self.showing {
            Showing::Identity => Some(chip.identity(word)),
            Showing::Query => Some(chip.query(word & 0xFF).into()),
            Showing::SecuredSector if address < 0x100 => {
                let mut words = rom.header().facts.secured_sector.iter().flatten();
                Some(words.nth(word as usize).copied().unwrap_or(0xFFFF))
            }
            _ if self.layout.sectors().contains(&address) => {
                let at = (address - self.layout.start) as usize;
                Some(u16::from_be_bytes([self.cells.get(at), self.cells.get(at + 1)]))
            }
            // The chip is larger than the image, which so does not repeat.
            _ => (address >= image_end).then_some(0xFFFF),
        }
    }

    /// `address` is even.
    pub(super) fn write(&mut self, address: u32, value: u16) {
        const FIRST: u32 = 0x555;
        const SECOND: u32 = 0x2AA;
        let unlock_cycles = std::mem::take(&mut self.unlock_cycles);
        let pending = std::mem::replace(&mut self.pending, Pending::Nothing);
        let is_secured = self.showing == Showing::SecuredSector;
        match (pending, unlock_cycles, address >> 1 & 0x7FF, value as u8) {
            (Pending::Program, ..) => self.program(address, value),
            (Pending::LeaveSecuredSector, .., 0x00) => self.showing = Showing::Data,
            (.., 0xF0) if !is_secured => self.showing = Showing::Data,
            (_, _, FIRST, 0xAA) => (self.pending, self.unlock_cycles) = (pending, 1),
            (_, 1, SECOND, 0x55) => (self.pending, self.unlock_cycles) = (pending, 2),
            (Pending::Erase, 2, FIRST, 0x10) => self.erase(self.layout.sectors()),
            (Pending::Erase, 2, _, 0x30) => {
                let length =
                    if address < SECTOR_LENGTH { BOOT_SECTOR_LENGTH } else { SECTOR_LENGTH };
                let start = address - address % length;
                self.erase(start..start + length);
            }
            (_, 2, FIRST, 0x80) => self.pending = Pending::Erase,
            (_, 2, FIRST, 0x88) => self.showing = Showing::SecuredSector,
            (_, 2, FIRST, 0x90) if is_secured => self.pending = Pending::LeaveSecuredSector,
            (_, 2, FIRST, 0x90) => self.showing = Showing::Identity,
            (_, 2, FIRST, 0xA0) => self.pending = Pending::Program,
            (_, _, 0x55, 0x98) => self.showing = Showing::Query,
            _ => {}
        }
    }

    /// It can only clear bits.
    fn program(&mut self, address: u32, value: u16) {
        if self.layout.sectors().contains(&address) {
            let first = (address - self.layout.start) as usize;
            for (at, byte) in (first..).zip(value.to_be_bytes()) {
                self.cells.set(at, self.cells.get(at) & byte);
            }
        }
    }

    fn erase(&mut self, addresses: Range<u32>) {
        let saved = self.layout.sectors();
        for address in addresses.start.max(saved.start)..addresses.end.min(saved.end) {
            self.cells.set((address - saved.start) as usize, BLANK);
        }
    }

    pub(super) fn contents(&self) -> Vec<u8> {
        self.cells.padded_to(self.layout.length())
    }

    pub(super) fn load(&mut self, file: &[u8]) -> SaveFileFit {
        self.cells.load_padded(file, self.layout.length())
    }
}
