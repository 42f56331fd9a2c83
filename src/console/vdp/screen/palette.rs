//! CRAM as the video DAC shows it.

use crate::console::vdp::memory::word_at;
use crate::console::vdp::{CRAM_WORDS, Vdp};

pub(super) type Rgba = [u8; 4];

pub(super) const BLACK: Rgba = [0, 0, 0, 0xFF];
/// Added to a CRAM index, these select its darker and brighter forms.
pub(super) const SHADOW: u8 = 0x40;
pub(super) const HIGHLIGHT: u8 = 0x80;

/// The DAC's fifteen measured levels, which are not evenly spaced. Normal colours use every other
/// one, shadows the lower eight and highlights the upper eight.
const LEVELS: [u8; 15] = [0, 29, 52, 70, 87, 101, 116, 130, 144, 158, 172, 187, 206, 228, 255];

pub(super) struct Palette {
    pub colours: [Rgba; 256],
    pub full_colour: bool,
}

impl Default for Palette {
    fn default() -> Self {
        Self { colours: [BLACK; 256], full_colour: false }
    }
}

impl Palette {
    pub fn reload(&mut self, vdp: &Vdp) {
        self.full_colour = vdp.registers.full_colour();
        for index in 0..CRAM_WORDS {
            self.update(vdp, index);
        }
    }

    pub fn update(&mut self, vdp: &Vdp, index: usize) {
        let word = usize::from(word_at(&vdp.cram[..], index));
        let mask = if self.full_colour { 7 } else { 1 };
        let [red, green, blue] = [1, 5, 9].map(|shift| word >> shift & mask);
        for (form, scale, base) in [(0, 2, 0), (SHADOW, 1, 0), (HIGHLIGHT, 1, 7)] {
            let level = |component: usize| LEVELS[base + scale * component];
            self.colours[index + usize::from(form)] = [level(red), level(green), level(blue), 0xFF];
        }
    }
}
