//! A project's C files: where they lie, which of them were compiled, and what an `#include` means.

use crate::symbols::names::shared_tail;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

const MOST_ENTRIES: usize = 50_000;
const MOST_FILES: usize = 4_000;
pub(super) const MOST_BYTES: u64 = 32 << 20;
const DEEPEST_FOLDER: usize = 16;

/// A folder whose name holds one of these words is a build's, and the project lies above it.
const BUILD_WORDS: [&str; 9] =
    ["out", "build", "bin", "release", "debug", "dist", "rom", "obj", "target"];
/// Where SGDK's makefile, and most others, look for headers, in order.
const INCLUDE_FOLDERS: [&str; 5] = ["inc", "include", "src", "res", ""];
/// The header that marks a folder as the library's.
const LIBRARY_HEADER: &str = "genesis.h";

pub(super) struct File {
    pub(super) path: PathBuf,
    /// From the project's folder, with forward slashes.
    pub(super) name: String,
    pub(super) is_library: bool,
    pub(super) modified: Option<SystemTime>,
    size: u64,
}

#[derive(Default)]
pub(super) struct Tree {
    pub(super) files: Vec<File>,
    /// Keyed in lower case, as projects made on Windows spell one file in several ways.
    by_file_name: HashMap<String, Vec<usize>>,
}

/// The folder of the project that a ROM was built in, if its source is there.
pub(crate) fn project_folder(rom: &Path) -> Option<PathBuf> {
    let mut folder = rom.parent()?.to_owned();
    for _ in 0..3 {
        if folder.as_os_str().is_empty() {
            folder.push(".");
        }
        if holds_source(&folder) {
            return Some(folder);
        }
        let name = folder.canonicalize().ok()?.file_name()?.to_string_lossy().to_lowercase();
        if !BUILD_WORDS.iter().any(|word| name.contains(word)) {
            return None;
        }
        if folder.file_name().is_some() && !folder.is_symlink() {
            folder.pop();
        } else {
            folder.push("..");
        }
    }
    None
}

/// A build's own `src` folder holds object files alone.
fn holds_source(folder: &Path) -> bool {
    let is_near = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_ascii_lowercase();
        let is_source = ["src", "source", "sources"].iter().any(|known| name == *known);
        entry.depth() != 1 || !entry.file_type().is_dir() || is_source
    };
    let walk = walkdir::WalkDir::new(folder).follow_links(true).max_depth(DEEPEST_FOLDER);
    let mut entries = walk.into_iter().filter_entry(is_near).flatten().take(MOST_ENTRIES);
    entries.any(|entry| entry.path().extension().is_some_and(|it| it.eq_ignore_ascii_case("c")))
}

fn folder_of(name: &str) -> &str {
    name.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// `name` as seen from `folder`, without its `.` and `..`.
fn joined(folder: &str, name: &str) -> String {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(name.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

impl Tree {
    /// `library` is SGDK's own folder. The error is the limit that the project passes.
    pub(super) fn list(project: &Path, library: Option<&Path>) -> Result<Self, String> {
        let mut tree = Self::default();
        tree.add_folder(project, "")?;
        // A copy of the library inside the project serves for its headers alone.
        let copies: Vec<String> = (tree.files.iter())
            .filter_map(|file| file.name.strip_suffix(LIBRARY_HEADER)?.strip_suffix("/inc/"))
            .map(|folder| format!("{folder}/"))
            .collect();
        for file in &mut tree.files {
            file.is_library = copies.iter().any(|copy| file.name.starts_with(copy));
        }
        if let Some(library) = library.filter(|_| copies.is_empty()) {
            let own = tree.files.len();
            if tree.add_folder(&library.join("inc"), "$GDK/inc/").is_err() {
                tree.files.truncate(own);
            }
            tree.files[own..].iter_mut().for_each(|file| file.is_library = true);
        }
        for (number, file) in tree.files.iter().enumerate() {
            let file_name = crate::symbols::names::file_name(&file.name).to_lowercase();
            tree.by_file_name.entry(file_name).or_default().push(number);
        }
        Ok(tree)
    }

    fn add_folder(&mut self, root: &Path, prefix: &str) -> Result<(), String> {
        let is_wanted = |entry: &walkdir::DirEntry| {
            entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.')
        };
        let walk = walkdir::WalkDir::new(root).follow_links(true).max_depth(DEEPEST_FOLDER);
        let first = self.files.len();
        let mut bytes = 0;
        for (count, entry) in walk.into_iter().filter_entry(is_wanted).flatten().enumerate() {
            if count >= MOST_ENTRIES {
                return Err(format!("it holds more than {MOST_ENTRIES} files and folders"));
            }
            let extension = entry.path().extension().unwrap_or_default().to_ascii_lowercase();
            let is_c = ["c", "h", "inc", "inl", "def"].iter().any(|known| extension == *known);
            if !is_c || !entry.file_type().is_file() {
                continue;
            }
            let Ok(metadata) = entry.metadata() else { continue };
            let name = entry.path().strip_prefix(root).unwrap_or(entry.path()).to_string_lossy();
            let file = File {
                name: format!("{prefix}{}", name.replace('\\', "/")),
                path: entry.path().to_owned(),
                is_library: false,
                modified: metadata.modified().ok(),
                size: metadata.len(),
            };
            bytes += file.size;
            self.files.push(file);
            if self.files.len() - first > MOST_FILES {
                return Err(format!("it holds more than {MOST_FILES} C files"));
            }
            if bytes > MOST_BYTES {
                return Err(format!("it holds more than {} MiB of C", MOST_BYTES >> 20));
            }
        }
        self.files[first..].sort_by(|one, other| one.name.cmp(&other.name));
        Ok(())
    }

    /// The files that the build compiles. Beside a `src` folder, other folders hold tools, samples
    /// and old copies, unless `src` has no C.
    pub(super) fn units(&self) -> Vec<usize> {
        let name = |number: &usize| self.files[*number].name.to_lowercase();
        let is_c = |number: &usize| !self.files[*number].is_library && name(number).ends_with(".c");
        let mut units: Vec<_> = (0..self.files.len()).filter(is_c).collect();
        if units.iter().any(|unit| name(unit).starts_with("src/")) {
            units.retain(|unit| {
                let name = name(unit);
                let top = name.split_once('/').map_or("", |(top, _)| top);
                ["", "src", "res", "lib", "libs", "engine"].contains(&top)
            });
        }
        units
    }

    /// The file that another one includes under this name.
    pub(super) fn included(&self, from: usize, name: &str, is_quoted: bool) -> Option<usize> {
        let file_name = crate::symbols::names::file_name(name).to_lowercase();
        let namesakes = self.by_file_name.get(&file_name)?;
        let beside = is_quoted.then(|| folder_of(&self.files[from].name));
        let in_folder = |folder: &str| {
            let wanted = joined(folder, name);
            namesakes.iter().find(|&&file| self.files[file].name.eq_ignore_ascii_case(&wanted))
        };
        // A makefile may add any folder to the search.
        let anywhere = || {
            namesakes.iter().min_by_key(|&&file| {
                let file = &self.files[file];
                let is_foreign = file.is_library != self.files[from].is_library;
                (std::cmp::Reverse(shared_tail(&file.name, name)), is_foreign, file.name.len())
            })
        };
        beside.into_iter().chain(INCLUDE_FOLDERS).find_map(in_folder).or_else(anywhere).copied()
    }
}
