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

    pub fn at_breakpoint(symbols: &Symbols, pc: Address, line: Option<SourceLine>) -> Self {
        let innermost = Self::innermost(symbols, pc);
        let on_line = innermost.outwards(symbols).find(|view| view.source == line);
        line.map_or(innermost, |_| on_line.unwrap_or(Self { source: line, ..innermost }))
    }
}
