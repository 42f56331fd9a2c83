//! The rounds of a search: what each does, and how its results join what is known.

use super::archive::{Archive, Choice, Claim, FrontId, Situation};
use super::crew::{Crew, Worker};
use super::examination::{Suspect, Suspects, Verdict};
use super::leads::{Lead, Leads, Lock, Symptom, headline_of};
use super::learning::{
    self, FEWEST_FRAMES_FOR_A_STUDY, Grips, Habits, Senses, Strides, Views, hash_of,
};
use super::outing::{self, FirstRun, Haul, Knowledge, Plan, Prefix};
use super::results;
use super::subject::Subject;
use super::trail::Trail;
use super::{Onlooker, Progress};
use crate::console::pads::Buttons;
use crate::debug::check::Rule;
use crate::debug::code_set::InstructionSet;
use crate::debug::pages::Ledger;
use crate::engine::profile::Profile;
use crate::inspector::liveness::Liveness;
use fastrand::Rng;
use std::sync::{Arc, Weak};

/// A round's size goes by the budget, and not by the cores, which must not change the result. Small
/// rounds learn sooner, and large ones keep more cores busy.
const FRAMES_FOR_AN_OUTING_IN_EACH_ROUND: u64 = 50_000;
const OUTINGS_IN_A_ROUND: std::ops::RangeInclusive<u64> = 24..=256;
/// What an outing may add to its patience, when it keeps finding things.
const LONGEST_EXTENSION: u32 = 240;
/// Two minutes.
const FRAMES_OF_A_RANDOM_PLAY: u32 = 7200;
const SHORTEST_OUTING: u64 = 8;
/// A shorter way through a pause or a cut scene is found by chance.
const SHORTEST_WAY_WORTH_KEEPING: usize = 100;
/// One part in so many of the frames so far, and of the budget if new code keeps calling for more.
const SHARE_FOR_EXAMINATIONS: u64 = 20;
const MOST_SHARE_FOR_EXAMINATIONS: u64 = 5;
const FIRST_LESSON_AFTER: u64 = 2000;
/// A player that has not moved by then may be a wrong guess.
const FRAMES_OF_TRUST_IN_A_PROFILE: u64 = 20_000;
const MOST_STUDIES: u32 = 3;

/// A play that ran some code or showed some scene for the first time, and may become a test.
pub(super) struct Witness {
    pub trail: Trail,
    pub scene: Option<Arc<str>>,
    pub situation: Weak<Situation>,
}

impl Witness {
    fn of(situation: &Arc<Situation>) -> Self {
        let (trail, scene) = (situation.trail.clone(), situation.reading.scene.clone());
        Self { trail, scene, situation: Arc::downgrade(situation) }
    }
}

enum Task {
    Study(Arc<Situation>),
    Examine(Suspect),
    Outing(Plan, Option<Choice>),
}

enum Done {
    Skipped,
    Studied(Option<Arc<Profile>>),
    Examined(Suspect, Verdict, u64),
    Returned(Box<Haul>, Option<Choice>),
}

pub(super) struct Search<'a> {
    pub subject: &'a Subject,
    pub crew: Crew,
    pub known: Knowledge,
    pub witnesses: Vec<Witness>,
    /// Of the searches that this one carries on.
    pub earlier_frames: u64,
    /// Spent on replaying those, which is not taken from the budget.
    pub(super) replayed_frames: u64,
    /// The most that the archive has taken between two rounds.
    pub most_bytes: usize,
    pub was_stopped: bool,
    rng: Rng,

    strides: Strides,
    grips: Grips,
    suspects: Suspects,
    /// Through the cut scenes that the last round examined.
    ways_on: Vec<Plan>,

    next_lesson: u64,
    next_study: u64,
    studies: u32,
}

