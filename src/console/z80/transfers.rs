//! The main table's instructions that move data, or transfer control.

use super::operands::{HL, MEMORY};
use super::{Z80, Z80Bus};

impl Z80 {
    #[inline(always)]
    pub(super) fn operand<const POINTER: u8, B: Z80Bus>(&mut self, bus: &mut B, number: u8) -> u8 {
        if number != MEMORY {
            return self.register::<POINTER>(number);
        }
        let address = self.memory_operand::<POINTER, B>(bus, 5);
        bus.read(address)
    }

    /// Beside an indexed memory operand, H and L mean themselves.
    #[inline(always)]
    pub(super) fn load<const POINTER: u8, B: Z80Bus>(&mut self, bus: &mut B, opcode: u8) {
        let target = opcode >> 3 & 7;
        let source = opcode & 7;
        if target == MEMORY {
            let address = self.memory_operand::<POINTER, B>(bus, 5);
            bus.write(address, self.register::<HL>(source));
        } else if source == MEMORY {
            let value = self.operand::<POINTER, B>(bus, MEMORY);
            self.set_register::<HL>(target, value);
        } else {
            let value = self.register::<POINTER>(source);
            self.set_register::<POINTER>(target, value);
        }
    }

    #[inline(always)]
    pub(super) fn load_immediate<const POINTER: u8, B: Z80Bus>(&mut self, bus: &mut B, target: u8) {
        if target != MEMORY {
            let value = self.immediate(bus);
            return self.set_register::<POINTER>(target, value);
        }
        let address = self.memory_operand::<POINTER, B>(bus, 0);
        let value = self.immediate(bus);
        if POINTER != HL {
            bus.idle(2);
        }
        bus.write(address, value);
    }

    #[inline(always)]
    pub(super) fn count_operand<const POINTER: u8, B: Z80Bus>(&mut self, bus: &mut B, opcode: u8) {
        let number = opcode >> 3;
        if number == MEMORY {
            let address = self.memory_operand::<POINTER, B>(bus, 5);
            let value = bus.read(address);
            bus.idle(1);
            bus.write(address, self.count(opcode, value));
        } else {
            let value = self.register::<POINTER>(number);
            let result = self.count(opcode, value);
            self.set_register::<POINTER>(number, result);
        }
    }

    #[inline(always)]
    pub(super) fn load_accumulator<B: Z80Bus>(&mut self, bus: &mut B, address: u16) {
        self.a = bus.read(address);
        self.wz = address.wrapping_add(1);
    }

    #[inline(always)]
    pub(super) fn store_accumulator<B: Z80Bus>(&mut self, bus: &mut B, address: u16) {
        bus.write(address, self.a);
        self.wz = u16::from_be_bytes([self.a, address.wrapping_add(1) as u8]);
    }

    #[inline(always)]
    pub(super) fn load_pair<const POINTER: u8, B: Z80Bus>(&mut self, bus: &mut B, number: u8) {
        let address = self.immediate_word(bus);
        *self.pair::<POINTER>(number) = self.read_word(bus, address);
    }

    #[inline(always)]
    pub(super) fn store_pair<const POINTER: u8, B: Z80Bus>(&mut self, bus: &mut B, number: u8) {
        let address = self.immediate_word(bus);
        let value = *self.pair::<POINTER>(number);
        self.write_word(bus, address, value);
    }

    #[inline(always)]
    pub(super) fn branch_if<B: Z80Bus>(&mut self, bus: &mut B, taken: bool) {
        let displacement = self.immediate(bus) as i8;
        if taken {
            bus.idle(5);
            self.jump(self.pc.wrapping_add_signed(displacement.into()));
        }
    }

    /// DJNZ. One that branches to itself is how drivers wait for the next sample.
    #[inline(always)]
    pub(super) fn count_down_and_branch<B: Z80Bus>(&mut self, bus: &mut B) {
        const TURN_T_STATES: u32 = 13;
        let start = self.pc.wrapping_sub(1);
        self.bc = self.bc.wrapping_sub(0x100);
        self.branch_if(bus, self.bc > 0xFF);
        if self.pc == start {
            let turns = bus.spend_turns((self.bc >> 8) as u8 - 1, TURN_T_STATES);
            self.bc -= u16::from(turns) << 8;
        }
    }

    #[inline(always)]
    pub(super) fn jump_if<B: Z80Bus>(&mut self, bus: &mut B, taken: bool) {
        self.wz = self.immediate_word(bus);
        if taken {
            self.pc = self.wz;
        }
    }

    #[inline(always)]
    pub(super) fn call_if<B: Z80Bus>(&mut self, bus: &mut B, taken: bool) {
        self.wz = self.immediate_word(bus);
        if taken {
            self.call(bus, self.wz);
        }
    }

    #[inline(always)]
    pub(super) fn call<B: Z80Bus>(&mut self, bus: &mut B, target: u16) {
        bus.idle(1);
        self.push(bus, self.pc);
        self.jump(target);
    }

    #[inline(always)]
    pub(super) fn return_from_call<B: Z80Bus>(&mut self, bus: &mut B) {
        let target = self.pop(bus);
        self.jump(target);
    }
}
