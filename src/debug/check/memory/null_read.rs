//! A read through a null pointer, which on this console quietly gives a piece of the vector table.
//!
//! Programs have few reasons to read the vectors. A restart takes the first two by their addresses,
//! and a checksum or a copy starts at 0 and goes straight on through the ROM.

use super::operands::{Addressing, MemoryOperands};
use super::suspicion::Suspicion;
use super::{Context, FRAME_TICKS};
use crate::console::Space;
use crate::console::address::Address;
use crate::console::m68k::instruction::{Instruction, Size};
use crate::console::observer::Step;
use crate::debug::check::{ALL_INTERRUPTS_MASKED, Rule};
use crate::debug::tracker::calls::{Call, Callee};

const VECTORS_END: u32 = 0x100;
const LAST_LONG: u32 = Address::MASK - 3;
/// A displacement is a signed word.
const FIELDS_END: u32 = 0x8000;
/// A walk from 0 that gets this far is taken for a sweep of the ROM, and not of a missing array.
const SHORTEST_SWEEP: u32 = 0x800;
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
    /// An instruction that has come to the end of RAM, and until when it may be going on from 0.
    wrapping: Option<(Address, u64)>,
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
        let address = address.get();
        address >= LAST_LONG
            || address < FIELDS_END
                && (address < VECTORS_END
                    || operands.read == Addressing::Field
                    || self.sweep.is_some())
    }

    #[inline(never)]
    pub fn saw(&mut self, at: Address, operands: MemoryOperands, context: &mut Context) {
        if at.get() < VECTORS_END && is_beyond_suspicion(context) {
            return;
        }
        let address = at.get();
        let (pc, now) = (context.reporter.pc, context.reporter.console.now().0);
        if address >= LAST_LONG {
            if operands.read == Addressing::Pointer {
                self.wrapping = Some((pc, now + FRAME_TICKS));
            }
            return;
        }
        if self.wrapping.is_some_and(|(reader, until)| reader == pc && now < until) {
            return;
        }
        if address == 0 && operands.read.may_move() {
            self.conclude(context);
        }
        if let Some(sweep) = &mut self.sweep
            && operands.read.may_move()
            && address.abs_diff(sweep.about) <= LONGEST_STEP
        {
            if address > sweep.about {
                sweep.about = address;
                sweep.wait_longer();
            }
            self.sweep.take_if(|sweep| sweep.about >= SHORTEST_SWEEP);
            return;
        }
        let is_null = match operands.read {
            // Assembly may give a table's address as the displacement, and its index as the base.
            _ if address >= VECTORS_END => {
                let displacement = context.reporter.pc.offset(operands.extension_at.into());
                operands.read == Addressing::Field
                    && u32::from(code_word(displacement, context)) == address
                    && context.reporter.symbols.describe(at).is_none_or(|name| name.contains('+'))
            }
            Addressing::Absolute => !fetches_vector(address, context),
            Addressing::BesideCode => false,
            // Start-up code in assembly often fills all the registers from here.
            _ if address == 0 && operands.reads_a_word_too_many && is_at_start_up(context) => false,
            _ if address == 0 => {
                self.sweep = Some(Suspicion::new(0, context));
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
        if self.sweep.as_mut().is_some_and(|sweep| sweep.count(step, context)) {
            self.conclude(context);
        }
        self.sweep.is_some()
    }

    /// The read of address 0 has led no further, so it was no sweep.
    fn conclude(&mut self, context: &mut Context) {
        if let Some(sweep) = self.sweep.take() {
            context.report_earlier(Rule::NULL_READ, &sweep.evidence, |_| describe(0));
        }
    }
}
