//! The first time that each instruction reads each value from a single byte.

use crate::console::address::Address;
use crate::console::observer::{Event, Step};
use crate::debug::tracker::Events;

/// They are told apart by a hash of so many bits, so one in some hundreds is missed.
const HASH_BITS: u32 = 18;

#[derive(Clone, Copy)]
pub(crate) struct Lookup {
    pub pc: Address,
    pub address: Address,
    pub value: u8,
}

pub(crate) struct Lookups {
    seen: Box<[u64; (1 << HASH_BITS) / 64]>,
    /// Since they were last taken.
    pub new: Vec<Lookup>,
}

impl Default for Lookups {
    fn default() -> Self {
        Self { seen: Box::new([0; _]), new: Vec::new() }
    }
}

impl Lookups {
    #[inline(always)]
    pub(super) fn note(&mut self, step: Step, events: Events) {
        let Step::Instruction { pc, .. } = step else { return };
        for (_, event) in events {
            if let Event::Read(access) = event
                && access.bytes == 1
            {
                let value = access.value as u8;
                let hash = (pc.get() << 8 | u32::from(value)).wrapping_mul(0x9E37_79B1);
                let slot = (hash >> (32 - HASH_BITS)) as usize;
                if self.seen[slot / 64] >> (slot % 64) & 1 == 0 {
                    self.seen[slot / 64] |= 1 << (slot % 64);
                    self.new.push(Lookup { pc, address: access.address, value });
                }
            }
        }
    }

    pub(super) fn clear(&mut self) {
        self.seen.fill(0);
        self.new.clear();
    }
}
