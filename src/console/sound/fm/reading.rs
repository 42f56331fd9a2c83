//! An FM channel's state in a musician's terms.

use super::envelope::{SILENCE, Stage};
use super::{DAC_CHANNEL, Fm, TICKS_PER_SAMPLE};
use crate::console::sound::reading::{ChannelReading, EnvelopeReading, Voice};

/// For each algorithm, a bit for each of operators 1 to 4 that is heard.
const CARRIERS: [u8; 8] = [8, 8, 8, 8, 0b1010, 0b1110, 0b1110, 0b1111];
const DECIBELS_PER_STEP: f32 = 3.0 / 32.0;

impl Fm {
    pub(in crate::console::sound) fn reading(&self, index: usize) -> ChannelReading {
        let channel = &self.channels[index];
        let speakers = [channel.speakers.left, channel.speakers.right];
        if index == DAC_CHANNEL && self.dac.enabled {
            let voice = Voice::Samples;
            return ChannelReading { voice, ticks_per_wave: None, speakers, envelopes: Vec::new() };
        }
        let wiring = channel.feedback_and_algorithm;
        let algorithm = wiring & 7;
        let feedback = wiring >> 3 & 7;
        let envelope = |(number, slot): (usize, usize)| {
            let operator = &channel.operators[slot];
            let total_level = u16::from(operator.total_level & 0x7F) << 3;
            let level = operator.envelope.audible_level(&operator.shape) + total_level;
            EnvelopeReading {
                stage: match operator.envelope.stage {
                    Stage::Attack => "attack",
                    Stage::Decay => "decay",
                    Stage::Sustain => "sustain",
                    Stage::Release => "release",
                },
                decibels: (level < SILENCE).then(|| -DECIBELS_PER_STEP * f32::from(level)),
                is_carrier: CARRIERS[usize::from(algorithm)] >> number & 1 != 0,
            }
        };
        // The phase has 20 bits, and gains half of this in each sample.
        let step = u32::from(channel.frequency.number()) << channel.frequency.octave();
        ChannelReading {
            voice: Voice::Fm { algorithm, feedback },
            ticks_per_wave: (step > 0).then(|| (TICKS_PER_SAMPLE << 21) as f64 / f64::from(step)),
            speakers,
            envelopes: [0, 2, 1, 3].into_iter().enumerate().map(envelope).collect(),
        }
    }
}
