//! One channel's wave, played on a copy of its chip.

use super::{FM_STEP, FmTrack, PsgTrack};
use crate::console::sound::Sound;
use crate::console::sound::fm::{TICKS_PER_SAMPLE, settled_samples};
use crate::console::sound::reading::FM_CHANNELS;

impl Sound {
    /// About 19 ms.
    pub(crate) const PREVIEW_SAMPLES: usize = 1024;

    /// What a channel would play next if nothing more were written, at the YM2612's rate.
    pub(crate) fn preview(&self, channel: usize) -> Vec<i16> {
        let start = settled_samples(self.mixed_until);
        let end = self.mixed_until + Self::PREVIEW_SAMPLES as u64 * TICKS_PER_SAMPLE;
        if let Some(channel) = channel.checked_sub(FM_CHANNELS) {
            let mut track = PsgTrack::default();
            track.silenced = !(1 << channel);
            track.restart_at(start);
            self.psg.clone().run_to(end, &mut track);
            return track.levels(Self::PREVIEW_SAMPLES).to_vec();
        }
        let mut track = FmTrack { silenced: !(1 << channel), ..FmTrack::default() };
        track.pins.restart_at(start);
        self.fm.clone().run_to(end, &mut track);
        let [left, right] = track.pins.levels(Self::PREVIEW_SAMPLES);
        let levels = if self.reading(channel).speakers[0] { left } else { right };
        levels.iter().map(|level| level.wrapping_mul(FM_STEP)).collect()
    }
}
