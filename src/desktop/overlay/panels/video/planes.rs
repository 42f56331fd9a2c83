//! A whole plane with the screen's outline on it, and the switches that hide layers in the game.

use super::{offer_png, show_sheet, vdp};
use crate::desktop::overlay::View;
use crate::desktop::overlay::cached::Cached;
use crate::desktop::overlay::canvas::texture;
use crate::desktop::overlay::panels::{Panel, choice};
use crate::desktop::theme;
use crate::inspector::viewers::sheets::Sheet;
use crate::inspector::viewers::video::Plane;
use anyhow::Result;
use egui::{TextureHandle, Ui};

#[derive(Default)]
pub(in crate::desktop::overlay::panels) struct Planes {
    plane: Plane,
    picture: Cached<(u64, Plane), Result<TextureHandle>>,
}

impl Panel for Planes {
    fn show(&mut self, ui: &mut Ui, view: &mut View) {
        ui.horizontal_wrapped(|ui| layer_switches(ui, view));
        ui.horizontal_wrapped(|ui| {
            choice(ui, &mut self.plane, Plane::ALL.map(|plane| (plane, plane.name())));
            offer_png(ui, view, &self.plane.name().to_lowercase(), Sheet::Plane(self.plane));
            if vdp(view).registers.mode_4() {
                ui.weak("The VDP is in mode 4. The screen is outlined.");
                return;
            }
            let [across, down] = self.plane.cells(vdp(view));
            let table = self.plane.table(vdp(view));
            ui.weak(format!("{across} by {down} cells at 0x{table:04X}. The screen is outlined."));
        });
        let plane = self.plane;
        let picture = self.picture.get((view.game.revision(), plane), || {
            let mut image = Sheet::Plane(plane).image(vdp(view))?;
            let [red, green, blue, _] = theme::ACCENT.to_array();
            for [x, y] in plane.viewport(vdp(view)) {
                image.pixels[y * image.size[0] + x] = [red, green, blue];
            }
            Ok(texture(ui, &image))
        });
        show_sheet(ui, view, "The plane", Sheet::Plane(plane), picture);
    }
}

fn layer_switches(ui: &mut Ui, view: &mut View) {
    let hidden = view.game.inspector_for_settings().play.outputs().hidden_layers();
    let before = *hidden;
    ui.label("Hide in the game:");
    ui.checkbox(&mut hidden.plane_a, "plane A");
    ui.checkbox(&mut hidden.plane_b, "plane B");
    ui.checkbox(&mut hidden.window, "window");
    ui.checkbox(&mut hidden.sprites, "sprites");
    // Going to the present draws its picture again.
    if *hidden != before && view.game.is_at_rest() {
        view.game.go_to(view.game.inspector().play.moment());
    }
}
