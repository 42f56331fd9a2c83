//! Finds the player: the actor that moves first, and goes the right way, when a direction is held
//! in a fork.

use super::lab::{Lab, spread};
use super::observation::Observation;
use super::proof::Certainty;
use super::tables::Table;
use super::tables::layout::Row;
use crate::console::ports::Buttons;
use std::collections::{BTreeMap, BTreeSet};

const MOMENTS: usize = 8;
const MOST_ADDED_MOMENTS: usize = 4;
const FRAMES_HELD: usize = 12;
/// Each with the axis along which it should move the player, and which way.
const DIRECTIONS: [(Buttons, usize, f64); 4] = [
    (Buttons::LEFT, 0, -1.0),
    (Buttons::RIGHT, 0, 1.0),
    (Buttons::UP, 1, -1.0),
    (Buttons::DOWN, 1, 1.0),
];
/// For a game that only jumps.
const ACTIONS: [(Buttons, usize, f64); 3] =
    [(Buttons::A, 1, -1.0), (Buttons::B, 1, -1.0), (Buttons::C, 1, -1.0)];

#[derive(Clone, Copy, Debug)]
pub(super) struct Player {
    /// Its place among the tables.
    pub table: usize,
    pub row: Row,
    pub pad: usize,
    /// An observed frame in which it answered.
    pub frame: usize,
    /// At how many moments it answered the pad, and at how many it was tried.
    pub answers: usize,
    pub moments: usize,
    pub certainty: Certainty,
}

/// A live row at the moment of an experiment.
#[derive(Clone, Copy)]
struct Suspect {
    table: usize,
    row: Row,
}

/// For each frame of a run, each suspect's position while it lives.
type Tracks = Vec<Vec<Option<[f64; 2]>>>;

/// What holding one button did to one suspect.
#[derive(Clone, Copy)]
struct Answer {
    /// The first frame in which it was elsewhere.
    delay: usize,
    /// In how many frames it got further from where it would have been.
    moves: usize,
    goes_right_way: bool,
}

#[derive(Clone, Copy, Default)]
struct Score {
    right_way: usize,
    other_ways: usize,
    delay: usize,
    moments: usize,
    last: Option<(usize, Row)>,
}

struct Search<'a> {
    tables: &'a [Table<'a>],
    seen: &'a Observation,
    lab: &'a mut Lab,
}

/// What the button only hit has died, or has stopped where it would have gone on.
fn answer(held: &Tracks, idle: &Tracks, suspect: usize, axis: usize, sign: f64) -> Option<Answer> {
    let track =
        |tracks: &Tracks| tracks.iter().map(|frame| frame[suspect]).collect::<Option<Vec<_>>>();
    let (held, idle) = (track(held)?, track(idle)?);
    let gap = |frame: usize| [0, 1].map(|axis| held[frame][axis] - idle[frame][axis]);
    let delay = (0..FRAMES_HELD).find(|&frame| gap(frame) != [0.0; 2])?;
    let moves = 1 + (delay + 1..FRAMES_HELD).filter(|&frame| gap(frame) != gap(frame - 1)).count();
    let has_stopped = moves > 1 && held[delay] == held[FRAMES_HELD - 1];
    (!has_stopped).then(|| Answer { delay, moves, goes_right_way: gap(delay)[axis] * sign > 0.0 })
}

