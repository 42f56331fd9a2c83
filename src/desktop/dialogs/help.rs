//! Lists the keys as they are now bound.

use crate::desktop::input::action::Action;
use crate::desktop::input::bindings::{Bindings, PadButton, Target};
use crate::desktop::theme;
use egui::{Grid, RichText, Ui};

const HINTS: [&str; 5] = [
    "Click an actor on the game to find its row.",
    "Right-click a pixel or a value to ask who put it there.",
    "Double-click a value to change it.",
    "Click a red frame in Timing to see what ran long.",
    "Drag a panel's tab to move it. The Panels menu has more.",
];

pub(super) fn show(ui: &mut Ui, bindings: &Bindings) {
    let key = |ui: &mut Ui, target| {
        ui.label(RichText::new(bindings.key(target).to_string()).monospace().color(theme::ACCENT));
    };
    ui.horizontal_top(|ui| {
        Grid::new("hotkeys").striped(true).min_row_height(16.0).show(ui, |ui| {
            for (action, label, _) in Action::ALL {
                ui.label(label);
                key(ui, Target::Hotkey(action));
                ui.end_row();
            }
        });
        ui.add_space(16.0);
        ui.vertical(|ui| {
            Grid::new("pads").striped(true).min_col_width(80.0).show(ui, |ui| {
                for heading in ["Button", "Pad 1", "Pad 2"] {
                    ui.strong(heading);
                }
                ui.end_row();
                for button in PadButton::all() {
                    ui.label(button.label());
                    (0..2).for_each(|pad| key(ui, Target::Pad(pad, button)));
                    ui.end_row();
                }
            });
            ui.add_space(16.0);
            ui.strong("In the overlay");
            for hint in HINTS {
                ui.label(hint);
            }
        });
    });
}
