//! The YM2612 and the PSG, and the way from their pins to the host's samples.
//!
//! Both chips catch up only when a write changes what they play. [`Sound`] is their state, and the
//! [`Mixer`] holds everything that only concerns the listener.

mod description;
mod fm;
mod log;
mod mixer;
mod psg;
mod reading;
mod register;
#[cfg(test)]
mod tests;

pub(crate) use fm::{DAC_ENABLE, DAC_LEVEL, KEYS, TIMER_CONTROL};
pub(crate) use log::{SoundWrite, WriteLog};
pub use mixer::Mixer;
pub(crate) use reading::{CHANNEL_NAMES, ChannelReading, Voice};
pub(crate) use register::SoundRegister;

use super::clock::MasterClock;
use fm::{Fm, TICKS_PER_SAMPLE};
use psg::Psg;
use serde::{Deserialize, Serialize};

/// The longest time between two mixes, which sets the size of the mixer's buffers.
const LONGEST_UNMIXED_TICKS: u64 = 2048 * TICKS_PER_SAMPLE;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sound {
    fm: Fm,
    psg: Psg,
    mixed_until: MasterClock,
}

impl Sound {
    /// Even ports take an address, and odd ones its data.
    #[inline(always)]
    pub fn write_fm(&mut self, now: MasterClock, port: u8, value: u8, out: &mut Mixer) {
        match port & 1 {
            0 => self.fm.write_address(port, value),
            _ => self.write_fm_data(now, port, value, out),
        }
    }

    #[inline(never)]
    fn write_fm_data(&mut self, now: MasterClock, port: u8, value: u8, out: &mut Mixer) {
        self.make_room(now, out);
        if let Some(log) = &mut out.log {
            self.fm.log_data(now, port, value, log);
        }
        self.fm.write_data(now, port, value, &mut out.fm);
    }

    /// Makes no samples: the timers and the busy flag are worked out from the time.
    #[inline]
    pub fn read_fm_status(&mut self, now: MasterClock, port: u8, _out: &mut Mixer) -> u8 {
        self.fm.read_status(now, port)
    }

    /// Unless the chip is written, repeating a status read that was made at `now` gives the same
    /// value, and changes no state, at any moment before the one returned.
    pub fn fm_status_stable_until(&self, now: MasterClock) -> MasterClock {
        self.fm.status_stable_until(now)
    }

    pub fn reset_fm(&mut self, now: MasterClock, out: &mut Mixer) {
        self.make_room(now, out);
        if let Some(log) = &mut out.log {
            log.add(now, SoundWrite::FmReset);
        }
        self.fm.reset(now, &mut out.fm);
    }

    pub fn write_psg(&mut self, now: MasterClock, value: u8, out: &mut Mixer) {
        self.make_room(now, out);
        if let Some(log) = &mut out.log {
            log.add(now, SoundWrite::Psg(value));
        }
        self.psg.write(now, value, &mut out.psg);
    }

    /// Brings both chips up to `now`, and mixes what they played.
    pub fn run_to(&mut self, now: MasterClock, out: &mut Mixer) {
        self.make_room(now, out);
        self.mix_to(now.max(self.mixed_until), out);
    }

    /// Stays well behind `now`, so that a write that arrives a little late is not affected.
    #[inline]
    fn make_room(&mut self, now: MasterClock, out: &mut Mixer) {
        out.continue_from(self.mixed_until);
        while now - self.mixed_until > LONGEST_UNMIXED_TICKS {
            self.mix_to(self.mixed_until + LONGEST_UNMIXED_TICKS / 2, out);
        }
    }

    fn mix_to(&mut self, now: MasterClock, out: &mut Mixer) {
        self.fm.run_to(now, &mut out.fm);
        self.psg.run_to(now, &mut out.psg);
        out.mix_to(now);
        self.mixed_until = now;
    }
}
