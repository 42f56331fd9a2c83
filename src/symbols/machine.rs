//! The view of a stopped machine that expressions, tables and probes read.

use super::value::Scalar;
use crate::console::address::Address;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Space {
    /// The 68000's bus.
    Main,
    Vram,
    Cram,
    Vsram,
    Z80Ram,
    /// The VDP's 24 registers, a byte each.
    VdpRegisters,
}

/// An address with its memory space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Location {
    pub(crate) space: Space,
    pub(crate) address: Address,
}

impl Location {
    const SPACES: [Space; 6] =
        [Space::Main, Space::Vram, Space::Cram, Space::Vsram, Space::Z80Ram, Space::VdpRegisters];

    pub(crate) fn main(address: Address) -> Self {
        Self { space: Space::Main, address }
    }

    /// Pointers in expressions are integers, with the space above the address.
    pub(crate) fn from_pointer(pointer: i64) -> Self {
        let space = Self::SPACES.get((pointer >> 32) as usize).copied().unwrap_or(Space::Main);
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
            Space::Main => return self.address.fmt(out),
            Space::Vram => "VRAM",
            Space::Cram => "CRAM",
            Space::Vsram => "VSRAM",
            Space::Z80Ram => "Z80 RAM",
            Space::VdpRegisters => "VDP register",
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
    Frame,
    Scanline,
    /// 262 or 313.
    LinesPerFrame,
    /// 68000 cycles since power-on.
    Cycles,
    /// In a probe at a function's return, the 68000 cycles that the call took. Otherwise zero.
    CallCycles,
}

/// Nothing here may change the machine.
pub(crate) trait Machine {
    /// `None` where there is no memory: past the end of the ROM or of a space, and at a port.
    fn byte(&self, space: Space, address: u32) -> Option<u8>;

    fn register(&self, register: Register) -> u64;

    /// The rows that probes have added to a per-frame table in this frame.
    fn recorded(&self, _table: usize) -> &[Vec<Scalar>] {
        &[]
    }
}

/// A ROM that has not run, for what can be known from its bytes alone.
pub(crate) struct RomOnly<'a>(pub(crate) &'a [u8]);

impl Machine for RomOnly<'_> {
    fn byte(&self, space: Space, address: u32) -> Option<u8> {
        self.0.get(address as usize).copied().filter(|_| space == Space::Main)
    }

    fn register(&self, _: Register) -> u64 {
        0
    }
}
