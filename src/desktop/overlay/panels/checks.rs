//! What would go wrong on a console, found as the game plays.

use super::{Panel, hint};
use crate::debug::check::Severity;
use crate::desktop::overlay::View;
use crate::desktop::theme;
use crate::inspector::checks::{Allowance, Finding};
use egui::{RichText, TextWrapMode, Ui};

#[derive(Default)]
pub(super) struct Checks {
    silenced: Vec<Allowance>,
}

impl Panel for Checks {
    fn show(&mut self, ui: &mut Ui, view: &mut View) {
        let inspector = view.game.inspector_for_settings();
        let mut is_checking = inspector.checks.pausing_rules().is_some();
        ui.horizontal(|ui| {
            match (
                ui.checkbox(&mut is_checking, "Check the game as it plays").changed(),
                is_checking,
            ) {
                (true, true) => inspector.checks.start(&inspector.play),
                (true, false) => inspector.checks.stop(),
                (false, _) => {}
            }
            if !self.silenced.is_empty() && ui.button("Show silenced rules").clicked() {
                self.silenced.clear();
            }
        });
        let findings = inspector.checks.findings(&inspector.play, &self.silenced);
        if findings.is_empty() {
            let state = if is_checking {
                "Nothing found so far."
            } else {
                "This finds what would go wrong on a console."
            };
            hint(
                ui,
                &format!(
                    "{state} Reload while checking to cover the start-up, and reads of unwritten RAM."
                ),
            );
        }
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            findings.iter().for_each(|finding| self.show_finding(ui, finding, view));
        });
    }
}

impl Checks {
    fn show_finding(&mut self, ui: &mut Ui, finding: &Finding, view: &mut View) {
        let color = match finding.severity {
            Severity::Error => theme::BAD,
            Severity::Warning => theme::CHANGED,
            Severity::Note => theme::TEXT,
        };
        let rule = finding.rule;
        ui.separator();
        view.links().label(ui, RichText::new(finding.to_string()).color(color), TextWrapMode::Wrap);
        ui.horizontal(|ui| {
            if finding.pc.is_some() && ui.button("Go there").clicked() {
                view.game.go_to(finding.moment);
            }
            if let Some(pausing) = view.game.inspector_for_settings().checks.pausing_rules() {
                let mut pauses = pausing.contains(&rule);
                ui.checkbox(&mut pauses, "Pause on this rule");
                pausing.retain(|other| *other != rule);
                pausing.extend(pauses.then_some(rule));
            }
            if ui.button("Silence").clicked() {
                self.silenced.push(Allowance { rule, function: None });
            }
            if let Some(function) = &finding.function
                && ui.button(format!("Silence in {function}")).clicked()
            {
                self.silenced.push(Allowance { rule, function: Some(function.to_string()) });
            }
        });
    }
}
