//! Replacing a file so that a kill or a full disk leaves the old contents or the new, whole.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Writes a new file beside the old, syncs it and renames it. The old file's permissions carry
/// over, a read-only file is refused, and a symbolic link goes on pointing at the result.
pub fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let permissions = match fs::metadata(path) {
        // A device or a pipe is to be written to, not replaced.
        Ok(old) if !old.is_file() => return fs::write(path, bytes),
        Ok(old) if old.permissions().readonly() => {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
        }
        Ok(old) => Some(old.permissions()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let target = follow_links(path);
    let folder =
        target.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."));
    // Creating the file ourselves gives it the user's usual permissions, not a temporary file's.
    let mut new = tempfile::Builder::new()
        .prefix(".megascope-")
        .make_in(folder, |at| File::create_new(at))?;
    if let Some(permissions) = permissions {
        // File systems without permissions refuse this, and lose nothing by it.
        let _ = new.as_file().set_permissions(permissions);
    }
    new.as_file_mut().write_all(bytes)?;
    new.as_file().sync_all()?;
    new.persist(&target)?;
    // This makes the rename outlast a power cut, on the systems that let a folder be opened.
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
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
