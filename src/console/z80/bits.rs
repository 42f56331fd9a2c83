//! The instructions behind the CB prefix: shifts, and testing, clearing and setting a bit.

use super::arithmetic::{CARRY, HALF_CARRY, UNDOCUMENTED, logic_flags};
use super::operands::{HL, MEMORY};
use super::{Z80, Z80Bus};

impl Z80 {
    #[inline(always)]
    pub(super) fn execute_indexed_bit_instruction<const POINTER: u8, B: Z80Bus>(
        &mut self,
        bus: &mut B,
    ) {
        // The displacement comes first, and the opcode is read like an operand: R stands still.
        let address = self.memory_operand::<POINTER, B>(bus, 0);
        let opcode = self.immediate(bus);
        bus.idle(2);
        self.change_bits_in_memory(bus, opcode, address);
    }

    #[inline(always)]
    pub(super) fn execute_bit_instruction<B: Z80Bus>(&mut self, bus: &mut B, opcode: u8) {
        if opcode & 7 == MEMORY {
            return self.change_bits_in_memory(bus, opcode, self.hl);
        }
        let value = self.register::<HL>(opcode);
        if let Some(result) = self.change_bits(opcode, value, value) {
            self.set_register::<HL>(opcode, result);
        }
    }

    /// An indexed form also copies its result to the register that the opcode names.
    #[inline(always)]
    fn change_bits_in_memory<B: Z80Bus>(&mut self, bus: &mut B, opcode: u8, address: u16) {
        let value = bus.read(address);
        bus.idle(1);
        if let Some(result) = self.change_bits(opcode, value, (self.wz >> 8) as u8) {
            bus.write(address, result);
            if opcode & 7 != MEMORY {
                self.set_register::<HL>(opcode, result);
            }
        }
    }

    /// BIT has no result, and takes its undocumented flags from `leaked`.
    #[inline(always)]
    fn change_bits(&mut self, opcode: u8, value: u8, leaked: u8) -> Option<u8> {
        let mask = 1 << (opcode >> 3 & 7);
        match opcode >> 6 {
            0 => Some(self.shift(opcode >> 3, value)),
            1 => {
                let tested = logic_flags(value & mask) & !UNDOCUMENTED;
                self.set_flags(self.f & CARRY | HALF_CARRY | tested | leaked & UNDOCUMENTED);
                None
            }
            2 => Some(value & !mask),
            _ => Some(value | mask),
        }
    }
}
