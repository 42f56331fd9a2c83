//! Which of a game pad's controls is which of the console's buttons, until the user says otherwise.

use super::control::{Control, Half};
use gilrs::Button::{self, *};
use gilrs::{Gamepad, MappingSource};

/// The maker of the pads of the Mega Drive Mini and the Astro City Mini.
const SEGA_TOYS: u16 = 0x0CA3;
/// In the names that SDL's database gives to pads with A, B, C, X, Y and Z.
const SEGA_WORDS: [&str; 6] =
    ["sega", "mega drive", "saturn", "8bitdo m30", "8bitdo s30", "retro controller"];
/// Pads of the common shape, whose names hold one of those words.
const NOT_SEGA_WORDS: [&str; 2] = ["redragon", "tomee"];
/// The system's number for the first button of a joystick.
const FIRST_BUTTON: u32 = if cfg!(windows) {
    0
} else if cfg!(target_os = "macos") {
    1
} else {
    0x120
};

/// A kind of pad. All pads of a kind share their bindings.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::desktop) struct Model {
    /// What the settings call it: its USB vendor and product, such as `0ca3:0025`, or its name.
    pub key: String,
    pub name: String,
    /// In the order of `Buttons::NAMED`.
    pub layout: [Control; 12],
    /// Nothing describes the pad, so its buttons have only numbers and its layout is a guess.
    pub is_unknown: bool,
}

impl Model {
    pub(super) fn of(pad: &Gamepad) -> Self {
        let has = |button| pad.button_code(button).is_some();
        let is_in_database = pad.mapping_source() == MappingSource::SdlMappings;
        let is_unknown = !is_in_database && !has(South);
        let is_by_sega = pad.vendor_id() == Some(SEGA_TOYS);
        let mode = if has(Select) { Select } else { LeftTrigger2 };
        let layout = if is_unknown && is_by_sega {
            // The database has the six-button pad for Windows only, with these numbers.
            let mut layout = numbered([2, 1, 5, 3, 0, 4, 9, 8]);
            let halves = |axis| [Half::Negative, Half::Positive].map(|it| Control::Axis(axis, it));
            layout[..4].copy_from_slice([halves(4), halves(3)].as_flattened());
            layout
        } else if is_unknown {
            numbered([0, 1, 2, 3, 4, 5, 9, 8])
        } else if has(C) && has(Z) && is_in_database {
            named([South, East, C, West, North, Z, Start, mode])
        } else if has(C) && has(Z) && cfg!(target_os = "linux") {
            // Linux's BTN_X is its BTN_NORTH, and its BTN_Y is its BTN_WEST.
            named([South, East, C, North, West, Z, Start, mode])
        } else if is_in_database && (is_by_sega || is_named_for_sega(pad.name())) {
            // The database's guide has C entered as the right trigger, and Z as the right shoulder.
            named([South, East, RightTrigger2, West, North, RightTrigger, Start, mode])
        } else {
            // Four buttons in a diamond, and two on the shoulders.
            named([West, South, East, LeftTrigger, North, RightTrigger, Start, Select])
        };
        let key = match pad.vendor_id().zip(pad.product_id()) {
            Some((vendor, product)) if vendor != 0 => format!("{vendor:04x}:{product:04x}"),
            _ => pad.os_name().into(),
        };
        Self { key, name: pad.name().into(), layout, is_unknown }
    }
}

fn is_named_for_sega(name: &str) -> bool {
    let name = name.to_lowercase();
    let holds = |word: &&str| name.contains(word);
    SEGA_WORDS.iter().any(holds) && !NOT_SEGA_WORDS.iter().any(holds)
}

/// From A, B, C, X, Y, Z, Start and Mode.
fn named(buttons: [Button; 8]) -> [Control; 12] {
    with_d_pad(buttons.map(Control::Named))
}

fn numbered(places: [u32; 8]) -> [Control; 12] {
    with_d_pad(places.map(|place| Control::Button(FIRST_BUTTON + place)))
}

fn with_d_pad([a, b, c, x, y, z, start, mode]: [Control; 8]) -> [Control; 12] {
    let [up, down, left, right] = [DPadUp, DPadDown, DPadLeft, DPadRight].map(Control::Named);
    [up, down, left, right, a, b, c, x, y, z, start, mode]
}
