//! Turns DWARF's type entries into the arena's types.

use super::entries::{Entries, LONGEST_CHAIN};
use crate::symbols::Constant;
use crate::symbols::types::{Bits, Field, Kind, TypeId, Types};
use gimli::constants as dw;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

const STRUCT_TAGS: [gimli::DwTag; 3] =
    [dw::DW_TAG_structure_type, dw::DW_TAG_class_type, dw::DW_TAG_union_type];
/// The members looked at for one struct, with its bases and anonymous members.
const MOST_MEMBERS: usize = 4096;

pub(super) struct TypeBuilder<'e> {
    pub(super) types: Types,
    entries: &'e Entries<'e>,
    built: HashMap<usize, TypeId>,
    /// Where each struct is defined, for the units that only declare it.
    definitions: HashMap<String, usize>,
    /// Structs are filled in afterwards, since they may point to themselves.
    unfilled: Vec<(usize, TypeId)>,
}

impl<'e> TypeBuilder<'e> {
    pub(super) fn new(entries: &'e Entries<'e>, types: Types) -> Self {
        let structs = entries
            .all
            .iter()
            .enumerate()
            .rev()
            .filter(|(_, entry)| STRUCT_TAGS.contains(&entry.tag()) && !entry.is_declaration);
        let definitions = structs
            .filter_map(|(index, _)| Some((entries.qualified_name(index)?, index)))
            .collect();
        Self { types, entries, built: HashMap::new(), definitions, unfilled: Vec::new() }
    }

    /// The type of a variable, member or parameter, or of a function's result.
    pub(super) fn type_of(&mut self, index: usize) -> TypeId {
        self.target(index, 0)
    }

    /// Names the types and their enumerators. Of several with one name, the first is kept: games
    /// are linked before their libraries.
    pub(super) fn finish(mut self, constants: &mut HashMap<Arc<str>, Constant>) -> Types {
        let entries = self.entries;
        let mut named = HashSet::new();
        let mut tags = Vec::new();
        for (index, entry) in entries.all.iter().enumerate() {
            let keyword = match entry.tag() {
                dw::DW_TAG_typedef => None,
                dw::DW_TAG_enumeration_type => Some("enum"),
                dw::DW_TAG_union_type => Some("union"),
                dw::DW_TAG_structure_type | dw::DW_TAG_class_type => Some("struct"),
                _ => continue,
            };
            let id = self.build(index, 0);
            let name = entries.qualified_name(index);
            if let (Kind::Enum { values, .. }, Some(_)) = (self.types.kind(id), keyword) {
                for (enumerator, value) in values.iter() {
                    let scoped = name.iter().map(|name| format!("{name}::{enumerator}").into());
                    for spelling in scoped.chain([enumerator.clone()]) {
                        constants
                            .entry(spelling)
                            .or_insert(Constant { value: *value, type_id: id });
                    }
                }
            }
            let Some(name) = name.filter(|_| id != TypeId::VOID) else { continue };
            let spelling =
                keyword.map_or_else(|| name.clone(), |keyword| format!("{keyword} {name}"));
            if named.insert(spelling.clone()) {
                self.types.set_name(&spelling, id);
                tags.push((name, id));
            }
        }
        for (name, id) in tags {
            if self.types.named(&name).is_none() {
                self.types.set_name(&name, id);
            }
        }
        while let Some((index, id)) = self.unfilled.pop() {
            let mut fields = Vec::new();
            self.add_fields(index, 0, 0, &mut { MOST_MEMBERS }, &mut fields);
            // A member hides a base class's member of the same name.
            let mut seen = HashSet::new();
            fields.reverse();
            fields.retain(|field| seen.insert(field.name.clone()));
            self.types.get_mut(id).kind = Kind::Struct(fields.into_iter().rev().collect());
        }
        self.types
    }

    fn target(&mut self, index: usize, depth: usize) -> TypeId {
        self.entries.type_entry(index).map_or(TypeId::VOID, |target| self.build(target, depth + 1))
    }

    fn definition(&self, index: usize) -> Option<usize> {
        if !self.entries.all[index].is_declaration {
            return Some(index);
        }
        self.definitions.get(&self.entries.qualified_name(index)?).copied()
    }

