//! CRAM as the video DAC shows it.

use crate::console::vdp::memory::word_at;
use crate::console::vdp::{CRAM_WORDS, Vdp, VdpRegisters, mode_4};

pub(super) type Rgba = [u8; 4];

pub(super) const BLACK: Rgba = [0, 0, 0, 0xFF];
/// Added to a CRAM index, these select its darker and brighter forms.
pub(super) const SHADOW: u8 = 0x40;
pub(super) const HIGHLIGHT: u8 = 0x80;

/// The DAC's fifteen measured levels, which are not evenly spaced. Normal colours use every other
/// one, shadows the lower eight and highlights the upper eight. The sixteenth fills a vector.
pub(super) const LEVELS: [u8; 16] =
    [0, 29, 52, 70, 87, 101, 116, 130, 144, 158, 172, 187, 206, 228, 255, 255];

/// Mode 4 has four levels of its own.
const MODE_4_LEVELS: [u8; 4] = [0, 99, 162, 255];

/// How much of a CRAM word reaches the DAC.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Depth {
    LowestBits,
    Mode4,
    Full,
}

impl Depth {
    pub fn of(registers: &VdpRegisters) -> Self {
        match (registers.full_colour(), registers.mode_5()) {
            (false, _) => Self::LowestBits,
            (true, false) => Self::Mode4,
            (true, true) => Self::Full,
        }
    }
}

pub(super) struct Palette {
    pub colours: [Rgba; 256],
    /// The same colours as three-bit components, for vector look-ups.
    pub green_and_red: [u8; CRAM_WORDS],
    pub blue: [u8; CRAM_WORDS],
    pub depth: Depth,
}

impl Default for Palette {
    fn default() -> Self {
        Self {
            colours: [BLACK; 256],
            green_and_red: [0; _],
            blue: [0; _],
            depth: Depth::LowestBits,
        }
    }
}

impl Palette {
    pub fn reload(&mut self, vdp: &Vdp) {
        self.depth = Depth::of(&vdp.registers);
        for index in 0..CRAM_WORDS {
            self.update(vdp, index);
        }
    }

    pub fn update(&mut self, vdp: &Vdp, index: usize) {
        let word = usize::from(word_at(&vdp.cram[..], index));
        if self.depth == Depth::Mode4 {
            let [red, green, blue] = mode_4::components(word).map(|part| MODE_4_LEVELS[part]);
            self.colours[index] = [red, green, blue, 0xFF];
            return;
        }
        let mask = if self.depth == Depth::Full { 7 } else { 1 };
        let red = word >> 1 & mask;
        let green = word >> 5 & mask;
        let blue = word >> 9 & mask;
        self.green_and_red[index] = (green << 4 | red) as u8;
        self.blue[index] = blue as u8;
        for (form, scale, base) in [(0, 2, 0), (SHADOW, 1, 0), (HIGHLIGHT, 1, 7)] {
            let level = |component: usize| LEVELS[base + scale * component];
            self.colours[index + usize::from(form)] = [level(red), level(green), level(blue), 0xFF];
        }
    }
}

impl Vdp {
    /// CRAM's colours, neither shadowed nor highlighted.
    pub fn colours(&self) -> [[u8; 3]; CRAM_WORDS] {
        let mut palette = Palette::default();
        palette.reload(self);
        std::array::from_fn(|index| std::array::from_fn(|part| palette.colours[index][part]))
    }
}
