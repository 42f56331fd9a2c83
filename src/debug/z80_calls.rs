//! The Z80's open calls, followed from its steps.
//!
//! Sample drivers point the stack at their data to read it faster. So the stack pointer alone closes
//! no call: only a return does, or a later call that takes the same place on the stack.

use crate::console::clock::MasterClock;
use crate::console::observer::Z80Step;

/// Far more than a stack in 8 KiB of RAM has any use for.
const MOST_OPEN_CALLS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Z80Call {
    pub routine: u16,
    /// The instruction that called, or that was interrupted.
    pub from: u16,
    pub is_interrupt: bool,
    pub started_at: MasterClock,
    /// Where its return address lies.
    slot: u16,
}

/// What a step did to the open calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CallChange {
    None,
    Entered,
    /// With the call that has ended, unless it began before the calls were followed.
    Returned(Option<Z80Call>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Z80Calls {
    /// Outermost first.
    pub open: Vec<Z80Call>,
}

impl Z80Calls {
    pub fn follow(&mut self, step: &Z80Step) -> CallChange {
        let Z80Step { before, after, .. } = step;
        // After a reset, or a jump that does the same.
        if before.pc == 0 {
            self.open.clear();
        }
        let [first, second, ..] = step.accesses[..] else { return CallChange::None };
        let has_jumped = !matches!(after.pc.wrapping_sub(before.pc), 1 | 2);
        let popped = u16::from_le_bytes([first.value, second.value]);
        let is_write = first.replaced.is_some();
        if is_write && after.sp == before.sp.wrapping_sub(2) && (has_jumped || step.is_interrupt) {
            self.open.retain(|call| call.slot > after.sp);
            if self.open.len() == MOST_OPEN_CALLS {
                self.open.remove(0);
            }
            self.open.push(Z80Call {
                routine: after.pc,
                from: before.pc,
                is_interrupt: step.is_interrupt,
                started_at: step.time.start,
                slot: after.sp,
            });
            CallChange::Entered
        } else if !is_write && after.sp == before.sp.wrapping_add(2) && after.pc == popped {
            let depth = self.open.partition_point(|call| call.slot > before.sp);
            // One that was pushed within a call is a computed jump.
            if depth == self.open.len() && depth > 0 {
                return CallChange::None;
            }
            let ended = self.open.drain(depth..).next();
            CallChange::Returned(ended)
        } else {
            CallChange::None
        }
    }
}
