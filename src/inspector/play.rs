//! A game and one session of it: what every tool of the debugger looks at.

use super::editor::patch_at;
use crate::console::Console;
use crate::debug::excerpt::Excerpt;
use crate::debug::outputs::Outputs;
use crate::debug::player::{Attention, Player};
use crate::debug::recording::Recording;
use crate::debug::save_state::SaveState;
use crate::debug::tracker::calls::Call;
use crate::debug::tracker::record::{Note, Timing};
use crate::debug::{Moment, Session, Start};
use crate::engine::Game;
use crate::engine::probes::ProfileProbes;
use crate::engine::profile::{Profile, ProfileError};
use crate::files::write_patch;
use crate::symbols::Symbols;
use crate::symbols::machine::Machine;
use crate::symbols::value::Place;
use anyhow::{Result, anyhow};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

pub(crate) struct Play {
    game: Game,
    pub(super) session: Session<ProfileProbes>,
}

impl Play {
    pub(super) fn new(game: Game, start: Start, attention: Attention) -> Result<Self> {
        let session = Session::new(game.rom.clone(), start, attention, ProfileProbes::default())?;
        let mut play = Self { game, session };
        play.set_probes();
        Ok(play)
    }

    fn set_probes(&mut self) {
        let probes = ProfileProbes::new(self.game.profile.clone());
        self.session.set_probes(probes.code_plan(), probes);
    }

    /// Returns whether the game has a profile's file to read.
    pub(super) fn reload_profile(&mut self) -> Result<bool, ProfileError> {
        let has_file = self.game.reload_profile()?;
        if has_file {
            self.profile_changed();
        }
        Ok(has_file)
    }

    pub(super) fn use_profile(&mut self, profile: Profile) {
        self.game.set_profile(profile, self.game.profile.scope.scalars);
        self.profile_changed();
    }

    fn profile_changed(&mut self) {
        self.set_probes();
        // Replaying lets the new probes fill the frame that is shown.
        self.session.replay_present();
    }

    pub fn game(&self) -> &Game {
        &self.game
    }

    pub fn profile(&self) -> &Profile {
        &self.game.profile
    }

    pub fn symbols(&self) -> &Symbols {
        &self.game.symbols
    }

    pub fn console(&self) -> &Console {
        self.session.console()
    }

    pub(super) fn player(&self) -> &Player<ProfileProbes> {
        self.session.player()
    }

    /// The present, as expressions read it.
    pub(super) fn machine(&self) -> impl Machine {
        self.player().view()
    }

    /// The 68000's open calls, outermost first.
    pub(super) fn calls(&self) -> &[Call] {
        self.player().tracker.calls()
    }

    /// The log's lines, warnings and stops of the frame that is shown.
    pub fn notes(&self) -> &[Note] {
        &self.player().raw_record().notes
    }

    /// Of the same frame.
    pub fn timing(&self) -> Timing {
        self.player().record().timing()
    }

    pub fn frozen_count(&self) -> usize {
        self.player().frozen().len()
    }

    /// Writes a patch from the ROM as its file has it to the ROM of this moment, without cheats. So it
    /// includes any patch that is on.
    pub fn export_patch(&self, path: &Path) -> Result<()> {
        let mut edited = self.game.rom.without_padding().to_vec();
        self.console().alterations().apply_edits(&mut edited);
        write_patch(path, self.game.unpatched.without_padding(), &edited)
    }

    pub fn is_frozen(&self, place: &Place) -> bool {
        let start = patch_at(place, Vec::new());
        self.player().frozen().iter().any(|patch| patch.starts_with(&start))
    }

    pub fn moment(&self) -> Moment {
        self.session.moment()
    }

    /// The frame that reports are about. There is none at power-on.
    pub fn shown_frame(&self) -> Option<u64> {
        self.moment().shown_frame()
    }

    /// The finished frames that can be shown.
    pub fn frames(&self) -> Range<u64> {
        self.session.origin().frame..self.session.head().frame
    }

