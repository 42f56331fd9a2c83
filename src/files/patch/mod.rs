//! Patches, which turn a ROM into its translation or its hack, in memory only.

mod applying;
mod bps;
mod finding;
mod ips;
#[cfg(test)]
mod tests;

pub(crate) use finding::{PatchChoice, PlayedRom};

use super::{FileKind, replace_file};
use anyhow::{Context, Result, anyhow, bail, ensure};
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PatchFormat {
    Ips,
    Bps,
}

/// Why a patch is not applied, and what to do about it.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
enum Refusal {
    #[error("this is neither an IPS nor a BPS patch; check that this is the right file")]
    NotAPatch,
    #[error("this is {0}, and only IPS and BPS patches are read; {1}")]
    OtherFormat(&'static str, &'static str),
    #[error("this patch is cut short or damaged ({0}); download or copy it again")]
    Damaged(&'static str),
    #[error(
        "this patch is for another ROM ({} bytes, CRC {:08X}; this one has {} bytes, CRC {:08X}); use the dump that its author names",
        .wanted.0, .wanted.1, .found.0, .found.1
    )]
    WrongBase { wanted: (usize, u32), found: (usize, u32) },
    #[error(
        "the ROM already has this patch in it; open the ROM by itself, or the original with the patch"
    )]
    AlreadyPatched,
    #[error(
        "the patched ROM would be over the limit of 32 MiB; check that this is the right patch"
    )]
    TooLarge,
    #[error("this patch leaves only {0} bytes of the ROM; check that this is the right patch")]
    TooShort(usize),
    #[error("with this patch the two cartridges no longer fit together; leave out --lock-on")]
    NoLongerLocksOn,
}

impl PatchFormat {
    pub fn of_contents(head: &[u8]) -> Option<Self> {
        let signatures = [(ips::SIGNATURE, Self::Ips), (bps::SIGNATURE, Self::Bps)];
        signatures.into_iter().find(|it| head.starts_with(it.0)).map(|it| it.1)
    }

    pub fn of_name(path: &Path) -> Option<Self> {
        match &*path.extension()?.to_string_lossy().to_lowercase() {
            "ips" => Some(Self::Ips),
            "bps" => Some(Self::Bps),
            _ => None,
        }
    }

    /// The format in which a patch of this name is written.
    pub fn for_output(path: &Path) -> Result<Self> {
        Self::of_name(path).with_context(|| {
            format!("{}: a patch's name gives its format; end it with .ips or .bps", path.display())
        })
    }
}

/// Writes the patch that makes `target` of `source`.
pub(crate) fn write_patch(path: &Path, source: &[u8], target: &[u8]) -> Result<()> {
    let name = path.display();
    let format = PatchFormat::for_output(path)?;
    ensure!(source != target, "{name}: there is nothing to export; edit the cartridge first");
    let patch = match (format, ips::reaches(source, target)) {
        (PatchFormat::Bps, _) => bps::between(source, target),
        (PatchFormat::Ips, true) => ips::between(source, target),
        (PatchFormat::Ips, false) => {
            bail!("{name}: IPS reaches only 16 MiB; end the name with .bps")
        }
    };
    FileKind::Patch.check_may_replace(path)?;
    replace_file(path, &patch).map_err(|cause| {
        anyhow!(
            "{name}: cannot write the patch: {cause}; name a file in a folder that you can write to"
        )
    })
}
