//! The instructions behind the ED prefix, the block instructions among them.

use super::arithmetic::{
    CARRY, HALF_CARRY, PARITY, SIGN, SUBTRACT, UNDOCUMENTED, ZERO, flag_if, logic_flags,
    result_flags,
};
use super::operands::{HL, MEMORY};
use super::{Aftermath, Z80, Z80Bus};

/// Block copies and searches show bits 1 and 3 of an internal sum in the undocumented flags.
fn leaked_block_flags(sum: u8) -> u8 {
    sum & 0x08 | sum << 4 & 0x20
}

impl Z80 {
    #[inline(always)]
    pub(super) fn execute_extended<B: Z80Bus>(&mut self, bus: &mut B, opcode: u8) {
        match opcode {
            0x40..=0x7F => self.execute_extended_group(bus, opcode & 7, opcode >> 3 & 7),
            0xA0..=0xBF if opcode & 4 == 0 => self.execute_block(bus, opcode),
            _ => {}
        }
    }

    #[inline(always)]
    fn execute_extended_group<B: Z80Bus>(&mut self, bus: &mut B, group: u8, member: u8) {
        match (group, member) {
            (0, _) => {
                self.wz = self.bc.wrapping_add(1);
                let value = bus.input(self.bc);
                self.set_flags(self.f & CARRY | logic_flags(value));
                if member != MEMORY {
                    self.set_register::<HL>(member, value);
                }
            }
            (1, _) => {
                self.wz = self.bc.wrapping_add(1);
                let value = if member == MEMORY { 0 } else { self.register::<HL>(member) };
                bus.output(self.bc, value);
            }
            (2, _) => {
                bus.idle(7);
                let value = *self.pair::<HL>(member >> 1);
                self.accumulate_words(member & 1 != 0, value);
            }
            (3, _) if member & 1 == 0 => self.store_pair::<HL, B>(bus, member >> 1),
            (3, _) => self.load_pair::<HL, B>(bus, member >> 1),
            (4, _) => self.a = self.subtract(0, self.a, 0),
            (5, _) => {
                self.iff1 = self.iff2;
                self.return_from_call(bus);
            }
            (6, _) => self.interrupt_mode = (member & 3).saturating_sub(1),
            (_, 0..=3) => {
                bus.idle(1);
                match member {
                    0 => self.i = self.a,
                    1 => self.set_r(self.a),
                    2 => self.load_special_register(self.i),
                    _ => self.load_special_register(self.r()),
                }
            }
            (_, 4 | 5) => self.rotate_digits(bus, member == 5),
            _ => {}
        }
    }

    #[inline(always)]
    fn load_special_register(&mut self, value: u8) {
        self.a = value;
        self.f = self.f & CARRY | result_flags(value) | flag_if(self.iff2, PARITY);
        self.aftermath = Aftermath::CopiedInterruptEnable;
    }

    #[inline(always)]
    fn rotate_digits<B: Z80Bus>(&mut self, bus: &mut B, left: bool) {
        let value = bus.read(self.hl);
        bus.idle(4);
        let (stored, digit) = if left {
            (value << 4 | self.a & 0x0F, value >> 4)
        } else {
            (self.a << 4 | value >> 4, value & 0x0F)
        };
        bus.write(self.hl, stored);
        self.a = self.a & 0xF0 | digit;
        self.wz = self.hl.wrapping_add(1);
        self.set_flags(self.f & CARRY | logic_flags(self.a));
    }

    /// One round. A repeating instruction steps back to run again, so interrupts get their turn.
    #[inline(always)]
    fn execute_block<B: Z80Bus>(&mut self, bus: &mut B, opcode: u8) {
        let step = if opcode & 0x08 == 0 { 1 } else { u16::MAX };
        let address = self.hl;
        self.hl = address.wrapping_add(step);
        let unfinished = match opcode & 3 {
            0 => self.copy_byte(bus, address, step),
            1 => self.compare_byte(bus, address, step),
            2 => self.input_byte(bus, address, step),
            _ => self.output_byte(bus, address, step),
        };
        if unfinished && opcode & 0x10 != 0 {
            bus.idle(5);
            self.pc = self.pc.wrapping_sub(2);
            self.wz = self.pc.wrapping_add(1);
            self.f = self.f & !UNDOCUMENTED | (self.pc >> 8) as u8 & UNDOCUMENTED;
            if opcode & 2 != 0 {
                self.disturb_flags_of_repeated_transfer();
            }
        }
    }

    #[inline(always)]
    fn copy_byte<B: Z80Bus>(&mut self, bus: &mut B, address: u16, step: u16) -> bool {
        let value = bus.read(address);
        bus.write(self.de, value);
        bus.idle(2);
        self.de = self.de.wrapping_add(step);
        self.bc = self.bc.wrapping_sub(1);
        let leaked = leaked_block_flags(value.wrapping_add(self.a));
        self.set_flags(self.f & (SIGN | ZERO | CARRY) | leaked | flag_if(self.bc != 0, PARITY));
        self.bc != 0
    }

    #[inline(always)]
    fn compare_byte<B: Z80Bus>(&mut self, bus: &mut B, address: u16, step: u16) -> bool {
        let value = bus.read(address);
        bus.idle(5);
        self.wz = self.wz.wrapping_add(step);
        self.bc = self.bc.wrapping_sub(1);
        let carry = self.f & CARRY;
        let difference = self.subtract(self.a, value, 0);
        let leaked = leaked_block_flags(difference.wrapping_sub(self.f >> 4 & 1));
        self.f &= SIGN | ZERO | HALF_CARRY | SUBTRACT;
        self.f |= carry | leaked | flag_if(self.bc != 0, PARITY);
        self.bc != 0 && difference != 0
    }

    #[inline(always)]
    fn input_byte<B: Z80Bus>(&mut self, bus: &mut B, address: u16, step: u16) -> bool {
        bus.idle(1);
        let value = bus.input(self.bc);
        bus.write(address, value);
        self.wz = self.bc.wrapping_add(step);
        self.bc = self.bc.wrapping_sub(0x100);
        self.finish_transfer(value, self.wz as u8)
    }

    #[inline(always)]
    fn output_byte<B: Z80Bus>(&mut self, bus: &mut B, address: u16, step: u16) -> bool {
        bus.idle(1);
        let value = bus.read(address);
        self.bc = self.bc.wrapping_sub(0x100);
        bus.output(self.bc, value);
        self.wz = self.bc.wrapping_add(step);
        self.finish_transfer(value, self.hl as u8)
    }

    #[inline(always)]
    fn finish_transfer(&mut self, value: u8, addend: u8) -> bool {
        let remaining = (self.bc >> 8) as u8;
        let (sum, carry) = value.overflowing_add(addend);
        let parity = logic_flags(sum & 7 ^ remaining) & PARITY;
        let carries = flag_if(carry, HALF_CARRY | CARRY);
        self.set_flags(result_flags(remaining) | value >> 6 & SUBTRACT | carries | parity);
        remaining != 0
    }

    /// While it steps back, the chip passes B through the adder once more.
    #[inline(always)]
    fn disturb_flags_of_repeated_transfer(&mut self) {
        let remaining = (self.bc >> 8) as u8;
        let passed = match (self.f & CARRY, self.f & SUBTRACT) {
            (0, _) => remaining,
            (_, 0) => remaining.wrapping_add(1),
            _ => remaining.wrapping_sub(1),
        };
        self.f = self.f & !HALF_CARRY | (remaining ^ passed) & HALF_CARRY;
        self.f ^= !logic_flags(passed & 7) & PARITY;
    }
}
