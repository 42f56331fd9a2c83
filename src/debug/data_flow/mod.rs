//! Follows values through the 68000, by a label on each.
//!
//! What a label says is up to its type: the checker's tells which bits nothing has written. The
//! engine knows only how each instruction makes its results, and tells the [`Label`] that as a
//! [`Derivation`]. It keeps the registers' labels. Memory's belong to the [`Surroundings`], which
//! also hear of each value that decides an address or a branch.
//!
//! It looks at an instruction that has already run, so it computes no result: memory operands are
//! the bus cycles that were made. If no decision is changed, a result depends on no input that its
//! derivation leaves out. There are two limits. Code is constant, even in RAM. And an exception is
//! not followed, nor is the instruction that raised it: its stack frame is constant.

mod arithmetic;
mod follower;
mod instructions;
mod label;
mod shifts;
#[cfg(test)]
mod tests;
mod varying_bits;

pub(crate) use label::{Derivation, Derive, Label, Value};

use super::tracker::Events;
use crate::console::address::Address;
use crate::console::m68k::Registers;
use crate::console::m68k::instruction::{Instruction, Register};
use crate::console::observer::{Access, Event};
use follower::{Follower, HIGH_WORD, LOW_WORD};
use label::Comparison;

/// What lies outside the CPU.
pub(crate) trait Surroundings<L: Label> {
    fn code_word(&self, address: Address) -> u16;

    /// The label of the byte or word that a bus cycle read.
    fn load(&mut self, access: Access) -> L;

    /// Whether [`Self::load`] may give a label that is not constant.
    #[inline(always)]
    fn may_have_label(&mut self, access: Access) -> bool {
        !self.load(access).is_constant()
    }

    #[inline(always)]
    fn load_long(&mut self, high: Access, low: Access) -> L {
        self.load(high).moved(LOW_WORD, 16).joined(self.load(low))
    }

    /// A bus cycle wrote a byte or a word with this label.
    fn store(&mut self, access: Access, label: L);

    /// `cycles` are in the order in which they were made, and `high` is one of them.
    #[inline(always)]
    fn store_long(&mut self, cycles: [Access; 2], high: Access, label: L) {
        for (access, word) in words_of_long(cycles, high, label) {
            self.store(access, word);
        }
    }

    /// A value that is not constant has made a decision. The results of the decision do not carry
    /// its label. The rest of the instruction sees any change that this makes to `registers`.
    fn decided(&mut self, decision: Decision, label: L, registers: &mut RegisterLabels<L>);
}

/// Each cycle of a long's write, with the label of the word that it wrote.
#[inline(always)]
pub(crate) fn words_of_long<L: Label>(
    cycles: [Access; 2],
    high: Access,
    label: L,
) -> [(Access, L); 2] {
    cycles.map(|access| {
        (access, if access == high { label.moved(HIGH_WORD, -16) } else { label.part(LOW_WORD) })
    })
}

/// What a value can do, apart from becoming part of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Decision {
    /// Of an operand, of the stack, or of a jump's target.
    Address,
    Branch,
    /// DBcc's condition and counter.
    Loop,
    /// The address taken from the stack.
    Return,
    /// Whether CHK, TRAPV or a division raises its exception.
    Trap,
    /// The status register's upper byte: tracing, the privilege and the interrupt mask.
    Mode,
}

#[derive(Clone)]
pub(crate) struct RegisterLabels<L> {
    general: [L; 16],
    inactive_stack_pointer: L,
    /// Of the five flags as one value, with each in its place in the status register.
    flags: L,
    /// What set the flags, if that was a comparison.
    comparison: Option<Comparison<L>>,
}

impl<L: Label> RegisterLabels<L> {
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut L> {
        self.general.iter_mut().chain([&mut self.inactive_stack_pointer, &mut self.flags])
    }

    #[inline]
    fn are_all_constant(&self) -> bool {
        self.flags.is_constant()
            && self.inactive_stack_pointer.is_constant()
            && self.general.iter().all(|label| label.is_constant())
    }
}

#[derive(Clone)]
pub(crate) struct DataFlow<L> {
    labels: RegisterLabels<L>,
    /// While this holds, an instruction that reads only constants need not be followed.
    registers_are_constant: bool,
    /// The registers as the last step left them.
    before: Registers,
}

impl<L: Label> DataFlow<L> {
    /// Every register starts as a constant.
    pub fn new(registers: &Registers) -> Self {
        let labels = RegisterLabels {
            general: [L::CONSTANT; 16],
            inactive_stack_pointer: L::CONSTANT,
            flags: L::CONSTANT,
            comparison: None,
        };
        Self { labels, registers_are_constant: true, before: registers.clone() }
    }

    /// `number` counts from D0 to A7.
    pub fn label_register(&mut self, number: usize, label: L) {
        self.labels.general[number] = label;
        self.registers_are_constant = self.labels.are_all_constant();
    }

    /// To be called after every step, with the instruction that it ran, if any, and with all its
    /// reads and writes among `events`. `after` is the registers as it left them.
    #[inline(always)]
    pub fn stepped(
        &mut self,
        instruction: Option<&Instruction>,
        events: Events,
        after: &Registers,
        surroundings: &mut impl Surroundings<L>,
    ) {
        let reads_label = |(_, event): &(_, Event)| match *event {
            Event::Read(access) => surroundings.may_have_label(access),
            _ => false,
        };
        if self.registers_are_constant && !events.iter().any(reads_label) {
            store_constants(events, surroundings);
        } else {
            self.follow(instruction, events, after, surroundings);
        }
        self.before.clone_from(after);
    }

    #[inline(never)]
    fn follow(
        &mut self,
        instruction: Option<&Instruction>,
        events: Events,
        after: &Registers,
        surroundings: &mut impl Surroundings<L>,
    ) {
        let mut has_exception = false;
        for (_, event) in events {
            match *event {
                Event::Exception(_) => has_exception = true,
                Event::Z80Write(access, _) => surroundings.store(access, L::CONSTANT),
                _ => {}
            }
        }
        match instruction {
            Some(instruction) if !has_exception => {
                Follower::new(&mut self.labels, &mut self.before, events, after, surroundings)
                    .follow(instruction);
            }
            _ => store_constants(events, surroundings),
        }
        if self.before.is_supervisor() != after.is_supervisor() {
            let stack_pointer = &mut self.labels.general[Register::STACK_POINTER.number()];
            std::mem::swap(stack_pointer, &mut self.labels.inactive_stack_pointer);
        }
        self.registers_are_constant = self.labels.are_all_constant();
    }
}

#[inline(always)]
fn store_constants<L: Label>(events: Events, surroundings: &mut impl Surroundings<L>) {
    for (_, event) in events {
        if let Event::Write(access, _) | Event::Z80Write(access, _) = *event {
            surroundings.store(access, L::CONSTANT);
        }
    }
}
