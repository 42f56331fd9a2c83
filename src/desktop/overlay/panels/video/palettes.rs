//! CRAM's four palettes.

use super::{offer_bytes, place, vdp};
use crate::console::Space;
use crate::desktop::overlay::View;
use crate::desktop::overlay::canvas::Canvas;
use crate::desktop::overlay::panels::Panel;
use egui::{Align2, Color32, FontId, Ui, vec2};

#[derive(Default)]
pub(in crate::desktop::overlay::panels) struct Palettes;

impl Panel for Palettes {
    fn show(&mut self, ui: &mut Ui, view: &mut View) {
        let backdrop = vdp(view).registers.backdrop();
        ui.weak(format!("The backdrop is colour {} of palette {}.", backdrop % 16, backdrop / 16));
        let side = (ui.available_width() / 16.0).clamp(4.0, 48.0);
        let units = vec2(16.0, 4.0);
        let canvas = Canvas::new(ui, "The palettes", side * units, units);
        let words = vdp(view).cram.as_chunks().0.iter().map(|word| u16::from_be_bytes(*word));
        for (index, ([red, green, blue], word)) in
            vdp(view).colours().into_iter().zip(words).enumerate()
        {
            let cell = canvas.cell([index % 16, index / 16]);
            let color = Color32::from_rgb(red, green, blue);
            canvas.painter.rect_filled(cell.shrink(1.0), 2.0, color);
            if side >= 26.0 {
                let ink = if color.intensity() > 0.5 { Color32::BLACK } else { Color32::WHITE };
                let text = format!("{word:03X}");
                let font = FontId::monospace(10.0);
                canvas.painter.text(cell.center(), Align2::CENTER_CENTER, text, font, ink);
            }
        }
        if let Some([colour, palette]) = canvas.pointed_cell() {
            let at = place(Space::Cram, 2 * (16 * palette + colour));
            offer_bytes(&canvas, view, &format!("colour {colour} of palette {palette}"), at, 2);
        }
    }
}
