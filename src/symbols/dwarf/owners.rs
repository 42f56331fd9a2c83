//! Tells the game's source files from those of its libraries, by where they lie.

use super::entries::{Entries, Unit};
use crate::console::address::Address;
use crate::symbols::Symbols;
use crate::symbols::code_map::without_dots;

pub(super) fn mark_libraries(entries: &Entries, reset: Option<Address>, symbols: &mut Symbols) {
    symbols.lines.finish();
    let unit = main_unit(entries, reset, symbols);
    let folders = unit.map_or(Vec::new(), |unit| home_folders(unit, symbols));
    symbols.lines.set_owners(unit.map(|unit| unit.file), |path| {
        let path = path.to_lowercase();
        folders.iter().any(|folder| is_under(folder, &path))
    });
}

/// The unit that defines `main`. Assembly has lines and no functions, so if the code that starts
/// the game has a line, it is the first unit: games are linked before their libraries.
fn main_unit<'a>(
    entries: &'a Entries,
    reset: Option<Address>,
    symbols: &Symbols,
) -> Option<&'a Unit> {
    let defined = entries
        .tagged(gimli::DW_TAG_subprogram)
        .find(|(_, entry)| entry.name == Some("main") && !entry.is_declaration);
    if let Some((_, main)) = defined {
        return entries.units.get(main.unit);
    }
    let linked = symbols.functions.iter().find(|function| &*function.name == "main");
    let start = linked.map(|main| main.start).or(reset);
    entries.units.first().filter(|_| start.is_none_or(|start| symbols.lines.at(start).is_some()))
}

/// The folders in which a unit's source was kept and compiled, in lower case.
fn home_folders(unit: &Unit, symbols: &Symbols) -> Vec<String> {
    let path = symbols.lines.file(unit.file).path.to_lowercase();
    let kept_in = path.rsplit_once('/').map_or("", |(folder, _)| folder);
    let built_in = match &*unit.folder {
        // GCC 6 records no folder when it is given a whole path.
        "" if is_absolute(&path) => kept_in
            .strip_suffix("/src")
            .filter(|above| above.contains('/'))
            .unwrap_or(kept_in)
            .into(),
        folder => without_dots(&folder.replace('\\', "/").to_lowercase()),
    };
    vec![built_in, kept_in.into()]
}

fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || path.as_bytes().get(1) == Some(&b':')
}

/// An empty folder is the one from which relative paths start, or the root.
fn is_under(folder: &str, path: &str) -> bool {
    match folder {
        "" => !is_absolute(path) && !path.starts_with("../") || path.rfind('/') == Some(0),
        _ => path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/')),
    }
}
