//! The window: picture, sound and input for play, and the overlay's panels for looking inside.
//!
//! `window` runs winit's loop around an `App`, which knows nothing of windows and so can be tested
//! without one. The `App` runs a `RunningGame`, and the panels are views of its `Inspector`.

mod actions;
mod app;
mod dialogs;
mod file_dialog;
mod file_watch;
mod game;
mod graphics;
mod input;
mod menu;
mod notices;
mod overlay;
mod pacer;
mod screen;
mod settings;
mod slots;
mod sound;
#[cfg(test)]
mod tests;
mod theme;
mod window;

pub(crate) use game::{ChooseModel, SharedServer, Source};

use crate::engine::Inspector;

pub(crate) struct Launch {
    pub inspector: Inspector,
    pub source: Source,
    pub model: ChooseModel,
    pub options: Options,
}

/// What the command line asks for. Where it says nothing, the settings decide.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Options {
    pub shows_overlay: bool,
    /// The window closes after playing this many.
    pub frames: Option<u64>,
    pub pause_at: Option<u64>,
    pub volume: Option<u8>,
    pub full_screen: Option<bool>,
    pub borders: Option<bool>,
    pub watch: Option<bool>,
    pub replay: Option<bool>,
}

/// Plays until the window closes, and returns the game that was then in it, with its battery
/// save still to be flushed.
pub(crate) fn play(
    launch: Launch,
    server: Option<SharedServer>,
) -> (Inspector, anyhow::Result<()>) {
    let mut app = app::App::new(launch, settings::folder());
    app.game.serving = server.map(game::Serving::new);
    app.speakers = Some(sound::Speakers::default());
    let played = window::run(&mut app);
    (app.close(), played)
}
