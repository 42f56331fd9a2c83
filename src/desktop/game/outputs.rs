//! The files that the command line asked for, through loads, reloads and other games.

use super::RunningGame;
use crate::desktop::notices::Notices;
use crate::inspector::recorder::Part;

impl RunningGame {
    /// What has been recorded, for [`Self::set_aside`] once another play has taken its place.
    pub(super) fn recorded_part(&self) -> Option<Part> {
        Some(self.recorder.as_ref()?.part(&self.inspector))
    }

    pub(super) fn set_aside(&mut self, part: Option<Part>, notices: &mut Notices) {
        let outcome = self.recorder.as_mut().zip(part).map(|(it, part)| it.set_aside(part));
        if let Some(Some(told)) = outcome.and_then(|outcome| notices.report(outcome)) {
            notices.warn(told);
        }
    }

    /// For a new game or build. One that replays the buttons carries the recording on, but for
    /// its edits, which were of the old build's addresses.
    pub(super) fn record_on_from(&mut self, part: Option<Part>, notices: &mut Notices) {
        let Some(part) = part else { return };
        let carried = self.replayed.is_some().then(|| part.without_edits());
        if carried.is_none() || part.has_edits() {
            self.set_aside(Some(part), notices);
        }
        if let (Some(recorder), Some(carried)) = (&mut self.recorder, carried) {
            recorder.carry_on(carried);
        }
    }

    pub fn finish_outputs(&mut self) -> anyhow::Result<()> {
        // Whoever gets the inspector back flushes it again, and reports a failure.
        let _ = self.inspector.play.flush_battery();
        let recorded = self.recorder.take().map_or(Ok(()), |it| it.finish(&self.inspector));
        let written = self.write_last.take().map_or(Ok(()), |write| write(&mut self.inspector));
        recorded.and(written).and(self.finish_clips())
    }
}
