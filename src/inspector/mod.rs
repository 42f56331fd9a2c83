//! The debugger. The window, the command line, the test runner and the servers are all views of one
//! [`Inspector`], which owns a [`Play`] and the tools that work on it.
//!
//! A tool that only looks is given the play, and knows no other tool. One that runs or changes the
//! game goes through the inspector, which tells the rest.

pub(crate) mod background_discovery;
pub(crate) mod breakpoints;
pub(crate) mod checks;
pub(crate) mod completion;
pub(crate) mod conditions;
mod cpu;
mod editor;
mod expressions;
pub(crate) mod following;
pub(crate) mod globals;
pub(crate) mod listing;
pub(crate) mod liveness;
pub(crate) mod m68k;
mod play;
pub(crate) mod profile_editor;
pub(crate) mod profiler;
pub(crate) mod recorder;
pub(crate) mod reload;
pub(crate) mod reports;
pub(crate) mod stepping;
mod stop;
pub(crate) mod study;
mod tables;
#[cfg(test)]
mod tests;
pub(crate) mod travel;
pub(crate) mod viewers;
pub(crate) mod why;
pub(crate) mod z80;

pub(crate) use cpu::Cpu;
pub(crate) use play::Play;
pub(crate) use stop::Break;

use crate::console::Console;
use crate::console::ports::Controls;
use crate::debug::actions::Action;
use crate::debug::player::{Attention, Both, Outcome, Watcher};
use crate::debug::{Moment, Start};
use crate::engine::Game;
use crate::engine::profile::{Profile, ProfileError};
use crate::engine::stack::StackEntry;
use crate::symbols::Symbols;
use anyhow::Result;
use breakpoints::Breakpoints;
use checks::Checks;
use editor::Editor;
use expressions::Expressions;
use listing::Listing;
use m68k::{M68kDebugger, StackView};
use profile_editor::ProfileEditor;
use reports::{FrameReport, Reports};
use study::CodeLogger;
use tables::Tables;
use travel::{KeptPlay, Travel};
use why::Why;
use z80::Z80Debugger;

pub(crate) struct Inspector {
    pub play: Play,
    pub breakpoints: Breakpoints,
    pub checks: Checks,
    pub code_logger: CodeLogger,
    pub reports: Reports,
    m68k: M68kDebugger,
    z80: Z80Debugger,
    /// The play as it was before its future was last replaced.
    replaced_play: Option<KeptPlay>,
}

impl Inspector {
    /// Without a cap for it no history is kept: memory stays flat, and there is no going back.
    pub fn new(game: Game, start: Start, history_bytes: Option<usize>) -> Result<Self> {
        let mut inspector = Self::with_attention(game, start, Attention::Everything)?;
        if let Some(cap) = history_bytes {
            inspector.play.session.keep_history(cap);
        }
        Ok(inspector)
    }

    /// With less than full attention it only plays: its reports are empty.
    pub fn with_attention(game: Game, start: Start, attention: Attention) -> Result<Self> {
        Ok(Self {
            play: Play::new(game, start, attention)?,
            breakpoints: Breakpoints::default(),
            checks: Checks::default(),
            code_logger: CodeLogger::default(),
            reports: Reports::default(),
            m68k: M68kDebugger::default(),
            z80: Z80Debugger::default(),
            replaced_play: None,
        })
    }

    pub fn game(&self) -> &Game {
        self.play.game()
    }

    pub fn profile(&self) -> &Profile {
        self.play.profile()
    }

    pub fn symbols(&self) -> &Symbols {
        self.play.symbols()
    }

    pub fn console(&self) -> &Console {
        self.play.console()
    }

    /// Of the frame that has just ended, or of the one under way as far as it has run.
    pub fn report(&self) -> FrameReport {
        self.reports.of_present(&self.play)
    }

