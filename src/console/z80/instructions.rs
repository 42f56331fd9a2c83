//! The main opcode table. A DD or FD prefix runs the same table with IX or IY in place of HL.

use super::arithmetic::{CARRY, HALF_CARRY};
use super::{Aftermath, Z80, Z80Bus};
use std::mem::{replace, swap};

impl Z80 {
    #[expect(
        clippy::manual_range_patterns,
        reason = "without ranges, the compiler drops the other arms before it makes code of them"
    )]
    #[inline(always)]
    pub(super) fn execute<const POINTER: u8, const OPCODE: u8, B: Z80Bus>(
        &mut self,
        bus: &mut B,
        previous: Aftermath,
    ) {
        match OPCODE {
            // Loads
            0x40 | 0x41 | 0x42 | 0x43 | 0x44 | 0x45 | 0x46 | 0x47 | 0x48 | 0x49 | 0x4A | 0x4B
            | 0x4C | 0x4D | 0x4E | 0x4F | 0x50 | 0x51 | 0x52 | 0x53 | 0x54 | 0x55 | 0x56 | 0x57
            | 0x58 | 0x59 | 0x5A | 0x5B | 0x5C | 0x5D | 0x5E | 0x5F | 0x60 | 0x61 | 0x62 | 0x63
            | 0x64 | 0x65 | 0x66 | 0x67 | 0x68 | 0x69 | 0x6A | 0x6B | 0x6C | 0x6D | 0x6E | 0x6F
            | 0x70 | 0x71 | 0x72 | 0x73 | 0x74 | 0x75 | 0x77 | 0x78 | 0x79 | 0x7A | 0x7B | 0x7C
            | 0x7D | 0x7E | 0x7F => self.load::<POINTER, B>(bus, OPCODE),
            0x06 | 0x0E | 0x16 | 0x1E | 0x26 | 0x2E | 0x36 | 0x3E => {
                self.load_immediate::<POINTER, B>(bus, OPCODE >> 3)
            }
            0x01 | 0x11 | 0x21 | 0x31 => {
                *self.pair::<POINTER>(OPCODE >> 4) = self.immediate_word(bus)
            }
            0x02 => self.store_accumulator(bus, self.bc),
            0x12 => self.store_accumulator(bus, self.de),
            0x32 => {
                let address = self.immediate_word(bus);
                self.store_accumulator(bus, address)
            }
            0x0A => self.load_accumulator(bus, self.bc),
            0x1A => self.load_accumulator(bus, self.de),
            0x3A => {
                let address = self.immediate_word(bus);
                self.load_accumulator(bus, address)
            }
            0x22 => self.store_pair::<POINTER, B>(bus, 2),
            0x2A => self.load_pair::<POINTER, B>(bus, 2),

            // The stack, and exchanges
            0xF9 => {
                bus.idle(2);
                self.sp = *self.pointer::<POINTER>()
            }
            0xC1 | 0xD1 | 0xE1 => *self.pair::<POINTER>(OPCODE >> 4) = self.pop(bus),
            0xF1 => {
                let value = self.pop(bus);
                self.set_af(value)
            }
            0xC5 | 0xD5 | 0xE5 | 0xF5 => {
                bus.idle(1);
                let is_af = OPCODE == 0xF5;
                let value = if is_af { self.af() } else { *self.pair::<POINTER>(OPCODE >> 4) };
                self.push(bus, value)
            }
            0x08 => {
                let af = self.af();
                let alternate = replace(&mut self.alternate_af, af);
                self.set_af(alternate)
            }
            0xD9 => {
                swap(&mut self.bc, &mut self.alternate_bc);
                swap(&mut self.de, &mut self.alternate_de);
                swap(&mut self.hl, &mut self.alternate_hl)
            }
            0xEB => swap(&mut self.de, &mut self.hl),
            0xE3 => {
                self.wz = self.pop(bus);
                bus.idle(1);
                let top = self.wz;
                let value = replace(self.pointer::<POINTER>(), top);
                self.push(bus, value);
                bus.idle(2)
            }

            // Arithmetic
            0x80 | 0x81 | 0x82 | 0x83 | 0x84 | 0x85 | 0x86 | 0x87 | 0x88 | 0x89 | 0x8A | 0x8B
            | 0x8C | 0x8D | 0x8E | 0x8F | 0x90 | 0x91 | 0x92 | 0x93 | 0x94 | 0x95 | 0x96 | 0x97
            | 0x98 | 0x99 | 0x9A | 0x9B | 0x9C | 0x9D | 0x9E | 0x9F | 0xA0 | 0xA1 | 0xA2 | 0xA3
            | 0xA4 | 0xA5 | 0xA6 | 0xA7 | 0xA8 | 0xA9 | 0xAA | 0xAB | 0xAC | 0xAD | 0xAE | 0xAF
            | 0xB0 | 0xB1 | 0xB2 | 0xB3 | 0xB4 | 0xB5 | 0xB6 | 0xB7 | 0xB8 | 0xB9 | 0xBA | 0xBB
            | 0xBC | 0xBD | 0xBE | 0xBF => {
                let value = self.operand::<POINTER, B>(bus, OPCODE & 7);
                self.accumulate(OPCODE >> 3, value)
            }
            0xC6 | 0xCE | 0xD6 | 0xDE | 0xE6 | 0xEE | 0xF6 | 0xFE => {
                let value = self.immediate(bus);
                self.accumulate(OPCODE >> 3, value)
            }
            0x04 | 0x05 | 0x0C | 0x0D | 0x14 | 0x15 | 0x1C | 0x1D | 0x24 | 0x25 | 0x2C | 0x2D
            | 0x34 | 0x35 | 0x3C | 0x3D => self.count_operand::<POINTER, B>(bus, OPCODE),
            0x03 | 0x13 | 0x23 | 0x33 | 0x0B | 0x1B | 0x2B | 0x3B => {
                bus.idle(2);
                let pair = self.pair::<POINTER>(OPCODE >> 4);
                *pair = pair.wrapping_add_signed(if OPCODE & 8 == 0 { 1 } else { -1 })
            }
            0x09 | 0x19 | 0x29 | 0x39 => {
                bus.idle(7);
                let left = *self.pointer::<POINTER>();
                let right = *self.pair::<POINTER>(OPCODE >> 4);
                *self.pointer::<POINTER>() = self.add_words(left, right)
            }
            0x07 | 0x0F | 0x17 | 0x1F => self.rotate_accumulator(OPCODE >> 3),
            0x27 => self.decimal_adjust(),
            0x2F => self.complement_accumulator(),
            0x37 => self.replace_carries(CARRY, previous),
            0x3F => {
                let carries = if self.f & CARRY == 0 { CARRY } else { HALF_CARRY };
                self.replace_carries(carries, previous)
            }

            // Jumps, calls and returns
            0x10 => {
                bus.idle(1);
                self.count_down_and_branch(bus)
            }
            0x18 => self.branch_if(bus, true),
            0x20 | 0x28 | 0x30 | 0x38 => self.branch_if(bus, self.condition(OPCODE >> 3 & 3)),
            0xC3 => self.jump_if(bus, true),
            0xC2 | 0xCA | 0xD2 | 0xDA | 0xE2 | 0xEA | 0xF2 | 0xFA => {
                self.jump_if(bus, self.condition(OPCODE >> 3))
            }
            0xE9 => self.pc = *self.pointer::<POINTER>(),
            0xCD => self.call_if(bus, true),
            0xC4 | 0xCC | 0xD4 | 0xDC | 0xE4 | 0xEC | 0xF4 | 0xFC => {
                self.call_if(bus, self.condition(OPCODE >> 3))
            }
            0xC7 | 0xCF | 0xD7 | 0xDF | 0xE7 | 0xEF | 0xF7 | 0xFF => {
                self.call(bus, u16::from(OPCODE & 0x38))
            }
            0xC9 => self.return_from_call(bus),
            0xC0 | 0xC8 | 0xD0 | 0xD8 | 0xE0 | 0xE8 | 0xF0 | 0xF8 => {
                bus.idle(1);
                if self.condition(OPCODE >> 3) {
                    self.return_from_call(bus)
                }
            }

            // Ports and control
            0xD3 => {
                let port = self.immediate(bus);
                bus.output(u16::from_be_bytes([self.a, port]), self.a);
                self.wz = u16::from_be_bytes([self.a, port.wrapping_add(1)])
            }
            0xDB => {
                let port = u16::from_be_bytes([self.a, self.immediate(bus)]);
                self.a = bus.input(port);
                self.wz = port.wrapping_add(1)
            }
            0x00 => {}
            0x76 => self.aftermath = Aftermath::Halted,
            0xF3 => (self.iff1, self.iff2) = (false, false),
            0xFB => {
                self.iff1 = true;
                self.iff2 = true;
                self.aftermath = Aftermath::EnabledInterrupts
            }

            // A prefix gets here only after DD or FD. A second of those ends the step, which keeps
            // every instruction short, and ED has a table of its own.
            0xCB => self.execute_indexed_bit_instruction::<POINTER, B>(bus),
            0xED => {}
            0xDD => self.aftermath = Aftermath::PrefixIx,
            0xFD => self.aftermath = Aftermath::PrefixIy,
        }
    }
}
