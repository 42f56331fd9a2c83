//! Builds projects with `romgen`, and runs them on the `megascope` that is built beside it.

mod art;
mod builds;
mod debugging;
mod editing;
mod engine;
mod games;
mod harness;
mod manual;
mod maps;
mod mistakes;
mod models;
mod saves;
mod sound;
mod speed;
mod steps;
mod text;
