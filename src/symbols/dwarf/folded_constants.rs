//! Constants that the optimiser folded into the code. They have no address, but DWARF keeps their
//! values.

use super::entries::Entries;
use super::type_builder::TypeBuilder;
use crate::symbols::code_map::Lines;
use crate::symbols::encoding::Encoding;
use crate::symbols::names::file_name;
use crate::symbols::types::Kind;
use crate::symbols::{Constant, Symbols};
use std::collections::HashMap;

/// One way to name a constant. Several constants may share it.
pub(super) struct Spelling {
    name: String,
    constant: Constant,
    in_library: bool,
}

/// A file's constant is `name` and `file.c::name`. A function's is only `function::name`, since
/// DWARF does not tell it from a local.
pub(super) fn read(entries: &Entries, builder: &mut TypeBuilder, lines: &Lines) -> Vec<Spelling> {
    let mut spellings = Vec::new();
    for (index, entry) in entries.tagged(gimli::DW_TAG_variable) {
        let Some(value) = entry.number else { continue };
        let Some(name) = entries.qualified_name(index) else { continue };
        let declaration = entries.declaration(index);
        let file = lines.file(entries.units[entries.all[declaration].unit].file);
        let is_function = |&parent: &usize| entries.all[parent].tag() == gimli::DW_TAG_subprogram;
        let is_const = |of: usize| entries.all[of].tag() == gimli::DW_TAG_const_type;
        let names = match entries.ancestors(declaration).find(is_function) {
            None => vec![format!("{}::{name}", file_name(&file.path)), name],
            // A value that is given for one copy of a function may not hold in the others.
            Some(function)
                if index == declaration && entries.type_entry(index).is_some_and(is_const) =>
            {
                let owner = entries.qualified_name(function);
                owner.map(|owner| format!("{owner}::{name}")).into_iter().collect()
            }
            Some(_) => continue,
        };
        let constant = Constant { value, type_id: builder.type_of(index) };
        let in_library = file.in_library;
        spellings.extend(names.into_iter().map(|name| Spelling { name, constant, in_library }));
    }
    spellings
}

/// The game's constant hides a library's. A name that still has two values gets neither.
pub(super) fn add(spellings: Vec<Spelling>, symbols: &mut Symbols) {
    let mut by_name: HashMap<&str, Vec<&Spelling>> = HashMap::new();
    for spelling in &spellings {
        by_name.entry(&spelling.name).or_default().push(spelling);
    }
    for (name, mut meanings) in by_name {
        if meanings.iter().any(|meaning| !meaning.in_library) {
            meanings.retain(|meaning| !meaning.in_library);
        }
        let constant = meanings[0].constant;
        let is_readable = *symbols.types.kind(constant.type_id) != Kind::Float
            && Encoding::of(&symbols.types, constant.type_id, None).is_some();
        if is_readable && meanings.iter().all(|other| other.constant.value == constant.value) {
            symbols.constants.entry(name.into()).or_insert(constant);
        }
    }
}
