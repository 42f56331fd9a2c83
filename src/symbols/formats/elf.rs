//! ELF files: the linker's symbol table, then DWARF on top of it.

use crate::console::address::Address;
use crate::symbols::{Function, Symbols, Variable, dwarf, names};
use object::read::elf::{ElfFile32, ProgramHeader};
use object::{
    Architecture, BigEndian, Object, ObjectSection, ObjectSymbol, SymbolKind, SymbolSection,
};
use std::sync::Arc;

/// A compressed section may claim any size.
const LARGEST_SECTION: u64 = 256 << 20;
/// In bytes.
const LONGEST_ADDRESS_LIST: usize = 1 << 20;
const MOST_ADDRESS_LISTS: usize = 32;

/// Returns the bytes that the file puts in the ROM, by address.
pub(super) fn read<'a>(
    bytes: &'a [u8],
    symbols: &mut Symbols,
) -> Result<Vec<(usize, &'a [u8])>, String> {
    let file = ElfFile32::<BigEndian>::parse(bytes).map_err(|error| {
        format!("this ELF is damaged, or not for the 68000 ({error}); link it again")
    })?;
    if file.architecture() != Architecture::M68k {
        return Err("this ELF is not for the 68000; name the one that the ROM was made from".into());
    }
    let mut source_file = None;
    for symbol in file.symbols() {
        let linked = String::from_utf8_lossy(symbol.name_bytes().unwrap_or_default());
        if symbol.kind() == SymbolKind::File {
            source_file =
                (!linked.is_empty() && !linked.starts_with('<')).then(|| Arc::from(&*linked));
        } else if !linked.is_empty()
            && !symbol.is_undefined()
            && symbol.kind() != SymbolKind::Section
        {
            add(&symbol, &linked, source_file.clone().filter(|_| symbol.is_local()), symbols);
        }
    }
    let section = |name: &str| {
        let data = file.section_by_name(name)?.compressed_data().ok()?;
        (data.uncompressed_size <= LARGEST_SECTION).then(|| data.decompress().ok())?
    };
    let is_listed = |header: &&object::elf::SectionHeader32<BigEndian>| {
        use object::read::elf::SectionHeader;
        header.sh_type(BigEndian) == object::elf::SHT_PROGBITS && header.sh_addr(BigEndian) == 0
    };
    for listed in file.sections().filter(|it| is_listed(&it.elf_section_header())) {
        if let (Ok(name), Ok(data)) = (listed.name(), listed.data())
            && !name.contains("debug")
            && name != ".text"
            && data.len() <= LONGEST_ADDRESS_LIST
            && symbols.address_lists.len() < MOST_ADDRESS_LISTS
        {
            let addresses =
                data.as_chunks().0.iter().map(|&it| Address::new(u32::from_be_bytes(it)));
            symbols.address_lists.insert(name.into(), addresses.collect());
        }
    }
    // Only a compiler for Linux speaks of the stack, and no distribution ships `m68k-elf`.
    let compilers = section(".comment").unwrap_or_default();
    let is_named = |maker: &str| memchr::memmem::find(&compilers, maker.as_bytes()).is_some();
    let mut kinds = file.elf_program_headers().iter().map(|segment| segment.p_type(BigEndian));
    symbols.is_of_linux_compiler = kinds.any(|kind| kind == object::elf::PT_GNU_STACK)
        || ["Debian", "Ubuntu", "Red Hat"].into_iter().any(is_named);
    let segments = file
        .elf_program_headers()
        .iter()
        .filter(|segment| segment.p_type(BigEndian) == object::elf::PT_LOAD);
    let segments: Vec<_> = segments
        .filter_map(|segment| {
            Some((segment.p_paddr(BigEndian), segment.data(BigEndian, bytes).ok()?))
        })
        .filter(|(start, bytes)| *start < super::ROM_END && !bytes.is_empty())
        .map(|(start, bytes)| (start as usize, bytes))
        .collect();
    if let Err(error) = dwarf::read(section, reset_vector(&segments), symbols) {
        symbols
            .warnings
            .push(format!("some of its DWARF is damaged ({error}) and was left out; build again"));
    }
    Ok(segments)
}

fn reset_vector(segments: &[(usize, &[u8])]) -> Option<Address> {
    let (_, vectors) = segments.iter().find(|(start, _)| *start == 0)?;
    Some(Address::new(u32::from_be_bytes(*vectors.get(4..)?.first_chunk()?)))
}

fn add<'a>(
    symbol: &impl ObjectSymbol<'a>,
    linked: &str,
    file: Option<Arc<str>>,
    symbols: &mut Symbols,
) {
    let value = symbol.address() as u32;
    let size = symbol.size() as u32;
    let address = Address::new(value);
    match symbol.kind() {
        SymbolKind::Text => {
            let (name, rewrite) = names::plain(linked);
            symbols.functions.push(Function {
                name: name.into(),
                start: address,
                size,
                rewrite,
                ..Function::default()
            });
        }
        SymbolKind::Data => {
            if address.in_work_ram().is_some() {
                symbols.ram_prefix = (value >> 24) as u8;
            }
            let name = names::plain(linked).0.into();
            let is_global = symbol.is_global() && !linked.contains(".lto_priv");
            symbols.variables.push(Variable {
                name,
                address,
                size,
                file,
                is_global,
                ..Variable::default()
            });
        }
        _ if symbol.section() == SymbolSection::Absolute => symbols.add_equate(linked, value),
        _ => symbols.add_linked(linked, value, symbol.is_global(), file),
    }
}
