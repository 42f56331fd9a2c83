//! The host's game pads, through gilrs. Each takes the first free port when it is plugged in.

use super::bindings::{Bindings, PadButton};
use crate::console::pads::Buttons;
use crate::desktop::notices::Notices;
use gilrs::{Axis, Button, EventType, GamepadId, Gilrs};

/// How far a stick must lean to count as a direction.
const STICK_THRESHOLD: f32 = 0.5;

#[derive(Default)]
pub(in crate::desktop) struct GamePads {
    gilrs: Option<Gilrs>,
    ports: [Option<GamepadId>; 2],
}

impl GamePads {
    /// A system that cannot list game pads has none.
    pub fn connect() -> Self {
        Self { gilrs: Gilrs::new().ok(), ports: [None; 2] }
    }

    /// Notes what was plugged in or out, and returns a button that has just gone down.
    pub fn poll(&mut self, notices: &mut Notices) -> Option<Button> {
        let gilrs = self.gilrs.as_mut()?;
        let mut pressed = None;
        while let Some(event) = gilrs.next_event() {
            if let EventType::ButtonPressed(button, _) = event.event {
                pressed = Some(button).filter(|button| *button != Button::Unknown);
            }
        }
        for (port, number) in self.ports.iter_mut().zip(1..) {
            if port.take_if(|id| gilrs.connected_gamepad(*id).is_none()).is_some() {
                notices.say(format!("Pad {number} was unplugged"));
            }
        }
        for (id, pad) in gilrs.gamepads() {
            if !self.ports.contains(&Some(id))
                && let Some(free) = self.ports.iter().position(Option::is_none)
            {
                self.ports[free] = Some(id);
                notices.say(format!("{} is pad {}", pad.name(), free + 1));
            }
        }
        pressed
    }

    fn pad(&self, port: usize) -> Option<gilrs::Gamepad<'_>> {
        self.gilrs.as_ref()?.connected_gamepad(self.ports[port]?)
    }

    pub fn name(&self, port: usize) -> Option<String> {
        self.pad(port).map(|pad| pad.name().to_owned())
    }

    pub fn held(&self, port: usize, bindings: &Bindings) -> Buttons {
        let Some(pad) = self.pad(port) else { return Buttons::NONE };
        let (x, y) = (pad.value(Axis::LeftStickX), pad.value(Axis::LeftStickY));
        let stick =
            [(y, Buttons::UP), (-y, Buttons::DOWN), (-x, Buttons::LEFT), (x, Buttons::RIGHT)];
        let leaning = stick.into_iter().filter(|way| way.0 > STICK_THRESHOLD).map(|way| way.1);
        let pressed =
            PadButton::all().filter(|button| pad.is_pressed(bindings.game_pad_button(*button)));
        pressed.map(PadButton::as_set).chain(leaning).fold(Buttons::NONE, |all, one| all | one)
    }
}
