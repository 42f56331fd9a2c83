//! Electronic Arts' 4-Way Play, a switch that connects one of four pads to port 1.
//!
//! Port 2 sets the switch (Charles MacDonald's "Sega Genesis I/O Chip and Peripherals"):
//!
//! ```text
//! TH  TR  TL  D3  D2  D1  D0
//! 0   the pad 1   1   0   0      port 1 is that pad's
//! 1   1   1   1   1   0   0      port 1 has D1 and D0 low, which is how a game knows the tap
//! ```

use super::{Pad, PadKind};
use crate::console::clock::MasterClock;
use crate::console::ports::pins::{ALL, Pins};
use serde::{Deserialize, Serialize};

const D1_AND_D0: u8 = 0b11;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::console::ports) struct FourWayPlay {
    pub(super) pads: [Pad; 4],
    /// From 4 on, no pad.
    pub(super) selected: u8,
}

impl FourWayPlay {
    pub(super) fn new(pads: PadKind) -> Self {
        Self { pads: [Pad::new(pads); 4], selected: 0 }
    }

    pub(super) fn read(&self, now: MasterClock) -> u8 {
        self.pads.get(usize::from(self.selected)).map_or(ALL & !D1_AND_D0, |pad| pad.read(now))
    }

    /// Only the selected pad sees TH, so each six-button pad keeps its own count.
    pub(super) fn write(&mut self, now: MasterClock, pins: Pins) {
        if let Some(pad) = self.pads.get_mut(usize::from(self.selected)) {
            pad.write(now, pins);
        }
    }

    pub fn write_second_plug(&mut self, now: MasterClock, [first, second]: [Pins; 2]) {
        if second.levels & D1_AND_D0 == 0 {
            self.selected = second.levels >> 4;
            self.write(now, first);
        }
    }
}
