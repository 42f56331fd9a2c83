//! All of VRAM as tiles.

use super::{offer_png, show_sheet, vdp};
use crate::desktop::overlay::View;
use crate::desktop::overlay::cached::Cached;
use crate::desktop::overlay::canvas::texture;
use crate::desktop::overlay::panels::{Panel, choice};
use crate::inspector::viewers::sheets::Sheet;
use anyhow::Result;
use egui::{TextureHandle, Ui};

#[derive(Default)]
pub(in crate::desktop::overlay::panels) struct Tiles {
    palette: u16,
    picture: Cached<(u64, Sheet), Result<TextureHandle>>,
}

impl Panel for Tiles {
    fn show(&mut self, ui: &mut Ui, view: &mut View) {
        let palettes = (0..4).map(|palette| (palette, format!("Palette {palette}")));
        ui.horizontal_wrapped(|ui| {
            choice(ui, &mut self.palette, palettes);
            offer_png(ui, view, "tiles", Sheet::Tiles(self.palette));
        });
        let sheet = Sheet::Tiles(self.palette);
        let key = (view.game.revision(), sheet);
        let picture = self.picture.get(key, || Ok(texture(ui, &sheet.image(vdp(view))?)));
        show_sheet(ui, view, "The tiles", sheet, picture);
    }
}
