//! One file for each panel. To add one, implement `Panel` and give it a line in `PANELS`.

mod actors;
mod breakpoints;
mod budgets;
mod checks;
mod code;
mod code_log;
mod compare;
mod explore;
mod game;
mod input;
mod log;
mod memory;
mod names;
mod phases;
mod profiler;
mod ram_search;
mod references;
mod sound;
mod timing;
mod trace;
mod variables;
mod video;
mod watches;
mod why;

use super::View;
use super::expression_field::{ExpressionField, plain_field};
use crate::console::address::Address;
use crate::debug::Moment;
use crate::debug::provenance::Storage;
use crate::inspector::Inspector;
use crate::inspector::completion::Subject;
use crate::symbols::code_map::SourceLine;
use crate::symbols::machine::Location;
use crate::symbols::value::Place;

pub(super) const GAME: &str = "Game";
pub(super) const INPUT_EDITOR: &str = "Input editor";

type Make = fn() -> Box<dyn Panel>;

/// Each panel's title, in the menu's order. Stored layouts name panels by it.
pub(in crate::desktop) const PANELS: &[(&str, Make)] = &[
    (GAME, make::<game::GamePanel>),
    ("Actors", make::<actors::Actors>),
    ("Variables", make::<variables::Variables>),
    ("Phases", make::<phases::Phases>),
    ("Timing", make::<timing::Timing>),
    ("Why", make::<why::Why>),
    ("Watches", make::<watches::Watches>),
    ("Breakpoints", make::<breakpoints::Breakpoints>),
    ("Compare", make::<compare::Compare>),
    ("Budgets", make::<budgets::Budgets>),
    ("Checks", make::<checks::Checks>),
    ("Explore", make::<explore::Explore>),
    (INPUT_EDITOR, make::<input::InputEditor>),
    ("Log", make::<log::Log>),
    ("Planes", make::<video::Planes>),
    ("Tiles", make::<video::Tiles>),
    ("Sprites", make::<video::Sprites>),
    ("Palettes", make::<video::Palettes>),
    ("VRAM map", make::<video::VramMap>),
    ("VDP registers", make::<video::Registers>),
    ("Events", make::<video::Events>),
    ("Sound", make::<sound::Sound>),
    ("Code", make::<code::Code>),
    ("Trace", make::<trace::Trace>),
    ("Profiler", make::<profiler::Profiler>),
    ("Names", make::<names::Names>),
    ("References", make::<references::References>),
    ("Code log", make::<code_log::CodeLog>),
    ("Memory", make::<memory::Memory>),
    ("RAM search", make::<ram_search::Search>),
];

/// The panels at which the menu starts another column.
pub(super) const COLUMN_HEADS: [&str; 2] = ["Planes", "Code"];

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
    /// The last write up to a moment, with what the bytes are.
    WhyBytes(String, Storage, Moment),
    ShowMemory(Location),
    /// Without an address, where the game stands.
    ShowCode(Option<Address>),
    ShowLine(SourceLine),
    /// To these bytes of the 68000's memory.
    References(std::ops::Range<u32>),
    Watch {
        expression: String,
        plotted: bool,
    },
}

impl View<'_> {
    fn ask_why(&mut self, name: String, bytes: Storage) {
        self.shared.requests.push(Request::WhyBytes(
            name,
            bytes,
            self.game.inspector().play.moment(),
        ));
    }
}

/// A row of buttons, of which one is down. Returns whether another was pressed.
fn choice<T: Copy + PartialEq>(
    ui: &mut egui::Ui,
    chosen: &mut T,
    options: impl IntoIterator<Item = (T, impl Into<egui::WidgetText>)>,
) -> bool {
    let before = *chosen;
    for (value, label) in options {
        ui.selectable_value(chosen, value, label.into());
    }
    *chosen != before
}

/// A list of one-line rows in the fixed font, of which only those in sight are made. With
/// `centred`, it scrolls to that row.
fn long_list(
    ui: &mut egui::Ui,
    count: usize,
    centred: Option<usize>,
    mut row: impl FnMut(&mut egui::Ui, usize),
) {
    ui.scope(|ui| {
        let height = ui.text_style_height(&egui::TextStyle::Monospace).ceil() + 2.0;
        ui.style_mut().override_text_style = Some(egui::TextStyle::Monospace);
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        let spacing = ui.spacing_mut();
        spacing.item_spacing.y = 0.0;
        spacing.button_padding.y = 0.0;
        spacing.interact_size.y = height;
        let mut area = egui::ScrollArea::both().auto_shrink(false);
        if let Some(index) = centred {
            let offset = index as f32 * height - ui.available_height() / 2.0;
            area = area.vertical_scroll_offset(offset.max(0.0));
        }
        area.show_rows(ui, height, count, |ui, rows| {
            for index in rows {
                ui.push_id(index, |ui| ui.horizontal(|ui| row(ui, index)));
            }
        });
    });
}

/// Text that can be clicked.
fn clickable(ui: &mut egui::Ui, text: impl Into<egui::WidgetText>) -> egui::Response {
    let label = ui.add(egui::Label::new(text).sense(egui::Sense::CLICK));
    if label.hovered() {
        ui.painter().rect_filled(label.rect, 2.0, egui::Color32::from_white_alpha(10));
    }
    label
}

/// What an empty panel says in place of its contents.
fn hint(ui: &mut egui::Ui, text: &str) {
    ui.add_space(8.0);
    ui.add(egui::Label::new(egui::RichText::new(text).weak()).wrap());
}

/// A line that completes names, and a button. Returns whether either was entered.
fn expression_line(
    ui: &mut egui::Ui,
    text: &mut String,
    example: &str,
    button: &str,
    inspector: &Inspector,
    subject: Subject,
) -> bool {
    let field = ExpressionField::new(text, ui.id().with(example)).hint(example).subject(subject);
    let line = ui.horizontal(|ui| {
        let typing = field.width((ui.available_width() - 80.0).max(60.0)).show(ui, inspector);
        entry_button(ui, button, &typing.response) || typing.is_entered
    });
    line.inner && !text.trim().is_empty()
}

/// The same for text that holds no names.
fn entry_line(
    ui: &mut egui::Ui,
    id: egui::Id,
    text: &mut String,
    example: &str,
    button: &str,
) -> bool {
    let line = ui.horizontal(|ui| {
        let field = plain_field(text, example).id(id).font(egui::TextStyle::Monospace);
        let field = ui.add(field.desired_width((ui.available_width() - 80.0).max(60.0)));
        let is_entered = field.has_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
        entry_button(ui, button, &field) || is_entered
    });
    line.inner && !text.trim().is_empty()
}

/// A button that does what Enter does, and so leaves the focus in its field.
fn entry_button(ui: &mut egui::Ui, label: &str, field: &egui::Response) -> bool {
    let is_clicked = ui.button(label).clicked();
    if is_clicked {
        field.request_focus();
    }
    is_clicked
}

/// `12345` as `12,345`.
fn grouped(number: impl ToString) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}
