//! The game's globals and statics in work RAM: which there are, whose they are, and what they hold.

mod item;
mod outline;
mod reading;
#[cfg(test)]
mod tests;

pub(crate) use item::Item;
pub(crate) use outline::{Grid, Line, outline};
pub(crate) use reading::{RamCopy, Reading};

use crate::console::Space;
use crate::symbols::expression::{Expression, Scope};
use crate::symbols::machine::{Location, RomOnly};
use crate::symbols::types::{TypeId, Types};
use crate::symbols::value::Place;
use crate::symbols::{LONGEST_UNSIZED, Variable};
use std::sync::Arc;

const WORK_RAM_BYTES: u32 = 0x1_0000;
/// How far into structs a search looks, and among how many fields of one variable.
const DEEPEST_SEARCH: usize = 6;
const MOST_SEARCHED_FIELDS: usize = 4096;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Global {
    pub item: Item,
    /// The source file that defines it.
    pub file: Option<Arc<str>>,
    /// It belongs to the game's library, or seems to, so views fold it away.
    pub is_folded: bool,
}

/// Those of the symbols and of the profile: the game's own first, and otherwise in order of name.
pub(crate) fn list(scope: &Scope) -> Vec<Global> {
    let symbols = &*scope.symbols;
    let types = &scope.types;
    let in_ram: Vec<_> =
        symbols.variables().iter().filter(|it| it.address.in_work_ram().is_some()).collect();
    // In a release build, only what the game's source declares has a type.
    let own_are_typed = in_ram.iter().any(|it| it.type_id.is_some() && !it.in_library);
    let own_have_sizes = in_ram.iter().any(|it| it.size > 0);
    let global = |variable: &&Variable| Global {
        item: Item::new(
            symbols.unique_name(variable, &|_| false),
            place_of(variable, &in_ram, types),
            types,
        ),
        file: variable.file.clone(),
        is_folded: variable.in_library
            || variable.type_id.is_none()
                && (own_are_typed || own_have_sizes && variable.size == 0),
    };
    let mut globals: Vec<_> = in_ram.iter().map(global).collect();
    add_those_of_profile(scope, &mut globals);
    globals.sort_by_cached_key(|global| (global.is_folded, global.item.name.to_lowercase()));
    globals
}

/// The gap to the next name may hold padding, so it gives bytes and never a number.
fn place_of(variable: &Variable, by_address: &[&Variable], types: &Types) -> Place {
    let type_id = Expression::of_variable(types, variable).type_id();
    let typed = Place::new(types, Location::main(variable.address), type_id, None);
    if typed.size > 0 {
        return typed;
    }
    let next = by_address.get(by_address.partition_point(|it| it.address <= variable.address));
    let gap = next.map_or(u32::MAX, |next| next.address.get() - variable.address.get());
    let size = if variable.size > 0 { variable.size } else { gap.min(LONGEST_UNSIZED) };
    let room = WORK_RAM_BYTES - variable.address.get() % WORK_RAM_BYTES;
    Place { size: size.min(room), type_id: TypeId::VOID, ..typed }
}

/// The profile's variables that have a fixed place. Each hides the symbol of its name.
fn add_those_of_profile(scope: &Scope, globals: &mut Vec<Global>) {
    let is_in_ram = |place: &Place| {
        place.location.space == Space::Bus && place.location.address.in_work_ram().is_some()
    };
    for (name, expression) in scope.names_of_profile().filter(|it| !it.0.starts_with('$')) {
        let Some(place) = expression.place(scope, &RomOnly(&[])).ok().flatten().filter(is_in_ram)
        else {
            continue;
        };
        let item = Item::new(name.into(), place, &scope.types);
        match globals.iter_mut().find(|global| global.item.name == name) {
            // A built-in profile repeats some of a library's names, for ROMs without symbols.
            Some(symbol) if symbol.item.holds_same_number_as(&item, &scope.types) => {}
            Some(symbol) => (symbol.item, symbol.is_folded) = (item, false),
            None => globals.push(Global {
                item,
                file: None,
                is_folded: scope.library_names.contains(name),
            }),
        }
    }
}

/// The globals whose names hold every word, in any case. Where a struct's name does not, those of
/// its fields that do take its place.
pub(crate) fn search(globals: &[Global], words: &str, types: &Types) -> Vec<Global> {
    let words = words.to_lowercase();
    let is_wanted = |item: &Item| {
        let name = item.name.to_lowercase();
        words.split_whitespace().all(|word| name.contains(word))
    };
    let mut found = Vec::new();
    for global in globals {
        let mut waiting = vec![(global.item.clone(), 0)];
        for _ in 0..MOST_SEARCHED_FIELDS {
            let Some((item, depth)) = waiting.pop() else { break };
            if is_wanted(&item) {
                found.push(Global { item, file: global.file.clone(), is_folded: global.is_folded });
            } else if depth < DEEPEST_SEARCH {
                waiting.extend(item.fields(types).into_iter().rev().map(|it| (it, depth + 1)));
            }
        }
    }
    found
}
