//! The VDP's 24 registers and its debug register, by what their bits do.

use serde::{Deserialize, Serialize};

use super::DmaKind;

pub(crate) const COUNT: usize = 24;
pub(super) const MODE_1: usize = 0;
pub(super) const MODE_2: usize = 1;
pub(super) const MODE_4: usize = 12;
/// Mode 4 has no registers after this one.
pub(super) const LINE_INTERRUPT_INTERVAL: usize = 10;
pub(super) const AUTO_INCREMENT: usize = 15;
pub(super) const DMA_LENGTH: usize = 19;
const DMA_SOURCE: usize = 21;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct VdpRegisters {
    pub values: [u8; COUNT],
    pub debug: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layer {
    Sprites,
    PlaneA,
    PlaneB,
}

impl VdpRegisters {
    #[inline(always)]
    pub(super) fn bit(&self, register: usize, bit: u8) -> bool {
        self.values[register] >> bit & 1 != 0
    }

    fn pair(&self, low_register: usize) -> u16 {
        u16::from_le_bytes([self.values[low_register], self.values[low_register + 1]])
    }

    pub fn counter_latched(&self) -> bool {
        self.bit(MODE_1, 1)
    }

    /// Without it, only the lowest bit of each colour component reaches the DAC.
    pub fn full_colour(&self) -> bool {
        self.bit(MODE_1, 2)
    }

    pub fn line_interrupt_enabled(&self) -> bool {
        self.bit(MODE_1, 4)
    }

    pub fn left_column_blanked(&self) -> bool {
        self.bit(MODE_1, 5)
    }

    pub fn mode_5(&self) -> bool {
        self.bit(MODE_2, 2)
    }

    /// The Master System's mode. With neither mode's bit set, as at power-on, the VDP keeps this
    /// one's time and shows nothing.
    pub fn mode_4(&self) -> bool {
        !self.mode_5() && self.full_colour()
    }

    /// The picture's height.
    pub fn active_lines(&self) -> u16 {
        if self.mode_5() || self.mode_4() { self.blanking_line() } else { 224 }
    }

    /// The line on which vertical blanking begins.
    #[inline(always)]
    pub(super) fn blanking_line(&self) -> u16 {
        match (self.mode_5(), self.bit(MODE_2, 3)) {
            (true, true) => 240,
            (true, false) => 224,
            (false, _) => 192,
        }
    }

    pub fn dma_enabled(&self) -> bool {
        self.bit(MODE_2, 4)
    }

    pub fn frame_interrupt_enabled(&self) -> bool {
        self.bit(MODE_2, 5)
    }

    pub fn display_enabled(&self) -> bool {
        self.bit(MODE_2, 6)
    }

    /// Addresses VRAM as if a second 64 KiB were fitted.
    pub fn wide_vram(&self) -> bool {
        self.bit(MODE_2, 7)
    }

    /// An address is then simply where the byte lies.
    #[inline(always)]
    pub(super) fn has_plain_vram(&self) -> bool {
        self.mode_5() & !self.wide_vram()
    }

    pub fn plane_a_table(&self) -> usize {
        usize::from(self.values[2] & 0x38) << 10
    }

    /// H40 ignores address bit 11 (jgenesis 253; Cheese Cat-Astrophe needs it).
    pub fn window_table(&self) -> usize {
        usize::from(self.values[3] & if self.h40() { 0x3C } else { 0x3E }) << 10
    }

    pub fn plane_b_table(&self) -> usize {
        usize::from(self.values[4] & 7) << 13
    }

    /// Seventeen bits, of which H40 ignores bit 9.
    pub fn sprite_table(&self) -> u32 {
        u32::from(self.values[5] & if self.h40() { 0xFE } else { 0xFF }) << 9
    }

    pub fn backdrop(&self) -> u8 {
        if self.mode_4() { self.values[7] & 0xF | 0x10 } else { self.values[7] & 0x3F }
    }

    pub fn line_interrupt_interval(&self) -> u8 {
        self.values[LINE_INTERRUPT_INTERVAL]
    }

    pub fn external_interrupt_enabled(&self) -> bool {
        self.bit(11, 3)
    }

    pub fn scrolls_by_column(&self) -> bool {
        self.bit(11, 2)
    }

    /// Where a line's two horizontal scroll values are. Each mode bit lets part of the line
    /// number through, so the undocumented mode 1 repeats the first eight lines.
    pub fn horizontal_scroll_entry(&self, line: u16) -> usize {
        const MASKS: &[u16; 4] = &[0, 0x07, 0xF8, 0xFF];
        let mask = MASKS[usize::from(self.values[11] & 3)];
        usize::from(self.values[13] & 0x3F) << 10 | usize::from(line & mask) << 2
    }

    pub fn h40(&self) -> bool {
        self.bit(MODE_4, 0)
    }

    pub fn active_width(&self) -> usize {
        if self.h40() { 320 } else { 256 }
    }

    pub fn interlaced(&self) -> bool {
        self.bit(MODE_4, 1)
    }

    /// Interlace mode 2: 448 or 480 lines, from cells of 8 by 16.
    pub fn double_resolution(&self) -> bool {
        self.values[MODE_4] & 6 == 6
    }

    pub fn shadow_and_highlight(&self) -> bool {
        self.bit(MODE_4, 3)
    }

    pub fn auto_increment(&self) -> u32 {
        self.values[AUTO_INCREMENT].into()
    }

    /// Mode 4 has a step of one built in, and still adds the register that only mode 5 can set.
    #[inline(always)]
    pub(super) fn address_step(&self) -> u32 {
        self.auto_increment() + u32::from(!self.mode_5())
    }

    /// The planes' width in cells. The invalid setting gives 32.
    pub fn plane_columns(&self) -> usize {
        const COLUMNS: &[u8; 4] = &[32, 64, 32, 128];
        COLUMNS[usize::from(self.values[16] & 3)].into()
    }

    /// Which bits of a cell row's number count. The invalid width repeats the first row, and the
    /// invalid height drops bit 5.
    pub fn plane_row_mask(&self) -> usize {
        if self.values[16] & 3 == 2 { 0 } else { usize::from(self.values[16] & 0x30) << 1 | 0x1F }
    }

    /// The 16-pixel columns that the window covers on a line.
    pub fn window_columns(&self, line: u16) -> std::ops::Range<usize> {
        const ALL: usize = 20;
        let edge_column = self.values[17] & 0x1F;
        let edge_row = self.values[18] & 0x1F;
        let edge = usize::from(edge_column).min(ALL);
        match (self.bit(18, 7) == (line / 8 >= edge_row.into()), self.bit(17, 7)) {
            (true, _) => 0..ALL,
            (false, true) => edge..ALL,
            (false, false) => 0..edge,
        }
    }

    pub fn dma_kind(&self) -> DmaKind {
        match self.values[DMA_SOURCE + 2] >> 6 {
            2 => DmaKind::Fill,
            3 => DmaKind::Copy,
            _ => DmaKind::FromBus,
        }
    }

    /// The steps that remain. A length of 0 stands for 65,536.
    pub fn dma_length(&self) -> u32 {
        u32::from(self.pair(DMA_LENGTH).wrapping_sub(1)) + 1
    }

    /// The part of the source that counts: a word address on the bus, or a byte address in VRAM.
    pub fn dma_counter(&self) -> u16 {
        self.pair(DMA_SOURCE)
    }

    pub fn dma_bus_address(&self) -> u32 {
        u32::from(self.values[DMA_SOURCE + 2] & 0x7F) << 17 | u32::from(self.dma_counter()) << 1
    }

    /// The source wraps within its 128 KiB bank: only the low 16 bits of the word address count up.
    pub(super) fn advance_dma(&mut self, steps: u16) {
        let length = self.pair(DMA_LENGTH).wrapping_sub(steps).to_le_bytes();
        let source = self.dma_counter().wrapping_add(steps).to_le_bytes();
        self.values[DMA_LENGTH..DMA_SOURCE].copy_from_slice(&length);
        self.values[DMA_SOURCE..DMA_SOURCE + 2].copy_from_slice(&source);
    }

    /// The debug register takes the layers off the colour bus.
    pub fn layers_hidden(&self) -> bool {
        self.debug & 0x40 != 0
    }

    /// The debug register drives this layer onto the colour bus, whatever else is there.
    pub fn forced_layer(&self) -> Option<Layer> {
        [None, Some(Layer::Sprites), Some(Layer::PlaneA), Some(Layer::PlaneB)]
            [usize::from(self.debug >> 7 & 3)]
    }
}
