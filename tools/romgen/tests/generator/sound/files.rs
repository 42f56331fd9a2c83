//! Small VGM and WAV files, laid out as the VGM 1.71 specification and RIFF say.

use hound::{SampleFormat, WavSpec, WavWriter};
use std::f64::consts::TAU;
use std::io::{Cursor, Write};

pub const FM_CLOCK: u32 = 7_670_453;
const PSG_CLOCK: u32 = 3_579_545;
const HEADER: usize = 0x100;

pub struct Vgm {
    bytes: Vec<u8>,
    fm_clock: u32,
}

impl Vgm {
    pub fn new(fm_clock: u32) -> Self {
        let mut vgm = Self { bytes: vec![0; HEADER], fm_clock };
        vgm.bytes[..4].copy_from_slice(b"Vgm ");
        let fields =
            [(8, 0x171), (0x0C, PSG_CLOCK), (0x2C, fm_clock), (0x34, HEADER as u32 - 0x34)];
        fields.into_iter().for_each(|(at, value)| vgm.set(at, value));
        vgm
    }

    fn set(&mut self, at: usize, value: u32) {
        self.bytes[at..at + 4].copy_from_slice(&value.to_le_bytes());
    }

    pub fn add(&mut self, command: &[u8]) -> &mut Self {
        self.bytes.extend(command);
        self
    }

    pub fn add_number(&mut self, number: u32) -> &mut Self {
        self.add(&number.to_le_bytes())
    }

    /// In sixtieths of a second.
    pub fn wait(&mut self, frames: usize) -> &mut Self {
        self.add(&vec![0x62; frames])
    }

    pub fn loop_here(&mut self) -> &mut Self {
        self.set(0x1C, self.bytes.len() as u32 - 0x1C);
        self
    }

    /// A held sine from the last operator of a channel from 0 to 5.
    pub fn note(&mut self, channel: u8, hertz: f64) -> &mut Self {
        // The YM2612 manual's formula, for block 5.
        let number = (144.0 * hertz * f64::from(1 << 16) / f64::from(self.fm_clock)).round() as u16;
        let [high, low] = (5 << 11 | number).to_be_bytes();
        let voice =
            [(0xB0, 7), (0x3C, 1), (0x4C, 8), (0x5C, 31), (0x8C, 15), (0xA4, high), (0xA0, low)];
        for (register, value) in voice {
            self.add(&[0x52 + channel / 3, register + channel % 3, value]);
        }
        self.add(&[0x52, 0x28, 0x80 | (channel + channel / 3)])
    }

    pub fn rest(&mut self, channel: u8) -> &mut Self {
        self.add(&[0x52, 0x28, channel + channel / 3])
    }

    /// A square wave on the PSG's first channel.
    pub fn square(&mut self, hertz: f64) -> &mut Self {
        let period = (f64::from(PSG_CLOCK) / 32.0 / hertz).round() as u16;
        self.add(&[0x50, 0x80 | period as u8 & 15, 0x50, (period >> 4) as u8, 0x50, 0x90])
    }

    pub fn block(&mut self, levels: &[u8]) -> &mut Self {
        self.add(&[0x67, 0x66, 0]).add_number(levels.len() as u32).add(levels)
    }

    /// Enables the DAC, and sets stream 0 up for it.
    pub fn stream(&mut self, rate: u32) -> &mut Self {
        self.add(&[0x52, 0x2B, 0x80, 0x90, 0, 2, 0, 0x2A, 0x91, 0, 0, 1, 0, 0x92, 0])
            .add_number(rate)
    }

    pub fn end(&mut self) -> Vec<u8> {
        self.add(&[0x66]);
        self.set(4, self.bytes.len() as u32 - 4);
        self.bytes.clone()
    }
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn sine(hertz: f64, height: f64, seconds: f64, rate: u32) -> Vec<f64> {
    let level = |at: u32| height * (f64::from(at) * hertz * TAU / f64::from(rate)).sin();
    (0..(seconds * f64::from(rate)) as u32).map(level).collect()
}

/// As the DAC takes it.
pub fn levels(wave: &[f64]) -> Vec<u8> {
    wave.iter().map(|level| (128.0 + 127.0 * level).round() as u8).collect()
}

pub fn wav_as(wave: &[f64], spec: WavSpec) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    let mut writer = WavWriter::new(&mut file, spec).unwrap();
    let top = f64::from(u32::MAX >> (33 - spec.bits_per_sample));
    for &level in wave.iter().flat_map(|level| std::iter::repeat_n(level, spec.channels.into())) {
        match spec.sample_format {
            SampleFormat::Float => writer.write_sample(level as f32).unwrap(),
            SampleFormat::Int => writer.write_sample((level * top).round() as i32).unwrap(),
        }
    }
    writer.finalize().unwrap();
    file.into_inner()
}

pub fn spec(sample_rate: u32, bits_per_sample: u16, channels: u16) -> WavSpec {
    WavSpec { channels, sample_rate, bits_per_sample, sample_format: SampleFormat::Int }
}

pub fn wav(hertz: f64, height: f64, seconds: f64) -> Vec<u8> {
    wav_as(&sine(hertz, height, seconds, 22050), spec(22050, 16, 1))
}
