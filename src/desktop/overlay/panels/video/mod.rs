//! The panels about the VDP. Whatever is clicked in them is handed to Why.

mod events;
mod palettes;
mod planes;
mod registers;
mod sprites;
mod tiles;
mod vram_map;

pub(super) use events::Events;
pub(super) use palettes::Palettes;
pub(super) use planes::Planes;
pub(super) use registers::Registers;
pub(super) use sprites::Sprites;
pub(super) use tiles::Tiles;
pub(super) use vram_map::VramMap;

use crate::console::Space;
use crate::console::address::Address;
use crate::console::vdp::Vdp;
use crate::debug::provenance::Storage;
use crate::desktop::file_dialog::Purpose;
use crate::desktop::overlay::View;
use crate::desktop::overlay::canvas::Canvas;
use crate::inspector::viewers::sheets::Sheet;
use crate::symbols::machine::Location;

fn vdp<'a>(view: &'a View) -> &'a Vdp {
    &view.game.console().hardware().vdp
}

fn place(space: Space, address: usize) -> Location {
    Location { space, address: Address::new(address as u32) }
}

/// The sheet is saved as it is when the button is clicked.
fn offer_png(ui: &mut egui::Ui, view: &mut View, name: &str, sheet: Sheet) {
    if ui.button("Save as PNG…").clicked() {
        let png = sheet.png(vdp(view));
        if let Some(png) = view.notices.report(png) {
            view.file_dialog.save_as(&format!("{name}.png"), Purpose::Contents(png));
        }
    }
}

/// A picture of a sheet, whose cells can be asked about, or else why there is none.
fn show_sheet(
    ui: &mut egui::Ui,
    view: &mut View,
    label: &str,
    sheet: Sheet,
    picture: &anyhow::Result<egui::TextureHandle>,
) {
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| match picture {
        Ok(picture) => {
            let canvas = Canvas::of_picture(ui, label, picture, Sheet::cell_size(vdp(view)));
            if let Some(cell) = canvas.pointed_cell() {
                let (what, bytes) = sheet.describe_cell(vdp(view), cell);
                offer_bytes(&canvas, view, &what, place(Space::Vram, bytes.start), bytes.len());
            }
        }
        Err(cause) => drop(ui.weak(cause.to_string())),
    });
}

/// Says so, for a panel that knows only mode 5's tables.
fn is_in_mode_4(ui: &mut egui::Ui, view: &View) -> bool {
    let is_mode_4 = vdp(view).registers.mode_4();
    if is_mode_4 {
        ui.weak("The VDP is in mode 4, whose tables this panel cannot read.");
    }
    is_mode_4
}

/// Describes the bytes under the pointer. A click asks why, and a right click shows them in hex.
fn offer_bytes(canvas: &Canvas, view: &mut View, what: &str, at: Location, size: usize) {
    let name = format!("{what} ({at})");
    if canvas.offer(&format!("{name}\nClick to ask why, right-click for the bytes")) {
        view.ask_why(name, Storage::Memory(at, size as u32));
    } else if canvas.response.secondary_clicked() {
        view.shared.requests.push(super::Request::ShowMemory(at));
    }
}
