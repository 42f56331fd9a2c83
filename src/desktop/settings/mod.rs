//! What the user has chosen (`settings.toml`), and what the window remembers (`window.toml`).

pub(super) mod file;

use super::input::bindings::Bindings;
use super::input::turbo::TurboSettings;
use super::overlay::layout::Layout;
use serde::{Deserialize, Deserializer, Serialize};
use std::path::{Path, PathBuf};

const MOST_RECENT_FILES: usize = 10;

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
    match i64::deserialize(input)? {
        percent @ 0..=100 => Ok(percent as u8),
        _ => Err(serde::de::Error::custom("the volume goes from 0 to 100")),
    }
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
