//! Which key or game pad button does what. Only what differs from the usual is stored.

use super::action::Action;
use super::chord::Chord;
use super::game_pads::control::Control;
use super::game_pads::model::Model;
use crate::console::ports::Buttons;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::LazyLock;

/// In the order of `Buttons::NAMED`.
const USUAL_KEYS: [[&str; 12]; 2] = [
    ["Up", "Down", "Left", "Right", "A", "S", "D", "Q", "W", "E", "Enter", "ShiftRight"],
    ["I", "K", "J", "L", "V", "B", "N", "F", "G", "H", "M", "U"],
];

static USUAL: LazyLock<Vec<(Target, Chord)>> = LazyLock::new(|| {
    let pads = (0..2).flat_map(|pad| {
        PadButton::all().map(move |button| (Target::Pad(pad, button), USUAL_KEYS[pad][button.0]))
    });
    let hotkeys = Action::ALL.map(|(action, _, key)| (Target::Hotkey(action), key));
    let chord = |key: &str| Chord::try_from(key.to_owned()).expect("the usual keys exist");
    pads.chain(hotkeys).map(|(target, key)| (target, chord(key))).collect()
});

/// One of the console's twelve buttons, by its place in `Buttons::NAMED`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "&str")]
pub(in crate::desktop) struct PadButton(usize);

impl PadButton {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..Buttons::NAMED.len()).map(Self)
    }

    pub fn as_set(self) -> Buttons {
        Buttons::NAMED[self.0].1
    }

    pub fn label(self) -> String {
        let (first, rest) = <&str>::from(self).split_at(1);
        first.to_uppercase() + rest
    }
}

impl From<PadButton> for &str {
    fn from(button: PadButton) -> Self {
        Buttons::NAMED[button.0].0
    }
}

impl TryFrom<String> for PadButton {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let set = name.parse::<Buttons>().map_err(|error| error.to_string())?;
        let button = Self::all().find(|button| button.as_set() == set);
        button.ok_or_else(|| format!("{name:?} is not a single button"))
    }
}

/// What a key can be bound to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::desktop) enum Target {
    Pad(usize, PadButton),
    Hotkey(Action),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(in crate::desktop) struct Bindings {
    pad1: BTreeMap<PadButton, Chord>,
    pad2: BTreeMap<PadButton, Chord>,
    /// For every game pad.
    game_pad: BTreeMap<PadButton, Control>,
    /// For one model, by its key. These come first.
    game_pads: BTreeMap<String, BTreeMap<PadButton, Control>>,
    hotkeys: BTreeMap<Action, Chord>,
}

impl Bindings {
    fn chosen(&self, target: Target) -> Option<Chord> {
        match target {
            Target::Pad(pad, button) => [&self.pad1, &self.pad2][pad].get(&button).copied(),
            Target::Hotkey(action) => self.hotkeys.get(&action).copied(),
        }
    }

    /// A usual key that the user has given another job loses its usual one.
    pub fn key(&self, target: Target) -> Chord {
        let is_free = |chord: &Chord| {
            let mut chosen =
                self.pad1.values().chain(self.pad2.values()).chain(self.hotkeys.values());
            !chosen.any(|other| other == chord)
        };
        let usual = || USUAL.iter().find(|entry| entry.0 == target).map(|entry| entry.1);
        self.chosen(target).or_else(|| usual().filter(is_free)).unwrap_or_default()
    }

    pub fn target(&self, chord: Chord) -> Option<Target> {
        USUAL.iter().map(|entry| entry.0).find(|target| self.key(*target) == chord)
    }

    pub fn bind_key(&mut self, target: Target, chord: Chord) {
        let former = self.target(chord).filter(|former| self.chosen(*former).is_some());
        for (target, chord) in
            former.map(|former| (former, Chord::default())).into_iter().chain([(target, chord)])
        {
            match target {
                Target::Pad(0, button) => self.pad1.insert(button, chord),
                Target::Pad(_, button) => self.pad2.insert(button, chord),
                Target::Hotkey(action) => self.hotkeys.insert(action, chord),
            };
        }
    }

    pub fn game_pad_control(&self, model: &Model, button: PadButton) -> Control {
        let own = self.game_pads.get(&model.key).and_then(|own| own.get(&button));
        let can_be_pressed =
            |control: &&Control| !model.is_unknown || !matches!(control, Control::Named(_));
        let shared = self.game_pad.get(&button).filter(can_be_pressed);
        *own.or(shared).unwrap_or(&model.layout[button.0])
    }

    /// A control that is taken is swapped with this button's.
    pub fn bind_game_pad(&mut self, model: &Model, button: PadButton, pressed: Control) {
        let taker = PadButton::all().find(|other| self.game_pad_control(model, *other) == pressed);
        let swapped = taker.map(|taker| (taker, self.game_pad_control(model, button)));
        let own = self.game_pads.entry(model.key.clone()).or_default();
        own.extend(swapped.into_iter().chain([(button, pressed)]));
    }
}
