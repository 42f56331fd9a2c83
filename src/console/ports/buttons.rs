//! The buttons held on one pad. A mouse and a gun have some of the same names.

use serde::{Deserialize, Serialize};
use std::fmt;
use std::ops::{BitOr, BitOrAssign};
use std::str::FromStr;

/// A set of buttons. As text it is their names joined by `+`, or `none`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Buttons(u16);

impl Buttons {
    pub const NONE: Self = Self(0);
    // In the order of the pins that report them.
    pub const UP: Self = Self(1 << 0);
    pub const DOWN: Self = Self(1 << 1);
    pub const LEFT: Self = Self(1 << 2);
    pub const RIGHT: Self = Self(1 << 3);
    pub const B: Self = Self(1 << 4);
    pub const C: Self = Self(1 << 5);
    pub const A: Self = Self(1 << 6);
    pub const START: Self = Self(1 << 7);
    pub const Z: Self = Self(1 << 8);
    pub const Y: Self = Self(1 << 9);
    pub const X: Self = Self(1 << 10);
    pub const MODE: Self = Self(1 << 11);
    pub const ALL: Self = Self((1 << Self::NAMED.len()) - 1);

    pub const NAMED: [(&str, Self); 12] = [
        ("up", Self::UP),
        ("down", Self::DOWN),
        ("left", Self::LEFT),
        ("right", Self::RIGHT),
        ("a", Self::A),
        ("b", Self::B),
        ("c", Self::C),
        ("x", Self::X),
        ("y", Self::Y),
        ("z", Self::Z),
        ("start", Self::START),
        ("mode", Self::MODE),
    ];

    /// A bit for each of these buttons that is held, the first lowest.
    pub(super) fn on_lines<const N: usize>(self, buttons: [Self; N]) -> u8 {
        buttons.iter().rfold(0, |lines, &button| lines << 1 | u8::from(self.contains(button)))
    }

    pub fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    #[must_use]
    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub(crate) const ACTIONS: [Self; 3] = [Self::A, Self::B, Self::C];

    pub(crate) fn actions(self) -> Self {
        self.common(Self::A | Self::B | Self::C)
    }

    pub(crate) fn directions(self) -> Self {
        self.common(Self::LEFT | Self::RIGHT | Self::UP | Self::DOWN)
    }

    /// Those that both have.
    #[must_use]
    pub(crate) fn common(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub(in crate::console) fn from_bits(bits: u16) -> Self {
        Self(bits)
    }

    pub(in crate::console) fn bits(self) -> u16 {
        self.0
    }
}

impl BitOr for Buttons {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Buttons {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl fmt::Display for Buttons {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let held = Self::NAMED.iter().filter(|(_, button)| self.contains(*button));
        let names: Vec<_> = held.map(|(name, _)| *name).collect();
        if names.is_empty() { out.pad("none") } else { out.pad(&names.join("+")) }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a button; use up, down, left, right, a, b, c, x, y, z, start or mode")]
pub struct UnknownButton(String);

impl FromStr for Buttons {
    type Err = UnknownButton;

    fn from_str(text: &str) -> Result<Self, UnknownButton> {
        text.split('+').map(str::trim).try_fold(Self::NONE, |held, word| {
            let mut names = Self::NAMED.into_iter().chain([("none", Self::NONE)]);
            let found = names.find(|(name, _)| name.eq_ignore_ascii_case(word));
            found.map(|(_, button)| held | button).ok_or_else(|| UnknownButton(word.to_owned()))
        })
    }
}
