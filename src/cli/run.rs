//! `run`: plays a game, in a window or without one.

use super::Verdict;
use super::edits::Edits;
use super::narrator::{Narrator, conclude, conclude_early};
use super::options::PlayOptions;
use super::output::{self, WavFile};
use super::run_outputs::Outputs;
use crate::debug::player::Attention;
use crate::files::{FileKind, is_same_place, png_of};
use crate::inspector::Inspector;
use crate::inspector::recorder::Recorder;
use crate::quitting;
use anyhow::{Result, ensure};
use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::PathBuf;
use std::time::Instant;

const EXAMPLES: &str = "\
Examples:
  megascope run game.bin --debug
  megascope run game.bin --record bug.txt
  megascope run game.bin --headless --frames 600 --press start@60 --screenshot title.png
  megascope run game.bin --headless --frames 3600 --input bug.txt --wav music.wav
  megascope run game.bin --headless --frames 900 --clip-from 600 --clip jump.gif --vgm music.vgm
  megascope run game.bin --headless --frames 3600 --freeze FF0B72=9@100 --record lives.txt";

/// An interlaced picture is woven from two frames.
const FRAMES_IN_A_PICTURE: u64 = 2;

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
    #[command(flatten)]
    edits: Edits,
    #[cfg(feature = "desktop")]
    #[command(flatten)]
    window: super::window::WindowOptions,
    #[command(flatten)]
    outputs: Outputs,
    #[command(flatten)]
    options: PlayOptions,
}

impl Run {
    pub fn run(mut self) -> Result<Verdict> {
        ensure!(
            self.headless || !self.edits.are_given(),
            "--set and --freeze need --headless; in the window, right-click a value to edit or freeze it"
        );
        self.options.symbols.is_interactive = !self.headless;
        let (mut inspector, recorder) = self.prepare()?;
        inspector.play.outputs().show_borders(self.borders);
        let (mut inspector, played) = match self.frames {
            Some(frames) if self.headless => {
                let played = self.run_headless(&mut inspector, frames, recorder);
                (inspector, played)
            }
            _ => self.play(inspector, recorder),
        };
        let concluded =
            if self.headless { conclude(&mut inspector) } else { conclude_early(&mut inspector) };
        played.and(concluded).map(|()| Verdict::Success)
    }

    fn prepare(&self) -> Result<(Inspector, Option<Recorder>)> {
        let options = &self.options;
        let rom = self.rom.as_deref();
        // A save state holds the call stack, which must be followed from the start.
        let is_inspected = !self.headless
            || self.debug
            || self.edits.are_given()
            || options.symbols.are_given()
            || self.outputs.save_state.is_some();
        let game = if is_inspected { options.open(rom) } else { options.open_bare(rom) }?;
        let start =
            if self.headless { options.start(&game) } else { options.start_in_window(&game) }?;
        let mut destinations = options.destinations(&[&game]);
        destinations.spare(&start.battery, FileKind::BatterySave);
        self.outputs.check(destinations)?;
        let is_carried_on = (self.outputs.record.as_ref().zip(options.input.as_ref()))
            .is_some_and(|(record, input)| is_same_place(record, input));
        let older = start.recording.clone().filter(|_| is_carried_on);
        let inspector = match is_inspected {
            true => Inspector::new(game, start, (!self.headless).then(|| options.history_bytes())),
            false => Inspector::with_attention(game, start, Attention::Log),
        }?;
        self.edits.check(&inspector)?;
        let recorder =
            self.outputs.record.clone().map(|path| Recorder::new(path, older, &inspector));
        Ok((inspector, recorder))
    }

    /// Gives back the game that was in the window last.
    #[cfg(feature = "desktop")]
    fn play(&self, inspector: Inspector, recorder: Option<Recorder>) -> (Inspector, Result<()>) {
        let shown = crate::desktop::Options {
            // Whoever names a project's folder is working on the game.
            shows_overlay: self.debug || self.rom.as_ref().is_some_and(|rom| rom.is_dir()),
            frames: self.frames,
            borders: self.borders.then_some(true),
            ..self.window.options()
        };
        let files = self.outputs.clone();
        let outputs = crate::desktop::Outputs {
            recorder,
            write_last: Some(Box::new(move |inspector| files.write_last(inspector))),
        };
        super::window::play(inspector, self.rom.as_deref(), &self.options, shown, None, outputs)
    }

    #[cfg(not(feature = "desktop"))]
    fn play(&self, inspector: Inspector, _: Option<Recorder>) -> (Inspector, Result<()>) {
        let cure = "add --headless and --frames, or build with the `desktop` feature";
        (inspector, Err(anyhow::anyhow!("this build has no window; {cure}")))
    }

    /// However the run ends, what it has played is written.
    fn run_headless(
        &self,
        inspector: &mut Inspector,
        frames: u64,
        mut recorder: Option<Recorder>,
    ) -> Result<()> {
        let first = inspector.play.moment();
        let ran =
            catch_unwind(AssertUnwindSafe(|| self.run_frames(inspector, frames, &mut recorder)));
        if inspector.play.moment() == first && matches!(ran, Ok(Err(_))) {
            return ran.unwrap_or_else(|panic| resume_unwind(panic));
        }
        let recorded = recorder.map_or(Ok(()), |recorder| recorder.finish(inspector));
        let ran = ran.unwrap_or_else(|panic| resume_unwind(panic));
        let written = self.outputs.write_last(inspector);
        ran.and(recorded).and(written).and(self.outputs.clips.write(inspector, self.borders))
    }

    fn run_frames(
        &self,
        inspector: &mut Inspector,
        frames: u64,
        recorder: &mut Option<Recorder>,
    ) -> Result<()> {
        let outputs = &self.outputs;
        let first = inspector.play.moment().frame;
        let mut end = first.saturating_add(frames);
        outputs.clips.prepare(inspector, first..end)?;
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
        let mut wav = outputs.create_wav(inspector, frames)?;
        if wav.is_none() && outputs.save_state.is_none() && !outputs.clips.are_given() {
            inspector.play.outputs().mixer().abandon();
        }
        let mut narrator = Narrator::new(inspector, end.saturating_sub(1));
        let mut samples = Vec::new();
        while let Some(frame) = Some(inspector.play.moment().frame).filter(|&frame| frame < end) {
            if quitting::is_asked() {
                end = end.min(frame + FRAMES_IN_A_PICTURE);
            }
            let is_seen = |seen: u64| frame + FRAMES_IN_A_PICTURE > seen;
            let draws =
                first_captured.is_some_and(is_seen) || wants_last_picture && is_seen(end - 1);
            inspector.play.set_outputs(draws, wav.is_some());
            narrator.run_frame(inspector);
            self.edits.make(inspector, frame)?;
            recorder.iter_mut().for_each(|recorder| recorder.keep_up(inspector, Instant::now()));
            if let Some(wav) = &mut wav {
                samples.clear();
                inspector.play.outputs().mixer().take_samples(&mut samples);
                wav.append(&samples)?;
            }
            if let Some(folder) =
                outputs.capture_dir.as_ref().filter(|_| Some(frame) >= first_captured)
            {
                let path = Outputs::capture_path(folder, frame);
                output::write_captured_frame(&path, &png_of(inspector.console().picture())?)?;
            }
        }
        self.edits.warn_of_those_after(end.saturating_sub(1));
        wav.map_or(Ok(()), WavFile::finish)
    }
}
