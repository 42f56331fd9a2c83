//! Which patch a game gets: the one that was named, the one beside its ROM, or the one with which a
//! save state or a recording was made.

use super::PatchFormat;
use super::applying::{Patched, apply};
use crate::console::cartridge::Rom;
use crate::files::{Slot, folder_of};
use anyhow::{Result, anyhow, bail};
use std::fs;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum PatchChoice {
    /// `NAME.ips` or `NAME.bps`, if there is one.
    #[default]
    Beside,
    None,
    File(PathBuf),
    /// Whatever makes the ROM of this state or recording.
    AsIn(PathBuf, PlayedRom),
}

/// What a state or a recording says of its ROM.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct PlayedRom {
    pub crc: Option<u32>,
    /// The name of the patch's file.
    pub patch: Option<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct AppliedPatch {
    pub path: PathBuf,
    pub rom: Rom,
}

fn lower_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The files beside one that have a wanted name, which is given in lower case.
fn neighbours(of: &Path, is_wanted: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder_of(of)).into_iter().flatten().flatten();
    let mut found: Vec<_> = entries
        .map(|entry| of.with_file_name(entry.file_name()))
        .filter(|path| is_wanted(lower_name(path).as_ref()) && path.is_file())
        .collect();
    found.sort();
    found
}

impl PatchChoice {
    /// As `--patch` and `--no-patch` choose.
    pub fn of_options(named: Option<PathBuf>, no_patch: bool) -> Self {
        named.map_or(if no_patch { Self::None } else { Self::Beside }, Self::File)
    }

    /// The patches that are named as the ROM, with or without its extension.
    pub fn beside(rom: &Path) -> Vec<PathBuf> {
        let own = PathBuf::from(lower_name(rom));
        let stems = [own.file_stem(), own.file_name()];
        neighbours(rom, |name| {
            PatchFormat::of_name(name).is_some() && stems.contains(&name.file_stem())
        })
    }

    /// Also gives what the user should be told, if they did not name the patch themselves.
    pub fn apply(
        &self,
        rom: Option<&Path>,
        slot: &Slot,
    ) -> Result<(Option<AppliedPatch>, Option<String>)> {
        let beside = || rom.map(Self::beside).unwrap_or_default();
        let (path, patched, reason) = match self {
            Self::None => return Ok((None, None)),
            Self::File(path) => (path.clone(), apply(path, slot)?, None),
            Self::Beside => match &beside()[..] {
                [] => return Ok((None, None)),
                [path] => {
                    let patched = apply(path, slot)
                        .map_err(|cause| anyhow!("{cause}, or leave it out with --no-patch"))?;
                    let reason = "it lies beside the ROM; --no-patch leaves it out";
                    (path.clone(), patched, Some(reason.into()))
                }
                [one, other, ..] => bail!(
                    "{} and {} both lie beside the ROM; choose one with --patch, or neither with --no-patch",
                    one.display(),
                    other.display()
                ),
            },
            Self::AsIn(play, played) => {
                let beside = beside();
                let Some((path, patched)) = played.find(play, rom, &beside, slot)? else {
                    let play = play.display();
                    let left_out = |path: &PathBuf| {
                        format!("left out {}, as {play} was made without it", path.display())
                    };
                    return Ok((None, beside.first().map(left_out)));
                };
                (path, patched, Some(format!("{} was made with it", play.display())))
            }
        };
        let manner = match patched.is_guessed_for_file {
            true => " to the file's own order of bytes, for which it seems to be made",
            false => "",
        };
        let reason = reason.map(|reason| format!(", as {reason}")).unwrap_or_default();
        let notice = (manner.len() + reason.len() > 0)
            .then(|| format!("applied the patch {}{manner}{reason}", path.display()));
        Ok((Some(AppliedPatch { path, rom: patched.rom }), notice))
    }
}

impl PlayedRom {
    /// The CRC decides, so a patch that was renamed to match the ROM is found too.
    fn find(
        &self,
        play: &Path,
        rom: Option<&Path>,
        beside: &[PathBuf],
        slot: &Slot,
    ) -> Result<Option<(PathBuf, Patched)>> {
        if self.crc == Some(slot.rom.crc()) {
            return Ok(None);
        }
        let wanted = self.patch.as_ref().map(|name| PathBuf::from(name.to_lowercase()));
        let is_wanted = |name: &Path| Some(name) == wanted.as_deref();
        let places = rom.into_iter().chain([play]);
        let named: Vec<_> = places.flat_map(|place| neighbours(place, is_wanted)).collect();
        let fitting = named.iter().chain(beside).filter(|_| self.crc.is_some()).find_map(|path| {
            let patched = apply(path, slot).ok().filter(|it| Some(it.rom.crc()) == self.crc)?;
            Some((path.clone(), patched))
        });
        match (fitting, named.first(), &self.patch) {
            (Some(found), ..) => Ok(Some(found)),
            (None, Some(path), _) => Ok(Some((path.clone(), apply(path, slot)?))),
            (None, None, Some(name)) => bail!(
                "{}: this was made with the patch {name}; put that beside the ROM, or name it with --patch",
                play.display()
            ),
            (None, None, None) => Ok(None),
        }
    }
}
