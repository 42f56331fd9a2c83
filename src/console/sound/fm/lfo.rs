//! The low-frequency oscillator: a counter of 128 steps that drives tremolo and vibrato.

use super::timing::{CYCLES_PER_SAMPLE, Cycle};
use serde::{Deserialize, Serialize};

/// Samples in one step, at each of the eight speeds.
const PERIODS: [u64; 8] = [108, 77, 71, 67, 62, 44, 8, 5];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Lfo {
    pub(super) control: u8,
    pub(super) step: u8,
    /// The first sample that hears the next step.
    pub(super) next_step_at: u64,
    /// The sample in which the divider was last zero. It runs while the LFO is off, too.
    pub(super) divider_origin: u64,
}

impl Default for Lfo {
    fn default() -> Self {
        Self::starting_at(0)
    }
}

impl Lfo {
    pub(super) fn starting_at(sample: u64) -> Self {
        Self { control: 0, step: 0, next_step_at: sample + PERIODS[0] + 1, divider_origin: sample }
    }

    pub(super) fn is_enabled(&self) -> bool {
        self.control & 0x08 != 0
    }

    fn period(&self) -> u64 {
        PERIODS[usize::from(self.control & 7)]
    }

    /// The LFO as `sample` hears it.
    pub(super) fn at(mut self, sample: u64) -> Self {
        if let Some(late) = sample.checked_sub(self.next_step_at) {
            let steps = if late < self.period() { 1 } else { late / self.period() + 1 };
            self.step =
                if self.is_enabled() { self.step.wrapping_add(steps as u8) & 0x7F } else { 0 };
            self.next_step_at += steps * self.period();
            self.divider_origin = self.next_step_at - self.period() - 1;
        }
        self
    }

    /// The divider restarts once it has all the bits of the period set, so a change of speed can
    /// cut a step short or stretch it.
    pub(super) fn write(&mut self, cycle: Cycle, control: u8) {
        let heard_from = cycle.sample() + 1;
        *self = self.at(heard_from);
        self.control = control;
        // The divider counts in a sample's last cycle, unless it restarts in that very cycle.
        let first_comparison = Cycle(cycle.0 + 1);
        let count = first_comparison.sample().saturating_sub(self.divider_origin) & 0x7F;
        let period = self.period();
        let wait = (count..).take_while(|count| count & period != period).count() as u64;
        self.next_step_at = first_comparison.sample() + wait + 1;
        if wait == 0 && first_comparison.0 % CYCLES_PER_SAMPLE == CYCLES_PER_SAMPLE - 1 {
            *self = self.at(heard_from);
            self.next_step_at += 1;
            self.divider_origin += 1;
        }
    }

    pub(super) fn return_to_rest(&mut self) {
        self.step = 0;
    }

    /// A triangle of attenuation. It rests at its deepest while the LFO is off.
    pub(super) fn tremolo(&self) -> u16 {
        let falling = if self.step & 0x40 == 0 { 0x3F } else { 0 };
        u16::from(self.step & 0x3F ^ falling) << 1
    }

    pub(super) fn tremolo_holds_until(&self) -> u64 {
        if self.is_enabled() { self.next_step_at } else { u64::MAX }
    }

    /// Vibrato moves at every fourth step.
    pub(super) fn vibrato_holds_until(&self) -> u64 {
        self.tremolo_holds_until().saturating_add(u64::from(!self.step & 3) * self.period())
    }

    /// What vibrato adds to a frequency number, in halves.
    pub(super) fn vibrato(&self, depth: u8, number: u16) -> i32 {
        /// Each quarter wave in quarters of the number's top seven bits. The chip adds two shifted
        /// copies, each rounded down, one for each bit of the weight.
        const WEIGHTS: [[u8; 8]; 6] = [
            [0, 0, 0, 0, 0, 0, 0, 0],
            [0, 0, 0, 0, 1, 1, 1, 1],
            [0, 0, 0, 1, 1, 1, 2, 2],
            [0, 0, 1, 1, 2, 2, 3, 3],
            [0, 0, 1, 2, 2, 2, 3, 4],
            [0, 0, 2, 3, 4, 4, 5, 6],
        ];
        let rising = if self.step & 0x20 == 0 { self.step } else { !self.step };
        let weight = WEIGHTS[usize::from(depth.min(5))][usize::from(rising >> 2 & 7)];
        let top = i32::from(number >> 4);
        let part = |bit: u8| i32::from(weight >> bit & 1) * (top >> (2 - bit));
        let swing = (part(0) + part(1) + part(2)) << depth.saturating_sub(5) >> 2;
        if self.step & 0x40 == 0 { swing } else { -swing }
    }
}
