//! Finds symbol files beside a ROM, and the newest build in a project's folder.

use super::{Symbols, formats};
use crate::text_file;
use std::path::{Path, PathBuf};

const LARGEST_FILE: u64 = 256 << 20;

/// Where SGDK's makefiles leave a build.
const BUILD_FOLDERS: [&str; 4] = ["out/debug", "out/release", "out", ""];

#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub(crate) struct SymbolError {
    path: PathBuf,
    cause: String,
}

impl Symbols {
    /// The symbols for a ROM: from the `chosen` file, else from the ROM's own file if that is an
    /// ELF, from a file beside it, or from the table embedded in it. Only a chosen file can fail:
    /// trouble with one that was merely found becomes a warning.
    pub(crate) fn for_rom(
        rom_path: &Path,
        rom: &[u8],
        chosen: Option<&Path>,
    ) -> Result<Self, SymbolError> {
        if let Some(path) = chosen {
            return Self::load(path, rom);
        }
        let (mut stale, mut failures) = (None, Vec::new());
        for path in candidates(rom_path) {
            match Self::load(&path, rom) {
                Ok(symbols) if symbols.is_of_other_build => stale = stale.or(Some(symbols)),
                Ok(mut symbols) => {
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
    let beside = |extension| rom_path.with_extension(extension);
    let named = |name| rom_path.with_file_name(name);
    let mut paths = Vec::new();
    let all = [
        beside("elf"),
        beside("out"),
        named("rom.out"),
        named("rom.elf"),
        named("symbol.txt"),
        beside("sym"),
        beside("lst"),
        beside("map"),
        beside("SYM"),
        beside("LST"),
    ];
    if starts_as_elf(rom_path) {
        paths.push(rom_path.to_owned());
    }
    for path in all {
        if path != rom_path && path.is_file() && !paths.contains(&path) {
            paths.push(path);
        }
    }
    paths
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
    let roms = BUILD_FOLDERS.iter().map(|build| folder.join(build).join("rom.bin"));
    let dated = roms.filter_map(|path| Some((path.metadata().ok()?.modified().ok()?, path)));
    let mut builds: Vec<_> = dated.collect();
    builds.sort_by_key(|&(time, _)| std::cmp::Reverse(time));
    // Newer makefiles also copy the ROM to `out`, a moment later, and leave its symbols behind.
    let contents = |path| text_file::read_bytes(path, LARGEST_FILE).ok();
    let with_symbols = builds.iter().find(|(_, path)| {
        !candidates(path).is_empty()
            && (*path == builds[0].1 || contents(path) == contents(&builds[0].1))
    });
    with_symbols.or(builds.first()).map(|(_, path)| path.clone()).ok_or_else(|| SymbolError {
        path: folder.to_owned(),
        cause:
            "no rom.bin here or in out, out/debug or out/release; build the project, or name a ROM"
                .into(),
    })
}
