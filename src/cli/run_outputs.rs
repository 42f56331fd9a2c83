//! The files that `run` is asked to write.

use super::output::{Destinations, WavFile, write_file};
use super::run_clips::Clips;
use crate::files::{FileKind, PatchFormat, is_same_place, png_of};
use crate::inspector::Inspector;
use crate::inspector::viewers::sheets::Sheet;
use crate::inspector::viewers::video::Plane;
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Outputs")]
pub(super) struct Outputs {
    /// The last frame, as PNG
    #[arg(long, value_name = "FILE")]
    pub screenshot: Option<PathBuf>,
    /// Every frame, as 000123.png
    #[arg(long, value_name = "DIR", requires = "headless")]
    pub capture_dir: Option<PathBuf>,
    /// The first frame to capture [default: 0]
    #[arg(long, value_name = "N", requires = "capture_dir")]
    pub capture_from: Option<u64>,
    /// The sound, as 16-bit stereo PCM
    #[arg(long, value_name = "FILE", requires = "headless")]
    pub wav: Option<PathBuf>,
    /// The 64 KiB of work RAM after the last frame
    #[arg(long, value_name = "FILE")]
    pub dump_ram: Option<PathBuf>,
    /// The machine after the last frame
    #[arg(long, value_name = "FILE")]
    pub save_state: Option<PathBuf>,
    /// The buttons, resets and edits, as text for --input
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// The edits of the cartridge, as a patch whose name ends in .ips or .bps
    #[arg(long, value_name = "FILE")]
    pub export_patch: Option<PathBuf>,
    /// All of VRAM as tiles after the last frame, as PNG
    #[arg(long, value_name = "FILE")]
    tiles: Option<PathBuf>,
    /// The palette of --tiles, from 0 to 3 [default: 0]
    #[arg(long, value_name = "N", requires = "tiles", value_parser = clap::value_parser!(u16).range(0..=3))]
    tiles_palette: Option<u16>,
    /// The whole of plane A after the last frame, as PNG
    #[arg(long, value_name = "FILE")]
    plane_a: Option<PathBuf>,
    /// The same of plane B
    #[arg(long, value_name = "FILE")]
    plane_b: Option<PathBuf>,
    /// The same of the VDP's window
    #[arg(long, value_name = "FILE")]
    plane_window: Option<PathBuf>,
    #[command(flatten)]
    pub clips: Clips,
}

impl Outputs {
    pub fn check(&self, mut destinations: Destinations) -> Result<()> {
        self.export_patch.as_deref().map(PatchFormat::for_output).transpose()?;
        let files = [
            (&self.record, FileKind::Recording),
            (&self.save_state, FileKind::State),
            (&self.screenshot, FileKind::Picture),
            (&self.wav, FileKind::Sound),
            (&self.dump_ram, FileKind::RamDump),
            (&self.export_patch, FileKind::Patch),
        ];
        let files = files.into_iter().filter_map(|(path, kind)| Some((path.as_ref()?, kind)));
        let sheets = self.sheets().map(|(path, _)| (path, FileKind::Picture));
        let clips = self.clips.paths().map(|path| (path, FileKind::Other));
        for (path, kind) in files.chain(sheets).chain(clips) {
            destinations.add(path, kind)?;
            ensure!(
                !self.is_among_captures(path),
                "{}: --capture-dir would write this file too; give each output its own",
                path.display()
            );
        }
        self.clips.check_formats()
    }

    fn sheets(&self) -> impl Iterator<Item = (&PathBuf, Sheet)> {
        let sheets = [
            (&self.tiles, Sheet::Tiles(self.tiles_palette.unwrap_or(0))),
            (&self.plane_a, Sheet::Plane(Plane::A)),
            (&self.plane_b, Sheet::Plane(Plane::B)),
            (&self.plane_window, Sheet::Plane(Plane::Window)),
        ];
        sheets.into_iter().filter_map(|(path, sheet)| Some((path.as_ref()?, sheet)))
    }

    pub fn capture_path(folder: &Path, frame: u64) -> PathBuf {
        folder.join(format!("{frame:06}.png"))
    }

    fn is_among_captures(&self, path: &Path) -> bool {
        let frame = path.file_stem().and_then(|stem| stem.to_str()?.parse().ok());
        (self.capture_dir.as_ref().zip(frame))
            .is_some_and(|(folder, frame)| is_same_place(&Self::capture_path(folder, frame), path))
    }

    pub fn create_wav(&self, inspector: &mut Inspector, frames: u64) -> Result<Option<WavFile>> {
        let Some(path) = &self.wav else { return Ok(None) };
        let rate = inspector.play.outputs().mixer().sample_rate_hz();
        let seconds = WavFile::MOST_SAMPLES / u64::from(rate);
        let most_frames = seconds * inspector.console().frames_per_second() as u64;
        ensure!(
            frames <= most_frames,
            "{}: a WAV file holds at most {most_frames} frames of sound; lower --frames",
            path.display()
        );
        WavFile::create(path, rate).map(Some)
    }

    /// What is made from the last frame. One that fails does not keep the others from being written.
    pub fn write_last(&self, inspector: &mut Inspector) -> Result<()> {
        let state = self.save_state.as_ref().map(|path| inspector.play.state().write(path));
        let console = inspector.console();
        let picture = (self.screenshot.as_ref())
            .map(|path| png_of(console.picture()).and_then(|png| write_file(path, &png)));
        let ram = self.dump_ram.as_ref().map(|path| write_file(path, console.work_ram()));
        let patch = self.export_patch.as_ref().map(|path| inspector.play.export_patch(path));
        let sheets = self.sheets().map(|(path, sheet)| {
            let png = sheet.png(&console.hardware().vdp);
            write_file(path, &png.with_context(|| path.display().to_string())?)
        });
        [state, picture, ram, patch].into_iter().flatten().chain(sheets).fold(Ok(()), Result::and)
    }
}
