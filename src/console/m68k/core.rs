//! What the common instructions are made of: prefetches, operand transfers and jumps.
//!
//! The whole CPU makes each of these a bus cycle. Another core may take shortcuts, and abort where it
//! has none. The instruction then runs again on the whole CPU, so up to its last call that can fail, a
//! handler changes nothing that it reads, other than through [`Core::step_address_register`].
//!
//! An address error stacks whatever the program counter holds at that step of the microcode. The
//! `skew` arguments give that value, as a distance from the address last prefetched.

use super::registers::STACK_POINTER;
use super::size::LONG;
use super::{M68k, M68kBus, Outcome, Registers};

#[derive(Clone, Copy)]
pub(crate) enum Space {
    Data = 1,
    Program = 2,
}

pub(crate) trait Core {
    type Bus: M68kBus;

    /// Without the prefetch queue, which a core may keep elsewhere.
    fn registers(&mut self) -> &mut Registers;
    fn prefetched(&self) -> u16;
    fn prefetch_address(&self) -> u32;
    fn idle(&mut self, cycles: u32);
    fn fetch_from(&mut self, address: u32);
    /// The fetch that ends an instruction, by making the next one's opcode current.
    fn prefetch(&mut self);
    /// The first of the two fetches that refill the queue at a new address.
    fn start_jump(&mut self, target: u32, skew: i32) -> Outcome;
    fn require_even(&mut self, address: u32, space: Space, is_write: bool, skew: i32) -> Outcome;
    fn read<const SIZE: u8>(&mut self, address: u32, space: Space, skew: i32) -> Outcome<u32>;
    /// Writes an operand, high word first. Unless it was expected, it is the last that is transferred.
    fn write<const SIZE: u8>(&mut self, address: u32, value: u32, skew: i32) -> Outcome;
    /// Writes an operand, low word first, to an address that was expected and has been checked.
    fn write_back<const SIZE: u8>(&mut self, address: u32, value: u32);
    fn on_whole_cpu(&mut self, action: impl FnOnce(&mut M68k<Self::Bus>) -> Outcome) -> Outcome;

    /// A core that would abort at any of these bytes does so here.
    #[inline(always)]
    fn expect_reads(&mut self, _address: u32, _bytes: u32) -> Outcome {
        Ok(())
    }

    /// The same for writes.
    #[inline(always)]
    fn expect_writes(&mut self, _address: u32, _bytes: u32) -> Outcome {
        Ok(())
    }

    /// A change that a core which aborts can take back. An instruction makes at most one.
    #[inline(always)]
    fn step_address_register(&mut self, register: usize, value: u32) {
        self.registers().general[8 + register] = value;
    }

    /// Takes the prefetched word, and fetches the one after it.
    #[inline(always)]
    fn next_word(&mut self) -> u16 {
        let word = self.prefetched();
        self.fetch_from(self.prefetch_address().wrapping_add(2));
        word
    }

    #[inline(always)]
    fn next_long(&mut self) -> u32 {
        u32::from(self.next_word()) << 16 | u32::from(self.next_word())
    }

    #[inline(always)]
    fn jump(&mut self, target: u32, skew: i32) -> Outcome {
        self.start_jump(target, skew)?;
        self.prefetch();
        Ok(())
    }

    #[inline(always)]
    fn push_long(&mut self, value: u32) -> Outcome {
        let address = self.registers().stack_pointer().wrapping_sub(4);
        self.step_address_register(STACK_POINTER - 8, address);
        self.write::<LONG>(address, value, 0)
    }

    #[inline(always)]
    fn pop<const SIZE: u8>(&mut self) -> Outcome<u32> {
        let address = self.registers().stack_pointer();
        let value = self.read::<SIZE>(address, Space::Data, 0)?;
        self.step_address_register(STACK_POINTER - 8, address.wrapping_add(SIZE.into()));
        Ok(value)
    }
}
