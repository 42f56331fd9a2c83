//! Sega's Menacer: a gun with a trigger (A) and three buttons, whose receiver is in the port.
//!
//! ```text
//! TH     TR  TL  D3     D2  D1       D0
//! light  0   0   Start  C   trigger  B      a held button is high
//! ```

use super::LightSensor;
use crate::console::clock::MasterClock;
use crate::console::ports::pins::TH;
use crate::console::ports::{Beam, Buttons, Hand};
use serde::{Deserialize, Serialize};

/// The light goes on to the receiver by infrared. With this delay the picture's left edge has the H
/// count of 82 that Genesis Plus GX gives the Menacer's own cartridge.
const DELAY_TICKS: u64 = 1120;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::console::ports) struct Menacer {
    pub(super) hand: Hand,
    pub(super) sensor: LightSensor,
}

impl Menacer {
    pub(super) fn read(&self, now: MasterClock) -> u8 {
        let held = self.hand.buttons.on_lines([Buttons::B, Buttons::A, Buttons::C, Buttons::START]);
        held | if self.sensor.is_lit(now) { 0 } else { TH }
    }

    pub(super) fn follow_beam(&mut self, beam: &impl Beam) {
        self.sensor.follow_beam(beam, self.hand.pointer, DELAY_TICKS);
    }
}
