//! Gives each of the build's symbols the type that the source declares for it, where the symbol's
//! size confirms the layout. The source may have changed since the build, and a wrong type is
//! worse than none.

use super::project::{Declared, Defined, Project};
use super::resolver::Resolver;
use crate::symbols::names::shared_tail;
use crate::symbols::types::{Kind, TypeId, Types};
use crate::symbols::{Symbols, Variable};
use indexmap::{IndexMap, IndexSet};
use std::collections::BTreeMap;

/// A symbol with its declaration.
pub(super) struct Match<'p> {
    /// Its position among the symbols' variables.
    pub(super) variable: usize,
    pub(super) type_id: TypeId,
    /// `None` where several files declare it alike.
    pub(super) origin: Option<(usize, &'p Defined)>,
}

/// A type, with the file and the declaration that give it.
type Candidate<'p> = (TypeId, (usize, &'p Defined));

impl<'p> Match<'p> {
    fn new(variable: usize, (type_id, origin): Candidate<'p>) -> Self {
        Self { variable, type_id, origin: Some(origin) }
    }
}

/// A declaration that no symbol of its name agrees with.
pub(super) struct Contradiction {
    pub(super) name: String,
    pub(super) file: usize,
    pub(super) declared_size: u32,
    pub(super) built_size: u32,
    /// The type of its elements, or its own.
    element: TypeId,
}

#[derive(Default)]
pub(super) struct Matches<'p> {
    pub(super) confirmed: Vec<Match<'p>>,
    /// Symbols that several files' statics agree with, each with those statics.
    undecided: Vec<(usize, Vec<Candidate<'p>>)>,
    pub(super) contradictions: Vec<Contradiction>,
    /// Variables in RAM whose declarations name something that is not known.
    pub(super) unresolved: Vec<&'p str>,
}

/// The room that the build gives a variable.
#[derive(Clone, Copy)]
enum Room {
    Exactly(u32),
    /// Up to the next symbol, which may follow a byte of padding.
    UpTo {
        bytes: u32,
        may_be_padded: bool,
    },
}

impl Room {
    fn of(variable: &Variable, symbols: &Symbols) -> Option<Self> {
        if variable.size > 0 {
            return Some(Self::Exactly(variable.size));
        }
        let all = symbols.variables();
        let next = all.get(all.partition_point(|other| other.address <= variable.address))?;
        let bytes = next.address.get() - variable.address.get();
        Some(Self::UpTo { bytes, may_be_padded: next.address.get() % 2 == 0 })
    }

    fn bytes(self) -> u32 {
        let (Self::Exactly(bytes) | Self::UpTo { bytes, .. }) = self;
        bytes
    }

    fn confirms(self, size: u32) -> bool {
        let is_padded = matches!(self, Self::UpTo { may_be_padded: true, .. });
        size == self.bytes() || is_padded && size + 1 == self.bytes()
    }
}

/// The declared type, with the length that an array leaves to its initialiser.
fn sized_type(resolver: &mut Resolver, declared: &Declared, room: Room) -> Option<TypeId> {
    let id = resolver.type_of(declared)?;
    let Kind::Array { element, length: 0 } = *resolver.types.kind(id) else { return Some(id) };
    // GCC gives one element to an array that has neither.
    let Some(initialiser) = &declared.declarator().initialiser else {
        return resolver.array(element, 1);
    };
    let is_scalar = !matches!(resolver.types.kind(element), Kind::Struct(_) | Kind::Array { .. });
    let counted = initialiser.braced_elements.or(initialiser.elements.filter(|_| is_scalar));
    let fitted = room.bytes().checked_div(resolver.types.size(element));
    resolver.array(element, counted.or(fitted)?)
}

/// Whether the declarations would all show a variable alike.
fn are_all_alike(types: &Types, candidates: &[Candidate]) -> bool {
    let names = |id| {
        let fields = types.fields(types.dimensions(id).1).unwrap_or_default();
        fields.iter().map(|field| (&field.name, field.offset)).collect::<Vec<_>>()
    };
    let shown = |candidate: &Candidate| (types.name(candidate.0), names(candidate.0));
    candidates.windows(2).all(|pair| shown(&pair[0]) == shown(&pair[1]))
}

impl<'p> Matches<'p> {
    pub(super) fn find(project: &'p Project, symbols: &Symbols, resolver: &mut Resolver) -> Self {
        let mut by_name: IndexMap<&str, Vec<(usize, &Defined)>> = IndexMap::new();
        for (number, unit) in project.units.iter().enumerate() {
            for defined in &unit.variables {
                let name = &defined.declared.declarator().name;
                by_name.entry(name).or_default().push((number, defined));
            }
        }
        let mut matches = Self::default();
        for (name, declarations) in by_name {
            let namesakes = symbols.variables_by_name.get(name).map_or(&[][..], Vec::as_slice);
            if namesakes.iter().all(|&at| symbols.variables[at].type_id.is_none()) {
                matches.add(project, symbols, resolver, namesakes, &declarations);
            }
        }
        matches.decide(&resolver.types);
        for name in project.units.iter().flat_map(|unit| &unit.unparsed).collect::<IndexSet<_>>() {
            let is_untyped = |&at: &usize| {
                let variable = &symbols.variables[at];
                variable.type_id.is_none()
                    && variable.address.in_work_ram().is_some()
                    && matches.confirmed.iter().all(|found| found.variable != at)
            };
            let is_left =
                symbols.variables_by_name.get(*name).is_some_and(|all| all.iter().all(is_untyped));
            matches.unresolved.extend(is_left.then_some(*name));
        }
        matches
    }

