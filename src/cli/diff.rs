//! `diff`: the first frame at which two builds differ.

use super::Verdict;
use super::narrator::{Narrator, conclude};
use super::options::PlayOptions;
use super::output::write_file;
use super::progress::Progress;
use crate::engine::compare::differences_between_builds;
use crate::files::{FileKind, Image};
use crate::inspector::Inspector;
use crate::terminal::{self, unless_pipe_closed};
use anyhow::{Result, ensure};
use std::io::{self, Write};
use std::path::PathBuf;

const MOST_LINES: usize = 20;
const EXAMPLES: &str = "\
Examples:
  megascope diff old/rom.bin out/rom.bin --frames 3600 --input play.txt
  megascope diff old.elf new.elf --press start@60 --from 100 --difference where.png

It compares the pictures, and the game's own tables that both builds have, pointers aside. The exit
status is 1 if they differ.";

/// Run two builds on the same inputs, and find the first frame at which they differ
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Diff {
    old: PathBuf,
    new: PathBuf,
    /// How many frames to run
    #[arg(long, value_name = "N", default_value_t = 1800)]
    frames: u64,
    /// The first frame to compare
    #[arg(long, value_name = "N", default_value_t = 0)]
    from: u64,
    /// Write the new picture with the pixels that differ marked, as PNG
    #[arg(long, value_name = "FILE")]
    difference: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: PlayOptions,
}

impl Diff {
    pub fn run(self) -> Result<Verdict> {
        ensure!(
            self.from < self.frames,
            "--from {} is past the last frame; lower it, or raise --frames",
            self.from
        );
        let mut builds = self.options.inspectors_for_builds([&self.old, &self.new])?;
        if let Some(path) = &self.difference {
            let games = builds.each_ref().map(Inspector::game);
            self.options.destinations(&games).add(path, FileKind::Picture)?;
        }
        let progress = Progress::new(self.frames.saturating_mul(2), "frames");
        let mut narrators =
            builds.each_ref().map(|build| Narrator::naming_its_game(build, progress.clone()));
        for frame in 0..self.frames {
            for (build, narrator) in builds.iter_mut().zip(&mut narrators) {
                build.play.set_outputs(frame + 1 >= self.from, false);
                narrator.run_frame(build);
            }
            if frame >= self.from
                && let Some((picture, tables)) = self.compare(&builds)?
            {
                progress.clear();
                unless_pipe_closed(self.print(Some(frame), picture, &tables))?;
                return Ok(Verdict::Failure);
            }
        }
        progress.clear();
        conclude(&mut builds[0])?;
        self.print(None, None, &[])?;
        Ok(Verdict::Success)
    }

    /// How the pictures and the tables differ, if either does.
    fn compare(
        &self,
        [old, new]: &[Inspector; 2],
    ) -> Result<Option<(Option<String>, Vec<String>)>> {
        let before = old.console().picture();
        let after = new.console().picture();
        let marked = (!before.rows().eq(after.rows()))
            .then(|| Image::of(before).difference(&Image::of(after)))
            .flatten();
        if let (Some(path), Some((_, image))) = (&self.difference, &marked) {
            write_file(path, &image.encode()?)?;
        }
        let mut tables = Vec::new();
        for ours in old.profile().tables.iter().filter(|table| !table.is_folded) {
            if let Some(theirs) = new.profile().tables.iter().find(|table| table.name == ours.name)
            {
                let ours = old.tables().read(ours);
                let theirs = new.tables().read(theirs);
                tables.extend(differences_between_builds(&ours, &theirs));
            }
        }
        Ok((marked.is_some() || !tables.is_empty())
            .then(|| (marked.map(|(words, _)| words), tables)))
    }

    fn print(
        &self,
        frame: Option<u64>,
        picture: Option<String>,
        tables: &[String],
    ) -> io::Result<()> {
        let mut out = terminal::output();
        match frame {
            _ if self.json => writeln!(
                out,
                "{}",
                serde_json::json!({ "frame": frame, "picture": picture, "tables": tables })
            )?,
            None => writeln!(out, "no difference in {} frames", self.frames - self.from)?,
            Some(frame) => {
                writeln!(out, "first difference at frame {frame}")?;
                picture.iter().try_for_each(|words| writeln!(out, "  picture: {words}"))?;
                tables.iter().take(MOST_LINES).try_for_each(|line| writeln!(out, "  {line}"))?;
                if tables.len() > MOST_LINES {
                    writeln!(
                        out,
                        "  and {} more; --json lists them all",
                        tables.len() - MOST_LINES
                    )?;
                }
            }
        }
        Ok(())
    }
}
