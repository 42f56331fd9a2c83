//! Addition, subtraction, comparison and logic.

use crate::console::m68k::addressing::mode::{self, DATA, QUICK};
use crate::console::m68k::addressing::{Addressing, high_field, low_field, stride};
use crate::console::m68k::alu::operation::*;
use crate::console::m68k::size::{self, BYTE, LONG};
use crate::console::m68k::{Core, Outcome, Space};

/// Operations on one operand, as const generic arguments.
pub(crate) mod unary {
    pub const NEGATE_EXTENDED: u8 = 0;
    pub const CLEAR: u8 = 1;
    pub const NEGATE: u8 = 2;
    pub const NOT: u8 = 3;
    pub const NEGATE_DECIMAL: u8 = 4;
}

/// The ALU is 16 bits wide. A long operation's second half partly hides behind a memory read.
const fn long_cycles(operation: u8, source: u8) -> u32 {
    if operation == COMPARE || mode::is_memory(source) { 2 } else { 4 }
}

pub(in crate::console::m68k) trait Arithmetic: Addressing {
    /// ADD, SUB, AND, OR and CMP with a data register as the destination.
    #[inline(always)]
    fn combine_into_register<const OPERATION: u8, const SIZE: u8, const SOURCE: u8>(
        &mut self,
        opcode: u16,
    ) -> Outcome {
        let right = self.read_operand::<SIZE, SOURCE>(opcode)?;
        let register = high_field(opcode);
        let left = self.registers().general[register];
        let result = self.registers().flags.compute::<OPERATION, SIZE>(left, right);
        if OPERATION != COMPARE {
            self.registers().merge(register, SIZE, result);
        }
        self.prefetch();
        if SIZE == LONG {
            self.idle(long_cycles(OPERATION, SOURCE));
        }
        Ok(())
    }

    /// The same with a register or a constant as the source: EOR, ADDI, SUBQ and their like.
    #[inline(always)]
    fn combine_into_operand<
        const OPERATION: u8,
        const SIZE: u8,
        const SOURCE: u8,
        const TARGET: u8,
    >(
        &mut self,
        opcode: u16,
    ) -> Outcome {
        let right = self.read_second_operand::<SIZE, SOURCE>(opcode)?;
        let register_cycles = if SIZE == LONG { long_cycles(OPERATION, SOURCE) } else { 0 };
        if OPERATION != COMPARE {
            return self.modify_operand::<SIZE, TARGET>(opcode, register_cycles, |flags, left| {
                flags.compute::<OPERATION, SIZE>(left, right)
            });
        }
        let left = self.read_operand::<SIZE, TARGET>(opcode)?;
        self.registers().flags.compute::<COMPARE, SIZE>(left, right);
        self.prefetch();
        if TARGET == DATA {
            self.idle(register_cycles);
        }
        Ok(())
    }

    /// ADDA, SUBA, CMPA, and ADDQ and SUBQ on an address register. All work on 32 bits.
    #[inline(always)]
    fn combine_into_address<const OPERATION: u8, const SIZE: u8, const SOURCE: u8>(
        &mut self,
        opcode: u16,
    ) -> Outcome {
        let right = size::sign_extend(SIZE, self.read_operand::<SIZE, SOURCE>(opcode)?);
        let register = if SOURCE == QUICK { low_field(opcode) } else { high_field(opcode) };
        let left = *self.address_register(register);
        match OPERATION {
            ADD => *self.address_register(register) = left.wrapping_add(right),
            SUBTRACT => *self.address_register(register) = left.wrapping_sub(right),
            _ => _ = self.registers().flags.compute::<COMPARE, LONG>(left, right),
        }
        self.prefetch();
        self.idle(long_cycles(OPERATION, if SIZE == LONG { SOURCE } else { DATA }));
        Ok(())
    }

    /// ADDX, SUBX, ABCD and SBCD between data registers.
    #[inline(always)]
    fn extend_registers<const OPERATION: u8, const SIZE: u8>(&mut self, opcode: u16) -> Outcome {
        self.combine_into_register::<OPERATION, SIZE, DATA>(opcode)?;
        if matches!(OPERATION, ADD_DECIMAL | SUBTRACT_DECIMAL) {
            self.idle(2);
        }
        Ok(())
    }

    /// CMPM.
    #[inline(always)]
    fn compare_memory<const SIZE: u8>(&mut self, opcode: u16) -> Outcome {
        let source = low_field(opcode);
        let target = high_field(opcode);
        let address = *self.address_register(source);
        // The source steps a word at a time, each step ahead of its read.
        self.step_address_register(source, address.wrapping_add(stride(SIZE, source).min(2)));
        let right = self.read::<SIZE>(address, Space::Data, 2)?;
        *self.address_register(source) = address.wrapping_add(stride(SIZE, source));
        let address = *self.address_register(target);
        let left = self.read::<SIZE>(address, Space::Data, 2)?;
        *self.address_register(target) = address.wrapping_add(stride(SIZE, target));
        self.registers().flags.compute::<COMPARE, SIZE>(left, right);
        self.prefetch();
        Ok(())
    }

    /// NEGX, CLR, NEG, NOT and NBCD. Even CLR reads its operand first.
    #[inline(always)]
    fn change_operand<const KIND: u8, const SIZE: u8, const MODE: u8>(
        &mut self,
        opcode: u16,
    ) -> Outcome {
        let register_cycles = if SIZE == LONG || KIND == unary::NEGATE_DECIMAL { 2 } else { 0 };
        self.modify_operand::<SIZE, MODE>(opcode, register_cycles, |flags, value| match KIND {
            unary::NEGATE_EXTENDED => flags.compute::<SUBTRACT_EXTENDED, SIZE>(0, value),
            unary::CLEAR => flags.compute::<AND, SIZE>(0, value),
            unary::NEGATE => flags.compute::<SUBTRACT, SIZE>(0, value),
            unary::NOT => flags.compute::<EXCLUSIVE_OR, SIZE>(u32::MAX, value),
            _ => flags.compute::<SUBTRACT_DECIMAL, BYTE>(0, value),
        })
    }

    /// TST.
    #[inline(always)]
    fn test<const SIZE: u8, const MODE: u8>(&mut self, opcode: u16) -> Outcome {
        let value = self.read_operand::<SIZE, MODE>(opcode)?;
        self.registers().flags.set_logical(SIZE, value);
        self.prefetch();
        Ok(())
    }

    /// EXT, to `SIZE` from half of it.
    #[inline(always)]
    fn extend_sign<const SIZE: u8>(&mut self, opcode: u16) -> Outcome {
        self.modify_operand::<SIZE, DATA>(opcode, 0, |flags, value| {
            let result = size::sign_extend(SIZE / 2, value);
            flags.set_logical(SIZE, result);
            result
        })
    }
}

impl<C: Core> Arithmetic for C {}
