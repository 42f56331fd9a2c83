//! The bugs and other things of note that the search has come upon, each with the shortest way to it.

use super::archive::{Map, Situation};
use super::examination::Signature;
use super::subject::{GameTrial, Subject};
use super::trail::Trail;
use crate::console::address::Address;
use crate::debug::check::{Breach, Rule};
use crate::debug::tracker::calls::{self, Callee};
use crate::debug::tracker::record::{Note, NoteKind};
use crate::inspector::checks::Finding;
use crate::inspector::liveness::{DeadEnd, DeadEndKind};
use crate::symbols::expression::Expression;
use std::sync::Arc;

/// A game that has gone wild can break a rule anywhere.
const MOST_LEADS_OF_A_KIND: usize = 20;

/// What makes two sightings the same bug.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Symptom {
    /// By the rule's name and the instruction.
    Breach(&'static str, Option<Address>),
    /// A profile's warning or stop, by its text without numbers.
    Note {
        is_stop: bool,
        wording: String,
    },
    /// By its place among the user's.
    Never(usize),
    Goal,
    /// By its place among the search's.
    DeadEnd(usize),
}

impl Symptom {
    pub fn of_breach(breach: &Breach) -> Self {
        Self::Breach(breach.rule.name(), breach.site.as_ref().map(|site| site.pc))
    }

    /// A fault is a warning too, but the checker tells more of it.
    pub fn of_note(note: &Note) -> Option<Self> {
        let is_number = |word: &&str| word.starts_with(|first: char| first.is_ascii_digit());
        let words = note.text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        let wording = || words.filter(|word| !is_number(word)).collect::<Vec<_>>().join(" ");
        (note.kind != NoteKind::Log && !note.is_of_fault())
            .then(|| Self::Note { is_stop: note.kind == NoteKind::Stop, wording: wording() })
    }

    /// Whether it shows at the end of the frame that has just run. A dead end takes more to tell.
    pub fn shows(&self, trial: &GameTrial, subject: &Subject) -> bool {
        let holds = |condition: &Expression| condition.is_true(&trial.player().view()) == Ok(true);
        match self {
            Self::Breach(..) => trial.checker.found().any(|it| Self::of_breach(it) == *self),
            Self::Note { .. } => trial
                .player()
                .raw_record()
                .notes
                .iter()
                .any(|it| Self::of_note(it).as_ref() == Some(self)),
            Self::Never(number) => holds(&subject.nevers[*number]),
            Self::Goal => subject.goal.as_ref().is_some_and(holds),
            Self::DeadEnd(_) => false,
        }
    }

    fn is_of_kind(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Breach(rule, _), Self::Breach(other, _)) => rule == other,
            (Self::Note { .. }, Self::Note { .. }) => true,
            _ => false,
        }
    }
}

/// Nothing that follows is worth searching.
pub(super) fn has_crashed(trial: &GameTrial) -> bool {
    let player = trial.player();
    player.console.crash().is_some()
        || calls::unfinished_fault(player.tracker.calls()).is_some()
        || player.raw_record().notes.iter().any(|note| note.kind == NoteKind::Stop)
}

#[derive(Clone)]
pub(super) struct Lead {
    pub situation: Arc<Situation>,
    /// For the user, as the search goes on.
    pub headline: String,
    /// How many frames of the budget had gone when it was first seen.
    pub found_after: u64,
    /// Where it shows, if that is within the play that the user gave.
    pub frame_in_prefix: Option<u64>,
}

impl Lead {
    pub fn new(situation: Arc<Situation>, headline: String) -> Self {
        Self { situation, headline, found_after: 0, frame_in_prefix: None }
    }
}

/// A symptom, as one outing saw it.
pub(super) struct Sighting {
    pub symptom: Symptom,
    /// `None` if it only follows from another: one null pointer is written through many times.
    pub lead: Option<Lead>,
}

pub(super) struct Lock {
    pub dead_end: DeadEnd,
    pub signature: Signature,
}

/// A run of frames that all lag.
#[derive(Clone)]
pub(super) struct Lag {
    /// It ends with the middle one.
    pub trail: Trail,
    pub frames: u32,
    pub busy_cycles: u64,
    /// Otherwise it is the loading of a screen or a level.
    pub is_in_play: bool,
    /// The innermost call that took most of that frame.
    pub callee: Option<Callee>,
}

#[derive(Clone)]
pub(super) struct Peak {
    pub value: f64,
    pub limit: Option<f64>,
    pub unit: Arc<str>,
    pub trail: Trail,
}

