//! The profile's gauges: how much of each limited thing the game is using.

use super::{Panel, grouped, hint};
use crate::desktop::overlay::View;
use crate::desktop::theme;
use egui::{Grid, ProgressBar, Ui};
use std::collections::HashMap;
use std::sync::Arc;

const NEARLY_FULL: f64 = 0.85;

#[derive(Default)]
pub(super) struct Budgets {
    /// The most that each gauge has been seen to read.
    peaks: HashMap<Arc<str>, f64>,
}

impl Panel for Budgets {
    fn show(&mut self, ui: &mut Ui, view: &mut View) {
        let report = view.shared.report(view.game);
        if report.gauges.is_empty() {
            return hint(ui, "Nothing to measure yet. A profile's [gauges] appear here.");
        }
        egui::ScrollArea::both().auto_shrink(false).show(ui, |ui| {
            Grid::new("gauges").striped(true).spacing([14.0, 6.0]).show(ui, |ui| {
                for gauge in &report.gauges {
                    let peak = self.peaks.entry(gauge.name.clone()).or_default();
                    *peak = peak.max(gauge.value);
                    let share = gauge.value / gauge.limit;
                    let color = match share {
                        ..NEARLY_FULL => theme::GOOD,
                        ..1.0 => theme::CHANGED,
                        _ => theme::BAD,
                    };
                    ui.label(&*gauge.name);
                    let bar = ProgressBar::new(share as f32).fill(color).corner_radius(2);
                    ui.add(bar.desired_width(160.0).desired_height(10.0));
                    let [value, limit, peak] =
                        [gauge.value, gauge.limit, *peak].map(|number| grouped(number as u64));
                    ui.label(format!("{value} of {limit} {}", gauge.unit));
                    ui.weak(format!("most while on show: {peak}"));
                    ui.end_row();
                }
            });
        });
    }
}
