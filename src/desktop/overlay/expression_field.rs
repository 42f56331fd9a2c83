//! A line for an expression, which offers the names that could finish the word at the cursor.
//!
//! Nothing is chosen at first, so Enter enters what was typed. Tab takes the first name, Up and
//! Down choose another, and Escape closes the list.
//!
//! Enter leaves the focus where it is, or the next letters would play the game.

use crate::desktop::theme;
use crate::inspector::Inspector;
use crate::inspector::completion::{Subject, complete};
use crate::symbols::expression::completion::{Candidate, Completion};
use egui::text::{CCursor, CCursorRange};
use egui::{
    Align2, Event, EventFilter, FocusDirection, Id, Key, Popup, PopupKind, Response, Sense,
    TextEdit, TextStyle, Ui, WidgetInfo, WidgetType, vec2,
};

const ROWS_IN_SIGHT: usize = 10;
const ROW_HEIGHT: f32 = 17.0;
const WIDEST_ROW: usize = 64;
/// egui would move the focus on these before the field saw them.
const KEPT_KEYS: EventFilter =
    EventFilter { tab: true, horizontal_arrows: true, vertical_arrows: true, escape: true };

pub(super) struct ExpressionField<'a> {
    text: &'a mut String,
    id: Id,
    subject: Subject<'a>,
    hint: &'a str,
    width: f32,
    is_bare: bool,
}

pub(super) struct Typing {
    /// It is `changed` by a name that is taken, too.
    pub response: Response,
    /// Enter was pressed, and not to take a name.
    pub is_entered: bool,
}

/// The open list, which egui's memory keeps from pass to pass.
#[derive(Clone, Default)]
struct List {
    completion: Completion,
    /// The text and the cursor that it was made for.
    made_for: (String, usize),
    chosen: Option<usize>,
    follows_choice: bool,
}

impl<'a> ExpressionField<'a> {
    /// No other field on show may have the same `id`.
    pub fn new(text: &'a mut String, id: Id) -> Self {
        Self { text, id, subject: Subject::Expression, hint: "", width: 200.0, is_bare: false }
    }

    pub fn subject(self, subject: Subject<'a>) -> Self {
        Self { subject, ..self }
    }

    /// What it shows while it is empty.
    pub fn hint(self, hint: &'a str) -> Self {
        Self { hint, ..self }
    }

    pub fn width(self, width: f32) -> Self {
        Self { width, ..self }
    }

    /// Without a margin, to stand in a table's cell.
    pub fn bare(self) -> Self {
        Self { is_bare: true, ..self }
    }

    pub fn show(mut self, ui: &mut Ui, inspector: &Inspector) -> Typing {
        let id = self.id;
        let had_focus = ui.memory(|memory| memory.has_focus(self.id));
        let mut list = ui.data_mut(|data| data.remove_temp::<List>(id)).filter(|_| had_focus);
        let keys = if had_focus { take_keys(ui) } else { Vec::new() };
        let (mut response, cursor) = self.show_text(ui);
        if response.changed() {
            list = self.list_at(cursor, inspector).filter(List::is_worth_showing);
        }
        list.take_if(|list| list.made_for.0 != *self.text || list.made_for.1 != cursor);

        let mut is_entered = false;
        let mut taken = None;
        for key in keys {
            match (key, &mut list) {
                (Key::ArrowDown, None) => {
                    list = self.list_at(cursor, inspector);
                    list.iter_mut().for_each(|list| list.choose_next(true));
                }
                (Key::ArrowDown | Key::ArrowUp, Some(list)) => {
                    list.choose_next(key == Key::ArrowDown)
                }
                (Key::Tab, Some(list)) => taken = list.chosen.or(Some(0)),
                (Key::Enter, Some(List { chosen: Some(chosen), .. })) => taken = Some(*chosen),
                (Key::Escape, Some(_)) => list = None,
                (Key::Enter, _) => (is_entered, list) = (true, None),
                (Key::Tab | Key::Escape, _) => {
                    response.surrender_focus();
                    if key == Key::Tab {
                        ui.memory_mut(|memory| memory.move_focus(FocusDirection::Next));
                    }
                }
                _ => {}
            }
        }
        if let Some(mut list) = list {
            match taken.or_else(|| list.show(&response)) {
                Some(index) => {
                    self.take(ui, &list.completion, index);
                    response.mark_changed();
                }
                None => drop(ui.data_mut(|data| data.insert_temp(id, list))),
            }
        }
        ui.memory_mut(|memory| memory.set_focus_lock_filter(id, KEPT_KEYS));
        Typing { response, is_entered }
    }

    /// Also returns the cursor, in bytes.
    fn show_text(&mut self, ui: &mut Ui) -> (Response, usize) {
        let field = TextEdit::singleline(self.text).id(self.id).font(TextStyle::Monospace);
        let field = field.hint_text(self.hint).desired_width(self.width);
        let output = if self.is_bare { field.margin(egui::Margin::ZERO) } else { field }.show(ui);
        let letters = output.state.cursor.char_range().map(|range| range.primary.index.0);
        let cursor = letters.and_then(|letters| self.text.char_indices().nth(letters));
        ((*output.response).clone(), cursor.map_or(self.text.len(), |(byte, _)| byte))
    }

    fn list_at(&self, cursor: usize, inspector: &Inspector) -> Option<List> {
        let completion = complete(self.text, cursor, self.subject, &inspector.stack());
        let made_for = (self.text.clone(), cursor);
        Some(List { completion, made_for, chosen: None, follows_choice: true })
            .filter(|list| !list.completion.candidates.is_empty())
    }

