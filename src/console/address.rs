//! Addresses on the 68000's bus.

use serde::{Deserialize, Serialize};
use std::fmt;
use std::ops::Range;

pub(crate) const WORK_RAM_BYTES: usize = 0x1_0000;

/// An address on the 68000's 24-bit bus. Linkers and pointers often set the upper byte, which no
/// pin carries.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Address(u32);

impl Address {
    /// Where the Z80's own addresses start on the 68000's bus.
    pub(crate) const Z80_SIDE: u32 = 0xA0_0000;
    pub(crate) const FM_PORTS: Range<u32> = 0xA0_4000..0xA0_4004;
    pub(crate) const VDP_DATA_PORT: u32 = 0xC0_0000;
    pub(crate) const PSG_PORT: u32 = 0xC0_0011;
    pub(crate) const MASK: u32 = 0xFF_FFFF;
    /// Work RAM's 64 KiB repeat from here to the top of the address space.
    pub(crate) const WORK_RAM_START: u32 = 0xE0_0000;

    pub const fn new(raw: u32) -> Self {
        Self(raw & Self::MASK)
    }

    pub const fn get(self) -> u32 {
        self.0
    }

    pub(crate) const fn offset(self, bytes: u32) -> Self {
        Self::new(self.0.wrapping_add(bytes))
    }

    /// The offset in work RAM that this address, or the mirror it lies in, reaches.
    pub(crate) fn in_work_ram(self) -> Option<u16> {
        (self.0 >= Self::WORK_RAM_START).then_some(self.0 as u16)
    }

    /// In the last of work RAM's mirrors, by which games know it.
    pub(crate) fn of_work_ram(offset: u16) -> Self {
        Self(0xFF_0000 | u32::from(offset))
    }

    /// The same memory's address in that last mirror.
    pub(crate) fn without_mirror(self) -> Self {
        self.in_work_ram().map_or(self, Self::of_work_ram)
    }

    /// Also without the mirrors of the Z80's RAM and of the sound chips.
    pub(crate) fn without_any_mirror(self) -> Self {
        match self.get() {
            address @ 0xA0_0000..0xA1_0000 => Self::new(match address & 0x7FFF {
                ..0x4000 => address & !0xE000,
                0x4000..0x6000 => Self::FM_PORTS.start | address & 3,
                _ => address & !0x8000,
            }),
            address if address & 0xE7_00F9 == Self::PSG_PORT => Self::new(Self::PSG_PORT),
            _ => self.without_mirror(),
        }
    }

    /// The debugger's name for the place of a Z80 instruction.
    pub(crate) fn of_z80_code(pc: u16) -> Self {
        Self::new(Self::Z80_SIDE + u32::from(if pc < 0x4000 { pc & 0x1FFF } else { pc }))
    }

    /// The Z80's own address, if this is one of the debugger's names for those.
    pub(crate) fn on_z80_side(self) -> Option<u16> {
        u16::try_from(self.get().checked_sub(Self::Z80_SIDE)?).ok()
    }
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "0x{:06X}", self.0)
    }
}
