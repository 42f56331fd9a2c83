//! What a write to each register does, and from which sample.

use super::operator::{Frequency, Operator};
use super::timing::{
    CYCLES_PER_SAMPLE, Cycle, DAC_CYCLE, OUTPUT_CYCLES, TIMER_CYCLE, operator_cycle,
};
use super::{DAC_CHANNEL, Fm, SPECIAL_CHANNEL, SpecialMode};
use crate::console::clock::MasterClock;
use crate::console::sound::mixer::{FmTrack, Speakers};

pub(super) const LFO: u16 = 0x22;
pub(super) const TIMER_A_HIGH: u16 = 0x24;
pub(super) const TIMER_A_LOW: u16 = 0x25;
const TIMER_B: u16 = 0x26;
pub(crate) const TIMER_CONTROL: u16 = 0x27;
pub(crate) const KEYS: u16 = 0x28;
pub(crate) const DAC_LEVEL: u16 = 0x2A;
pub(crate) const DAC_ENABLE: u16 = 0x2B;
const DAC_TEST: u16 = 0x2C;

pub(super) const FREQUENCY_LOW: u16 = 0xA0;
pub(super) const FREQUENCY_HIGH: u16 = 0xA4;
pub(super) const SEPARATE_FREQUENCY_LOW: u16 = 0xA8;
pub(super) const SEPARATE_FREQUENCY_HIGH: u16 = 0xAC;
pub(super) const FEEDBACK_AND_ALGORITHM: u16 = 0xB0;
pub(super) const SPEAKERS_AND_LFO_DEPTHS: u16 = 0xB4;

/// The bits of that last register.
pub(super) const LEFT_SPEAKER: u8 = 0x80;
pub(super) const RIGHT_SPEAKER: u8 = 0x40;
pub(super) const LFO_DEPTHS: u8 = 0x37;

/// Each operator's bit in `KEYS`, in the order of their registers.
pub(super) const KEY_BITS: [u8; 4] = [0x10, 0x40, 0x20, 0x80];

/// An operator fetches its frequency one cycle before its other registers.
const FREQUENCY_LEAD: i64 = 1;
/// The first operator's feedback is prepared this many cycles ahead.
const FEEDBACK_LEAD: i64 = 6;

/// Each bank has three channels, and a fourth number that means none.
fn channel_in_bank(bank: u16, number: u16) -> Option<usize> {
    (number & 3 != 3).then_some(usize::from(3 * (bank & 1) + (number & 3)))
}

impl Fm {
    #[inline]
    pub(in crate::console::sound) fn write_data(
        &mut self,
        now: MasterClock,
        port: u8,
        value: u8,
        out: &mut FmTrack,
    ) {
        self.latest = self.latest.max(now);
        let cycle = Cycle::at(self.latest);
        self.status_port.note_write(cycle);
        // The registers that belong to no channel take their data from the first bank's port only.
        let first_bank = port & 2 == 0;
        if self.address == DAC_LEVEL && first_bank {
            let level = (i16::from(value) - 0x80) << 1 | self.dac.level & 1;
            return self.set_dac_level(cycle, level, out);
        }
        match (self.address & 0xFF, channel_in_bank(self.address >> 8, self.address)) {
            (0x30..0xA0, Some(channel)) => self.write_operator(cycle, channel, value, out),
            (0xA0.., Some(channel)) => self.write_channel(cycle, channel, value, out),
            _ if first_bank => self.write_global(cycle, value, out),
            _ => {}
        }
    }

    #[inline(never)]
    fn write_global(&mut self, cycle: Cycle, value: u8, out: &mut FmTrack) {
        match self.address {
            LFO => {
                self.play_channels(cycle.sample() + 1, out);
                self.lfo.write(cycle, value);
                if !self.lfo.is_enabled() {
                    self.play_channels(Cycle(cycle.0 + 1).sample() + 1, out);
                    self.lfo.return_to_rest();
                }
            }
            TIMER_A_HIGH..=TIMER_B => self.write_timer_start(cycle, value, out),
            TIMER_CONTROL => self.write_timer_control(cycle, value, out),
            KEYS => {
                if let Some(channel) = channel_in_bank((value >> 2).into(), value.into()) {
                    let stored = cycle.next_turn(channel, CYCLES_PER_SAMPLE);
                    self.update_operators(channel, stored, 0, out, |index, operator| {
                        operator.key = value & KEY_BITS[index] != 0;
                    });
                }
            }
            DAC_ENABLE if self.dac.enabled != (value & 0x80 != 0) => {
                self.play_to_output(DAC_CHANNEL, cycle.first_sample_reading_in(DAC_CYCLE), out);
                self.dac.enabled = !self.dac.enabled;
            }
            DAC_TEST => {
                self.set_dac_level(cycle, self.dac.level & !1 | i16::from(value >> 3 & 1), out);
            }
            _ => {}
        }
    }

    /// In CSM mode timer A keys a channel, which must first play to the old schedule.
    fn write_timer_start(&mut self, cycle: Cycle, value: u8, out: &mut FmTrack) {
        // A start value is fetched in the cycle after the count.
        let sample = cycle.first_sample_reading_in(TIMER_CYCLE + 1);
        if self.special_mode == SpecialMode::Speech {
            self.play_channel(SPECIAL_CHANNEL, sample, out);
        }
        match self.address {
            TIMER_A_HIGH => self.timer_a.set_start_value(sample, u16::from(value) << 2, 0x3FC),
            TIMER_A_LOW => self.timer_a.set_start_value(sample, value.into(), 0x003),
            _ => self.timer_b.set_start_value(sample, value.into(), 0xFF),
        }
    }

