//! The few instructions whose operands cross the bus in pieces, or in a cycle of their own kind.

use crate::console::m68k::addressing::mode::{DATA, DISPLACED};
use crate::console::m68k::addressing::{Addressing, high_field, low_field, stride};
use crate::console::m68k::size::{BYTE, LONG, WORD};
use crate::console::m68k::{Core, M68k, M68kBus, Outcome, Space};

impl<B: M68kBus> M68k<B> {
    /// ADDX, SUBX, ABCD and SBCD from -(An) to -(An).
    pub(crate) fn extend_memory<const OPERATION: u8, const SIZE: u8>(
        &mut self,
        opcode: u16,
    ) -> Outcome {
        self.bus.idle(2);
        let (_, right) = self.read_descending::<SIZE>(low_field(opcode))?;
        let (address, left) = self.read_descending::<SIZE>(high_field(opcode))?;
        let result = self.registers.flags.compute::<OPERATION, SIZE>(left, right);
        if SIZE == LONG {
            self.write_word(address.wrapping_add(2), result);
            self.prefetch();
            self.write_word(address, result >> 16);
        } else {
            self.prefetch();
            self.write_back::<SIZE>(address, result);
        }
        Ok(())
    }

    /// Reads -(An), low word first, and returns the address too.
    #[inline(always)]
    fn read_descending<const SIZE: u8>(&mut self, register: usize) -> Outcome<(u32, u32)> {
        let address = self.address_register(register).wrapping_sub(stride(SIZE, register));
        if SIZE != LONG {
            *self.address_register(register) = address;
            return Ok((address, self.read::<SIZE>(address, Space::Data, 2)?));
        }
        let low = self.read::<WORD>(address.wrapping_add(2), Space::Data, 2)?;
        *self.address_register(register) = address;
        Ok((address, self.read_word(address, Space::Data) << 16 | low))
    }

    /// MOVEP, which transfers every other byte, most significant first.
    pub(crate) fn move_peripheral<const SIZE: u8, const TO_MEMORY: bool>(
        &mut self,
        opcode: u16,
    ) -> Outcome {
        let mut address = self.effective_address::<DISPLACED>(low_field(opcode));
        let register = high_field(opcode);
        for shift in (0..SIZE).rev().map(|byte| 8 * byte) {
            let value = self.registers.general[register];
            if TO_MEMORY {
                self.write_back::<BYTE>(address, value >> shift);
            } else {
                let byte = self.read::<BYTE>(address, Space::Data, 0)?;
                self.registers.general[register] = value & !(0xFF << shift) | byte << shift;
            }
            address = address.wrapping_add(2);
        }
        self.prefetch();
        Ok(())
    }

    /// TAS.
    pub(crate) fn test_and_set<const MODE: u8>(&mut self, opcode: u16) -> Outcome {
        let register = low_field(opcode);
        if MODE == DATA {
            self.registers.flags.set_logical(BYTE, self.registers.general[register]);
            self.registers.general[register] |= 0x80;
        } else {
            let (address, value) = self.read_memory_operand::<BYTE, MODE>(register)?;
            self.registers.flags.set_logical(BYTE, value);
            self.bus.idle(2);
            let code = self.function_code(Space::Data);
            self.bus.write_back_test_and_set(address, code, value as u8 | 0x80);
        }
        self.prefetch();
        Ok(())
    }
}
