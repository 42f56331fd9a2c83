//! Makes the way to a bug shorter, and takes out the presses that it can do without.
//!
//! Each edit is tried from the last snapshot before it. Most edits of a long play send the player
//! elsewhere, so a *careful* try ends as soon as the player has left the old track. That makes a
//! failure cheap, and leaves the budget for the successes, which must run to the end.

use crate::console::ports::Buttons;
use crate::debug::actions::Pads;
use crate::debug::trial::Packed;
use crate::explore::archive::Map;
use crate::explore::crew::Worker;
use crate::explore::examination::Signature;
use crate::explore::leads::{Lock, Symptom, has_crashed};
use crate::explore::learning::{Position, hash_of};
use crate::explore::outing::{Knowledge, stack_of};
use crate::explore::subject::Subject;
use std::collections::HashSet;
use std::ops::Range;

const MOST_SNAPSHOTS: usize = 256;
const FRAMES_OFF_TRACK: u32 = 16;
/// In squares of the grid.
const WIDTH_OF_THE_TRACK: f64 = 0.75;
const SHORTEST_DETOUR: usize = 8;
/// What a test for a dead end takes, after the play.
const FRAMES_TO_TELL_A_LOCK: u64 = 64;
/// With so many replays to spare, the cuts that may find a wholly other way come first.
const REPLAYS_FOR_BOLD_CUTS: u64 = 30;
const LONGEST_BOLD_PLAY: usize = 600;
/// About what it takes to try each press for a few frames.
const REPLAYS_FOR_IDLE_PRESSES: u64 = 6;
/// A game keeps the pad of this frame and the last.
const FRAMES_TO_FORGET_A_PRESS: usize = 3;

#[derive(Clone, Copy)]
pub(super) enum Target<'a> {
    Symptom(&'a Symptom),
    Lock(&'a Lock),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Manner {
    /// It counts only if RAM is soon just as it was, and then the rest need not be run.
    Traceless,
    Careful,
    Bold,
}

/// The end of one frame.
#[derive(Clone, Copy)]
struct Footprint {
    position: Option<Position>,
    /// Two frames with the same may have only a detour between them.
    whereabouts: u64,
    /// Of work RAM without the stack.
    checksum: u32,
}

pub(super) struct Shrinker<'a> {
    worker: &'a mut Worker,
    subject: &'a Subject,
    known: &'a Knowledge,
    target: Target<'a>,
    is_hurried: &'a (dyn Fn() -> bool + Sync),
    /// The worker's count of frames at which the allowance is spent.
    deadline: u64,
    inputs: Vec<Pads>,
    run_to_the_end: Vec<Pads>,
    track: Vec<Footprint>,
    /// Each with the number of inputs before it.
    snapshots: Vec<(usize, Packed)>,
}

impl<'a> Shrinker<'a> {
    pub fn new(
        worker: &'a mut Worker,
        subject: &'a Subject,
        known: &'a Knowledge,
        target: Target<'a>,
        frames: u64,
        is_hurried: &'a (dyn Fn() -> bool + Sync),
    ) -> Self {
        let deadline = worker.frames_run() + frames;
        Self {
            worker,
            subject,
            known,
            target,
            is_hurried,
            deadline,
            inputs: Vec::new(),
            run_to_the_end: Vec::new(),
            track: Vec::new(),
            snapshots: Vec::new(),
        }
    }

    /// Starts from the first of these plays that shows the bug. It returns the best that it got to, and
    /// the last that it ran to the end if that is another. Both are missing if the allowance is too small.
    pub fn shrink(mut self, plays: &[Vec<Pads>]) -> Vec<Vec<Pads>> {
        if !plays.iter().any(|play| self.attempt(0..0, play, Manner::Bold)) {
            return Vec::new();
        }
        loop {
            let before = self.inputs.clone();
            let kept_back =
                (REPLAYS_FOR_IDLE_PRESSES * self.inputs.len() as u64).min(self.frames_left() / 2);
            self.deadline -= kept_back;
            if self.frames_left() >= REPLAYS_FOR_BOLD_CUTS * self.inputs.len() as u64 {
                self.cut_stretches(self.inputs.len() / 8, Manner::Bold);
            }
            self.cut_detours();
            self.deadline += kept_back;
            self.drop_presses(Manner::Traceless);
            let is_short = self.frames_left() >= REPLAYS_FOR_BOLD_CUTS * self.inputs.len() as u64;
            self.drop_buttons();
            self.drop_presses(if is_short && self.inputs.len() < LONGEST_BOLD_PLAY {
                Manner::Bold
            } else {
                Manner::Careful
            });
            self.cut_stretches(1, Manner::Careful);
            if self.inputs == before {
                let mut plays = vec![self.inputs, self.run_to_the_end];
                plays.dedup();
                return plays;
            }
        }
    }

