//! Builds a game with its sound files, and measures what the console plays.

use crate::harness::{Rom, project};
use std::f64::consts::TAU;
use std::fs;
use std::path::PathBuf;

const RATE: f64 = 48000.0;
/// Of a 16-bit sample.
const FAINTEST: f64 = 60.0;

pub fn project_with(name: &str, source: &str, files: &[(&str, Vec<u8>)]) -> PathBuf {
    let folder = project(name, format!("game \"Sound\"\n{source}"));
    files.iter().for_each(|(name, bytes)| fs::write(folder.join(name), bytes).unwrap());
    folder
}

pub fn build(name: &str, source: &str, files: &[(&str, Vec<u8>)]) -> Rom {
    let folder = project_with(name, source, files);
    Rom::build(&folder, folder.join("out"), &[])
}

pub fn assert_nothing_found(rom: &Rom, frames: u32) {
    let said = rom.megascope("check", &["--frames", &frames.to_string(), "--json"]);
    assert_eq!(said.trim(), r#"{"findings":[]}"#);
}

/// The left speaker, from the first sound on. Times are in seconds.
pub struct Heard(Vec<f64>);

impl Heard {
    pub fn of(rom: &Rom, frames: u32, region: &str) -> Self {
        let path = rom.folder.join("sound.wav");
        let (frames, path) = (frames.to_string(), path.to_str().unwrap());
        rom.megascope(
            "run",
            &["--headless", "--frames", &frames, "--wav", path, "--region", region],
        );
        let samples = hound::WavReader::open(path).unwrap().into_samples::<i16>();
        let samples: Vec<_> = samples.step_by(2).map(|it| f64::from(it.unwrap())).collect();
        // The console's output takes a moment to settle.
        let is_sound = |&at: &usize| (samples[at + 8] - samples[at]).abs() > 2.0 * FAINTEST;
        Self(samples[(4800..samples.len() - 8).find(is_sound).expect("silence")..].to_vec())
    }

    fn height_within(&self, time: f64, seconds: f64, hertz: f64) -> f64 {
        let count = seconds * RATE;
        let part = self.0[(time * RATE) as usize..][..count as usize].iter().zip(0..);
        let (sine, cosine) = part.fold((0.0, 0.0), |sums, (sample, at)| {
            let windowed = sample * (1.0 - (f64::from(at) / count * TAU).cos());
            let (sine, cosine) = (f64::from(at) * hertz * TAU / RATE).sin_cos();
            (sums.0 + windowed * sine, sums.1 + windowed * cosine)
        });
        f64::hypot(sine, cosine) * 2.0 / count
    }

    /// Of a sine, in the tenth of a second from `time`.
    pub fn height(&self, time: f64, hertz: f64) -> f64 {
        self.height_within(time, 0.1, hertz)
    }

    /// Which of `pitches` sound at each time.
    #[track_caller]
    pub fn assert_plays(&self, pitches: &[u32], expected: &[(f64, &[u32])]) {
        for &(time, wanted) in expected {
            let height = |hertz: &u32| self.height(time, f64::from(*hertz));
            let found: Vec<_> =
                pitches.iter().copied().filter(|it| height(it) > FAINTEST).collect();
            let heights: Vec<_> = pitches.iter().map(height).collect();
            assert_eq!(found, wanted, "at {time} s: {heights:.0?}");
        }
    }

    /// When a sine first reaches half of its height from `time` on.
    pub fn onset(&self, time: f64, hertz: f64) -> f64 {
        let times = (0..250).map(|step| time + f64::from(step) / 1000.0);
        let heights: Vec<_> = times.map(|at| (at, self.height_within(at, 0.01, hertz))).collect();
        let top = heights.iter().fold(FAINTEST, |top, it| it.1.max(top));
        heights.iter().find(|it| it.1 > top / 2.0).expect("silence").0
    }
}
