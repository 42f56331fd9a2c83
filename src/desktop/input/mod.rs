//! From the host's keyboard and game pads to the console's buttons and the window's actions.

pub(super) mod action;
pub(super) mod bindings;
pub(super) mod chord;
pub(super) mod game_pads;

use crate::console::ports::Buttons;
use action::Action;
use bindings::{Bindings, Target};
use chord::Chord;
use game_pads::GamePads;
use winit::keyboard::{KeyCode, ModifiersState};

#[derive(Default)]
pub(super) struct Input {
    pub game_pads: GamePads,
    held: Vec<(KeyCode, Target)>,
    /// Pressed since the last frame, so that a tap between two frames is not lost.
    tapped: [Buttons; 2],
    /// Keys that went down in a text field. Their repeats are not the game's, even if it has closed.
    pub typed: Vec<KeyCode>,
}

impl Input {
    pub fn press(
        &mut self,
        key: KeyCode,
        modifiers: ModifiersState,
        bindings: &Bindings,
    ) -> Option<Action> {
        let is_repeat = self.held.iter().any(|held| held.0 == key);
        let target_with = |modifiers| bindings.target(Chord { key: Some(key), modifiers });
        if (key, modifiers) == (KeyCode::Enter, ModifiersState::ALT) {
            self.held.push((key, Target::Hotkey(Action::FullScreen)));
            return Some(Action::FullScreen).filter(|_| !is_repeat);
        }
        // A modifier may itself be a pad's button, and must not block the other keys.
        let is_unblocked = |target: &Target| {
            matches!(target, Target::Pad(..)) || modifiers == ModifiersState::SHIFT
        };
        let plain = || target_with(ModifiersState::empty()).filter(is_unblocked);
        let target = target_with(modifiers).or_else(plain)?;
        if !is_repeat {
            self.held.push((key, target));
        }
        match target {
            Target::Hotkey(action) => Some(action).filter(|action| !is_repeat || action.repeats()),
            Target::Pad(pad, button) => {
                self.tapped[pad] |= button.as_set();
                None
            }
        }
    }

    pub fn release(&mut self, key: KeyCode) {
        self.held.retain(|held| held.0 != key);
        self.typed.retain(|typed| *typed != key);
    }

    pub fn release_all(&mut self) {
        (self.held, self.tapped, self.typed) = Default::default();
    }

    pub fn is_held(&self, action: Action) -> bool {
        self.held.iter().any(|held| held.1 == Target::Hotkey(action))
    }

    /// The buttons for the next frame.
    pub fn take_buttons(&mut self, bindings: &Bindings) -> [Buttons; 2] {
        let mut pads = std::mem::take(&mut self.tapped);
        for (_, target) in &self.held {
            if let Target::Pad(pad, button) = *target {
                pads[pad] |= button.as_set();
            }
        }
        std::array::from_fn(|port| {
            // A real pad cannot press opposite directions, and some games crash on them.
            let held = pads[port] | self.game_pads.held(port, bindings);
            let opposites = [Buttons::UP | Buttons::DOWN, Buttons::LEFT | Buttons::RIGHT];
            opposites.into_iter().filter(|both| held.contains(*both)).fold(held, Buttons::without)
        })
    }
}
