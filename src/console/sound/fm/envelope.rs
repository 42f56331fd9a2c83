//! An operator's envelope: attack, decay, sustain and release, and the SSG-EG's loops on top.
//!
//! Levels are attenuations of ten bits, in steps of 3/32 dB. Most of the time an envelope glides,
//! which means that it only moves at known ticks of the envelope clock. [`Envelope::step`] is the
//! whole rule, for the samples in which something else happens.

use serde::{Deserialize, Serialize};

pub(super) const SILENCE: u16 = 0x3FF;
/// Where the SSG-EG ends a round, and about which it mirrors.
const SSG_END: u16 = 0x200;

const SSG_ENABLED: u8 = 8;
const SSG_STARTS_INVERTED: u8 = 4;
const SSG_ALTERNATES: u8 = 2;
const SSG_HOLDS: u8 = 1;

/// From this rate on an attack takes no time.
const INSTANT_RATE: u8 = 62;
/// From this rate on the level moves at every tick.
const FAST_RATE: u8 = 48;

/// Ticks in every third sample. Its counter has 12 bits, and skips zero when it wraps.
#[derive(Clone, Copy)]
pub(super) struct EnvelopeClock {
    /// The next tick, in samples from the block's start.
    pub(super) tick_at: usize,
    count: usize,
}

impl EnvelopeClock {
    pub(super) fn new(samples_since_reset: u64) -> Self {
        let ticks = (samples_since_reset + 1) / 3;
        let count = ticks.checked_sub(1).map_or(0, |ticks| ticks % 4095 + 1);
        Self { tick_at: (3 * ticks + 1 - samples_since_reset) as usize, count: count as usize }
    }

    #[inline(always)]
    pub(super) fn skip(&mut self, ticks: usize) {
        self.tick_at += 3 * ticks;
        self.count += ticks;
        if self.count > 4095 {
            self.count -= 4095;
        }
    }

    /// Skips to the next tick at which `rate` can move a level.
    #[inline(always)]
    pub(super) fn skip_idle_ticks(&mut self, rate: u8) {
        let interval = 1 << 11u8.saturating_sub(rate >> 2);
        let due = (self.count + interval - 1) & !(interval - 1);
        self.skip(if due > 4095 { 4095 + interval } else { due } - self.count);
    }

