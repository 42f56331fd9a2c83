//! The twelve addressing modes.

use super::registers::STACK_POINTER;
use super::size::{self, BYTE, LONG, WORD};
use super::{Core, Outcome, Space};

/// Addressing modes, as const generic arguments.
pub(super) mod mode {
    pub const DATA: u8 = 0;
    pub const ADDRESS: u8 = 1;
    pub const INDIRECT: u8 = 2;
    pub const POSTINCREMENT: u8 = 3;
    pub const PREDECREMENT: u8 = 4;
    pub const DISPLACED: u8 = 5;
    pub const INDEXED: u8 = 6;
    pub const ABSOLUTE_WORD: u8 = 7;
    pub const ABSOLUTE_LONG: u8 = 8;
    pub const PC_DISPLACED: u8 = 9;
    pub const PC_INDEXED: u8 = 10;
    pub const IMMEDIATE: u8 = 11;
    /// The 1 to 8 in the opcode of ADDQ, SUBQ and the shifts. No mode field selects it.
    pub const QUICK: u8 = 15;

    /// Mode 7 spends its register field on choosing among the modes that need no register.
    pub const fn from_fields(mode: u16, register: u16) -> u8 {
        (if mode & 7 < 7 { mode & 7 } else { 7 + (register & 7) }) as u8
    }

    pub const fn is_memory(mode: u8) -> bool {
        mode >= INDIRECT && mode <= PC_INDEXED
    }
}
use mode::*;

/// The register field in bits 0 to 2.
#[inline(always)]
pub(super) fn low_field(opcode: u16) -> usize {
    usize::from(opcode & 7)
}

/// The register field in bits 9 to 11.
#[inline(always)]
pub(super) fn high_field(opcode: u16) -> usize {
    usize::from(opcode >> 9 & 7)
}

#[inline(always)]
pub(super) fn quick_value(opcode: u16) -> u32 {
    u32::from((opcode >> 9).wrapping_sub(1) & 7) + 1
}

/// How far (An)+ and -(An) move. The stack pointer stays even.
#[inline(always)]
pub(super) fn stride(size: u8, register: usize) -> u32 {
    if size == BYTE && register + 8 == STACK_POINTER { 2 } else { size.into() }
}

pub(super) const fn space_of(mode: u8) -> Space {
    if matches!(mode, PC_DISPLACED | PC_INDEXED) { Space::Program } else { Space::Data }
}

pub(super) trait Addressing: Core {
    #[inline(always)]
    fn address_register(&mut self, register: usize) -> &mut u32 {
        &mut self.registers().general[8 + register]
    }

    /// The address that a mode names when its last extension word is the prefetched one.
    /// Takes no time, and changes no register.
    #[inline(always)]
    fn peek_address<const MODE: u8>(&mut self, register: usize) -> u32 {
        let extension = self.prefetched();
        let base = match MODE {
            ABSOLUTE_WORD => 0,
            PC_DISPLACED | PC_INDEXED => self.prefetch_address(),
            _ => *self.address_register(register),
        };
        match MODE {
            INDEXED | PC_INDEXED => {
                let index = self.registers().general[usize::from(extension >> 12)];
                let is_long = extension & 0x800 != 0;
                base.wrapping_add(if is_long { index } else { size::sign_extend(WORD, index) })
                    .wrapping_add(size::sign_extend(BYTE, extension.into()))
            }
            DISPLACED | PC_DISPLACED | ABSOLUTE_WORD => {
                base.wrapping_add(size::sign_extend(WORD, extension.into()))
            }
            _ => base,
        }
    }

    /// Works out a memory mode's address, taking its extension words. For (An)+ and -(An) that is
    /// the register as it stands, since instructions differ in when they step it.
    #[inline(always)]
    fn effective_address<const MODE: u8>(&mut self, register: usize) -> u32 {
        if MODE == ABSOLUTE_LONG {
            return self.next_long();
        }
        if matches!(MODE, INDEXED | PC_INDEXED) {
            self.idle(2);
        }
        let address = self.peek_address::<MODE>(register);
        if MODE >= DISPLACED {
            self.next_word();
        }
        address
    }

    /// Reads a memory operand, and returns its address too.
    #[inline(always)]
    fn read_memory_operand<const SIZE: u8, const MODE: u8>(
        &mut self,
        register: usize,
    ) -> Outcome<(u32, u32)> {
        let mut address = self.effective_address::<MODE>(register);
        let stride = stride(SIZE, register);
        if MODE == PREDECREMENT {
            self.idle(2);
            address = address.wrapping_sub(stride);
            self.step_address_register(register, address);
        }
        // A long operand steps the register only between its two reads, after any address error.
        if MODE == POSTINCREMENT && SIZE != LONG {
            self.step_address_register(register, address.wrapping_add(stride));
        }
        let skew = match MODE {
            PREDECREMENT if SIZE != LONG => 2,
            DISPLACED | INDEXED | PC_DISPLACED | PC_INDEXED => -2,
            _ => 0,
        };
        let value = self.read::<SIZE>(address, space_of(MODE), skew)?;
        if MODE == POSTINCREMENT && SIZE == LONG {
            self.step_address_register(register, address.wrapping_add(stride));
        }
        Ok((address, value))
    }

    /// Reads the operand that the opcode's low six bits name.
    #[inline(always)]
    fn read_operand<const SIZE: u8, const MODE: u8>(&mut self, opcode: u16) -> Outcome<u32> {
        let register = low_field(opcode);
        let value = match MODE {
            DATA => self.registers().general[register],
            ADDRESS => *self.address_register(register),
            IMMEDIATE if SIZE == LONG => self.next_long(),
            IMMEDIATE => self.next_word().into(),
            QUICK => quick_value(opcode),
            _ => self.read_memory_operand::<SIZE, MODE>(register)?.1,
        };
        Ok(value & size::mask(SIZE))
    }

    /// Reads the operand beside the one in the low six bits: a constant, or the data register in
    /// bits 9 to 11.
    #[inline(always)]
    fn read_second_operand<const SIZE: u8, const MODE: u8>(&mut self, opcode: u16) -> Outcome<u32> {
        self.read_operand::<SIZE, MODE>(if MODE == DATA { opcode >> 9 } else { opcode })
    }

    /// Replaces an operand by `change` of it, and ends the instruction. The prefetch comes before
    /// the write; a data register costs `register_cycles` after it.
    #[inline(always)]
    fn modify_operand<const SIZE: u8, const MODE: u8>(
        &mut self,
        opcode: u16,
        register_cycles: u32,
        change: impl FnOnce(&mut super::registers::Flags, u32) -> u32,
    ) -> Outcome {
        let register = low_field(opcode);
        if MODE == DATA {
            let old = self.registers().general[register] & size::mask(SIZE);
            let new = change(&mut self.registers().flags, old);
            self.registers().merge(register, SIZE, new);
            self.prefetch();
            self.idle(register_cycles);
        } else {
            let (address, old) = self.read_memory_operand::<SIZE, MODE>(register)?;
            self.expect_writes(address, SIZE.into())?;
            let new = change(&mut self.registers().flags, old);
            self.prefetch();
            self.write_back::<SIZE>(address, new);
        }
        Ok(())
    }
}

impl<C: Core> Addressing for C {}
