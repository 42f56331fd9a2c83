//! Has the game played in search of bugs, and goes to each that was found.

use super::{Panel, grouped, hint};
use crate::debug::check::Severity;
use crate::desktop::overlay::View;
use crate::desktop::overlay::expression_field::{ExpressionField, plain_field};
use crate::desktop::theme;
use crate::explore::{BackgroundSearch, Settings, Summary, USUAL_FRAMES};
use egui::{Color32, DragValue, Label, ProgressBar, RichText, Ui};
use std::fmt::Display;
use std::path::Path;
use std::time::Duration;

const INTRODUCTION: &str = "A search plays the game by itself, goes back to promising moments, and keeps each bug as a recording and a test.";
const TIME_BETWEEN_LOOKS: Duration = Duration::from_millis(250);

pub(super) struct Explore {
    frames: u64,
    seed: u64,
    goal: String,
    never: String,
    /// Empty for the usual one.
    folder: String,
}

impl Default for Explore {
    fn default() -> Self {
        Self {
            frames: USUAL_FRAMES,
            seed: 0,
            goal: String::new(),
            never: String::new(),
            folder: String::new(),
        }
    }
}

fn given(text: &str) -> Option<String> {
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}

impl Panel for Explore {
    fn show(&mut self, ui: &mut Ui, view: &mut View) {
        if let Some(search) = &view.game.explorations.running {
            return show_progress(ui, search);
        }
        self.show_form(ui, view);
        match view.game.explorations.outcome.clone() {
            None => hint(ui, INTRODUCTION),
            Some(Err(cause)) => _ = ui.colored_label(theme::BAD, cause),
            Some(Ok(summary)) => {
                let area = egui::ScrollArea::vertical().auto_shrink(false);
                area.show(ui, |ui| show_summary(ui, &summary, view));
            }
        }
    }
}

impl Explore {
    fn show_form(&mut self, ui: &mut Ui, view: &mut View) {
        let usual_folder = view.game.usual_folder_for_search();
        let width = (ui.available_width() - 70.0).max(60.0);
        egui::Grid::new("search").num_columns(2).show(ui, |ui| {
            ui.label("Frames");
            ui.horizontal(|ui| {
                ui.add(DragValue::new(&mut self.frames).range(1..=u64::from(u32::MAX)).speed(5000));
                ui.label("Seed");
                ui.add(DragValue::new(&mut self.seed));
            });
            ui.end_row();
            let fields = [
                ("Goal", &mut self.goal, "optional: level == 3"),
                ("Never", &mut self.never, "optional: lives > 9"),
            ];
            for (label, text, example) in fields {
                ui.label(label);
                let field = ExpressionField::new(text, ui.id().with(label)).hint(example);
                field.width(width).show(ui, view.game.inspector());
                ui.end_row();
            }
            ui.label("Folder");
            ui.add(
                plain_field(&mut self.folder, &usual_folder.to_string_lossy()).desired_width(width),
            );
            ui.end_row();
        });
        ui.horizontal(|ui| {
            for (label, from_here) in
                [("Search from power-on", false), ("Search from this frame", true)]
            {
                if ui.button(label).clicked() {
                    let (goal, nevers) =
                        (given(&self.goal), given(&self.never).into_iter().collect());
                    let settings = Settings {
                        frames: self.frames,
                        seed: self.seed,
                        goal,
                        nevers,
                        ..Settings::default()
                    };
                    let folder = given(&self.folder).map_or(usual_folder.clone(), Into::into);
                    view.notices.report(view.game.start_exploration(settings, from_here, folder));
                }
            }
        });
    }
}

fn show_progress(ui: &mut Ui, search: &BackgroundSearch) {
    let progress = search.progress();
    let text = format!("{} of {} frames", grouped(progress.frames), grouped(search.budget));
    ui.add(ProgressBar::new(progress.frames as f32 / search.budget as f32).text(text));
    ui.horizontal(|ui| {
        if ui.button("Stop and keep").clicked() {
            search.stop();
        }
        ui.label(progress.to_string());
    });
    progress.found.iter().for_each(|headline| _ = ui.label(headline));
    ui.ctx().request_repaint_after(TIME_BETWEEN_LOOKS);
}

fn show_summary(ui: &mut Ui, summary: &Summary, view: &mut View) {
    ui.separator();
    ui.label(summary.headline());
    ui.add(Label::new(format!("report: {}", summary.report.display())).selectable(true));
    summary.warnings.iter().for_each(|warning| _ = ui.colored_label(theme::CHANGED, warning));
    let mut entry = |text: &dyn Display, color: Color32, moment: Option<(&Path, u64)>| {
        ui.separator();
        ui.add(Label::new(RichText::new(text.to_string()).color(color)).wrap().selectable(true));
        if let Some((recording, frame)) = moment
            && ui
                .button("Go there")
                .on_hover_text("Replays its recording. Undo brings your play back")
                .clicked()
        {
            let shown = view.game.show_recording(recording, frame, view.notices);
            view.notices.report(shown);
        }
    };
    for found in &summary.findings {
        let color =
            if found.finding.severity == Severity::Error { theme::BAD } else { theme::CHANGED };
        let text = format!("{}\n  its test: {}", found.finding, found.test.display());
        entry(&text, color, Some((&found.recording, found.finding.frame)));
    }
    if let Some(goal) = &summary.goal {
        entry(goal, theme::TEXT, goal.sight.as_ref().map(|sight| sight.moment.in_recording()));
    }
    summary.lags().for_each(|lag| entry(lag, theme::TEXT, Some(lag.moment.in_recording())));
    summary
        .peaks
        .iter()
        .for_each(|peak| entry(peak, theme::TEXT, Some(peak.moment.in_recording())));
    for ending in &summary.endings {
        entry(
            &"ending: nothing leads on from here, which looks meant",
            theme::TEXT,
            Some(ending.moment.in_recording()),
        );
    }
}
