//! The seven lines of a controller port, which are all that a device sees of the console.
//!
//! ```text
//!    1     2     3     4     5
//!    D0    D1    D2    D3   +5V        bit  6   5   4   3   2   1   0
//!       6     7     8     9            pin  TH  TR  TL  D3  D2  D1  D0
//!       TL    TH   GND    TR
//! ```
//!
//! The game makes each line an input or an output. A line that neither side drives floats high.

pub(super) const DATA: u8 = 0x0F;
pub(super) const TL: u8 = 0x10;
pub(super) const TR: u8 = 0x20;
pub(super) const TH: u8 = 0x40;
pub(super) const ALL: u8 = 0x7F;

/// What the console does with the lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Pins {
    pub levels: u8,
    /// The lines that are outputs.
    pub driven: u8,
}

impl Pins {
    pub fn new(data: u8, driven: u8) -> Self {
        Self { levels: (data | !driven) & ALL, driven: driven & ALL }
    }

    pub fn is_high(self, line: u8) -> bool {
        self.levels & line != 0
    }

    pub fn is_driven_high(self, line: u8) -> bool {
        self.levels & self.driven & line != 0
    }
}

/// The answer of a device that sends four bits at a time, and acknowledges each on TL.
pub(super) fn handshake(nibble: u8, tl_high: bool) -> u8 {
    TH | TR | if tl_high { TL } else { 0 } | nibble & DATA
}
