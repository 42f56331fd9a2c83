//! The host's files: ROMs as people have them, patches, cheats, battery saves, and replacing a file safely.

mod battery;
mod cheat_list;
mod foreign_save;
mod kind;
mod patch;
mod picture;
mod replace;
mod rom;
#[cfg(test)]
mod tests;

pub use battery::{BatteryError, BatteryFile};
pub(crate) use cheat_list::{Cheat, CheatList};
pub(crate) use foreign_save::{load_save, try_to_load_save};
pub(crate) use kind::FileKind;
pub(crate) use patch::{PatchChoice, PatchFormat, PlayedRom, write_patch};
pub(crate) use picture::{Image, png_of, png_of_rgb};
pub use replace::replace_file;
pub(crate) use replace::{Replacement, check_replaceable, folder_of, is_same_place, is_stream};
pub(crate) use rom::Slot;
pub use rom::{LoadedRom, RomError, RomFormat, load_rom, load_rom_from_bytes};
