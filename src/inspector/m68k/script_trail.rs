//! Follows the scripts that are running from line to line.
//!
//! A line of a script is many statements of C, which the optimiser scatters among the engine's. So
//! it is entered only at a statement that follows one of another line, and an event once in a call.

use super::{StackView, Viewpoint, pc_of};
use crate::console::Console;
use crate::console::address::Address;
use crate::debug::tracker::calls::{Call, Callee, innermost_whole};
use crate::engine::stack::with_wholes;
use crate::symbols::Symbols;
use crate::symbols::code_map::SourceLine;

#[derive(Clone, Debug, Default)]
pub(in crate::inspector) struct ScriptTrail {
    /// Innermost last.
    open: Vec<Visit>,
}

/// One call of a script, and how far it has come.
#[derive(Clone, Debug)]
struct Visit {
    started_at: u64,
    /// That of its last statement, to which an interrupt may return.
    pc: Option<Address>,
    line: Option<SourceLine>,
    events: Vec<SourceLine>,
}

/// A line that a script has come to.
#[derive(Clone, Copy, Debug)]
pub(in crate::inspector) struct Entered {
    /// When the script's call started.
    pub call: u64,
    pub line: SourceLine,
    pub starts_event: bool,
    pub viewpoint: Viewpoint,
}

impl ScriptTrail {
    pub fn at_stop(stack: &StackView) -> Self {
        let play = stack.play;
        Self::new(play.symbols(), pc_of(play.console()), stack.viewpoint.source, play.calls())
    }

    pub fn at(symbols: &Symbols, console: &Console, calls: &[Call]) -> Self {
        Self::new(symbols, pc_of(console), None, calls)
    }

    fn new(symbols: &Symbols, mut pc: Address, shown: Option<SourceLine>, calls: &[Call]) -> Self {
        let scripts = &symbols.scripts;
        let mut shown = shown.filter(|&line| scripts.holds(line));
        let mut open: Vec<Visit> = Vec::new();
        for (call, whole) in with_wholes(calls, symbols).filter_map(|it| it.0.zip(it.1)) {
            let started_at = whole.started_at();
            if let Some(line) = shown.take().or_else(|| symbols.script_line_at(pc))
                && open.last().is_none_or(|inner| inner.started_at != started_at)
            {
                let first = match whole.callee {
                    Callee::Function(start) => symbols.script_statements_at(start).next(),
                    _ => None,
                };
                let own = |line| scripts.line_for(whole.sharer, line);
                let passed = [line].into_iter().chain(first);
                let events = passed.filter_map(|line| scripts.event_of(own(line))).collect();
                open.push(Visit { started_at, pc: Some(pc), line: Some(own(line)), events });
            }
            pc = call.from;
        }
        open.reverse();
        Self { open }
    }

    /// When each script that is running started, innermost last.
    pub fn calls(&self) -> impl Iterator<Item = u64> {
        self.open.iter().map(|visit| visit.started_at)
    }

    /// The lines that the next instruction starts, in their order.
    pub fn follow(&mut self, symbols: &Symbols, console: &Console, calls: &[Call]) -> Vec<Entered> {
        let pc = pc_of(console);
        let mut statements = symbols.script_statements_at(pc).peekable();
        let mut entered = Vec::new();
        let Some(whole) = statements.peek().and_then(|_| innermost_whole(calls, symbols)) else {
            return entered;
        };
        let call = whole.started_at();
        self.open.retain(|visit| calls.iter().any(|open| open.started_at() == visit.started_at));
        if self.open.last().is_none_or(|visit| visit.started_at != call) {
            self.open.push(Visit { started_at: call, pc: None, line: None, events: Vec::new() });
        }
        let Some(visit) = self.open.last_mut().filter(|visit| visit.pc != Some(pc)) else {
            return entered;
        };
        visit.pc = Some(pc);
        for statement in statements {
            let line = symbols.scripts.line_for(whole.sharer, statement);
            if visit.line.replace(line) != Some(line) {
                let starts_event =
                    symbols.scripts.events.contains(&line) && !visit.events.contains(&line);
                visit.events.extend(starts_event.then_some(line));
                let viewpoint = Viewpoint::at_script_line(symbols, pc, statement);
                entered.push(Entered { call, line, starts_event, viewpoint });
            }
        }
        entered
    }
}
