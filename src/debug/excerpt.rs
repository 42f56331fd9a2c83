//! A stretch of a play, cut loose from its session so that another thread can replay it.

use super::actions::{Entry, Moment, Pads, holds_of};
use super::outputs::Outputs;
use super::player::{Attention, Outcome, Player, Snapshot, Watcher};
use super::session::Session;
use super::tracker::{Probes, Tracker};
use crate::console::cartridge::Rom;
use crate::console::{Console, Model};
use std::ops::Range;

#[derive(Clone)]
pub(crate) struct Excerpt {
    pub rom: Rom,
    /// All of them are whole.
    pub frames: Range<u64>,
    /// At or before the first frame.
    pub(super) start: Snapshot,
    pub(super) log: Vec<Entry>,
}

/// A console that goes through an excerpt.
pub(crate) struct Replay<'a, P> {
    player: Player<P>,
    log: &'a [Entry],
}

impl Excerpt {
    pub fn model(&self) -> Model {
        self.start.console.hardware.model
    }

    /// The same, and then a frame for each of these inputs.
    pub fn continued(&self, inputs: &[Pads]) -> Self {
        let Range { start, end } = self.frames;
        let mut longer = Self { frames: start..end + inputs.len() as u64, ..self.clone() };
        longer.log.extend(holds_of(end, inputs));
        longer
    }

    /// It stands at the start of the first frame, and draws and mixes nothing.
    pub fn replay<P: Probes + Default>(&self) -> Replay<'_, P> {
        self.replay_on(Console::without_outputs(self.rom.clone(), self.model()))
    }

    /// As [`Self::replay`], but its sound chips keep their whole state, and it can draw and mix.
    pub fn replay_with_outputs<P: Probes + Default>(
        &self,
        picture: bool,
        sound: bool,
    ) -> Replay<'_, P> {
        let mut console = Console::new(self.rom.clone(), self.model());
        console.set_outputs(false, false);
        let mut replay = self.replay_on(console);
        replay.player.console.set_outputs(picture, sound);
        replay
    }

    fn replay_on<P: Probes + Default>(&self, console: Console) -> Replay<'_, P> {
        let tracker = Tracker::new(Default::default(), P::default());
        let mut player = Player::new(console, tracker, Attention::Everything);
        player.restore(self.start.clone(), &self.log);
        let mut replay = Replay { player, log: &self.log };
        while replay.player.moment() < Moment::start_of(self.frames.start) {
            replay.run_frame(None);
        }
        replay
    }
}

impl<P: Probes> Replay<'_, P> {
    pub fn player(&self) -> &Player<P> {
        &self.player
    }

    pub fn outputs(&mut self) -> Outputs<'_> {
        Outputs(&mut self.player.console)
    }

    /// Goes to a snapshot of its own player.
    pub fn restore(&mut self, snapshot: Snapshot) {
        self.player.restore(snapshot, self.log);
    }

    pub fn run_frame(&mut self, mut watcher: Option<&mut (dyn Watcher + '_)>) {
        while self.player.run(self.log, None, watcher.as_deref_mut()) != Outcome::FrameEnded {}
    }
}

impl<P: Probes> Session<P> {
    /// The whole frames that history holds from one on, or `None` if no history is kept.
    pub fn excerpt(&self, first_frame: u64) -> Option<Excerpt> {
        let origin = self.origin();
        let first = first_frame.max(origin.frame + u64::from(!origin.is_between_frames()));
        let start = self.history.as_ref()?.snapshot(first);
        let earlier = self.log.partition_point(|entry| entry.moment < start.moment());
        Some(Excerpt {
            rom: self.console().rom().clone(),
            frames: first..self.head.frame.max(first),
            start,
            log: self.log[earlier..].to_vec(),
        })
    }
}
