//! The Mega Mouse, whose left, middle and right buttons are A, B and C.
//!
//! TH falls to start a report. Each change of TR then asks for four more bits, and TL follows TR once
//! they are there (Charles MacDonald's "Sega Genesis I/O Chip and Peripherals"):
//!
//! ```text
//! step  0  1  2  3  4                     5                        6, 7  8, 9
//! bits  0  B  F  F  Y over, X over,       Start, middle,           X     Y
//!                   Y sign, X sign        right, left
//! ```
//!
//! X and Y are the movement since the last report, and Y counts upward.

use crate::console::clock::{M68K_DIVIDER, MasterClock};
use crate::console::ports::pins::{Pins, TH, TR, handshake};
use crate::console::ports::{Buttons, Hand, Pointer};
use serde::{Deserialize, Serialize};

/// The shortest of BlastEm's figures. Cannon Fodder and others fail if the answer comes at once.
const ANSWER_TICKS: u64 = 96 * M68K_DIVIDER;
const STEP_OF_SIGNS: u8 = 4;
pub(super) const LAST_STEP: u8 = 9;
const LONGEST_REPORTED_MOVE: i16 = 255;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::console::ports) struct Mouse {
    pub(super) hand: Hand,
    pub(super) step: u8,
    pub(super) busy_until: MasterClock,
    /// Movement that no report has had yet, to the right and down.
    pub(super) unreported: [i16; 2],
    /// Whether this frame's movement has been added to that.
    pub(super) has_moved_in_frame: bool,
    pub(super) reported: [i16; 2],
}

impl Mouse {
    pub(super) fn read(&self, now: MasterClock, pins: Pins) -> u8 {
        let moved = [self.reported[0], self.reported[1].saturating_neg()];
        let counted = moved.map(|by| by.clamp(-LONGEST_REPORTED_MOVE, LONGEST_REPORTED_MOVE));
        let [x, y] = counted.map(|by| by as u8);
        let flags = |axis: usize| {
            (u8::from(moved[axis] < 0) | u8::from(moved[axis] != counted[axis]) << 2) << axis
        };
        let held = self.hand.buttons.on_lines([Buttons::A, Buttons::C, Buttons::B, Buttons::START]);
        let report = [0, 0xB, 0xF, 0xF, flags(0) | flags(1), held, x >> 4, x, y >> 4, y];
        handshake(report[usize::from(self.step)], pins.is_high(TR) != (now < self.busy_until))
    }

    pub(super) fn write(&mut self, now: MasterClock, before: Pins, pins: Pins) {
        if pins.is_high(TH) {
            (self.step, self.busy_until) = (0, MasterClock(0));
        } else if before.is_high(TH) {
            self.step = 1;
        } else if before.is_high(TR) != pins.is_high(TR) {
            self.step = LAST_STEP.min(self.step + 1);
            self.busy_until = now + ANSWER_TICKS;
            if self.step == STEP_OF_SIGNS {
                self.count_movement();
                self.reported = std::mem::take(&mut self.unreported);
            }
        }
    }

    pub fn finish_frame(&mut self) {
        self.count_movement();
        self.has_moved_in_frame = false;
    }

    /// A frame's movement is there for the first report of that frame, as its buttons are.
    fn count_movement(&mut self) {
        if !std::mem::replace(&mut self.has_moved_in_frame, true)
            && let Pointer::Move(by) = self.hand.pointer
        {
            self.unreported = [0, 1].map(|axis| self.unreported[axis].saturating_add(by[axis]));
        }
    }
}
