//! The status port: the busy flag and the timers' flags.
//!
//! The discrete chip drives it on port 0 only. The other three ports show the last status that was
//! read, until its charge leaks away.

use super::Fm;
use super::timing::{CYCLES_PER_SAMPLE, Cycle, TIMER_CYCLE};
use crate::console::clock::MasterClock;
use serde::{Deserialize, Serialize};

const BUSY: u8 = 0x80;
const BUSY_CYCLES: u64 = 32;
/// Cycles from a write until the flag shows.
const BUSY_DELAY: u64 = 2;

/// The leak is timed in coarse steps of about 20 ms, so that the reads of a polling loop leave the
/// same state whether or not some of them are skipped.
const LEAK_STEP_TICKS: u64 = 1 << 20;
/// About a quarter of a second. It varies from chip to chip.
const LEAK_STEPS: u64 = 12;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct StatusPort {
    pub(super) busy_from: MasterClock,
    pub(super) busy_until: MasterClock,
    pub(super) last_read: u8,
    pub(super) leaked_at: MasterClock,
}

impl StatusPort {
    /// A write while the chip is busy does not start the count again.
    #[inline]
    pub(super) fn note_write(&mut self, cycle: Cycle) {
        let shown = cycle.0 + BUSY_DELAY;
        if Cycle(shown).start() >= self.busy_until {
            self.busy_from = Cycle(shown).start();
            self.busy_until = Cycle(shown + BUSY_CYCLES).start();
        }
    }
}

fn leak_steps_after(now: MasterClock, steps: u64) -> MasterClock {
    MasterClock((now.0 / LEAK_STEP_TICKS + steps) * LEAK_STEP_TICKS)
}

impl Fm {
    #[inline]
    pub(in crate::console::sound) fn read_status(&mut self, now: MasterClock, port: u8) -> u8 {
        let now = now.max(self.latest);
        let status = &mut self.status_port;
        if port & 3 == 0 {
            let sample = Cycle::at(now).first_sample_reading_in(TIMER_CYCLE + 1);
            let busy = if (status.busy_from..status.busy_until).contains(&now) { BUSY } else { 0 };
            let timer_a = self.timer_a.flag(sample);
            let timer_b = self.timer_b.flag(sample);
            status.last_read = busy | u8::from(timer_b) << 1 | u8::from(timer_a);
            status.leaked_at = leak_steps_after(now, LEAK_STEPS);
        }
        if now < status.leaked_at { status.last_read } else { 0 }
    }

    pub(in crate::console::sound) fn status_stable_until(&self, now: MasterClock) -> MasterClock {
        let now = now.max(self.latest);
        let shown = |sample: u64| {
            Cycle(sample.saturating_mul(CYCLES_PER_SAMPLE).saturating_add_signed(TIMER_CYCLE + 1))
        };
        [self.timer_a.flag_rises(), self.timer_b.flag_rises()]
            .into_iter()
            .flatten()
            .map(|sample| shown(sample).start())
            .chain([self.status_port.busy_from, self.status_port.busy_until])
            .filter(|&change| change > now)
            .fold(leak_steps_after(now, 1), MasterClock::min)
    }
}