    fn build(&mut self, index: usize, depth: usize) -> TypeId {
        if let Some(&id) = self.built.get(&index) {
            return id;
        }
        if depth > LONGEST_CHAIN {
            return TypeId::VOID;
        }
        let entries = self.entries;
        let entry = &entries.all[index];
        let name = entry.name.unwrap_or_default();
        let size = entry.byte_size.unwrap_or(0);
        let id = match entry.tag() {
            dw::DW_TAG_base_type if (1..=8).contains(&size) => {
                let kind = match entry.encoding {
                    Some(dw::DW_ATE_float) => Kind::Float,
                    _ if name == "char" => Kind::Character,
                    encoding => Kind::Integer {
                        signed: matches!(
                            encoding,
                            Some(dw::DW_ATE_signed | dw::DW_ATE_signed_char)
                        ),
                    },
                };
                self.types.add(name, size, kind)
            }
            dw::DW_TAG_pointer_type
            | dw::DW_TAG_reference_type
            | dw::DW_TAG_rvalue_reference_type => self.target(index, depth).pointer(),
            dw::DW_TAG_const_type
            | dw::DW_TAG_volatile_type
            | dw::DW_TAG_restrict_type
            | dw::DW_TAG_atomic_type => self.target(index, depth),
            dw::DW_TAG_typedef => {
                let target = self.target(index, depth);
                self.types.add_alias(name, target)
            }
            dw::DW_TAG_subroutine_type => TypeId::FUNCTION,
            dw::DW_TAG_array_type => {
                let lengths: Vec<_> = entries
                    .children(index)
                    .map(|range| entries.all[range].number.unwrap_or(0))
                    .collect();
                let element = self.target(index, depth);
                lengths
                    .iter()
                    .rfold(element, |element, &length| self.types.add_array(element, length as u32))
            }
            dw::DW_TAG_enumeration_type if (1..=8).contains(&size) => {
                let enumerator = |child: usize| {
                    Some((entries.all[child].name?.into(), entries.all[child].number?))
                };
                let values: Arc<[_]> = entries.children(index).filter_map(enumerator).collect();
                let base = self.target(index, depth);
                let signed =
                    self.types.is_signed(base) || values.iter().any(|(_, value)| *value < 0);
                self.types.add(name, size, Kind::Enum { signed, values })
            }
            tag if STRUCT_TAGS.contains(&tag) => match self.definition(index) {
                None => TypeId::VOID,
                Some(definition) if definition != index => self.build(definition, depth + 1),
                Some(_) => {
                    let id = self.types.add(name, size, Kind::Struct(Arc::default()));
                    self.unfilled.push((index, id));
                    id
                }
            },
            _ => TypeId::VOID,
        };
        self.built.insert(index, id);
        id
    }

    fn add_fields(
        &mut self,
        parent: usize,
        base: u32,
        depth: usize,
        budget: &mut usize,
        fields: &mut Vec<Field>,
    ) {
        let entries = self.entries;
        for index in entries.children(parent) {
            let member = &entries.all[index];
            let is_base = member.tag() == dw::DW_TAG_inheritance && member.member_offset.is_some();
            if !(is_base || member.tag() == dw::DW_TAG_member)
                || member.is_declaration
                || *budget == 0
            {
                continue;
            }
            *budget -= 1;
            let offset = base.wrapping_add(member.member_offset.unwrap_or(0));
            let Some(name) = member.name else {
                let mut chain =
                    std::iter::successors(Some(index), |&link| entries.type_entry(link))
                        .take(LONGEST_CHAIN);
                let inner = chain.find(|&link| STRUCT_TAGS.contains(&entries.all[link].tag()));
                if let Some(inner) =
                    inner.and_then(|inner| self.definition(inner)).filter(|_| depth < LONGEST_CHAIN)
                {
                    self.add_fields(inner, offset, depth + 1, budget, fields);
                }
                continue;
            };
            let first_bit = offset.wrapping_mul(8).wrapping_add(member.bit_offset as u32);
            let bit_field = member.bit_size.map(|width| Bits::starting_at(first_bit, width));
            let (offset, bits) =
                bit_field.map_or((offset, None), |(offset, bits)| (offset, Some(bits)));
            fields.push(Field { name: name.into(), offset, type_id: self.type_of(index), bits });
        }
    }
}
