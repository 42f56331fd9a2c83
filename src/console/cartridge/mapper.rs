//! Which of the ROM's bytes each address shows: the board's wiring, and the latches that change it.
//!
//! A mapper's whole state is a few bytes, from which every read is worked out. So any bytes are a
//! valid state, and there is no table of pages to keep in step with them.

use super::{CARTRIDGE_END, Rom, SAVE_START};
use serde::{Deserialize, Serialize};
use std::fmt;

const KIB: u32 = 1 << 10;
const MIB: u32 = 1 << 20;
const BANK_LENGTH: u32 = 512 * KIB;
pub(super) const LAST_BANK: u8 = 0x3F;
const BANKS_IN_ORDER: [u8; 8] = [0, 1, 2, 3, 4, 5, 6, 7];
/// The part of Sonic & Knuckles that puts Knuckles into Sonic 2.
pub(crate) const LOCK_ON_PATCH_LENGTH: u32 = 256 * KIB;
/// Every number of games on a cartridge that counts resets divides this.
pub(super) const RESETS_COUNTED: u8 = 12;
/// Pier Solar reads these at its start, and expects the first 32 KiB to repeat there.
const T5740_PROBED: std::ops::Range<u32> = 0x1_8100..0x1_8200;
/// What ends the repeat on the real board is not known. PicoDrive ends it after so many reads.
const T5740_PROBES: u8 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mapper {
    None,
    /// Sega's 315-5779: eight slots of 512 KiB, of which the upper seven show any bank.
    Banked,
    /// The chip's highest address line is wired to the console's A20.
    SplitHalves,
    /// The ROM's third MiB answers in the fourth.
    GapForSaveRam,
    LockOn,
    ResetCounter,
    /// The program lies in the adapter's RAM.
    SegaChannel,
    Radica,
    RadicaWithRam,
    T5740,
    Sf001,
    Sf002,
    Sf004,
    Realtec,
    MultiGame,
    #[serde(rename = "multi_game_1800")]
    MultiGame1800,
    #[serde(rename = "multi_game_250")]
    MultiGame250,
    Wd1601,
    #[serde(rename = "lion_king_3")]
    LionKing3,
    #[serde(rename = "chinese_fighter_3")]
    ChineseFighter3,
    /// The upper half is reached only through the protection chip.
    LowerHalfOnly,
}

impl fmt::Display for Mapper {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::None => "none",
            Self::Banked => "Sega, banks of 512 KiB",
            Self::SplitHalves => "none, but the ROM's second half answers at 0x100000",
            Self::GapForSaveRam => "none, but the ROM's last MiB answers at 0x300000",
            Self::LockOn => "lock-on, with a second cartridge's slot at 0x200000",
            Self::ResetCounter => "several games, of which each reset starts the next",
            Self::SegaChannel => "Sega Channel, whose game may write to itself",
            Self::Radica | Self::RadicaWithRam => "Radica, several games",
            Self::T5740 => "T-5740, three banks of 512 KiB",
            Self::Sf001 => "Super Fighter Team SF-001",
            Self::Sf002 => "Super Fighter Team SF-002",
            Self::Sf004 => "Super Fighter Team SF-004",
            Self::Realtec => "Realtec",
            Self::MultiGame | Self::MultiGame1800 | Self::MultiGame250 => {
                "unlicensed, several games"
            }
            Self::Wd1601 => "WD1601",
            Self::LionKing3 => "unlicensed, banks of 32 KiB",
            Self::ChineseFighter3 | Self::LowerHalfOnly => "unlicensed, banks of 64 KiB",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Mapping {
    pub(super) mapper: Mapper,
    /// The ROM bank that each 512 KiB of the address space shows.
    pub(super) banks: [u8; 8],
    /// The bank or game that is chosen, in the mapper's own terms.
    pub(super) selection: u8,
    /// The last value in the mapper's control register.
    pub(super) mode: u8,
    /// It takes no more writes until a reset.
    pub(super) is_locked: bool,
    pub(super) enables_ram: bool,
    pub(super) rom_is_writable: bool,
}

impl Mapping {
    pub(super) fn new(mapper: Mapper) -> Self {
        Self {
            mapper,
            banks: BANKS_IN_ORDER,
            selection: 0,
            mode: 0,
            is_locked: false,
            enables_ram: false,
            rom_is_writable: mapper == Mapper::SegaChannel,
        }
    }

    pub(super) fn reset(&mut self) {
        let counts = self.mapper == Mapper::ResetCounter;
        let selection = if counts { self.selection.wrapping_add(1) % RESETS_COUNTED } else { 0 };
        *self = Self { selection, ..Self::new(self.mapper) };
    }

