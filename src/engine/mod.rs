//! A game as its engine sees it: profiles, tables, phases and frame timing.

pub(crate) mod actors;
pub(crate) mod code;
pub(crate) mod compare;
mod game;
pub(crate) mod globals;
pub(crate) mod guess;
pub(crate) mod hardware;
pub(crate) mod inspector;
mod loops;
mod own_code;
pub(crate) mod phases;
mod probes;
pub(crate) mod profile;
pub(crate) mod recorder;
pub(crate) mod stack;
mod state_phases;
pub(crate) mod tables;
pub(crate) mod timeline;

pub(crate) use game::{Game, GameFiles};
pub(crate) use inspector::Inspector;
