//! A console and its tracker, moving forward through a log of actions.

use super::actions::{Action, Entry, Moment, Patch};
use super::registers::CpuRegister;
use super::tracker::calls::Call;
use super::tracker::record::FrameRecord;
use super::tracker::{Events, LogOnly, Probes, Tracked, Tracker};
use super::written::{self, Written};
use crate::console::address::Address;
use crate::console::clock::MasterClock;
use crate::console::observer::{Flow, Observer, Step, Unobserved, Watch, Z80Step, Z80Watch};
use crate::console::{Console, State, Stop};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

/// A second observer, beside the tracker, for whatever may cost more: a search, a breakpoint, a
/// checker. While there is one, no polling loop is skipped unless it agrees.
pub(crate) trait Watcher {
    fn watch(&self) -> Watch {
        Watch::default()
    }

    /// As [`Observer::stepped`], after the tracker has seen the step. `calls` is outermost first.
    fn stepped(&mut self, step: Step, events: Events, console: &Console, calls: &[Call]) -> Flow;

    fn z80_watch(&self) -> Z80Watch {
        Z80Watch::Off
    }

    /// As [`Observer::z80_stepped`].
    fn z80_stepped(&mut self, _step: &Z80Step, _console: &Console) -> Flow {
        Flow::Continue
    }

    /// Something was done to the console from outside.
    fn acted(&mut self, _entry: &Entry, _console: &Console) {}

    fn may_skip_polling(&self) -> bool {
        false
    }
}

/// Two watchers as one.
pub(crate) struct Both<'a, A: ?Sized, B: ?Sized>(pub &'a mut A, pub &'a mut B);

impl<A: Watcher + ?Sized, B: Watcher + ?Sized> Watcher for Both<'_, A, B> {
    fn watch(&self) -> Watch {
        let first = self.0.watch();
        let second = self.1.watch();
        Watch { reads: first.reads || second.reads, writes: first.writes || second.writes }
    }

    fn stepped(&mut self, step: Step, events: Events, console: &Console, calls: &[Call]) -> Flow {
        match (
            self.0.stepped(step, events, console, calls),
            self.1.stepped(step, events, console, calls),
        ) {
            (Flow::Continue, Flow::Continue) => Flow::Continue,
            _ => Flow::Stop,
        }
    }

    fn z80_watch(&self) -> Z80Watch {
        self.0.z80_watch().max(self.1.z80_watch())
    }

    fn z80_stepped(&mut self, step: &Z80Step, console: &Console) -> Flow {
        match (self.0.z80_stepped(step, console), self.1.z80_stepped(step, console)) {
            (Flow::Continue, Flow::Continue) => Flow::Continue,
            _ => Flow::Stop,
        }
    }

    fn acted(&mut self, entry: &Entry, console: &Console) {
        self.0.acted(entry, console);
        self.1.acted(entry, console);
    }

    fn may_skip_polling(&self) -> bool {
        self.0.may_skip_polling() && self.1.may_skip_polling()
    }
}

/// How closely a run is followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Attention {
    Nothing,
    /// The KDebug log, and faults.
    Log,
    Everything,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    FrameEnded,
    /// The moment that was asked for has come.
    Arrived,
    WatcherStopped,
    /// The game or a probe asked for a stop, for this reason.
    Halted(String),
}

/// All that decides how a player goes on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Snapshot {
    pub(super) console: State,
    pub(super) tracked: Tracked,
    pub(super) frozen: Vec<Patch>,
    pub(super) is_within_frame: bool,
}

impl Snapshot {
    pub fn moment(&self) -> Moment {
        let hardware = &self.console.hardware;
        moment(hardware.frame, hardware.clock.now(), self.is_within_frame)
    }

    /// Whether the game goes on alike from both, however each was being followed.
    pub(super) fn plays_like(&self, other: &Self) -> bool {
        self.console == other.console && self.frozen == other.frozen
    }
}

fn moment(frame: u64, clock: MasterClock, is_within_frame: bool) -> Moment {
    if is_within_frame { Moment { frame, clock } } else { Moment::start_of(frame) }
}

pub(crate) struct Player<P> {
    pub console: Console,
    pub tracker: Tracker<P>,
    pub attention: Attention,
    frozen: Vec<Patch>,
    is_within_frame: bool,
    /// How many entries of the log have been carried out.
    pub(super) done: usize,
    /// The Z80 has been run on by itself for show, so nothing may go on from this state.
    pub(super) is_z80_ahead: bool,
}

