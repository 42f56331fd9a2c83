//! Work RAM's refresh, which delays the 68000 only if it wants that RAM at the time.
//!
//! A refresh falls due every 120 cycles, and waits a little for an access to follow. That access takes
//! 3 cycles longer. If none comes, the refresh costs nothing (traces of Nuked-MD, a model of the die).
//! Testing each access for that would slow the whole emulator by a tenth. So accesses are counted, and
//! once a line the 68000 pays what so many cost on average. Delays that come before a wait for the FIFO only
//! shorten that wait, so each one starts the count afresh (Overdrive's 512-colour screen needs that).

use serde::{Deserialize, Serialize};

use super::Board;
use crate::console::Timing;
use crate::console::clock::{M68K_DIVIDER, MasterClock, TICKS_PER_LINE};

/// Costs are worked out in this part of a cycle.
const UNIT: u64 = 1024;
const PERIOD_TICKS: u64 = 120 * M68K_DIVIDER;
const DELAY: u64 = 3 * UNIT;
/// Left alone, a refresh waits for 19 cycles in every 133, in which an access may meet it.
const COST_OF_A_LONE_ACCESS: u64 = DELAY * 19 / 133;
/// The bus's own refresh, of 2 cycles in 128, is hidden if it falls in the 4 cycles of such an access.
/// The clock has charged for it already.
const REFUND_FOR_AN_ACCESS: u64 = 2 * UNIT * 4 / 128;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct RamRefresh {
    /// When the last line was settled, or the last wait for the VDP's FIFO ended.
    pub(super) counted_from: MasterClock,
    /// The 68000's, since then.
    pub(super) accesses: u32,
    /// Paid after the Z80's stall has been reported, so that a debugger does not take them for the Z80's.
    pub(super) cycles_owed: u8,
}

impl RamRefresh {
    pub(super) const MOST_CYCLES_IN_A_LINE: u64 =
        (DELAY * TICKS_PER_LINE).div_ceil(PERIOD_TICKS * UNIT);

    #[inline(always)]
    pub(super) fn count_access(&mut self) {
        self.count_accesses(1);
    }

    #[inline(always)]
    pub(super) fn count_accesses(&mut self, count: u32) {
        self.accesses = self.accesses.wrapping_add(count);
    }

    #[inline(always)]
    pub(super) fn settle_line(&mut self, moment: MasterClock, cpu_is_running: bool) {
        let ticks = (moment - self.counted_from).min(TICKS_PER_LINE);
        self.counted_from = self.counted_from.max(moment);
        if self.accesses == 0 {
            return;
        }
        let accesses = u64::from(std::mem::take(&mut self.accesses));
        let cost = (accesses * COST_OF_A_LONE_ACCESS)
            .min(DELAY * ticks / PERIOD_TICKS)
            .saturating_sub(accesses * REFUND_FOR_AN_ACCESS);
        self.cycles_owed = if cpu_is_running { ((cost + UNIT / 2) / UNIT) as u8 } else { 0 };
    }
}

impl Board {
    #[inline(always)]
    pub(super) fn wait_for_fifo_until(&mut self, moment: MasterClock) {
        let before = self.hardware.clock;
        self.hardware.clock.wait_until(moment);
        if self.hardware.clock != before {
            self.hardware.ram_refresh.counted_from = moment;
            self.hardware.ram_refresh.accesses = 0;
        }
    }

    #[inline(always)]
    pub fn pay_for_ram_refresh(&mut self) {
        let cycles = std::mem::take(&mut self.hardware.ram_refresh.cycles_owed);
        if self.hardware.model.timing != Timing::First {
            self.hardware.clock.spend(cycles.into());
        }
    }
}
