//! A read through a null pointer, which on this console quietly gives a piece of the vector table.
//!
//! Programs have few reasons to read the vectors. A restart takes the first two by their addresses,
//! and a checksum or a copy starts at 0 and goes straight on through the ROM.

use super::Context;
use super::operands::{Addressing, MemoryOperands};
use super::suspicion::Suspicion;
use crate::console::Space;
use crate::console::address::Address;
use crate::console::m68k::instruction::{Instruction, Size};
use crate::console::observer::Step;
use crate::debug::check::{ALL_INTERRUPTS_MASKED, Rule};
use crate::debug::tracker::calls::{Call, Callee};

const VECTORS_END: u32 = 0x100;
/// A displacement is a signed word.
const FIELDS_END: u32 = 0x8000;
/// The longest step of a sweep: a MOVEM of every register.
const LONGEST_STEP: u32 = 64;
/// The vector of line F.
const LAST_FAULT: u8 = 11;
/// GCC puts this after an access that it can prove to be through a null pointer.
const TRAP_7: u16 = 0x4E47;

#[derive(Clone, Default)]
pub(super) struct NullReads {
    /// A read of address 0, with the furthest address to which it has led since.
    sweep: Option<Suspicion<u32>>,
    /// The sweep has read all the vectors, so it was meant. It is followed to its end.
    is_meant: bool,
}

fn code_word(address: Address, context: &Context) -> u16 {
    let byte = |at| context.reporter.console.peek(Space::Bus, address.offset(at).get());
    u16::from_be_bytes([0, 1].map(|at| byte(at).unwrap_or(0)))
}

fn describe(address: u32) -> String {
    format!("a read through a null pointer, at {}", Address::new(address))
}

/// With a constant address, only a long can be a vector that is wanted for itself.
fn fetches_vector(address: u32, context: &Context) -> bool {
    let pc = context.reporter.pc;
    let instruction = Instruction::of(code_word(pc, context));
    let next = pc.offset(instruction.length());
    let is_long = matches!(
        instruction,
        Instruction::Move { size: Size::Long, .. } | Instruction::MoveMultiple { .. }
    );
    is_long && address.is_multiple_of(4) && code_word(next, context) != TRAP_7
}

/// Code runs from RAM in order to question a flash chip, which answers at the vectors' addresses.
/// And what the handler of a crash reads is no news.
fn is_beyond_suspicion(context: &Context) -> bool {
    let is_crash = |call: &Call| matches!(call.callee, Callee::Exception { vector, .. } if vector <= LAST_FAULT);
    context.reporter.pc.in_work_ram().is_some() || context.calls.iter().any(is_crash)
}

fn is_at_start_up(context: &Context) -> bool {
    context.reporter.console.registers().interrupt_mask() == ALL_INTERRUPTS_MASKED
}

impl NullReads {
    #[inline(always)]
    pub fn is_concerned_with(&self, address: Address, operands: MemoryOperands) -> bool {
        let end = if operands.read == Addressing::Field { FIELDS_END } else { VECTORS_END };
        address.get() < end
    }

    #[inline(never)]
    pub fn saw(&mut self, at: Address, operands: MemoryOperands, context: &mut Context) {
        if at.get() < VECTORS_END && is_beyond_suspicion(context) {
            return;
        }
        let address = at.get();
        if let Some(sweep) = &mut self.sweep
            && operands.read.may_move()
            && address.abs_diff(sweep.about) <= LONGEST_STEP
        {
            if address > sweep.about {
                sweep.about = address;
                sweep.wait_longer();
            }
            self.is_meant |= address + LONGEST_STEP >= VECTORS_END;
            return;
        }
        let is_null = match operands.read {
            // Assembly may give a table's address as the displacement, and its index as the base.
            _ if address >= VECTORS_END => {
                let displacement = context.reporter.pc.offset(operands.extension_at.into());
                u32::from(code_word(displacement, context)) == address
                    && context.reporter.symbols.describe(at).is_none_or(|name| name.contains('+'))
            }
            Addressing::Absolute => !fetches_vector(address, context),
            Addressing::BesideCode => false,
            // Start-up code in assembly often fills all the registers from here.
            _ if address == 0 && operands.reads_a_word_too_many && is_at_start_up(context) => false,
            _ if address == 0 && self.sweep.is_none() => {
                *self = Self { sweep: Some(Suspicion::new(0, context)), is_meant: false };
                false
            }
            _ => true,
        };
        if is_null {
            context.report(Rule::NULL_READ, |_| describe(address));
        }
    }

    /// Returns whether it must go on waiting.
    pub fn wait(&mut self, step: Step, context: &mut Context) -> bool {
        if let Some(sweep) = self.sweep.take_if(|sweep| sweep.count(step, context))
            && !self.is_meant
        {
            context.report_earlier(Rule::NULL_READ, &sweep.evidence, |_| describe(0));
        }
        self.sweep.is_some()
    }
}