    /// How far `rate` moves a level at the next tick: 0, 1, 2, 4 or 8.
    #[inline(always)]
    pub(super) fn stride(&self, rate: u8) -> u16 {
        if rate >= FAST_RATE {
            let doubled =
                [0b0000, 0b0001, 0b0101, 0b0111][usize::from(rate & 3)] >> (self.count & 3);
            return 1 << ((rate - FAST_RATE) / 4 + (doubled & 1)).min(3);
        }
        // Each of the rate's two low bits adds the ticks of a slower octave.
        let octaves = 1 | rate & 2 | (rate & 1) << 2;
        let lowest_set_bit = self.count & self.count.wrapping_neg();
        u16::from(lowest_set_bit & usize::from(octaves) << (11 - (rate >> 2)) != 0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Stage {
    Attack,
    Decay,
    Sustain,
    Release,
}

/// The registers that shape an envelope, as they were written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Shape {
    pub(super) scaling_and_attack: u8,
    pub(super) tremolo_and_decay: u8,
    pub(super) sustain_rate: u8,
    pub(super) sustain_level_and_release: u8,
    pub(super) ssg: u8,
}

impl Shape {
    /// From 0 to 63. Higher notes run faster, but a rate of zero always stands still.
    #[inline(always)]
    fn rate(&self, stage: Stage, key_code: u8) -> u8 {
        let base = match stage {
            Stage::Attack => self.scaling_and_attack,
            Stage::Decay => self.tremolo_and_decay,
            Stage::Sustain => self.sustain_rate,
            Stage::Release => self.sustain_level_and_release << 1 | 1,
        } & 0x1F;
        let scaled = key_code >> (3 - (self.scaling_and_attack >> 6));
        if base == 0 { 0 } else { (2 * base + scaled).min(63) }
    }

    /// The chip tests for equality, so a fast SSG-EG decay can jump over the sustain level.
    #[inline(always)]
    fn is_sustain_level(&self, level: u16) -> bool {
        let sustain = u16::from(self.sustain_level_and_release >> 4);
        level >> 4 == if sustain == 15 { 62 } else { 2 * sustain }
    }

    #[inline(always)]
    pub(super) fn has_ssg(&self, bits: u8) -> bool {
        self.ssg & (SSG_ENABLED | bits) == SSG_ENABLED | bits
    }

    #[inline(always)]
    fn has_ended(&self, level: u16) -> bool {
        level >= if self.has_ssg(0) { SSG_END } else { 0x3F0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Envelope {
    pub(super) level: u16,
    pub(super) stage: Stage,
    /// The key as the last sample saw it.
    pub(super) keyed: bool,
    /// The SSG-EG has turned the envelope over an odd number of times.
    pub(super) flipped: bool,
}

/// What one sample does, beside moving the envelope.
pub(super) struct Step {
    pub(super) level: u16,
    pub(super) restarts_phase: bool,
}

impl Default for Envelope {
    fn default() -> Self {
        Self::IDLE
    }
}

impl Envelope {
    /// Only a key-on leaves this state.
    pub(super) const IDLE: Self =
        Self { level: SILENCE, stage: Stage::Release, keyed: false, flipped: false };

    #[inline(always)]
    pub(super) fn rate(&self, shape: &Shape, key_code: u8) -> u8 {
        match shape.rate(self.stage, key_code) {
            INSTANT_RATE.. if self.stage == Stage::Attack => 0,
            rate => rate,
        }
    }

    #[inline(always)]
    pub(super) fn audible_level(&self, shape: &Shape) -> u16 {
        let inverted = self.keyed && self.flipped != shape.has_ssg(SSG_STARTS_INVERTED);
        (if inverted { SSG_END.wrapping_sub(self.level) } else { self.level }) & SILENCE
    }

    /// Whether the key and the SSG-EG leave the envelope alone for as long as its stage lasts.
    #[inline(always)]
    pub(super) fn is_undisturbed(&self, shape: &Shape, key: bool) -> bool {
        key == self.keyed
            && (key || self.stage == Stage::Release)
            && (!self.flipped || key && shape.has_ssg(0))
    }

    #[inline(always)]
    pub(super) fn stage_continues(&self, shape: &Shape) -> bool {
        match self.stage {
            Stage::Attack => self.level != 0 && !(shape.has_ssg(0) && self.level >= SSG_END),
            Stage::Decay if shape.is_sustain_level(self.level) => false,
            _ => !shape.has_ended(self.level),
        }
    }

    /// Whether no tick of the clock can move the level.
    pub(super) fn has_ended(&self, shape: &Shape) -> bool {
        self.stage != Stage::Attack && shape.has_ended(self.level)
    }

    #[inline(always)]
    pub(super) fn glide(&mut self, shape: &Shape, stride: u16) {
        self.level = self.level.wrapping_add(self.change(shape, stride)) & SILENCE;
    }

    /// An attack closes a share of its distance to full volume. The other stages are straight lines.
    #[inline(always)]
    fn change(&self, shape: &Shape, stride: u16) -> u16 {
        match self.stage {
            Stage::Attack => ((!i32::from(self.level) * i32::from(stride)) >> 4) as u16,
            _ if shape.has_ssg(0) => 4 * stride,
            _ => stride,
        }
    }

    /// One sample. `tick` is the clock if it ticks in it. A key-on by timer A brings `forced_level`.
    pub(super) fn step(
        &mut self,
        shape: &Shape,
        key_code: u8,
        key: bool,
        tick: Option<EnvelopeClock>,
        forced_level: u16,
    ) -> Step {
        let round_over = shape.has_ssg(0) && self.level >= SSG_END;
        let loops = round_over && !shape.has_ssg(SSG_HOLDS);
        if round_over && shape.has_ssg(SSG_ALTERNATES) {
            self.flipped = !(loops && self.flipped);
        }
        self.flipped &= self.keyed && shape.has_ssg(0);
        let level = self.audible_level(shape);

        let pressed = key && !self.keyed;
        let attacks = pressed || self.keyed && loops;
        if self.keyed && !key {
            self.level = level;
        }
        let rate = shape.rate(if attacks { Stage::Attack } else { self.stage }, key_code);
        let stride = tick.filter(|_| rate != 0).map_or(0, |clock| clock.stride(rate));
        let ended = self.has_ended(shape);
        let (stage, moves) = match self.stage {
            Stage::Attack if self.level == 0 => (Stage::Decay, false),
            Stage::Attack => (Stage::Attack, key && rate < INSTANT_RATE),
            Stage::Decay if shape.is_sustain_level(self.level) => (Stage::Sustain, false),
            stage => (stage, !attacks && !ended),
        };
        let change = if moves { self.change(shape, stride) } else { 0 };
        if attacks && rate >= INSTANT_RATE {
            self.level = 0;
        }
        self.level = (self.level | forced_level).wrapping_add(change) & SILENCE;

        let ends_inverted = shape.has_ssg(SSG_STARTS_INVERTED) != shape.has_ssg(SSG_ALTERNATES);
        let holds_loud = key && shape.has_ssg(SSG_HOLDS) && ends_inverted;
        self.stage = if attacks {
            Stage::Attack
        } else if ended && !holds_loud {
            self.level = SILENCE;
            Stage::Release
        } else if key {
            stage
        } else {
            Stage::Release
        };
        self.keyed = key;
        Step { level, restarts_phase: pressed || loops && !shape.has_ssg(SSG_ALTERNATES) }
    }
}
