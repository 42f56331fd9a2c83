//! The Z80's side of the board, and how the 68000 controls it and shares its own bus with it.
//!
//! The Z80 runs behind the 68000, and catches up before the 68000 changes anything that it could
//! see. The other way round is harder: each use of the 68000's bus delays the 68000, which has
//! already run. So those delays, and the Z80's writes on that bus, are settled at one fixed point
//! of each line. The result then does not depend on how often the Z80 catches up in between.

use serde::{Deserialize, Serialize};

use super::Board;
use super::memory_map::Width;
use crate::console::address::Address;
use crate::console::clock::{MasterClock, TICKS_PER_LINE, Z80_DIVIDER};
use crate::console::memory::Memory;
use crate::console::observer::{Access, Event};
use crate::console::z80::Z80;

/// Mid-picture, so that a settlement does not delay the response to either interrupt.
const SETTLEMENT_TICK: u64 = 2400;
/// The 68000 loses 9.7 cycles on average for each access, by jgenesis' measurement.
const STALL_TENTHS_PER_ACCESS: u32 = 97;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Z80Side {
    pub cpu: Z80,
    pub ram: Memory<0x2000>,
    /// Bits 15 to 23 of the address behind the Z80's upper 32 KiB.
    pub bank: u16,
    pub bus_requested: bool,
    pub in_reset: bool,
    /// When the next instruction starts.
    pub(super) clock: MasterClock,
    pub(super) paused_at: MasterClock,
    /// When the last instruction asked for the 68000's bus, if a DMA still has it.
    pub(super) queued_since: Option<MasterClock>,
    pub(super) next_settlement: MasterClock,
    /// Tenths of a 68000 cycle.
    pub(super) stall_owed: u32,
    /// A line has time for about twenty.
    pub(super) posted_writes: Vec<(Address, u8)>,
}

impl Default for Z80Side {
    fn default() -> Self {
        Self {
            cpu: Z80::default(),
            ram: Memory::default(),
            bank: 0,
            bus_requested: false,
            in_reset: true,
            clock: MasterClock(0),
            paused_at: MasterClock(0),
            queued_since: None,
            next_settlement: MasterClock(SETTLEMENT_TICK),
            stall_owed: 0,
            posted_writes: Vec::new(),
        }
    }
}

impl Z80Side {
    /// A Z80 in reset does not answer a bus request (jgenesis 144).
    pub fn bus_granted(&self) -> bool {
        self.bus_requested && !self.in_reset
    }

    #[inline(always)]
    pub fn is_running(&self) -> bool {
        !self.bus_requested && !self.in_reset
    }

    pub(super) fn cycles_owed(&self) -> u64 {
        (self.stall_owed / 10).into()
    }

    #[inline(always)]
    pub(super) fn owe_one_access(&mut self) {
        self.stall_owed += STALL_TENTHS_PER_ACCESS;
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
            (false, true) => z80.clock += (now - z80.paused_at).next_multiple_of(Z80_DIVIDER),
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

    #[inline(always)]
    pub fn is_time_to_settle(&self) -> bool {
        self.now() >= self.hardware.z80.next_settlement
    }

    /// Returns whether the 68000 was delayed or written to. A stopped one loses no time.
    #[inline]
    pub fn settle_with_z80(&mut self, cpu_is_running: bool) -> bool {
        self.run_z80_unless_waiting(self.hardware.z80.next_settlement);
        let z80 = &mut self.hardware.z80;
        z80.next_settlement += TICKS_PER_LINE;
        let cycles = if cpu_is_running { z80.cycles_owed() } else { 0 };
        z80.stall_owed %= 10;
        self.hardware.clock.spend(cycles);
        let has_writes = !z80.posted_writes.is_empty();
        if has_writes {
            self.land_posted_writes();
        }
        has_writes || cycles > 0
    }

    #[cold]
    fn land_posted_writes(&mut self) {
        for (address, value) in std::mem::take(&mut self.hardware.z80.posted_writes) {
            let access = Access { address, bytes: 1, value: value.into() };
            self.note(Event::Z80Write(access, self.ram_before_write(address, Width::Byte)));
            self.write_device(address, Width::Byte, value.into());
        }
    }
}
