//! Vsync timing: this frame's figures, and a strip of past frames with lag and scenes marked.

use super::{Panel, grouped};
use crate::desktop::overlay::View;
use crate::desktop::theme;
use crate::inspector::reports::FrameSummary;
use egui::{Align2, Color32, FontId, Rect, RichText, Sense, Stroke, Ui, pos2, vec2};

/// In points.
const BAR_WIDTH: f32 = 3.0;

#[derive(Default)]
pub(super) struct Timing {
    /// The frame after the strip's last. It stays put while the shown frame is within the strip.
    end: u64,
}

fn busy_share(summary: &FrameSummary) -> f32 {
    summary.timing.busy_cycles as f32 / summary.timing.cycles.max(1) as f32
}

impl Panel for Timing {
    fn show(&mut self, ui: &mut Ui, view: &mut View) {
        let timing = view.shared.report(view.game).timing;
        let percent = 100.0 * timing.busy_cycles as f32 / timing.cycles.max(1) as f32;
        let summaries = view.game.inspector().reports.summaries();
        let lags =
            || summaries.iter().filter(|summary| summary.timing.lag).map(|summary| summary.frame);
        ui.columns_const(|[busy, idle, dma, lag]| {
            let color = if timing.lag { theme::BAD } else { theme::ACCENT };
            figure(busy, &format!("busy, {percent:.0}%"), timing.busy_cycles, color);
            figure(idle, "idle cycles", timing.idle_cycles, theme::TEXT);
            figure(dma, "DMA bytes", timing.dma_bytes, theme::TEXT);
            let count = lags().count();
            figure(lag, "lag frames", count, if count > 0 { theme::BAD } else { theme::GOOD });
        });
        let now = view.game.frame();
        let mut chosen = None;
        let foot = egui::Panel::bottom("lag")
            .frame(egui::Frame::NONE)
            .show_separator_line(false)
            .resizable(false);
        foot.exact_size(24.0).show(ui, |ui| {
            ui.horizontal_centered(|ui| {
                for (label, frame) in [
                    ("⏴ Previous lag", lags().rfind(|frame| *frame < now)),
                    ("Next lag ⏵", lags().find(|frame| *frame > now)),
                ] {
                    if ui.add_enabled(frame.is_some(), egui::Button::new(label).small()).clicked() {
                        chosen = frame;
                    }
                }
                ui.add(
                    egui::Label::new(RichText::new("Click a bar to go to its frame").weak())
                        .truncate(),
                );
            });
        });
        chosen = self.show_strip(ui, summaries, now).or(chosen);
        if let Some(frame) = chosen {
            view.game.go_to_frame(frame);
        }
    }
}

fn figure(ui: &mut Ui, name: &str, number: impl ToString, color: Color32) {
    ui.spacing_mut().item_spacing.y = 0.0;
    ui.add(egui::Label::new(RichText::new(grouped(number)).size(18.0).color(color)).truncate());
    ui.add(egui::Label::new(RichText::new(name).small().weak()).truncate());
}

impl Timing {
    /// Returns the frame that was clicked or dragged to.
    fn show_strip(&mut self, ui: &mut Ui, all: &[FrameSummary], now: u64) -> Option<u64> {
        let (rect, response) = ui.allocate_exact_size(
            ui.available_size().max(vec2(30.0, 30.0)),
            Sense::CLICK | Sense::DRAG,
        );
        response.widget_info(|| {
            egui::WidgetInfo::labeled(egui::WidgetType::Other, true, "Past frames")
        });
        let painter = ui.painter_at(rect);
        painter.rect_filled(rect, 3.0, theme::WELL);
        let count = ((rect.width() - 6.0) / BAR_WIDTH) as u64;
        if !(self.end.saturating_sub(count)..self.end).contains(&now) {
            self.end = now + count / 2;
        }
        self.end = self.end.min(all.last()?.frame + 1).max(count);
        let first = self.end - count;
        let shown = &all[all.partition_point(|summary| summary.frame < first)
            ..all.partition_point(|summary| summary.frame < self.end)];
        let graph = rect.with_min_y(rect.top() + 16.0);
        let left_of = |frame: u64| rect.left() + frame.saturating_sub(first) as f32 * BAR_WIDTH;

        for summary in shown {
            let x = left_of(summary.frame);
            let height = (graph.height() * busy_share(summary)).max(1.0);
            let color = if summary.timing.lag { theme::BAD } else { theme::ACCENT };
            let bar = Rect::from_min_size(
                pos2(x, graph.bottom() - height),
                vec2(BAR_WIDTH - 1.0, height),
            );
            painter.rect_filled(
                bar,
                0.0,
                color.gamma_multiply(if summary.frame > now { 0.45 } else { 0.9 }),
            );
            if summary.scene_changed {
                painter.vline(x, rect.y_range(), Stroke::new(1.0, theme::MARK));
                let name = summary.scene.as_deref().unwrap_or_default();
                painter.text(
                    pos2(x + 3.0, graph.top() + 2.0),
                    Align2::LEFT_TOP,
                    name,
                    FontId::proportional(11.0),
                    theme::MARK,
                );
            }
        }
        for share in [1.0, 0.5] {
            let y = graph.bottom() - graph.height() * share;
            painter.hline(rect.x_range(), y, Stroke::new(1.0, Color32::from_white_alpha(24)));
        }
        let font = FontId::proportional(10.0);
        painter.text(
            graph.left_top() + vec2(4.0, -1.0),
            Align2::LEFT_BOTTOM,
            "100% busy",
            font,
            theme::FAINT,
        );
        let x = left_of(now) + 1.0;
        let pointer = vec![
            pos2(x - 5.0, rect.top() + 4.0),
            pos2(x + 5.0, rect.top() + 4.0),
            pos2(x, graph.top() - 2.0),
        ];
        painter.add(egui::Shape::convex_polygon(pointer, Color32::WHITE, Stroke::NONE));

        let at = response.interact_pointer_pos().or(response.hover_pos())?;
        let pointed = shown
            .iter()
            .min_by_key(|summary| (left_of(summary.frame) + 1.0 - at.x).abs() as u32)?;
        painter.vline(
            left_of(pointed.frame) + 1.0,
            graph.y_range(),
            Stroke::new(1.0, theme::FAINT),
        );
        let lag = if pointed.timing.lag { ", lag" } else { "" };
        let text = format!(
            "frame {}: {:.0}% busy, {} DMA bytes{lag}",
            pointed.frame,
            100.0 * busy_share(pointed),
            grouped(pointed.timing.dma_bytes)
        );
        let response = response.on_hover_text_at_pointer(text);
        Some(pointed.frame)
            .filter(|frame| response.clicked() || response.dragged() && *frame != now)
    }
}
