//! Pictures of video memory, and drawings that can be pointed at.

use crate::inspector::viewers::video::Image;
use egui::emath::RectTransform;
use egui::{Color32, Painter, Pos2, Rect, Response, Sense, Stroke, TextureHandle, Ui, Vec2, pos2};

/// Sharp when enlarged, and with no line lost when shrunk.
pub(super) fn texture(ui: &Ui, image: &Image) -> TextureHandle {
    let options = egui::TextureOptions {
        minification: egui::TextureFilter::Linear,
        ..egui::TextureOptions::NEAREST
    };
    let pixels = egui::ColorImage::from_rgb(image.size, image.pixels.as_flattened());
    ui.ctx().load_texture("video memory", pixels, options)
}

/// A part of a panel with its own units, counted from its top left.
pub(super) struct Canvas {
    pub response: Response,
    pub painter: Painter,
    to_window: RectTransform,
}

impl Canvas {
    /// `name` is for screen readers.
    pub fn new(ui: &mut Ui, name: &str, size: Vec2, units: Vec2) -> Self {
        let (response, painter) = ui.allocate_painter(size, Sense::CLICK);
        response.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Image, true, name));
        painter.rect_filled(response.rect, 0.0, crate::desktop::theme::WELL);
        let to_window =
            RectTransform::from_to(Rect::from_min_size(Pos2::ZERO, units), response.rect);
        Self { response, painter, to_window }
    }

    /// A picture as wide as the panel, whose units are cells of this size.
    pub fn of_picture(ui: &mut Ui, name: &str, picture: &TextureHandle, cell: [usize; 2]) -> Self {
        let pixels = picture.size_vec2();
        let cell = Vec2::from(cell.map(|side| side as f32));
        let fit = (ui.available_width() - 8.0).max(64.0) / pixels.x;
        let scale = if fit >= 2.0 { fit.floor().min(3.0) } else { fit };
        let canvas = Self::new(ui, name, pixels * scale, pixels / cell);
        let whole = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
        canvas.painter.image(picture.id(), canvas.response.rect, whole, Color32::WHITE);
        canvas
    }

    pub fn point(&self, x: f32, y: f32) -> Pos2 {
        self.to_window.transform_pos(pos2(x, y))
    }

    pub fn area(&self, [x, y]: [f32; 2], [width, height]: [f32; 2]) -> Rect {
        Rect::from_min_max(self.point(x, y), self.point(x + width, y + height))
    }

    pub fn cell(&self, place: [usize; 2]) -> Rect {
        self.area(place.map(|part| part as f32), [1.0; 2])
    }

    pub fn pointer(&self) -> Option<Pos2> {
        self.response.hover_pos().or(self.response.interact_pointer_pos())
    }

    /// The cell under the pointer, which this outlines.
    pub fn pointed_cell(&self) -> Option<[usize; 2]> {
        let last = self.to_window.from().max - Vec2::splat(0.5);
        let place = self.to_window.inverse().transform_pos(self.pointer()?).min(last);
        let cell = [place.x as usize, place.y as usize];
        let stroke = Stroke::new(1.5, Color32::WHITE);
        self.painter.rect_stroke(self.cell(cell), 0.0, stroke, egui::StrokeKind::Outside);
        Some(cell)
    }

    /// Shows a text beside the pointer, and returns whether it was clicked there.
    pub fn offer(&self, text: &str) -> bool {
        self.response
            .clone()
            .on_hover_ui_at_pointer(|ui| drop(ui.add(egui::Label::new(text).extend())))
            .clicked()
    }
}
