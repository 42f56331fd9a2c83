//! The stack running into data.
//!
//! With symbols, that is the stack pointer descending into the last variable below it. Without, and
//! for a heap, it shows when the program reads back data that the stack has since overwritten.

use super::{Reporter, Rule, Site, address_in_ram};
use crate::console::Console;
use crate::console::m68k::instruction::{
    Direction, Instruction, Operand, Register, UnaryOperation,
};
use crate::console::observer::Event;
use crate::debug::pages::{Ledger, Pages};
use crate::debug::tracker::Events;
use crate::symbols::Symbols;
use crate::symbols::given::Giver;
use std::collections::HashMap;
use std::sync::Arc;

const WORDS_IN_RAM: usize = 0x8000;

/// What last wrote a word of RAM, as a plain byte so that a snapshot can share them.
mod owner {
    pub const NOBODY: u8 = 0;
    pub const DATA: u8 = 1;

    /// A push, over data.
    pub fn stack(by_supervisor: bool) -> u8 {
        2 + u8::from(by_supervisor)
    }
}

pub(super) struct StackCheck {
    owners: Box<[u8; WORDS_IN_RAM]>,
    state: StackState,
}

pub(super) struct PackedStackCheck {
    owners: Pages,
    state: StackState,
}

#[derive(Clone)]
struct StackState {
    /// The offset in RAM just past the variables below the first stack.
    data_end: u32,
    /// After the last step.
    last: StackTop,
    /// Otherwise it is a task's, within a variable.
    lies_above_data: bool,
    /// The push that took each word which the stack owns, by the word's number.
    pushes: Arc<HashMap<usize, Site>>,
    /// Whether any word has an owner, so that a game which restarts over and over is not slow.
    has_data: bool,
}

/// An empty stack may start just past RAM's end.
fn offset_of(pointer: u32) -> u32 {
    (pointer.wrapping_sub(1) & 0xFFFF) + 1
}

#[derive(Clone, Copy)]
struct StackTop {
    /// In RAM.
    offset: u32,
    is_supervisors: bool,
}

impl StackTop {
    #[inline(always)]
    fn of(console: &Console) -> Self {
        let registers = console.registers();
        let offset = offset_of(registers.stack_pointer());
        Self { offset, is_supervisors: registers.is_supervisor() }
    }
}

/// MOVEA, or LEA from anywhere but the stack, with A7 as its destination.
#[inline(always)]
pub(super) fn loads_stack_pointer(instruction: &Instruction) -> bool {
    const A7: Register = Register::STACK_POINTER;
    match instruction {
        Instruction::LoadAddress { source: Operand::Displaced(A7), .. } => false,
        Instruction::LoadAddress { destination: A7, .. } => true,
        Instruction::Move { destination: Operand::AddressRegister(A7), .. } => true,
        _ => false,
    }
}

/// Whether the 68000 throws away what it read in a bus cycle.
fn discards_read(instruction: &Instruction, later_events: Events) -> bool {
    match instruction {
        // These read their operand before they write it.
        Instruction::Unary { operation: UnaryOperation::Clear, .. }
        | Instruction::SetIf { .. }
        | Instruction::MoveFromStatus { .. } => true,
        // It reads a word beyond its last register.
        Instruction::MoveMultiple { direction: Direction::ToRegisters, .. } => {
            !later_events.iter().any(|(_, event)| matches!(event, Event::Read(_)))
        }
        _ => false,
    }
}

impl StackCheck {
    pub fn new(console: &Console, symbols: &Symbols, first_stack: Option<u32>) -> Self {
        let top = first_stack.map_or(0, offset_of);
        let data_end = symbols
            .variables()
            .iter()
            // A profile may name something that the game keeps on its stack.
            .filter(|variable| variable.giver != Giver::Profile)
            .filter(|variable| !variable.name.to_lowercase().contains("stack"))
            .filter_map(|variable| {
                Some(u32::from(variable.address.in_work_ram()?).saturating_add(variable.size))
            })
            .filter(|&end| end < top)
            .max();
        let state = StackState {
            data_end: data_end.unwrap_or(0),
            last: StackTop::of(console),
            lies_above_data: true,
            pushes: Arc::default(),
            has_data: false,
        };
        Self { owners: Box::new([owner::NOBODY; WORDS_IN_RAM]), state }
    }

    pub fn pack(&self, older: Option<&PackedStackCheck>, ledger: &Ledger) -> PackedStackCheck {
        let owners = Pages::of(&*self.owners, older.map(|older| &older.owners), ledger);
        PackedStackCheck { owners, state: self.state.clone() }
    }

    pub fn unpack(&mut self, packed: &PackedStackCheck) {
        packed.owners.copy_to(&mut *self.owners);
        self.state = packed.state.clone();
    }

    /// After a restart, what RAM holds is left over from the last run.
    #[cold]
    pub fn forget_data(&mut self, console: &Console) {
        if std::mem::take(&mut self.state.has_data) {
            self.owners.fill(owner::NOBODY);
        }
        self.state.last = StackTop::of(console);
        self.state.lies_above_data = true;
    }

    #[inline(always)]
    pub fn stepped(
        &mut self,
        instruction: Option<&Instruction>,
        events: Events,
        reporter: &mut Reporter,
    ) {
        let top = StackTop::of(reporter.console);
        let last = std::mem::replace(&mut self.state.last, top);
        let StackTop { offset: now, is_supervisors: by_supervisor } = top;
        let before = last.offset;
        let is_another =
            by_supervisor != last.is_supervisors || instruction.is_some_and(loads_stack_pointer);
        if is_another {
            self.state.lies_above_data = now > self.state.data_end;
        }
        let has_grown = now < before && !is_another;
        if has_grown
            && self.state.lies_above_data
            && now < self.state.data_end
            && before >= self.state.data_end
        {
            let name = reporter.name(address_in_ram(self.state.data_end - 1));
            reporter
                .report(Rule::STACK_OVERFLOW, || format!("the stack has grown down into {name}"));
        }
        for (number, (_, event)) in events.iter().enumerate() {
            let (Event::Read(access) | Event::Write(access, _)) = *event else { continue };
            let Some(offset) = access.address.in_work_ram().map(u32::from) else { continue };
            let word = offset as usize / 2;
            let owner = &mut self.owners[word];
            match (event, *owner) {
                (Event::Write(..), _) if offset < now => {
                    *owner = owner::DATA;
                    self.state.has_data = true;
                }
                (Event::Write(..), owner::DATA) if has_grown && offset < before => {
                    *owner = owner::stack(by_supervisor);
                    Arc::make_mut(&mut self.state.pushes).insert(word, reporter.site());
                }
                (Event::Read(_), last_writer)
                    if last_writer == owner::stack(by_supervisor)
                        && offset < now.min(before)
                        && offset >= self.state.data_end
                        && !instruction
                            .is_some_and(|it| discards_read(it, &events[number + 1..])) =>
                {
                    let name = reporter.name(access.address);
                    let reader = reporter.pc;
                    let push = self.state.pushes.get(&word).cloned();
                    reporter.report_at(Rule::STACK_OVERFLOW, push, || {
                        format!("the stack overwrote {name}, which {reader} then read")
                    });
                    *owner = owner::NOBODY;
                }
                _ => {}
            }
        }
    }
}
