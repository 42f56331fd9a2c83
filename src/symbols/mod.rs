//! What a build says about its ROM: functions, variables, types and source lines, and the
//! expression language over them. Every address is masked to the bus's 24 bits.

pub(crate) mod code_map;
mod dwarf;
mod encoding;
pub(crate) mod expression;
mod few_labels;
pub(crate) mod files;
pub(crate) mod flow;
mod formats;
pub(crate) mod given;
pub(crate) mod inputs;
pub(crate) mod library;
pub(crate) mod locals;
pub(crate) mod machine;
pub(crate) mod memory;
pub(crate) mod names;
mod other_build;
pub(crate) mod scripts;
pub(crate) mod source;
#[cfg(test)]
pub(crate) mod test_game;
#[cfg(test)]
pub(crate) mod tests;
pub(crate) mod types;
pub(crate) mod value;
pub(crate) mod z80;

use crate::console::address::Address;
use code_map::{Inlines, Lines};
pub(crate) use formats::Format;
use given::Giver;
use names::Rewrite;
pub(crate) use other_build::OtherBuild;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;
use types::{TypeId, Types};

/// A name without a size reaches to the next name, but the last is only the mark of the heap's start.
pub(crate) const LONGEST_UNSIZED: u32 = 0x400;

#[derive(Clone, Debug, Default)]
pub(crate) struct Function {
    pub(crate) name: Arc<str>,
    pub(crate) start: Address,
    /// Where the file gives no size, this reaches to the next symbol. It is zero for a label that
    /// names only its own address.
    pub(crate) size: u32,
    /// It is one of a few labels, so its size was found by following its code.
    pub(crate) ends_by_flow: bool,
    pub(crate) giver: Giver,
    /// It may be a mere label in assembly code, so a jump to it is not known to be a tail call.
    pub(crate) is_label: bool,
    pub(crate) rewrite: Rewrite,
    pub(crate) signature: Option<Signature>,
}

#[derive(Clone, Debug)]
pub(crate) struct Signature {
    pub(crate) parameters: Vec<(Arc<str>, TypeId)>,
    pub(crate) result: TypeId,
}

/// A global or a static, in RAM or ROM.
#[derive(Clone, Debug, Default)]
pub(crate) struct Variable {
    pub(crate) name: Arc<str>,
    pub(crate) address: Address,
    /// Zero where the file does not say.
    pub(crate) size: u32,
    pub(crate) type_id: Option<TypeId>,
    /// Where the type was read from the source, the size that the symbol file itself gives.
    pub(crate) size_without_source: Option<u32>,
    /// The source file that defines it.
    pub(crate) file: Option<Arc<str>>,
    /// The function of which it is a static.
    pub(crate) function: Option<Arc<str>>,
    pub(crate) is_global: bool,
    /// Its source lies outside the folder in which `main` was compiled, or only libraries have DWARF.
    pub(crate) in_library: bool,
    pub(crate) giver: Giver,
}

impl Variable {
    /// `file.c::name`, or `function::name` for a function's static.
    pub(crate) fn qualified_name(&self) -> String {
        match self.function.as_deref().or(self.file.as_deref().map(names::file_name)) {
            Some(owner) => format!("{owner}::{}", self.name),
            None => self.name.to_string(),
        }
    }

    fn belongs_to(&self, owner: &str) -> bool {
        let parts = owner.split(['/', '\\']).count();
        self.function.as_deref() == Some(owner)
            || self.file.as_ref().is_some_and(|file| names::shared_tail(file, owner) == parts)
    }
}

/// An enumerator, an assembler's symbol, or a `const` to which the compiler gave no storage.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Constant {
    pub(crate) value: i64,
    pub(crate) type_id: TypeId,
}

/// The default is a ROM without symbols.
#[derive(Clone, Debug, Default)]
pub(crate) struct Symbols {
    pub(crate) format: Option<Format>,
    /// `None` for no symbols, and for those embedded in the ROM.
    pub(crate) path: Option<PathBuf>,
    /// The file of the Z80's names.
    pub(crate) z80_path: Option<PathBuf>,
    /// For the user, one line each.
    pub(crate) warnings: Vec<String>,
    pub(crate) other_build: Option<OtherBuild>,
    pub(crate) recognition: Option<library::Recognition>,
    /// Built with `m68k-linux-gnu-gcc`, which lays out bit fields in its own way.
    is_of_linux_compiler: bool,
    pub(crate) source: Option<Arc<source::Source>>,
    pub(crate) types: Types,
    pub(crate) lines: Lines,
    pub(crate) inlines: Inlines,
    pub(crate) locals: locals::Locals,
    pub(crate) scripts: scripts::Scripts,
    /// The ELF's sections that are not loaded and not DWARF's, read as lists of addresses.
    pub(crate) address_lists: HashMap<String, Arc<[Address]>>,
    /// The name and length of the longest function that the linker dropped, and DWARF has at 0.
    longest_dropped: Option<(Arc<str>, u32)>,
    /// The upper byte of pointers into RAM as this build links them, which the bus ignores.
    ram_prefix: u8,
    functions: Vec<Function>,
    variables: Vec<Variable>,
    constants: HashMap<Arc<str>, Constant>,
    functions_by_name: HashMap<Arc<str>, Vec<usize>>,
    variables_by_name: HashMap<Arc<str>, Vec<usize>>,
    comments: BTreeMap<Address, Arc<str>>,
    /// What these were before a profile added its names and comments, if one has.
    beneath_profile: Option<Arc<Self>>,
}

