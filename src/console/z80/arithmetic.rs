//! The arithmetic unit and the flags that it leaves, the two undocumented ones included.

use super::{Aftermath, Z80};

pub(super) const CARRY: u8 = 0x01;
pub(super) const SUBTRACT: u8 = 0x02;
/// Also the overflow flag.
pub(super) const PARITY: u8 = 0x04;
pub(super) const HALF_CARRY: u8 = 0x10;
pub(super) const ZERO: u8 = 0x40;
pub(super) const SIGN: u8 = 0x80;
/// Bits 3 and 5, which mostly copy those of the result.
pub(super) const UNDOCUMENTED: u8 = 0x28;

static LOGIC_FLAGS: [u8; 256] = {
    let mut table = [0; 256];
    let mut value = 0;
    while value < 256 {
        let parity = if (value as u8).count_ones().is_multiple_of(2) { PARITY } else { 0 };
        table[value] = value as u8 & (SIGN | UNDOCUMENTED) | parity;
        value += 1;
    }
    table[0] |= ZERO;
    table
};

/// Sign, zero, parity and the undocumented flags.
#[inline(always)]
pub(super) fn logic_flags(result: u8) -> u8 {
    LOGIC_FLAGS[usize::from(result)]
}

/// Sign, zero and the undocumented flags.
#[inline(always)]
pub(super) fn result_flags(result: u8) -> u8 {
    logic_flags(result) & !PARITY
}

#[inline(always)]
pub(super) fn flag_if(condition: bool, flag: u8) -> u8 {
    u8::from(condition) * flag
}

/// The flags of a sum or difference, given with its ninth bit.
#[inline(always)]
fn sum_flags(left: u8, right: u8, wide_result: u32) -> u8 {
    let carries_in = u32::from(left ^ right) ^ wide_result;
    let overflow = (carries_in >> 5 ^ carries_in >> 6) as u8 & PARITY;
    let carry = (wide_result >> 8) as u8 & CARRY;
    result_flags(wide_result as u8) | carries_in as u8 & HALF_CARRY | overflow | carry
}

impl Z80 {
    #[inline(always)]
    pub(super) fn set_flags(&mut self, flags: u8) {
        self.f = flags;
        self.aftermath = Aftermath::WroteFlags;
    }

    #[inline(always)]
    fn add(&mut self, left: u8, right: u8, carry: u8) -> u8 {
        let sum = u32::from(left) + u32::from(right) + u32::from(carry);
        self.set_flags(sum_flags(left, right, sum));
        sum as u8
    }

    #[inline(always)]
    pub(super) fn subtract(&mut self, left: u8, right: u8, borrow: u8) -> u8 {
        let difference = u32::from(left).wrapping_sub(u32::from(right) + u32::from(borrow));
        self.set_flags(sum_flags(left, right, difference) | SUBTRACT);
        difference as u8
    }

    #[inline(always)]
    fn logic(&mut self, result: u8, half_carry: u8) -> u8 {
        self.set_flags(logic_flags(result) | half_carry);
        result
    }

    /// ADD, ADC, SUB, SBC, AND, XOR, OR or CP, by the low three bits of `operation`.
    #[inline(always)]
    pub(super) fn accumulate(&mut self, operation: u8, value: u8) {
        self.a = match operation & 7 {
            0 => self.add(self.a, value, 0),
            1 => self.add(self.a, value, self.f & CARRY),
            2 => self.subtract(self.a, value, 0),
            3 => self.subtract(self.a, value, self.f & CARRY),
            4 => self.logic(self.a & value, HALF_CARRY),
            5 => self.logic(self.a ^ value, 0),
            6 => self.logic(self.a | value, 0),
            _ => {
                self.subtract(self.a, value, 0);
                self.f = self.f & !UNDOCUMENTED | value & UNDOCUMENTED;
                self.a
            }
        };
    }

