//! Work RAM's refresh, which delays the 68000 only if it wants that RAM at the time.
//!
//! A refresh falls due every 120 cycles, and waits a little for an access to follow. That access takes
//! 3 cycles longer. If none comes, the refresh costs nothing (traces of Nuked-MD, a model of the die).
//! Testing each access for that would slow the whole emulator by a tenth. So accesses are counted, and
//! once a line the 68000 pays what so many cost on average.

use serde::{Deserialize, Serialize};

use super::Board;
use crate::console::clock::{M68K_DIVIDER, TICKS_PER_LINE};

/// Costs are worked out in this part of a cycle.
const UNIT: u64 = 1024;
const PERIOD: u64 = 120;
const DELAY: u64 = 3 * UNIT;
/// Left alone, a refresh waits for 19 cycles in every 133, in which an access may meet it.
const COST_OF_A_LONE_ACCESS: u64 = DELAY * 19 / 133;
const COST_OF_MEETING_ALL: u64 = DELAY * TICKS_PER_LINE / M68K_DIVIDER / PERIOD;
/// The bus's own refresh, of 2 cycles in 128, is hidden if it falls in the 4 cycles of such an access.
/// The clock has charged for it already.
const REFUND_FOR_AN_ACCESS: u64 = 2 * UNIT * 4 / 128;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct RamRefresh {
    /// The 68000's accesses since the last line was settled.
    pub(super) accesses: u32,
    /// Paid before its next step, so that a debugger does not take them for the Z80's.
    pub(super) cycles_owed: u8,
}

impl RamRefresh {
    pub(super) const MOST_CYCLES_IN_A_LINE: u64 = COST_OF_MEETING_ALL.div_ceil(UNIT);

    #[inline(always)]
    pub(super) fn count_access(&mut self) {
        self.accesses = self.accesses.wrapping_add(1);
    }

    #[inline(always)]
    pub(super) fn settle_line(&mut self, cpu_is_running: bool) {
        let accesses = u64::from(std::mem::take(&mut self.accesses));
        let cost = (accesses * COST_OF_A_LONE_ACCESS)
            .min(COST_OF_MEETING_ALL)
            .saturating_sub(accesses * REFUND_FOR_AN_ACCESS);
        self.cycles_owed = if cpu_is_running { ((cost + UNIT / 2) / UNIT) as u8 } else { 0 };
    }
}

impl Board {
    #[inline(always)]
    pub fn owes_for_ram_refresh(&self) -> bool {
        self.hardware.ram_refresh.cycles_owed > 0
    }

    #[inline(always)]
    pub fn pay_for_ram_refresh(&mut self) {
        let cycles = std::mem::take(&mut self.hardware.ram_refresh.cycles_owed);
        #[cfg(test)]
        let cycles = if self.refreshes_work_ram { cycles } else { 0 };
        self.hardware.clock.spend(cycles.into());
    }
}
