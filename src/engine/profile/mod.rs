//! Profiles: TOML that says where an engine keeps things, bound to one ROM and its symbols.

mod bind;
mod bind_actors;
mod bind_check;
mod bind_frame;
mod bind_names;
mod bind_probe;
mod bind_scripts;
mod bind_table;
mod bind_type;
pub(crate) mod draft;
mod format;
mod pattern;
pub(crate) mod probe;
#[cfg(test)]
mod tests;

use super::actors::{Actor, ActorRules};
use super::guess::SceneGuess;
use super::tables::{Table, TableDefinition};
use crate::console::address::Address;
use crate::debug::check::facts::EngineFacts;
use crate::symbols::Symbols;
use crate::symbols::expression::{Expression, Scope};
use crate::symbols::given::GivenName;
use crate::symbols::machine::{Machine, WithVisitLimit};
use crate::text_file;
use bind::Binder;
pub(crate) use format::VERSION;
use probe::Probe;
use serde::Serialize;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const LARGEST_FILE: u64 = 256 << 10;

/// The first whose `when` holds is used, and the last has none.
const BUILT_IN: [(&str, &str); 2] =
    [("sgdk", include_str!("built_in/sgdk.toml")), ("vdp", include_str!("built_in/vdp.toml"))];

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}{}: {message}", line.map(|line| format!(":{line}")).unwrap_or_default())]
pub(crate) struct ProfileError {
    pub(crate) file: String,
    pub(crate) line: Option<usize>,
    pub(crate) message: String,
    is_missing_name: bool,
}

impl ProfileError {
    pub(crate) fn is_in(&self, path: Option<&Path>) -> bool {
        path.is_some_and(|path| *self.file == *path.display().to_string())
    }
}

/// Everything that is known about a game's engine. Every ROM has one, if only a built-in.
#[derive(Clone, Debug, Default)]
pub(crate) struct Profile {
    pub(crate) engine: Option<String>,
    /// The file to watch for changes. `None` for a built-in profile.
    pub(crate) path: Option<PathBuf>,
    /// Compiles users' expressions, with the profile's types, variables and tables.
    pub(crate) scope: Scope,
    /// The labels and variables that the user's profile gives, which the scope's symbols have too.
    pub(crate) names: Vec<GivenName>,
    /// The profile's and those that types give, the game's own first and the folded ones last.
    pub(crate) tables: Vec<TableDefinition>,
    pub(crate) actors: ActorRules,
    /// How the scene was guessed, unless the profile names it or there is none.
    pub(crate) scene_guess: Option<SceneGuess>,
    pub(crate) phases: PhaseRules,
    /// The starts of functions in which all time is waiting, besides what behaves like waiting.
    pub(crate) wait_functions: Vec<Address>,
    /// Loops in which all time is waiting, from their first address up to their second.
    pub(crate) wait_ranges: Vec<(Address, Address)>,
    /// In order of address, and at one address in the order of the file.
    pub(crate) probes: Vec<Probe>,
    /// The per-frame table that has each condition which a script has tested.
    pub(crate) conditions: Option<String>,
    /// What the checker is told of the engine.
    pub(crate) check: EngineFacts,
    /// The number of per-frame tables, which `Machine::recorded` counts from zero.
    pub(crate) recorded_tables: usize,
    /// The optional things that this ROM lacks a name for.
    pub(crate) skipped: Vec<ProfileError>,
    /// For the user, one line each.
    pub(crate) warnings: Vec<String>,
    /// If it has findings that the user has yet to keep, the text to which they were added.
    pub(crate) text_without_findings: Option<Arc<str>>,
    /// `None` for a built-in profile.
    text: Option<Arc<str>>,
    scene: Option<Expression>,
    gauges: Vec<Gauge>,
    hides_automatic_tables: bool,
}

