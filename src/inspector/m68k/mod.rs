//! The part of the debugger that knows the 68000: its calls and locals, where a step through its
//! code ends, and its trace.

mod code_goal;
mod locals;
mod script_goal;
mod script_trail;
mod stack;
pub(crate) mod trace;
mod viewpoint;

pub(super) use code_goal::CodeGoal;
pub(super) use script_goal::ScriptGoal;
pub(super) use script_trail::{Entered, ScriptTrail};
pub(crate) use stack::{StackFrame, StackView};
pub(super) use stack::{has_moved, innermost_registers, pc_of, real_calls};
pub(super) use viewpoint::Viewpoint;

use super::Play;
use crate::console::clock::MasterClock;

/// What is remembered of the 68000's last stop. It counts for as long as the game stands there.
#[derive(Default)]
pub(super) struct M68kDebugger {
    last_stop: Option<LastStop>,
}

#[derive(Clone, Copy)]
struct LastStop {
    clock: MasterClock,
    viewpoint: Option<Viewpoint>,
    /// The next instruction faults. As that has been shown, running on passes it.
    is_at_fault: bool,
}

impl M68kDebugger {
    pub fn stack<'a>(&self, play: &'a Play) -> StackView<'a> {
        let chosen = self.stop_at_present(play).and_then(|stop| stop.viewpoint);
        let innermost = || Viewpoint::innermost(play.symbols(), pc_of(play.console()));
        StackView {
            play,
            viewpoint: chosen.unwrap_or_else(innermost).out_to_script(play.symbols()),
        }
    }

    fn stop_at_present(&self, play: &Play) -> Option<LastStop> {
        self.last_stop.filter(|stop| stop.clock == play.console().now())
    }

    pub fn is_at_shown_fault(&self, play: &Play) -> bool {
        self.stop_at_present(play).is_some_and(|stop| stop.is_at_fault)
    }

    pub fn stopped(&mut self, clock: MasterClock, viewpoint: Option<Viewpoint>, is_at_fault: bool) {
        self.last_stop = Some(LastStop { clock, viewpoint, is_at_fault });
    }

    /// Shows the present instruction from another of its inlined calls.
    pub fn look_from(&mut self, viewpoint: Viewpoint, play: &Play) {
        self.stopped(play.console().now(), Some(viewpoint), self.is_at_shown_fault(play));
    }

    pub fn forget_viewpoint(&mut self) {
        if let Some(stop) = &mut self.last_stop {
            stop.viewpoint = None;
        }
    }
}
