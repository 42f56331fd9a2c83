//! Where in its 24 internal cycles the chip stores and reads its registers.
//!
//! The registers circulate in shift registers, so a write waits for its place to come round, and
//! each operator reads in a cycle of its own. The figures are those of the die, as Nuked-OPN2
//! records them.

use crate::console::clock::{M68K_DIVIDER, MasterClock};

const TICKS_PER_CYCLE: u64 = 6 * M68K_DIVIDER;
pub(super) const CYCLES_PER_SAMPLE: u64 = 24;
pub(in crate::console::sound) const TICKS_PER_SAMPLE: u64 = CYCLES_PER_SAMPLE * TICKS_PER_CYCLE;

/// The cycle of a sample in which the timers count.
pub(super) const TIMER_CYCLE: i64 = 2;
/// When each channel's sample reaches the pins, in cycles from that sample's start.
pub(super) const OUTPUT_CYCLES: [i64; 6] = [36, 48, 44, 56, 40, 52];
/// The DAC's level is read in the last of its channel's four output cycles.
pub(super) const DAC_CYCLE: i64 = 55;

/// The cycle of a sample in which an operator reads its registers. Operators are numbered in the
/// order of their registers, which is also the order in which the chip works: 1, 3, 2, 4.
pub(super) fn operator_cycle(channel: usize, operator: usize) -> i64 {
    (6 * operator + channel) as i64
}

/// The number of samples that no write from `now` on can change.
pub(in crate::console::sound) fn settled_samples(now: MasterClock) -> u64 {
    Cycle::at(now).first_sample_reading_in(OUTPUT_CYCLES[3])
}

/// An internal cycle, counted from power-on.
#[derive(Clone, Copy)]
pub(super) struct Cycle(pub(super) u64);

impl Cycle {
    pub(super) fn at(now: MasterClock) -> Self {
        Self(now.0 / TICKS_PER_CYCLE)
    }

    pub(super) fn start(self) -> MasterClock {
        MasterClock(self.0.saturating_mul(TICKS_PER_CYCLE))
    }

    pub(super) fn sample(self) -> u64 {
        self.0 / CYCLES_PER_SAMPLE
    }

    /// The next cycle in which `place` comes round in a ring of `length` places.
    pub(super) fn next_turn(self, place: usize, length: u64) -> Self {
        let next = self.0 + 1;
        Self(next + (place as u64 + length - next % length) % length)
    }

    /// The first sample to hear what is stored in this cycle, if it is read `read_cycle` cycles from
    /// a sample's start.
    pub(super) fn first_sample_reading_in(self, read_cycle: i64) -> u64 {
        self.0.saturating_add_signed(CYCLES_PER_SAMPLE as i64 - read_cycle) / CYCLES_PER_SAMPLE
    }
}
