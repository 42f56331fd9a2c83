//! Which instruction last wrote each byte of work RAM.

use crate::console::address::{Address, WORK_RAM_BYTES};
use crate::console::observer::{Event, Step};
use crate::debug::tracker::Events;

/// It is in no snapshot, so it holds only for the bytes written since the last was unpacked.
pub(crate) struct Writers(Box<[Address]>);

/// Stands for the Z80, and for an interrupt's entry.
const NO_INSTRUCTION: Address = Address::new(0);

impl Default for Writers {
    fn default() -> Self {
        Self(vec![NO_INSTRUCTION; WORK_RAM_BYTES].into())
    }
}

impl Writers {
    pub fn of(&self, offset: u16) -> Address {
        self.0[usize::from(offset)]
    }

    #[inline(always)]
    pub(super) fn note(&mut self, step: Step, events: Events) {
        for (_, event) in events {
            let (access, writer) = match (event, step) {
                (Event::Write(access, _), Step::Instruction { pc, .. }) => (access, pc),
                (Event::Write(access, _) | Event::Z80Write(access, _), _) => {
                    (access, NO_INSTRUCTION)
                }
                _ => continue,
            };
            if let Some(first) = access.address.in_work_ram() {
                self.0[usize::from(first)] = writer;
                self.0[usize::from(first | u16::from(access.bytes - 1))] = writer;
            }
        }
    }
}
