//! Telling what a file is from its first bytes and its length.

use super::error::Refusal;
use super::layout::Layout;
use super::{MAX_ELF_LENGTH, RomFormat};
use crate::console::address::Address;
use crate::console::cartridge::{HEADER_END, MAX_ROM_LENGTH};
use crate::files::PatchFormat;

/// Enough to reach a Master System header behind a copier's, and two whole SMD blocks.
pub(super) const HEAD_LENGTH: u64 = 0x8200;

fn holds(bytes: &[u8], offset: usize, expected: &[u8]) -> bool {
    bytes.get(offset..).is_some_and(|rest| rest.starts_with(expected))
}

pub(super) fn is_zip(head: &[u8]) -> bool {
    [b"PK\x03\x04", b"PK\x05\x06", b"PK\x07\x08"].iter().any(|magic| head.starts_with(*magic))
}

pub(super) fn identify(head: &[u8], length: u64) -> Result<RomFormat, Refusal> {
    if head.is_empty() {
        return Err(Refusal::Empty);
    }
    if head.starts_with(b"\x7FELF") {
        return identify_elf(head, length);
    }
    if PatchFormat::of_contents(head).is_some() {
        return Err(Refusal::Patch);
    }
    refuse_by_magic(head)?;
    if is_text(head) {
        return Err(Refusal::Text);
    }
    if head.len() < HEADER_END {
        let is_program = |layout: &Layout| is_tiny_program(&layout.decode(head.to_vec()));
        let layout = [Layout::Plain, Layout::ByteSwapped].into_iter().find(is_program);
        return layout.map(RomFormat::Dump).ok_or(Refusal::TooShort(length));
    }
    let layout = identify_dump(head, length);
    let header_length = layout.as_ref().map_or(0, |layout| layout.header_length());
    if length > (MAX_ROM_LENGTH + header_length) as u64 {
        return Err(Refusal::RomTooLarge(length));
    }
    layout.map(RomFormat::Dump)
}

fn identify_elf(head: &[u8], length: u64) -> Result<RomFormat, Refusal> {
    const MACHINE_68000: [u8; 2] = [0, 4];
    match head.get(18..20) {
        _ if length > MAX_ELF_LENGTH => Err(Refusal::ElfTooLarge(length)),
        None => Err(Refusal::DamagedElf),
        Some(machine) if machine == MACHINE_68000 => Ok(RomFormat::Elf),
        Some(_) => Err(Refusal::ElfForOtherProcessor),
    }
}

fn refuse_by_magic(head: &[u8]) -> Result<(), Refusal> {
    const ARCHIVES: [(&[u8], &str); 5] = [
        (b"7z\xBC\xAF\x27\x1C", "7z"),
        (b"Rar!\x1A\x07", "RAR"),
        (b"\x1F\x8B\x08", "gzip"),
        (b"\xFD7zXZ\0", "xz"),
        (b"PK\x03\x04", "nested zip"),
    ];
    if let Some((_, name)) = ARCHIVES.iter().find(|(magic, _)| head.starts_with(magic)) {
        return Err(Refusal::OtherArchive(name));
    }
    // A raw sector has 16 bytes before its data. Both kinds of image have SEGA at 0x100 or so.
    let is_disc = |at| holds(head, at, b"SEGADISCSYSTEM") || holds(head, at, b"SEGABOOTDISC");
    if is_disc(0) || is_disc(16) || head.starts_with(b"MComprHD") {
        return Err(Refusal::OtherSystem("Sega CD (Mega-CD)"));
    }
    Ok(())
}

/// No vector table passes for text: the upper bytes of its addresses are zero.
fn is_text(head: &[u8]) -> bool {
    let start = &head[..head.len().min(HEADER_END)];
    let printable = |unit: u16| matches!(unit, 0x09..=0x0D | 0x1A | 0x1B | 0x20..=0xFFFE);
    let wide =
        |order: fn([u8; 2]) -> u16| start.as_chunks().0.iter().all(|&pair| printable(order(pair)));
    match start {
        [0xFF, 0xFE, ..] => wide(u16::from_le_bytes),
        [0xFE, 0xFF, ..] => wide(u16::from_be_bytes),
        [0xFF, ..] => false,
        // An SMD block of odd bytes can go far without a zero, so look at all that there is.
        _ => head.iter().all(|&byte| printable(byte.into())),
    }
}

