//! Save states: a line of text with the version, a CRC-32, and MessagePack with named fields in
//! one LZ4 block.

use super::player::Snapshot;
use super::tracker::record::FrameRecord;
use crate::console::cartridge::Rom;
use crate::console::{Console, Model};
use crate::files::replace_file;
use crate::text_file;
use anyhow::{Result, anyhow};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::path::Path;

const SIGNATURE: &str = "megascope state ";
const VERSION: u32 = 1;
const LARGEST_FILE: u64 = 16 << 20;

/// The ROM that a state or a recording belongs to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct RomIdentity {
    pub crc: u32,
    pub title: String,
}

impl From<&Rom> for RomIdentity {
    fn from(rom: &Rom) -> Self {
        Self { crc: rom.crc(), title: rom.header().title().to_owned() }
    }
}

impl fmt::Display for RomIdentity {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:?}, CRC {:08X}", self.title, self.crc)
    }
}

/// A picture without its borders, in RGB.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct StillPicture {
    width: usize,
    height: usize,
    #[serde(with = "serde_bytes")]
    rgb: Vec<u8>,
}

impl StillPicture {
    pub fn of(console: &mut Console) -> Self {
        let shows_borders = std::mem::take(&mut console.screen().shows_borders);
        let picture = console.picture();
        let still =
            Self { width: picture.width(), height: picture.height(), rgb: picture.to_rgb() };
        console.show_borders(shows_borders);
        still
    }

    pub fn show_on(&self, console: &mut Console) {
        console.screen().restore_picture(self.width, self.height, &self.rgb);
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct SaveState {
    pub(super) rom: RomIdentity,
    pub(super) snapshot: Snapshot,
    pub(super) last_frame: FrameRecord,
    pub(super) picture: StillPicture,
}

impl SaveState {
    /// The frame that runs next.
    pub fn frame(&self) -> u64 {
        self.snapshot.moment().frame
    }

    /// The last picture's width and height, and its RGB bytes. `None` if they disagree.
    pub fn picture(&self) -> Option<([usize; 2], &[u8])> {
        let StillPicture { width, height, ref rgb } = self.picture;
        let is_whole = (1..=320).contains(&width)
            && (1..=480).contains(&height)
            && rgb.len() == 3 * width * height;
        is_whole.then_some(([width, height], rgb))
    }

    pub fn model(&self) -> Model {
        self.snapshot.console.hardware.model
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        replace_file(path, &self.to_bytes()).map_err(|error| {
            anyhow!("{}: cannot write the save state: {error}; name a file in a folder that you can write to", path.display())
        })
    }

    pub fn read(path: &Path, rom: &Rom) -> Result<Self> {
        text_file::read_bytes(path, LARGEST_FILE)
            .map_err(|error| {
                format!("cannot read this save state: {error}; name a file that --save-state wrote")
            })
            .and_then(|bytes| Self::from_bytes(&bytes, rom))
            .map_err(|cause| anyhow!("{}: {cause}", path.display()))
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let fields = rmp_serde::to_vec_named(self).expect("a state is plain data");
        let packed = lz4_flex::compress_prepend_size(&fields);
        let first_line = format!("{SIGNATURE}{VERSION}\n");
        [first_line.as_bytes(), &crc32fast::hash(&packed).to_le_bytes(), &packed].concat()
    }

    /// The error gives the cause and the cure.
    pub fn from_bytes(bytes: &[u8], rom: &Rom) -> Result<Self, String> {
        const DAMAGED: &str =
            "this save state is cut short or damaged; use another copy, or save it again";
        let Some(rest) = bytes.strip_prefix(SIGNATURE.as_bytes()) else {
            return Err(match SIGNATURE.as_bytes().starts_with(bytes) {
                true => DAMAGED.into(),
                false => {
                    "this is not a Megascope save state; name a file that --save-state wrote".into()
                }
            });
        };
        let (version, rest) = rest.split_at(memchr::memchr(b'\n', rest).ok_or(DAMAGED)?);
        let version: u32 = String::from_utf8_lossy(version).parse().map_err(|_| DAMAGED)?;
        if version > VERSION {
            return Err(format!(
                "this save state is of version {version}, from a newer Megascope (this one reads {VERSION}); update Megascope"
            ));
        }
        let (crc, packed) = rest[1..].split_first_chunk().ok_or(DAMAGED)?;
        let size = u32::from_le_bytes(*packed.first_chunk().ok_or(DAMAGED)?);
        if u32::from_le_bytes(*crc) != crc32fast::hash(packed) || u64::from(size) > LARGEST_FILE {
            return Err(DAMAGED.into());
        }
        let fields = lz4_flex::decompress_size_prepended(packed).map_err(|_| DAMAGED)?;
        let state: Self = rmp_serde::from_slice(&fields).map_err(|error| {
            format!("this save state does not fit this build ({error}); save it again")
        })?;
        if state.rom.crc != rom.crc() {
            return Err(format!(
                "this save state is from another ROM ({}; this one is {}); open it with that ROM",
                state.rom,
                RomIdentity::from(rom)
            ));
        }
        Ok(state)
    }
}
