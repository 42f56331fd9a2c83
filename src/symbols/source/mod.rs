//! Types from a game's C source, for builds without DWARF. No compiler is run.
//!
//! Each `.c` file is preprocessed, its declarations are parsed and laid out as GCC would, and each
//! symbol whose size agrees gets its type. From there on these are ordinary types. What the
//! functions do with the variables is kept too, for guessing actors and scenes.

mod declaration;
mod layout;
mod macros;
mod matching;
mod outline;
mod preprocessor;
mod project;
mod resolver;
#[cfg(test)]
pub(crate) mod test_project;
#[cfg(test)]
mod tests;
mod tokens;
mod tree;
pub(crate) mod usage;

pub(crate) use tree::project_folder;

use super::expression::constant::evaluate;
use super::types::{Kind, TypeId};
use super::{Constant, Symbols};
use declaration::Derivation;
use indexmap::{IndexMap, IndexSet};
use layout::BitFieldRule;
use matching::{Match, Matches};
use project::{Project, is_library};
use resolver::{Dialect, Resolver};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use tree::Tree;
use usage::Usage;

/// A checkout or a copy writes its files in any order, but within this time.
const TIME_TO_COPY: Duration = Duration::from_secs(60);
const MOST_NAMED_IN_A_WARNING: usize = 4;

/// What was read from a game's source, besides the types of its variables.
#[derive(Clone, Debug, Default)]
pub(crate) struct Source {
    pub(crate) folder: PathBuf,
    /// The `.c` files.
    pub(crate) units: usize,
    /// Enumerators, `#define`s and `const`s that are whole numbers. The `#define`s keep their order.
    pub(crate) constants: IndexMap<Arc<str>, Constant>,
    pub(crate) usage: Usage,
    /// The arrays that it defines. A list of names does not tell those in ROM from functions.
    pub(crate) arrays: IndexSet<String>,
}

impl Symbols {
    /// `library` is SGDK's folder. Whatever goes wrong is a warning, since the game runs without.
    pub(crate) fn read_source(&mut self, folder: &Path, library: Option<&Path>) {
        if self.format.is_none_or(super::Format::is_assembly) {
            return;
        }
        match Tree::list(folder, library).and_then(|tree| self.with_source(folder, &tree)) {
            Ok(symbols) => *self = symbols,
            Err(cause) => self.warnings.push(format!(
                "{}: this source was not read, as {cause}; name the folder of the game's own C files with --source",
                folder.display()
            )),
        }
    }

    fn with_source(&self, folder: &Path, tree: &Tree) -> Result<Self, String> {
        let texts = bumpalo::Bump::new();
        let project = Project::read(tree, self, &texts)?;
        let mut symbols = self.clone();
        if project.units.is_empty() {
            return Ok(symbols);
        }
        let (mut resolver, matches) = self.best_reading(&project);
        name_types(&project, &mut resolver);
        let constants = constants(&project, &mut resolver);
        resolver.finish();
        matches.forget_doubted_structs(&mut resolver);
        symbols.warnings.extend(self.source_warnings(folder, &project, &matches, &resolver));
        symbols.types = resolver.types;
        matches.confirmed.iter().for_each(|found| symbols.give_type(found, tree));
        let folder = folder.to_owned();
        let units = project.units.len();
        let defined = project.units.iter().flat_map(|unit| &unit.variables);
        let arrays = (defined.map(|it| it.declared.declarator()))
            .filter(|it| matches!(it.derivations.last(), Some(Derivation::Array(_))))
            .map(|it| it.name.clone())
            .collect();
        let usage = project.usage;
        symbols.source = Some(Arc::new(Source { folder, units, constants, usage, arrays }));
        Ok(symbols)
    }

    /// Tries the dialects, the likeliest first, and takes the one that the fewest sizes contradict.
    fn best_reading<'p, 'a>(&self, project: &'p Project<'a>) -> (Resolver<'p, 'a>, Matches<'p>) {
        let read = |bit_fields, has_other_bool| {
            let dialect = Dialect { bit_fields, has_other_bool };
            let mut resolver = Resolver::new(project, self.types.clone(), dialect);
            let matches = Matches::find(project, self, &mut resolver);
            (resolver, matches)
        };
        let (likely, other) = match self.is_of_linux_compiler {
            true => (BitFieldRule::Contiguous, BitFieldRule::ByType),
            false => (BitFieldRule::ByType, BitFieldRule::Contiguous),
        };
        let mut best = read(likely, false);
        for (bit_fields, has_other_bool) in [(likely, true), (other, false), (other, true)] {
            if !best.1.contradictions.is_empty() {
                let next = read(bit_fields, has_other_bool);
                if next.1.contradictions.len() < best.1.contradictions.len() {
                    best = next;
                }
            }
        }
        best
    }

