//! Auto-fire. It works on the buttons before the console gets them, so they are logged as any others.

use super::bindings::PadButton;
use crate::console::ports::{Buttons, MOST_PLAYERS};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::num::NonZeroU8;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(in crate::desktop) struct TurboSettings {
    pub buttons: BTreeSet<PadButton>,
    /// Of each press, and of each gap.
    pub frames: NonZeroU8,
}

impl Default for TurboSettings {
    /// A game that reads its pad in every other frame would miss shorter presses.
    fn default() -> Self {
        Self { buttons: BTreeSet::new(), frames: NonZeroU8::MIN.saturating_add(1) }
    }
}

#[derive(Default)]
pub(super) struct Turbo {
    /// How far each player's buttons are through a press and its gap.
    phases: [[u16; Buttons::NAMED.len()]; MOST_PLAYERS],
}

impl Turbo {
    /// For one frame. A button starts with a press, so that a tap is never lost.
    pub fn pulse(&mut self, player: usize, mut held: Buttons, settings: &TurboSettings) -> Buttons {
        let frames = u16::from(settings.frames.get());
        for (button, phase) in PadButton::all().zip(&mut self.phases[player]) {
            let is_firing = held.contains(button.as_set()) && settings.buttons.contains(&button);
            if is_firing && *phase >= frames {
                held = held.without(button.as_set());
            }
            *phase = if is_firing { (*phase + 1) % (2 * frames) } else { 0 };
        }
        held
    }
}
