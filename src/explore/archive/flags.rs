//! A *flag* is a value that a byte of RAM took for the first time, and kept: a key that was picked
//! up, a door that opened, a block that leaked. The game is searched anew under each.
//!
//! Nothing says which flags matter. One counts for more if new code ran as it was set, and for
//! nothing if it turns out to pass by itself, as a blink or an enemy's direction does.

use super::{Archive, Claim, FrontId, Situation};
use crate::console::address::Address;
use crate::explore::learning::{
    BYTES_OF_A_VARIABLE, Change, Habits, MOST_VALUES_OF_A_FLAG, Senses,
};
use std::sync::Arc;

const MOST_FLAGS: usize = 400;
/// Loading a level changes hundreds of bytes at once, which all stand for the same thing.
const MOST_FLAGS_OF_AN_EVENT: usize = 16;
/// An event with more has filled a buffer, and nothing says which of them would be the thing.
const MOST_THINGS_OF_AN_EVENT: usize = 4;
/// An event that is the first to change so many bytes may have taken memory from a heap.
const FEWEST_FRESH_BYTES: usize = 3;
/// How much of the search's time an event gets, where a plain one gets 1.
const WORTH_WITH_NEW_CODE: f64 = 16.0;
const WORTH_WITH_FRESH_MEMORY: f64 = 8.0;
/// In frames. A flag that holds for less on average is a passing one.
const SHORTEST_LIFE: f64 = 300.0;
/// Until there is evidence, a flag is taken to last.
const FRAMES_OF_TRUST: f64 = 600.0;
const FRAMES_OF_TRUST_IN_A_THING: f64 = 3000.0;
const FRAMES_TO_EARN_MERIT: f64 = 100.0;
const MERIT_OF_A_PLAIN_EVENT: i64 = 48;
const MERIT_WITH_NEW_CODE: i64 = 8 * MERIT_OF_A_PLAIN_EVENT;
const MERIT_OF_A_LOSS: i64 = -4;
const WEIGHT_OF_AN_EARLIER_FLAG: f64 = 0.3;

/// Bytes that took new values together.
pub(in crate::explore) struct Event {
    pub changes: Vec<Change>,
    pub has_new_code: bool,
    /// Those of the changes' instructions that had never changed a byte, and do not store all the time.
    pub new_writers: Vec<Address>,
    /// The player did it, and not the loading of a level.
    pub is_earned: bool,
    pub situation: Arc<Situation>,
}

/// What one outing saw of a flag.
#[derive(Clone, Copy, Default)]
pub(in crate::explore) struct FlagUse {
    pub frames_held: f64,
    /// Of those, the ones in which the player was moving.
    pub frames_in_play: f64,
    pub losses: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Plain,
    /// See [`super::things`] for these two.
    Thing,
    Lack,
}

pub(in crate::explore) struct Flag {
    pub offset: u16,
    pub value: u8,
    pub(super) kind: Kind,
    /// The value that it replaced, and the instruction that did so.
    pub(super) from: u8,
    pub(super) writer: Address,
    /// How many flags of its byte led up to it.
    pub rank: u32,
    /// Its share of its event's worth.
    worth: f64,
    /// What having it may add to a situation's merit, with the flags of its byte that led up to it.
    promised_merit: i64,
    /// That, once it has been seen to last while the player moves. To be dying is no merit.
    pub merit: i64,
    seen: FlagUse,
    /// As it was first set.
    pub situation: Arc<Situation>,
}

impl Flag {
    pub fn front(&self) -> FrontId {
        match self.kind {
            Kind::Plain => FrontId::Flag(self.offset, self.value),
            Kind::Thing | Kind::Lack => FrontId::Thing(self.offset, self.value),
        }
    }

    pub(super) fn is_set_in(&self, situation: &Situation) -> bool {
        situation.packed.work_ram_byte(self.offset) == self.value
    }

    /// The flag that stands for being without this one.
    pub(super) fn lack(&self) -> Self {
        Self {
            value: self.from,
            kind: Kind::Lack,
            rank: 0,
            promised_merit: 0,
            merit: 0,
            seen: FlagUse::default(),
            situation: self.situation.clone(),
            ..*self
        }
    }

    pub fn add_use(&mut self, more: FlagUse) {
        self.seen.frames_held += more.frames_held;
        self.seen.frames_in_play += more.frames_in_play;
        self.seen.losses += more.losses;
    }

