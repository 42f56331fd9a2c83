//! Changing what was pressed in a play that has already run.
//!
//! History cannot outlive the frames that led to it. So the session goes back to the first changed
//! frame and drops its future, and keeps the edited input to play from as it runs on. Until it has
//! caught up, that input counts as a future of its own: a recording has it, and a button drops it.

use super::actions::{Action, Entry, Moment};
use super::recording::Recording;
use super::session::Session;
use super::tracker::Probes;
use crate::console::ports::{Buttons, Controls, Hand};
use std::ops::Range;

#[derive(Clone, Debug)]
pub(crate) struct InputEdit {
    pub frames: Range<u64>,
    pub change: Change,
}

/// Players are numbered from 0.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Change {
    Press(usize, Buttons),
    Release(usize, Buttons),
    Replace(usize, Hand),
    /// They are new frames, in which nobody does anything.
    Insert,
    Delete,
}

impl Recording {
    /// Resets, cheats and edits move with their frames. Those of a deleted frame go to the next.
    pub fn edit(&mut self, InputEdit { frames, change }: &InputEdit) {
        let length = frames.end - frames.start;
        for frame in [frames.start, frames.end, self.frames.end] {
            self.start_hold_at(frame);
        }
        self.frames.end = match change {
            Change::Insert => self.frames.end.max(frames.start).saturating_add(length),
            Change::Delete => {
                self.frames.end.saturating_sub(length).max(frames.start.min(self.frames.end))
            }
            _ => self.frames.end.max(frames.end),
        };
        self.entries.retain_mut(|entry| entry.follow(frames, *change));
        if let Change::Insert = change {
            self.insert_hold(frames.start, Controls::default());
        }
        let mut held = Controls::default();
        self.entries.retain(|entry| match entry.action {
            Action::Hold(next) => {
                entry.moment.frame < self.frames.end && std::mem::replace(&mut held, next) != next
            }
            _ => true,
        });
    }

    fn start_hold_at(&mut self, frame: u64) {
        let held = self.held_in(frame);
        self.entries.retain(|it| it.moment.frame != frame || !matches!(it.action, Action::Hold(_)));
        self.insert_hold(frame, held);
    }

    fn insert_hold(&mut self, frame: u64, held: Controls) {
        let place = self.entries.partition_point(|entry| entry.moment.frame < frame);
        self.entries
            .insert(place, Entry { moment: Moment::start_of(frame), action: Action::Hold(held) });
    }
}

impl Entry {
    /// Returns whether it stays. One that moves loses its tick, which would lie in another frame.
    fn follow(&mut self, frames: &Range<u64>, change: Change) -> bool {
        let (frame, length) = (self.moment.frame, frames.end - frames.start);
        match (change, &mut self.action) {
            _ if frame < frames.start => {}
            (Change::Insert, _) => self.moment = Moment::start_of(frame.saturating_add(length)),
            (Change::Delete, Action::Hold(_)) if frame < frames.end => return false,
            (Change::Delete, _) => self.moment = Moment::start_of(frame.max(frames.end) - length),
            _ if frame >= frames.end => {}
            (Change::Press(player, buttons), Action::Hold(held)) => {
                held.0[player].buttons |= buttons
            }
            (Change::Release(player, buttons), Action::Hold(held)) => {
                held.0[player].buttons = held.0[player].buttons.without(buttons);
            }
            (Change::Replace(player, hand), Action::Hold(held)) => held.0[player] = hand,
            _ => {}
        }
        true
    }
}

impl<P: Probes> Session<P> {
    /// The edited input, while some of it has yet to run.
    pub(super) fn edited_future(&self) -> Option<&Recording> {
        self.edited.as_deref().filter(|input| input.frames.end > self.head.frame)
    }

    /// Whether live play from here would drop anything.
    pub fn has_future(&self) -> bool {
        self.is_in_past() || self.edited_future().is_some()
    }

    /// The recording that the play began with, while some of it has yet to run.
    pub fn recording_under_way(&self) -> Option<&Recording> {
        self.recording
            .as_ref()
            .filter(|it| it.frames.end > self.head.frame && !it.entries.is_empty())
    }

    /// As [`Self::recording`], with the rest of a recording that is being played.
    pub fn whole_input(&self) -> Recording {
        match self.recording_under_way() {
            Some(rest) => self.recording().spliced_into(rest),
            None => self.recording(),
        }
    }

    /// The first whole frame of history.
    pub fn first_editable_frame(&self) -> u64 {
        self.origin().frame + u64::from(!self.origin().is_between_frames())
    }

    /// The recording itself stays, since the battery save came from it.
    pub fn stop_playback(&mut self) {
        self.recording.iter_mut().for_each(|played| played.entries.clear());
    }

    /// Afterwards the session stands before the first changed frame. It must keep a history.
    pub fn edit_input(&mut self, edit: &InputEdit) {
        let mut input = self.whole_input();
        input.edit(edit);
        self.stop_playback();
        let start = Moment::start_of(edit.frames.start);
        if start < self.head {
            self.seek(start);
            self.take_over();
        }
        self.edited = Some(input.into());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::console::cartridge::Rom;
    use crate::debug::recording::Builds;

    fn edited(frames: Range<u64>, change: Change) -> String {
        let text = "megascope recording 1\nstop 10\n2 hold a\n4@99 reset\n6 hold b\nend";
        let mut input = Recording::parse(text, &Rom::new(vec![0; 0x200]), Builds::Any).unwrap();
        input.edit(&InputEdit { frames, change });
        let text = input.to_string();
        text.lines().skip(1).take_while(|line| *line != "end").collect::<Vec<_>>().join("; ")
    }

    #[test]
    fn an_edit_changes_its_frames_and_keeps_the_rest() {
        let cases = [
            (
                1..3,
                Change::Press(2, Buttons::C),
                "stop 10; 1 hold p3:c; 2 hold a; 3 hold p3:none; 4@99 reset; 6 hold b",
            ),
            (
                3..8,
                Change::Release(0, Buttons::A),
                "stop 10; 2 hold a; 3 hold none; 4@99 reset; 6 hold b",
            ),
            (
                12..13,
                Change::Replace(0, Buttons::C.into()),
                "stop 13; 2 hold a; 4@99 reset; 6 hold b; 10 hold none; 12 hold c",
            ),
            (3..5, Change::Insert, "stop 12; 2 hold a; 3 hold none; 5 hold a; 6 reset; 8 hold b"),
            (3..7, Change::Delete, "stop 6; 2 hold a; 3 reset; 3 hold b"),
            (5..20, Change::Delete, "stop 5; 2 hold a; 4@99 reset"),
        ];
        for (frames, change, expected) in cases {
            assert_eq!(edited(frames, change), expected, "{change:?}");
        }
    }
}
