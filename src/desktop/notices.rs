//! Short messages, which never cover a panel. Problems also go to the terminal.

use super::theme;
use crate::terminal;
use std::fmt::Display;
use std::time::{Duration, Instant};

const MOST_SHOWN: usize = 4;

#[derive(Debug, Default)]
pub(super) struct Notices {
    shown: Vec<Notice>,
    has_news: bool,
}

#[derive(Debug)]
struct Notice {
    text: String,
    color: egui::Color32,
    /// An error stays until it is dismissed.
    until: Option<Instant>,
}

impl Notices {
    /// Confirms what the user just did, in place of the last such message.
    pub fn say(&mut self, text: impl Display) {
        self.shown.retain(|notice| notice.color != theme::TEXT);
        self.add(text.to_string(), theme::TEXT, Some(3));
    }

    pub fn warn(&mut self, text: impl Display) {
        terminal::warn(&text);
        self.show_warning(text);
    }

    /// For one that the terminal has had already.
    pub fn show_warning(&mut self, text: impl Display) {
        self.add(format!("{text:#}"), theme::CHANGED, Some(6));
    }

    pub fn error(&mut self, text: impl Display) {
        terminal::tell(format_args!("error: {text:#}"));
        self.add(format!("{text:#}"), theme::BAD, None);
    }

    /// The value, or `None` once the error has been shown.
    pub fn report<T>(&mut self, result: Result<T, impl Display>) -> Option<T> {
        result.map_err(|error| self.error(error)).ok()
    }

    /// For when what went wrong has since gone right.
    pub fn dismiss_errors_about(&mut self, subject: &str) {
        self.shown.retain(|notice| notice.until.is_some() || !notice.text.contains(subject));
    }

    fn add(&mut self, text: String, color: egui::Color32, seconds: Option<u64>) {
        self.shown.retain(|notice| notice.text != text);
        let until = seconds.map(|seconds| Instant::now() + Duration::from_secs(seconds));
        self.shown.push(Notice { text, color, until });
        self.has_news = true;
        self.shown.drain(..self.shown.len().saturating_sub(MOST_SHOWN));
    }

    /// Whether a message has come since the last call.
    pub fn take_news(&mut self) -> bool {
        std::mem::take(&mut self.has_news)
    }

    /// Errors stay, so they get a strip of their own at the window's foot.
    pub fn show_errors(&mut self, ui: &mut egui::Ui) {
        if self.shown.iter().all(|notice| notice.until.is_some()) {
            return;
        }
        let tallest = ui.available_height() / 3.0;
        egui::Panel::bottom("errors").resizable(false).show(ui, |ui| {
            let area = egui::ScrollArea::vertical().auto_shrink([false, true]);
            area.max_height(tallest).min_scrolled_height(tallest).show(ui, |ui| {
                self.shown.retain(|notice| notice.until.is_some() || notice.show_as_error(ui));
            });
        });
    }

    /// The others pass, over a corner of the game's picture.
    pub fn show_passing(&mut self, ui: &egui::Ui, picture: egui::Rect) {
        let now = Instant::now();
        self.shown.retain(|notice| notice.until.is_none_or(|until| until > now));
        let Some(soonest) = self.shown.iter().filter_map(|notice| notice.until).min() else {
            return;
        };
        ui.ctx().request_repaint_after(soonest - now);
        let area = egui::Area::new("notices".into()).order(egui::Order::Foreground);
        let area = area.interactable(false).pivot(egui::Align2::RIGHT_BOTTOM);
        area.fixed_pos(picture.right_bottom() - egui::vec2(6.0, 6.0)).show(ui.ctx(), |ui| {
            ui.set_max_width((picture.width() - 40.0).clamp(100.0, 520.0));
            for notice in self.shown.iter().filter(|notice| notice.until.is_some()) {
                let frame = egui::Frame::popup(ui.style());
                frame.show(ui, |ui| ui.colored_label(notice.color, &notice.text));
            }
        });
    }
}

impl Notice {
    /// Returns whether it stays.
    fn show_as_error(&self, ui: &mut egui::Ui) -> bool {
        let line = ui.horizontal_top(|ui| {
            let is_dismissed = ui.button("Dismiss").clicked();
            ui.add(egui::Label::new(egui::RichText::new(&self.text).color(self.color)).wrap());
            !is_dismissed
        });
        line.inner
    }
}
