//! What an outing notes of the game's variables: new values, and how long the known ones last.

use super::Outing;
use super::ram_watch::FRAMES_TO_SETTLE;
use crate::console::clock::TICKS_PER_LINE;
use crate::debug::player::Player;
use crate::debug::tracker::calls::Call;
use crate::engine::probes::ProfileProbes;
use crate::explore::archive::{Archive, Event, FlagUse, FrontId, Map};
use crate::explore::learning::{BYTES_OF_A_VARIABLE, Change, Place, Wrap};
use crate::inspector::liveness::Scenery;
use std::ops::Range;

const FRAMES_BETWEEN_LOOKS: u32 = 4;
/// A room's number may change before the screen fades, and the position after.
const FRAMES_NEAR_A_JUMP: u32 = 40;
const FRAMES_AT_A_JUMP: u32 = 16;
/// The stack's low mark is taken at calls, so the last callee's locals lie below it.
const LARGEST_STACK_FRAME: usize = 256;
const LARGEST_STACK: usize = 0x1000;
/// About 40 frames, which is longer than most levels take to load.
const TICKS_OF_A_LASTING_CALL: u64 = 10_000 * TICKS_PER_LINE;
/// Its return address.
const BYTES_PUSHED_FOR_A_CALL: usize = 4;
/// To lose a key with a life does not show that the key would have gone by itself.
const LOSS_AT_A_JUMP: f64 = 0.25;
/// More bytes than this change when a level is loaded.
const MOST_CHANGES_THAT_ARE_EARNED: usize = 96;

pub(super) struct Variables {
    /// For each of the archive's flags, whether it held at the last look.
    held: Vec<bool>,
    uses: Vec<FlagUse>,
    /// The values that this outing has already brought as news.
    brought: Vec<(u16, u8)>,
}

impl Variables {
    pub fn new(archive: &Archive, ram: &[u8]) -> Self {
        let held = archive.flags.iter().map(|flag| ram[usize::from(flag.offset)] == flag.value);
        Self {
            held: held.collect(),
            uses: vec![FlagUse::default(); archive.flags.len()],
            brought: Vec::new(),
        }
    }
}

/// An empty stack may start just past RAM's end.
fn stack_offset(pointer: u32) -> usize {
    usize::from(pointer.wrapping_sub(1) as u16) + 1
}

/// The part of work RAM that holds only return addresses and passing locals. Those of a call that has
/// lasted are left out of it, since a game may keep all its state in its main loop's.
pub(in crate::explore) fn stack_of(player: &Player<ProfileProbes>, lowest: usize) -> Range<usize> {
    let console = &player.console;
    let now = stack_offset(console.registers().stack_pointers()[1]);
    let is_recent = |call: &&Call| call.started_at() + TICKS_OF_A_LASTING_CALL > console.now().0;
    let entries = player.tracker.calls().iter().filter(is_recent).filter_map(Call::stack_offset);
    // A task has a stack of its own, and a game may move its stack. What lies between is none.
    let is_on_this_stack = |entry: &usize| (now..now + LARGEST_STACK).contains(entry);
    let outermost = entries.map(usize::from).filter(is_on_this_stack).max();
    let floor = lowest.min(now).saturating_sub(LARGEST_STACK_FRAME);
    let top = outermost.map_or(now, |entry| entry + BYTES_PUSHED_FOR_A_CALL);
    floor.max(now.saturating_sub(LARGEST_STACK))..top
}

