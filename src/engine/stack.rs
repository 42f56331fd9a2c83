//! The shadow call stack in the program's own words.

use crate::console::address::Address;
use crate::debug::tracker::calls::{Call, Callee, innermost_whole};
use crate::symbols::code_map::SourceLine;
use crate::symbols::given::Giver;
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
    /// It is the innermost line of a script, and no interrupt lies between it and the top.
    #[serde(skip)]
    pub leads: bool,
}

/// The place of the entry to blame: a script's, where that has called the engine, and else the top.
pub(crate) fn leader_of(entries: &[StackEntry]) -> usize {
    entries.iter().position(|entry| entry.leads).unwrap_or(0)
}

/// Each call that the CPU made, innermost first, with the call that it counts as: a script's, for
/// one of its parts. At the end comes the code that nothing called.
pub(crate) fn with_wholes<'a>(
    calls: &'a [Call],
    symbols: &'a Symbols,
) -> impl Iterator<Item = (Option<&'a Call>, Option<&'a Call>)> {
    let real =
        calls.iter().enumerate().rev().filter(|it| !matches!(it.1.callee, Callee::Inlined(_)));
    let paired = real.map(|(at, call)| (Some(call), innermost_whole(&calls[..=at], symbols)));
    paired.chain([(None, None)])
}

/// The name of the script that a call runs for, where that is not its function's.
pub(crate) fn script_name(call: &Call, whole: &Call, symbols: &Symbols) -> Option<Arc<str>> {
    let sharer = symbols.scripts.sharer(whole.sharer).map(|sharer| sharer.name.clone());
    sharer.or_else(|| call.is_of_part(symbols).then(|| name_of(whole.callee, symbols)))
}

impl fmt::Display for StackEntry {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(out, "{} at {file}:{line}", self.function),
            _ => write!(out, "{} at {}", self.function, self.pc),
        }
    }
}

/// Whether an address that was called is a routine of its own, into which a labelled one runs on.
fn is_unnamed_routine(at: Address, symbols: &Symbols) -> bool {
    symbols.label_at(at).is_none() && symbols.function_at(at).is_some_and(|it| it.ends_by_flow)
}

/// The function whose code is running at `pc`, where the symbols tell that better than the call.
fn running_function<'a>(
    call: Option<&Call>,
    pc: Address,
    symbols: &'a Symbols,
) -> Option<&'a Function> {
    let function = symbols.function_at(pc)?;
    let is_entered_further_on = matches!(call.map(|call| call.callee), Some(Callee::Function(at))
        if (function.start.offset(1)..=pc).contains(&at)
            && (function.ends_by_flow || symbols.label_at(at).is_some()));
    // Among compiled code, a build's bare label is a place within an assembly routine.
    let is_whole = !function.is_label
        || function.ends_by_flow
        || function.giver == Giver::Profile
        || call.is_none()
        || symbols.format.is_some_and(Format::is_assembly);
    (is_whole && !is_entered_further_on).then_some(function)
}

pub(crate) fn name_of(callee: Callee, symbols: &Symbols) -> Arc<str> {
    let named = |at: Address| {
        let function = symbols.label_at(at).or(symbols.function_at(at));
        function.map(|function| function.name.clone())
    };
    match callee {
        Callee::Function(at) if is_unnamed_routine(at, symbols) => at.to_string().into(),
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
    let mut may_lead = true;
    let mut has_called_part = false;
    for (call, whole) in with_wholes(calls, symbols) {
        let is_part = call.is_some_and(|call| call.is_of_part(symbols));
        if std::mem::replace(&mut has_called_part, is_part) {
            pc = call.map_or(pc, |call| call.from);
            continue;
        }
        let mut add = |function: Arc<str>, source: Option<SourceLine>| {
            let sharer = whole.map_or(0, |whole| whole.sharer);
            let source = source.map(|line| symbols.scripts.line_for(sharer, line));
            let leads = may_lead && source.is_some_and(|line| symbols.scripts.holds(line));
            may_lead &= !leads;
            let file = source.map(|source| symbols.lines.file(source.file).name.clone());
            entries.push(StackEntry {
                function,
                pc,
                file,
                line: source.map(|source| source.line),
                leads,
            });
        };
        let mut source = symbols.lines.at(pc);
        for inlined in symbols.inlines.chain_at(pc) {
            add(inlined.name.clone(), source);
            source = inlined.called_from;
        }
        let function = running_function(call, pc, symbols).map(|function| function.name.clone());
        let script = call.zip(whole).and_then(|(call, whole)| script_name(call, whole, symbols));
        let name = script.or(function).or(call.map(|call| name_of(call.callee, symbols)));
        add(name.unwrap_or_else(|| "reset".into()), source);
        may_lead &= !call.is_some_and(|call| matches!(call.callee, Callee::Interrupt { .. }));
        pc = call.map_or(pc, |call| call.from);
    }
    // As in other debuggers, the start-up code is left out.
    if let Some(main) = entries.iter().rposition(|entry| &*entry.function == "main") {
        entries.truncate(main + 1);
    }
    entries
}
