//! The tree of calls, each as wide as its cycles, with its callees below it.

use super::parts;
use crate::desktop::theme;
use crate::inspector::profiler::{CallNode, Cost};
use egui::{Align2, FontId, Rangef, Rect, Sense, Ui, vec2};

const ROW_HEIGHT: f32 = 19.0;

#[derive(Default)]
pub(super) struct FlameGraph {
    counts_waiting: bool,
    /// The way to the call that fills the width.
    zoom: Vec<usize>,
}

impl FlameGraph {
    pub fn show(&mut self, ui: &mut Ui, tree: &[CallNode]) {
        ui.horizontal(|ui| {
            ui.checkbox(&mut self.counts_waiting, "With waiting");
            ui.weak(
                "Click a call to enlarge it. Its strip shows stalls in red and waiting in grey.",
            );
            if !self.zoom.is_empty() && ui.button("Show all").clicked() {
                self.zoom.clear();
            }
        });
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            let whole = tree.iter().map(|node| self.weight(node.inclusive)).sum();
            let free = ui.available_rect_before_wrap();
            let mut drawing =
                Drawing { graph: self, path: Vec::new(), top: free.top(), clicked: None };
            drawing.calls(ui, tree, whole, free.x_range());
            if let Some(path) = drawing.clicked {
                self.zoom = path;
            }
        });
    }

    fn weight(&self, cost: Cost) -> u64 {
        if self.counts_waiting { cost.total() } else { cost.busy() }
    }
}

struct Drawing<'a> {
    graph: &'a FlameGraph,
    path: Vec<usize>,
    top: f32,
    clicked: Option<Vec<usize>>,
}

impl Drawing<'_> {
    /// `span` stands for `whole` cycles.
    fn calls(&mut self, ui: &mut Ui, nodes: &[CallNode], whole: u64, span: Rangef) {
        let enlarged = self.graph.zoom.get(self.path.len()).copied();
        let mut left = span.min;
        for (index, node) in
            nodes.iter().enumerate().filter(|it| enlarged.is_none_or(|one| one == it.0))
        {
            let weight = self.graph.weight(node.inclusive);
            let share = if enlarged.is_some() { 1.0 } else { weight as f32 / whole.max(1) as f32 };
            let own = Rangef::new(left, left + share * span.span());
            left = own.max;
            if own.span() >= 1.0 {
                let top = self.top + ROW_HEIGHT * self.path.len() as f32;
                self.path.push(index);
                self.bar(ui, node, Rect::from_x_y_ranges(own, top..=top + ROW_HEIGHT).shrink(0.5));
                self.calls(ui, &node.children, weight, own);
                self.path.pop();
            }
        }
    }

    fn bar(&mut self, ui: &mut Ui, node: &CallNode, rect: Rect) {
        let painter = ui.painter_at(rect);
        let cost = node.inclusive;
        painter.rect_filled(rect, 2.0, theme::color_of(&node.name));
        let waiting = if self.graph.counts_waiting { cost.waiting } else { 0 };
        for (cycles, color) in
            [(waiting + cost.dma + cost.z80, theme::BAD), (waiting, theme::FAINT)]
        {
            let width = rect.width() * cycles as f32 / self.graph.weight(cost).max(1) as f32;
            let strip = Rect::from_min_max(rect.max - vec2(width, 4.0), rect.max);
            painter.rect_filled(strip, 0.0, color);
        }
        if rect.width() > 20.0 {
            let place = rect.left_center() + vec2(3.0, 0.0);
            let font = FontId::proportional(11.0);
            painter.text(place, Align2::LEFT_CENTER, &node.name, font, theme::WELL);
        }
        let bar = ui.allocate_rect(rect, Sense::CLICK);
        bar.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Button, true, &node.name));
        if bar.on_hover_text(format!("{}\n{}", node.name, parts(cost))).clicked() {
            self.clicked = Some(self.path.clone());
        }
    }
}
