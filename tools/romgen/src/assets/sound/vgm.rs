//! Reads a VGM or VGZ file, up to version 1.71, as writes to the two chips and hits of the DAC.

use super::drums::{Dac, Hit};
use super::{Reading, kind_of_file, number_at};
use flate2::read::GzDecoder;
use std::collections::BTreeSet;
use std::io::Read;

/// A VGM file counts time in samples at this rate.
pub(super) const RATE: f64 = 44100.0;
const MOST_BYTES: usize = 64 << 20;
const MOST_MINUTES: u32 = 60;
const MOST_WRITES: usize = 4_000_000;
const CURE: &str = "export it again";

#[derive(Clone, Copy)]
pub(super) enum Write {
    /// The second part's registers are from 0x100.
    Fm(usize, u8),
    Psg(u8),
}

#[derive(Default)]
pub(super) struct Log {
    pub(super) writes: Vec<(u32, Write)>,
    pub(super) hits: Vec<Hit>,
    pub(super) length: u32,
    /// The time that the loop goes back to, and its first write.
    pub(super) repeat: Option<(u32, usize)>,
    pub(super) fm_clock: usize,
    pub(super) psg_clock: usize,
    /// Frames a second, or 0.
    pub(super) frame_rate: usize,
    pub(super) warnings: Vec<String>,
}

pub(super) fn read(file: &[u8]) -> Reading<Log> {
    let mut unpacked = Vec::new();
    let mut file = file;
    if file.starts_with(&[0x1F, 0x8B]) {
        let read = GzDecoder::new(file).take(MOST_BYTES as u64 + 1).read_to_end(&mut unpacked);
        read.map_err(|error| format!("is cut off or damaged: {error}; {CURE}"))?;
        file = &unpacked;
    }
    if file.len() > MOST_BYTES {
        return Err(format!("holds more than {} MiB; use a shorter tune", MOST_BYTES >> 20));
    }
    if !file.starts_with(b"Vgm ") {
        let kind = kind_of_file(file);
        return Err(format!("is no VGM file: {kind}; export the tune as VGM for the Mega Drive"));
    }
    if file.len() < 0x40 {
        return Err(format!("is cut off within its header; {CURE}"));
    }
    let field = |at| number_at(file, at, 4).unwrap_or(0);
    let version = field(8);
    let start = if version >= 0x150 && field(0x34) != 0 { 0x34 + field(0x34) } else { 0x40 };
    // The top bits of a clock ask for a second chip, or for a variant.
    let clock = |at| field(at) & 0x3FFF_FFFF;
    let mut log = Log {
        // Before version 1.10, the FM chips shared one field.
        fm_clock: clock(if version < 0x110 { 0x10 } else { 0x2C }),
        psg_clock: clock(0x0C),
        frame_rate: field(0x24),
        ..Log::default()
    };
    let loop_at = (field(0x1C) != 0).then(|| 0x1C + field(0x1C));
    let others = log.read_commands(file, start, loop_at)?;

    let others = others.into_iter().collect::<Vec<_>>().join(" and ");
    if log.writes.is_empty() && log.hits.is_empty() {
        return Err(if others.is_empty() {
            format!("has no notes; {CURE}")
        } else {
            format!("is for {others}; export it for the Mega Drive's YM2612 and SN76489")
        });
    }
    if !others.is_empty() {
        log.warnings.push(format!("also uses {others}, which the console lacks; that is left out"));
    }
    log.repeat = log.repeat.filter(|repeat| repeat.0 < log.length);
    if loop_at.is_some() && log.repeat.is_none() {
        log.warnings.push("has a loop that starts outside the tune, so it plays once".into());
    }
    Ok(log)
}

