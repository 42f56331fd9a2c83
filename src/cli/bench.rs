//! `bench`: how fast a game runs on one thread, and what going back in time costs.

use super::Verdict;
use super::narrator::conclude;
use super::options::PlayOptions;
use super::progress::Progress;
use crate::console::address::Address;
use crate::debug::player::Attention;
use crate::inspector::Inspector;
use crate::inspector::stepping::{Direction, Motion, Stepper};
use crate::terminal;
use anyhow::Result;
use serde::Serialize;
use std::hint::black_box;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Instant;

const EXAMPLES: &str = "\
Examples:
  megascope bench game.bin --frames 3600
  megascope bench game.bin --frames 3600 --as-window
  megascope bench game.bin --frames 3600 --inspect --json
  megascope bench game.bin --frames 36000 --input play.txt --time-travel";

const SAMPLES_OF_EACH: u64 = 200;

/// Measure the speed of emulation, drawing every frame and making every sample
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Bench {
    /// A ROM, an ELF, a zip or an SGDK project's folder [default: the built-in demo]
    rom: Option<PathBuf>,
    /// How many frames to run
    #[arg(long, value_name = "N", default_value_t = 3600, value_parser = clap::value_parser!(u64).range(1..))]
    frames: u64,
    /// Play as the window does without its overlay, which follows the game and keeps history
    #[arg(long)]
    as_window: bool,
    /// Also record all that the overlay needs: phases, actors, tables and history
    #[arg(long)]
    inspect: bool,
    /// As --inspect, and then measure seeking, stepping back and `why`
    #[arg(long)]
    time_travel: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: PlayOptions,
}

#[derive(Serialize)]
struct Figures {
    frames: u64,
    seconds: f64,
    samples: usize,
    /// Of one row of each frame. It shows that a faster build still draws the same.
    picture_crc: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    history_bytes: Option<usize>,
    #[serde(flatten)]
    travel: Option<Travel>,
}

/// In frames of the run itself.
#[derive(Serialize)]
struct Travel {
    seek: Cost,
    step_back: Cost,
    why: Cost,
}

#[derive(Serialize)]
struct Cost {
    mean: f64,
    worst: f64,
}

impl Bench {
    pub fn run(self) -> Result<Verdict> {
        let options = &self.options;
        let rom = self.rom.as_deref();
        let is_inspected = self.inspect || self.time_travel;
        let is_followed = is_inspected || self.as_window;
        let game = if is_followed { options.open(rom)? } else { options.open_bare(rom)? };
        let start = options.start(&game)?;
        let mut inspector = match is_followed {
            true => Inspector::new(game, start, Some(options.history_bytes()))?,
            false => Inspector::with_attention(game, start, Attention::Nothing)?,
        };
        let mut figures = play(&mut inspector, self.frames, is_inspected);
        conclude(&mut inspector)?;
        if let Some(crash) = inspector.console().crash() {
            terminal::warn(crash);
        }
        if self.time_travel {
            figures.travel = Some(travel(&mut inspector, figures.seconds / self.frames as f64)?);
        }
        let mut out = terminal::output();
        match self.json {
            true => writeln!(out, "{}", serde_json::to_string(&figures)?)?,
            false => figures.print(&mut out, inspector.console().frames_per_second())?,
        }
        Ok(Verdict::Success)
    }
}

fn play(inspector: &mut Inspector, frames: u64, is_inspected: bool) -> Figures {
    let mut crc = crc32fast::Hasher::new();
    let mut row = Vec::new();
    let mut sound = Vec::new();
    let mut samples = 0;
    let progress = Progress::new(frames, "frames");
    let started = Instant::now();
    for _ in 0..frames {
        let frame = inspector.play.moment().frame;
        inspector.finish_frame();
        progress.advance();
        let picture = inspector.console().picture();
        let pixels = picture.row((frame % picture.height() as u64) as usize);
        row.clear();
        row.extend(pixels.iter().map(|&[red, green, blue, _]| [red, green, blue]));
        crc.update(row.as_flattened());
        sound.clear();
        inspector.play.outputs().mixer().take_samples(&mut sound);
        samples += black_box(&sound).len();
        if is_inspected {
            black_box((inspector.report(), inspector.tables().actors()));
            for table in inspector.profile().tables.iter().filter(|table| !table.is_folded) {
                black_box(inspector.tables().read(table));
            }
        }
    }
    let seconds = started.elapsed().as_secs_f64();
    let history_bytes = inspector.play.history_bytes();
    Figures { frames, seconds, samples, picture_crc: crc.finalize(), history_bytes, travel: None }
}

fn travel(inspector: &mut Inspector, seconds_per_frame: f64) -> Result<Travel> {
    let progress = Progress::new(3 * SAMPLES_OF_EACH, "journeys");
    let measure = |action: &mut dyn FnMut(u64) -> Result<()>| -> Result<Cost> {
        let mut cost = Cost { mean: 0.0, worst: 0.0 };
        for sample in 0..SAMPLES_OF_EACH {
            let started = Instant::now();
            action(sample)?;
            let frames = started.elapsed().as_secs_f64() / seconds_per_frame;
            cost = Cost {
                mean: cost.mean + frames / SAMPLES_OF_EACH as f64,
                worst: cost.worst.max(frames),
            };
            progress.advance();
        }
        Ok(cost)
    };
    // Steps of the golden ratio spread evenly over any range.
    let scattered = |sample: u64, range: u64| {
        ((sample as f64 * 0.618_033_988_75).fract() * range as f64) as u64
    };
    let why = measure(&mut |sample| {
        let address = Address::new(0xFF_0000 + 2 * scattered(sample, 0x8000) as u32);
        inspector
            .why()
            .last_write(&inspector.expressions().place_of(&format!("*(u16*){address}"))?)
            .map(drop)
    })?;
    let step_back = measure(&mut |_| {
        Stepper::new(inspector, Motion::Frame, Direction::Back).finish(inspector);
        Ok(())
    })?;
    let frames = inspector.play.frames();
    let seek = measure(&mut |sample| {
        inspector.travel().seek_frame(frames.start + scattered(sample, frames.end - frames.start));
        Ok(())
    })?;
    Ok(Travel { seek, step_back, why })
}

impl Figures {
    fn print(&self, out: &mut impl Write, real_rate: f64) -> io::Result<()> {
        let Self { frames, seconds, samples, picture_crc, .. } = self;
        let rate = *frames as f64 / seconds;
        writeln!(
            out,
            "{frames} frames in {seconds:.3} s: {rate:.0} a second, {:.1} times the console's speed",
            rate / real_rate
        )?;
        writeln!(out, "{samples} samples, picture CRC {picture_crc:08X}")?;
        if let Some(bytes) = self.history_bytes {
            writeln!(out, "history: {:.1} MiB", bytes as f64 / f64::from(1 << 20))?;
        }
        if let Some(Travel { seek, step_back, why }) = &self.travel {
            for (name, Cost { mean, worst }) in
                [("seek", seek), ("step back", step_back), ("why", why)]
            {
                writeln!(out, "{name}: {mean:.1} frames' time on average, {worst:.1} at worst")?;
            }
        }
        Ok(())
    }
}