    /// Link-time optimisation leaves no word of a static's file, but keeps each file's variables
    /// together. Neighbours on one side may name a static's file, and it takes both to choose its type.
    fn decide(&mut self, types: &Types) {
        let files =
            self.confirmed.iter().filter_map(|found| Some((found.variable, found.origin?.0)));
        let files: BTreeMap<_, _> = files.collect();
        let mut undecided = std::mem::take(&mut self.undecided);
        undecided.retain(|(variable, candidates)| {
            let before = files.range(..variable).rev().map(|(_, file)| *file);
            let after = files.range(variable..).map(|(_, file)| *file);
            // How many variables of the candidate's file lie right before it, and right after.
            let runs = |(_, (file, _)): &Candidate| {
                [
                    before.clone().take_while(|it| it == file).count(),
                    after.clone().take_while(|it| it == file).count(),
                ]
            };
            let is_enough = |runs: [usize; 2]| {
                !runs.contains(&0) || runs != [0, 0] && are_all_alike(types, candidates)
            };
            let chosen = candidates
                .iter()
                .max_by_key(|it| runs(it).iter().sum::<usize>())
                .filter(|it| is_enough(runs(it)));
            self.confirmed.extend(chosen.map(|&candidate| Match::new(*variable, candidate)));
            chosen.is_none()
        });
        for (variable, mut candidates) in undecided {
            let takes =
                |found: &Match, defined| found.origin.is_some_and(|it| std::ptr::eq(it.1, defined));
            candidates
                .retain(|(_, (_, defined))| !self.confirmed.iter().any(|it| takes(it, *defined)));
            match candidates[..] {
                [only] => self.confirmed.push(Match::new(variable, only)),
                [(type_id, _), ..] if are_all_alike(types, &candidates) => {
                    self.confirmed.push(Match { variable, type_id, origin: None });
                }
                _ => {}
            }
        }
    }

    /// Matches the symbols of one name with the declarations of it.
    fn add(
        &mut self,
        project: &Project,
        symbols: &Symbols,
        resolver: &mut Resolver,
        namesakes: &[usize],
        declarations: &[(usize, &'p Defined)],
    ) {
        let mut found = Vec::new();
        let mut contradiction = None;
        let mut is_unresolved = false;
        for &position in namesakes {
            let variable = &symbols.variables[position];
            let Some(room) = Room::of(variable, symbols) else { continue };
            let mut agreeing = Vec::new();
            for &(unit, defined) in declarations {
                let file = project.units[unit].file;
                let is_elsewhere =
                    |own: &str| shared_tail(own, &project.tree.files[file].name) == 0;
                if variable
                    .file
                    .as_deref()
                    .is_some_and(|own| own.ends_with(".c") && is_elsewhere(own))
                {
                    continue;
                }
                resolver.unit = unit;
                let Some(id) = sized_type(resolver, &defined.declared, room) else {
                    is_unresolved |= variable.address.in_work_ram().is_some();
                    continue;
                };
                let declared_size = resolver.types.size(id);
                let built_size = room.bytes();
                if room.confirms(declared_size) {
                    agreeing.push((id, (file, defined)));
                } else if declared_size > 0 {
                    let name = variable.name.to_string();
                    let element = resolver.types.dimensions(id).1;
                    contradiction =
                        Some(Contradiction { name, file, declared_size, built_size, element });
                }
            }
            found.extend((!agreeing.is_empty()).then_some((position, agreeing)));
        }
        if is_unresolved {
            self.unresolved.push(&declarations[0].1.declared.declarator().name);
        } else if found.is_empty() {
            self.contradictions.extend(contradiction);
        } else if found.len() <= declarations.len() {
            // With more symbols than declarations, one is the library's, and nothing tells which.
            for (variable, agreeing) in found {
                match agreeing[..] {
                    [only] => self.confirmed.push(Match::new(variable, only)),
                    _ => self.undecided.push((variable, agreeing)),
                }
            }
        }
    }

    /// A struct that a size contradicts, and none confirms, is not to be read through a pointer.
    pub(super) fn forget_doubted_structs(&self, resolver: &mut Resolver) {
        let types = &resolver.types;
        let element = |found: &Match| types.dimensions(found.type_id).1;
        let confirmed: Vec<_> = self.confirmed.iter().map(|it| types.name(element(it))).collect();
        let doubted = self.contradictions.iter().map(|it| types.name(it.element));
        let doubted: Vec<_> = doubted.filter(|name| !confirmed.contains(name)).collect();
        let is_held =
            |id: TypeId| self.confirmed.iter().any(|found| holds(types, found.type_id, id));
        let is_doubted = |id: &&TypeId| doubted.contains(&types.name(**id)) && !is_held(**id);
        let forgotten: Vec<_> = resolver.files.keys().filter(is_doubted).copied().collect();
        for id in forgotten {
            let record = resolver.types.get_mut(id);
            record.size = 0;
            record.kind = Kind::Void;
        }
    }
}

/// Whether one type is another, or has it among its members and elements.
fn holds(types: &Types, outer: TypeId, inner: TypeId) -> bool {
    let mut waiting = vec![outer];
    let mut seen = std::collections::HashSet::new();
    while let Some(id) = waiting.pop() {
        let element = types.dimensions(id).1;
        if seen.insert(element) {
            waiting.extend(types.fields(element).unwrap_or_default().iter().map(|it| it.type_id));
        }
    }
    seen.contains(&inner)
}
