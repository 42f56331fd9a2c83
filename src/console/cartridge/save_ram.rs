//! Static RAM on the cartridge, on one or both halves of the data bus.

use super::cells::Cells;
use super::save_file::{Arrangement, is_padding, used_length};
use super::{BLANK, SAVE_START, SaveFileFit};
use serde::{Deserialize, Serialize};
use std::fmt;

/// The RAM answers in whole windows of this size, because games write past what their header
/// declares: SGDK's stock header once declared 256 bytes.
pub(super) const WINDOW: u32 = 0x1_0000;

/// Which addresses hold a byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Lanes {
    Odd,
    Even,
    Both,
}

impl Lanes {
    pub(super) fn hold(self, address: usize) -> bool {
        self == Self::Both || (self == Self::Odd) == (address & 1 == 1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SaveRamLayout {
    pub start: u32,
    /// The last address, inclusive.
    pub end: u32,
    pub lanes: Lanes,
    pub battery: bool,
    /// False if the header is silent, and the RAM is there in case the game wants it.
    pub declared: bool,
}

impl SaveRamLayout {
    pub(super) const UNDECLARED: Self = Self {
        start: SAVE_START,
        end: SAVE_START + WINDOW - 1,
        lanes: Lanes::Both,
        battery: true,
        declared: false,
    };

    fn window_start(&self) -> u32 {
        self.start & 0xFF_0000
    }

    pub(super) fn window_length(&self) -> usize {
        (self.end & 0xFF_0000).saturating_sub(self.window_start()) as usize + WINDOW as usize
    }
}

impl fmt::Display for SaveRamLayout {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.declared {
            return write!(out, "none declared (RAM answers at 0x{:06X})", self.start);
        }
        let power = if self.battery { "battery" } else { "volatile" };
        let lanes = match self.lanes {
            Lanes::Odd => "odd bytes",
            Lanes::Even => "even bytes",
            Lanes::Both => "word-wide",
        };
        write!(out, "{power} RAM, {lanes}, 0x{:06X}-0x{:06X}", self.start, self.end)
    }
}

/// What switches the RAM in and out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum RamSwitch {
    /// Sega's register. The RAM starts on, unless it would hide some of the ROM.
    #[default]
    Usual,
    /// Sega's register.
    StartsOff,
    AlwaysOn,
    ByMapper,
}

/// What no header can say of the RAM.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct RamWiring {
    pub(super) switch: RamSwitch,
    /// The last address of the window's mirrors.
    pub(super) repeats_to: Option<u32>,
    pub(super) starts_as_zeros: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct SaveRam {
    pub(super) layout: SaveRamLayout,
    pub(super) wiring: RamWiring,
    /// Indexed by the offset in the window, so the lane without a chip stays blank.
    pub(super) cells: Cells,
    pub(super) starts_mapped: bool,
    pub(super) mapped: bool,
    pub(super) write_protected: bool,
}

impl SaveRam {
    pub(super) fn new(layout: SaveRamLayout, wiring: RamWiring, rom_length: usize) -> Self {
        let mapped = match wiring.switch {
            RamSwitch::Usual => rom_length <= layout.window_start() as usize,
            RamSwitch::AlwaysOn => true,
            RamSwitch::StartsOff | RamSwitch::ByMapper => false,
        };
        let mut cells = Cells::default();
        if wiring.starts_as_zeros {
            let fresh = |at| if layout.lanes.hold(at) { 0 } else { BLANK };
            cells.load(&(0..layout.window_length()).map(fresh).collect::<Vec<_>>());
        }
        Self { layout, wiring, cells, starts_mapped: mapped, mapped, write_protected: false }
    }

    pub(super) fn reset(&mut self) {
        (self.mapped, self.write_protected) = (self.starts_mapped, false);
    }

    pub(super) fn has_register(&self) -> bool {
        matches!(self.wiring.switch, RamSwitch::Usual | RamSwitch::StartsOff)
    }

    pub(super) fn write_control(&mut self, value: u8) {
        if self.has_register() {
            self.mapped = value & 1 != 0;
            self.write_protected = value & 2 != 0;
        }
    }

    pub(super) fn follow_mapper(&mut self, is_enabled: bool) {
        if self.wiring.switch == RamSwitch::ByMapper {
            self.mapped = is_enabled;
        }
    }

    /// The lowest address at which it now hides the ROM.
    pub(super) fn mapped_from(&self) -> Option<u32> {
        self.mapped.then(|| self.layout.window_start())
    }

    fn offset(&self, address: u32) -> Option<usize> {
        let offset = address.checked_sub(self.mapped_from()?)? as usize;
        let length = self.layout.window_length();
        let is_mirror = self.wiring.repeats_to.is_some_and(|end| address <= end);
        (offset < length || is_mirror).then(|| offset % length)
    }

    pub(super) fn read_word(&self, address: u32) -> Option<u16> {
        let offset = self.offset(address)?;
        Some(u16::from_be_bytes([self.cells.get(offset), self.cells.get(offset | 1)]))
    }

    pub(super) fn write_byte(&mut self, address: u32, value: u8) {
        if let Some(offset) = self.offset(address)
            && self.layout.lanes.hold(offset)
            && !self.write_protected
        {
            self.cells.set(offset, value);
        }
    }

    /// The window as the 68000 sees it, which is also what Genesis Plus GX writes.
    pub(super) fn contents(&self) -> Vec<u8> {
        self.cells.padded_to(self.layout.window_length())
    }

    pub(super) fn load(&mut self, file: &[u8]) -> SaveFileFit {
        if used_length(file) > self.layout.window_length() {
            return SaveFileFit::Unrecognised;
        }
        let (arrangement, doubt) = self.layout.arrangement_of(file);
        self.cells.load(&self.layout.window_of(file, arrangement, self.layout.lanes));
        doubt.map_or(SaveFileFit::Recognised, SaveFileFit::Guessed)
    }

    /// Takes one byte for each word. `None` if the RAM is declared to have two.
    pub(super) fn load_packed(&mut self, bytes: &[u8]) -> Option<SaveFileFit> {
        let lanes = match self.layout.lanes {
            Lanes::Both if self.layout.declared => return None,
            Lanes::Both => Lanes::Odd,
            one => one,
        };
        if used_length(bytes) > self.layout.window_length() / 2 {
            return Some(SaveFileFit::Unrecognised);
        }
        self.cells.load(&self.layout.window_of(bytes, Arrangement::Packed, lanes));
        Some(SaveFileFit::Recognised)
    }

    /// With no header to go by, data on both halves of the bus may be a packed file's, misplaced.
    pub(super) fn may_be_misread(&self) -> bool {
        if self.layout.declared {
            return false;
        }
        let contents = self.contents();
        let used = &contents[..used_length(&contents)];
        let is_data_in_gap = |word: &[u8]| !is_padding(word[0]) && word.get(1) != Some(&word[0]);
        used.chunks(2).any(is_data_in_gap)
    }
}
