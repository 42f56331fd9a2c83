//! Where a step may end. The same places serve both directions: a step forward takes the next of
//! them, and a step back the one before.

use super::frames::{Viewpoint, pc_of, real_calls};
use crate::console::Console;
use crate::console::address::Address;
use crate::console::observer::Step;
use crate::debug::tracker::calls::{Call, Callee};
use crate::symbols::Symbols;
use crate::symbols::code_map::SourceLine;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Grain {
    /// From code without line numbers, it is an instruction.
    Line,
    Instruction,
}

/// Steps run through interrupts, unless a breakpoint is in them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Motion {
    Into(Grain),
    Over(Grain),
    /// Forward to just after the call, or back to just before it.
    Out,
    To(Vec<Address>),
    Continue,
}

/// A call is known by when it started.
type CallId = Option<u64>;

#[derive(Clone, Debug)]
pub(super) struct Goal {
    motion: Motion,
    /// The calls that were open at the start, innermost first, each with its open inlined calls.
    open: Vec<(CallId, Vec<Option<u32>>)>,
    /// The inlined call that the start was in, if any.
    inlined: Option<u32>,
    was_interrupted: bool,
    last_line: Option<(CallId, Viewpoint)>,
}

fn innermost_id(calls: &[Call]) -> CallId {
    real_calls(calls).next().map(Call::started_at)
}

impl Goal {
    pub fn new(motion: Motion, start: Viewpoint, symbols: &Symbols, calls: &[Call]) -> Self {
        let ids = real_calls(calls).map(|call| Some(call.started_at())).chain([None]);
        let callers = real_calls(calls).map(|call| Viewpoint::innermost(symbols, call.from));
        let inlined = |view: Viewpoint| view.outwards(symbols).map(|view| view.inlined).collect();
        Self {
            motion: match (motion, start.source) {
                (Motion::Into(_), None) => Motion::Into(Grain::Instruction),
                (Motion::Over(_), None) => Motion::Over(Grain::Instruction),
                (motion, _) => motion,
            },
            open: ids.zip([start].into_iter().chain(callers).map(inlined)).collect(),
            inlined: start.inlined,
            was_interrupted: false,
            last_line: Some((innermost_id(calls), start)),
        }
    }

    /// For a search that begins somewhere else than the step does.
    pub fn begin_at(&mut self, symbols: &Symbols, console: &Console, calls: &[Call]) {
        self.was_interrupted = self.is_interrupted(calls);
        // From within a callee, the search comes back to the middle of the calling line.
        let places = [pc_of(console)].into_iter().chain(real_calls(calls).map(|call| call.from));
        let ids = real_calls(calls).map(|call| Some(call.started_at())).chain([None]);
        let handlers =
            real_calls(calls).enumerate().filter(|(_, call)| self.is_new_interrupt(call));
        let within_handlers = handlers.last().map_or(0, |(depth, _)| depth + 1);
        let mut frames = ids.zip(places).skip(within_handlers);
        self.last_line = frames.find_map(|(id, pc)| Some((id, self.view_of(id, pc, symbols)?)));
    }

    pub fn is_one_instruction(&self) -> bool {
        self.motion == Motion::Into(Grain::Instruction)
    }

    fn depth_of(&self, id: CallId) -> Option<usize> {
        self.open.iter().position(|(open, _)| *open == id)
    }

    fn is_new_interrupt(&self, call: &Call) -> bool {
        matches!(call.callee, Callee::Interrupt { .. })
            && self.depth_of(Some(call.started_at())).is_none()
    }

    fn is_interrupted(&self, calls: &[Call]) -> bool {
        calls.iter().any(|call| self.is_new_interrupt(call))
    }

    /// How a place looks to this step. `None` if it is in a call that the step passes over.
    fn view_of(&self, id: CallId, pc: Address, symbols: &Symbols) -> Option<Viewpoint> {
        if let Motion::Into(_) = self.motion {
            return Some(Viewpoint::innermost(symbols, pc));
        }
        let open = &self.open[self.depth_of(id)?].1;
        Viewpoint::innermost(symbols, pc)
            .outwards(symbols)
            .find(|view| open.contains(&view.inlined))
    }

    /// Whether the step may end where this has left the 68000, and if so, how to show it.
    pub fn is_met(
        &mut self,
        step: Step,
        symbols: &Symbols,
        console: &Console,
        calls: &[Call],
    ) -> Option<Viewpoint> {
        let (pc, id) = (pc_of(console), innermost_id(calls));
        let has_moved = matches!(step, Step::Instruction { .. } | Step::Interrupt { .. });
        let innermost = || Viewpoint::innermost(symbols, pc);
        match &self.motion {
            _ if !has_moved => return None,
            Motion::Continue => return None,
            Motion::To(addresses) => return addresses.contains(&pc).then(innermost),
            _ => {}
        }
        // The return from an interrupt comes back to a place that was seen before it.
        let is_interrupted = self.is_interrupted(calls);
        if std::mem::replace(&mut self.was_interrupted, is_interrupted) || is_interrupted {
            return None;
        }
        let view = self.view_of(id, pc, symbols)?;
        match self.motion {
            Motion::Into(Grain::Line) | Motion::Over(Grain::Line) => {
                self.starts_line(id, view, pc, symbols).then_some(view)
            }
            Motion::Out => {
                let is_inside = |view: Viewpoint| view.inlined == self.inlined;
                (id != self.open[0].0 || !view.outwards(symbols).any(is_inside)).then_some(view)
            }
            _ => Some(innermost()),
        }
    }

    fn starts_line(&mut self, id: CallId, view: Viewpoint, pc: Address, symbols: &Symbols) -> bool {
        let is_statement = |source: SourceLine| {
            symbols.lines.rows_at(pc).iter().any(|row| row.is_statement) && source.line > 0
        };
        view.source.is_some_and(is_statement)
            && self.last_line.replace((id, view)) != Some((id, view))
    }
}
