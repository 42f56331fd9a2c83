//! `why`: the code behind a value or a pixel.

use super::Verdict;
use super::edits::Edits;
use super::narrator::{Narrator, conclude};
use super::options::PlayOptions;
use crate::inspector::why::Answer;
use crate::terminal::{self, tell};
use anyhow::{Result, bail};
use serde::Serialize;
use std::fmt::Display;
use std::io::Write;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  megascope why game.bin --frame 600 'actors[3].x'
  megascope why game.bin --frame 600 FF0B72 --changed
  megascope why game.bin --frame 600 '*(u16*)0xFF0010' --json
  megascope why game.bin --frame 600 'fm[0x28]'
  megascope why game.bin --frame 600 --pixel 160,112

The exit status is 1 if nothing has written the variable.";

/// Find the last write to a variable or a pixel, and follow its value back
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, override_usage = "megascope why [ROM] --frame <N> <EXPR|--pixel <X,Y>> [OPTIONS]")]
pub(super) struct Why {
    /// A ROM, an ELF, a zip or an SGDK project's folder [default: the built-in demo]
    rom: Option<PathBuf>,
    /// A variable or a field in C, the address of a byte, or a sound register: fm[N] or psg[N]
    #[arg(value_name = "EXPR", conflicts_with = "pixel")]
    expression: Option<String>,
    /// Look back from the end of this frame
    #[arg(long, value_name = "N")]
    frame: u64,
    /// A pixel of that frame's picture, from 0,0 at the top left
    #[arg(long, value_name = "X,Y", value_parser = parse_pixel)]
    pixel: Option<(usize, usize)>,
    /// Pass over writes that stored the same value again
    #[arg(long, conflicts_with = "pixel")]
    changed: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    edits: Edits,
    #[command(flatten)]
    options: PlayOptions,
}

fn parse_pixel(text: &str) -> Result<(usize, usize), &'static str> {
    let pair = text
        .split_once(',')
        .and_then(|(x, y)| Some((x.trim().parse().ok()?, y.trim().parse().ok()?)));
    pair.ok_or("write two whole numbers, as in 160,112")
}

impl Why {
    pub fn run(mut self) -> Result<Verdict> {
        if self.pixel.is_none() && self.expression.is_none() {
            let Some(word) = self.rom.take().filter(|word| !word.exists()) else {
                bail!(
                    "there is nothing to ask about; add an expression such as player.x, or --pixel X,Y"
                );
            };
            self.expression = Some(word.to_string_lossy().into_owned());
        }
        let mut inspector = self.options.inspector_for(
            self.rom.as_deref(),
            self.frame,
            Some(self.options.history_bytes()),
        )?;
        let text = self.expression.as_deref().unwrap_or_default();
        if self.pixel.is_none() {
            inspector.why().check_question(text, self.changed)?;
        }
        self.edits.check(&inspector)?;
        let mut narrator = Narrator::new(&inspector, self.frame);
        for frame in inspector.play.moment().frame..=self.frame {
            narrator.run_frame(&mut inspector);
            self.edits.make(&mut inspector, frame)?;
        }
        drop(narrator);
        self.edits.warn_of_those_after(self.frame);
        conclude(&mut inspector)?;
        if let Some((x, y)) = self.pixel {
            return self.print("", &inspector.why().pixel(x, y)?);
        }
        match inspector.why().ask(text, self.changed)? {
            Answer::Found(write) => self.print(&format!("{text}: "), &write),
            Answer::NotFound { name, first_frame } => self.tell_of_no_write(&name, first_frame),
        }
    }

    /// The search went back to the start of frame `first`.
    fn tell_of_no_write(&self, name: &str, first: u64) -> Result<Verdict> {
        let span = match first > self.frame {
            true => "since the save state".into(),
            false => format!("from frame {first} to frame {}", self.frame),
        };
        let done = if self.changed { "changed" } else { "written" };
        tell(format_args!("{name} was not {done} {span}"));
        if self.json {
            writeln!(terminal::output(), "null")?;
        }
        Ok(Verdict::Failure)
    }

    fn print(&self, heading: &str, answer: &(impl Display + Serialize)) -> Result<Verdict> {
        let text =
            if self.json { serde_json::to_string(answer)? } else { format!("{heading}{answer}") };
        writeln!(terminal::output(), "{text}")?;
        Ok(Verdict::Success)
    }
}
