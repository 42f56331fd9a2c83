//! The call stack with each call's registers. The shadow stack says which calls there are and where
//! their frames start, and DWARF's call frame information where they saved their callers' registers.

use crate::console::Console;
use crate::console::address::Address;
use crate::debug::tracker::calls::{Call, Callee};
use crate::engine::{Inspector, stack};
use crate::symbols::Symbols;
use crate::symbols::code_map::SourceLine;
use crate::symbols::locals::{CallRegisters, Slot};
use std::sync::Arc;

const STACK_POINTER: usize = 15;
/// D0, D1, A0 and A1, which a C function need not keep.
const SCRATCH_REGISTERS: [usize; 4] = [0, 1, 8, 9];
const RETURN_ADDRESS_BYTES: u32 = 4;
const EXCEPTION_FRAME_BYTES: u32 = 6;

/// One instruction may be the first of several lines, and of inlined calls in them. This says
/// which of them a stop is at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Viewpoint {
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

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct StackFrame {
    pub function: Arc<str>,
    /// In an outer frame, the instruction that made the call.
    pub pc: Address,
    pub source: Option<SourceLine>,
    pub(super) inlined: Option<u32>,
    pub(super) registers: CallRegisters,
}

/// The calls that the CPU made, innermost first.
pub(super) fn real_calls(calls: &[Call]) -> impl Iterator<Item = &Call> {
    calls.iter().rev().filter(|call| !matches!(call.callee, Callee::Inlined(_)))
}

pub(super) fn pc_of(console: &Console) -> Address {
    Address::new(console.registers().pc())
}

fn frame_address(call: Option<&Call>, console: &Console) -> Option<u32> {
    let page = console.registers().stack_pointer().wrapping_sub(1) & !0xFFFF;
    Some((page | u32::from(call?.stack_offset()?)).wrapping_add(RETURN_ADDRESS_BYTES))
}

pub(super) fn innermost_registers(console: &Console, calls: &[Call]) -> CallRegisters {
    CallRegisters {
        general: std::array::from_fn(|number| Some(Slot::Register(number as u8))),
        frame_address: frame_address(real_calls(calls).next(), console),
    }
}

impl Inspector {
    pub(super) fn calls(&self) -> &[Call] {
        self.session.player().tracker.calls()
    }

    pub(super) fn viewpoint(&self) -> Viewpoint {
        let chosen = self.code.viewpoint.filter(|(clock, _)| *clock == self.console().now());
        let innermost = || Viewpoint::innermost(self.symbols(), pc_of(self.console()));
        chosen.map_or_else(innermost, |(_, viewpoint)| viewpoint)
    }

    /// Innermost first, with inlined calls, and out to `main`.
    pub fn stack_frames(&self) -> Vec<StackFrame> {
        let (symbols, console) = (self.symbols(), self.console());
        let mut kept = innermost_registers(console, self.calls());
        let (mut pc, mut viewpoint, mut frames) = (pc_of(console), self.viewpoint(), Vec::new());
        // A function that has made a tail call has given up its frame.
        let mut has_frame = true;
        for call in real_calls(self.calls()).map(Some).chain([None]) {
            kept.frame_address = frame_address(call, console);
            let registers = if has_frame { kept } else { CallRegisters::default() };
            for Viewpoint { inlined, source } in viewpoint.outwards(symbols) {
                let inlined_call = inlined.and_then(|at| symbols.inlines.calls().get(at as usize));
                let function = (inlined_call.map(|inlined| inlined.name.clone()))
                    .or(symbols.function_at(pc).map(|function| function.name.clone()))
                    .or(call.map(|call| stack::name_of(call.callee, symbols)))
                    .unwrap_or_else(|| "reset".into());
                frames.push(StackFrame { function, pc, source, inlined, registers });
            }
            let Some(call) = call else { break };
            if has_frame {
                kept.general = symbols.locals.callers_registers(pc, &kept).unwrap_or_default();
            }
            let pushed = match call.callee {
                Callee::Function(_) => {
                    SCRATCH_REGISTERS.iter().for_each(|&number| kept.general[number] = None);
                    RETURN_ADDRESS_BYTES
                }
                _ => EXCEPTION_FRAME_BYTES,
            };
            let after_return = |address: u32| address.wrapping_add(pushed - RETURN_ADDRESS_BYTES);
            kept.general[STACK_POINTER] =
                kept.frame_address.map(|address| Slot::Value(after_return(address).into()));
            (pc, has_frame) = (call.from, !call.is_tail_call());
            viewpoint = Viewpoint::innermost(symbols, pc);
        }
        if let Some(main) = frames.iter().rposition(|frame| &*frame.function == "main") {
            frames.truncate(main + 1);
        }
        frames
    }
}
