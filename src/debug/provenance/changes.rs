//! Finds the last writes that changed some places in work RAM, all in one pass over history.
//!
//! History notes where a stretch wrote, and not whether that changed anything. So a place that is
//! stored anew in each frame could cost a replay of the whole play, and the search has a limit.

use super::SearchError;
use crate::console::Console;
use crate::console::clock::MasterClock;
use crate::console::observer::{Event, Flow, Step, Watch};
use crate::debug::actions::{Entry, Moment};
use crate::debug::player::Watcher;
use crate::debug::session::Session;
use crate::debug::tracker::calls::Call;
use crate::debug::tracker::{Events, Probes};
use std::cmp::Reverse;
use std::ops::Range;

/// Only stretches of history that wrote one of the places count towards this.
const MOST_FRAMES_REPLAYED: u64 = 600;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LastChange {
    /// The last write before this moment made it.
    Before(Moment),
    /// The search went back to the start of this frame.
    NotSince(u64),
}

struct Watched {
    /// Offsets in work RAM.
    bytes: Range<usize>,
    held: Vec<u8>,
    changed_before: Option<Moment>,
}

struct Search(Vec<Watched>);

impl Search {
    fn look(&mut self, console: &Console, clock: MasterClock) {
        for place in &mut self.0 {
            let now = &console.work_ram()[place.bytes.clone()];
            if now != place.held {
                place.held.copy_from_slice(now);
                place.changed_before = Some(Moment { frame: console.frame(), clock });
            }
        }
    }
}

impl Watcher for Search {
    fn watch(&self) -> Watch {
        Watch { reads: false, writes: true }
    }

    fn stepped(&mut self, _: Step, events: Events, console: &Console, _: &[Call]) -> Flow {
        if events.iter().any(|(_, event)| matches!(event, Event::Write(..) | Event::Z80Write(..))) {
            self.look(console, console.now());
        }
        Flow::Continue
    }

    /// A replay to an edit's own moment stops short of it.
    fn acted(&mut self, _: &Entry, console: &Console) {
        self.look(console, console.now() + 1);
    }

    fn may_skip_polling(&self) -> bool {
        true
    }
}

impl<P: Probes> Session<P> {
    /// `places` are offsets in work RAM, and the answers are in their order.
    pub fn last_changes(
        &self,
        places: &[Range<usize>],
        before: Moment,
    ) -> Result<Vec<LastChange>, SearchError> {
        let history = self.history.as_ref().ok_or(SearchError::NoHistory)?;
        let written = self.player.written();
        let mut stretches = Vec::new();
        for (number, bytes) in places.iter().enumerate() {
            let keys = bytes.start as u32..bytes.end as u32;
            let writing = history.stretches_writing(&keys, before.frame, &written);
            stretches.extend(writing.map(|frames| (frames, number)));
        }
        stretches.sort_by_key(|(frames, _)| Reverse(frames.start));

        let mut answers = vec![None; places.len()];
        let mut frames_replayed = 0;
        for writers in stretches.chunk_by(|one, other| one.0 == other.0) {
            let frames = &writers[0].0;
            let open = writers.iter().map(|(_, number)| *number);
            let open: Vec<_> = open.filter(|&number| answers[number].is_none()).collect();
            if open.is_empty() {
                continue;
            }
            if frames_replayed >= MOST_FRAMES_REPLAYED {
                let given_up = Some(LastChange::NotSince(frames.end));
                open.into_iter().for_each(|number| answers[number] = given_up);
                continue;
            }
            let end = before.min(Moment::start_of(frames.end));
            frames_replayed += end.frame - frames.start;
            let mut fork =
                self.fork(Moment::start_of(frames.start)).ok_or(SearchError::NoHistory)?;
            let watched = |&number: &usize| Watched {
                bytes: places[number].clone(),
                held: fork.player.console.work_ram()[places[number].clone()].into(),
                changed_before: None,
            };
            let mut search = Search(open.iter().map(watched).collect());
            fork.run_to(end, Some(&mut search));
            if end == self.moment() {
                // Edits at the present moment have been made, though a replay stops short of them.
                fork.player.act_on_due(&self.log[..self.player.done], Some(&mut search));
            }
            for (number, place) in open.into_iter().zip(search.0) {
                answers[number] = place.changed_before.map(|at| LastChange::Before(at.min(before)));
            }
        }
        let never = LastChange::NotSince(self.origin().frame);
        Ok(answers.into_iter().map(|answer| answer.unwrap_or(never)).collect())
    }
}
