//! The Z80's side of the board, and how the 68000 controls it.
//!
//! The Z80 runs behind the 68000, and catches up before the 68000 changes anything that it could
//! see. The other way round is harder, and `z80_settlement.rs` deals with it.

use serde::{Deserialize, Serialize};

use super::Board;
use super::z80_settlement::{Posted, SETTLEMENT_TICK};
use crate::console::address::Address;
use crate::console::clock::{MasterClock, Z80_DIVIDER};
use crate::console::memory::Memory;
use crate::console::observer::Event;
use crate::console::vdp::status;
use crate::console::z80::Z80;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Z80Side {
    pub cpu: Box<Z80>,
    pub ram: Memory<0x2000>,
    /// Bits 15 to 23 of the address behind the Z80's upper 32 KiB.
    pub bank: u16,
    pub bus_requested: bool,
    pub in_reset: bool,
    /// When the next instruction starts.
    pub clock: MasterClock,
    pub(super) paused_at: MasterClock,
    /// When the last instruction asked for the 68000's bus, if a DMA still has it.
    pub(super) queued_since: Option<MasterClock>,
    pub(super) next_settlement: MasterClock,
    /// Tenths of a 68000 cycle.
    pub(super) stall_owed: u32,
    /// A line has time for about twenty.
    pub(super) posted: Vec<Posted>,
    pub(super) followed_until: Option<MasterClock>,
    /// The VDP's status at the last close settlement, without the bits that follow from the beam.
    pub(super) settled_vdp_status: u16,
    /// The VDP's command is a read, and a DMA was under way when it was given.
    pub(super) vdp_had_dma: bool,
}

impl Default for Z80Side {
    fn default() -> Self {
        Self {
            cpu: Box::default(),
            ram: Memory::default(),
            bank: 0,
            bus_requested: false,
            in_reset: true,
            clock: MasterClock(0),
            paused_at: MasterClock(0),
            queued_since: None,
            next_settlement: MasterClock(SETTLEMENT_TICK),
            stall_owed: 0,
            posted: Vec::new(),
            followed_until: None,
            settled_vdp_status: status::FIFO_EMPTY,
            vdp_had_dma: false,
        }
    }
}

impl Z80Side {
    /// A Z80 in reset does not answer a bus request (jgenesis 144).
    pub fn bus_granted(&self) -> bool {
        self.bus_requested && !self.in_reset
    }

    /// Where the 68000 finds what the Z80 has at an address, without mirrors.
    pub fn main_address_of(&self, address: u16) -> Address {
        let on_bus = match address {
            ..0x7F00 => Address::Z80_SIDE + u32::from(address),
            0x7F00..0x8000 => 0xC0_0000 | u32::from(address & 0xFF),
            _ => u32::from(self.bank) << 15 | u32::from(address & 0x7FFF),
        };
        Address::new(on_bus).without_any_mirror()
    }

    #[inline(always)]
    pub fn is_running(&self) -> bool {
        !self.bus_requested && !self.in_reset
    }
}

impl Board {
    pub(super) fn set_z80_controls(&mut self, bus_requested: bool, in_reset: bool) {
        let now = self.now();
        self.run_z80_to(now);
        let z80 = &mut self.hardware.z80;
        let was_running = z80.is_running();
        // The same line resets the YM2612 (jgenesis 397).
        if in_reset != z80.in_reset {
            z80.cpu.reset();
            self.hardware.sound.reset_fm(now, &mut self.mixer);
        }
        z80.bus_requested = bus_requested;
        z80.in_reset = in_reset;
        match (was_running, z80.is_running()) {
            (true, false) => z80.paused_at = now,
            (false, true) => {
                z80.clock += (now - z80.paused_at).next_multiple_of(Z80_DIVIDER);
                let starts_afresh = z80.cpu.pc == 0;
                self.follow_released_z80(starts_afresh);
            }
            _ => {}
        }
    }

    /// The address within the Z80's lower half, if the 68000 gets there. That costs one more
    /// cycle (jgenesis 255; Pac-Man 2 needs it).
    fn reach_z80_side(&mut self, address: Address) -> Option<u16> {
        if !self.hardware.z80.bus_granted() {
            return None;
        }
        self.hardware.clock.spend(1);
        let local = address.get() as u16 & 0x7FFF;
        // The way to the VDP leads back over the bus that the 68000 is holding.
        if local >= 0x7F00 {
            self.lock_up(address);
            return None;
        }
        Some(local)
    }

    pub(super) fn read_z80_side(&mut self, address: Address) -> Option<u8> {
        let local = self.reach_z80_side(address)?;
        Some(self.read_z80_local(self.now(), local))
    }

    pub(super) fn write_z80_side(&mut self, address: Address, value: u8) {
        if let Some(local) = self.reach_z80_side(address) {
            self.write_z80_local(self.now(), local, value, false);
        }
    }

    #[inline(always)]
    pub(super) fn read_z80_local(&mut self, now: MasterClock, address: u16) -> u8 {
        match address {
            ..0x4000 => self.hardware.z80.ram[usize::from(address & 0x1FFF)],
            0x4000..0x6000 => {
                self.hardware.sound.read_fm_status(now, address as u8 & 3, &mut self.mixer)
            }
            _ => 0xFF,
        }
    }

    #[inline(always)]
    pub(super) fn write_z80_local(
        &mut self,
        now: MasterClock,
        address: u16,
        value: u8,
        by_z80: bool,
    ) {
        let z80 = &mut self.hardware.z80;
        match address {
            ..0x4000 => z80.ram[usize::from(address & 0x1FFF)] = value,
            0x4000..0x6000 => {
                let port = address as u8 & 3;
                self.hardware.sound.write_fm(now, port, value, &mut self.mixer);
                if self.fast.watch.reads && self.fast.watch.writes {
                    self.note(Event::FmWrite { at: now, port, value, by_z80 });
                }
            }
            // The bank register shifts in one bit at a time, from the top.
            0x6000..0x6100 => z80.bank = z80.bank >> 1 | u16::from(value & 1) << 8,
            _ => {}
        }
    }
}
