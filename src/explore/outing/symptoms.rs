//! What an outing notes of bugs: the checker's breaches, the profile's warnings, and the user's conditions.

use super::Outing;
use crate::debug::check::{Breach, Rule, Severity};
use crate::debug::tracker::calls::Callee;
use crate::explore::leads::{Lead, Sighting, Symptom, headline_of};
use crate::explore::subject::{GameTrial, Subject};
use crate::inspector::checks::Finding;

/// A null pointer is used in one function after another.
const RULES_OF_NULL_POINTERS: [Rule; 2] = [Rule::ROM_WRITE, Rule::NULL_READ];
const FRAMES_OF_ONE_POINTER: u32 = 8;

#[derive(Default)]
pub(super) struct Symptoms {
    /// How many of the checker's breaches have been gone through.
    breaches_seen: usize,
    /// Each rule that was broken, with the frame and the innermost call.
    broken: Vec<(Rule, u32, Option<Callee>)>,
}

/// The headline for a breach that is an error or a warning, and that the user has not allowed.
pub(super) fn fault_of(breach: &Breach, subject: &Subject) -> Option<String> {
    let finding = Finding::of(breach, &subject.game().symbols);
    let is_allowed = subject.settings.allowed.iter().any(|allowance| allowance.covers(&finding));
    let place =
        finding.function.as_deref().map(String::from).or(finding.pc.map(|pc| pc.to_string()));
    (finding.is_fault() && !is_allowed).then(|| headline_of(breach.rule, place.as_deref()))
}

/// Those that show at the end of the frame that has just run, each with its headline.
pub(super) fn of_frame(
    trial: &GameTrial,
    subject: &Subject,
) -> impl Iterator<Item = (Symptom, String)> {
    let settings = &subject.settings;
    let notes = trial.player().raw_record().notes.iter();
    let of_notes = notes.filter_map(|note| Some((Symptom::of_note(note)?, note.text.clone())));
    let nevers =
        settings.nevers.iter().enumerate().map(|(number, text)| (Symptom::Never(number), text));
    let conditions = nevers.chain(settings.goal.iter().map(|text| (Symptom::Goal, text)));
    let met = conditions.filter(|(symptom, _)| symptom.shows(trial, subject));
    of_notes.chain(met.map(|(symptom, text)| (symptom, format!("`{text}` became true"))))
}

impl Outing<'_> {
    /// Returns whether the goal is met.
    pub(super) fn note_symptoms(&mut self) -> bool {
        let new_breaches: Vec<_> =
            self.worker.trial.checker.found().skip(self.symptoms.breaches_seen).cloned().collect();
        self.symptoms.breaches_seen += new_breaches.len();
        new_breaches.iter().for_each(|breach| self.note_breach(breach));
        let shown: Vec<_> = of_frame(&self.worker.trial, self.subject).collect();
        let has_met_goal = shown.iter().any(|(symptom, _)| *symptom == Symptom::Goal);
        shown.into_iter().for_each(|(symptom, headline)| self.sight(symptom, headline));
        has_met_goal
    }

    fn note_breach(&mut self, breach: &Breach) {
        let (rule, symptom) = (breach.rule, Symptom::of_breach(breach));
        if rule.severity == Severity::Note {
            if !self.known.leads.notes.contains_key(&symptom) {
                self.haul.notes.push((symptom, Finding::of(breach, &self.subject.game().symbols)));
            }
            return;
        }
        if !self.way.rules_broken.contains(&rule) {
            self.way.rules_broken.push(rule);
        }
        let callee =
            breach.site.as_ref().and_then(|site| site.calls().last().map(|call| call.callee));
        let follows_another = self.symptoms.broken.iter().any(|&(other, frame, other_callee)| {
            let is_one_slip = frame == self.frame && other_callee == callee;
            let is_one_pointer = RULES_OF_NULL_POINTERS.contains(&rule)
                && self.frame - frame < FRAMES_OF_ONE_POINTER;
            other == rule && (is_one_slip || is_one_pointer)
        });
        if follows_another {
            self.haul.sightings.push(Sighting { symptom, lead: None });
        } else if let Some(headline) = fault_of(breach, self.subject) {
            self.symptoms.broken.push((rule, self.frame, callee));
            self.sight(symptom, headline);
        }
    }

    fn sight(&mut self, symptom: Symptom, headline: String) {
        let is_first = self.haul.sightings.iter().all(|earlier| earlier.symptom != symptom);
        if is_first && self.known.leads.wants(&symptom, self.frames_from_start()) {
            let lead = Lead::new(self.situation(), headline);
            self.haul.sightings.push(Sighting { symptom, lead: Some(lead) });
        }
    }
}
