//! The tables that types give without a profile: each variable in RAM that is a struct, an array
//! of structs, or a pointer or array of pointers to structs, and each such array inside a struct.

use super::TableDefinition;
use crate::symbols::expression::Expression;
use crate::symbols::expression::rows::{Extent, Shape, Walk};
use crate::symbols::types::{Field, Types};
use crate::symbols::{Symbols, Variable};
use std::cmp::Reverse;
use std::collections::HashSet;

/// How far into structs arrays are looked for, and among how many fields of one variable.
const DEEPEST_STRUCT: usize = 6;
const MOST_FIELDS: usize = 4096;

/// The likeliest actors first, and otherwise in order of name. A name is an expression for its
/// table: a variable whose name is `taken`, or means another variable, goes by its qualified name.
pub(crate) fn tables(
    symbols: &Symbols,
    types: &Types,
    taken: &dyn Fn(&str) -> bool,
) -> Vec<TableDefinition> {
    let mut tables = Vec::new();
    let mut names = HashSet::new();
    let is_typed_ram = |variable: &&Variable| {
        variable.type_id.is_some() && variable.address.in_work_ram().is_some()
    };
    for variable in symbols.variables().iter().filter(is_typed_ram) {
        let source = Expression::of_variable(types, variable);
        if definition("", types, &source).is_none() {
            continue;
        }
        let is_plain = symbols.means_only(&variable.name, variable);
        let mut name = if is_plain && !taken(&variable.name) {
            variable.name.to_string()
        } else {
            variable.qualified_name()
        };
        if !names.insert(name.clone()) {
            name = format!("{name} at {}", variable.address);
        }
        let first = tables.len();
        tables.extend(definition(&name, types, &source));
        add_inner_arrays(&name, types, &source, 0, &mut { MOST_FIELDS }, &mut tables);
        tables[first..].iter_mut().for_each(|table| table.is_folded = variable.in_library);
    }
    tables.sort_by_cached_key(|table| {
        (Reverse(likeness_to_actors(table)), table.name.to_lowercase())
    });
    tables
}

/// Actors come in arrays, have a position, and have more to them than scenery does.
fn likeness_to_actors(table: &TableDefinition) -> usize {
    const POSITIONS: [&str; 6] = ["x", "pos", "posx", "xpos", "position", "positionx"];
    let is_position =
        |field: &Field| POSITIONS.contains(&&*field.name.to_lowercase().replace('_', ""));
    let is_array = matches!(&table.shape.rows.walk, Walk::Array { extent: Extent::Count(count), .. }
        if count.constant().is_some_and(|count| count.integer() > 1));
    if is_array && table.fields.iter().any(is_position) { table.fields.len() } else { 0 }
}

fn definition(name: &str, types: &Types, source: &Expression) -> Option<TableDefinition> {
    let shape =
        Shape::over(types, source).filter(|shape| types.fields(shape.row.type_id).is_some())?;
    Some(TableDefinition {
        dimensions: dimensions(types, source),
        ..TableDefinition::new(name, types, shape)
    })
}

pub(in crate::engine) fn dimensions(types: &Types, array: &Expression) -> Vec<u32> {
    Some(types.dimensions(array.type_id()).0)
        .filter(|lengths| lengths.len() > 1)
        .unwrap_or_default()
}

fn add_inner_arrays(
    path: &str,
    types: &Types,
    outer: &Expression,
    depth: usize,
    budget: &mut usize,
    tables: &mut Vec<TableDefinition>,
) {
    let (owner, separator) = match outer.type_id().pointee() {
        Some(pointee) if depth == 0 => (pointee, "->"),
        _ => (outer.type_id(), "."),
    };
    for field in types.fields(owner).unwrap_or_default() {
        if *budget == 0 || depth == DEEPEST_STRUCT {
            return;
        }
        *budget -= 1;
        let name = format!("{path}{separator}{}", field.name);
        let inner = outer.field(types, field);
        if types.dimensions(field.type_id).0.is_empty() {
            add_inner_arrays(&name, types, &inner, depth + 1, budget, tables);
        } else if types.size(field.type_id) > 0 {
            tables.extend(definition(&name, types, &inner));
        }
    }
}