impl Symbols {
    /// In order of address.
    pub(crate) fn functions(&self) -> &[Function] {
        &self.functions
    }

    /// In order of address.
    pub(crate) fn variables(&self) -> &[Variable] {
        &self.variables
    }

    /// A function that the linker dropped, and a real one at the addresses that DWARF gives it.
    pub(crate) fn dropped_code_over_kept(&self) -> Option<(&str, &str)> {
        let (dropped, length) = self.longest_dropped.as_ref()?;
        let mut covered = self.functions.iter().take_while(|it| it.start.get() < *length);
        Some((dropped, &covered.find(|it| it.signature.is_some())?.name))
    }

    /// The addresses to which a jump is a tail call, in order.
    pub(crate) fn function_starts(&self) -> impl Iterator<Item = Address> {
        let is_entry = |function: &&Function| !function.is_label;
        self.functions.iter().filter(is_entry).map(|function| function.start)
    }

    pub(crate) fn function_at(&self, address: Address) -> Option<&Function> {
        let before = self.functions.partition_point(|function| function.start <= address);
        // A profile may give a range within a function a name of its own.
        let mut nearest = self.functions[..before].iter().rev().filter(|it| it.size > 0).take(2);
        nearest.find(|found| address.get() - found.start.get() < found.size)
    }

    /// The function or the label that starts at an address.
    pub(crate) fn label_at(&self, address: Address) -> Option<&Function> {
        let before = self.functions.partition_point(|function| function.start <= address);
        self.functions[..before].last().filter(|found| found.start == address)
    }

    /// Several, where statics share a name or the optimiser made copies.
    pub(crate) fn functions_named(&self, name: &str) -> impl Iterator<Item = &Function> {
        self.functions_by_name.get(name).into_iter().flatten().map(|&index| &self.functions[index])
    }

    /// The variable that holds an address, or a mirror of it, and the offset in that variable.
    pub(crate) fn variable_at(&self, address: Address) -> Option<(&Variable, u32)> {
        let address = address.without_mirror();
        let before = self.variables.partition_point(|variable| variable.address <= address);
        // Labels without a size may lie within a variable.
        let mut nearest = self.variables[..before].iter().rev().take(8);
        let offset_in = |variable: &Variable| address.get() - variable.address.get();
        let reach =
            |variable: &Variable| variable.size.max((variable.giver != Giver::Build).into());
        let sized = nearest.clone().find(|variable| offset_in(variable) < reach(variable));
        // The linker may have another name for a variable than DWARF has.
        let typed_twin = sized.filter(|found| found.type_id.is_none()).and_then(|found| {
            let key = |it: &Variable| (it.address, it.size, it.giver);
            nearest.clone().find(|it| it.type_id.is_some() && key(it) == key(found))
        });
        let sized = typed_twin.or(sized);
        let is_unsized = |variable: &&Variable| {
            reach(variable) == 0
                && variable.address.in_work_ram().is_some()
                && offset_in(variable) < LONGEST_UNSIZED
        };
        sized.or(nearest.next().filter(is_unsized)).map(|variable| (variable, offset_in(variable)))
    }

    /// The variables that `name`, `file.c::name` or `function::name` may mean. A global hides
    /// statics, a file's static hides a function's, and the game's hides its library's. `name::2`
    /// is the second of that name in order of address.
    pub(crate) fn variables_named(&self, name: &str) -> Vec<&Variable> {
        let all = |name| {
            self.variables_by_name
                .get(name)
                .into_iter()
                .flatten()
                .map(|&index| &self.variables[index])
        };
        let mut found: Vec<_> = all(name).collect();
        if let Some((stem, Ok(ordinal @ 1..))) =
            name.rsplit_once("::").map(|(stem, ordinal)| (stem, ordinal.parse::<usize>()))
        {
            found.extend(all(stem).nth(ordinal - 1));
        } else if found.is_empty() {
            for (at, _) in name.match_indices("::") {
                found.extend(
                    all(&name[at + 2..]).filter(|variable| variable.belongs_to(&name[..at])),
                );
            }
        }
        let rank = |variable: &Variable| {
            let is_in_source = variable.size_without_source.is_some();
            let is_local = variable.function.is_some();
            (
                Reverse(variable.giver),
                !variable.is_global,
                !is_in_source,
                is_local,
                variable.in_library,
            )
        };
        let best = found.iter().map(|variable| rank(variable)).min();
        found.retain(|variable| Some(rank(variable)) == best);
        found
    }

