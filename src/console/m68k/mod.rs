//! The Motorola 68000, timed bus access by bus access, with its two-word prefetch queue.
//!
//! Each opcode has a handler that is specialised by operation, size and addressing mode. The bus
//! keeps the time, and whoever drives the CPU decides when it takes an interrupt. The common handlers
//! also run on any other [`Core`].
//!
//! The handlers take their fields straight from the opcode, for speed. All else that looks at code
//! matches on an [`instruction::Instruction`].

mod addressing;
mod alu;
mod bus_cycles;
mod core;
mod decode;
mod description;
mod dispatch;
mod exception;
mod handlers;
pub(crate) mod instruction;
mod registers;
#[cfg(test)]
pub(crate) mod test_bench;

pub(crate) use self::core::{Core, Space};
pub use dispatch::Decoder;
pub(crate) use dispatch::{Course, Dispatch, Handlers};
pub use exception::Vector;
pub use registers::{Activity, Registers};

/// The three function code pins, which tell what kind of access the CPU makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FunctionCode(pub u8);

/// What the 68000 is wired to. Each access takes four cycles and the device's wait states.
///
/// Addresses carry all 32 bits; a bus ignores the top eight, and bit 0 of a word's address.
/// `floating` is the word last prefetched, which data lines that nothing drives still hold.
pub trait M68kBus {
    fn fetch(&mut self, address: u32, code: FunctionCode, floating: u16) -> u16;
    fn read_word(&mut self, address: u32, code: FunctionCode, floating: u16) -> u16;
    fn read_byte(&mut self, address: u32, code: FunctionCode, floating: u16) -> u8;
    fn write_word(&mut self, address: u32, code: FunctionCode, value: u16);
    fn write_byte(&mut self, address: u32, code: FunctionCode, value: u8);
    fn idle(&mut self, cycles: u32);

    /// The write half of TAS's indivisible read-modify-write cycle.
    fn write_back_test_and_set(&mut self, address: u32, code: FunctionCode, value: u8) {
        self.write_byte(address, code, value);
    }

    /// The interrupt acknowledge cycle. Every interrupt is autovectored.
    fn acknowledge_interrupt(&mut self) {
        self.idle(4);
    }

    /// A word access to an odd address, which never reaches the bus. Returns whether the CPU
    /// raises an address error as a real one does, or goes on with the even address.
    fn refuse_odd_access(&mut self, _address: u32, _code: FunctionCode, _is_write: bool) -> bool {
        self.idle(4);
        true
    }

    /// The interrupt mask, the trace bit or the CPU's [`Activity`] may have changed.
    fn status_changed(&mut self) {}

    /// The CPU starts to process an exception.
    fn exception_started(&mut self, _vector: Vector) {}
}

/// The registers come first, where the host reaches them with its shortest instructions.
#[repr(C)]
pub struct M68k<B> {
    pub registers: Registers,
    pub bus: B,
}

/// An exception cut the instruction short and has been processed already, or a [`Core`] gave up.
#[derive(Debug)]
pub struct Aborted;

pub(crate) type Outcome<T = ()> = Result<T, Aborted>;

/// Operand sizes in bytes, as const generic arguments.
pub(crate) mod size {
    pub const BYTE: u8 = 1;
    pub const WORD: u8 = 2;
    pub const LONG: u8 = 4;

    /// How many of a register's 32 bits lie above an operand.
    pub const fn spare_bits(size: u8) -> u32 {
        32 - 8 * size as u32
    }

    pub const fn mask(size: u8) -> u32 {
        u32::MAX >> spare_bits(size)
    }

    pub const fn sign_extend(size: u8, value: u32) -> u32 {
        ((value << spare_bits(size)) as i32 >> spare_bits(size)) as u32
    }
}
