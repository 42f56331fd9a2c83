//! How the results of a round join what is known.

use super::planning::LONGEST_EXTENSION;
use super::{Purpose, Search, Witness};
use crate::debug::check::Rule;
use crate::explore::archive::{Choice, Claim, FrontId};
use crate::explore::examination::{Suspect, Verdict};
use crate::explore::leads::{Lead, Lock, headline_of};
use crate::explore::outing::{FirstRun, Haul, Knowledge, Plan};
use crate::explore::results;

/// A shorter way through a pause or a cut scene is found by chance.
const SHORTEST_WAY_WORTH_KEEPING: usize = 100;

impl Search<'_> {
    pub(super) fn add_verdict(
        &mut self,
        Suspect { situation, signature, .. }: Suspect,
        verdict: Verdict,
    ) {
        match verdict {
            Verdict::Passing(script) if script.len() >= SHORTEST_WAY_WORTH_KEEPING => {
                let allowed = self.subject.settings.buttons;
                let script: Vec<_> = script
                    .iter()
                    .map(|pads| [0, 1].map(|pad| pads[pad].common(allowed[pad])))
                    .collect();
                let most_frames = script.len() as u32 + LONGEST_EXTENSION;
                let plan = Plan::new(situation, self.rng.u64(..));
                self.ways_on.push(Plan { script, patience: 60, most_frames, ..plan });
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

    pub(super) fn add_haul(&mut self, mut haul: Haul, purpose: Purpose) {
        let mut has_new_code = false;
        for first_run in std::mem::take(&mut haul.first_runs) {
            has_new_code |= self.add_first_run(first_run);
        }
        let choice = match purpose {
            Purpose::Chosen(choice) => {
                self.rambles.note_outing(haul.frames);
                choice
            }
            Purpose::Ramble(ramble) => {
                let end = haul.end.take().filter(|it| self.can_ramble_from(it));
                self.rambles.note_stretch(
                    ramble,
                    end,
                    has_new_code,
                    self.subject.settings.is_random,
                );
                None
            }
            Purpose::Script => None,
        };
        self.add_to_archive(&mut haul, choice.as_ref(), has_new_code);
        self.add_leads(haul);
    }

    fn add_to_archive(&mut self, haul: &mut Haul, choice: Option<&Choice>, mut has_gained: bool) {
        if let Some(situation) = haul.after_script.take() {
            let name = ("way on", self.known.archive.cells_of(FrontId::Code).count());
            haul.claims.push(Claim::named(FrontId::Code, name, situation));
        }
        for claim in std::mem::take(&mut haul.claims) {
            let (front, situation) = (claim.front, claim.situation.clone());
            let is_gain = self.known.archive.add(claim).is_gain();
            let is_own = choice.is_some_and(|it| {
                it.front == front || !it.front.is_by_place() && front == FrontId::Nearest
            });
            has_gained |= is_gain && is_own;
            if is_gain && front == FrontId::Code {
                self.witnesses.push(Witness::of(&situation));
            }
        }
        has_gained |= self.add_lessons(haul);
        if let Some(choice) = choice {
            if let Some(grip) = choice.grip.filter(|_| choice.situation.is_in_control) {
                self.grips.note(choice.heading, grip, has_gained);
            }
            self.known.archive.note_outcome(choice, haul.frames, has_gained, haul.was_stuck);
        }
    }

    fn add_leads(&mut self, mut haul: Haul) {
        haul.lags.retain(|lag| {
            self.known.leads.lags.is_empty() || results::can_replay(self, &lag.trail)
        });
        let (frames, leads) = (self.frames_spent(), &mut self.known.leads);
        haul.sightings.into_iter().for_each(|sighting| leads.add(sighting, frames));
        haul.notes.into_iter().for_each(|(symptom, note)| leads.add_note(symptom, note));
        haul.lags.into_iter().for_each(|lag| leads.add_lag(lag));
        haul.peaks.into_iter().for_each(|(name, peak)| leads.add_peak(name, peak));
        haul.suspect.into_iter().for_each(|suspect| self.suspects.add(suspect));
    }

    /// Returns whether the outing brought a new flag.
    fn add_lessons(&mut self, haul: &mut Haul) -> bool {
        let Knowledge { archive, habits, senses, views, terrain, lowest_stack, .. } =
            &mut self.known;
        *lowest_stack = haul.lowest_stack.min(*lowest_stack);
        self.strides.add_all(&haul.strides);
        self.carries.add(&haul.wraps, &haul.changes);
        habits.add(&haul.changes, &haul.flurries);
        haul.lookups.iter().for_each(|&lookup| terrain.add(lookup));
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
