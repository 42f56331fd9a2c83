//! A game as its engine sees it: profiles, tables, phases and frame timing.

pub(crate) mod actors;
pub(crate) mod compare;
mod frame_view;
mod game;
pub(crate) mod guess;
pub(crate) mod loops;
mod own_code;
pub(crate) mod phase_builder;
pub(crate) mod phases;
pub(crate) mod probes;
pub(crate) mod profile;
mod sources;
pub(crate) mod stack;
mod state_phases;
pub(crate) mod tables;
pub(crate) mod timeline;

pub(crate) use game::{Game, GameFiles};
