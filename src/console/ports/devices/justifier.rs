//! Konami's Justifier: a blue gun, and a pink one that plugs into it. Each has a trigger (A) and Start.
//!
//! ```text
//! TH     TR            TL          D3  D2  D1     D0
//! light  1: pink gun   1: no light  0   0   Start  trigger      a held button is low
//! ```
//!
//! While the console holds TH high, D1 and D0 are low too, which is how a game knows the gun. A line
//! that it does not drive counts as low (Lethal Enforcers II needs that, by Genesis Plus GX).

use super::LightSensor;
use crate::console::clock::MasterClock;
use crate::console::ports::pins::{Pins, TH, TL, TR};
use crate::console::ports::{Beam, Buttons, Hand};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::console::ports) struct Justifier {
    pub(super) hands: [Hand; 2],
    pub(super) sensors: [LightSensor; 2],
}

impl Justifier {
    pub(super) fn read(&self, now: MasterClock, pins: Pins) -> u8 {
        if pins.is_driven_high(TH) {
            return TH | TR | TL;
        }
        let gun = usize::from(pins.is_driven_high(TR));
        let sees_light = !pins.is_driven_high(TL) && self.sensors[gun].is_lit(now);
        let released = self.hands[gun].buttons.on_lines([Buttons::A, Buttons::START]) ^ 0b11;
        released | TL | TR | if sees_light { 0 } else { TH }
    }

    pub(super) fn follow_beam(&mut self, beam: &impl Beam) {
        for (sensor, hand) in self.sensors.iter_mut().zip(self.hands) {
            sensor.follow_beam(beam, hand.pointer, 0);
        }
    }
}
