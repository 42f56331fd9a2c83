//! The discrete YM2612 of the first consoles: six channels of four FM operators, and a DAC.
//!
//! The chip makes a sample in 24 internal cycles, one for each operator. Here each channel instead
//! keeps its own position, and plays a block of samples when a write is about to change it. The
//! internal cycles only decide which sample is the first to hear that write.

mod channel;
mod description;
mod envelope;
mod lfo;
mod operator;
mod playback;
mod reading;
mod registers;
mod status;
mod timer;
mod timing;
mod transcript;
mod waves;

pub(super) use channel::Workspace;
pub(crate) use registers::{DAC_ENABLE, DAC_LEVEL, KEYS, TIMER_CONTROL};
pub(super) use timing::{TICKS_PER_SAMPLE, settled_samples};

use super::mixer::FmTrack;
use crate::console::clock::MasterClock;
use channel::Channel;
use lfo::Lfo;
use operator::Frequency;
use serde::{Deserialize, Serialize};
use status::StatusPort;
use timer::Timer;
use timing::Cycle;

/// The channel that can give each operator its own frequency, and that timer A can key.
const SPECIAL_CHANNEL: usize = 2;
/// The channel that the DAC replaces.
const DAC_CHANNEL: usize = 5;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
enum SpecialMode {
    #[default]
    Off,
    SeparateFrequencies,
    /// CSM: separate frequencies, and a key-on of one sample whenever timer A loads.
    Speech,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Dac {
    enabled: bool,
    /// Nine bits, signed. The lowest comes from a test register.
    level: i16,
    /// The samples that have been played.
    position: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Fm {
    channels: [Channel; 6],
    dac: Dac,
    lfo: Lfo,
    timer_a: Timer<1024, 1>,
    timer_b: Timer<256, 16>,
    status_port: StatusPort,
    special_mode: SpecialMode,
    /// In the order of their registers.
    separate_frequencies: [Frequency; 3],
    /// A frequency's high byte waits here for its low byte. All channels share one latch, and the
    /// separate frequencies another.
    frequency_latches: [u8; 2],
    /// Bit 8 is the bank: the port that took the address decides it, not the one that takes the data.
    address: u16,
    /// The sample from which the free-running counters count.
    reset_at: u64,
    /// An access that claims to be earlier than this happens now.
    latest: MasterClock,
}

impl Fm {
    #[inline]
    pub(super) fn write_address(&mut self, port: u8, value: u8) {
        self.address = u16::from_be_bytes([port >> 1 & 1, value]);
    }

    pub(super) fn selected_register(&self) -> u16 {
        self.address
    }

    pub(super) fn run_to(&mut self, now: MasterClock, out: &mut FmTrack) {
        self.latest = self.latest.max(now);
        let settled = settled_samples(self.latest);
        self.play_channels(settled, out);
        self.play_dac(settled, out);
    }

    pub(super) fn reset(&mut self, now: MasterClock, out: &mut FmTrack) {
        let latest = self.latest.max(now);
        let positions = self.channels.iter().map(|channel| channel.position);
        let reset_at = positions.fold(Cycle::at(latest).sample(), u64::max);
        self.play_channels(reset_at, out);
        self.play_dac(reset_at, out);
        *self = Self { latest, reset_at, lfo: Lfo::starting_at(reset_at), ..Self::default() };
        self.dac.position = reset_at;
        self.channels.iter_mut().for_each(|channel| channel.position = reset_at);
    }
}
