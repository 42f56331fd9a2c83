//! Turns what the linker wrote into a ROM.

use object::read::elf::ElfFile32;
use object::{Endianness, Object, ObjectSection, ObjectSymbol, SymbolKind};
use std::collections::{BTreeMap, BTreeSet};

const HEADER_END: usize = 0x200;
const CHECKSUM: usize = 0x18E;
const ROM_END: usize = 0x1A4;

pub(crate) struct Linked {
    pub(crate) rom: Vec<u8>,
    pub(crate) elf: Vec<u8>,
    pub(crate) rom_used: usize,
    pub(crate) ram_used: usize,
    pub(crate) functions: BTreeSet<String>,
    /// The bytes of each variable. Of statics that share a name, the largest.
    pub(crate) sizes: BTreeMap<String, usize>,
    /// The sections that list any marks, where events note their scope and their conditions' outcomes.
    pub(crate) marks: BTreeSet<&'static str>,
}

pub(super) fn read_elf(mut elf: Vec<u8>) -> object::Result<Linked> {
    let file = ElfFile32::<Endianness>::parse(&*elf)?;
    let mut rom = Vec::new();
    for section in
        [".text", ".rodata", ".data"].into_iter().filter_map(|name| file.section_by_name(name))
    {
        // The first values of variables follow the rest directly.
        if section.name()? != ".data" {
            rom.resize(section.address() as usize, 0);
        }
        rom.extend(section.data()?);
    }
    let in_ram = [".data", ".bss"].into_iter().filter_map(|name| file.section_by_name(name));
    let ram_used = in_ram.map(|section| section.size() as usize).sum();
    let functions = file.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text);
    let functions = functions.filter_map(|symbol| symbol.name().ok().map(str::to_owned)).collect();
    let mut sizes = BTreeMap::new();
    for symbol in file.symbols().filter(|symbol| symbol.kind() == SymbolKind::Data) {
        let size = sizes.entry(symbol.name()?.to_owned()).or_default();
        *size = (symbol.size() as usize).max(*size);
    }
    let is_filled =
        |name: &&str| file.section_by_name(&format!(".{name}")).is_some_and(|it| it.size() > 0);
    let marks = ["marks", "held", "failed"].into_iter().filter(is_filled).collect();
    let text_offset = file
        .section_by_name(".text")
        .and_then(|text| text.file_range())
        .map_or(0, |range| range.0 as usize);

    // Some flash cartridges and emulators refuse a ROM that is small or of an odd size.
    let rom_used = rom.len();
    rom.resize(rom_used.max(HEADER_END).next_multiple_of(0x8000), 0);
    let checksum = rom[HEADER_END..]
        .as_chunks()
        .0
        .iter()
        .fold(0_u16, |sum, &word| sum.wrapping_add(u16::from_be_bytes(word)));
    let last = rom.len() as u32 - 1;
    for image in [&mut rom[..], &mut elf[text_offset..]] {
        image[CHECKSUM..][..2].copy_from_slice(&checksum.to_be_bytes());
        image[ROM_END..][..4].copy_from_slice(&last.to_be_bytes());
    }
    Ok(Linked { rom, elf, rom_used, ram_used, functions, sizes, marks })
}
