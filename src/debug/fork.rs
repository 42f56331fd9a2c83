//! Questions about the past are answered on a second console, so that asking disturbs nothing.

use super::actions::{Entry, Moment};
use super::history::History;
use super::player::{Attention, Outcome, Player, Watcher};
use super::session::Session;
use super::tracker::{Probes, Tracker};
use crate::console::Console;

/// A player that roams a session's history.
pub(crate) struct Fork<'a, P> {
    pub player: Player<P>,
    log: &'a [Entry],
    history: &'a History,
}

impl<P: Probes> Fork<'_, P> {
    /// Runs on to a moment, unless the watcher stops it.
    pub fn run_to(&mut self, target: Moment, mut watcher: Option<&mut (dyn Watcher + '_)>) {
        loop {
            let outcome = self.player.run(self.log, Some(target), watcher.as_deref_mut());
            if matches!(outcome, Outcome::Arrived | Outcome::WatcherStopped) {
                return;
            }
        }
    }

    /// Goes to any moment, by way of a snapshot.
    pub fn seek(&mut self, target: Moment) {
        self.player.restore(self.history.snapshot(target.frame), self.log);
        self.run_to(target, None);
    }
}

impl<P: Probes> Session<P> {
    /// A second player, without outputs, at a moment of the history.
    pub fn fork(&self, at: Moment) -> Option<Fork<'_, P>> {
        let history = self.history.as_ref()?;
        let mut console = Console::new(self.console().rom().clone(), self.console().model());
        console.set_outputs(false, false);
        let own = &self.player.tracker;
        let tracker = Tracker::new(own.plan.clone(), own.probes.clone());
        let mut player = Player::new(console, tracker, Attention::Everything);
        player.restore(history.snapshot(at.frame), &self.log);
        let mut fork = Fork { player, log: &self.log, history };
        fork.run_to(at, None);
        Some(fork)
    }
}
