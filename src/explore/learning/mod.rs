//! What the search learns of a game as it plays: where the player is, how far a step takes it, and
//! which bytes of RAM are worth heeding.

mod areas;
mod carries;
mod grips;
mod habits;
mod senses;
mod study;
mod terrain;
mod value_set;

pub(super) use areas::{View, Views};
pub(super) use carries::{Carries, Wrap};
pub(super) use grips::Grips;
pub(super) use habits::{BYTES_OF_A_VARIABLE, Change, Habits, MOST_VALUES_OF_A_FLAG};
pub(super) use senses::{Place, Position, Reading, Senses, Strides, hash_of};
pub(super) use study::{FEWEST_FRAMES_FOR_A_STUDY, study};
pub(super) use terrain::Terrain;
