//! Finds where a ROM's functions begin and end, without running it.
//!
//! The vectors lead to the first, and calls to more. A linker leaves no room between functions, so
//! whatever reads as code after one is another: that finds those which only a pointer leads to.
//! A function is read again when another turns out to begin within it.

use super::steps::{Step, Words};
use crate::console::address::Address;
use crate::console::m68k::instruction::{Condition, ExtensionWords, Instruction, Operand};
use crate::symbols::flow::vectors;
use crate::symbols::formats::ROM_END;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// Several times what the largest game needs. Past it, what has been read must do.
const MOST_STEPS: usize = 500_000;
const MOST_ROUTINES: usize = 8_000;

pub(super) struct Routine {
    pub start: Address,
    pub end: Address,
    /// In order of address.
    pub steps: Vec<Step>,
}

/// In order of address.
pub(super) fn find(rom: &[u8]) -> Vec<Routine> {
    let rom_end = Address::new(rom.len().min(ROM_END as usize) as u32);
    let mut reader =
        Reader { rom, is_read: vec![false; rom.len() / 2 + 1], steps_left: MOST_STEPS };
    let mut steps = Vec::new();
    let mut found = BTreeMap::<Address, Routine>::new();
    let mut starts = BTreeSet::<Address>::new();
    let mut called: Vec<_> = vectors(rom).map(|(_, handler)| handler).collect();
    let mut unread = BTreeSet::<Address>::new();
    let mut followers = BTreeSet::new();
    while found.len() < MOST_ROUTINES {
        for start in called.drain(..).filter(|it| it.get().is_multiple_of(2) && *it < rom_end) {
            if starts.insert(start) {
                let is_clear = |before| found.get(before).is_some_and(|it| it.end <= start);
                unread.extend(starts.range(..start).next_back().filter(|&it| !is_clear(it)));
                unread.insert(start);
            }
        }
        let start = match unread.pop_first() {
            Some(start) => start,
            None => match followers.pop_first() {
                Some(start) if is_within(&found, start) => continue,
                Some(start) => start,
                None => break,
            },
        };
        let limit = starts.range(start.offset(2)..).next().copied().unwrap_or(rom_end);
        found.remove(&start);
        if let Some(routine) = reader.read(start..limit, &mut steps) {
            starts.insert(start);
            called.extend(routine.steps.iter().filter_map(Step::callee));
            followers.insert(after_padding(rom, routine.end));
            found.insert(start, routine);
        }
    }
    found.into_values().collect()
}

fn is_within(found: &BTreeMap<Address, Routine>, address: Address) -> bool {
    found.range(..=address).next_back().is_some_and(|(_, routine)| address < routine.end)
}

/// An object file's code may be aligned to four bytes.
fn after_padding(rom: &[u8], position: Address) -> Address {
    if (Words { rom, position }).next_word() == 0 { position.offset(2) } else { position }
}

struct Reader<'a> {
    rom: &'a [u8],
    /// For each word, whether an instruction of the routine in hand starts there.
    is_read: Vec<bool>,
    steps_left: usize,
}