impl Log {
    /// Gives the other chips that the file writes to.
    fn read_commands(
        &mut self,
        file: &[u8],
        mut at: usize,
        loop_at: Option<usize>,
    ) -> Reading<BTreeSet<&'static str>> {
        let cut_off = || format!("is cut off: it stops before the end of the tune; {CURE}");
        let too_much =
            || "has far more notes or samples than a cartridge holds; shorten it".to_owned();
        let mut others = BTreeSet::new();
        let mut dac = Dac::default();
        let mut mode = None;
        loop {
            let now = self.length;
            if self.repeat.is_none() && loop_at.is_some_and(|loop_at| at >= loop_at) {
                self.repeat = Some((now, self.writes.len()));
                dac.mark_loop();
                mode = None;
            }
            let code = *file.get(at).ok_or_else(cut_off)?;
            let length = command_length(code).ok_or_else(|| {
                format!("is damaged: {code:#04x} at byte {at} is no command of VGM; {CURE}")
            })?;
            let command = file.get(at..at + length).ok_or_else(cut_off)?;
            let number = |at, length| number_at(command, at, length).unwrap_or(0);
            at += length;
            match *command {
                [0x50, value] => self.writes.push((now, Write::Psg(value))),
                [0x52, 0x2A, level] => dac.write(now, level),
                // Some drivers restart a timer for every sample, by the register of channel 3's mode.
                [0x52, 0x27, value] if mode.replace(value >> 6) == Some(value >> 6) => {}
                // The timers and the test registers.
                [0x52, ..=0x21 | 0x23..=0x26 | 0x29 | 0x2C..=0x2F, _] | [0x53, ..=0x2F, _] => {}
                [0x52 | 0x53, address, value] => {
                    if address == 0x2B {
                        dac.enable(now, value >= 0x80);
                    }
                    let register = usize::from(code & 1) << 8 | usize::from(address);
                    self.writes.push((now, Write::Fm(register, value)));
                }
                [0x61, ..] => self.length += number(1, 2) as u32,
                [0x62] => self.length += 735,
                [0x63] => self.length += 882,
                [0x66] => break,
                [0x67, _, kind, ..] => {
                    let size = number(3, 4) & 0x7FFF_FFFF;
                    let block = file.get(at..at + size).ok_or_else(cut_off)?;
                    at += size;
                    match kind {
                        0x00 => dac.add_block(block),
                        0x40 => {
                            return Err("has compressed samples; export it without that".into());
                        }
                        _ => {}
                    }
                }
                [0x70..=0x7F] => self.length += u32::from(code & 15) + 1,
                [0x80..=0x8F] => {
                    dac.write_from_bank(now);
                    self.length += u32::from(code & 15);
                }
                [0x90..=0x95, ..] => dac.control_stream(now, command),
                [0xE0, ..] => dac.seek(number(1, 4)),
                // The Game Gear's stereo, which logs of the Mega Drive also set.
                [0x00 | 0x4F, ..] => {}
                _ => drop(others.insert(other_chip(code))),
            }
            if self.length > MOST_MINUTES * 60 * RATE as u32 {
                return Err(format!("lasts more than {MOST_MINUTES} minutes; use a shorter tune"));
            }
            if self.writes.len() > MOST_WRITES || dac.is_overfull() {
                return Err(too_much());
            }
        }
        self.hits = dac.finish(self.length).ok_or_else(too_much)?;
        Ok(others)
    }
}

fn command_length(code: u8) -> Option<usize> {
    Some(match code {
        0x00 | 0x62 | 0x63 | 0x66 | 0x70..=0x8F => 1,
        0x30..=0x3F | 0x4F | 0x50 | 0x94 => 2,
        0x40..=0x4E | 0x51..=0x5F | 0x61 | 0xA0..=0xBF => 3,
        0xC0..=0xDF => 4,
        0x90 | 0x91 | 0x95 | 0xE0..=0xFF => 5,
        0x92 => 6,
        0x67 => 7,
        0x93 => 11,
        0x68 => 12,
        _ => return None,
    })
}

fn other_chip(code: u8) -> &'static str {
    match code {
        0x30 | 0x3F => "a second SN76489",
        0xA2 | 0xA3 => "a second YM2612",
        0x51 => "the YM2413",
        0x54 => "the YM2151",
        0x55 => "the YM2203",
        0x56 | 0x57 => "the YM2608",
        0x58 | 0x59 => "the YM2610",
        0x5A..=0x5C | 0x5E | 0x5F => "an OPL chip",
        0xA0 => "the AY-3-8910",
        0x68 | 0xB0 | 0xB1 | 0xC1 | 0xC2 => "the Mega CD's PCM",
        0xB2 => "the 32X's PWM",
        0xB3 => "the Game Boy's sound",
        0xB4 => "the NES's sound",
        0xB9 => "the PC Engine's sound",
        _ => "another chip",
    }
}
