//! Offers the present to each front that has nothing as good.

use super::{FirstRun, Outing};
use crate::console::address::Address;

use crate::explore::archive::{Claim, FrontId, HEADINGS, Map, Situation, Standing};
use crate::explore::learning::{Place, Senses};
use std::sync::Arc;

/// New code comes in bursts, and one situation does for the frames of a burst.
const FRAMES_BETWEEN_FIRST_RUNS: u32 = 8;
const FRAMES_BETWEEN_NAMED_VALUES: u32 = 4;
const MOST_NAMED_VALUES: usize = 4096;
const FRAMES_OF_A_SPELL: u32 = 128;
const FRAMES_TO_DRAW_A_ROOM: u32 = 4;
const MOST_SPELLS: u32 = 100;
/// A merit is a whole number.
const STEPS_IN_A_UNIT: f64 = 16.0;

pub(super) struct Claiming {
    /// How much of the trial's code has been compared with the search's.
    code_seen: usize,
    /// New to the search, and in no `FirstRun` yet.
    new_code: Vec<Address>,
    last_first_run: Option<u32>,
    pub last_new_code: Option<u32>,
    /// The last that the player moved into.
    place: Option<Place>,

    scene: Option<Arc<str>>,

    /// The best that this outing has offered for each cell.
    offered: Map<(FrontId, Place), i64>,
}

impl Claiming {
    pub fn new(code_seen: usize) -> Self {
        Self {
            code_seen,
            new_code: Vec::new(),
            last_first_run: None,
            last_new_code: None,
            place: None,

            scene: None,

            offered: Map::default(),
        }
    }
}

