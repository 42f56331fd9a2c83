//! What each channel is playing, for a debugger.

use super::Sound;

pub(crate) const CHANNEL_NAMES: [&str; 10] =
    ["FM 1", "FM 2", "FM 3", "FM 4", "FM 5", "FM 6", "PSG 1", "PSG 2", "PSG 3", "Noise"];
pub(super) const FM_CHANNELS: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Voice {
    Fm {
        algorithm: u8,
        feedback: u8,
    },
    /// The DAC has replaced the sixth FM channel.
    Samples,
    Square,
    Noise {
        is_white: bool,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct EnvelopeReading {
    pub stage: &'static str,
    /// Against full level, and `None` in silence.
    pub decibels: Option<f32>,
    /// It is heard, and does not just modulate another operator.
    pub is_carrier: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ChannelReading {
    pub voice: Voice,
    /// Master clock ticks, before any operator's multiple. `None` without a pitch.
    pub ticks_per_wave: Option<f64>,
    /// Left and right.
    pub speakers: [bool; 2],
    /// Of FM, operators 1 to 4.
    pub envelopes: Vec<EnvelopeReading>,
}

impl Sound {
    /// `channel` counts in [`CHANNEL_NAMES`].
    pub(crate) fn reading(&self, channel: usize) -> ChannelReading {
        match channel.checked_sub(FM_CHANNELS) {
            None => self.fm.reading(channel),
            Some(channel) => self.psg.reading(channel),
        }
    }
}
