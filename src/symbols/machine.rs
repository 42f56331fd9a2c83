//! The view of a stopped machine that expressions, tables and probes read.

use super::expression::TableReading;
use super::memory::PlainMemory;
use super::value::Scalar;
use crate::console::address::Address;
use crate::console::clock::M68K_DIVIDER;
use crate::console::z80::Z80Register;
use crate::console::{Console, Space};
use std::fmt;

/// An address with its memory space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Location {
    pub(crate) space: Space,
    pub(crate) address: Address,
}

impl Location {
    const SPACES: [Space; 5] = [Space::Bus, Space::Vram, Space::Cram, Space::Vsram, Space::Z80Ram];

    pub(crate) fn main(address: Address) -> Self {
        Self { space: Space::Bus, address }
    }

    /// Where the 68000 finds it, without mirrors. That includes the Z80's RAM, and not the VDP's memories.
    pub(crate) fn on_main_bus(self) -> Option<Address> {
        match self.space {
            Space::Bus => Some(self.address.without_any_mirror()),
            Space::Z80Ram => Some(self.address.offset(Address::Z80_SIDE)),
            _ => None,
        }
    }

    /// Pointers in expressions are integers, with the space above the address.
    pub(crate) fn from_pointer(pointer: i64) -> Self {
        let space = Self::SPACES.get((pointer >> 32) as usize).copied().unwrap_or(Space::Bus);
        Self { space, address: Address::new(pointer as u32) }
    }

    pub(crate) fn pointer(self) -> i64 {
        (self.space as i64) << 32 | i64::from(self.address.get())
    }

    pub(crate) fn offset(self, bytes: u32) -> Self {
        Self { address: self.address.offset(bytes), ..self }
    }

    pub(crate) fn is_null(self) -> bool {
        self.pointer() == 0
    }
}

impl fmt::Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let space = match self.space {
            Space::Bus => return self.address.fmt(out),
            Space::Vram => "VRAM",
            Space::Cram => "CRAM",
            Space::Vsram => "VSRAM",
            Space::Z80Ram => "Z80 RAM",
        };
        write!(out, "{space} 0x{:04X}", self.address.get())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Register {
    Data(u8),
    /// Number 7 is the stack pointer in use.
    Address(u8),
    ProgramCounter,
    Status,
    UserStack,
    SupervisorStack,
    /// The lowest that the supervisor's stack pointer has been in this frame, or where that was
    /// not watched, the pointer itself.
    LowestStack,
    /// One of the 24.
    Vdp(u8),
    Z80(Z80Register),
    Frame,
    Scanline,
    /// 262 or 313.
    LinesPerFrame,
    /// 68000 cycles since power-on.
    Cycles,
    /// In a probe at a function's return, the 68000 cycles that the call took. Otherwise zero.
    CallCycles,
    /// In a probe, the stack pointer at the first instruction of the innermost call. Otherwise zero.
    CallStack,
    /// The 68000 cycles of this frame that were not spent waiting. Zero unless calls are followed.
    BusyCycles,
    /// 1 if this frame ended before the game was waiting for it.
    Lag,
}

/// A function, wherever the compiler has put it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Copies {
    pub(crate) starts: Vec<Address>,
    /// The numbers of its inlined calls.
    pub(crate) inlined: Vec<u32>,
}

/// Nothing here may change the machine.
pub(crate) trait Machine {
    /// `None` where there is no memory: past the end of the ROM or of a space, for one.
    fn byte(&self, space: Space, address: u32) -> Option<u8>;

    /// What [`Self::byte`] would give, where that can be had at once.
    fn plain_memory(&self) -> PlainMemory<'_> {
        PlainMemory::default()
    }

    fn register(&self, register: Register) -> u64;

    /// The rows that probes have added to a per-frame table in this frame.
    fn recorded(&self, _table: usize) -> &[Vec<Scalar>] {
        &[]
    }

    /// Where the 68000 stands, and then where each call that it is in was made.
    fn callers(&self) -> Vec<Address> {
        Vec::new()
    }

    /// How many calls of a function have begun in this frame.
    fn calls_of(&self, _function: &Copies) -> u64 {
        0
    }

    /// The machine at the end of the frame before, if that was kept.
    fn previous(&self) -> Option<ConsoleView<'_>> {
        None
    }

    /// What many evaluations share, while the machine stands still.
    fn table_reading(&self) -> Option<&TableReading<'_>> {
        None
    }
}

/// A machine for reading a whole table, whose every cell may walk other tables.
pub(crate) struct WithVisitLimit<'a> {
    machine: &'a dyn Machine,
    reading: TableReading<'a>,
}

impl<'a> WithVisitLimit<'a> {
    pub(crate) fn new(machine: &'a dyn Machine) -> Self {
        Self { machine, reading: TableReading::new(machine) }
    }
}

