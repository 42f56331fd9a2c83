//! The variables that each function's code declares, with their blocks and locations.

use super::entries::{Entries, Entry};
use super::type_builder::TypeBuilder;
use crate::symbols::locals::{Body, Declared, LocationList};
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

fn locations(entry: &Entry) -> LocationList {
    entry.locations.iter().map(|(range, bytes)| (range.clone(), (*bytes).into())).collect()
}

/// `inlined` gives the number of each inlined call, by its entry.
pub(super) fn read(
    entries: &Entries,
    builder: &mut TypeBuilder,
    inlined: &HashMap<usize, u32>,
) -> Vec<Body> {
    let mut bodies = Vec::new();
    for (index, entry) in entries.tagged(gimli::DW_TAG_subprogram) {
        if !entry.ranges.is_empty() {
            let mut reader = Reader { entries, builder, inlined, variables: Vec::new() };
            reader.read_block(index, None, entry.ranges.as_slice().into());
            let ranges = entry.ranges.clone();
            let frame_base = locations(entry);
            bodies.push(Body { ranges, frame_base, variables: reader.variables });
        }
    }
    bodies
}

struct Reader<'a, 'e> {
    entries: &'a Entries<'a>,
    builder: &'a mut TypeBuilder<'e>,
    inlined: &'a HashMap<usize, u32>,
    variables: Vec<Declared>,
}

impl Reader<'_, '_> {
    fn read_block(&mut self, block: usize, inlined: Option<u32>, scope: Arc<[Range<u32>]>) {
        let entries = self.entries;
        let mut children: Vec<_> = entries.children(block).collect();
        // An inlined call lists its arguments in any order. Inner blocks come last, to hide names.
        children.sort_by_key(|&child| {
            (entries.all[child].tag() == gimli::DW_TAG_lexical_block, entries.declaration(child))
        });
        for child in children {
            let entry = &entries.all[child];
            let is_argument = entry.tag() == gimli::DW_TAG_formal_parameter;
            if let Some(&number) = self.inlined.get(&child) {
                self.read_block(child, Some(number), entry.ranges.as_slice().into());
            } else if entry.tag() == gimli::DW_TAG_lexical_block {
                self.read_block(child, inlined, entry.ranges.as_slice().into());
            } else if (is_argument || entry.tag() == gimli::DW_TAG_variable)
                && !entry.is_declaration
                && let Some(name) = entries.name(child)
            {
                let origins = || entries.origins(child).map(|origin| &entries.all[origin]);
                let located = origins().find(|origin| !origin.locations.is_empty());
                self.variables.push(Declared {
                    name: name.into(),
                    type_id: self.builder.type_of(child),
                    is_argument,
                    inlined,
                    scope: scope.clone(),
                    locations: located.map(locations).unwrap_or_default(),
                    constant: origins().find_map(|origin| origin.number),
                });
            }
        }
    }
}
