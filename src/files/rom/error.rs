//! Why a file is not taken as a ROM, and what to do about it.

use std::fmt::Display;
use std::io;

/// One line: the file, the cause and the cure.
#[derive(Debug, thiserror::Error)]
#[error("{file}: {refusal}")]
pub struct RomError {
    file: String,
    refusal: Refusal,
}

impl RomError {
    pub(super) fn new(file: impl Display, refusal: Refusal) -> Self {
        Self { file: file.to_string(), refusal }
    }
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Refusal {
    #[error("no such file; check the path")]
    Missing,
    #[error("cannot read the file: {0}; check the path and its permissions")]
    Unreadable(io::Error),
    #[error("this is a folder; name the ROM file in it")]
    Folder,
    #[error("this is a device or a pipe; save the ROM to a file first")]
    NotAFile,
    #[error("the file is empty; build or copy the ROM again")]
    Empty,
    #[error(
        "the file is too short: {0} bytes, with neither a ROM's header nor vectors that lead to code within it; build or copy it again"
    )]
    TooShort(u64),
    #[error(
        "too large: {0} bytes, and the limit for a ROM is 32 MiB; check that this is the right file"
    )]
    RomTooLarge(u64),
    #[error(
        "too large: {0} bytes, and the limit for an ELF is 256 MiB; open the ROM built from it"
    )]
    ElfTooLarge(u64),
    #[error("this is a text file, not a ROM; open the built game, such as rom.bin")]
    Text,
    #[error("this is a patch, not a ROM; open the game that it is for, and name this with --patch")]
    Patch,
    #[error(
        "not a Mega Drive ROM: it has neither a SEGA header nor a 68000 vector table; check that this is the right file"
    )]
    NotARom,
    #[error(
        "this is a {0} image; only Mega Drive cartridges run here, so use an emulator of that system"
    )]
    OtherSystem(&'static str),
    #[error("{game} needs {hardware}, which is not emulated; use an emulator that has it")]
    NeedsHardware { game: &'static str, hardware: String },
    #[error("this cartridge has no slot for another; --lock-on goes with Sonic & Knuckles")]
    NoLockOnSlot,
    #[error(
        "this dump lacks the 256 KiB patch that Sonic 2 needs; append the patch ROM to it, or open a dump of all three"
    )]
    NoLockOnPatch,
    #[error("this is a {0} archive, which cannot be opened from here; unpack it first")]
    OtherArchive(&'static str),
    #[error("this ELF is for another processor; open the one built for the 68000")]
    ElfForOtherProcessor,
    #[error("the ELF is cut short or damaged; build it again")]
    DamagedElf,
    #[error(
        "the ELF holds no ROM with a vector table at address 0; open the linked game or its rom.bin"
    )]
    ElfWithoutRom,
    #[error("the zip is cut short or damaged ({0}); download or pack it again")]
    DamagedZip(String),
    #[error("cannot be unpacked ({0}); unpack it with another tool first")]
    UnsupportedZip(String),
    #[error("the zip holds {0} files, too many to search; unpack the ROM that you want")]
    CrowdedZip(usize),
    #[error("the zip holds no Mega Drive ROM; check that this is the right file")]
    ZipWithoutRom,
    #[error("the zip holds several ROMs: {0}; unpack the one that you want")]
    SeveralRoms(String),
    #[error("{0}: {1}")]
    InZip(String, Box<Refusal>),
}

impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::NotFound {
            Self::Missing
        } else {
            Self::Unreadable(error)
        }
    }
}
