//! Whether a step read or wrote some bytes, whoever did it: the 68000, the Z80 or DMA.

use super::provenance::Storage;
use super::tracker::Events;
use super::written::{self, CARTRIDGE};
use crate::console::address::Address;
use crate::console::observer::{Access, Event};
use crate::console::vdp::DmaKind;
use crate::console::{Console, Space};
use crate::symbols::machine::Location;
use std::ops::Range;

const Z80_RAM_ON_BUS: u32 = 0xA0_0000;
const VDP_DATA_PORT: u32 = 0xC0_0000;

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

fn overlap(one: &Range<u32>, other: &Range<u32>) -> bool {
    one.start < other.end && other.start < one.end
}

/// Work RAM is named by its last mirror.
fn on_bus(address: u32, bytes: u32) -> Range<u32> {
    let address = Address::new(address);
    let start = address.in_work_ram().map_or(address.get(), |at| 0xFF_0000 | u32::from(at));
    start..start.saturating_add(bytes)
}

impl Watchpoint {
    /// DMA counts when it starts, and a write to video memory when it enters the FIFO.
    pub fn touched_by(&self, events: Events, console: &Console) -> Option<Touch> {
        let happened = || events.iter().map(|(_, event)| event);
        if self.writes && happened().any(|event| self.is_written_by(event)) {
            return Some(Touch::Written);
        }
        let is_read = self.reads
            && (happened().any(|event| self.is_read_by(event))
                || self.is_read_through_port(events, console));
        is_read.then_some(Touch::Read)
    }

    fn covers(&self, space: Space, address: u32, bytes: u32) -> bool {
        let Storage::Memory(Location { space: own, address: start }, size) = self.storage else {
            return false;
        };
        match (own, space) {
            (Space::Bus, Space::Bus) => {
                overlap(&on_bus(start.get(), size), &on_bus(address, bytes))
            }
            (Space::Z80Ram, Space::Bus) => {
                overlap(&on_bus(Z80_RAM_ON_BUS + start.get(), size), &on_bus(address, bytes))
            }
            _ => written::keys(space, address, bytes).is_some_and(|keys| self.covers_keys(&keys)),
        }
    }

    fn covers_keys(&self, keys: &Range<u32>) -> bool {
        keys.start != CARTRIDGE && self.storage.keys().is_some_and(|own| overlap(&own, keys))
    }

    fn covers_access(&self, access: &Access) -> bool {
        self.covers(Space::Bus, access.address.get(), access.bytes.into())
    }

    fn is_written_by(&self, event: &Event) -> bool {
        match event {
            Event::Write(access, _) | Event::Z80Write(access, _) => self.covers_access(access),
            Event::DmaStarted(transfer) => {
                written::dma_steps(*transfer).any(|(keys, _)| self.covers_keys(&keys))
            }
            _ => written::keys_of_event(event).is_some_and(|keys| self.covers_keys(&keys)),
        }
    }

    fn is_read_by(&self, event: &Event) -> bool {
        match event {
            Event::Read(access) => self.covers_access(access),
            Event::DmaStarted(transfer) => {
                let (space, bytes) = match transfer.kind {
                    DmaKind::FromBus => (Space::Bus, 2),
                    DmaKind::Copy => (Space::Vram, 1),
                    DmaKind::Fill => return false,
                };
                written::dma_steps(*transfer).any(|(_, source)| self.covers(space, source, bytes))
            }
            _ => false,
        }
    }

    fn is_read_through_port(&self, events: Events, console: &Console) -> bool {
        let is_of_port = |event: &Event| matches!(event, Event::Read(access) if access.address.get() & !3 == VDP_DATA_PORT);
        let reads = events.iter().filter(|(_, event)| is_of_port(event)).count() as u32;
        let mut places = (1..=reads).filter_map(|ago| console.hardware().vdp.earlier_read(ago));
        places.any(|(memory, address)| self.covers(written::space_of(memory), address & !1, 2))
    }
}
