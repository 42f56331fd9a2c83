//! The 68000's clock, and the bus refresh that slows it.
//!
//! Refresh takes the bus for 2 cycles in every 128. Counting only the other 126 turns that into a
//! fixed mapping to the master clock, which costs an instruction nothing.

use serde::{Deserialize, Serialize};

use crate::console::clock::{M68K_DIVIDER, MasterClock};

const PERIOD: u64 = 128;
const REFRESH: u64 = 2;
const USABLE: u64 = PERIOD - REFRESH;

/// 68000 cycles since power-on, without those lost to refresh.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct CpuClock(u64);

impl CpuClock {
    /// The first cycle at or after a moment.
    #[inline(always)]
    pub fn reaching(moment: MasterClock) -> Self {
        // Knowing a bound, the compiler divides in fewer instructions.
        let cycles = moment.0.saturating_add(M68K_DIVIDER - 1).min(u64::MAX >> 2) / M68K_DIVIDER;
        Self(cycles - (0..REFRESH).map(|cycle| (cycles + cycle) / PERIOD).sum::<u64>())
    }

    #[inline(always)]
    pub fn now(self) -> MasterClock {
        MasterClock((self.0 + self.0 / USABLE * REFRESH) * M68K_DIVIDER)
    }

    #[inline(always)]
    pub fn since(self, earlier: Self) -> u64 {
        self.0.saturating_sub(earlier.0)
    }

    /// Negative if the other is the later.
    #[inline(always)]
    pub fn cycles_after(self, other: Self) -> i64 {
        self.0.wrapping_sub(other.0) as i64
    }

    #[inline(always)]
    pub fn offset(self, cycles: i64) -> Self {
        Self(self.0.wrapping_add_signed(cycles))
    }

    #[inline(always)]
    pub fn spend(&mut self, cycles: u64) {
        self.0 += cycles;
    }

    #[inline(always)]
    pub fn wait_until(&mut self, moment: MasterClock) {
        *self = Self::reaching(moment).max(*self);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reaching_gives_the_first_cycle_at_or_after_a_moment() {
        for moment in (1..5000).map(MasterClock) {
            let clock = CpuClock::reaching(moment);
            assert!(clock.now() >= moment && CpuClock(clock.0 - 1).now() < moment);
        }
    }
}
