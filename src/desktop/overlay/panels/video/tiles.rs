//! All of VRAM as tiles.

use super::{offer_bytes, offer_png, place, vdp};
use crate::console::Space;
use crate::desktop::overlay::View;
use crate::desktop::overlay::cached::Cached;
use crate::desktop::overlay::canvas::{Canvas, texture};
use crate::desktop::overlay::panels::{Panel, choice};
use crate::inspector::viewers::sheets::Sheet;
use crate::inspector::viewers::video::{TILES_ACROSS, cell_height, tile_bytes, tile_sheet};
use egui::{TextureHandle, Ui};

#[derive(Default)]
pub(in crate::desktop::overlay::panels) struct Tiles {
    palette: u16,
    sheet: Cached<(u64, u16), TextureHandle>,
}

impl Panel for Tiles {
    fn show(&mut self, ui: &mut Ui, view: &mut View) {
        let palettes = (0..4).map(|palette| (palette, format!("Palette {palette}")));
        ui.horizontal_wrapped(|ui| {
            choice(ui, &mut self.palette, palettes);
            offer_png(ui, view, "tiles", Sheet::Tiles(self.palette));
        });
        let key = (view.game.revision(), self.palette);
        let sheet = self.sheet.get(key, || texture(ui, &tile_sheet(vdp(view), key.1)));
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            let canvas = Canvas::of_picture(ui, "The tiles", sheet, [8, cell_height(vdp(view))]);
            if let Some([column, row]) = canvas.pointed_cell() {
                let tile = row * TILES_ACROSS + column;
                let size = tile_bytes(vdp(view));
                let at = place(Space::Vram, tile * size);
                offer_bytes(&canvas, view, &format!("tile {tile}"), at, size);
            }
        });
    }
}
