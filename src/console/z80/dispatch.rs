//! Going from one instruction to the next.
//!
//! Each opcode has a handler, which ends by calling the next one's for as long as the bus allows.
//! The host then predicts each of those jumps by itself, and the program counter and the bus's
//! clock stay in its registers, as arguments. Neither gains anything without the other.

use super::arithmetic::PARITY;
use super::operands::{HL, IX, IY};
use super::{Aftermath, Z80, Z80Bus};

// The opcode tables, besides the three that the pointer registers name.
const BITS: u8 = 3;
const EXTENDED: u8 = 4;

/// Takes the program counter as it is after the opcode's fetch.
type Handler<B> = fn(&mut Z80, B, u16) -> B;

/// Errs towards yes.
const fn may_jump(table: u8, opcode: u8) -> bool {
    match table {
        BITS => false,
        EXTENDED => opcode & 0xC7 == 0x45,
        _ => opcode & 0xC7 == 0 || opcode >= 0xC0,
    }
}

/// LD R,A and LD A,R.
const fn uses_refresh(table: u8, opcode: u8) -> bool {
    table == EXTENDED && matches!(opcode, 0x4F | 0x5F)
}

macro_rules! handlers {
    ($($high:literal)*) => {
        [$(handlers!($high: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15),)*]
    };
    ($high:literal: $($low:literal)*) => {
        [$(Z80::handle::<TABLE, { $high << 4 | $low }, B>,)*]
    };
}

#[inline(always)]
fn handler<const TABLE: u8, B: Z80Bus>(opcode: u8) -> Handler<B> {
    let table: &[[Handler<B>; 16]; 16] =
        &const { handlers!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15) };
    table.as_flattened()[usize::from(opcode)]
}

impl Z80 {
    /// Runs one instruction, and then more while the bus allows. Or it takes an interrupt.
    #[inline(always)]
    pub fn step<B: Z80Bus>(&mut self, mut bus: B) -> B {
        match self.aftermath {
            Aftermath::PrefixIx => self.dispatch::<IX, B>(bus),
            Aftermath::PrefixIy => self.dispatch::<IY, B>(bus),
            Aftermath::EnabledInterrupts => self.dispatch::<HL, B>(bus),
            _ if self.iff1 && bus.interrupt_requested() => {
                self.take_interrupt(&mut bus);
                bus
            }
            Aftermath::Halted => {
                self.advance_refresh(1);
                bus.fetch_opcode(self.pc);
                bus
            }
            _ => self.dispatch::<HL, B>(bus),
        }
    }

    #[inline(always)]
    fn dispatch<const TABLE: u8, B: Z80Bus>(&mut self, mut bus: B) -> B {
        let opcode = bus.fetch_opcode(self.pc);
        let pc = self.pc.wrapping_add(1);
        bus.refresh(self);
        handler::<TABLE, B>(opcode)(self, bus, pc)
    }

    fn handle<const TABLE: u8, const OPCODE: u8, B: Z80Bus>(&mut self, mut bus: B, pc: u16) -> B {
        self.pc = pc;
        if const { TABLE == HL && OPCODE == 0xDD } {
            return self.dispatch::<IX, B>(bus);
        } else if const { TABLE == HL && OPCODE == 0xFD } {
            return self.dispatch::<IY, B>(bus);
        } else if const { TABLE == HL && OPCODE == 0xCB } {
            return self.dispatch::<BITS, B>(bus);
        } else if const { TABLE < BITS && OPCODE == 0xED } {
            return self.dispatch::<EXTENDED, B>(bus);
        }
        if const { uses_refresh(TABLE, OPCODE) } {
            bus.settle_refresh(self);
        }
        let previous = std::mem::replace(&mut self.aftermath, Aftermath::Nothing);
        match TABLE {
            BITS => self.execute_bit_instruction(&mut bus, OPCODE),
            EXTENDED => self.execute_extended(&mut bus, OPCODE),
            _ => self.execute::<TABLE, OPCODE, B>(&mut bus, previous),
        }
        let is_usual = !matches!(
            self.aftermath,
            Aftermath::Halted | Aftermath::PrefixIx | Aftermath::PrefixIy
        );
        let jumped_to = const { may_jump(TABLE, OPCODE) }.then_some(self.pc);
        if is_usual && bus.lets_step_go_on(jumped_to) { self.dispatch::<HL, B>(bus) } else { bus }
    }

    /// Nothing answers the acknowledge cycle, so the data bus reads 0xFF. In mode 0 that is RST 38h,
    /// the same as mode 1.
    #[inline(always)]
    fn take_interrupt<B: Z80Bus>(&mut self, bus: &mut B) {
        let previous = std::mem::replace(&mut self.aftermath, Aftermath::Nothing);
        if previous == Aftermath::CopiedInterruptEnable {
            self.f &= !PARITY;
        }
        self.iff1 = false;
        self.iff2 = false;
        self.advance_refresh(1);
        bus.idle(7);
        self.push(bus, self.pc);
        let target = match self.interrupt_mode {
            2 => self.read_word(bus, u16::from_be_bytes([self.i, 0xFF])),
            _ => 0x38,
        };
        self.jump(target);
    }
}