/// Which calls are phases, and what they are called.
#[derive(Clone, Debug, Default)]
pub(crate) struct PhaseRules {
    /// If set, a phase starts whenever this changes, and is named by its value.
    pub(crate) variable: Option<Expression>,
    names: HashMap<FunctionKey, Arc<str>>,
    only: Option<HashSet<FunctionKey>>,
    hidden: HashSet<FunctionKey>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum FunctionKey {
    Name(Arc<str>),
    Start(Address),
}

impl PhaseRules {
    /// The phase's name for a call, or `None` if it is not one and its callees take its place.
    /// `function` is the name that it would otherwise go by. An inlined call has no `start`.
    pub(crate) fn name_of(&self, function: &Arc<str>, start: Option<Address>) -> Option<Arc<str>> {
        let keys = [start.map(FunctionKey::Start), Some(FunctionKey::Name(function.clone()))];
        let is_in = |set: &HashSet<_>| keys.iter().flatten().any(|key| set.contains(key));
        let renamed = keys.iter().flatten().find_map(|key| self.names.get(key));
        let is_chosen = renamed.is_some() || self.only.as_ref().is_none_or(is_in);
        (is_chosen && !is_in(&self.hidden)).then(|| renamed.unwrap_or(function).clone())
    }
}

#[derive(Clone, Debug)]
struct Gauge {
    name: Arc<str>,
    unit: Arc<str>,
    value: Expression,
    limit: Expression,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct GaugeReading {
    pub(crate) name: Arc<str>,
    pub(crate) value: f64,
    pub(crate) limit: f64,
    pub(crate) unit: Arc<str>,
}

impl Profile {
    /// Whether a phase can have this name without a function's having it.
    pub(crate) fn may_call_a_phase(&self, name: &str) -> bool {
        self.phases.variable.is_some()
            || self.phases.names.values().any(|given| **given == *name)
            || self.probes.iter().any(|probe| probe.actions.phase.is_some())
    }

    pub(crate) fn probes_at(&self, address: Address) -> impl Iterator<Item = &Probe> {
        let later = &self.probes[self.probes.partition_point(|probe| probe.address < address)..];
        later.iter().take_while(move |probe| probe.address == address)
    }

    /// The `chosen` file, else `NAME.profile.toml` beside the ROM, else a built-in profile.
    pub(crate) fn for_rom(
        rom_path: &Path,
        rom: &[u8],
        symbols: Arc<Symbols>,
        chosen: Option<&Path>,
    ) -> Result<Self, ProfileError> {
        let beside = Self::path_beside(rom_path);
        match chosen.or(Some(&*beside).filter(|path| path.is_file())) {
            Some(path) => Self::load(path, rom, symbols),
            None => Self::built_in(rom, symbols),
        }
    }

    /// What a user's profile must extend to keep all that this built-in one gives.
    pub(crate) fn built_in_name(&self) -> &'static str {
        let is_own =
            |name: &&str| self.engine.as_ref().is_some_and(|it| it.eq_ignore_ascii_case(name));
        BUILT_IN.map(|entry| entry.0).into_iter().find(is_own).unwrap_or("vdp")
    }

    pub(crate) fn path_beside(rom_path: &Path) -> PathBuf {
        rom_path.with_extension("profile.toml")
    }

    pub(crate) fn load(
        path: &Path,
        rom: &[u8],
        symbols: Arc<Symbols>,
    ) -> Result<Self, ProfileError> {
        let file = path.display().to_string();
        let text = text_file::read(path, LARGEST_FILE).map_err(|error| ProfileError {
            file: file.clone(),
            line: None,
            message: format!("cannot read this profile: {error}; name another with --profile"),
            is_missing_name: false,
        })?;
        Ok(Self { path: Some(path.to_owned()), ..Self::parse(&file, &text, rom, symbols)? })
    }

