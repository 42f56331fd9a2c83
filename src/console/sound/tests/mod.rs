//! Tests of both chips through their ports.

mod output;
mod reference;
mod scripts;
mod slicing;
mod status;

use super::{Mixer, Sound};
use crate::console::clock::MasterClock;
use crate::console::region::Region;

const SECOND: u64 = 53_693_175;
const SAMPLE: u64 = 1008;

struct Board {
    sound: Sound,
    mixer: Mixer,
}

impl Board {
    fn new() -> Self {
        Self { sound: Sound::default(), mixer: Mixer::new(Region::Us, 48_000) }
    }

    fn write_port(&mut self, now: u64, port: u8, value: u8) {
        self.sound.write_fm(MasterClock(now), port, value, &mut self.mixer);
    }

    fn write_fm(&mut self, now: u64, register: u8, value: u8) {
        self.write_port(now, 0, register);
        self.write_port(now, 1, value);
    }

    fn write_psg(&mut self, now: u64, values: &[u8]) {
        for &value in values {
            self.sound.write_psg(MasterClock(now), value, &mut self.mixer);
        }
    }

    fn status(&mut self, now: u64, port: u8) -> u8 {
        self.sound.read_fm_status(MasterClock(now), port, &mut self.mixer)
    }

    fn run_to(&mut self, now: u64) {
        self.sound.run_to(MasterClock(now), &mut self.mixer);
    }

    fn samples_until(&mut self, now: u64) -> Vec<[i16; 2]> {
        self.run_to(now);
        let mut samples = Vec::new();
        self.mixer.take_samples(&mut samples);
        samples
    }
}
