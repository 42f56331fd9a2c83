//! Finds source files. Most ROMs are built on Windows, in a container or in another folder, so the
//! path that the compiler recorded is seldom there; but its tail is, near the ROM. A game and
//! SGDK may each have a `src/joy.c`, so a tail that leads to the other's file does not count.

use crate::engine::Game;
use crate::symbols::code_map::FileId;
use crate::symbols::names::{file_name, shared_tail};
use std::fs;
use std::path::{Component, Path, PathBuf};

/// How far above the ROM's folder a project's may be.
const MOST_FOLDERS_UP: usize = 3;
/// Where a project keeps its own code, as SGDK does its own.
const SOURCE_FOLDERS: [&str; 2] = ["src", "inc"];

/// Windows ignores case, so the recorded name may differ in it from the file's.
fn child(folder: PathBuf, name: &&str) -> Option<PathBuf> {
    let exact = folder.join(name);
    if exact.exists() {
        return Some(exact);
    }
    let mut entries = folder.read_dir().ok()?.flatten();
    Some(entries.find(|entry| entry.file_name().eq_ignore_ascii_case(name))?.path())
}

/// The path from the root, without `..`.
fn whole_path(path: impl AsRef<Path>) -> Option<PathBuf> {
    let mut whole = PathBuf::new();
    for part in std::path::absolute(path).ok()?.components() {
        match part {
            // Above a symbolic link lies its target's folder.
            Component::ParentDir if whole.is_symlink() => {
                whole = whole.canonicalize().ok()?.parent()?.to_owned();
            }
            Component::ParentDir => drop(whole.pop()),
            _ => whole.push(part),
        }
    }
    Some(whole)
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    matches!((one.canonicalize(), other.canonicalize()), (Ok(one), Ok(other)) if one == other)
}

fn parts_of(recorded: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    for part in recorded.split(['/', '\\']) {
        match part {
            ".." => drop(parts.pop()),
            _ if matches!(part, "" | ".") || part.ends_with(':') => {}
            _ => parts.push(part),
        }
    }
    parts
}

fn file_under(folder: &Path, parts: &[&str]) -> Option<PathBuf> {
    parts.iter().try_fold(folder.to_owned(), child).filter(|path| path.is_file())
}

/// The tails of `recorded` that are files under one of the folders, longest first.
fn find_by_tail(recorded: &str, folders: &[PathBuf]) -> impl Iterator<Item = PathBuf> {
    let parts = parts_of(recorded);
    let tries = (0..parts.len()).flat_map(move |first| folders.iter().map(move |it| (first, it)));
    tries.filter_map(move |(first, folder)| file_under(folder, &parts[first..]))
}

impl Game {
    /// It looks near the ROM and its symbols, in the current folder, and for a library's file in
    /// SGDK's (`GDK`).
    pub fn find_source(&self, file: FileId) -> Option<PathBuf> {
        self.find_source_with(file, std::env::var_os("GDK").and_then(whole_path))
    }

    pub fn find_source_with(&self, id: FileId, sgdk: Option<PathBuf>) -> Option<PathBuf> {
        let file = self.symbols.lines.file(id);
        if Path::new(&file.path).is_absolute() && Path::new(&file.path).is_file() {
            return Some(file.path.clone().into());
        }
        let mut folders = self.nearby_folders();
        if file.in_library {
            folders.splice(..0, sgdk);
            return find_by_tail(&file.path, &folders).find(|found| !self.is_games_source(found));
        }
        // Without DWARF, nothing tells whose file it is.
        folders.extend(sgdk.filter(|_| !self.symbols.game_has_dwarf()));
        self.find_beside_main(&file.path, &folders)
            .or_else(|| find_by_tail(&file.path, &folders).next())
    }