impl Reader<'_> {
    /// `steps` is only room to work in.
    fn read(&mut self, room: Range<Address>, steps: &mut Vec<Step>) -> Option<Routine> {
        steps.clear();
        let tables = self.follow_branches(&room, steps);
        for step in steps.iter() {
            self.is_read[step.at.get() as usize / 2] = false;
        }
        steps.sort_unstable_by_key(|step| step.at);
        let end = own_end(steps, &tables?)?.min(room.end);
        let mut steps = steps[..steps.partition_point(|step| step.at < end)].to_vec();
        name_callees(&mut steps, room.start..end);
        Some(Routine { start: room.start, end, steps })
    }

    /// Gives the places of the tables of `switch` statements, or `None` if this is not code.
    fn follow_branches(
        &mut self,
        room: &Range<Address>,
        steps: &mut Vec<Step>,
    ) -> Option<Vec<Range<Address>>> {
        let mut tables = Vec::new();
        let mut pending = vec![room.start];
        while let Some(at) = pending.pop() {
            if !room.contains(&at) || self.is_read[at.get() as usize / 2] {
                continue;
            }
            self.steps_left = self.steps_left.checked_sub(1)?;
            let step = Step::read(self.rom, at)?;
            if step.target.is_some_and(|it| !it.get().is_multiple_of(2)) {
                return None;
            }
            self.is_read[at.get() as usize / 2] = true;
            steps.push(step);
            pending.extend(step.target.filter(|_| step.callee().is_none()));
            match step.instruction {
                Instruction::Jump { target: Operand::PcIndexed } => {
                    tables.push(self.follow_table(step.end(), room, &mut pending));
                }
                Instruction::Jump { .. }
                | Instruction::Branch { condition: Condition::True, .. }
                | Instruction::ReturnFromSubroutine
                | Instruction::ReturnFromException
                | Instruction::ReturnAndRestoreFlags => {}
                // A call that never returns may have padding or data after it.
                _ if step.is_call() && Step::read(self.rom, step.end()).is_none() => {}
                _ => pending.push(step.end()),
            }
        }
        Some(tables)
    }

    /// GCC puts a table of offsets right after the jump, and the first code that follows ends it.
    fn follow_table(
        &mut self,
        table: Address,
        room: &Range<Address>,
        pending: &mut Vec<Address>,
    ) -> Range<Address> {
        let later = pending.iter().copied().filter(|&it| it >= table);
        let mut limit = later.fold(room.end, Address::min);
        let mut words = Words { rom: self.rom, position: table };
        let mut end = table;
        while end < limit && !self.is_read[end.get() as usize / 2] && self.steps_left > 0 {
            let case = table.offset(words.signed_word());
            if !case.get().is_multiple_of(2)
                || !room.contains(&case)
                || (table..=end).contains(&case)
            {
                break;
            }
            if case > table {
                limit = limit.min(case);
            }
            self.steps_left -= 1;
            pending.push(case);
            end = words.position;
        }
        table..end
    }
}

/// A `bra` over code that nothing else here reaches is a tail call, so the function ends there.
fn own_end(steps: &[Step], tables: &[Range<Address>]) -> Option<Address> {
    let mut end = steps.first()?.at;
    let mut furthest_branch = end;
    for step in steps {
        if step.at > end && furthest_branch < end {
            break;
        }
        let is_conditional = matches!(
            step.instruction,
            Instruction::Branch { condition, .. } if *condition != Condition::True
        );
        if is_conditional {
            furthest_branch = furthest_branch.max(step.target?);
        }
        end = step.end();
        if *step.instruction == (Instruction::Jump { target: Operand::PcIndexed }) {
            end = tables.iter().find(|table| table.start == end)?.end;
        }
    }
    Some(end)
}

/// Resolves tail calls by `bra`, and calls through a register that GCC loaded to use it often.
fn name_callees(steps: &mut [Step], own: Range<Address>) {
    let mut held = [None; 16];
    for step in steps {
        match *step.instruction {
            Instruction::Branch { condition: Condition::True, .. } => {
                if let Some(target) = step.target.filter(|it| !own.contains(it)) {
                    step.lead_to(target);
                }
            }
            Instruction::LoadAddress { destination, .. } => {
                held[destination.number()] = step.addresses[0];
            }
            Instruction::Move {
                source,
                destination: Operand::AddressRegister(to) | Operand::DataRegister(to),
                ..
            } => {
                held[to.number()] = match source {
                    Operand::Immediate => step.addresses[0],
                    Operand::AddressRegister(from) | Operand::DataRegister(from) => {
                        held[from.number()]
                    }
                    _ => None,
                };
            }
            Instruction::JumpToSubroutine { target: Operand::Indirect(register) } => {
                let function = held[register.number()].filter(|it| it.in_work_ram().is_none());
                if let Some(function) = function {
                    step.lead_to(function);
                }
            }
            _ => {}
        }
    }
}
