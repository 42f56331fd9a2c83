//! The play's input as a roll of frames by buttons, for one player at a time.

use super::{Panel, choice, entry_line, hint};
use crate::console::ports::{Buttons, Controller, Hand};
use crate::debug::input_edit::{Change, InputEdit};
use crate::debug::recording::Recording;
use crate::desktop::file_dialog::Purpose;
use crate::desktop::input_display::signs_of;
use crate::desktop::input_menu::unused_recording_path;
use crate::desktop::overlay::View;
use crate::desktop::theme;
use egui::{Align2, Button, Color32, FontId, Pos2, Rect, Response, Sense, Ui, pos2, vec2};
use std::ops::Range;

const ROW_HEIGHT: f32 = 16.0;
const NUMBER_WIDTH: f32 = 64.0;
const CELL_WIDTH: f32 = 22.0;
/// Rows after the last frame, in which the input can be made longer.
const SPARE_ROWS: u64 = 60;
/// About 4.6 hours. Past that, egui's coordinates no longer tell rows apart.
const MOST_ROWS: u64 = 1 << 20;

#[derive(Default)]
pub(super) struct InputEditor {
    player: usize,
    /// The frame at which it began, and the one at which it ends.
    selection: Option<[u64; 2]>,
    stroke: Option<Stroke>,
    typed: String,
    /// With the game's revision, and the frames that can be edited.
    input: Option<(u64, Recording, Range<u64>)>,
    /// The frame that was last scrolled into sight, and whether it had a row by then.
    followed: Option<(u64, bool)>,
}

/// A drag, which takes effect when it ends, and so is one step to undo.
#[derive(Clone, Copy)]
struct Stroke {
    ends: [u64; 2],
    /// The button, and whether it is being pressed. Without one, the drag selects.
    paint: Option<(Buttons, bool)>,
}

fn frames_between([one, other]: [u64; 2]) -> Range<u64> {
    one.min(other)..one.max(other) + 1
}

/// The rows that are in sight.
struct Roll {
    corner: Pos2,
    frames: Range<u64>,
    columns: Vec<(Buttons, &'static str)>,
}

impl Roll {
    fn cell(&self, frame: u64, column: usize) -> Rect {
        let offset = vec2(
            NUMBER_WIDTH + CELL_WIDTH * column as f32,
            ROW_HEIGHT * (frame - self.frames.start) as f32,
        );
        Rect::from_min_size(self.corner + offset, vec2(CELL_WIDTH, ROW_HEIGHT))
    }

    fn frame_at(&self, at: Pos2) -> u64 {
        (self.frames.start + ((at.y - self.corner.y) / ROW_HEIGHT) as u64).min(self.frames.end - 1)
    }

    fn button_at(&self, at: Pos2) -> Option<Buttons> {
        let across = at.x - self.corner.x - NUMBER_WIDTH;
        self.columns.get((across / CELL_WIDTH) as usize).filter(|_| across >= 0.0).map(|it| it.0)
    }
}

impl Panel for InputEditor {
    fn show(&mut self, ui: &mut Ui, view: &mut View) {
        let lineup = view.game.console().lineup();
        let Some((first, _)) = lineup.players().next() else {
            return hint(ui, "Nothing is plugged in.");
        };
        if lineup.0[self.player].is_none() {
            self.player = first;
        }
        let revision = view.game.revision();
        let (_, input, frames) =
            self.input.take().filter(|it| it.0 == revision).unwrap_or_else(|| {
                let (input, frames) = view.game.inspector().play.whole_input();
                (revision, input, frames)
            });
        self.selection.take_if(|ends| frames_between(*ends).start < frames.start);
        ui.horizontal_wrapped(|ui| {
            ui.weak("Player");
            choice(
                ui,
                &mut self.player,
                lineup.players().map(|(it, _)| (it, (it + 1).to_string())),
            );
            ui.separator();
            self.show_tools(ui, view, &input);
        });
        if let Some(controller) = lineup.0[self.player] {
            if !matches!(controller, Controller::Pad(_)) {
                self.show_entry(ui, view, controller);
            }
            self.show_roll(ui, view, controller, &input, &frames);
        }
        self.input = Some((revision, input, frames));
    }
}

impl InputEditor {
    fn edit_selection(&self, view: &mut View, change: Change) {
        if let Some(ends) = self.selection {
            view.game.edit_input(&InputEdit { frames: frames_between(ends), change });
        }
    }

