//! A progress bar on standard error, if that is a terminal and the work turns out to be long.

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

/// Work that ends sooner would only make the bar flicker.
const PATIENCE: Duration = Duration::from_millis(500);

/// Its clones share one bar.
#[derive(Clone)]
pub(super) struct Progress {
    bar: ProgressBar,
    /// None without a terminal.
    shows_from: Option<Instant>,
}

impl Progress {
    pub fn new(count: u64, unit: &str) -> Self {
        let template = format!("{{bar:40}} {{pos}}/{{len}} {unit}, {{eta}} left{{msg}}");
        let style = ProgressStyle::with_template(&template).expect("the template is valid");
        let bar = ProgressBar::with_draw_target(Some(count), ProgressDrawTarget::hidden());
        let bar = bar.with_style(style).with_finish(ProgressFinish::AndClear);
        Self { bar, shows_from: io::stderr().is_terminal().then(|| Instant::now() + PATIENCE) }
    }

    /// Counts one unit as done. The bar goes away after the last.
    pub fn advance(&self) {
        let Some(shows_from) = self.shows_from.filter(|_| !self.bar.is_finished()) else { return };
        self.bar.inc(1);
        if Some(self.bar.position()) >= self.bar.length() {
            self.clear();
        } else if self.bar.is_hidden() && Instant::now() > shows_from {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
    }

    /// Sets how many units are done, and what else the bar says.
    pub fn show(&self, done: u64, message: impl FnOnce() -> String) {
        let Some(shows_from) = self.shows_from else { return };
        self.bar.set_position(done);
        self.bar.set_message(format!("; {}", message()));
        if self.bar.is_hidden() && Instant::now() > shows_from {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
    }

    pub fn clear(&self) {
        self.bar.finish_and_clear();
    }

    /// Takes the bar out of the way of other output.
    pub fn around(&self, print: impl FnOnce()) {
        self.bar.suspend(print);
    }
}
