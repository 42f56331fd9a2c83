//! The tracker's slow path: the steps that call, return, jump, loop or leave a quiet stretch.

use super::calls::{Call, Callee, stack_level};
use super::code_plan::{CodeStretch, EntryPoint};
use super::opcode_classes::Class;
use super::{Events, Probes, Tracker};
use crate::console::Console;
use crate::console::address::Address;
use crate::console::clock::M68K_DIVIDER;
use crate::console::m68k::{Activity, Vector};
use crate::console::observer::{BusOwner, Event, Flow, Step, Watch};

/// In bytes, on the stack.
pub(super) const RETURN_ADDRESS_SIZE: u32 = 4;
const EXCEPTION_FRAME_SIZE: u32 = 6;

/// Where a step has left the 68000.
pub(super) struct Arrival<'a> {
    pub console: &'a Console,
    pub from: Address,
    pub pc: Address,
    pub tick: u32,
    pub stretch: CodeStretch,
    pub entry: EntryPoint,
}

impl<P: Probes> Tracker<P> {
    #[inline(always)]
    pub(super) fn arrival<'a>(&self, from: Address, console: &'a Console) -> Arrival<'a> {
        let pc = Address::new(console.registers().pc());
        let stretch = self.plan.stretch_at(pc);
        let entry = if stretch.start == pc.get() { stretch.entry } else { EntryPoint::default() };
        Arrival { console, from, pc, tick: self.state.record.tick(console.now()), stretch, entry }
    }

    #[inline(never)]
    pub(super) fn follow_instruction(
        &mut self,
        pc: Address,
        opcode: u16,
        events: Events,
        console: &Console,
    ) -> Flow {
        let at = self.arrival(pc, console);
        let registers = console.registers();
        let class = self.classes.of(opcode);
        let exception = events.iter().rev().find_map(|(_, event)| match event {
            Event::Exception(vector) => Some(*vector),
            _ => None,
        });
        if self.state.polling.is_in_loop() {
            self.state.polling.follow(pc, opcode, class, events, registers);
        }
        if let Some(vector) = exception {
            self.enter_exception(vector, &at);
        } else if class == Class::Call {
            self.drop_ended_calls(&at, RETURN_ADDRESS_SIZE, false);
            self.open(self.call(Callee::Function(at.pc), &at), &at);
        } else {
            if class.may_end_calls() || self.state.stack.mode_differs(registers) {
                self.drop_ended_calls(&at, 0, class == Class::ReturnFromException);
            }
            if class.always_jumps() || class == Class::ConditionalBranch {
                self.follow_jump(class, &at);
            }
        }
        self.settle(&at)
    }

    #[inline(never)]
    pub(super) fn follow_other_step(
        &mut self,
        step: Step,
        events: Events,
        console: &Console,
    ) -> Flow {
        let Step::Interrupt { level, from } = step else {
            if step == Step::Stalled(BusOwner::Dma) {
                self.state.notice_end_of_dma(self.state.record.tick(console.now()), console);
            }
            return Flow::Continue;
        };
        let mut at = self.arrival(from, console);
        let began = events.iter().find(|(_, event)| matches!(event, Event::Exception(_)));
        at.tick = began.map_or(at.tick, |&(time, _)| self.state.record.tick(time));
        let wait = self.state.polling.wait();
        let interrupted_wait = self.state.is_ready_for_frame(from);
        self.state.polling.resume(None);
        self.drop_calls_below_exception(&at);
        let depth = self.state.stack.calls.len();
        while self.state.interrupted.pop_if(|(handler, _)| *handler >= depth).is_some() {}
        if let Some(wait) = wait {
            self.state.interrupted.push((depth, wait));
        }
        let call = self.call(Callee::Interrupt { level, handler: at.pc }, &at);
        self.open(Call { interrupted_wait, is_wait: false, ..call }, &at);
        self.settle(&at)
    }

    fn enter_exception(&mut self, vector: Vector, at: &Arrival) {
        self.state.polling.resume(None);
        self.drop_calls_below_exception(at);
        self.warn_of_fault(vector, at.from, at.console);
        self.open(self.call(Callee::Exception { vector: vector.0, handler: at.pc }, at), at);
    }

    /// Drops the calls whose return address the exception's frame has overwritten.
    #[inline(always)]
    fn drop_calls_below_exception(&mut self, at: &Arrival) {
        let stack_pointer = at.console.registers().stack_pointer();
        let level = stack_level(stack_pointer.wrapping_add(EXCEPTION_FRAME_SIZE));
        while self.state.stack.top_has_ended([0, level], 0) {
            self.state.stack.pop(at.tick, &mut self.state.record);
        }
    }

    #[inline(always)]
    pub(super) fn call(&self, callee: Callee, at: &Arrival) -> Call {
        let registers = at.console.registers();
        let is_in_wait = self.state.stack.calls.last().is_some_and(|caller| caller.is_wait);
        Call {
            callee,
            from: at.from,
            sharer: 0,
            started_at: at.console.now().0,
            level: stack_level(registers.stack_pointer()),
            in_user_mode: !registers.is_supervisor(),
            shares_return: false,
            has_return_probe: at.entry.has_return_probe,
            is_wait: is_in_wait || at.entry.is_wait_function,
            interrupted_wait: false,
            waits_seen: 0,
            span: None,
        }
    }

    #[inline(always)]
    pub(super) fn open(&mut self, call: Call, at: &Arrival) {
        // A wait that calls a function in each turn would bury the frame's phases.
        let shown = self.state.polling.wait().is_none();
        self.state.stack.push(call, shown, at.tick, &mut self.state.record);
        if !call.in_user_mode {
            let pointer = at.console.registers().stack_pointer() & Address::MASK;
            let lowest = self.state.record.lowest_stack.get_or_insert(pointer);
            *lowest = pointer.min(*lowest);
        }
    }

    /// `pushed` is the number of bytes that this step put on the stack.
    #[inline(always)]
    pub(super) fn drop_ended_calls(&mut self, at: &Arrival, pushed: u32, left_exception: bool) {
        let registers = at.console.registers();
        let [user, supervisor] = registers.stack_pointers();
        let levels = match registers.is_supervisor() {
            true => [user, supervisor.wrapping_add(pushed)].map(stack_level),
            false => [user.wrapping_add(pushed), supervisor].map(stack_level),
        };
        let mask = if left_exception { 0 } else { registers.interrupt_mask() };
        loop {
            while self.state.stack.top_has_ended(levels, mask)
                && let Some(call) = self.state.stack.pop(at.tick, &mut self.state.record)
            {
                if call.has_return_probe || matches!(call.callee, Callee::Interrupt { .. }) {
                    self.call_ended(&call, at, pushed == 0);
                }
            }
            if !(self.state.stack.mode_differs(registers) && self.switch_mode(at, left_exception)) {
                return;
            }
        }
    }

    /// Returns whether the stack now shows the 68000's mode.
    #[cold]
    fn switch_mode(&mut self, at: &Arrival, left_exception: bool) -> bool {
        let registers = at.console.registers();
        if registers.is_supervisor() {
            self.state.polling.resume(None);
            self.state.stack.park_task(at.tick, &mut self.state.record);
        } else {
            let yielded =
                left_exception && self.state.stack.calls.iter().any(|call| !call.shares_return);
            let call = self.call(Callee::Task { at: at.pc, yielded }, at);
            let entry = Call { level: u16::MAX, is_wait: false, has_return_probe: false, ..call };
            self.state.has_waited |= yielded;
            self.state.stack.enter_user_mode(entry, at.tick, &mut self.state.record);
        }
        !self.state.stack.mode_differs(registers)
    }

    fn call_ended(&mut self, call: &Call, at: &Arrival, has_returned: bool) {
        if let Callee::Interrupt { .. } = call.callee {
            let depth = self.state.stack.calls.len();
            let wait = self.state.interrupted.pop_if(|(handler, _)| *handler == depth);
            self.state.polling.resume(wait.map(|(_, wait)| wait).filter(|_| at.pc == call.from));
        }
        if let Callee::Function(function) | Callee::Interrupt { handler: function, .. } =
            call.callee
            && call.has_return_probe
            && has_returned
        {
            let cycles = at.console.now().0.saturating_sub(call.started_at) / M68K_DIVIDER;
            for reaction in self.probes.returned(function, cycles, at.console) {
                self.react(reaction, call.span, at.console);
            }
        }
    }

    /// What every step on the slow path ends with.
    #[inline(always)]
    fn settle(&mut self, at: &Arrival) -> Flow {
        let is_polling = self.state.polling.wait().is_some();
        // After STOP the program counter has moved on, but the game has not.
        let is_stopped = at.console.registers().activity() == Activity::Stopped;
        if !is_polling && !is_stopped && self.innermost_inlined() != at.stretch.inlined {
            self.follow_inlining(at.stretch.inlined, at);
        }
        if at.entry.has_probe {
            let is_real = |call: &&Call| !matches!(call.callee, Callee::Inlined(_));
            let call = self.state.stack.calls.iter().rfind(is_real);
            let span = call.and_then(|call| call.span);
            for reaction in self.probes.reached(at.pc, call, at.console) {
                self.react(reaction, span, at.console);
            }
        }
        let is_idle = is_polling
            || at.stretch.is_wait
            || is_stopped
            || self.state.stack.calls.last().is_some_and(|call| call.is_wait);
        self.state.set_idle(is_idle, at.tick);
        self.state.notice_end_of_dma(at.tick, at.console);
        self.choose_quiet_stretch(at.stretch, at.console);
        if self.halt.is_some() { Flow::Stop } else { Flow::Continue }
    }

    #[inline(always)]
    pub(super) fn choose_quiet_stretch(&mut self, stretch: CodeStretch, console: &Console) {
        let polling = &self.state.polling;
        let is_watching = polling.is_watching();
        let writes = is_watching || self.plan.phase_variable.is_some();
        let watch = Watch { reads: is_watching && polling.wait().is_none(), writes };
        // The console loads both flags at once, which would stall the host just after their stores.
        if self.watch != watch {
            self.watch = watch;
        }
        self.quiet_branch = polling.wait().map_or(Address::default(), |wait| wait.tail);
        let [next_opcode, _] = console.registers().prefetch_queue();
        let (start, end) = match polling.wait() {
            _ if is_watching => (0, 0),
            Some(wait) => (wait.head.get(), wait.tail.get() + 2),
            // The jump may be a jump table's.
            None if self.classes.of(next_opcode).always_jumps() => (0, 0),
            None => (stretch.start + u32::from(stretch.entry.has_probe), stretch.end),
        };
        self.is_calm = self.state.is_calm();
        self.quiet_start = start;
        self.quiet_length = end.saturating_sub(start);
    }
}
