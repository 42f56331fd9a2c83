//! One game pad, and what is held on it.
//!
//! gilrs gives each axis one name, so of `dpup:-a1,dpdown:+a1` it keeps only the last, and takes
//! the axis for a trigger. Its own idea of what is held is therefore not used: each event is turned
//! back into the system's reading, and named afresh.

use super::control::{Control, Half};
use super::model::Model;
use gilrs::ev::Code;
use gilrs::{Axis, Button, EventType, Gamepad, GamepadId};
use std::collections::HashMap;

/// How far an axis must lean to count as held.
const THRESHOLD: f32 = 0.5;
/// A D-pad goes this far at once. The first report of a trigger, which rests at one end, does not.
const FULL_LEAN: f32 = 0.99;
/// The negative and the positive way. Every D-pad on half axes in SDL's database is like this.
const ACROSS: [Button; 2] = [Button::DPadLeft, Button::DPadRight];
const UP_AND_DOWN: [Button; 2] = [Button::DPadUp, Button::DPadDown];

pub(super) struct Device {
    pub id: GamepadId,
    pub model: Model,
    /// Each button and axis that has reported, with `None` if it is at rest.
    readings: HashMap<Code, Option<Held>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Held {
    /// By the system's number.
    pub raw: Control,
    pub name: Option<Button>,
    /// The way that the left stick leans, if this is one of its axes.
    pub steers: Option<Button>,
}

impl Held {
    pub fn is(&self, control: Control) -> bool {
        control == self.raw || Some(control) == self.name.map(Control::Named)
    }
}

impl Device {
    pub fn new(pad: &Gamepad) -> Self {
        Self { id: pad.id(), model: Model::of(pad), readings: HashMap::new() }
    }

    pub fn held(&self) -> impl Iterator<Item = &Held> {
        self.readings.values().flatten()
    }

    /// Returns what the event has pressed.
    pub fn take(&mut self, event: EventType, pad: &Gamepad) -> Option<Control> {
        let is_axis = |code| pad.deadzone(code).is_some();
        let (code, held, lean) = match event {
            EventType::ButtonChanged(name, value, code) if is_axis(code) => {
                let lean = 2.0 * value - 1.0;
                (code, axis_named_as_button(code, name, lean), lean)
            }
            EventType::AxisChanged(axis, value, code) if is_axis(code) => {
                (code, axis_named_as_axis(code, axis, value), value)
            }
            EventType::ButtonChanged(name, value, code) => (code, button(code, name, value), 1.0),
            EventType::AxisChanged(_, value, code) => {
                (code, button(code, Button::Unknown, value), 1.0)
            }
            _ => return None,
        };
        let is_pressed = match self.readings.insert(code, held) {
            Some(before) => before != held,
            None => lean.abs() > FULL_LEAN,
        };
        held.filter(|_| is_pressed).map(|held| held.name.map_or(held.raw, Control::Named))
    }
}

/// The upper half of a code is its kind. Only on Windows do two kinds of axis share numbers.
fn number(code: Code) -> u32 {
    if cfg!(windows) { code.into_u32() } else { code.into_u32() & 0xFFFF }
}

fn button(code: Code, name: Button, value: f32) -> Option<Held> {
    let name = Some(name).filter(|name| *name != Button::Unknown);
    (value > THRESHOLD).then_some(Held { raw: Control::Button(number(code)), name, steers: None })
}

fn half_of(lean: f32) -> Option<Half> {
    (lean.abs() > THRESHOLD).then_some(if lean < 0.0 { Half::Negative } else { Half::Positive })
}

fn axis_named_as_button(code: Code, name: Button, lean: f32) -> Option<Held> {
    let half = half_of(lean)?;
    let name = match [ACROSS, UP_AND_DOWN].into_iter().find(|ways| ways.contains(&name)) {
        Some(ways) => Some(ways[half as usize]),
        None => Some(name).filter(|name| half == Half::Positive && *name != Button::Unknown),
    };
    Some(Held { raw: Control::Axis(number(code), half), name, steers: None })
}

fn axis_named_as_axis(code: Code, axis: Axis, value: f32) -> Option<Held> {
    // gilrs turns these over, to make up positive.
    let is_upright = matches!(axis, Axis::LeftStickY | Axis::RightStickY | Axis::DPadY);
    let half = half_of(if is_upright { -value } else { value })?;
    let way = if is_upright { UP_AND_DOWN } else { ACROSS }[half as usize];
    Some(Held {
        raw: Control::Axis(number(code), half),
        name: matches!(axis, Axis::DPadX | Axis::DPadY).then_some(way),
        steers: matches!(axis, Axis::LeftStickX | Axis::LeftStickY).then_some(way),
    })
}
