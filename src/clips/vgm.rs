//! A clip's music as VGM 1.50: the writes to the sound chips, and the waits between them.

use super::{Clip, OnFrame};
use crate::console::clock::{M68K_DIVIDER, MasterClock, TICKS_PER_LINE, Z80_DIVIDER};
use crate::console::region::Region;
use crate::console::sound::{
    DAC_ENABLE, DAC_LEVEL, KEYS, Sound, SoundWrite, TIMER_CONTROL, WriteLog,
};
use anyhow::{Context, Result};
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

const SAMPLES_PER_SECOND: u64 = 44_100;
const HEADER_BYTES: u64 = 0x40;

const WRITE_PSG: u8 = 0x50;
/// The second bank's command is the next.
const WRITE_FM: u8 = 0x52;
const WAIT: u8 = 0x61;
const END: u8 = 0x66;
/// For one sample, and the fifteen commands after it for up to sixteen.
const SHORT_WAIT: u8 = 0x70;

/// Of the timers' control, only these bits are heard: channel 3's mode, and the timer that can key it.
const AUDIBLE_TIMER_BITS: u8 = 0xC1;
const TOTAL_LEVELS: u16 = 0x40;
const RELEASE_RATES: u16 = 0x80;

/// The fastest release takes 384 of the chip's samples, which is a little less than this.
const RELEASE_SAMPLES: u64 = 330;
/// No write arrives this long after its time.
const LONGEST_LATENESS: u64 = 64 * TICKS_PER_LINE;

pub(super) fn write(
    clip: &Clip,
    workroom: &Path,
    out: &mut dyn Write,
    on_frame: OnFrame,
) -> Result<()> {
    let region = clip.excerpt.model().region;
    let mut replay = clip.replay(false, false);
    let start = replay.player().console.now();
    let ticks_per_second = u64::from(region.master_clock_hz());
    let sample_at = |moment: MasterClock| (moment - start) * SAMPLES_PER_SECOND / ticks_per_second;
    let mut score = Score::default();
    let transcript = replay.player().console.hardware().sound.transcript();
    transcript.into_iter().for_each(|write| score.add(0, write));
    replay.outputs().mixer().log = Some(WriteLog::default());

    // The header holds their length, so the commands wait in a file.
    let commands_path = workroom.join("commands");
    let mut commands = File::create(&commands_path)?;
    for frame in clip.frames.clone() {
        replay.run_frame(None);
        let now = replay.player().console.now();
        let is_last = frame + 1 == clip.frames.end;
        let settled = if is_last { now } else { MasterClock(now - MasterClock(LONGEST_LATENESS)) };
        for (moment, write) in
            replay.outputs().mixer().log.get_or_insert_default().take_before(settled)
        {
            score.add(sample_at(moment), write);
        }
        if is_last {
            score.end(sample_at(now));
        }
        commands.write_all(&std::mem::take(&mut score.bytes))?;
        on_frame()?;
    }
    let tag = tag(clip, region);
    let header = header(region, score.sample, commands.metadata()?.len(), tag.len() as u64);
    out.write_all(&header.context("the music is too long for a VGM file; make the clip shorter")?)?;
    io::copy(&mut File::open(&commands_path)?, out)?;
    Ok(out.write_all(&tag)?)
}

/// An offset counts from its own field.
fn header(region: Region, samples: u64, command_bytes: u64, tag_bytes: u64) -> Option<Vec<u8>> {
    // Sega's PSG feeds bits 0 and 3 back into a shift register of 16.
    const NOISE: u64 = 16 << 16 | 0b1001;
    let clock = u64::from(region.master_clock_hz());
    let tag_at = HEADER_BYTES + command_bytes;
    let mut header = b"Vgm ".to_vec();
    header.resize(HEADER_BYTES as usize, 0);
    for (place, value) in [
        (0x04, tag_at + tag_bytes - 0x04),
        (0x08, 0x150),
        (0x0C, clock / Z80_DIVIDER),
        (0x14, tag_at - 0x14),
        (0x18, samples),
        (0x24, if region.is_pal() { 50 } else { 60 }),
        (0x28, NOISE),
        (0x2C, clock / M68K_DIVIDER),
        (0x34, HEADER_BYTES - 0x34),
    ] {
        header[place..][..4].copy_from_slice(&u32::try_from(value).ok()?.to_le_bytes());
    }
    Some(header)
}

/// GD3: the track, the game, the system and the composer, each in English and in Japanese, and then
/// the date, the file's maker and notes.
fn tag(clip: &Clip, region: Region) -> Vec<u8> {
    let track = format!("Frames {} to {}", clip.frames.start, clip.frames.end - 1);
    let game = clip.title.replace('\0', " ");
    let system = if region == Region::Us { "Sega Genesis" } else { "Sega Mega Drive" };
    let texts = [&track, "", &game, "", system, "", "", "", "", "Megascope", ""];
    let units = texts.into_iter().flat_map(|text| text.encode_utf16().chain([0]));
    let bytes: Vec<_> = units.flat_map(u16::to_le_bytes).collect();
    [&b"Gd3 "[..], &0x100_u32.to_le_bytes(), &(bytes.len() as u32).to_le_bytes(), &bytes].concat()
}

