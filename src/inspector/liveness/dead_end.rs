//! Tells a hang or a soft lock from an ending, by comparing the game as it now stands with the last
//! moment at which it answered the pad.

use super::Liveness;
use super::scenery::{Change, Scenery};
use super::stretch::{Place, Stretch};
use crate::console::Console;
use crate::console::address::Address;
use crate::console::observer::{Flow, Step};
use crate::debug::actions::Pads;
use crate::debug::code_set::InstructionSet;
use crate::debug::excerpt::{Excerpt, Replay};
use crate::debug::player::{Snapshot, Watcher};
use crate::debug::tracker::Events;
use crate::debug::tracker::calls::{self, Call};
use crate::engine::probes::ProfileProbes;
use crate::engine::profile::Profile;
use crate::engine::stack;
use crate::symbols::Symbols;
use std::collections::VecDeque;

const FRAMES_BETWEEN_SNAPSHOTS: u64 = 32;
/// A minute's worth.
const MOST_SNAPSHOTS: usize = 112;
/// An ending may fade, and then type its text.
const FRAMES_TO_SETTLE: u64 = 420;
const FRAMES_OF_A_STRETCH: u64 = 30;
/// Under a message, and with no scene to go by, the game is still in play if this much of its code runs.
const SHARE_OF_CODE_IN_PLAY: f64 = 0.4;
/// What runs for the first time later than this has nothing to do with the loss of the pad.
const FRAMES_TO_TAKE_EFFECT: u64 = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DeadEndKind {
    Hang,
    SoftLock,
    /// It seems to have stopped on purpose, or was never in play.
    Ending,
    Crash,
}

#[derive(Clone, Debug)]
pub(crate) struct DeadEnd {
    pub kind: DeadEndKind,
    /// The last frame before which the game answered the pad, or else the play's last.
    pub frame: u64,
    /// For a soft lock, the code that ran for the first time as the pad was lost, if there is any.
    /// Otherwise the loop that the game stays in.
    pub pc: Address,
    /// Outermost first.
    pub calls: Vec<Call>,
    /// The code that ran for the first time as the pad was lost.
    pub new_code: Option<Address>,
}

impl DeadEnd {
    pub fn cause(&self, symbols: &Symbols) -> String {
        let what = match self.kind {
            DeadEndKind::Hang => "the main loop stops coming round",
            DeadEndKind::SoftLock => "the main loop goes on, but no button does anything",
            DeadEndKind::Ending => "the game stays on one screen",
            DeadEndKind::Crash => "the game has crashed",
        };
        let first_run = self.new_code.map(|pc| {
            let named = stack::describe(&[], pc, symbols)
                .into_iter()
                .next()
                .filter(|_| symbols.function_at(pc).is_some());
            format!(
                ", when {} first runs",
                named.map_or(format!("the code at {pc}"), |it| format!("a part of {it}"))
            )
        });
        format!("{what} after frame {}{}", self.frame, first_run.unwrap_or_default())
    }

    /// With its call stack.
    pub fn described(&self, symbols: &Symbols) -> String {
        let entries = stack::describe(&self.calls, self.pc, symbols);
        entries.iter().fold(self.cause(symbols), |text, entry| format!("{text}\n    in {entry}"))
    }
}

/// Notes where each run of instructions begins that the play had not run before.
#[derive(Default)]
struct NewCode {
    seen: InstructionSet,
    was_new: bool,
    /// Each with its frame.
    starts: Vec<(u64, Place)>,
}

impl Watcher for NewCode {
    fn stepped(&mut self, step: Step, _: Events, console: &Console, calls: &[Call]) -> Flow {
        if let Step::Instruction { pc, .. } = step {
            let is_new = self.seen.insert(pc);
            if is_new && !self.was_new {
                let before = calls.iter().filter(|call| call.from != pc).copied().collect();
                self.starts.push((console.frame(), Place { pc, calls: before }));
            }
            self.was_new = is_new;
        }
        Flow::Continue
    }

    fn may_skip_polling(&self) -> bool {
        true
    }
}

/// The game at some moment, for comparing.
struct Sight {
    scene: Option<String>,
    scenery: Scenery,
}

impl Sight {
    fn of(replay: &Replay<ProfileProbes>, profile: &Profile) -> Self {
        let player = replay.player();
        Self {
            scene: profile.scene(&player.view()),
            scenery: Scenery::of(&player.console.hardware().vdp),
        }
    }
}

fn frame_of(replay: &Replay<ProfileProbes>) -> u64 {
    replay.player().console.frame()
}

impl Liveness {
    /// What diagnosing a play of so many frames adds to `frames_run`, if the pad was lost lately.
    pub fn cost_of_diagnosis(frames: u64) -> u64 {
        frames + 3 * FRAMES_TO_SETTLE
    }

