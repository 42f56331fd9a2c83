//! A *thing* is a flag that the player earned as new code ran, such as a key that it picked up. The
//! richest situations cannot have two things that exclude each other, nor show what happens without
//! one. So each thing, and the *lack* of each, is carried about on its own.

use super::flags::Kind;
use super::{Archive, Claim, Flag, FrontId, Situation};
use crate::explore::learning::{Change, hash_of};

/// Whatever a routine stores after so many is more of the same, such as coins.
const MOST_THINGS_OF_A_WRITER: usize = 4;

impl Archive {
    /// Those that have been seen to last, and their lacks.
    pub(super) fn things(&self) -> impl Iterator<Item = &Flag> {
        self.flags
            .iter()
            .filter(|it| it.kind == Kind::Thing && it.merit > 0 || it.kind == Kind::Lack)
    }

    /// It is the same for two situations that have the same things.
    pub(super) fn hash_of_things(&self, situation: &Situation) -> u64 {
        let held = self.things().filter(|thing| thing.is_set_in(situation));
        held.fold(0, |all, thing| hash_of((all, thing.front())))
    }

    /// One routine may pick up all kinds of things, so that only the first comes with new code.
    pub(super) fn is_like_a_thing(&self, change: &Change) -> bool {
        let alike = self.things().filter(|it| it.kind == Kind::Thing && it.writer == change.writer);
        (1..MOST_THINGS_OF_A_WRITER).contains(&alike.count())
            && self.flag_before(change.offset, change.from).is_none()
    }

    /// Its front starts with the places that were reached without the thing.
    pub(super) fn add_lack(&mut self, lack: Flag) {
        if self.flag(lack.offset, lack.value).is_some() {
            return;
        }
        let claim_of = |(&key, cell): (_, &super::Cell)| {
            let situation = cell.situation.clone().filter(|it| lack.is_set_in(it))?;
            Some(Claim { key, ..Claim::named(lack.front(), (), situation) })
        };
        let claims: Vec<_> = self.cells_of(FrontId::Nearest).filter_map(claim_of).collect();
        let front = self.fronts.entry(lack.front()).or_default();
        for claim in claims {
            front.add(claim);
        }
        self.flags.push(lack);
    }
}
