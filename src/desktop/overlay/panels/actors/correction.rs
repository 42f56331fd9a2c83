//! The form in which the user corrects a guess. Saving it writes the game's profile.

use crate::desktop::overlay::View;
use crate::desktop::overlay::expression_field::{ExpressionField, select_all};
use crate::desktop::theme;
use crate::engine::tables::TableDefinition;
use crate::inspector::Inspector;
use crate::inspector::completion::Subject;
use crate::inspector::profile_editor::{ACTOR_KEYS, ActorTexts, actor_texts};
use egui::{Label, RichText, Ui};
use std::path::PathBuf;
use std::sync::Arc;

/// What each of the keys is for.
const HINTS: [&str; ACTOR_KEYS.len()] = [
    "where the rows are; empty for plain variables",
    "how many, if the type does not say",
    "the first row of a list",
    "the link to the next row",
    "the position as the game keeps it",
    "",
    "true for a row that is alive",
    "its Sprite pointer",
    "an enum or a string",
    "true for the player",
];

enum Corrected {
    Scene(String),
    Actors(Arc<str>, Box<ActorTexts>),
}

pub(super) struct Correction {
    corrected: Corrected,
    reasons: Vec<String>,
    mistake: Option<String>,
    is_new: bool,
}

/// Shows the key, and gives the field that is to follow it.
fn field<'a>(ui: &mut Ui, key: &str, text: &'a mut String) -> ExpressionField<'a> {
    ui.monospace(format!("{key:6}"));
    ExpressionField::new(text, field_id(key))
}

fn field_id(key: &str) -> egui::Id {
    egui::Id::new(("correction", key))
}

impl Correction {
    pub fn of_scene(inspector: &Inspector) -> Self {
        let reasons = inspector.profile().scene_guess.iter().map(|guess| guess.reason.clone());
        Self {
            corrected: Corrected::Scene(String::new()),
            reasons: reasons.collect(),
            mistake: None,
            is_new: true,
        }
    }

    pub fn of_actors(table: &TableDefinition, inspector: &Inspector) -> Self {
        let texts = Box::new(actor_texts(inspector.profile(), &table.name));
        let reasons = table.guess().map(|guess| guess.reasons.clone()).unwrap_or_default();
        Self {
            corrected: Corrected::Actors(table.name.clone(), texts),
            reasons,
            mistake: None,
            is_new: true,
        }
    }

    /// Returns whether it stays open.
    pub fn show(&mut self, ui: &mut Ui, view: &mut View) -> bool {
        let form = egui::Frame::group(ui.style()).show(ui, |ui| {
            ui.strong(match &self.corrected {
                Corrected::Scene(_) => "The scene".into(),
                Corrected::Actors(name, _) => format!("The actors in {name}"),
            });
            if !self.reasons.is_empty() {
                let reasons = format!("Guessed: {}.", self.reasons.join("; "));
                ui.add(Label::new(RichText::new(reasons).weak()).wrap());
            }
            let is_entered = self.show_fields(ui, view.game.inspector());
            if std::mem::take(&mut self.is_new) {
                match &self.corrected {
                    Corrected::Scene(text) => select_all(ui, field_id("scene"), text),
                    Corrected::Actors(_, texts) => {
                        select_all(ui, field_id(ACTOR_KEYS[0]), &texts[0])
                    }
                }
            }
            if let Some(mistake) = &self.mistake {
                ui.add(Label::new(RichText::new(mistake).color(theme::BAD)).wrap());
            }
            ui.horizontal(|ui| self.show_buttons(ui, is_entered, view)).inner
        });
        form.inner
    }

    /// Returns whether Enter was pressed in one.
    fn show_fields(&mut self, ui: &mut Ui, inspector: &Inspector) -> bool {
        let width = (ui.available_width() / 2.0 - 70.0).max(60.0);
        match &mut self.corrected {
            Corrected::Scene(text) => {
                let hint = "a variable, or symbol(pointer); empty for no scene";
                let line = ui.horizontal(|ui| {
                    field(ui, "scene", text).hint(hint).width(2.0 * width).show(ui, inspector)
                });
                line.inner.is_entered
            }
            Corrected::Actors(_, texts) => {
                let rows = texts[0].clone();
                let mut is_entered = false;
                let mut fields: Vec<_> =
                    ACTOR_KEYS.into_iter().zip(HINTS).zip(texts.iter_mut()).collect();
                for pair in fields.chunks_mut(2) {
                    ui.horizontal(|ui| {
                        for ((key, hint), text) in pair {
                            let field =
                                field(ui, key, text).subject(Subject::RowOf(&rows)).hint(hint);
                            is_entered |= field.width(width).show(ui, inspector).is_entered;
                        }
                    });
                }
                is_entered
            }
        }
    }

    fn show_buttons(&mut self, ui: &mut Ui, is_entered: bool, view: &mut View) -> bool {
        let is_saved = ui.button("Save to the profile").clicked() || is_entered;
        let is_dismissed = matches!(self.corrected, Corrected::Actors(..))
            && ui.button("These are no actors").clicked();
        let is_cancelled = ui.button("Cancel").clicked();
        if !is_saved && !is_dismissed {
            return !is_cancelled;
        }
        let inspector = view.game.inspector_for_edits();
        let written: anyhow::Result<PathBuf> = match &self.corrected {
            Corrected::Scene(text) => inspector.edit_profile().correct_scene(text),
            Corrected::Actors(name, _) if is_dismissed => {
                inspector.edit_profile().dismiss_actors(name)
            }
            Corrected::Actors(name, texts) => inspector.edit_profile().correct_actors(name, texts),
        };
        self.mistake = written.as_ref().err().map(|error| format!("{error:#}"));
        written.map(|path| view.notices.say(format!("Saved in {}", path.display()))).is_err()
    }
}
