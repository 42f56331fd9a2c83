//! What stops the game: breakpoints within a frame, and breaks at its end. The watcher that finds
//! them as the game runs is in `stepping`.

mod carrying;
mod frame_end;
pub(super) mod log_points;
mod resolving;
mod triggers;

pub(crate) use triggers::Trigger;

use super::Play;
use crate::console::address::Address;
use crate::console::clock::MasterClock;
use crate::debug::tracker::record::Note;
use crate::symbols::code_map::SourceLine;
use anyhow::{Result, bail, ensure};
use carrying::Dormant;
use frame_end::FrameEndBreaks;
use log_points::Logged;
use resolving::resolve;

const MOST_BREAKPOINTS: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct BreakpointId(pub u32);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Breakpoint {
    pub trigger: Trigger,
    /// The user's words for the trigger, to be read again for the next build.
    pub typed: Option<String>,
    /// An expression, which may name locals. One that cannot be read counts as true.
    pub condition: String,
    /// Hits before this one, counted from 1, do not stop.
    pub from_hit: u64,
    /// If there is one, it is logged in place of stopping, with the values of its `{expressions}`.
    pub log: String,
    pub is_enabled: bool,
}

impl Breakpoint {
    pub fn new(trigger: Trigger) -> Self {
        Self {
            trigger,
            typed: None,
            condition: String::new(),
            log: String::new(),
            from_hit: 0,
            is_enabled: true,
        }
    }

    pub fn name(&self) -> String {
        self.typed.clone().unwrap_or_else(|| self.trigger.to_string())
    }
}

#[derive(Clone, Debug)]
pub(crate) struct SetBreakpoint {
    pub id: BreakpointId,
    pub asked: Breakpoint,
    /// Empty unless it is in code.
    pub addresses: Vec<Address>,
    pub line: Option<SourceLine>,
    /// The times that it was reached with its condition true. A replay does not count again.
    pub hits: u64,
    last_counted: MasterClock,
    /// When the first hit that stops came.
    armed_at: Option<MasterClock>,
}

impl SetBreakpoint {
    pub(super) fn needs_z80_steps(&self) -> bool {
        self.asked.is_enabled
            && match self.asked.trigger {
                Trigger::Watch(watchpoint) => watchpoint.needs_z80_steps(),
                Trigger::Address(address) => address.on_z80_side().is_some(),
                _ => false,
            }
    }

    pub(super) fn count_hit(&mut self, now: MasterClock) {
        if now > self.last_counted {
            self.hits += 1;
            self.last_counted = now;
            if self.hits >= self.asked.from_hit {
                self.armed_at = Some(self.armed_at.map_or(now, |then| then.min(now)));
            }
        }
    }

    /// Whether it has been hit often enough by then to stop.
    pub(super) fn is_armed_at(&self, now: MasterClock) -> bool {
        self.asked.from_hit <= 1 || self.armed_at.is_some_and(|then| then <= now)
    }
}

#[derive(Default)]
pub(crate) struct Breakpoints {
    pub frame_end: FrameEndBreaks,
    /// Stops before an instruction that faults or crashes. It needs history.
    pub on_fault: bool,
    list: Vec<SetBreakpoint>,
    last_id: u32,
    logged: Logged,
    dormant: Dormant,
}

impl Breakpoints {
    pub fn all(&self) -> &[SetBreakpoint] {
        &self.list
    }

    pub fn add(&mut self, breakpoint: Breakpoint, play: &Play) -> Result<BreakpointId> {
        ensure!(
            self.list.len() < MOST_BREAKPOINTS,
            "there are {MOST_BREAKPOINTS} breakpoints already; remove some"
        );
        let id = BreakpointId(self.last_id.wrapping_add(1));
        self.list.push(resolve(id, breakpoint, play)?);
        self.last_id = id.0;
        Ok(id)
    }

    /// Its hits count afresh, unless it is only switched on or off. After an error it is as it was.
    pub fn change(&mut self, id: BreakpointId, breakpoint: Breakpoint, play: &Play) -> Result<()> {
        let new = resolve(id, breakpoint, play)?;
        let Some(old) = self.list.iter_mut().find(|old| old.id == id) else {
            bail!("there is no breakpoint {}", id.0);
        };
        old.asked.is_enabled = new.asked.is_enabled;
        if old.asked != new.asked {
            *old = new;
        }
        Ok(())
    }

    pub fn remove(&mut self, id: BreakpointId) {
        self.list.retain(|breakpoint| breakpoint.id != id);
    }

    pub fn last_logged(&self) -> &Logged {
        &self.logged
    }

    /// Takes the hits that a run has counted, and what the log points wrote in it.
    pub(super) fn keep_results(&mut self, counted: Option<Vec<SetBreakpoint>>, notes: Vec<Note>) {
        if let Some(counted) = counted {
            self.list = counted;
        }
        if !notes.is_empty() {
            self.logged = Logged { run: self.logged.run + 1, notes };
        }
    }

    /// Play has left the old timeline here, so hits from here on are new.
    pub(super) fn forget_hits_after(&mut self, now: MasterClock) {
        for breakpoint in &mut self.list {
            breakpoint.last_counted = breakpoint.last_counted.min(now);
        }
    }
}
