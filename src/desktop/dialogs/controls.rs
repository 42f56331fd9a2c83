//! Rebinding: click a binding, then press the new key or button.

use crate::desktop::input::action::Action;
use crate::desktop::input::bindings::{Bindings, PadButton, Target};
use crate::desktop::input::chord::Chord;
use crate::desktop::input::game_pads::model::Model;
use crate::desktop::input::game_pads::{GamePads, Press};
use egui::{Grid, Ui};
use winit::keyboard::{KeyCode, ModifiersState};

#[derive(Default)]
pub(in crate::desktop) struct Controls {
    awaited: Option<Awaited>,
}

#[derive(Clone, Copy, PartialEq)]
enum Awaited {
    Key(Target),
    /// With the port.
    GamePad(usize, PadButton),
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
            Awaited::GamePad(..) => return true,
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

    pub(super) fn take_game_pad_press(
        &mut self,
        press: Press,
        game_pads: &GamePads,
        bindings: &mut Bindings,
    ) -> bool {
        let Some(Awaited::GamePad(port, button)) = self.awaited else { return false };
        let Some(model) = game_pads.model(port).filter(|_| port == press.port) else {
            return false;
        };
        bindings.bind_game_pad(model, button, press.control);
        self.awaited = None;
        true
    }

    pub(super) fn show(&mut self, ui: &mut Ui, bindings: &mut Bindings, game_pads: &GamePads) {
        ui.horizontal_top(|ui| {
            ui.vertical(|ui| {
                Grid::new("pads").striped(true).show(ui, |ui| {
                    for heading in ["Button", "Pad 1", "Pad 2"] {
                        ui.strong(heading);
                    }
                    for number in 1..=game_pads.places_in_use() {
                        ui.strong(format!("Game pad {number}"));
                    }
                    ui.end_row();
                    for button in PadButton::all() {
                        ui.label(button.label());
                        for pad in 0..2 {
                            self.key(ui, Target::Pad(pad, button), bindings);
                        }
                        for port in 0..game_pads.places_in_use() {
                            self.control(ui, game_pads.model(port), port, button, bindings);
                        }
                        ui.end_row();
                    }
                });
                ui.add_space(12.0);
                for port in 0..game_pads.places_in_use() {
                    let (name, doubt) = match game_pads.model(port) {
                        Some(model) if model.is_unknown => {
                            (&*model.name, " (its usual buttons are a guess)")
                        }
                        Some(model) => (&*model.name, ""),
                        None => ("not plugged in", ""),
                    };
                    ui.weak(format!("Game pad {}: {name}{doubt}", port + 1));
                }
                ui.add_space(12.0);
                ui.label("Click a binding, then press its key or button. Escape cancels.");
                if ui.button("Restore the usual controls").clicked() {
                    *bindings = Bindings::default();
                }
            });
            ui.add_space(16.0);
            Grid::new("hotkeys").striped(true).show(ui, |ui| {
                for (action, label, _) in Action::ALL {
                    ui.label(label);
                    self.key(ui, Target::Hotkey(action), bindings);
                    ui.end_row();
                }
            });
        });
    }

    fn key(&mut self, ui: &mut Ui, target: Target, bindings: &Bindings) {
        self.binding(ui, Awaited::Key(target), bindings.key(target).to_string());
    }

    fn control(
        &mut self,
        ui: &mut Ui,
        model: Option<&Model>,
        port: usize,
        button: PadButton,
        bindings: &Bindings,
    ) {
        match model.map(|model| bindings.game_pad_control(model, button)) {
            Some(control) => self.binding(ui, Awaited::GamePad(port, button), control.to_string()),
            None => drop(ui.weak("none")),
        }
    }

    fn binding(&mut self, ui: &mut Ui, this: Awaited, bound: String) {
        let is_awaited = self.awaited == Some(this);
        let text = if is_awaited { "press…".into() } else { bound };
        if ui
            .add(egui::Button::new(text).selected(is_awaited).min_size([96.0, 0.0].into()))
            .clicked()
        {
            self.awaited = Some(this).filter(|_| !is_awaited);
        }
    }
}