    fn has_earned_merit(&self) -> bool {
        self.seen.frames_in_play >= FRAMES_TO_EARN_MERIT + SHORTEST_LIFE * self.seen.losses
    }

    fn lasts(&self) -> bool {
        let trust =
            if self.kind == Kind::Plain { FRAMES_OF_TRUST } else { FRAMES_OF_TRUST_IN_A_THING };
        self.seen.frames_held + trust >= SHORTEST_LIFE * self.seen.losses
    }
}

impl Archive {
    pub fn merit_of(&self, ram: impl Fn(u16) -> u8) -> i64 {
        self.flags.iter().filter(|flag| ram(flag.offset) == flag.value).map(|flag| flag.merit).sum()
    }

    pub fn flag(&self, offset: u16, value: u8) -> Option<&Flag> {
        self.flags.iter().find(|flag| (flag.offset, flag.value) == (offset, value))
    }

    /// How much of the search's time each flag should get. Of a byte's flags the last comes first,
    /// so that whatever counts up is pushed further.
    pub(super) fn flag_weights(&self) -> impl Iterator<Item = (FrontId, f64)> {
        let mut last_ranks = super::Map::default();
        for flag in &self.flags {
            let last = last_ranks.entry(flag.offset).or_insert(0);
            *last = flag.rank.max(*last);
        }
        self.flags.iter().map(move |flag| {
            let later_flags = last_ranks[&flag.offset] - flag.rank;
            let worth = flag.worth * WEIGHT_OF_AN_EARLIER_FLAG.powi(later_flags as i32);
            let id = flag.front();
            (id, worth * self.room_of(id) * self.fronts[&id].freshness())
        })
    }

    /// Returns whether anything in it was still news.
    pub fn add_event(&mut self, event: Event, habits: &mut Habits, senses: &Senses) -> bool {
        let Event { mut changes, has_new_code, new_writers, is_earned, situation } = event;
        changes.retain(|change| habits.is_news(change));
        let fresh_bytes =
            changes.iter().filter(|it| habits.of(it.offset).value_count() == 0).count();
        for change in &changes {
            habits.note_value(change.offset, change.to);
            // To go back to how things were before is no step forward.
            if is_earned {
                habits.note_value(change.offset, change.from);
            }
        }
        let is_count =
            |it: &Change| it.is_carry || habits.of(it.offset).value_count() > MOST_VALUES_OF_A_FLAG;
        let (counts, flags): (Vec<_>, Vec<_>) = changes.into_iter().partition(is_count);
        let variables = variables_of(&new_writers, &flags);
        let has_new_variable = variables.is_some();
        let chosen = variables.unwrap_or_else(|| likeliest(&flags, habits));
        let is_notable = has_new_code
            || is_earned && (has_new_variable || chosen.iter().any(|it| self.is_like_a_thing(it)));
        let (worth, merit) = match (is_notable, fresh_bytes) {
            (true, _) => (WORTH_WITH_NEW_CODE, MERIT_WITH_NEW_CODE),
            (_, FEWEST_FRESH_BYTES..) => (WORTH_WITH_FRESH_MEMORY, MERIT_OF_A_PLAIN_EVENT),
            _ => (1.0, MERIT_OF_A_PLAIN_EVENT),
        };
        for &Change { offset, from, to, writer, .. } in &chosen {
            // Lives and health count down, and to lose them is no merit.
            let is_loss = from > 1 && to == from - 1;
            let own_merit = match (is_loss, is_earned) {
                (true, _) => MERIT_OF_A_LOSS,
                (_, true) => merit / chosen.len() as i64,
                _ => 0,
            };
            let is_thing = is_notable && own_merit > 0 && chosen.len() <= MOST_THINGS_OF_AN_EVENT;
            let before = self.flag_before(offset, from);
            let flag = Flag {
                offset,
                value: to,
                kind: if is_thing { Kind::Thing } else { Kind::Plain },
                from,
                writer,
                rank: before.map_or(0, |flag| flag.rank + 1),
                worth: worth / chosen.len() as f64,
                promised_merit: own_merit + before.map_or(0, |flag| flag.promised_merit),
                merit: 0,
                seen: FlagUse::default(),
                situation: situation.clone(),
            };
            self.add_flag(flag, senses);
        }
        if let Some(count) = counts.iter().min_by_key(|it| habits.of(it.offset).changes) {
            self.add(Claim::named(FrontId::Counts, (count.offset, count.to), situation));
        }
        !chosen.is_empty()
    }

