//! The observer behind phases and timing. It follows calls, waits, DMA and the log, and notes them
//! in a record of each frame.
//!
//! Most instructions pass it with two tests: the program counter is still in a quiet stretch of
//! code, and the opcode is no call, return or short branch back. It gives the console those tests as a leeway,
//! and all else is out of line.

pub(crate) mod calls;
mod calm;
pub(crate) mod code_plan;
pub(crate) mod cut;
mod description;
mod events;
mod flow;
mod jumps;
mod loop_reading;
mod opcode_classes;
pub(crate) mod record;
mod waiting;

use super::kdebug::KDebug;
use super::written::Written;
use crate::console::Console;
use crate::console::address::Address;
use crate::console::clock::MasterClock;
use crate::console::observer::{Event, Flow, Leeway, Observer, Step, Watch};
use crate::console::vdp::Transfer;
use calls::{Call, CallStack, Callee};
use code_plan::CodePlan;
use loop_reading::LoopReadings;
use opcode_classes::{Attention, OpcodeClasses};
use record::{DmaSpan, FrameRecord, Span};
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::sync::Arc;
use waiting::{LONGEST_LOOP, Loop, Polling};

pub(super) use description::SavedTracking;

pub(crate) type Events<'a> = &'a [(MasterClock, Event)];

const LINE_INTERRUPT_LEVEL: u8 = 4;

/// What a profile does as the game runs.
pub(crate) trait Probes: Clone {
    /// The instruction at a marked address is next, within this call.
    fn reached(
        &mut self,
        address: Address,
        call: Option<&Call>,
        console: &Console,
    ) -> Vec<Reaction>;

    /// A call of a marked function has returned, after so many cycles.
    fn returned(&mut self, function: Address, cycles: u64, console: &Console) -> Vec<Reaction>;

    /// The phase variable's value.
    fn state(&self, console: &Console) -> Option<Arc<str>>;

    /// A frame is about to run. The calls and the record are as the last one left them.
    fn start_frame(&mut self, console: &Console, calls: &[Call], last: &FrameRecord);

    /// The console has been put at another moment, so nothing that was gathered holds.
    fn forget(&mut self);
}

pub(crate) enum Reaction {
    NamePhase(String),
    /// Of the call that is starting.
    NameSharer(u16),
    Warn(String),
    Stop(String),
}

/// The tracker's state, which is kept with each snapshot.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Tracked {
    stack: CallStack,
    polling: Polling,
    /// The waits that interrupts broke into, each with its handler's depth.
    interrupted: Vec<(usize, Loop)>,
    has_waited: bool,
    idle_since: Option<u32>,
    z80_held_since: Option<u32>,
    running_dma: Option<(Transfer, u32)>,
    dma_bytes_before: u64,
    kdebug: KDebug,
    record: FrameRecord,
}

#[derive(Clone)]
pub(crate) struct Tracker<P> {
    quiet_start: u32,
    quiet_length: u32,
    /// The branch or jump that closes the loop in which the game waits.
    quiet_branch: Address,
    is_calm: bool,
    watch: Watch,
    classes: OpcodeClasses,
    loop_readings: LoopReadings,
    pub(super) state: Tracked,
    /// The last frame that ended.
    pub(super) finished: FrameRecord,
    pub(super) marks_writes: bool,
    pub(super) written: Written,
    /// Why the game or a probe has asked for a stop.
    pub(super) halt: Option<String>,
    pub(super) plan: Arc<CodePlan>,
    pub probes: P,
}

impl<P: Probes> Tracker<P> {
    pub(super) fn new(plan: Arc<CodePlan>, probes: P) -> Self {
        Self {
            quiet_start: 0,
            quiet_length: 0,
            quiet_branch: Address::default(),
            is_calm: false,
            loop_readings: LoopReadings::default(),
            watch: Watch::default(),
            classes: OpcodeClasses::new(),
            state: Tracked::default(),
            finished: FrameRecord::default(),
            marks_writes: false,
            written: Written::default(),
            halt: None,
            plan,
            probes,
        }
    }

    /// Outermost first.
    pub fn calls(&self) -> &[Call] {
        &self.state.stack.calls
    }

    pub(super) fn start_frame(&mut self, console: &Console) {
        self.probes.start_frame(console, &self.state.stack.calls, &self.finished);
    }

