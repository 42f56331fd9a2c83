//! A Mega Drive (Genesis) emulator with a debugger that understands the game's engine.
//!
//! Everything starts at an [`Emulator`]. It runs a game, gives its pictures, sound and memory, saves
//! and forks it, names its actors, and says which code wrote a value. The Python package and the
//! libretro core are built on this interface alone.
//!
//! ```
//! use megascope::{Button, Emulator, Pad, Value};
//!
//! let mut game = Emulator::load("roms/star-catcher/rom.elf")?;
//! game.run(60);
//! game.press(Pad::One, &[Button::Left]);
//! game.run(30);
//! assert_eq!(game.evaluate("actors[0].speed_x < 0")?, Value::Integer(1));
//! assert_eq!(game.evaluate("actors[0].kind")?, Value::Text("SAUCER".into()));
//! assert_eq!((game.frames(), game.picture().width), (90, 320));
//! # Ok::<(), megascope::Error>(())
//! ```

#![cfg_attr(
    not(feature = "desktop"),
    allow(
        dead_code,
        unused_imports,
        reason = "only the window uses some of the debugger, and the full build checks that"
    )
)]

// The tests of save states share files with `tests/console`, which know the crate by its name.
#[cfg(test)]
extern crate self as megascope;

mod api;
mod cli;
mod clips;
mod console;
mod debug;
#[cfg(feature = "desktop")]
mod desktop;
mod discovery;
mod engine;
mod explore;
mod files;
mod inspector;
mod quitting;
mod remote;
mod suite;
mod symbols;
mod terminal;
mod text_file;

pub use api::{
    Actor, Button, Call, Device, Emulator, Error, ErrorKind, Finding, Memory, Options, Pad, Phase,
    Picture, PixelAnswer, PixelPart, Pixels, Recording, Region, Row, Severity, State, Table,
    Timing, Value, Write,
};

/// The manual's examples are tests.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Manual;

/// For the project's own binary, tests, fuzz targets and benchmarks. It may change in any release.
#[doc(hidden)]
pub mod internals {
    pub use crate::cli::run_command_line;
    pub use crate::console::cartridge::{Cartridge, Rom};
    pub use crate::console::clock::MasterClock;
    pub use crate::console::m68k::{
        Activity, Decoder, FunctionCode, M68k, M68kBus, Registers, Vector,
    };
    pub use crate::console::ports::{Buttons, Controls, DeviceKind, Hand, PadKind, Pointer};
    pub use crate::console::region::Region;
    pub use crate::console::sound::{Mixer, Sound};
    pub use crate::console::vdp::Picture;
    pub use crate::console::z80::{Aftermath, Z80, Z80Bus};
    pub use crate::console::{Console, Crash, Model, Shortcuts, Space, State, Stop, Timing};
    pub use crate::files::{
        BatteryError, BatteryFile, LoadedRom, RomError, RomFormat, load_rom, load_rom_from_bytes,
        replace_file,
    };
    pub use crate::symbols::library::tool::{learn_fingerprints, try_fingerprints};
}
