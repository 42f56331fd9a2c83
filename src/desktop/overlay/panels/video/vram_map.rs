//! What each part of VRAM is used for.

use super::{is_in_mode_4, offer_bytes, place, vdp};
use crate::console::Space;
use crate::desktop::overlay::View;
use crate::desktop::overlay::cached::Cached;
use crate::desktop::overlay::canvas::Canvas;
use crate::desktop::overlay::panels::{Panel, grouped};
use crate::desktop::theme;
use crate::inspector::viewers::video::Plane;
use crate::inspector::viewers::vram_map::{BLOCK_BYTES, Usage, tables, usages};
use egui::{Color32, Ui, vec2};

const BLOCKS_ACROSS: usize = 64;
const LEGEND: [(Usage, Color32); 9] = [
    (Usage::PlaneTiles, theme::ACCENT),
    (Usage::SpriteTiles, theme::GOOD),
    (Usage::Unused, theme::FAINT),
    (Usage::Blank, theme::RULE),
    (Usage::Names(Plane::A), theme::MARK),
    (Usage::Names(Plane::B), Color32::from_rgb(0xFF, 0x9E, 0xCB)),
    (Usage::Names(Plane::Window), Color32::from_rgb(0x5F, 0xE3, 0xE0)),
    (Usage::SpriteTable, Color32::from_rgb(0xFF, 0xA1, 0x5C)),
    (Usage::ScrollTable, theme::TEXT),
];

#[derive(Default)]
pub(in crate::desktop::overlay::panels) struct VramMap {
    blocks: Cached<u64, Vec<Usage>>,
}

impl Panel for VramMap {
    fn show(&mut self, ui: &mut Ui, view: &mut View) {
        if is_in_mode_4(ui, view) {
            return;
        }
        let blocks = self.blocks.get(view.game.revision(), || usages(vdp(view)));
        let tables = tables(vdp(view));
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            egui::Grid::new("legend").min_col_width(8.0).show(ui, |ui| {
                for (position, (usage, color)) in LEGEND.into_iter().enumerate() {
                    let bytes =
                        BLOCK_BYTES * blocks.iter().filter(|block| **block == usage).count();
                    let extent = match tables.iter().find(|table| table.0 == usage) {
                        Some((_, at)) => format!("0x{:04X} to 0x{:04X}", at.start, at.end - 1),
                        None => format!("{} bytes", grouped(bytes)),
                    };
                    egui::color_picker::show_color(ui, color, vec2(10.0, 10.0));
                    ui.label(format!("{}: {extent}", usage.name()));
                    if position % 3 == 2 {
                        ui.end_row();
                    }
                }
            });
            let units = vec2(BLOCKS_ACROSS as f32, (blocks.len() / BLOCKS_ACROSS) as f32);
            let side = ((ui.available_width() - 8.0) / units.x).clamp(2.0, 14.0).floor();
            let canvas = Canvas::new(ui, "The map", side * units, units);
            for (index, usage) in blocks.iter().enumerate() {
                let color = LEGEND.iter().find(|entry| entry.0 == *usage).map(|entry| entry.1);
                let cell = canvas.cell([index % BLOCKS_ACROSS, index / BLOCKS_ACROSS]);
                canvas.painter.rect_filled(
                    cell.with_max_x(cell.max.x - 1.0).with_max_y(cell.max.y - 1.0),
                    0.0,
                    color.unwrap_or_default(),
                );
            }
            if let Some([column, row]) = canvas.pointed_cell() {
                let index = row * BLOCKS_ACROSS + column;
                let what = format!("block {index}: {}", blocks[index].name());
                offer_bytes(
                    &canvas,
                    view,
                    &what,
                    place(Space::Vram, index * BLOCK_BYTES),
                    BLOCK_BYTES,
                );
            }
        });
    }
}