impl<'a> Search<'a> {
    pub fn new(subject: &'a Subject) -> Self {
        let settings = &subject.settings;
        let mut crew = Crew::new(subject, settings.jobs.min(*OUTINGS_IN_A_ROUND.end() as usize));
        let ledger = Ledger::default();
        let Prefix { root, sightings, notes } =
            Prefix::played(&mut crew.workers[0].trial, subject, &ledger);
        let mut code = InstructionSet::default();
        code.insert_all(&root.trail.code().collect::<Vec<_>>());
        let mut leads = Leads { notes, ..Leads::default() };
        sightings.into_iter().for_each(|sighting| leads.add(sighting, 0));
        let earlier_frames = settings.resumed.iter().map(|kept| kept.frames).sum();
        let witnesses =
            (subject.prefix_length() > 0).then(|| Witness::of(&root)).into_iter().collect();
        let archive = Archive::new(root, ledger);
        Self {
            subject,
            crew,
            known: Knowledge {
                archive,
                senses: Senses::default(),
                habits: Habits::default(),
                views: Views::default(),

                code,
                leads,
                lowest_stack: usize::MAX,
                has_no_player: false,
            },
            witnesses,
            earlier_frames,
            replayed_frames: 0,
            most_bytes: 0,
            was_stopped: false,
            rng: Rng::with_seed(hash_of((settings.seed, settings.shard.0 as u64, earlier_frames))),

            strides: Strides::default(),
            grips: Grips::default(),
            suspects: Suspects::default(),
            ways_on: Vec::new(),

            next_lesson: FIRST_LESSON_AFTER,
            next_study: if subject.game().profile.actors.names_player() {
                FRAMES_OF_TRUST_IN_A_PROFILE
            } else {
                0
            },
            studies: 0,
        }
    }

    pub fn frames_spent(&self) -> u64 {
        self.crew.frames_run() - self.replayed_frames
    }

    pub fn progress(&self) -> Progress {
        let leads = &self.known.leads;
        let bugs = leads.all().filter(|(symptom, _)| !leads.is_ending(symptom));
        Progress {
            frames: self.frames_spent(),
            places: self.known.archive.cells_of(FrontId::Nearest).count(),
            instructions: self.known.code.all().len(),
            found: bugs.map(|(_, lead)| lead.headline.clone()).collect(),
            is_finishing: false,
        }
    }

    pub fn run(&mut self, onlooker: Onlooker) {
        self.replay_kept_archives(onlooker);
        while !self.was_stopped && !self.known.leads.by_symptom.contains_key(&Symptom::Goal) {
            let reserved = self.frames_spent() + results::frames_to_reserve(self);
            let room = self.subject.settings.frames.saturating_sub(reserved);
            if room < SHORTEST_OUTING {
                break;
            }
            let tasks = self.plan_round(room);
            self.run_round(tasks, onlooker);
        }
    }

    /// Plays scripts, and returns the situation at the end of each.
    pub(super) fn replay(
        &mut self,
        scripts: Vec<Plan>,
        onlooker: Onlooker,
    ) -> Vec<Option<Arc<Situation>>> {
        let before = self.crew.frames_run();
        let (subject, known) = (self.subject, &self.known);
        let hauls = self.crew.run(scripts, |worker, plan| outing::go(worker, subject, known, plan));
        self.replayed_frames += self.crew.frames_run() - before;
        let ends = hauls.iter().map(|haul| haul.after_script.clone()).collect();
        hauls.into_iter().for_each(|haul| self.add_haul(haul, None));
        self.end_round(onlooker);
        ends
    }

