//! The stack running into data.
//!
//! With symbols, that is the stack pointer descending into the last variable below it. Without, and
//! for a heap, it shows when the program reads back data that the stack has since overwritten.

use super::{Rule, Scene, Site};
use crate::console::Console;
use crate::console::address::Address;
use crate::console::observer::Event;
use crate::debug::tracker::Events;
use crate::symbols::Symbols;

/// What last wrote a word of RAM.
#[derive(Clone)]
enum Owner {
    Nobody,
    Data,
    /// A push, over data.
    Stack {
        site: Site,
        by_supervisor: bool,
    },
}

pub(super) struct StackCheck {
    /// The offset in RAM just past the variables below the first stack.
    data_end: u32,
    /// The stack pointer's offset after the last step, and its mode.
    last: (u32, bool),
    /// Otherwise it is a task's, within a variable.
    lies_above_data: bool,
    owners: Box<[Owner; 0x8000]>,
    /// Whether any word has an owner, so that a game which restarts over and over is not slow.
    has_data: bool,
}

/// An empty stack may start just past RAM's end.
fn offset_of(pointer: u32) -> u32 {
    (pointer.wrapping_sub(1) & 0xFFFF) + 1
}

fn stack_of(console: &Console) -> (u32, bool) {
    (offset_of(console.registers().stack_pointer()), console.registers().is_supervisor())
}

/// MOVEA, or LEA from anywhere but the stack, with A7 as its destination.
pub(super) fn loads_stack_pointer(opcode: u16) -> bool {
    opcode & 0xEFC0 == 0x2E40 || opcode & 0xFFC0 == 0x4FC0 && opcode != 0x4FEF
}

/// Whether the 68000 throws away what it read in a bus cycle. CLR, Scc and MOVE from SR read their
/// operand before they write it, and MOVEM reads a word beyond its last register.
fn discards_read(opcode: u16, later_events: Events) -> bool {
    let only_writes =
        opcode & 0xFF00 == 0x4200 || opcode & 0xF0C0 == 0x50C0 || opcode & 0xFFC0 == 0x40C0;
    let is_last = !later_events.iter().any(|(_, event)| matches!(event, Event::Read(_)));
    only_writes || opcode & 0xFF80 == 0x4C80 && is_last
}

impl StackCheck {
    pub fn new(console: &Console, symbols: &Symbols, first_stack: Option<u32>) -> Self {
        let top = first_stack.map_or(0, offset_of);
        let data_end = symbols
            .variables()
            .iter()
            .filter(|variable| !variable.name.to_lowercase().contains("stack"))
            .filter_map(|variable| {
                Some(u32::from(variable.address.in_work_ram()?).saturating_add(variable.size))
            })
            .filter(|&end| end < top)
            .max();
        let owners = vec![Owner::Nobody; 0x8000]
            .try_into()
            .unwrap_or_else(|_| unreachable!("the length is the array's"));
        Self {
            data_end: data_end.unwrap_or(0),
            last: stack_of(console),
            lies_above_data: true,
            owners,
            has_data: false,
        }
    }

    /// After a restart, what RAM holds is left over from the last run.
    #[cold]
    pub fn forget_data(&mut self, console: &Console) {
        if std::mem::take(&mut self.has_data) {
            self.owners.fill(Owner::Nobody);
        }
        (self.last, self.lies_above_data) = (stack_of(console), true);
    }

    #[inline(always)]
    pub fn stepped(&mut self, opcode: Option<u16>, events: Events, scene: &mut Scene) {
        let (now, by_supervisor) = stack_of(scene.console);
        let (before, was_supervisor) = std::mem::replace(&mut self.last, (now, by_supervisor));
        let is_another = by_supervisor != was_supervisor || opcode.is_some_and(loads_stack_pointer);
        if is_another {
            self.lies_above_data = now > self.data_end;
        }
        let has_grown = now < before && !is_another;
        if has_grown && self.lies_above_data && now < self.data_end && before >= self.data_end {
            let name = scene.name(Address::new(0xFF_0000 + self.data_end - 1));
            scene.report(Rule::STACK_OVERFLOW, || format!("the stack has grown down into {name}"));
        }
        for (number, (_, event)) in events.iter().enumerate() {
            let (Event::Read(access) | Event::Write(access, _)) = *event else { continue };
            let Some(offset) = access.address.in_work_ram().map(u32::from) else { continue };
            let owner = &mut self.owners[offset as usize / 2];
            match (event, &*owner) {
                (Event::Write(..), _) if offset < now => {
                    (*owner, self.has_data) = (Owner::Data, true)
                }
                (Event::Write(..), Owner::Data) if has_grown && offset < before => {
                    *owner = Owner::Stack { site: scene.site(), by_supervisor };
                }
                (Event::Read(_), Owner::Stack { site, by_supervisor: mode })
                    if *mode == by_supervisor
                        && offset < now.min(before)
                        && offset >= self.data_end
                        && !opcode.is_some_and(|it| discards_read(it, &events[number + 1..])) =>
                {
                    let (name, reader) = (scene.name(access.address), scene.pc);
                    scene.report_at(Rule::STACK_OVERFLOW, Some(site.clone()), || {
                        format!("the stack overwrote {name}, which {reader} then read")
                    });
                    *owner = Owner::Nobody;
                }
                _ => {}
            }
        }
    }
}
