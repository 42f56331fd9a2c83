//! A gun's eye, which pulls TH low as the beam passes the place at which it points.
//!
//! It sees one line, whatever is drawn there. A real one sees several, and only if they are bright.

use crate::console::clock::MasterClock;
use crate::console::ports::{Beam, Pointer};
use serde::{Deserialize, Serialize};

/// A guess, which is long enough for a loop that polls TH.
const PULSE_TICKS: u64 = 600;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::console::ports) struct LightSensor {
    /// When this frame's pulse begins.
    pub lit_at: Option<MasterClock>,
}

impl LightSensor {
    /// `delay` is the time that the gun takes to pass the light on.
    pub(super) fn follow_beam(&mut self, beam: &impl Beam, pointer: Pointer, delay: u64) {
        let [width, height] = beam.picture_size();
        let pixel = match pointer {
            Pointer::Rest | Pointer::Move(_) => Some([width / 2, height / 2]),
            Pointer::Aim(pixel) => Some(pixel.map(i16::cast_unsigned)),
            Pointer::Away => None,
        };
        let on_screen = pixel.filter(|&[x, y]| x < width && y < height);
        self.lit_at = on_screen.map(|pixel| beam.next_moment_at(pixel, delay));
    }

    pub(super) fn is_lit(self, now: MasterClock) -> bool {
        self.lit_at.is_some_and(|start| (start..start + PULSE_TICKS).contains(&now))
    }
}
