//! Replacing a file so that a kill or a full disk leaves the old contents or the new, whole.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

pub fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let (replacement, mut file) = Replacement::begin(path)?;
    file.write_all(bytes)?;
    replacement.finish()
}

/// A new file beside the old, which takes its place once it is whole. The old file's permissions
/// carry over, a read-only file is refused, and a symbolic link goes on pointing at the result.
pub(crate) struct Replacement {
    target: PathBuf,
    /// `None` for a device or a pipe, which is written in place.
    draft: Option<NamedTempFile>,
}

impl Replacement {
    /// Also returns the file to write to. Dropping the replacement leaves the old file as it was.
    pub fn begin(path: &Path) -> io::Result<(Self, File)> {
        let old = check_replaceable(path)?;
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return Ok((Self { target: path.into(), draft: None }, File::create(path)?));
        }
        let target = follow_links(path);
        // Creating the file ourselves gives it the user's usual permissions, not a temporary file's.
        let draft = tempfile::Builder::new()
            .prefix(".megascope-")
            .make_in(folder_of(&target), |at| File::create_new(at))?;
        let file = draft.as_file().try_clone()?;
        if let Some(old) = old {
            // File systems without permissions refuse this, and lose nothing by it.
            let _ = file.set_permissions(old.permissions());
        }
        Ok((Self { target, draft: Some(draft) }, file))
    }

    pub fn finish(self) -> io::Result<()> {
        let Some(draft) = self.draft else { return Ok(()) };
        draft.as_file().sync_all()?;
        draft.persist(&self.target)?;
        // This makes the rename outlast a power cut, on the systems that let a folder be opened.
        let _ = File::open(folder_of(&self.target)).and_then(|folder| folder.sync_all());
        Ok(())
    }

    /// Safe against a kill, but not against a power cut.
    pub fn finish_unsynced(self) -> io::Result<()> {
        self.draft.map(|draft| draft.persist(&self.target)).transpose()?;
        Ok(())
    }
}

/// Returns what is there now, if anything.
pub(crate) fn check_replaceable(path: &Path) -> io::Result<Option<Metadata>> {
    match fs::metadata(path) {
        Ok(old) if old.is_file() && old.permissions().readonly() => {
            Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"))
        }
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        found => found.map(Some),
    }
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."))
}

/// Unlike `canonicalize`, this also follows a link to a file that does not exist yet.
fn follow_links(path: &Path) -> PathBuf {
    const MOST_LINKS: usize = 40;
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        let Ok(target) = fs::read_link(&path) else { break };
        path.pop();
        path.push(target);
    }
    path
}