    fn take(&mut self, ui: &Ui, completion: &Completion, index: usize) {
        let replaced = completion.replaced.clone();
        let name = &completion.candidates[index].name;
        let letters = self.text[..replaced.start].chars().count() + name.chars().count();
        self.text.replace_range(replaced, name);
        select(ui, self.id, CCursorRange::one(CCursor::new(letters)));
    }
}

/// A line for text that holds no names. It too keeps the focus after Enter.
pub(super) fn plain_field<'a>(text: &'a mut String, hint: &str) -> TextEdit<'a> {
    TextEdit::singleline(text).hint_text(hint.to_owned()).return_key(None)
}

/// Gives a field the focus, with all its text selected.
pub(super) fn select_all(ui: &Ui, id: Id, text: &str) {
    select(ui, id, CCursorRange::two(CCursor::new(0), CCursor::new(text.chars().count())));
}

fn select(ui: &Ui, id: Id, range: CCursorRange) {
    let mut state = TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
    state.cursor.set_char_range(Some(range));
    state.store(ui.ctx(), id);
    ui.memory_mut(|memory| memory.request_focus(id));
    ui.ctx().request_repaint();
}

/// The keys that work the list, which the text must not get. They act after the letters that came
/// with them.
fn take_keys(ui: &Ui) -> Vec<Key> {
    const KEYS: [Key; 5] = [Key::ArrowUp, Key::ArrowDown, Key::Tab, Key::Enter, Key::Escape];
    if ui.input_mut(|input| input.consume_key(egui::Modifiers::SHIFT, Key::Tab)) {
        ui.memory_mut(|memory| memory.move_focus(FocusDirection::Previous));
    }
    let mut keys = Vec::new();
    ui.input_mut(|input| {
        input.events.retain(|event| match event {
            Event::Key { key, pressed: true, .. } if KEYS.contains(key) => {
                keys.push(*key);
                false
            }
            _ => true,
        });
    });
    keys
}

impl List {
    /// Typing opens it for a word or a field that is begun, unless there is nothing to add.
    fn is_worth_showing(&self) -> bool {
        let Completion { replaced, candidates } = &self.completion;
        let (text, cursor) = &self.made_for;
        let (lead, word) = text[..*cursor].split_at(replaced.start);
        (!word.is_empty() || lead.ends_with('.') || lead.ends_with("->"))
            && candidates.iter().any(|candidate| candidate.name != text[replaced.clone()])
    }

    fn choose_next(&mut self, is_down: bool) {
        let count = self.completion.candidates.len();
        self.chosen = Some(match (self.chosen, is_down) {
            (None, true) => 0,
            (Some(chosen), true) => (chosen + 1) % count,
            (chosen, false) => (chosen.unwrap_or(0) + count - 1) % count,
        });
        self.follows_choice = true;
    }

    /// Returns the candidate that was clicked.
    fn show(&mut self, field: &Response) -> Option<usize> {
        let candidates = &self.completion.candidates;
        let letters = candidates.iter().map(|it| it.name.len() + it.detail.len() + 4).max()?;
        let followed = std::mem::take(&mut self.follows_choice).then(|| self.chosen.unwrap_or(0));
        let popup = Popup::from_response(field).id(field.id.with("names")).kind(PopupKind::Popup);
        let shown = popup.gap(2.0).show(|ui| {
            let font = TextStyle::Monospace.resolve(ui.style());
            let letter = ui.fonts_mut(|fonts| fonts.glyph_width(&font, '0'));
            let width = letters.min(WIDEST_ROW) as f32 * letter;
            let height = ROW_HEIGHT * candidates.len().min(ROWS_IN_SIGHT) as f32;
            ui.set_width(width);
            ui.spacing_mut().item_spacing.y = 0.0;
            let mut clicked = None;
            let area = egui::ScrollArea::vertical().animated(false);
            area.max_height(height).min_scrolled_height(height).show(ui, |ui| {
                for (index, candidate) in candidates.iter().enumerate() {
                    let row = show_candidate(ui, candidate, width, self.chosen == Some(index));
                    if followed == Some(index) {
                        row.scroll_to_me(None);
                    }
                    clicked = clicked.or(row.clicked().then_some(index));
                }
            });
            clicked
        });
        shown?.inner
    }
}

/// It cannot take the focus, which stays with the text.
fn show_candidate(ui: &mut Ui, candidate: &Candidate, width: f32, is_chosen: bool) -> Response {
    let Candidate { name, detail } = candidate;
    let (rect, response) = ui.allocate_exact_size(vec2(width, ROW_HEIGHT), Sense::CLICK);
    response.widget_info(|| {
        WidgetInfo::selected(WidgetType::Button, true, is_chosen, format!("{name}: {detail}"))
    });
    if ui.is_rect_visible(rect) {
        let painter = ui.painter_at(rect);
        let font = TextStyle::Monospace.resolve(ui.style());
        if is_chosen || response.hovered() {
            let fill = if is_chosen { ui.visuals().selection.bg_fill } else { theme::RULE };
            painter.rect_filled(rect, 2.0, fill);
        }
        let inner = rect.shrink2(vec2(4.0, 0.0));
        let name =
            painter.text(inner.left_center(), Align2::LEFT_CENTER, name, font.clone(), theme::TEXT);
        let beside = painter.with_clip_rect(rect.with_min_x(name.right() + 4.0));
        beside.text(inner.right_center(), Align2::RIGHT_CENTER, detail, font, theme::FAINT);
    }
    response
}
