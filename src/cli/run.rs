//! `run`: plays a game, in a window or without one.

use super::Verdict;
use super::options::PlayOptions;
use super::output::{self, WavFile};
use super::terminal::Narrator;
use crate::debug::player::Attention;
use crate::engine::{Game, Inspector};
use crate::files::png_of;
use anyhow::{Result, ensure};
use std::fs;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  megascope run game.bin --debug
  megascope run game.bin --record bug.txt
  megascope run game.bin --headless --frames 600 --press start@60 --screenshot title.png
  megascope run game.bin --headless --frames 3600 --input bug.txt --wav music.wav";

/// Play a game in a window, or run it without one
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Run {
    /// A ROM, an ELF, a zip or an SGDK project's folder [default: the built-in demo]
    rom: Option<PathBuf>,
    /// Show the overlay; without a window, print the profile's warnings
    #[arg(long)]
    debug: bool,
    /// Run without a window, as fast as possible
    #[arg(long, requires = "frames")]
    headless: bool,
    /// Stop after this many frames
    #[arg(long, value_name = "N")]
    frames: Option<u64>,
    /// Include the borders around the picture
    #[arg(long)]
    borders: bool,
    #[cfg(feature = "desktop")]
    #[command(flatten)]
    window: super::window::WindowOptions,
    #[command(flatten)]
    outputs: Outputs,
    #[command(flatten)]
    options: PlayOptions,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Outputs")]
struct Outputs {
    /// The last frame, as PNG
    #[arg(long, value_name = "FILE")]
    screenshot: Option<PathBuf>,
    /// Every frame, as 000123.png
    #[arg(long, value_name = "DIR", requires = "headless")]
    capture_dir: Option<PathBuf>,
    /// The first frame to capture [default: 0]
    #[arg(long, value_name = "N", requires = "capture_dir")]
    capture_from: Option<u64>,
    /// The sound, as 16-bit stereo PCM
    #[arg(long, value_name = "FILE", requires = "headless")]
    wav: Option<PathBuf>,
    /// The 64 KiB of work RAM after the last frame
    #[arg(long, value_name = "FILE")]
    dump_ram: Option<PathBuf>,
    /// The machine after the last frame
    #[arg(long, value_name = "FILE")]
    save_state: Option<PathBuf>,
    /// The buttons, resets and edits, as text for --input
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
}

impl Run {
    pub fn run(mut self) -> Result<Verdict> {
        self.options.symbols.is_interactive = !self.headless;
        let mut inspector = self.inspector()?;
        let Outputs { screenshot, wav, dump_ram, save_state, record, .. } = &self.outputs;
        // A state or a recording may be carried on in its own file.
        let new_state = save_state.iter().filter(|_| *save_state != self.options.load_state);
        let new_recording = record.iter().filter(|_| *record != self.options.input);
        let inputs = self.options.files_read(inspector.game());
        for path in
            [screenshot, wav, dump_ram].into_iter().flatten().chain(new_state).chain(new_recording)
        {
            output::check_destination(path, &inputs)?;
        }
        inspector.show_borders(self.borders);
        let (mut inspector, played) = match self.frames {
            Some(frames) if self.headless => {
                let played = self.run_headless(&mut inspector, frames);
                (inspector, played)
            }
            _ => self.play(inspector),
        };
        let saved = inspector.flush_battery();
        played?;
        self.outputs.write_final(&mut inspector)?;
        saved.map(|()| Verdict::Success)
    }

    fn inspector(&self) -> Result<Inspector> {
        let (options, rom) = (&self.options, self.rom.as_deref());
        // A save state holds the call stack, which must be followed from the start.
        let is_inspected =
            self.debug || options.symbols.are_given() || self.outputs.save_state.is_some();
        if self.headless && !is_inspected {
            let game = Game::open_bare(&options.symbols.files(rom))?;
            let start = options.start(&game)?;
            return Inspector::with_attention(game, start, Attention::Log);
        }
        let game = options.symbols.open(rom)?;
        let start =
            if self.headless { options.start(&game) } else { options.start_in_window(&game) }?;
        Inspector::new(game, start, (!self.headless).then(|| options.history_bytes()))
    }

    /// Gives back the game that was in the window last.
    #[cfg(feature = "desktop")]
    fn play(&self, inspector: Inspector) -> (Inspector, Result<()>) {
        let shown = crate::desktop::Options {
            // Whoever names a project's folder is working on the game.
            shows_overlay: self.debug || self.rom.as_ref().is_some_and(|rom| rom.is_dir()),
            frames: self.frames,
            borders: self.borders.then_some(true),
            ..self.window.options()
        };
        super::window::play(inspector, self.rom.as_deref(), &self.options, shown, None)
    }

    #[cfg(not(feature = "desktop"))]
    fn play(&self, inspector: Inspector) -> (Inspector, Result<()>) {
        let cure = "add --headless and --frames, or build with the `desktop` feature";
        (inspector, Err(anyhow::anyhow!("this build has no window; {cure}")))
    }

    fn run_headless(&self, inspector: &mut Inspector, frames: u64) -> Result<()> {
        let outputs = &self.outputs;
        let first = inspector.moment().frame;
        let end = first.saturating_add(frames);
        let first_captured =
            outputs.capture_dir.as_ref().map(|_| outputs.capture_from.unwrap_or(0));
        if let (Some(folder), Some(from)) = (&outputs.capture_dir, first_captured) {
            ensure!(
                from < end,
                "--capture-from {from} is past the last frame; lower it, or raise --frames"
            );
            fs::create_dir_all(folder).map_err(|cause| output::cannot_write(folder, cause))?;
        }
        let wants_last_picture = outputs.screenshot.is_some() || outputs.save_state.is_some();
        let first_seen = first_captured.or(wants_last_picture.then(|| end.saturating_sub(1)));
        let mut wav = outputs.create_wav(inspector, frames)?;
        if wav.is_none() && outputs.save_state.is_none() {
            inspector.mixer().abandon();
        }
        let mut narrator = Narrator::new(inspector, end.saturating_sub(1));
        let mut samples = Vec::new();
        for frame in first..end {
            // An interlaced picture is woven from two frames.
            inspector.set_outputs(first_seen.is_some_and(|seen| frame + 1 >= seen), wav.is_some());
            narrator.run_frame(inspector);
            if let Some(wav) = &mut wav {
                samples.clear();
                inspector.mixer().take_samples(&mut samples);
                wav.append(&samples)?;
            }
            if let Some(folder) =
                outputs.capture_dir.as_ref().filter(|_| Some(frame) >= first_captured)
            {
                let path = folder.join(format!("{frame:06}.png"));
                output::write_captured_frame(&path, &png_of(inspector.console().picture())?)?;
            }
        }
        wav.map_or(Ok(()), WavFile::finish)
    }
}

impl Outputs {
    fn create_wav(&self, inspector: &mut Inspector, frames: u64) -> Result<Option<WavFile>> {
        let Some(path) = &self.wav else { return Ok(None) };
        let rate = inspector.mixer().sample_rate_hz();
        let seconds = WavFile::MOST_SAMPLES / u64::from(rate);
        let most_frames = seconds * inspector.console().frames_per_second() as u64;
        ensure!(
            frames <= most_frames,
            "{}: a WAV file holds at most {most_frames} frames of sound; lower --frames",
            path.display()
        );
        WavFile::create(path, rate).map(Some)
    }

    fn write_final(&self, inspector: &mut Inspector) -> Result<()> {
        if let Some(path) = &self.record {
            inspector.save_recording(path)?;
        }
        if let Some(path) = &self.save_state {
            inspector.save_state(path)?;
        }
        if let Some(path) = &self.screenshot {
            output::write_file(path, &png_of(inspector.console().picture())?)?;
        }
        if let Some(path) = &self.dump_ram {
            output::write_file(path, inspector.console().work_ram())?;
        }
        Ok(())
    }
}
