//! Whether a step read or wrote some bytes, whoever did it: the 68000, the Z80 or DMA.

use super::provenance::{ByteAccess, Storage, accesses_of_68000};
use super::tracker::Events;
use super::written::{self, CARTRIDGE, VDP_DATA_PORT};
use crate::console::address::Address;
use crate::console::observer::{Access, Event, Z80Step};
use crate::console::vdp::DmaKind;
use crate::console::{Console, Space};
use crate::symbols::machine::Location;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Watchpoint {
    pub storage: Storage,
    pub reads: bool,
    pub writes: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Touch {
    Read,
    Written,
}

/// How far into `own` the first byte lies that `other` shares with it.
fn first_shared(own: &Range<u32>, other: &Range<u32>) -> Option<u32> {
    (own.start < other.end && other.start < own.end).then(|| other.start.saturating_sub(own.start))
}

/// Work RAM is named by its last mirror.
fn on_bus(address: u32, bytes: u32) -> Range<u32> {
    let start = Address::new(address).without_mirror().get();
    start..start.saturating_add(bytes)
}

impl Watchpoint {
    /// With the offset of the first watched byte that was touched, as the methods below give it.
    /// DMA counts when it starts, and a write to video memory when it enters the FIFO.
    pub fn touched_by(&self, events: Events, console: &Console) -> Option<(Touch, u32)> {
        if self.storage.is_on_sound_side()
            && let Some(touch) = self.touched_among(accesses_of_68000(events, console))
        {
            return Some(touch);
        }
        let happened = || events.iter().map(|(_, event)| event);
        if self.writes
            && let Some(offset) = happened().find_map(|event| self.written_by(event))
        {
            return Some((Touch::Written, offset));
        }
        if !self.reads {
            return None;
        }
        let offset = happened().find_map(|event| self.read_by(event));
        Some((Touch::Read, offset.or_else(|| self.read_through_port(events, console))?))
    }

    /// Whether only the Z80's own steps can show all that it is for. The Z80's writes on the 68000's bus
    /// are events of that bus, and it cannot read work RAM.
    pub fn needs_z80_steps(&self) -> bool {
        let is_in_cartridge = self.storage.keys().is_some_and(|keys| keys.start == CARTRIDGE);
        self.storage.is_on_sound_side() || self.reads && is_in_cartridge
    }

    pub fn touched_by_z80(&self, step: &Z80Step) -> Option<(Touch, u32)> {
        let counts = |access: &ByteAccess| !access.is_write || self.storage.is_on_sound_side();
        self.touched_among(step.accesses.iter().map(ByteAccess::from).filter(counts))
    }

    fn touched_among(&self, accesses: impl Iterator<Item = ByteAccess>) -> Option<(Touch, u32)> {
        let mut watched = accesses.filter(|it| if it.is_write { self.writes } else { self.reads });
        watched.find_map(|access| {
            let touch = if access.is_write { Touch::Written } else { Touch::Read };
            Some((touch, self.storage.offset_of_byte(access)?))
        })
    }

    fn offset_of(&self, space: Space, address: u32, bytes: u32) -> Option<u32> {
        let Storage::Memory(Location { space: own, address: start }, size) = self.storage else {
            return None;
        };
        match (own, space) {
            (Space::Bus, Space::Bus) => {
                first_shared(&on_bus(start.get(), size), &on_bus(address, bytes))
            }
            (Space::Z80Ram, Space::Bus) => first_shared(
                &on_bus(Address::Z80_SIDE + start.get(), size),
                &on_bus(address, bytes),
            ),
            _ => self.offset_of_keys(&written::keys(space, address, bytes)?),
        }
    }

    fn offset_of_keys(&self, keys: &Range<u32>) -> Option<u32> {
        first_shared(&self.storage.keys()?, keys).filter(|_| keys.start != CARTRIDGE)
    }

    fn offset_of_access(&self, access: &Access) -> Option<u32> {
        self.offset_of(Space::Bus, access.address.get(), access.bytes.into())
    }

    fn written_by(&self, event: &Event) -> Option<u32> {
        match event {
            Event::Write(access, _) | Event::Z80Write(access, _) => self.offset_of_access(access),
            Event::DmaStarted(transfer) => {
                written::dma_steps(*transfer).find_map(|(keys, _)| self.offset_of_keys(&keys))
            }
            _ => self.offset_of_keys(&written::keys_of_event(event)?),
        }
    }

    fn read_by(&self, event: &Event) -> Option<u32> {
        match event {
            Event::Read(access) => self.offset_of_access(access),
            Event::DmaStarted(transfer) => {
                let (space, bytes) = match transfer.kind {
                    DmaKind::FromBus => (Space::Bus, 2),
                    DmaKind::Copy => (Space::Vram, 1),
                    DmaKind::Fill => return None,
                };
                let mut steps = written::dma_steps(*transfer);
                steps.find_map(|(_, source)| self.offset_of(space, source, bytes))
            }
            _ => None,
        }
    }

    fn read_through_port(&self, events: Events, console: &Console) -> Option<u32> {
        let is_of_port = |event: &Event| matches!(event, Event::Read(access) if access.address.get() & !3 == VDP_DATA_PORT);
        let reads = events.iter().filter(|(_, event)| is_of_port(event)).count() as u32;
        let mut places = (1..=reads).filter_map(|ago| console.hardware().vdp.earlier_read(ago));
        places.find_map(|(memory, at)| self.offset_of(written::space_of(memory), at & !1, 2))
    }
}
