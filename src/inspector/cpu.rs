//! The console's two CPUs, and what a tool that serves either must know of each.

use crate::console::address::Address;
use crate::console::{Console, Space};
use crate::debug::disassembly::{Disassembled, m68k, z80};
use crate::symbols::Symbols;
use serde::Serialize;
use std::ops::RangeInclusive;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Cpu {
    #[default]
    #[serde(rename = "m68000")]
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

    /// The address of an instruction as symbols and breakpoints know it.
    pub fn symbol_address(self, address: u32) -> Address {
        match self {
            Self::M68k => Address::new(address),
            Self::Z80 => Address::of_z80_code(address as u16),
        }
    }

    /// Whose code such an address is, and the address that this CPU has for it.
    pub fn of_code_at(address: Address) -> (Self, u32) {
        address.on_z80_side().map_or((Self::M68k, address.get()), |own| (Self::Z80, own.into()))
    }

    /// Where there is no memory, the bits read as ones.
    pub(super) fn byte(self, console: &Console, address: u32) -> u8 {
        let byte = match self {
            Self::M68k => console.peek(Space::Bus, address),
            Self::Z80 => {
                let on_bus = console.hardware().z80.main_address_of(address as u16);
                // It cannot read work RAM.
                console.peek(Space::Bus, on_bus.get()).filter(|_| on_bus.in_work_ram().is_none())
            }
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
            Self::Z80 => {
                with_z80_name(z80::disassemble(address as u16, &|at| byte(at.into())), symbols)
            }
        }
    }
}

/// Puts a name in place of the address that an instruction jumps to or uses. Any other number may be
/// no address.
fn with_z80_name(mut instruction: Disassembled, symbols: &Symbols) -> Disassembled {
    let used = instruction.text.split_once("($").and_then(|(_, rest)| rest.split_once(')'));
    let used = used.filter(|(digits, _)| digits.len() == 4);
    let address = instruction.target.or(used.and_then(|it| u32::from_str_radix(it.0, 16).ok()));
    if let Some(address) = address
        && let Some((named, 0)) = symbols.variable_at(Cpu::Z80.symbol_address(address))
    {
        instruction.text = instruction.text.replace(&format!("${address:04X}"), &named.name);
    }
    instruction
}
