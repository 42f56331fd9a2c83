//! The kinds of file that a clip can be.

use super::video;
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ClipFormat {
    Gif,
    Apng,
    Mp4,
    Mkv,
    Mov,
    Webm,
    Vgm,
    Vgz,
}

impl ClipFormat {
    pub const ALL: [Self; 8] =
        [Self::Gif, Self::Apng, Self::Mp4, Self::Mkv, Self::Mov, Self::Webm, Self::Vgm, Self::Vgz];

    pub fn extension(self) -> &'static str {
        ["gif", "apng", "mp4", "mkv", "mov", "webm", "vgm", "vgz"][self as usize]
    }

    pub fn of_name(path: &Path) -> Result<Self> {
        let ends_in = |ending| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(ending));
        let format = Self::ALL.into_iter().find(|format| ends_in(format.extension()));
        format.or(ends_in("png").then_some(Self::Apng)).with_context(|| {
            format!(
                "{}: the name does not say what kind of clip this is; end it with one of .{}",
                path.display(),
                Self::ALL.map(Self::extension).join(" .")
            )
        })
    }

    pub fn has_pictures(self) -> bool {
        !matches!(self, Self::Vgm | Self::Vgz)
    }

    pub fn is_video(self) -> bool {
        matches!(self, Self::Mp4 | Self::Mkv | Self::Mov | Self::Webm)
    }

    /// Refuses before the game is played what could not be written after it.
    pub fn check_tools(self) -> Result<()> {
        if self.is_video() { video::check_ffmpeg() } else { Ok(()) }
    }
}
