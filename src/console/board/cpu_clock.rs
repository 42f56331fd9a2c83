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
        let cycles = moment.0.div_ceil(M68K_DIVIDER);
        Self(cycles / PERIOD * USABLE + (cycles % PERIOD).min(USABLE))
    }

    #[inline(always)]
    pub fn now(self) -> MasterClock {
        MasterClock((self.0 + self.0 / USABLE * REFRESH) * M68K_DIVIDER)
    }

    #[inline(always)]
    pub fn since(self, earlier: Self) -> u64 {
        self.0.saturating_sub(earlier.0)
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
