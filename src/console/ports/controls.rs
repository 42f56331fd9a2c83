//! What the players do in one frame, and its notation: `p2:a+aim=160,112`.

use super::Buttons;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

pub const MOST_PLAYERS: usize = 8;

/// What a player does with a mouse or a gun. Both count to the right and down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Pointer {
    /// A mouse lies still, and a gun points at the middle of the picture.
    #[default]
    Rest,
    /// A mouse moves by so much in each frame.
    Move([i16; 2]),
    /// A gun points at this pixel.
    Aim([i16; 2]),
    /// A gun points away from the screen.
    Away,
}

/// What one player does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hand {
    pub buttons: Buttons,
    pub pointer: Pointer,
}

/// What each player does, from player 1 on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Controls(pub [Hand; MOST_PLAYERS]);

impl Pointer {
    pub fn moving(by: [i16; 2]) -> Self {
        if by == [0, 0] { Self::Rest } else { Self::Move(by) }
    }

    /// `None` if the word is no `move=` and no `aim=`.
    fn from_word(word: &str) -> Option<Result<Self, String>> {
        let (name, value) = word.split_once('=').unwrap_or((word, ""));
        let pair = value
            .split_once(',')
            .and_then(|(x, y)| Some([x.trim().parse().ok()?, y.trim().parse().ok()?]));
        let (pointer, form) = match (name.trim(), value.trim()) {
            ("aim", "off") => return Some(Ok(Self::Away)),
            ("aim", _) => (pair.map(Self::Aim), "aim=X,Y in pixels, as in aim=160,112, or aim=off"),
            ("move", _) => (pair.map(Self::moving), "move=RIGHT,DOWN, as in move=4,-2"),
            _ => return None,
        };
        let range = "the numbers are whole, have no plus sign, and go up to 32767";
        Some(pointer.ok_or_else(|| format!("cannot understand {word:?}; write {form}; {range}")))
    }
}

impl Hand {
    /// Reads `[pN:]HAND`, and also returns the player's number from 0.
    pub(crate) fn of_player(text: &str) -> Result<(usize, Self), String> {
        let Some((name, hand)) = text.split_once(':') else { return Ok((0, text.parse()?)) };
        let name = name.trim();
        let player = (0..MOST_PLAYERS)
            .find(|player| name.eq_ignore_ascii_case(&format!("p{}", player + 1)))
            .ok_or_else(|| format!("{name:?} is not a player; use p1 to p{MOST_PLAYERS}"))?;
        Ok((player, hand.parse()?))
    }

    /// As [`Self::of_player`] reads it.
    pub(crate) fn text_for(self, player: usize) -> String {
        if player == 0 { self.to_string() } else { format!("p{}:{self}", player + 1) }
    }

    pub fn is_idle(self) -> bool {
        self == Self::default()
    }

    /// The buttons of both, and the other's pointer unless that rests.
    #[must_use]
    pub fn joined(self, other: Self) -> Self {
        let pointer = if other.pointer == Pointer::Rest { self.pointer } else { other.pointer };
        Self { buttons: self.buttons | other.buttons, pointer }
    }
}

impl Controls {
    #[must_use]
    pub fn joined(self, other: Self) -> Self {
        Self(std::array::from_fn(|player| self.0[player].joined(other.0[player])))
    }

    pub fn presses_a_button(&self) -> bool {
        self.0.iter().any(|hand| !hand.buttons.is_empty())
    }
}

impl From<Buttons> for Hand {
    fn from(buttons: Buttons) -> Self {
        Self { buttons, pointer: Pointer::Rest }
    }
}

/// The first two players hold these, and nobody does anything else.
impl From<[Buttons; 2]> for Controls {
    fn from(pads: [Buttons; 2]) -> Self {
        let mut controls = Self::default();
        [controls.0[0], controls.0[1]] = pads.map(Hand::from);
        controls
    }
}

/// One that rests has no word.
impl fmt::Display for Pointer {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rest => Ok(()),
            Self::Move([x, y]) => write!(out, "move={x},{y}"),
            Self::Aim([x, y]) => write!(out, "aim={x},{y}"),
            Self::Away => write!(out, "aim=off"),
        }
    }
}

impl fmt::Display for Hand {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.buttons, self.pointer) {
            (buttons, Pointer::Rest) => write!(out, "{buttons}"),
            (Buttons::NONE, pointer) => write!(out, "{pointer}"),
            (buttons, pointer) => write!(out, "{buttons}+{pointer}"),
        }
    }
}

impl FromStr for Hand {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut hand = Self::default();
        for word in text.to_lowercase().split('+').map(str::trim) {
            match Pointer::from_word(word) {
                Some(_) if hand.pointer != Pointer::Rest => {
                    return Err("a player has one mouse or gun; give one `move` or `aim`".into());
                }
                Some(pointer) => hand.pointer = pointer?,
                None => hand.buttons |= word.parse::<Buttons>().map_err(|it| it.to_string())?,
            }
        }
        Ok(hand)
    }
}
