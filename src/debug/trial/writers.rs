//! Which instruction last wrote each byte of work RAM, and when.

use crate::console::address::{Address, WORK_RAM_BYTES};
use crate::console::observer::{Event, Step};
use crate::debug::tracker::Events;

/// It is in no snapshot, so it holds only for the bytes written since the last was unpacked.
pub(crate) struct Writers {
    /// Each with the frame.
    of_bytes: Box<[(Address, u32)]>,
    /// It counts the trial's frames, and may wrap.
    pub(super) frame: u32,
}

/// Stands for the Z80, and for an interrupt's entry.
const NO_INSTRUCTION: Address = Address::new(0);

impl Default for Writers {
    fn default() -> Self {
        Self { of_bytes: vec![(NO_INSTRUCTION, 0); WORK_RAM_BYTES].into(), frame: 0 }
    }
}

impl Writers {
    pub fn of(&self, offset: u16) -> Address {
        self.of_bytes[usize::from(offset)].0
    }

    pub fn frames_since_write(&self, offset: u16) -> u32 {
        self.frame.wrapping_sub(self.of_bytes[usize::from(offset)].1)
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
                for offset in [first, first | u16::from(access.bytes - 1)] {
                    self.of_bytes[usize::from(offset)] = (writer, self.frame);
                }
            }
        }
    }
}
