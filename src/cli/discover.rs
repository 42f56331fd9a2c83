//! `discover`: finds a game's actors from a stretch of play, and writes a profile.

use super::narrator::{Narrator, conclude};
use super::options::PlayOptions;
use super::progress::Progress;
use super::{Verdict, output};
use crate::console::ports::Buttons;
use crate::discovery::{self, Discovery, Finding, SelfPlay};
use crate::engine::Game;
use crate::files::{FileKind, is_same_place, is_stream};
use crate::inspector::Inspector;
use crate::terminal::{self, tell};
use crate::text_file;
use anyhow::{Context, Result};
use std::io::Write;
use std::path::{Path, PathBuf};

const NEVER_IN_PLAY: &str = "Playing by itself, it never got to where the game answers the pad; give it more --frames, or your own play with --press or --input.";

/// Find the actors, the player, the camera and the scene of any ROM, and write a profile
#[derive(clap::Args)]
#[command(after_help = "Examples:
  megascope discover game.bin -o game.profile.toml
  megascope discover game.bin --input play.txt --frames 3000 -o game.profile.toml")]
pub(super) struct Discover {
    /// A ROM, an ELF, a zip or an SGDK project's folder [default: the built-in demo]
    rom: Option<PathBuf>,
    /// How many frames to study. Without --press or --input, it plays the game by itself
    #[arg(long, value_name = "N", default_value_t = 2400, value_parser = clap::value_parser!(u64).range(1..))]
    frames: u64,
    /// Write the profile to this file, instead of printing it
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Keep the play that was studied as a recording, for --input
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Print the findings and the profile as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: PlayOptions,
}

/// The findings are added to the profile in use, so writing over that one loses nothing.
fn is_in_use(path: &Path, game: &Game) -> bool {
    game.profile.path.as_ref().is_some_and(|in_use| is_same_place(in_use, path))
}

/// Another file may hold the user's corrections.
fn keep_old_file(path: &Path, old: &[u8]) -> Result<()> {
    let mut names = (1..).map(|number| path.with_added_extension(format!("old{number}")));
    let kept = names.find(|name| !name.exists()).expect("the numbers do not run out");
    output::write_file(&kept, old)?;
    tell(format_args!("{}: what this file held is now in {}", path.display(), kept.display()));
    Ok(())
}

fn write_profile(path: &Path, text: &str, game: &Game) -> Result<()> {
    let old = if is_stream(path) { Vec::new() } else { std::fs::read(path).unwrap_or_default() };
    let text = text_file::with_line_ends_of(&old, text);
    if !old.is_empty() && old != text.as_bytes() && !is_in_use(path, game) {
        keep_old_file(path, &old)?;
    }
    output::write_file(path, text.as_bytes())
}

fn summary(found: &Discovery) -> Vec<String> {
    let width = found.findings.iter().map(|finding| finding.name.len()).max().unwrap_or(0);
    let line = |Finding { name, certainty, description, .. }: &Finding| {
        format!("{name:width$}  {:6}  {description}", certainty.word().to_lowercase())
    };
    found.findings.iter().map(line).chain(found.gaps.iter().cloned()).collect()
}

impl Discover {
    fn check_outputs(&self, game: &Game) -> Result<()> {
        let mut destinations = self.options.destinations(&[game]);
        if let Some(path) = self.output.as_ref().filter(|path| !is_in_use(path, game)) {
            destinations.add(path, FileKind::Profile)?;
        }
        self.record.iter().try_for_each(|path| destinations.add(path, FileKind::Recording))
    }

    /// Returns whether it played by itself and never got into the game.
    fn play(&self, inspector: &mut Inspector) -> bool {
        let last = inspector.play.moment().frame.saturating_add(self.frames - 1);
        let mut narrator = Narrator::new(inspector, last);
        if self.options.has_input() {
            narrator.run_through(inspector, last);
            return false;
        }
        let mut player = SelfPlay::new(inspector.console());
        while inspector.play.moment().frame <= last {
            let buttons = player.buttons(inspector.console());
            inspector.set_controls([buttons, Buttons::NONE].into());
            narrator.run_frame(inspector);
        }
        !player.has_played() && inspector.console().crash().is_none()
    }

    fn print(&self, found: &Discovery) -> Result<()> {
        let mut out = terminal::output();
        match (self.json, &self.output) {
            (true, _) => writeln!(out, "{}", serde_json::to_string(found)?)?,
            (false, Some(_)) => {
                summary(found).iter().try_for_each(|line| writeln!(out, "{line}"))?
            }
            (false, None) => {
                summary(found).iter().for_each(tell);
                out.write_all(found.profile.as_bytes())?;
            }
        }
        Ok(())
    }

    pub fn run(self) -> Result<Verdict> {
        // Only the start and the inputs are needed, which the smallest history keeps.
        let mut inspector = self.options.inspector_for(self.rom.as_deref(), u64::MAX, Some(0))?;
        let game = inspector.game().clone();
        self.check_outputs(&game)?;
        let is_stuck = self.play(&mut inspector);
        conclude(&mut inspector)?;
        self.record.iter().try_for_each(|path| inspector.play.recording().write(path))?;
        let excerpt = inspector.play.excerpt(0).context("the play was not kept")?;
        drop(inspector);

        let bar = Progress::new(excerpt.frames.end - excerpt.frames.start, "frames studied");
        let mut advance = || {
            bar.advance();
            Ok(())
        };
        let mut found =
            discovery::discover(&excerpt, &game.profile, discovery::Progress(&mut advance))?;
        found.gaps.extend((is_stuck && !found.has_player()).then(|| NEVER_IN_PLAY.into()));
        self.output.iter().try_for_each(|path| write_profile(path, &found.profile, &game))?;
        self.print(&found)?;
        Ok(Verdict::Success)
    }
}
