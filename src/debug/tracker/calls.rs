//! The shadow call stack.
//!
//! Games reset the stack, return through pushed addresses and switch tasks, so a call is keyed by
//! its stack pointer, and dropped once the pointer passes it. Calls in user mode lie above a task's
//! entry, and are parked while the supervisor runs in the task's place.

use super::cut;
use super::record::{FrameRecord, Span};
use crate::console::address::Address;
use crate::console::m68k::{Registers, Vector};
use crate::symbols::Symbols;
use serde::{Deserialize, Serialize};

pub(super) const DEEPEST: usize = 128;
const LONGEST_TAIL_CHAIN: usize = 8;
pub(super) const MOST_SPANS: usize = 30_000;
/// A call that stays open across this many waits for the frame holds the main loop.
pub(super) const SEVERAL_WAITS: u8 = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Callee {
    Function(Address),
    /// By its number in the symbols.
    Inlined(u32),
    Interrupt {
        level: u8,
        handler: Address,
    },
    Exception {
        vector: u8,
        handler: Address,
    },
    /// User mode. Unless the supervisor `yielded`, it is simply where the game runs.
    Task {
        at: Address,
        yielded: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Call {
    pub callee: Callee,
    /// The instruction that made the call, or that an interrupt came before.
    pub from: Address,
    /// Which of the scripts that share its function it runs for. It is 0 for any other call.
    pub sharer: u16,
    pub(super) started_at: u64,
    /// See [`stack_level`].
    pub(super) level: u16,
    pub(super) in_user_mode: bool,
    /// It returns when the call below it does: a tail call, or an inlined one.
    pub(super) shares_return: bool,
    pub(super) has_return_probe: bool,
    /// The profile says that all time in it is waiting.
    pub(super) is_wait: bool,
    /// An interrupt that found the game waiting for the frame.
    pub(super) interrupted_wait: bool,
    pub(super) waits_seen: u8,
    pub(super) span: Option<u16>,
}

impl Call {
    /// In master clock ticks. It also tells this call from every other.
    pub fn started_at(&self) -> u64 {
        self.started_at
    }

    /// Whether it took over its caller's frame.
    pub fn is_tail_call(&self) -> bool {
        self.shares_return
    }

    /// Where in work RAM the stack pointer was at its first instruction.
    pub fn stack_offset(&self) -> Option<u16> {
        self.level.checked_add(1)
    }

    pub fn made_from(self, from: Address) -> Self {
        Self { from, ..self }
    }

    /// Whether it is of a piece that was cut from a long script.
    pub fn is_of_part(&self, symbols: &Symbols) -> bool {
        matches!(self.callee, Callee::Function(at) if symbols.scripts.parts.contains(&at))
    }
}

/// The innermost call that the CPU made, where a script's parts count as the script itself.
pub(crate) fn innermost_whole<'a>(calls: &'a [Call], symbols: &Symbols) -> Option<&'a Call> {
    calls
        .iter()
        .rfind(|call| !matches!(call.callee, Callee::Inlined(_)) && !call.is_of_part(symbols))
}

/// The fault whose handler is among these open calls, if any.
pub(crate) fn unfinished_fault(calls: &[Call]) -> Option<&'static str> {
    calls.iter().find_map(|call| match call.callee {
        Callee::Exception { vector, .. } => Vector(vector).fault_name(),
        _ => None,
    })
}

