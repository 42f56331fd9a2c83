//! One outing: from a situation of the archive, play on for as long as something new comes of it.

mod claiming;
mod hands;
mod load;
mod movement;
mod prefix;
mod ram_watch;

mod symptoms;
mod variables;

pub(super) use prefix::Prefix;
pub(super) use ram_watch::{Flurries, RamWatch};
pub(super) use variables::stack_of;

use super::archive::{Archive, Claim, Event, FlagUse, FrontId, Situation};
use super::crew::Worker;
use super::examination::{Signature, Suspect};
use super::leads::{Lag, Leads, Peak, Sighting, Symptom, has_crashed};
use super::learning::{
    Change, Habits, Place, Reading, Senses, Strides, Terrain, View, Views, Wrap,
};
use super::subject::Subject;
use super::trail::Trail;
use crate::console::address::Address;
use crate::console::ports::Buttons;
use crate::debug::actions::Pads;
use crate::debug::check::Rule;
use crate::debug::code_set::InstructionSet;
use crate::debug::trial::Lookup;
use crate::inspector::checks::Finding;
use crate::inspector::liveness::Liveness;
use fastrand::Rng;
use hands::{Hands, Manner};
use movement::Movement;

use std::sync::Arc;

/// A long outing changes its manner, as a person would.
const FRAMES_OF_A_MANNER: std::ops::Range<u32> = 150..400;
/// Of the outings that end with the player at rest and nothing new, one in so many tries the pad.
const ODDS_OF_A_GLANCE: u8 = 3;
const FRAMES_OF_REST: u32 = 12;
const ODDS_OF_A_WAIT: u8 = 7;
const USUAL_WAIT: u32 = 30;
const STANCES: [Buttons; 4] = [Buttons::NONE, Buttons::NONE, Buttons::UP, Buttons::DOWN];
const ODDS_OF_A_VIEW: u64 = 2;
/// What an outing may spend after its play, to see whether the game still answers.
pub(super) const MOST_FRAMES_FOR_THE_PAD: u64 = Liveness::FRAMES_OF_A_GLANCE + Signature::FRAMES;

/// All that the search knows. An outing only reads it.
pub(super) struct Knowledge {
    pub archive: Archive,
    pub senses: Senses,
    pub habits: Habits,
    pub views: Views,
    pub terrain: Terrain,
    pub code: InstructionSet,
    pub leads: Leads,
    /// The offset in work RAM down to which the stack has been.
    pub lowest_stack: usize,
    /// None has been seen to move, though the game has had the time.
    pub has_no_player: bool,
}

pub(super) struct Plan {
    pub from: Arc<Situation>,
    /// The one that it is sent from.
    pub front: FrontId,
    pub seed: u64,
    /// The direction to set out in, if one looks promising.
    pub heading: Buttons,
    /// Those of A, B and C that it uses at first. `None` leaves them to chance.
    pub grip: Option<Buttons>,
    /// For so many frames it stays where it is, and only tries those.
    pub frames_on_the_spot: u32,
    /// To be played before any input of its own.
    pub script: Vec<Pads>,
    /// It ends after so many frames with nothing new.
    pub patience: u32,
    pub most_frames: u32,
    /// Another outing will go on from where this one ends.
    pub keeps_end: bool,
}

impl Plan {
    /// It plays no frame.
    pub fn new(from: Arc<Situation>, seed: u64) -> Self {
        Self {
            from,
            front: FrontId::Code,
            seed,
            heading: Buttons::NONE,
            grip: None,
            frames_on_the_spot: 0,
            script: Vec::new(),
            patience: 0,
            most_frames: 0,
            keeps_end: false,
        }
    }
}

/// Code that the search had not run, with the situation just after.
pub(super) struct FirstRun {
    pub code: Vec<Address>,
    /// `None` if the game crashed.
    pub situation: Option<Arc<Situation>>,
}

/// What an outing brings back.
#[derive(Default)]
pub(super) struct Haul {
    pub frames: u64,
    pub first_runs: Vec<FirstRun>,
    pub claims: Vec<Claim>,
    pub visits: Vec<(FrontId, Place)>,
    /// Each with its heading's number.
    pub exits: Vec<(Place, usize)>,
    pub events: Vec<Event>,
    pub changes: Vec<Change>,
    /// Those whose changes have had the time to settle.
    pub wraps: Vec<Wrap>,
    pub flurries: Flurries,
    /// Those that the search has something to learn from.
    pub lookups: Vec<Lookup>,
    /// One for each of the archive's flags.
    pub flag_uses: Vec<FlagUse>,
    pub view: Option<View>,
    pub strides: Strides,
    pub lowest_stack: usize,
    pub sightings: Vec<Sighting>,
    pub notes: Vec<(Symptom, Finding)>,
    pub lags: Vec<Lag>,
    pub peaks: Vec<(Arc<str>, Peak)>,
    pub suspect: Option<Suspect>,
    /// The player never got away from where the outing began.
    pub was_stuck: bool,
    /// Where the script ended, unless the game crashed first.
    pub after_script: Option<Arc<Situation>>,
    /// Where it ended, if the plan asks and the game can go on.
    pub end: Option<Arc<Situation>>,
}

