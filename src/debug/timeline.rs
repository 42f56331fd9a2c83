//! A copy of a session's past and future, to which it can return after either has been replaced.

use super::actions::{Entry, Moment};
use super::history::History;
use super::recording::Recording;
use super::save_state::SaveState;
use super::session::{Origin, Session};
use super::tracker::Probes;
use super::written::Written;
use crate::console::clock::MasterClock;
use std::sync::Arc;

pub(crate) struct Timeline {
    origin: Origin,
    log: Vec<Entry>,
    edited: Option<Arc<Recording>>,
    /// What was being played.
    recording: Option<Recording>,
    history: History,
    written: Written,
    present: Moment,
    /// How much of the log had been carried out, which may include edits of the present itself.
    done: usize,
    head: Moment,
}

impl Timeline {
    pub fn history_bytes(&self) -> usize {
        self.history.bytes()
    }

    /// How many frames lie between its present and the end of its input.
    pub fn future_frames(&self) -> u64 {
        self.edited.as_ref().map_or(0, |input| input.frames.end).max(self.head.frame)
            - self.present.frame
    }
}

impl<P: Probes> Session<P> {
    /// `None` if no history is kept.
    pub fn timeline(&self) -> Option<Timeline> {
        Some(Timeline {
            history: self.history.clone()?,
            origin: self.origin.clone(),
            log: self.log.clone(),
            edited: self.edited.clone(),
            recording: self.recording_under_way().cloned(),
            written: self.player.written(),
            present: self.moment(),
            done: self.player.done,
            head: self.head,
        })
    }

    pub fn return_to(&mut self, timeline: Timeline) {
        let Timeline { origin, log, edited, recording, history, written, present, done, head } =
            timeline;
        self.origin = origin;
        self.log = log;
        self.edited = edited;
        if recording.is_some() {
            self.recording = recording;
        } else if head.frame < self.recording.as_ref().map_or(0, |played| played.frames.end) {
            self.stop_playback();
        }
        self.history = Some(history);
        self.head = head;
        *self.player.written_mut() = written;
        self.replay_to(present, None);
        self.player.act_on_due(&self.log[..done], None);
    }

    /// Comes to the present again by replaying, with the edits that were made here.
    pub fn replay_present(&mut self) {
        let done = self.player.done;
        self.seek(self.moment());
        self.player.act_on_due(&self.log[..done], None);
    }

    /// Goes to a moment, and shows the Z80 as it will be once its instructions that start before `clock`
    /// have run. Moments lie between the 68000's steps, in one of which the Z80 may take many.
    pub fn seek_with_z80_at(&mut self, moment: Moment, clock: MasterClock) {
        self.replay_to(moment, None);
        let z80 = &self.console().hardware().z80;
        if self.history.is_some() && z80.is_running() && z80.clock < clock {
            self.player.act_on_due(&self.log, None);
            self.player.console.run_z80_ahead_to(clock);
            self.player.is_z80_ahead = true;
        }
    }

    pub(super) fn take_z80_back(&mut self) {
        if self.player.is_z80_ahead {
            self.replay_present();
        }
    }

    /// The moment of this play at which the machine was as in the state, if there is one.
    pub fn moment_of(&self, state: &SaveState) -> Option<Moment> {
        let moment = state.snapshot.moment();
        let is_covered = (self.origin()..=self.head).contains(&moment);
        let fork = is_covered.then(|| self.fork(moment)).flatten()?;
        fork.player.snapshot().plays_like(&state.snapshot).then_some(moment)
    }
}
