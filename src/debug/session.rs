//! One run of a game: its present, the log that led there, and its history.

use super::actions::{Action, Entry, Moment};
use super::battery::{self, Battery};
use super::history::History;
use super::outputs::Outputs;
use super::player::{Attention, Outcome, Player, Watcher};
use super::press::Press;
use super::recording::Recording;
use super::save_state::SaveState;
use super::tracker::code_plan::CodePlan;
use super::tracker::{Probes, Tracker};
use crate::console::cartridge::{CheatCode, Rom};
use crate::console::ports::Controls;
use crate::console::{Console, Model};
use crate::files::BatteryError;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A picture needs its own frame, and the one before if it is interlaced or unfinished.
const FRAMES_IN_A_PICTURE: u64 = 2;

/// How a session begins.
#[derive(Clone, Debug)]
pub(crate) struct Start {
    /// A save state brings its own.
    pub model: Model,
    pub presses: Vec<Press>,
    pub recording: Option<Recording>,
    pub state: Option<SaveState>,
    pub battery: Option<PathBuf>,
    /// They are switched on at once, beside any that the state or the recording has.
    pub cheats: Vec<CheatCode>,
}

impl Start {
    pub fn new(model: Model) -> Self {
        Self {
            model,
            presses: Vec::new(),
            recording: None,
            state: None,
            battery: None,
            cheats: Vec::new(),
        }
    }

    /// Starts from a battery save that is never written. It goes in as a recording's does.
    pub fn with_copy_of_save(mut self, path: Option<&Path>) -> anyhow::Result<Self> {
        let Some(path) = path else { return Ok(self) };
        anyhow::ensure!(
            self.state.is_none(),
            "{}: a save state holds its own battery save; leave one of them out",
            path.display()
        );
        self.recording.get_or_insert_default().battery = Some(battery::read_copy_of_save(path)?);
        Ok(self)
    }
}

/// Where the log and the history begin: at power-on, or at a loaded state.
#[derive(Clone, Default)]
pub(super) struct Origin {
    moment: Moment,
    /// Replaying cannot bring back its picture, or the record of its last frame.
    state: Option<Arc<SaveState>>,
    /// What the battery-backed memory held at power-on, unless it was blank or is not known.
    pub(super) battery: Option<Vec<u8>>,
    /// How many of the log's entries come before the first snapshot, so that nothing undoes them.
    entries_done: usize,
}

impl Origin {
    /// What led from power-on to the loaded state, if that state has it.
    pub(super) fn earlier_inputs(&self) -> Option<&Recording> {
        self.state.as_ref()?.inputs.as_ref()
    }
}

pub(crate) struct Session<P> {
    pub(super) player: Player<P>,
    pub(super) log: Vec<Entry>,
    pub(super) history: Option<History>,
    pub(super) origin: Origin,
    /// The furthest that the game has run. Before it, running replays the log.
    pub(super) head: Moment,
    presses: Vec<Press>,
    pub(super) recording: Option<Recording>,
    /// Input that was edited. For as far as it goes, it alone is played.
    pub(super) edited: Option<Arc<Recording>>,
    pub(super) live_controls: Controls,
    pub(super) draws_picture: bool,
    pub(super) mixes_sound: bool,
    battery: Battery,
    /// Of the parts that a loaded state had to go without.
    pub(super) warnings: Vec<String>,
}

impl<P: Probes> Session<P> {
    pub fn new(
        rom: Rom,
        start: Start,
        attention: Attention,
        probes: P,
    ) -> Result<Self, BatteryError> {
        let mut console = Console::new(rom, start.model);
        let blank = console.cartridge().battery_contents();
        let battery =
            Battery::connect(&mut console, start.battery.as_deref(), start.recording.as_ref())?;
        let contents = console.cartridge().battery_contents();
        let mut session = Self {
            origin: Origin {
                battery: contents.filter(|now| Some(now) != blank.as_ref()),
                ..Origin::default()
            },
            player: Player::new(console, Tracker::new(Arc::default(), probes), attention),
            log: Vec::new(),
            history: None,
            head: Moment::default(),
            presses: start.presses,
            recording: start.recording,
            edited: None,
            live_controls: Controls::default(),
            draws_picture: true,
            mixes_sound: true,
            battery,
            warnings: Vec::new(),
        };
        if let Some(state) = start.state {
            session.load_state(state);
        }
        session.start_with_cheats(start.cheats);
        Ok(session)
    }