    /// `file` names the text in errors.
    pub(crate) fn parse(
        file: &str,
        text: &str,
        rom: &[u8],
        symbols: Arc<Symbols>,
    ) -> Result<Self, ProfileError> {
        let mut binder = Binder::new(rom, symbols);
        binder.bind_users(file, text)?;
        let warnings = binder.profile.scope.warnings.take();
        binder.profile.warnings.extend(warnings.iter().map(|warning| format!("{file}: {warning}")));
        Ok(Self { text: Some(text.into()), ..binder.finish() })
    }

    /// As it is written, or the least that stands for a built-in one.
    pub(crate) fn text(&self) -> Arc<str> {
        self.text.clone().unwrap_or_else(|| self.least_text().into())
    }

    /// What a new file for this game starts as.
    pub(crate) fn least_text(&self) -> String {
        format!("version = {VERSION}\nextends = \"{}\"\n", self.built_in_name())
    }

    pub(crate) fn is_unsaved(&self) -> bool {
        self.text_without_findings.is_some()
    }

    /// The profile that this one's file would be with another text.
    pub(crate) fn unsaved_with(&self, text: &str, rom: &[u8]) -> Result<Self, ProfileError> {
        let parsed = Self::parse("the findings", text, rom, self.scope.symbols.clone())?;
        Ok(Self { path: self.path.clone(), text_without_findings: Some(self.text()), ..parsed })
    }

    pub(crate) fn built_in(rom: &[u8], symbols: Arc<Symbols>) -> Result<Self, ProfileError> {
        let mut binder = Binder::new(rom, symbols);
        binder.bind_first_match()?;
        Ok(binder.finish())
    }

    pub(crate) fn table(&self, name: &str) -> Option<&TableDefinition> {
        self.tables.iter().find(|table| &*table.name == name)
    }

    pub(crate) fn read_tables(&self, machine: &dyn Machine) -> Vec<Arc<Table>> {
        self.tables.iter().map(|table| table.read(&self.scope, machine)).collect()
    }

    pub(crate) fn read_actors(&self, machine: &dyn Machine) -> Vec<Actor> {
        self.actors.read(&self.scope, machine)
    }

    /// A table as a view shows it: with the rows of these actors, or without them, its dead rows too.
    pub(crate) fn read_on_show(
        &self,
        table: &TableDefinition,
        alive: Option<&[Actor]>,
        machine: &dyn Machine,
    ) -> Arc<Table> {
        let Some(alive) = alive else {
            let is_of_actors = self.actors.table(&table.name).is_some();
            let whole = is_of_actors.then(|| table.with_all_rows());
            return whole.as_ref().unwrap_or(table).read(&self.scope, machine);
        };
        let mut read = table.read(&self.scope, machine);
        if table.is_of_actors() {
            let own: HashSet<_> =
                alive.iter().filter(|it| it.table == table.name).map(|it| it.index).collect();
            Arc::make_mut(&mut read)
                .rows
                .retain(|row| row.fault.is_some() || own.contains(&row.index));
        }
        read
    }

    pub(crate) fn has_scene(&self) -> bool {
        self.scene.is_some()
    }

    pub(crate) fn scene(&self, machine: &dyn Machine) -> Option<String> {
        let name = self.scene.as_ref()?.evaluate(&self.scope, machine).ok()?.value.to_string();
        (!name.is_empty()).then_some(name)
    }

    /// Leaves out those that cannot be read yet, or whose limit is still zero.
    pub(crate) fn gauges(&self, machine: &dyn Machine) -> Vec<GaugeReading> {
        // Several may walk the same table.
        let machine = &WithVisitLimit::new(machine);
        let read = |gauge: &Gauge| {
            let value = gauge.value.scalar(machine).ok()?.real();
            let limit = gauge.limit.scalar(machine).ok()?.real();
            (limit > 0.0).then(|| GaugeReading {
                name: gauge.name.clone(),
                value,
                limit,
                unit: gauge.unit.clone(),
            })
        };
        self.gauges.iter().filter_map(read).collect()
    }
}
