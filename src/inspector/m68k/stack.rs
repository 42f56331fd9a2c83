//! The call stack with each call's registers. The shadow stack says which calls there are and where
//! their frames start, and DWARF's call frame information where they saved their callers' registers.

use super::Viewpoint;
use crate::console::Console;
use crate::console::address::Address;

use crate::console::observer::Step;
use crate::debug::tracker::calls::{self, Call, Callee};
use crate::engine::stack::{self, StackEntry};
use crate::inspector::Play;
use crate::symbols::code_map::SourceLine;
use crate::symbols::locals::{CallRegisters, Slot};
use std::sync::Arc;

const STACK_POINTER: usize = 15;
/// D0, D1, A0 and A1, which a C function need not keep.
const SCRATCH_REGISTERS: [usize; 4] = [0, 1, 8, 9];
const RETURN_ADDRESS_BYTES: u32 = 4;
const EXCEPTION_FRAME_BYTES: u32 = 6;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct StackFrame {
    pub function: Arc<str>,
    /// In an outer frame, the instruction that made the call.
    pub pc: Address,
    pub source: Option<SourceLine>,
    pub(super) inlined: Option<u32>,
    pub(super) registers: CallRegisters,
    /// For a part of a long script, where the rest of the script stands.
    pub(super) whole: Option<(Address, CallRegisters)>,
}

/// The calls that the CPU made, innermost first.
pub(in crate::inspector) fn real_calls(calls: &[Call]) -> impl Iterator<Item = &Call> {
    calls.iter().rev().filter(|call| !matches!(call.callee, Callee::Inlined(_)))
}

pub(in crate::inspector) fn pc_of(console: &Console) -> Address {
    Address::new(console.registers().pc())
}

/// Whether a step of the console has taken the 68000 to another instruction.
pub(in crate::inspector) fn has_moved(step: Step) -> bool {
    matches!(step, Step::Instruction { .. } | Step::Interrupt { .. })
}

fn frame_address(call: Option<&Call>, console: &Console) -> Option<u32> {
    let page = console.registers().stack_pointer().wrapping_sub(1) & !0xFFFF;
    Some((page | u32::from(call?.stack_offset()?)).wrapping_add(RETURN_ADDRESS_BYTES))
}

pub(in crate::inspector) fn innermost_registers(
    console: &Console,
    calls: &[Call],
) -> CallRegisters {
    CallRegisters {
        general: std::array::from_fn(|number| Some(Slot::Register(number as u8))),
        frame_address: frame_address(real_calls(calls).next(), console),
    }
}

/// The calls that are open at present. A `level` counts in its [`Self::frames`].
pub(crate) struct StackView<'a> {
    pub(in crate::inspector) play: &'a Play,
    /// How the present instruction is shown.
    pub(super) viewpoint: Viewpoint,
}

impl StackView<'_> {
    /// As reports give it: innermost first, and without registers.
    pub fn entries(&self) -> Vec<StackEntry> {
        stack::describe(self.play.calls(), pc_of(self.play.console()), self.play.symbols())
    }

    pub(in crate::inspector) fn is_in_script(&self) -> bool {
        self.viewpoint.is_in_script(self.play.symbols())
    }

    /// The fault whose handler the game is in, if any.
    pub fn unfinished_fault(&self) -> Option<&'static str> {
        calls::unfinished_fault(self.play.calls())
    }

    /// The present instruction as the next inlined call inwards sees it, if it lies in one.
    pub(in crate::inspector) fn inner_viewpoint(&self) -> Option<Viewpoint> {
        let symbols = self.play.symbols();
        let innermost = Viewpoint::innermost(symbols, pc_of(self.play.console()));
        innermost.outwards(symbols).take_while(|it| it.inlined != self.viewpoint.inlined).last()
    }

    /// Innermost first, with inlined calls, and out to `main`.
    pub fn frames(&self) -> Vec<StackFrame> {
        let symbols = self.play.symbols();
        let console = self.play.console();
        let mut kept = innermost_registers(console, self.play.calls());
        let mut pc = pc_of(console);
        let mut viewpoint = self.viewpoint;
        let mut frames: Vec<StackFrame> = Vec::new();
        let mut has_called_part = false;
        // A function that has made a tail call has given up its frame.
        let mut has_frame = true;
        for (call, whole) in stack::with_wholes(self.play.calls(), symbols) {
            kept.frame_address = frame_address(call, console);
            let registers = if has_frame { kept } else { CallRegisters::default() };
            let is_part = call.is_some_and(|call| call.is_of_part(symbols));
            let is_shown = !std::mem::replace(&mut has_called_part, is_part);
            if let Some(part) = frames.last_mut().filter(|_| !is_shown) {
                part.whole = Some((pc, registers));
            }
            let script = call.zip(whole).and_then(|it| stack::script_name(it.0, it.1, symbols));
            let sharer = whole.map_or(0, |whole| whole.sharer);
            for Viewpoint { inlined, source } in viewpoint.outwards(symbols).filter(|_| is_shown) {
                let source = source.map(|line| symbols.scripts.line_for(sharer, line));
                let inlined_call = inlined.and_then(|at| symbols.inlines.calls().get(at as usize));
                let function = (inlined_call.map(|inlined| inlined.name.clone()))
                    .or(script.clone())
                    .or(symbols.function_at(pc).map(|function| function.name.clone()))
                    .or(call.map(|call| stack::name_of(call.callee, symbols)))
                    .unwrap_or_else(|| "reset".into());
                frames.push(StackFrame { function, pc, source, inlined, registers, whole: None });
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
            pc = call.from;
            has_frame = !call.is_tail_call();
            viewpoint = Viewpoint::innermost(symbols, pc);
        }
        if let Some(main) = frames.iter().rposition(|frame| &*frame.function == "main") {
            frames.truncate(main + 1);
        }
        frames
    }
}
