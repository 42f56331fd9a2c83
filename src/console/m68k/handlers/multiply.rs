//! Multiplication and division. Their microcode loops a bit at a time, so their time depends on
//! the operands.

use crate::console::m68k::addressing::{Addressing, high_field};
use crate::console::m68k::size::{self, LONG, WORD};
use crate::console::m68k::{Core, Outcome, Vector};

/// A division's idle cycles, and its remainder and quotient unless the quotient overflows a word.
type Division = (u32, Option<(u16, u16)>);

pub(in crate::console::m68k) trait Multiply: Addressing {
    /// MULU and MULS.
    #[inline(always)]
    fn multiply<const SIGNED: bool, const MODE: u8>(&mut self, opcode: u16) -> Outcome {
        let factor = self.read_operand::<WORD, MODE>(opcode)?;
        let register = &mut self.registers().general[high_field(opcode)];
        let widen = |word: u32| if SIGNED { size::sign_extend(WORD, word) } else { word & 0xFFFF };
        let product = widen(*register).wrapping_mul(widen(factor));
        *register = product;
        self.registers().flags.set_logical(LONG, product);
        self.prefetch();
        // MULU adds once for each set bit, and MULS once for each change between neighbours.
        let additions = if SIGNED { factor ^ factor << 1 } else { factor } as u16;
        self.idle(34 + 2 * additions.count_ones());
        Ok(())
    }

    /// DIVU and DIVS.
    #[inline(always)]
    fn divide<const SIGNED: bool, const MODE: u8>(&mut self, opcode: u16) -> Outcome {
        let divisor = self.read_operand::<WORD, MODE>(opcode)? as u16;
        let register = high_field(opcode);
        let dividend = self.registers().general[register];
        if divisor == 0 {
            return self.on_whole_cpu(|cpu| {
                cpu.registers.flags.set_logical(WORD, if SIGNED { 0 } else { dividend >> 16 });
                cpu.idle(8);
                cpu.raise(Vector::DIVISION_BY_ZERO, cpu.registers.prefetch_address)
            });
        }
        let (cycles, result) = if SIGNED {
            divide_signed(dividend as i32, divisor as i16)
        } else {
            divide_unsigned(dividend, divisor)
        };
        if let Some((remainder, quotient)) = result {
            self.registers().general[register] = u32::from(remainder) << 16 | u32::from(quotient);
            self.registers().flags.set_logical(WORD, quotient.into());
        } else {
            self.registers().flags.set_logical(WORD, 0x8000);
            self.registers().flags.overflow = true;
        }
        self.idle(cycles);
        self.prefetch();
        Ok(())
    }
}

impl<C: Core> Multiply for C {}

fn divide_unsigned(dividend: u32, divisor: u16) -> Division {
    let divisor = u32::from(divisor);
    let Ok(quotient) = u16::try_from(dividend / divisor) else {
        return (6, None);
    };
    // Of the first fifteen quotient bits, a zero costs four cycles more and a one two more, unless
    // the partial remainder was so large that shifting it carried.
    let mut cycles = 72 + 2 * 15 + 2 * (quotient | 1).count_zeros();
    if divisor > 0x8000 {
        let carries = (2..=16).filter(|shift| (dividend >> shift) % divisor >= 0x8000).count();
        cycles -= 2 * carries as u32;
    }
    (cycles, Some(((dividend % divisor) as u16, quotient)))
}

fn divide_signed(dividend: i32, divisor: i16) -> Division {
    let setup = if dividend < 0 { 14 } else { 12 };
    let magnitude = dividend.unsigned_abs() / u32::from(divisor.unsigned_abs());
    let Ok(magnitude) = u16::try_from(magnitude) else {
        return (setup, None);
    };
    let sign_correction = match (dividend < 0, divisor < 0) {
        (false, false) => 0,
        (true, false) => 4,
        (_, true) => 2,
    };
    let cycles = setup + 104 + sign_correction + 2 * (magnitude | 1).count_zeros();
    let remainder = (dividend % i32::from(divisor)) as u16;
    let quotient = i16::try_from(dividend / i32::from(divisor)).ok();
    (cycles, quotient.map(|quotient| (remainder, quotient as u16)))
}