    /// For a play at whose end [`Self::way_on`] finds none.
    pub fn diagnose(&mut self, play: &Excerpt, profile: &Profile) -> DeadEnd {
        let idle = [Pads::default(); (FRAMES_TO_SETTLE + FRAMES_OF_A_STRETCH) as usize];
        let whole = play.continued(&idle);
        let mut replay = whole.replay::<ProfileProbes>();
        let mut new_code = NewCode::default();
        let mut snapshots = VecDeque::new();
        while frame_of(&replay) < play.frames.end {
            if (frame_of(&replay) - play.frames.start).is_multiple_of(FRAMES_BETWEEN_SNAPSHOTS) {
                snapshots.push_front(replay.player().snapshot());
                snapshots.truncate(MOST_SNAPSHOTS);
            }
            replay.run_frame(Some(&mut new_code));
        }
        (0..FRAMES_TO_SETTLE).for_each(|_| replay.run_frame(None));
        let stuck = Stretch::of(&mut replay, FRAMES_OF_A_STRETCH);
        self.frames_run += whole.frames.end - whole.frames.start;
        let player = replay.player();
        let here = Place {
            pc: Address::new(player.console.registers().pc()),
            calls: player.tracker.calls().to_vec(),
        };
        let Place { pc, calls } = stuck.outermost.clone().unwrap_or(here);
        let ending = DeadEnd {
            kind: DeadEndKind::Ending,
            frame: play.frames.end.saturating_sub(1),
            pc,
            calls,
            new_code: None,
        };
        if player.console.crash().is_some()
            || calls::unfinished_fault(player.tracker.calls()).is_some()
        {
            return DeadEnd { kind: DeadEndKind::Crash, ..ending };
        }
        let (scene, vdp) = (profile.scene(&player.view()), player.console.hardware().vdp.clone());
        let Some(in_play) = self.go_to_last_answer(&mut replay, snapshots.make_contiguous()) else {
            return ending;
        };
        let frame = frame_of(&replay);
        let before = Sight::of(&replay, profile);
        let is_same_scene = before.scene.is_some().then(|| before.scene == scene);
        let kind = kind_of(&in_play, &stuck, before.scenery.change_in(&vdp), is_same_scene);
        let is_in_time =
            |(first, _): &(u64, Place)| (frame..frame + FRAMES_TO_TAKE_EFFECT).contains(first);
        let first_run = new_code.starts.into_iter().find(is_in_time).map(|(_, place)| place);
        let found = DeadEnd { kind, frame, new_code: first_run.as_ref().map(|it| it.pc), ..ending };
        match first_run.filter(|_| kind == DeadEndKind::SoftLock) {
            Some(Place { pc, calls }) => DeadEnd { pc, calls, ..found },
            None => found,
        }
    }

    /// Leaves the replay at the last frame's start from which the game answers, and returns a
    /// stretch of the play before it. The snapshots are newest first.
    fn go_to_last_answer(
        &mut self,
        replay: &mut Replay<ProfileProbes>,
        snapshots: &[Snapshot],
    ) -> Option<Stretch> {
        let last = snapshots.iter().position(|snapshot| {
            replay.restore(snapshot.clone());
            self.answers_at_once(&replay.player().console.state())
        })?;
        replay.restore(snapshots.get(last + 1).unwrap_or(&snapshots[last]).clone());
        let in_play = Stretch::of(replay, FRAMES_OF_A_STRETCH);
        let mut answering = snapshots[last].clone();
        for step in std::iter::successors(Some(FRAMES_BETWEEN_SNAPSHOTS / 2), |it| Some(it / 2))
            .take_while(|&it| it > 0)
        {
            replay.restore(answering.clone());
            (0..step).for_each(|_| replay.run_frame(None));
            if self.answers_at_once(&replay.player().console.state()) {
                answering = replay.player().snapshot();
            }
        }
        self.frames_run += FRAMES_OF_A_STRETCH + FRAMES_BETWEEN_SNAPSHOTS;
        replay.restore(answering);
        Some(in_play)
    }
}

/// `is_same_scene` is `None` for a game whose scenes are not known.
fn kind_of(
    in_play: &Stretch,
    stuck: &Stretch,
    change: Change,
    is_same_scene: Option<bool>,
) -> DeadEndKind {
    let goes_on = stuck.goes_on_with_loop_of(in_play);
    let cannot_be_meant = stuck.waits_in_vain() || !stuck.has_waited && in_play.has_waited;
    let world_goes_on =
        stuck.moves_sprites || stuck.share_of_code_of(in_play) >= SHARE_OF_CODE_IN_PLAY;
    let seems_in_play = is_same_scene.unwrap_or(world_goes_on);
    match change {
        Change::LastWords => DeadEndKind::Ending,
        _ if !goes_on && cannot_be_meant => DeadEndKind::Hang,
        _ if is_same_scene == Some(false) => DeadEndKind::Ending,
        Change::Slight if !goes_on => DeadEndKind::Hang,
        Change::Slight => DeadEndKind::SoftLock,
        Change::Message if goes_on && seems_in_play => DeadEndKind::SoftLock,
        Change::Message | Change::OtherScreen => DeadEndKind::Ending,
    }
}