    pub(super) fn current(&self) -> &FrameRecord {
        &self.state.record
    }

    /// To be called before each run, as the state, the plan or the console may have been replaced.
    pub(super) fn prepare(&mut self, console: &Console) {
        let stretch = self.plan.stretch_at(Address::new(console.registers().pc()));
        self.choose_quiet_stretch(stretch, console);
        self.read_phase_variable(console);
    }

    /// To be called after each run, before the state is kept or compared.
    pub(super) fn end_run(&mut self) {
        self.state.polling.catch_up();
    }

    pub(super) fn console_was_reset(&mut self, console: &Console) {
        let state = &mut self.state;
        let tick = state.record.tick(console.now());
        while state.stack.pop(tick, &mut state.record).is_some() {}
        state.set_idle(false, tick);
        state.set_z80_held(false, tick);
        (state.stack, state.polling, state.interrupted, state.has_waited) = Default::default();
    }

    /// The record of a frame that is under way.
    pub(super) fn record_so_far(&self, console: &Console) -> FrameRecord {
        let mut state = self.state.clone();
        state.close_record(console.now(), console);
        state.record
    }

    pub(super) fn end_frame(&mut self, console: &Console) {
        let state = &mut self.state;
        let is_ready = state.is_ready_for_frame(Address::new(console.registers().pc()));
        state.record.lag = state.has_waited && !is_ready;
        if is_ready && !state.is_in_same_wait() {
            state.stack.count_wait();
        }
        state.close_record(console.hardware().vdp.last_frame_end(), console);
        std::mem::swap(&mut state.record, &mut self.finished);
        state.record.restart_after(&self.finished);
        let tick = state.record.tick(console.now());
        state.stack.continue_in(&mut state.record, &self.finished, self.plan.main, tick);
        state.polling.start_frame();
    }
}

impl Tracked {
    /// A line interrupt near the picture's end does not make a waiting game late.
    #[inline]
    fn is_ready_for_frame(&self, pc: Address) -> bool {
        self.idle_since.is_some() || self.has_left_a_wait_for_a_while(pc)
    }

    fn has_left_a_wait_for_a_while(&self, pc: Address) -> bool {
        let is_interrupt = |call: &Call| matches!(call.callee, Callee::Interrupt { .. });
        let handler = self.stack.calls.iter().rposition(is_interrupt);
        let in_line_handler = handler.map(|depth| self.stack.calls[depth]).is_some_and(|call| {
            matches!(call.callee, Callee::Interrupt { level: LINE_INTERRUPT_LEVEL, .. })
                && call.interrupted_wait
        });
        self.polling.is_known_wait(pc) || self.stack.yielded_at() > handler || in_line_handler
    }

    /// Whether the frame was spent polling, with no call but interrupts. A function that waits for
    /// many frames is not the main loop, unless it waits for ever.
    fn is_in_same_wait(&self) -> bool {
        let spans = &self.record.spans;
        let is_old = |span: &Span| span.continued || span.holds_main_loop;
        let has_old_parent = |span: &&Span| {
            span.parent.is_none_or(|it| spans.get(usize::from(it)).is_some_and(is_old))
        };
        self.polling.wait().is_some_and(|wait| wait.head != wait.tail)
            && spans
                .iter()
                .filter(has_old_parent)
                .all(|span| is_old(span) || matches!(span.callee, Callee::Interrupt { .. }))
    }

    #[inline]
    fn set_idle(&mut self, is_idle: bool, tick: u32) {
        self.has_waited |= is_idle;
        track(&mut self.idle_since, is_idle, tick, &mut self.record.waits);
    }

    fn set_z80_held(&mut self, is_held: bool, tick: u32) {
        track(&mut self.z80_held_since, is_held, tick, &mut self.record.z80_holds);
    }

    /// Cuts whatever is still going on at `end`, to go on from the next frame's start.
    fn close_record(&mut self, end: MasterClock, console: &Console) {
        let record = &mut self.record;
        let vdp = &console.hardware().vdp;
        let length = record.tick(end);
        record.length = length;
        record.last_line = vdp.line_at(end);
        cut::mark_unfinished(record);
        let before = std::mem::replace(&mut self.dma_bytes_before, vdp.dma_bytes);
        record.dma_bytes = vdp.dma_bytes.saturating_sub(before) as u32;
        let cut = |since: &mut u32| std::mem::take(since).min(length)..length;
        record.waits.extend(self.idle_since.as_mut().map(cut));
        record.z80_holds.extend(self.z80_held_since.as_mut().map(cut));
        if let Some((transfer, since)) = &mut self.running_dma {
            record.dma.push(DmaSpan { transfer: *transfer, ticks: cut(since) });
        }
    }
}