impl Machine for WithVisitLimit<'_> {
    fn byte(&self, space: Space, address: u32) -> Option<u8> {
        self.machine.byte(space, address)
    }

    fn plain_memory(&self) -> PlainMemory<'_> {
        self.machine.plain_memory()
    }

    fn register(&self, register: Register) -> u64 {
        self.machine.register(register)
    }

    fn recorded(&self, table: usize) -> &[Vec<Scalar>] {
        self.machine.recorded(table)
    }

    fn callers(&self) -> Vec<Address> {
        self.machine.callers()
    }

    fn calls_of(&self, function: &Copies) -> u64 {
        self.machine.calls_of(function)
    }

    fn previous(&self) -> Option<ConsoleView<'_>> {
        self.machine.previous()
    }

    fn table_reading(&self) -> Option<&TableReading<'_>> {
        Some(&self.reading)
    }
}

/// What only an observer of a console knows.
pub(crate) trait Observed {
    /// The instructions that made the open calls, innermost first.
    fn call_sites(&self) -> Vec<Address> {
        Vec::new()
    }

    fn calls_of(&self, _function: &Copies) -> u64 {
        0
    }

    fn busy_cycles(&self) -> u64 {
        0
    }

    fn lags(&self) -> bool {
        false
    }

    fn previous(&self) -> Option<ConsoleView<'_>> {
        None
    }
}

impl Observed for () {}

/// A console, with what only an observer of it knows.
#[derive(Clone, Copy)]
pub(crate) struct ConsoleView<'a> {
    pub(crate) console: &'a Console,
    pub(crate) frame: u64,
    pub(crate) lowest_stack: Option<u32>,
    pub(crate) call_cycles: u64,
    pub(crate) call_stack: u32,
    /// This frame's rows, for each per-frame table.
    pub(crate) recorded: &'a [Vec<Vec<Scalar>>],
    pub(crate) observed: &'a dyn Observed,
}

impl<'a> ConsoleView<'a> {
    /// A console that is stopped within a frame.
    pub(crate) fn new(console: &'a Console) -> Self {
        Self {
            console,
            frame: console.frame(),
            lowest_stack: None,
            call_cycles: 0,
            call_stack: 0,
            recorded: &[],
            observed: &(),
        }
    }

    /// A linker gives the far banks of a large ROM the addresses between the cartridge's 4 MiB and
    /// the Z80, where nothing answers on the bus.
    #[cold]
    fn far_rom_byte(&self, space: Space, address: u32) -> Option<u8> {
        let is_far = space == Space::Bus && (0x40_0000..0xA0_0000).contains(&address);
        self.console.rom().bytes().get(address as usize).copied().filter(|_| is_far)
    }
}

impl Machine for ConsoleView<'_> {
    #[inline(always)]
    fn byte(&self, space: Space, address: u32) -> Option<u8> {
        self.console.peek(space, address).or_else(|| self.far_rom_byte(space, address))
    }

    fn plain_memory(&self) -> PlainMemory<'_> {
        let hardware = self.console.hardware();
        PlainMemory {
            rom: self.console.plain_rom(),
            work_ram: &*hardware.work_ram,
            vram: &*hardware.vdp.vram,
            log: None,
        }
    }

    fn register(&self, register: Register) -> u64 {
        let console = self.console;
        let cpu = self.console.registers();
        let [user_stack, supervisor_stack] = cpu.stack_pointers();
        match register {
            Register::Data(number) => cpu.general[usize::from(number & 7)].into(),
            Register::Address(number) => cpu.general[8 + usize::from(number & 7)].into(),
            Register::ProgramCounter => Address::new(cpu.pc()).get().into(),
            Register::Status => cpu.status().into(),
            Register::UserStack => user_stack.into(),
            Register::SupervisorStack => supervisor_stack.into(),
            Register::LowestStack => {
                (self.lowest_stack.unwrap_or(supervisor_stack) & Address::MASK).into()
            }
            Register::Vdp(number) => console
                .hardware()
                .vdp
                .registers
                .values
                .get(usize::from(number))
                .map_or(0, |&value| value.into()),
            Register::Z80(register) => register.read(&console.hardware().z80.cpu).into(),
            Register::CallStack => self.call_stack.into(),
            Register::Frame => self.frame,
            Register::Scanline => console.scanline().into(),
            Register::LinesPerFrame => console.model().region.lines_per_frame().into(),
            Register::Cycles => console.now().0 / M68K_DIVIDER,
            Register::CallCycles => self.call_cycles,
            Register::BusyCycles => self.observed.busy_cycles(),
            Register::Lag => self.observed.lags().into(),
        }
    }

    fn recorded(&self, table: usize) -> &[Vec<Scalar>] {
        self.recorded.get(table).map_or(&[], Vec::as_slice)
    }

    fn callers(&self) -> Vec<Address> {
        [vec![Address::new(self.console.registers().pc())], self.observed.call_sites()].concat()
    }

    fn calls_of(&self, function: &Copies) -> u64 {
        self.observed.calls_of(function)
    }

    fn previous(&self) -> Option<ConsoleView<'_>> {
        self.observed.previous()
    }
}

/// A ROM that has not run, for what can be known from its bytes alone.
pub(crate) struct RomOnly<'a>(pub(crate) &'a [u8]);

impl Machine for RomOnly<'_> {
    fn byte(&self, space: Space, address: u32) -> Option<u8> {
        self.0.get(address as usize).copied().filter(|_| space == Space::Bus)
    }

    fn register(&self, _: Register) -> u64 {
        0
    }
}
