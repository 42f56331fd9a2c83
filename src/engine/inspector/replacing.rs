//! Replacing the play with a loaded state, or its future with live play, and undoing either.

use super::{FrameSummary, Inspector};
use crate::debug::save_state::SaveState;
use crate::debug::timeline::Timeline;

/// A whole play, with the moment that was on show.
pub(crate) struct KeptPlay {
    pub timeline: Timeline,
    summaries: Vec<FrameSummary>,
}

impl Inspector {
    /// `None` if no history is kept.
    pub fn keep_play(&self) -> Option<KeptPlay> {
        Some(KeptPlay { timeline: self.session.timeline()?, summaries: self.summaries.clone() })
    }

    pub fn return_to(&mut self, play: KeptPlay) {
        self.session.return_to(play.timeline);
        self.summaries = play.summaries;
        self.forget_later_hits();
    }

    pub(super) fn keep_future(&mut self) {
        if self.is_in_past() {
            self.replaced = self.keep_play();
        }
    }

    /// The play as it was before a button, an edit or a reset last replaced its future.
    pub fn take_replaced_play(&mut self) -> Option<KeptPlay> {
        self.replaced.take()
    }

    /// Goes back to where this play passed through the state, and plays live from there, so that
    /// the history and the recording up to it stay. Returns false if it never did.
    pub fn rewind_to(&mut self, state: &SaveState) -> bool {
        let Some(moment) = self.session.moment_of(state) else { return false };
        self.seek(moment);
        self.session.take_over();
        self.forget_lost_frames();
        true
    }

    /// History starts afresh from the state, which must be of this ROM.
    pub fn restore(&mut self, state: SaveState) {
        self.session.load_state(state);
        self.summaries.clear();
        self.forget_later_hits();
    }
}
