//! The I/O chip at 0xA10000-1F: the version register and three ports, with a pad in the first two.
//!
//! Nothing is attached to the serial lines, so a sent byte leaves at once and none arrives. The
//! reset button does not reach this chip, which is how games tell a reset from power-on.

mod buttons;
mod description;
mod pad;
#[cfg(test)]
mod tests;

pub use buttons::Buttons;
pub use pad::PadKind;
pub(super) use pad::three_button_pins;

use super::clock::MasterClock;
use super::region::Region;
use pad::{Pad, Select};
use serde::{Deserialize, Serialize};

const TH: u8 = 0x40;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Port {
    data: u8,
    /// A set bit makes its pin an output. Bit 7 lets TH interrupt, which no pad makes use of.
    control: u8,
    transmit: u8,
    serial_control: u8,
}

/// A register, and the port that it belongs to.
enum Register {
    Version,
    Data(usize),
    Control(usize),
    Transmit(usize),
    Receive,
    SerialControl(usize),
}

impl Register {
    /// Each answers at both addresses of its word.
    fn at(address: u32) -> Self {
        match address as usize >> 1 & 0xF {
            0 => Self::Version,
            index @ 1..=3 => Self::Data(index - 1),
            index @ 4..=6 => Self::Control(index - 4),
            index @ (7 | 10 | 13) => Self::Transmit((index - 7) / 3),
            index @ (9 | 12 | 15) => Self::SerialControl((index - 9) / 3),
            _ => Self::Receive,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ports {
    version: u8,
    ports: [Port; 3],
    pads: [Pad; 2],
}

impl Ports {
    pub fn new(region: Region, pad_kind: PadKind, tmss: bool) -> Self {
        const NO_EXPANSION_UNIT: u8 = 0x20;
        let overseas = u8::from(region != Region::Jp) << 7;
        let pal = u8::from(region.is_pal()) << 6;
        Self {
            version: overseas | pal | NO_EXPANSION_UNIT | u8::from(tmss),
            ports: [0xFF, 0xFF, 0xFB].map(|transmit| Port { transmit, ..Port::default() }),
            pads: [Pad::new(pad_kind); 2],
        }
    }

    pub fn buttons(&self) -> [Buttons; 2] {
        self.pads.map(|pad| pad.buttons)
    }

    pub fn set_buttons(&mut self, buttons: [Buttons; 2]) {
        [self.pads[0].buttons, self.pads[1].buttons] = buttons;
    }

    pub fn read(&self, now: MasterClock, address: u32) -> u8 {
        match Register::at(address) {
            Register::Version => self.version,
            Register::Data(index) => {
                let Port { data, control, .. } = self.ports[index];
                // Bit 7 has no pin, and an undriven pin is pulled high.
                let latched = control | 0x80;
                let pins = TH | self.pads.get(index).map_or(0x3F, |pad| pad.pins(now));
                data & latched | pins & !latched
            }
            Register::Control(index) => self.ports[index].control,
            Register::Transmit(index) => self.ports[index].transmit,
            Register::Receive => 0,
            Register::SerialControl(index) => self.ports[index].serial_control,
        }
    }

    pub fn write(&mut self, now: MasterClock, address: u32, value: u8) {
        const SERIAL_STATUS_BITS: u8 = 0x07;
        match Register::at(address) {
            Register::Version | Register::Receive => {}
            Register::Data(index) => {
                self.ports[index].data = value;
                self.drive_select(now, index);
            }
            Register::Control(index) => {
                self.ports[index].control = value;
                self.drive_select(now, index);
            }
            Register::Transmit(index) => self.ports[index].transmit = value,
            Register::SerialControl(index) => {
                self.ports[index].serial_control = value & !SERIAL_STATUS_BITS;
            }
        }
    }

    fn drive_select(&mut self, now: MasterClock, index: usize) {
        let Port { data, control, .. } = self.ports[index];
        let select = match (control & TH, data & TH) {
            (0, _) => Select::Released,
            (_, 0) => Select::Low,
            _ => Select::High,
        };
        if let Some(pad) = self.pads.get_mut(index) {
            pad.select(now, select);
        }
    }
}
