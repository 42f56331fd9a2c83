//! Addresses on the 68000's bus.

use serde::{Deserialize, Serialize};
use std::fmt;

pub(crate) const WORK_RAM_BYTES: usize = 0x1_0000;

/// An address on the 68000's 24-bit bus. Linkers and pointers often set the upper byte, which no
/// pin carries.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Address(u32);

impl Address {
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
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "0x{:06X}", self.0)
    }
}
