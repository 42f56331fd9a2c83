//! A Mega Drive (Genesis) emulator with a debugger that understands the game's engine.

mod cli;
mod console;
mod debug;
#[cfg(feature = "desktop")]
mod desktop;
mod engine;
mod files;
mod suite;
mod symbols;
mod text_file;

/// For the project's own binary, tests, fuzz targets and benchmarks. It may change in any release.
#[doc(hidden)]
pub mod internals {
    pub use crate::cli::run_command_line;
    pub use crate::console::cartridge::{Cartridge, Rom};
    pub use crate::console::clock::MasterClock;
    pub use crate::console::m68k::{
        Activity, Decoder, FunctionCode, M68k, M68kBus, Registers, Vector,
    };
    pub use crate::console::pads::{Buttons, PadKind};
    pub use crate::console::region::Region;
    pub use crate::console::sound::{Mixer, Sound};
    pub use crate::console::vdp::Picture;
    pub use crate::console::z80::{Aftermath, Z80, Z80Bus};
    pub use crate::console::{Console, Crash, Model, Shortcuts, Space, State, Stop};
    pub use crate::files::{
        BatteryError, BatteryFile, LoadedRom, RomError, RomFormat, load_rom, load_rom_from_bytes,
        replace_file,
    };
}
