//! The whole console, on small programs that the tests assemble and on our own ROMs.

mod behaviours;
mod musashi;
mod pictures;
mod program;
mod random_programs;
mod shortcuts;
