//! An access that is a mistake unless the next few instructions explain it.
//!
//! An allocator writes to a free block just before it hands the block out, and leaves its headers
//! in disorder for a moment. So some rules wait before they report.

use super::Context;
use super::blame::Evidence;
use crate::console::observer::Step;
use crate::debug::tracker::calls::{Call, Callee};

/// Enough for the rest of an allocation, even in code that is not optimised.
const PATIENCE_IN_INSTRUCTIONS: u8 = 100;

#[derive(Clone)]
pub(super) struct Suspicion<T> {
    pub about: T,
    pub evidence: Evidence,
    by_supervisor: bool,
    instructions_left: u8,
}

impl<T> Suspicion<T> {
    pub fn new(about: T, context: &Context) -> Self {
        Self {
            about,
            evidence: context.evidence(),
            by_supervisor: context.reporter.console.registers().is_supervisor(),
            instructions_left: PATIENCE_IN_INSTRUCTIONS,
        }
    }

    pub fn wait_longer(&mut self) {
        self.instructions_left = PATIENCE_IN_INSTRUCTIONS;
    }

    /// Counts a step, unless an interrupt or another task has taken the suspect's place. Returns
    /// whether its time is up.
    pub fn count(&mut self, step: Step, context: &Context) -> bool {
        let is_later_interrupt = |call: &Call| {
            matches!(call.callee, Callee::Interrupt { .. })
                && call.started_at() >= self.evidence.moment.clock.0
        };
        let is_suspended = context.calls.iter().any(is_later_interrupt)
            || context.reporter.console.registers().is_supervisor() != self.by_supervisor;
        match step {
            Step::Instruction { .. } if !is_suspended => self.instructions_left -= 1,
            Step::Polled { .. } | Step::Stopped if !is_suspended => self.instructions_left = 0,
            _ => {}
        }
        self.instructions_left == 0
    }
}
