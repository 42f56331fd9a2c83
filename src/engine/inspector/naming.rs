//! Giving a place a name, by adding a line to the game's profile.

use super::Inspector;
use crate::engine::profile::Profile;
use crate::files::replace_file;
use crate::text_file;
use anyhow::{Context, Result, anyhow, ensure};
use std::io::ErrorKind;
use std::path::PathBuf;

const LARGEST_PROFILE: u64 = 1 << 20;

/// All else in the text, with its comments, stays as it is.
fn with_variable(profile: &str, entry: &str) -> String {
    let mut lines: Vec<_> = profile.lines().collect();
    let is_heading = |line: &&str| {
        line.split('#')
            .next()
            .is_some_and(|it| it.split_whitespace().collect::<String>() == "[variables]")
    };
    match lines.iter().position(is_heading) {
        Some(heading) => lines.insert(heading + 1, entry),
        None => lines.extend(["", "[variables]", entry]),
    }
    lines.join("\n") + "\n"
}

impl Inspector {
    /// `declaration` is such as `u8 @ 0xFF0010`. A game without a profile of its own gets one.
    /// Returns the file, which is left alone if it would not load afterwards.
    pub fn add_profile_variable(&mut self, name: &str, declaration: &str) -> Result<PathBuf> {
        let is_word = name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        ensure!(
            is_word && name.starts_with(|first: char| !first.is_ascii_digit()),
            "`{name}` cannot be a name; use letters, digits and _, and no digit first"
        );
        let path =
            self.profile_path().context("the built-in game has no profile file to add to")?;
        let file = path.display().to_string();
        let old = match text_file::read_bytes(&path, LARGEST_PROFILE) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                format!("version = 1\nextends = \"{}\"\n", self.profile().built_in_name()).into()
            }
            read => read.map_err(|cause| anyhow!("{file}: cannot read this profile: {cause}"))?,
        };
        let text = with_variable(&text_file::decode(&old), &format!("{name} = \"{declaration}\""));
        Profile::parse(&file, &text, self.game.rom.bytes(), self.game.symbols.clone())?;
        let text = if old.contains(&b'\r') { text.replace('\n', "\r\n") } else { text };
        replace_file(&path, text.as_bytes())
            .map_err(|cause| anyhow!("{file}: cannot write this profile: {cause}"))?;
        self.reload_profile()?;
        Ok(path)
    }
}
