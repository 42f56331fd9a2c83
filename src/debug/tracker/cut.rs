//! Where one frame's record ends and the next one's begins.
//!
//! A frame's end is noticed up to an instruction late, and that instruction may have called or
//! returned. So the cut is read from the record's times, and not from the call stack. A span is
//! unfinished if it has a cycle on each side of the cut, and only then is its other part continued.

use super::calls::Callee;
use super::record::{FrameRecord, Span};
use serde::{Deserialize, Serialize};

/// What had the 68000 in a frame's last cycle. The main loop's own code is only the time between
/// calls, so it has no span that could tell the next frame.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Cut {
    pub loop_holder: Option<Callee>,
    /// The calls and interrupts that were open within the main loop.
    pub callees: Vec<Callee>,
    /// A probe had named one of them.
    pub is_labelled: bool,
    pub is_waiting: bool,
    /// The phase variable had a value.
    pub has_state: bool,
}

impl Cut {
    pub(super) fn at_end_of(record: &FrameRecord) -> Option<Self> {
        let tick = record.last_cycle_tick()?;
        let mut cut = Self {
            loop_holder: None,
            callees: Vec::new(),
            is_labelled: false,
            is_waiting: record.waits.iter().any(|wait| wait.contains(&tick)),
            has_state: !record.states_with_cycles().is_empty(),
        };
        for (number, span) in record.spans.iter().enumerate() {
            if !(span.start..span.end).contains(&tick) {
                continue;
            }
            if span.holds_main_loop {
                cut.loop_holder = Some(span.callee);
            } else {
                cut.callees.push(span.callee);
                cut.is_labelled |= record.labels.iter().any(|label| usize::from(label.0) == number);
            }
        }
        Some(cut)
    }
}

/// To be called once the record has its length.
pub(super) fn mark_unfinished(record: &mut FrameRecord) {
    let last_cycle = record.last_cycle_tick();
    let next_cycle = record.next_cycle_tick();
    for span in &mut record.spans {
        let has_run = span.continued || last_cycle.is_some_and(|tick| span.start <= tick);
        span.unfinished = has_run && span.end > next_cycle;
    }
}

/// The numbers that the carried spans had in the last frame, in order.
pub(super) struct Carried(Vec<u16>);

impl Carried {
    pub fn new_number(&self, old: u16) -> Option<u16> {
        self.0.binary_search(&old).ok().map(|number| number as u16)
    }
}

/// Starts the empty record `next` with what lies beyond the end of `last`.
pub(super) fn carry_spans(last: &FrameRecord, next: &mut FrameRecord) -> Carried {
    let mut carried = Carried(Vec::new());
    let next_cycle = last.next_cycle_tick();
    for (number, span) in last.spans.iter().enumerate().filter(|(_, span)| span.end > next_cycle) {
        next.spans.push(Span {
            parent: span.parent.and_then(|parent| carried.new_number(parent)),
            start: span.start.saturating_sub(last.length),
            end: if span.end == Span::OPEN { Span::OPEN } else { span.end - last.length },
            continued: span.unfinished,
            unfinished: false,
            ..*span
        });
        carried.0.push(number as u16);
        next.labels.extend(
            last.label_of(number as u16).map(|name| (carried.0.len() as u16 - 1, name.clone())),
        );
    }
    carried
}
