//! Which chips a cartridge holds beside its ROM: from the header, or from the serial number where
//! the header is known not to tell.

use super::eeprom::EepromChip;
use super::eeprom_board::EepromWiring;
use super::header::Header;
use super::save_ram::{Lanes, SaveRamLayout, WINDOW};
use super::{CARTRIDGE_END, SAVE_START, word_at};
use serde::{Deserialize, Serialize};
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mapper {
    None,
    /// Sega's 315-5779: eight slots of 512 KiB, of which the upper seven show any bank.
    Banked,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Save {
    None,
    Ram(SaveRamLayout),
    Eeprom { chip: EepromChip, wiring: EepromWiring },
}

impl fmt::Display for Mapper {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::None => "none",
            Self::Banked => "Sega, banks of 512 KiB",
        })
    }
}

impl fmt::Display for Save {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => out.write_str("none"),
            Self::Ram(layout) => layout.fmt(out),
            Self::Eeprom { chip, .. } => write!(out, "serial EEPROM of {} bytes", chip.length()),
        }
    }
}

pub(super) fn mapper(header: &Header) -> Mapper {
    let asked_for = header.system.starts_with("SEGA SSF");
    if asked_for || header.size > CARTRIDGE_END as usize { Mapper::Banked } else { Mapper::None }
}

pub(super) fn save(header: &Header, image: &[u8]) -> Save {
    const PUGGSY: &str = "T-113016";
    const PSY_O_BLADE: &str = "T-26013";
    let declared = declared_save(image);
    if let Some((wiring, chip)) = known_eeprom(header, image) {
        // Hacks of Sega's EEPROM games swap the chip for RAM, and say so in the header.
        let patched = wiring == EepromWiring::Sega && matches!(declared, Some(Save::Ram(_)));
        if !patched {
            return Save::Eeprom { chip, wiring };
        }
    }
    let undeclared = Save::Ram(SaveRamLayout::UNDECLARED);
    match declared {
        // Its header is wrong.
        _ if header.serial.contains(PSY_O_BLADE) => undeclared,
        Some(save) => save,
        // It takes working RAM as the sign of a copier.
        None if header.serial.contains(PUGGSY) => Save::None,
        None if image.len() <= SAVE_START as usize => undeclared,
        // A lock-on dump holds a second cartridge, with its own header, in its upper half.
        None => declared_save(&image[SAVE_START as usize..]).unwrap_or(Save::None),
    }
}

fn long_at(image: &[u8], offset: usize) -> u32 {
    u32::from(word_at(image, offset)) << 16 | u32::from(word_at(image, offset + 2))
}

/// The field at 0x1B0: `RA`, a type byte `1B1LL000` (battery, lanes), and the first and last address.
fn declared_save(image: &[u8]) -> Option<Save> {
    const LARGEST_RAM: u32 = 4 * WINDOW;
    let &[b'R', b'A', kind, ..] = image.get(0x1B0..0x1BC)? else { return None };
    let mut start = long_at(image, 0x1B4) & 0xFF_FFFF;
    let mut end = long_at(image, 0x1B8) & 0xFF_FFFF;
    if kind == 0xE8 || (start & !1 == SAVE_START && end & !1 == SAVE_START) {
        return Some(Save::Eeprom { chip: EepromChip::X24C01, wiring: EepromWiring::Sega });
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

/// The boards that Eke-Eke's "Serial EEPROMs in Sega Genesis / Mega Drive cartridges" and Genesis
/// Plus GX have catalogued.
fn known_eeprom(header: &Header, image: &[u8]) -> Option<(EepromWiring, EepromChip)> {
    use EepromChip::*;
    use EepromWiring::*;
    const SEGA_SERIALS: &[&str] = &[
        "00001211", "00004076", "00054503", "G-4060", "G-4524", "G-5538", "MK-1215", "MK-1228",
        "PR-1993", "T-12046", "T-12053",
    ];
    const BOARDS: &[(EepromWiring, EepromChip, &[&str])] = &[
        (Sega, X24C01, SEGA_SERIALS),
        (ElectronicArts, X24C01, &["T-50176", "T-50396", "T-50446", "T-50516", "T-50606"]),
        (EarlyAcclaim, X24C02, &["T-081326", "T-81033"]),
        (LateAcclaim, C02, &["T-081276"]),
        (LateAcclaim, C04, &["T-81406"]),
        (LateAcclaim, C16, &["T-081586"]),
        (LateAcclaim, C65, &["T-81476", "T-81576"]),
        (Codemasters, C08, &["T-120106"]),
        (Codemasters, C16, &["T-120096"]),
        (Codemasters, C65, &["T-120146"]),
    ];
    // Two Micro Machines games have no serial number. Their first four bytes spell this.
    match header.checksum {
        0x168B if image.starts_with(b"DNLD") => Some((Codemasters, C08)),
        0x165E if image.starts_with(b"DNLD") => Some((Codemasters, C16)),
        _ => BOARDS
            .iter()
            .find(|(.., serials)| serials.iter().any(|serial| header.serial.contains(serial)))
            .map(|&(wiring, chip, _)| (wiring, chip)),
    }
}