/// Notes a stretch of time when a condition stops holding.
#[inline]
fn track(since: &mut Option<u32>, holds: bool, tick: u32, past: &mut Vec<Range<u32>>) {
    if holds {
        since.get_or_insert_with(|| tick.max(past.last().map_or(0, |last| last.end)));
    } else if let Some(start) = since.take() {
        past.push(start..tick.max(start));
    }
}

impl<P: Probes> Observer for Tracker<P> {
    const HEARS_VIDEO_WRITES: bool = false;

    #[inline(always)]
    fn watch(&self) -> Watch {
        self.watch
    }

    #[inline(always)]
    fn ignores(&self, step: Step, console: &Console) -> bool {
        let Step::Instruction { pc, opcode } = step else { return false };
        let next = Address::new(console.registers().pc()).get();
        let is_quiet = match self.classes.attention(opcode) {
            Attention::Never => true,
            Attention::IfItLoops => {
                pc.get().wrapping_sub(next) > LONGEST_LOOP
                    || pc == self.quiet_branch
                    || self.state.polling.is_known_busy(pc)
            }
            Attention::Always => pc == self.quiet_branch,
        };
        is_quiet && next.wrapping_sub(self.quiet_start) < self.quiet_length
    }

    #[inline(always)]
    fn leeway(&self, console: &Console) -> Option<Leeway> {
        let is_quiet =
            self.quiet_length > 0 && console.registers().pc().wrapping_add(2) >= self.quiet_start;
        is_quiet.then(|| Leeway {
            code_start: self.quiet_start,
            code_end: self.quiet_start + self.quiet_length,
            watched_ram: self.plan.phase_variable.as_ref().map_or([0; 2], |at| [at.start, at.end]),
            follows_flow: true,
            longest_loop: LONGEST_LOOP,
            quiet_branch: self.quiet_branch.get(),
        })
    }

    #[inline(always)]
    fn follows_in_passing(
        &mut self,
        pc: Address,
        opcode: u16,
        console: &Console,
    ) -> Option<Range<u32>> {
        self.follow_calmly(pc, opcode, console)
    }

    #[inline(always)]
    fn stepped(&mut self, step: Step, events: Events, console: &Console) -> Flow {
        if !events.is_empty() {
            self.note_events(events, console);
        }
        match step {
            _ if self.ignores(step, console) => Flow::Continue,
            Step::Instruction { pc, opcode } => {
                self.follow_instruction(pc, opcode, events, console)
            }
            _ => self.follow_other_step(step, events, console),
        }
    }

    /// Only once the loop is judged, so that skipping never changes what is recorded.
    fn may_skip(&self, head: Address, tail: Address) -> bool {
        let is_quiet = |pc: Address| pc.get().wrapping_sub(self.quiet_start) < self.quiet_length;
        (tail == self.quiet_branch || self.state.polling.is_known_busy(tail))
            && is_quiet(head)
            && is_quiet(tail)
    }
}

/// Hears only the log and faults, for a run that is not inspected.
pub(super) struct LogOnly<'a, P>(pub &'a mut Tracker<P>);

impl<P: Probes> Observer for LogOnly<'_, P> {
    const HEARS_VIDEO_WRITES: bool = false;

    #[inline(always)]
    fn ignores(&self, _: Step, _: &Console) -> bool {
        true
    }

    #[inline(always)]
    fn leeway(&self, _: &Console) -> Option<Leeway> {
        Some(Leeway::ANY)
    }

    #[inline(always)]
    fn stepped(&mut self, step: Step, events: Events, console: &Console) -> Flow {
        for &(time, event) in events {
            match (event, step) {
                (Event::VdpRegister { number, value }, _) => {
                    self.0.register_written(number, value, time, console);
                }
                (Event::Exception(vector), Step::Instruction { pc, .. }) => {
                    self.0.warn_of_fault(vector, pc, console);
                }
                _ => {}
            }
        }
        Flow::Continue
    }
}