    fn frames_left(&self) -> u64 {
        if (self.is_hurried)() { 0 } else { self.deadline.saturating_sub(self.worker.frames_run()) }
    }

    /// Halves first, and then ever shorter stretches down to `shortest`. The last are the cheapest to try.
    fn cut_stretches(&mut self, shortest: usize, manner: Manner) {
        let mut length = self.inputs.len() / 2;
        while length >= shortest.max(1) {
            let mut end = self.inputs.len();
            while end >= length {
                self.attempt(end - length..end, &[], manner);
                end = (end - length).min(self.inputs.len());
            }
            length /= 2;
        }
    }

    /// The longest first, of the stretches that end where they began.
    fn cut_detours(&mut self) {
        let mut tried = HashSet::new();
        loop {
            let last_at: Map<_, _> =
                self.track.iter().enumerate().map(|(frame, it)| (it.whereabouts, frame)).collect();
            let detours = self
                .track
                .iter()
                .enumerate()
                .map(|(frame, it)| (frame + 1..last_at[&it.whereabouts] + 1, it.whereabouts));
            let mut detours: Vec<_> =
                detours.filter(|(frames, _)| frames.len() >= SHORTEST_DETOUR).collect();
            detours.sort_by_key(|(frames, _)| std::cmp::Reverse(frames.len()));
            // Those of about one length from one spot would fail alike.
            let mut untried = detours
                .into_iter()
                .filter(|(frames, spot)| tried.insert((*spot, frames.len() / SHORTEST_DETOUR)));
            if !untried.any(|(frames, _)| self.attempt(frames, &[], Manner::Careful)) {
                return;
            }
        }
    }

    fn attempt_without(
        &mut self,
        frames: Range<usize>,
        pad: usize,
        buttons: Buttons,
        manner: Manner,
    ) -> bool {
        let is_held = |frame: &usize| !self.inputs[*frame][pad].common(buttons).is_empty();
        let Some(first) = (frames.start..frames.end.min(self.inputs.len())).find(is_held) else {
            return true;
        };
        let frames = first..frames.end.min(self.inputs.len());
        let mut fewer = self.inputs[frames.clone()].to_vec();
        fewer.iter_mut().for_each(|pads| pads[pad] = pads[pad].without(buttons));
        self.attempt(frames, &fewer, manner)
    }

    /// Each wholly, or else after the menus.
    fn drop_buttons(&mut self) {
        let of_six = Buttons::X | Buttons::Y | Buttons::Z | Buttons::MODE;
        for pad in 0..2 {
            for buttons in [of_six].into_iter().chain(Buttons::NAMED.map(|(_, button)| button)) {
                let end = self.inputs.len();
                let in_play =
                    self.track.iter().position(|it| it.position.is_some_and(|it| it.is_players));
                if !self.attempt_without(0..end, pad, buttons, Manner::Careful) {
                    self.attempt_without(
                        in_play.unwrap_or(0).max(end / 8)..end,
                        pad,
                        buttons,
                        Manner::Careful,
                    );
                }
            }
        }
    }

    /// One at a time, from the last.
    fn drop_presses(&mut self, manner: Manner) {
        for frame in (0..self.inputs.len()).rev() {
            for (pad, button) in
                (0..2).flat_map(|pad| Buttons::NAMED.map(|(_, button)| (pad, button)))
            {
                let is_down = |frame: usize| {
                    self.inputs.get(frame).is_some_and(|pads| pads[pad].contains(button))
                };
                if is_down(frame) && !frame.checked_sub(1).is_some_and(is_down) {
                    let end = (frame..).find(|&later| !is_down(later)).unwrap_or(frame);
                    self.attempt_without(frame..end, pad, button, manner);
                }
            }
        }
    }

