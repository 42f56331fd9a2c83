//! The machine. It knows nothing of symbols, debuggers or windows.

pub(crate) mod address;
pub(crate) mod bit_set;
pub(crate) mod board;
pub(crate) mod cartridge;
pub(crate) mod clock;
pub(crate) mod description;
pub(crate) mod m68k;
mod machine;
pub(crate) mod memory;
pub(crate) mod observer;
mod polling;
pub(crate) mod ports;
pub(crate) mod region;
mod scheduler;
pub(crate) mod sound;
pub(crate) mod vdp;
pub(crate) mod z80;

pub use machine::{Console, Crash, Model, Space, State, Timing};
pub use scheduler::{Shortcuts, Stop};
