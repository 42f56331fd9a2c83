//! What happened in one frame, as the tracker noted it. Times are master ticks from its start.

use super::calls::Callee;
use super::cut::Cut;
use crate::console::clock::{M68K_DIVIDER, MasterClock, TICKS_PER_LINE};
use crate::console::m68k::Vector;
use crate::console::vdp::Transfer;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::sync::Arc;

pub(super) const MOST_NOTES: usize = 1024;

/// The part of one call that lies in this frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Span {
    pub callee: Callee,
    /// The span that made the call or was interrupted. It has a lower number.
    pub parent: Option<u16>,
    pub start: u32,
    pub end: u32,
    pub continued: bool,
    /// Known once the record is closed.
    pub unfinished: bool,
    /// The main loop or one of its callers.
    pub holds_main_loop: bool,
}

impl Span {
    /// The end of a span whose call has not ended.
    pub(super) const OPEN: u32 = u32::MAX;
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct DmaSpan {
    pub transfer: Transfer,
    pub ticks: Range<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum NoteKind {
    /// A line or a timer of the KDebug log.
    Log,
    Warning,
    /// The game or its profile asked the debugger to stop.
    Stop,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Note {
    pub kind: NoteKind,
    pub frame: u64,
    pub scanline: u16,
    pub text: String,
}

impl Note {
    /// It tells of an address error or the like, and does not come from the game or its profile.
    pub fn is_of_fault(&self) -> bool {
        let what = self.text.split_once(" at 0x").map(|(what, _)| what);
        what.is_some() && (0..=u8::MAX).any(|number| Vector(number).fault_name() == what)
    }
}

impl std::fmt::Display for Note {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let kind = match self.kind {
            NoteKind::Log => "log",
            NoteKind::Warning => "warning",
            NoteKind::Stop => "stop",
        };
        write!(out, "frame {}: {kind}: {}", self.frame, self.text)
    }
}

/// In 68000 cycles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub(crate) struct Timing {
    pub cycles: u32,
    pub busy_cycles: u32,
    pub idle_cycles: u32,
    /// The frame ended before the game was waiting for it.
    pub lag: bool,
    pub dma_bytes: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct FrameRecord {
    pub frame: u64,
    pub start: MasterClock,
    pub length: u32,
    pub(super) first_line: u16,
    /// The line at `length`.
    pub(super) last_line: u16,
    pub lag: bool,
    pub dma_bytes: u32,
    /// The lowest that the supervisor's stack pointer was at a call or an interrupt.
    pub lowest_stack: Option<u32>,
    /// In order of starting.
    pub spans: Vec<Span>,
    /// The names that probes gave to spans. A later one wins.
    pub labels: Vec<(u16, Arc<str>)>,
    /// The values that the profile's phase variable took, each from a tick on.
    pub states: Vec<(u32, Arc<str>)>,
    pub waits: Vec<Range<u32>>,
    pub dma: Vec<DmaSpan>,
    /// While the 68000 asked for the Z80's bus.
    pub z80_holds: Vec<Range<u32>>,
    pub notes: Vec<Note>,
    /// How the frame before ended. A save state of version 1 may lack it.
    pub previous_cut: Option<Cut>,
}

impl FrameRecord {
    #[inline(always)]
    pub fn tick(&self, moment: MasterClock) -> u32 {
        (moment - self.start) as u32
    }

    /// Counted so that the cycles of adjoining times add up exactly.
    #[inline]
    pub fn cycles(&self, ticks: Range<u32>) -> u32 {
        let cycle = |tick: u32| (self.start.0 + u64::from(tick.min(self.length))) / M68K_DIVIDER;
        cycle(ticks.end).saturating_sub(cycle(ticks.start)) as u32
    }

    /// A time has the frame's last cycle if it holds this tick.
    pub fn last_cycle_tick(&self) -> Option<u32> {
        let beyond = (self.start.0 + u64::from(self.length)) % M68K_DIVIDER;
        self.length.checked_sub(beyond as u32 + 1)
    }

    /// A time has the next frame's first cycle if it holds this tick.
    pub(super) fn next_cycle_tick(&self) -> u32 {
        let beyond = (self.start.0 + u64::from(self.length)) % M68K_DIVIDER;
        self.length + (M68K_DIVIDER - 1 - beyond) as u32
    }

    pub(super) fn label_of(&self, span: u16) -> Option<&Arc<str>> {
        self.labels.iter().rfind(|(number, _)| *number == span).map(|(_, name)| name)
    }

    /// Without the values that came after the frame's last cycle.
    pub fn states_with_cycles(&self) -> &[(u32, Arc<str>)] {
        let last_cycle = self.last_cycle_tick();
        &self.states[..self.states.partition_point(|(tick, _)| Some(*tick) <= last_cycle)]
    }

    /// Counted from the top of the picture.
    #[inline]
    pub fn line_at(&self, tick: u32) -> u16 {
        let unwrapped = |tick: u32| self.first_line + (tick / TICKS_PER_LINE as u32) as u16;
        let field_lines = unwrapped(self.length).saturating_sub(self.last_line);
        let line = unwrapped(tick.min(self.length.saturating_sub(1)));
        line.checked_sub(field_lines).unwrap_or(line)
    }

    /// How many calls began in this frame, of those that `is_wanted` picks.
    pub fn calls_begun(&self, is_wanted: impl Fn(Callee) -> bool) -> usize {
        let is_new = |span: &&Span| !span.continued && !span.holds_main_loop;
        self.spans.iter().filter(is_new).filter(|span| is_wanted(span.callee)).count()
    }

    pub fn timing(&self) -> Timing {
        let cycles = self.cycles(0..self.length);
        let idle_cycles = self.waits.iter().map(|wait| self.cycles(wait.clone())).sum();
        let busy_cycles = cycles.saturating_sub(idle_cycles);
        Timing { cycles, busy_cycles, idle_cycles, lag: self.lag, dma_bytes: self.dma_bytes }
    }

    pub(super) fn note(&mut self, kind: NoteKind, scanline: u16, text: String) {
        if self.notes.len() < MOST_NOTES {
            self.notes.push(Note { kind, frame: self.frame, scanline, text });
        }
    }

    /// Keeps the buffers.
    pub(super) fn restart_after(&mut self, last: &Self) {
        self.frame = last.frame + 1;
        self.start = last.start + last.length.into();
        self.first_line = last.last_line;
        self.last_line = last.last_line;
        self.length = 0;
        self.lag = false;
        self.dma_bytes = 0;
        self.lowest_stack = None;
        self.previous_cut = Cut::at_end_of(last);
        self.spans.clear();
        self.labels.clear();
        self.states.clear();
        let lasting = &last.states[last.states_with_cycles().len().saturating_sub(1)..];
        self.states.extend(
            lasting.iter().map(|(tick, name)| (tick.saturating_sub(last.length), name.clone())),
        );
        self.waits.clear();
        self.dma.clear();
        self.z80_holds.clear();
        self.notes.clear();
    }
}
