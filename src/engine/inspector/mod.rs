//! The one object that the window, the command line, the test runner and the servers are views of:
//! a session, with the game's symbols and profile.

mod assertions;
mod beam_events;
mod breaks;
mod corrections;
mod findings;
mod growth;
mod replacing;
mod report;
#[cfg(test)]
mod tests;
mod travel;
mod why;

pub(crate) use beam_events::{BeamEvent, EventKind};
pub(crate) use breaks::{Break, Breaks};
pub(crate) use corrections::{ACTOR_KEYS, ActorTexts};
pub(crate) use findings::{Allowance, Finding};
pub(crate) use growth::Growth;
pub(crate) use replacing::KeptPlay;
pub(crate) use report::{FrameReport, FrameSummary};
pub(crate) use travel::{Direction, Stride};
pub(crate) use why::{PixelReport, Write};

use super::Game;
use super::code::CodeState;
use super::phases::PhaseNames;
use super::probes::ProfileProbes;
use super::profile::{Profile, ProfileError};
use crate::console::Console;
use crate::console::pads::Buttons;
use crate::console::sound::Mixer;
use crate::console::vdp::HiddenLayers;
use crate::debug::actions::{Action, Patch};
use crate::debug::check::Checker;
use crate::debug::player::{Attention, Both, Outcome, Watcher};
use crate::debug::recording::Recording;
use crate::debug::save_state::SaveState;
use crate::debug::tracker::record::Note;
use crate::debug::{Moment, Session, Start};
use crate::symbols::Symbols;
use crate::symbols::value::Place;
use anyhow::{Result, anyhow, ensure};
use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) struct Inspector {
    game: Game,
    pub(super) code: CodeState,
    pub(super) session: Session<ProfileProbes>,
    pub breaks: Breaks,
    checker: Option<Checker>,
    /// One for each frame in history. Without history, only the last.
    summaries: Vec<FrameSummary>,
    /// The play as it was before its future was last replaced.
    replaced: Option<KeptPlay>,
    new_notes: Vec<Note>,
    phase_names: RefCell<PhaseNames>,
}

impl Inspector {
    /// Without a cap for it no history is kept: memory stays flat, and there is no going back.
    pub fn new(game: Game, start: Start, history_bytes: Option<usize>) -> Result<Self> {
        let mut inspector = Self::with_attention(game, start, Attention::Everything)?;
        if let Some(cap) = history_bytes {
            inspector.session.keep_history(cap);
        }
        Ok(inspector)
    }

    /// With less than full attention it only plays: its reports are empty.
    pub fn with_attention(game: Game, start: Start, attention: Attention) -> Result<Self> {
        let session = Session::new(game.rom.clone(), start, attention, ProfileProbes::default())?;
        let mut inspector = Self {
            game,
            session,
            code: CodeState::default(),
            breaks: Breaks::default(),
            checker: None,
            summaries: Vec::new(),
            replaced: None,
            new_notes: Vec::new(),
            phase_names: RefCell::default(),
        };
        inspector.apply_profile();
        Ok(inspector)
    }