impl Search<'_> {
    fn tracks(&mut self, frame: usize, buttons: [Buttons; 2], suspects: &[Suspect]) -> Tracks {
        self.lab.go_to(&self.seen.frames[frame]);
        let step = |_| {
            self.lab.run_frame(buttons);
            let position = |suspect: &Suspect| {
                let (table, ram) = (&self.tables[suspect.table], self.lab.ram());
                let coordinates = table.group.coordinates_at(suspect.row.anchor);
                let lives = table.group.things.len() == 1
                    || table.fit.live.iter().all(|test| test.holds(suspect.row, ram));
                lives.then(|| coordinates.map(|it| it.map_or(0.0, |it| it.pixels(ram))))
            };
            suspects.iter().map(position).collect()
        };
        (0..FRAMES_HELD).map(step).collect()
    }

    fn suspects(&self, frame: usize) -> Vec<Suspect> {
        let near = self.seen.around(frame, 2, 4);
        let rows = self.tables.iter().enumerate().flat_map(|(table, it)| {
            let is_drawn = |row: &Row| {
                it.group.thing_at(row.anchor).is_some_and(|it| it.is_shown_in(near.clone()))
            };
            let rows: Vec<_> =
                it.layout.rows(&self.seen.frames[frame].ram).into_iter().filter(is_drawn).collect();
            rows.into_iter().map(move |row| Suspect { table, row })
        });
        rows.collect()
    }

    /// Spread over the play, and a few more for a table that is not on show in those.
    fn moments(&self) -> Vec<usize> {
        let with_suspects =
            self.seen.frames_with_states().map(|frame| (frame, self.suspects(frame)));
        let all: Vec<_> = with_suspects.filter(|(_, suspects)| !suspects.is_empty()).collect();
        let mut chosen = spread(&all, MOMENTS);
        for table in 0..self.tables.len() {
            let shows_table = |(_, suspects): &&(usize, Vec<Suspect>)| {
                suspects.iter().any(|it| it.table == table)
            };
            if chosen.iter().copied().filter(shows_table).count() < 2
                && chosen.len() < MOMENTS + MOST_ADDED_MOMENTS
            {
                chosen.extend(spread(all.iter().filter(shows_table), 3).into_iter().take(2));
            }
        }
        chosen.into_iter().map(|(frame, _)| *frame).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// By table and anchor.
    fn scores(
        &mut self,
        moments: &[usize],
        pad: usize,
        buttons: &[(Buttons, usize, f64)],
    ) -> BTreeMap<(usize, u16), Score> {
        let mut scores = BTreeMap::<_, Score>::new();
        for &frame in moments {
            let suspects = self.suspects(frame);
            let idle = self.tracks(frame, [Buttons::NONE; 2], &suspects);
            for &(button, axis, sign) in buttons {
                let held = self.tracks(
                    frame,
                    [0, 1].map(|it| if it == pad { button } else { Buttons::NONE }),
                    &suspects,
                );
                let answers: Vec<_> =
                    (0..suspects.len()).map(|it| answer(&held, &idle, it, axis, sign)).collect();
                let first = answers.iter().flatten().map(|answer| answer.delay).min().unwrap_or(0);
                let is_alone =
                    answers.iter().flatten().filter(|answer| answer.delay <= first + 1).count()
                        == 1;
                for (suspect, answer) in suspects.iter().zip(answers) {
                    let is_telling =
                        |it: &Answer| it.delay <= first + 1 && (it.goes_right_way || is_alone);
                    let Some(answer) = answer.filter(is_telling) else { continue };
                    let score = scores.entry((suspect.table, suspect.row.anchor)).or_default();
                    *if answer.goes_right_way {
                        &mut score.right_way
                    } else {
                        &mut score.other_ways
                    } += answer.moves;
                    score.delay += answer.delay - first;
                    score.moments += usize::from(score.last.is_none_or(|(last, _)| last != frame));
                    score.last = Some((frame, suspect.row));
                }
            }
        }
        scores
    }

    /// What the player carries moves with it, but is a copy, or follows a frame later, or is smaller.
    fn best(
        &mut self,
        moments: &[usize],
        pad: usize,
        buttons: &[(Buttons, usize, f64)],
    ) -> Option<Player> {
        let mut scores = self.scores(moments, pad, buttons);
        let merit = |score: &Score| 3 * score.right_way + score.other_ways;
        let highest = scores.values().map(merit).max()?;
        scores.retain(|_, score| 10 * merit(score) >= 8 * highest);
        let rank = |&(&(table, anchor), score): &(&(usize, u16), &Score)| {
            let group = &self.tables[table].group;
            let own_cells = group.cells_at(anchor).filter(|&cell| self.seen.is_state(cell)).count();
            let sprites = group.thing_at(anchor).map_or(0, |thing| thing.appearances.len());
            (own_cells, std::cmp::Reverse(score.delay), merit(score), sprites)
        };
        let (&(table, _), score) = scores.iter().max_by_key(rank)?;
        let (frame, row) = score.last?;
        let certainty = match (scores.len(), score.moments, score.right_way) {
            (1, 2.., 4..) => Certainty::Proved,
            (_, 2.., 1..) | (1, _, 4..) => Certainty::Likely,
            _ => Certainty::Guess,
        };
        Some(Player {
            table,
            row,
            pad,
            frame,
            answers: score.moments,
            moments: moments.len(),
            certainty,
        })
    }
}

/// The first pad's, and then the second's if that is another.
pub(super) fn find(tables: &[Table], seen: &Observation, lab: &mut Lab) -> Vec<Player> {
    let mut search = Search { tables, seen, lab };
    let moments = search.moments();
    let mut first = search.best(&moments, 0, &DIRECTIONS);
    if first.is_none_or(|it| it.certainty == Certainty::Guess) {
        let by_actions = search.best(&moments, 0, &ACTIONS);
        first =
            by_actions.filter(|it| first.is_none() || it.certainty > Certainty::Guess).or(first);
    }
    let Some(first) = first else { return Vec::new() };
    let second = search.best(&[first.frame], 1, &DIRECTIONS);
    let is_another =
        |it: &Player| it.row.anchor != first.row.anchor && it.certainty > Certainty::Guess;
    [Some(first), second.filter(is_another)].into_iter().flatten().collect()
}