    #[inline(always)]
    pub(super) fn through_banks(&self, address: u32) -> Option<u32> {
        let bank = self.banks.get((address / BANK_LENGTH) as usize)?;
        Some(u32::from(*bank) * BANK_LENGTH + address % BANK_LENGTH)
    }

    /// The offset in the ROM's chip, for an address in the cartridge's own 4 MiB.
    #[inline(always)]
    pub(super) fn offset(&self, rom: &Rom, address: u32) -> Option<u32> {
        match self.mapper {
            Mapper::None | Mapper::Banked => self.through_banks(address),
            _ if address >= CARTRIDGE_END => None,
            _ => self.unusual_offset(rom, address),
        }
    }

    fn unusual_offset(&self, rom: &Rom, address: u32) -> Option<u32> {
        use Mapper::*;
        let selection = u32::from(self.selection);
        let mode = |bit: u8| self.mode >> bit & 1 != 0;
        Some(match self.mapper {
            SplitHalves => address % (256 * KIB) + address / MIB % 2 * 256 * KIB,
            // A dump of 4 MiB may have the gap in it already, as blank bytes.
            GapForSaveRam if address >= 3 * MIB && rom.word(SAVE_START) >> 8 != 0xFF => {
                address - MIB
            }
            LockOn if address >= SAVE_START => return locked_on_offset(rom, address),
            ResetCounter => {
                let turns = rom.header().facts.turns.as_ref()?;
                let (start, length) = turns[selection as usize % turns.len()];
                start + address % length
            }
            Radica | RadicaWithRam => address | (selection * 64 * KIB),
            T5740 if self.awaits_probes() && T5740_PROBED.contains(&address) => {
                address % (32 * KIB)
            }
            T5740 => return self.through_banks(address),
            Sf001 if mode(6) => return Option::None,
            Sf001 if mode(7) && address < 256 * KIB => address + 0x38_0000,
            Sf002 if mode(7) && address < 0x3C_0000 => address % SAVE_START,
            Sf004 if mode(5) || address >= SAVE_START => return Option::None,
            Sf004 if mode(6) && address >= 5 * 256 * KIB => return Option::None,
            Sf004 if mode(6) => (selection * 256 * KIB + address) % SAVE_START,
            Sf004 => selection * 256 * KIB + address % (256 * KIB),
            // The last 8 KiB hold the program that starts the game.
            Realtec if !self.is_locked => 0x7_E000 + address % (8 * KIB),
            Realtec => {
                let forced_lines = u32::from(self.mode & 3) * 128 * KIB;
                (address % BANK_LENGTH) & !forced_lines | (selection * 128 * KIB) & forced_lines
            }
            MultiGame | MultiGame1800 | MultiGame250 => {
                (address + selection * 64 * KIB) % CARTRIDGE_END
            }
            Wd1601 if self.enables_ram => address | SAVE_START,
            LionKing3 if address < MIB => address | (selection * 32 * KIB),
            ChineseFighter3 if address < MIB && selection != 0 => {
                selection * 64 * KIB + address % (64 * KIB)
            }
            LowerHalfOnly if address >= MIB => return Option::None,
            LowerHalfOnly => address % BANK_LENGTH,
            _ => address,
        })
    }

    fn awaits_probes(&self) -> bool {
        self.mapper == Mapper::T5740 && self.selection < T5740_PROBES
    }

    /// Below this address, each shows the byte at its own offset.
    pub(super) fn in_order_below(&self, rom: &Rom) -> u32 {
        /// No mapper switches less at a time, but for those that the first address shows up.
        const SMALLEST_BANK: usize = 32 << 10;
        match self.mapper {
            Mapper::None | Mapper::Banked => {
                let banks = self.banks.iter().zip(BANKS_IN_ORDER);
                banks.take_while(|(bank, usual)| *bank == usual).count() as u32 * BANK_LENGTH
            }
            _ if self.awaits_probes() => T5740_PROBED.start,
            _ => (0..CARTRIDGE_END)
                .step_by(SMALLEST_BANK)
                .find(|&address| self.offset(rom, address) != Some(address))
                .unwrap_or(CARTRIDGE_END),
        }
    }

    pub(super) fn has_register_at(&self, address: u32) -> bool {
        let area = match self.mapper {
            Mapper::Sf001 | Mapper::Sf002 | Mapper::Sf004 => 0..0x1_0000,
            Mapper::MultiGame250 => 0x8_0000..0x9_0000,
            Mapper::Realtec => 0x40_0000..0x41_0000,
            Mapper::ChineseFighter3 => 0x60_0000..0x70_0000,
            Mapper::LionKing3 => 0x70_0000..0x80_0000,
            _ => 0..0,
        };
        area.contains(&address)
    }

