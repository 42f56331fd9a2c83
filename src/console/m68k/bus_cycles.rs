//! The whole CPU as a [`Core`], which gives its bus every cycle.

use super::exception::OddAccess;
use super::size::{BYTE, LONG, WORD};
use super::{Core, FunctionCode, M68k, M68kBus, Outcome, Registers, Space};

impl<B: M68kBus> M68k<B> {
    #[inline(always)]
    pub(super) fn function_code(&self, space: Space) -> FunctionCode {
        FunctionCode(u8::from(self.registers.supervisor) << 2 | space as u8)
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
}

impl<B: M68kBus> Core for M68k<B> {
    type Bus = B;

    #[inline(always)]
    fn registers(&mut self) -> &mut Registers {
        &mut self.registers
    }

    #[inline(always)]
    fn prefetched(&self) -> u16 {
        self.registers.prefetched
    }

    #[inline(always)]
    fn prefetch_address(&self) -> u32 {
        self.registers.prefetch_address
    }

    #[inline(always)]
    fn idle(&mut self, cycles: u32) {
        self.bus.idle(cycles);
    }

    #[inline(always)]
    fn fetch_from(&mut self, address: u32) {
        let code = self.function_code(Space::Program);
        self.registers.prefetched = self.bus.fetch(address, code, self.registers.prefetched);
        self.registers.prefetch_address = address;
    }

    #[inline(always)]
    fn prefetch(&mut self) {
        self.registers.opcode = self.next_word();
    }

    #[inline(always)]
    fn start_jump(&mut self, target: u32, skew: i32) -> Outcome {
        self.require_even(target, Space::Program, false, skew)?;
        self.fetch_from(target);
        Ok(())
    }

    #[inline(always)]
    fn require_even(&mut self, address: u32, space: Space, is_write: bool, skew: i32) -> Outcome {
        if address & 1 == 0 {
            return Ok(());
        }
        let opcode = self.registers.opcode;
        self.odd_access(OddAccess { address, space, is_write, skew, opcode })
    }

    #[inline(always)]
    fn read<const SIZE: u8>(&mut self, address: u32, space: Space, skew: i32) -> Outcome<u32> {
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

    #[inline(always)]
    fn write<const SIZE: u8>(&mut self, address: u32, value: u32, skew: i32) -> Outcome {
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

    #[inline(always)]
    fn write_back<const SIZE: u8>(&mut self, address: u32, value: u32) {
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
    fn on_whole_cpu(&mut self, action: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        action(self)
    }
}
