//! The PSG inside the VDP, Sega's variant of the SN76489: three square waves and a noise generator.

use super::mixer::PsgTrack;
use super::reading::{ChannelReading, EnvelopeReading, Voice};
use crate::console::clock::{MasterClock, Z80_DIVIDER};
use serde::{Deserialize, Serialize};

/// Master clock ticks in one count of the PSG's dividers.
pub(super) const TICKS_PER_COUNT: u64 = 16 * Z80_DIVIDER;

const NOISE: usize = 3;
const NOISE_SEED: u16 = 0x8000;
/// The noise rate that follows the third tone.
const THIRD_TONE_RATE: u8 = 3;
/// Up to this period a tone is above 22 kHz, and only its mean level reaches the listener. Games
/// play samples through such a tone's volume.
const LONGEST_INAUDIBLE_PERIOD: u64 = 5;

/// Steps of 2 dB. The loudest swings about a quarter as far as an FM channel does.
const AMPLITUDES: [i32; 16] =
    [2100, 1668, 1325, 1052, 836, 664, 527, 419, 333, 264, 210, 167, 133, 105, 84, 0];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Divider {
    /// Counts left before the next edge. A new period only applies from that edge.
    pub(super) remaining: u16,
    pub(super) high: bool,
}

impl Divider {
    /// Returns the first edge's offset, and the number of edges.
    fn advance(&mut self, counts: u64, period: u64) -> (u64, u64) {
        let first = u64::from(self.remaining);
        let edges = counts.saturating_sub(first).div_ceil(period);
        self.remaining = (first + edges * period - counts) as u16;
        self.high ^= edges & 1 != 0;
        (first, edges)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Psg {
    /// The counts that have been played.
    pub(super) position: u64,
    pub(super) dividers: [Divider; 4],
    pub(super) tone_periods: [u16; 3],
    pub(super) attenuations: [u8; 4],
    pub(super) noise_control: u8,
    pub(super) noise_shifter: u16,
    pub(super) selected_register: u8,
}

impl Default for Psg {
    fn default() -> Self {
        Self {
            position: 0,
            dividers: [Divider { remaining: 0, high: false }; 4],
            tone_periods: [0; 3],
            attenuations: [15; 4],
            noise_control: 0,
            noise_shifter: NOISE_SEED,
            // The second tone's volume, as Genesis Plus GX's author measured on a 315-5313A.
            selected_register: 3,
        }
    }
}

impl Psg {
    pub(super) fn write(&mut self, now: MasterClock, value: u8, out: &mut PsgTrack) {
        self.run_to(now, out);
        let selects = value & 0x80 != 0;
        if selects {
            self.selected_register = value >> 4 & 7;
        }
        let channel = usize::from(self.selected_register >> 1 & 3);
        if self.selected_register & 1 != 0 {
            self.attenuations[channel] = value & 0x0F;
        } else if let Some(period) = self.tone_periods.get_mut(channel) {
            let value = u16::from(value);
            *period = match selects {
                true => *period & 0x3F0 | value & 0x0F,
                false => *period & 0x0F | (value & 0x3F) << 4,
            };
        } else {
            self.noise_control = value & 7;
            self.noise_shifter = NOISE_SEED;
            if value & 3 == THIRD_TONE_RATE {
                self.dividers[NOISE].remaining = self.dividers[2].remaining;
            }
        }
    }

    pub(super) fn run_to(&mut self, now: MasterClock, out: &mut PsgTrack) {
        let counts = now.0.div_ceil(TICKS_PER_COUNT).saturating_sub(self.position);
        if counts > 0 {
            (0..NOISE).for_each(|channel| self.play_tone(channel, counts, out));
            self.play_noise(counts, out);
            self.position += counts;
        }
    }

    /// Sega's chip takes a period of 0 as 1, where Texas Instruments' takes it as 1,024.
    fn tone_period(&self, channel: usize) -> u64 {
        self.tone_periods[channel].max(1).into()
    }

    fn amplitude(&self, channel: usize, out: &PsgTrack) -> i32 {
        let is_silenced = out.silenced >> channel & 1 != 0;
        if is_silenced { 0 } else { AMPLITUDES[usize::from(self.attenuations[channel] & 0x0F)] }
    }

    pub(super) fn reading(&self, channel: usize) -> ChannelReading {
        let attenuation = self.attenuations[channel] & 0x0F;
        let decibels = (attenuation < 15).then(|| -2.0 * f32::from(attenuation));
        let is_tone = channel != NOISE;
        ChannelReading {
            voice: match is_tone {
                true => Voice::Square,
                false => Voice::Noise { is_white: self.noise_control & 4 != 0 },
            },
            ticks_per_wave: is_tone
                .then(|| (2 * TICKS_PER_COUNT * self.tone_period(channel)) as f64),
            speakers: [true; 2],
            envelopes: vec![EnvelopeReading { stage: "volume", decibels, is_carrier: true }],
        }
    }

    fn play_tone(&mut self, channel: usize, counts: u64, out: &mut PsgTrack) {
        let period = self.tone_period(channel);
        let amplitude = self.amplitude(channel, out);
        let mut high = self.dividers[channel].high;
        let (first, edges) = self.dividers[channel].advance(counts, period);
        if out.is_muted() {
            return;
        }
        if amplitude == 0 || period <= LONGEST_INAUDIBLE_PERIOD {
            return out.set_level(channel, self.position, amplitude / 2);
        }
        out.set_level(channel, self.position, amplitude * i32::from(high));
        for edge in 0..edges {
            high = !high;
            let count = self.position + first + edge * period;
            out.set_level(channel, count, amplitude * i32::from(high));
        }
    }

    /// The register shifts on each rising edge of its divider.
    fn play_noise(&mut self, counts: u64, out: &mut PsgTrack) {
        let period = match self.noise_control & 3 {
            THIRD_TONE_RATE => self.tone_period(2),
            rate => 16 << rate,
        };
        let amplitude = self.amplitude(NOISE, out);
        let falls_first = u64::from(self.dividers[NOISE].high);
        let (first, edges) = self.dividers[NOISE].advance(counts, period);
        let shifts = (edges + 1 - falls_first) / 2;
        if !out.is_muted() {
            out.set_level(NOISE, self.position, amplitude * i32::from(self.noise_shifter & 1));
        }
        if out.is_muted() || amplitude == 0 {
            (0..shifts / 13).for_each(|_| self.shift_noise(13));
            return self.shift_noise(shifts % 13);
        }
        for shift in 0..shifts {
            self.shift_noise(1);
            let count = self.position + first + (2 * shift + falls_first) * period;
            out.set_level(NOISE, count, amplitude * i32::from(self.noise_shifter & 1));
        }
    }

    /// White noise feeds back bits 0 and 3, so up to 13 new bits follow from the old ones at once.
    fn shift_noise(&mut self, places: u64) {
        let bits = u32::from(self.noise_shifter);
        let feedback = if self.noise_control & 4 != 0 { bits ^ bits >> 3 } else { bits };
        self.noise_shifter = ((feedback << 16 | bits) >> places) as u16;
    }
}
