//! What guesses go by: the game's variables, and what its source does with them, if that was found.

use super::members::Member;
use super::words::{is_named_as_actor, words};
use crate::symbols::expression::Scope;
use crate::symbols::source::usage::{Call, Usage, Uses};
use crate::symbols::types::{Kind, TypeId, Types};
use indexmap::IndexMap;

pub(super) struct Evidence<'a> {
    pub(super) scope: &'a Scope,
    pub(super) types: &'a Types,
    pub(super) usage: Option<&'a Usage>,
    /// The game's own, in RAM, as far as they have types.
    pub(super) variables: Vec<Member>,
    /// The calls that put something on the screen, by their names.
    drawing_calls: Vec<&'a Call>,
}

impl<'a> Evidence<'a> {
    pub(super) fn new(scope: &'a Scope) -> Self {
        let symbols = &scope.symbols;
        let usage = symbols.source.as_ref().map(|source| &source.usage);
        let own = symbols
            .variables()
            .iter()
            .filter(|it| !it.in_library && it.address.in_work_ram().is_some());
        let variables = own.filter_map(|variable| {
            Some(Member {
                type_id: variable.type_id?,
                text: symbols.unique_name(variable, &|name| scope.defines(name)),
                path: variable.name.to_string(),
                file: variable.file.clone(),
            })
        });
        let draws = |call: &&Call| {
            let name = call.function.to_lowercase();
            name.contains("spr")
                || name.contains("draw") && is_named_as_actor(&words(&call.function))
        };
        let drawing_calls = usage.iter().flat_map(|usage| &usage.calls).filter(draws).collect();
        Self { scope, types: &scope.types, usage, variables: variables.collect(), drawing_calls }
    }

    /// Of a variable, or of a member of one, by its whole path.
    pub(super) fn uses(&self, place: &Member) -> Option<&'a Uses> {
        self.usage?.of_path_in(place.file.as_deref(), &place.path)
    }

    /// Of a member, through whatever pointer or index the source reaches it.
    pub(super) fn uses_as_member(&self, member: &Member) -> Option<&'a Uses> {
        self.usage?.of_member(member.last_name())
    }

    pub(super) fn drawing_calls(&self) -> &[&'a Call] {
        &self.drawing_calls
    }

    /// The drawing calls that are given one path for x and, next to it, another for y.
    pub(super) fn calls_drawing_at(
        &self,
        is_x: impl Fn(&str) -> bool,
        is_y: impl Fn(&str) -> bool,
    ) -> Vec<&'a Call> {
        let has_both = |pair: &[Vec<String>]| {
            pair[0].iter().any(|path| is_x(path)) && pair[1].iter().any(|path| is_y(path))
        };
        let calls = self.drawing_calls.iter().copied();
        calls.filter(|call| call.arguments.windows(2).any(has_both)).collect()
    }

    /// Whether a function that reads the pad writes a path that meets the test.
    pub(super) fn is_steered(&self, is_own: impl Fn(&str) -> bool) -> bool {
        let is_button = |name: &String| matches!(&words(name)[..], [button, way] if ["button", "pad", "btn"].contains(&&**button) && ["left", "right", "up"].contains(&&**way));
        self.usage.iter().flat_map(|usage| usage.functions.values()).any(|function| {
            function.written.iter().any(|path| is_own(path))
                && function.mentions.iter().any(is_button)
        })
    }

    pub(super) fn constant(&self, name: &str) -> Option<(i64, TypeId)> {
        let symbols = &self.scope.symbols;
        let in_source = || symbols.source.as_ref()?.constants.get(name).copied();
        symbols.constant(name).or_else(in_source).map(|it| (it.value, it.type_id))
    }

    /// The names of the values that a number takes: its enum's, or else those that the source gives
    /// it and compares it with, and their kin.
    pub(super) fn value_names(
        &self,
        type_id: TypeId,
        uses: Option<&Uses>,
    ) -> IndexMap<String, i64> {
        let of_enum = |id: TypeId| match self.types.kind(id) {
            Kind::Enum { values, .. } => {
                values.iter().map(|(name, value)| (name.to_string(), *value)).collect()
            }
            _ => Vec::new(),
        };
        let mut named = of_enum(type_id);
        if named.is_empty() {
            let used = uses.iter().flat_map(|uses| uses.assigned.iter().chain(&uses.compared));
            let is_truth = |name: &str| ["true", "false", "null"].contains(&&*name.to_lowercase());
            let used: Vec<_> = used
                .filter(|name| !is_truth(name))
                .filter_map(|name| Some((name, self.constant(name)?)))
                .collect();
            named.extend(used.iter().map(|(name, (value, _))| (name.to_string(), *value)));
            named.extend(used.iter().flat_map(|(_, (_, id))| of_enum(*id)));
            named.extend(self.kin_of(used.iter().map(|(name, _)| name.as_str())));
        }
        let mut names = IndexMap::new();
        for (name, value) in named {
            if !names.values().any(|known| *known == value) {
                names.insert(name, value);
            }
        }
        names
    }

    /// The `#define`s that start as these all do, and follow on from them in the source.
    fn kin_of<'n>(&self, names: impl Iterator<Item = &'n str> + Clone) -> Vec<(String, i64)> {
        let prefix =
            |name: &'n str| name.split_inclusive('_').next().filter(|it| it.len() < name.len());
        let Some((first, source)) = names.clone().next().zip(self.scope.symbols.source.as_ref())
        else {
            return Vec::new();
        };
        let Some(shared) =
            prefix(first).filter(|&it| names.clone().all(|name| prefix(name) == Some(it)))
        else {
            return Vec::new();
        };
        let all: Vec<_> =
            source.constants.iter().map(|(name, it)| (name.to_string(), it.value)).collect();
        let mut families = all.chunk_by(|one, next| {
            one.0.starts_with(shared)
                && next.0.starts_with(shared)
                && next.1 == one.1.wrapping_add(1)
        });
        families
            .find(|family| family.iter().any(|(name, _)| name == first))
            .unwrap_or_default()
            .to_vec()
    }
}
