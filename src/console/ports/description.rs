//! The I/O chip and the players in a save state. The version register follows from the console's model.

use super::devices::Device;
use super::{Buttons, Controls, DeviceKind, Hand, Pointer, Port, Ports};
use crate::console::Model;
use crate::console::clock::MasterClock;
use crate::console::description::{Checked, Description, Readable, Reader, Value, list};

impl Ports {
    pub(in crate::console) fn describe(&self) -> Description {
        Description::new()
            .with("ports", list(self.ports.iter().map(Port::describe)))
            .with("pads", list(self.devices.iter().map(Device::describe_pad)))
            .with("devices", list(self.devices.iter().map(Device::describe_other)))
            .with("players", list(self.controls.0.map(Hand::describe)))
    }

    pub(in crate::console) fn from_description(
        from: &Reader,
        model: Model,
        now: MasterClock,
    ) -> Checked<Self> {
        let ports = from.key("ports").array(Port::from_description)?;
        let mut chip = Self { ports, ..Self::new(model) };
        let (pads, others, players) = (from.key("pads"), from.key("devices"), from.key("players"));
        pads.list_length(2..=2)?;
        for (port, device) in chip.devices.iter_mut().enumerate() {
            device.restore(&pads.item(port), &others.item(port), now)?;
        }
        let controls = match players.is_present() {
            true => Controls(players.array(Hand::from_description)?),
            false => pads.array::<Buttons, 2>(|pad| pad.key("buttons").read())?.into(),
        };
        chip.set_controls(controls, model, false);
        Ok(chip)
    }
}

impl Port {
    fn describe(&self) -> Description {
        Description::new()
            .with("data", self.data)
            .with("control", self.control)
            .with("transmit", self.transmit)
            .with("serial_control", self.serial_control)
    }

    fn from_description(from: &Reader) -> Checked<Self> {
        Ok(Self {
            data: from.key("data").read()?,
            control: from.key("control").read()?,
            transmit: from.key("transmit").read()?,
            serial_control: from.key("serial_control").read()?,
        })
    }
}

impl Hand {
    const POINTERS: [&str; 4] = ["rest", "move", "aim", "away"];

    fn describe(self) -> Description {
        let (kind, pair) = match self.pointer {
            Pointer::Rest => (0, [0; 2]),
            Pointer::Move(by) => (1, by),
            Pointer::Aim(pixel) => (2, pixel),
            Pointer::Away => (3, [0; 2]),
        };
        Description::new()
            .with("buttons", self.buttons.bits())
            .with("pointer", Self::POINTERS[kind])
            .with("x_and_y", list(pair))
    }

    fn from_description(from: &Reader) -> Checked<Self> {
        let pair = from.key("x_and_y").read()?;
        let pointers = [Pointer::Rest, Pointer::moving(pair), Pointer::Aim(pair), Pointer::Away];
        let pointer = pointers[from.key("pointer").one_of(&Self::POINTERS)?];
        Ok(Self { buttons: from.key("buttons").read()?, pointer })
    }
}

impl Readable for Buttons {
    fn read(from: &Reader) -> Checked<Self> {
        from.within(0..=Self::ALL.bits()).map(Self::from_bits)
    }
}

impl From<DeviceKind> for Value {
    fn from(kind: DeviceKind) -> Self {
        kind.name().into()
    }
}

impl Readable for DeviceKind {
    fn read(from: &Reader) -> Checked<Self> {
        Ok(Self::ALL[from.one_of(&Self::ALL.map(|entry| entry.1))?].0)
    }
}
