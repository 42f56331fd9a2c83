//! The bus cycles from which instructions are made: prefetches, operand transfers and jumps.
//!
//! An address error stacks whatever the program counter holds at that step of the microcode. The
//! `skew` arguments give that value, as a distance from the address last prefetched.

use super::exception::OddAccess;
use super::registers::STACK_POINTER;
use super::size::{BYTE, LONG, WORD};
use super::{FunctionCode, M68k, M68kBus, Outcome};

#[derive(Clone, Copy)]
pub(super) enum Space {
    Data = 1,
    Program = 2,
}

impl<B: M68kBus> M68k<B> {
    #[inline(always)]
    pub(super) fn function_code(&self, space: Space) -> FunctionCode {
        FunctionCode(u8::from(self.registers.supervisor) << 2 | space as u8)
    }

    /// Takes the prefetched word, and fetches the one after it.
    #[inline(always)]
    pub(super) fn next_word(&mut self) -> u16 {
        let word = self.registers.prefetched;
        self.fetch_from(self.registers.prefetch_address.wrapping_add(2));
        word
    }

    #[inline(always)]
    pub(super) fn next_long(&mut self) -> u32 {
        u32::from(self.next_word()) << 16 | u32::from(self.next_word())
    }

    /// The fetch that ends an instruction, by making the next one's opcode current.
    #[inline(always)]
    pub(super) fn prefetch(&mut self) {
        self.registers.opcode = self.next_word();
    }

    #[inline(always)]
    pub(super) fn fetch_from(&mut self, address: u32) {
        let code = self.function_code(Space::Program);
        self.registers.prefetched = self.bus.fetch(address, code, self.registers.prefetched);
        self.registers.prefetch_address = address;
    }

    /// The first of the two fetches that refill the queue at a new address.
    #[inline(always)]
    pub(super) fn start_jump(&mut self, target: u32, skew: i32) -> Outcome {
        self.require_even(target, Space::Program, false, skew)?;
        self.fetch_from(target);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn jump(&mut self, target: u32, skew: i32) -> Outcome {
        self.start_jump(target, skew)?;
        self.prefetch();
        Ok(())
    }

    #[inline(always)]
    pub(super) fn require_even(
        &mut self,
        address: u32,
        space: Space,
        is_write: bool,
        skew: i32,
    ) -> Outcome {
        if address & 1 == 0 {
            return Ok(());
        }
        let opcode = self.registers.opcode;
        self.odd_access(OddAccess { address, space, is_write, skew, opcode })
    }

    /// Reads a word whose address is known to be even.
    #[inline(always)]
    pub(super) fn read_word(&mut self, address: u32, space: Space) -> u32 {
        let code = self.function_code(space);
        self.bus.read_word(address, code, self.registers.prefetched).into()
    }

    #[inline(always)]
    pub(super) fn write_word(&mut self, address: u32, value: u32) {
        self.bus.write_word(address, self.function_code(Space::Data), value as u16);
    }

    #[inline(always)]
    pub(super) fn read<const SIZE: u8>(
        &mut self,
        address: u32,
        space: Space,
        skew: i32,
    ) -> Outcome<u32> {
        if SIZE == BYTE {
            let code = self.function_code(space);
            return Ok(self.bus.read_byte(address, code, self.registers.prefetched).into());
        }
        self.require_even(address, space, false, skew)?;
        let first = self.read_word(address, space);
        Ok(match SIZE {
            WORD => first,
            _ => first << 16 | self.read_word(address.wrapping_add(2), space),
        })
    }

    /// Writes an operand, high word first.
    #[inline(always)]
    pub(super) fn write<const SIZE: u8>(&mut self, address: u32, value: u32, skew: i32) -> Outcome {
        if SIZE != BYTE {
            self.require_even(address, Space::Data, true, skew)?;
        }
        if SIZE == LONG {
            self.write_word(address, value >> 16);
            self.write_word(address.wrapping_add(2), value);
        } else {
            self.write_back::<SIZE>(address, value);
        }
        Ok(())
    }

    /// Writes an operand, low word first, to an address that has been checked.
    #[inline(always)]
    pub(super) fn write_back<const SIZE: u8>(&mut self, address: u32, value: u32) {
        match SIZE {
            BYTE => self.bus.write_byte(address, self.function_code(Space::Data), value as u8),
            WORD => self.write_word(address, value),
            _ => {
                self.write_word(address.wrapping_add(2), value);
                self.write_word(address, value >> 16);
            }
        }
    }

    #[inline(always)]
    pub(super) fn push_long(&mut self, value: u32) -> Outcome {
        let address = self.registers.stack_pointer().wrapping_sub(4);
        self.registers.general[STACK_POINTER] = address;
        self.write::<LONG>(address, value, 0)
    }

    #[inline(always)]
    pub(super) fn pop<const SIZE: u8>(&mut self) -> Outcome<u32> {
        let address = self.registers.stack_pointer();
        let value = self.read::<SIZE>(address, Space::Data, 0)?;
        self.registers.general[STACK_POINTER] = address.wrapping_add(SIZE.into());
        Ok(value)
    }
}