    #[inline(never)]
    fn write_timer_control(&mut self, cycle: Cycle, value: u8, out: &mut FmTrack) {
        let mode = match value >> 6 {
            0 => SpecialMode::Off,
            2 => SpecialMode::Speech,
            _ => SpecialMode::SeparateFrequencies,
        };
        let sample = cycle.first_sample_reading_in(TIMER_CYCLE);
        let mode_changes = mode != self.special_mode;
        // Whichever hears the write first, the timers or the operators, must get it first.
        let timers_first = sample == cycle.sample();
        if mode_changes && !timers_first {
            self.retune(SPECIAL_CHANNEL, mode, cycle, out);
        }
        if mode_changes || mode == SpecialMode::Speech {
            self.play_channel(SPECIAL_CHANNEL, sample, out);
        }
        self.special_mode = mode;
        self.timer_a.control(cycle, value, self.reset_at);
        self.timer_b.control(cycle, value >> 1, self.reset_at);
        if mode_changes && timers_first {
            self.retune(SPECIAL_CHANNEL, mode, cycle, out);
        }
    }

    #[inline(never)]
    fn write_operator(&mut self, cycle: Cycle, channel: usize, value: u8, out: &mut FmTrack) {
        let index = usize::from(self.address >> 2 & 3);
        let read_cycle = operator_cycle(channel, index);
        let stored = cycle.next_turn(read_cycle as usize, 12);
        self.play_channel(channel, stored.first_sample_reading_in(read_cycle), out);
        let operator = &mut self.channels[channel].operators[index];
        *match self.address & 0xF0 {
            0x30 => &mut operator.detune_and_multiple,
            0x40 => &mut operator.total_level,
            0x50 => &mut operator.shape.scaling_and_attack,
            0x60 => &mut operator.shape.tremolo_and_decay,
            0x70 => &mut operator.shape.sustain_rate,
            0x80 => &mut operator.shape.sustain_level_and_release,
            _ => &mut operator.shape.ssg,
        } = value;
    }

    #[inline(never)]
    fn write_channel(&mut self, cycle: Cycle, channel: usize, value: u8, out: &mut FmTrack) {
        let stored = cycle.next_turn(channel, 6);
        let [frequency, separate] =
            self.frequency_latches.map(|high| Frequency(u16::from_be_bytes([high & 0x3F, value])));
        match self.address & 0xFC {
            FREQUENCY_HIGH => self.frequency_latches[0] = value,
            SEPARATE_FREQUENCY_HIGH => self.frequency_latches[1] = value,
            FREQUENCY_LOW => {
                self.channels[channel].frequency = frequency;
                self.retune(channel, self.special_mode, stored, out);
            }
            SEPARATE_FREQUENCY_LOW if channel < 3 => {
                self.separate_frequencies[channel] = separate;
                self.retune(SPECIAL_CHANNEL, self.special_mode, stored, out);
            }
            FEEDBACK_AND_ALGORITHM => {
                let read_cycle = operator_cycle(channel, 0) - FEEDBACK_LEAD;
                self.play_channel(channel, stored.first_sample_reading_in(read_cycle), out);
                self.channels[channel].feedback_and_algorithm = value;
            }
            SPEAKERS_AND_LFO_DEPTHS => {
                let heard_from = stored.first_sample_reading_in(OUTPUT_CYCLES[channel]);
                self.play_to_output(channel, heard_from, out);
                self.channels[channel].speakers =
                    Speakers { left: value & LEFT_SPEAKER != 0, right: value & RIGHT_SPEAKER != 0 };
                self.update_operators(channel, stored, 0, out, |_, operator| {
                    operator.lfo_depths = value & LFO_DEPTHS;
                });
            }
            _ => {}
        }
    }

    /// Before a change to a channel's output stage, which the DAC shares with the last one.
    fn play_to_output(&mut self, channel: usize, until: u64, out: &mut FmTrack) {
        self.play_channel(channel, until, out);
        if channel == DAC_CHANNEL {
            self.play_dac(self.channels[channel].position, out);
        }
    }

    /// In the order of the operators' registers.
    #[inline]
    pub(super) fn operator_frequencies(&self, channel: usize, mode: SpecialMode) -> [Frequency; 4] {
        let shared = self.channels[channel].frequency;
        let [third, first, second] = self.separate_frequencies;
        match channel == SPECIAL_CHANNEL && mode != SpecialMode::Off {
            true => [first, third, second, shared],
            false => [shared; 4],
        }
    }

    fn retune(&mut self, channel: usize, mode: SpecialMode, stored: Cycle, out: &mut FmTrack) {
        let frequencies = self.operator_frequencies(channel, mode);
        self.update_operators(channel, stored, FREQUENCY_LEAD, out, |index, operator| {
            operator.frequency = frequencies[index];
        });
    }

    /// The operators whose cycle is still to come hear a write one sample before the others.
    fn update_operators(
        &mut self,
        channel: usize,
        stored: Cycle,
        lead: i64,
        out: &mut FmTrack,
        update: impl Fn(usize, &mut Operator),
    ) {
        for index in (0..4).rev() {
            let heard_from = stored.first_sample_reading_in(operator_cycle(channel, index) - lead);
            self.play_channel(channel, heard_from, out);
            update(index, &mut self.channels[channel].operators[index]);
        }
    }
}
