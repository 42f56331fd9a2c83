//! The I/O chip and the pads in a save state. The version register and the pads' kind follow from
//! the console's model.

use super::pad::Pad;
use super::{Buttons, PadKind, Port, Ports};
use crate::console::Model;
use crate::console::clock::MasterClock;
use crate::console::description::{Checked, Description, Reader, list, optional};

impl Ports {
    pub(in crate::console) fn describe(&self) -> Description {
        Description::new()
            .with("ports", list(self.ports.iter().map(Port::describe)))
            .with("pads", list(self.pads.iter().map(Pad::describe)))
    }

    pub(in crate::console) fn from_description(
        from: &Reader,
        model: Model,
        now: MasterClock,
    ) -> Checked<Self> {
        Ok(Self {
            version: Self::new(model.region, model.pad, model.tmss).version,
            ports: from.key("ports").array(Port::from_description)?,
            pads: from.key("pads").array(|pad| Pad::from_description(pad, model.pad, now))?,
        })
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

impl Pad {
    fn describe(&self) -> Description {
        Description::new()
            .with("buttons", self.buttons.bits())
            .with("th_high", self.select_high)
            .with("th_rises_at", optional(self.rises_at))
            .with("th_last_rose_at", self.last_rise)
            .with("th_rising_edges", self.rising_edges)
    }

    fn from_description(from: &Reader, kind: PadKind, now: MasterClock) -> Checked<Self> {
        const ALL_BUTTONS: u16 = (1 << Buttons::NAMED.len()) - 1;
        Ok(Self {
            kind,
            buttons: Buttons::from_bits(from.key("buttons").within(0..=ALL_BUTTONS)?),
            select_high: from.key("th_high").read()?,
            rises_at: from.key("th_rises_at").optional(|it| it.moment(now))?,
            last_rise: from.key("th_last_rose_at").moment(now)?,
            rising_edges: from.key("th_rising_edges").read()?,
        })
    }
}
