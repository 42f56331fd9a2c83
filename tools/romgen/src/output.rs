//! Puts files into a folder, without leaving any half written.

use crate::source::{Mistake, Result};
use std::fs;
use std::path::Path;

/// Each with its path from the folder.
pub(crate) type Files = Vec<(String, Vec<u8>)>;

/// A program that watches a file sees the old one or the new one, whole.
pub(crate) fn write(folder: &Path, files: &Files) -> Result {
    for (name, contents) in files {
        let (path, draft) = (folder.join(name), folder.join(format!("{name}.new")));
        let written = (path.parent().map_or(Ok(()), fs::create_dir_all))
            .and_then(|()| fs::write(&draft, contents))
            .and_then(|()| fs::rename(&draft, &path));
        written.map_err(|error| {
            Mistake::about(&path, "cannot write here; choose another folder", error)
        })?;
    }
    Ok(())
}

/// The files of an embedded folder, in order of name.
pub(crate) fn embedded(folder: &include_dir::Dir, prefix: &str) -> Files {
    let name = |file: &include_dir::File| {
        format!("{prefix}{}", file.path().to_string_lossy().replace('\\', "/"))
    };
    let mut files: Files =
        folder.files().map(|file| (name(file), file.contents().to_vec())).collect();
    files.extend(folder.dirs().flat_map(|inner| embedded(inner, prefix)));
    files.sort();
    files
}
