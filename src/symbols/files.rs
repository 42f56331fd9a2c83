//! Finds the symbol files of a ROM, and the newest build in a project's folder.

use super::{OtherBuild, Symbols, formats};
use crate::files::{RomFormat, load_rom};
use crate::text_file;
use std::path::{Path, PathBuf};

const LARGEST_FILE: u64 = 256 << 20;

/// Where SGDK's makefiles leave a build.
const BUILD_FOLDERS: [&str; 4] = ["out/debug", "out/release", "out", ""];
/// Where other projects do.
const OTHER_BUILD_FOLDERS: [&str; 2] = ["build", "bin"];
/// Where a ROM may have been copied from, as seen from the copy's folder.
const ORIGINS_OF_A_COPY: [&str; 5] = ["debug", "release", "out/debug", "out/release", "out"];
/// A folder may be a collection of thousands.
const MOST_ROMS: usize = 12;

#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub(crate) struct SymbolError {
    path: PathBuf,
    cause: String,
}

impl Symbols {
    /// The symbols for a ROM: from the `chosen` file, else from the ROM's own file if that is an
    /// ELF, from a file beside it or in the folder of its build, or from the table embedded in it. Only a chosen file can fail:
    /// trouble with one that was merely found becomes a warning.
    pub(crate) fn for_rom(
        rom_path: &Path,
        rom: &[u8],
        chosen: Option<&Path>,
    ) -> Result<Self, SymbolError> {
        if let Some(path) = chosen {
            return Self::load(path, rom);
        }
        let mut stale = None;
        let mut failures = Vec::new();
        for path in candidates(rom_path) {
            match Self::load(&path, rom) {
                Ok(symbols) if symbols.other_build.is_some() => {
                    stale = stale.or(Some(symbols).filter(|_| path.parent() == rom_path.parent()));
                }
                Ok(mut symbols) => {
                    if let Some(evidence) = stale.and_then(|it| OtherBuild::by_twin(&symbols, &it))
                    {
                        symbols.warnings.push(format!("{}: {evidence}", path.display()));
                        symbols.other_build = Some(evidence);
                    }
                    symbols.warnings.extend(failures);
                    return Ok(symbols);
                }
                Err(error) => failures.push(error.to_string()),
            }
        }
        let embedded = formats::embedded(rom);
        if embedded.is_some() {
            failures.extend(stale.take().into_iter().flat_map(|stale| stale.warnings));
        }
        let mut symbols = embedded.or(stale).unwrap_or_default();
        symbols.warnings.extend(failures);
        Ok(symbols)
    }

    pub(crate) fn load(path: &Path, rom: &[u8]) -> Result<Self, SymbolError> {
        let bytes = text_file::read_bytes(path, LARGEST_FILE).map_err(|error| SymbolError {
            path: path.to_owned(),
            cause: format!("cannot read these symbols: {error}; name another file with --symbols"),
        })?;
        Self::parse(path, &bytes, rom)
    }

    /// Reads a symbol file of any format that is already in memory. An empty `rom` is not compared.
    pub(crate) fn parse(path: &Path, bytes: &[u8], rom: &[u8]) -> Result<Self, SymbolError> {
        let mut symbols = formats::read(&path.to_string_lossy(), bytes, rom)
            .map_err(|cause| SymbolError { path: path.to_owned(), cause })?;
        for warning in &mut symbols.warnings {
            *warning = format!("{}: {warning}", path.display());
        }
        symbols.path = Some(path.to_owned());
        Ok(symbols)
    }
}

/// The files that may hold a ROM's symbols, richest first.
pub(crate) fn candidates(rom_path: &Path) -> Vec<PathBuf> {
    let mut paths = elves_beside(rom_path);
    let mut name_lists = name_lists_beside(rom_path);
    // After 2.11, SGDK builds in `out/debug` or `out/release`, and copies only the ROM to `out`.
    let mut elves_of_unknown_builds = Vec::new();
    for folder in ORIGINS_OF_A_COPY.map(|folder| rom_path.with_file_name(folder)) {
        let names = [rom_path.file_name().unwrap_or_default(), "rom.bin".as_ref()];
        let roms = names.map(|name| folder.join(name));
        match roms.iter().find(|rom| have_same_bytes(rom, rom_path)) {
            Some(original) => {
                paths.extend(elves_beside(original));
                name_lists.extend(name_lists_beside(original));
            }
            // An ELF holds the ROM's bytes, and so can show that it is of the same build.
            None => elves_of_unknown_builds
                .extend(elves_beside(&roms[0]).into_iter().filter(|path| starts_as_elf(path))),
        }
    }
    let mut all = Vec::new();
    for path in [paths, name_lists, elves_of_unknown_builds].concat() {
        if !all.contains(&path) {
            all.push(path);
        }
    }
    all
}

