//! The folder in which the server was started. An assistant may be misled by what it reads, so it can
//! write nowhere else, and can replace only what it has written itself.

use anyhow::{Context, Result, ensure};
use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

pub(super) struct OwnFolder {
    path: PathBuf,
    /// Those that may be written again, with the CRC of what was written.
    own_files: HashMap<PathBuf, u32>,
}

fn crc_of(path: &Path) -> Option<u32> {
    let is_plain_file = path.symlink_metadata().is_ok_and(|found| found.is_file());
    is_plain_file.then(|| std::fs::read(path).ok())?.map(|bytes| crc32fast::hash(&bytes))
}

/// A link to nowhere counts, since a write would follow it.
fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

impl OwnFolder {
    pub fn current() -> Result<Self> {
        let path = Path::new(".").canonicalize();
        let path = path.context("the current folder cannot be read; start in another")?;
        Ok(Self { path, own_files: HashMap::new() })
    }

    /// It stays the assistant's own until somebody changes it.
    pub fn note_own_file(&mut self, path: &Path) {
        self.own_files.extend(crc_of(path).map(|crc| (self.path.join(path), crc)));
    }

    /// Through whatever links.
    pub fn holds(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|real| real.starts_with(&self.path))
    }

    /// Where something new may be written. The folders that lead there need not exist yet.
    pub fn new_path(&self, name: &str) -> Result<PathBuf> {
        let path = PathBuf::from(name);
        let whole = self.path.join(&path);
        let is_own = self.own_files.get(&whole).is_some_and(|&crc| crc_of(&whole) == Some(crc));
        ensure!(is_own || !is_taken(&whole), "{name}: this exists already; give a new name");
        let goes_up = path.components().any(|part| part == Component::ParentDir);
        let nearest = whole.ancestors().find(|it| is_taken(it));
        ensure!(
            !goes_up && nearest.is_some_and(|it| self.holds(it)),
            "{name}: this is outside the server's folder; give a path within it, without `..`"
        );
        Ok(path)
    }

    /// `STEM`, `STEM-2` and so on, with an ending, unless the assistant has chosen a name.
    pub fn chosen_or_free(
        &self,
        chosen: Option<&str>,
        stem: &str,
        ending: &str,
    ) -> Result<PathBuf> {
        let numbered = (2..).map(|number| format!("{stem}-{number}{ending}"));
        let mut names = std::iter::once(format!("{stem}{ending}")).chain(numbered);
        let free = names.find(|name| !is_taken(&self.path.join(name))).unwrap_or_default();
        self.new_path(chosen.unwrap_or(&free))
    }
}

pub(super) fn make_folder_for(path: &Path) -> Result<()> {
    let made = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    made.with_context(|| format!("{}: cannot make its folder", path.display()))
}
