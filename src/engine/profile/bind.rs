//! Binds a profile's text to a ROM: picks the parts that apply, and compiles what they say.

use super::bind_scripts::FieldName;
use super::format::{Condition, Section, Text, VERSION};
use super::pattern::Pattern;
use super::{BUILT_IN, LARGEST_FILE, Profile, ProfileError};
use crate::console::address::Address;
use crate::engine::tables::{TableDefinition, automatic};
use crate::symbols::Symbols;
use crate::symbols::code_map::Lines;
use crate::symbols::expression::{CompileError, Expression, Scalars, Scope, Setting, Wanted};
use crate::symbols::given::GivenName;
use crate::symbols::machine::RomOnly;
use crate::symbols::scripts::Scripts;
use crate::symbols::types::TypeId;
use crate::text_file::explain_toml;
use indexmap::IndexMap;
use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

/// Each pattern is looked for in the whole ROM.
const MOST_PATTERNS: usize = 64;

pub(super) type Bound<T = ()> = Result<T, ProfileError>;

#[derive(Clone, Default)]
struct Source {
    file: String,
    text: String,
    /// Its place among the built-in profiles.
    built_in: Option<usize>,
    scalars: Scalars,
}

#[derive(Default)]
pub(super) struct Binder<'a> {
    pub(super) rom: &'a [u8],
    pub(super) profile: Profile,
    /// Each with its source's `built_in`.
    pub(super) tables: IndexMap<Arc<str>, (TableDefinition, Option<usize>)>,
    pub(super) actors: IndexMap<Arc<str>, TableDefinition>,
    /// The names and the variables that the user's profile speaks of, about which nothing is guessed.
    pub(super) described: HashSet<String>,
    /// The per-frame tables, and the types of their columns.
    pub(super) recorded: IndexMap<String, IndexMap<Arc<str>, TypeId>>,
    /// Whether what names something that the ROM lacks is left out, rather than an error.
    pub(super) is_optional: bool,
    /// What the user's profile says of addresses, and how many of the names the symbols have.
    pub(super) names: Vec<GivenName>,
    pub(super) comments: BTreeMap<Address, Arc<str>>,
    pub(super) published_names: usize,
    /// With the symbols' lines, to which its files have been added.
    pub(super) scripts: Option<(Lines, Scripts)>,
    pub(super) field_names: Vec<FieldName>,
    source: Source,
    extended: HashSet<&'static str>,
    patterns: usize,
}

#[derive(serde::Deserialize)]
struct Head {
    version: Option<toml::Spanned<i64>>,
}

fn is_known_version(version: i64) -> bool {
    (1..=VERSION).contains(&version)
}

impl<'a> Binder<'a> {
    pub(super) fn new(rom: &'a [u8], symbols: Arc<Symbols>) -> Self {
        let mut scope = Scope::new(symbols.without_profile().clone());
        scope.is_being_made = true;
        Self { rom, profile: Profile { scope, ..Profile::default() }, ..Self::default() }
    }

    pub(super) fn bind_users(&mut self, file: &str, text: &str) -> Bound {
        let section =
            self.open(Source { file: file.into(), text: text.into(), ..Source::default() })?;
        if let (false, Some(when)) = (self.applies(&section)?, &section.when) {
            return Err(self
                .error(&when.span(), "this profile is for another ROM: its `when` does not hold"));
        }
        self.bind(&section, false)
    }

