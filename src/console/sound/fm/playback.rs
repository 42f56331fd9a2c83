//! Catching up: which channels play which blocks, and when.

use super::channel::play_block;
use super::envelope::EnvelopeClock;
use super::operator::Block;
use super::timing::{CYCLES_PER_SAMPLE, Cycle, DAC_CYCLE};
use super::waves::BLOCK_SAMPLES;
use super::{DAC_CHANNEL, Fm, SPECIAL_CHANNEL, SpecialMode, settled_samples};
use crate::console::sound::mixer::FmTrack;

/// A channel that is this many samples behind takes the others along, since they play faster
/// together. The rest of a driver's burst of writes then disturbs only the channels that it names.
const WORTH_PLAYING_TOGETHER: u64 = 128;

impl Fm {
    /// Plays a channel up to the first sample that hears a write. If an earlier write has already
    /// taken it further, the write is heard from there.
    pub(super) fn play_channel(&mut self, channel: usize, until: u64, out: &mut FmTrack) {
        if until.saturating_sub(self.channels[channel].position) > WORTH_PLAYING_TOGETHER {
            self.play_channels(settled_samples(self.latest), out);
        }
        self.play_alone(channel, until, out);
    }

    pub(super) fn play_channels(&mut self, until: u64, out: &mut FmTrack) {
        if out.is_abandoned {
            return (0..6).for_each(|channel| self.play_alone(channel, until, out));
        }
        if self.special_mode == SpecialMode::Speech {
            self.play_alone(SPECIAL_CHANNEL, until, out);
        }
        let positions = self.channels.iter().map(|channel| channel.position);
        let Some(mut start) = positions.filter(|&position| position < until).max() else { return };
        (0..6).for_each(|channel| self.play_alone(channel, start, out));
        while start < until {
            let block = self.block(start, until);
            let heard = out.heard_channels() & !(u8::from(self.dac.enabled) << DAC_CHANNEL);
            let behind =
                self.channels.iter_mut().enumerate().filter(|(_, it)| it.position == start);
            let heard = |index: usize| heard >> index & 1 != 0;
            play_block(behind.map(|(index, channel)| (channel, heard(index))), &block, out);
            start += block.length as u64;
        }
    }

    fn play_alone(&mut self, channel: usize, until: u64, out: &mut FmTrack) {
        if out.is_abandoned {
            self.channels[channel].position = until.max(self.channels[channel].position);
        }
        let heard = out.hears(channel) && !(self.dac.enabled && channel == DAC_CHANNEL);
        while self.channels[channel].position < until {
            let start = self.channels[channel].position;
            let block = if self.special_mode == SpecialMode::Speech && channel == SPECIAL_CHANNEL {
                let key_at = self.timer_a.next_load(start).unwrap_or(until);
                let end = key_at.clamp(start + 1, until);
                Block { speech_mode: true, speech_key: key_at == start, ..self.block(start, end) }
            } else {
                self.block(start, until)
            };
            play_block([(&mut self.channels[channel], heard)].into_iter(), &block, out);
        }
    }

    fn block(&self, start: u64, until: u64) -> Block {
        Block {
            start,
            length: (until - start).min(BLOCK_SAMPLES as u64) as usize,
            clock: EnvelopeClock::new(start.saturating_sub(self.reset_at)),
            lfo: self.lfo.at(start),
            speech_mode: false,
            speech_key: false,
        }
    }

    /// The three cycles before the level's put out its sign, and a write can fall among them.
    #[inline(always)]
    pub(super) fn set_dac_level(&mut self, cycle: Cycle, level: i16, out: &mut FmTrack) {
        let heard_from = cycle.first_sample_reading_in(DAC_CYCLE);
        self.play_dac(heard_from, out);
        let cycles_left = heard_from * CYCLES_PER_SAMPLE + DAC_CYCLE as u64 - cycle.0;
        if cycles_left < 4 && self.dac.enabled && out.hears(DAC_CHANNEL) {
            let old_sign_excess = 2 * ((self.dac.level >> 15) - (level >> 15));
            out.pins.nudge(heard_from, (4 - cycles_left as i16) * old_sign_excess);
        }
        self.dac.level = level;
    }

    /// The DAC keeps its own position, so that a stream of samples leaves the operators in peace.
    #[inline]
    pub(super) fn play_dac(&mut self, until: u64, out: &mut FmTrack) {
        if until > self.dac.position {
            if self.dac.enabled && out.hears(DAC_CHANNEL) {
                let speakers = self.channels[DAC_CHANNEL].speakers;
                out.pins.hold(self.dac.position..until, self.dac.level, speakers);
            }
            self.dac.position = until;
        }
    }
}