    fn show_tools(&mut self, ui: &mut Ui, view: &mut View, input: &Recording) {
        for (label, change, hint) in [
            ("Insert", Change::Insert, "As many empty frames as are selected, before them"),
            ("Delete", Change::Delete, "The selected frames, for every player"),
            (
                "Clear",
                Change::Replace(self.player, Hand::default()),
                "This player's input in the selected frames",
            ),
        ] {
            let button = ui.add_enabled(self.selection.is_some(), Button::new(label));
            if button
                .on_hover_text(hint)
                .on_disabled_hover_text("Click a frame's number first")
                .clicked()
            {
                self.edit_selection(view, change);
            }
        }
        if ui.button("Undo").clicked() {
            let outcome = view.game.undo(view.notices);
            view.notices.report(outcome).into_iter().for_each(|done| view.notices.say(done));
        }
        if ui.button("Save").on_hover_text("As a recording, beside the ROM").clicked() {
            save(view, input);
        }
    }

    /// A cell cannot hold an aim or a movement, so those are typed.
    fn show_entry(&mut self, ui: &mut Ui, view: &mut View, controller: Controller) {
        let example = if controller.is_gun() { "a+aim=160,112" } else { "a+move=4,-2" };
        if !entry_line(ui, ui.id().with("hand"), &mut self.typed, example, "Set") {
            return;
        }
        let hand = self.typed.parse().and_then(|hand| {
            let unselected =
                || self.selection.is_none().then(|| "click a frame's number first".into());
            let obstacle = view.game.console().lineup().obstacle_to(self.player, hand);
            obstacle.or_else(unselected).map_or(Ok(hand), Err)
        });
        match hand {
            Ok(hand) => self.edit_selection(view, Change::Replace(self.player, hand)),
            Err(cause) => view.notices.show_warning(cause),
        }
    }

