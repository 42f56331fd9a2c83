//! Finds source files. Most ROMs are built on Windows, in a container or in another folder, so the
//! path that the compiler recorded is seldom there; but its tail is, near the ROM.

use crate::engine::Game;
use crate::symbols::code_map::FileId;
use std::path::{Path, PathBuf};

/// How far above the ROM's folder a project's may be.
const MOST_FOLDERS_UP: usize = 3;

/// Windows ignores case, so the recorded name may differ in it from the file's.
fn child(folder: PathBuf, name: &&str) -> Option<PathBuf> {
    let exact = folder.join(name);
    if exact.exists() {
        return Some(exact);
    }
    let mut entries = folder.read_dir().ok()?.flatten();
    Some(entries.find(|entry| entry.file_name().eq_ignore_ascii_case(name))?.path())
}

/// The longest tail of `recorded` that is a file under one of the folders.
pub(super) fn find_by_tail(recorded: &str, folders: &[PathBuf]) -> Option<PathBuf> {
    let mut parts = Vec::new();
    for part in recorded.split(['/', '\\']) {
        match part {
            ".." => drop(parts.pop()),
            _ if matches!(part, "" | ".") || part.ends_with(':') => {}
            _ => parts.push(part),
        }
    }
    (0..parts.len()).find_map(|first| {
        let under = |folder: &PathBuf| parts[first..].iter().try_fold(folder.clone(), child);
        folders.iter().filter_map(under).find(|path| path.is_file())
    })
}

impl Game {
    /// It looks near the ROM and its symbols, in the current folder, and in SGDK's (`GDK`).
    pub fn find_source(&self, file: FileId) -> Option<PathBuf> {
        let recorded = &self.symbols.lines.file(file).path;
        if Path::new(recorded).is_absolute() && Path::new(recorded).is_file() {
            return Some(recorded.into());
        }
        let mut folders = Vec::new();
        for path in self.path.iter().chain(&self.symbols.path).flat_map(std::path::absolute) {
            folders.extend(path.ancestors().skip(1).take(1 + MOST_FOLDERS_UP).map(Path::to_owned));
        }
        folders.extend(std::env::current_dir().ok().filter(|_| !self.is_demo()));
        folders.extend(std::env::var_os("GDK").map(PathBuf::from));
        find_by_tail(recorded, &folders)
    }
}

#[test]
fn a_windows_path_is_found_by_its_longest_tail_in_any_case() {
    let project = tempfile::tempdir().unwrap();
    for file in ["src/Enemies/main.c", "src/main.c", "out/main.c"] {
        let path = project.path().join(file);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, file).unwrap();
    }
    let folders = [project.path().join("out"), project.path().into()];
    let found = |recorded| std::fs::read_to_string(find_by_tail(recorded, &folders)?).ok();
    assert_eq!(found(r"C:\Users\Zoë\game\SRC\enemies\main.c").unwrap(), "src/Enemies/main.c");
    assert_eq!(found("/build/inc/../src/./main.c").unwrap(), "src/main.c");
    assert_eq!(found("/build/src/other.c"), None);
}
