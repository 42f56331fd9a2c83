//! From the host's keyboard, mouse and game pads to the console's players and the window's actions.

pub(super) mod action;
pub(super) mod bindings;
pub(super) mod chord;
pub(super) mod game_pads;
pub(super) mod pointer;
pub(super) mod turbo;

use super::settings::Settings;
use crate::console::ports::{Buttons, Controls, Hand, Pointer};
use crate::inspector::Play;
use action::Action;
use bindings::{Bindings, Target};
use chord::Chord;
use game_pads::GamePads;
use pointer::HostPointer;
use turbo::Turbo;
use winit::keyboard::{KeyCode, ModifiersState};

#[derive(Default)]
pub(super) struct Input {
    pub game_pads: GamePads,
    pub pointer: HostPointer,
    turbo: Turbo,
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
        self.pointer.let_go();
    }

    pub fn is_held(&self, action: Action) -> bool {
        self.held.iter().any(|held| held.1 == Target::Hotkey(action))
    }

    /// What the console's players do in the next frame. The keyboard has the first two of them.
    pub fn take_controls(&mut self, settings: &Settings, play: &Play) -> Controls {
        let mut keys = std::mem::take(&mut self.tapped);
        for (_, target) in &self.held {
            if let Target::Pad(pad, button) = *target {
                keys[pad] |= button.as_set();
            }
        }
        let lineup = play.console().lineup();
        let mut controls = Controls::default();
        for (player, _) in lineup.players() {
            let held = keys.get(player).copied().unwrap_or_default()
                | self.game_pads.held(player, &settings.controls);
            // A real pad cannot press opposite directions, and some games crash on them.
            let opposites = [Buttons::UP | Buttons::DOWN, Buttons::LEFT | Buttons::RIGHT];
            let held = opposites
                .into_iter()
                .filter(|both| held.contains(*both))
                .fold(held, Buttons::without);
            let Hand { buttons, pointer } = self.pointer.take_hand(lineup, player, held);
            controls.0[player] = Hand {
                buttons: self.turbo.pulse(player, buttons, &settings.turbo),
                // The host's mouse is always somewhere, and would spoil a recording's aim.
                pointer: if play.end_of_playback().is_some() { Pointer::Rest } else { pointer },
            };
        }
        controls
    }
}