    fn show_roll(
        &mut self,
        ui: &mut Ui,
        view: &mut View,
        controller: Controller,
        input: &Recording,
        frames: &Range<u64>,
    ) {
        let shown = view.game.hurries_to.unwrap_or(view.game.frame());
        let first = frames.start.max(shown.saturating_sub(MOST_ROWS / 2));
        let rows = frames.end.saturating_sub(first).saturating_add(SPARE_ROWS).min(MOST_ROWS);
        let mut area = egui::ScrollArea::vertical().auto_shrink(false);
        let target = (shown, shown < frames.end);
        if self.followed.replace(target) != Some(target) {
            let offset =
                shown.saturating_sub(first) as f32 * ROW_HEIGHT - ui.available_height() / 2.0;
            area = area.vertical_scroll_offset(offset.max(0.0)).animated(false);
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        area.show_rows(ui, ROW_HEIGHT, rows as usize, |ui, rows| {
            let size = vec2(ui.available_width(), ROW_HEIGHT * rows.len() as f32);
            let (_, rect) = ui.allocate_space(size);
            let response = ui.interact(rect, egui::Id::new("input roll"), Sense::click_and_drag());
            response.widget_info(|| {
                egui::WidgetInfo::labeled(egui::WidgetType::Other, true, "Roll of frames")
            });
            let in_sight = first + rows.start as u64..first + rows.end as u64;
            let roll = Roll {
                corner: rect.min,
                frames: in_sight,
                columns: signs_of(controller).collect(),
            };
            if !roll.frames.is_empty() {
                self.follow_pointer(view, &response, &roll, input);
            }
            roll.frames.clone().for_each(|frame| self.paint_row(ui, view, &roll, input, frame));
        });
    }

    fn follow_pointer(
        &mut self,
        view: &mut View,
        response: &Response,
        roll: &Roll,
        input: &Recording,
    ) {
        let at = response.interact_pointer_pos();
        if let Some(at) = at.filter(|_| self.stroke.is_none()) {
            let (origin, extends) =
                response.ctx.input(|it| (it.pointer.press_origin(), it.modifiers.shift));
            let at = origin.unwrap_or(at);
            let frame = roll.frame_at(at);
            let held = input.held_in(frame).0[self.player].buttons;
            let paint = roll.button_at(at).map(|button| (button, !held.contains(button)));
            let anchor =
                self.selection.filter(|_| extends && paint.is_none()).map_or(frame, |it| it[0]);
            self.stroke = Some(Stroke { ends: [anchor, frame], paint });
            // The rows must not move away under the pointer.
            view.game.is_paused = true;
        }
        let Some(stroke) = &mut self.stroke else { return };
        stroke.ends[1] = at.map_or(stroke.ends[1], |at| roll.frame_at(at));
        let Stroke { ends, paint } = *stroke;
        if paint.is_none() {
            self.selection = Some(ends);
        }
        if response.is_pointer_button_down_on() {
            return;
        }
        self.stroke = None;
        let frames = frames_between(ends);
        match paint {
            Some((button, true)) => view
                .game
                .edit_input(&InputEdit { frames, change: Change::Press(self.player, button) }),
            Some((button, false)) => view
                .game
                .edit_input(&InputEdit { frames, change: Change::Release(self.player, button) }),
            None if response.double_clicked() => view.game.reach_frame(ends[1]),
            None => {}
        }
        self.followed = Some((view.game.hurries_to.unwrap_or(view.game.frame()), true));
    }

    fn paint_row(&self, ui: &Ui, view: &View, roll: &Roll, input: &Recording, frame: u64) {
        let painter = ui.painter();
        let text = |at, anchor, text: &str, color| {
            painter.text(at, anchor, text, FontId::monospace(12.0), color)
        };
        let cells = roll.cell(frame, 0).union(roll.cell(frame, roll.columns.len()));
        let row = Rect::from_x_y_ranges(ui.max_rect().x_range(), cells.y_range());
        if self.selection.is_some_and(|ends| frames_between(ends).contains(&frame)) {
            painter.rect_filled(row, 0.0, ui.visuals().selection.bg_fill);
        }
        let summaries = view.game.inspector().reports.summaries();
        let number_color = match summaries.binary_search_by_key(&frame, |it| it.frame) {
            Ok(place) if summaries[place].timing.lag => theme::BAD,
            Ok(_) => theme::TEXT,
            Err(_) if frame < input.frames.end => theme::FAINT,
            Err(_) => theme::RULE,
        };
        text(
            pos2(cells.left() - 6.0, row.center().y),
            Align2::RIGHT_CENTER,
            &frame.to_string(),
            number_color,
        );
        if view.game.inspector().play.shown_frame() == Some(frame) {
            text(row.left_center(), Align2::LEFT_CENTER, "▶", theme::ACCENT);
        }
        let hand = input.held_in(frame).0[self.player];
        let stroke = self.stroke.filter(|it| frames_between(it.ends).contains(&frame));
        for (column, &(button, sign)) in roll.columns.iter().enumerate() {
            let painted = stroke.and_then(|it| it.paint).filter(|it| it.0 == button);
            let (fill, ink) = match painted.map_or(hand.buttons.contains(button), |it| it.1) {
                true => (theme::CHANGED, Color32::BLACK),
                false => (theme::WELL, theme::RULE),
            };
            let cell = roll.cell(frame, column).shrink(1.0);
            painter.rect_filled(cell, 2.0, fill);
            text(cell.center(), Align2::CENTER_CENTER, sign, ink);
        }
        let mark = if input.edits_in(frame).next().is_some() { "reset, cheat or edit" } else { "" };
        let rest = format!("{} {mark}", hand.pointer);
        text(
            roll.cell(frame, roll.columns.len()).left_center() + vec2(6.0, 0.0),
            Align2::LEFT_CENTER,
            &rest,
            theme::MARK,
        );
    }
}

fn save(view: &mut View, input: &Recording) {
    let Some(rom) = view.game.inspector().game().namesake() else {
        return view.file_dialog.save_as("demo.txt", Purpose::Contents(input.to_string().into()));
    };
    let path = unused_recording_path(&rom);
    if view.notices.report(input.write(&path)).is_some() {
        view.notices.say(format!("Saved {}", path.display()));
    }
}
