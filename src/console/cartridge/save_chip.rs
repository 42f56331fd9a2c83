//! The chip that a game saves to, of whichever kind, and what of it goes into a battery save.

use super::board::{Eeprom, Save};
use super::cells::Cells;
use super::eeprom_board::{EepromBoard, Strobe};
use super::flash::Flash;
use super::save_ram::SaveRam;
use super::spi_eeprom::{SPI_EEPROM_LENGTH, SpiEeprom};
use super::{Cartridge, Rom};
use serde::{Deserialize, Serialize};

/// How well a save file suited the cartridge that it was offered to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SaveFileFit {
    Recognised,
    /// It was loaded, but perhaps not as it was meant.
    Guessed(SaveDoubt),
    /// It holds more than the chip can, and nothing was loaded.
    Unrecognised,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SaveDoubt {
    UnusualLength,
    /// It was read as packed.
    MayBeSpread,
    /// It was read as spread, without what lay in its gaps.
    DataInGaps,
    Swapped,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum SaveChip {
    None,
    Ram(SaveRam),
    Eeprom(EepromBoard),
    SpiEeprom(SpiEeprom),
    Flash(Flash),
}

impl SaveChip {
    pub(super) fn new(rom: &Rom) -> Self {
        let (header, length) = (rom.header(), rom.bytes().len());
        match header.save {
            Save::None => Self::None,
            Save::Ram(layout) => {
                Self::Ram(SaveRam::new(layout, header.facts.ram.unwrap_or_default(), length))
            }
            Save::Eeprom(Eeprom::I2c { chip, wiring }) => {
                Self::Eeprom(EepromBoard::new(chip, wiring, length))
            }
            Save::Eeprom(Eeprom::Spi) => Self::SpiEeprom(SpiEeprom::default()),
            Save::Eeprom(Eeprom::Flash(layout)) => Self::Flash(Flash::new(layout, rom)),
        }
    }

    pub(super) fn reset(&mut self) {
        match self {
            Self::None | Self::SpiEeprom(_) => {}
            Self::Ram(ram) => ram.reset(),
            Self::Eeprom(board) => board.reset(),
            Self::Flash(flash) => flash.reset(),
        }
    }

    #[inline(always)]
    pub(super) fn read_word(&self, rom: &Rom, address: u32) -> Option<u16> {
        match self {
            Self::None | Self::SpiEeprom(_) => None,
            Self::Ram(ram) => ram.read_word(address),
            Self::Eeprom(board) => board.read_word(address),
            Self::Flash(flash) => flash.read_word(rom, address),
        }
    }

    /// The lowest address at which it now hides the ROM.
    pub(super) fn mapped_from(&self) -> Option<u32> {
        match self {
            Self::None | Self::SpiEeprom(_) => None,
            Self::Ram(ram) => ram.mapped_from(),
            Self::Eeprom(board) => board.read_range().map(|range| range.start),
            Self::Flash(flash) => Some(flash.differs_from()),
        }
    }

    /// `address` is even.
    pub(super) fn write(&mut self, address: u32, strobe: Strobe, word: u16) {
        match self {
            Self::None | Self::SpiEeprom(_) => {}
            Self::Ram(ram) => {
                strobe.bytes(address, word).for_each(|(at, byte)| ram.write_byte(at, byte))
            }
            Self::Eeprom(board) => board.write(address, strobe, word as u8),
            // The boards connect only the low half's strobe.
            Self::Flash(_) if strobe == Strobe::Even => {}
            Self::Flash(flash) => flash.write(address, word),
        }
    }

    fn lasting_cells(&self) -> Option<&Cells> {
        match self {
            Self::None => None,
            Self::Ram(ram) => ram.layout.battery.then_some(&ram.cells),
            Self::Eeprom(board) => Some(&board.chip.cells),
            Self::SpiEeprom(chip) => Some(&chip.cells),
            Self::Flash(flash) => Some(&flash.cells),
        }
    }
}

impl Cartridge {
    /// What outlasts power-off, as a save file holds it, or `None` if nothing does.
    pub fn battery_contents(&self) -> Option<Vec<u8>> {
        match &self.save {
            SaveChip::Ram(ram) if ram.layout.battery => Some(ram.contents()),
            SaveChip::Eeprom(board) => Some(board.chip.contents()),
            SaveChip::SpiEeprom(chip) => Some(chip.cells.padded_to(SPI_EEPROM_LENGTH)),
            SaveChip::Flash(flash) => Some(flash.contents()),
            _ => None,
        }
    }

    /// Fills the save chip from a file without a header, however that arranges the bytes.
    pub fn load_battery(&mut self, file: &[u8]) -> SaveFileFit {
        match &mut self.save {
            SaveChip::Ram(ram) if ram.layout.battery => ram.load(file),
            SaveChip::Eeprom(board) => board.chip.load(file),
            SaveChip::SpiEeprom(chip) => chip.cells.load_padded(file, SPI_EEPROM_LENGTH),
            SaveChip::Flash(flash) => flash.load(file),
            _ => SaveFileFit::Unrecognised,
        }
    }

    /// Fills the save chip from its own bytes, without gaps. `None` if the RAM is word-wide.
    pub(crate) fn load_packed_battery(&mut self, bytes: &[u8]) -> Option<SaveFileFit> {
        match &mut self.save {
            SaveChip::Ram(ram) if ram.layout.battery => ram.load_packed(bytes),
            _ => Some(self.load_battery(bytes)),
        }
    }

    /// Whether what was loaded could be a packed save, which only a header would have shown.
    pub(crate) fn may_have_misread_battery(&self) -> bool {
        matches!(&self.save, SaveChip::Ram(ram) if ram.may_be_misread())
    }

    /// Rises whenever the game changes a byte of [`Self::battery_contents`].
    pub fn battery_write_count(&self) -> u64 {
        self.save.lasting_cells().map_or(0, Cells::changes)
    }
}
