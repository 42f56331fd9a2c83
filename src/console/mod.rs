//! The machine. It knows nothing of symbols, debuggers or windows.

pub(crate) mod address;

pub(crate) mod cartridge;

pub(crate) mod clock;

pub(crate) mod memory;

pub(crate) mod pads;

pub(crate) mod region;

pub(crate) mod sound;

pub(crate) mod z80;

pub(crate) mod m68k;