/// The part of an outing that makes situations out of its frames.
struct Way {
    /// The last that was made, or else the outing's start.
    latest: Arc<Situation>,
    trail: Trail,
    /// Since the trail's end.
    inputs: Vec<Pads>,
    /// How much of the trial's code the trail has.
    code_in_trail: usize,
    rules_broken: Vec<Rule>,
}

struct Outing<'a> {
    worker: &'a mut Worker,
    subject: &'a Subject,
    known: &'a Knowledge,
    front: FrontId,
    way: Way,
    /// How many have run.
    frame: u32,
    last_gain: u32,
    wants_view: bool,

    reading: Reading,
    movement: Movement,
    claiming: claiming::Claiming,
    variables: variables::Variables,
    symptoms: symptoms::Symptoms,
    load: load::Load,
    haul: Haul,
}

pub(super) fn go(worker: &mut Worker, subject: &Subject, known: &Knowledge, plan: Plan) -> Haul {
    let frames_before = worker.frames_run();
    let mut rng = Rng::with_seed(plan.seed);
    let mut outing = Outing::new(worker, subject, known, &plan);
    outing.start_claiming();
    if outing.play_script(&plan.script)
        && outing.wait_at_first(&plan, &mut rng)
        && outing.play_at_random(&plan, &mut rng)
    {
        outing.haul.end = plan.keeps_end.then(|| outing.situation());
        outing.try_pad(&mut rng);
    }
    let mut haul = outing.finish();
    haul.frames = worker.frames_run() - frames_before;
    haul
}

impl<'a> Outing<'a> {
    fn new(
        worker: &'a mut Worker,
        subject: &'a Subject,
        known: &'a Knowledge,
        plan: &Plan,
    ) -> Self {
        let (from, trial) = (&plan.from, &mut worker.trial);
        trial.unpack(&from.packed);
        from.trail.legs().for_each(|leg| trial.code.insert_all(&leg.new_code));
        worker.ram.start(trial.console().work_ram());
        let reading = known.senses.read(subject, trial.player());
        let code_in_trail = trial.code.all().len();
        let way = Way {
            latest: from.clone(),
            trail: from.trail.clone(),
            inputs: Vec::new(),
            code_in_trail,
            rules_broken: from.rules_broken.clone(),
        };
        Self {
            subject,
            known,
            front: plan.front,
            way,
            frame: 0,
            last_gain: 0,
            wants_view: plan.seed.is_multiple_of(ODDS_OF_A_VIEW),

            movement: Movement::new(from, reading.position),
            reading,
            claiming: claiming::Claiming::new(code_in_trail),
            variables: variables::Variables::new(&known.archive, trial.console().work_ram()),
            symptoms: symptoms::Symptoms::default(),
            load: load::Load::default(),
            haul: Haul { lowest_stack: known.lowest_stack, ..Haul::default() },
            worker,
        }
    }

    /// This and the next three return whether the outing can go on.
    fn play_script(&mut self, script: &[Pads]) -> bool {
        let goes_on = script.iter().all(|&pads| self.play_frame(pads));
        if goes_on && !script.is_empty() {
            self.haul.after_script = Some(self.situation());
            self.last_gain = self.frame;
        }
        goes_on
    }

    fn play_at_random(&mut self, plan: &Plan, rng: &mut Rng) -> bool {
        let mut last = plan.script.last().copied().unwrap_or_else(|| plan.from.trail.last_input());
        let first = self.frame;
        loop {
            let knows_player = self.knows_player();
            let is_in_control = self.movement.is_in_control(self.frame)
                || self.frame == first && plan.from.is_in_control;
            let manner = Manner::drawn(rng, knows_player.then_some(is_in_control));
            let grip = plan.grip.filter(|_| self.frame == first);
            let mut hands = Hands::new(rng, self.subject.settings.buttons, manner, grip, last);
            if self.frame == first {
                hands.head(rng, plan.heading);
            }
            for _ in 0..rng.u32(FRAMES_OF_A_MANNER) {
                if self.frame >= plan.most_frames || self.has_run_dry(plan.patience) {
                    return true;
                }
                last = hands.next(rng, self.movement.frames_at_rest);
                if self.frame < plan.frames_on_the_spot {
                    last = last.map(Buttons::actions);
                }
                if !self.play_frame(last) {
                    return false;
                }
            }
        }
    }

