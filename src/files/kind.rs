//! What a file is that an output would replace. A forgotten argument shifts a ROM's name into an
//! output's place, so this goes by the file itself and not by what the command has read.

use super::PatchFormat;
use super::replace::is_stream;
use super::rom::{Resemblance, resemblance};
use crate::text_file;
use anyhow::{Result, bail};
use std::fs::File;
use std::io::Read;
use std::path::Path;

/// Enough to pass the comments that may open a recording.
const HEAD_LENGTH: u64 = 4096;
const WORK_RAM_LENGTH: u64 = 0x1_0000;
const ROM_ENDINGS: [&str; 4] = [".bin", ".gen", ".md", ".smd"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileKind {
    Rom,
    Elf,
    Symbols,
    Source,
    Profile,
    Test,
    State,
    Recording,
    BatterySave,
    Patch,
    CheatList,
    Picture,
    Sound,
    RamDump,
    /// JUnit, HTML or coverage.
    TestReport,
    Other,
}

const BY_ENDING: [(&str, FileKind); 12] = [
    (".test.toml", FileKind::Test),
    (".profile.toml", FileKind::Profile),
    (".cheats.toml", FileKind::CheatList),
    (".srm", FileKind::BatterySave),
    (".sav", FileKind::BatterySave),
    ("symbol.txt", FileKind::Symbols),
    (".sym", FileKind::Symbols),
    (".lst", FileKind::Symbols),
    (".map", FileKind::Symbols),
    (".c", FileKind::Source),
    (".h", FileKind::Source),
    (".game", FileKind::Source),
];

impl FileKind {
    /// Refuses to put an output of this kind in the place of an input of another.
    pub fn check_may_replace(self, path: &Path) -> Result<()> {
        let what = match self.found_at(path).filter(|&found| found != self) {
            Some(Self::Rom) => "a ROM",
            Some(Self::Elf) => "an ELF",
            Some(Self::Symbols) => "a symbol file",
            Some(Self::Source) => "a game's source",
            Some(Self::Profile) => "a profile",
            Some(Self::Test) => "a test",
            Some(Self::State) => "a save state",
            Some(Self::Recording) => "a recording",
            Some(Self::BatterySave) => "a battery save",
            Some(Self::Patch) => "a patch",
            Some(Self::CheatList) => "a list of cheats",
            Some(Self::Picture | Self::Sound) if self == Self::TestReport => "a picture or a sound",
            _ => return Ok(()),
        };
        bail!(
            "{}: this is {what}, which an output would replace; give the option a file of its own",
            path.display()
        )
    }

    /// The extension that this kind's contents have, whatever the file is called.
    pub fn fixed_extension(self) -> Option<&'static str> {
        match self {
            Self::Picture => Some("png"),
            Self::Sound => Some("wav"),
            _ => None,
        }
    }

    /// Whether the file is of this kind, by its contents or else by its name.
    pub fn is_at(self, path: &Path) -> bool {
        self.found_at(path) == Some(self)
    }

    fn found_at(self, path: &Path) -> Option<Self> {
        let mut head = Vec::new();
        let file = (!is_stream(path)).then(|| File::open(path).ok()).flatten()?;
        let length = file.metadata().ok().filter(|it| it.len() > 0)?.len();
        file.take(HEAD_LENGTH).read_to_end(&mut head).ok()?;
        let name = path.to_string_lossy().to_lowercase();
        // Raw memory can pass for a vector table by chance.
        let may_be_own = match self {
            Self::RamDump => length == WORK_RAM_LENGTH,
            Self::BatterySave => !ROM_ENDINGS.iter().any(|ending| name.ends_with(ending)),
            _ => false,
        };
        let as_rom = || match resemblance(path)? {
            Resemblance::ByVectors if may_be_own => None,
            _ => Some(Self::Rom),
        };
        let by_name = || BY_ENDING.iter().find(|known| name.ends_with(known.0)).map(|it| it.1);
        Self::by_signature(&head).or_else(as_rom).or_else(by_name)
    }

    fn by_signature(head: &[u8]) -> Option<Self> {
        let starts_recording = |line: &str| {
            line.to_lowercase().split_whitespace().take(2).eq(["megascope", "recording"])
        };
        Some(match head {
            [0x7F, b'E', b'L', b'F', ..] => Self::Elf,
            [0x89, b'P', b'N', b'G', ..] => Self::Picture,
            [b'R', b'I', b'F', b'F', ..] => Self::Sound,
            [b'G', b'I', b'F', b'8', ..] => Self::Picture,
            // MP4 or QuickTime, and Matroska or WebM.
            [_, _, _, _, b'f', b't', b'y', b'p', ..] | [0x1A, 0x45, 0xDF, 0xA3, ..] => {
                Self::Picture
            }
            _ if is_vgm(head) => Self::Sound,
            // An archive of several ROMs opens as none.
            [b'P', b'K', 3, 4, ..] => Self::Rom,
            _ if PatchFormat::of_contents(head).is_some() => Self::Patch,
            _ if head.starts_with(b"megascope state ") => Self::State,
            _ if text_file::decode(head).lines().any(starts_recording) => Self::Recording,
            _ => return None,
        })
    }
}

/// Any other gzip file is taken for a packed ROM.
fn is_vgm(head: &[u8]) -> bool {
    const SIGNATURE: [u8; 4] = *b"Vgm ";
    let mut unpacked = [0; 4];
    let is_packed = flate2::read::GzDecoder::new(head).read_exact(&mut unpacked).is_ok();
    head.starts_with(&SIGNATURE) || is_packed && unpacked == SIGNATURE
}
