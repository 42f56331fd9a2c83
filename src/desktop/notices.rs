//! Short messages in the window's corner. Problems also go to the terminal.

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

    pub fn show(&mut self, ui: &egui::Ui) {
        let now = Instant::now();
        self.shown.retain(|notice| notice.until.is_none_or(|until| until > now));
        if let Some(soonest) = self.shown.iter().filter_map(|notice| notice.until).min() {
            ui.ctx().request_repaint_after(soonest - now);
        }
        if self.shown.is_empty() {
            return;
        }
        let area = egui::Area::new("notices".into()).order(egui::Order::Foreground);
        area.anchor(egui::Align2::RIGHT_BOTTOM, [-6.0, -6.0]).show(ui.ctx(), |ui| {
            ui.set_max_width((ui.ctx().content_rect().width() - 40.0).clamp(100.0, 520.0));
            self.shown.retain(|notice| {
                let shown = egui::Frame::popup(ui.style()).show(ui, |ui| {
                    ui.colored_label(notice.color, &notice.text);
                    notice.until.is_some() || !ui.button("Dismiss").clicked()
                });
                shown.inner
            });
        });
    }
}
