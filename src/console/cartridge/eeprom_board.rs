//! How each publisher's board wires a serial EEPROM's two lines to the 68000's bus.

use super::eeprom::{Eeprom, EepromChip};
use super::{CARTRIDGE_END, SAVE_START};
use serde::{Deserialize, Serialize};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EepromWiring {
    /// Clock on bit 1 and data on bit 0 of odd addresses from 0x200001.
    Sega,
    /// Clock on bit 6 and data on bit 7 of odd addresses from 0x200001.
    ElectronicArts,
    /// Clock on bit 1 and data in on bit 0 of any write from 0x200000; data out on bit 1.
    EarlyAcclaim,
    /// Clock on bit 0 of 0x200000 and data on bit 0 of 0x200001. A word write picks whether reads
    /// see the ROM or the chip.
    LateAcclaim,
    /// Clock on bit 1 and data in on bit 0 of any write from 0x300000; data out on bit 7 of 0x380001.
    Codemasters,
}

/// Which halves of the data bus a write strobes. A byte appears on both.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Strobe {
    Even,
    Odd,
    Word,
}

impl Strobe {
    /// The bytes that are written, with their addresses. `address` is even.
    pub(super) fn bytes(self, address: u32, word: u16) -> impl Iterator<Item = (u32, u8)> {
        let [even, odd] = word.to_be_bytes();
        let even = (self != Self::Odd).then_some((address, even));
        even.into_iter().chain((self != Self::Even).then_some((address + 1, odd)))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct EepromBoard {
    pub(super) chip: Eeprom,
    pub(super) wiring: EepromWiring,
    /// Where Sega's and EA's decoding ends. Homebrew with ROM up there gives the chip one word.
    pub(super) end: u32,
    pub(super) rom_selected: bool,
}

impl EepromBoard {
    pub(super) fn new(chip: EepromChip, wiring: EepromWiring, rom_length: usize) -> Self {
        let end = if rom_length > SAVE_START as usize { SAVE_START + 2 } else { CARTRIDGE_END };
        Self { chip: Eeprom::new(chip), wiring, end, rom_selected: true }
    }

    pub(super) fn reset(&mut self) {
        self.rom_selected = true;
    }

    /// The addresses at which reads now see the chip.
    pub(super) fn read_range(&self) -> Option<Range<u32>> {
        match self.wiring {
            EepromWiring::LateAcclaim => (!self.rom_selected).then_some(SAVE_START..0x30_0000),
            EepromWiring::Codemasters => Some(0x38_0000..CARTRIDGE_END),
            _ => Some(SAVE_START..self.end),
        }
    }

    pub(super) fn read_word(&self, address: u32) -> Option<u16> {
        /// The rest of the word, on a board of Codemasters' that has no pad sockets.
        const NO_PADS: u16 = 0x3F7F;
        let data = u16::from(self.chip.data_out());
        self.read_range()?.contains(&address).then_some(match self.wiring {
            EepromWiring::Sega | EepromWiring::LateAcclaim => data,
            EepromWiring::EarlyAcclaim => data << 1,
            EepromWiring::ElectronicArts => data << 7,
            EepromWiring::Codemasters => data << 7 | NO_PADS,
        })
    }

    /// `value` is the low half of the data bus.
    pub(super) fn write(&mut self, address: u32, strobe: Strobe, value: u8) {
        use EepromWiring::*;
        let decoded = match self.wiring {
            LateAcclaim => SAVE_START..0x30_0000,
            Codemasters => 0x30_0000..0x38_0000,
            _ => SAVE_START..self.end,
        };
        if !decoded.contains(&address) {
            return;
        }
        let bit = |number: u8| value >> number & 1 != 0;
        match (self.wiring, strobe) {
            (Sega | ElectronicArts, Strobe::Even) => {}
            (Sega | EarlyAcclaim | Codemasters, _) => self.chip.drive(bit(1), bit(0)),
            (ElectronicArts, _) => self.chip.drive(bit(6), bit(7)),
            (LateAcclaim, Strobe::Even) => self.chip.drive(bit(0), self.chip.data_in),
            (LateAcclaim, Strobe::Odd) => self.chip.drive(self.chip.clock, bit(0)),
            (LateAcclaim, Strobe::Word) => self.rom_selected = bit(0),
        }
    }
}
