//! The map that GNU ld writes for `-Map`. It lists each object file's sections with their global
//! symbols:
//!
//! ```text
//! .text           0x00000000      0x24a
//!  .text.add_points
//!                 0x00000218       0x22 game.o
//!                 0x00000218                add_points
//!                 0x0000024a                _etext = .
//! ```
//!
//! A static is named only where `-ffunction-sections` or `-fdata-sections` gave it a section.

use super::{BANKED_ROM_END, prefixed_hex};
use crate::console::address::Address;
use crate::symbols::Symbols;

const HEADING: &str = "Linker script and memory map";
/// Longest first. What follows is the name of the section's one function or variable.
const OWN_SECTION_PREFIXES: [&str; 7] =
    [".text.startup.", ".text.unlikely.", ".text.hot.", ".text.", ".rodata.", ".data.", ".bss."];
/// These follow a prefix in sections that many things share.
const SHARED_SECTIONS: [&str; 7] = ["startup", "unlikely", "hot", "exit", "keepboot", "rel", "asm"];
const UNLOADED_SECTIONS: [&str; 5] = [".debug", ".comment", ".note", ".stab", ".gnu."];

/// What one object file puts in one section.
#[derive(Default)]
struct Piece<'a> {
    section: &'a str,
    start: u32,
    size: u32,
    globals: Vec<(u32, &'a str)>,
}

/// Returns false if the text is in another format.
pub(super) fn read(text: &str, symbols: &mut Symbols) -> bool {
    // Above the heading are the sections that were discarded.
    let Some((_, map)) = text.split_once(HEADING) else { return false };
    let mut piece = Piece::default();
    let mut long_name = None;
    for line in map.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let mut words: Vec<_> = line.split_whitespace().collect();
        // A long name has a line to itself.
        let section = match prefixed_hex(words[0]) {
            Some(_) => long_name.take(),
            None => Some(words.remove(0)),
        };
        let number = |index: usize| prefixed_hex(words.get(index)?);
        match (section, number(0), number(1)) {
            (_, None, _) => long_name = section.filter(|_| words.is_empty()),
            (Some(section), Some(start), Some(size)) => {
                // The total for an output section names no object file.
                let is_total = matches!(words[2..], [] | ["load", "address", _]);
                let section = if is_total { "" } else { section };
                add(
                    std::mem::replace(
                        &mut piece,
                        Piece { section, start, size, globals: Vec::new() },
                    ),
                    symbols,
                );
            }
            (_, Some(value), None) => match words[1..] {
                [name, "=", ref rest @ ..] => add_assignment(name, value, rest, symbols),
                ["PROVIDE", name, "=", ref rest @ ..] => {
                    add_assignment(name.trim_start_matches('('), value, rest, symbols);
                }
                [first, ..] if !first.starts_with(['(', '[']) && first != "ASSERT" => {
                    let name = line.split_once(words[0]).map_or(first, |(_, name)| name.trim());
                    // C++ names come demangled, with their parameters.
                    piece.globals.push((value, name.split('(').next().unwrap_or(name)));
                }
                _ => {}
            },
            _ => {}
        }
    }
    add(piece, symbols);
    true
}

/// `_bend = .` names a place, and `_sdata = SIZEOF (.data)` a number.
fn add_assignment(name: &str, value: u32, expression: &[&str], symbols: &mut Symbols) {
    match expression {
        _ if name == "." => {}
        ["." | ".)"] if Address::new(value).in_work_ram().is_some() => {
            symbols.add_linked(name, value, true, None);
        }
        _ => symbols.add_equate(name, value),
    }
}

fn own_name(section: &str) -> Option<&str> {
    let name = OWN_SECTION_PREFIXES.iter().find_map(|prefix| section.strip_prefix(prefix))?;
    let is_merged = name.starts_with("str1.") || name.starts_with("cst") || name.contains(".str1.");
    (!is_merged && !SHARED_SECTIONS.contains(&name)).then_some(name)
}

fn add(mut piece: Piece, symbols: &mut Symbols) {
    if UNLOADED_SECTIONS.iter().any(|name| piece.section.starts_with(name)) {
        return;
    }
    let own_name = own_name(piece.section).filter(|_| piece.size > 0);
    match (own_name, &piece.globals[..]) {
        (Some(name), []) => add_whole(name, &piece, false, symbols),
        (Some(name), &[(start, global)])
            if start == piece.start && (name == global || name.starts_with("_Z")) =>
        {
            add_whole(name, &piece, true, symbols);
        }
        _ => {
            piece.globals.sort_unstable();
            let end = piece.start.saturating_add(piece.size);
            for &(start, name) in &piece.globals {
                let later = piece.globals.partition_point(|global| global.0 <= start);
                let next = piece.globals.get(later).map_or(end, |next| next.0.min(end));
                add_global(name, start, next.saturating_sub(start), symbols);
            }
        }
    }
}

/// Adds the function or variable that fills a section.
fn add_whole(name: &str, piece: &Piece, is_global: bool, symbols: &mut Symbols) {
    let functions = symbols.functions.len();
    let variables = symbols.variables.len();
    symbols.add_linked(name, piece.start, is_global, None);
    if let Some(function) = symbols.functions.get_mut(functions) {
        function.size = piece.size;
        function.is_label = !piece.section.starts_with(".text");
    }
    if let Some(variable) = symbols.variables.get_mut(variables) {
        variable.size = piece.size;
    }
}

/// Unlisted statics may lie in the `room` up to the next global, so that is no variable's size, and
/// code there is only known to follow the name.
fn add_global(name: &str, start: u32, room: u32, symbols: &mut Symbols) {
    let address = Address::new(start);
    if address.get() >= BANKED_ROM_END && address.in_work_ram().is_none() {
        return symbols.add_equate(name, start);
    }
    let functions = symbols.functions.len();
    symbols.add_linked(name, start, true, None);
    if let Some(function) = symbols.functions.get_mut(functions) {
        function.size = room;
        function.is_label = true;
    }
}
