//! Rebinding: click a binding, then press the new key or button.

use crate::desktop::input::action::Action;
use crate::desktop::input::bindings::{Bindings, PadButton, Target};
use crate::desktop::input::chord::Chord;
use crate::desktop::input::game_pads::GamePads;
use egui::{Grid, Ui};
use winit::keyboard::{KeyCode, ModifiersState};

#[derive(Default)]
pub(in crate::desktop) struct Controls {
    awaited: Option<Awaited>,
}

#[derive(Clone, Copy, PartialEq)]
enum Awaited {
    Key(Target),
    GamePad(PadButton),
}

impl Controls {
    pub(super) fn take_key(
        &mut self,
        key: KeyCode,
        held: ModifiersState,
        bindings: &mut Bindings,
    ) -> bool {
        use KeyCode::{
            AltLeft, AltRight, ControlLeft, ControlRight, ShiftLeft, ShiftRight, SuperLeft,
            SuperRight,
        };
        let modifiers = [
            AltLeft,
            AltRight,
            ControlLeft,
            ControlRight,
            ShiftLeft,
            ShiftRight,
            SuperLeft,
            SuperRight,
        ];
        let Some(awaited) = self.awaited else { return false };
        match awaited {
            _ if key == KeyCode::Escape => {}
            Awaited::GamePad(_) => return true,
            Awaited::Key(Target::Hotkey(_)) if modifiers.contains(&key) => return true,
            Awaited::Key(target @ Target::Hotkey(_)) => {
                bindings.bind_key(target, Chord { key: Some(key), modifiers: held });
            }
            Awaited::Key(target) => {
                bindings.bind_key(target, Chord { key: Some(key), ..Chord::default() })
            }
        }
        self.awaited = None;
        true
    }

    pub(super) fn take_game_pad_button(
        &mut self,
        pressed: gilrs::Button,
        bindings: &mut Bindings,
    ) -> bool {
        let Some(Awaited::GamePad(button)) = self.awaited else { return false };
        bindings.bind_game_pad(button, pressed);
        self.awaited = None;
        true
    }

    pub(super) fn show(&mut self, ui: &mut Ui, bindings: &mut Bindings, game_pads: &GamePads) {
        ui.horizontal_top(|ui| {
            ui.vertical(|ui| {
                Grid::new("pads").striped(true).show(ui, |ui| {
                    for heading in ["Button", "Pad 1", "Pad 2", "Game pads"] {
                        ui.strong(heading);
                    }
                    ui.end_row();
                    for button in PadButton::all() {
                        ui.label(button.label());
                        for pad in 0..2 {
                            self.binding(ui, Awaited::Key(Target::Pad(pad, button)), bindings);
                        }
                        self.binding(ui, Awaited::GamePad(button), bindings);
                        ui.end_row();
                    }
                });
                ui.add_space(12.0);
                for port in 0..2 {
                    let name = game_pads.name(port).unwrap_or("not plugged in".into());
                    ui.weak(format!("Game pad {}: {name}", port + 1));
                }
                ui.add_space(12.0);
                ui.label("Click a binding, then press its key. Escape cancels.");
                if ui.button("Restore the usual controls").clicked() {
                    *bindings = Bindings::default();
                }
            });
            ui.add_space(16.0);
            Grid::new("hotkeys").striped(true).show(ui, |ui| {
                for (action, label, _) in Action::ALL {
                    ui.label(label);
                    self.binding(ui, Awaited::Key(Target::Hotkey(action)), bindings);
                    ui.end_row();
                }
            });
        });
    }

    fn binding(&mut self, ui: &mut Ui, this: Awaited, bindings: &Bindings) {
        let is_awaited = self.awaited == Some(this);
        let text = match this {
            _ if is_awaited => "press…".into(),
            Awaited::Key(target) => bindings.key(target).to_string(),
            Awaited::GamePad(button) => format!("{:?}", bindings.game_pad_button(button)),
        };
        if ui
            .add(egui::Button::new(text).selected(is_awaited).min_size([96.0, 0.0].into()))
            .clicked()
        {
            self.awaited = Some(this).filter(|_| !is_awaited);
        }
    }
}
