//! Where a step through a game's scripts may end. It never ends in the engine.

use super::{Entered, ScriptTrail, StackView, Viewpoint};
use crate::console::Console;
use crate::debug::tracker::calls::Call;
use crate::inspector::stepping::{Grain, Motion};
use crate::symbols::Symbols;

#[derive(Clone, Debug)]
pub(in crate::inspector) struct ScriptGoal {
    motion: Motion,
    /// The scripts that were running at the start, innermost last.
    began_in: Vec<u64>,
    trail: ScriptTrail,
}

impl ScriptGoal {
    /// `None` unless the motion, from where the game stands, is one through scripts.
    pub fn new(motion: &Motion, stack: &StackView) -> Option<Self> {
        let is_ours = match motion {
            Motion::Event | Motion::ToScriptLine(_) => true,
            Motion::Into(Grain::ScriptLine) | Motion::Over(Grain::ScriptLine) => true,
            Motion::Into(Grain::Line) | Motion::Over(Grain::Line) | Motion::Out => {
                stack.is_in_script()
            }
            _ => false,
        };
        let trail = is_ours.then(|| ScriptTrail::at_stop(stack))?;
        Some(Self { motion: motion.clone(), began_in: trail.calls().collect(), trail })
    }

    /// For a search that begins somewhere else than the step does.
    pub fn begin_at(&mut self, symbols: &Symbols, console: &Console, calls: &[Call]) {
        self.trail = ScriptTrail::at(symbols, console, calls);
    }

    /// Whether any script at all would end it, so that it has no hope while none runs.
    pub fn is_near(&self) -> bool {
        !matches!(self.motion, Motion::ToScriptLine(_))
    }

    pub fn follow(
        &mut self,
        symbols: &Symbols,
        console: &Console,
        calls: &[Call],
    ) -> Option<Viewpoint> {
        let is_open = |id: &u64| calls.iter().any(|call| call.started_at() == *id);
        let is_no_deeper = |entered: &Entered| {
            self.began_in.contains(&entered.call) || !self.began_in.iter().any(is_open)
        };
        let may_end = |entered: &Entered| match self.motion {
            Motion::Event => entered.starts_event,
            Motion::ToScriptLine(line) => entered.line == line,
            Motion::Over(_) => is_no_deeper(entered),
            Motion::Out => is_no_deeper(entered) && !self.began_in.last().is_some_and(is_open),
            _ => true,
        };
        let entered = self.trail.follow(symbols, console, calls);
        entered.into_iter().rfind(may_end).map(|entered| entered.viewpoint)
    }
}
