//! A pad: a multiplexer that shows its buttons on six pins, chosen by the console's TH line.
//!
//! ```text
//! TH  rises so far  TR     TL  D3     D2    D1    D0
//! 1                 C      B   Right  Left  Down  Up      a held button is low
//! 0                 Start  A   0      0     Down  Up
//! 0   2             Start  A   0      0     0     0       these three only with six buttons
//! 1   3             C      B   Mode   X     Y     Z
//! 0   3             Start  A   1      1     1     1
//! ```

use crate::console::clock::MasterClock;
use crate::console::ports::Buttons;
use crate::console::ports::pins::{Pins, TH};
use serde::{Deserialize, Serialize};

/// About 1.5 ms after TH last rose, the six-button pad starts its sequence again.
const SEQUENCE_TIMEOUT: u64 = 80_500;
/// Once the console stops driving TH, only a resistor lifts it. Decap Attack reads the pad in that
/// time. The figure is Genesis Plus GX's, for a three-button pad.
const PULL_UP_DELAY: u64 = 172;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PadKind {
    ThreeButton,
    #[default]
    SixButton,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::console::ports) struct Pad {
    pub(super) kind: PadKind,
    pub(super) buttons: Buttons,
    pub(super) select_high: bool,
    /// When a released TH will have risen.
    pub(super) rises_at: Option<MasterClock>,
    pub(super) rising_edges: u8,
    pub(super) last_rise: MasterClock,
    /// It then acts as a three-button pad, for the games that misread six.
    pub(super) mode_held_at_power_on: bool,
}

impl PadKind {
    pub(crate) fn button_count(self) -> u8 {
        match self {
            Self::ThreeButton => 3,
            Self::SixButton => 6,
        }
    }
}

impl Pad {
    pub(super) fn new(kind: PadKind) -> Self {
        Self {
            kind,
            buttons: Buttons::NONE,
            select_high: true,
            rises_at: None,
            rising_edges: 0,
            last_rise: MasterClock(0),
            mode_held_at_power_on: false,
        }
    }

    pub(super) fn has_six_buttons(&self) -> bool {
        self.kind == PadKind::SixButton && !self.mode_held_at_power_on
    }

    pub(super) fn hold(&mut self, buttons: Buttons, is_power_on: bool) {
        self.buttons = buttons;
        self.mode_held_at_power_on |= is_power_on && buttons.contains(Buttons::MODE);
    }

    pub(super) fn write(&mut self, now: MasterClock, pins: Pins) {
        self.catch_up(now);
        match (pins.is_high(TH), pins.is_driven_high(TH)) {
            (false, _) => (self.select_high, self.rises_at) = (false, None),
            _ if self.select_high => {}
            (true, true) => self.rise(now),
            (true, false) => self.rises_at = self.rises_at.or(Some(now + PULL_UP_DELAY)),
        }
    }

    pub(super) fn read(&self, now: MasterClock) -> u8 {
        TH | self.pins(now)
    }

    fn catch_up(&mut self, now: MasterClock) {
        if let Some(moment) = self.rises_at.filter(|&moment| moment <= now) {
            self.rise(moment);
        }
    }

    fn rise(&mut self, now: MasterClock) {
        self.rising_edges = self.edges_remembered(now).saturating_add(1);
        self.select_high = true;
        self.rises_at = None;
        self.last_rise = now;
    }

    fn edges_remembered(&self, now: MasterClock) -> u8 {
        let counting = self.has_six_buttons() && now - self.last_rise < SEQUENCE_TIMEOUT;
        if counting { self.rising_edges } else { 0 }
    }

    /// The levels of pins 0 to 5. A held button pulls its pin low.
    fn pins(mut self, now: MasterClock) -> u8 {
        self.catch_up(now);
        let [mode_xyz, held] = self.buttons.bits().to_be_bytes();
        let start_a = held >> 2 & 0x30;
        let c_b = held & 0x30;
        let low_pins = match (self.select_high, self.edges_remembered(now)) {
            // All four directions at once is how a game knows the six-button pad.
            (false, 2) => start_a | 0x0F,
            (true, 3) => c_b | mode_xyz & 0x0F,
            (false, 3) => start_a,
            // Left and right at once is how it knows any pad.
            (false, _) => start_a | 0x0C | held & 0x03,
            (true, _) => held,
        };
        !low_pins & 0x3F
    }
}

/// The pins of a three-button pad in a socket that always drives TH, so that time plays no part.
pub(in crate::console) fn three_button_pins(buttons: Buttons, th_high: bool) -> u8 {
    Pad { buttons, select_high: th_high, ..Pad::new(PadKind::ThreeButton) }.pins(MasterClock(0))
}
