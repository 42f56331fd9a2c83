//! Control flow that leaves no mark on the stack: loops, tail calls and inlined calls.

use super::calls::{Call, Callee};
use super::flow::Arrival;
use super::opcode_classes::Class;
use super::waiting::LONGEST_LOOP;
use super::{Probes, Tracker};

impl<P: Probes> Tracker<P> {
    /// A call that ends with the one below it.
    #[inline(always)]
    fn joined_call(&self, callee: Callee, at: &Arrival) -> Call {
        let level = self.state.stack.calls.last().map_or(u16::MAX, |caller| caller.level);
        Call { level, shares_return: true, ..self.call(callee, at) }
    }

    #[inline(always)]
    pub(super) fn follow_jump(&mut self, class: Class, at: &Arrival) {
        let is_back = at.from.get().wrapping_sub(at.pc.get()) <= LONGEST_LOOP;
        if class.always_jumps() && (at.entry.is_function || !is_back) && self.follow_tail_call(at) {
            return;
        }
        let cannot_wait = || self.loop_readings.rule_out_waiting(at.pc, at.from, at.console);
        if is_back
            && let Some(since) = self.state.polling.branched_back(
                at.from,
                at.console.registers(),
                at.tick,
                cannot_wait,
            )
        {
            self.state.set_idle(true, since);
        }
    }

    /// Returns whether the jump went to another function.
    fn follow_tail_call(&mut self, at: &Arrival) -> bool {
        let stack = &mut self.state.stack;
        let record = &mut self.state.record;
        let is_from_entry = || {
            let source = self.plan.stretch_at(at.from);
            source.start == at.from.get() && source.entry.is_function
        };
        // An entry of a jump table, or a vector in RAM, stands for its target.
        let is_nameless = at.from.in_work_ram().is_some() || !is_from_entry();
        if is_nameless
            && !at.entry.has_return_probe
            && stack.redirect(at.from, at.pc, at.tick, record)
        {
            return true;
        }
        let running = stack.calls.iter().rev().find_map(|call| match call.callee {
            Callee::Inlined(_) => None,
            Callee::Function(at) | Callee::Task { at, .. } => Some(at),
            Callee::Interrupt { handler, .. } | Callee::Exception { handler, .. } => Some(handler),
        });
        let is_entry =
            at.entry.is_function || at.entry.has_return_probe || at.entry.is_wait_function;
        if !is_entry || running == Some(at.pc) {
            return false;
        }
        self.drop_ended_calls(at, 0, false);
        let callee = Callee::Function(at.pc);
        self.state.stack.end_tail_calls_to(callee, at.tick, &mut self.state.record);
        self.open(self.joined_call(callee, at), at);
        true
    }

    /// Makes the inlined calls on top of the stack those around the program counter.
    pub(super) fn follow_inlining(&mut self, target: Option<u32>, at: &Arrival) {
        let parent_of = |&call: &u32| self.plan.inlined_parent(call);
        let mut innermost = self.innermost_inlined();
        while let Some(open) = innermost
            && !std::iter::successors(target, parent_of).any(|call| call == open)
        {
            self.state.stack.pop(at.tick, &mut self.state.record);
            innermost = self.innermost_inlined();
        }
        if let Some(call) = target.filter(|_| innermost != target) {
            self.follow_inlining(parent_of(&call), at);
            self.open_inlined(call, at);
        }
    }

    #[inline(always)]
    pub(super) fn open_inlined(&mut self, call: u32, at: &Arrival) {
        let call = self.joined_call(Callee::Inlined(call), at);
        self.open(Call { has_return_probe: false, ..call }, at);
    }

    #[inline(always)]
    pub(super) fn innermost_inlined(&self) -> Option<u32> {
        match self.state.stack.calls.last()?.callee {
            Callee::Inlined(call) => Some(call),
            _ => None,
        }
    }
}