#[derive(Default)]
pub(super) struct Leads {
    pub by_symptom: Map<Symptom, Option<Lead>>,
    pub dead_ends: Vec<Lock>,
    /// The checker's advice, each at its first sighting.
    pub notes: Map<Symptom, Finding>,
    pub lags: Map<(Option<Callee>, bool), Lag>,
    pub peaks: Map<Arc<str>, Peak>,
}

impl Leads {
    /// Whether a sighting after so many frames would be the first, or a much shorter way.
    pub fn wants(&self, symptom: &Symptom, frames: u64) -> bool {
        match self.by_symptom.get(symptom) {
            Some(known) => {
                known.as_ref().is_some_and(|it| frames + frames / 8 < it.situation.trail.frames())
            }
            None => {
                self.by_symptom
                    .iter()
                    .filter(|(it, lead)| lead.is_some() && it.is_of_kind(symptom))
                    .count()
                    < MOST_LEADS_OF_A_KIND
            }
        }
    }

    pub fn add(&mut self, Sighting { symptom, lead }: Sighting, frames_spent: u64) {
        let Some(lead) = lead else {
            self.by_symptom.entry(symptom).or_insert(None);
            return;
        };
        if self.wants(&symptom, lead.situation.trail.frames()) {
            let known = self.by_symptom.entry(symptom).or_insert(None);
            let found_after = known.as_ref().map_or(frames_spent, |known| known.found_after);
            *known = Some(Lead { found_after, ..lead });
        }
    }

    /// Two that run the same code, or that the same code led to, are one. If nothing ran for the first
    /// time in the second, the code that led to the first may just have run before.
    pub fn add_dead_end(&mut self, lock: Lock, lead: Lead, frames_spent: u64) {
        let has_run =
            |pc| lock.dead_end.new_code.is_none() && lead.situation.trail.code().any(|it| it == pc);
        let is_same = |known: &Lock| {
            known.dead_end.kind == lock.dead_end.kind
                && (known.dead_end.pc == lock.dead_end.pc
                    || known.dead_end.new_code.is_some_and(has_run)
                    || known.signature.is_like(&lock.signature)
                    || lock.dead_end.kind == DeadEndKind::SoftLock
                        && lock.dead_end.new_code.is_none()
                        && known.signature.overlaps(&lock.signature))
        };
        if lock.dead_end.kind != DeadEndKind::Crash && !self.dead_ends.iter().any(is_same) {
            let symptom = Symptom::DeadEnd(self.dead_ends.len());
            self.dead_ends.push(lock);
            self.add(Sighting { symptom, lead: Some(lead) }, frames_spent);
        }
    }

    pub fn add_note(&mut self, symptom: Symptom, note: Finding) {
        if self.notes.keys().filter(|known| known.is_of_kind(&symptom)).count()
            < MOST_LEADS_OF_A_KIND
        {
            self.notes.entry(symptom).or_insert(note);
        }
    }

    pub fn wants_lag(&self, callee: Option<Callee>, is_in_play: bool, busy_cycles: u64) -> bool {
        self.lags.get(&(callee, is_in_play)).is_none_or(|known| known.busy_cycles < busy_cycles)
    }

    pub fn add_lag(&mut self, lag: Lag) {
        if self.wants_lag(lag.callee, lag.is_in_play, lag.busy_cycles) {
            self.lags.insert((lag.callee, lag.is_in_play), lag);
        }
    }

    pub fn add_peak(&mut self, name: Arc<str>, peak: Peak) {
        let known = self.peaks.entry(name).or_insert_with(|| peak.clone());
        let limit = peak.limit.or(known.limit);
        if known.value < peak.value {
            *known = peak;
        }
        known.limit = limit;
    }

    pub fn all(&self) -> impl Iterator<Item = (&Symptom, &Lead)> {
        self.by_symptom.iter().filter_map(|(symptom, lead)| Some((symptom, lead.as_ref()?)))
    }

    pub fn is_ending(&self, symptom: &Symptom) -> bool {
        matches!(symptom, Symptom::DeadEnd(number) if self.dead_ends[*number].dead_end.kind == DeadEndKind::Ending)
    }
}

/// `rule in function`.
pub(super) fn headline_of(rule: Rule, function: Option<&str>) -> String {
    function.map_or(rule.name().into(), |function| format!("{} in {function}", rule.name()))
}