    /// Returns the name of the built-in profile that it chose.
    pub(super) fn bind_first_match(&mut self) -> Bound<&'static str> {
        for (name, text) in BUILT_IN {
            let section = self.open_built_in(name, text)?;
            if self.applies(&section)? {
                return self.bind(&section, false).map(|()| name);
            }
        }
        Ok("")
    }

    pub(super) fn is_in_built_in(&self) -> bool {
        self.source.built_in.is_some()
    }

    pub(super) fn finish(mut self) -> Profile {
        self.add_guesses();
        self.give_field_names();
        self.profile.actors = self.actor_rules();
        // Those that are left are about built-in profiles and guesses, which the user did not write.
        self.profile.scope.warnings = Default::default();
        self.profile.scope.is_being_made = false;
        let scope = &self.profile.scope;
        let is_built_in = |name: &str| self.tables.get(name).is_some_and(|table| table.1.is_some());
        let mut found = automatic::tables(&scope.symbols, &scope.types, &is_built_in);
        found.retain(|table| {
            !self.profile.hides_automatic_tables && !self.tables.contains_key(&table.name)
        });
        let names = std::mem::take(&mut self.names);
        self.publish(&names);
        if let Some((lines, scripts)) = self.scripts.take() {
            self.profile.scope.symbols = self.profile.scope.symbols.with_scripts(lines, scripts);
        }
        self.profile.probes.sort_by_key(|probe| probe.address);
        self.profile.names = names;
        let mut tables: Vec<_> =
            self.tables.into_values().chain(found.into_iter().map(|table| (table, None))).collect();
        tables.sort_by_key(|(table, built_in)| (table.is_folded, *built_in, !table.has_actors()));
        self.profile.tables = tables.into_iter().map(|(table, _)| table).collect();
        self.profile.recorded_tables = self.recorded.len();
        self.profile
    }

    fn open_built_in(&mut self, name: &str, text: &str) -> Bound<Section> {
        self.open(Source {
            file: format!("built-in profile {name}"),
            text: text.into(),
            built_in: BUILT_IN.iter().position(|known| known.0 == name),
            ..Source::default()
        })
    }

    fn open(&mut self, source: Source) -> Bound<Section> {
        self.source = source;
        if self.source.text.len() as u64 > LARGEST_FILE {
            return Err(self.error(
                &(0..0),
                format!("a profile may be {} KiB long at most", LARGEST_FILE >> 10),
            ));
        }
        let malformed = |error: toml::de::Error| {
            self.error(&error.span().unwrap_or(0..0), explain_toml(&self.source.text, &error).1)
        };
        let section = toml::from_str::<Section>(&self.source.text).map_err(malformed);
        if !section.as_ref().is_ok_and(|it| it.version.is_some_and(is_known_version)) {
            // A newer format is refused for its version, not for the first key that is new in it.
            self.check_version(toml::from_str(&self.source.text).map_err(malformed)?)?;
        }
        let section = section?;
        self.source.scalars =
            if section.version == Some(1) { Scalars::Raw } else { Scalars::Typed };
        self.read_as_source_asks();
        Ok(section)
    }

    fn check_version(&self, head: Head) -> Bound<()> {
        let Some(version) = head.version else {
            let cure = format!("a profile starts with `version = {VERSION}`; add that line");
            return Err(self.error(&(0..0), cure));
        };
        if is_known_version(*version.get_ref()) {
            return Ok(());
        }
        let known = format!("this Megascope reads profiles up to version {VERSION}");
        Err(self.error(&version.span(), format!("{known}, not {version}; update it")))
    }

    fn read_as_source_asks(&mut self) {
        self.profile.scope.scalars = self.source.scalars;
        self.profile.scope.types.hides_source_names = self.is_in_built_in();
    }

    fn line_at(&self, offset: usize) -> usize {
        1 + self.source.text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
    }

    pub(super) fn error(&self, span: &Range<usize>, message: impl Into<String>) -> ProfileError {
        ProfileError {
            file: self.source.file.clone(),
            line: Some(self.line_at(span.start)),
            message: message.into(),
            is_missing_name: false,
        }
    }

    pub(super) fn missing(&self, text: &Text, message: String) -> ProfileError {
        self.compile_error(text, CompileError { message, span: 0..0, is_missing_name: true })
    }

    pub(super) fn compile_error(&self, text: &Text, error: CompileError) -> ProfileError {
        // The text may lie further on in a list, or in a string of several lines.
        let inset =
            self.source.text.get(text.span.clone()).and_then(|written| written.find(&text.text));
        let start = text.span.start + inset.map_or(0, |inset| inset + error.span.start);
        ProfileError {
            is_missing_name: error.is_missing_name,
            ..self.error(&(start..start), error.message)
        }
    }

    /// Runs `bind`, and gives `None` if the thing is optional and the ROM lacks one of its names.
    pub(super) fn attempt<T>(
        &mut self,
        optional: Option<bool>,
        bind: impl FnOnce(&mut Self) -> Bound<T>,
    ) -> Bound<Option<T>> {
        let outer = self.is_optional;
        self.is_optional = optional.unwrap_or(outer);
        let outcome = bind(self);
        match (outcome, std::mem::replace(&mut self.is_optional, outer)) {
            (Err(error), true) if error.is_missing_name => {
                self.profile.skipped.push(error);
                Ok(None)
            }
            (outcome, _) => outcome.map(Some),
        }
    }

    pub(super) fn compile(
        &self,
        text: &Text,
        setting: Setting,
        wanted: Wanted,
    ) -> Bound<Expression> {
        self.profile
            .scope
            .compile_in(&text.text, Setting { wanted, ..setting })
            .map_err(|error| self.compile_error(text, error))
    }

    pub(super) fn number(&self, text: &Text) -> Bound<Expression> {
        self.compile(text, Setting::default(), Wanted::Number)
    }

    /// The value of an expression that needs nothing but the ROM.
    pub(super) fn constant(&self, text: &Text) -> Bound<i64> {
        let unknown = |fault| {
            self.error(
                &text.span,
                format!("`{}` must be known before the game runs ({fault})", text.text),
            )
        };
        Ok(self.number(text)?.scalar(&RomOnly(self.rom)).map_err(unknown)?.integer())
    }

    pub(super) fn address(&self, text: &Text) -> Bound<Address> {
        Ok(self
            .profile
            .scope
            .address_of(&text.text, self.rom)
            .map_err(|error| self.compile_error(text, error))?
            .address)
    }

    pub(super) fn add_table(&mut self, table: TableDefinition) {
        self.profile.scope.define_table(&table.name, table.shape.clone());
        self.tables.insert(table.name.clone(), (table, self.source.built_in));
    }

    fn applies(&mut self, section: &Section) -> Bound<bool> {
        let Some(when) = &section.when else { return Ok(true) };
        for condition in &when.get_ref().0 {
            if self.holds(condition)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn holds(&mut self, condition: &Condition) -> Bound<bool> {
        let symbols = self.profile.scope.symbols.clone();
        let address_of = |name: &str| {
            let variable = symbols.variables_named(name).first().map(|variable| variable.address);
            let function = || symbols.functions_named(name).next().map(|function| function.start);
            variable
                .or_else(function)
                .or_else(|| Some(Address::new(symbols.constant(name)?.value as u32)))
        };
        let has_type = |name: &Text| self.profile.scope.types.is_certain(&name.text);
        if !condition.symbols.0.iter().all(|name| address_of(&name.text).is_some())
            || !condition.types.0.iter().all(has_type)
        {
            return Ok(false);
        }
        for text in &condition.bytes.0 {
            self.patterns += usize::from(!self.is_in_built_in());
            if self.patterns > MOST_PATTERNS {
                return Err(self.error(
                    &text.span,
                    format!("a profile may look for {MOST_PATTERNS} patterns at most"),
                ));
            }
            let pattern = Pattern::parse(&text.text, address_of)
                .map_err(|message| self.error(&text.span, message))?;
            let Some(captures) = pattern.and_then(|pattern| pattern.find(self.rom)) else {
                return Ok(false);
            };
            for (name, value) in captures {
                self.profile.scope.define(name, Expression::number(value.into(), TypeId::INTEGER));
            }
        }
        match condition.that.as_ref().map(|that| self.constant(that)) {
            Some(Err(error)) if error.is_missing_name => Ok(false),
            value => Ok(value.transpose()? != Some(0)),
        }
    }

    fn extend(&mut self, name: &Text) -> Bound {
        let Some((known, text)) = BUILT_IN.into_iter().find(|built_in| built_in.0 == name.text)
        else {
            let names = BUILT_IN.map(|built_in| built_in.0).join(", ");
            return Err(self.error(
                &name.span,
                format!("there is no built-in profile `{}`; there are {names}", name.text),
            ));
        };
        if self.extended.insert(known) {
            let outer = self.source.clone();
            let section = self.open_built_in(known, text)?;
            // Asked for by name, it is used whether or not it matches. Matching makes its captures.
            self.applies(&section)?;
            self.bind(&section, false)?;
            self.source = outer;
            self.read_as_source_asks();
        }
        Ok(())
    }

    fn bind(&mut self, section: &Section, is_optional: bool) -> Bound {
        section.extends.0.iter().try_for_each(|name| self.extend(name))?;
        let is_optional = section.optional.unwrap_or(is_optional);
        self.is_optional = is_optional;
        if let Some(engine) = &section.engine {
            self.profile.engine = Some(engine.text.clone());
        }
        if let Some(shows_text) = section.text_pointers {
            self.profile.scope.types.shows_text = shows_text;
        }
        self.bind_labels(section)?;
        self.declare_types(&section.types)?;
        for (name, text) in &section.variables.0 {
            self.attempt(None, |binder| binder.declare_variable(name, text))?;
        }
        self.bind_comments(section)?;
        self.publish_names_so_far();
        self.bind_scene_loops(section)?;
        // Tables and probes can each use the other's tables, so they go in the file's order.
        let mut probes = section.probe.iter().peekable();
        for (name, table) in &section.tables.0 {
            while let Some(probe) = probes.next_if(|probe| probe.span().start < name.span.start) {
                self.bind_probe(probe)?;
            }
            self.attempt(table.optional, |binder| binder.bind_table(name, table))?;
        }
        probes.try_for_each(|probe| self.bind_probe(probe))?;
        self.bind_actors(section)?;
        self.bind_frame(section)?;
        self.bind_check(&section.check)?;
        self.bind_field_names(&section.field_names)?;
        if let Some(scripts) = &section.scripts {
            self.attempt(None, |binder| binder.bind_scripts(scripts))?;
        }

        let mut chosen = HashSet::new();
        for part in section.part.iter().map(toml::Spanned::get_ref) {
            let variant_of = part.variant_of.as_ref().map(|name| &name.text);
            if !variant_of.is_some_and(|name| chosen.contains(name)) && self.applies(part)? {
                chosen.extend(variant_of);
                self.bind(part, is_optional)?;
            }
        }
        Ok(())
    }
}
