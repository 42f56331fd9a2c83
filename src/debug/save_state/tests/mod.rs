//! Save states of our own ROMs and of random programs.

mod continuing;
mod fixtures;
mod inputs;
mod keys;
mod mutation;
mod parts;
#[allow(dead_code, reason = "the console's own tests use the rest")]
#[path = "../../../../tests/console/program.rs"]
mod program;
#[path = "../../../../tests/console/random_programs.rs"]
mod random_programs;

use super::SaveState;
use crate::console::address::Address;
use crate::console::cartridge::Rom;
use crate::console::clock::{MasterClock, TICKS_PER_LINE};
use crate::console::description::Value;
use crate::console::{Console, Model};
use crate::debug::player::{Attention, Outcome};
use crate::debug::tracker::calls::Call;
use crate::debug::tracker::record::FrameRecord;
use crate::debug::tracker::{Probes, Reaction};
use crate::debug::{Moment, Session, Start};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Each is a ROM in `tests/fixtures/states`.
const FIXTURES: [&str; 6] =
    ["mid-dma", "z80-and-fm", "pal-interlace", "eeprom", "mapper", "freezes"];

#[derive(Clone)]
struct NoProbes;

impl Probes for NoProbes {
    fn reached(
        &mut self,
        _: Address,
        _: Option<&crate::debug::tracker::calls::Call>,
        _: &Console,
    ) -> Vec<Reaction> {
        Vec::new()
    }

    fn returned(&mut self, _: Address, _: u64, _: &Console) -> Vec<Reaction> {
        Vec::new()
    }

    fn state(&self, _: &Console) -> Option<Arc<str>> {
        None
    }

    fn start_frame(&mut self, _: &Console, _: &[Call], _: &FrameRecord) {}

    fn forget(&mut self) {}
}

type Play = Session<NoProbes>;

fn project_file(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn fixture_file(name: &str) -> Vec<u8> {
    fs::read(project_file("tests/fixtures/states").join(name)).unwrap()
}

fn fixture_rom(name: &str) -> Rom {
    const BANK_LENGTH: usize = 512 << 10;
    let mut image = fixture_file(&format!("{name}.bin"));
    if name == "mapper" {
        for bank in 0..3 {
            image.resize((usize::from(bank) + 1) * BANK_LENGTH, bank);
        }
    }
    Rom::new(image)
}

fn star_catcher() -> Rom {
    Rom::new(fs::read(project_file("roms/star-catcher/rom.bin")).unwrap())
}

fn usual_start(rom: &Rom) -> Start {
    Start::new(Model::for_rom(rom))
}

fn begin(rom: &Rom, start: Start) -> Play {
    Session::new(rom.clone(), start, Attention::Everything, NoProbes).unwrap()
}

fn load(rom: &Rom, file: &[u8]) -> Play {
    let state = SaveState::from_bytes(file, rom).unwrap();
    begin(rom, Start { state: Some(state), ..usual_start(rom) })
}

impl Play {
    fn run_frames(&mut self, frames: u64) {
        for _ in 0..frames {
            while self.run(None, None) != Outcome::FrameEnded {}
        }
    }

    /// Stops sooner if the frame ends.
    fn run_ticks(&mut self, ticks: u64) {
        let clock = MasterClock(self.console().now().0 + ticks);
        self.run(Some(Moment { frame: self.console().frame(), clock }), None);
    }

    fn run_to_a_random_moment(&mut self, random: &mut fastrand::Rng) {
        // A little more than a frame, so that some moments lie between frames.
        self.run_ticks(random.u64(1..320 * TICKS_PER_LINE));
    }

    fn take_samples(&mut self) -> Vec<[i16; 2]> {
        let mut samples = Vec::new();
        self.outputs().mixer().take_samples(&mut samples);
        samples
    }

    /// The resampler and its filters are the listener's, and a loaded state finds them empty.
    fn listen_afresh(&mut self) {
        let hertz = self.outputs().mixer().sample_rate_hz();
        self.outputs().set_sample_rate(hertz);
    }
}

/// The value at a path of keys and indices, such as `pads.0.buttons`.
fn value_at<'a>(value: &'a mut Value, path: &str) -> &'a mut Value {
    path.split('.').fold(value, |value, step| match value {
        Value::Array(items) => &mut items[step.parse::<usize>().unwrap()],
        Value::Map(entries) => {
            &mut entries.iter_mut().find(|(key, _)| key.as_str() == Some(step)).expect(path).1
        }
        _ => panic!("{path} leads through a plain value"),
    })
}

/// Every path that [`value_at`] can follow, each with its form without indices: `pads[].buttons`.
fn paths_in(value: &Value) -> Vec<(String, String)> {
    let children: Vec<(String, String, &Value)> = match value {
        Value::Array(items) => (0..)
            .zip(items)
            .map(|(index, item): (usize, _)| (index.to_string(), "[]".into(), item))
            .collect(),
        Value::Map(entries) => {
            let named = entries.iter().map(|(key, value)| (key.as_str().unwrap(), value));
            named.map(|(key, value)| (key.to_owned(), format!(".{key}"), value)).collect()
        }
        _ => Vec::new(),
    };
    let mut paths = Vec::new();
    for (step, form, child) in children {
        for (rest, rest_of_form) in paths_in(child) {
            paths.push((format!("{step}.{rest}"), format!("{form}{rest_of_form}")));
        }
        paths.push((step, form));
    }
    paths
}
