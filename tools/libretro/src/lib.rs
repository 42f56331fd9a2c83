//! Megascope as a libretro core. `entry` has the C functions and all `unsafe` code, and the rest is
//! plain Rust on the library's public interface.

mod abi;
mod entry;
mod game;
mod input;
mod mirror;
mod settings;