impl<P: Probes> Player<P> {
    pub(super) fn new(console: Console, tracker: Tracker<P>, attention: Attention) -> Self {
        Self {
            console,
            tracker,
            attention,
            frozen: Vec::new(),
            is_within_frame: false,
            done: 0,
            is_z80_ahead: false,
        }
    }

    pub fn moment(&self) -> Moment {
        moment(self.console.frame(), self.console.now(), self.is_within_frame)
    }

    /// The frame that has just ended, or as much as has run of the one under way.
    pub fn record(&self) -> Cow<'_, FrameRecord> {
        match self.is_within_frame {
            true => Cow::Owned(self.tracker.record_so_far(&self.console)),
            false => Cow::Borrowed(&self.tracker.finished),
        }
    }

    /// As [`Self::record`] and without its cost, but an open frame's times are not yet cut.
    pub fn raw_record(&self) -> &FrameRecord {
        if self.is_within_frame { self.tracker.current() } else { &self.tracker.finished }
    }

    /// Since history's last snapshot. The console marks most writes, and the tracker the rest.
    pub(super) fn written(&self) -> Written {
        let mut written = self.tracker.written.clone();
        written.add_marks(self.console.written_ram());
        written
    }

    pub(super) fn written_mut(&mut self) -> &mut Written {
        self.gather_marks();
        &mut self.tracker.written
    }

    /// To be called before the console is replaced.
    pub(super) fn gather_marks(&mut self) {
        self.tracker.written.add_marks(self.console.written_ram());
        self.console.clear_written_ram();
    }

    pub fn frozen(&self) -> &[Patch] {
        &self.frozen
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot {
            console: self.console.state(),
            tracked: self.tracker.state.clone(),
            frozen: self.frozen.clone(),
            is_within_frame: self.is_within_frame,
        }
    }

    pub(super) fn restore(&mut self, snapshot: Snapshot, log: &[Entry]) {
        let moment = snapshot.moment();
        self.done = log.partition_point(|entry| entry.moment < moment);
        self.console.restore(&snapshot.console);
        self.is_z80_ahead = false;
        self.tracker.state = snapshot.tracked;
        self.tracker.finished = FrameRecord::default();
        self.tracker.probes.forget();
        self.frozen = snapshot.frozen;
        self.is_within_frame = snapshot.is_within_frame;
    }

    pub(super) fn has_reached(&self, target: Moment) -> bool {
        Moment { frame: self.console.frame(), clock: self.console.now() } >= target
    }

    /// Carries out the next entry of the log.
    pub(super) fn act(&mut self, action: &Action) {
        self.done += 1;
        match action {
            Action::Hold(controls) => self.console.set_controls(*controls),
            Action::Reset => {
                self.console.press_reset();
                self.tracker.console_was_reset(&self.console);
            }
            Action::SetRegister(register, value) => register.write(&mut self.console, *value),
            Action::Set(patch) => self.store(patch),
            Action::Freeze(patch) => {
                self.frozen.retain(|old| !old.starts_with(patch));
                self.frozen.push(patch.clone());
                self.store(patch);
            }
            Action::Thaw(patch) => self.frozen.retain(|old| !old.starts_with(patch)),
            Action::SetRom(offset, bytes) => self.alter(|it| it.edit_rom(*offset, bytes)),
            Action::Cheat(code, is_on) => self.alter(|it| it.switch_cheat(code, *is_on)),
        }
    }

    fn alter(&mut self, change: impl FnOnce(&mut Console)) {
        let is_at_power_on = self.moment() == Moment::default();
        CpuRegister::follow_rom(&mut self.console, is_at_power_on, change);
    }

    pub(super) fn act_on_due(
        &mut self,
        log: &[Entry],
        mut watcher: Option<&mut (dyn Watcher + '_)>,
    ) {
        while let Some(entry) = log.get(self.done).filter(|entry| self.has_reached(entry.moment)) {
            self.act(&entry.action);
            if let Some(watcher) = &mut watcher {
                watcher.acted(entry, &self.console);
            }
        }
    }

    fn store(&mut self, patch: &Patch) {
        patch.store(&mut self.console);
        if let Some(keys) = written::keys(patch.space, patch.address, patch.bytes.len() as u32) {
            self.tracker.written.mark(keys);
        }
    }

    /// Runs to the frame's end, unless `target` or a stop comes first. What the log holds for
    /// `target` itself is left for the next run.
    pub(super) fn run(
        &mut self,
        log: &[Entry],
        target: Option<Moment>,
        mut watcher: Option<&mut (dyn Watcher + '_)>,
    ) -> Outcome {
        loop {
            if target.is_some_and(|target| self.has_reached(target)) {
                return Outcome::Arrived;
            }
            if !self.is_within_frame {
                self.tracker.start_frame(&self.console);
            }
            self.act_on_due(log, watcher.as_deref_mut());
            self.is_within_frame = true;
            self.console.mark_ram_writes(self.tracker.marks_writes);
            let pauses = [target, log.get(self.done).map(|entry| entry.moment)];
            let pause = pauses.into_iter().flatten().filter(|at| at.frame == self.console.frame());
            let (stop, watcher_stopped) = self.run_console(pause.min(), watcher.as_deref_mut());
            if stop == Stop::FrameEnded {
                self.console.store_cheats();
            }
            let is_due = |patch: &&Patch| stop == Stop::FrameEnded || patch.is_in_work_ram();
            self.frozen.iter().filter(is_due).for_each(|patch| patch.store(&mut self.console));
            let halt = self.tracker.halt.take();
            if stop == Stop::FrameEnded {
                self.tracker.end_frame(&self.console);
                self.is_within_frame = false;
                return Outcome::FrameEnded;
            } else if watcher_stopped {
                return Outcome::WatcherStopped;
            } else if let Some(reason) = halt {
                return Outcome::Halted(reason);
            }
        }
    }

    /// Also returns whether the watcher asked for the stop.
    fn run_console(
        &mut self,
        pause: Option<Moment>,
        watcher: Option<&mut (dyn Watcher + '_)>,
    ) -> (Stop, bool) {
        let Self { console, tracker, frozen, .. } = self;
        tracker.prepare(console);
        let outcome = if pause.is_some() || watcher.is_some() || !frozen.is_empty() {
            let pause = pause.map_or(MasterClock::NEVER, |moment| moment.clock);
            let mut observer =
                CombinedObserver { tracker, watcher, frozen, pause, watcher_stopped: false };
            (console.run(&mut observer), observer.watcher_stopped)
        } else {
            let stop = match self.attention {
                Attention::Nothing => console.run(&mut Unobserved),
                Attention::Log => console.run(&mut LogOnly(tracker)),
                Attention::Everything => console.run(tracker),
            };
            (stop, false)
        };
        tracker.end_run();
        outcome
    }
}

/// The observer for a run that needs more than the tracker.
struct CombinedObserver<'a, 'w, 'd, P> {
    tracker: &'a mut Tracker<P>,
    watcher: Option<&'w mut (dyn Watcher + 'd)>,
    frozen: &'a [Patch],
    pause: MasterClock,
    watcher_stopped: bool,
}

