//! Builds projects with `romgen`, and runs them on the `megascope` that is built beside it.

mod builds;
mod debugging;
mod engine;
mod games;
mod harness;
mod manual;
mod mistakes;
mod models;
mod sound;
mod steps;
