//! What a debugger can watch the console do.
//!
//! The run loop is generic over its [`Observer`], so an unobserved one has no hooks in it. The
//! CPU's handlers are not: the bus notes the accesses that are watched in a journal, and the run loop
//! hands that over after each instruction, or after a chain of those that the observer would ignore.

use std::ops::Range;

use super::Console;
use super::address::Address;
use super::clock::MasterClock;
use super::m68k::Vector;
use super::sound::SoundRegister;
use super::vdp::{Transfer, VideoMemory};
use super::z80::Z80;

/// Which of the 68000's data accesses become events. Instruction fetches never do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Watch {
    pub reads: bool,
    pub writes: bool,
}

/// The instructions that an observer is sure to ignore, and so need not be asked about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Leeway {
    /// They lead to an address below this.
    pub code_end: u32,
    /// They write nothing from the first of these offsets in work RAM up to the second.
    pub watched_ram: [u32; 2],
    /// They are no jumps, calls, returns, stack frames or NOPs, and the fields below count.
    pub follows_flow: bool,
    /// They branch to no address below this.
    pub code_start: u32,
    /// They branch back further than this, if at all, but for the one at `quiet_branch`.
    pub longest_loop: u32,
    pub quiet_branch: u32,
}

impl Leeway {
    pub const ANY: Self = Self {
        code_end: u32::MAX,
        watched_ram: [0; 2],
        follows_flow: false,
        code_start: 0,
        longest_loop: 0,
        quiet_branch: 0,
    };

    #[inline(always)]
    pub fn allows_branch(&self, from: u32, to: u32) -> bool {
        !self.follows_flow
            || to >= self.code_start
                && (from.wrapping_sub(to) > self.longest_loop || from == self.quiet_branch)
    }
}

/// Whether the Z80's steps are reported, and how soon.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Z80Watch {
    #[default]
    Off,
    /// Whenever it catches up, which may be a frame late.
    Loose,
    /// After each of the 68000's steps.
    Close,
}

/// One bus cycle. A long access is two of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Access {
    pub address: Address,
    /// 1 or 2.
    pub bytes: u8,
    pub value: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Event {
    Read(Access),
    /// With what work RAM held before; 0 elsewhere.
    Write(Access, u16),
    /// The Z80 wrote through its bank window. Those to work RAM land between two 68000 instructions.
    Z80Write(Access, u16),
    /// It comes before the writes of the exception's stack frame.
    Exception(Vector),
    OddAccess {
        address: Address,
        is_write: bool,
    },
    /// Nothing answers this address. The console locks up, unless it is a tolerant one.
    Unanswered(Address),
    /// The same for the Z80, which then keeps the 68000's bus for ever.
    Z80Unanswered {
        address: Address,
        is_write: bool,
    },
    VdpRegister {
        number: u8,
        value: u8,
    },
    /// A data port write entered the FIFO. Without a target, the command was not a write.
    VdpData {
        target: Option<(VideoMemory, u32)>,
        value: u16,
    },
    /// A fill goes on only after the next [`Event::VdpData`].
    DmaStarted(Transfer),
    Z80BusRequested(bool),
    /// Only while reads and writes are both watched. The Z80's come when it catches up.
    FmWrite {
        at: MasterClock,
        port: u8,
        value: u8,
        by_z80: bool,
    },
    /// The Z80 asked for the 68000's bus while DMA had it.
    Z80MetDma,
}

impl Event {
    /// Most events are, so asking this first spares the host a jump that it cannot predict.
    #[inline(always)]
    pub fn is_access_to_work_ram(&self) -> bool {
        matches!(self, Self::Read(access) | Self::Write(access, _) if access.address.in_work_ram().is_some())
    }
}

/// What the 68000 did with a stretch of time, which ends at the console's present.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    /// With any exception that it raised.
    Instruction {
        pc: Address,
        opcode: u16,
    },
    Interrupt {
        level: u8,
        from: Address,
    },
    /// DMA or the Z80 had the bus.
    Stalled(BusOwner),
    /// After STOP, or for good after a crash.
    Stopped,
    /// Whole turns of a polling loop, from `head` to the branch at `tail`, were skipped. The
    /// time includes any that the Z80 took from the 68000 meanwhile.
    Polled {
        head: Address,
        tail: Address,
        turns: u64,
    },
}

/// A read or write of data by the Z80.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Z80Access {
    /// Where the 68000 finds the same byte or port, without mirrors.
    pub address: Address,
    pub value: u8,
    /// The register that a write to a sound chip went to.
    pub sound_register: Option<SoundRegister>,
    /// For a write, what its RAM held before, or 0 elsewhere. `None` for a read.
    pub replaced: Option<u8>,
}

/// One instruction of the Z80, the taking of an interrupt, or four cycles of a halt.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Z80Step {
    pub before: Z80,
    pub after: Z80,
    pub time: Range<MasterClock>,
    pub is_interrupt: bool,
    pub accesses: Vec<Z80Access>,
}

impl Z80Step {
    /// A halted Z80 takes steps that run no instruction.
    pub fn is_instruction(&self) -> bool {
        !self.is_interrupt && !self.before.is_halted()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BusOwner {
    Dma,
    Z80,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flow {
    Continue,
    /// The run loop returns. Running again goes on as if it had not.
    Stop,
}

pub(crate) trait Observer {
    const IS_PRESENT: bool = true;
    /// Otherwise the 68000's writes to the VDP's memories and registers are only marked.
    const HEARS_VIDEO_WRITES: bool = true;

    /// Asked before each step.
    fn watch(&self) -> Watch {
        Watch::default()
    }

    /// Whether an instruction that caused no event need not be reported.
    #[inline(always)]
    fn ignores(&self, _step: Step, _console: &Console) -> bool {
        false
    }

    /// Asked before a slice, and after each step that it did not ignore. Within the leeway, no access to
    /// ROM or work RAM becomes an event, and a write to VRAM may only be marked.
    #[inline(always)]
    fn leeway(&self, _console: &Console) -> Option<Leeway> {
        None
    }

    /// Offered an instruction that caused no event and is not ignored. An observer that
    /// takes it gives the code of its new leeway, whose other parts stay, and is not told of the step again.
    #[inline(always)]
    fn follows_in_passing(
        &mut self,
        _pc: Address,
        _opcode: u16,
        _console: &Console,
    ) -> Option<Range<u32>> {
        None
    }

    /// Called after each step, with the events that it caused and when they happened. With those
    /// that it ignores, the steps of a run cover all of its time.
    fn stepped(&mut self, step: Step, events: &[(MasterClock, Event)], console: &Console) -> Flow;

    /// Asked as a run begins.
    fn z80_watch(&self) -> Z80Watch {
        Z80Watch::Off
    }

    /// Called for each step of a watched Z80, after the 68000's step in which it began. The Z80 may be
    /// a little further on, if the 68000 has made it catch up.
    fn z80_stepped(&mut self, _step: &Z80Step, _console: &Console) -> Flow {
        Flow::Continue
    }

    /// Whether turns of this polling loop may be skipped, and reported as [`Step::Polled`].
    fn may_skip(&self, _head: Address, _tail: Address) -> bool {
        true
    }
}

pub(crate) struct Unobserved;

impl Observer for Unobserved {
    const IS_PRESENT: bool = false;

    #[inline(always)]
    fn leeway(&self, _: &Console) -> Option<Leeway> {
        Some(Leeway::ANY)
    }

    #[inline(always)]
    fn stepped(&mut self, _: Step, _: &[(MasterClock, Event)], _: &Console) -> Flow {
        Flow::Continue
    }
}
