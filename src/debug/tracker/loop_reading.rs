//! Loops that move a pointer on in every turn. They are busy whatever else they do, so they need no trial,
//! which would take each of them instruction by instruction in every frame.

use crate::console::Console;
use crate::console::address::Address;
use crate::console::m68k::instruction::{
    BinaryOperation, Direction, Displacement, Instruction, Operand, Register,
};
use crate::symbols::flow::word_in;
use std::collections::HashMap;

/// By the compilers' convention, a call may change only these address registers, as bits by number.
const LOST_IN_A_CALL: u16 = 0x0300;
const STACK_POINTER: u16 = 0x8000;

/// What has been read of the unedited ROM's loops, by their heads and tails.
#[derive(Clone, Default)]
pub(super) struct Scans(HashMap<[Address; 2], bool, foldhash::fast::RandomState>);

impl Scans {
    pub fn includes(&mut self, head: Address, tail: Address, console: &Console) -> bool {
        let read = || is_scan(console.rom().bytes(), head, tail).unwrap_or(false);
        if tail.get() as usize >= console.plain_rom().len() {
            false
        } else if console.rom().is_altered() {
            read()
        } else {
            *self.0.entry([head, tail]).or_insert_with(read)
        }
    }
}

/// What a loop does to the registers, as sets with a bit for each.
#[derive(Default)]
struct Changes {
    raised: u16,
    lowered: u16,
    replaced: u16,
}

fn is_scan(rom: &[u8], head: Address, tail: Address) -> Option<bool> {
    let mut all = Changes::default();
    let mut moved_in_every_turn = 0;
    let mut furthest_target = head;
    let mut at = head;
    while at < tail {
        let instruction = Instruction::of(word_in(rom, at)?);
        let extension = word_in(rom, at.offset(2))? as i16;
        let changes = Changes::of(instruction, extension)?;
        if furthest_target <= at {
            moved_in_every_turn |= changes.raised | changes.lowered;
        }
        all.raised |= changes.raised;
        all.lowered |= changes.lowered;
        all.replaced |= changes.replaced;
        let distance = match *instruction {
            Instruction::Branch { displacement: Displacement::Short(distance), .. } => {
                distance.into()
            }
            Instruction::Branch { .. } | Instruction::DecrementAndBranch { .. } => extension,
            _ => 0,
        };
        let target = at.offset(2).offset(distance as u32);
        if target <= tail {
            furthest_target = furthest_target.max(target);
        }
        at = at.offset(instruction.length());
    }
    let may_come_back = all.replaced | all.raised & all.lowered | STACK_POINTER;
    Some(at == tail && moved_in_every_turn & !may_come_back != 0)
}

impl Changes {
    /// `None` for an instruction that may change any register, or lead anywhere.
    fn of(instruction: &Instruction, extension: i16) -> Option<Self> {
        let bit = |register: Register| 1 << register.number();
        let mut changes = Self::default();
        for operand in instruction.operands() {
            match operand {
                Operand::Postincrement(register) => changes.raised |= bit(register),
                Operand::Predecrement(register) => changes.lowered |= bit(register),
                _ => {}
            }
        }
        match *instruction {
            Instruction::Binary {
                operation,
                source,
                destination: Operand::AddressRegister(register),
                ..
            } => match (operation, source) {
                (BinaryOperation::Compare, _) => {}
                (BinaryOperation::Add, Operand::Quick(_)) => changes.raised |= bit(register),
                (BinaryOperation::Subtract, Operand::Quick(_)) => changes.lowered |= bit(register),
                _ => changes.replaced |= bit(register),
            },
            Instruction::LoadAddress { source, destination } => match extension {
                _ if source != Operand::Displaced(destination) => {
                    changes.replaced |= bit(destination);
                }
                ..0 => changes.lowered |= bit(destination),
                0 => {}
                1.. => changes.raised |= bit(destination),
            },
            Instruction::Move { destination: Operand::AddressRegister(register), .. } => {
                changes.replaced |= bit(register);
            }
            Instruction::JumpToSubroutine { .. } | Instruction::BranchToSubroutine { .. } => {
                changes.replaced |= LOST_IN_A_CALL;
            }
            Instruction::MoveMultiple { direction: Direction::ToRegisters, .. }
            | Instruction::Exchange(..)
            | Instruction::Link { .. }
            | Instruction::Unlink { .. }
            | Instruction::MoveFromUserStackPointer { .. }
            | Instruction::Jump { .. }
            | Instruction::Trap { .. }
            | Instruction::Illegal
            | Instruction::Unassigned => return None,
            _ => {}
        }
        Some(changes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scan_moves_a_pointer_one_way_in_every_turn() {
        const BSR: [u16; 2] = [0x6100, 0x0100];
        let bodies: [(&str, &[u16], bool); 11] = [
            ("tst.b (a0)", &[0x4A10], false),
            ("tst.b (a0)+", &[0x4A18], true),
            ("lea -16(a2),a2; cmpa.l a3,a2", &[0x45EA, 0xFFF0, 0xB5CB], true),
            ("lea 16(a3),a2", &[0x45EB, 0x0010], false),
            ("movea.l a1,a0; tst.b (a0)+", &[0x2049, 0x4A18], false),
            ("tst.b (a0)+; subq.l #1,a0", &[0x4A18, 0x5388], false),
            ("beq over addq.l #2,a0", &[0x6702, 0x5488], false),
            ("beq out; addq.l #2,a0", &[0x6740, 0x5488], true),
            ("bsr; tst.b (a0)+", &[BSR[0], BSR[1], 0x4A18], false),
            ("bsr; tst.b (a2)+", &[BSR[0], BSR[1], 0x4A1A], true),
            ("bsr; addq.l #4,sp", &[BSR[0], BSR[1], 0x588F], false),
        ];
        for (text, body, expected) in bodies {
            let rom: Vec<_> =
                body.iter().chain(&[0x6600]).flat_map(|it| it.to_be_bytes()).collect();
            let tail = Address::new(2 * body.len() as u32);
            assert_eq!(is_scan(&rom, Address::new(0), tail), Some(expected), "{text}");
        }
    }
}