    pub fn expressions(&self) -> Expressions<'_> {
        Expressions::new(&self.play)
    }

    pub fn tables(&self) -> Tables<'_> {
        Tables::new(&self.play)
    }

    pub fn why(&self) -> Why<'_> {
        Why::new(&self.play)
    }

    pub fn listing(&self, cpu: Cpu) -> Listing<'_> {
        Listing::new(&self.play, cpu)
    }

    /// The 68000's calls, and their locals.
    pub fn stack(&self) -> StackView<'_> {
        self.m68k.stack(&self.play)
    }

    /// The Z80's calls, innermost first. It replays the last frames to find them.
    pub fn z80_stack(&self) -> Vec<StackEntry> {
        let past = self.z80.recent_past(&self.play);
        z80::describe_stack(&past.calls.open, self.console().hardware().z80.cpu.pc, self.symbols())
    }

    /// Fails, with the reason, in a game that cannot be stepped by event.
    pub fn require_events(&self) -> anyhow::Result<()> {
        anyhow::ensure!(
            !self.symbols().scripts.events.is_empty(),
            "{}: no events are known in this game; its profile must list them in [scripts], as romgen's do",
            self.game().name()
        );
        Ok(())
    }

    /// The processor in whose code the game has stopped.
    pub fn stopped_cpu(&self) -> Cpu {
        if self.z80.stop_at_present(&self.play).is_some() { Cpu::Z80 } else { Cpu::M68k }
    }

    pub fn edit(&mut self) -> Editor<'_> {
        Editor::new(self)
    }

    pub fn edit_profile(&mut self) -> ProfileEditor<'_> {
        ProfileEditor::new(self)
    }

    pub fn travel(&mut self) -> Travel<'_> {
        Travel::new(self)
    }

    /// Reads the profile again. After an error the old one stays. Expressions that were compiled
    /// before must be compiled again.
    pub fn reload_profile(&mut self) -> Result<(), ProfileError> {
        if self.play.reload_profile()? {
            self.profile_changed();
        }
        Ok(())
    }

    /// In place of the one in use, whose file stays as it is.
    pub fn use_profile(&mut self, profile: Profile) {
        self.play.use_profile(profile);
        self.profile_changed();
    }

    fn profile_changed(&mut self) {
        self.reports.forget_names();
        self.breakpoints.frame_end.compile_again(&self.play.profile().scope);
    }

    /// They count from the next frame's start. In the past, a button that is down takes over.
    pub fn set_controls(&mut self, controls: Controls) {
        if controls.presses_a_button() {
            self.keep_future();
        }
        self.play.session.set_controls(controls);
        self.forget_lost_future();
    }

    /// Runs to the frame's end, to a breakpoint, or to a stop that the game or its profile asks for.
    pub fn run_frame(&mut self) -> Option<Break> {
        stepping::run_to_breakpoint(self).or_else(|| {
            let summary = self.reports.summary_of_present(&self.play);
            self.breakpoints.frame_end.after_frame(summary, &self.play.machine())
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
        if self.play.moment().is_between_frames() {
            self.breakpoints.frame_end.before_frame(&self.play.machine());
        }
        let Self { checks, play, code_logger, .. } = self;
        let outcome = match (code_logger.watcher(), watcher) {
            (None, watcher) => checks.run_checked(play, target, watcher),
            (Some(log), None) => checks.run_checked(play, target, Some(log)),
            (Some(log), Some(other)) => {
                checks.run_checked(play, target, Some(&mut Both(log, other)))
            }
        };
        if outcome == Outcome::FrameEnded {
            self.reports.frame_ended(&self.play);
        }
        outcome
    }

    /// Does something to the game, in place of whatever future there was.
    fn act(&mut self, action: Action) {
        self.keep_future();
        self.play.session.act(action);
        self.z80.forget_run_ahead(&self.play);
        self.forget_lost_future();
    }

    fn keep_future(&mut self) {
        if self.play.has_future() {
            self.replaced_play = KeptPlay::of(self);
        }
    }

    fn forget_lost_future(&mut self) {
        if !self.play.is_in_past() {
            self.breakpoints.forget_hits_after(self.play.console().now());
        }
        self.reports.forget_frames_from(self.play.frames().end);
    }
}
