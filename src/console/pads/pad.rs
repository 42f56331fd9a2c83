//! A pad: a multiplexer that shows its buttons on six pins, chosen by the console's TH line.

use super::Buttons;
use crate::console::clock::MasterClock;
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

/// What the console does with the TH line.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Select {
    Low,
    High,
    Released,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Pad {
    pub(super) kind: PadKind,
    pub(super) buttons: Buttons,
    pub(super) select_high: bool,
    /// When a released TH will have risen.
    pub(super) rises_at: Option<MasterClock>,
    pub(super) rising_edges: u8,
    pub(super) last_rise: MasterClock,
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
        }
    }

    pub(super) fn select(&mut self, now: MasterClock, select: Select) {
        self.catch_up(now);
        match select {
            Select::Low => (self.select_high, self.rises_at) = (false, None),
            _ if self.select_high => {}
            Select::High => self.rise(now),
            Select::Released => self.rises_at = self.rises_at.or(Some(now + PULL_UP_DELAY)),
        }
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
        let counting = self.kind == PadKind::SixButton && now - self.last_rise < SEQUENCE_TIMEOUT;
        if counting { self.rising_edges } else { 0 }
    }

    /// The levels of pins 0 to 5. A held button pulls its pin low.
    pub(super) fn pins(mut self, now: MasterClock) -> u8 {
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