/// A stack pointer as the offset of the next free byte in work RAM, so that mirrors compare alike
/// and a pointer of zero is the highest.
#[inline(always)]
pub(super) fn stack_level(pointer: u32) -> u16 {
    pointer.wrapping_sub(1) as u16
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct CallStack {
    /// Outermost first.
    pub calls: Vec<Call>,
    pub(super) parked: Vec<Call>,
    /// Where the task's entry is in `calls`.
    pub(super) task: Option<usize>,
    pub(super) waits_seen: u8,
    /// This many calls are known to hold the main loop, but some of them are still phases. They
    /// stay so until the call above them ends, which would else change its parents at a cut.
    pub(super) coming_loop_depth: Option<usize>,
}

impl CallStack {
    /// A call that is not `shown` is no phase, though it is on the stack.
    #[inline(always)]
    pub fn push(&mut self, mut call: Call, shown: bool, tick: u32, record: &mut FrameRecord) {
        if self.calls.len() < DEEPEST {
            let parent = self.innermost_span();
            call.span = if shown { open_span(record, &call, parent, tick) } else { None };
            self.calls.push(call);
        }
    }

    #[inline]
    pub fn innermost_span(&self) -> Option<u16> {
        self.calls.iter().rev().find_map(|call| call.span)
    }

    #[inline(always)]
    pub fn pop(&mut self, tick: u32, record: &mut FrameRecord) -> Option<Call> {
        let call = self.calls.pop()?;
        close_span(record, &call, tick);
        self.hand_over_if_due(tick, record);
        Some(call)
    }

    #[inline]
    fn hand_over_if_due(&mut self, tick: u32, record: &mut FrameRecord) {
        if self.coming_loop_depth.is_some_and(|depth| self.calls.len() <= depth) {
            self.hand_over_main_loop(tick, record);
        }
    }

    /// From here on, no open call is a phase.
    #[cold]
    fn hand_over_main_loop(&mut self, tick: u32, record: &mut FrameRecord) {
        self.coming_loop_depth = None;
        let Some(first) = self.calls.iter().position(|call| is_phase(call, record)) else { return };
        let known = record.spans.len();
        self.renew_spans(first, tick, record);
        record.spans[known..].iter_mut().for_each(|span| span.holds_main_loop = true);
    }

    /// Ends the spans of the calls from a depth on, and gives each a new one.
    fn renew_spans(&mut self, depth: usize, tick: u32, record: &mut FrameRecord) {
        let mut parent = self.calls[..depth].iter().rev().find_map(|call| call.span);
        for call in self.calls[depth..].iter_mut().filter(|call| call.span.is_some()) {
            close_span(record, call, tick);
            call.span = open_span(record, call, parent, tick);
            parent = call.span;
        }
    }

    /// The span to which a new name for `span` goes. The last frame has shown a continued one
    /// under its old name, so that ends here. `None` if its call is over.
    #[inline]
    pub fn span_to_rename(
        &mut self,
        span: u16,
        tick: u32,
        record: &mut FrameRecord,
    ) -> Option<u16> {
        let old = record.spans.get(usize::from(span))?;
        if !old.continued || old.holds_main_loop {
            return Some(span);
        }
        let depth = self.calls.iter().rposition(|call| call.span == Some(span))?;
        self.renew_spans(depth, tick, record);
        self.calls[depth].span
    }

    /// Whether the innermost call is over, given the stack's level in each mode.
    #[inline]
    pub fn top_has_ended(&self, [user, supervisor]: [u16; 2], interrupt_mask: u8) -> bool {
        self.calls.last().is_some_and(|call| {
            let is_passed = call.level < if call.in_user_mode { user } else { supervisor };
            match call.callee {
                Callee::Task { .. } => false,
                // A handler that switches tasks pops its own frame long before it is done.
                Callee::Interrupt { level, .. } => is_passed && interrupt_mask < level,
                _ => is_passed,
            }
        })
    }

    /// Makes room for a tail call. Functions that jump to one another for ever must not pile up.
    pub fn end_tail_calls_to(&mut self, callee: Callee, tick: u32, record: &mut FrameRecord) {
        let chain = self.calls.iter().rev().take_while(|call| call.shares_return);
        let is_full = chain.clone().count() >= LONGEST_TAIL_CHAIN;
        let repeated = chain.clone().position(|call| call.callee == callee);
        for _ in 0..repeated.map_or(usize::from(is_full), |position| position + 1) {
            self.pop(tick, record);
        }
    }

    /// Renames the innermost call, whose first instruction jumped elsewhere.
    #[inline(always)]
    pub fn redirect(
        &mut self,
        from: Address,
        to: Address,
        tick: u32,
        record: &mut FrameRecord,
    ) -> bool {
        let Some(call) = self.calls.last_mut() else { return false };
        let callee = match call.callee {
            Callee::Function(at) if at == from => Callee::Function(to),
            Callee::Interrupt { level, handler } if handler == from => {
                Callee::Interrupt { level, handler: to }
            }
            _ => return false,
        };
        call.callee = callee;
        if let Some(span) = call.span.and_then(|span| self.span_to_rename(span, tick, record)) {
            record.spans[usize::from(span)].callee = callee;
        }
        true
    }

    /// Whether the stack shows another mode than the 68000 is in.
    #[inline]
    pub fn mode_differs(&self, registers: &Registers) -> bool {
        self.calls.last().is_some_and(|call| call.in_user_mode) == registers.is_supervisor()
    }

    /// `entry` is the task's, in case one starts.
    pub fn enter_user_mode(&mut self, entry: Call, tick: u32, record: &mut FrameRecord) {
        if self.task.is_some() {
            while self.calls.last().is_some_and(|call| !call.in_user_mode) {
                self.pop(tick, record);
            }
            return;
        }
        let mut resumed = std::mem::take(&mut self.parked);
        if resumed.len() <= 1 {
            resumed = vec![entry];
        }
        self.task = Some(self.calls.len());
        for mut call in resumed {
            call.span = open_span(record, &call, self.innermost_span(), tick);
            self.calls.push(call);
        }
    }

    pub fn park_task(&mut self, tick: u32, record: &mut FrameRecord) {
        let Some(task) = self.task.take() else { return };
        self.parked = self.calls.split_off(task.min(self.calls.len()));
        self.parked.iter().for_each(|call| close_span(record, call, tick));
        self.hand_over_if_due(tick, record);
    }

    /// The depth of the task to which the supervisor has yielded.
    pub fn yielded_at(&self) -> Option<usize> {
        let is_yield = |call: &Call| matches!(call.callee, Callee::Task { yielded: true, .. });
        self.task.filter(|&task| self.calls.get(task).is_some_and(is_yield))
    }

    pub fn count_wait(&mut self) {
        self.waits_seen = (self.waits_seen + 1).min(SEVERAL_WAITS);
        let end = self.yielded_at().unwrap_or(self.calls.len());
        for call in &mut self.calls[..end] {
            call.waits_seen = (call.waits_seen + 1).min(SEVERAL_WAITS);
        }
    }

    /// How many of the outermost calls are the main loop and its callers.
    fn main_loop_depth(&self, main: Option<Address>) -> usize {
        // One wait does not tell the main loop from the function that waits.
        let most_waits = self.waits_seen.max(2);
        let holds_loop = |call: &Call| {
            call.waits_seen >= most_waits || main.map(Callee::Function) == Some(call.callee)
        };
        self.calls.iter().rposition(holds_loop).map_or(0, |deepest| deepest + 1)
    }

    /// Carries the calls over into the next frame, of which `tick` is the present.
    pub fn continue_in(
        &mut self,
        next: &mut FrameRecord,
        last: &FrameRecord,
        main: Option<Address>,
        tick: u32,
    ) {
        let carried = cut::carry_spans(last, next);
        for call in &mut self.calls {
            call.span = call.span.and_then(|old| carried.new_number(old));
        }
        let depth = self.main_loop_depth(main);
        let has_moved = self.calls[..depth].iter().any(|call| is_phase(call, next));
        self.coming_loop_depth = has_moved.then_some(depth);
        self.hand_over_if_due(tick, next);
    }
}

fn is_phase(call: &Call, record: &FrameRecord) -> bool {
    let span = call.span.and_then(|span| record.spans.get(usize::from(span)));
    span.is_some_and(|span| !span.holds_main_loop)
}

#[inline]
fn open_span(
    record: &mut FrameRecord,
    call: &Call,
    parent: Option<u16>,
    start: u32,
) -> Option<u16> {
    let number = record.spans.len();
    (number < MOST_SPANS).then(|| {
        record.spans.push(Span {
            callee: call.callee,
            parent,
            start,
            end: Span::OPEN,
            continued: false,
            unfinished: false,
            holds_main_loop: false,
        });
        number as u16
    })
}

#[inline]
fn close_span(record: &mut FrameRecord, call: &Call, tick: u32) {
    if let Some(span) = call.span.and_then(|span| record.spans.get_mut(usize::from(span))) {
        span.end = tick;
    }
}
