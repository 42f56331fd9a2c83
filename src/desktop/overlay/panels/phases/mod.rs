//! The frame's phases: as bars against the beam, and as a list with their figures.

mod bars;

use super::{Panel, grouped};
use crate::desktop::overlay::View;
use crate::desktop::theme;
use crate::engine::phases::{Phase, PhaseKind, by_label};
use crate::inspector::reports::Growth;
use egui::{Align, Color32, Layout, RichText, TextWrapMode, Ui};
use std::collections::HashSet;

/// A narrower panel has its list below the bars.
const WIDTH_FOR_BOTH: f32 = 620.0;
const MOST_CAUSES: usize = 2;

#[derive(Default)]
pub(super) struct Phases {
    bars: bars::Bars,
    /// The paths of the phases whose callees are listed.
    opened: HashSet<String>,
    /// What grew, for a history and a frame.
    growth: Option<((u64, u64), Vec<Growth>)>,
}

impl Panel for Phases {
    fn show(&mut self, ui: &mut Ui, view: &mut View) {
        let report = view.shared.report(view.game);
        if report.timing.lag && view.game.is_at_rest() {
            self.show_growth(ui, view);
        }
        if let Some(advice) = view.game.inspector().game().advice() {
            ui.add(egui::Label::new(egui::RichText::new(advice).weak().small()).wrap());
        }
        let list = match ui.available_width() >= WIDTH_FOR_BOTH {
            true => egui::Panel::right("list beside").default_size(290.0),
            false => egui::Panel::bottom("list below").default_size(ui.available_height() * 0.4),
        };
        list.resizable(true)
            .frame(egui::Frame::NONE.inner_margin(egui::Margin::symmetric(6, 0)))
            .show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                line(ui, "cycles   lines".into(), |ui| drop(ui.weak("phase")));
                egui::ScrollArea::vertical()
                    .auto_shrink(false)
                    .show(ui, |ui| self.show_list(ui, view, report.phases.iter(), "", 0));
            });
        if let Some(moment) = self.bars.show(ui, &report, view.game.console().model().region) {
            view.game.go_to(moment);
        }
    }
}

impl Phases {
    fn show_growth(&mut self, ui: &mut Ui, view: &mut View) {
        let game = &*view.game;
        let key = (game.history(), game.frame());
        self.growth.take_if(|growth| growth.0 != key);
        let inspector = game.inspector();
        let measure = || (key, inspector.reports.growth(&inspector.play, key.1));
        let (_, growth) = self.growth.get_or_insert_with(measure);
        // What grew far less than the worst is noise, and its callers only repeat it.
        let is_cause = |other: &&Growth| {
            other.extra_cycles() > growth[0].extra_cycles() / 4 && !growth[0].lies_within(other)
        };
        let mut causes: Vec<_> = growth
            .first()
            .into_iter()
            .chain(growth.iter().filter(is_cause))
            .take(MOST_CAUSES)
            .map(|cause| {
                let [cycles, usual] = [cause.cycles, cause.usual_cycles].map(grouped);
                format!("{} took {cycles} cycles, against its usual {usual}.", cause.label())
            })
            .collect();
        causes.insert(0, "This frame lagged.".into());
        egui::Frame::NONE
            .fill(theme::BAD.gamma_multiply(0.15))
            .inner_margin(5)
            .corner_radius(3)
            .show(ui, |ui| {
                ui.set_width(ui.available_width());
                view.links().label(
                    ui,
                    RichText::new(causes.join(" ")).color(theme::BAD),
                    TextWrapMode::Wrap,
                );
            });
    }

    /// The calls of one function from one caller share a line.
    fn show_list<'a>(
        &mut self,
        ui: &mut Ui,
        view: &mut View,
        phases: impl Iterator<Item = &'a Phase>,
        parent: &str,
        depth: u8,
    ) {
        for (name, calls) in by_label(phases) {
            let path = format!("{parent}/{name}");
            let children: Vec<_> = calls.iter().flat_map(|call| &call.children).collect();
            let is_open = self.opened.contains(&path);
            let cycles = grouped(calls.iter().map(|call| call.cycles).sum::<u32>());
            let figures = format!(
                "{cycles} {:>3}-{:<3}",
                calls[0].start_line,
                calls[calls.len() - 1].end_line
            );
            let times = if calls.len() > 1 { format!(" ×{}", calls.len()) } else { String::new() };
            let mark = match (children.is_empty(), is_open) {
                (true, _) => ' ',
                (false, false) => '▸',
                (false, true) => '▾',
            };
            line(ui, figures, |ui| {
                ui.add_space(10.0 * f32::from(depth.min(10)));
                let whole = format!("{mark} {name}{times}");
                let text = RichText::new(&whole).monospace().color(color_of(calls[0]));
                let row = view.links().clickable(ui, text, &whole, TextWrapMode::Truncate);
                if row.clicked() && !self.opened.remove(&path) {
                    self.opened.insert(path.clone());
                }
                row.context_menu(|ui| view.routine_menu(ui, &calls[0].name));
            });
            if is_open {
                self.show_list(ui, view, children.into_iter(), &path, depth.saturating_add(1));
            }
        }
    }
}

/// The main loop's waiting is grey, as in the lane of waits, so that it does not pass for work.
fn color_of(phase: &Phase) -> Color32 {
    if phase.kind == PhaseKind::Wait { theme::FAINT } else { theme::color_of(&phase.name) }
}

fn line(ui: &mut Ui, figures: String, name: impl FnOnce(&mut Ui)) {
    ui.allocate_ui_with_layout(
        [ui.available_width(), 17.0].into(),
        Layout::right_to_left(Align::Center),
        |ui| {
            ui.add_space(6.0);
            ui.label(RichText::new(figures).monospace().weak());
            ui.with_layout(Layout::left_to_right(Align::Center), name);
        },
    );
}
