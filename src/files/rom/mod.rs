//! Opening a ROM file. Its first bytes and its length decide what it is, never its name, so a file
//! that is refused has not been read whole.

mod archive;
mod elf;
mod error;
mod identify;
mod layout;
mod lock_on;

pub use error::RomError;
pub(crate) use lock_on::Slot;

use crate::console::cartridge::Rom;
use error::Refusal;
use identify::{HEAD_LENGTH, identify, is_zip};
use layout::Layout;
use serde::Serialize;
use std::fmt;
use std::fs::{self, File};
use std::io::{BufReader, Cursor, Read, Seek};
use std::path::Path;

const MAX_ELF_LENGTH: u64 = 256 << 20;

/// How a file stores its ROM.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RomFormat {
    Elf,
    #[serde(untagged)]
    Dump(Layout),
}

impl fmt::Display for RomFormat {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Elf => "ELF",
            Self::Dump(Layout::Plain) => "plain",
            Self::Dump(Layout::ByteSwapped) => "byte-swapped",
            Self::Dump(Layout::Smd) => "SMD-interleaved",
            Self::Dump(Layout::HeaderlessSmd) => "SMD-interleaved, without its header",
            Self::Dump(Layout::CopierHeader) => "plain, after a copier's header",
        })
    }
}

#[derive(Debug)]
pub struct LoadedRom {
    pub rom: Rom,
    pub format: RomFormat,
    /// The whole file if it was an ELF, for its symbols.
    pub elf: Option<Vec<u8>>,
    /// The ROM's name inside the zip, if it came from one.
    pub zip_entry: Option<String>,
    /// The dump as its file has it, unless that is plain. A patch may have been made for it.
    pub(super) stored: Option<Stored>,
}

#[derive(Debug)]
pub(super) struct Stored {
    pub layout: Layout,
    pub bytes: Vec<u8>,
}

pub fn load_rom(path: &Path) -> Result<LoadedRom, RomError> {
    open(path).map_err(|refusal| RomError::new(path.display(), refusal))
}

/// As [`load_rom`], for a file's contents. `name` stands for the file in an error.
pub fn load_rom_from_bytes(name: &str, bytes: &[u8]) -> Result<LoadedRom, RomError> {
    load(Cursor::new(bytes), bytes.len() as u64).map_err(|refusal| RomError::new(name, refusal))
}

/// Why a file is taken for a ROM, if not always for one that we can run.
pub(super) enum Resemblance {
    BySignature,
    ByVectors,
}

pub(super) fn resemblance(path: &Path) -> Option<Resemblance> {
    match open(path) {
        Ok(LoadedRom { rom, zip_entry: None, .. }) if !identify::is_signed(rom.bytes()) => {
            Some(Resemblance::ByVectors)
        }
        Ok(_)
        | Err(Refusal::OtherSystem(_) | Refusal::NeedsHardware { .. } | Refusal::OtherArchive(_)) => {
            Some(Resemblance::BySignature)
        }
        Err(_) => None,
    }
}

fn open(path: &Path) -> Result<LoadedRom, Refusal> {
    // Look before opening: a pipe would block.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(if metadata.is_dir() { Refusal::Folder } else { Refusal::NotAFile });
    }
    load(BufReader::new(File::open(path)?), metadata.len())
}

fn load(mut file: impl Read + Seek, length: u64) -> Result<LoadedRom, Refusal> {
    let head = read_up_to(&mut file, HEAD_LENGTH)?;
    if is_zip(&head) {
        return archive::load(file, length);
    }
    let format = identify(&head, length)?;
    file.rewind()?;
    decode(format, read_up_to(file, length)?)
}

fn read_up_to(reader: impl Read, length: u64) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(length as usize)?;
    reader.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn decode(format: RomFormat, file: Vec<u8>) -> Result<LoadedRom, Refusal> {
    let stored = match format {
        RomFormat::Dump(Layout::Plain) | RomFormat::Elf => None,
        RomFormat::Dump(layout) => Some(Stored { layout, bytes: file.clone() }),
    };
    let (image, elf) = match format {
        RomFormat::Dump(layout) => (layout.decode(file), None),
        RomFormat::Elf => (elf::rom_image(&file)?, Some(file)),
    };
    let rom = Rom::new(image);
    let facts = &rom.header().facts;
    if let (Some(game), Some(hardware)) = (facts.name, facts.needs.clone()) {
        return Err(Refusal::NeedsHardware { game, hardware });
    }
    Ok(LoadedRom { rom, format, elf, zip_entry: None, stored })
}