    /// A hazard that was in the way may have moved on by then. The player may duck or hide meanwhile.
    fn wait_at_first(&mut self, plan: &Plan, rng: &mut Rng) -> bool {
        let may_wait = plan.from.is_in_control && plan.script.is_empty() && !plan.keeps_end;
        if !may_wait || rng.u8(..ODDS_OF_A_WAIT) != 0 {
            return true;
        }
        let stance = STANCES[rng.usize(..STANCES.len())];
        let pads = self.subject.settings.buttons.map(|allowed| allowed.common(stance));
        let frames = rng.u32(..USUAL_WAIT + plan.patience).min(plan.most_frames);
        let goes_on = (0..frames).all(|_| self.play_frame(pads));
        self.last_gain = self.frame;

        goes_on
    }

    fn play_frame(&mut self, pads: Pads) -> bool {
        self.worker.trial.run_frame(pads);
        self.way.inputs.push(pads);
        self.frame += 1;
        self.reading = self.known.senses.read(self.subject, self.worker.trial.player());
        self.movement.follow(
            self.frame,
            self.reading.position,
            &self.known.senses,
            &mut self.haul.strides,
        );
        let has_met_goal = self.note_symptoms();
        if has_crashed(&self.worker.trial) {
            self.note_first_run(None);
            return false;
        }
        self.note_load();
        self.claim_new_code();
        if !self.subject.settings.is_random {
            self.note_variables();
            self.claim_cells();
            self.claim_tiles();
        }
        !has_met_goal
    }

    /// It waits a little for a change or a lag that is under way.
    fn has_run_dry(&self, patience: u32) -> bool {
        let barren = self.frame - self.last_gain;
        let is_under_way = || {
            self.awaits_new_value() && barren < patience + 2 * ram_watch::FRAMES_TO_SETTLE
                || self.load.is_undecided(self.frame)
        };
        barren >= patience && !is_under_way()
    }

    fn try_pad(&mut self, rng: &mut Rng) {
        let follows_new_code = self.claiming.last_new_code.is_some();
        let is_moving = self.movement.has_moved_since(self.frame.saturating_sub(FRAMES_OF_REST))
            && self.knows_player();
        let is_due = follows_new_code
            || !is_moving
                && (!self.haul.events.is_empty()
                    || self.subject.settings.is_random
                    || rng.u8(..ODDS_OF_A_GLANCE) == 0);
        if is_due && !self.worker.liveness.answers_at_once(&self.worker.trial.console().state()) {
            self.flush_new_code();
            let situation = self.situation();
            let signature = Signature::of(&mut self.worker.trial);
            self.haul.suspect = Some(Suspect { situation, signature, follows_new_code });
        }
    }

    fn finish(mut self) -> Haul {
        self.flush_new_code();
        self.finish_claims();
        self.finish_load();
        self.finish_variables();
        self.haul
    }

    fn trail(&mut self) -> Trail {
        let Way { trail, inputs, code_in_trail, .. } = &mut self.way;
        if !inputs.is_empty() {
            let code = self.worker.trial.code.all();
            *trail = trail.continued(inputs, &code[*code_in_trail..], &self.known.archive.ledger);
            *code_in_trail = code.len();
            inputs.clear();
        }
        trail.clone()
    }

    fn knows_player(&self) -> bool {
        self.reading.position.is_some_and(|it| it.is_players)
    }

    fn frames_from_start(&self) -> u64 {
        self.way.trail.frames() + self.way.inputs.len() as u64
    }

    /// The present, which is packed once however many cells take it.
    fn situation(&mut self) -> Arc<Situation> {
        if self.way.latest.trail.frames() < self.frames_from_start() {
            self.way.latest = Arc::new(Situation {
                trail: self.trail(),
                packed: self
                    .worker
                    .trial
                    .pack(Some(&self.way.latest.packed), &self.known.archive.ledger),
                reading: self.reading.clone(),
                is_in_control: self.movement.is_in_control(self.frame),
                frames_lasted: self.movement.frames_lasted,
                rules_broken: self.way.rules_broken.clone(),
            });
        }
        self.way.latest.clone()
    }
}
