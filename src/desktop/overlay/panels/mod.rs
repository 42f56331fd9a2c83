//! One file for each panel. To add one, implement `Panel` and give it a line in `PANELS`.

mod actors;
mod breaks;
mod budgets;
mod checks;
mod compare;
mod game;
mod log;
mod phases;
mod timing;
mod watches;
mod why;

use super::View;
use crate::symbols::value::Place;

pub(super) const GAME: &str = "Game";

type Make = fn() -> Box<dyn Panel>;

/// Each panel's title, in the menu's order. Stored layouts name panels by it.
pub(in crate::desktop) const PANELS: &[(&str, Make)] = &[
    (GAME, make::<game::GamePanel>),
    ("Actors", make::<actors::Actors>),
    ("Phases", make::<phases::Phases>),
    ("Timing", make::<timing::Timing>),
    ("Why", make::<why::Why>),
    ("Watches", make::<watches::Watches>),
    ("Breaks", make::<breaks::Breaks>),
    ("Compare", make::<compare::Compare>),
    ("Budgets", make::<budgets::Budgets>),
    ("Checks", make::<checks::Checks>),
    ("Log", make::<log::Log>),
];

fn make<P: Panel + Default + 'static>() -> Box<dyn Panel> {
    Box::<P>::default()
}

pub(in crate::desktop) trait Panel {
    fn show(&mut self, ui: &mut egui::Ui, view: &mut View);

    /// Returns whether the request was for this panel, which need not be open.
    fn take(&mut self, _request: &Request) -> bool {
        false
    }
}

/// What one panel can ask of another.
#[derive(Clone, Debug)]
pub(in crate::desktop) enum Request {
    ShowSelection,
    /// With the value's name.
    WhyValue(String, Place),
    WhyPixel([usize; 2]),
    Watch {
        expression: String,
        plotted: bool,
    },
}

/// What an empty panel says in place of its contents.
fn hint(ui: &mut egui::Ui, text: &str) {
    ui.add_space(8.0);
    ui.add(egui::Label::new(egui::RichText::new(text).weak()).wrap());
}

/// A line for an expression, and a button. Returns whether either was entered.
fn entry_line(ui: &mut egui::Ui, text: &mut String, example: &str, button: &str) -> bool {
    ui.horizontal(|ui| {
        let field =
            egui::TextEdit::singleline(text).code_editor().lock_focus(false).hint_text(example);
        let field = ui.add(field.desired_width((ui.available_width() - 80.0).max(60.0)));
        let entered = field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
        (ui.button(button).clicked() || entered) && !text.trim().is_empty()
    })
    .inner
}

/// `12345` as `12,345`.
fn grouped(number: impl ToString) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}
