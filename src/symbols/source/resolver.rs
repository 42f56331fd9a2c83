//! Turns declarations into the arena's types. A name is looked up in its unit and then among the
//! built-in ones, and nothing is laid out until a variable needs it.

use super::declaration::{Body, Declarator, Definition, Derivation, Members, Specifier};
use super::layout::{BitFieldRule, Demand, Layout};
use super::project::{Declared, Project, Unit, is_library};
use crate::symbols::Constant;
use crate::symbols::expression::constant::{Meanings, evaluate};
use crate::symbols::types::{Bits, Field, Kind, TypeId, Types};
use foldhash::HashMap;
use std::collections::hash_map::Entry;
use std::rc::Rc;
use std::sync::Arc;

/// Of typedefs, members and constants that lead to one another.
const LONGEST_CHAIN: usize = 96;
/// No object is larger than the address space.
const LARGEST_OBJECT: u64 = 1 << 24;
const MOST_FIELDS: usize = 4096;

/// What differs between the toolchains that build these games, and the source does not tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Dialect {
    pub(super) bit_fields: BitFieldRule,
    /// SGDK's `bool` has the less likely of its two sizes.
    pub(super) has_other_bool: bool,
}

/// A definition or a typedef by its address, in the unit that gives its names their meaning.
type Key = (usize, usize, Option<usize>);

pub(super) struct Resolver<'p, 'a> {
    pub(super) types: Types,
    project: &'p Project<'a>,
    dialect: Dialect,
    /// The position of the unit in which names are looked up.
    pub(super) unit: usize,
    built: HashMap<Key, TypeId>,
    /// Structs that are only pointed to so far. They wait, since they may point back.
    unfilled: HashMap<TypeId, (Rc<Definition>, usize)>,
    /// Of structs. The others' follow from their size.
    alignments: HashMap<TypeId, u32>,
    /// The file that defines each of the project's own structs.
    pub(super) files: HashMap<TypeId, u32>,
    /// The enumerators of each enum, as far as they are worked out.
    enumerators: HashMap<Key, HashMap<String, i64>>,
    /// The structs that no unit defines, by their tags.
    undefined: HashMap<String, TypeId>,
    primitives: HashMap<String, TypeId>,
    depth: usize,
}

impl<'p, 'a> Resolver<'p, 'a> {
    pub(super) fn new(project: &'p Project<'a>, types: Types, dialect: Dialect) -> Self {
        Self {
            types,
            project,
            dialect,
            unit: 0,
            built: HashMap::default(),
            unfilled: HashMap::default(),
            alignments: HashMap::default(),
            files: HashMap::default(),
            enumerators: HashMap::default(),
            undefined: HashMap::default(),
            primitives: HashMap::default(),
            depth: 0,
        }
    }

    /// Lays out the structs that are only pointed to.
    pub(super) fn finish(&mut self) {
        while !self.unfilled.is_empty() {
            let mut waiting: Vec<_> = self.unfilled.keys().copied().collect();
            waiting.sort_unstable();
            waiting.into_iter().for_each(|id| _ = self.complete(id));
        }
    }

