//! The status register, traps and the privileged instructions.

use crate::console::m68k::addressing::{Addressing, high_field, low_field};
use crate::console::m68k::alu;
use crate::console::m68k::size::{LONG, WORD};
use crate::console::m68k::{Activity, Core, M68k, M68kBus, Outcome, Vector};

impl<B: M68kBus> M68k<B> {
    fn load_status(&mut self, status: u16) {
        self.registers.set_status(status);
        self.bus.status_changed();
    }

    /// The mode may have changed, so the queue is fetched again.
    fn replace_status<const WHOLE: bool>(&mut self, value: u32, cycles: u32) {
        if WHOLE {
            self.load_status(value as u16);
        } else {
            self.registers.flags.set_bits(value as u16);
        }
        self.bus.idle(cycles);
        self.fetch_from(self.registers.prefetch_address);
        self.prefetch();
    }

    /// MOVE to SR, or to CCR alone.
    pub(crate) fn move_to_status<const WHOLE: bool, const MODE: u8>(
        &mut self,
        opcode: u16,
    ) -> Outcome {
        if WHOLE {
            self.require_supervisor()?;
        }
        let value = self.read_operand::<WORD, MODE>(opcode)?;
        self.replace_status::<WHOLE>(value, 4);
        Ok(())
    }

    /// ANDI, ORI and EORI to SR, or to CCR alone.
    pub(crate) fn combine_into_status<const WHOLE: bool, const OPERATION: u8>(
        &mut self,
        _: u16,
    ) -> Outcome {
        if WHOLE {
            self.require_supervisor()?;
        }
        let value =
            alu::logical(OPERATION, self.registers.status().into(), self.next_word().into());
        self.replace_status::<WHOLE>(value, 8);
        Ok(())
    }

    /// MOVE from SR.
    pub(crate) fn move_from_status<const MODE: u8>(&mut self, opcode: u16) -> Outcome {
        let status = self.registers.status();
        self.modify_operand::<WORD, MODE>(opcode, 2, |_, _| status.into())
    }

    /// MOVE to and from USP.
    pub(crate) fn move_user_stack_pointer(&mut self, opcode: u16) -> Outcome {
        self.require_supervisor()?;
        if opcode & 8 == 0 {
            self.registers.inactive_stack_pointer = *self.address_register(low_field(opcode));
        } else {
            *self.address_register(low_field(opcode)) = self.registers.inactive_stack_pointer;
        }
        self.prefetch();
        Ok(())
    }

    /// RTE.
    pub(crate) fn return_from_exception(&mut self, _: u16) -> Outcome {
        self.require_supervisor()?;
        let status = self.pop::<WORD>()?;
        let target = self.pop::<LONG>()?;
        self.load_status(status as u16);
        self.jump(target, 0)
    }

    /// RTR.
    pub(crate) fn return_and_restore(&mut self, _: u16) -> Outcome {
        let flags = self.pop::<WORD>()?;
        let target = self.pop::<LONG>()?;
        self.registers.flags.set_bits(flags as u16);
        self.jump(target, 0)
    }

    /// STOP. It fetches nothing: the exception that ends it refills the queue.
    pub(crate) fn stop(&mut self, _: u16) -> Outcome {
        self.require_supervisor()?;
        self.load_status(self.registers.prefetched);
        self.registers.prefetch_address = self.registers.prefetch_address.wrapping_add(4);
        self.registers.activity = Activity::Stopped;
        self.bus.idle(4);
        Ok(())
    }

    /// RESET. No chip of the console listens to the line that it drives.
    pub(crate) fn reset_devices(&mut self, _: u16) -> Outcome {
        self.require_supervisor()?;
        self.bus.idle(128);
        self.prefetch();
        Ok(())
    }

    /// TRAP.
    pub(crate) fn trap(&mut self, opcode: u16) -> Outcome {
        self.bus.idle(4);
        self.raise(Vector::trap(opcode as u8 & 15), self.registers.prefetch_address)
    }

    /// TRAPV. When it traps, its prefetch is already made in supervisor mode.
    pub(crate) fn trap_on_overflow(&mut self, _: u16) -> Outcome {
        if !self.registers.flags.overflow {
            self.prefetch();
            return Ok(());
        }
        let was_supervisor = self.registers.supervisor;
        self.registers.set_supervisor(true);
        self.prefetch();
        self.registers.set_supervisor(was_supervisor);
        self.raise(Vector::OVERFLOW, self.registers.pc())
    }

    /// CHK.
    pub(crate) fn check_bounds<const MODE: u8>(&mut self, opcode: u16) -> Outcome {
        let bound = self.read_operand::<WORD, MODE>(opcode)? as i16;
        let value = self.registers.general[high_field(opcode)];
        self.registers.flags.set_logical(WORD, value);
        let value = value as i16;
        // The first test branches on the subtraction's N or V, the second on the value's sign.
        if value > bound || bound.wrapping_sub(value) < 0 {
            self.bus.idle(8);
        } else if value < 0 {
            self.bus.idle(10);
        } else {
            self.bus.idle(6);
            self.prefetch();
            return Ok(());
        }
        self.raise(Vector::OUT_OF_BOUNDS, self.registers.prefetch_address)
    }

    /// Every opcode that is no instruction.
    pub(crate) fn illegal(&mut self, opcode: u16) -> Outcome {
        self.refuse_instruction(match opcode >> 12 {
            0xA => Vector::LINE_A,
            0xF => Vector::LINE_F,
            _ => Vector::ILLEGAL_INSTRUCTION,
        })
    }
}
