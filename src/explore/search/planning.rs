//! What the next round does, within what is left of the budget.

use super::rambles::{FRAMES_OF_A_STRETCH, Ramble, Rambles};
use super::{Purpose, Search, Task};
use crate::explore::archive::{Choice, FrontId, Situation};
use crate::explore::examination::Suspect;
use crate::explore::learning::FEWEST_FRAMES_FOR_A_STUDY;
use crate::explore::outing::{MOST_FRAMES_FOR_THE_PAD, Plan};
use crate::inspector::liveness::Liveness;
use std::sync::Arc;

/// A round's size goes by the budget, and not by the cores, which must not change the result. Small
/// rounds learn sooner, and large ones keep more cores busy.
const FRAMES_FOR_AN_OUTING_IN_EACH_ROUND: u64 = 50_000;
pub(super) const OUTINGS_IN_A_ROUND: std::ops::RangeInclusive<u64> = 24..=256;
const OUTINGS_FOR_EACH_RAMBLE: usize = 6;
/// What an outing may add to its patience, when it keeps finding things.
pub(super) const LONGEST_EXTENSION: u32 = 240;
const SHORTEST_OUTING: u64 = 8;
/// One part in so many of the frames so far, and of the budget if new code keeps calling for more.
const SHARE_FOR_EXAMINATIONS: u64 = 20;
const MOST_SHARE_FOR_EXAMINATIONS: u64 = 5;
const MOST_STUDIES: u32 = 3;
const WITNESSES_THAT_ARE_RECENT: usize = 8;

/// The outings of a round, and the frames that they leave at least.
struct Roster {
    outings: Vec<(Plan, Purpose)>,
    room: u64,
}

impl Roster {
    fn has_room(&self) -> bool {
        self.room >= SHORTEST_OUTING + MOST_FRAMES_FOR_THE_PAD
    }

    fn add(&mut self, mut plan: Plan, purpose: Purpose) {
        let room = self.room - MOST_FRAMES_FOR_THE_PAD;
        plan.most_frames = plan.most_frames.min(room.try_into().unwrap_or(u32::MAX));
        plan.script.truncate(plan.most_frames as usize);
        self.room = room - u64::from(plan.most_frames);
        self.outings.push((plan, purpose));
    }
}

impl Search<'_> {
    /// It is empty once the budget is spent.
    pub(super) fn plan_round(&mut self, mut room: u64) -> Vec<Task> {
        let settings = &self.subject.settings;
        let usual = (settings.frames / FRAMES_FOR_AN_OUTING_IN_EACH_ROUND)
            .clamp(*OUTINGS_IN_A_ROUND.start(), *OUTINGS_IN_A_ROUND.end())
            as usize;
        let mut tasks: Vec<_> = self.study_if_due().map(Task::Study).into_iter().collect();
        if let Some(suspect) = self.suspect_to_examine(room) {
            room = room.saturating_sub(suspect.most_cost(self.subject));
            tasks.push(Task::Examine(suspect));
        }
        let mut roster = Roster { outings: Vec::new(), room };
        for plan in std::mem::take(&mut self.ways_on) {
            if roster.has_room() {
                roster.add(plan, Purpose::Script);
            }
        }
        self.add_rambles(&mut roster, usual / OUTINGS_FOR_EACH_RAMBLE);
        if !settings.is_random {
            let is_studying = matches!(tasks.first(), Some(Task::Study(_)));
            self.add_outings(&mut roster, if is_studying { 2 * usual } else { usual });
        }
        roster.outings.sort_by_key(|(plan, _)| std::cmp::Reverse(plan.most_frames));
        tasks.extend(roster.outings.into_iter().map(|(plan, purpose)| Task::Outing(plan, purpose)));
        tasks
    }

    fn add_rambles(&mut self, roster: &mut Roster, most: usize) {
        let is_random = self.subject.settings.is_random;
        for _ in 0..if is_random { most } else { self.rambles.take_due(most) } {
            if roster.has_room() {
                let ramble = self.rambles.next().unwrap_or_else(|| self.new_ramble());
                let plan = Plan {
                    patience: FRAMES_OF_A_STRETCH,
                    most_frames: FRAMES_OF_A_STRETCH,
                    keeps_end: true,
                    ..Plan::new(ramble.at.clone(), self.rng.u64(..))
                };
                roster.add(plan, Purpose::Ramble(ramble));
            }
        }
    }

    pub(super) fn can_ramble_from(&self, situation: &Situation) -> bool {
        let settings = &self.subject.settings;
        situation.trail.frames() < Rambles::longest(settings.frames, settings.is_random)
    }

    /// It sets out from where some code first ran, and half the time from the latest.
    fn new_ramble(&mut self) -> Ramble {
        let starts = self.witnesses.iter().rev().filter_map(|it| it.situation.upgrade());
        let count = if self.rng.bool() { WITNESSES_THAT_ARE_RECENT } else { usize::MAX };
        let starts: Vec<_> = starts.filter(|it| self.can_ramble_from(it)).take(count).collect();
        let start = self.rng.choice(starts).filter(|_| !self.subject.settings.is_random);
        Ramble::from(start.unwrap_or_else(|| self.known.archive.root.clone()), &mut self.rng)
    }

    fn add_outings(&mut self, roster: &mut Roster, count: usize) {
        let odds = self.known.archive.odds(self.subject.settings.shard);
        for _ in 0..count {
            if !roster.has_room() {
                break;
            }
            let mut choice = self.known.archive.choose(&mut self.rng, &odds, &self.known.senses);
            if let Some(choice) = &mut choice {
                choice.grip.get_or_insert_with(|| self.grips.draw(choice.heading, &mut self.rng));
            }
            roster.add(self.plan_outing(choice.as_ref()), Purpose::Chosen(choice));
        }
    }

    /// A budget that could never pay for one is overdrawn, since to miss a hang would be worse.
    fn suspect_to_examine(&mut self, room: u64) -> Option<Suspect> {
        let (budget, in_vain) = (self.subject.settings.frames, self.suspects.frames_in_vain);
        let has_time = in_vain <= self.frames_spent() / SHARE_FOR_EXAMINATIONS;
        let subject = self.subject;
        self.suspects.next(has_time)?.take_if(|suspect| {
            let is_within_share =
                in_vain <= (budget / MOST_SHARE_FOR_EXAMINATIONS).max(Liveness::MOST_FRAMES);
            let could_never_pay = budget < 3 * Suspect::most_cost_after(subject.prefix_length());
            is_within_share && (room >= suspect.most_cost(subject) || could_never_pay)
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
            _ if rng.u16(..100) < percent_long => rng.u32(200..600),
            _ if choice.is_some_and(|it| matches!(it.front, FrontId::Reach | FrontId::Tiles)) => {
                rng.u32(60..180)
            }
            true => rng.u32(16..48 + 12 * visits.min(12)),
            false => rng.u32(30..120),
        };
        let most_frames = patience + LONGEST_EXTENSION;
        let plan = Plan { patience, most_frames, ..Plan::new(from, rng.u64(..)) };
        match choice {
            Some(&Choice { front: FrontId::Tiles, .. }) if rng.bool() => {
                Plan { front: FrontId::Tiles, frames_on_the_spot: rng.u32(..patience), ..plan }
            }
            Some(&Choice { front, heading, grip, .. }) => Plan { front, heading, grip, ..plan },
            None => plan,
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
}