/// Turns writes into commands.
#[derive(Default)]
struct Score {
    bytes: Vec<u8>,
    /// All the waits so far.
    sample: u64,
    /// Drivers write these two thousands of times a second, whether they change or not.
    dac_level: Option<u8>,
    timer_control: Option<u8>,
    is_fm_as_reset: bool,
    fade: Option<Fade>,
}

/// VGM has no command for a reset, which ends every note at once. So the notes are muted and
/// released, and the true levels and release rates are held back until they have died.
struct Fade {
    ends_at: u64,
    held: Vec<(u16, u8)>,
}

impl Score {
    fn add(&mut self, sample: u64, write: SoundWrite) {
        if let Some(end) = self.fade.as_ref().map(|fade| fade.ends_at).filter(|&end| end <= sample)
        {
            self.end_fade(end);
        }
        match write {
            SoundWrite::Psg(value) => self.put(sample, &[WRITE_PSG, value]),
            SoundWrite::Fm(register, value) => self.add_fm(sample, register, value),
            SoundWrite::FmReset if self.is_fm_as_reset => {}
            SoundWrite::FmReset => self.reset_fm(sample),
        }
    }

    fn add_fm(&mut self, sample: u64, register: u16, mut value: u8) {
        self.is_fm_as_reset = false;
        if let Some(fade) = &mut self.fade
            && matches!(register & 0xF0, TOTAL_LEVELS | RELEASE_RATES)
        {
            return fade.held.push((register, value));
        }
        let mut is_repeat = false;
        match register {
            KEYS if value >> 4 != 0 => self.end_fade(sample),
            DAC_LEVEL => is_repeat = self.dac_level.replace(value) == Some(value),
            // Some players forget the level while the DAC is off.
            DAC_ENABLE => self.dac_level = None,
            TIMER_CONTROL => {
                value &= AUDIBLE_TIMER_BITS;
                is_repeat = self.timer_control.replace(value) == Some(value);
            }
            _ => {}
        }
        if !is_repeat {
            self.put_fm(sample, register, value);
        }
    }

    fn reset_fm(&mut self, sample: u64) {
        self.fade = Some(Fade { ends_at: sample + RELEASE_SAMPLES, held: Vec::new() });
        for (register, value) in Sound::transcript_of_fm_reset() {
            match register & 0xF0 {
                TOTAL_LEVELS => self.put_fm(sample, register, 0x7F),
                RELEASE_RATES => self.put_fm(sample, register, 0xFF),
                _ => {}
            }
            self.add_fm(sample, register, value);
        }
        self.is_fm_as_reset = true;
    }

    fn end_fade(&mut self, sample: u64) {
        for (register, value) in self.fade.take().into_iter().flat_map(|fade| fade.held) {
            self.put_fm(sample, register, value);
        }
    }

    fn end(&mut self, sample: u64) {
        if let Some(end) = self.fade.as_ref().map(|fade| fade.ends_at.min(sample)) {
            self.end_fade(end);
        }
        self.put(sample, &[END]);
    }

    fn put_fm(&mut self, sample: u64, register: u16, value: u8) {
        let [bank, number] = register.to_be_bytes();
        self.put(sample, &[WRITE_FM + bank, number, value]);
    }

    fn put(&mut self, sample: u64, command: &[u8]) {
        while self.sample < sample {
            let wait = u16::try_from(sample - self.sample).unwrap_or(u16::MAX);
            match wait.to_le_bytes() {
                [short @ ..=16, 0] => self.bytes.push(SHORT_WAIT + short - 1),
                [low, high] => self.bytes.extend([WAIT, low, high]),
            }
            self.sample += u64::from(wait);
        }
        self.bytes.extend_from_slice(command);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waits_are_exact_and_a_repeated_level_is_left_out() {
        let mut score = Score::default();
        score.add(16, SoundWrite::Fm(DAC_LEVEL, 7));
        score.add(20, SoundWrite::Fm(DAC_LEVEL, 7));
        score.add(33, SoundWrite::Fm(0x1B4, 0xC0));
        score.add(33 + 0x1_0000, SoundWrite::Psg(0x9F));
        let commands: [&[u8]; 3] = [
            &[0x7F, 0x52, 0x2A, 7],
            &[0x61, 17, 0, 0x53, 0xB4, 0xC0],
            &[0x61, 0xFF, 0xFF, 0x70, 0x50, 0x9F],
        ];
        assert_eq!(score.bytes, commands.concat());
    }

    #[test]
    fn a_reset_mutes_and_releases_the_notes_before_their_levels_come_back() {
        let has = |score: &Score, command: [u8; 3]| score.bytes.windows(3).any(|it| it == command);
        let mut score = Score::default();
        score.add(0, SoundWrite::FmReset);
        score.add(5, SoundWrite::Fm(0x14C, 0x11));
        for command in [[0x53, 0x4C, 0x7F], [0x53, 0x8C, 0xFF], [0x52, 0x28, 4], [0x52, 0x2B, 0]] {
            assert!(has(&score, command), "{command:X?}");
        }
        assert!(!has(&score, [0x53, 0x4C, 0x11]) && !has(&score, [0x53, 0x8C, 0]));
        score.add(1000, SoundWrite::Psg(0x9F));
        assert!(has(&score, [0x53, 0x8C, 0]));
        assert!(score.bytes.ends_with(&[0x53, 0x4C, 0x11, 0x61, 0x9E, 0x02, 0x50, 0x9F]));
    }
}
