//! Puts files into a folder, without leaving any half written.

use crate::mistakes::{Mistake, Result};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

/// Each with its path from the folder.
pub(crate) type Files = Vec<(String, Vec<u8>)>;

/// In every file of a build, which tells it from a user's file of the same name. The ROM has it in
/// its header's notes.
pub(crate) const SIGNATURE: &str = "Written by romgen";

fn is_generated(path: &Path) -> bool {
    let is_signed =
        |bytes: Vec<u8>| bytes.windows(SIGNATURE.len()).any(|part| part == SIGNATURE.as_bytes());
    path.is_file() && fs::read(path).is_ok_and(is_signed)
}

/// Takes the place of an earlier build, which may have had other modules and more files of scripts.
pub(crate) fn replace_build(folder: &Path, files: &Files) -> Result {
    let mut paths = files.iter().map(|(name, _)| folder.join(name));
    if let Some(path) = paths.find(|path| path.symlink_metadata().is_ok() && !is_generated(path)) {
        return Err(Mistake::about(
            &path,
            "the build would replace this, and romgen did not write it",
            "move it away, or choose another folder with -o",
        ));
    }
    write(folder, files)?;
    let listed = |inner: &str| {
        fs::read_dir(folder.join(inner)).into_iter().flatten().flatten().map(|entry| entry.path())
    };
    let is_optional = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        ["scripts_", "long_scripts_", "namesakes.c", "rom.z80.sym"]
            .iter()
            .any(|start| name.starts_with(start))
    };
    let earlier = listed("engine/modules").chain(listed(".").filter(is_optional));
    for path in earlier.filter(|path| {
        files.iter().all(|(name, _)| folder.join(name) != *path) && is_generated(path)
    }) {
        // If it stays, it is only in the way.
        let _ = fs::remove_file(path);
    }
    Ok(())
}

/// A program that watches a file sees the old one or the new one, whole.
pub(crate) fn write(folder: &Path, files: &Files) -> Result {
    for (name, contents) in files {
        let path = folder.join(name);
        let parent = path.parent().unwrap_or(folder);
        // A temporary file's own permissions would keep the result from other users.
        let create = |draft: &Path| fs::File::create_new(draft);
        let written = fs::create_dir_all(parent).and_then(|()| {
            let mut draft = tempfile::Builder::new().make_in(parent, create)?;
            draft.write_all(contents)?;
            Ok(draft.into_temp_path().persist(&path)?)
        });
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
