//! The window: picture, sound and input for play, and the overlay's panels for looking inside.
//!
//! `window` runs winit's loop around an `App`, which knows nothing of windows and so can be tested
//! without one. The `App` runs a `RunningGame`, and the panels are views of its `Inspector`.

mod actions;
mod app;
mod clip_menu;
mod clipboard;
mod dialogs;
mod file_dialog;
mod file_watch;
mod game;
mod graphics;
mod input;
mod input_display;
mod input_menu;
mod menu;
mod notices;
mod overlay;
mod pacer;
mod scanlines;
mod screen;
mod settings;
mod slots;
mod sound;
#[cfg(test)]
mod tests;
mod theme;
mod window;

pub(crate) use game::{ChooseModel, SharedServer};

use crate::inspector::Inspector;
use crate::inspector::recorder::Recorder;
use crate::inspector::reload::GameSource;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

pub(crate) struct Launch {
    pub inspector: Inspector,
    pub source: GameSource,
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

/// What the command line wants written.
#[derive(Default)]
pub(crate) struct Outputs {
    pub recorder: Option<Recorder>,
    pub write_last: Option<WriteLast>,
}

/// Writes what is made from the last frame.
pub(crate) type WriteLast = Box<dyn FnOnce(&mut Inspector) -> anyhow::Result<()>>;

/// Plays until the window closes, and returns the game that was then in it, with its battery
/// save still to be flushed.
pub(crate) fn play(
    launch: Launch,
    server: Option<SharedServer>,
    outputs: Outputs,
) -> (Inspector, anyhow::Result<()>) {
    let mut app = app::App::new(launch, settings::folder());
    app.game.serving = server.map(game::Serving::new);
    app.game.recorder = outputs.recorder;
    app.game.write_last = outputs.write_last;
    app.speakers = Some(sound::Speakers::default());
    let played = catch_unwind(AssertUnwindSafe(|| window::run(&mut app))).unwrap_or_else(|panic| {
        // The machine may be in the midst of an instruction, but what led to it is sound.
        app.game.write_last = None;
        let _ = app.finish();
        resume_unwind(panic)
    });
    // A window that never opened has nothing to put in the place of older files.
    let has_played = played.is_ok() || !app.game.inspector().play.frames().is_empty();
    let finished = if has_played { app.finish() } else { Ok(()) };
    (app.game.into_inspector(), played.and(finished))
}
