//! From which source line, and which inlined call, an instruction is seen.

use crate::console::address::Address;
use crate::symbols::Symbols;
use crate::symbols::code_map::SourceLine;

/// One instruction may be the first of several lines, and of inlined calls in them. This says
/// which of them a stop is at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::inspector) struct Viewpoint {
    pub inlined: Option<u32>,
    pub source: Option<SourceLine>,
}

impl Viewpoint {
    pub fn innermost(symbols: &Symbols, pc: Address) -> Self {
        Self { inlined: symbols.inlines.innermost_at(pc), source: symbols.lines.at(pc) }
    }

    /// The line that makes this inlined call.
    pub fn outer(self, symbols: &Symbols) -> Option<Self> {
        let call = symbols.inlines.calls().get(self.inlined? as usize)?;
        Some(Self { inlined: call.parent, source: call.called_from })
    }

    /// This one, and those further out in the same real function.
    pub fn outwards(self, symbols: &Symbols) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |inner| inner.outer(symbols))
    }

    /// The script's line, where this is within what the engine has had inlined there.
    pub fn out_to_script(self, symbols: &Symbols) -> Self {
        self.outwards(symbols).find(|view| view.is_in_script(symbols)).unwrap_or(self)
    }

    pub fn is_in_script(self, symbols: &Symbols) -> bool {
        self.source.is_some_and(|line| symbols.scripts.holds(line))
    }

    /// At a statement of a script that starts at this instruction.
    pub fn at_script_line(symbols: &Symbols, pc: Address, line: SourceLine) -> Self {
        let view = Self::innermost(symbols, pc).out_to_script(symbols);
        Self { source: Some(line), inlined: view.inlined.filter(|_| view.is_in_script(symbols)) }
    }

    pub fn at_breakpoint(symbols: &Symbols, pc: Address, line: Option<SourceLine>) -> Self {
        if let Some(line) = line.filter(|&line| symbols.scripts.holds(line)) {
            return Self::at_script_line(symbols, pc, line);
        }
        let innermost = Self::innermost(symbols, pc);
        let on_line = innermost.outwards(symbols).find(|view| view.source == line);
        line.map_or(innermost, |_| on_line.unwrap_or(Self { source: line, ..innermost }))
    }
}
