//! From the chips' pins to the host's samples. None of this is console state.
//!
//! Both chips write into tracks at the YM2612's rate, about 53 kHz. Their sum is resampled once, and
//! then filtered as the console's output stage does.

mod filter;
mod kernel;
mod preview;
mod resampler;
mod tracks;

pub(super) use tracks::{FmTrack, PsgTrack, Speakers};

use super::WriteLog;
use super::fm::{TICKS_PER_SAMPLE, settled_samples};
use crate::console::clock::MasterClock;
use crate::console::region::Region;
use resampler::Resampler;

/// One step of an FM channel's nine bits, on the scale of the PSG's amplitudes.
const FM_STEP: i16 = 16;
/// Samples that nobody takes are dropped after this long, the oldest first.
const KEPT_SECONDS: usize = 2;

pub struct Mixer {
    pub(super) fm: FmTrack,
    pub(super) psg: PsgTrack,
    /// While there is one, it gets every write to the chips.
    pub(crate) log: Option<WriteLog>,
    mixed_until: MasterClock,
    resampler: Resampler,
    sample_rate_hz: u32,
    samples: Vec<[i16; 2]>,
    recorded_fm: Option<Vec<[i16; 2]>>,
}

impl Mixer {
    pub const DEFAULT_SAMPLE_RATE_HZ: u32 = 48_000;

    /// The rate is kept between 1 kHz and 768 kHz.
    pub fn new(region: Region, sample_rate_hz: u32) -> Self {
        let sample_rate_hz = sample_rate_hz.clamp(1_000, 768_000);
        let chip_rate_hz = f64::from(region.master_clock_hz()) / TICKS_PER_SAMPLE as f64;
        Self {
            fm: FmTrack::default(),
            psg: PsgTrack::default(),
            log: None,
            mixed_until: MasterClock::default(),
            resampler: Resampler::new(chip_rate_hz, sample_rate_hz.into()),
            sample_rate_hz,
            samples: Vec::new(),
            recorded_fm: None,
        }
    }

    pub fn sample_rate_hz(&self) -> u32 {
        self.sample_rate_hz
    }

    /// Appends the samples made since the last call, each as left and right.
    pub fn take_samples(&mut self, into: &mut Vec<[i16; 2]>) {
        into.append(&mut self.samples);
    }

    /// Makes `ratio` times as many samples as the nominal rate asks for, from a half to double.
    pub fn set_rate_adjustment(&mut self, ratio: f64) {
        self.resampler.set_adjustment(if ratio.is_nan() { 1.0 } else { ratio.clamp(0.5, 2.0) });
    }

    /// Continues from a state that was loaded or rewound. The filters keep their charge, which
    /// softens the jump.
    pub fn restart_at(&mut self, now: MasterClock) {
        self.mixed_until = now;
        self.fm.pins.restart_at(settled_samples(now));
        self.psg.restart_at(settled_samples(now));
    }

    /// While muted no samples are made, and the chips only work out what their state needs.
    pub fn set_muted(&mut self, muted: bool) {
        self.fm.muted = muted;
        self.psg.muted = muted;
    }

    /// For a run whose sound nobody will hear, not even from a saved state. Only the FM operators'
    /// part of the state comes out differently.
    pub fn abandon(&mut self) {
        self.set_muted(true);
        self.fm.is_abandoned = true;
    }

    /// A bit for each channel that the listener has switched off: six of FM, then the PSG's four.
    pub(crate) fn silenced_channels(&self) -> u16 {
        u16::from(self.psg.silenced) << 6 | u16::from(self.fm.silenced)
    }

    pub(crate) fn silence_channels(&mut self, channels: u16) {
        self.fm.silenced = channels as u8 & 0x3F;
        self.psg.silenced = (channels >> 6) as u8 & 15;
    }

    /// Starts keeping the YM2612's own samples, in steps of its DAC and with silence as zero, and
    /// returns those kept so far. For comparisons with other implementations.
    pub fn take_fm_recording(&mut self) -> Vec<[i16; 2]> {
        self.recorded_fm.replace(Vec::new()).unwrap_or_default()
    }

    /// Restarts if the tracks belong to some other state's time.
    #[inline]
    pub(super) fn continue_from(&mut self, mixed_until: MasterClock) {
        if self.mixed_until != mixed_until {
            self.restart_at(mixed_until);
        }
    }

    pub(super) fn mix_to(&mut self, now: MasterClock) {
        let length = (settled_samples(now) - settled_samples(self.mixed_until)) as usize;
        self.mixed_until = now;
        if !self.fm.muted {
            let fm = self.fm.pins.levels(length);
            if let Some(recorded) = &mut self.recorded_fm {
                recorded.extend(fm[0].iter().zip(fm[1]).map(|(&left, &right)| [left, right]));
            }
            let psg = self.psg.levels(length);
            for (input, fm) in self.resampler.inputs().iter_mut().zip(fm) {
                let sum = |(fm, psg): (&i16, &i16)| fm.wrapping_mul(FM_STEP).saturating_add(*psg);
                input.extend(fm.iter().zip(psg).map(sum));
            }
            self.drop_stale_samples();
            self.resampler.run(&mut self.samples);
        }
        self.fm.pins.advance(length);
        self.psg.advance(length);
    }

    fn drop_stale_samples(&mut self) {
        let kept = KEPT_SECONDS * self.sample_rate_hz as usize;
        if self.samples.len() > 2 * kept {
            self.samples.drain(..self.samples.len() - kept);
        }
    }
}