impl<P: Probes> Observer for CombinedObserver<'_, '_, '_, P> {
    #[inline(always)]
    fn watch(&self) -> Watch {
        let own = self.tracker.watch();
        let other = self.watcher.as_ref().map(|watcher| watcher.watch()).unwrap_or_default();
        let writes = own.writes || other.writes || !self.frozen.is_empty();
        Watch { reads: own.reads || other.reads, writes }
    }

    #[inline(always)]
    fn stepped(&mut self, step: Step, events: Events, console: &Console) -> Flow {
        let mut stops = self.tracker.stepped(step, events, console) == Flow::Stop;
        if let Some(watcher) = &mut self.watcher {
            self.watcher_stopped =
                watcher.stepped(step, events, console, self.tracker.calls()) == Flow::Stop;
        }
        // Video memory changes a while after the write, so its freezes act at the frame's end.
        let has_thawed = |patch: &Patch| patch.is_in_work_ram() && !patch.stands(console);
        stops |= !events.is_empty() && self.frozen.iter().any(has_thawed);
        stops |= self.watcher_stopped || console.now() >= self.pause;
        if stops { Flow::Stop } else { Flow::Continue }
    }

    fn z80_watch(&self) -> Z80Watch {
        self.watcher.as_ref().map(|watcher| watcher.z80_watch()).unwrap_or_default()
    }

    fn z80_stepped(&mut self, step: &Z80Step, console: &Console) -> Flow {
        let Some(watcher) = &mut self.watcher else { return Flow::Continue };
        let flow = watcher.z80_stepped(step, console);
        self.watcher_stopped |= flow == Flow::Stop;
        flow
    }

    fn may_skip(&self, head: Address, tail: Address) -> bool {
        self.pause == MasterClock::NEVER
            && self.tracker.may_skip(head, tail)
            && self.watcher.as_ref().is_none_or(|watcher| watcher.may_skip_polling())
    }
}
