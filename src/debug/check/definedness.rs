//! Which bits of RAM and of the registers hold what nothing has written.
//!
//! Such bits are followed through copies and arithmetic, and reported only once they decide a
//! branch, an address or a write to a port.

use super::{Reporter, Rule};
use crate::console::address::{Address, WORK_RAM_BYTES};
use crate::console::m68k::instruction::Instruction;
use crate::console::observer::Access;
use crate::console::{Console, Space};
use crate::debug::data_flow::{
    DataFlow, Decision, Derivation, Label, RegisterLabels, Surroundings,
};
use crate::debug::pages::{Ledger, Pages};
use crate::debug::tracker::Events;
use std::ops::Range;

/// From the YM2612 to the VDP. Save RAM and the Z80's RAM lie below: they only take a copy.
const PORTS: Range<u32> = 0xA0_4000..Address::WORK_RAM_START;

/// Bits that are unknown, and the offset in RAM of an unwritten byte that they came from.
#[derive(Clone, Copy, Debug)]
struct Unknown {
    bits: u32,
    origin: u16,
}

impl Label for Unknown {
    const CONSTANT: Self = Self { bits: 0, origin: 0 };

    #[inline(always)]
    fn is_constant(self) -> bool {
        self.bits == 0
    }

    #[inline(always)]
    fn derived(derivation: Derivation<Self>) -> Self {
        let [first, second] = derivation.inputs();
        let origin = if first.is_constant() { second.origin } else { first.origin };
        match derivation {
            // Lenient on purpose. Code saves and restores the status for its interrupt mask, and
            // the flags that ride along are left over from whatever came before.
            Derivation::SavedFlags(_) | Derivation::RestoredFlags(_) => Self::CONSTANT,
            _ => Self { bits: derivation.varying_bits(|input| input.bits), origin },
        }
    }
}

/// An [`Unknown`] for each byte, kept as plain bytes so that a snapshot can share them.
struct UnknownInRam {
    bits: [u8; WORK_RAM_BYTES],
    origins: [[u8; 2]; WORK_RAM_BYTES],
}

impl UnknownInRam {
    #[inline(always)]
    fn at(&self, offset: u16) -> (u8, u16) {
        (self.bits[usize::from(offset)], u16::from_ne_bytes(self.origins[usize::from(offset)]))
    }

    #[inline(always)]
    fn set(&mut self, offset: u16, bits: u8, origin: u16) {
        self.bits[usize::from(offset)] = bits;
        self.origins[usize::from(offset)] = origin.to_ne_bytes();
    }
}

pub(super) struct Definedness {
    ram: Box<UnknownInRam>,
    flow: DataFlow<Unknown>,
}

pub(super) struct PackedDefinedness {
    bits: Pages,
    origins: Pages,
    flow: DataFlow<Unknown>,
}

impl Definedness {
    pub fn new(console: &Console, is_at_power_on: bool) -> Self {
        let bits = [if is_at_power_on { u8::MAX } else { 0 }; WORK_RAM_BYTES];
        let mut ram = Box::new(UnknownInRam { bits, origins: [[0; 2]; WORK_RAM_BYTES] });
        ram.origins.iter_mut().zip(0..=u16::MAX).for_each(|(it, own)| *it = own.to_ne_bytes());
        Self { ram, flow: DataFlow::new(console.registers()) }
    }

    pub fn pack(&self, older: Option<&PackedDefinedness>, ledger: &Ledger) -> PackedDefinedness {
        let origins = self.ram.origins.as_flattened();
        PackedDefinedness {
            bits: Pages::of(&self.ram.bits, older.map(|older| &older.bits), ledger),
            origins: Pages::of(origins, older.map(|older| &older.origins), ledger),
            flow: self.flow.clone(),
        }
    }

    pub fn unpack(&mut self, packed: &PackedDefinedness) {
        packed.bits.copy_to(&mut self.ram.bits);
        packed.origins.copy_to(self.ram.origins.as_flattened_mut());
        self.flow = packed.flow.clone();
    }

    #[inline(always)]
    pub fn stepped(
        &mut self,
        instruction: Option<&Instruction>,
        events: Events,
        reporter: &mut Reporter,
    ) {
        let registers = reporter.console.registers();
        let mut surroundings = RamAndPorts { ram: &mut self.ram, reporter };
        self.flow.stepped(instruction, events, registers, &mut surroundings);
    }
}

struct RamAndPorts<'a, 'b> {
    ram: &'a mut UnknownInRam,
    reporter: &'a mut Reporter<'b>,
}

impl Surroundings<Unknown> for RamAndPorts<'_, '_> {
    #[inline]
    fn code_word(&self, address: Address) -> u16 {
        let byte = |at: Address| self.reporter.console.peek(Space::Bus, at.get()).unwrap_or(0);
        u16::from_be_bytes([byte(address), byte(address.offset(1))])
    }

    /// Only work RAM is kept track of, so what comes back from any other memory counts as known.
    #[inline(always)]
    fn load(&mut self, access: Access) -> Unknown {
        let Some(offset) = access.address.in_work_ram() else { return Unknown::CONSTANT };
        let (first, origin) = self.ram.at(offset);
        if access.bytes == 1 {
            return Unknown { bits: first.into(), origin };
        }
        let (second, second_origin) = self.ram.at(offset | 1);
        Unknown {
            bits: u16::from_be_bytes([first, second]).into(),
            origin: if first == 0 { second_origin } else { origin },
        }
    }

    #[inline(always)]
    fn store(&mut self, access: Access, unknown: Unknown) {
        let Unknown { bits, origin } = unknown;
        if let Some(offset) = access.address.in_work_ram() {
            let [high, low] = (bits as u16).to_be_bytes();
            if access.bytes == 1 {
                self.ram.set(offset, low, origin);
            } else {
                self.ram.set(offset, high, origin);
                self.ram.set(offset | 1, low, origin);
            }
        } else if bits != 0 && PORTS.contains(&access.address.get()) {
            report(unknown, &format!("what is written to {}", access.address), self.reporter);
        }
    }

    #[cold]
    fn decided(
        &mut self,
        decision: Decision,
        unknown: Unknown,
        registers: &mut RegisterLabels<Unknown>,
    ) {
        let decided = match decision {
            Decision::Address => "an address",
            Decision::Branch => "a branch",
            Decision::Loop => "a loop",
            Decision::Return => "a return",
            // Lenient on purpose. A quotient is reported where it is used, and the rule is about
            // branches, addresses and ports, which the CPU's mode is not.
            Decision::Trap | Decision::Mode => return,
        };
        report(unknown, decided, self.reporter);
        // One report is enough: what the registers hold from the same byte now counts as known.
        for held in registers.iter_mut().filter(|held| held.origin == unknown.origin) {
            *held = Unknown::CONSTANT;
        }
    }
}

#[cold]
fn report(unknown: Unknown, decided: &str, reporter: &mut Reporter) {
    let name = reporter.name(super::address_in_ram(unknown.origin.into()));
    reporter.report(Rule::UNINITIALISED_READ, || {
        format!("{name} was never written, and decides {decided}")
    });
}
