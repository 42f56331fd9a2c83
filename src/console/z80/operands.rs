//! How instructions reach their operands: registers by their number in the opcode, immediates,
//! memory and the stack.

use super::arithmetic::{CARRY, PARITY, SIGN, ZERO};
use super::{Z80, Z80Bus};

// The register that stands where an opcode names HL: a DD or FD prefix replaces it.
pub(super) const HL: u8 = 0;
pub(super) const IX: u8 = 1;
pub(super) const IY: u8 = 2;

/// The register number that means memory: (HL), (IX+d) or (IY+d).
pub(super) const MEMORY: u8 = 6;

impl Z80 {
    #[inline(always)]
    pub(super) fn pointer<const POINTER: u8>(&mut self) -> &mut u16 {
        match POINTER {
            HL => &mut self.hl,
            IX => &mut self.ix,
            _ => &mut self.iy,
        }
    }

    /// BC, DE, HL or SP, by the low two bits of `number`.
    #[inline(always)]
    pub(super) fn pair<const POINTER: u8>(&mut self, number: u8) -> &mut u16 {
        match number & 3 {
            0 => &mut self.bc,
            1 => &mut self.de,
            2 => self.pointer::<POINTER>(),
            _ => &mut self.sp,
        }
    }

    /// B, C, D, E, H, L or A, by the low three bits of `number`.
    #[inline(always)]
    pub(super) fn register<const POINTER: u8>(&mut self, number: u8) -> u8 {
        if number & 7 == 7 {
            return self.a;
        }
        let pair = *self.pair::<POINTER>(number >> 1);
        if number & 1 == 0 { (pair >> 8) as u8 } else { pair as u8 }
    }

    #[inline(always)]
    pub(super) fn set_register<const POINTER: u8>(&mut self, number: u8, value: u8) {
        if number & 7 == 7 {
            self.a = value;
            return;
        }
        let pair = self.pair::<POINTER>(number >> 1);
        let shift = if number & 1 == 0 { 8 } else { 0 };
        // With masks alone the compiler would store one byte, and the host stall at the pair's next load.
        *pair = pair.wrapping_add((u16::from(value) << shift).wrapping_sub(*pair & 0xFF << shift));
    }

    #[inline(always)]
    pub fn af(&self) -> u16 {
        u16::from_be_bytes([self.a, self.f])
    }

    #[inline(always)]
    pub(super) fn set_af(&mut self, value: u16) {
        [self.a, self.f] = value.to_be_bytes();
    }

    /// NZ, Z, NC, C, PO, PE, P or M, by the low three bits of `number`.
    #[inline(always)]
    pub(super) fn condition(&self, number: u8) -> bool {
        let flag = [ZERO, CARRY, PARITY, SIGN][usize::from(number >> 1 & 3)];
        (self.f & flag != 0) == (number & 1 != 0)
    }

    #[inline(always)]
    fn advance_pc(&mut self) -> u16 {
        let address = self.pc;
        self.pc = address.wrapping_add(1);
        address
    }

    #[inline(always)]
    pub(super) fn immediate<B: Z80Bus>(&mut self, bus: &mut B) -> u8 {
        bus.read_operand(self.advance_pc())
    }

    #[inline(always)]
    pub(super) fn immediate_word<B: Z80Bus>(&mut self, bus: &mut B) -> u16 {
        u16::from_le_bytes([self.immediate(bus), self.immediate(bus)])
    }

    /// The address of the memory operand. An indexed one takes `adding_time` after its displacement.
    #[inline(always)]
    pub(super) fn memory_operand<const POINTER: u8, B: Z80Bus>(
        &mut self,
        bus: &mut B,
        adding_time: u32,
    ) -> u16 {
        if POINTER == HL {
            return self.hl;
        }
        let displacement = self.immediate(bus) as i8;
        bus.idle(adding_time);
        self.wz = self.pointer::<POINTER>().wrapping_add_signed(displacement.into());
        self.wz
    }

    #[inline(always)]
    pub(super) fn read_word<B: Z80Bus>(&mut self, bus: &mut B, address: u16) -> u16 {
        self.wz = address.wrapping_add(1);
        u16::from_le_bytes([bus.read(address), bus.read(self.wz)])
    }

    #[inline(always)]
    pub(super) fn write_word<B: Z80Bus>(&mut self, bus: &mut B, address: u16, value: u16) {
        self.wz = address.wrapping_add(1);
        bus.write(address, value as u8);
        bus.write(self.wz, (value >> 8) as u8);
    }

    #[inline(always)]
    pub(super) fn push<B: Z80Bus>(&mut self, bus: &mut B, value: u16) {
        bus.write(self.sp.wrapping_sub(1), (value >> 8) as u8);
        self.sp = self.sp.wrapping_sub(2);
        bus.write(self.sp, value as u8);
    }

    #[inline(always)]
    pub(super) fn pop<B: Z80Bus>(&mut self, bus: &mut B) -> u16 {
        let top = self.sp;
        self.sp = top.wrapping_add(2);
        u16::from_le_bytes([bus.read(top), bus.read(top.wrapping_add(1))])
    }

    #[inline(always)]
    pub(super) fn jump(&mut self, target: u16) {
        self.pc = target;
        self.wz = target;
    }
}
