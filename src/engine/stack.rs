//! The shadow call stack in the program's own words.

use crate::console::address::Address;
use crate::debug::tracker::calls::{Call, Callee};
use crate::symbols::code_map::SourceLine;
use crate::symbols::{Format, Function, Symbols};
use serde::Serialize;
use std::fmt;
use std::sync::Arc;

/// A function, and how far it has got.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct StackEntry {
    /// Its address in hex, where it has no name.
    pub function: Arc<str>,
    pub pc: Address,
    pub file: Option<String>,
    pub line: Option<u32>,
}

impl fmt::Display for StackEntry {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(out, "{} at {file}:{line}", self.function),
            _ => write!(out, "{} at {}", self.function, self.pc),
        }
    }
}

pub(crate) fn name_of(callee: Callee, symbols: &Symbols) -> Arc<str> {
    let named = |at: Address| symbols.function_at(at).map(|function| function.name.clone());
    match callee {
        Callee::Function(at) => symbols.describe(at).unwrap_or_else(|| at.to_string()).into(),
        Callee::Inlined(number) => symbols
            .inlines
            .calls()
            .get(number as usize)
            .map_or("inlined".into(), |call| call.name.clone()),
        Callee::Interrupt { level, handler } => named(handler).unwrap_or_else(|| {
            match level {
                6 => "vertical interrupt",
                4 => "horizontal interrupt",
                _ => "external interrupt",
            }
            .into()
        }),
        Callee::Exception { vector, handler } => {
            named(handler).unwrap_or_else(|| format!("exception {vector}").into())
        }
        Callee::Task { at, .. } => named(at).unwrap_or_else(|| "user task".into()),
    }
}

/// Innermost first, with the inlined calls that the symbols know of.
pub(crate) fn describe(calls: &[Call], mut pc: Address, symbols: &Symbols) -> Vec<StackEntry> {
    let mut entries = Vec::new();
    let real = calls.iter().rev().filter(|call| !matches!(call.callee, Callee::Inlined(_)));
    for call in real.map(Some).chain([None]) {
        let mut add = |function: Arc<str>, source: Option<SourceLine>| {
            let file = source.map(|source| symbols.lines.file(source.file).name.clone());
            entries.push(StackEntry { function, pc, file, line: source.map(|source| source.line) });
        };
        let mut source = symbols.lines.at(pc);
        for inlined in symbols.inlines.chain_at(pc) {
            add(inlined.name.clone(), source);
            source = inlined.called_from;
        }
        // Among compiled code, a bare label is a place within an assembly routine.
        let is_whole = |function: &&Function| {
            !function.is_label || call.is_none() || symbols.format.is_some_and(Format::is_assembly)
        };
        let function =
            symbols.function_at(pc).filter(is_whole).map(|function| function.name.clone());
        let name = function.or(call.map(|call| name_of(call.callee, symbols)));
        add(name.unwrap_or_else(|| "reset".into()), source);
        pc = call.map_or(pc, |call| call.from);
    }
    // As in other debuggers, the start-up code is left out.
    if let Some(main) = entries.iter().rposition(|entry| &*entry.function == "main") {
        entries.truncate(main + 1);
    }
    entries
}
