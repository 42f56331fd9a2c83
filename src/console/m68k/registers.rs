//! The 68000's registers, condition codes and prefetch queue.

use serde::{Deserialize, Serialize};

use super::size;

pub(super) const STACK_POINTER: usize = 15;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Activity {
    #[default]
    Running,
    /// After STOP, until an interrupt.
    Stopped,
    /// After an address error within an address error, until reset.
    Halted,
}

/// The host stalls at a load that is wider than the store just before. So the order parts the queue's words, and
/// keeps the interrupt mask off a four-byte boundary, where the compiler would load it with its neighbours.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[repr(C)]
pub struct Registers {
    /// D0 to D7, then A0 to A7, as an index word numbers them. A7 is the current mode's.
    pub general: [u32; 16],
    pub(super) flags: Flags,
    /// The stack pointer of the mode that the CPU is not in.
    pub(super) inactive_stack_pointer: u32,
    /// Where `prefetched` came from: two bytes past the start of the next instruction.
    pub(super) prefetch_address: u32,
    pub(super) opcode: u16,
    /// The instruction in progress began with tracing on, and nothing has cancelled its trace.
    pub(super) trace_due: bool,
    pub(super) interrupt_mask: u8,
    pub(super) supervisor: bool,
    pub(super) activity: Activity,
    pub(super) prefetched: u16,
    pub(super) trace: bool,
}

#[derive(Clone, Copy, Debug, Default, Eq, Serialize, Deserialize)]
pub(super) struct Flags {
    /// N is this value's sign, and Z is set when its low 32 bits are clear. One store of a
    /// sign-extended result sets both, and both can still be set at once.
    result: i64,
    pub overflow: bool,
    pub carry: bool,
    pub extend: bool,
}

/// Many results stand for the same N and Z.
impl PartialEq for Flags {
    fn eq(&self, other: &Self) -> bool {
        self.bits() == other.bits()
    }
}

impl Flags {
    #[inline(always)]
    pub fn negative(&self) -> bool {
        self.result < 0
    }

    #[inline(always)]
    pub fn zero(&self) -> bool {
        self.result as u32 == 0
    }

    #[inline(always)]
    pub fn set_negative_and_zero(&mut self, negative: bool, zero: bool) {
        self.result = i64::from(negative) << 63 | i64::from(!zero);
    }

    /// N and Z from a result of this size.
    #[inline(always)]
    pub fn set_result(&mut self, size: u8, value: u32) {
        self.result = i64::from(size::sign_extend(size, value) as i32);
    }

    /// The flags after a move or a logical operation.
    #[inline(always)]
    pub fn set_logical(&mut self, size: u8, value: u32) {
        self.set_result(size, value);
        self.overflow = false;
        self.carry = false;
    }

    /// Tests one of the sixteen conditions of Bcc, DBcc and Scc. Odd ones negate the one before.
    #[inline(always)]
    pub fn satisfy(&self, condition: u8) -> bool {
        let even = match condition >> 1 {
            0 => true,
            1 => !self.carry & !self.zero(),
            2 => !self.carry,
            3 => !self.zero(),
            4 => !self.overflow,
            5 => !self.negative(),
            6 => self.negative() == self.overflow,
            _ => (self.negative() == self.overflow) & !self.zero(),
        };
        even != (condition & 1 != 0)
    }

    pub fn bits(&self) -> u16 {
        [self.extend, self.negative(), self.zero(), self.overflow, self.carry]
            .into_iter()
            .fold(0, |bits, flag| bits << 1 | u16::from(flag))
    }

    pub fn set_bits(&mut self, bits: u16) {
        self.extend = bits & 0x10 != 0;
        self.set_negative_and_zero(bits & 8 != 0, bits & 4 != 0);
        self.overflow = bits & 2 != 0;
        self.carry = bits & 1 != 0;
    }
}

impl Registers {
    /// The address of the next instruction.
    #[inline(always)]
    pub fn pc(&self) -> u32 {
        self.prefetch_address.wrapping_sub(2)
    }

    /// The next instruction's first two words, as the CPU has prefetched them.
    #[inline(always)]
    pub fn prefetch_queue(&self) -> [u16; 2] {
        [self.opcode, self.prefetched]
    }

    /// Moves execution to `pc`, where memory holds `queue`.
    pub fn set_pc(&mut self, pc: u32, queue: [u16; 2]) {
        self.prefetch_address = pc.wrapping_add(2);
        [self.opcode, self.prefetched] = queue;
    }

    #[inline(always)]
    pub fn stack_pointer(&self) -> u32 {
        self.general[STACK_POINTER]
    }

    /// The user's and the supervisor's stack pointers.
    pub fn stack_pointers(&self) -> [u32; 2] {
        let active = self.stack_pointer();
        let inactive = self.inactive_stack_pointer;
        if self.supervisor { [inactive, active] } else { [active, inactive] }
    }

    pub fn set_stack_pointers(&mut self, [user, supervisor]: [u32; 2]) {
        (self.general[STACK_POINTER], self.inactive_stack_pointer) =
            if self.supervisor { (supervisor, user) } else { (user, supervisor) };
    }

    #[inline(always)]
    pub fn is_supervisor(&self) -> bool {
        self.supervisor
    }

    pub fn is_tracing(&self) -> bool {
        self.trace
    }

    pub fn interrupt_mask(&self) -> u8 {
        self.interrupt_mask
    }

    pub fn activity(&self) -> Activity {
        self.activity
    }

    pub fn status(&self) -> u16 {
        u16::from(self.trace) << 15
            | u16::from(self.supervisor) << 13
            | u16::from(self.interrupt_mask) << 8
            | self.flags.bits()
    }

    pub fn set_status(&mut self, status: u16) {
        self.trace = status & 0x8000 != 0;
        self.set_supervisor(status & 0x2000 != 0);
        self.interrupt_mask = (status >> 8) as u8 & 7;
        self.flags.set_bits(status);
    }

    pub(super) fn set_supervisor(&mut self, supervisor: bool) {
        if supervisor != self.supervisor {
            std::mem::swap(&mut self.general[STACK_POINTER], &mut self.inactive_stack_pointer);
            self.supervisor = supervisor;
        }
    }

    /// Replaces the low `size` bytes of a register. With masks alone the compiler would store only those
    /// bytes, and the host would stall at the next load of the whole register.
    #[inline(always)]
    pub(super) fn merge(&mut self, register: usize, size: u8, value: u32) {
        let mask = size::mask(size);
        let old = self.general[register];
        self.general[register] = old.wrapping_add((value & mask).wrapping_sub(old & mask));
    }
}