    /// Running on replays what happened, until something is changed or a button is pressed.
    pub fn is_in_past(&self) -> bool {
        self.session.is_in_past()
    }

    /// The same, or edited input has yet to run.
    pub fn has_future(&self) -> bool {
        self.session.has_future()
    }

    /// The frame before which a recording that is being played will end.
    pub fn end_of_playback(&self) -> Option<u64> {
        self.session.recording_under_way().map(|recording| recording.frames.end)
    }

    /// All input that is known, past and to come, and the frames of it that can be edited.
    pub fn whole_input(&self) -> (Recording, Range<u64>) {
        let input = self.session.whole_input();
        let frames = self.session.first_editable_frame()..input.frames.end;
        (input, frames)
    }

    /// Keeps the least history, which is enough for an excerpt. To be called before the first run.
    pub fn keep_start(&mut self) {
        self.session.keep_history(0);
    }

    /// `None` if no history is kept.
    pub fn history_bytes(&self) -> Option<usize> {
        self.session.history_bytes()
    }

    /// Those of some frames that history holds.
    pub(super) fn held_part_of(&self, frames: &Range<u64>) -> Range<u64> {
        let held = self.frames();
        frames.start.max(held.start)..frames.end.min(held.end)
    }

    /// Replays those of some frames that history holds, and shows `look` the end of each.
    pub(super) fn replay(
        &self,
        frames: Range<u64>,
        mut look: impl FnMut(u64, &Player<ProfileProbes>),
    ) {
        let frames = self.held_part_of(&frames);
        if !frames.is_empty()
            && let Some(mut fork) = self.session.fork(Moment::start_of(frames.start))
        {
            for frame in frames {
                fork.run_to(Moment::end_of(frame), None);
                look(frame, &fork.player);
            }
        }
    }

    /// What history holds from a frame on, or `None` if none is kept.
    pub fn excerpt(&self, first_frame: u64) -> Option<Excerpt> {
        self.session.excerpt(first_frame)
    }

    pub fn not_in_history(&self, frame: u64) -> anyhow::Error {
        let Range { start, end } = self.frames();
        let last = end.saturating_sub(1);
        anyhow!("frame {frame} is not in history; name one from {start} to {last}")
    }

    pub fn outputs(&mut self) -> Outputs<'_> {
        self.session.outputs()
    }

    /// Both are on at first.
    pub fn set_outputs(&mut self, picture: bool, sound: bool) {
        self.session.set_outputs(picture, sound);
    }

    pub fn state(&self) -> SaveState {
        self.session.save_state()
    }

    /// Without the picture and the inputs.
    pub fn bare_state(&self) -> SaveState {
        self.session.bare_state()
    }

    /// The recording that is being played, until its end.
    pub fn playback(&self) -> Option<&Recording> {
        self.session.recording_under_way()
    }

    /// Everything that was done since power-on, or since a state was loaded.
    pub fn recording(&self) -> Recording {
        self.session.recording()
    }

    /// `None` for a play that began at power-on.
    pub fn first_state(&self) -> Option<&Arc<SaveState>> {
        self.session.first_state()
    }

    /// A warning for each press that the run so far has not come to.
    pub fn missed_presses(&self) -> Vec<String> {
        self.session.missed_presses()
    }

    /// What the user should be told, such as that a battery save could not be written.
    pub fn take_messages(&mut self) -> Vec<String> {
        [self.session.take_messages(), self.take_expression_warnings()].concat()
    }

    /// Those of [`Self::take_messages`] that are about what an expression means.
    pub fn take_expression_warnings(&self) -> Vec<String> {
        let scope = &self.profile().scope;
        [scope.warnings.take(), scope.take_raw_warnings(&self.machine())].concat()
    }

    /// Writes the game's save once it is due. Running does this; a paused window should too.
    pub fn poll_battery(&mut self) {
        self.session.poll_battery();
    }

    /// To be called before the play is dropped.
    pub fn flush_battery(&mut self) -> Result<()> {
        Ok(self.session.flush_battery()?)
    }
}
