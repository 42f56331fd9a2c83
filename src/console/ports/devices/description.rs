//! The devices in a save state. Their kinds follow from the console's model, and what their players
//! do is described once, for all of them.

use super::{Device, LightSensor, Mouse, Pad, mouse};
use crate::console::clock::MasterClock;
use crate::console::description::{Checked, Description, Reader, Value, list, optional};

impl Device {
    /// A pad that is alone in its port has a place of its own in a state.
    pub fn describe_pad(&self) -> Value {
        if let Self::Pad(pad) = self { pad.describe().into() } else { Value::Nil }
    }

    pub fn describe_other(&self) -> Value {
        let of_pads =
            |pads: &[Pad]| Description::new().with("pads", list(pads.iter().map(Pad::describe)));
        match self {
            Self::Nothing | Self::Pad(_) => Value::Nil,
            Self::TeamPlayer(tap) => of_pads(&tap.pads).with("step", tap.step).into(),
            Self::FourWayPlay(tap) => of_pads(&tap.pads).with("selected", tap.selected).into(),
            Self::Mouse(mouse) => mouse.describe().into(),
            Self::Menacer(_) | Self::Justifier(_) => {
                let moments = self.light_sensors().iter().map(|sensor| optional(sensor.lit_at));
                Description::new().with("lit_at", list(moments)).into()
            }
        }
    }

    /// For a device that is as at power-on.
    pub fn restore(&mut self, pad: &Reader, from: &Reader, now: MasterClock) -> Checked<()> {
        let pads_like = |like: Pad| from.key("pads").array(|pad| like.restored(pad, now));
        let sensor =
            |from: &Reader| Ok(LightSensor { lit_at: from.optional(|it| it.moment(now))? });
        match self {
            Self::Nothing => {}
            Self::Pad(own) => *own = own.restored(pad, now)?,
            Self::TeamPlayer(tap) => {
                tap.pads = pads_like(tap.pads[0])?;
                tap.step = from.key("step").read()?;
            }
            Self::FourWayPlay(tap) => {
                tap.pads = pads_like(tap.pads[0])?;
                tap.selected = from.key("selected").within(0..=7)?;
            }
            Self::Mouse(mouse) => *mouse = Mouse::from_description(from, now)?,
            Self::Menacer(gun) => [gun.sensor] = from.key("lit_at").array(sensor)?,
            Self::Justifier(guns) => guns.sensors = from.key("lit_at").array(sensor)?,
        }
        Ok(())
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
            .with("mode_held_at_power_on", self.mode_held_at_power_on)
    }

    fn restored(self, from: &Reader, now: MasterClock) -> Checked<Self> {
        Ok(Self {
            kind: self.kind,
            buttons: from.key("buttons").read()?,
            select_high: from.key("th_high").read()?,
            rises_at: from.key("th_rises_at").optional(|it| it.moment(now))?,
            last_rise: from.key("th_last_rose_at").moment(now)?,
            rising_edges: from.key("th_rising_edges").read()?,
            mode_held_at_power_on: from
                .key("mode_held_at_power_on")
                .or_else_use(false, Reader::read)?,
        })
    }
}

impl Mouse {
    fn describe(&self) -> Description {
        Description::new()
            .with("step", self.step)
            .with("busy_until", self.busy_until)
            .with("unreported", list(self.unreported))
            .with("has_moved_in_frame", self.has_moved_in_frame)
            .with("reported", list(self.reported))
    }

    fn from_description(from: &Reader, now: MasterClock) -> Checked<Self> {
        Ok(Self {
            hand: Default::default(),
            step: from.key("step").within(0..=mouse::LAST_STEP)?,
            busy_until: from.key("busy_until").moment(now)?,
            unreported: from.key("unreported").read()?,
            has_moved_in_frame: from.key("has_moved_in_frame").read()?,
            reported: from.key("reported").read()?,
        })
    }
}
