//! A console on which a play is taken further in many ways, from any of its snapshots. It runs under
//! the checker, notes the code that runs, and keeps no log and no history.

mod lookups;
mod packed;
mod writers;

pub(crate) use lookups::{Lookup, Lookups};
pub(crate) use packed::Packed;
pub(crate) use writers::Writers;

use super::actions::{Entry, Pads};
use super::check::Checker;
use super::code_set::InstructionSet;
use super::excerpt::Excerpt;
use super::pages::Ledger;
use super::player::{Attention, Outcome, Player, Watcher};
use super::tracker::calls::Call;
use super::tracker::code_plan::CodePlan;
use super::tracker::{Events, Probes, Tracker};
use crate::console::Console;
use crate::console::observer::{Flow, Step, Watch};

pub(crate) struct Trial<P> {
    player: Player<P>,
    pub checker: Checker,
    /// Every instruction that has run since this was last cleared.
    pub code: InstructionSet,
    pub writers: Writers,
    pub lookups: Lookups,
    /// Over its whole life.
    pub frames_run: u64,
    /// Room for unpacking.
    spare: Vec<u8>,
}

/// Unlike `Both`, this makes no second dynamic call for each instruction.
struct Watchers<'a> {
    checker: &'a mut Checker,
    code: &'a mut InstructionSet,
    writers: &'a mut Writers,
    lookups: &'a mut Lookups,
}

impl Watcher for Watchers<'_> {
    fn watch(&self) -> Watch {
        self.checker.watch()
    }

    fn stepped(&mut self, step: Step, events: Events, console: &Console, calls: &[Call]) -> Flow {
        if let Step::Instruction { pc, .. } = step {
            self.code.insert(pc);
        }
        self.writers.note(step, events);
        self.lookups.note(step, events);
        self.checker.stepped(step, events, console, calls)
    }

    fn may_skip_polling(&self) -> bool {
        self.checker.may_skip_polling()
    }
}

impl<P: Probes> Trial<P> {
    /// It stands at the excerpt's snapshot.
    pub fn new(
        excerpt: &Excerpt,
        plan: CodePlan,
        probes: P,
        checker_for: impl FnOnce(&Player<P>) -> Checker,
    ) -> Self {
        let console = Console::without_outputs(excerpt.rom.clone(), excerpt.model());
        let tracker = Tracker::new(plan.into(), probes);
        let mut player = Player::new(console, tracker, Attention::Everything);
        player.restore(excerpt.start.clone(), &excerpt.log);
        let checker = checker_for(&player);
        let (code, writers, lookups) = Default::default();
        Self { player, checker, code, writers, lookups, frames_run: 0, spare: Vec::new() }
    }

    pub fn player(&self) -> &Player<P> {
        &self.player
    }

    pub fn console(&self) -> &Console {
        &self.player.console
    }

    pub fn draw_pictures(&mut self, draws: bool) {
        self.player.console.set_outputs(draws, false);
    }

    /// The next frame of the excerpt that it was made from. It must not have been unpacked since.
    pub fn replay_frame(&mut self, excerpt: &Excerpt) {
        self.run(&excerpt.log);
    }

    pub fn run_frame(&mut self, pads: Pads) {
        self.player.console.set_buttons(pads);
        self.run(&[]);
    }

    fn run(&mut self, log: &[Entry]) {
        let Self { player, checker, code, writers, lookups, .. } = self;
        writers.frame = writers.frame.wrapping_add(1);
        checker.resume(&player.console, player.tracker.calls());
        while player.run(log, None, Some(&mut Watchers { checker, code, writers, lookups }))
            != Outcome::FrameEnded
        {}
        if !player.raw_record().waits.is_empty() {
            checker.game_waited(&player.console);
        }
        self.frames_run += 1;
    }

    /// It shares what has not changed with an `older` one.
    pub fn pack(&self, older: Option<&Packed>, ledger: &Ledger) -> Packed {
        Packed::of(&self.player.snapshot(), &self.checker, older, ledger)
    }

    /// The checker's findings start afresh, and so do `code` and `lookups`.
    pub fn unpack(&mut self, packed: &Packed) {
        self.player.restore(packed.snapshot(&mut self.spare), &[]);
        self.checker.unpack(&packed.checker);
        self.code.clear();
        self.lookups.clear();
    }
}
