//! Undoing a load, a save, an edit of the input, or the loss of a future to live play.
//!
//! Undoing swaps what was kept with what there is now, and puts that at the far end. So pressing
//! on goes further back, and comes round to the present again.

use super::RunningGame;
use crate::debug::save_state::SaveState;
use crate::debug::tracker::record::Note;
use crate::desktop::notices::Notices;
use crate::desktop::slots::SlotFile;
use crate::inspector::travel::KeptPlay;
use std::collections::VecDeque;
use std::sync::Arc;

const MOST_STEPS: usize = 8;

#[derive(Default)]
pub(super) struct Undoable {
    /// The newest is last.
    steps: VecDeque<Step>,
    /// Frames of a future that the user has not yet been told is gone.
    dropped_frames: Option<u64>,
}

enum Step {
    Save(SlotFile),
    Play(Loss, Box<KeptPlay>, VecDeque<Note>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Loss {
    Load,
    Future,
    Input,
}

impl RunningGame {
    /// The oldest steps go when their histories would take twice the cap. Mostly they share theirs.
    fn remember(&mut self, step: Step) {
        let bytes = |step: &Step| match step {
            Step::Play(_, play, _) => play.timeline.history_bytes(),
            Step::Save(_) => 0,
        };
        let steps = &mut self.undoable.steps;
        let cap = self.source.history_bytes.saturating_mul(2);
        steps.push_back(step);
        while steps.len() > MOST_STEPS
            || steps.len() > 1 && steps.iter().map(bytes).sum::<usize>() > cap
        {
            steps.pop_front();
        }
    }

    fn present_as(&self, loss: Loss) -> Option<Step> {
        Some(Step::Play(loss, KeptPlay::of(&self.inspector)?.into(), self.notes.clone()))
    }

    /// For a play that another is about to replace.
    pub(super) fn remember_play(&mut self) {
        self.keep_dropped_future();
        self.present_as(Loss::Load).into_iter().for_each(|step| self.remember(step));
    }

    pub(super) fn remember_input(&mut self, before: KeptPlay) {
        self.remember(Step::Play(Loss::Input, before.into(), self.notes.clone()));
    }

    pub fn remember_save(&mut self, before: SlotFile) {
        self.keep_dropped_future();
        self.remember(Step::Save(before));
    }

    pub(super) fn keep_dropped_future(&mut self) {
        if let Some(play) = self.inspector.travel().take_replaced_play() {
            *self.undoable.dropped_frames.get_or_insert(0) += play.timeline.future_frames();
            self.remember(Step::Play(Loss::Future, play.into(), self.notes.clone()));
        }
    }

    /// How many frames of future have been dropped since the last call, if any.
    pub fn take_dropped_frames(&mut self) -> Option<u64> {
        self.keep_dropped_future();
        self.undoable.dropped_frames.take().filter(|&frames| frames > 0)
    }

    /// A state that this play has passed through is a way back along it. Any other starts a new play.
    pub fn load_state(&mut self, state: SaveState, notices: &mut Notices) {
        self.keep_dropped_future();
        let before = self.present_as(Loss::Load);
        let part = self.recorded_part();
        let end = self.inspector.play.frames().end;
        if !self.inspector_for_edits().travel().rewind_to(&state) {
            self.end_clip();
            self.inspector.travel().restore(state);
            self.set_aside(part, notices);
        } else if self.recorder.is_some() {
            self.undoable.dropped_frames = Some(end - self.inspector.play.frames().end);
        }
        self.has_rewound = false;
        self.hurries_to = None;
        self.returns_to = None;
        before.into_iter().for_each(|step| self.remember(step));
    }

    /// Returns a line that says what it did.
    pub fn undo(&mut self, notices: &mut Notices) -> anyhow::Result<&'static str> {
        self.keep_dropped_future();
        if let Some(Step::Save(file)) = self.undoable.steps.back_mut() {
            *file = file.put_back()?;
        }
        let (done, present) = match self.undoable.steps.pop_back() {
            None => ("There is nothing to undo", None),
            Some(save @ Step::Save(_)) => ("Undid the save", Some(save)),
            Some(Step::Play(loss, play, notes)) => {
                let present = self.present_as(loss);
                self.return_to(*play, notices);
                self.notes = notes;
                self.next_noted_frame = self.inspector.play.frames().end;
                // A button that is still down would drop the future again.
                self.is_paused |= self.inspector.play.has_future();
                let done = match loss {
                    Loss::Load => "Undid the load",
                    Loss::Future => "Brought the future back",
                    Loss::Input => "Undid the edit of the input",
                };
                (done, present)
            }
        };
        present.into_iter().for_each(|step| self.undoable.steps.push_front(step));
        Ok(done)
    }

    fn return_to(&mut self, play: KeptPlay, notices: &mut Notices) {
        self.end_clip();
        let beginning = |game: &Self| game.inspector.play.first_state().map(Arc::as_ptr);
        let began = beginning(self);
        let part = self.recorded_part();
        self.inspector_for_edits().travel().return_to(play);
        self.has_rewound = false;
        self.hurries_to = None;
        self.returns_to = None;
        if beginning(self) != began {
            self.set_aside(part, notices);
        } else if let Some(recorder) = &self.recorder {
            let name = recorder.path().display();
            notices.warn(format!(
                "{name} now holds the play that came back; undoing on reaches the other"
            ));
        }
    }
}
