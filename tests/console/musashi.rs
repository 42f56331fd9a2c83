//! A second opinion on the 68000: every opcode, from seeded random states, against `r68k`, the
//! port of Musashi. Where the two differ by design, the vectors decide, and the case is named here.

use std::collections::BTreeMap;

use fastrand::Rng;
use megascope::internals::{Activity, Decoder, FunctionCode, M68k, M68kBus, Registers, Vector};
use r68k::{AddressBus, AddressSpace, AutoInterruptController, ConfiguredCore, ProcessingState};

const PC: u32 = 0x1000;

/// Memory full of noise, with mostly even words so that few accesses fault.
#[derive(Clone, Default)]
struct Noise {
    seed: u64,
    opcode: u16,
    written: BTreeMap<u32, u8>,
    exception: Option<Vector>,
}

impl Noise {
    fn byte(&self, address: u32) -> u8 {
        let address = address & 0xFF_FFFF;
        let unwritten = || match address.checked_sub(PC) {
            Some(index @ 0..2) => self.opcode.to_be_bytes()[index as usize],
            _ => Rng::with_seed(self.seed ^ u64::from(address) << 32).u8(..) & !(address as u8 & 1),
        };
        self.written.get(&address).copied().unwrap_or_else(unwritten)
    }

    fn load(&self, address: u32, bytes: u32) -> u32 {
        (0..bytes).fold(0, |value, offset| {
            value << 8 | u32::from(self.byte(address.wrapping_add(offset)))
        })
    }

    fn store(&mut self, address: u32, bytes: u32, value: u32) {
        for offset in 0..bytes {
            self.written.insert(
                address.wrapping_add(offset) & 0xFF_FFFF,
                (value >> (8 * (bytes - 1 - offset))) as u8,
            );
        }
    }
}

impl M68kBus for Noise {
    fn fetch(&mut self, address: u32, _: FunctionCode, _: u16) -> u16 {
        self.load(address, 2) as u16
    }
    fn read_word(&mut self, address: u32, _: FunctionCode, _: u16) -> u16 {
        self.load(address, 2) as u16
    }
    fn read_byte(&mut self, address: u32, _: FunctionCode, _: u16) -> u8 {
        self.byte(address)
    }
    fn write_word(&mut self, address: u32, _: FunctionCode, value: u16) {
        self.store(address, 2, value.into());
    }
    fn write_byte(&mut self, address: u32, _: FunctionCode, value: u8) {
        self.store(address, 1, value.into());
    }
    fn idle(&mut self, _: u32) {}
    fn exception_started(&mut self, vector: Vector) {
        self.exception = Some(vector);
    }
}

impl AddressBus for Noise {
    fn copy_from(&mut self, other: &Self) {
        *self = other.clone();
    }
    fn read_byte(&self, _: AddressSpace, address: u32) -> u32 {
        self.load(address, 1)
    }
    fn read_word(&self, _: AddressSpace, address: u32) -> u32 {
        self.load(address, 2)
    }
    fn read_long(&self, _: AddressSpace, address: u32) -> u32 {
        self.load(address, 4)
    }
    fn write_byte(&mut self, _: AddressSpace, address: u32, value: u32) {
        self.store(address, 1, value);
    }
    fn write_word(&mut self, _: AddressSpace, address: u32, value: u32) {
        self.store(address, 2, value);
    }
    fn write_long(&mut self, _: AddressSpace, address: u32, value: u32) {
        self.store(address, 4, value);
    }
}

#[derive(Debug, PartialEq)]
struct Outcome {
    general: [u32; 16],
    stack_pointers: [u32; 2],
    pc: u32,
    status: u16,
    written: BTreeMap<u32, u8>,
}

fn is_decimal(opcode: u16) -> bool {
    opcode & 0xB1F0 == 0x8100 || opcode & 0xFFC0 == 0x4800 && opcode & 0x38 != 0x08
}

