//! Where the next outing starts: first a front, and then a cell of it that few outings have seen.

use super::{Archive, Cell, Front, FrontId, HEADINGS, Situation};
use crate::console::pads::Buttons;
use crate::explore::learning::{Place, hash_of};
use fastrand::Rng;
use std::collections::BTreeMap;
use std::sync::Arc;

/// How the search's time is shared while every front is gaining. The flags have one share together.
fn share_of(front: FrontId) -> f64 {
    match front {
        FrontId::Richest => 60.0,
        FrontId::Flag(..) => 20.0,
        FrontId::Maximised(_) => 60.0,
        FrontId::Nearest => 45.0,

        FrontId::Named => 15.0,
        FrontId::Code => 12.0,
        FrontId::Counts => 3.0,
        FrontId::Lasting => 3.0,
        FrontId::Peaks => 2.0,
    }
}

const LONGEST_RUN_UP: u8 = 3;
/// A shard leaves most of the other shards' flags to them.
const WEIGHT_OF_ANOTHER_SHARDS_FLAG: f64 = 0.2;

pub(in crate::explore) struct Choice {
    pub front: FrontId,
    pub key: Place,
    /// The cell's, and the one to start from, which may lie a little way back.
    own: Arc<Situation>,
    pub situation: Arc<Situation>,
    pub failures: u16,
    pub visits: u32,
    /// Towards a square beside it that its front has yet to win.
    pub heading: Buttons,
}

fn draw<T>(rng: &mut Rng, weighted: impl Iterator<Item = (T, f64)> + Clone) -> Option<T> {
    let mut left = rng.f64() * weighted.clone().map(|(_, weight)| weight).sum::<f64>();
    let mut candidates = weighted.filter(|&(_, weight)| weight > 0.0);
    let found = candidates.find(|(_, weight)| {
        left -= weight;
        left <= 0.0
    });
    found.map(|(item, _)| item)
}

fn weight_of(key: &Place, cell: &Cell) -> f64 {
    let scale = match (&cell.situation, key.is_players) {
        (None, _) => 0.0,
        _ if cell.is_doomed => 0.03,
        (_, false) => 0.2,
        (_, true) => 1.0,
    };
    scale * (own_promise(cell) + cell.promises().iter().sum::<f64>())
}

/// Apart from the squares beside it.
fn own_promise(cell: &Cell) -> f64 {
    let seen = 1.0 + f64::from(cell.visits) / 2.0;
    0.04 / (seen * seen)
}

impl Front {
    /// From 0 to 1. It falls while the front gains nothing, and slowly with all that it has had.
    pub(super) fn freshness(&self) -> f64 {
        1.0 / (1.0 + self.barren_frames as f64 / 400.0)
            / (1.0 + self.frames_spent as f64 / 30_000.0)
    }

    fn draw_cell(&self, rng: &mut Rng, is_wanted: impl Fn(&Place, &Cell) -> bool) -> Option<usize> {
        // The cells are in the order of their finding, and the latest lie nearest to what is still unknown.
        let recency =
            |number: usize| 0.03 + 1.0 / (1.0 + (self.cells.len() - number) as f64 / 12.0);
        let wanted = self.cells.iter().enumerate().filter(|(_, (key, cell))| is_wanted(key, cell));
        let weights: Vec<_> = wanted
            .map(|(number, (key, cell))| (number, weight_of(key, cell) * recency(number)))
            .collect();
        draw(rng, weights.into_iter())
    }

    /// A situation a few squares from a cell, and the way towards it. What stops the player may be
    /// decided before it gets there: the timing of a hazard, or the speed for a jump.
    fn run_up_to(&self, key: Place, rng: &mut Rng) -> Option<(Arc<Situation>, Buttons)> {
        let merit = self.cells.get(&key)?.merit;
        let is_fit =
            |key: &Place| self.cells.get(key).is_some_and(|it| it.merit >= merit && !it.is_doomed);
        let mut way = vec![(key, Buttons::NONE)];
        for _ in 0..rng.u8(1..=LONGEST_RUN_UP) {
            let (here, _) = way[way.len() - 1];
            let before = HEADINGS.map(|(heading, step)| (here.beside(step.map(|it| -it)), heading));
            let is_new =
                |(key, _): &(Place, _)| is_fit(key) && way.iter().all(|(seen, _)| seen != key);
            let next = rng.choice(before.into_iter().filter(is_new).collect::<Vec<_>>());
            way.extend(next);
        }
        let &(start, heading) = way[1..].last()?;
        Some((self.cells[&start].situation.clone()?, heading))
    }

