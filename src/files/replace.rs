//! Replacing a file so that a kill or a full disk leaves the old contents or the new, whole.

use crate::quitting::Delay;
use same_file::Handle;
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
    /// `None` for a stream, which is written in place.
    draft: Option<(NamedTempFile, Delay)>,
}

impl Replacement {
    /// Also returns the file to write to. Dropping the replacement leaves the old file as it was.
    pub fn begin(path: &Path) -> io::Result<(Self, File)> {
        if is_stream(path) {
            return Ok((Self { target: path.into(), draft: None }, open_stream(path)?));
        }
        let old = check_replaceable(path)?;
        let target = follow_links(path);
        let delay = Delay::new();
        // Creating the file ourselves gives it the user's usual permissions, not a temporary file's.
        let draft = tempfile::Builder::new()
            .prefix(".megascope-")
            .make_in(folder_of(&target), |at| File::create_new(at))?;
        let file = draft.as_file().try_clone()?;
        if let Some(old) = old {
            // File systems without permissions refuse this, and lose nothing by it.
            let _ = file.set_permissions(old.permissions());
        }
        Ok((Self { target, draft: Some((draft, delay)) }, file))
    }

    pub fn finish(self) -> io::Result<()> {
        let Some((draft, _delay)) = self.draft else { return Ok(()) };
        draft.as_file().sync_all()?;
        draft.persist(&self.target)?;
        // This makes the rename outlast a power cut, on the systems that let a folder be opened.
        let _ = File::open(folder_of(&self.target)).and_then(|folder| folder.sync_all());
        Ok(())
    }

    /// Safe against a kill, but not against a power cut.
    pub fn finish_unsynced(self) -> io::Result<()> {
        self.draft.map(|(draft, _delay)| draft.persist(&self.target)).transpose()?;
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

/// A device, a pipe, or one of the program's own descriptors, such as `/dev/stdout`. That may lead
/// to a file, but the shell has said what is to become of its contents.
pub(crate) fn is_stream(path: &Path) -> bool {
    descriptor_of(path).is_some() || fs::metadata(path).is_ok_and(|found| !found.is_file())
}

fn descriptor_of(path: &Path) -> Option<u32> {
    let descriptors = fs::canonicalize("/dev/fd").ok()?;
    let is_among =
        |link: &PathBuf| fs::canonicalize(folder_of(link)).is_ok_and(|it| it == descriptors);
    links_from(path).find(is_among)?.file_name()?.to_str()?.parse().ok()
}

/// Opening a standard stream anew would give it a second position, and the two would overwrite
/// each other.
fn open_stream(path: &Path) -> io::Result<File> {
    match descriptor_of(path) {
        Some(1) => Handle::stdout()?.as_file().try_clone(),
        Some(2) => Handle::stderr()?.as_file().try_clone(),
        Some(_) => File::options().append(true).open(path),
        None => File::create(path),
    }
}

/// The path, and each place that it links to in turn.
fn links_from(path: &Path) -> impl Iterator<Item = PathBuf> {
    const MOST_LINKS: usize = 40;
    let target_of = |link: &PathBuf| Some(folder_of(link).join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), target_of).take(MOST_LINKS)
}

/// Unlike `canonicalize`, this also follows a link to a file that does not exist yet.
fn follow_links(path: &Path) -> PathBuf {
    links_from(path).last().unwrap_or_default()
}

/// Whether two paths lead to one file, which need not exist yet.
pub(crate) fn is_same_place(one: &Path, other: &Path) -> bool {
    let place = |path: &Path| {
        let target = follow_links(path);
        let to_be = || Some(fs::canonicalize(folder_of(&target)).ok()?.join(target.file_name()?));
        fs::canonicalize(path).ok().or_else(to_be)
    };
    !is_stream(one) && place(one).is_some_and(|one| Some(one) == place(other))
}
