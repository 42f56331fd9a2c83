//! What had the 68000 in a frame's last cycle.
//!
//! A call knows that a frame's end cut it. The main loop's own code is only the time between calls,
//! so the next frame is told what this one ended in. That is read from the record, and not from the
//! call stack, which has moved on by up to an instruction when the end is noticed.

use super::calls::Callee;
use super::record::FrameRecord;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Cut {
    pub loop_holder: Option<Callee>,
    /// The calls and interrupts that were open within the main loop.
    pub callees: Vec<Callee>,
    /// A probe had named one of them.
    pub is_labelled: bool,
    pub is_waiting: bool,
}

impl Cut {
    pub(super) fn at_end_of(record: &FrameRecord) -> Option<Self> {
        let tick = record.last_cycle_tick()?;
        let mut cut = Self {
            loop_holder: record.loop_holder_at(tick).map(|span| span.callee),
            callees: Vec::new(),
            is_labelled: false,
            is_waiting: record.waits.iter().any(|wait| wait.contains(&tick)),
        };
        for (number, span) in record.spans.iter().enumerate() {
            if (span.start..span.end).contains(&tick) && !span.holds_main_loop {
                cut.callees.push(span.callee);
                cut.is_labelled |= record.labels.iter().any(|label| usize::from(label.0) == number);
            }
        }
        Some(cut)
    }
}
