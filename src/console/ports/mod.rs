//! The I/O chip at 0xA10000-1F: the version register and three ports, with a device in the first two.
//! `pins.rs` has a drawing of a port, and `devices` a file for each thing that fits it.
//!
//! Nothing is attached to the serial lines, so a sent byte leaves at once and none arrives. The
//! reset button does not reach this chip, which is how games tell a reset from power-on.

mod buttons;
mod controls;
mod description;
mod devices;
mod lineup;
mod pins;
#[cfg(test)]
mod tests;

pub use buttons::Buttons;
pub use controls::{Controls, Hand, MOST_PLAYERS, Pointer};
pub use devices::PadKind;
pub(super) use devices::three_button_pins;
pub use lineup::DeviceKind;
pub(crate) use lineup::{Controller, Lineup};

use super::Model;
use super::clock::MasterClock;
use super::region::Region;
use devices::Device;
use pins::{Pins, TH};
use serde::{Deserialize, Serialize};

/// In a port's control register: TH is passed on to the VDP's HL pin.
const TH_REACHES_VDP: u8 = 0x80;

/// The television, as a gun sees it.
pub(super) trait Beam {
    fn picture_size(&self) -> [u16; 2];

    /// The next moment that lies `delay` ticks after the drawing of a pixel.
    fn next_moment_at(&self, pixel: [u16; 2], delay: u64) -> MasterClock;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Port {
    data: u8,
    /// A set bit makes its pin an output, but for [`TH_REACHES_VDP`].
    control: u8,
    transmit: u8,
    serial_control: u8,
}

impl Port {
    fn pins(self) -> Pins {
        Pins::new(self.data, self.control)
    }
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
    devices: [Device; 2],
    controls: Controls,
}

impl Ports {
    pub fn new(model: Model) -> Self {
        const NO_EXPANSION_UNIT: u8 = 0x20;
        let overseas = u8::from(model.region != Region::Jp) << 7;
        let pal = u8::from(model.region.is_pal()) << 6;
        Self {
            version: overseas | pal | NO_EXPANSION_UNIT | u8::from(model.tmss),
            ports: [0xFF, 0xFF, 0xFB].map(|transmit| Port { transmit, ..Port::default() }),
            devices: [0, 1].map(|port| Device::new(model.devices()[port], port, model.pad)),
            controls: Controls::default(),
        }
    }

    /// The chip keeps what the game has written to it.
    pub(super) fn plug(&mut self, model: Model) {
        self.devices = Self::new(model).devices;
    }

    pub fn controls(&self) -> Controls {
        self.controls
    }

    /// Of the first two players.
    pub fn buttons(&self) -> [Buttons; 2] {
        [0, 1].map(|player| self.controls.0[player].buttons)
    }

    pub(super) fn set_controls(&mut self, controls: Controls, model: Model, is_power_on: bool) {
        self.controls = controls;
        for (device, first) in self.devices.iter_mut().zip(model.first_players()) {
            device.take_hands(&controls.0[first..], is_power_on);
        }
    }

    /// Only these need to be told of frames and of the beam.
    pub(super) fn has_mouse_or_gun(&self) -> bool {
        self.devices
            .iter()
            .any(|it| matches!(it, Device::Mouse(_)) || !it.light_sensors().is_empty())
    }

    pub(super) fn finish_frame(&mut self) {
        for device in &mut self.devices {
            if let Device::Mouse(mouse) = device {
                mouse.finish_frame();
            }
        }
    }

    pub(super) fn follow_beam(&mut self, beam: &impl Beam) {
        self.devices.iter_mut().for_each(|device| device.follow_beam(beam));
    }

    /// The first moment after this one at which a gun sees the beam, whether or not the game listens.
    pub(super) fn next_light_after(&self, moment: MasterClock) -> MasterClock {
        let sensors = self.devices.iter().flat_map(Device::light_sensors);
        let moments = sensors.filter_map(|sensor| sensor.lit_at).filter(|&at| at > moment);
        moments.min().unwrap_or(MasterClock::NEVER)
    }

    /// Whether the chip pulls the VDP's HL pin low. It goes by TH's level, whichever side drives that
    /// (Nuked-MD, from the chip's die).
    pub(super) fn pulls_hl_low(&self, now: MasterClock) -> bool {
        (0..self.ports.len()).any(|index| {
            self.ports[index].control & TH_REACHES_VDP != 0 && self.read_data(now, index) & TH == 0
        })
    }

    fn read_data(&self, now: MasterClock, index: usize) -> u8 {
        let port = self.ports[index];
        let levels = self.devices.get(index).map_or(pins::ALL, |it| it.read(now, port.pins()));
        // Bit 7 has no pin.
        let latched = port.control | !pins::ALL;
        port.data & latched | levels & !latched
    }

    pub fn read(&self, now: MasterClock, address: u32) -> u8 {
        match Register::at(address) {
            Register::Version => self.version,
            Register::Data(index) => self.read_data(now, index),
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
                self.drive(now, index, Port { data: value, ..self.ports[index] })
            }
            Register::Control(index) => {
                self.drive(now, index, Port { control: value, ..self.ports[index] });
            }
            Register::Transmit(index) => self.ports[index].transmit = value,
            Register::SerialControl(index) => {
                self.ports[index].serial_control = value & !SERIAL_STATUS_BITS;
            }
        }
    }

    fn drive(&mut self, now: MasterClock, index: usize, port: Port) {
        let before = std::mem::replace(&mut self.ports[index], port);
        match (index, &mut self.devices) {
            (1, [Device::FourWayPlay(tap), _]) => {
                tap.write_second_plug(now, [self.ports[0].pins(), port.pins()]);
            }
            (0 | 1, devices) => devices[index].write(now, before.pins(), port.pins()),
            _ => {}
        }
    }
}
