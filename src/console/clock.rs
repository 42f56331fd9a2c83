//! The master clock, from which every chip divides its own.

use serde::{Deserialize, Serialize};
use std::ops::{Add, AddAssign, Sub};

/// Master clock ticks in one 68000 cycle.
pub(crate) const M68K_DIVIDER: u64 = 7;
/// Master clock ticks in one Z80 cycle.
pub(crate) const Z80_DIVIDER: u64 = 15;
/// Master clock ticks in one scanline.
pub(crate) const TICKS_PER_LINE: u64 = 3420;

/// A moment, in master clock ticks since power-on. A duration is a plain count of ticks.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct MasterClock(pub u64);

impl MasterClock {
    pub(crate) const NEVER: Self = Self(u64::MAX);
}

impl Add<u64> for MasterClock {
    type Output = Self;

    #[inline(always)]
    fn add(self, ticks: u64) -> Self {
        Self(self.0 + ticks)
    }
}

impl AddAssign<u64> for MasterClock {
    #[inline(always)]
    fn add_assign(&mut self, ticks: u64) {
        self.0 += ticks;
    }
}

/// The ticks since an earlier moment, or zero if that moment is the later one.
impl Sub for MasterClock {
    type Output = u64;

    #[inline(always)]
    fn sub(self, earlier: Self) -> u64 {
        self.0.saturating_sub(earlier.0)
    }
}
