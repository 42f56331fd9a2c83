//! The save slots, each with the picture that its state holds.

use crate::debug::save_state::SaveState;
use crate::desktop::app::App;
use crate::desktop::input::action::Action;
use crate::desktop::slots::{SLOTS, path_of_slot};
use crate::desktop::theme;
use egui::{Button, ColorImage, TextureHandle, TextureOptions, Ui, Vec2};

const THUMBNAIL: Vec2 = Vec2::new(136.0, 102.0);
const GAP: f32 = 10.0;
const MOST_COLUMNS: u8 = 5;

#[derive(Default)]
pub(in crate::desktop) struct Thumbnails {
    slots: Vec<Slot>,
    /// The slots' and the game's count of changes when they were read.
    read_at: Option<(u64, u32)>,
}

enum Slot {
    Empty,
    Refused(String),
    Saved { picture: TextureHandle, frame: u64 },
}

fn read(ui: &Ui, app: &App, number: u8) -> Slot {
    let path = app.files_beside().map(|beside| path_of_slot(&beside, number));
    let Some(path) = path.ok().filter(|path| path.exists()) else { return Slot::Empty };
    match SaveState::read(&path, app.game.console().rom()) {
        Err(error) => Slot::Refused(error.to_string()),
        Ok(state) => {
            let (size, rgb) = state.picture().unwrap_or(([1, 1], &[0; 3]));
            let picture = ui.ctx().load_texture(
                "slot",
                ColorImage::from_rgb(size, rgb),
                TextureOptions::LINEAR,
            );
            Slot::Saved { picture, frame: state.frame().saturating_sub(1) }
        }
    }
}

impl Thumbnails {
    pub(super) fn show(&mut self, ui: &mut Ui, width: f32, app: &mut App) {
        let now = (app.slots.writes, app.game.console().rom().crc());
        if self.read_at.replace(now) != Some(now) {
            self.slots = (0..SLOTS).map(|number| read(ui, app, number)).collect();
        }
        let columns = (((width + GAP) / (THUMBNAIL.x + GAP)) as u8).clamp(1, MOST_COLUMNS);
        egui::Grid::new(("slots", columns)).spacing([GAP; 2]).show(ui, |ui| {
            for (number, slot) in (0..).zip(&self.slots) {
                ui.vertical(|ui| slot.show(ui, number, app));
                if (number + 1) % columns == 0 {
                    ui.end_row();
                }
            }
        });
        if ui.button(Action::Undo.label()).clicked() {
            app.perform(Action::Undo);
        }
    }
}

impl Slot {
    fn show(&self, ui: &mut Ui, number: u8, app: &mut App) {
        let (rect, response) = ui.allocate_exact_size(THUMBNAIL, egui::Sense::CLICK);
        ui.painter().rect_filled(rect, 2.0, theme::WELL);
        if response.clicked() {
            app.slots.current = number;
        }
        let contents = match self {
            Self::Empty => "empty".into(),
            Self::Refused(reason) => {
                response.on_hover_text(reason);
                "does not fit".into()
            }
            Self::Saved { picture, frame } => {
                egui::Image::new(picture).paint_at(ui, rect);
                format!("frame {frame}")
            }
        };
        if app.slots.current == number {
            ui.painter().rect_stroke(rect, 2.0, (2.0, theme::ACCENT), egui::StrokeKind::Inside);
        }
        ui.label(format!("{number}: {contents}"));
        ui.horizontal(|ui| {
            let can_load = !matches!(self, Self::Empty);
            for (label, is_possible, action) in
                [("Save", true, Action::SaveState), ("Load", can_load, Action::LoadState)]
            {
                if ui.add_enabled(is_possible, Button::new(label)).clicked() {
                    app.slots.current = number;
                    app.perform(action);
                }
            }
        });
    }
}
