//! Moves of data and of addresses.

use crate::console::bit_set::set_bits;
use crate::console::m68k::addressing::mode::{self, *};
use crate::console::m68k::addressing::{Addressing, high_field, low_field, space_of, stride};
use crate::console::m68k::exception::OddAccess;
use crate::console::m68k::size::{self, BYTE, LONG, WORD};
use crate::console::m68k::{Core, Outcome, Space};

pub(in crate::console::m68k) trait Moves: Addressing {
    /// MOVE and MOVEA.
    #[inline(always)]
    fn move_operand<const SIZE: u8, const SOURCE: u8, const TARGET: u8>(
        &mut self,
        opcode: u16,
    ) -> Outcome {
        let value = self.read_operand::<SIZE, SOURCE>(opcode)?;
        let register = high_field(opcode);
        match TARGET {
            DATA => {
                self.registers().merge(register, SIZE, value);
                self.registers().flags.set_logical(SIZE, value);
            }
            ADDRESS => *self.address_register(register) = size::sign_extend(SIZE, value),
            PREDECREMENT => return self.move_descending::<SIZE>(opcode, value),
            // After a read from memory, the write comes before the last address word is replaced.
            ABSOLUTE_LONG if mode::is_memory(SOURCE) => {
                let address = u32::from(self.next_word()) << 16 | u32::from(self.prefetched());
                self.store::<SIZE, SOURCE, TARGET>(address, value)?;
                self.next_word();
            }
            _ => {
                let address = self.effective_address::<TARGET>(register);
                self.store::<SIZE, SOURCE, TARGET>(address, value)?;
                if TARGET == POSTINCREMENT {
                    *self.address_register(register) = address.wrapping_add(stride(SIZE, register));
                }
            }
        }
        self.prefetch();
        Ok(())
    }

    #[inline(always)]
    fn store<const SIZE: u8, const SOURCE: u8, const TARGET: u8>(
        &mut self,
        address: u32,
        value: u32,
    ) -> Outcome {
        // A long's flags are made a word at a time, and an address error shows how far they got.
        let flags = &mut self.registers().flags;
        if SIZE != BYTE && address & 1 != 0 {
            match (SIZE, mode::is_memory(SOURCE), TARGET) {
                (LONG, false, INDIRECT | POSTINCREMENT) => {}
                (LONG, false, DISPLACED | INDEXED) => flags.set_result(LONG, value),
                (LONG, true, INDIRECT | POSTINCREMENT | ABSOLUTE_LONG) => {
                    flags.set_logical(WORD, value)
                }
                _ => flags.set_logical(SIZE, value),
            }
        }
        let skew = if matches!(TARGET, INDIRECT | POSTINCREMENT) { 2 } else { 0 };
        self.write::<SIZE>(address, value, skew)?;
        self.registers().flags.set_logical(SIZE, value);
        Ok(())
    }

    /// A move to -(An) prefetches first, and writes the low word first.
    #[inline(always)]
    fn move_descending<const SIZE: u8>(&mut self, opcode: u16, value: u32) -> Outcome {
        let register = high_field(opcode);
        let address = self.address_register(register).wrapping_sub(stride(SIZE, register));
        self.registers().flags.set_logical(SIZE, value);
        self.prefetch();
        self.expect_writes(address, SIZE.into())?;
        if SIZE == LONG && address & 1 != 0 {
            let address = address.wrapping_add(2);
            let access = OddAccess { address, space: Space::Data, is_write: true, skew: 0, opcode };
            self.on_whole_cpu(|cpu| cpu.odd_access(access))?;
        }
        *self.address_register(register) = address;
        if SIZE == WORD {
            self.require_even(address, Space::Data, true, 0)?;
        }
        self.write_back::<SIZE>(address, value);
        Ok(())
    }