    fn footprint(&self) -> Footprint {
        let (senses, player) = (&self.known.senses, self.worker.trial.player());
        let reading = senses.read(self.subject, player);
        let ram = |offset: u16| player.console.work_ram()[usize::from(offset)];
        let spot =
            reading.position.map(|it| it.at.map(|at| (8.0 * at / senses.square_for(it)) as i64));
        let area = senses.place_of(&reading, ram).area;
        let stack = stack_of(player, self.known.lowest_stack);
        let (below, rest) = player.console.work_ram().split_at(stack.start);
        let mut checksum = crc32fast::Hasher::new();
        checksum.update(below);
        checksum.update(rest.get(stack.len()..).unwrap_or_default());
        Footprint {
            checksum: checksum.finalize(),
            position: reading.position,
            whereabouts: hash_of((area, spot, self.known.archive.merit_of(ram))),
        }
    }

    fn is_off_track(&self, now: Footprint, old_frame: usize) -> bool {
        let of_player = |footprint: &Footprint| footprint.position.filter(|it| it.is_players);
        match (self.track.get(old_frame).and_then(of_player), of_player(&now)) {
            (Some(old), Some(new)) => {
                old.distance_to(new) > WIDTH_OF_THE_TRACK * self.known.senses.square
            }
            (old, _) => old.is_some(),
        }
    }

    fn is_locked_as(&mut self, lock: &Lock) -> bool {
        let Worker { trial, liveness, .. } = &mut *self.worker;
        trial.code.contains(lock.dead_end.pc)
            && !liveness.answers_at_once(&trial.console().state())
            && Signature::of(trial).is_like(&lock.signature)
    }

    /// Puts other inputs in the place of some, and keeps that if the bug still shows.
    fn attempt(&mut self, frames: Range<usize>, others: &[Pads], manner: Manner) -> bool {
        let mut inputs =
            [&self.inputs[..frames.start], others, &self.inputs[frames.end..]].concat();
        let kept_snapshots = self
            .snapshots
            .partition_point(|&(at, _)| at <= frames.start.min(inputs.len().saturating_sub(1)));
        let root = &self.known.archive.root.packed;
        let (first, packed) =
            self.snapshots[..kept_snapshots].last().map_or((0, root), |(at, it)| (*at, it));
        let end = if manner == Manner::Traceless {
            frames.end + FRAMES_TO_FORGET_A_PRESS
        } else {
            inputs.len()
        };
        if end > inputs.len() || self.frames_left() < (end - first) as u64 + FRAMES_TO_TELL_A_LOCK {
            return false;
        }
        self.worker.trial.unpack(packed);
        let spacing = inputs.len().div_ceil(MOST_SNAPSHOTS).max(8);
        let (mut track, mut snapshots) = (Vec::new(), Vec::<(usize, Packed)>::new());
        let (mut frames_off_track, mut has_shown) = (0, false);
        for (frame, &pads) in inputs[..end].iter().enumerate().skip(first) {
            self.worker.trial.run_frame(pads);
            let now = self.footprint();
            track.push(now);
            has_shown = matches!(self.target, Target::Symptom(it) if it.shows(&self.worker.trial, self.subject));
            let old_frame = if frame < frames.start {
                frame
            } else {
                (frame + frames.len()).saturating_sub(others.len())
            };
            frames_off_track =
                if self.is_off_track(now, old_frame) { frames_off_track + 1 } else { 0 };
            if has_shown {
                break;
            } else if has_crashed(&self.worker.trial)
                || manner == Manner::Careful && frames_off_track == FRAMES_OFF_TRACK
            {
                return false;
            } else if (frame + 1 - first).is_multiple_of(spacing) {
                let older = snapshots.last().map_or(packed, |(_, older)| older);
                snapshots.push((
                    frame + 1,
                    self.worker.trial.pack(Some(older), &self.known.archive.ledger),
                ));
            }
        }
        if manner == Manner::Traceless && !has_shown {
            let is_as_before =
                track.last().map(|it| it.checksum) == self.track.get(end - 1).map(|it| it.checksum);
            if is_as_before && end < inputs.len() {
                let later = self.snapshots.partition_point(|&(at, _)| at <= end);
                self.snapshots.splice(kept_snapshots..later, snapshots);
                self.track.splice(first..end, track);
                self.inputs = inputs;
                return true;
            }
            return false;
        }
        let target = self.target;
        if !has_shown && !matches!(target, Target::Lock(lock) if self.is_locked_as(lock)) {
            return false;
        }
        inputs.truncate(first + track.len());
        self.run_to_the_end.clone_from(&inputs);
        self.inputs = inputs;
        self.track.splice(first.., track);
        self.snapshots.splice(kept_snapshots.., snapshots);
        true
    }
}