    fn look_up<T>(
        &self,
        names: impl Fn(&'p Unit<'a>) -> &'p HashMap<&'a str, T>,
        name: &str,
    ) -> Option<&'p T> {
        let project = self.project;
        names(&project.units[self.unit]).get(name).or(names(&project.built_in).get(name))
    }

    /// The library's names mean the same in every unit.
    fn key<T>(&self, item: &Rc<T>, position: usize, file: u32) -> Key {
        let unit = (!is_library(self.project.tree, file)).then_some(self.unit);
        (Rc::as_ptr(item).addr(), position, unit)
    }

    fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.depth += 1;
        let result = if self.depth <= LONGEST_CHAIN { work(self) } else { None };
        self.depth -= 1;
        result
    }

    /// A variable's type, laid out. An array of unstated length has a length of zero.
    pub(super) fn type_of(&mut self, declared: &Declared) -> Option<TypeId> {
        let base = self.specified(&declared.declaration.specifier);
        let id = self.derived(base, declared.declarator())?;
        self.complete(id)
    }

    pub(super) fn typedef(&mut self, name: &str) -> Option<TypeId> {
        let nearest = self.look_up(|unit| &unit.typedefs, name)?;
        let is_left_to_profile = |built_in: &&Declared| {
            matches!(built_in.declaration.specifier, Specifier::Tag(_))
                && is_library(self.project.tree, nearest.declaration.file)
        };
        let declared =
            self.project.built_in.typedefs.get(name).filter(is_left_to_profile).unwrap_or(nearest);
        let Declared { declaration, position } = declared;
        let key = self.key(declaration, *position, declaration.file);
        if let Some(&id) = self.built.get(&key) {
            return Some(id).filter(|&id| id != TypeId::TEXT);
        }
        // A typedef that leads back to itself finds this mark.
        self.built.insert(key, TypeId::TEXT);
        let target = self.nested(|resolver| {
            if matches!(name, "bool" | "vbool") && key.2.is_none() {
                let likeliest = resolver.typedef("__likeliest_bool")?;
                let is_byte = resolver.types.size(likeliest) == 1;
                return Some(
                    [TypeId::U16, TypeId::U8]
                        [usize::from(is_byte != resolver.dialect.has_other_bool)],
                );
            }
            let base = resolver.specified(&declaration.specifier);
            resolver.derived(base, declared.declarator())
        })?;
        let id = self.types.add_alias(name, target);
        self.built.insert(key, id);
        Some(id)
    }

    pub(super) fn tagged(&mut self, tag: &str) -> Option<TypeId> {
        if let Some(definition) = self.look_up(|unit| &unit.tags, tag) {
            return self.defined(definition);
        }
        // A struct that this unit only points to.
        let units = self.project.units.iter().enumerate();
        let mut elsewhere = units.filter_map(|(number, unit)| Some((number, unit.tags.get(tag)?)));
        if let Some((unit, definition)) = elsewhere.next()
            && elsewhere.all(|(_, other)| Rc::ptr_eq(other, definition))
        {
            let outer = std::mem::replace(&mut self.unit, unit);
            let id = self.defined(definition);
            self.unit = outer;
            return id;
        }
        let add = || self.types.add_from_library(tag.trim_start_matches("__"));
        Some(*self.undefined.entry(tag.into()).or_insert_with(add))
    }

    fn specified(&mut self, specifier: &Specifier) -> Option<TypeId> {
        match specifier {
            Specifier::Named(name) => self.named(name),
            Specifier::Tag(tag) => self.tagged(tag),
            Specifier::Definition(definition) => self.defined(definition),
        }
    }

    fn named(&mut self, name: &str) -> Option<TypeId> {
        const WORDS: [&str; 9] =
            ["void", "char", "short", "int", "long", "float", "double", "signed", "unsigned"];
        if !name.split(' ').all(|word| WORDS.contains(&word)) {
            return self.typedef(name);
        }
        let count = |wanted: &str| name.split(' ').filter(|word| *word == wanted).count();
        let signed = count("unsigned") == 0;
        let (size, kind) = match () {
            () if name == "void" => return Some(TypeId::VOID),
            () if name == "char" => (1, Kind::Character),
            () if name == "float" => (4, Kind::Float),
            () if name == "double" => (8, Kind::Float),
            () if count("double") > 0 => return None,
            () if count("char") > 0 => (1, Kind::Integer { signed }),
            () if count("short") > 0 => (2, Kind::Integer { signed }),
            () => (if count("long") > 1 { 8 } else { 4 }, Kind::Integer { signed }),
        };
        let add = || self.types.add(name, size, kind);
        Some(*self.primitives.entry(name.into()).or_insert_with(add))
    }

    /// A pointer to what is not known is still a pointer.
    fn derived(&mut self, mut id: Option<TypeId>, declarator: &Declarator) -> Option<TypeId> {
        for derivation in &declarator.derivations {
            id = match derivation {
                Derivation::Pointer => Some(id.unwrap_or(TypeId::VOID).pointer()),
                Derivation::Function => Some(TypeId::FUNCTION),
                Derivation::Array(length) => id.and_then(|element| {
                    let length = length.as_ref().map_or(Some(0), |text| self.count(text))?;
                    self.array(element, length)
                }),
            };
        }
        id
    }

    pub(super) fn array(&mut self, element: TypeId, length: u32) -> Option<TypeId> {
        let element = self.complete(element)?;
        let size = u64::from(self.types.size(element)) * u64::from(length);
        (size <= LARGEST_OBJECT).then(|| self.types.add_array(element, length))
    }

    fn count(&mut self, text: &str) -> Option<u32> {
        self.nested(|resolver| evaluate(text, resolver))?.try_into().ok()
    }

    fn defined(&mut self, definition: &Rc<Definition>) -> Option<TypeId> {
        let key = self.key(definition, 0, definition.file);
        if let Some(&id) = self.built.get(&key) {
            return Some(id);
        }
        let name = definition.tag.as_deref().unwrap_or_default();
        let id = match &definition.body {
            Body::Enumerators(base, _) => self.enumeration(definition, base.as_deref())?,
            Body::Members(_) => {
                let id = match key.2 {
                    Some(_) => self.types.add(name, 0, Kind::Void),
                    None => self.types.add_from_library(name),
                };
                self.files.extend(key.2.map(|_| (id, definition.file)));
                self.unfilled.insert(id, (definition.clone(), self.unit));
                id
            }
        };
        self.built.insert(key, id);
        Some(id)
    }

    /// Lays a struct out if that is still to do. `None` for a type that has no size.
    fn complete(&mut self, id: TypeId) -> Option<TypeId> {
        if let Some((definition, unit)) = self.unfilled.remove(&id) {
            let outer = std::mem::replace(&mut self.unit, unit);
            let laid_out = self.nested(|resolver| resolver.lay_out(&definition));
            self.unit = outer;
            let (fields, size, alignment) = laid_out?;
            let record = self.types.get_mut(id);
            record.size = size;
            record.kind = Kind::Struct(fields.into());
            self.alignments.insert(id, alignment);
        }
        Some(id).filter(|&id| !matches!(self.types.kind(id), Kind::Void | Kind::Function))
    }

    fn alignment(&self, id: TypeId) -> u32 {
        let element = self.types.dimensions(id).1;
        self.alignments.get(&element).copied().unwrap_or(self.types.size(element).clamp(1, 2))
    }

    fn asked_alignment(&mut self, text: &Option<String>) -> Option<Option<u32>> {
        let Some(text) = text else { return Some(None) };
        self.count(text).filter(|bytes| bytes.is_power_of_two()).map(Some)
    }

    /// The fields, the size and the alignment.
    fn lay_out(&mut self, definition: &Definition) -> Option<(Vec<Field>, u32, u32)> {
        let Body::Members(lines) = &definition.body else { return None };
        let is_union = definition.keyword == "union";
        let mut layout = Layout::new(self.dialect.bit_fields, is_union, definition.packing);
        let mut fields = Vec::new();
        let anonymous = [Declarator::default()];
        for Members { specifier, declarators } in lines {
            let base = self.specified(specifier);
            // With -fms-extensions, which SGDK sets, any struct's name alone is such a member too.
            let base = if declarators.is_empty() { Some(self.complete(base?)?) } else { base };
            let is_anonymous = declarators.is_empty() && self.types.fields(base?).is_some();
            for declarator in if is_anonymous { &anonymous[..] } else { declarators } {
                let type_id = self.derived(base, declarator)?;
                let demand = self.demand(type_id, declarator, definition.attributes.is_packed)?;
                let first_bit = u32::try_from(layout.place(demand)).ok()?;
                let name = declarator.name.as_str().into();
                let offset = first_bit / 8;
                match demand.bit_width {
                    Some(_) if !demand.is_named => {}
                    Some(width) => {
                        let (offset, bits) = Bits::starting_at(first_bit, width as u8);
                        fields.push(Field { name, offset, type_id, bits: Some(bits) });
                    }
                    None if is_anonymous => {
                        let inner = self.types.fields(type_id)?.iter().cloned();
                        fields.extend(inner.map(|it| Field { offset: offset + it.offset, ..it }));
                    }
                    None => fields.push(Field { name, offset, type_id, bits: None }),
                }
                if layout.size() > LARGEST_OBJECT || fields.len() > MOST_FIELDS {
                    return None;
                }
            }
        }
        let asked = self.asked_alignment(&definition.attributes.alignment)?;
        layout.alignment = layout.alignment.max(asked.unwrap_or(1));
        Some((fields, layout.size().try_into().ok()?, layout.alignment))
    }

    fn demand(&mut self, id: TypeId, member: &Declarator, is_packed: bool) -> Option<Demand> {
        let id = self.complete(id)?;
        let size = self.types.size(id);
        let bit_width = match &member.bit_width {
            Some(text) => Some(self.count(text).filter(|&width| width <= 8 * size.min(8))?),
            None => None,
        };
        Some(Demand {
            size,
            alignment: self.alignment(id),
            asked_alignment: self.asked_alignment(&member.attributes.alignment)?,
            is_packed: is_packed || member.attributes.is_packed,
            bit_width,
            is_named: !member.name.is_empty(),
        })
    }

    /// Those whose values can be worked out, in order.
    fn enumerator_values(&mut self, definition: &Rc<Definition>) -> Vec<(Arc<str>, i64)> {
        let Body::Enumerators(_, written) = &definition.body else { return Vec::new() };
        let key = self.key(definition, 0, definition.file);
        if let Entry::Vacant(entry) = self.enumerators.entry(key) {
            entry.insert(HashMap::default());
            let mut next = Some(0i64);
            for (name, text) in written {
                let value = match text {
                    Some(text) => self.nested(|resolver| evaluate(text, resolver)),
                    None => next,
                };
                next = value.and_then(|value| value.checked_add(1));
                let known = self.enumerators.entry(key).or_default();
                known.extend(value.map(|value| (name.clone(), value)));
            }
        }
        let known = &self.enumerators[&key];
        written
            .iter()
            .filter_map(|(name, _)| Some((name.as_str().into(), *known.get(name)?)))
            .collect()
    }

    fn enumeration(&mut self, definition: &Rc<Definition>, base: Option<&str>) -> Option<TypeId> {
        let values = self.enumerator_values(definition);
        let mut signed = values.iter().any(|(_, value)| *value < 0);
        let fits = |bytes: &u32| {
            let end = 1i128 << (8 * bytes - u32::from(signed));
            values.iter().all(|(_, value)| (-end..end).contains(&i128::from(*value)))
        };
        let sizes: &[u32] = if definition.attributes.is_packed { &[1, 2, 4, 8] } else { &[4, 8] };
        let mut size = sizes.iter().copied().find(fits)?;
        if let Some(base) = base {
            let base = self.named(base)?;
            size = self.types.size(base);
            signed = self.types.is_signed(base);
        }
        let name = definition.tag.as_deref().unwrap_or_default();
        Some(self.types.add(name, size, Kind::Enum { signed, values: values.into() }))
    }

    pub(super) fn enumerator(&mut self, name: &str) -> Option<Constant> {
        let type_id = self.defined(self.look_up(|unit| &unit.enumerators, name)?)?;
        Some(Constant { value: self.value(name)?, type_id })
    }

    fn variable(&self, name: &str) -> Option<&'p Declared> {
        let mut variables = self.project.units[self.unit].variables.iter();
        variables.find(|it| it.declared.declarator().name == name).map(|it| &it.declared)
    }
}

