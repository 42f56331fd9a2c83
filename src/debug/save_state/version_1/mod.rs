//! Save states of version 1, which were the derived serialisation of that release's own structs.
//!
//! `frozen` has those structs as they were, and `migration` turns them into version 2's
//! description. Neither names a type of the machine or of the tracker, so neither has to change
//! when those do. A key that version 2 gains later takes its default where it is read.

mod frozen;
mod migration;

pub(super) use migration::migrate;
