//! The play that the user gave to start from, which is watched for bugs like any other.

use super::symptoms;
use crate::debug::check::Severity;
use crate::debug::pages::Ledger;
use crate::explore::archive::{Map, Situation};
use crate::explore::leads::{Lead, Sighting, Symptom};
use crate::explore::learning::Senses;
use crate::explore::subject::{GameTrial, Subject};
use crate::explore::trail::Trail;
use crate::inspector::checks::Finding;
use std::sync::Arc;

pub(in crate::explore) struct Prefix {
    /// At its end.
    pub root: Arc<Situation>,
    pub sightings: Vec<Sighting>,
    pub notes: Map<Symptom, Finding>,
}

impl Prefix {
    /// The trial must be new.
    pub fn played(trial: &mut GameTrial, subject: &Subject, ledger: &Ledger) -> Self {
        let mut seen = Map::default();
        while trial.console().frame() < subject.prefix.frames.end {
            let frame = trial.console().frame();
            trial.replay_frame(&subject.prefix);
            for (symptom, headline) in symptoms::of_frame(trial, subject) {
                seen.entry(symptom).or_insert((frame, headline));
            }
        }
        let mut notes = Map::default();
        for breach in trial.checker.found() {
            let symptom = Symptom::of_breach(breach);
            if breach.rule.severity == Severity::Note {
                notes.insert(symptom, Finding::of(breach, &subject.game().symbols));
            } else if let Some(headline) = symptoms::fault_of(breach, subject) {
                seen.insert(symptom, (breach.moment.frame, headline));
            }
        }
        let root = Arc::new(Situation {
            trail: Trail::default().continued(&[], trial.code.all(), ledger),
            packed: trial.pack(None, ledger),
            reading: Senses::default().read(subject, trial.player()),
            is_in_control: false,
            frames_lasted: 0,
            rules_broken: trial.checker.found().map(|breach| breach.rule).collect(),
        });
        let sighting_of = |(symptom, (frame, headline))| {
            let lead = Lead { frame_in_prefix: Some(frame), ..Lead::new(root.clone(), headline) };
            Sighting { symptom, lead: Some(lead) }
        };
        Self { sightings: seen.into_iter().map(sighting_of).collect(), root, notes }
    }
}
