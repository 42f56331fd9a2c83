//! The game's saved cheats. A tick shows what is on in the play, which a rewind or a state may change.

use crate::console::cartridge::CheatCode;
use crate::desktop::app::App;
use crate::desktop::theme;
use crate::files::{Cheat, CheatList};
use anyhow::Result;
use egui::{Grid, Label, RichText, TextEdit, Ui};

#[derive(Default)]
pub(in crate::desktop) struct Cheats {
    saved: Vec<Cheat>,
    /// The game's count of loads when the list was read.
    read_at: Option<u64>,
    new_code: String,
    new_name: String,
    problem: Option<String>,
}

fn codes_on(app: &App) -> Vec<CheatCode> {
    app.game.console().alterations().cheats().to_vec()
}

fn is_among(cheat: &Cheat, on: &[CheatCode]) -> bool {
    cheat.codes.iter().all(|code| on.contains(code))
}

impl Cheats {
    pub(super) fn show(&mut self, ui: &mut Ui, app: &mut App) {
        if self.read_at.replace(app.game.loads()) != Some(app.game.loads()) {
            self.saved.clear();
            self.change_list(app, |_| Ok(()));
        }
        let on = codes_on(app);
        let saved = self.saved.clone();
        let is_saved = |code: &CheatCode| {
            saved.iter().any(|cheat| is_among(cheat, &on) && cheat.codes.contains(code))
        };
        let unsaved = on.iter().filter(|code| !is_saved(code));
        let unsaved: Vec<_> = unsaved.map(|it| Cheat::new("", vec![it.clone()], true)).collect();
        Grid::new("cheats").striped(true).show(ui, |ui| {
            saved.iter().for_each(|cheat| self.show_row(ui, app, cheat, true));
            unsaved.iter().for_each(|cheat| self.show_row(ui, app, cheat, false));
        });
        if saved.is_empty() && unsaved.is_empty() {
            ui.weak("This game has no cheats yet.");
        }
        ui.separator();
        self.show_entry(ui, app);
        ui.weak("Game Genie (SCRA-BJX0) or Action Replay (FFFE12:0009). Join several with +.");
        if let Some(problem) = &self.problem {
            ui.add(Label::new(RichText::new(problem).color(theme::BAD)).wrap());
        }
    }

    fn show_row(&mut self, ui: &mut Ui, app: &mut App, cheat: &Cheat, is_saved: bool) {
        let mut is_on = is_among(cheat, &codes_on(app));
        if ui.checkbox(&mut is_on, &cheat.name).changed() {
            self.switch(app, cheat, is_on);
            if is_saved {
                self.change_list(app, |list| list.switch(&cheat.name, is_on));
            }
        }
        let effects: Vec<_> = cheat.codes.iter().map(CheatCode::effect).collect();
        let codes = CheatCode::joined(&cheat.codes).replace('+', "\n");
        ui.monospace(codes).on_hover_text(effects.join("\n"));
        if !is_saved {
            ui.weak("not saved");
        } else if ui.button("Remove").clicked() {
            self.switch(app, cheat, false);
            self.change_list(app, |list| list.remove(&cheat.name));
        }
        ui.end_row();
    }

    fn show_entry(&mut self, ui: &mut Ui, app: &mut App) {
        let line = ui.horizontal(|ui| {
            let mut is_entered = false;
            for (text, hint) in [(&mut self.new_code, "Code"), (&mut self.new_name, "Name")] {
                let field = TextEdit::singleline(text).id(egui::Id::new(("new cheat", hint)));
                let field = ui.add(field.hint_text(hint).desired_width(200.0).return_key(None));
                is_entered |= field.has_focus() && ui.input(|it| it.key_pressed(egui::Key::Enter));
            }
            ui.button("Add").clicked() || is_entered
        });
        if !line.inner {
            return;
        }
        let codes = CheatCode::parse_for(&self.new_code, app.game.console().rom());
        let cheat = match codes {
            Ok(codes) => Cheat::new(&self.new_name, codes, true),
            Err(cause) => return self.problem = Some(cause),
        };
        self.change_list(app, |list| list.add(cheat.clone()));
        // A folder that cannot be written need not keep a code from working.
        self.switch(app, &cheat, true);
        if self.problem.is_none() {
            (self.new_code, self.new_name) = Default::default();
        }
    }

    /// A code stays on while another cheat needs it, as all of a game's may need its master code.
    fn switch(&self, app: &mut App, cheat: &Cheat, is_on: bool) {
        let on = codes_on(app);
        let is_needed = |code: &CheatCode| {
            let is_wider = |other: &Cheat| !is_among(other, &cheat.codes) && is_among(other, &on);
            self.saved.iter().any(|other| is_wider(other) && other.codes.contains(code))
        };
        let mut codes = cheat.codes.clone();
        codes.retain(|code| is_on || !is_needed(code));
        app.game.inspector_for_edits().edit().switch_cheats(&codes, is_on);
    }

    fn change_list(&mut self, app: &App, change: impl FnOnce(&mut CheatList) -> Result<()>) {
        let changed = app
            .files_beside()
            .and_then(|beside| CheatList::change(&CheatList::path_beside(&beside), change));
        self.problem = changed.map(|cheats| self.saved = cheats).err().map(|it| format!("{it:#}"));
    }
}
