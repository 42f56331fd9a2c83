//! Disassembly of one CPU's memory as it now is, with the game's names.

use super::{Cpu, Play};
use crate::debug::disassembly::Disassembled;
use crate::symbols::code_map::SourceLine;
use std::iter::successors;
use std::sync::Arc;

/// Decoding from this many instructions earlier almost always falls into step on the way.
const RUN_UP: u32 = 8;
const MOST_INSTRUCTIONS_BACK: usize = 0x1_0000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct CodeLine {
    pub address: u32,
    pub bytes: Vec<u8>,
    pub text: String,
    /// Where it branches, jumps or calls.
    pub target: Option<u32>,
    /// The function, label or variable that starts here.
    pub label: Option<Arc<str>>,
    /// The user's, on any of its bytes.
    pub comment: Option<String>,
    pub source: Option<SourceLine>,
}

pub(crate) struct Listing<'a> {
    play: &'a Play,
    cpu: Cpu,
}

impl<'a> Listing<'a> {
    pub(super) fn new(play: &'a Play, cpu: Cpu) -> Self {
        Self { play, cpu }
    }

    pub fn lines(&self, address: u32, count: usize) -> Vec<CodeLine> {
        let next = |line: &CodeLine| Some(self.line_at(line.address + line.bytes.len() as u32));
        successors(Some(self.line_at(address)), next).take(count).collect()
    }

    fn instruction_at(&self, address: u32) -> Disassembled {
        self.cpu.disassemble(self.play.console(), self.play.symbols(), address)
    }

    fn line_at(&self, address: u32) -> CodeLine {
        let address = address & self.cpu.code_address_mask();
        let Disassembled { length, text, target } = self.instruction_at(address);
        let symbols = self.play.symbols();
        let named = self.cpu.symbol_address(address);
        let function = symbols.label_at(named).map(|function| &function.name);
        let variable = symbols.variable_at(named).filter(|found| found.1 == 0);
        let bytes = (0..length).map(|offset| named.offset(offset));
        let comments: Vec<&str> = bytes.filter_map(|at| Some(&**symbols.comment_at(at)?)).collect();
        let byte = |at| self.cpu.byte(self.play.console(), at);
        CodeLine {
            address,
            bytes: (address..address + length).map(byte).collect(),
            text,
            target,
            label: function.or(variable.map(|(variable, _)| &variable.name)).cloned(),
            comment: (!comments.is_empty()).then(|| comments.join("\n")),
            source: symbols.lines.at(named),
        }
    }

    /// The start of the instruction that lies so many before an address, or of the first in memory.
    pub fn address_before(&self, address: u32, count: usize) -> u32 {
        let address = address & self.cpu.code_address_mask();
        let count = count.min(MOST_INSTRUCTIONS_BACK);
        let (shortest, longest) = self.cpu.instruction_lengths().into_inner();
        let earliest = address.saturating_sub((count as u32 + RUN_UP) * longest);
        let next = |&at: &u32| (at < address).then(|| at + self.instruction_at(at).length);
        let mut chains = (earliest..=address)
            .step_by(shortest as usize)
            .take((RUN_UP * longest) as usize)
            .map(|start| successors(Some(start), next).collect::<Vec<_>>());
        match chains.find(|chain| chain.last() == Some(&address)) {
            Some(chain) => chain[(chain.len() - 1).saturating_sub(count)],
            None => address.saturating_sub(count as u32 * shortest),
        }
    }
}