    /// A write to the cartridge's addresses. `value` is the low half of the data bus.
    pub(super) fn write(&mut self, address: u32, value: u8) {
        use Mapper::*;
        if self.is_locked || !self.has_register_at(address) {
            return;
        }
        let bit = |number: u8| value >> number & 1 != 0;
        match (self.mapper, address >> 8 & 0xF) {
            (Sf001, 0xE) => {
                (self.mode, self.enables_ram, self.is_locked) = (value, bit(7) && !bit(6), bit(5))
            }
            (Sf002, _) => self.mode = value,
            (Sf004, 0xD) => self.enables_ram = bit(7),
            (Sf004, 0xE) => (self.mode, self.is_locked) = (value, !bit(7)),
            (Sf004, 0xF) => self.selection = value >> 4 & 7,
            (Realtec, _) => match address & 0xFFFE {
                0x0000 => self.is_locked = bit(0),
                0x2000 => self.mode = value,
                0x4000 => self.selection = value & 3,
                _ => {}
            },
            (MultiGame250, _) => self.selection = 4 * (value >> 6 | u8::from(bit(0)) << 2),
            (LionKing3, _) => self.selection = value & 0x3F,
            (ChineseFighter3, _) => self.selection = value & 0xF,
            _ => {}
        }
    }

    /// A write in 0xA13000-FF, at this odd offset.
    pub(super) fn write_register(&mut self, register: u8, value: u8) {
        let slot = usize::from(register >> 1 & 7);
        match (self.mapper, register) {
            (Mapper::Banked, 0xF3..) => self.banks[slot] = value & LAST_BANK,
            (Mapper::T5740, 0x03..=0x07) => self.banks[4 + slot] = value & 0xF,
            (Mapper::SegaChannel, 0xF1) => self.rom_is_writable = value & 1 == 0,
            (Mapper::MultiGame, ..0x60) => self.selection = register & 0x3E,
            (Mapper::Wd1601, 0x03) => self.enables_ram = true,
            _ => {}
        }
    }

    /// The word at 0xA130F0 of the EverDrive's extended mapper. Returns whether it was meant for
    /// that, which its top bit says.
    pub(super) fn write_everdrive_control(&mut self, value: u16) -> bool {
        const UNLOCKS: u16 = 0x8000;
        const WRITABLE: u16 = 0x2000;
        let is_meant = value & UNLOCKS != 0;
        if is_meant {
            (self.banks[0], self.rom_is_writable) = (value as u8 & 0x1F, value & WRITABLE != 0);
        }
        is_meant
    }

    pub(super) fn read_register(&self) -> Option<u16> {
        match self.mapper {
            Mapper::Sf004 => Some(u16::from(self.selection) << 4),
            Mapper::Radica | Mapper::RadicaWithRam => Some(0xFFFF),
            // Switches on the board choose how many names the menu lists. These choose the most.
            Mapper::MultiGame1800 => Some(3),
            _ => None,
        }
    }

    pub(super) fn reacts_to_read(&self, address: u32) -> bool {
        match self.mapper {
            Mapper::Radica | Mapper::RadicaWithRam | Mapper::MultiGame1800 => {
                address >> 8 == 0xA130
            }
            _ => self.awaits_probes() && T5740_PROBED.contains(&address),
        }
    }

    /// For a read to which it reacts. The address lines carry the choice.
    pub(super) fn note_read(&mut self, address: u32) {
        let line = |number: u32| (address >> number & 1) as u8;
        let bank = (address >> 1) as u8 & 0x3F;
        match self.mapper {
            Mapper::Radica => self.selection = bank,
            Mapper::RadicaWithRam => (self.selection, self.enables_ram) = (bank & !1, true),
            Mapper::MultiGame1800 => {
                self.selection = 2 * (line(1) << 3 | line(2) << 2 | line(4) << 1 | line(5))
            }
            _ => self.selection += 1,
        }
    }
}

/// The second cartridge follows the first in the image, and the patch follows Sonic 2. The real
/// patch shows only once the game has asked for it, but nothing reads those addresses before.
fn locked_on_offset(rom: &Rom, address: u32) -> Option<u32> {
    match (rom.bytes().len() as u32).saturating_sub(SAVE_START) {
        0 => None,
        length if length == MIB + LOCK_ON_PATCH_LENGTH && address >= 3 * MIB => {
            Some(3 * MIB + address % LOCK_ON_PATCH_LENGTH)
        }
        length => Some(SAVE_START + address % length.next_power_of_two().max(64 * KIB)),
    }
}
