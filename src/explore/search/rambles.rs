//! A *ramble* is one long play that never goes back. Short outings seldom get far in time, and in a
//! shooter or a puzzle it is time that brings the next wave or the next speed.

use crate::explore::archive::Situation;
use fastrand::Rng;
use std::sync::Arc;

/// A ramble goes on for so long in each round that it joins.
pub(super) const FRAMES_OF_A_STRETCH: u32 = 600;
/// Two minutes.
const FRAMES_OF_A_RANDOM_PLAY: u32 = 7200;
const SHORTEST_PATIENCE: u32 = 1200;
/// The frames that rambles get for each of the outings', while they find new code.
const MOST_SHARE: f64 = 1.5;
/// After so many frames of rambling with no new code, they get a quarter of that.
const BARREN_FRAMES: f64 = 12_000.0;

pub(super) struct Ramble {
    pub at: Arc<Situation>,
    /// It ends after so many frames with no new code.
    patience: u32,
    barren_frames: u32,
}

impl Ramble {
    pub fn from(at: Arc<Situation>, rng: &mut Rng) -> Self {
        Self { at, patience: rng.u32(SHORTEST_PATIENCE..FRAMES_OF_A_RANDOM_PLAY), barren_frames: 0 }
    }
}

#[derive(Default)]
pub(super) struct Rambles {
    resting: Vec<Ramble>,
    barren_frames: u64,
    /// The frames that they are owed.
    credit: f64,
}

impl Rambles {
    /// How long a play may get. Each bug in it must be proved by a replay from the start.
    pub fn longest(budget: u64, is_random: bool) -> u64 {
        let usual = u64::from(FRAMES_OF_A_RANDOM_PLAY);
        if is_random { usual } else { usual + budget / 40 }
    }

    pub fn note_outing(&mut self, frames: u64) {
        self.credit +=
            frames as f64 * MOST_SHARE / (1.0 + self.barren_frames as f64 / BARREN_FRAMES).powi(2);
    }

    /// How many are to go on in the next round.
    pub fn take_due(&mut self, most: usize) -> usize {
        let stretch = f64::from(FRAMES_OF_A_STRETCH);
        let due = ((self.credit / stretch) as usize).min(most);
        self.credit = (self.credit - due as f64 * stretch).min(stretch);
        due
    }

    pub fn next(&mut self) -> Option<Ramble> {
        self.resting.pop()
    }

    /// `end` is `None` if the play cannot go on.
    pub fn note_stretch(
        &mut self,
        ramble: Ramble,
        end: Option<Arc<Situation>>,
        is_fruitful: bool,
        is_random: bool,
    ) {
        let barren_frames =
            if is_fruitful { 0 } else { ramble.barren_frames + FRAMES_OF_A_STRETCH };
        self.barren_frames =
            if is_fruitful { 0 } else { self.barren_frames + u64::from(FRAMES_OF_A_STRETCH) };
        let end = end.filter(|_| is_random || barren_frames < ramble.patience);
        if let Some(at) = end {
            self.resting.push(Ramble { at, barren_frames, ..ramble });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stretches_for(rambles: &mut Rambles, frames_of_outings: u64) -> usize {
        rambles.note_outing(frames_of_outings);
        rambles.take_due(usize::MAX)
    }

    #[test]
    fn rambles_that_find_nothing_leave_the_time_to_the_outings() {
        let fresh = stretches_for(&mut Rambles::default(), 60_000);
        let barren =
            stretches_for(&mut Rambles { barren_frames: 60_000, ..Rambles::default() }, 60_000);
        assert!(fresh >= 100 && (1..fresh / 10).contains(&barren), "{fresh} and {barren}");
    }
}