    /// MOVEQ.
    #[inline(always)]
    fn move_quick(&mut self, opcode: u16) -> Outcome {
        let value = size::sign_extend(BYTE, opcode.into());
        self.registers().general[high_field(opcode)] = value;
        self.registers().flags.set_logical(LONG, value);
        self.prefetch();
        Ok(())
    }

    /// MOVEM from registers.
    #[inline(always)]
    fn store_multiple<const SIZE: u8, const MODE: u8>(&mut self, opcode: u16) -> Outcome {
        let list = self.next_word();
        let mut address = self.effective_address::<MODE>(low_field(opcode));
        let bytes = list.count_ones() * u32::from(SIZE);
        let lowest = if MODE == PREDECREMENT { address.wrapping_sub(bytes) } else { address };
        self.expect_writes(lowest, bytes)?;
        for number in numbers_in(list) {
            if MODE == PREDECREMENT {
                self.require_even(address.wrapping_sub(2), Space::Data, true, 2)?;
                address = address.wrapping_sub(SIZE.into());
                let value = self.registers().general[15 - number];
                self.write_back::<SIZE>(address, value);
            } else {
                let value = self.registers().general[number];
                self.write::<SIZE>(address, value, 2)?;
                address = address.wrapping_add(SIZE.into());
            }
        }
        if MODE == PREDECREMENT {
            *self.address_register(low_field(opcode)) = address;
        }
        self.prefetch();
        Ok(())
    }

    /// MOVEM to registers. It reads one word more than it needs.
    #[inline(always)]
    fn load_multiple<const SIZE: u8, const MODE: u8>(&mut self, opcode: u16) -> Outcome {
        let list = self.next_word();
        let mut address = self.effective_address::<MODE>(low_field(opcode));
        self.expect_reads(address, list.count_ones() * u32::from(SIZE) + 2)?;
        for number in numbers_in(list) {
            let value = self.read::<SIZE>(address, space_of(MODE), 2)?;
            self.registers().general[number] = size::sign_extend(SIZE, value);
            address = address.wrapping_add(SIZE.into());
        }
        self.read::<WORD>(address, space_of(MODE), 2)?;
        if MODE == POSTINCREMENT {
            *self.address_register(low_field(opcode)) = address;
        }
        self.prefetch();
        Ok(())
    }

    /// EXG. The const arguments are 0 for a data register and 8 for an address register.
    #[inline(always)]
    fn exchange<const HIGH_BANK: usize, const LOW_BANK: usize>(&mut self, opcode: u16) -> Outcome {
        self.registers().general.swap(HIGH_BANK + high_field(opcode), LOW_BANK + low_field(opcode));
        self.prefetch();
        self.idle(2);
        Ok(())
    }

    #[inline(always)]
    fn address_as_value<const MODE: u8>(&mut self, opcode: u16) -> u32 {
        let address = self.effective_address::<MODE>(low_field(opcode));
        if matches!(MODE, INDEXED | PC_INDEXED) {
            self.idle(2);
        }
        address
    }

    /// LEA.
    #[inline(always)]
    fn load_address<const MODE: u8>(&mut self, opcode: u16) -> Outcome {
        *self.address_register(high_field(opcode)) = self.address_as_value::<MODE>(opcode);
        self.prefetch();
        Ok(())
    }

    /// PEA.
    #[inline(always)]
    fn push_address<const MODE: u8>(&mut self, opcode: u16) -> Outcome {
        let address = self.address_as_value::<MODE>(opcode);
        if matches!(MODE, ABSOLUTE_WORD | ABSOLUTE_LONG) {
            self.push_long(address)?;
            self.prefetch();
            Ok(())
        } else {
            self.prefetch();
            self.push_long(address)
        }
    }
}

impl<C: Core> Moves for C {}

/// The mask spares each register a bounds check.
#[inline(always)]
fn numbers_in(list: u16) -> impl Iterator<Item = usize> {
    set_bits(list.into()).map(|number| number & 15)
}
