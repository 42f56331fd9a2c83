//! Which bits of RAM and of the registers hold what nothing has written.
//!
//! Such bits are followed through copies and arithmetic, and reported only once they decide a
//! branch, an address or a write to a port.

use super::propagation::Propagation;
use super::{Rule, Scene};
use crate::console::Console;
use crate::console::address::Address;
use crate::console::observer::{Access, Event};
use crate::debug::tracker::Events;

/// Bits that are unknown, and the offset in RAM of an unwritten byte that they came from.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Unknown {
    pub bits: u32,
    pub origin: u16,
}

impl Unknown {
    pub fn is_none(self) -> bool {
        self.bits == 0
    }

    pub fn with(self, bits: u32) -> Self {
        Self { bits, ..self }
    }

    pub fn or(self, other: Self) -> Self {
        (if self.is_none() { other } else { self }).with(self.bits | other.bits)
    }
}

pub(super) struct Definedness {
    /// For each byte, its unknown bits and their origin.
    ram: Box<[(u8, u16); 0x1_0000]>,
    pub registers: [Unknown; 16],
    /// In the condition code register's order.
    pub flags: Unknown,
    /// A bit for each pair of conditions whose outcome is known, though their flags are not.
    pub settled_conditions: u8,
    any_register_is_unknown: bool,
    /// The registers before the step.
    pub values: [u32; 16],
}

/// Save RAM and the Z80's RAM only take a copy.
fn is_port(address: Address) -> bool {
    (0xA0_4000..Address::WORK_RAM_START).contains(&address.get())
}

impl Definedness {
    pub fn new(console: &Console, is_at_power_on: bool) -> Self {
        let unknown = if is_at_power_on { 0xFF } else { 0 };
        let ram: Box<[(u8, u16)]> = (0..=u16::MAX).map(|offset| (unknown, offset)).collect();
        Self {
            ram: ram.try_into().expect("there is one for each u16"),
            registers: Default::default(),
            flags: Unknown::default(),
            settled_conditions: 0,
            any_register_is_unknown: false,
            values: console.registers().general,
        }
    }

    #[inline(always)]
    pub fn load(&self, access: Access) -> Unknown {
        let Some(offset) = access.address.in_work_ram() else { return Unknown::default() };
        let byte = |offset: u16, shift: u32| {
            let (bits, origin) = self.ram[usize::from(offset)];
            Unknown { bits: u32::from(bits) << shift, origin }
        };
        if access.bytes == 1 { byte(offset, 0) } else { byte(offset, 8).or(byte(offset | 1, 0)) }
    }

    /// Takes the low byte or word of `unknown`.
    #[inline(always)]
    pub fn store(&mut self, access: Access, unknown: Unknown, scene: &mut Scene) {
        let bits = if access.bytes == 1 { unknown.bits & 0xFF } else { unknown.bits & 0xFFFF };
        if let Some(offset) = access.address.in_work_ram() {
            self.ram[usize::from(offset)] = ((bits >> 8) as u8, unknown.origin);
            self.ram[usize::from(offset | u16::from(access.bytes == 2))] =
                (bits as u8, unknown.origin);
        } else if bits != 0 && is_port(access.address) {
            Self::report(unknown, &format!("what is written to {}", access.address), scene);
        }
    }

    #[cold]
    pub fn report(unknown: Unknown, decided: &str, scene: &mut Scene) {
        let name = scene.name(Address::new(0xFF_0000 | u32::from(unknown.origin)));
        scene.report(Rule::UNINITIALISED_READ, || {
            format!("{name} was never written, and decides {decided}")
        });
    }

    #[inline(always)]
    pub fn stepped(&mut self, opcode: Option<u16>, events: Events, scene: &mut Scene) {
        let reads_unknown = |(_, event): &(_, Event)| matches!(*event, Event::Read(access) if !self.load(access).is_none());
        let needs_care = self.any_register_is_unknown || events.iter().any(reads_unknown);
        // What the instruction writes counts as known, until the propagation says otherwise.
        let followed =
            opcode.filter(|_| needs_care).map(|opcode| Propagation::of(opcode, events, self));
        for (_, event) in events {
            if let Event::Write(access, _) | Event::Z80Write(access, _) = *event {
                self.store(access, Unknown::default(), scene);
            }
        }
        if let Some(propagation) = followed {
            propagation.apply(self, scene);
            self.any_register_is_unknown =
                !self.flags.is_none() || self.registers.iter().any(|register| !register.is_none());
        }
        self.values = scene.console.registers().general;
    }
}
