//! Branches back whose code shows that they close no wait. They need no trial, which would take each of them
//! instruction by instruction in every frame.

use super::waiting::set_of;
use crate::console::Console;
use crate::console::address::Address;
use crate::console::m68k::instruction::{BinaryOperation, Direction, Instruction, Operand};
use crate::symbols::flow::Decoded;
use std::collections::{BTreeSet, HashMap};

/// By the compilers' convention, a call may change only these address registers, as bits by number.
const LOST_IN_A_CALL: u16 = 0x0300;
const STACK_POINTER: u16 = 0x8000;

/// What has been read of the unedited ROM's loops, by their heads and tails.
#[derive(Clone, Default)]
pub(super) struct LoopReadings(HashMap<[Address; 2], bool, foldhash::fast::RandomState>);

impl LoopReadings {
    pub fn rule_out_waiting(&mut self, head: Address, tail: Address, console: &Console) -> bool {
        let rom = console.rom().bytes();
        let read =
            || is_scan(rom, head, tail) == Some(true) || leads_to(rom, head, tail) == Some(false);
        if tail.get() as usize >= console.plain_rom().len() {
            false
        } else if console.rom().is_altered() {
            read()
        } else {
            *self.0.entry([head, tail]).or_insert_with(read)
        }
    }
}

/// Whether the tail can follow the head without leaving the code between them or going back. A compiler often
/// branches back only to share a function's end.
fn leads_to(rom: &[u8], head: Address, tail: Address) -> Option<bool> {
    let mut ahead = BTreeSet::from([head]);
    while let Some(at) = ahead.pop_first().filter(|&at| at <= tail) {
        let decoded = Decoded::in_rom(rom, at)?;
        let goes_anywhere = matches!(
            decoded.instruction,
            Instruction::Jump { .. } | Instruction::Unassigned | Instruction::Illegal
        );
        if at == tail || goes_anywhere {
            return Some(true);
        }
        ahead.extend(decoded.goes_on().then(|| decoded.end()));
        ahead.extend(decoded.target.filter(|&target| target > at && !decoded.is_call()));
    }
    Some(false)
}

/// What a loop does to the registers, as sets with a bit for each.
#[derive(Default)]
struct Changes {
    raised: u16,
    lowered: u16,
    replaced: u16,
}

/// Whether a loop moves a pointer on in every turn, and so is busy whatever else it does.
fn is_scan(rom: &[u8], head: Address, tail: Address) -> Option<bool> {
    let mut all = Changes::default();
    let mut moved_in_every_turn = 0;
    let mut furthest_target = head;
    let mut at = head;
    while at < tail {
        let decoded = Decoded::in_rom(rom, at)?;
        let changes = Changes::of(&decoded)?;
        if furthest_target <= at {
            moved_in_every_turn |= changes.raised | changes.lowered;
        }
        all.raised |= changes.raised;
        all.lowered |= changes.lowered;
        all.replaced |= changes.replaced;
        if let Some(target) = decoded.target.filter(|&target| target <= tail && !decoded.is_call())
        {
            furthest_target = furthest_target.max(target);
        }
        at = decoded.end();
    }
    let may_come_back = all.replaced | all.raised & all.lowered | STACK_POINTER;
    Some(at == tail && moved_in_every_turn & !may_come_back != 0)
}

impl Changes {
    /// `None` for an instruction that may change any register, or lead anywhere.
    fn of(decoded: &Decoded) -> Option<Self> {
        let instruction = decoded.instruction;
        let mut changes = Self::default();
        for operand in instruction.operands() {
            match operand {
                Operand::Postincrement(register) => changes.raised |= set_of(register),
                Operand::Predecrement(register) => changes.lowered |= set_of(register),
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
                (BinaryOperation::Add, Operand::Quick(_)) => changes.raised |= set_of(register),
                (BinaryOperation::Subtract, Operand::Quick(_)) => {
                    changes.lowered |= set_of(register)
                }
                _ => changes.replaced |= set_of(register),
            },
            Instruction::LoadAddress { source, destination } => {
                match decoded.operands().next()?.parts.offset as i32 {
                    _ if source != Operand::Displaced(destination) => {
                        changes.replaced |= set_of(destination);
                    }
                    ..0 => changes.lowered |= set_of(destination),
                    0 => {}
                    1.. => changes.raised |= set_of(destination),
                }
            }
            Instruction::Move { destination: Operand::AddressRegister(register), .. } => {
                changes.replaced |= set_of(register);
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

    fn read_body(read: fn(&[u8], Address, Address) -> Option<bool>, body: &[u16]) -> Option<bool> {
        let rom: Vec<_> = body.iter().chain(&[0x66FE]).flat_map(|it| it.to_be_bytes()).collect();
        read(&rom, Address::new(0), Address::new(2 * body.len() as u32))
    }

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
            assert_eq!(read_body(is_scan, body), Some(expected), "{text}");
        }
    }

    #[test]
    fn a_branch_back_closes_a_loop_only_if_the_head_leads_to_it() {
        const RTS: u16 = 0x4E75;
        let bodies: [(&str, &[u16], bool); 8] = [
            ("tst.b (a0)", &[0x4A10], true),
            ("rts; tst.b (a0)", &[RTS, 0x4A10], false),
            ("beq over rts", &[0x6702, RTS], true),
            ("beq out; rts", &[0x6740, RTS], false),
            ("bra out", &[0x6040], false),
            ("bra over rts", &[0x6002, RTS], true),
            ("bsr over rts", &[0x6102, RTS], false),
            ("jmp (a0); rts", &[0x4ED0, RTS], true),
        ];
        for (text, body, expected) in bodies {
            assert_eq!(read_body(leads_to, body), Some(expected), "{text}");
        }
    }
}
