//! What can be pressed on a game pad, written as `South`, `Button288` or `Axis1-`.

use gilrs::Button;
use serde::de::IntoDeserializer;
use serde::de::value::{Error, StrDeserializer};
use serde::{Deserialize, Serialize};
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(in crate::desktop) enum Control {
    /// By its place on a pad that the database or the driver describes.
    Named(Button),
    /// By the system's number for it, which any pad has.
    Button(u32),
    Axis(u32, Half),
}

/// As the system reports an axis: up and left are negative.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::desktop) enum Half {
    Negative,
    Positive,
}

impl TryFrom<String> for Control {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let named = || {
            let name: StrDeserializer<Error> = text.as_str().into_deserializer();
            Button::deserialize(name).ok().map(Self::Named)
        };
        let button = || text.strip_prefix("Button")?.parse().ok().map(Self::Button);
        let axis = |sign, half| {
            Some(Self::Axis(text.strip_prefix("Axis")?.strip_suffix(sign)?.parse().ok()?, half))
        };
        let control = named().or_else(button);
        control.or(axis('-', Half::Negative)).or(axis('+', Half::Positive)).ok_or_else(|| {
            format!("{text:?} is not on a game pad, as \"South\", \"Button288\" and \"Axis1-\" are")
        })
    }
}

impl fmt::Display for Control {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Named(button) => write!(out, "{button:?}"),
            Self::Button(number) => write!(out, "Button{number}"),
            Self::Axis(number, Half::Negative) => write!(out, "Axis{number}-"),
            Self::Axis(number, Half::Positive) => write!(out, "Axis{number}+"),
        }
    }
}

impl From<Control> for String {
    fn from(control: Control) -> Self {
        control.to_string()
    }
}
