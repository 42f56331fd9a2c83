//! Turns writes to the chips into a song's operations, and leaves out those that change nothing.

use super::MASTER_CLOCKS;
use super::operations::{
    CARRIER, DAC, KEY_OFF, KEY_ON, KEYS, LEVEL, MODE, Operation, PITCH, PSG, REGISTER, SPEAKERS,
};
use super::vgm::{Log, Write};
use std::collections::HashMap;

const FM_CLOCK: f64 = MASTER_CLOCKS[0] / 7.0;
const PSG_CLOCK: f64 = MASTER_CLOCKS[0] / 15.0;
/// By algorithm, a bit for each operator that is heard directly, in the order of their registers.
const CARRIERS: [u8; 8] = [8, 8, 8, 8, 12, 14, 14, 15];
const KEY_REGISTER: usize = 0x28;
const NOISE: usize = 6;
/// Where `sent` keeps the keys of each channel, and the PSG's registers.
const KEYS_SENT: usize = 0x200;
const PSG_SENT: usize = 0x300;

pub(super) struct Registers {
    fm: [u8; 0x200],
    /// The high bytes of a frequency wait here for the low: one for channel 3's operators.
    latches: [u8; 2],
    psg: [u16; 8],
    psg_latch: usize,
    /// A bit for each register of the PSG that this tick has written.
    psg_written: u8,
    /// By the key register's numbers, the channels that ever play.
    is_used: [bool; 8],
    /// The last operation for each register, where it is sure.
    sent: HashMap<usize, Operation>,
    fm_tuning: f64,
    psg_tuning: f64,
    pub(super) operations: Vec<Operation>,
    pub(super) warnings: Vec<String>,
}

/// The channel of a register, as the key register numbers it.
fn channel_of(register: usize) -> Option<usize> {
    match register {
        0xA8..=0xAA | 0xAC..=0xAE => Some(2),
        _ if register & 3 == 3 => None,
        _ if matches!(register & 0xFF, 0x30..=0xA6 | 0xB0..=0xB6) => {
            Some(register >> 8 << 2 | register & 3)
        }
        _ => None,
    }
}

fn keyed_channel(write: Write) -> Option<usize> {
    match write {
        Write::Fm(KEY_REGISTER, keys @ 0x10..) if keys & 3 != 3 => Some(usize::from(keys & 7)),
        _ => None,
    }
}

impl Registers {
    pub(super) fn new(log: &Log) -> Self {
        let mut warnings = Vec::new();
        let mut tuning = |chip: &str, clock: usize, own: f64| {
            let ratio = clock as f64 / own;
            // A console at 50 Hz is 0.9% slower.
            if clock == 0 || (ratio - 1.0).abs() < 0.012 {
                return 1.0;
            }
            warnings.push(format!(
                "is for {chip} at {clock} Hz, and the console's runs at {own:.0}; its notes are retuned"
            ));
            ratio
        };
        let has_fm = log.writes.iter().any(|write| matches!(write.1, Write::Fm(..)));
        let mut registers = Self {
            fm: std::array::from_fn(|at| if matches!(at & 0xFF, 0xB4..=0xB6) { 0xC0 } else { 0 }),
            latches: [0; 2],
            psg: [0, 15, 0, 15, 0, 15, 0, 15],
            psg_latch: 0,
            psg_written: 0,
            is_used: [false; 8],
            sent: HashMap::new(),
            fm_tuning: tuning("a YM2612", if has_fm { log.fm_clock } else { 0 }, FM_CLOCK),
            psg_tuning: tuning("an SN76489", log.psg_clock, PSG_CLOCK),
            operations: Vec::new(),
            warnings,
        };
        registers.set_what_is_assumed(log);
        registers
    }

    /// A file counts on a chip that was just reset, but another tune may have played before it.
    fn set_what_is_assumed(&mut self, log: &Log) {
        let mut is_set = [false; 0x200];
        let mut assumed = Vec::new();
        for &(_, write) in &log.writes {
            if let Some(channel) = keyed_channel(write).filter(|&it| !self.is_used[it]) {
                self.is_used[channel] = true;
                let own = (0..0x200).filter(|&register| channel_of(register) == Some(channel));
                // The driver has cleared the SSG envelopes.
                assumed.extend(own.filter(|&it| !is_set[it] && it & 0xF0 != 0x90));
            } else if let Write::Fm(register, _) = write {
                is_set[register] = true;
            }
        }
        for register in assumed {
            self.write_fm(register, self.fm[register]);
        }
    }

    /// At the start of the loop, which is reached with the registers as the end leaves them too.
    pub(super) fn forget(&mut self) {
        self.sent.clear();
    }

    pub(super) fn write(&mut self, write: Write) {
        match write {
            Write::Fm(register, value) => self.write_fm(register, value),
            Write::Psg(value) => self.write_psg(value),
        }
    }

    fn send(&mut self, register: usize, bytes: &[u8]) {
        let operation = Operation::of(bytes);
        if self.sent.insert(register, operation) != Some(operation) {
            self.operations.push(operation);
        }
    }