    fn run_round(&mut self, tasks: Vec<Task>, onlooker: Onlooker) {
        let (subject, known) = (self.subject, &self.known);
        // A round of a long search is long too, and whoever stops it should not have to wait.
        let progress = self.progress();
        let work = |worker: &mut Worker, task| match task {
            _ if onlooker(&progress).is_break() => Done::Skipped,
            Task::Study(from) => {
                Done::Studied(learning::study(worker, subject, &from).map(Arc::new))
            }
            Task::Outing(plan, choice) => {
                Done::Returned(outing::go(worker, subject, known, plan).into(), choice)
            }
            Task::Examine(suspect) => {
                let before = worker.frames_run();
                let verdict = suspect.examine(worker, subject);
                Done::Examined(suspect, verdict, worker.frames_run() - before)
            }
        };
        let mut discovered = None;
        for done in self.crew.run(tasks, work) {
            match done {
                Done::Skipped => {}
                Done::Studied(profile) => discovered = profile,
                Done::Examined(suspect, verdict, frames) => {
                    self.suspects.note_verdict(&suspect.signature, &verdict, frames);
                    self.add_verdict(suspect, verdict);
                }
                Done::Returned(haul, choice) => self.add_haul(*haul, choice),
            }
        }
        if let Some(profile) = discovered {
            self.use_discovered(profile);
        }
        self.end_round(onlooker);
    }

    fn end_round(&mut self, onlooker: Onlooker) {
        if self.frames_spent() >= self.next_lesson {
            self.next_lesson =
                self.frames_spent() + (self.frames_spent() / 8).min(20_000) + FIRST_LESSON_AFTER;
            self.sharpen_senses();
        }
        let is_known = self.known.senses.discovered.is_some()
            || self.subject.game().profile.actors.names_player();
        let has_had_time = !is_known || self.frames_spent() > self.next_study;
        self.known.has_no_player = !self.strides.has_player_moved() && has_had_time;
        let Knowledge { archive, habits, .. } = &mut self.known;
        archive.review_flags(habits);
        archive.shrink_to_fit(self.subject.settings.memory);
        self.most_bytes = self.most_bytes.max(archive.bytes());
        self.was_stopped |= onlooker(&self.progress()).is_break();
    }

    fn plan_round(&mut self, mut room: u64) -> Vec<Task> {
        let settings = &self.subject.settings;
        let usual = (settings.frames / FRAMES_FOR_AN_OUTING_IN_EACH_ROUND)
            .clamp(*OUTINGS_IN_A_ROUND.start(), *OUTINGS_IN_A_ROUND.end());
        let mut tasks: Vec<_> = self.study_if_due().map(Task::Study).into_iter().collect();
        let count = if tasks.is_empty() { usual } else { 2 * usual };
        if let Some(suspect) = self.suspect_to_examine(room) {
            room = room.saturating_sub(suspect.most_cost(self.subject));
            tasks.push(Task::Examine(suspect));
        }
        let odds = self.known.archive.odds(settings.shard);
        let mut outings: Vec<_> = self.ways_on.drain(..).map(|plan| (plan, None)).collect();
        while (outings.len() as u64) < count && room >= SHORTEST_OUTING {
            let mut choice = (!settings.is_random)
                .then(|| self.known.archive.choose(&mut self.rng, &odds, &self.known.senses))
                .flatten();
            if let Some(choice) = &mut choice {
                choice.grip.get_or_insert_with(|| self.grips.draw(choice.heading, &mut self.rng));
            }
            let mut plan = self.plan_outing(choice.as_ref());
            plan.most_frames = plan.most_frames.min(room.try_into().unwrap_or(u32::MAX));
            room -= u64::from(plan.most_frames);
            outings.push((plan, choice));
        }
        outings.sort_by_key(|(plan, _)| std::cmp::Reverse(plan.most_frames));
        tasks.extend(outings.into_iter().map(|(plan, choice)| Task::Outing(plan, choice)));
        tasks
    }

    /// A budget that could never pay for one is overdrawn, since to miss a hang would be worse.
    fn suspect_to_examine(&mut self, room: u64) -> Option<Suspect> {
        let (budget, in_vain) = (self.subject.settings.frames, self.suspects.frames_in_vain);
        let has_time = in_vain <= self.frames_spent() / SHARE_FOR_EXAMINATIONS;
        let subject = self.subject;
        self.suspects.next(has_time)?.take_if(|suspect| {
            let cost = suspect.most_cost(subject);
            let is_within_share =
                in_vain <= (budget / MOST_SHARE_FOR_EXAMINATIONS).max(Liveness::MOST_FRAMES);
            is_within_share && (room >= cost || budget < 3 * cost)
        })
    }

