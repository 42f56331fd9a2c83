//! Where the next outing starts: first a front, and then a cell of it that few outings have seen.

use super::{Archive, Cell, Front, FrontId, HEADINGS, Odds, Situation};
use crate::console::ports::Buttons;
use crate::explore::learning::{Place, Senses};
use fastrand::Rng;
use std::collections::BTreeMap;
use std::sync::Arc;

const LONGEST_RUN_UP: u8 = 3;
const SHARE_FOR_ERRANDS: f64 = 0.1;
/// The places that the greatest merit has not reached may have much to do in them too.
const SHARE_FOR_ANY_MERIT: f64 = 0.25;
/// The weight of an old cell beside the newest.
const LEAST_RECENCY: f64 = 0.015;

const CELLS_THAT_ARE_RECENT: f64 = 12.0;

pub(in crate::explore) struct Choice {
    pub front: FrontId,
    pub key: Place,
    /// The cell's, and the one to start from, which may lie a little way back.
    pub(super) own: Arc<Situation>,
    pub situation: Arc<Situation>,
    pub failures: u16,
    pub visits: u32,
    /// Towards a square beside it that its front has yet to win.
    pub heading: Buttons,
    /// Those of A, B and C to use at first, if it matters.
    pub grip: Option<Buttons>,
    /// Its luck says nothing of the front or the cell that it starts from.
    pub(super) is_errand: bool,
}

pub(in crate::explore) fn draw<T>(
    rng: &mut Rng,
    weighted: impl Iterator<Item = (T, f64)> + Clone,
) -> Option<T> {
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
    /// The cells that were won last lie nearest to what is still to win.
    fn recency_of(&self, cell: &Cell) -> f64 {
        LEAST_RECENCY + 1.0 / (1.0 + (self.gains - cell.won_after) as f64 / CELLS_THAT_ARE_RECENT)
    }

    fn draw_cell(&self, rng: &mut Rng, is_wanted: impl Fn(&Place, &Cell) -> bool) -> Option<usize> {
        self.draw_with(
            rng,
            |key, cell| if is_wanted(key, cell) { self.recency_of(cell) } else { 0.0 },
        )
    }

    fn draw_with(&self, rng: &mut Rng, bias: impl Fn(&Place, &Cell) -> f64) -> Option<usize> {
        let weights = self.cells.iter().map(|(key, cell)| weight_of(key, cell) * bias(key, cell));
        draw(rng, weights.enumerate().collect::<Vec<_>>().into_iter())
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
    pub fn choose(&mut self, rng: &mut Rng, odds: &Odds, senses: &Senses) -> Option<Choice> {
        let errand = (rng.f64() < SHARE_FOR_ERRANDS).then(|| self.choose_errand(rng, senses));
        errand.flatten().or_else(|| self.choose_cell(rng, odds))
    }

    fn choose_cell(&mut self, rng: &mut Rng, odds: &Odds) -> Option<Choice> {
        let id = draw(rng, odds.iter().copied())?;
        if id.is_by_place() {
            self.refresh_openings(id);
        }
        let front = self.fronts.get_mut(&id)?;
        let number = match id {
            FrontId::Richest if rng.f64() < SHARE_FOR_ANY_MERIT => front.draw_with(rng, |_, _| 1.0),
            FrontId::Richest | FrontId::Maximised(_) => front.draw_by_merit(rng),
            FrontId::Tiles => front.draw_with(rng, |_, _| 1.0),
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
        Some(Choice {
            front: id,
            key,
            own,
            situation,
            failures,
            visits,
            heading,
            grip: None,
            is_errand: false,
        })
    }

    pub fn note_outcome(
        &mut self,
        choice: &Choice,
        frames: u64,
        has_gained: bool,
        was_stuck: bool,
    ) {
        let Some(front) = self.fronts.get_mut(&choice.front).filter(|_| !choice.is_errand) else {
            return;
        };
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