    pub(crate) fn means_only(&self, name: &str, variable: &Variable) -> bool {
        matches!(self.variables_named(name)[..], [only] if only.address == variable.address)
    }

    /// The plainest name that means this variable alone, and is not `taken` by something else.
    pub(crate) fn unique_name(&self, variable: &Variable, taken: &dyn Fn(&str) -> bool) -> String {
        let means_it = |name: &String| {
            let is_typable = name.chars().all(|it| it.is_alphanumeric() || "_.:".contains(it));
            is_typable && self.means_only(name, variable) && !taken(name)
        };
        let namesakes = self.variables_by_name.get(&variable.name).into_iter().flatten();
        let before = namesakes.take_while(|&&it| self.variables[it].address < variable.address);
        let numbered = format!("{}::{}", variable.name, before.count() + 1);
        [variable.name.to_string(), variable.qualified_name()]
            .into_iter()
            .find(means_it)
            .unwrap_or(numbered)
    }

    /// Assemblers may change the case of names, so theirs match in any case.
    pub(crate) fn constant(&self, name: &str) -> Option<Constant> {
        self.constants.get(name).copied().or_else(|| {
            self.format.filter(|format| format.is_assembly())?;
            let matches =
                self.constants.iter().filter(|(known, _)| known.eq_ignore_ascii_case(name));
            matches.min_by_key(|(known, _)| *known).map(|(_, constant)| *constant)
        })
    }

    /// The name of what lies at an address: `player`, or `update+0x1A`.
    pub(crate) fn describe(&self, address: Address) -> Option<String> {
        let in_function = || {
            let found = self.label_at(address).or_else(|| self.function_at(address))?;
            Some((&found.name, address.get() - found.start.get()))
        };
        let in_variable =
            self.variable_at(address).map(|(variable, offset)| (&variable.name, offset));
        let (name, offset) = in_variable.or_else(in_function)?;
        Some(if offset == 0 { name.to_string() } else { format!("{name}+0x{offset:X}") })
    }

    /// Whether the game's own code has debug information, and not only SGDK's or libgcc's.
    pub(crate) fn game_has_dwarf(&self) -> bool {
        self.lines.main_file().is_some()
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        let named = self.variables_by_name.keys().chain(self.functions_by_name.keys());
        let in_source = self.source.iter().flat_map(|source| source.constants.keys());
        named.chain(self.constants.keys()).chain(in_source).map(|name| &**name)
    }

    /// Sorts and indexes what a reader has gathered.
    fn finish(&mut self) {
        self.lines.finish();
        // Of several names for one address, lookups find the last.
        self.functions.sort_by_key(|function| {
            (function.start, !function.is_label, !function.name.starts_with('_'))
        });
        let mut covered_to = 0;
        self.functions.retain(|function| {
            let is_inner_label = function.size == 0 && function.start.get() < covered_to;
            covered_to = covered_to.max(function.start.get().saturating_add(function.size));
            !is_inner_label
        });
        self.variables.sort_by_key(|variable| {
            (
                variable.address,
                variable.name.clone(),
                variable.type_id.is_none(),
                !variable.in_library,
            )
        });
        self.variables
            .dedup_by(|later, first| (later.address, &later.name) == (first.address, &first.name));

        let mut starts: Vec<_> = self.functions.iter().map(|function| function.start).collect();
        starts.extend(self.variables.iter().map(|variable| variable.address));
        starts.sort_unstable();
        for function in &mut self.functions {
            if function.size == 0 {
                const LONGEST_GUESS: u32 = 0x1_0000;
                let next = starts.get(starts.partition_point(|&start| start <= function.start));
                function.size = next.map_or(LONGEST_GUESS, |next| {
                    LONGEST_GUESS.min(next.get() - function.start.get())
                });
            }
        }
        self.index();
    }

    fn index(&mut self) {
        self.functions_by_name.clear();
        self.variables_by_name.clear();
        for (index, function) in self.functions.iter().enumerate() {
            self.functions_by_name.entry(function.name.clone()).or_default().push(index);
        }
        for (index, variable) in self.variables.iter().enumerate() {
            self.variables_by_name.entry(variable.name.clone()).or_default().push(index);
        }
    }
}
