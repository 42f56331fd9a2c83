//! The two timers. Nothing counts: a timer knows the sample in which it next overflows.

use super::timing::{Cycle, TIMER_CYCLE};
use serde::{Deserialize, Serialize};

/// Counts up to `LIMIT`, once in every `PRESCALE` samples. Each `sample` given to it is the first
/// one in which the timers have not yet counted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Timer<const LIMIT: u64, const PRESCALE: u64> {
    pub(super) start_value: u16,
    pub(super) run: Option<Run>,
    pub(super) sets_flag: bool,
    pub(super) flag: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Run {
    pub(super) started: u64,
    /// The first overflow since the last write. Later ones follow a period apart.
    pub(super) overflow: u64,
}

impl<const LIMIT: u64, const PRESCALE: u64> Timer<LIMIT, PRESCALE> {
    fn period(&self) -> u64 {
        (LIMIT - u64::from(self.start_value) % LIMIT) * PRESCALE
    }

    #[inline]
    pub(super) fn flag(&self, sample: u64) -> bool {
        self.flag || self.flag_rises().is_some_and(|overflow| overflow < sample)
    }

    /// The sample in which the flag rises, or rose, if the last write left it clear.
    #[inline]
    pub(super) fn flag_rises(&self) -> Option<u64> {
        self.run.filter(|_| self.sets_flag && !self.flag).map(|run| run.overflow)
    }

    /// The first sample from `sample` on in which the counter takes its start value.
    pub(super) fn next_load(&self, sample: u64) -> Option<u64> {
        self.run.map(|run| match run.started >= sample {
            true => run.started,
            false => self.next_overflow(run, sample),
        })
    }

    fn next_overflow(&self, run: Run, sample: u64) -> u64 {
        // Drivers look more often than once in a period, which spares the division.
        run.overflow
            + match sample.saturating_sub(run.overflow) {
                0 => 0,
                late if late <= self.period() => self.period(),
                late => late.next_multiple_of(self.period()),
            }
    }

    fn catch_up(&mut self, sample: u64) {
        self.flag = self.flag(sample);
        self.run = self.run.map(|run| Run { overflow: self.next_overflow(run, sample), ..run });
    }

    /// Replaces the bits under `mask`. The count in progress is not disturbed.
    pub(super) fn set_start_value(&mut self, sample: u64, bits: u16, mask: u16) {
        self.catch_up(sample);
        self.start_value = self.start_value & !mask | bits & mask;
    }

    /// Bit 0 of `control` runs the timer, bit 2 lets it set its flag, and bit 4 clears the flag.
    /// The prescaler has run freely since `reset_at`, so the first count may come early.
    #[inline(always)]
    pub(super) fn control(&mut self, cycle: Cycle, control: u8, reset_at: u64) {
        let [runs, sets_flag, clears_flag] = [0x01, 0x04, 0x10].map(|bit| control & bit != 0);
        if !runs && self.run.is_none() {
            self.sets_flag = sets_flag;
            self.flag &= !clears_flag;
            return;
        }
        let sample = cycle.first_sample_reading_in(TIMER_CYCLE);
        self.catch_up(sample);
        let overflows = self.run.is_some_and(|run| run.overflow == sample);
        // Clearing wins over an overflow in the very next cycle.
        let lost = overflows
            && clears_flag
            && Cycle(cycle.0 + 1).first_sample_reading_in(TIMER_CYCLE) > sample;
        let prescaled = (sample + 1).wrapping_sub(reset_at) % PRESCALE;
        let fresh = Run { started: sample, overflow: sample + self.period() - prescaled };
        self.run = runs.then(|| self.run.filter(|_| !lost).unwrap_or(fresh));
        self.sets_flag = sets_flag;
        // A timer that is stopped still makes its next count.
        self.flag = self.flag && !clears_flag || overflows && !runs && sets_flag && !lost;
    }
}