    /// Short outings do best at the edge of what is known. What is left to find in a well-known place
    /// takes longer, such as a fuse, and a few outings are long for whatever takes a wait.
    fn plan_outing(&mut self, choice: Option<&Choice>) -> Plan {
        let from = choice.map_or(&self.known.archive.root, |choice| &choice.situation).clone();
        let (failures, visits) = choice.map_or((0, 0), |choice| (choice.failures, choice.visits));
        let percent_long = if from.is_in_control { 1 } else { 1 + failures.min(4) };
        let rng = &mut self.rng;
        let patience = match from.is_in_control {
            _ if self.subject.settings.is_random => FRAMES_OF_A_RANDOM_PLAY,
            _ if rng.u16(..100) < percent_long => rng.u32(200..600),
            true => rng.u32(16..48 + 12 * visits.min(12)),
            false => rng.u32(30..120),
        };
        let front = choice.map_or(FrontId::Code, |choice| choice.front);
        let heading = choice.map_or(Buttons::NONE, |choice| choice.heading);
        Plan {
            from,
            front,
            heading,
            grip: choice.and_then(|choice| choice.grip),
            seed: rng.u64(..),
            script: Vec::new(),
            patience,
            most_frames: patience + LONGEST_EXTENSION,
        }
    }

    /// The first study plays from the start. A later one goes on from the newest code.
    fn study_if_due(&mut self) -> Option<Arc<Situation>> {
        let settings = &self.subject.settings;
        let can_afford = settings.frames >= FEWEST_FRAMES_FOR_A_STUDY * u64::from(1 + self.studies)
            && self.frames_spent() < settings.frames / 2;
        let is_needed = !self.strides.has_player_moved() && !settings.is_random;
        if !is_needed
            || !can_afford
            || self.studies == MOST_STUDIES
            || self.frames_spent() < self.next_study
        {
            return None;
        }
        self.studies += 1;
        self.next_study = 3 * self.frames_spent() + FEWEST_FRAMES_FOR_A_STUDY;
        let newest = self.witnesses.iter().rev().find_map(|it| it.situation.upgrade());
        Some(newest.filter(|_| self.studies > 1).unwrap_or_else(|| self.known.archive.root.clone()))
    }

    /// The places so far were the first sprite's, and no flag could be told to be the player's doing.
    fn use_discovered(&mut self, profile: Arc<Profile>) {
        self.known.senses.discovered = Some(profile);
        self.next_study = 2 * self.frames_spent() + FRAMES_OF_TRUST_IN_A_PROFILE;
        self.known.habits = Habits::default();
        self.known.archive.flags.clear();

        self.known.archive.fronts.retain(|id, _| !id.is_by_place());
    }

    fn sharpen_senses(&mut self) {
        let Knowledge { senses, habits, archive, views, .. } = &mut self.known;
        let square = self.strides.fitting_square().unwrap_or(senses.square);
        let area_bytes = views.area_bytes(habits, &senses.area_bytes);
        if (square, &area_bytes) != (senses.square, &senses.area_bytes) {
            (senses.square, senses.area_bytes) = (square, area_bytes);
            archive.sort_again(senses);
        }
    }

