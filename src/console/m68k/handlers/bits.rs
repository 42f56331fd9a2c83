//! Shifts, rotations and single-bit operations.

use crate::console::m68k::addressing::Addressing;
use crate::console::m68k::addressing::mode::{self, DATA};
use crate::console::m68k::size::{BYTE, LONG, WORD};
use crate::console::m68k::{Core, Outcome};

/// Single-bit operations, numbered as opcodes do.
pub(crate) mod bit_operation {
    pub const TEST: u8 = 0;
    pub const CHANGE: u8 = 1;
    pub const CLEAR: u8 = 2;
    pub const SET: u8 = 3;
}

pub(in crate::console::m68k) trait Bits: Addressing {
    #[inline(always)]
    fn shift_register<const KIND: u8, const SIZE: u8, const COUNT: u8>(
        &mut self,
        opcode: u16,
    ) -> Outcome {
        let count = self.read_second_operand::<BYTE, COUNT>(opcode)? & 63;
        let cycles = 2 * count + if SIZE == LONG { 4 } else { 2 };
        self.modify_operand::<SIZE, DATA>(opcode, cycles, |flags, value| {
            flags.shift::<KIND, SIZE>(value, count)
        })
    }

    #[inline(always)]
    fn shift_memory<const KIND: u8, const MODE: u8>(&mut self, opcode: u16) -> Outcome {
        self.modify_operand::<WORD, MODE>(opcode, 0, |flags, value| {
            flags.shift::<KIND, WORD>(value, 1)
        })
    }

    /// SWAP.
    #[inline(always)]
    fn swap_halves(&mut self, opcode: u16) -> Outcome {
        self.modify_operand::<LONG, DATA>(opcode, 0, |flags, value| {
            flags.set_logical(LONG, value.rotate_left(16));
            value.rotate_left(16)
        })
    }

    /// BTST, BCHG, BCLR and BSET: on all of a data register, or on a byte.
    #[inline(always)]
    fn single_bit<const KIND: u8, const SIZE: u8, const NUMBER: u8, const MODE: u8>(
        &mut self,
        opcode: u16,
    ) -> Outcome {
        let number = self.read_second_operand::<BYTE, NUMBER>(opcode)? % (8 * u32::from(SIZE));
        let bit = 1 << number;
        if KIND == bit_operation::TEST {
            let value = self.read_operand::<SIZE, MODE>(opcode)?;
            let flags = &mut self.registers().flags;
            flags.set_negative_and_zero(flags.negative(), value & bit == 0);
            self.prefetch();
            self.idle(if mode::is_memory(MODE) { 0 } else { 2 });
            return Ok(());
        }
        let cycles = if KIND == bit_operation::CLEAR { 4 } else { 2 } + number / 16 * 2;
        self.modify_operand::<SIZE, MODE>(opcode, cycles, |flags, value| {
            flags.set_negative_and_zero(flags.negative(), value & bit == 0);
            match KIND {
                bit_operation::CHANGE => value ^ bit,
                bit_operation::CLEAR => value & !bit,
                _ => value | bit,
            }
        })
    }

    /// Scc.
    #[inline(always)]
    fn set_if<const MODE: u8>(&mut self, opcode: u16) -> Outcome {
        let holds = self.registers().flags.satisfy((opcode >> 8) as u8 & 15);
        let (value, cycles) = if holds { (0xFF, 2) } else { (0, 0) };
        self.modify_operand::<BYTE, MODE>(opcode, cycles, |_, _| value)
    }
}

impl<C: Core> Bits for C {}