    fn write_fm(&mut self, register: usize, value: u8) {
        let before = std::mem::replace(&mut self.fm[register], value);
        let (part, address) = ((register >> 8) as u8, register as u8);
        let is_heard = channel_of(register).is_some_and(|channel| self.is_used[channel]);
        match address {
            0x22 => self.send(register, &[REGISTER, address, value]),
            0x27 => {
                if value >> 6 == 2 && self.warnings.iter().all(|it| !it.contains("CSM")) {
                    let warning = "uses CSM, which needs the driver's timer; that is left out";
                    self.warnings.push(warning.into());
                }
                self.send(register, &[MODE, if value >= 0x40 { 0x40 } else { 0 }]);
            }
            0x28 => self.write_keys(value),
            0x2B => self.send(register, &[DAC, value & 0x80]),
            0xB6 if part == 1 => self.send(register, &[SPEAKERS, value]),
            0xA4..=0xA6 | 0xAC..=0xAE => self.latches[usize::from(address >= 0xAC)] = value,
            _ if !is_heard => {}
            0x40..=0x4F => self.send_level(register),
            0xA0..=0xA2 => {
                let [high, low] = self.tuned(self.latches[0], value);
                self.send(register, &[PITCH + (part << 2 | address & 3), high, low]);
            }
            0xA8..=0xAA => {
                let [high, low] = self.tuned(self.latches[1], value);
                let both = Operation::of(&[high, low]);
                if self.sent.insert(register, both) != Some(both) {
                    self.operations.push(Operation::of(&[REGISTER, address + 4, high]));
                    self.operations.push(Operation::of(&[REGISTER, address, low]));
                }
            }
            _ => self.send(register, &[REGISTER + part, address, value]),
        }
        if is_heard && matches!(address, 0xB0..=0xB2) {
            let changed = CARRIERS[usize::from(before & 7)] ^ CARRIERS[usize::from(value & 7)];
            for operator in (0..4).filter(|operator| changed >> operator & 1 == 1) {
                self.send_level(register - 0x70 + 4 * operator);
            }
        }
    }

    fn write_keys(&mut self, value: u8) {
        let channel = value & 7;
        let register = KEYS_SENT + usize::from(channel);
        match value >> 4 {
            _ if !self.is_used[usize::from(channel)] => {}
            0 => self.send(register, &[KEY_OFF + channel]),
            15 => self.send(register, &[KEY_ON + channel]),
            _ => self.send(register, &[KEYS, value & 0xF7]),
        }
    }

    fn send_level(&mut self, register: usize) {
        let algorithm = self.fm[register & 0x103 | 0xB0] & 7;
        let is_carrier = CARRIERS[usize::from(algorithm)] >> (register >> 2 & 3) & 1 == 1;
        let level = self.fm[register] & 0x7F | if is_carrier { CARRIER } else { 0 };
        self.send(register, &[LEVEL + (register >> 8 << 4 | register & 15) as u8, level]);
    }

    fn tuned(&self, high: u8, low: u8) -> [u8; 2] {
        let mut octave = u16::from(high >> 3 & 7);
        let mut number = f64::from(u16::from_be_bytes([high & 7, low])) * self.fm_tuning;
        while number > 2047.0 && octave < 7 {
            (number, octave) = (number / 2.0, octave + 1);
        }
        (octave << 11 | (number.round() as u16).min(2047)).to_be_bytes()
    }

    fn write_psg(&mut self, value: u8) {
        if value >= PSG {
            self.psg_latch = usize::from(value >> 4 & 7);
        }
        let is_tone = matches!(self.psg_latch, 0 | 2 | 4);
        let held = &mut self.psg[self.psg_latch];
        *held = if is_tone && value < PSG {
            *held & 15 | u16::from(value & 0x3F) << 4
        } else {
            *held & 0x3F0 | u16::from(value & 15)
        };
        self.psg_written |= 1 << self.psg_latch;
    }

    /// The PSG is given only what each tick ends with.
    pub(super) fn end_tick(&mut self) {
        let written = std::mem::take(&mut self.psg_written);
        for register in (0..8).filter(|register| written >> register & 1 == 1) {
            let (code, held) = (PSG | (register as u8) << 4, self.psg[register]);
            match register {
                // Any write restarts the noise.
                NOISE => self.operations.push(Operation::of(&[code | held as u8 & 7])),
                0 | 2 | 4 => {
                    let period = ((f64::from(held) / self.psg_tuning).round() as u16).min(1023);
                    self.send(
                        PSG_SENT + register,
                        &[code | period as u8 & 15, (period >> 4) as u8],
                    );
                }
                _ => self.send(PSG_SENT + register, &[code | held as u8]),
            }
        }
    }

    /// Lets go of every note, at the end of a tune that does not loop.
    pub(super) fn release(&mut self) {
        (0..8).for_each(|channel| self.write_keys(channel));
        (0..4).for_each(|channel| self.write_psg(0x9F | channel << 5));
        self.end_tick();
    }
}
