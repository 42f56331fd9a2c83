//! The cartridge: its ROM, and whatever else its board holds.

mod alterations;
mod board;
mod cells;
mod cheat;
mod description;
mod eeprom;
mod eeprom_board;
mod flash;
mod games;
mod header;
mod j_cart;
mod mapper;
mod overwrites;
mod protection;
mod rom;
mod save_chip;
mod save_file;
mod save_ram;
mod spi_eeprom;
mod summary;
#[cfg(test)]
pub(crate) mod tests;

pub use board::Save;
pub(crate) use cheat::CheatCode;
pub(crate) use header::HEADER_END;
pub(crate) use mapper::LOCK_ON_PATCH_LENGTH;
pub use mapper::Mapper;
pub(crate) use rom::MAX_ROM_LENGTH;
pub use rom::Rom;
pub use save_chip::{SaveDoubt, SaveFileFit};

use super::ports::Buttons;
use alterations::Alterations;
use eeprom_board::Strobe;
use j_cart::{J_CART_ADDRESSES, JCart};
use mapper::Mapping;
use overwrites::Overwrites;
use protection::Protection;
use save_chip::SaveChip;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// The console selects the cartridge below this address.
const CARTRIDGE_END: u32 = 0x40_0000;
/// A board that decodes addresses for itself can go on up to the Z80's.
const FLAT_ROM_END: u32 = 0xA0_0000;
/// Where boards usually put their save chip.
const SAVE_START: u32 = 0x20_0000;
/// What an unprogrammed or unwritten byte reads as.
const BLANK: u8 = 0xFF;

fn word_at(bytes: &[u8], offset: usize) -> u16 {
    u16::from_be_bytes([offset, offset + 1].map(|at| bytes.get(at).copied().unwrap_or(BLANK)))
}

fn long_at(bytes: &[u8], offset: usize) -> u32 {
    u32::from(word_at(bytes, offset)) << 16 | u32::from(word_at(bytes, offset + 2))
}

/// Everything on the board that can change. The ROM is passed to the methods that read it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cartridge {
    mapping: Mapping,
    is_everdrive: bool,
    overwrites: Overwrites,
    save: SaveChip,
    j_cart: Option<JCart>,
    protection: Option<Protection>,
    pub(super) alterations: Arc<Alterations>,
}

impl Cartridge {
    pub fn new(rom: &Rom) -> Self {
        let header = rom.header();
        Self {
            mapping: Mapping::new(header.mapper),
            is_everdrive: header.asks_for_everdrive(),
            overwrites: Overwrites::default(),
            save: SaveChip::new(rom),
            j_cart: header.facts.j_cart.then_some(JCart::IDLE),
            protection: header.facts.protection.map(Protection::new),
            alterations: Arc::default(),
        }
    }

    /// The reset line clears the board's latches, and leaves what is saved.
    pub fn reset(&mut self) {
        self.mapping.reset();
        self.save.reset();
        self.protection = self.protection.take().map(|chip| Protection::new(chip.kind));
    }

    /// The word that holds `address`, or `None` if nothing on the board drives the bus.
    pub fn read_word(&self, rom: &Rom, address: u32) -> Option<u16> {
        let address = address & !1;
        self.word_over_rom(rom, address).or_else(|| match self.offset(rom, address) {
            Some(offset) => Some(self.overwrites.over(offset, rom.word(offset))),
            None => self.word_beyond_rom(rom, address),
        })
    }

    /// Which of the ROM's bytes answers at an address, if one does.
    pub(crate) fn rom_offset(&self, rom: &Rom, address: u32) -> Option<u32> {
        let offset = rom.within_chip(self.offset(rom, address)?);
        (offset < rom.bytes().len() && self.word_over_rom(rom, address & !1).is_none())
            .then_some(offset as u32)
    }

    #[inline(always)]
    fn offset(&self, rom: &Rom, address: u32) -> Option<u32> {
        self.mapping.offset(rom, address).or_else(|| {
            let end = FLAT_ROM_END.min(rom.bytes().len() as u32);
            (rom.header().is_flat && address < end).then_some(address)
        })
    }

    #[inline(always)]
    fn word_over_rom(&self, rom: &Rom, address: u32) -> Option<u16> {
        /// Where Codemasters' EEPROM answers, in the word that it shares with the sockets.
        const EEPROM_DATA: u16 = 0x80;
        let saved = self.save.read_word(rom, address);
        match &self.j_cart {
            Some(sockets) if J_CART_ADDRESSES.contains(&address) => {
                Some(sockets.word() | saved.unwrap_or(0) & EEPROM_DATA)
            }
            _ => saved,
        }
    }