    /// The greatest merits come first, until their cells are worn. A level that starts with nothing
    /// must not be starved by the one before, so some draws keep to one area.
    fn draw_by_merit(&self, rng: &mut Rng) -> Option<usize> {
        let any_cell =
            (rng.u8(..3) == 0).then(|| self.draw_cell(rng, |key, _| key.is_players)).flatten();
        let area =
            any_cell.and_then(|number| self.cells.get_index(number)).map(|(key, _)| key.area);
        let is_there = |key: &Place| area.is_none_or(|area| area == key.area);
        let mut best_weights = BTreeMap::<i64, f64>::new();
        for (key, cell) in self.cells.iter().filter(|(key, _)| is_there(key)) {
            let best = best_weights.entry(cell.merit).or_default();
            *best = best.max(weight_of(key, cell));
        }
        let ranked = best_weights
            .iter()
            .rev()
            .zip(1..)
            .map(|((&merit, best), rank)| (merit, best.sqrt() / f64::from(rank).powi(2)));
        let merit = draw(rng, ranked);
        self.draw_cell(rng, |key, cell| Some(cell.merit) == merit && is_there(key))
    }
}

impl Archive {
    /// The odds of each front, which hold for one round.
    pub fn odds(&self, (shard, shards): (usize, usize)) -> Vec<(FrontId, f64)> {
        let of_flag = |(id, weight): (FrontId, f64)| {
            let is_own = hash_of(id) as usize % shards == shard - 1;
            (
                id,
                weight
                    * self.fronts[&id].freshness()
                    * if is_own { 1.0 } else { WEIGHT_OF_ANOTHER_SHARDS_FLAG },
            )
        };
        let mut odds: Vec<_> = self.flag_weights().map(of_flag).collect();
        let total: f64 = odds.iter().map(|(_, weight)| weight).sum();
        let best_freshness =
            odds.iter().map(|(id, _)| self.fronts[id].freshness()).fold(0.0, f64::max);
        odds.iter_mut()
            .for_each(|(id, weight)| *weight *= share_of(*id) * best_freshness.sqrt() / total);
        let others = self.fronts.iter().filter(|(id, _)| !matches!(id, FrontId::Flag(..)));
        let gaining = |id: FrontId, front: &Front| {
            let floor =
                if matches!(id, FrontId::Richest | FrontId::Maximised(_)) { 0.5 } else { 0.15 };
            floor + (1.0 - floor) / (1.0 + front.barren_frames as f64 / 1500.0)
        };
        odds.extend(others.map(|(&id, front)| (id, share_of(id) * gaining(id, front))));
        odds
    }

    pub fn choose(&mut self, rng: &mut Rng, odds: &[(FrontId, f64)]) -> Option<Choice> {
        let id = draw(rng, odds.iter().copied())?;
        if id.is_by_place() {
            self.refresh_openings(id);
        }
        let front = self.fronts.get_mut(&id)?;
        let number = match id {
            FrontId::Richest | FrontId::Maximised(_) => front.draw_by_merit(rng),

            _ => front.draw_cell(rng, |_, _| true),
        };
        let (&key, cell) = front.cells.get_index_mut(number?)?;
        let ways =
            cell.promises().into_iter().enumerate().map(|(way, promise)| (Some(way), promise));
        let way = draw(rng, ways.chain([(None, own_promise(cell))]))?;
        way.into_iter().for_each(|way| cell.tries[way] = cell.tries[way].saturating_add(1));
        cell.visits = cell.visits.saturating_add(1);
        let heading = way.map_or(Buttons::NONE, |way| HEADINGS[way].0);
        let (failures, visits) = (cell.failures, cell.visits);
        let own = cell.situation.clone()?;
        let backs_up = failures > 0 && rng.bool();
        let run_up = backs_up.then(|| front.run_up_to(key, rng)).flatten();
        let (situation, heading) = run_up.unwrap_or((own.clone(), heading));
        Some(Choice { front: id, key, own, situation, failures, visits, heading })
    }

    pub fn note_outcome(
        &mut self,
        choice: &Choice,
        frames: u64,
        has_gained: bool,
        was_stuck: bool,
    ) {
        let Some(front) = self.fronts.get_mut(&choice.front) else { return };
        front.frames_spent += frames;
        front.barren_frames = if has_gained { 0 } else { front.barren_frames + frames };
        let is_same = |cell: &&mut Cell| {
            cell.situation.as_ref().is_some_and(|it| Arc::ptr_eq(it, &choice.own))
        };
        if let Some(cell) = front.cells.get_mut(&choice.key).filter(is_same) {
            if choice.front.is_by_place() && Arc::ptr_eq(&choice.own, &choice.situation) {
                cell.is_doomed = was_stuck && (cell.is_doomed || cell.failures >= 2);
            }
            cell.failures = if has_gained { 0 } else { cell.failures.saturating_add(1) };
        }
    }
}
