//! Applying a patch to a ROM as its owner has it. The patch may have been made for the plain image,
//! for the file with its own order of bytes, or for either cartridge of a pair that is locked on.

use super::bps::Bps;
use super::ips::Ips;
use super::{PatchFormat, Refusal};
use crate::console::cartridge::{MAX_ROM_LENGTH, Rom};
use crate::files::{LoadedRom, Slot};
use crate::text_file;
use anyhow::{Result, anyhow};
use std::path::Path;

/// A patch may spell out the whole of the largest ROM.
const LARGEST_FILE: u64 = 40 << 20;
/// The two vectors that a reset reads.
const SHORTEST_ROM: usize = 8;
/// Fewer may come from a patch that was written by hand.
const FEWEST_TELLING_ENDS: usize = 4;

pub(super) struct Patched {
    pub rom: Rom,
    /// It was an IPS patch, and is guessed to be for the file and not for the plain image.
    pub is_guessed_for_file: bool,
}

pub(super) fn apply(path: &Path, slot: &Slot) -> Result<Patched> {
    let name = path.display();
    let file = text_file::read_bytes(path, LARGEST_FILE)
        .map_err(|cause| anyhow!("{name}: cannot read this patch: {cause}; check the path"))?;
    let (image, is_guessed_for_file) =
        patched_image(&file, slot).map_err(|refusal| anyhow!("{name}: {refusal}"))?;
    let own_name = path.file_name().unwrap_or_default().to_string_lossy();
    Ok(Patched { rom: slot.rom.patched(image, &own_name), is_guessed_for_file })
}

pub(super) fn patched_image(file: &[u8], slot: &Slot) -> Result<(Vec<u8>, bool), Refusal> {
    let (image, is_guess) = match PatchFormat::of_contents(file) {
        Some(PatchFormat::Ips) => by_likelihood(&Ips::parse(file)?, slot),
        Some(PatchFormat::Bps) => (by_checksum(&Bps::parse(file)?, slot)?, false),
        None => return Err(refusal_of_other(file)),
    };
    match image.len() {
        ..SHORTEST_ROM => Err(Refusal::TooShort(image.len())),
        SHORTEST_ROM..=MAX_ROM_LENGTH => Ok((image, is_guess)),
        _ => Err(Refusal::TooLarge),
    }
}

fn refusal_of_other(file: &[u8]) -> Refusal {
    const OTHER_TOOL: &str = "apply it with another tool";
    match file {
        [] => Refusal::Damaged("the file is empty"),
        [b'P', b'K', 3, 4, ..] | [b'7', b'z', 0xBC, ..] | [b'R', b'a', b'r', b'!', ..] => {
            Refusal::OtherFormat("an archive", "unpack the patch first")
        }
        [b'U', b'P', b'S', b'1', ..] => Refusal::OtherFormat("a UPS patch", OTHER_TOOL),
        [0xD6, 0xC3, 0xC4, ..] => Refusal::OtherFormat("an xdelta patch", OTHER_TOOL),
        _ => Refusal::NotAPatch,
    }
}

fn by_checksum(patch: &Bps, slot: &Slot) -> Result<Vec<u8>, Refusal> {
    let of_one = |loaded: &LoadedRom| {
        let of_file = loaded.stored.iter().map(|it| Ok(it.layout.decode(patch.apply(&it.bytes)?)));
        best([patch.apply(loaded.rom.without_padding())].into_iter().chain(of_file))
    };
    let Some(second) = &slot.second else { return of_one(&slot.first) };
    let joined = |first: &Rom, second: &Rom| {
        Slot::joined_image(first, second).ok_or(Refusal::NoLongerLocksOn)
    };
    let of_first = of_one(&slot.first)
        .and_then(|image| joined(&slot.first.rom.patched(image, ""), &second.rom));
    let of_second = of_one(second).and_then(|image| joined(&slot.first.rom, &Rom::new(image)));
    best([patch.apply(slot.rom.without_padding()), of_first, of_second].into_iter())
}

/// The first attempt that met a ROM which the patch knows, or else the first of all.
fn best(attempts: impl Iterator<Item = Result<Vec<u8>, Refusal>>) -> Result<Vec<u8>, Refusal> {
    let best = attempts.min_by_key(|it| matches!(it, Err(Refusal::WrongBase { .. })));
    best.expect("the plain image is always tried")
}

/// Nearly all patches are for the plain image, so only evidence makes one count as for the file.
fn by_likelihood(patch: &Ips, slot: &Slot) -> (Vec<u8>, bool) {
    let source = slot.rom.without_padding();
    let plain = patch.apply(source);
    let Some(stored) = slot.first.stored.as_ref().filter(|_| slot.second.is_none()) else {
        return (plain, false);
    };
    let of_file = stored.layout.decode(patch.apply(&stored.bytes));
    let signs = |image: &[u8]| {
        let rom = Rom::new(image.into());
        let header = rom.header();
        let sums_up = header.checksum == header.computed_checksum || header.has_sgdk_checksum;
        let is_mended = sums_up && header.checksum != slot.rom.header().checksum;
        (header.system.contains("SEGA"), is_mended)
    };
    let fits_only_file = patch.needless_ends(&stored.bytes) == 0
        && patch.needless_ends(source) >= FEWEST_TELLING_ENDS;
    match (signs(&of_file), fits_only_file) > (signs(&plain), false) {
        true => (of_file, true),
        false => (plain, false),
    }
}
