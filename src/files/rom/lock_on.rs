//! Plugging a second cartridge into Sonic & Knuckles. The result is the image that a combined dump
//! of the two would be, so states and recordings tell one pair from another by its CRC.

use super::error::Refusal;
use super::identify::is_signed;
use super::{LoadedRom, RomError, load_rom};
use crate::console::cartridge::{LOCK_ON_PATCH_LENGTH, Mapper, Rom};
use std::path::Path;

/// Each cartridge has half of the addresses.
const HALF: usize = 2 << 20;
const PATCH_LENGTH: usize = LOCK_ON_PATCH_LENGTH as usize;
const SONIC_2_LENGTH: usize = 1 << 20;
const SONIC_2_SERIAL: &str = "00001051";

/// What is in the console's slot: a cartridge, and perhaps a second on top of it.
pub(crate) struct Slot {
    pub first: LoadedRom,
    pub(in crate::files) second: Option<LoadedRom>,
    /// Of both together.
    pub rom: Rom,
}

impl Slot {
    /// `name` stands for `first` in an error.
    pub fn new(first: LoadedRom, name: &str, second: Option<&Path>) -> Result<Self, RomError> {
        let second = second.map(load_rom).transpose()?;
        let rom = match &second {
            Some(second) => Rom::new(
                join(&first.rom, &second.rom).map_err(|refusal| RomError::new(name, refusal))?,
            ),
            None => first.rom.clone(),
        };
        Ok(Self { first, second, rom })
    }

    pub(in crate::files) fn joined_image(first: &Rom, second: &Rom) -> Option<Vec<u8>> {
        join(first, second).ok()
    }
}

fn join(base: &Rom, second: &Rom) -> Result<Vec<u8>, Refusal> {
    if base.header().mapper != Mapper::LockOn {
        return Err(Refusal::NoLockOnSlot);
    }
    let (own, rest) = base.bytes().split_at(base.bytes().len().min(HALF));
    let mut image = own.to_vec();
    image.resize(HALF, 0xFF);
    // The slot passes on the upper addresses, at which a small cartridge repeats.
    let bytes = second.bytes();
    image.extend(if bytes.len() > HALF { &bytes[HALF..bytes.len().min(2 * HALF)] } else { bytes });
    if second.header().serial.contains(SONIC_2_SERIAL) && bytes.len() == SONIC_2_LENGTH {
        let is_only_patch = rest.len() == PATCH_LENGTH && !is_signed(rest);
        if !is_only_patch && rest.len() != SONIC_2_LENGTH + PATCH_LENGTH {
            return Err(Refusal::NoLockOnPatch);
        }
        image.extend(&rest[rest.len() - PATCH_LENGTH..]);
    }
    Ok(image)
}
