//! The processors' registers as a debugger names, reads and sets them.

use crate::console::z80::Z80Register;
use crate::console::{Console, Space};

const NAMES: [&str; 20] = [
    "d0", "d1", "d2", "d3", "d4", "d5", "d6", "d7", "a0", "a1", "a2", "a3", "a4", "a5", "a6", "a7",
    "sr", "pc", "usp", "ssp",
];

/// The 68000's. The first eighteen are numbered as GDB does, and the first sixteen as DWARF does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct CpuRegister(u8);

impl CpuRegister {
    pub const STATUS: Self = Self(16);
    pub const PROGRAM_COUNTER: Self = Self(17);
    const USER_STACK: Self = Self(18);
    const SUPERVISOR_STACK: Self = Self(19);

    pub fn all() -> impl Iterator<Item = Self> {
        (0..NAMES.len() as u8).map(Self)
    }

    pub fn named(name: &str) -> Option<Self> {
        let name = if name.eq_ignore_ascii_case("sp") { "a7" } else { name };
        Self::all().find(|register| register.name().eq_ignore_ascii_case(name))
    }

    pub fn name(self) -> &'static str {
        NAMES[usize::from(self.0)]
    }

    pub fn read(self, console: &Console) -> u32 {
        let registers = console.registers();
        match self {
            Self::STATUS => registers.status().into(),
            Self::PROGRAM_COUNTER => registers.pc(),
            Self::USER_STACK => registers.stack_pointers()[0],
            Self::SUPERVISOR_STACK => registers.stack_pointers()[1],
            Self(number) => registers.general[usize::from(number)],
        }
    }

    /// Changes the ROM, and lets the 68000 see that in what it has already read: the two words that
    /// it has fetched ahead, and at power-on its first two vectors.
    pub(super) fn follow_rom(
        console: &mut Console,
        is_at_power_on: bool,
        change: impl FnOnce(&mut Console),
    ) {
        let long_at = |console: &Console, address: u32| {
            let byte = |offset| console.peek(Space::Bus, address.wrapping_add(offset)).unwrap_or(0);
            u32::from_be_bytes([0, 1, 2, 3].map(byte))
        };
        let pc = console.registers().pc();
        let read = |console: &Console| [pc, 0, 4].map(|address| long_at(console, address));
        let before = read(console);
        change(console);
        let [fetched, stack, entry] = read(console);
        if fetched != before[0] {
            Self::PROGRAM_COUNTER.write(console, pc);
        }
        if is_at_power_on && [stack, entry] != before[1..] {
            Self::SUPERVISOR_STACK.write(console, stack);
            Self::PROGRAM_COUNTER.write(console, entry);
        }
    }

    pub(super) fn write(self, console: &mut Console, value: u32) {
        let pc = value & !1;
        let byte = |offset| console.peek(Space::Bus, pc.wrapping_add(offset)).unwrap_or(0);
        let queue = [0, 2].map(|offset| u16::from_be_bytes([byte(offset), byte(offset + 1)]));
        let registers = console.registers_mut();
        let [user, supervisor] = registers.stack_pointers();
        match self {
            Self::STATUS => registers.set_status(value as u16),
            Self::PROGRAM_COUNTER => registers.set_pc(pc, queue),
            Self::USER_STACK => registers.set_stack_pointers([value, supervisor]),
            Self::SUPERVISOR_STACK => registers.set_stack_pointers([user, value]),
            Self(number) => registers.general[usize::from(number)] = value,
        }
    }
}

/// A register of either processor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AnyRegister {
    M68k(CpuRegister),
    Z80(Z80Register),
}

impl AnyRegister {
    pub fn named(name: &str) -> Option<Self> {
        CpuRegister::named(name).map(Self::M68k).or_else(|| Z80Register::named(name).map(Self::Z80))
    }

    pub fn name(self) -> String {
        match self {
            Self::M68k(register) => register.name().into(),
            Self::Z80(register) => register.full_name(),
        }
    }

    pub fn read(self, console: &Console) -> u32 {
        match self {
            Self::M68k(register) => register.read(console),
            Self::Z80(register) => register.read(&console.hardware().z80.cpu).into(),
        }
    }

    pub(super) fn write(self, console: &mut Console, value: u32) {
        match self {
            Self::M68k(register) => register.write(console, value),
            Self::Z80(register) => register.write(console.z80_mut(), value as u16),
        }
    }
}

impl From<CpuRegister> for AnyRegister {
    fn from(register: CpuRegister) -> Self {
        Self::M68k(register)
    }
}