fn identify_dump(head: &[u8], length: u64) -> Result<Layout, Refusal> {
    let readings = Layout::ALL.map(|layout| (layout, layout.decode(head.to_vec())));
    let whole = || readings.iter().filter(|(_, image)| image.len() >= HEADER_END);
    let signed = whole().find(|(_, image)| is_signed(image));
    if signed.is_none() && is_master_system(head) {
        return Err(Refusal::OtherSystem("Master System or Game Gear"));
    }
    let likeliest = || {
        // The last of equal scores wins, so go from the rarest layout to the commonest.
        let scored = whole().rev().filter_map(|it| Some((vector_table_score(&it.1, length)?, it)));
        scored.max_by_key(|(score, _)| *score).map(|(_, reading)| reading)
    };
    let (layout, image) = signed.or_else(likeliest).ok_or(Refusal::NotARom)?;
    refuse_32x(image)?;
    Ok(*layout)
}

pub(super) fn is_signed(image: &[u8]) -> bool {
    holds(image, 0x100, b"SEGA") || holds(image, 0x100, b" SEGA")
}

/// A size-coded demo has no room for a header. Its code follows the two vectors that a reset reads.
pub(super) fn is_tiny_program(image: &[u8]) -> bool {
    let [stack, entry, ..] = *image.as_chunks().0 else { return false };
    let [stack, entry] = [stack, entry].map(u32::from_be_bytes);
    let entry = Address::new(entry).get() as usize;
    let stack_works = stack & 1 == 0 && Address::new(stack.wrapping_sub(2)).in_work_ram().is_some();
    entry & 1 == 0 && entry + 2 <= image.len() && (is_signed(image) || stack_works && entry >= 8)
}

fn is_master_system(head: &[u8]) -> bool {
    let signed = |at| holds(head, at, b"TMR SEGA") || holds(head, at + 512, b"TMR SEGA");
    // Japanese cartridges lack the header. Most start with the Z80's DI, IM 1.
    [0x1FF0, 0x3FF0, 0x7FF0].into_iter().any(signed) || head.starts_with(&[0xF3, 0xED, 0x56])
}

/// Some 32X games call themselves Mega Drive ones, but all carry the add-on's start-up block.
pub(super) fn refuse_32x(image: &[u8]) -> Result<(), Refusal> {
    if holds(image, 0x100, b"SEGA 32X") || holds(image, 0x3C0, b"MARS CHECK MODE") {
        return Err(Refusal::OtherSystem("32X"));
    }
    Ok(())
}

/// How much the image starts like a 68000 program, or `None` if it could not be one.
pub(super) fn vector_table_score(image: &[u8], length: u64) -> Option<usize> {
    const RTS: [u8; 2] = [0x4E, 0x75];
    /// Masking interrupts, testing the pad registers, loading a pointer, jumping or calling.
    const USUAL_FIRST_OPCODES: [u16; 10] =
        [0x46FC, 0x007C, 0x4AB9, 0x4A79, 0x4FF9, 0x41F9, 0x2E7C, 0x4EF9, 0x4EB9, 0x6000];
    let mut vectors = image.get(..0x100)?.as_chunks().0.iter().map(|&it| u32::from_be_bytes(it));
    let stack = vectors.next()?;
    let entry = vectors.next()?;
    let in_rom = |address: u32| u64::from(address) < length.min(Address::MASK.into());
    let in_ram = |address: u32| {
        matches!(address >> 24, 0x00 | 0xE0 | 0xFF) && Address::new(address).in_work_ram().is_some()
    };
    if (stack | entry) & 1 != 0 || entry < 8 || !in_rom(entry) {
        return None;
    }
    let handlers = vectors.filter(|&at| at & 1 == 0 && (in_rom(at) || in_ram(at))).count();
    // The first push goes just below the stack pointer.
    let stack_works = in_ram(stack.wrapping_sub(2));
    let starts_as_usual =
        USUAL_FIRST_OPCODES.iter().any(|word| holds(image, entry as usize, &word.to_be_bytes()));
    let score = handlers + 32 * usize::from(stack_works) + 32 * usize::from(starts_as_usual);
    // Some tables read as well swapped as straight. Then the code decides: it has many an RTS.
    let returns = image.as_chunks().0.iter().take(0x4000).filter(|&&word| word == RTS).count();
    (score >= 48 && (stack_works || starts_as_usual)).then_some(score + returns.min(16))
}
