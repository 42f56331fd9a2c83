//! A 24Cxx serial EEPROM, which the game drives bit by bit over I²C.
//!
//! Data changes while the clock is low and is sampled as it rises. A change while the clock is
//! high is a start (falling) or a stop (rising). Each byte is followed by an acknowledging bit.
//! A write takes effect at once: the real chip is busy for some milliseconds, which games poll for.

use super::SaveFileFit;
use super::cells::Cells;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum EepromChip {
    X24C01,
    X24C02,
    #[serde(rename = "24C02")]
    C02,
    #[serde(rename = "24C04")]
    C04,
    #[serde(rename = "24C08")]
    C08,
    #[serde(rename = "24C16")]
    C16,
    #[serde(rename = "24C65")]
    C65,
}

impl EepromChip {
    pub(super) fn length(self) -> u16 {
        match self {
            Self::X24C01 => 128,
            Self::X24C02 | Self::C02 => 256,
            Self::C04 => 512,
            Self::C08 => 1024,
            Self::C16 => 2048,
            Self::C65 => 8192,
        }
    }

    /// A run of writes wraps within its page.
    fn page_length(self) -> u16 {
        match self {
            Self::X24C01 | Self::X24C02 => 4,
            Self::C02 => 8,
            Self::C04 | Self::C08 | Self::C16 => 16,
            Self::C65 => 64,
        }
    }
}

/// What the byte now on the wire is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Phase {
    Idle,
    Command,
    AddressHigh,
    AddressLow,
    Writing,
    Reading,
}

/// The clock pulse after a byte's eight.
pub(super) const ACKNOWLEDGE: u8 = 8;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Eeprom {
    pub(super) chip: EepromChip,
    pub(super) cells: Cells,
    pub(super) clock: bool,
    /// The level that the console puts on the data line.
    pub(super) data_in: bool,
    pub(super) pulling_data_low: bool,
    pub(super) phase: Phase,
    /// Clock pulses so far in this byte.
    pub(super) pulses: u8,
    pub(super) shift: u8,
    pub(super) address: u16,
}

impl Eeprom {
    pub(super) fn new(chip: EepromChip) -> Self {
        Self {
            chip,
            cells: Cells::default(),
            clock: true,
            data_in: true,
            pulling_data_low: false,
            phase: Phase::Idle,
            pulses: 0,
            shift: 0,
            address: 0,
        }
    }

    /// While the chip sends, the board lets it through whatever the console last wrote.
    pub(super) fn data_out(&self) -> bool {
        !self.pulling_data_low && (self.data_in || self.phase == Phase::Reading)
    }

    pub(super) fn drive(&mut self, clock: bool, data: bool) {
        match (self.clock, clock) {
            (true, true) if data != self.data_in => {
                self.phase = if data { Phase::Idle } else { Phase::Command };
                self.pulses = 0;
                self.pulling_data_low = false;
            }
            _ if self.phase == Phase::Idle => {}
            (false, true) => self.sample(data),
            (true, false) => self.present_next_bit(),
            _ => {}
        }
        self.clock = clock;
        self.data_in = data;
    }

    fn sample(&mut self, data: bool) {
        if self.pulses < ACKNOWLEDGE {
            self.shift = self.shift << 1 | u8::from(data);
        } else if self.phase == Phase::Reading && data && !self.pulling_data_low {
            // The console did not acknowledge, so it wants no more.
            self.phase = Phase::Idle;
        }
        self.pulses = self.pulses.saturating_add(1);
    }

    fn present_next_bit(&mut self) {
        if self.pulses > ACKNOWLEDGE {
            self.pulses = 0;
        }
        self.pulling_data_low = match (self.phase, self.pulses) {
            (Phase::Reading, ACKNOWLEDGE) => {
                self.set_address(self.address.wrapping_add(1));
                false
            }
            (Phase::Reading, sent) => self.cells.get(self.address.into()) << sent & 0x80 == 0,
            (_, ACKNOWLEDGE) => {
                self.receive(self.shift);
                true
            }
            _ => false,
        };
    }

    fn receive(&mut self, byte: u8) {
        let value = u16::from(byte);
        let wants_to_read = byte & 1 != 0;
        self.phase = match self.phase {
            // The oldest chip has no device code: its first byte is the address.
            Phase::Command if self.chip == EepromChip::X24C01 => {
                self.set_address(value >> 1);
                if wants_to_read { Phase::Reading } else { Phase::Writing }
            }
            Phase::Command if self.chip == EepromChip::C65 => {
                if wants_to_read {
                    Phase::Reading
                } else {
                    Phase::AddressHigh
                }
            }
            Phase::Command => {
                self.set_address((value >> 1 & 7) << 8 | self.address & 0xFF);
                if wants_to_read { Phase::Reading } else { Phase::AddressLow }
            }
            Phase::AddressHigh => {
                self.set_address(value << 8);
                Phase::AddressLow
            }
            Phase::AddressLow => {
                self.set_address(self.address & 0xFF00 | value);
                Phase::Writing
            }
            Phase::Writing => {
                self.cells.set(self.address.into(), byte);
                let in_page = self.chip.page_length() - 1;
                self.address = self.address & !in_page | self.address.wrapping_add(1) & in_page;
                Phase::Writing
            }
            other => other,
        };
    }

    fn set_address(&mut self, address: u16) {
        self.address = address & (self.chip.length() - 1);
    }

    pub(super) fn contents(&self) -> Vec<u8> {
        self.cells.padded_to(self.chip.length().into())
    }

    pub(super) fn load(&mut self, file: &[u8]) -> SaveFileFit {
        self.cells.load_padded(file, self.chip.length().into())
    }
}
