//! A game as its engine sees it: profiles, tables, phases and frame timing.

pub(crate) mod profile;
pub(crate) mod tables;
