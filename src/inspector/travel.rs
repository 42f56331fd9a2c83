//! Moving through time: to a moment of history, to a loaded state, or back to a play that was replaced.

use super::Inspector;
use super::reports::FrameSummary;
use super::stepping::Stepper;
use super::why::Write;
use crate::console::clock::TICKS_PER_LINE;
use crate::debug::Moment;
use crate::debug::input_edit::InputEdit;
use crate::debug::save_state::SaveState;
use crate::debug::timeline::Timeline;
use std::sync::Arc;

/// By then the Z80 has caught up with any moment.
const LONGEST_Z80_LAG: u64 = TICKS_PER_LINE;

/// A whole play, with the moment that was on show.
pub(crate) struct KeptPlay {
    pub timeline: Timeline,
    summaries: Vec<FrameSummary>,
}

impl KeptPlay {
    /// `None` if no history is kept.
    pub fn of(inspector: &Inspector) -> Option<Self> {
        let timeline = inspector.play.session.timeline()?;
        Some(Self { timeline, summaries: inspector.reports.summaries().to_vec() })
    }
}

pub(crate) struct Travel<'a> {
    inspector: &'a mut Inspector,
}

impl<'a> Travel<'a> {
    pub(super) fn new(inspector: &'a mut Inspector) -> Self {
        Self { inspector }
    }

    /// Goes as near to a moment as history reaches.
    pub fn seek(&mut self, moment: Moment) {
        self.inspector.play.session.seek(moment);
    }

    /// Goes to just before the instruction that made a write.
    pub fn seek_write(&mut self, write: &Write) {
        let Some(began_at) = write.z80_began_at else { return self.seek(write.moment) };
        self.seek(Moment { clock: began_at + LONGEST_Z80_LAG, ..write.moment });
        let breakpoints = std::mem::take(&mut self.inspector.breakpoints);
        Stepper::back_to_z80_instruction(self.inspector, began_at).finish(self.inspector);
        self.inspector.breakpoints = breakpoints;
    }

    /// Goes to a frame's end.
    pub fn seek_frame(&mut self, frame: u64) {
        self.seek(Moment::end_of(frame));
    }

    /// Forgets the future, so that play is live from here.
    pub fn take_over(&mut self) {
        self.inspector.keep_future();
        self.drop_future();
    }

    /// The same, and the rest of a recording that is being played is dropped too.
    pub fn take_over_from_recording(&mut self) {
        self.take_over();
        self.inspector.play.session.stop_playback();
    }

    fn drop_future(&mut self) {
        self.inspector.play.session.take_over();
        self.inspector.forget_lost_future();
    }

    /// Leaves the game before the first changed frame, from where running on plays the new input. It
    /// returns the play as it was, or `None` if history does not reach the frames.
    pub fn edit_input(&mut self, edit: &InputEdit) -> Option<KeptPlay> {
        let is_reached = edit.frames.start >= self.inspector.play.session.first_editable_frame();
        let before = KeptPlay::of(self.inspector).filter(|_| is_reached)?;
        self.inspector.play.session.edit_input(edit);
        self.inspector.forget_lost_future();
        Some(before)
    }

    /// The play as it was before a button, an edit or a reset last replaced its future.
    pub fn take_replaced_play(&mut self) -> Option<KeptPlay> {
        self.inspector.replaced_play.take()
    }

    pub fn return_to(&mut self, kept: KeptPlay) {
        self.inspector.play.session.return_to(kept.timeline);
        self.arrive_in_other_play(kept.summaries);
    }

    /// Goes back to where this play passed through the state, and plays live from there, so that
    /// the history and the recording up to it stay. Returns false if it never did.
    pub fn rewind_to(&mut self, state: &SaveState) -> bool {
        let Some(moment) = self.inspector.play.session.moment_of(state) else { return false };
        self.seek(moment);
        self.drop_future();
        true
    }

    /// History starts afresh from the state, which must be of this ROM.
    pub fn restore(&mut self, state: impl Into<Arc<SaveState>>) {
        self.inspector.play.session.load_state(state);
        self.arrive_in_other_play(Vec::new());
    }

    fn arrive_in_other_play(&mut self, summaries: Vec<FrameSummary>) {
        let Inspector { play, reports, breakpoints, .. } = self.inspector;
        reports.replace_summaries(summaries);
        breakpoints.forget_hits_after(play.console().now());
    }
}