/// Instructions on which the vectors show Musashi to differ from the chip.
fn is_known_difference(opcode: u16, registers: &Registers) -> bool {
    let dividend = registers.general[usize::from(opcode >> 9 & 7)];
    // Decimal arithmetic on digits above 9.
    is_decimal(opcode)
    // BTST of a constant bit of a constant, which is no instruction, and LINK A7.
    || matches!(opcode, 0x083C | 0x4E57)
    // A displacement of -1, which only later processors take as a prefix.
    || opcode & 0xF0FF == 0x60FF
    // DIVS of the most negative number, which Musashi does not let overflow.
    || opcode & 0xF1C0 == 0x81C0 && dividend == 0x8000_0000
}

/// The trace bit, which `r68k` lacks, and the flags that the manual leaves undefined.
fn undefined_flags(opcode: u16, status: u16) -> u16 {
    0x8000
        | match opcode & 0xF1C0 {
            0x4180 => 0x0F,
            0x80C0 | 0x81C0 if status & 2 != 0 => 0x0D,
            _ => 0,
        }
}

#[test]
fn every_opcode_agrees_with_musashi() {
    let decoder = Decoder::default();
    let mut theirs = ConfiguredCore::new_with(PC, AutoInterruptController::new(), Noise::default());
    let mut random = Rng::with_seed(68_000);
    let mut compared = 0;
    let mut differences = Vec::new();
    for opcode in (0..4).flat_map(|_| 0..=u16::MAX) {
        let memory = Noise { seed: random.u64(..), opcode, ..Noise::default() };
        let mut registers = Registers::default();
        registers.set_status(random.u16(..) & 0x271F);
        for (number, register) in registers.general.iter_mut().enumerate() {
            let edge =
                *random.choice(&[0, 1, 0x7F, 0x80, 0x7FFF, 0x8000, 0x8000_0000, u32::MAX]).unwrap();
            *register = if number >= 8 {
                random.u32(..) & !1
            } else if random.bool() {
                edge
            } else {
                random.u32(..)
            };
        }
        registers.set_stack_pointers([0; 2].map(|_| random.u32(0x2000..) & !1));
        registers.set_pc(PC, [opcode, memory.load(PC + 2, 2) as u16]);

        if is_known_difference(opcode, &registers) {
            continue;
        }

        theirs.sr_to_flags(registers.status());
        theirs.pc = PC;
        theirs.prefetch_addr = 0;
        theirs.dar = registers.general;
        [theirs.inactive_usp, theirs.inactive_ssp] = registers.stack_pointers();
        theirs.mem = memory.clone();
        theirs.processing_state = ProcessingState::Normal;

        let mut ours = M68k { registers, bus: memory };
        ours.execute(&decoder);
        let M68k { registers, bus } = ours;
        // Musashi has no true address error frame, and the other two stack undefined flags.
        let stacks_undefined =
            [Vector::ADDRESS_ERROR, Vector::DIVISION_BY_ZERO, Vector::OUT_OF_BOUNDS];
        if bus.exception.is_some_and(|vector| stacks_undefined.contains(&vector)) {
            continue;
        }
        assert_ne!(registers.activity(), Activity::Halted);
        theirs.execute1();
        let defined = !undefined_flags(opcode, registers.status());
        let actual = Outcome {
            general: registers.general,
            stack_pointers: registers.stack_pointers(),
            pc: registers.pc(),
            status: registers.status() & defined,
            written: bus.written,
        };
        let expected = Outcome {
            general: theirs.dar,
            stack_pointers: [theirs.usp(), theirs.ssp()],
            pc: theirs.pc,
            status: theirs.status_register() & defined,
            written: std::mem::take(&mut theirs.mem.written),
        };
        if actual != expected {
            differences.push(format!("{opcode:04X}\n  ours   {actual:X?}\n  theirs {expected:X?}"));
        }
        compared += 1;
    }
    let opcodes: std::collections::BTreeSet<&str> =
        differences.iter().map(|text| &text[..4]).collect();
    assert!(differences.is_empty(), "{opcodes:?} differ, first {}", differences[0]);
    assert!(compared > 230_000, "only {compared} cases were compared");
}
