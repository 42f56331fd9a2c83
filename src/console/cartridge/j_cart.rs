//! Codemasters' J-Cart: two more pad sockets on the cartridge, for players 3 and 4 beside two pads.
//!
//! Bit 0 of a write drives the TH line of both. A read gives the first socket's pins in bits 0 to 5,
//! TH in bit 6, and the second's pins in bits 8 to 13. Micro Machines 2 needs bit 14 to be low.

use super::CARTRIDGE_END;
use crate::console::ports::{Buttons, three_button_pins};
use serde::{Deserialize, Serialize};
use std::ops::Range;

pub(super) const J_CART_ADDRESSES: Range<u32> = 0x38_0000..CARTRIDGE_END;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct JCart {
    pub(super) th_high: bool,
    /// Of the three-button pad in each socket.
    pub(super) buttons: [Buttons; 2],
}

impl JCart {
    pub(super) const IDLE: Self = Self { th_high: true, buttons: [Buttons::NONE; 2] };

    pub(super) fn word(&self) -> u16 {
        let [first, second] = self.buttons.map(|held| three_button_pins(held, self.th_high));
        u16::from_be_bytes([second, first | u8::from(self.th_high) << 6])
    }

    pub(super) fn write(&mut self, address: u32, value: u8) {
        if J_CART_ADDRESSES.contains(&address) {
            self.th_high = value & 1 != 0;
        }
    }
}
