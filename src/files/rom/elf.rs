//! The ROM image inside a linked ELF: its loadable segments, at their load addresses.

use super::error::Refusal;
use super::identify::{is_signed, is_tiny_program, refuse_32x, vector_table_score};
use crate::console::cartridge::{HEADER_END, MAX_ROM_LENGTH};
use object::BigEndian;
use object::elf::{FileHeader32, PT_LOAD};
use object::read::elf::{FileHeader, ProgramHeader};

pub(super) fn rom_image(file: &[u8]) -> Result<Vec<u8>, Refusal> {
    let segments = rom_segments(file).ok_or(Refusal::DamagedElf)?;
    if !segments.iter().any(|(address, _)| *address == 0) {
        return Err(Refusal::ElfWithoutRom);
    }
    let ends = segments.iter().map(|(address, bytes)| u64::from(*address) + bytes.len() as u64);
    let length = ends.max().unwrap_or(0);
    // Segments that overlap could make for gigabytes of copying within a small image.
    let size = length.max(segments.iter().map(|(_, bytes)| bytes.len() as u64).sum());
    if size > MAX_ROM_LENGTH as u64 {
        return Err(Refusal::RomTooLarge(size));
    }
    let mut image = vec![0; length as usize];
    for (address, bytes) in segments {
        image[address as usize..][..bytes.len()].copy_from_slice(bytes);
    }
    let is_program = if image.len() < HEADER_END {
        is_tiny_program(&image)
    } else {
        is_signed(&image) || vector_table_score(&image, length).is_some()
    };
    if !is_program {
        return Err(Refusal::ElfWithoutRom);
    }
    refuse_32x(&image)?;
    Ok(image)
}

fn rom_segments(file: &[u8]) -> Option<Vec<(u32, &[u8])>> {
    let header = FileHeader32::<BigEndian>::parse(file).ok()?;
    let mut segments = Vec::new();
    for segment in header.program_headers(BigEndian, file).ok()? {
        let address = segment.p_paddr(BigEndian);
        let loads_into_ram = matches!(address, 0xFF_0000..=0xFF_FFFF | 0xE000_0000..)
            && address == segment.p_vaddr(BigEndian);
        let has_bytes = segment.p_type(BigEndian) == PT_LOAD && segment.p_filesz(BigEndian) != 0;
        if has_bytes && !loads_into_ram {
            segments.push((address, segment.data(BigEndian, file).ok()?));
        }
    }
    Some(segments)
}
