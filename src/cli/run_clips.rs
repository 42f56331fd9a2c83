//! The clips that `run` is asked for. They are replayed once the run has ended.

use super::progress::Progress;
use crate::clips::{Clip, ClipFormat};
use crate::inspector::Inspector;
use crate::quitting;
use anyhow::{Context, Result, ensure};
use std::ops::Range;
use std::path::{Path, PathBuf};

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Outputs")]
#[command(group = clap::ArgGroup::new("any_clip").args(["clip", "vgm"]).multiple(true))]
pub(super) struct Clips {
    /// The play, as .gif or .apng, or with its sound and ffmpeg as .mp4, .mkv, .mov or .webm
    #[arg(long, value_name = "FILE", requires = "headless")]
    clip: Vec<PathBuf>,
    /// The music, as VGM, which is compressed if the name ends in .vgz
    #[arg(long, value_name = "FILE", requires = "headless")]
    vgm: Option<PathBuf>,
    /// The first frame of --clip and --vgm [default: the run's first]
    #[arg(long, value_name = "N", requires = "any_clip")]
    clip_from: Option<u64>,
}

impl Clips {
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.clip.iter().chain(&self.vgm)
    }

    pub fn are_given(&self) -> bool {
        self.paths().next().is_some()
    }

    fn files(&self) -> Result<Vec<(&Path, ClipFormat)>> {
        let clips = self.clip.iter().map(|path| Ok((&**path, ClipFormat::of_name(path)?)));
        let music = self.vgm.as_deref().map(|path| {
            let format = ClipFormat::of_name(path).unwrap_or(ClipFormat::Vgm);
            ensure!(
                !format.has_pictures(),
                "{}: --vgm writes only music; end the name with .vgm or .vgz, or use --clip",
                path.display()
            );
            Ok((path, format))
        });
        clips.chain(music).collect()
    }

    pub fn check_formats(&self) -> Result<()> {
        self.files()?.into_iter().try_for_each(|(path, format)| {
            format.check_tools().with_context(|| path.display().to_string())
        })
    }

    /// To be called before the first frame of the run.
    pub fn prepare(&self, inspector: &mut Inspector, run: Range<u64>) -> Result<()> {
        if !self.are_given() {
            return Ok(());
        }
        let first = self.clip_from.unwrap_or(0).max(run.start);
        ensure!(
            first < run.end,
            "the clip would start at frame {first}, after the run has ended; lower --clip-from, or raise --frames"
        );
        inspector.play.keep_start();
        Clip::check_length(run.end - first)
    }

    /// One that fails does not keep the others from being written. Ctrl-C gives them up, unless it
    /// came during the run and has only cut them short.
    pub fn write(&self, inspector: &mut Inspector, shows_borders: bool) -> Result<()> {
        if !self.are_given() {
            return Ok(());
        }
        let frames = self.clip_from.unwrap_or(0)..u64::MAX;
        let clip = Clip::of(&mut inspector.play, frames, shows_borders)?;
        let was_cut_short = quitting::is_asked();
        let write = |(path, format)| {
            let progress = Progress::new(clip.work(format), "frames");
            clip.write(path, format, &mut || {
                ensure!(was_cut_short || !quitting::is_asked(), "interrupted, and not written");
                progress.advance();
                Ok(())
            })
        };
        self.files()?.into_iter().map(write).fold(Ok(()), Result::and)
    }
}
