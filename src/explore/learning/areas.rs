//! Finds the bytes that say which room or level the player is in. Rooms share their coordinates, so
//! without those bytes the second room would look like the first.
//!
//! In some squares of the grid, the search takes a *view* of the background. The bytes wanted are the
//! fewest that differ between two views from one square that differ, and are the same for views that
//! are alike. The door by which a room was entered, or a count of lives, passes only the first test.

use super::{Habits, Place, hash_of};
use crate::explore::archive::{Map, Situation};
use crate::inspector::liveness::Scenery;
use std::sync::Arc;

const SQUARES_FOR_A_VIEWPOINT: u64 = 8;
const MOST_VIEWS: usize = 384;
const MOST_TWINS: usize = 3;
const FEWEST_PAIRS: usize = 4;
const MOST_AREA_BYTES: usize = 4;
/// As shares of the screen's cells. Between them lies a room with many things taken, or a twin of it.
const MOST_CHANGE_IN_A_ROOM: f64 = 0.03;
const LEAST_CHANGE_BETWEEN_ROOMS: f64 = 0.05;
const MOST_PAIRS: usize = 2000;
/// Of bytes that do about as well, one that changes only at jumps is preferred, and one in use.
const TIE_BREAK: f64 = 0.02;
/// A byte may split this share of the pairs that are alike, since rooms may be copies.
const MOST_SPLIT_SHARE: f64 = 0.2;

pub(in crate::explore) struct View {
    square: [i32; 2],
    scenery: Scenery,
    situation: Arc<Situation>,
    /// The earlier views that it can be compared with, by number, and whether each is alike.
    likeness: Vec<(u64, bool)>,
}

#[derive(Default)]
pub(in crate::explore) struct Views {
    by_number: Map<u64, View>,
    count: u64,
}

impl Views {
    pub fn is_viewpoint(&self, place: Place) -> bool {
        place.is_players && hash_of(place.square).is_multiple_of(SQUARES_FOR_A_VIEWPOINT)
    }

    /// An outing does the comparing, which takes long, and the search then adds the result.
    pub fn compared(&self, square: [i32; 2], scenery: Scenery, situation: Arc<Situation>) -> View {
        let likeness = self.by_number.iter().filter(|(_, view)| view.square == square).filter_map(
            |(&number, view)| {
                let change = view.scenery.share_that_differs_from(&scenery)?;
                let is_unclear =
                    (MOST_CHANGE_IN_A_ROOM..LEAST_CHANGE_BETWEEN_ROOMS).contains(&change);
                (!is_unclear).then_some((number, change < MOST_CHANGE_IN_A_ROOM))
            },
        );
        View { likeness: likeness.collect(), square, scenery, situation }
    }

    /// The room that the search enters most must not push out all others.
    pub fn add(&mut self, view: View) {
        let is_kept_twin =
            |&&(number, is_alike): &&(u64, bool)| is_alike && self.by_number.contains_key(&number);
        let twins: Vec<_> = view.likeness.iter().filter(is_kept_twin).collect();
        if twins.len() >= MOST_TWINS {
            self.by_number.shift_remove(&twins[self.count as usize % twins.len()].0);
        } else if self.by_number.len() >= MOST_VIEWS {
            self.by_number.shift_remove_index(0);
        }
        self.by_number.insert(self.count, view);
        self.count += 1;
    }

    /// Some of the pairs of views of one scene, by their places in the list.
    fn pairs(&self, are_alike: bool) -> Vec<[usize; 2]> {
        let mut pairs = Vec::new();
        for (own, view) in self.by_number.values().enumerate() {
            let others = view.likeness.iter().filter(|(_, is_alike)| *is_alike == are_alike);
            let kept = others.filter_map(|(number, _)| self.by_number.get_index_of(number));
            let is_of_scene = |&other: &usize| {
                self.by_number[other].situation.reading.scene == view.situation.reading.scene
            };
            pairs.extend(kept.filter(is_of_scene).map(|other| [own, other]));
        }
        let step = pairs.len().div_ceil(MOST_PAIRS).max(1);
        pairs.into_iter().step_by(step).collect()
    }

    /// Those `in_use` stay while they do as well as any, since a change costs the archive places.
    pub fn area_bytes(&self, habits: &Habits, in_use: &[u16]) -> Vec<u16> {
        let (alike, mut unlike) = (self.pairs(true), self.pairs(false));
        if unlike.len() < FEWEST_PAIRS {
            return in_use.into();
        }
        let candidate = |offset| {
            let values =
                self.by_number.values().map(|view| view.situation.packed.work_ram_byte(offset));
            let mut candidate = Candidate { offset, values: values.collect(), error: 0.0 };
            candidate.error = candidate.splits(&alike) as f64 / alike.len().max(1) as f64;
            Some(candidate).filter(|it| it.error <= MOST_SPLIT_SHARE && it.splits(&unlike) > 0)
        };
        let is_steady =
            |&offset: &u16| habits.of(offset).changes > 0 && !habits.is_restless(offset);
        let candidates: Vec<_> = (0..=u16::MAX).filter(is_steady).filter_map(candidate).collect();
        let all_unlike = unlike.len() as f64;
        let mut chosen = Vec::new();
        while chosen.len() < MOST_AREA_BYTES {
            let merit_of = |it: &Candidate| {
                let habit = habits.of(it.offset);
                let near_jumps = f64::from(habit.near_jumps) / f64::from(habit.changes);
                let preference = 1.0
                    + TIE_BREAK * (near_jumps + f64::from(u8::from(in_use.contains(&it.offset))));
                preference * it.splits(&unlike) as f64 / all_unlike - it.error
            };
            let merits = candidates.iter().map(|it| (it, merit_of(it)));
            let best = merits.max_by(|one, other| one.1.total_cmp(&other.1));
            // A background that is animated leaves pairs which any byte splits some of by chance.
            let is_sound = |best: &Candidate| {
                let splits = best.splits(&unlike);
                splits >= FEWEST_PAIRS && 2 * splits >= unlike.len()
            };
            let Some((best, _)) = best.filter(|&(best, merit)| merit > 0.0 && is_sound(best))
            else {
                break;
            };
            unlike.retain(|&[one, other]| best.values[one] == best.values[other]);
            chosen.push(best.offset);
        }
        chosen.sort_unstable();
        chosen
    }
}

struct Candidate {
    offset: u16,
    /// In each view.
    values: Vec<u8>,
    /// The share that it splits of the pairs that are alike.
    error: f64,
}

impl Candidate {
    fn splits(&self, pairs: &[[usize; 2]]) -> usize {
        pairs.iter().filter(|&&[one, other]| self.values[one] != self.values[other]).count()
    }
}
