//! Looks into the situations in which the game did not answer the pad at once. Most are pauses and
//! cut scenes, and to be sure takes thousands of frames, so each kind gets its share of looks.

use super::archive::Situation;
use super::crew::Worker;
use super::subject::{GameTrial, Subject};
use crate::console::address::Address;
use crate::debug::actions::Pads;
use crate::inspector::liveness::{DeadEnd, DeadEndKind, Liveness};
use std::sync::Arc;

/// As shares of the code. A pause is much like a lock, so kinds are told apart more finely than locks.
const LIKENESS_OF_A_LOCK: f64 = 0.85;
const LIKENESS_OF_A_KIND: f64 = 0.96;
const MOST_KINDS: usize = 256;

/// The code that a game runs while nothing is pressed, in order of address.
#[derive(Clone)]
pub(super) struct Signature(Arc<[Address]>);

impl Signature {
    pub const FRAMES: u64 = 16;

    /// It runs the trial on, and empties its set of code.
    pub fn of(trial: &mut GameTrial) -> Self {
        trial.code.clear();
        (0..Self::FRAMES).for_each(|_| trial.run_frame(Pads::default()));
        let mut code = trial.code.all().to_vec();
        code.sort_unstable();
        Self(code.into())
    }

    pub fn is_like(&self, other: &Self) -> bool {
        self.shares(other, LIKENESS_OF_A_LOCK)
    }

    /// Whether the one only runs some more than the other, such as a message or another enemy.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.count_shared(other) as f64
            >= LIKENESS_OF_A_LOCK * self.0.len().min(other.0.len()) as f64
    }

    fn shares(&self, other: &Self, share: f64) -> bool {
        let enough = share * self.0.len().max(other.0.len()) as f64;
        self.0.len().min(other.0.len()) as f64 >= enough
            && self.count_shared(other) as f64 >= enough
    }

    fn count_shared(&self, other: &Self) -> usize {
        let mut others = other.0.iter().peekable();
        let shared = self.0.iter().filter(|&pc| {
            while others.next_if(|&other| other < pc).is_some() {}
            others.next_if_eq(&pc).is_some()
        });
        shared.count()
    }
}

pub(super) struct Suspect {
    pub situation: Arc<Situation>,
    pub signature: Signature,
    /// A lock may run the same code as a cut scene, but other code leads to it.
    pub follows_new_code: bool,
}

pub(super) enum Verdict {
    /// These inputs lead on.
    Passing(Vec<Pads>),
    DeadEnd(DeadEnd),
}

impl Suspect {
    /// In frames. It may turn out to be a dead end, which must then be proved too.
    pub fn most_cost(&self, subject: &Subject) -> u64 {
        Self::most_cost_after(subject.frames_to_replay(&self.situation.trail))
    }

    pub fn most_cost_after(length: u64) -> u64 {
        2 * (Liveness::MOST_FRAMES + Liveness::cost_of_diagnosis(length)) + length
    }

    pub fn examine(&self, worker: &mut Worker, subject: &Subject) -> Verdict {
        worker.trial.unpack(&self.situation.packed);
        if let Some(inputs) = worker.liveness.way_on(&worker.trial.console().state()) {
            return Verdict::Passing(inputs);
        }
        let play = subject.prefix.continued(&self.situation.trail.inputs());
        Verdict::DeadEnd(worker.liveness.diagnose(&play, &subject.game().profile))
    }
}

/// Suspects that run nearly the same code.
struct Kind {
    signature: Signature,
    /// On examining them.
    frames_spent: u64,
    waiting: Option<Suspect>,
}

#[derive(Default)]
pub(super) struct Suspects {
    kinds: Vec<Kind>,
    /// The hangs and soft locks so far, which need not be found twice.
    locks: Vec<Signature>,
    /// On all that turned out to be neither.
    pub frames_in_vain: u64,
}

impl Suspects {
    fn kind_of(&mut self, signature: &Signature) -> Option<&mut Kind> {
        self.kinds.iter_mut().find(|kind| kind.signature.shares(signature, LIKENESS_OF_A_KIND))
    }

    pub fn add(&mut self, suspect: Suspect) {
        if self.locks.iter().any(|lock| lock.is_like(&suspect.signature)) {
            return;
        }
        if let Some(kind) = self.kind_of(&suspect.signature) {
            if kind.waiting.as_ref().is_none_or(|old| !old.follows_new_code) {
                kind.waiting = Some(suspect);
            }
            return;
        }
        self.kinds.drain(..usize::from(self.kinds.len() == MOST_KINDS));
        let signature = suspect.signature.clone();
        self.kinds.push(Kind { signature, frames_spent: 0, waiting: Some(suspect) });
    }

    /// One that follows new code, or else with `has_time`, one of the kind that has had the least.
    pub fn next(&mut self, has_time: bool) -> Option<&mut Option<Suspect>> {
        let rank =
            |kind: &Kind| Some((!kind.waiting.as_ref()?.follows_new_code, kind.frames_spent));
        let ranked = self.kinds.iter_mut().filter_map(|kind| Some((rank(kind)?, kind)));
        let ((can_wait, _), kind) = ranked.min_by_key(|&(rank, _)| rank)?;
        (has_time || !can_wait).then_some(&mut kind.waiting)
    }

    pub fn note_verdict(&mut self, signature: &Signature, verdict: &Verdict, frames: u64) {
        let kind =
            if let Verdict::DeadEnd(dead_end) = verdict { Some(dead_end.kind) } else { None };
        if matches!(kind, Some(DeadEndKind::Hang | DeadEndKind::SoftLock)) {
            self.kinds.retain(|kind| !kind.signature.is_like(signature));
            self.locks.push(signature.clone());
        } else {
            self.frames_in_vain += frames;
            self.kind_of(signature).into_iter().for_each(|kind| kind.frames_spent += frames);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn signature(code: std::ops::Range<u32>) -> Signature {
        Signature(code.map(|word| Address::new(2 * word)).collect())
    }

    #[test]
    fn a_lock_that_only_runs_some_more_overlaps_another_without_being_like_it() {
        let (lock, with_a_message, other) =
            (signature(0..100), signature(0..150), signature(50..150));
        assert!(lock.is_like(&signature(5..105)));
        assert!(lock.overlaps(&with_a_message) && !lock.is_like(&with_a_message));
        assert!(!lock.overlaps(&other));
    }
}