    #[cold]
    fn word_beyond_rom(&self, rom: &Rom, address: u32) -> Option<u16> {
        match address {
            // With its slot empty.
            ..CARTRIDGE_END if self.mapping.mapper == Mapper::LockOn => Some(0xFFFF),
            FLAT_ROM_END.. => None,
            _ => (self.protection.as_ref().and_then(|chip| chip.read_word(rom, address)))
                .or_else(|| rom.header().facts.constant_at(address)),
        }
    }

    /// A read in 0xA13000-FF.
    pub fn read_register(&self, rom: &Rom, address: u32) -> Option<u16> {
        match &self.save {
            SaveChip::SpiEeprom(chip) => Some((!chip.pulling_data_low).into()),
            _ => self.mapping.read_register().or_else(|| rom.header().facts.constant_at(address)),
        }
    }

    /// Whether the 68000's read of this address calls for [`Self::note_read`]. A debugger's never does.
    #[inline(always)]
    pub fn reacts_to_read(&self, address: u32) -> bool {
        self.mapping.reacts_to_read(address)
            || self.protection.as_ref().is_some_and(|chip| chip.reacts_to_read(address))
    }

    pub fn note_read(&mut self, address: u32) {
        if self.mapping.reacts_to_read(address) {
            self.mapping.note_read(address);
            self.pass_on_ram_switch();
        }
        if let Some(chip) = self.protection.as_mut().filter(|chip| chip.reacts_to_read(address)) {
            chip.note_read();
        }
    }

    /// Below this even address, reads are exactly `rom.bytes()`. Any write or reset may move it, and
    /// so may a read to which the board reacts.
    pub fn plain_rom_length(&self, rom: &Rom) -> u32 {
        let sockets = self.j_cart.as_ref().map(|_| J_CART_ADDRESSES.start);
        let limits = [self.save.mapped_from(), self.overwrites.first_offset(), sockets];
        let in_order = self.mapping.in_order_below(rom).min(rom.bytes().len() as u32);
        limits.into_iter().flatten().fold(in_order, u32::min)
    }

    /// Whether a write here is a command to the board, and not a stray write to ROM.
    pub fn takes_commands_at(&self, address: u32) -> bool {
        let is_flash_command = matches!(self.save, SaveChip::Flash(_)) && address < 0x1000;
        is_flash_command
            || self.mapping.rom_is_writable
            || self.mapping.has_register_at(address)
            || self.j_cart.is_some() && J_CART_ADDRESSES.contains(&address)
    }

    pub fn write_byte(&mut self, address: u32, value: u8) {
        let strobe = if address & 1 == 0 { Strobe::Even } else { Strobe::Odd };
        self.write(address & !1, strobe, u16::from_be_bytes([value; 2]));
    }

    pub fn write_word(&mut self, address: u32, value: u16) {
        self.write(address & !1, Strobe::Word, value);
    }

    fn write(&mut self, address: u32, strobe: Strobe, word: u16) {
        self.save.write(address, strobe, word);
        if self.mapping.rom_is_writable
            && let Some(offset) = self.mapping.through_banks(address)
        {
            strobe.bytes(offset, word).for_each(|(at, byte)| self.overwrites.set(at, byte));
        }
        if let Some(sockets) = &mut self.j_cart {
            sockets.write(address, word as u8);
        }
        if let Some(chip) = &mut self.protection {
            chip.write(address, word);
        }
        self.mapping.write(address, word as u8);
        self.pass_on_ram_switch();
    }

    /// A byte written in 0xA13000-FF. The address's lowest bit is ignored.
    pub fn write_register(&mut self, address: u32, value: u8) {
        const SAVE_CONTROL: u8 = 0xF1;
        const SPI_LINES: u8 = 0x09;
        let register = address as u8 | 1;
        match (register, &mut self.save) {
            (SAVE_CONTROL, SaveChip::Ram(ram)) => ram.write_control(value),
            (SPI_LINES, SaveChip::SpiEeprom(chip)) => chip.drive(value),
            _ => {}
        }
        self.mapping.write_register(register, value);
        self.pass_on_ram_switch();
    }

    /// Only the EverDrive looks at the high byte.
    pub fn write_register_word(&mut self, address: u32, value: u16) {
        let is_control = self.is_everdrive && address as u8 == 0xF0;
        if !(is_control && self.mapping.write_everdrive_control(value)) {
            self.write_register(address, value as u8);
        }
    }

    fn pass_on_ram_switch(&mut self) {
        if let SaveChip::Ram(ram) = &mut self.save {
            ram.follow_mapper(self.mapping.enables_ram);
        }
    }

    /// What players 3 and 4 hold, on a J-Cart. Any other cartridge ignores it.
    pub fn set_j_cart_buttons(&mut self, buttons: [Buttons; 2]) {
        if let Some(sockets) = &mut self.j_cart {
            sockets.buttons = buttons;
        }
    }
}