fn elves_beside(rom_path: &Path) -> Vec<PathBuf> {
    let own = ["elf", "out"].map(|extension| rom_path.with_extension(extension));
    let usual = ["rom.out", "rom.elf"].map(|name| rom_path.with_file_name(name));
    let others = own.into_iter().chain(usual).filter(|path| path != rom_path && path.is_file());
    starts_as_elf(rom_path).then(|| rom_path.to_owned()).into_iter().chain(others).collect()
}

fn name_lists_beside(rom_path: &Path) -> Vec<PathBuf> {
    let own = ["sym", "lst", "map", "SYM", "LST", "MAP"].map(|it| rom_path.with_extension(it));
    let all = std::iter::once(rom_path.with_file_name("symbol.txt")).chain(own);
    all.filter(|path| path != rom_path && path.is_file()).collect()
}

fn have_same_bytes(one: &Path, other: &Path) -> bool {
    let length = |path: &Path| path.metadata().ok().filter(|it| it.is_file()).map(|it| it.len());
    let contents = |path| text_file::read_bytes(path, LARGEST_FILE).ok();
    length(one).is_some_and(|one| Some(one) == length(other))
        && contents(one).is_some_and(|one| Some(one) == contents(other))
}

fn starts_as_elf(path: &Path) -> bool {
    let mut magic = [0; 4];
    let read = |mut file: std::fs::File| std::io::Read::read_exact(&mut file, &mut magic);
    path.is_file()
        && std::fs::File::open(path).and_then(read).is_ok()
        && magic == formats::ELF_MAGIC
}

/// The ROM of the most recent build in a project's folder.
pub(crate) fn newest_build(folder: &Path) -> Result<PathBuf, SymbolError> {
    let refusal = |cause: String| SymbolError { path: folder.to_owned(), cause };
    let usual = BUILD_FOLDERS.iter().map(|build| folder.join(build).join("rom.bin"));
    let mut builds: Vec<_> = usual.filter(|path| path.is_file()).collect();
    if builds.is_empty() {
        builds = roms_of_any_name(folder);
    }
    builds.sort_by_cached_key(|path| {
        std::cmp::Reverse(path.metadata().and_then(|it| it.modified()).ok())
    });
    let Some(newest) = builds.first() else {
        return Err(refusal(
            "no ROM here or in out, out/debug, out/release, build or bin; build the project, or name a ROM"
                .into(),
        ));
    };
    let is_copy = |path: &PathBuf| path == newest || have_same_bytes(path, newest);
    if !builds.iter().all(|path| path.file_name() == newest.file_name() || is_copy(path)) {
        let mut names: Vec<_> = (builds.iter())
            .map(|path| path.strip_prefix(folder).unwrap_or(path).display().to_string())
            .collect();
        names.sort();
        let more = if names.len() == MOST_ROMS { ", ..." } else { "" };
        let names = names.join(", ");
        return Err(refusal(format!("this folder holds several ROMs ({names}{more}); name one")));
    }
    // Newer makefiles also copy the ROM to `out`, a moment later, and leave its symbols behind.
    let has_symbols =
        |path: &Path| !elves_beside(path).is_empty() || !name_lists_beside(path).is_empty();
    Ok(builds.iter().find(|path| has_symbols(path) && is_copy(path)).unwrap_or(newest).clone())
}

/// The files in a project's build folders whose content is a ROM. An ELF counts only if there is
/// nothing else, since it is mostly what a ROM was made from.
fn roms_of_any_name(project: &Path) -> Vec<PathBuf> {
    let files = BUILD_FOLDERS.iter().chain(&OTHER_BUILD_FOLDERS).flat_map(|build| {
        let entries = project.join(build).read_dir().into_iter().flatten().flatten();
        let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
        paths.sort();
        paths
    });
    let is_elf = |path: &Path| Some(load_rom(path).ok()?.format == RomFormat::Elf);
    let roms = files.filter_map(|path| Some((is_elf(&path)?, path))).take(MOST_ROMS);
    let (elves, dumps): (Vec<_>, Vec<_>) = roms.partition(|&(is_elf, _)| is_elf);
    let chosen = if dumps.is_empty() { elves } else { dumps };
    chosen.into_iter().map(|(_, path)| path).collect()
}