    fn apply_profile(&mut self) {
        let probes = ProfileProbes::new(self.game.profile.clone());
        self.session.set_probes(probes.code_plan(), probes);
        self.phase_names.take();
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

    /// The file to watch: the profile in use, or where one would be found.
    pub fn profile_path(&self) -> Option<PathBuf> {
        self.profile().path.clone().or(self.game.usual_profile_path())
    }

    /// Reads the profile again. After an error the old one stays. Expressions that were compiled
    /// before must be compiled again.
    pub fn reload_profile(&mut self) -> Result<(), ProfileError> {
        let is_expected = |path: &PathBuf| self.profile().path.is_some() || path.is_file();
        let Some(path) = self.profile_path().filter(is_expected) else { return Ok(()) };
        let profile = Profile::load(&path, self.game.rom.bytes(), self.game.symbols.clone())?;
        self.game.set_profile(profile, self.profile().scope.scalars);
        self.apply_profile();
        self.breaks.compile_again(&self.game.profile.scope);
        // Replaying lets the new probes fill the frame that is shown.
        self.seek(self.moment());
        Ok(())
    }

    pub fn mixer(&mut self) -> &mut Mixer {
        self.session.outputs().mixer()
    }

    pub fn set_sample_rate(&mut self, hertz: u32) {
        self.session.outputs().set_sample_rate(hertz);
    }

    pub fn show_borders(&mut self, shown: bool) {
        self.session.outputs().show_borders(shown);
    }

    /// What is left out of the pictures that are drawn from now on.
    pub fn hidden_layers(&mut self) -> &mut HiddenLayers {
        self.session.outputs().hidden_layers()
    }

    /// Both are on at first.
    pub fn set_outputs(&mut self, picture: bool, sound: bool) {
        self.session.set_outputs(picture, sound);
    }

    /// They count from the next frame's start. In the past, a button that is down takes over.
    pub fn set_buttons(&mut self, buttons: [Buttons; 2]) {
        if buttons != [Buttons::NONE; 2] {
            self.keep_future();
        }
        self.session.set_buttons(buttons);
        self.forget_lost_frames();
    }

    /// Forgets the future, so that play is live from here.
    pub fn take_over(&mut self) {
        self.keep_future();
        self.session.take_over();
        self.forget_lost_frames();
    }

    pub fn press_reset(&mut self) {
        self.act(Action::Reset);
    }

    pub(super) fn act(&mut self, action: Action) {
        self.keep_future();
        self.session.act(action);
        self.forget_lost_frames();
    }

    fn forget_lost_frames(&mut self) {
        if !self.is_in_past() {
            self.forget_later_hits();
        }
        let end = self.session.head().frame;
        self.summaries.truncate(self.summaries.partition_point(|summary| summary.frame < end));
    }

    /// Runs to the frame's end, to a breakpoint, or to a stop that the game or its profile asks for.
    pub fn run_frame(&mut self) -> Option<Break> {
        self.run_to_breakpoint().or_else(|| {
            self.breaks.after_frame(self.shown_summary().cloned(), &self.session.player().view())
        })
    }

    /// Runs to the frame's end, whatever breaks and stops there are.
    pub fn finish_frame(&mut self) {
        while self.run(None, None) != Outcome::FrameEnded {}
    }

    /// Runs to the frame's end, unless `target` or a stop comes first.
    pub fn run(
        &mut self,
        target: Option<Moment>,
        watcher: Option<&mut (dyn Watcher + '_)>,
    ) -> Outcome {
        if self.moment().is_between_frames() {
            self.breaks.before_frame(&self.session.player().view());
        }
        let outcome = match self.checker.as_mut().filter(|_| !self.session.is_in_past()) {
            None => self.session.run(target, watcher),
            Some(checker) => {
                checker.resume(self.session.console(), self.session.player().tracker.calls());
                let outcome = match watcher {
                    Some(other) => self.session.run(target, Some(&mut Both(checker, other))),
                    None => self.session.run(target, Some(checker)),
                };
                let player = self.session.player();
                if outcome == Outcome::FrameEnded && !player.raw_record().waits.is_empty() {
                    checker.game_waited(&player.console);
                }
                match (checker.breaches.paused_by.take(), outcome) {
                    (Some(rule), Outcome::WatcherStopped) => {
                        Outcome::Halted(format!("the game broke the rule {}", rule.name()))
                    }
                    (_, outcome) => outcome,
                }
            }
        };
        if outcome == Outcome::FrameEnded {
            self.summarise_frame();
        }
        outcome
    }

    /// Gives a place the value of an expression. Like every edit, it replaces any future.
    pub fn set(&mut self, place: &Place, value: &str) -> Result<()> {
        self.patch(place, value)
            .map(|patch| self.act(Action::Set(Patch { mask: Vec::new(), ..patch })))
    }

    /// As [`Self::set`], and the game can no longer change it.
    pub fn freeze(&mut self, place: &Place, value: &str) -> Result<()> {
        self.patch(place, value).map(|patch| self.act(Action::Freeze(patch)))
    }

    /// Refuses what [`Self::set`] would refuse on any frame.
    pub fn check_assignment(&self, target: &str, value: &str) -> Result<()> {
        let (target, view) = (self.compile(target)?, self.session.player().view());
        self.profile().scope.check_assignment(&target, value, &view).map_err(|cause| anyhow!(cause))
    }

    pub fn thaw(&mut self, place: &Place) {
        self.act(Action::Thaw(patch_at(place, Vec::new())));
    }

    pub fn frozen_count(&self) -> usize {
        self.session.player().frozen().len()
    }

    pub fn thaw_all(&mut self) {
        for patch in self.session.player().frozen().to_vec() {
            self.act(Action::Thaw(Patch { bytes: Vec::new(), ..patch }));
        }
    }

    pub fn is_frozen(&self, place: &Place) -> bool {
        let start = patch_at(place, Vec::new());
        self.session.player().frozen().iter().any(|patch| patch.starts_with(&start))
    }

    fn patch(&self, place: &Place, value: &str) -> Result<Patch> {
        let bytes =
            self.profile().scope.bytes_to_store(place, value, &self.session.player().view());
        let patch = patch_at(place, bytes.map_err(|cause| anyhow!(cause))?);
        ensure!(
            patch.fits(self.console()),
            "{} is not in RAM, so it cannot be changed",
            place.location
        );
        Ok(patch)
    }

    pub fn save_state(&mut self, path: &Path) -> Result<()> {
        self.state().write(path)
    }

    pub fn state(&mut self) -> SaveState {
        self.session.save_state()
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
        [scope.warnings.take(), scope.take_raw_warnings(&self.session.player().view())].concat()
    }

    /// Writes the game's save once it is due. Running does this; a paused window should too.
    pub fn poll_battery(&mut self) {
        self.session.poll_battery();
    }

    /// To be called before the inspector is dropped.
    pub fn flush_battery(&mut self) -> Result<()> {
        Ok(self.session.flush_battery()?)
    }
}

fn patch_at(place: &Place, bytes: Vec<u8>) -> Patch {
    let mask = place.bits.map(|bits| bits.bytes_of(bits.mask()));
    let whole = Patch::new(place.location.space, place.location.address.get(), bytes);
    Patch { mask: mask.unwrap_or_default(), ..whole }
}