    /// The one that a change from this value carries on.
    pub(super) fn flag_before(&self, offset: u16, from: u8) -> Option<&Flag> {
        self.flag(offset, from).filter(|flag| flag.kind != Kind::Lack)
    }

    fn add_flag(&mut self, flag: Flag, senses: &Senses) {
        let key = flag.front().key_for(flag.situation.place(senses));
        let claim = Claim { key, ..Claim::named(flag.front(), (), flag.situation.clone()) };
        self.fronts.entry(flag.front()).or_default().add(claim);
        self.flags.push(flag);
    }

    /// Gives up the flags that have turned out to mean nothing, and the weakest if there are too many.
    pub fn review_flags(&mut self, habits: &Habits, senses: &Senses) {
        let mut promises: Vec<f64> = self.flag_weights().map(|(_, weight)| weight).collect();
        let mut is_kept = promises.clone().into_iter();
        promises.sort_by(|one, other| other.total_cmp(one));
        let too_weak = promises.get(MOST_FLAGS).copied().unwrap_or(-1.0);
        let mut have_merits_changed = false;
        self.flags.retain(|flag| {
            let means_something = flag.lasts()
                && !senses.area_bytes.contains(&flag.offset)
                && !habits.is_restless(flag.offset)
                && !habits.fills_table(flag.writer);
            let stays = is_kept.next().is_some_and(|promise| promise > too_weak) && means_something;
            if !stays {
                self.fronts.shift_remove(&flag.front());
                have_merits_changed |= flag.merit != 0;
            }
            stays
        });
        let mut lacks = Vec::new();
        for flag in &mut self.flags {
            let merit = if flag.has_earned_merit() { flag.promised_merit } else { 0 };
            let before = std::mem::replace(&mut flag.merit, merit);
            have_merits_changed |= before != merit;
            lacks.extend((flag.kind == Kind::Thing && before < merit).then(|| flag.lack()));
        }
        lacks.into_iter().for_each(|lack| self.add_lack(lack));
        if have_merits_changed {
            [FrontId::Richest, FrontId::Tiles].into_iter().for_each(|id| self.work_out_merits(id));
        }
    }

    fn work_out_merits(&mut self, id: FrontId) {
        let merit_of = |(_, cell): (_, &super::Cell)| {
            cell.situation
                .as_ref()
                .map_or(cell.merit, |it| self.merit_of(|at| it.packed.work_ram_byte(at)))
        };
        let merits: Vec<_> = self.cells_of(id).map(merit_of).collect();
        if let Some(front) = self.fronts.get_mut(&id) {
            front
                .cells
                .values_mut()
                .zip(merits)
                .for_each(|(cell, merit)| (cell.merit, cell.openings) = (merit, None));
        }
    }
}

/// If new code has set a few variables, the rest of an event is the message or the sprite that tells of it.
fn variables_of(new_writers: &[Address], changes: &[Change]) -> Option<Vec<Change>> {
    let bytes_of = |writer| changes.iter().filter(|it| it.writer == writer).count();
    let is_variable = |it: &&Change| {
        new_writers.contains(&it.writer) && bytes_of(it.writer) <= BYTES_OF_A_VARIABLE.into()
    };
    let variables: Vec<_> = changes.iter().filter(is_variable).copied().collect();
    (1..=MOST_THINGS_OF_AN_EVENT).contains(&variables.len()).then_some(variables)
}

/// A variable of the game's changes seldom and alone. A buffer changes with its neighbours.
fn likeliest(changes: &[Change], habits: &Habits) -> Vec<Change> {
    let mut offsets: Vec<_> = changes.iter().map(|change| change.offset).collect();
    offsets.sort_unstable();
    let neighbours = |at: u16| {
        offsets.partition_point(|&it| it <= at.saturating_add(8))
            - offsets.partition_point(|&it| it < at.saturating_sub(8))
    };
    let mut chosen = changes.to_vec();
    chosen
        .sort_by_cached_key(|it| (neighbours(it.offset), habits.of(it.offset).changes, it.offset));
    chosen.truncate(MOST_FLAGS_OF_AN_EVENT);
    chosen
}
