//! Disassembly of the memory as it now is, with the game's names.

use crate::console::address::Address;
use crate::console::{Console, Space};
use crate::debug::disassembly::{Instruction, m68k, z80};
use crate::engine::Inspector;
use crate::symbols::Symbols;
use crate::symbols::code_map::SourceLine;
use std::sync::Arc;

/// Decoding from this many instructions earlier almost always falls into step on the way.
const RUN_UP: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cpu {
    M68k,
    Z80,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct CodeLine {
    pub address: u32,
    pub bytes: Vec<u8>,
    pub text: String,
    /// Where it branches, jumps or calls.
    pub target: Option<u32>,
    /// The function that starts here.
    pub label: Option<Arc<str>>,
    pub source: Option<SourceLine>,
}

impl Cpu {
    fn mask(self) -> u32 {
        if self == Self::M68k { Address::MASK & !1 } else { 0xFFFF }
    }

    /// Where there is no memory, the bits read as ones.
    fn byte(self, console: &Console, address: u32) -> u8 {
        let byte = match self {
            Self::M68k => console.peek(Space::Bus, address),
            Self::Z80 if address & 0xC000 == 0 => console.peek(Space::Z80Ram, address & 0x1FFF),
            Self::Z80 => None,
        };
        byte.unwrap_or(0xFF)
    }

    pub(super) fn decode(self, console: &Console, symbols: &Symbols, address: u32) -> Instruction {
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

impl Inspector {
    pub fn disassemble(&self, cpu: Cpu, address: u32, count: usize) -> Vec<CodeLine> {
        let (console, symbols) = (self.console(), self.symbols());
        let line_at = |address: u32| {
            let address = address & cpu.mask();
            let Instruction { length, text, target } = cpu.decode(console, symbols, address);
            let on_bus = (cpu == Cpu::M68k).then(|| Address::new(address));
            let function =
                on_bus.and_then(|at| symbols.function_at(at).filter(|it| it.start == at));
            CodeLine {
                address,
                bytes: (address..address + length).map(|at| cpu.byte(console, at)).collect(),
                text,
                target,
                label: function.map(|function| function.name.clone()),
                source: on_bus.and_then(|at| symbols.lines.at(at)),
            }
        };
        let next = |line: &CodeLine| Some(line_at(line.address + line.bytes.len() as u32));
        std::iter::successors(Some(line_at(address)), next).take(count).collect()
    }

    /// The start of the instruction that lies so many before an address, or of the first in memory.
    pub fn address_before(&self, cpu: Cpu, address: u32, count: usize) -> u32 {
        let (address, count) = (address & cpu.mask(), count.min(0x1_0000));
        let (shortest, longest) = match cpu {
            Cpu::M68k => (2, m68k::LONGEST_INSTRUCTION),
            Cpu::Z80 => (1, z80::LONGEST_INSTRUCTION),
        };
        let earliest = address.saturating_sub((count as u32 + RUN_UP) * longest);
        let next = |&at: &u32| {
            (at < address).then(|| at + cpu.decode(self.console(), self.symbols(), at).length)
        };
        let mut chains = (earliest..=address)
            .step_by(shortest)
            .take((RUN_UP * longest) as usize)
            .map(|start| std::iter::successors(Some(start), next).collect::<Vec<_>>());
        match chains.find(|chain| chain.last() == Some(&address)) {
            Some(chain) => chain[(chain.len() - 1).saturating_sub(count)],
            None => address.saturating_sub((count * shortest) as u32),
        }
    }
}
