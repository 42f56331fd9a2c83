//! Places the console's picture in the space that it is given.

use super::graphics::PICTURE_TEXTURE;
use super::scanlines::scanlines;
use super::settings::{Aspect, Scaler, Settings};
use super::theme;
use crate::console::Console;
use egui::emath::{GuiRounding, RectTransform};
use egui::{Align2, Color32, FontId, Galley, Pos2, Rect, Sense, Vec2, vec2};
use std::sync::Arc;

/// Beyond this, smoothing the edges of pixels is too slight to see.
const MOST_ZOOM: f32 = 5.0;

#[derive(Debug)]
pub(super) struct Screen {
    /// How often each pixel is to be repeated in the texture, across and down.
    pub zoom: [usize; 2],
    /// What it was last given: the picture and the black around it.
    pub space: Rect,
    /// From the game's coordinates to the window's, as it was last shown.
    pub to_window: RectTransform,
}

impl Default for Screen {
    fn default() -> Self {
        Self { zoom: [1, 1], space: Rect::ZERO, to_window: RectTransform::identity(Rect::ZERO) }
    }
}

impl Screen {
    /// Returns the picture's response, and the way from the game's coordinates to the window's.
    pub fn show(
        &mut self,
        ui: &mut egui::Ui,
        console: &Console,
        settings: &Settings,
    ) -> (egui::Response, RectTransform) {
        let space = ui.available_rect_before_wrap();
        let picture = console.picture();
        let pixels = vec2(picture.width() as f32, picture.height() as f32);
        let density = ui.pixels_per_point();
        let size = fitted_size(pixels, picture.aspect_ratio(), space.size() * density, settings);
        let corner = (space.center() - size / density / 2.0).round_to_pixels(density);
        let rect = Rect::from_min_size(corner, size / density);
        self.space = space;
        self.zoom = match settings.scaler {
            // Rounding down would leave a picture of less than twice its size wholly blurred.
            Scaler::Sharp => <[f32; 2]>::from((size / pixels).ceil())
                .map(|scale| scale.clamp(1.0, MOST_ZOOM) as usize),
            Scaler::Nearest | Scaler::Smooth => [1, 1],
        };

        let whole = Rect::from_min_size(Pos2::ZERO, Vec2::splat(1.0));
        ui.painter().rect_filled(space, 0.0, Color32::BLACK);
        ui.painter().image(PICTURE_TEXTURE, rect, whole, Color32::WHITE);
        let lines = picture.height() / picture.fields();
        ui.painter().add(scanlines(rect, lines, density, settings.scanlines));
        let response = ui.interact(rect, ui.id().with("picture"), Sense::CLICK);
        response
            .widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Image, true, "Picture"));
        if let Some(crash) = console.crash() {
            show_crash(
                ui,
                rect,
                &format!("The game has crashed: {crash}.\nReset it, or go back in time."),
            );
        }
        let [left, top] = picture.origin().map(|offset| -(offset as f32));
        self.to_window =
            RectTransform::from_to(Rect::from_min_size(Pos2::new(left, top), pixels), rect);
        (response, self.to_window)
    }

    /// Says in the picture's corner that time does not pass as usual.
    pub fn show_pace(&self, ui: &egui::Ui, text: &str) {
        let font = FontId::proportional(16.0);
        let line = ui.painter().layout_no_wrap(text.into(), font, theme::TEXT);
        let corner = self.space.right_top() + vec2(-14.0, 12.0);
        let place = Align2::RIGHT_TOP.anchor_size(corner, line.size());
        show_sign(ui, place, line, "pace");
    }
}

fn show_crash(ui: &egui::Ui, picture: Rect, text: &str) {
    let font = FontId::proportional(15.0);
    let lines = ui.painter().layout(text.into(), font, theme::BAD, picture.width() - 32.0);
    let place =
        Align2::CENTER_BOTTOM.anchor_size(picture.center_bottom() - vec2(0.0, 16.0), lines.size());
    show_sign(ui, place, lines, "crash");
}

fn show_sign(ui: &egui::Ui, place: Rect, lines: Arc<Galley>, id: &str) {
    let response = ui.interact(place, ui.id().with(id), Sense::hover());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Label, true, lines.text()));
    ui.painter().rect_filled(place.expand(8.0), 4.0, theme::WELL);
    ui.painter().galley(place.min, lines, theme::TEXT);
}

/// In the monitor's pixels. Integer scaling gives each line the same height; the width then follows
/// from the aspect.
pub(super) fn fitted_size(
    pixels: Vec2,
    television_ratio: f32,
    space: Vec2,
    settings: &Settings,
) -> Vec2 {
    let whole = |room: f32, unit: f32| match settings.integer_scaling && room >= unit {
        true => (room / unit).floor() * unit,
        false => room,
    };
    let fields = if pixels.y > 320.0 { 2.0 } else { 1.0 };
    let ratio = match settings.aspect {
        Aspect::Television => television_ratio,
        Aspect::SquarePixels => pixels.x * fields / pixels.y,
        Aspect::Stretch => return vec2(whole(space.x, pixels.x), whole(space.y, pixels.y)),
    };
    let height = whole(space.y.min((space.x / ratio).round()), pixels.y).max(1.0);
    vec2(height * ratio, height).round()
}
