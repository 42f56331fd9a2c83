//! The commonest steps between two chains: a call, a return, an inlined call's edge or the jump of a vector in
//! RAM, in code that neither waits nor meets a probe. Each has the effect that `flow.rs` gives it, for about half
//! the work.

use super::calls::{Callee, stack_level};
use super::flow::{Arrival, RETURN_ADDRESS_SIZE};
use super::opcode_classes::Class;
use super::waiting::LONGEST_LOOP;
use super::{Probes, Tracked, Tracker};
use crate::console::Console;
use crate::console::address::Address;
use crate::console::m68k::Activity;
use std::ops::Range;

impl Tracked {
    /// No step that is followed calmly changes this.
    #[inline(always)]
    pub(super) fn is_calm(&self) -> bool {
        !self.polling.is_in_loop()
            && self.idle_since.is_none()
            && self.stack.coming_loop_depth.is_none()
            && self.stack.calls.last().is_none_or(|call| !call.is_wait && !call.in_user_mode)
    }
}

impl<P: Probes> Tracker<P> {
    /// Gives the new quiet stretch. Otherwise it has done only what the slow path would begin with.
    #[inline(always)]
    pub(super) fn follow_calmly(
        &mut self,
        from: Address,
        opcode: u16,
        console: &Console,
    ) -> Option<Range<u32>> {
        let registers = console.registers();
        let [next_opcode, _] = registers.prefetch_queue();
        if !self.is_calm
            || self.state.running_dma.is_some()
            || !registers.is_supervisor()
            || registers.activity() != Activity::Running
            || self.classes.of(next_opcode).always_jumps()
        {
            return None;
        }
        let at = &self.arrival(from, console);
        if at.stretch.is_wait || at.entry.has_probe || at.entry.is_wait_function {
            return None;
        }
        match self.classes.of(opcode) {
            Class::Plain => {}
            Class::ConditionalBranch if from.get().wrapping_sub(at.pc.get()) > LONGEST_LOOP => {}
            Class::ConditionalBranch if self.state.polling.is_known_busy(from) => {}
            Class::OtherControl => self.drop_plain_calls(at, 0)?,
            Class::Call => {
                self.drop_plain_calls(at, RETURN_ADDRESS_SIZE)?;
                self.open(self.call(Callee::Function(at.pc), at), at);
            }
            Class::Jump => self.follow_vector_in_ram(at)?,
            _ => return None,
        }
        if self.innermost_inlined() != at.stretch.inlined {
            self.cross_inlined_edge(at);
        }
        self.quiet_start = at.stretch.start;
        self.quiet_length = at.stretch.end - at.stretch.start;
        Some(at.stretch.start..at.stretch.end)
    }

    /// `None` at a call whose end means more than that.
    #[inline(always)]
    fn drop_plain_calls(&mut self, at: &Arrival, pushed: u32) -> Option<()> {
        let level = stack_level(at.console.registers().stack_pointer().wrapping_add(pushed));
        let Tracked { stack, record, .. } = &mut self.state;
        while let Some(call) = stack.calls.last().filter(|call| level > call.level) {
            if call.has_return_probe
                || !matches!(call.callee, Callee::Function(_) | Callee::Inlined(_))
            {
                return None;
            }
            stack.pop(at.tick, record);
        }
        Some(())
    }

    /// `None` for any other jump.
    #[inline(always)]
    fn follow_vector_in_ram(&mut self, at: &Arrival) -> Option<()> {
        let level = stack_level(at.console.registers().stack_pointer());
        let Tracked { stack, record, .. } = &mut self.state;
        let is_plain = at.from.in_work_ram().is_some()
            && at.pc.in_work_ram().is_none()
            && !at.entry.has_return_probe
            && level <= stack.calls.last()?.level;
        (is_plain && stack.redirect(at.from, at.pc, at.tick, record)).then_some(())
    }

    /// Most edges lead one inlined call in or out.
    #[inline(always)]
    fn cross_inlined_edge(&mut self, at: &Arrival) {
        let (open, target) = (self.innermost_inlined(), at.stretch.inlined);
        if let Some(call) = target
            && self.plan.inlined_parent(call) == open
        {
            return self.open_inlined(call, at);
        }
        if open.is_some_and(|call| self.plan.inlined_parent(call) == target) {
            self.state.stack.pop(at.tick, &mut self.state.record);
        }
        if self.innermost_inlined() != target {
            self.cross_inlined_edges(at.from, at.console);
        }
    }

    /// It works the arrival out again, so that its caller's can stay in the host's registers.
    #[inline(never)]
    fn cross_inlined_edges(&mut self, from: Address, console: &Console) {
        let at = self.arrival(from, console);
        self.follow_inlining(at.stretch.inlined, &at);
    }
}
