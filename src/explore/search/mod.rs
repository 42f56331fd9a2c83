//! The rounds of a search. Each is planned, run by the crew, and harvested.

mod harvest;
mod planning;
mod rambles;

use super::archive::{Archive, Choice, FrontId, Situation};
use super::crew::{Crew, Worker};
use super::examination::{Suspect, Suspects, Verdict};
use super::leads::{Leads, Symptom};
use super::learning::{self, Carries, Grips, Habits, Senses, Strides, Terrain, Views, hash_of};
use super::outing::{self, Haul, Knowledge, Plan, Prefix};
use super::results;
use super::subject::Subject;
use super::trail::Trail;
use super::{Onlooker, Progress};
use crate::debug::code_set::InstructionSet;
use crate::debug::pages::Ledger;
use crate::engine::profile::Profile;
use fastrand::Rng;
use planning::OUTINGS_IN_A_ROUND;
use rambles::{Ramble, Rambles};
use std::sync::{Arc, Weak};

const FIRST_LESSON_AFTER: u64 = 2000;
/// A player that has not moved by then may be a wrong guess.
const FRAMES_OF_TRUST_IN_A_PROFILE: u64 = 20_000;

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

/// Why an outing was sent.
enum Purpose {
    /// `None` is for the start, while the archive has nothing to offer.
    Chosen(Option<Choice>),
    Ramble(Ramble),
    Script,
}

enum Task {
    Study(Arc<Situation>),
    Examine(Suspect),
    Outing(Plan, Purpose),
}

enum Done {
    Skipped,
    Studied(Option<Arc<Profile>>),
    Examined(Suspect, Verdict, u64),
    Returned(Box<Haul>, Purpose),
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
    rambles: Rambles,
    strides: Strides,
    carries: Carries,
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
                terrain: Terrain::default(),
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
            rambles: Rambles::default(),
            strides: Strides::default(),
            carries: Carries::default(),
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
            let tasks = self.plan_round(room);
            if tasks.is_empty() {
                break;
            }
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
        hauls.into_iter().for_each(|haul| self.add_haul(haul, Purpose::Script));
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
            Task::Outing(plan, purpose) => {
                Done::Returned(outing::go(worker, subject, known, plan).into(), purpose)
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
                Done::Returned(haul, purpose) => self.add_haul(*haul, purpose),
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
        let Knowledge { archive, habits, senses, .. } = &mut self.known;
        archive.review_flags(habits, senses);
        archive.shrink_to_fit(self.subject.settings.memory);
        self.most_bytes = self.most_bytes.max(archive.bytes());
        self.was_stopped |= onlooker(&self.progress()).is_break();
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
        let Knowledge { senses, habits, archive, views, terrain, .. } = &mut self.known;
        if let Some(tiles) = archive.fronts.get_mut(&FrontId::Tiles) {
            tiles.cells.retain(|&key, _| terrain.is_still_a_tile(key));
        }
        let square = self.strides.fitting_square().unwrap_or(senses.square);
        let mut area_bytes = views.area_bytes(habits, &senses.area_bytes);
        area_bytes.extend(self.carries.bytes());
        area_bytes.sort_unstable();
        area_bytes.dedup();
        if (square, &area_bytes) != (senses.square, &senses.area_bytes) {
            (senses.square, senses.area_bytes) = (square, area_bytes);
            archive.sort_again(senses);
        }
    }
}