impl Outing<'_> {
    fn gather_new_code(&mut self) {
        let (claiming, code) = (&mut self.claiming, self.worker.trial.code.all());
        let before = claiming.new_code.len();
        claiming
            .new_code
            .extend(code[claiming.code_seen..].iter().filter(|&&pc| !self.known.code.contains(pc)));
        claiming.code_seen = code.len();
        if claiming.new_code.len() > before {
            (claiming.last_new_code, self.last_gain) = (Some(self.frame), self.frame);
        }
    }

    pub(super) fn claim_new_code(&mut self) {
        self.gather_new_code();
        if self
            .claiming
            .last_first_run
            .is_none_or(|last| self.frame - last >= FRAMES_BETWEEN_FIRST_RUNS)
        {
            self.flush_new_code();
        }
    }

    pub(super) fn flush_new_code(&mut self) {
        if !self.claiming.new_code.is_empty() {
            let situation = self.situation();
            self.note_first_run(Some(situation));
        }
    }

    pub(super) fn note_first_run(&mut self, situation: Option<Arc<Situation>>) {
        self.gather_new_code();
        self.claiming.last_first_run = Some(self.frame);
        let code = std::mem::take(&mut self.claiming.new_code);
        self.haul.first_runs.push(FirstRun { code, situation });
    }

    /// Only the main fronts and the outing's own take a situation that is merely fresher, or prolong
    /// the outing. Each of the hundreds of flags would else cost a snapshot at every step.
    pub(super) fn offer(&mut self, front: FrontId, key: Place, merit: i64) {
        let earlier = self.claiming.offered.get(&(front, key)).copied();
        if earlier.is_some_and(|earlier| earlier >= merit) {
            return;
        }
        self.claiming.offered.insert((front, key), merit);
        let is_main = front == self.front
            || matches!(
                front,
                FrontId::Nearest | FrontId::Richest | FrontId::Maximised(_) | FrontId::Named
            );
        let standing = self.known.archive.standing(front, key, merit, self.frames_from_start());
        if standing.is_gain() || is_main && standing == Standing::Fresher && self.frame > 1 {
            let situation = self.situation();
            self.haul.claims.push(Claim { is_doomed: false, front, key, merit, situation });
        }
        // Each coin would else keep every outing going.
        let is_own = front == self.front || front != FrontId::Richest;
        if standing.is_gain() && is_main && is_own && front != FrontId::Lasting {
            self.last_gain = self.frame;
        }
        let is_outdone = || {
            self.known.archive.standing(front, key, merit.saturating_add(1), 0) == Standing::Worse
        };
        if !standing.is_gain()
            && earlier.is_none()
            && (front == FrontId::Tiles || front.is_by_place() && !is_outdone())
        {
            self.haul.visits.push((front, key));
        }
    }

    /// A square that the player entered just before it stopped for good is lava, or the floor of a pit.
    pub(super) fn finish_claims(&mut self) {
        let first = self.frames_from_start() - u64::from(self.frame);
        for claim in
            self.haul.claims.iter_mut().filter(|it| it.front.is_by_place() && it.key.is_players)
        {
            claim.is_doomed =
                !self.movement.moves_on_from((claim.situation.trail.frames() - first) as u32);
        }
        self.haul.was_stuck = self.knows_player() && !self.movement.has_moved_since(1);
    }

    fn place(&self) -> Place {
        let ram = self.worker.trial.console().work_ram();
        self.known.senses.place_of(&self.reading, |offset| ram[usize::from(offset)])
    }

    /// At the outing's start, where the game may be paused or the player dying.
    pub(super) fn start_claiming(&mut self) {
        let place = self.place();
        self.claiming.place = place.is_players.then_some(place);
    }

    pub(super) fn claim_cells(&mut self) {
        if self.claiming.scene != self.reading.scene {
            self.claiming.scene.clone_from(&self.reading.scene);
            self.reading
                .scene
                .clone()
                .into_iter()
                .for_each(|it| self.offer(FrontId::Code, Place::named(it), 0));
        }
        let (place, before) = (self.place(), self.claiming.place);
        // A pause or a game's end is another scene with the player where it was, and no place to be.
        let is_standing = place.is_players && self.movement.frames_at_rest > 0;
        if before != Some(place) && !is_standing {
            self.claim_place(place, before);
        } else if !place.is_players && self.frame.is_multiple_of(FRAMES_BETWEEN_NAMED_VALUES) {
            // In a game without a player, such as a puzzle, the flags are all the progress there is.
            self.claim_by_merit(place);
        }
        if self.frame.is_multiple_of(FRAMES_BETWEEN_NAMED_VALUES) {
            self.claim_named_values(place);
            let spell = self.movement.frames_lasted / FRAMES_OF_A_SPELL;
            if (1..MOST_SPELLS).contains(&spell) && place.is_players && !is_standing {
                self.offer(FrontId::Lasting, Place::named((place.area, spell)), 0);
            }
        }
    }

    fn claim_place(&mut self, place: Place, before: Option<Place>) {
        before.into_iter().for_each(|before| self.note_exits(before, place));
        self.claiming.place = Some(place);

        self.take_view(place);
        self.offer(FrontId::Nearest, place, 0);
        self.claim_by_merit(place);
        for flag in &self.known.archive.flags {
            let (front, ram) = (flag.front(), self.worker.trial.console().work_ram());
            let key = front.key_for(place);
            if ram[usize::from(flag.offset)] == flag.value
                && before.is_none_or(|it| front.key_for(it) != key)
            {
                self.offer(front, key, 0);
            }
        }
    }

    /// The way into another area is known only by the direction that was held.
    fn note_exits(&mut self, from: Place, to: Place) {
        let held = self.worker.trial.console().hardware().ports.buttons();
        for (way, (heading, step)) in HEADINGS.into_iter().enumerate() {
            let is_along = |axis: usize| {
                step[axis] != 0 && to.square[axis].wrapping_sub(from.square[axis]) == step[axis]
            };
            let is_exit = if from.area == to.area {
                is_along(0) || is_along(1)
            } else {
                (held[0] | held[1]).contains(heading)
            };
            self.haul.exits.extend(is_exit.then_some((from, way)));
        }
    }

    fn claim_by_merit(&mut self, place: Place) {
        if !place.is_players && !self.known.has_no_player {
            return;
        }
        self.offer(FrontId::Richest, place, self.merit());
    }

    fn merit(&self) -> i64 {
        let ram = self.worker.trial.console().work_ram();
        self.known.archive.merit_of(|offset| ram[usize::from(offset)])
    }

    pub(super) fn claim_tiles(&mut self) {
        let is_in_play = self.knows_player() && self.movement.is_in_control(self.frame);
        let (terrain, lookups) =
            (&self.known.terrain, std::mem::take(&mut self.worker.trial.lookups.new));
        self.haul.lookups.extend(lookups.iter().filter(|&&it| terrain.would_learn_from(it)));
        if is_in_play && !self.movement.has_jumped_near(self.frame, FRAMES_TO_DRAW_A_ROOM) {
            for key in terrain.tiles_among(&lookups) {
                self.offer(FrontId::Tiles, key, self.merit());
            }
        }
    }

    fn claim_named_values(&mut self, place: Place) {
        let subject = self.subject;
        for (number, expression) in subject.maximised.iter().enumerate() {
            if let Ok(value) = expression.scalar(&self.worker.trial.player().view()) {
                self.offer(
                    FrontId::Maximised(number),
                    place,
                    (value.real() * STEPS_IN_A_UNIT) as i64,
                );
            }
        }
        if self
            .known
            .archive
            .fronts
            .get(&FrontId::Named)
            .is_some_and(|it| it.cells.len() >= MOST_NAMED_VALUES)
        {
            return;
        }
        if !subject.cells.is_empty() {
            self.offer(FrontId::Named, Place::named(self.reading.cells), 0);
        }
        for (number, operand) in subject.goal_operands.iter().enumerate() {
            let value = Senses::hash_of_value(operand, &self.worker.trial.player().view());
            self.offer(FrontId::Named, Place::named((number, value)), 0);
        }
    }
}
