//! The core alone, in a memory full of seeded noise, for tests that run every opcode.

use super::{Decoder, FunctionCode, M68k, M68kBus, Registers, Vector};
use crate::console::address::Address;
use crate::console::clock::MasterClock;
use crate::console::observer::{Access, Event};
use fastrand::Rng;
use std::sync::LazyLock;

/// Where the instruction under test lies.
pub(crate) const START: Address = Address::new(0x1000);
pub(crate) const SUPERVISOR_MODE: u16 = 0x2000;

/// Code and data are apart, and writes change neither, since no instruction reads what it wrote.
#[derive(Clone)]
pub(crate) struct NoiseBus {
    seed: u64,
    opcode: u16,
    /// Every byte of data is two decimal digits.
    pub is_decimal: bool,
    /// Bits of data that differ from the noise.
    pub flipped: Vec<(Address, u8)>,
    /// The data cycles and exceptions so far, as the console would report them.
    pub events: Vec<(MasterClock, Event)>,
}

/// Often a value at which carries, signs and zeros turn.
fn noise(random: &mut Rng) -> u8 {
    let any = random.u8(..);
    [0, 0, 0xFF, 0x80, 0x7F, 1, any, any, any, any, any, any][random.usize(..12)]
}

pub(crate) fn decimal_digits(byte: u8) -> u8 {
    ((byte >> 4) % 10) << 4 | ((byte & 15) % 10)
}

impl NoiseBus {
    fn random_at(&self, address: Address) -> Rng {
        Rng::with_seed(self.seed ^ u64::from(address.get()) << 32)
    }

    pub fn code_word(&self, address: Address) -> u16 {
        if address == START { self.opcode } else { self.random_at(address).u16(..) }
    }

    pub fn data_byte(&self, address: Address) -> u8 {
        let byte = noise(&mut self.random_at(address));
        let byte = if self.is_decimal { decimal_digits(byte) } else { byte };
        let flips = self.flipped.iter().filter(|(at, _)| *at == address);
        flips.fold(byte, |byte, (_, bits)| byte ^ bits)
    }

    pub fn exception(&self) -> Option<Vector> {
        self.events.iter().find_map(|(_, event)| match event {
            Event::Exception(vector) => Some(*vector),
            _ => None,
        })
    }

    /// In the order of the bus cycles.
    pub fn bytes_read(&self) -> impl Iterator<Item = (Address, u8)> {
        let reads = self.events.iter().filter_map(|(_, event)| match event {
            Event::Read(access) => Some(*access),
            _ => None,
        });
        reads.flat_map(bytes_of)
    }

    /// In the order of the bus cycles.
    pub fn bytes_written(&self) -> impl Iterator<Item = (Address, u8)> {
        let writes = self.events.iter().filter_map(|(_, event)| match event {
            Event::Write(access, _) => Some(*access),
            _ => None,
        });
        writes.flat_map(bytes_of)
    }

    fn note(&mut self, event: Event) {
        self.events.push((MasterClock::default(), event));
    }
}

pub(crate) fn bytes_of(access: Access) -> impl Iterator<Item = (Address, u8)> {
    let bytes = access.value.to_be_bytes().into_iter().skip(2 - usize::from(access.bytes));
    (0..).map(move |offset| access.address.offset(offset)).zip(bytes)
}

// None is inlined, or each of the core's handlers would take as long to build as the console's.
impl M68kBus for NoiseBus {
    #[inline(never)]
    fn fetch(&mut self, address: u32, _: FunctionCode, _: u16) -> u16 {
        self.code_word(Address::new(address))
    }

    #[inline(never)]
    fn read_word(&mut self, address: u32, _: FunctionCode, _: u16) -> u16 {
        let address = Address::new(address & !1);
        let value = u16::from_be_bytes([address, address.offset(1)].map(|at| self.data_byte(at)));
        self.note(Event::Read(Access { address, bytes: 2, value }));
        value
    }

    #[inline(never)]
    fn read_byte(&mut self, address: u32, _: FunctionCode, _: u16) -> u8 {
        let address = Address::new(address);
        let value = self.data_byte(address);
        self.note(Event::Read(Access { address, bytes: 1, value: value.into() }));
        value
    }

    #[inline(never)]
    fn write_word(&mut self, address: u32, _: FunctionCode, value: u16) {
        self.note(Event::Write(Access { address: Address::new(address & !1), bytes: 2, value }, 0));
    }

    #[inline(never)]
    fn write_byte(&mut self, address: u32, _: FunctionCode, value: u8) {
        let access = Access { address: Address::new(address), bytes: 1, value: value.into() };
        self.note(Event::Write(access, 0));
    }

    fn idle(&mut self, _: u32) {}

    /// As on a tolerant console, so that no random address cuts an instruction short.
    fn refuse_odd_access(&mut self, _: u32, _: FunctionCode, _: bool) -> bool {
        false
    }

    #[inline(never)]
    fn exception_started(&mut self, vector: Vector) {
        self.note(Event::Exception(vector));
    }
}

/// A CPU in supervisor mode and a random state, whose next instruction has this opcode.
pub(crate) fn about_to_run(opcode: u16, random: &mut Rng) -> M68k<NoiseBus> {
    let bus = NoiseBus {
        seed: random.u64(..),
        opcode,
        is_decimal: false,
        flipped: Vec::new(),
        events: Vec::new(),
    };
    let mut registers = Registers::default();
    registers.set_status(SUPERVISOR_MODE | random.u16(..) & 0x071F);
    registers.general.fill_with(|| u32::from_be_bytes(std::array::from_fn(|_| noise(random))));
    registers.set_stack_pointers([random.u32(..), random.u32(..)]);
    registers.set_pc(START.get(), [opcode, bus.code_word(START.offset(2))]);
    M68k { registers, bus }
}

/// The CPU as it is after one more instruction.
pub(crate) fn after_running(before: &M68k<NoiseBus>) -> M68k<NoiseBus> {
    static DECODER: LazyLock<Decoder<NoiseBus>> = LazyLock::new(Decoder::default);
    let mut cpu = M68k { registers: before.registers.clone(), bus: before.bus.clone() };
    cpu.execute(&DECODER);
    cpu
}