    /// The ROM's source files that a user or an editor means by a path.
    pub fn sources_meant_by(&self, path: &str) -> Vec<FileId> {
        let lines = &self.symbols.lines;
        let on_disk = Path::new(path);
        let namesakes = lines.files().filter(|(_, file)| shared_tail(&file.path, path) > 0);
        let found: Vec<_> = namesakes.map(|(id, _)| (id, self.find_source(id))).collect();
        let found_at = |id| found.iter().find(|known| known.0 == id)?.1.as_deref();
        let is_that_file =
            |id| on_disk.is_absolute() && found_at(id).is_some_and(|it| is_same_file(it, on_disk));
        let same = lines.files_like(path, is_that_file);
        if !same.is_empty() {
            return same;
        }
        let is_games = self.project_folder().is_some_and(|project| {
            let places = [project.join(path), project.join(SOURCE_FOLDERS[0]).join(path)];
            places.iter().any(|place| place.is_file() && self.is_games_source(place))
        });
        // A second copy of the project may be open, with changes that are not built yet.
        let is_another_file = |id, ours: &Path| {
            let recorded = &lines.file(id).path;
            let fits_better =
                shared_tail(recorded, &ours.to_string_lossy()) > shared_tail(recorded, path);
            on_disk.is_absolute()
                && (fits_better || found.len() > 1)
                && matches!((fs::read(ours), fs::read(path)), (Ok(ours), Ok(its)) if ours != its)
        };
        let rejected: Vec<_> = (lines.files_like(path, |_| true).into_iter())
            .filter(|&id| found_at(id).is_some_and(|ours| is_another_file(id, ours)))
            .collect();
        lines.files_like(path, |id| {
            let is_library = lines.file(id).in_library;
            !rejected.contains(&id) && if is_library { !is_games } else { rejected.is_empty() }
        })
    }

    fn nearby_folders(&self) -> Vec<PathBuf> {
        let mut folders = Vec::new();
        for path in self.path.iter().chain(&self.symbols.path).filter_map(whole_path) {
            folders.extend(path.ancestors().skip(1).take(1 + MOST_FOLDERS_UP).map(Path::to_owned));
        }
        folders.extend(std::env::current_dir().ok().filter(|_| !self.is_demo()));
        folders
    }

    /// The folder that holds the ROM's `out`, or else the ROM's own.
    fn project_folder(&self) -> Option<PathBuf> {
        let rom = whole_path(self.path.as_ref()?)?;
        let out = rom.ancestors().skip(1).take(2).find(|folder| folder.ends_with("out"));
        Some(out.unwrap_or(&rom).parent()?.to_owned())
    }

    /// Looks where the file would be if it had moved together with the one that holds `main`.
    fn find_beside_main(&self, recorded: &str, folders: &[PathBuf]) -> Option<PathBuf> {
        let lines = &self.symbols.lines;
        let main = &lines.file(lines.main_file()?).path;
        let found = find_by_tail(main, folders).next()?;
        let main_parts = parts_of(main);
        let parts = parts_of(recorded);
        let shared = main_parts.iter().zip(&parts).take_while(|(one, other)| one == other).count();
        file_under(found.ancestors().nth(main_parts.len() - shared)?, &parts[shared..])
    }

    /// Whether a file on this machine is part of the game's project, and so not of a library.
    fn is_games_source(&self, path: &Path) -> bool {
        let in_project = self.project_folder().is_some_and(|project| {
            SOURCE_FOLDERS.iter().any(|folder| path.starts_with(project.join(folder)))
        });
        let path_text = path.to_string_lossy();
        let mut namesakes = self.symbols.lines.files().filter(|(_, file)| {
            !file.in_library && file_name(&file.path).eq_ignore_ascii_case(file_name(&path_text))
        });
        in_project
            || namesakes
                .any(|(id, _)| self.find_source(id).is_some_and(|own| is_same_file(&own, path)))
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
    let found = |recorded| std::fs::read_to_string(find_by_tail(recorded, &folders).next()?).ok();
    assert_eq!(found(r"C:\Users\Zoë\game\SRC\enemies\main.c").unwrap(), "src/Enemies/main.c");
    assert_eq!(found("/build/inc/../src/./main.c").unwrap(), "src/main.c");
    assert_eq!(found("/build/src/other.c"), None);
}
