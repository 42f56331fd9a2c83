//! A CPU's time and a count, in one of the host's registers.

/// The time since a deadline, which is negative until then, above a count. One addition does an
/// instruction's accounts, and tests the deadline. That is never much more than a line away, so the
/// count cannot overflow.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally(i64);

impl Tally {
    #[inline(always)]
    pub fn new(time: i64, count: u16) -> Self {
        Self(time << u16::BITS | i64::from(count))
    }

    #[inline(always)]
    pub fn add(&mut self, time: u32, count: u32) {
        self.0 += (i64::from(time) << u16::BITS) + i64::from(count);
    }

    #[inline(always)]
    pub fn time(self) -> i64 {
        self.0 >> u16::BITS
    }

    #[inline(always)]
    pub fn count(self) -> u16 {
        self.0 as u16
    }

    #[inline(always)]
    pub fn is_due(self) -> bool {
        self.0 >= 0
    }
}
