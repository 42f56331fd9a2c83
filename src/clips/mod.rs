//! A stretch of a play as a file: an animation, a video with its sound, or the music alone.
//!
//! Nothing is captured while the game is played. A clip is replayed from history on a console of its
//! own, so it can be made on another thread, after the event, and in memory that does not grow.

mod animation;
mod canvas;
mod film;
mod format;
mod vgm;
mod video;

pub(crate) use format::ClipFormat;

use crate::console::vdp::HiddenLayers;
use crate::debug::excerpt::{Excerpt, Replay};
use crate::engine::probes::ProfileProbes;
use crate::files::{Replacement, folder_of, is_stream};
use crate::inspector::Play;
use anyhow::{Context, Result, anyhow, ensure};
use film::Film;
use std::io::{self, BufWriter, Write};
use std::ops::Range;
use std::path::Path;
use tempfile::TempDir;

/// Over four hours. A VGM file counts its samples and its bytes in 32 bits.
pub(crate) const MOST_FRAMES: u64 = 1_000_000;
/// These are replayed before the first frame, for an interlaced picture's other field and for the
/// sound's filters to settle.
const LEAD_FRAMES: u64 = 30;

/// Is told of each frame that has been replayed, and gives the clip up by returning an error.
pub(crate) type OnFrame<'a> = &'a mut dyn FnMut() -> Result<()>;

pub(crate) struct Clip {
    excerpt: Excerpt,
    frames: Range<u64>,
    title: String,
    shows_borders: bool,
    hidden_layers: HiddenLayers,
    silenced_channels: u16,
}

impl Clip {
    /// Those of the frames that history holds, with the layers and channels that are now switched on.
    pub fn of(play: &mut Play, frames: Range<u64>, shows_borders: bool) -> Result<Self> {
        let excerpt = play.excerpt(frames.start.saturating_sub(LEAD_FRAMES));
        let excerpt = excerpt.context("a clip needs history, and none is kept")?;
        let frames = frames.start.max(excerpt.frames.start)..frames.end.min(excerpt.frames.end);
        ensure!(!frames.is_empty(), "the clip has no whole frame; let the game run for longer");
        Self::check_length(frames.end - frames.start)?;
        Ok(Self {
            excerpt,
            frames,
            title: play.game().title(),
            shows_borders,
            hidden_layers: *play.outputs().hidden_layers(),
            silenced_channels: play.outputs().mixer().silenced_channels(),
        })
    }

    pub fn check_length(frames: u64) -> Result<()> {
        ensure!(
            frames <= MOST_FRAMES,
            "a clip holds at most {MOST_FRAMES} frames, and this has {frames}; make it shorter"
        );
        Ok(())
    }

    /// How many frames [`Self::write`] replays. Pictures take two turns, of which the first measures them.
    pub fn work(&self, format: ClipFormat) -> u64 {
        (self.frames.end - self.frames.start) * if format.has_pictures() { 2 } else { 1 }
    }

    /// After an error, whatever was at the path is as it was.
    pub fn write(&self, path: &Path, format: ClipFormat, on_frame: OnFrame) -> Result<()> {
        self.try_to_write(path, format, on_frame).map_err(|cause| {
            let name = path.display();
            match cause.chain().find(|it| it.is::<io::Error>()) {
                Some(cause) => anyhow!(
                    "{name}: cannot write this file: {cause}; check the folder, its permissions and the free space"
                ),
                None => anyhow!("{name}: {cause:#}"),
            }
        })
    }

    fn try_to_write(&self, path: &Path, format: ClipFormat, on_frame: OnFrame) -> Result<()> {
        let (replacement, file) = Replacement::begin(path)?;
        let mut out = BufWriter::new(file);
        match format {
            ClipFormat::Gif | ClipFormat::Apng => {
                let film = Film::measure(self, None, on_frame)?;
                let write = match format {
                    ClipFormat::Gif => animation::write_gif,
                    _ => animation::write_apng,
                };
                write(&film, &mut out, on_frame)?;
            }
            ClipFormat::Mp4 | ClipFormat::Mkv | ClipFormat::Mov | ClipFormat::Webm => {
                video::write(self, format, workroom_for(path)?.path(), &mut out, on_frame)?;
            }
            ClipFormat::Vgm => vgm::write(self, workroom_for(path)?.path(), &mut out, on_frame)?,
            ClipFormat::Vgz => {
                let mut packed = flate2::write::GzEncoder::new(&mut out, Default::default());
                vgm::write(self, workroom_for(path)?.path(), &mut packed, on_frame)?;
                packed.finish()?;
            }
        }
        out.flush()?;
        drop(out);
        Ok(replacement.finish()?)
    }

    /// It stands at the start of the first frame, with no samples waiting.
    fn replay(&self, draws: bool, mixes: bool) -> Replay<'_, ProfileProbes> {
        let mut replay = self.excerpt.replay_with_outputs(draws, mixes);
        replay.outputs().show_borders(self.shows_borders);
        *replay.outputs().hidden_layers() = self.hidden_layers;
        replay.outputs().mixer().silence_channels(self.silenced_channels);
        (self.excerpt.frames.start..self.frames.start).for_each(|_| replay.run_frame(None));
        replay.outputs().mixer().take_samples(&mut Vec::new());
        replay
    }
}

/// A folder for a clip's parts. It is beside the clip, since the system's own may be held in memory.
fn workroom_for(path: &Path) -> io::Result<TempDir> {
    let parent = if is_stream(path) { std::env::temp_dir() } else { folder_of(path).into() };
    tempfile::Builder::new().prefix(".megascope-").tempdir_in(parent)
}
