//! A *landmark* is a place at which some code first ran, such as a door or a person to talk to. It
//! may do something else for a player who comes with other things, so some outings go back to it.

use super::{Archive, Choice, Flag, FrontId, HEADINGS, Map};
use crate::explore::learning::{Place, Senses};
use fastrand::Rng;

/// The least tried of so many is taken.
const CANDIDATES: usize = 16;
/// After so many tries, another is a quarter as likely.
const TRIES_THAT_WEAR: f64 = 12.0;
/// In cells. The one on the spot may already be past it, or at rest.
const LONGEST_APPROACH: i32 = 2;
const MOST_ERRANDS: usize = 0x4000;

/// A landmark's neighbourhood, and the things that are brought to it.
type Errand = (Place, u64);

/// How often each errand has been tried.
#[derive(Default)]
pub(super) struct Errands(Map<Errand, u16>);

impl Errands {
    pub fn bytes(&self) -> usize {
        self.0.capacity() * (size_of::<(Errand, u16)>() + 2 * size_of::<usize>())
    }
}

impl Archive {
    /// `None` if all that were drawn have been tried enough.
    pub(super) fn choose_errand(&mut self, rng: &mut Rng, senses: &Senses) -> Option<Choice> {
        let others = [FrontId::Nearest, FrontId::Richest, FrontId::Richest];
        let fronts: Vec<_> = self.things().map(Flag::front).chain(others).collect();
        let tries_of = |errand: &Errand| self.errands.0.get(errand).copied().unwrap_or(0);
        let candidates =
            (0..CANDIDATES).filter_map(|_| self.draw_errand(*rng.choice(&fronts)?, rng, senses));
        let (errand, choice) = candidates.min_by_key(|(errand, _)| tries_of(errand))?;
        let tries = tries_of(&errand);
        if rng.f64() * (1.0 + f64::from(tries) / TRIES_THAT_WEAR).powi(2) > 1.0 {
            return None;
        }
        if self.errands.0.len() == MOST_ERRANDS {
            self.errands.0.clear();
        }
        self.errands.0.insert(errand, tries.saturating_add(1));
        Some(Choice { visits: tries.into(), ..choice })
    }

    fn draw_errand(
        &self,
        front: FrontId,
        rng: &mut Rng,
        senses: &Senses,
    ) -> Option<(Errand, Choice)> {
        let landmark =
            rng.choice(self.fronts.get(&FrontId::Code)?.cells.values())?.situation.as_ref()?;
        let there = landmark.place(senses);
        let (towards, step) = HEADINGS[rng.usize(..HEADINGS.len())];
        let distance = rng.i32(0..=LONGEST_APPROACH);
        let key = front.key_for(there.beside(step.map(|it| -it * distance)));
        let cell = self
            .fronts
            .get(&front)?
            .cells
            .get(&key)
            .filter(|cell| key.is_players && !cell.is_doomed)?;
        let own = cell.situation.clone()?;
        let brought = self.hash_of_things(&own);
        // What was held there may be what it takes, such as Up at a door or no thrust for a landing.
        let held = landmark.trail.last_input()[0];
        let heading = if distance == 0 { held.directions() } else { towards };
        let grip = rng.bool().then(|| held.actions());
        let choice = Choice {
            front,
            key,
            situation: own.clone(),
            own,
            failures: 0,
            visits: 0,
            heading,
            grip,
            is_errand: true,
        };
        (brought != self.hash_of_things(landmark)).then_some(((there.coarse(), brought), choice))
    }
}
