//! A play that ran unobserved can be told again to a second session, which follows it closely and
//! then takes its place. So nobody pays for tracking until they ask a question that needs it.

use super::actions::{Entry, Moment};
use super::player::Attention;
use super::recording::Recording;
use super::session::{Session, Start};
use super::tracker::Probes;
use crate::console::Console;

/// A start, and all that was done from it up to the present.
pub(crate) struct Retelling {
    pub start: Start,
    pub entries: Vec<Entry>,
}

impl<P: Probes> Session<P> {
    /// `None` if the play began at a state that lacks its inputs.
    pub fn retelling_from_power_on(&self) -> Option<Retelling> {
        let earlier = match self.first_state() {
            Some(_) => &self.origin.earlier_inputs()?.entries[..],
            None => &[],
        };
        let with_save = Recording { battery: self.origin.battery.clone(), ..Recording::default() };
        Some(Retelling {
            start: Start { recording: Some(with_save), ..Start::new(self.console().model()) },
            entries: [earlier, &self.log[..self.player.done]].concat(),
        })
    }

    /// `None` for a play that began at power-on.
    pub fn retelling_from_first_state(&self) -> Option<Retelling> {
        let state = Some((**self.first_state()?).clone());
        Some(Retelling {
            start: Start { state, ..Start::new(self.console().model()) },
            entries: self.log[..self.player.done].to_vec(),
        })
    }

    pub fn plays_like(&self, other: &Self) -> bool {
        self.player.snapshot().plays_like(&other.player.snapshot())
    }

    /// The other must stand in the same state. Its console has the picture and the sound so far.
    pub fn take_place_of(&mut self, other: &mut Self) {
        self.player.gather_marks();
        std::mem::swap(&mut self.player.console, &mut other.player.console);
        self.recording = other.recording.take();
        self.live_controls = other.live_controls;
        self.warnings = std::mem::take(&mut other.warnings);
        self.set_outputs(other.draws_picture, other.mixes_sound);
    }

    /// Drops the history too.
    pub fn set_attention(&mut self, attention: Attention) {
        self.player.attention = attention;
        self.history = None;
    }

    /// As they were in the state that has just been loaded.
    pub fn restore_probes(&mut self, probes: P) {
        self.player.tracker.probes = probes;
    }

    /// For a change that is no [`Action`](super::actions::Action). At power-on it is part of how the
    /// play starts. Later, the log starts afresh from it.
    pub fn change_outside_log(&mut self, change: impl FnOnce(&mut Console)) {
        let former_save = self.console().cartridge().battery_contents();
        change(&mut self.player.console);
        let save = self.console().cartridge().battery_contents();
        if self.first_state().is_some() || self.moment() != Moment::default() {
            let mut state = self.bare_state();
            state.picture = Some(self.console().save_picture());
            self.load_state(state);
        } else if save != former_save {
            self.origin.battery = save;
        }
    }
}
