//! What is drawn over the picture about the players: the guns' crosshairs, and the input display.

use super::app::App;
use super::input::pointer::{aim_to_window, pointing_player};
use super::theme;
use crate::console::ports::{Buttons, Controller, Pointer};
use egui::text::LayoutJob;
use egui::{Align2, Color32, FontId, Stroke, TextFormat, Ui, pos2, vec2};

/// In the order of `Buttons::NAMED`.
const SIGNS: [&str; 12] = ["⏶", "⏷", "⏴", "⏵", "A", "B", "C", "X", "Y", "Z", "S", "M"];
const CROSSHAIR_RADIUS: f32 = 9.0;

/// Each of a controller's buttons, with the one character that stands for it.
pub(super) fn signs_of(controller: Controller) -> impl Iterator<Item = (Buttons, &'static str)> {
    let all = Buttons::NAMED.into_iter().map(|(_, button)| button).zip(SIGNS);
    all.filter(move |(button, _)| controller.buttons().contains(*button))
}

impl App {
    /// To be called once the picture has been placed.
    pub(super) fn show_input(&mut self, ui: &Ui) {
        let console = self.game.console();
        let pointer = &mut self.input.pointer;
        // Over a paused game in the overlay, the pointer is for picking actors and pixels.
        let is_debugging = self.shows_overlay && self.game.is_paused;
        let mut live_gun = None;
        match pointing_player(console.lineup()) {
            Some((_, Controller::Mouse)) if !self.game.is_paused && self.dialog.is_none() => {
                if pointer.follow_as_mouse(ui, &self.screen) {
                    self.notices.say("The mouse is the console's; Escape gives it back");
                }
            }
            Some((player, held)) if held.is_gun() && !is_debugging && !pointer.is_captured() => {
                pointer.follow_as_gun(ui, console, &self.screen);
                live_gun = Some(player);
            }
            _ => _ = pointer.let_go(),
        }
        let play = &self.game.inspector().play;
        let is_replaying = play.has_future() || play.end_of_playback().is_some();
        for (player, _) in console.lineup().players().filter(|(_, held)| held.is_gun()) {
            let is_live = live_gun == Some(player);
            if !is_live || is_replaying {
                self.show_crosshair(ui, console.controls().0[player].pointer, theme::MARK);
            }
            if is_live {
                self.show_crosshair(ui, self.input.pointer.aim(), theme::ACCENT);
            }
        }
        if self.settings.input_display {
            self.show_input_display(ui);
        }
    }

    fn show_crosshair(&self, ui: &Ui, pointer: Pointer, color: Color32) {
        let console = self.game.console();
        let to_window = aim_to_window(console, &self.screen);
        let centre = match pointer {
            Pointer::Aim([x, y]) => to_window * pos2(f32::from(x) + 0.5, f32::from(y) + 0.5),
            Pointer::Rest | Pointer::Move(_) => to_window.to().center(),
            Pointer::Away => return,
        };
        let painter = ui.ctx().layer_painter(ui.layer_id()).with_clip_rect(self.screen.space);
        // The dark edge keeps it in sight on a light picture.
        for stroke in [Stroke::new(4.0, Color32::BLACK), Stroke::new(2.0, color)] {
            painter.circle_stroke(centre, CROSSHAIR_RADIUS, stroke);
            for way in [vec2(1.0, 0.0), vec2(-1.0, 0.0), vec2(0.0, 1.0), vec2(0.0, -1.0)] {
                let ends = [0.4, 1.6].map(|reach| centre + way * CROSSHAIR_RADIUS * reach);
                painter.line_segment(ends, stroke);
            }
        }
    }

    /// Of the frame that is shown, whoever pressed the buttons.
    fn show_input_display(&self, ui: &Ui) {
        let frame = self.game.frame();
        let summaries = self.game.inspector().reports.summaries();
        let so_far = &summaries[..summaries.partition_point(|it| it.frame <= frame)];
        let lagged = so_far.iter().filter(|it| it.timing.lag).count();
        let is_lagging = so_far.last().is_some_and(|it| it.timing.lag);
        let mut text = LayoutJob::default();
        let mut add = |part: &str, color| {
            text.append(part, 0.0, TextFormat::simple(FontId::monospace(14.0), color))
        };
        add(&format!("Frame {frame}  "), theme::TEXT);
        add(&format!("Lag {lagged}"), if is_lagging { theme::BAD } else { theme::FAINT });
        let console = self.game.console();
        for (player, controller) in console.lineup().players() {
            let hand = console.controls().0[player];
            add(&format!("\n{} ", player + 1), theme::FAINT);
            for (button, sign) in signs_of(controller) {
                add(sign, if hand.buttons.contains(button) { theme::CHANGED } else { theme::RULE });
            }
            add(&format!(" {}", hand.pointer), theme::CHANGED);
        }
        let area =
            egui::Area::new("input display".into()).interactable(false).pivot(Align2::LEFT_BOTTOM);
        area.order(egui::Order::Middle)
            .fixed_pos(self.screen.space.left_bottom() + vec2(6.0, -6.0))
            .show(ui.ctx(), |ui| {
                let frame = egui::Frame::new().fill(theme::WELL).corner_radius(4).inner_margin(6);
                frame.show(ui, |ui| ui.add(egui::Label::new(text).extend()));
            });
    }
}