    fn give_type(&mut self, found: &Match, tree: &Tree) {
        let variable = &mut self.variables[found.variable];
        variable.size_without_source = Some(variable.size);
        variable.type_id = Some(found.type_id);
        variable.size = self.types.size(found.type_id);
        if let Some((file, defined)) = found.origin {
            variable.file.get_or_insert_with(|| tree.files[file].name.as_str().into());
            variable.function = defined.function.as_deref().map(Into::into);
        }
    }

    fn source_warnings(
        &self,
        folder: &Path,
        project: &Project,
        matches: &Matches,
        resolver: &Resolver,
    ) -> Vec<String> {
        let files = &project.tree.files;
        let mut warnings: Vec<_> =
            project.unreadable.iter().map(|it| format!("{it}; its types are left out")).collect();
        if let Some(first) = matches.contradictions.first() {
            let names: Vec<_> = matches.contradictions.iter().map(|it| &*it.name).collect();
            warnings.push(format!(
                "{}: this source is not what was built: `{}` has {} bytes here and {} in the build, so no type is given to {}; build again",
                files[first.file].path.display(), first.name, first.declared_size, first.built_size, listed(&names)
            ));
        }
        if !matches.unresolved.is_empty() {
            warnings.push(format!(
                "{}: no type is given to {}, whose declarations need a header or a macro that is not here; set GDK to SGDK's folder, or build with -g",
                folder.display(), listed(&matches.unresolved)
            ));
        }
        // A struct's members can change places and leave its size as it was.
        let built = self.path.as_ref().and_then(|path| path.metadata().ok()?.modified().ok());
        let is_newer = |file: &&tree::File| {
            file.modified.zip(built).is_some_and(|(saved, built)| saved > built + TIME_TO_COPY)
        };
        let with_structs = resolver.files.values().filter_map(|&file| files.get(file as usize));
        let newer = with_structs.filter(is_newer).min_by_key(|file| &file.name);
        if let Some(file) = newer.filter(|_| warnings.is_empty() && !matches.confirmed.is_empty()) {
            warnings.push(format!(
                "{}: this file is newer than the build, so its structs may be shown wrongly; build again",
                file.path.display()
            ));
        }
        warnings
    }
}

fn listed(names: &[&str]) -> String {
    let shown = names.iter().take(MOST_NAMED_IN_A_WARNING).map(|name| format!("`{name}`"));
    let shown = shown.collect::<Vec<_>>().join(", ");
    match names.len().saturating_sub(MOST_NAMED_IN_A_WARNING) {
        0 => shown,
        rest => format!("{shown} and {rest} more"),
    }
}

/// Makes the source's types known to casts and profiles. A name that has a meaning keeps it.
fn name_types(project: &Project, resolver: &mut Resolver) {
    let units = project.units.iter().enumerate().chain([(0, &project.built_in)]);
    for (number, unit) in units {
        resolver.unit = number;
        let is_new = |name: &str| resolver.types.named(name).is_none() && !name.starts_with("__");
        let mut typedefs: Vec<_> = unit.typedefs.keys().filter(|name| is_new(name)).collect();
        let mut tags: Vec<_> = unit.tags.iter().filter(|(tag, _)| is_new(tag)).collect();
        typedefs.sort_unstable();
        tags.sort_unstable_by_key(|(tag, _)| **tag);
        for name in typedefs {
            resolver
                .typedef(name)
                .into_iter()
                .for_each(|id| resolver.types.name_from_source(name, id));
        }
        for (tag, definition) in tags {
            let Some(id) = resolver.tagged(tag) else { continue };
            resolver.types.name_from_source(&format!("{} {tag}", definition.keyword), id);
            resolver.types.name_from_source(tag, id);
        }
    }
}

fn constants(project: &Project, resolver: &mut Resolver) -> IndexMap<Arc<str>, Constant> {
    let mut constants = IndexMap::new();
    for (name, define) in &project.defines {
        resolver.unit = define.unit;
        let value = define.text.as_ref().and_then(|text| evaluate(text, resolver));
        constants.extend(
            value.map(|value| ((*name).into(), Constant { value, type_id: TypeId::INTEGER })),
        );
    }
    for (number, unit) in project.units.iter().enumerate() {
        resolver.unit = number;
        for (&name, definition) in &unit.enumerators {
            if !is_library(project.tree, definition.file) && !constants.contains_key(name) {
                constants.extend(resolver.enumerator(name).map(|constant| (name.into(), constant)));
            }
        }
        for defined in &unit.variables {
            let declarator = defined.declared.declarator();
            let Some(text) = declarator.initialiser.as_ref().and_then(|it| it.constant.as_ref())
            else {
                continue;
            };
            let constant = evaluate(text, resolver).zip(resolver.type_of(&defined.declared));
            let Some((value, type_id)) = constant else { continue };
            if matches!(
                resolver.types.kind(type_id),
                Kind::Integer { .. } | Kind::Enum { .. } | Kind::Fixed { .. }
            ) {
                constants
                    .entry(declarator.name.as_str().into())
                    .or_insert(Constant { value, type_id });
            }
        }
    }
    constants
}
