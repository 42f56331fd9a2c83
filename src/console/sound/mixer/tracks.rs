//! The buffers that the chips play into, at the YM2612's rate. Each starts at the first sample that
//! has not been mixed, and ignores what falls outside it.

use super::kernel::{KERNEL_BITS, low_pass_kernels};
use crate::console::sound::LONGEST_UNMIXED_TICKS;
use crate::console::sound::fm::{TICKS_PER_SAMPLE, Workspace};
use crate::console::sound::psg::TICKS_PER_COUNT;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// How far the chips can have played beyond the samples that are ready to mix.
const OVERHANG: usize = 32;
const TRACK_SAMPLES: usize = (LONGEST_UNMIXED_TICKS / TICKS_PER_SAMPLE) as usize + OVERHANG;

/// Drops the first `length` samples of a track.
fn advance<T: Copy + Default>(track: &mut [T], length: usize) {
    track.copy_within(length.., 0);
    track[TRACK_SAMPLES - length..].fill(T::default());
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::console::sound) struct Speakers {
    pub left: bool,
    pub right: bool,
}

impl Default for Speakers {
    fn default() -> Self {
        Self { left: true, right: true }
    }
}

/// The ladder effect: the YM2612's DAC has a gap of seven steps between -1 and 0. A channel that is
/// switched off for a speaker still puts its sign there.
#[inline(always)]
fn ladder(level: i16, switched_on: bool) -> i16 {
    let negative = level >> 15;
    if switched_on { level.wrapping_add(negative & -7) } else { negative & -8 }
}

#[derive(Default)]
pub(in crate::console::sound) struct FmTrack {
    pub pins: FmPins,
    pub workspace: Box<Workspace>,
    pub(super) muted: bool,
    /// The operators stand still, which no game can notice.
    pub is_abandoned: bool,
    /// A bit for each channel.
    pub(super) silenced: u8,
}

impl FmTrack {
    /// A bit for each channel that anybody listens to.
    pub fn heard_channels(&self) -> u8 {
        if self.muted { 0 } else { !self.silenced }
    }

    pub fn hears(&self, channel: usize) -> bool {
        self.heard_channels() >> channel & 1 != 0
    }
}

/// The sum of the channels, for each speaker.
pub(in crate::console::sound) struct FmPins {
    start: u64,
    sides: Box<[[i16; TRACK_SAMPLES]; 2]>,
}

impl Default for FmPins {
    fn default() -> Self {
        Self { start: 0, sides: Box::new([[0; _]; 2]) }
    }
}

impl FmPins {
    #[inline(always)]
    fn window(&mut self, samples: Range<u64>) -> [&mut [i16]; 2] {
        let place = |sample: u64| sample.wrapping_sub(self.start) as usize;
        let places = place(samples.start)..place(samples.end);
        self.sides.each_mut().map(|side| side.get_mut(places.clone()).unwrap_or_default())
    }

    #[inline(always)]
    pub fn add(&mut self, start: u64, levels: &[i16], speakers: Speakers) {
        let sides = self.window(start..start + levels.len() as u64);
        for (side, switched_on) in sides.into_iter().zip([speakers.left, speakers.right]) {
            for (sum, &level) in side.iter_mut().zip(levels) {
                *sum = sum.wrapping_add(ladder(level, switched_on));
            }
        }
    }

    #[inline]
    pub fn hold(&mut self, samples: Range<u64>, level: i16, speakers: Speakers) {
        let to_left = ladder(level, speakers.left);
        let to_right = ladder(level, speakers.right);
        let [left, right] = self.window(samples);
        for (left, right) in left.iter_mut().zip(right) {
            *left = left.wrapping_add(to_left);
            *right = right.wrapping_add(to_right);
        }
    }

    /// Adds the same to both speakers.
    pub fn nudge(&mut self, sample: u64, change: i16) {
        for sum in self.window(sample..sample + 1).into_iter().flatten() {
            *sum = sum.wrapping_add(change);
        }
    }

    pub(super) fn levels(&self, length: usize) -> [&[i16]; 2] {
        self.sides.each_ref().map(|side| &side[..length])
    }

    pub(super) fn advance(&mut self, length: usize) {
        self.sides.iter_mut().for_each(|side| advance(side, length));
        self.start += length as u64;
    }

    pub(super) fn restart_at(&mut self, start: u64) {
        self.sides.as_flattened_mut().fill(0);
        self.start = start;
    }
}

const STEP_TAPS: usize = 8;
/// A count of the PSG is exactly 5/21 of a sample, so its edges fall in 21 places within one.
const STEP_PHASES: u64 = 21;
const PHASES_PER_COUNT: u64 = TICKS_PER_COUNT * STEP_PHASES / TICKS_PER_SAMPLE;

/// The PSG's edges as band-limited steps: each adds a short pulse, and mixing integrates them.
pub(in crate::console::sound) struct PsgTrack {
    start: u64,
    pulses: Vec<[i16; STEP_TAPS]>,
    changes: Box<[i32; TRACK_SAMPLES]>,
    integral: i32,
    channel_levels: [i32; 4],
    levels: Vec<i16>,
    pub(super) muted: bool,
    /// A bit for each channel.
    pub silenced: u8,
}

impl Default for PsgTrack {
    fn default() -> Self {
        Self {
            start: 0,
            pulses: low_pass_kernels(STEP_PHASES as usize, 0.33),
            changes: Box::new([0; _]),
            integral: 0,
            channel_levels: [0; 4],
            levels: Vec::new(),
            muted: false,
            silenced: 0,
        }
    }
}

impl PsgTrack {
    pub fn is_muted(&self) -> bool {
        self.muted
    }

    /// Moves a channel to `level` at one of the PSG's counts.
    #[inline(always)]
    pub fn set_level(&mut self, channel: usize, count: u64, level: i32) {
        let change = (level - self.channel_levels[channel]) as i16;
        if change == 0 {
            return;
        }
        let phases = count * PHASES_PER_COUNT;
        let place = (phases / STEP_PHASES).wrapping_sub(self.start) as usize;
        if let Some(changes) =
            self.changes.get_mut(place..).and_then(<[_]>::first_chunk_mut::<STEP_TAPS>)
        {
            let pulse = self.pulses[(phases % STEP_PHASES) as usize];
            for (sum, tap) in changes.iter_mut().zip(pulse) {
                *sum = sum.wrapping_add(i32::from(change) * i32::from(tap));
            }
            self.channel_levels[channel] = level;
        }
    }

    /// Integrates the first `length` samples.
    pub(super) fn levels(&mut self, length: usize) -> &[i16] {
        let mut integral = self.integral;
        self.levels.clear();
        self.levels.extend(self.changes[..length].iter().map(|change| {
            integral = integral.wrapping_add(*change);
            (integral >> KERNEL_BITS) as i16
        }));
        self.integral = integral;
        &self.levels
    }

    pub(super) fn advance(&mut self, length: usize) {
        if self.muted {
            return self.restart_at(self.start + length as u64);
        }
        advance(&mut self.changes[..], length);
        self.start += length as u64;
    }

    pub(super) fn restart_at(&mut self, start: u64) {
        self.changes.fill(0);
        self.integral = self.channel_levels.iter().sum::<i32>() << KERNEL_BITS;
        self.start = start;
    }
}
