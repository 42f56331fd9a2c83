//! The console's two CPUs, and what a tool that serves either must know of each.

use crate::console::address::Address;
use crate::console::{Console, Space};
use crate::debug::disassembly::{Disassembled, m68k, z80};
use crate::symbols::Symbols;
use std::ops::RangeInclusive;

/// The Z80 sees its 8 KiB of RAM twice, below this address.
const Z80_RAM_MIRROR_END: u32 = 0x4000;
const Z80_RAM_BYTES: u32 = 0x2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cpu {
    M68k,
    Z80,
}

impl Cpu {
    /// The bits that count in the address of an instruction.
    pub(super) fn code_address_mask(self) -> u32 {
        match self {
            Self::M68k => Address::MASK & !1,
            Self::Z80 => u16::MAX.into(),
        }
    }

    /// In bytes. Each is a multiple of the shortest.
    pub(super) fn instruction_lengths(self) -> RangeInclusive<u32> {
        match self {
            Self::M68k => 2..=m68k::LONGEST_INSTRUCTION,
            Self::Z80 => 1..=z80::LONGEST_INSTRUCTION,
        }
    }

    /// An address of this CPU's as the game's symbols know it. They know only the 68000's.
    pub(super) fn symbol_address(self, address: u32) -> Option<Address> {
        (self == Self::M68k).then(|| Address::new(address))
    }

    /// Where there is no memory, the bits read as ones.
    pub(super) fn byte(self, console: &Console, address: u32) -> u8 {
        let byte = match self {
            Self::M68k => console.peek(Space::Bus, address),
            Self::Z80 if address & self.code_address_mask() < Z80_RAM_MIRROR_END => {
                console.peek(Space::Z80Ram, address % Z80_RAM_BYTES)
            }
            Self::Z80 => None,
        };
        byte.unwrap_or(0xFF)
    }

    pub(super) fn disassemble(
        self,
        console: &Console,
        symbols: &Symbols,
        address: u32,
    ) -> Disassembled {
        let byte = |at: u32| self.byte(console, at);
        let word = |at: Address| u16::from_be_bytes([byte(at.get()), byte(at.get() + 1)]);
        match self {
            Self::M68k => {
                m68k::disassemble(Address::new(address), &word, &|at| symbols.describe(at))
            }
            Self::Z80 => z80::disassemble(address as u16, &|at| byte(at.into())),
        }
    }
}
