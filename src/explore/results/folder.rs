//! The folder that a search writes to. Its report and its archive are replaced. No other file ever is,
//! as the user may have made it a part of the game's own tests.

use crate::files::{FileKind, replace_file};
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};

const LONGEST_STEM: usize = 60;

#[derive(Clone)]
pub(crate) struct Folder(PathBuf);

fn cannot_write(path: &Path) -> String {
    format!(
        "{}: cannot write here; check the folder's permissions and the free space",
        path.display()
    )
}

/// Letters, digits and hyphens, which are safe in any file system and any shell.
fn stem_of(name: &str) -> String {
    let words = name.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
    let mut stem = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    stem.truncate(LONGEST_STEM);
    if stem.is_empty() { "unnamed".into() } else { stem }
}

impl Folder {
    /// Refuses before a long search what would fail after it.
    pub fn prepare(path: &Path) -> Result<Self> {
        ensure!(
            !path.is_file(),
            "{}: this is a file; name a folder for the results",
            path.display()
        );
        std::fs::create_dir_all(path)
            .and_then(|()| tempfile::tempfile_in(path))
            .with_context(|| cannot_write(path))?;
        for name in [super::html::FILE_NAME, crate::explore::kept::FILE_NAME] {
            FileKind::Other.check_may_replace(&path.join(name))?;
        }
        Ok(Self(path.into()))
    }

    pub(super) fn part(&self, name: &str) -> Result<Self> {
        let path = self.0.join(name);
        std::fs::create_dir_all(&path).with_context(|| cannot_write(&path))?;
        Ok(Self(path))
    }

    pub(super) fn path(&self) -> &Path {
        &self.0
    }

    pub(super) fn replace(&self, name: &str, bytes: &[u8]) -> Result<PathBuf> {
        let path = self.0.join(name);
        replace_file(&path, bytes).with_context(|| cannot_write(&path))?;
        Ok(path)
    }

    /// Writes files that belong together under one stem, which gains a number if another file has
    /// one of their names. `contents` gives each one's ending and bytes for a stem.
    pub(super) fn add<const N: usize>(
        &self,
        name: &str,
        contents: impl Fn(&str) -> [(&'static str, Vec<u8>); N],
    ) -> Result<[PathBuf; N]> {
        let numbered = (2..).map(|number| format!("{}-{number}", stem_of(name)));
        let files_for = |stem: String| {
            contents(&stem).map(|(ending, bytes)| (format!("{stem}{ending}"), bytes))
        };
        let is_free = |(name, bytes): &(String, Vec<u8>)| {
            let path = self.0.join(name);
            !path.exists() || std::fs::read(path).is_ok_and(|old| old == *bytes)
        };
        let mut candidates = std::iter::once(stem_of(name)).chain(numbered).map(files_for);
        let files =
            candidates.find(|files| files.iter().all(is_free)).expect("the numbers do not run out");
        files.iter().try_for_each(|(name, bytes)| self.replace(name, bytes).map(drop))?;
        Ok(files.map(|(name, _)| self.0.join(name)))
    }
}
