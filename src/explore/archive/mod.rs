//! The situations that the search can go back to.
//!
//! One key for all that may matter would make every moment new. So there are several *fronts*, and
//! each tells situations apart in one simple way and keeps the best of each kind. A situation may
//! serve many fronts at once, and lives as long as one of them keeps it.

mod choosing;
mod flags;
mod front;
mod landmarks;
mod memory;
mod odds;
mod openings;
mod things;

pub(super) use choosing::{Choice, draw};
pub(super) use flags::{Event, Flag, FlagUse};
pub(super) use front::{Cell, Front, FrontId, Standing};
pub(super) use odds::Odds;
pub(super) use openings::HEADINGS;

use super::learning::{Place, Reading, Senses};
use super::trail::Trail;
use crate::debug::check::Rule;
use crate::debug::pages::Ledger;
use crate::debug::trial::Packed;
use indexmap::IndexMap;
use std::hash::Hash;
use std::sync::Arc;

pub(super) type Map<K, V> = IndexMap<K, V, foldhash::fast::FixedState>;

/// A frame's end, with the way to it.
pub(super) struct Situation {
    pub trail: Trail,
    pub packed: Packed,
    pub reading: Reading,
    /// The player has just been moving.
    pub is_in_control: bool,
    /// For how many frames it has moved about since its position last jumped.
    pub frames_lasted: u32,
    /// Those of `check` that were broken on the way.
    pub rules_broken: Vec<Rule>,
}

impl Situation {
    pub fn place(&self, senses: &Senses) -> Place {
        senses.place_of(&self.reading, |offset| self.packed.work_ram_byte(offset))
    }
}

/// An outing's offer of a situation for a cell.
pub(super) struct Claim {
    pub front: FrontId,
    pub key: Place,
    pub merit: i64,
    pub situation: Arc<Situation>,
    /// The player lost control just after.
    pub is_doomed: bool,
}

impl Claim {
    /// For a front that goes by no place and no merit.
    pub fn named(front: FrontId, name: impl Hash, situation: Arc<Situation>) -> Self {
        Self { front, key: Place::named(name), merit: 0, situation, is_doomed: false }
    }
}

pub(super) struct Archive {
    pub root: Arc<Situation>,
    pub fronts: Map<FrontId, Front>,
    /// The values of bytes that have a front of their own.
    pub flags: Vec<Flag>,
    pub ledger: Ledger,
    errands: landmarks::Errands,
}

impl Archive {
    pub fn new(root: Arc<Situation>, ledger: Ledger) -> Self {
        let mut archive = Self {
            root: root.clone(),
            fronts: Map::default(),
            flags: Vec::new(),
            ledger,
            errands: landmarks::Errands::default(),
        };
        archive.add(Claim::named(FrontId::Code, "start", root));
        archive
    }

    pub fn standing(&self, front: FrontId, key: Place, merit: i64, frames: u64) -> Standing {
        self.fronts.get(&front).map_or(Standing::New, |front| front.standing(key, merit, frames))
    }

    pub fn add(&mut self, claim: Claim) -> Standing {
        let is_retired = claim.front.is_of_flag() && !self.fronts.contains_key(&claim.front);
        if is_retired {
            return Standing::Worse;
        }
        self.fronts.entry(claim.front).or_default().add(claim)
    }

    pub fn has_cell(&self, front: FrontId, key: Place) -> bool {
        self.fronts.get(&front).is_some_and(|front| front.cells.contains_key(&key))
    }

    pub fn note_visit(&mut self, front: FrontId, key: Place) {
        if let Some(cell) = self.fronts.get_mut(&front).and_then(|it| it.cells.get_mut(&key)) {
            cell.visits = cell.visits.saturating_add(1);
        }
    }

    pub fn cells_of(&self, front: FrontId) -> impl Iterator<Item = (&Place, &Cell)> {
        self.fronts.get(&front).into_iter().flat_map(|front| &front.cells)
    }

    /// After the senses have changed, puts each situation where it now belongs.
    pub fn sort_again(&mut self, senses: &Senses) {
        for (id, front) in self.fronts.iter_mut().filter(|(id, _)| id.is_by_place()) {
            for (_, cell) in std::mem::take(&mut front.cells) {
                if let Some(key) = cell.situation.as_ref().map(|it| id.key_for(it.place(senses))) {
                    front.put_back(key, cell);
                }
            }
        }
    }
}
