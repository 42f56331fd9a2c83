//! What the user has chosen (`settings.toml`), and what the window remembers (`window.toml`).

pub(super) mod file;

use super::input::bindings::Bindings;
use super::input::turbo::TurboSettings;
use super::overlay::layout::Layout;
use crate::clips::ClipFormat;
use serde::{Deserialize, Deserializer, Serialize};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

const MOST_RECENT_FILES: usize = 10;
pub(super) const CLIP_SECONDS: RangeInclusive<u32> = 1..=600;

/// The platform's usual folder, unless `MEGASCOPE_SETTINGS` names another.
pub(super) fn folder() -> Option<PathBuf> {
    let usual = || Some(directories::ProjectDirs::from("", "", "megascope")?.config_dir().into());
    let named = std::env::var_os("MEGASCOPE_SETTINGS").filter(|name| !name.is_empty());
    named.map(PathBuf::from).or_else(usual)
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Settings {
    version: u32,
    #[serde(deserialize_with = "percentage")]
    pub volume: u8,
    pub full_screen: bool,
    pub integer_scaling: bool,
    pub aspect: Aspect,
    pub scaler: Scaler,
    /// How dark they are, in percent.
    #[serde(deserialize_with = "darkness")]
    pub scanlines: u8,
    pub clip_format: ClipFormat,
    /// For a clip of the last seconds.
    #[serde(deserialize_with = "clip_length")]
    pub clip_seconds: u32,
    pub borders: bool,
    pub watch: bool,
    pub replay_after_reload: bool,
    pub input_display: bool,
    pub turbo: TurboSettings,
    pub controls: Bindings,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            version: 1,
            volume: 100,
            full_screen: false,
            integer_scaling: false,
            aspect: Aspect::Television,
            scaler: Scaler::Sharp,
            scanlines: 0,
            clip_format: ClipFormat::Gif,
            clip_seconds: 10,
            borders: false,
            watch: false,
            replay_after_reload: false,
            input_display: false,
            turbo: TurboSettings::default(),
            controls: Bindings::default(),
        }
    }
}

fn percentage<'de, D: Deserializer<'de>>(input: D) -> Result<u8, D::Error> {
    within(input, 0..=100, "the volume").map(|percent| percent as u8)
}

fn darkness<'de, D: Deserializer<'de>>(input: D) -> Result<u8, D::Error> {
    within(input, 0..=100, "the scanlines' darkness").map(|percent| percent as u8)
}

fn clip_length<'de, D: Deserializer<'de>>(input: D) -> Result<u32, D::Error> {
    within(input, CLIP_SECONDS, "a clip's length")
}

fn within<'de, D: Deserializer<'de>>(
    input: D,
    range: RangeInclusive<u32>,
    what: &str,
) -> Result<u32, D::Error> {
    let number = u32::try_from(i64::deserialize(input)?).ok().filter(|it| range.contains(it));
    let (least, most) = range.into_inner();
    number.ok_or_else(|| serde::de::Error::custom(format!("{what} goes from {least} to {most}")))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Scaler {
    /// Sharp bilinear: only the monitor's pixel on an edge is blended.
    Sharp,
    Nearest,
    Smooth,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Aspect {
    Television,
    SquarePixels,
    Stretch,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Remembered {
    /// The latest first.
    pub recent_files: Vec<PathBuf>,
    pub layout: Option<Layout>,
}

impl Remembered {
    pub fn add_recent_file(&mut self, path: &Path) {
        // TOML cannot hold a name that is not Unicode.
        if let Some(path) = std::path::absolute(path).ok().filter(|path| path.to_str().is_some()) {
            self.recent_files.retain(|other| *other != path);
            self.recent_files.insert(0, path);
            self.recent_files.truncate(MOST_RECENT_FILES);
        }
    }
}
