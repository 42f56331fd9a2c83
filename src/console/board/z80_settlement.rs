//! Settling what the Z80 has done on the 68000's bus.
//!
//! Each use of that bus delays the 68000, which has already run. So the delays and the Z80's writes
//! are settled at set moments, and the result does not depend on how often the Z80 catches up in
//! between. For a sound driver, which only reads, one point of each line is enough. A Z80 that may
//! write is followed closely: it settles so often that each write is known before its time, and
//! lands at the 68000's first instruction boundary from then on.

use serde::{Deserialize, Serialize};

use super::memory_map::{Device, Width};
use super::z80_side::Z80Side;
use super::{Board, Hardware};
use crate::console::Timing;
use crate::console::address::Address;
use crate::console::clock::{MasterClock, TICKS_PER_LINE};
use crate::console::observer::{Access, Event};
use crate::console::vdp::status;

/// Mid-picture, so that a settlement does not delay the response to either interrupt.
pub(super) const SETTLEMENT_TICK: u64 = 2400;
/// No instruction reaches the bus sooner after its start: 7 cycles, and the wait for the bus.
const CLOSE_INTERVAL: u64 = 140;
/// A new program is followed for two frames, in which it shows what it is like.
const FOLLOWED_AFTER_RESET: u64 = 2 * 262 * TICKS_PER_LINE;
/// About a second, which spans the pauses of one that works in bursts.
pub(super) const FOLLOWED_AFTER_USE: u64 = 64 * 262 * TICKS_PER_LINE;
const FIRST_BANK_OF_WORK_RAM: u16 = (Address::WORK_RAM_START >> 15) as u16;
/// The 68000 loses 9.7 cycles on average for each access, by jgenesis' measurement.
const STALL_TENTHS_PER_ACCESS: u32 = 97;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Errand {
    Write(u8),
    /// The Z80 has its value already. What remains is that reading clears flags.
    ReadStatus,
    Unanswered {
        is_write: bool,
    },
}

/// An access whose effect on the 68000's side is yet to come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Posted {
    pub at: MasterClock,
    pub address: Address,
    pub errand: Errand,
}

impl Posted {
    pub fn is_vdp_write(&self) -> bool {
        matches!(self.errand, Errand::Write(_)) && Device::at(self.address) == Device::Vdp
    }
}

impl Z80Side {
    pub(super) fn cycles_owed(&self) -> u64 {
        (self.stall_owed / 10).into()
    }

    #[inline(always)]
    pub(super) fn owe_one_access(&mut self) {
        self.stall_owed += STALL_TENTHS_PER_ACCESS;
    }

    /// What it reads next may depend on its write, so it goes no further until that has landed.
    #[inline(always)]
    pub(super) fn waits_for_vdp(&self) -> bool {
        self.posted.iter().any(Posted::is_vdp_write)
    }

    #[inline(always)]
    pub fn is_followed_closely(&self) -> bool {
        self.followed_until.is_some()
    }

    #[inline(always)]
    fn looks_into_work_ram(&self) -> bool {
        self.bank >= FIRST_BANK_OF_WORK_RAM && self.is_running()
    }

    /// Whether the next settlement has more to do than to delay the 68000.
    #[inline(always)]
    pub(super) fn needs_attention(&self) -> bool {
        !self.posted.is_empty() || self.is_followed_closely() || self.looks_into_work_ram()
    }

    fn follow_until(&mut self, moment: MasterClock) {
        self.followed_until = self.followed_until.max(Some(moment));
    }
}

impl Hardware {
    /// For a Z80 that needs no attention.
    #[inline(always)]
    pub(super) fn settle_line(&mut self, cpu_is_running: bool) {
        // The delays that came before a wait for the VDP's FIFO have only shortened it.
        let since_wait = self.z80.next_settlement - self.ram_refresh.counted_from;
        if since_wait < TICKS_PER_LINE && self.model.timing != Timing::First {
            self.z80.stall_owed =
                (u64::from(self.z80.stall_owed) * since_wait / TICKS_PER_LINE) as u32;
        }
        self.ram_refresh.settle_line(self.z80.next_settlement, cpu_is_running);
        self.z80.next_settlement += TICKS_PER_LINE;
    }

    /// Returns whether the 68000 was delayed.
    #[inline(always)]
    pub(super) fn pay_for_z80(&mut self, cpu_is_running: bool) -> bool {
        if self.z80.stall_owed < 10 {
            return false;
        }
        let cycles = if cpu_is_running { self.z80.cycles_owed() } else { 0 };
        self.z80.stall_owed %= 10;
        self.clock.spend(cycles);
        cycles > 0
    }
}

impl Board {
    #[inline(always)]
    pub fn is_time_to_settle(&self) -> bool {
        self.now() >= self.hardware.z80.next_settlement
    }

