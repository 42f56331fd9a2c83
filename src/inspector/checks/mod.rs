//! The hardware checker as a tool: switching it on, running the game under it, and what it found.

mod finding;

pub(crate) use finding::{Allowance, Finding};

use super::{Inspector, Play};
use crate::console::{Console, Model};
use crate::debug::check::{Checker, Knowledge, Rule};
use crate::debug::player::{Attention, Both, Outcome, Watcher};
use crate::debug::{Moment, Start};
use crate::engine::Game;
use anyhow::Result;

/// A game that has not used the VDP by then is not going to.
pub(crate) const TMSS_TRIAL_FRAMES: u64 = 60;

#[derive(Default)]
pub(crate) struct Checks {
    checker: Option<Checker>,
}

/// For a console that stands at a moment of the game's play.
pub(crate) fn checker_of(game: &Game, console: &Console, moment: Moment) -> Checker {
    let knowledge = Knowledge::new(&game.profile.check, &game.symbols, game.rom.bytes());
    Checker::new(console, game.symbols.clone(), knowledge, moment == Moment::default())
}

impl Checks {
    /// Checks all live play from here on. Only from power-on does it know what RAM is unwritten.
    pub fn start(&mut self, play: &Play) {
        self.checker = Some(checker_of(play.game(), play.console(), play.moment()));
    }

    pub(super) fn are_on(&self) -> bool {
        self.checker.is_some()
    }

    pub fn stop(&mut self) {
        self.checker = None;
    }

    /// The rules whose breach makes [`Inspector::run_frame`] break. `None` unless it is checking.
    pub fn pausing_rules(&mut self) -> Option<&mut Vec<Rule>> {
        self.checker.as_mut().map(|checker| &mut checker.breaches.pausing)
    }

    /// Checks a new build as the last one was checked.
    pub(super) fn carry_over(&mut self, old: &Self, play: &Play) {
        let Some(old) = &old.checker else { return };
        self.start(play);
        if let Some(rules) = self.pausing_rules() {
            rules.clone_from(&old.breaches.pausing);
        }
    }

    /// Runs the play's session, under the checker if that is on and the play is live.
    pub(super) fn run_checked(
        &mut self,
        play: &mut Play,
        target: Option<Moment>,
        watcher: Option<&mut (dyn Watcher + '_)>,
    ) -> Outcome {
        let Some(checker) = self.checker.as_mut().filter(|_| !play.is_in_past()) else {
            return play.session.run(target, watcher);
        };
        checker.resume(play.console(), play.calls());
        let outcome = match watcher {
            Some(other) => play.session.run(target, Some(&mut Both(checker, other))),
            None => play.session.run(target, Some(checker)),
        };
        if outcome == Outcome::FrameEnded && !play.player().raw_record().waits.is_empty() {
            checker.game_waited(play.console());
        }
        match (checker.breaches.paused_by.take(), outcome) {
            (Some(rule), Outcome::WatcherStopped) => {
                Outcome::Halted(format!("the game broke the rule {}", rule.name()))
            }
            (_, outcome) => outcome,
        }
    }

    /// The worst first, then in order of time.
    pub fn findings(&self, play: &Play, allowed: &[Allowance]) -> Vec<Finding> {
        let breaches = self.checker.iter().flat_map(Checker::found);
        let mut findings: Vec<_> = breaches.map(|it| Finding::of(it, play.symbols())).collect();
        findings.retain(|finding| !allowed.iter().any(|allowance| allowance.covers(finding)));
        findings.sort_by_key(|finding| finding.severity);
        findings
    }

    /// As [`Self::findings`], with what a short run on a console with TMSS adds.
    pub fn findings_with_tmss_trial(
        &self,
        play: &Play,
        allowed: &[Allowance],
    ) -> Result<Vec<Finding>> {
        let mut findings = self.findings(play, allowed);
        let model = play.console().model();
        if !model.tmss {
            let start = Start::new(Model { tmss: true, tolerant: false, ..model });
            let game = play.game().clone();
            let mut trial = Inspector::with_attention(game, start, Attention::Nothing)?;
            trial.play.set_outputs(false, false);
            trial.checks.start(&trial.play);
            (0..TMSS_TRIAL_FRAMES).for_each(|_| trial.finish_frame());
            let mut locked = trial.checks.findings(&trial.play, allowed);
            locked.retain(|finding| finding.rule == Rule::TMSS && finding.pc.is_some());
            findings.splice(..0, locked);
        }
        Ok(findings)
    }
}
