//! Where a step may end. The same places serve both directions: a step forward takes the next of
//! them, and a step back the one before.

use crate::console::Console;
use crate::console::observer::Step;
use crate::debug::Moment;
use crate::debug::player::Player;
use crate::debug::tracker::calls::Call;
use crate::engine::probes::ProfileProbes;
use crate::inspector::Inspector;
use crate::inspector::m68k::{CodeGoal, ScriptGoal, Viewpoint, has_moved, pc_of};
use crate::inspector::z80::Z80Goal;
use crate::symbols::Symbols;

pub(super) enum Goal {
    Frame,
    Phase,
    Scanline,
    Code(CodeGoal),
    Script(ScriptGoal),
    Z80Code(Z80Goal),
    /// It needs no time, but only another view of the present instruction.
    InlinedCall(Viewpoint),
}

impl Goal {
    pub fn is_in_code(&self) -> bool {
        matches!(self, Self::Code(_) | Self::Script(_) | Self::Z80Code(_) | Self::InlinedCall(_))
    }

    pub fn is_one_instruction(&self) -> bool {
        matches!(self, Self::Code(goal) if goal.is_one_instruction())
    }

    /// For a search that begins somewhere else than the step does.
    pub fn begin_at(&mut self, symbols: &Symbols, player: &Player<ProfileProbes>) {
        match self {
            Self::Code(goal) => goal.begin_at(symbols, &player.console, player.tracker.calls()),
            Self::Script(goal) => goal.begin_at(symbols, &player.console, player.tracker.calls()),
            _ => {}
        }
    }

    pub fn needs_a_script_to_run(&self) -> bool {
        matches!(self, Self::Script(goal) if goal.is_near())
    }

    /// Follows one step of the console, which began on `last_scanline`. If the goal may lie where
    /// that has left it, this returns how to show the place.
    pub fn follow(
        &mut self,
        step: Step,
        last_scanline: u16,
        symbols: &Symbols,
        console: &Console,
        calls: &[Call],
    ) -> Option<Viewpoint> {
        let may_end_here = match self {
            Self::Code(goal) => return goal.follow(step, symbols, console, calls),
            Self::Script(goal) => return goal.follow(symbols, console, calls),
            Self::Scanline => console.scanline() != last_scanline,
            // A step back goes to the start of the phase that the last instruction was in.
            Self::Phase => has_moved(step),
            Self::Frame | Self::Z80Code(_) | Self::InlinedCall(_) => false,
        };
        may_end_here.then(|| Viewpoint::innermost(symbols, pc_of(console)))
    }
}

/// Where the top-level phases start, in the frame that a player has just run.
pub(super) fn phase_starts(inspector: &Inspector, player: &Player<ProfileProbes>) -> Vec<Moment> {
    let record = player.record();
    let phases = inspector.reports.phases_of(&record, inspector.profile());
    let moment_at = |tick: u32| {
        // An interrupt's phase starts within the step that takes it, at whose end a seek arrives.
        let clock = record.start + u64::from(tick.max(1));
        Moment { frame: record.frame, clock }
    };
    phases.iter().filter(|phase| !phase.continued).map(|it| moment_at(it.ticks.start)).collect()
}
