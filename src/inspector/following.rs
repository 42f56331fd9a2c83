//! Following a play only once somebody asks: telling which readings need the tracker, and catching up
//! on the frames that ran without it.

use super::{Inspector, Play};
use crate::console::address::Address;
use crate::console::{Console, Space};
use crate::debug::actions::Action;
use crate::debug::player::{Attention, Outcome};
use crate::debug::save_state::SaveState;
use crate::debug::{DEFAULT_HISTORY_BYTES, Moment, Retelling};
use crate::engine::probes::ProfileProbes;
use crate::symbols::machine::{ConsoleView, Copies, Machine, Register};
use crate::symbols::memory::PlainMemory;
use crate::symbols::value::Scalar;
use std::cell::Cell;
use std::sync::Arc;

/// What is known of a play beyond its machine. Each includes those before it, and costs more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Following {
    Nothing,
    /// The present's calls, phases, timing and probes.
    Calls,
    /// The way back, as far as the input is known.
    History,
    /// The checker's findings.
    Rules,
}

/// Notes whether an expression asks for what only the tracker knows.
struct TrackerUse<'a> {
    machine: &'a dyn Machine,
    wanted_tracker: Cell<bool>,
}

impl Machine for TrackerUse<'_> {
    fn byte(&self, space: Space, address: u32) -> Option<u8> {
        self.machine.byte(space, address)
    }

    fn plain_memory(&self) -> PlainMemory<'_> {
        self.machine.plain_memory()
    }

    fn register(&self, register: Register) -> u64 {
        let is_tracked =
            matches!(register, Register::LowestStack | Register::BusyCycles | Register::Lag);
        self.wanted_tracker.update(|wanted| wanted || is_tracked);
        self.machine.register(register)
    }

    fn recorded(&self, table: usize) -> &[Vec<Scalar>] {
        self.wanted_tracker.set(true);
        self.machine.recorded(table)
    }

    fn callers(&self) -> Vec<Address> {
        self.wanted_tracker.set(true);
        self.machine.callers()
    }

    fn calls_of(&self, function: &Copies) -> u64 {
        self.wanted_tracker.set(true);
        self.machine.calls_of(function)
    }

    fn previous(&self) -> Option<ConsoleView<'_>> {
        self.wanted_tracker.set(true);
        self.machine.previous()
    }
}

impl Play {
    /// `None` if the reading needs the tracker, and the game is not followed closely enough.
    pub fn read_if_known<T>(&self, read: impl FnOnce(&dyn Machine) -> T) -> Option<T> {
        let noting = TrackerUse { machine: &self.machine(), wanted_tracker: false.into() };
        let reading = read(&noting);
        (self.is_tracked() || !noting.wanted_tracker.get()).then_some(reading)
    }

    fn is_tracked(&self) -> bool {
        self.player().attention == Attention::Everything
    }

    /// What they have gathered, which no save state holds. `None` unless the play is tracked.
    pub fn probes(&self) -> Option<ProfileProbes> {
        self.is_tracked().then(|| self.player().tracker.probes.clone())
    }
}

impl Inspector {
    pub fn following(&self) -> Following {
        if self.checks.are_on() {
            Following::Rules
        } else if self.play.history_bytes().is_some() {
            Following::History
        } else if self.play.is_tracked() {
            Following::Calls
        } else {
            Following::Nothing
        }
    }

    /// A second inspector, which has come to the present by replaying, and draws and mixes nothing.
    pub fn replayed(&self, following: Following) -> Self {
        let session = &self.play.session;
        let from_power_on = session.retelling_from_power_on().map(|it| self.retold(it, following));
        // A state that another release saved may not follow from its inputs any more.
        let is_sound =
            |twin: &Self| session.first_state().is_none() || twin.play.session.plays_like(session);
        from_power_on.filter(is_sound).unwrap_or_else(|| {
            let retelling = session.retelling_from_first_state();
            self.retold(retelling.expect("a play starts at power-on or at a state"), following)
        })
    }

    fn retold(&self, Retelling { start, entries }: Retelling, following: Following) -> Self {
        let history_bytes = (following >= Following::History).then_some(DEFAULT_HISTORY_BYTES);
        let mut twin = Self::new(self.game().clone(), start, history_bytes)
            .expect("only a battery save's file can fail");
        twin.play.set_outputs(false, false);
        if following == Following::Rules {
            twin.checks.start(&twin.play);
        }
        for entry in entries {
            twin.run_to(entry.moment);
            match entry.action {
                Action::Hold(controls) => twin.set_controls(controls),
                action => twin.act(action),
            }
        }
        twin.run_to(self.play.moment());
        twin
    }

    fn run_to(&mut self, moment: Moment) {
        while self.run(Some(moment), None) != Outcome::Arrived {}
    }

    /// Catches up on the play so far, and follows it from here on.
    pub fn follow(&mut self, following: Following) {
        let mut twin = self.replayed(following);
        twin.play.session.take_place_of(&mut self.play.session);
        *self = twin;
    }

    fn stop_following(&mut self) {
        self.play.session.set_attention(Attention::Nothing);
        self.checks.stop();
    }

    /// Loads a state, which must be of this ROM. Tracking goes on if it was on, and the state comes with
    /// its [`Play::probes`] of this profile.
    pub fn jump_to(&mut self, state: Arc<SaveState>, probes: Option<&ProfileProbes>) {
        let probes = probes.filter(|it| self.play.is_tracked() && it.are_of(&self.game().profile));
        self.stop_following();
        self.travel().restore(state);
        if let Some(probes) = probes {
            self.play.session.set_attention(Attention::Everything);
            self.play.session.restore_probes(probes.clone());
        }
    }

    /// For another battery save or other devices. Afterwards nothing is followed.
    pub fn change_outside_log(&mut self, change: impl FnOnce(&mut Console)) {
        self.stop_following();
        self.play.session.change_outside_log(change);
    }
}
