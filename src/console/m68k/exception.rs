//! Exception processing: reset, traps, interrupts, tracing and address errors.

use serde::{Deserialize, Serialize};

use super::registers::{Activity, STACK_POINTER};
use super::{Aborted, Core, Decoder, M68k, M68kBus, Outcome, Space};

/// An entry of the vector table, by number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Vector(pub u8);

impl Vector {
    pub const ADDRESS_ERROR: Self = Self(3);
    pub const ILLEGAL_INSTRUCTION: Self = Self(4);
    pub const DIVISION_BY_ZERO: Self = Self(5);
    pub const OUT_OF_BOUNDS: Self = Self(6);
    pub const OVERFLOW: Self = Self(7);
    pub const PRIVILEGE_VIOLATION: Self = Self(8);
    pub const TRACE: Self = Self(9);
    pub const LINE_A: Self = Self(10);
    pub const LINE_F: Self = Self(11);

    pub const fn interrupt(level: u8) -> Self {
        Self(24 + level)
    }

    pub const fn trap(number: u8) -> Self {
        Self(32 + number)
    }

    /// The name of an exception that a game does not raise on purpose.
    pub(crate) fn fault_name(self) -> Option<&'static str> {
        match self {
            Self::ADDRESS_ERROR => Some("address error"),
            Self::ILLEGAL_INSTRUCTION | Self::LINE_F => Some("illegal instruction"),
            Self::DIVISION_BY_ZERO => Some("division by zero"),
            Self::PRIVILEGE_VIOLATION => Some("privilege violation"),
            _ => None,
        }
    }
}

pub(super) struct OddAccess {
    pub address: u32,
    pub space: Space,
    pub is_write: bool,
    pub skew: i32,
    pub opcode: u16,
}

impl<B: M68kBus> M68k<B> {
    /// Loads the stack pointer and the program counter from the first two vectors.
    pub fn reset(&mut self) {
        self.enter_supervisor_mode();
        self.registers.interrupt_mask = 7;
        self.registers.trace_due = false;
        self.bus.idle(14);
        self.registers.general[STACK_POINTER] = self.read_vector(Vector(0));
        self.enter_handler_or_halt(Vector(1));
    }

    /// Runs one instruction with the trace bit set, and then the trace exception.
    pub fn execute_traced(&mut self, decoder: &Decoder<B>) {
        self.registers.trace_due = true;
        self.execute(decoder);
        if std::mem::take(&mut self.registers.trace_due) {
            self.bus.idle(4);
            let _ = self.raise(Vector::TRACE, self.registers.pc());
        }
    }

    pub fn take_interrupt(&mut self, level: u8) {
        let _ = self.process_interrupt(level);
    }

    fn process_interrupt(&mut self, level: u8) -> Outcome {
        let vector = Vector::interrupt(level);
        let pc = self.registers.pc();
        self.bus.exception_started(vector);
        let status = self.enter_supervisor_mode();
        self.registers.interrupt_mask = level;
        self.bus.idle(6);
        let frame = self.start_frame(pc)?;
        self.bus.acknowledge_interrupt();
        self.bus.idle(4);
        self.finish_frame(frame, status, pc);
        self.enter_handler(vector)
    }

    /// An exception that an instruction raises in the course of its work.
    #[cold]
    pub(super) fn raise(&mut self, vector: Vector, return_address: u32) -> Outcome {
        self.bus.exception_started(vector);
        let status = self.enter_supervisor_mode();
        let frame = self.start_frame(return_address)?;
        self.finish_frame(frame, status, return_address);
        self.enter_handler(vector)
    }

    /// An exception in place of the instruction, which is not traced and is the return address.
    #[cold]
    pub(super) fn refuse_instruction(&mut self, vector: Vector) -> Outcome {
        self.registers.trace_due = false;
        self.bus.idle(4);
        self.raise(vector, self.registers.pc())?;
        Err(Aborted)
    }

    #[inline(always)]
    pub(super) fn require_supervisor(&mut self) -> Outcome {
        if self.registers.supervisor {
            return Ok(());
        }
        self.refuse_instruction(Vector::PRIVILEGE_VIOLATION)
    }

    #[cold]
    #[inline(never)]
    pub(super) fn odd_access(&mut self, access: OddAccess) -> Outcome {
        let code = self.function_code(access.space);
        if !self.bus.refuse_odd_access(access.address, code, access.is_write) {
            return Ok(());
        }
        self.bus.exception_started(Vector::ADDRESS_ERROR);
        self.registers.trace_due = false;
        let pc = self.registers.prefetch_address.wrapping_add_signed(access.skew);
        let status = self.enter_supervisor_mode();
        self.bus.idle(8);
        let top = self.registers.stack_pointer();
        if top & 1 != 0 {
            self.registers.activity = Activity::Halted;
            return Err(Aborted);
        }
        // The status word's undefined bits keep what the opcode left on an internal bus.
        let access_word =
            access.opcode & 0xFFE0 | u16::from(!access.is_write) << 4 | u16::from(code.0);
        for (depth, word) in [
            (2, pc),
            (6, status.into()),
            (4, pc >> 16),
            (8, access.opcode.into()),
            (10, access.address),
            (14, access_word.into()),
            (12, access.address >> 16),
        ] {
            self.write_word(top.wrapping_sub(depth), word);
        }
        self.registers.general[STACK_POINTER] = top.wrapping_sub(14);
        self.enter_handler_or_halt(Vector::ADDRESS_ERROR);
        Err(Aborted)
    }

    /// Returns the status register as it was.
    fn enter_supervisor_mode(&mut self) -> u16 {
        let status = self.registers.status();
        self.registers.set_supervisor(true);
        self.registers.trace = false;
        self.registers.activity = Activity::Running;
        self.bus.status_changed();
        status
    }

    /// The low word of the return address goes first, apart from the rest of the frame.
    fn start_frame(&mut self, return_address: u32) -> Outcome<u32> {
        let frame = self.registers.stack_pointer().wrapping_sub(6);
        self.write::<{ super::size::WORD }>(frame.wrapping_add(4), return_address, 0)?;
        Ok(frame)
    }

    fn finish_frame(&mut self, frame: u32, status: u16, return_address: u32) {
        self.write_word(frame, status.into());
        self.write_word(frame.wrapping_add(2), return_address >> 16);
        self.registers.general[STACK_POINTER] = frame;
    }

    fn read_vector(&mut self, vector: Vector) -> u32 {
        let address = 4 * u32::from(vector.0);
        self.read_word(address, Space::Data) << 16 | self.read_word(address + 2, Space::Data)
    }

    fn enter_handler(&mut self, vector: Vector) -> Outcome {
        let handler = self.read_vector(vector);
        self.require_even(handler, Space::Program, false, 0)?;
        self.refill_queue(handler);
        Ok(())
    }

    /// An address error during reset or another address error is a double fault.
    fn enter_handler_or_halt(&mut self, vector: Vector) {
        let handler = self.read_vector(vector);
        let code = self.function_code(Space::Program);
        if handler & 1 != 0 && self.bus.refuse_odd_access(handler, code, false) {
            self.registers.activity = Activity::Halted;
        } else {
            self.refill_queue(handler);
        }
    }

    fn refill_queue(&mut self, handler: u32) {
        self.fetch_from(handler);
        self.bus.idle(2);
        self.prefetch();
    }
}