impl Meanings for Resolver<'_, '_> {
    fn value(&mut self, name: &str) -> Option<i64> {
        let definition = self.look_up(|unit| &unit.enumerators, name)?;
        let key = self.key(definition, 0, definition.file);
        if !self.enumerators.contains_key(&key) {
            self.enumerator_values(definition);
        }
        self.enumerators[&key].get(name).copied()
    }

    fn is_type(&self, name: &str) -> bool {
        matches!(name, "char" | "short" | "int" | "long" | "unsigned" | "float" | "double")
            || self.look_up(|unit| &unit.typedefs, name).is_some()
    }

    fn type_size(&mut self, name: &str) -> Option<(u32, bool)> {
        let id = match name.split_once(' ') {
            Some(("struct" | "union" | "enum", tag)) => self.tagged(tag)?,
            _ => self.named(name)?,
        };
        self.complete(id).map(|id| (self.types.size(id), self.types.is_signed(id)))
    }

    fn variable_size(&mut self, name: &str, subscripts: usize) -> Option<u32> {
        let declared = self.variable(name)?;
        let mut id = self.nested(|resolver| resolver.type_of(declared))?;
        if let Kind::Array { element, length: 0 } = *self.types.kind(id) {
            id = self.array(element, declared.declarator().initialiser.as_ref()?.elements?)?;
        }
        for _ in 0..subscripts {
            id = match *self.types.kind(id) {
                Kind::Array { element, .. } => element,
                _ => self.complete(id.pointee()?)?,
            };
        }
        Some(self.types.size(id))
    }
}
