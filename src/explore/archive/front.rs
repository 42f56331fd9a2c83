//! One way of telling situations apart, with the best situation of each kind so far.

use super::openings::Opening;
use super::{Claim, HEADINGS, Map, Situation};
use crate::explore::learning::Place;
use std::sync::Arc;

/// A situation from which so many outings in a row gained nothing may be doomed, as in mid-fall.
const FAILURES_OF_A_STALE_CELL: u16 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::explore) enum FrontId {
    /// Each place, by the shortest way. It keeps the search broad and its recordings short.
    Nearest,
    /// Each place, with the most flags. So a key that is found is carried everywhere.
    Richest,
    /// Each place of a coarser grid, while the byte at this offset has this value.
    Flag(u16, u8),
    /// The same on the usual grid, for a flag that is likely to be a thing that the player has.
    Thing(u16, u8),
    /// Each place, with the greatest value of one of the user's expressions.
    Maximised(usize),

    /// The first sight of some code or of a scene.
    Code,
    /// The first sight of each value of a byte that has many, such as a timer's or a score's.
    Counts,
    /// Each kind of tile that the game has looked up, with the most flags.
    Tiles,
    /// Each instruction that stores at more than one address, with the furthest in each direction.
    Reach,
    /// Each value of the user's expressions.
    Named,
    /// Each length of time for which the player has lasted in an area.
    Lasting,
    /// The greatest use of the stack, the heap and the like.
    Peaks,
}

impl FrontId {
    pub fn is_by_place(self) -> bool {
        matches!(self, Self::Nearest | Self::Richest | Self::Maximised(_)) || self.is_of_flag()
    }

    pub fn is_of_flag(self) -> bool {
        matches!(self, Self::Flag(..) | Self::Thing(..))
    }

    /// The side of its squares, in those of the usual grid.
    pub fn scale(self) -> i32 {
        if matches!(self, Self::Flag(..)) { 2 } else { 1 }
    }

    /// The square of the usual grid at the corner of one of its keys.
    pub fn first_square_of(self, key: Place) -> Place {
        Place { square: key.square.map(|it| it.wrapping_mul(self.scale())), ..key }
    }

    pub fn key_for(self, place: Place) -> Place {
        if matches!(self, Self::Flag(..)) { place.coarse() } else { place }
    }
}

/// How a situation compares with the one that a cell has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::explore) enum Standing {
    New,
    Better,
    /// It is as good, and is reached sooner or takes over from a stale one.
    Fresher,
    Worse,
}

impl Standing {
    pub fn is_gain(self) -> bool {
        matches!(self, Self::New | Self::Better)
    }
}

pub(in crate::explore) struct Cell {
    /// `None` once it has been given up to save memory.
    pub situation: Option<Arc<Situation>>,
    pub merit: i64,
    /// The length of its situation's trail, and of the shortest with that merit.
    frames: u32,
    fewest_frames: u32,
    /// How often outings have passed through it or been sent from it. The edge of what is known has few.
    pub visits: u32,
    pub failures: u16,
    /// How many gains its front had had when it was won.
    pub won_after: u64,
    /// The player seems to lose control there, whatever is pressed.
    pub is_doomed: bool,
    /// These three are by heading. `None` is for a cell whose surroundings have changed.
    pub openings: Option<[Opening; 4]>,
    pub tries: [u8; 4],
    /// The ways in which the player has been seen to leave it.
    pub exits: [bool; 4],
}

#[derive(Default)]
pub(in crate::explore) struct Front {
    pub cells: Map<Place, Cell>,
    /// By the outings that were sent from it: in all, and since one last gained something.
    pub frames_spent: u64,
    pub barren_frames: u64,
    /// What `frames_spent` was when it last got a new cell.
    grown_at: u64,
    pub gains: u64,
}

impl Front {
    pub fn frames_since_growth(&self) -> u64 {
        self.frames_spent - self.grown_at
    }

    pub fn standing(&self, key: Place, merit: i64, frames: u64) -> Standing {
        let Some(cell) = self.cells.get(&key) else { return Standing::New };
        let is_sooner = frames + frames / 8 + 8 < cell.frames.into();
        let is_not_much_later =
            frames < u64::from(cell.fewest_frames + cell.fewest_frames / 4) + 300;
        let takes_over =
            cell.is_doomed || cell.failures >= FAILURES_OF_A_STALE_CELL && is_not_much_later;
        if merit > cell.merit {
            Standing::Better
        } else if merit == cell.merit && (is_sooner || takes_over) {
            Standing::Fresher
        } else {
            Standing::Worse
        }
    }

    pub fn add(&mut self, Claim { front, key, merit, situation, is_doomed }: Claim) -> Standing {
        let standing = self.standing(key, merit, situation.trail.frames());
        let frames = situation.trail.frames() as u32;
        let (visits, fewest_frames) = match (standing, self.cells.get(&key)) {
            (Standing::Worse, _) => return standing,
            (Standing::Fresher, _) if is_doomed => return Standing::Worse,
            (Standing::Fresher, Some(old)) if old.is_doomed => (old.visits / 4, frames),
            (Standing::Fresher, Some(old)) => (old.visits, old.fewest_frames.min(frames)),
            // A common tile is no rarer for being met with more flags.
            (_, Some(old)) if front == FrontId::Tiles => (old.visits - old.visits / 8, frames),
            _ => (0, frames),
        };
        let situation = Some(situation);
        let old = self.cells.get(&key);
        let equal = old.filter(|_| !standing.is_gain());
        self.gains += u64::from(standing.is_gain());
        let won_after = equal.map_or(self.gains, |old| old.won_after);
        let exits = old.map_or([false; 4], |old| old.exits);
        // Another situation may get past what stopped the last.
        let tries = equal.map_or([0; 4], |old| old.tries.map(|it| it - it / 4));
        let cell = Cell {
            situation,
            merit,
            frames,
            fewest_frames,
            visits,
            failures: 0,
            won_after,
            is_doomed,
            openings: None,
            tries,
            exits,
        };
        if self.cells.insert(key, cell).is_none() {
            self.grown_at = self.frames_spent;
        }
        for (_, step) in HEADINGS {
            self.cells.get_mut(&key.beside(step)).into_iter().for_each(|it| it.openings = None);
        }
        standing
    }

    /// Of two cells that now have one key, the better stays.
    pub fn put_back(&mut self, key: Place, cell: Cell) {
        let rank = |cell: &Cell| (cell.merit, std::cmp::Reverse(cell.frames));
        if self.cells.get(&key).is_none_or(|old| rank(old) < rank(&cell)) {
            self.cells.insert(key, Cell { openings: None, ..cell });
        }
    }
}
