//! Sega's Team Player, a multitap that reads four pads by itself and reports them all.
//!
//! TH falls to start a report. Each change of TR then asks for four more bits, and TL follows TR:
//!
//! ```text
//! step  0  1  2  3  4 to 7               8 on, for each pad in turn
//! bits  3  F  0  0  each pad's kind:     Right Left Down Up, then Start A C B,
//!                   0 three, 1 six       and for six buttons Mode X Y Z; held is low
//! ```

use super::{Pad, PadKind};
use crate::console::ports::pins::{DATA, Pins, TH, TR, handshake};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::console::ports) struct TeamPlayer {
    pub(super) pads: [Pad; 4],
    pub(super) step: u8,
}

impl TeamPlayer {
    pub(super) fn new(pads: PadKind) -> Self {
        Self { pads: [Pad::new(pads); 4], step: 0 }
    }

    pub(super) fn read(&self, pins: Pins) -> u8 {
        let kinds = self.pads.iter().map(|pad| u8::from(pad.has_six_buttons()));
        let buttons = self.pads.iter().flat_map(|pad| {
            let nibbles = if pad.has_six_buttons() { 3 } else { 2 };
            (0..nibbles).map(|nibble| !(pad.buttons.bits() >> (4 * nibble)) as u8)
        });
        let mut report = [0x3, 0xF, 0, 0].into_iter().chain(kinds).chain(buttons);
        handshake(report.nth(self.step.into()).unwrap_or(DATA), pins.is_high(TR))
    }

    pub(super) fn write(&mut self, before: Pins, pins: Pins) {
        if pins.is_high(TH) {
            self.step = 0;
        } else if (before.levels ^ pins.levels) & (TH | TR) != 0 {
            self.step = self.step.saturating_add(1);
        }
    }
}
