//! `explore`: plays the game in search of its bugs, and writes tests.

use super::Verdict;
use super::options::{PlayOptions, check_allowances, parse_shard};
use super::progress::Progress;
use crate::console::ports::{Buttons, Hand, Pointer};
use crate::explore::{self, Exploration, Folder, KeptArchive, Settings};
use crate::inspector::checks::Allowance;
use crate::quitting;
use crate::terminal::{self, tell, unless_pipe_closed, warn};
use anyhow::Result;
use std::io::Write;
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

const EXAMPLES: &str = "\
Examples:
  megascope explore game.bin --frames 1500000 -o found
  megascope explore game.bin --goal 'level == 3' --never 'lives > 9' -o found
  megascope explore game.bin --input to-level-2.txt --buttons left,right,a,b -o found
  megascope explore game.bin --resume found -o found

The exit status is 1 if it found a bug, or did not reach the goal. Ctrl-C keeps what was found.";

/// Play the game in search of bugs, and write a test for each
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Explore {
    /// A ROM, an ELF, a zip or an SGDK project's folder [default: the built-in demo]
    rom: Option<PathBuf>,
    /// How many frames to emulate in all
    #[arg(long, value_name = "N", default_value_t = explore::USUAL_FRAMES, value_parser = clap::value_parser!(u64).range(1..1 << 48))]
    frames: u64,
    /// The folder for the recordings, tests and report
    #[arg(short, long, value_name = "DIR", default_value = "explored")]
    output: PathBuf,
    /// Another seed gives another search
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Threads, which change nothing in the result [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Find play that makes this true, and stop there
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    goal: Option<String>,
    /// It is a bug if this becomes true; repeatable
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    never: Vec<String>,
    /// Search anew under each value of this; repeatable
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    cell: Vec<String>,
    /// Prefer play in which this is greater; repeatable
    #[arg(long, alias = "maximize", value_name = "EXPR", allow_hyphen_values = true)]
    maximise: Vec<String>,
    /// Press only these, as in left,right,a,p2:start [default: all of the first pad]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = buttons_of_pad)]
    buttons: Vec<(usize, Buttons)>,
    /// Silence a rule of `check`, wholly or in one function
    #[arg(long, value_name = "RULE[:FUNCTION]")]
    allow: Vec<Allowance>,
    /// Carry on from the folder or the archive.json of an earlier search; repeatable
    #[arg(long, value_name = "PATH")]
    resume: Vec<PathBuf>,
    /// Be the Kth of N searches that each take another part of the game
    #[arg(long, value_name = "K/N", value_parser = parse_shard)]
    shard: Option<(usize, usize)>,
    /// The most memory that the archive may take
    #[arg(long, value_name = "MIB", default_value_t = explore::USUAL_MEMORY_MIB as u32, value_parser = clap::value_parser!(u32).range(4..))]
    memory: u32,
    /// Play at random from the start and never go back, for comparison
    #[arg(long, conflicts_with_all = ["cell", "maximise", "resume"])]
    random: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: PlayOptions,
}

fn buttons_of_pad(text: &str) -> Result<(usize, Buttons), String> {
    match Hand::of_player(text)? {
        (player @ 0..2, Hand { buttons, pointer: Pointer::Rest }) => Ok((player, buttons)),
        _ => Err("the search presses only the buttons of p1 and p2".into()),
    }
}

impl Explore {
    fn settings(&self) -> Result<Settings> {
        let usual = Settings::default();
        let mut buttons = if self.buttons.is_empty() { usual.buttons } else { Default::default() };
        self.buttons.iter().for_each(|&(pad, more)| buttons[pad] |= more);
        Ok(Settings {
            frames: self.frames,
            seed: self.seed,
            jobs: self.jobs.map_or(usual.jobs, NonZeroUsize::get),
            memory: (self.memory as usize).saturating_mul(1 << 20),
            shard: self.shard.unwrap_or(usual.shard),
            buttons,
            goal: self.goal.clone(),
            nevers: self.never.clone(),
            cells: self.cell.clone(),
            maximised: self.maximise.clone(),
            allowed: self.allow.clone(),
            is_random: self.random,
            resumed: self
                .resume
                .iter()
                .map(|path| KeptArchive::read(path))
                .collect::<Result<_>>()?,
        })
    }

    pub fn run(self) -> Result<Verdict> {
        let origin = self.options.origin(self.rom.as_deref())?;
        check_allowances(&self.allow, &origin.game)?;
        let exploration = Exploration::new(origin, self.settings()?)?;
        let folder = Folder::prepare(&self.output)?;
        let bar = Progress::new(self.frames, "frames");
        let told = AtomicUsize::new(0);
        let summary = exploration.run(&folder, &|progress| {
            for headline in
                progress.found.iter().skip(told.swap(progress.found.len(), Ordering::Relaxed))
            {
                bar.around(|| tell(format_args!("after {} frames: {headline}", progress.frames)));
            }
            bar.show(progress.frames, || progress.to_string());
            if quitting::is_asked() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        bar.clear();
        summary.warnings.iter().for_each(warn);
        let mut out = terminal::output();
        if self.json {
            unless_pipe_closed(writeln!(out, "{}", serde_json::to_string(&summary)?))?;
        } else {
            unless_pipe_closed(write!(out, "{summary}"))?;
            tell(summary.headline());
        }
        Ok(if summary.is_clean() { Verdict::Success } else { Verdict::Failure })
    }
}
