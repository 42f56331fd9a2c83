//! Branches, jumps, calls and stack frames.

use crate::console::m68k::addressing::mode::*;
use crate::console::m68k::addressing::{Addressing, low_field};
use crate::console::m68k::registers::STACK_POINTER;
use crate::console::m68k::size::{self, BYTE, LONG, WORD};
use crate::console::m68k::{Core, Outcome, Space};

pub(in crate::console::m68k) trait Flow: Addressing {
    /// A branch's displacement is in the opcode's low byte, or in the word after it.
    #[inline(always)]
    fn branch_target<const SIZE: u8>(&self, opcode: u16) -> u32 {
        let displacement = if SIZE == BYTE { opcode } else { self.prefetched() };
        self.prefetch_address().wrapping_add(size::sign_extend(SIZE, displacement.into()))
    }

    /// Bcc and BRA.
    #[inline(always)]
    fn branch<const CONDITION: u8, const SIZE: u8>(&mut self, opcode: u16) -> Outcome {
        if self.registers().flags.satisfy(CONDITION) {
            self.idle(2);
            self.jump(self.branch_target::<SIZE>(opcode), 0)?;
        } else {
            self.idle(4);
            if SIZE == WORD {
                self.next_word();
            }
            self.prefetch();
        }
        Ok(())
    }

    /// BSR.
    #[inline(always)]
    fn branch_to_subroutine<const SIZE: u8>(&mut self, opcode: u16) -> Outcome {
        let target = self.branch_target::<SIZE>(opcode);
        self.idle(2);
        let extension_bytes = if SIZE == WORD { 2 } else { 0 };
        self.push_long(self.prefetch_address().wrapping_add(extension_bytes))?;
        self.jump(target, target.wrapping_sub(self.prefetch_address()) as i32)
    }

    /// DBcc.
    #[inline(always)]
    fn decrement_and_branch<const CONDITION: u8>(&mut self, opcode: u16) -> Outcome {
        self.idle(2);
        if self.registers().flags.satisfy(CONDITION) {
            self.idle(2);
            self.next_word();
        } else {
            // The target is fetched before the counter is looked at, and then perhaps dropped.
            let next = self.prefetch_address().wrapping_add(2);
            self.start_jump(self.branch_target::<WORD>(opcode), 2)?;
            let counter = self.registers().general[low_field(opcode)] as u16;
            self.registers().merge(low_field(opcode), WORD, counter.wrapping_sub(1).into());
            if counter == 0 {
                self.fetch_from(next);
            }
        }
        self.prefetch();
        Ok(())
    }

    /// A jump does not refill the queue behind its last extension word.
    #[inline(always)]
    fn jump_target<const MODE: u8>(&mut self, opcode: u16) -> u32 {
        if MODE == ABSOLUTE_LONG {
            return u32::from(self.next_word()) << 16 | u32::from(self.prefetched());
        }
        self.idle(match MODE {
            INDIRECT => 0,
            INDEXED | PC_INDEXED => 6,
            _ => 2,
        });
        self.peek_address::<MODE>(low_field(opcode))
    }

    /// JMP.
    #[inline(always)]
    fn jump_to<const MODE: u8>(&mut self, opcode: u16) -> Outcome {
        let target = self.jump_target::<MODE>(opcode);
        self.jump(target, if MODE == ABSOLUTE_LONG { -2 } else { 0 })
    }

    /// JSR.
    #[inline(always)]
    fn jump_to_subroutine<const MODE: u8>(&mut self, opcode: u16) -> Outcome {
        let target = self.jump_target::<MODE>(opcode);
        let skew = if MODE == INDIRECT { 0 } else { 2 };
        let return_address = self.prefetch_address().wrapping_add_signed(skew);
        self.start_jump(target, skew)?;
        self.push_long(return_address)?;
        self.prefetch();
        Ok(())
    }

    /// RTS.
    #[inline(always)]
    fn return_from_subroutine(&mut self, _: u16) -> Outcome {
        let target = self.pop::<LONG>()?;
        self.jump(target, 0)
    }

    /// LINK.
    #[inline(always)]
    fn link(&mut self, opcode: u16) -> Outcome {
        let register = low_field(opcode);
        let displacement = size::sign_extend(WORD, self.next_word().into());
        let old_frame = *self.address_register(register);
        self.push_long(old_frame)?;
        let frame = self.registers().stack_pointer();
        *self.address_register(register) = frame;
        self.registers().general[STACK_POINTER] = frame.wrapping_add(displacement);
        self.prefetch();
        Ok(())
    }

    /// UNLK.
    #[inline(always)]
    fn unlink(&mut self, opcode: u16) -> Outcome {
        let register = low_field(opcode);
        let frame = *self.address_register(register);
        let old_frame = self.read::<LONG>(frame, Space::Data, 2)?;
        self.registers().general[STACK_POINTER] = frame.wrapping_add(4);
        *self.address_register(register) = old_frame;
        self.prefetch();
        Ok(())
    }

    /// NOP.
    #[inline(always)]
    fn no_operation(&mut self, _: u16) -> Outcome {
        self.prefetch();
        Ok(())
    }
}

impl<C: Core> Flow for C {}