    fn start_with_cheats(&mut self, codes: Vec<CheatCode>) {
        for code in codes {
            let is_on = self.console().alterations().cheats().contains(&code);
            let entry = Entry { moment: self.head, action: Action::Cheat(code, true) };
            if !is_on && !self.recording.as_ref().is_some_and(|it| it.entries.contains(&entry)) {
                self.act(entry.action);
            }
        }
        self.origin.entries_done = self.log.len();
    }

    /// To be called before the first run.
    pub fn keep_history(&mut self, cap_in_bytes: usize) {
        self.history = Some(History::new(&self.player.snapshot(), cap_in_bytes));
    }

    pub fn set_probes(&mut self, plan: CodePlan, probes: P) {
        self.player.tracker.plan = Arc::new(plan);
        self.player.tracker.probes = probes;
    }

    pub fn player(&self) -> &Player<P> {
        &self.player
    }

    pub fn console(&self) -> &Console {
        &self.player.console
    }

    /// For the picture's and the sound's settings. Any other change must be an [`Action`].
    pub fn outputs(&mut self) -> Outputs<'_> {
        Outputs(&mut self.player.console)
    }

    pub fn set_outputs(&mut self, picture: bool, sound: bool) {
        self.draws_picture = picture;
        self.mixes_sound = sound;
        self.player.console.set_outputs(picture, sound);
    }

    pub fn moment(&self) -> Moment {
        self.player.moment()
    }

    pub fn origin(&self) -> Moment {
        self.origin.moment
    }

    /// `None` for a play that began at power-on.
    pub fn first_state(&self) -> Option<&Arc<SaveState>> {
        self.origin.state.as_ref()
    }

    /// A warning for each press that the run so far has not come to.
    pub fn missed_presses(&self) -> Vec<String> {
        let run = self.origin.moment.frame..self.head.frame;
        let lineup = self.console().lineup();
        self.presses.iter().filter_map(|press| press.warning_for(&run, lineup)).collect()
    }

    pub fn head(&self) -> Moment {
        self.head
    }

    pub fn is_in_past(&self) -> bool {
        !self.player.has_reached(self.head)
    }

    /// `None` if no history is kept.
    pub fn history_bytes(&self) -> Option<usize> {
        self.history.as_ref().map(History::bytes)
    }

    /// What the user should be told, such as that a battery save could not be written.
    pub fn take_messages(&mut self) -> Vec<String> {
        [std::mem::take(&mut self.warnings), self.battery.take_messages()].concat()
    }

    /// They count from the next frame's start. In the past, a button that is down takes over.
    pub fn set_controls(&mut self, controls: Controls) {
        self.live_controls = controls;
        if controls.presses_a_button() && self.has_future() {
            self.take_over();
        }
    }

    /// Forgets the future, so that play is live from here.
    pub fn take_over(&mut self) {
        self.head = self.moment();
        self.log.truncate(self.player.done);
        self.edited = None;
        if let Some(history) = &mut self.history {
            history.forget_after(self.head.frame, self.player.written_mut());
        }
    }

    /// Does something now, in place of whatever future there was.
    pub fn act(&mut self, action: Action) {
        self.take_z80_back();
        self.take_over();
        self.player.act(&action);
        self.log.push(Entry { moment: self.head, action });
    }

    /// Runs to the frame's end, unless `target` or a stop comes first.
    pub fn run(
        &mut self,
        target: Option<Moment>,
        mut watcher: Option<&mut (dyn Watcher + '_)>,
    ) -> Outcome {
        self.take_z80_back();
        if self.is_in_past() {
            self.player.tracker.marks_writes = false;
            let limit = target.map_or(self.head, |target| target.min(self.head));
            let outcome = self.player.run(&self.log, Some(limit), watcher.as_deref_mut());
            self.battery.ignore_changes_so_far(&self.player.console);
            if outcome != Outcome::Arrived {
                return outcome;
            }
        }
        if target.is_some_and(|target| self.player.has_reached(target)) {
            return Outcome::Arrived;
        }
        let frame = self.console().frame();
        if self.recording.as_ref().is_some_and(|recording| frame >= recording.frames.end) {
            self.battery.recording_ended(&self.player.console);
        }
        if self.head.is_between_frames() {
            self.log_planned_actions(frame);
        }
        self.player.tracker.marks_writes = self.history.is_some();
        let outcome = self.player.run(&self.log, target, watcher);
        self.head = self.moment();
        if let Some(history) = &mut self.history
            && outcome == Outcome::FrameEnded
            && history.is_due(self.head.frame)
        {
            history.add(&self.player.snapshot(), self.player.written_mut());
        }
        if self.recording.as_ref().is_some_and(|recording| frame < recording.frames.end) {
            self.battery.ignore_changes_so_far(&self.player.console);
        }
        self.poll_battery();
        outcome
    }

    /// Logs what the players, the presses and the recording hold for a frame that is about to start.
    fn log_planned_actions(&mut self, frame: u64) {
        let pressed = Press::held_in(&self.presses, frame);
        let recorded = self.recording.as_ref().map(|recording| recording.held_in(frame));
        let played = recorded.unwrap_or_default().joined(self.live_controls).joined(pressed);
        let held = self.edited_future().map_or(played, |input| input.held_in(frame));
        let edits = self.planned_edits(frame);
        // A loaded state may hold buttons already, of which a recording would know nothing.
        let is_first_hold = held != Controls::default()
            && !self.log.iter().any(|entry| matches!(entry.action, Action::Hold(_)));
        if is_first_hold || held != self.console().controls() {
            self.log.push(Entry { moment: Moment::start_of(frame), action: Action::Hold(held) });
        }
        self.log.extend(edits);
    }

    /// All but the buttons, of a recording or of edited input, that has yet to be done in a frame.
    fn planned_edits(&self, frame: u64) -> Vec<Entry> {
        let Some(input) = self.edited_future().or(self.recording.as_ref()) else {
            return Vec::new();
        };
        // A state that was saved just after an edit holds that edit already.
        let earlier = self.origin.earlier_inputs().into_iter().flat_map(|it| it.edits_in(frame));
        let logged = &self.log[self.log.partition_point(|entry| entry.moment.frame < frame)..];
        let mut done = earlier.chain(logged.iter().filter(|_| self.edited_future().is_some()));
        input.edits_in(frame).skip_while(|&edit| done.next() == Some(edit)).cloned().collect()
    }

    /// Goes to a moment, or as near to it as the history reaches, in silence.
    pub fn seek(&mut self, target: Moment) {
        self.replay_to(target, Some(self.moment()));
    }

    /// `now` is where the player stands on this timeline, if it does.
    pub(super) fn replay_to(&mut self, target: Moment, now: Option<Moment>) {
        let Some(history) = &self.history else { return };
        let target = target.clamp(self.origin.moment, self.head);
        let now = now.filter(|_| !self.player.is_z80_ahead);
        let first_drawn = target.frame.saturating_sub(FRAMES_IN_A_PICTURE);
        if now.is_none_or(|now| now >= target || now.frame < history.snapshot_frame(first_drawn)) {
            self.player.restore(history.snapshot(first_drawn), &self.log);
            self.player.done = self.player.done.max(self.origin.entries_done);
            self.show_origin();
        }
        self.player.tracker.marks_writes = false;
        while !self.player.has_reached(target) {
            let draws = self.draws_picture && self.console().frame() >= first_drawn;
            self.player.console.set_outputs(draws, false);
            self.player.run(&self.log, Some(target), None);
        }
        self.set_outputs(self.draws_picture, self.mixes_sound);
        self.battery.ignore_changes_so_far(&self.player.console);
    }

    fn show_origin(&mut self) {
        if let Some(state) = &self.origin.state
            && self.player.moment() == self.origin.moment
        {
            if let Some(picture) = &state.picture {
                self.player.console.screen().restore_picture(picture);
            }
            self.player.tracker.finished = state.last_frame.clone();
        }
    }

    pub fn save_state(&self) -> SaveState {
        let is_known_from_power_on =
            self.origin.state.is_none() || self.origin.earlier_inputs().is_some();
        let inputs = || self.recording_of(&self.log[..self.player.done], self.moment());
        SaveState {
            picture: Some(self.console().save_picture()),
            inputs: is_known_from_power_on.then(inputs),
            ..self.bare_state()
        }
    }

    /// Without the picture and the inputs, so its size does not grow with the play.
    pub fn bare_state(&self) -> SaveState {
        SaveState {
            rom: self.console().rom().into(),
            patch: self.console().rom().patch_name().map(Into::into),
            snapshot: self.player.snapshot(),
            last_frame: self.player.tracker.finished.clone(),
            picture: None,
            inputs: None,
            warnings: Vec::new(),
        }
    }

    /// The log and the history start afresh from the state, which must be of this ROM.
    pub fn load_state(&mut self, state: impl Into<Arc<SaveState>>) {
        let state = state.into();
        self.log.clear();
        self.edited = None;
        self.player.restore(state.snapshot.clone(), &[]);
        self.player.written_mut().clear();
        self.head = self.moment();
        self.warnings.extend_from_slice(&state.warnings);
        let battery = state.inputs.as_ref().and_then(|inputs| inputs.battery.clone());
        self.origin = Origin { moment: self.head, state: Some(state), battery, entries_done: 0 };
        self.show_origin();
        self.set_outputs(self.draws_picture, self.mixes_sound);
        if let Some(history) = &self.history {
            self.keep_history(history.cap);
        }
        self.battery.ignore_changes_so_far(&self.player.console);
    }

    /// Everything that was done up to the head: from power-on, unless the play began at a state that
    /// lacks its inputs. Edited input that has yet to run follows.
    pub fn recording(&self) -> Recording {
        let mut so_far = self.recording_of(&self.log, self.head);
        let Some(edited) = self.edited_future() else { return so_far };
        so_far.entries.retain(|entry| entry.moment.frame < so_far.frames.end);
        so_far.spliced_into(edited)
    }

    /// `log` is the part of the log that leads to `end`.
    fn recording_of(&self, log: &[Entry], end: Moment) -> Recording {
        let earlier = self.origin.earlier_inputs();
        let first_frame = if earlier.is_some() { 0 } else { self.origin.moment.frame };
        let earlier_entries = earlier.map_or(&[][..], |inputs| &inputs.entries);
        Recording {
            rom: Some(self.console().rom().into()),
            patch: self.console().rom().patch_name().map(Into::into),
            model: Some(self.console().model()),
            frames: first_frame..end.shown_frame().map_or(0, |last| last + 1),
            battery: self.origin.battery.clone(),
            entries: [earlier_entries, log].concat(),
        }
    }

    /// Writes the game's save once it is due. Running does this; a paused window should too.
    pub fn poll_battery(&mut self) {
        self.battery.poll(&self.player.console);
    }

    /// To be called before the session ends.
    pub fn flush_battery(&mut self) -> Result<(), BatteryError> {
        self.battery.flush(&self.player.console)
    }
}
