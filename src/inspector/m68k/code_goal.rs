//! Where a step through the 68000's code may end, by the calls that were open when it began.

use super::{StackView, Viewpoint, has_moved, pc_of, real_calls};
use crate::console::Console;
use crate::console::address::Address;
use crate::console::observer::Step;
use crate::debug::tracker::calls::{Call, Callee};
use crate::inspector::stepping::{Grain, Motion};
use crate::symbols::Symbols;

/// A call is known by when it started.
type CallId = Option<u64>;

#[derive(Clone, Debug)]
pub(in crate::inspector) struct CodeGoal {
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

impl CodeGoal {
    pub fn new(motion: Motion, stack: &StackView) -> Self {
        let start = stack.viewpoint;
        let symbols = stack.play.symbols();
        let calls = stack.play.calls();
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

    /// Follows one step of the console. If the goal may lie where that has left the 68000, this
    /// returns how to show the place.
    pub fn follow(
        &mut self,
        step: Step,
        symbols: &Symbols,
        console: &Console,
        calls: &[Call],
    ) -> Option<Viewpoint> {
        let pc = pc_of(console);
        let id = innermost_id(calls);
        let innermost = || Viewpoint::innermost(symbols, pc);
        match &self.motion {
            _ if !has_moved(step) => return None,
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
                let is_statement = starts_statement(view, pc, symbols);
                let is_new_line = is_statement && self.last_line != Some((id, view));
                if is_new_line {
                    self.last_line = Some((id, view));
                }
                is_new_line.then_some(view)
            }
            Motion::Out => {
                let is_inside = |view: Viewpoint| view.inlined == self.inlined;
                (id != self.open[0].0 || !view.outwards(symbols).any(is_inside)).then_some(view)
            }
            _ => Some(innermost()),
        }
    }
}

fn starts_statement(view: Viewpoint, pc: Address, symbols: &Symbols) -> bool {
    let has_line = view.source.is_some_and(|source| source.line > 0);
    has_line && symbols.lines.rows_at(pc).iter().any(|row| row.is_statement)
}
