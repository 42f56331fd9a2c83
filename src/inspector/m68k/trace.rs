//! The trace log. It is made on demand by replaying history, so it costs nothing until then.

use super::pc_of;
use crate::console::Console;
use crate::console::address::Address;
use crate::console::observer::{BusOwner, Flow, Step};
use crate::debug::Moment;
use crate::debug::player::Watcher;
use crate::debug::registers::CpuRegister;
use crate::debug::tracker::Events;
use crate::debug::tracker::calls::Call;
use crate::inspector::{Cpu, Play};
use crate::symbols::Symbols;
use std::collections::VecDeque;
use std::fmt;

const MOST_ENTRIES: usize = 1 << 20;
/// A 68000 that has stopped makes no entries, however far back one looks.
const MOST_FRAMES: u64 = 256;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct TraceEntry {
    /// Just before it.
    pub moment: Moment,
    pub frame: u64,
    pub scanline: u16,
    pub pc: Address,
    /// The instruction, or what happened in place of one.
    pub text: String,
    /// The registers that it changed, with their new values.
    pub changes: Vec<(CpuRegister, u32)>,
}

impl fmt::Display for TraceEntry {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { frame, scanline, pc, text, changes, .. } = self;
        let change =
            |(register, value): &(CpuRegister, u32)| format!(" {}={value:X}", register.name());
        let changes: String = changes.iter().map(change).collect();
        out.pad(format!("{frame}:{scanline:<3} {:06X}  {text:<36}{changes}", pc.get()).trim_end())
    }
}

/// From D0 to the status register.
fn registers(console: &Console) -> Vec<(CpuRegister, u32)> {
    let shown = CpuRegister::all().take_while(|&it| it != CpuRegister::PROGRAM_COUNTER);
    shown.map(|register| (register, register.read(console))).collect()
}

struct Tracer<'a> {
    symbols: &'a Symbols,
    entries: VecDeque<TraceEntry>,
    most: usize,
    before: StepStart,
}

/// The console as it was before the step that is being traced.
struct StepStart {
    moment: Moment,
    scanline: u16,
    registers: Vec<(CpuRegister, u32)>,
}

impl StepStart {
    fn new(moment: Moment, console: &Console) -> Self {
        Self { moment, scanline: console.scanline(), registers: registers(console) }
    }
}

impl Watcher for Tracer<'_> {
    fn stepped(&mut self, step: Step, _: Events, console: &Console, _: &[Call]) -> Flow {
        let frame = console.frame();
        let now = StepStart::new(Moment { frame, clock: console.now() }, console);
        let StepStart { moment, scanline, registers: old } =
            std::mem::replace(&mut self.before, now);
        let (pc, text) = match step {
            Step::Instruction { pc, .. } => {
                (pc, Cpu::M68k.disassemble(console, self.symbols, pc.get()).text)
            }
            Step::Interrupt { level, from } => (from, format!("(interrupt of level {level})")),
            Step::Stalled(BusOwner::Dma) => (pc_of(console), "(DMA has the bus)".into()),
            Step::Polled { head, turns, .. } => {
                (head, format!("({turns} more turns of this loop)"))
            }
            _ => return Flow::Continue,
        };
        let changes =
            self.before.registers.iter().filter(|new| !old.contains(new)).copied().collect();
        self.entries.push_back(TraceEntry { moment, frame, scanline, pc, text, changes });
        if self.entries.len() > self.most {
            self.entries.pop_front();
        }
        Flow::Continue
    }

    /// The wait at a frame's end would fill the whole trace.
    fn may_skip_polling(&self) -> bool {
        true
    }
}

/// The last instructions before the present, oldest first.
pub(crate) fn last_instructions(play: &Play, count: usize) -> Vec<TraceEntry> {
    let count = count.min(MOST_ENTRIES);
    let origin = play.session.origin();
    let mut found = VecDeque::new();
    let mut end = play.moment();
    while found.len() < count && end > origin && end.frame + MOST_FRAMES > play.moment().frame {
        let start = Moment::start_of(end.shown_frame().unwrap_or(0)).max(origin);
        let Some(mut fork) = play.session.fork(start) else { break };
        let mut tracer = Tracer {
            symbols: play.symbols(),
            entries: VecDeque::new(),
            most: count - found.len(),
            before: StepStart::new(start, &fork.player.console),
        };
        fork.run_to(end, Some(&mut tracer));
        tracer.entries.into_iter().rev().for_each(|entry| found.push_front(entry));
        end = start;
    }
    found.into()
}
