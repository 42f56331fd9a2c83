//! One source file, with the line that is running.

use super::{ListingAction, Row};
use crate::desktop::overlay::View;
use crate::desktop::overlay::cached::Cached;
use crate::desktop::overlay::panels::{hint, long_list};
use crate::desktop::overlay::source::read_file;
use crate::desktop::theme;
use crate::inspector::Inspector;
use crate::inspector::breakpoints::Trigger;
use crate::inspector::conditions::Outcomes;
use crate::inspector::stepping::Motion;
use crate::symbols::code_map::{FileId, SourceLine};
use crate::symbols::scripts::Scripts;
use egui::{RichText, Ui};
use std::collections::HashMap;

const MOST_TESTS_LISTED: usize = 24;

#[derive(Default)]
pub(super) struct SourceView {
    /// The file on show, and the line that was last scrolled to.
    place: Option<SourceLine>,
    must_scroll: bool,
    /// The line that a link has led to.
    sought: Option<SourceLine>,
    /// By the game's revision.
    conditions: Cached<u64, HashMap<SourceLine, Vec<Outcomes>>>,
    /// A file that was chosen, but is not on this machine.
    missing: Option<String>,
    /// The game's count of loads: a build may change a source file and no byte of the ROM.
    pub loads: u64,
    lines: Cached<(u64, FileId), Option<Vec<String>>>,
}

impl SourceView {
    fn lines(&mut self, inspector: &Inspector, file: FileId) -> Option<&[String]> {
        let split = |text: String| text.lines().map(|line| line.replace('\t', "    ")).collect();
        let key = (self.loads, file);
        self.lines.get(key, || read_file(inspector, file).map(split)).as_deref()
    }

    /// Returns whether there is a file to show.
    pub fn follow(
        &mut self,
        inspector: &Inspector,
        line: Option<SourceLine>,
        has_moved: bool,
    ) -> bool {
        if has_moved {
            self.place = line;
            self.must_scroll = true;
            self.sought = None;
        }
        self.place.is_some_and(|place| self.lines(inspector, place.file).is_some())
    }

    /// Goes to a line, and returns whether its file was found.
    pub fn seek(&mut self, inspector: &Inspector, line: SourceLine) -> bool {
        let is_found = self.follow(inspector, Some(line), true);
        self.sought = Some(line);
        is_found
    }

    pub fn shows_script(&self, scripts: &Scripts) -> bool {
        self.place.is_some_and(|place| scripts.holds(place))
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        view: &View,
        current: Option<SourceLine>,
    ) -> Option<ListingAction> {
        let inspector = view.game.inspector();
        let SourceLine { file, line } = self.place?;
        let table = &inspector.symbols().lines;
        let scripts = &inspector.symbols().scripts;
        let centred = std::mem::take(&mut self.must_scroll).then_some(line as usize);
        egui::ComboBox::from_id_salt("file").selected_text(&table.file(file).name).show_ui(
            ui,
            |ui| {
                let mut files: Vec<_> = table.files().collect();
                files
                    .sort_by_key(|(id, it)| (!scripts.files.contains(id), it.in_library, &it.name));
                for (other, named) in files {
                    if ui.selectable_label(other == file, &named.name).clicked() {
                        match inspector.game().find_source(other) {
                            Some(_) => {
                                (self.place, self.must_scroll) =
                                    (Some(SourceLine { file: other, line: 1 }), true)
                            }
                            None => self.missing = Some(named.name.clone()),
                        }
                    }
                }
            },
        );
        if let Some(name) = &self.missing {
            hint(ui, &format!("{name} was not found."));
        }
        self.missing.take_if(|_| self.must_scroll || centred.is_some());
        let sought = self.sought;
        let conditions =
            self.conditions.get(view.game.revision(), || inspector.conditions()).clone();
        let lines = self.lines(inspector, file)?;
        let path = &table.file(file).path;
        let mut action = None;
        long_list(ui, lines.len(), centred, |ui, index| {
            let here = SourceLine { file, line: index as u32 + 1 };
            let is_here = |at: &_| table.at(*at) == Some(here);
            let set = inspector.breakpoints.all().iter();
            let set = set.filter(|it| {
                it.line.map_or_else(|| it.addresses.iter().any(is_here), |it| it == here)
            });
            let tested = conditions.get(&here).map_or(&[][..], Vec::as_slice);
            let row = Row {
                // The words after a long line may be out of sight. Its last condition decides.
                margin_color: tested.last().map(color_of),
                margin: format!("{:>4}", here.line),
                bytes: None,
                is_sought: sought == Some(here),
                text: lines[index].clone(),
                is_current: current == Some(here),
                trigger: Some(Trigger::Line { path: path.clone(), line: here.line }),
                breakpoints: set.map(|breakpoint| breakpoint.id).collect(),
            };
            let motion = || match inspector.symbols().script_line_from(here) {
                Some((line, _)) => Motion::ToScriptLine(line),
                None => Motion::To(table.addresses_of(path, here.line).unwrap_or_default().1),
            };
            action = row.show(ui, motion, |_| {}).0.or(action.take());
            show_outcomes(ui, tested, &lines[index]);
        });
        action
    }
}

fn color_of(outcomes: &Outcomes) -> egui::Color32 {
    match (outcomes.times(true), outcomes.times(false)) {
        (_, 0) => theme::GOOD,
        (0, _) => theme::BAD,
        _ => theme::CHANGED,
    }
}

/// A condition is quoted only where its line may have another.
fn show_outcomes(ui: &mut Ui, conditions: &[Outcomes], line: &str) {
    for outcomes in conditions {
        let color = color_of(outcomes);
        let after = line.split_once(&outcomes.condition).map(|(_, after)| after.trim());
        let is_alone = conditions.len() == 1 && after.is_some_and(|it| it.starts_with('{'));
        let text = if is_alone {
            outcomes.to_string()
        } else {
            format!("{}: {outcomes}", outcomes.condition)
        };
        let text = RichText::new(text).color(color).background_color(color.gamma_multiply(0.12));
        ui.label(text).on_hover_ui(|ui| {
            ui.monospace(&outcomes.condition);
            for (whom, holds) in outcomes.tests.iter().take(MOST_TESTS_LISTED) {
                ui.label(format!("{holds} for {whom}"));
            }
            if outcomes.tests.len() > MOST_TESTS_LISTED {
                ui.weak(format!("and {} more", outcomes.tests.len() - MOST_TESTS_LISTED));
            }
        });
    }
}
