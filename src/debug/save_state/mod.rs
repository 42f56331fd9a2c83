//! Save states, as `docs/file-formats.md` describes them.
//!
//! The machine and the frozen values decide how the game goes on, so a fault in them refuses the
//! state. The debugger's part, the picture and the inputs are dropped if they cannot be read.
//! A state of version 1 is first migrated to version 2, and then passes the same checks.

mod envelope;
#[cfg(test)]
mod tests;
mod version_1;

use super::actions::{Moment, Patch};
use super::player::Snapshot;
use super::recording::{Builds, Recording, RomIdentity, patch_mismatch};
use super::tracker::SavedTracking;
use super::tracker::record::FrameRecord;
use crate::console::cartridge::Rom;
use crate::console::description::{BadValue, Checked, Description, Reader, Value, list, optional};
use crate::console::vdp::SavedPicture;
use crate::console::{Model, State};
use crate::files::{PlayedRom, replace_file};
use crate::text_file;
use anyhow::{Result, anyhow};
use std::path::Path;

const VERSION: u32 = 2;
/// In bytes of a recording's text, which is some 200,000 changes of the buttons. A longer play's
/// state is saved without its inputs.
const LONGEST_INPUTS: usize = 4 << 20;
const LONGEST_TITLE: usize = 1 << 10;
const MOST_FREEZES: usize = 1 << 16;
const LONGEST_FREEZE: usize = 1 << 16;

#[derive(Clone, Debug)]
pub(crate) struct SaveState {
    pub(super) rom: RomIdentity,
    /// The name of the patch that the ROM had.
    pub(super) patch: Option<String>,
    pub(super) snapshot: Snapshot,
    pub(super) last_frame: FrameRecord,
    pub(super) picture: Option<SavedPicture>,
    /// All that was done from power-on up to the state, if that is known.
    pub(super) inputs: Option<Recording>,
    /// What to tell the user of the parts that were dropped.
    pub(super) warnings: Vec<String>,
}

impl SaveState {
    /// The frame that runs next.
    pub fn frame(&self) -> u64 {
        self.snapshot.moment().frame
    }

    /// The last picture's width and height, and its RGB bytes.
    pub fn picture(&self) -> Option<([usize; 2], &[u8])> {
        self.picture.as_ref().map(|picture| ([picture.width, picture.height], &picture.rgb[..]))
    }

    /// Whether it holds all that was done from power-on.
    pub fn has_inputs(&self) -> bool {
        self.inputs.is_some()
    }

    pub fn model(&self) -> Model {
        self.snapshot.console.hardware.model
    }

    /// The cause and the cure, if it is not of this ROM.
    pub fn check_rom(&self, rom: &Rom) -> Result<(), String> {
        check_rom(&self.rom, self.patch.as_deref(), rom)
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        replace_file(path, &self.to_bytes()).map_err(|error| {
            anyhow!("{}: cannot write the save state: {error}; name a file in a folder that you can write to", path.display())
        })
    }

    pub fn read(path: &Path, rom: &Rom) -> Result<Self> {
        let name = path.display();
        let bytes = text_file::read_bytes(path, envelope::MOST_BYTES).map_err(|error| {
            anyhow!(
                "{name}: cannot read this save state: {error}; name a file that --save-state wrote"
            )
        })?;
        let mut state =
            Self::from_bytes(&bytes, rom).map_err(|cause| anyhow!("{name}: {cause}"))?;
        for warning in &mut state.warnings {
            *warning = format!("{name}: {warning}");
        }
        Ok(state)
    }

    /// What a file says of its ROM, before there is a ROM to read the rest by.
    pub fn played_rom(path: &Path) -> Option<PlayedRom> {
        let bytes = text_file::read_bytes(path, envelope::MOST_BYTES).ok()?;
        let (_, contents) = envelope::open(&bytes).ok()?;
        let from = Reader::new(&contents);
        let crc = from.key("rom").key("crc").read().ok()?;
        Some(PlayedRom { crc: Some(crc), patch: read_patch_name(&from.key("rom")) })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        envelope::wrap(VERSION, &self.describe())
    }

    /// The error gives the cause and the cure.
    pub fn from_bytes(bytes: &[u8], rom: &Rom) -> Result<Self, String> {
        let (version, mut contents) = envelope::open(bytes)?;
        if version == 1 {
            contents = version_1::migrate(&Reader::new(&contents)).map_err(refusal)?;
        }
        Self::from_contents(&contents, rom)
    }

