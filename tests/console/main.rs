//! The whole console, on small programs that the tests assemble and on our own ROMs.

mod behaviours;
mod light_guns;
mod mode_4;
mod musashi;
mod pictures;
mod program;
mod random_programs;
mod random_video;
mod shortcuts;
mod timing;
mod z80_bus;
