//! Which chips a cartridge holds beside its ROM: from the table of known games, or else from the header.

use super::eeprom::EepromChip;
use super::eeprom_board::EepromWiring;
use super::flash::{FlashChip, FlashLayout, SECTOR_LENGTH};
use super::header::Header;
use super::mapper::Mapper;
use super::save_ram::{Lanes, SaveRamLayout, WINDOW};
use super::spi_eeprom::SPI_EEPROM_LENGTH;
use super::{CARTRIDGE_END, SAVE_START, long_at};
use serde::{Deserialize, Serialize};
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Save {
    None,
    Ram(SaveRamLayout),
    #[serde(untagged)]
    Eeprom(Eeprom),
}

/// A memory that needs no battery, and is written by commands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind")]
pub enum Eeprom {
    #[serde(rename = "eeprom")]
    I2c { chip: EepromChip, wiring: EepromWiring },
    #[serde(rename = "spi_eeprom")]
    Spi,
    #[serde(rename = "flash")]
    Flash(FlashLayout),
}

/// A save chip as the table of games gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum KnownSave {
    /// None but what the header declares, as that of a hack may.
    None,
    /// On the odd bytes if it starts at one, and otherwise word-wide.
    Ram {
        start: u32,
        end: u32,
    },
    Eeprom {
        chip: EepromChip,
        wiring: EepromWiring,
    },
    SpiEeprom,
    Flash(FlashLayout),
}

impl fmt::Display for Save {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => out.write_str("none"),
            Self::Ram(layout) => layout.fmt(out),
            Self::Eeprom(Eeprom::I2c { chip, .. }) => {
                write!(out, "serial EEPROM of {} bytes", chip.length())
            }
            Self::Eeprom(Eeprom::Spi) => write!(out, "SPI EEPROM of {SPI_EEPROM_LENGTH} bytes"),
            Self::Eeprom(Eeprom::Flash(FlashLayout { start, end, .. })) => {
                write!(out, "flash, 0x{start:06X}-0x{end:06X}")
            }
        }
    }
}

pub(super) fn mapper(header: &Header) -> Mapper {
    match header.facts.mapper {
        _ if header.asks_for_everdrive() => Mapper::Banked,
        Some(known) => known,
        None if header.size > CARTRIDGE_END as usize => Mapper::Banked,
        None => Mapper::None,
    }
}

/// A large ROM that says nothing of a mapper gets both, since a game uses only one of the two.
pub(super) fn is_flat(header: &Header) -> bool {
    header.size > CARTRIDGE_END as usize
        && header.facts.mapper.is_none()
        && !header.asks_for_everdrive()
}

pub(super) fn save(header: &Header, image: &[u8]) -> Save {
    let declared = declared_save(image);
    match (header.facts.save, declared) {
        // Hacks of Sega's EEPROM games swap the chip for RAM, and say so in the header.
        (Some(KnownSave::Eeprom { wiring: EepromWiring::Sega, .. }), Some(ram @ Save::Ram(_))) => {
            ram
        }
        (Some(KnownSave::Eeprom { chip, wiring }), _) => Save::Eeprom(Eeprom::I2c { chip, wiring }),
        (Some(KnownSave::Ram { start, end }), _) => battery_ram(start, end),
        (Some(KnownSave::SpiEeprom), _) => Save::Eeprom(Eeprom::Spi),
        (Some(KnownSave::Flash(layout)), _) => Save::Eeprom(Eeprom::Flash(layout)),
        (_, Some(declared)) => declared,
        (Some(KnownSave::None), None) => Save::None,
        (None, None) => undeclared_save(header, image),
    }
}

fn battery_ram(start: u32, end: u32) -> Save {
    let lanes = if start & 1 == 1 { Lanes::Odd } else { Lanes::Both };
    Save::Ram(SaveRamLayout { start, end, lanes, battery: true, declared: true })
}

fn undeclared_save(header: &Header, image: &[u8]) -> Save {
    let is_lock_on = header.mapper == Mapper::LockOn;
    // A lock-on dump holds a second cartridge, with its own header, in its upper half.
    match declared_save(image.get(SAVE_START as usize..).unwrap_or_default()) {
        Some(second) => second,
        // This is the size with Sonic 3, whose RAM the pair uses.
        None if is_lock_on && image.len() == CARTRIDGE_END as usize => {
            battery_ram(0x20_0001, 0x20_3FFF)
        }
        None if !is_lock_on && image.len() <= SAVE_START as usize => {
            Save::Ram(SaveRamLayout::UNDECLARED)
        }
        None => Save::None,
    }
}

fn declared_save(image: &[u8]) -> Option<Save> {
    declared_ram_or_eeprom(image).or_else(|| declared_flash(image))
}

/// SGDK's form of the field at 0x1B0: `FL`, two bytes, and the first and last address of the saves.
fn declared_flash(image: &[u8]) -> Option<Save> {
    const MOST_SECTORS: u32 = 8;
    let [b'F', b'L', ..] = image.get(0x1B0..0x1BC)? else { return None };
    let chip = FlashChip::S29gl064n;
    let start = long_at(image, 0x1B4) & !(SECTOR_LENGTH - 1);
    let end = long_at(image, 0x1B8) | (SECTOR_LENGTH - 1);
    (start < end && end < chip.length()).then(|| {
        let end = end.min(start + MOST_SECTORS * SECTOR_LENGTH - 1);
        Save::Eeprom(Eeprom::Flash(FlashLayout { chip, start, end }))
    })
}

/// The field at 0x1B0: `RA`, a type byte `1B1LL000` (battery, lanes), and the first and last address.
fn declared_ram_or_eeprom(image: &[u8]) -> Option<Save> {
    const LARGEST_RAM: u32 = 4 * WINDOW;
    let &[b'R', b'A', kind, ..] = image.get(0x1B0..0x1BC)? else { return None };
    let mut start = long_at(image, 0x1B4) & 0xFF_FFFF;
    let mut end = long_at(image, 0x1B8) & 0xFF_FFFF;
    if kind == 0xE8 || (start & !1 == SAVE_START && end & !1 == SAVE_START) {
        return Some(Save::Eeprom(Eeprom::I2c {
            chip: EepromChip::X24C01,
            wiring: EepromWiring::Sega,
        }));
    }
    if start == 0xFF_0000 {
        // It describes the console's own work RAM.
        return None;
    }
    if !(WINDOW..0x80_0000).contains(&start) {
        start = SAVE_START | start & 1;
        end = SAVE_START + WINDOW - 1;
    }
    if end < start || end - start >= LARGEST_RAM {
        end = start | (WINDOW - 1);
    }
    let well_formed = kind & 0xA7 == 0xA0;
    let lanes = match kind >> 3 & 3 {
        // The type outranks the address: SGDK declares odd bytes from an even one.
        0b11 if well_formed => Lanes::Odd,
        0b10 if well_formed => Lanes::Even,
        _ if start & 1 == 1 => Lanes::Odd,
        _ => Lanes::Both,
    };
    let battery = kind & 0x40 != 0 || !well_formed;
    Some(Save::Ram(SaveRamLayout { start, end, lanes, battery, declared: true }))
}
