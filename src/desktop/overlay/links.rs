//! Text in which each `main.game:55` is a link to that line in the Code panel.

use super::panels::Request;
use crate::desktop::theme;
use crate::symbols::code_map::{Lines, SourceLine};
use crate::symbols::names::file_name;
use egui::text::CCursor;
use egui::{
    CursorIcon, FontSelection, Galley, Label, Rect, Response, RichText, Sense, Stroke,
    TextWrapMode, Ui, WidgetInfo, WidgetText, WidgetType,
};
use std::ops::Range;

/// The lines that a text names, each with its place in characters.
fn places_in(text: &str, lines: &Lines) -> Vec<(Range<usize>, SourceLine)> {
    let place_at = |(colon, _): (usize, &str)| {
        let (before, after) = (&text[..colon], &text[colon + 1..]);
        let digits = after.split(|letter: char| !letter.is_ascii_digit()).next()?;
        let line = digits.parse().ok()?;
        let start_of = |name: &str| {
            let rest = before.strip_suffix(name).filter(|_| !name.is_empty())?;
            let is_within_a_word = rest.ends_with(|it: char| it.is_alphanumeric() || it == '_');
            (!is_within_a_word).then_some(rest.len())
        };
        // The longest name wins. Of files that are called alike, the one that is named in full does.
        let named = lines.files().filter_map(|(id, file)| {
            let whole = start_of(&file.name);
            let start = whole.or_else(|| start_of(file_name(&file.name)))?;
            Some((start, whole.is_none(), file.in_library, id))
        });
        let (start, .., file) = named.min()?;
        let [start, end] = [start, colon + 1 + digits.len()].map(|at| text[..at].chars().count());
        Some((start..end, SourceLine { file, line }))
    };
    text.match_indices(':').filter_map(place_at).collect()
}

/// One for each row that some characters lie in. Those that were cut off count as the last one shown.
fn areas_of(galley: &Galley, characters: Range<usize>) -> Vec<Rect> {
    let shown: usize =
        galley.rows.iter().map(|row| row.glyphs.len() + usize::from(row.ends_with_newline)).sum();
    let edge = |index, prefer_next_row| {
        galley.pos_from_cursor(CCursor { prefer_next_row, ..CCursor::new(index) })
    };
    let mut areas: Vec<Rect> = Vec::new();
    for index in characters.start.min(shown.saturating_sub(1))..characters.end.min(shown) {
        let letter = edge(index, true).union(edge(index + 1, false));
        match areas.last_mut().filter(|area| area.top() == letter.top()) {
            Some(area) => *area = area.union(letter),
            None => areas.push(letter),
        }
    }
    areas
}

pub(super) struct Links<'a> {
    pub lines: &'a Lines,
    pub requests: &'a mut Vec<Request>,
}

impl Links<'_> {
    /// A label that can be selected.
    pub fn label(&mut self, ui: &mut Ui, text: RichText, wrapping: TextWrapMode) -> Response {
        let whole = text.text().to_owned();
        self.add(ui, text, &whole, wrapping, |label| label.selectable(true))
    }

    /// A label that can be clicked. It may show only the start of its `whole` text.
    pub fn clickable(
        &mut self,
        ui: &mut Ui,
        text: RichText,
        whole: &str,
        wrapping: TextWrapMode,
    ) -> Response {
        self.add(ui, text, whole, wrapping, |label| label.sense(Sense::CLICK))
    }

    fn add(
        &mut self,
        ui: &mut Ui,
        text: RichText,
        whole: &str,
        wrapping: TextWrapMode,
        finish: fn(Label) -> Label,
    ) -> Response {
        let places = places_in(whole, self.lines);
        if places.is_empty() {
            return ui.add(finish(Label::new(text).wrap_mode(wrapping)));
        }
        let width = ui.available_width();
        let galley =
            WidgetText::from(text).into_galley(ui, Some(wrapping), width, FontSelection::Default);
        let response = ui.add(finish(Label::new(galley.clone())));
        for (characters, place) in places {
            let hint = format!("Show line {} of {}", place.line, self.lines.file(place.file).name);
            for (row, area) in areas_of(&galley, characters.clone()).into_iter().enumerate() {
                let area = area.translate(response.rect.min.to_vec2());
                let link =
                    ui.interact(area, response.id.with((characters.start, row)), Sense::CLICK);
                link.widget_info(|| WidgetInfo::labeled(WidgetType::Link, true, &hint));
                let color = if link.hovered() { theme::ACCENT } else { theme::FAINT };
                ui.painter().hline(area.x_range(), area.bottom() - 0.5, Stroke::new(1.0, color));
                if link.on_hover_cursor(CursorIcon::PointingHand).on_hover_text(&hint).clicked() {
                    self.requests.push(Request::ShowLine(place));
                }
            }
        }
        response
    }
}

impl super::View<'_> {
    pub(super) fn links(&mut self) -> Links<'_> {
        Links { lines: &self.game.inspector().symbols().lines, requests: &mut self.shared.requests }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_found_by_the_longest_name_of_a_file() {
        let mut lines = Lines::default();
        let [short, long] = ["a.game", "my é/a.game"].map(|name| lines.find_or_add(name));
        let found = places_in("at a.game:5, (my é/a.game:12) data.game:3 a.game: 12:30", &lines);
        let expected = [(3..11, short, 5), (14..28, long, 12)];
        assert_eq!(found, expected.map(|(place, file, line)| (place, SourceLine { file, line })));
    }
}
