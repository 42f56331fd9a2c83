//! Plugging a second cartridge into Sonic & Knuckles. The result is the image that a combined dump
//! of the two would be, so states and recordings tell one pair from another by its CRC.

use super::error::Refusal;
use super::identify::is_signed;
use super::{RomError, load_rom};
use crate::console::cartridge::{LOCK_ON_PATCH_LENGTH, Mapper, Rom};
use std::path::Path;

/// Each cartridge has half of the addresses.
const HALF: usize = 2 << 20;
const PATCH_LENGTH: usize = LOCK_ON_PATCH_LENGTH as usize;
const SONIC_2_LENGTH: usize = 1 << 20;
const SONIC_2_SERIAL: &str = "00001051";

/// `name` stands for `base` in an error.
pub(crate) fn lock_on(base: &Rom, name: &str, second: &Path) -> Result<Rom, RomError> {
    join(base, &load_rom(second)?.rom).map_err(|refusal| RomError::new(name, refusal))
}

fn join(base: &Rom, second: &Rom) -> Result<Rom, Refusal> {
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
    Ok(Rom::new(image))
}
