//! What a profile says of a game that was written as scripts, and compiled by way of C.
//!
//! Several scripts may share one function, whose DWARF can name the lines of only one. Each of the
//! others is a sharer, and an open call knows which it runs for by that one's number, from 1.

use super::Symbols;
use super::code_map::{FileId, LineRow, Lines, SourceLine};
use super::locals::{CallRegisters, Local};
use super::machine::Machine;
use crate::console::address::Address;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Range;
use std::sync::Arc;

#[derive(Clone, Debug, Default)]
pub(crate) struct Scripts {
    pub files: HashSet<FileId>,
    /// The lines at which a step by event stops.
    pub events: BTreeSet<SourceLine>,
    /// The starts of the functions that are only pieces of their callers.
    pub parts: HashSet<Address>,
    pub sharers: Vec<Sharer>,
    /// Patterns, as [`stem_of`] reads them.
    pub hidden_locals: Vec<String>,
    pub numbered_locals: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Sharer {
    pub name: Arc<str>,
    /// That of its function, and then of that one's parts.
    pub code: Vec<Range<Address>>,
    /// From each of these lines of the function on, its own lines count from the other.
    pub lines: BTreeMap<SourceLine, SourceLine>,
}

/// What the `*` of a pattern stands for in a name that fits it. A last `#` stands for a number.
pub(crate) fn stem_of<'a>(pattern: &str, name: &'a str) -> Option<&'a str> {
    let (pattern, name) = match pattern.strip_suffix('#') {
        Some(rest) => {
            let bare = name.trim_end_matches(|digit: char| digit.is_ascii_digit());
            (rest, Some(bare).filter(|bare| bare.len() < name.len())?)
        }
        None => (pattern, name),
    };
    match pattern.split_once('*') {
        Some((start, end)) => name.strip_prefix(start)?.strip_suffix(end),
        None => (name == pattern).then_some(name),
    }
}

impl Scripts {
    pub fn holds(&self, line: SourceLine) -> bool {
        self.files.contains(&line.file)
    }

    pub fn sharer(&self, number: u16) -> Option<&Sharer> {
        self.sharers.get(usize::from(number.checked_sub(1)?))
    }

    /// A line that DWARF gives, as it is for the sharer of this number, or for none if that is 0.
    pub fn line_for(&self, sharer: u16, line: SourceLine) -> SourceLine {
        self.sharer(sharer).map_or(line, |sharer| sharer.own_line(line))
    }

    /// The event in which a line lies.
    pub fn event_of(&self, line: SourceLine) -> Option<SourceLine> {
        self.events.range(SourceLine { line: 0, ..line }..=line).next_back().copied()
    }

    pub fn hides_local(&self, name: &str) -> bool {
        self.hidden_locals.iter().any(|pattern| stem_of(pattern, name).is_some())
    }

    fn statement_of(&self, row: &LineRow) -> Option<SourceLine> {
        row.source.filter(|&line| row.is_statement && self.holds(line))
    }
}

impl Sharer {
    fn own_line(&self, line: SourceLine) -> SourceLine {
        let run = self.lines.range(SourceLine { line: 0, ..line }..=line).next_back();
        run.map_or(line, |(from, own)| SourceLine {
            line: own.line.saturating_add(line.line - from.line),
            ..*own
        })
    }
}

impl Symbols {
    /// `lines` are these symbols' own, with the files that only sharers are in.
    pub(crate) fn with_scripts(self: &Arc<Self>, lines: Lines, scripts: Scripts) -> Arc<Self> {
        let beneath_profile = Some(self.without_profile().clone());
        Arc::new(Self { lines, scripts, beneath_profile, ..Self::clone(self) })
    }

    /// The lines of scripts that have a statement which starts at an address, as DWARF gives them.
    pub(crate) fn script_statements_at(&self, pc: Address) -> impl Iterator<Item = SourceLine> {
        self.lines.rows_at(pc).iter().filter_map(|row| self.scripts.statement_of(row))
    }

    /// The innermost line of a script that an instruction was compiled from, as DWARF gives it.
    pub(crate) fn script_line_at(&self, pc: Address) -> Option<SourceLine> {
        let callers = self.inlines.chain_at(pc).filter_map(|call| call.called_from);
        self.lines.at(pc).into_iter().chain(callers).find(|&line| self.scripts.holds(line))
    }

    /// The first line of a script's file from `wanted` on that has code, and where its statements start.
    pub(crate) fn script_line_from(
        &self,
        wanted: SourceLine,
    ) -> Option<(SourceLine, Vec<Address>)> {
        let statement = |row: &LineRow| Some((self.scripts.statement_of(row)?, row.address));
        let rows = self.lines.rows();
        let mut all: Vec<_> = rows.iter().filter_map(statement).collect();
        for sharer in &self.scripts.sharers {
            for code in &sharer.code {
                let later = &rows[rows.partition_point(|row| row.address < code.start)..];
                let within = later.iter().take_while(|row| row.address < code.end);
                all.extend(within.filter_map(statement).map(|(it, at)| (sharer.own_line(it), at)));
            }
        }
        let lines = all.iter().map(|statement| statement.0);
        let found = lines.filter(|line| line.file == wanted.file && *line >= wanted).min()?;
        let addresses: BTreeSet<_> = all.iter().filter(|it| it.0 == found).map(|it| it.1).collect();
        Some((found, addresses.into_iter().collect()))
    }

    /// As [`super::locals::Locals::at`], with a script's locals under their own names.
    pub(crate) fn locals_at(
        &self,
        pc: Address,
        inlined: Option<u32>,
        registers: &CallRegisters,
        machine: &dyn Machine,
    ) -> Vec<Local> {
        let found = self.locals.at(pc, inlined, registers, machine);
        if self.script_line_at(pc).is_none() {
            return found;
        }
        let mut named: Vec<Local> = Vec::new();
        for local in found {
            let mut patterns = self.scripts.numbered_locals.iter();
            let stem = patterns.find_map(|pattern| stem_of(pattern, &local.name));
            let name = stem.map_or(local.name.clone(), Arc::from);
            let is_hidden = stem.is_none() && self.scripts.hides_local(&name);
            named.retain(|outer| outer.name != name);
            named.push(Local { name, is_hidden, ..local });
        }
        named
    }
}

#[cfg(test)]
mod tests {
    use super::stem_of;

    #[test]
    fn a_pattern_gives_the_stem_of_a_name_that_fits() {
        assert_eq!(stem_of("*_part_#", "update_part_12"), Some("update"));
        assert_eq!(stem_of("*_part_#", "update_part_"), None);
        assert_eq!(stem_of("*__#", "list_3"), None);
        assert_eq!(stem_of("*_", "at_"), Some("at"));
        assert_eq!(stem_of("thread", "thread"), Some("thread"));
        assert_eq!(stem_of("thread", "threads"), None);
    }
}