    fn add_verdict(&mut self, Suspect { situation, signature, .. }: Suspect, verdict: Verdict) {
        match verdict {
            Verdict::Passing(script) if script.len() >= SHORTEST_WAY_WORTH_KEEPING => {
                let allowed = self.subject.settings.buttons;
                let script: Vec<_> = script
                    .iter()
                    .map(|pads| [0, 1].map(|pad| pads[pad].common(allowed[pad])))
                    .collect();
                let most_frames = script.len() as u32 + LONGEST_EXTENSION;
                let seed = self.rng.u64(..);
                self.ways_on.push(Plan {
                    from: situation,
                    front: FrontId::Code,
                    heading: Buttons::NONE,
                    grip: None,
                    seed,
                    script,
                    patience: 60,
                    most_frames,
                });
            }
            Verdict::Passing(_) => {}
            Verdict::DeadEnd(dead_end) => {
                let function =
                    self.subject.game().symbols.function_at(dead_end.pc).map(|it| &*it.name);
                let headline =
                    headline_of(results::rule_of(dead_end.kind).unwrap_or(Rule::HANG), function);
                let lead = Lead::new(situation, headline);
                let frames = self.frames_spent();
                self.known.leads.add_dead_end(Lock { dead_end, signature }, lead, frames);
            }
        }
    }

    /// Returns whether any of the code is still new.
    fn add_first_run(&mut self, FirstRun { code, situation }: FirstRun) -> bool {
        let first_new = code.iter().copied().find(|&pc| !self.known.code.contains(pc));
        self.known.code.insert_all(&code);
        if let (Some(pc), Some(situation)) = (first_new, situation) {
            self.witnesses.push(Witness::of(&situation));
            self.known.archive.add(Claim::named(FrontId::Code, pc, situation));
        }
        first_new.is_some()
    }

    fn add_haul(&mut self, mut haul: Haul, choice: Option<Choice>) {
        let mut has_gained = false;
        for first_run in std::mem::take(&mut haul.first_runs) {
            has_gained |= self.add_first_run(first_run);
        }
        if let Some(situation) = haul.after_script.take() {
            let name = ("way on", self.known.archive.cells_of(FrontId::Code).count());
            haul.claims.push(Claim::named(FrontId::Code, name, situation));
        }
        for claim in std::mem::take(&mut haul.claims) {
            let (front, situation) = (claim.front, claim.situation.clone());
            let is_gain = self.known.archive.add(claim).is_gain();
            let is_own = choice.as_ref().is_some_and(|it| {
                it.front == front || !it.front.is_by_place() && front == FrontId::Nearest
            });
            has_gained |= is_gain && is_own;
            if is_gain && front == FrontId::Code {
                self.witnesses.push(Witness::of(&situation));
            }
        }
        has_gained |= self.add_lessons(&mut haul);
        if let Some(choice) = &choice {
            if let Some(grip) = choice.grip.filter(|_| choice.situation.is_in_control) {
                self.grips.note(choice.heading, grip, has_gained);
            }
            self.known.archive.note_outcome(choice, haul.frames, has_gained, haul.was_stuck);
        }
        let (frames, leads) = (self.frames_spent(), &mut self.known.leads);
        haul.sightings.into_iter().for_each(|sighting| leads.add(sighting, frames));
        haul.notes.into_iter().for_each(|(symptom, note)| leads.add_note(symptom, note));
        haul.lags.into_iter().for_each(|lag| leads.add_lag(lag));
        haul.peaks.into_iter().for_each(|(name, peak)| leads.add_peak(name, peak));
        haul.suspect.into_iter().for_each(|suspect| self.suspects.add(suspect));
    }

    /// Returns whether the outing brought a new flag.
    fn add_lessons(&mut self, haul: &mut Haul) -> bool {
        let Knowledge { archive, habits, senses, views, lowest_stack, .. } = &mut self.known;
        *lowest_stack = haul.lowest_stack.min(*lowest_stack);
        self.strides.add_all(&haul.strides);
        habits.add(&haul.changes, &haul.flurries);
        haul.view.take().into_iter().for_each(|view| views.add(view));
        haul.visits.iter().for_each(|&(front, key)| archive.note_visit(front, key));
        haul.exits.iter().for_each(|&(from, way)| archive.note_exit(from, way));
        // Flags are only added within a round, so those that the outing knew are still the first.
        archive.flags.iter_mut().zip(&haul.flag_uses).for_each(|(flag, &seen)| flag.add_use(seen));
        haul.events
            .drain(..)
            .fold(false, |any, event| archive.add_event(event, habits, senses) | any)
    }
}
