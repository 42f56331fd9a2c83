//! A key with its modifiers, written as `Ctrl+Shift+R`. Keys are named by their place on a US
//! keyboard, so that a pad's buttons keep their shape on any layout.

use serde::de::IntoDeserializer;
use serde::de::value::{Error, StrDeserializer};
use serde::{Deserialize, Serialize};
use std::fmt;
use winit::keyboard::{KeyCode, ModifiersState};

const MODIFIERS: [(&str, ModifiersState); 4] = [
    ("Ctrl", ModifiersState::CONTROL),
    ("Alt", ModifiersState::ALT),
    ("Shift", ModifiersState::SHIFT),
    ("Super", ModifiersState::SUPER),
];
/// What winit puts before the names of letters, digits and arrows.
const PREFIXES: [&str; 3] = ["Key", "Digit", "Arrow"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(in crate::desktop) struct Chord {
    /// `None`, written `none`, is bound to nothing.
    pub key: Option<KeyCode>,
    pub modifiers: ModifiersState,
}

impl TryFrom<String> for Chord {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let mut chord = Self::default();
        let unknown = || format!("{text:?} is not a key, such as \"A\", \"Up\" or \"Ctrl+F5\"");
        for word in text.split('+').map(str::trim).filter(|word| *word != "none") {
            let named = |prefix: &&str| {
                let name = format!("{prefix}{word}");
                let name: StrDeserializer<Error> = name.as_str().into_deserializer();
                KeyCode::deserialize(name).ok()
            };
            match MODIFIERS.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)) {
                Some((_, modifier)) => chord.modifiers |= *modifier,
                None if chord.key.is_some() => return Err(unknown()),
                None => {
                    chord.key =
                        Some(PREFIXES.iter().chain(&[""]).find_map(named).ok_or_else(unknown)?)
                }
            }
        }
        Ok(chord)
    }
}

impl fmt::Display for Chord {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(key) = self.key else { return write!(out, "none") };
        for (name, _) in MODIFIERS.iter().filter(|(_, held)| self.modifiers.contains(*held)) {
            write!(out, "{name}+")?;
        }
        let name = format!("{key:?}");
        out.write_str(PREFIXES.iter().find_map(|start| name.strip_prefix(start)).unwrap_or(&name))
    }
}

impl From<Chord> for String {
    fn from(chord: Chord) -> Self {
        chord.to_string()
    }
}