impl Outing<'_> {
    pub(super) fn note_variables(&mut self) {
        let player = self.worker.trial.player();
        let lowest = player.raw_record().lowest_stack.map_or(usize::MAX, stack_offset);
        self.haul.lowest_stack = self.haul.lowest_stack.min(lowest);
        let stack = stack_of(player, self.haul.lowest_stack);
        self.worker.ram.look(
            player.console.work_ram(),
            &self.worker.trial.writers,
            self.frame,
            self.known.habits.heeded(),
            stack,
        );
        if self.frame.is_multiple_of(FRAMES_BETWEEN_LOOKS) {
            self.note_flags();
            let settled = self.worker.ram.take_settled(self.frame);
            self.note_news(&settled);
            self.claim_reaches(&settled);
            self.haul.changes.extend(settled);
        }
    }

    /// At most one in an outing, and not while a room may still be being drawn.
    pub(super) fn take_view(&mut self, place: Place) {
        let is_drawn = self.frame > FRAMES_BETWEEN_LOOKS
            && !self.movement.has_jumped_near(self.frame, FRAMES_BETWEEN_LOOKS);
        if self.wants_view && is_drawn && self.known.views.is_viewpoint(place) {
            self.wants_view = false;
            let scenery = Scenery::of(&self.worker.trial.console().hardware().vdp);
            let situation = self.situation();
            self.haul.view = Some(self.known.views.compared(place.square, scenery, situation));
        }
    }

    fn note_flags(&mut self) {
        let (archive, ram) = (&self.known.archive, self.worker.trial.console().work_ram());
        let is_in_play = self.known.has_no_player
            || self.knows_player() && self.movement.frames_at_rest < FRAMES_BETWEEN_LOOKS;
        let Variables { held, uses, .. } = &mut self.variables;
        for ((flag, held), seen) in archive.flags.iter().zip(held).zip(uses) {
            let now = ram[usize::from(flag.offset)];
            let has_gone_further = || {
                let is_new = self.known.habits.is_new_value(flag.offset, now);
                archive.flag(flag.offset, now).map_or(is_new, |next| next.rank > flag.rank)
            };
            if now == flag.value {
                seen.frames_held += f64::from(FRAMES_BETWEEN_LOOKS);
                seen.frames_in_play +=
                    if is_in_play { f64::from(FRAMES_BETWEEN_LOOKS) } else { 0.0 };
            } else if *held && !has_gone_further() {
                seen.losses += if self.movement.has_jumped_near(self.frame, FRAMES_AT_A_JUMP) {
                    LOSS_AT_A_JUMP
                } else {
                    1.0
                };
            }
            *held = now == flag.value;
        }
    }

    fn note_news(&mut self, settled: &[Change]) {
        let (brought, habits) = (&mut self.variables.brought, &self.known.habits);
        let is_stored_again = |it: &Change| {
            self.worker.trial.writers.frames_since_write(it.offset) < FRAMES_BETWEEN_LOOKS
        };
        // An entry of a list that is built anew in each frame, such as the sprites', says nothing of progress.
        let is_rebuilt = |it: &Change| is_stored_again(it) && habits.stores_in_a_table(it.writer);
        let is_news = |it: &&Change| {
            habits.is_news(it)
                && !is_rebuilt(it)
                && brought.binary_search(&(it.offset, it.to)).is_err()
        };
        let changes: Vec<_> = settled.iter().filter(is_news).copied().collect();
        let Some(frame) = changes.iter().map(|change| change.frame).min() else { return };
        brought.extend(changes.iter().map(|change| (change.offset, change.to)));
        brought.sort_unstable();
        let is_flag =
            |it: &Change| !it.is_carry && self.known.habits.of(it.offset).value_count() < 8;
        if changes.iter().any(is_flag) {
            self.last_gain = self.frame;
        }
        let is_players_doing = self.known.has_no_player
            || self.knows_player()
                && self.movement.has_moved_since(frame.saturating_sub(60))
                && !self.movement.has_jumped_near(frame, FRAMES_AT_A_JUMP);
        let is_new = |it: &&Change| habits.reach_of(it.writer).is_none() && !is_stored_again(it);
        let event = Event {
            new_writers: changes.iter().filter(is_new).map(|it| it.writer).collect(),
            changes,
            has_new_code: self.claiming.last_new_code.is_some_and(|last| last + 1 >= frame),
            is_earned: is_players_doing && settled.len() <= MOST_CHANGES_THAT_ARE_EARNED,
            situation: self.situation(),
        };
        self.haul.events.push(event);
    }

    /// An instruction that stores further on than ever fills a buffer, or takes from a heap that leaks.
    fn claim_reaches(&mut self, settled: &[Change]) {
        let mut furthest = Map::<Place, i64>::default();
        for change in settled {
            let Some([lowest, highest]) = self.known.habits.reach_of(change.writer) else {
                continue;
            };
            for (sign, edge) in [(-1, lowest), (1, highest)] {
                let (key, merit) =
                    (Place::named((change.writer, sign)), sign * i64::from(change.offset));
                let beyond = merit - sign * i64::from(edge);
                if beyond >= BYTES_OF_A_VARIABLE.into()
                    || beyond >= 0 && self.known.archive.has_cell(FrontId::Reach, key)
                {
                    let best = furthest.entry(key).or_insert(merit);
                    *best = merit.max(*best);
                }
            }
        }
        furthest.into_iter().for_each(|(key, merit)| self.offer(FrontId::Reach, key, merit));
    }

    pub(super) fn awaits_new_value(&self) -> bool {
        self.worker.ram.awaits(|change| !change.is_carry && self.known.habits.is_news(change))
    }

    pub(super) fn finish_variables(&mut self) {
        let haul = &mut self.haul;
        for change in &mut haul.changes {
            change.is_near_jump = self.movement.has_jumped_near(change.frame, FRAMES_NEAR_A_JUMP);
        }
        let has_settled =
            |wrap: &&Wrap| wrap.frame + FRAMES_TO_SETTLE + FRAMES_BETWEEN_LOOKS < self.frame;
        haul.wraps = self.movement.wraps.iter().filter(has_settled).copied().collect();
        haul.flurries = self.worker.ram.take_flurries();
        haul.flag_uses = std::mem::take(&mut self.variables.uses);
    }
}
