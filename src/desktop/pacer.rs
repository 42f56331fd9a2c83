//! Decides when frames run: by the host's clock, so that the monitor's rate does not matter.

use std::time::{Duration, Instant};

/// A host that falls further behind than this slows the game, and does not rush afterwards.
const LONGEST_CATCH_UP: Duration = Duration::from_millis(150);

#[derive(Debug, Default)]
pub(super) struct Pacer {
    /// `None` while stopped.
    next_frame: Option<Instant>,
}

impl Pacer {
    /// How many frames to run now.
    pub fn take_due_frames(&mut self, now: Instant, frames_per_second: f64) -> u32 {
        let period = Duration::from_secs_f64(1.0 / frames_per_second);
        let next = self.next_frame.get_or_insert(now);
        *next = now.checked_sub(LONGEST_CATCH_UP).map_or(*next, |oldest| oldest.max(*next));
        let mut due = 0;
        while *next <= now {
            *next += period;
            due += 1;
        }
        due
    }

    pub fn next_frame(&self) -> Option<Instant> {
        self.next_frame
    }

    pub fn stop(&mut self) {
        self.next_frame = None;
    }
}