    /// Returns whether the 68000 was delayed or written to. A stopped one loses no time.
    #[inline]
    pub fn settle_with_z80(&mut self, cpu_is_running: bool) -> bool {
        self.advance_z80_unless_waiting(self.hardware.z80.next_settlement);
        let has_landed = if self.hardware.z80.needs_attention() {
            self.settle_closely(cpu_is_running)
        } else {
            self.hardware.settle_line(cpu_is_running);
            false
        };
        self.hardware.pay_for_z80(cpu_is_running) || has_landed
    }

    /// Lands what is due, and chooses the next settlement. Returns whether anything landed.
    #[cold]
    #[inline(never)]
    fn settle_closely(&mut self, cpu_is_running: bool) -> bool {
        let settlement = self.hardware.z80.next_settlement;
        self.end_slice();
        self.catch_up_vdp();
        let mut has_landed = false;
        while self.land_next(|_| true) {
            has_landed = true;
            self.advance_z80(settlement);
        }
        let now = self.now();
        let vdp_status = self.hardware.vdp.status() & !status::FROM_BEAM;
        let z80 = &mut self.hardware.z80;
        let lines = (settlement.0 + TICKS_PER_LINE - SETTLEMENT_TICK) / TICKS_PER_LINE;
        let next_of_a_line = MasterClock(lines * TICKS_PER_LINE + SETTLEMENT_TICK);
        let soon = settlement + CLOSE_INTERVAL;
        if z80.looks_into_work_ram() || !z80.posted.is_empty() {
            z80.follow_until(soon);
        }
        z80.followed_until = z80.followed_until.filter(|&until| until > settlement);
        if z80.is_followed_closely() {
            let landings = z80.posted.iter().map(|posted| posted.at).filter(|&at| at > now);
            z80.next_settlement = landings.fold(soon, MasterClock::min);
            z80.settled_vdp_status = vdp_status;
        } else {
            z80.next_settlement = next_of_a_line;
            z80.settled_vdp_status = status::FIFO_EMPTY;
        }
        if z80.next_settlement >= next_of_a_line {
            self.hardware.ram_refresh.settle_line(settlement, cpu_is_running);
        }
        has_landed
    }

    /// To be called when the 68000 has set the Z80 running.
    pub(super) fn follow_released_z80(&mut self, starts_afresh: bool) {
        let now = self.now();
        let z80 = &mut self.hardware.z80;
        if starts_afresh {
            z80.follow_until(now + FOLLOWED_AFTER_RESET);
        }
        if starts_afresh || z80.looks_into_work_ram() {
            z80.follow_until(now + CLOSE_INTERVAL);
            z80.next_settlement = z80.next_settlement.min(now + CLOSE_INTERVAL);
            self.end_slice();
        }
    }

    /// For a Z80 that must catch up within one of the 68000's instructions.
    #[cold]
    #[inline(never)]
    pub(super) fn land_vdp_writes_before(&mut self, moment: MasterClock) {
        while self.hardware.z80.clock < moment && self.land_next(Posted::is_vdp_write) {
            self.advance_z80(moment);
        }
    }

    /// Lands the oldest access of a kind if its time has come, and returns whether there was one.
    fn land_next(&mut self, is_wanted: fn(&Posted) -> bool) -> bool {
        let now = self.now();
        let z80 = &mut self.hardware.z80;
        let place = z80.posted.iter().position(|posted| posted.at <= now && is_wanted(posted));
        let Some(place) = place.filter(|_| !self.hardware.vdp.holds_bus()) else { return false };
        let Posted { address, errand, .. } = z80.posted.remove(place);
        // A stray write to ROM changes nothing, whenever it lands.
        if address.get() as usize / 2 >= self.fast.plain_rom().len() {
            z80.follow_until(now + FOLLOWED_AFTER_USE);
        }
        match errand {
            Errand::Write(value) => self.land_write(address, value),
            Errand::ReadStatus => {
                self.hardware.vdp.read_status();
            }
            Errand::Unanswered { is_write } => {
                self.note(Event::Z80Unanswered { address, is_write });
                self.stop_for_good(address);
            }
        }
        true
    }

    fn land_write(&mut self, address: Address, value: u8) {
        let access = Access { address, bytes: 1, value: value.into() };
        self.note(Event::Z80Write(access, self.ram_before_write(address, Width::Byte)));
        let z80 = &mut self.hardware.z80;
        // A DMA may have begun since the instruction did.
        if z80.queued_since.is_none() && z80.is_running() && Device::at(address) == Device::Vdp {
            z80.clock = z80.clock.max(self.hardware.vdp.bus_released_at().unwrap_or(z80.clock));
        }
        let before = self.now();
        self.z80_run.is_landing = true;
        self.write_device(address, Width::Byte, value.into());
        self.z80_run.is_landing = false;
        // A full FIFO holds up both CPUs.
        self.hardware.z80.clock += self.now() - before;
    }
}