    /// INC or DEC, by the opcode's low bit.
    #[inline(always)]
    pub(super) fn count(&mut self, opcode: u8, value: u8) -> u8 {
        let (result, flags) = if opcode & 1 == 0 {
            (value.wrapping_add(1), flag_if(value == 0x7F, PARITY))
        } else {
            (value.wrapping_sub(1), flag_if(value == 0x80, PARITY) | SUBTRACT)
        };
        let half_carry = (value ^ result) & HALF_CARRY;
        self.set_flags(self.f & CARRY | result_flags(result) | half_carry | flags);
        result
    }

    #[inline(always)]
    pub(super) fn add_words(&mut self, left: u16, right: u16) -> u16 {
        let (sum, carry) = left.overflowing_add(right);
        let half_carry = ((left ^ right ^ sum) >> 8) as u8 & HALF_CARRY;
        let kept = self.f & (SIGN | ZERO | PARITY);
        self.set_flags(kept | (sum >> 8) as u8 & UNDOCUMENTED | half_carry | u8::from(carry));
        self.wz = left.wrapping_add(1);
        sum
    }

    /// ADC HL or SBC HL. The chip too works a byte at a time.
    #[inline(always)]
    pub(super) fn accumulate_words(&mut self, adding: bool, value: u16) {
        let operation = if adding { Self::add } else { Self::subtract };
        let low = operation(self, self.hl as u8, value as u8, self.f & CARRY);
        let high = operation(self, (self.hl >> 8) as u8, (value >> 8) as u8, self.f & CARRY);
        self.f &= !flag_if(low != 0, ZERO);
        self.wz = self.hl.wrapping_add(1);
        self.hl = u16::from_be_bytes([high, low]);
    }

    /// RLC, RRC, RL, RR, SLA, SRA, SLL or SRL, by the low three bits of `operation`.
    #[inline(always)]
    pub(super) fn shift(&mut self, operation: u8, value: u8) -> u8 {
        let result = match operation & 7 {
            0 => value.rotate_left(1),
            1 => value.rotate_right(1),
            2 => value << 1 | self.f & CARRY,
            3 => value >> 1 | self.f << 7,
            4 => value << 1,
            5 => value >> 1 | value & 0x80,
            6 => value << 1 | 1,
            _ => value >> 1,
        };
        let carry = if operation & 1 == 0 { value >> 7 } else { value & 1 };
        self.set_flags(logic_flags(result) | carry);
        result
    }

    #[inline(always)]
    pub(super) fn rotate_accumulator(&mut self, operation: u8) {
        let kept = self.f & (SIGN | ZERO | PARITY);
        self.a = self.shift(operation, self.a);
        self.f = kept | self.a & UNDOCUMENTED | self.f & CARRY;
    }

    #[inline(always)]
    pub(super) fn decimal_adjust(&mut self) {
        let carry = self.f & CARRY != 0 || self.a > 0x99;
        let half_carry = self.f & HALF_CARRY != 0 || self.a & 0x0F > 9;
        let correction = flag_if(carry, 0x60) | flag_if(half_carry, 0x06);
        let result = match self.f & SUBTRACT {
            0 => self.a.wrapping_add(correction),
            _ => self.a.wrapping_sub(correction),
        };
        let carries = (self.a ^ result) & HALF_CARRY | u8::from(carry);
        self.set_flags(logic_flags(result) | self.f & SUBTRACT | carries);
        self.a = result;
    }

    #[inline(always)]
    pub(super) fn complement_accumulator(&mut self) {
        self.a = !self.a;
        self.set_flags(self.f & !UNDOCUMENTED | self.a & UNDOCUMENTED | HALF_CARRY | SUBTRACT);
    }

    /// SCF and CCF. The undocumented flags survive unless the previous instruction wrote the flags.
    #[inline(always)]
    pub(super) fn replace_carries(&mut self, carries: u8, previous: Aftermath) {
        let fresh = matches!(previous, Aftermath::WroteFlags | Aftermath::CopiedInterruptEnable);
        let kept = self.f & (SIGN | ZERO | PARITY | flag_if(!fresh, UNDOCUMENTED));
        self.set_flags(kept | self.a & UNDOCUMENTED | carries);
    }
}
