//! A set of instructions, by their addresses, that is quick to add to, to list and to empty.

use crate::console::address::{Address, WORK_RAM_BYTES};

const CARTRIDGE_BYTES: u32 = 0x40_0000;
/// One for each word of the cartridge, and then of work RAM.
pub(crate) const CODE_SLOTS: usize = (CARTRIDGE_BYTES as usize + WORK_RAM_BYTES) / 2;

#[inline(always)]
pub(crate) fn slot_of(address: Address) -> usize {
    let in_ram = address.in_work_ram().map(|offset| CARTRIDGE_BYTES + u32::from(offset));
    in_ram.unwrap_or(address.get() % CARTRIDGE_BYTES) as usize / 2
}

#[derive(Clone)]
pub(crate) struct InstructionSet {
    bits: Box<[u64]>,
    in_order: Vec<Address>,
}

impl Default for InstructionSet {
    fn default() -> Self {
        Self { bits: vec![0; CODE_SLOTS / 64].into(), in_order: Vec::new() }
    }
}

impl InstructionSet {
    #[inline(always)]
    pub fn contains(&self, pc: Address) -> bool {
        let slot = slot_of(pc);
        self.bits[slot / 64] >> (slot % 64) & 1 != 0
    }

    /// Returns whether it is new.
    #[inline(always)]
    pub fn insert(&mut self, pc: Address) -> bool {
        let is_new = !self.contains(pc);
        if is_new {
            self.insert_new(pc);
        }
        is_new
    }

    #[inline(never)]
    fn insert_new(&mut self, pc: Address) {
        let slot = slot_of(pc);
        self.bits[slot / 64] |= 1 << (slot % 64);
        self.in_order.push(pc);
    }

    pub fn insert_all(&mut self, all: &[Address]) {
        for &pc in all {
            self.insert(pc);
        }
    }

    /// In the order in which they were added.
    pub fn all(&self) -> &[Address] {
        &self.in_order
    }

    pub fn clear(&mut self) {
        self.in_order.drain(..).for_each(|pc| self.bits[slot_of(pc) / 64] = 0);
    }
}
