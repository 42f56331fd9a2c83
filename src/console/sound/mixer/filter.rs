//! The console's output stage: the first model's low-pass filter, and its coupling capacitor.

use super::kernel::KERNEL_BITS;
use std::f64::consts::TAU;

/// The first-order filter of boards VA0 to VA2.
const LOW_PASS_HZ: f64 = 3390.0;
const COUPLING_HZ: f64 = 5.0;
const SHARE_BITS: u32 = 24;

/// For one speaker. Integers, so that silence settles exactly and never meets denormal numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct OutputFilter {
    low_pass_share: i64,
    coupling_share: i64,
    low_passed: i64,
    offset: i64,
}

impl OutputFilter {
    pub(super) fn new(sample_rate_hz: f64) -> Self {
        let share = |cutoff_hz: f64| {
            ((1.0 - (-TAU * cutoff_hz / sample_rate_hz).exp()) * f64::from(1 << SHARE_BITS)) as i64
        };
        Self {
            low_pass_share: share(LOW_PASS_HZ),
            coupling_share: share(COUPLING_HZ),
            low_passed: 0,
            offset: 0,
        }
    }

    /// `input` still carries the kernel's scale. The gain is 1.5, which the loudest music can bear.
    #[inline(always)]
    pub(super) fn run(&mut self, input: i32) -> i16 {
        self.low_passed +=
            ((i64::from(input) - self.low_passed) * self.low_pass_share) >> SHARE_BITS;
        let coupled = self.low_passed - self.offset;
        self.offset += (coupled * self.coupling_share) >> SHARE_BITS;
        let output = (3 * coupled) >> (KERNEL_BITS + 1);
        i16::try_from(output).unwrap_or(if output < 0 { i16::MIN } else { i16::MAX })
    }
}
