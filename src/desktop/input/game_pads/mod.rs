//! The host's game pads, through gilrs. Each takes the first free player's place when it is plugged in.

pub(in crate::desktop) mod control;
mod device;
pub(in crate::desktop) mod model;

use super::bindings::{Bindings, PadButton};
use crate::console::ports::{Buttons, MOST_PLAYERS};
use crate::desktop::notices::Notices;
use control::Control;
use device::Device;
use gilrs::{Button, Gilrs, GilrsBuilder};
use model::Model;
use std::ops::BitOr;

#[derive(Default)]
pub(in crate::desktop) struct GamePads {
    gilrs: Option<Gilrs>,
    ports: [Option<Device>; MOST_PLAYERS],
}

/// A control that has just gone down.
#[derive(Clone, Copy)]
pub(in crate::desktop) struct Press {
    pub port: usize,
    pub control: Control,
}

impl GamePads {
    /// A system that cannot list game pads has none.
    pub fn connect() -> Self {
        // The filters would drop an axis's jump to its negative end, taking it for a trigger at rest.
        let builder = GilrsBuilder::new().with_default_filters(false).with_force_feedback(false);
        Self { gilrs: builder.build().ok(), ports: Default::default() }
    }

    /// Notes what was plugged in or out, and what is held.
    pub fn poll(&mut self, notices: &mut Notices) -> Vec<Press> {
        let Some(gilrs) = &mut self.gilrs else { return Vec::new() };
        let events: Vec<_> = std::iter::from_fn(|| gilrs.next_event()).collect();
        for (port, number) in self.ports.iter_mut().zip(1..) {
            let has_left = |device: &mut Device| {
                let left = (device.id, gilrs::EventType::Disconnected);
                events.iter().any(|event| (event.id, event.event) == left)
            };
            if port.take_if(has_left).is_some() {
                notices.say(format!("Pad {number} was unplugged"));
            }
        }
        for (id, pad) in gilrs.gamepads() {
            if !self.ports.iter().flatten().any(|device| device.id == id)
                && let Some(free) = self.ports.iter().position(Option::is_none)
            {
                let Model { name, is_unknown, .. } =
                    &self.ports[free].insert(Device::new(&pad)).model;
                let doubt = ". Its buttons are a guess, which Play > Controls can correct";
                let doubt = if *is_unknown { doubt } else { "" };
                notices.say(format!("{name} is pad {}{doubt}", free + 1));
            }
        }
        let press = |event: gilrs::Event| {
            let mut ports = self.ports.iter_mut().enumerate();
            let (port, device) = ports.find_map(|(port, device)| {
                Some((port, device.as_mut().filter(|device| device.id == event.id)?))
            })?;
            Some(Press { port, control: device.take(event.event, &gilrs.gamepad(event.id))? })
        };
        events.into_iter().filter_map(press).collect()
    }

    /// Up to the last place that is taken, and at least two.
    pub fn places_in_use(&self) -> usize {
        self.ports.iter().rposition(Option::is_some).map_or(0, |last| last + 1).max(2)
    }

    pub fn model(&self, port: usize) -> Option<&Model> {
        self.ports[port].as_ref().map(|device| &device.model)
    }

    pub fn held(&self, port: usize, bindings: &Bindings) -> Buttons {
        let Some(device) = &self.ports[port] else { return Buttons::NONE };
        let mut buttons = Buttons::NONE;
        for held in device.held() {
            let is_bound =
                |button: &PadButton| held.is(bindings.game_pad_control(&device.model, *button));
            // The left stick steers, unless it was given another job.
            buttons |=
                match PadButton::all().filter(is_bound).map(PadButton::as_set).reduce(BitOr::bitor)
                {
                    Some(bound) => bound,
                    None => held.steers.map_or(Buttons::NONE, direction),
                };
        }
        buttons
    }
}

fn direction(way: Button) -> Buttons {
    match way {
        Button::DPadUp => Buttons::UP,
        Button::DPadDown => Buttons::DOWN,
        Button::DPadLeft => Buttons::LEFT,
        _ => Buttons::RIGHT,
    }
}