    fn describe(&self) -> Value {
        let Snapshot { console, tracked, frozen, is_within_frame } = &self.snapshot;
        let rom = Description::new().with("crc", self.rom.crc).with("title", &*self.rom.title);
        let rom = rom.with("patch", optional(self.patch.as_deref()));
        let inputs = self.inputs.as_ref().map(Recording::to_string);
        Description::new()
            .with("rom", rom)
            .with("machine", console.describe())
            .with("is_within_frame", *is_within_frame)
            .with("freezes", list(frozen.iter().map(describe_freeze)))
            .with("debugger", SavedTracking::describe(tracked, &self.last_frame))
            .with("picture", optional(self.picture.as_ref().map(SavedPicture::describe)))
            .with("inputs", optional(inputs.filter(|text| text.len() <= LONGEST_INPUTS)))
            .into()
    }

    fn from_contents(contents: &Value, rom: &Rom) -> Result<Self, String> {
        let from = Reader::new(contents);
        let theirs = read_rom_identity(&from.key("rom")).map_err(refusal)?;
        check_rom(&theirs, read_patch_name(&from.key("rom")).as_deref(), rom)?;
        Self::from_description(&from, rom).map_err(refusal)
    }

    fn from_description(from: &Reader, rom: &Rom) -> Checked<Self> {
        let console = State::from_description(&from.key("machine"), rom)?;
        let frozen = from.key("freezes").list(MOST_FREEZES, read_freeze)?;
        let is_within_frame = from.key("is_within_frame").read()?;

        let mut warnings = Vec::new();
        let mut drop_part = |part: &str, fault: BadValue| {
            warnings.push(format!("this save state was loaded without {part}, as {fault}"));
        };
        let tracking = SavedTracking::from_description(&from.key("debugger"), &console.hardware);
        let SavedTracking { tracked, last_frame } = tracking.unwrap_or_else(|fault| {
            drop_part("its call stack and phases", fault);
            SavedTracking::starting_at(&console.hardware)
        });
        let now = console.hardware.clock.now();
        let picture = from.key("picture").optional(|it| SavedPicture::from_description(it, now));
        let picture = picture.unwrap_or_else(|fault| {
            drop_part("its picture", fault);
            None
        });
        let snapshot = Snapshot { console, tracked, frozen, is_within_frame };
        let read = |from: &Reader| {
            read_inputs(from, rom, snapshot.console.hardware.model, snapshot.moment())
        };
        let inputs = from.key("inputs").or_else_use(None, |from| from.optional(read));
        let inputs = inputs.unwrap_or_else(|fault| {
            drop_part("the inputs that led to it", fault);
            None
        });
        let patch = rom.patch_name().map(Into::into);
        Ok(Self { rom: rom.into(), patch, snapshot, last_frame, picture, inputs, warnings })
    }
}

fn check_rom(theirs: &RomIdentity, patch: Option<&str>, rom: &Rom) -> Result<(), String> {
    if theirs.crc == rom.crc() {
        return Ok(());
    }
    Err(match patch_mismatch(patch, rom) {
        Some(cause) => format!("this save state {cause}"),
        None => format!(
            "this save state is from another ROM ({theirs}; this one is {}); open it with that ROM",
            RomIdentity::from(rom)
        ),
    })
}

fn refusal(fault: BadValue) -> String {
    format!("this save state cannot be loaded, as {fault}; use another copy, or save it again")
}

fn read_rom_identity(from: &Reader) -> Checked<RomIdentity> {
    let crc = from.key("crc").read()?;
    Ok(RomIdentity { crc, title: from.key("title").text(LONGEST_TITLE)?.to_owned() })
}

/// Only the CRC decides whether a state fits, so a bad name does no harm.
fn read_patch_name(rom: &Reader) -> Option<String> {
    rom.key("patch").text(LONGEST_TITLE).ok().map(Into::into)
}

fn describe_freeze(patch: &Patch) -> Description {
    Description::new()
        .with("space", patch.space)
        .with("address", patch.address)
        .with("bytes", &patch.bytes[..])
        .with("mask", &patch.mask[..])
}

fn read_freeze(from: &Reader) -> Checked<Patch> {
    let bytes = from.key("bytes").bytes(0..=LONGEST_FREEZE)?.to_vec();
    let mask = from.key("mask").bytes(0..=bytes.len())?.to_vec();
    Ok(Patch {
        space: from.key("space").read()?,
        address: from.key("address").read()?,
        bytes,
        mask,
    })
}

fn read_inputs(from: &Reader, rom: &Rom, model: Model, end: Moment) -> Checked<Recording> {
    let inputs = Recording::parse(from.text(LONGEST_INPUTS)?, rom, Builds::ThisOne)
        .map_err(|(line, cause)| from.must(format!("be a recording (line {line}: {cause})")))?;
    let leads_to_the_state = inputs.model == Some(model)
        && inputs.frames.start == 0
        && inputs.entries.last().is_none_or(|last| last.moment <= end);
    from.require(leads_to_the_state, "lead from power-on to this state, on the same console")?;
    Ok(inputs)
}
