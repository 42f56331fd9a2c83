//! Arithmetic, logic and shifts, with the condition codes that they set.

use super::registers::Flags;
use super::size::{self, BYTE};

/// Operations on two operands, as const generic arguments.
pub(super) mod operation {
    pub const ADD: u8 = 0;
    pub const SUBTRACT: u8 = 1;
    pub const COMPARE: u8 = 2;
    pub const AND: u8 = 3;
    pub const OR: u8 = 4;
    pub const EXCLUSIVE_OR: u8 = 5;
    pub const ADD_EXTENDED: u8 = 6;
    pub const SUBTRACT_EXTENDED: u8 = 7;
    pub const ADD_DECIMAL: u8 = 8;
    pub const SUBTRACT_DECIMAL: u8 = 9;
}
use operation::*;

/// Shifts, numbered as opcodes do: the kind times two, plus one for left.
pub(super) mod shift {
    pub const ASR: u8 = 0;
    pub const ASL: u8 = 1;
    pub const LSR: u8 = 2;
    pub const LSL: u8 = 3;
    pub const ROXR: u8 = 4;
    pub const ROXL: u8 = 5;
    pub const ROR: u8 = 6;
    pub const ROL: u8 = 7;
}
use shift::*;

#[inline(always)]
pub(super) fn logical(operation: u8, left: u32, right: u32) -> u32 {
    match operation {
        AND => left & right,
        OR => left | right,
        _ => left ^ right,
    }
}

impl Flags {
    /// Computes `left OPERATION right`. Bits of the result above `SIZE` mean nothing.
    #[inline(always)]
    pub(super) fn compute<const OPERATION: u8, const SIZE: u8>(
        &mut self,
        left: u32,
        right: u32,
    ) -> u32 {
        match OPERATION {
            ADD | SUBTRACT | COMPARE => self.add_or_subtract::<OPERATION, SIZE>(left, right),
            ADD_EXTENDED | SUBTRACT_EXTENDED => self.extended::<OPERATION, SIZE>(left, right),
            ADD_DECIMAL => self.add_decimal(left & 0xFF, right & 0xFF),
            SUBTRACT_DECIMAL => self.subtract_decimal(left & 0xFF, right & 0xFF),
            _ => {
                let result = logical(OPERATION, left, right);
                self.set_logical(SIZE, result);
                result
            }
        }
    }

    /// Operands move to the top of a 32-bit word, where the host's own flags serve every size.
    #[inline(always)]
    fn add_or_subtract<const OPERATION: u8, const SIZE: u8>(
        &mut self,
        left: u32,
        right: u32,
    ) -> u32 {
        let spare = size::spare_bits(SIZE);
        let left = left << spare;
        let right = right << spare;
        let ((result, carry), (_, overflow)) = if OPERATION == ADD {
            (left.overflowing_add(right), (left as i32).overflowing_add(right as i32))
        } else {
            (left.overflowing_sub(right), (left as i32).overflowing_sub(right as i32))
        };
        self.set_result(size::LONG, result);
        self.overflow = overflow;
        self.carry = carry;
        if OPERATION != COMPARE {
            self.extend = carry;
        }
        result >> spare
    }

    #[inline(always)]
    fn extended<const OPERATION: u8, const SIZE: u8>(&mut self, left: u32, right: u32) -> u32 {
        let sign = if OPERATION == ADD_EXTENDED { 1 } else { -1 };
        let combine = |left: i64, right: i64| left + sign * (right + i64::from(self.extend));
        let as_unsigned = |value: u32| i64::from(value & size::mask(SIZE));
        let as_signed = |value: u32| i64::from(size::sign_extend(SIZE, value) as i32);
        let unsigned = combine(as_unsigned(left), as_unsigned(right));
        let signed = combine(as_signed(left), as_signed(right));
        let result = unsigned as u32;
        self.overflow = signed != as_signed(result);
        self.set_extended(SIZE, result, unsigned != as_unsigned(result));
        result
    }

    /// Z is only ever cleared, so that it covers all the parts of a long number.
    #[inline(always)]
    fn set_extended(&mut self, size: u8, result: u32, carry: bool) {
        let result = size::sign_extend(size, result) as i32;
        self.set_negative_and_zero(result < 0, self.zero() && result == 0);
        self.carry = carry;
        self.extend = carry;
    }

    /// The chip adds in binary and then corrects each digit. That decides the results for invalid
    /// digits, and V, which is set when the correction flips bit 7 on.
    fn add_decimal(&mut self, left: u32, right: u32) -> u32 {
        let extend = u32::from(self.extend);
        let binary = left + right + extend;
        let low_correction = if (left & 15) + (right & 15) + extend > 9 { 6 } else { 0 };
        let carry = binary > 0x99;
        let result = binary + low_correction + if carry { 0x60 } else { 0 };
        self.overflow = !binary & result & 0x80 != 0;
        self.set_extended(BYTE, result, carry);
        result
    }

    fn subtract_decimal(&mut self, left: u32, right: u32) -> u32 {
        let extend = u32::from(self.extend);
        let binary = left as i32 - (right + extend) as i32;
        let low_correction = if left & 15 < (right & 15) + extend { 6 } else { 0 };
        let result = binary - low_correction - if binary < 0 { 0x60 } else { 0 };
        self.overflow = binary & !result & 0x80 != 0;
        self.set_extended(BYTE, result as u32, result < 0);
        result as u32
    }

    /// Shifts or rotates a value by 0 to 63 places.
    #[inline(always)]
    pub(super) fn shift<const KIND: u8, const SIZE: u8>(&mut self, value: u32, count: u32) -> u32 {
        let bits = 8 * u32::from(SIZE);
        let unsigned = u64::from(value);
        let signed = i64::from(size::sign_extend(SIZE, value) as i32);
        let (result, carry) = match KIND {
            ASL | LSL => (unsigned << count, unsigned << count >> bits),
            LSR => (unsigned >> count, unsigned << 1 >> count),
            ASR => ((signed >> count) as u64, (signed << 1 >> count) as u64),
            ROL | ROR => {
                let places = if KIND == ROL { count } else { count.wrapping_neg() } % bits;
                let result = unsigned << places | unsigned >> (bits - places);
                (result, if KIND == ROL { result } else { result >> (bits - 1) })
            }
            _ => {
                let width = bits + 1;
                let places = if KIND == ROXL { count % width } else { width - count % width };
                let with_extend = unsigned | u64::from(self.extend) << bits;
                let result = with_extend << places | with_extend >> (width - places);
                (result, result >> bits)
            }
        };
        let result = result as u32;
        self.set_logical(SIZE, result);
        if count != 0 || matches!(KIND, ROXL | ROXR) {
            self.carry = carry & 1 != 0;
            if !matches!(KIND, ROL | ROR) {
                self.extend = self.carry;
            }
        }
        if KIND == ASL {
            // The sign changed on the way exactly when shifting back does not restore the value.
            self.overflow = i64::from(size::sign_extend(SIZE, result) as i32) >> count != signed;
        }
        result
    }
}
