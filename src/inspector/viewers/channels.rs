//! Each sound channel's note, envelopes and wave.

use crate::console::Console;
use crate::console::sound::{CHANNEL_NAMES, ChannelReading, Sound, Voice};

/// An FM channel's nine bits span this much of a wave's scale on each side of zero.
pub(crate) const FULL_SWING: f32 = 4096.0;

pub(crate) struct Channel {
    pub name: &'static str,
    pub reading: ChannelReading,
    /// `None` while it is silent or has no pitch.
    pub hertz: Option<f64>,
    /// What it plays next, from a rising edge, so that a steady note stands still.
    pub wave: Vec<i16>,
}

pub(crate) fn channels(console: &Console) -> Vec<Channel> {
    let sound = &console.hardware().sound;
    let channel = |(index, name)| {
        let reading = sound.reading(index);
        let is_heard = reading.envelopes.iter().any(|it| it.is_carrier && it.decibels.is_some());
        let clock = f64::from(console.model().region.master_clock_hz());
        let hertz = reading.ticks_per_wave.filter(|_| is_heard).map(|ticks| clock / ticks);
        let wave = match reading.voice {
            Voice::Samples => coming_samples(console, index),
            _ => sound.preview(index),
        };
        Channel { name, reading, hertz, wave: steadied(&wave) }
    };
    CHANNEL_NAMES.into_iter().enumerate().map(channel).collect()
}

/// The DAC only plays what a processor feeds it, so a copy of the whole console runs on.
fn coming_samples(console: &Console, channel: usize) -> Vec<i16> {
    let mut copy = Console::new(console.rom().clone(), console.model());
    copy.restore(&console.state());
    copy.set_outputs(false, true);
    copy.mixer().silence_channels(!(1 << channel));
    let mut samples = copy.mixer().take_fm_recording();
    for _ in 0..2 {
        copy.run_frame();
        samples.append(&mut copy.mixer().take_fm_recording());
    }
    let side = usize::from(!console.hardware().sound.reading(channel).speakers[0]);
    let levels = samples.iter().map(|sample| sample[side].saturating_mul(FULL_SWING as i16 / 256));
    levels.take(Sound::PREVIEW_SAMPLES).collect()
}

/// Half of a wave, about its middle level.
fn steadied(wave: &[i16]) -> Vec<i16> {
    // The PSG's first samples rise from nothing.
    let wave = wave.get(16..).unwrap_or_default();
    let extremes = [wave.iter().min(), wave.iter().max()].map(|level| level.map_or(0, |it| it / 2));
    let middle = extremes[0] + extremes[1];
    let half = wave.len() / 2;
    let start = (0..half).find(|&at| wave[at] < middle && wave[at + 1] >= middle).unwrap_or(0);
    wave[start..][..half].iter().map(|level| level.saturating_sub(middle)).collect()
}

/// The nearest note of equal temperament, and the cents from it: `A4 +2`.
pub(crate) fn note_name(hertz: f64) -> String {
    const NAMES: [&str; 12] = ["C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B"];
    let from_c0 = 57.0 + 12.0 * (hertz / 440.0).log2();
    let nearest = from_c0.round() as i32;
    let cents = (100.0 * (from_c0 - f64::from(nearest))).round() as i32;
    format!("{}{} {cents:+}", NAMES[nearest.rem_euclid(12) as usize], nearest.div_euclid(12))
}
