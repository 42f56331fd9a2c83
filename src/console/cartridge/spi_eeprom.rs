//! A 25xx serial EEPROM, as on Pier Solar's board, which the game drives bit by bit over SPI.
//!
//! While it is selected, each rise of the clock moves a bit in and a bit out. The first byte is a
//! command. A write takes effect at once, so the chip is never busy.

use super::cells::Cells;
use serde::{Deserialize, Serialize};

pub(super) const SPI_EEPROM_LENGTH: usize = 0x1_0000;
/// A run of writes wraps within its page.
const IN_PAGE: u16 = 0x7F;
/// A command and two bytes of address.
pub(super) const BYTES_BEFORE_DATA: u8 = 3;

const WRITE_STATUS: u8 = 1;
const WRITE: u8 = 2;
const READ: u8 = 3;
const DISABLE_WRITES: u8 = 4;
const READ_STATUS: u8 = 5;
const ENABLE_WRITES: u8 = 6;

const WRITES_ENABLED: u8 = 0x02;
const BLOCKS_PROTECTED: u8 = 0x0C;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct SpiEeprom {
    pub(super) cells: Cells,
    pub(super) status: u8,
    pub(super) clock: bool,
    pub(super) pulling_data_low: bool,
    /// Clock pulses so far in this byte.
    pub(super) pulses: u8,
    /// Bytes since the chip was selected. It counts no further than the data's start.
    pub(super) bytes: u8,
    pub(super) shift: u8,
    pub(super) command: u8,
    pub(super) address: u16,
}

impl SpiEeprom {
    /// Bit 0 is the data, 1 the clock, 2 low to hold, and 3 low to select.
    pub(super) fn drive(&mut self, lines: u8) {
        let [data, clock, runs, is_deselected] = [0, 1, 2, 3].map(|bit| lines >> bit & 1 != 0);
        let rises = clock && !self.clock;
        self.clock = clock;
        if is_deselected {
            if matches!(self.command, WRITE | WRITE_STATUS) {
                self.status &= !WRITES_ENABLED;
            }
            (self.pulses, self.bytes, self.command, self.pulling_data_low) = (0, 0, 0, false);
        } else if runs && rises {
            self.pulling_data_low = self.byte_to_send() << self.pulses & 0x80 == 0;
            self.shift = self.shift << 1 | u8::from(data);
            self.pulses = (self.pulses + 1) % 8;
            if self.pulses == 0 {
                self.receive(self.shift);
            }
        }
    }

    fn byte_to_send(&self) -> u8 {
        match (self.command, self.bytes) {
            (READ_STATUS, _) => self.status,
            (READ, BYTES_BEFORE_DATA) => self.cells.get(self.address.into()),
            _ => 0xFF,
        }
    }

    fn receive(&mut self, byte: u8) {
        let may_write = self.status & WRITES_ENABLED != 0;
        match (self.command, self.bytes) {
            (_, 0) => {
                self.command = byte;
                match byte {
                    ENABLE_WRITES => self.status |= WRITES_ENABLED,
                    DISABLE_WRITES => self.status &= !WRITES_ENABLED,
                    _ => {}
                }
            }
            (WRITE_STATUS, 1) if may_write => {
                self.status = WRITES_ENABLED | byte & BLOCKS_PROTECTED
            }
            (READ | WRITE, 1 | 2) => self.address = self.address << 8 | u16::from(byte),
            (READ, _) => self.address = self.address.wrapping_add(1),
            (WRITE, _) => {
                let open_quarters = [4, 3, 2, 0][usize::from(self.status >> 2 & 3)];
                if may_write && self.address >> 14 < open_quarters {
                    self.cells.set(self.address.into(), byte);
                }
                self.address = self.address & !IN_PAGE | self.address.wrapping_add(1) & IN_PAGE;
            }
            _ => {}
        }
        self.bytes = BYTES_BEFORE_DATA.min(self.bytes + 1);
    }
}
