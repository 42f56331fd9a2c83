//! The chips above 0x400000 by which unlicensed games tell their own cartridge from a copy.
//!
//! Those that only give constants need no code: `games.toml` lists their words.

use super::Rom;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum ProtectionKind {
    /// Words at 0x400000 and 0x400004 that read back, there or two bytes on.
    TwoLatches,
    /// Bytes at every fourth address from 0x400000 that read back.
    FourLatches,
    /// It gives a byte back shifted, with its halves exchanged, or reversed.
    BitShuffler,
    /// It takes a bit at each of four addresses, and gives their number less one.
    BitCollector,
    #[serde(rename = "mario_world_64")]
    MarioWorld64,
}

/// The registers of Super Mario World 64's chip.
mod mario {
    pub const OPERATION: usize = 0;
    pub const OPERAND: usize = 1;
    pub const ENABLE: usize = 2;
    pub const LEFT: usize = 3;
    pub const RIGHT: usize = 4;
    pub const CONTROL: usize = 5;
    /// Three of them.
    pub const RESULTS: usize = 6;
    /// Two of them, each showing 64 KiB of the ROM's upper half.
    pub const WINDOWS: usize = 9;
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Protection {
    pub(super) kind: ProtectionKind,
    pub(super) registers: [u8; 11],
}

impl Protection {
    pub(super) fn new(kind: ProtectionKind) -> Self {
        let mut registers = [0; _];
        if kind == ProtectionKind::MarioWorld64 {
            registers[mario::WINDOWS..].fill(0xFF);
        }
        Self { kind, registers }
    }

    fn answers_at(&self, address: u32) -> bool {
        let is_high =
            matches!(self.kind, ProtectionKind::BitShuffler | ProtectionKind::MarioWorld64);
        address >> 20 == if is_high { 6 } else { 4 }
    }

    pub(super) fn read_word(&self, rom: &Rom, address: u32) -> Option<u16> {
        if !self.answers_at(address) {
            return None;
        }
        let (registers, at) = (&self.registers, address as usize);
        let on_both_halves = |byte| u16::from_be_bytes([byte; 2]);
        match self.kind {
            ProtectionKind::TwoLatches => Some(super::word_at(registers, at & 4)),
            ProtectionKind::FourLatches => Some(on_both_halves(registers[at >> 2 & 3])),
            ProtectionKind::BitShuffler => match at >> 1 & 3 {
                index @ (0 | 1) => Some(registers[index].into()),
                2 => Some(self.shuffled().into()),
                _ => None,
            },
            ProtectionKind::BitCollector => {
                (at & 0xE == 2).then(|| on_both_halves(registers[0].wrapping_sub(1)))
            }
            ProtectionKind::MarioWorld64 => Some(self.read_mario(rom, address)),
        }
    }

    fn shuffled(&self) -> u8 {
        let [byte, operation, ..] = self.registers;
        [byte << 1, byte >> 1, byte.rotate_left(4), byte.reverse_bits()][usize::from(operation & 3)]
    }

    /// A byte is on both halves of `word`.
    pub(super) fn write(&mut self, address: u32, word: u16) {
        if !self.answers_at(address) {
            return;
        }
        let (registers, at, byte) = (&mut self.registers, address as usize, word as u8);
        match self.kind {
            ProtectionKind::TwoLatches => {
                registers[at & 4..][..2].copy_from_slice(&word.to_be_bytes())
            }
            ProtectionKind::FourLatches => registers[at >> 2 & 3] = byte,
            ProtectionKind::BitShuffler => registers[at >> 1 & 3] = byte,
            ProtectionKind::BitCollector => match at >> 1 & 7 {
                0 => registers[0] = 0,
                input @ 2..=5 => registers[0] |= (byte & 1) << (input - 2),
                _ => {}
            },
            ProtectionKind::MarioWorld64 => self.write_mario(address, byte),
        }
    }

    fn read_mario(&self, rom: &Rom, address: u32) -> u16 {
        use mario::*;
        let registers = &self.registers;
        let through =
            |window: u8| rom.word(0x8_0000 | u32::from(window >> 2 & 7) << 16 | address & 0xFFFF);
        let word = (address >> 1 & 7) as u8;
        let byte = match address >> 16 & 7 {
            window @ (0 | 1) => return through(registers[WINDOWS + window as usize]),
            2 | 3 => return through(0xFF),
            // A result answers at several words, and counts up along them.
            6 if word < 4 => registers[RESULTS + usize::from(word / 2)].wrapping_add(word % 2),
            6 => registers[RESULTS + 2].wrapping_add(word % 4),
            7 if registers[ENABLE] & 0x80 != 0 => {
                let (left, right) = (registers[LEFT], registers[RIGHT]);
                let value = if registers[CONTROL] & 0x40 != 0 { left & right } else { !left };
                if word & 1 == 0 { value } else { value & 0x7F }
            }
            _ => 0,
        };
        byte.into()
    }

    fn write_mario(&mut self, address: u32, byte: u8) {
        use mario::*;
        let registers = &mut self.registers;
        match (address >> 16 & 7, address & 2) {
            (0, 0) => registers[OPERATION] = byte,
            (0, _) => {
                let change = std::mem::replace(&mut registers[OPERAND], byte) ^ byte;
                match registers[OPERATION] & 7 {
                    0 => registers[RESULTS] ^= change & !1,
                    1 => registers[RESULTS + 1] = byte & !1,
                    7 => registers[WINDOWS + 1] = byte,
                    _ => {}
                }
            }
            (1, 2) => registers[ENABLE] = byte,
            (4, 0) => registers[LEFT] = byte,
            (4, _) => registers[RIGHT] = byte,
            (7, 0) => {
                registers[CONTROL] = byte;
                if registers[ENABLE] & 0x80 != 0 {
                    registers[WINDOWS] = byte;
                }
            }
            _ => {}
        }
    }

    pub(super) fn reacts_to_read(&self, address: u32) -> bool {
        self.kind == ProtectionKind::MarioWorld64 && address & 0xF7_0002 == 0x67_0000
    }

    /// For a read to which it reacts.
    pub(super) fn note_read(&mut self) {
        use mario::*;
        let registers = &mut self.registers;
        match registers[CONTROL] & 0xA0 {
            0xA0 => registers[RESULTS + 2] = registers[RIGHT] << 2,
            0x80 => registers[RESULTS] = (registers[OPERAND] ^ registers[LEFT] << 1) & !1,
            _ => {}
        }
    }
}
