//! The application without its window: the game, the settings, and what is on show.

use super::dialogs::Dialog;
use super::file_dialog::FileDialog;
use super::game::RunningGame;
use super::input::Input;
use super::input::action::Action;
use super::notices::Notices;
use super::overlay::{Overlay, Surroundings};
use super::pacer::Pacer;
use super::screen::Screen;
use super::settings::file::StoredFile;
use super::settings::{Remembered, Settings};
use super::slots::Slots;
use super::sound::Speakers;
use super::{ChooseModel, Launch};
use crate::quitting;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use winit::keyboard::{KeyCode, ModifiersState};

/// While the game stands still, files and game pads are looked at this often.
const CHORE_PERIOD: Duration = Duration::from_millis(200);
/// And a debugger's requests this often.
const SERVER_PERIOD: Duration = Duration::from_millis(10);
const FAST_FORWARD_SPEED: f64 = 8.0;
const SLOW_MOTION_SPEED: f64 = 0.25;
/// Fast forward gives the window a turn after this long, however far behind it is.
const LONGEST_HURRY: Duration = Duration::from_millis(14);
/// Likewise for replaying, where nobody is watching closely.
const LONGEST_REPLAY: Duration = Duration::from_millis(200);

pub(super) struct App {
    pub game: RunningGame,
    pub model: ChooseModel,
    pub settings: Settings,
    pub remembered: Remembered,
    pub input: Input,
    pub notices: Notices,
    pub slots: Slots,
    pub screen: Screen,
    pub overlay: Overlay,
    pub shows_overlay: bool,
    pub dialog: Option<Dialog>,
    pub file_dialog: FileDialog,
    pub is_in_slow_motion: bool,
    pub has_quit: bool,
    /// Where the built-in game keeps its states and screenshots.
    pub folder: Option<PathBuf>,
    /// `None` in tests.
    pub speakers: Option<Speakers>,
    frames_left: Option<u64>,
    pacer: Pacer,
    next_chores: Instant,
    settings_file: StoredFile<Settings>,
    remembered_file: StoredFile<Remembered>,
}

impl App {
    pub fn new(launch: Launch, folder: Option<PathBuf>) -> Self {
        let mut notices = Notices::default();
        launch.inspector.game().warnings().iter().for_each(|warning| notices.show_warning(warning));
        let mut game = RunningGame::new(launch.inspector, launch.source);
        game.hurries_to = launch.options.pause_at;
        game.is_paused = launch.options.pause_at.is_some();
        let file = |name| folder.as_ref().map(|folder| folder.join(name));
        let mut settings_file = StoredFile::<Settings>::new(file("settings.toml"));
        let mut remembered_file = StoredFile::<Remembered>::new(file("window.toml"));
        notices.report(settings_file.load());
        notices.report(remembered_file.load());

        // Flags go into the baseline too, so that they are not saved.
        let settings = &mut settings_file.baseline;
        let flags = &launch.options;
        settings.volume = flags.volume.unwrap_or(settings.volume);
        settings.full_screen = flags.full_screen.unwrap_or(settings.full_screen);
        settings.borders = flags.borders.unwrap_or(settings.borders);
        settings.watch = flags.watch.unwrap_or(settings.watch);
        settings.replay_after_reload = flags.replay.unwrap_or(settings.replay_after_reload);
        let mut remembered = remembered_file.baseline.clone();
        game.path().into_iter().for_each(|rom| remembered.add_recent_file(rom));
        Self {
            game,
            model: launch.model,
            settings: settings.clone(),
            overlay: Overlay::new(remembered.layout.as_ref()),
            remembered,
            input: Input::default(),
            notices,
            slots: Slots::default(),
            screen: Screen::default(),
            shows_overlay: flags.shows_overlay,
            dialog: None,
            file_dialog: FileDialog::default(),
            is_in_slow_motion: false,
            has_quit: flags.frames == Some(0),
            folder,
            speakers: None,
            frames_left: flags.frames,
            pacer: Pacer::default(),
            next_chores: Instant::now(),
            settings_file,
            remembered_file,
        }
    }

    pub fn title(&self) -> String {
        let state = match self.game.is_paused {
            _ if self.game.hurries_to.is_some() => " (replaying)".into(),
            true => format!(" (paused at {})", self.game.position()),
            false if self.game.console().crash().is_some() => " (crashed)".into(),
            false => String::new(),
        };
        let game = self.game.inspector().game();
        let patch = game.rom.patch_name().map(|name| format!(" + {name}")).unwrap_or_default();
        format!("{}{patch}{state} - Megascope", game.title())
    }

    /// Offers a key that went down. If it is not taken, it is for a text field or a menu.
    pub fn take_key(&mut self, key: KeyCode, held: ModifiersState, egui: &egui::Context) -> bool {
        if self.dialog.as_mut().is_some_and(|open| open.take_key(key, held, &mut self.settings)) {
            return true;
        }
        let is_function_key = (KeyCode::F1..=KeyCode::F12).contains(&key);
        if self.input.typed.contains(&key) {
            return false;
        }
        if egui.text_edit_focused() && !is_function_key {
            self.input.typed.push(key);
            return false;
        }
        if key == KeyCode::Escape && self.input.pointer.let_go() {
            return true;
        }
        if key == KeyCode::Escape && self.dialog.take().is_none() && !egui.any_popup_open() {
            self.settings.full_screen = false;
        }
        if let Some(action) = self.input.press(key, held, &self.settings.controls) {
            // A step takes the buttons that are held at this moment.
            self.poll_game_pads();
            self.perform(action);
        }
        // egui keeps Escape, and its zoom and copy keys.
        key != KeyCode::Escape && !held.intersects(ModifiersState::CONTROL | ModifiersState::SUPER)
    }

    /// Runs what is due, and returns whether the window needs drawing.
    pub fn advance(&mut self, now: Instant, is_minimised: bool) -> bool {
        let has_rebound = self.poll_game_pads();
        let before = self.game.revision();
        if now >= self.next_chores {
            self.next_chores = now + CHORE_PERIOD;
            self.do_chores(now);
        }
        self.game.inspector_for_settings().play.outputs().show_borders(self.settings.borders);
        self.game.inspector_for_settings().breakpoints.on_fault = self.shows_overlay;
        self.has_quit |= self.game.serve() || quitting::is_asked();
        let is_rewinding = self.input.is_held(Action::Rewind);
        // A run of so many frames is a script's, which must not wait for anyone. Nor must a debugger.
        let is_awaited = self.frames_left.is_some() || self.game.serving.is_some();
        let stands_still = self.game.is_paused || is_minimised && !is_awaited;
        if stands_still && !is_rewinding || self.has_quit || self.game.hurries_to.is_some() {
            self.pacer.stop();
            self.speakers.iter_mut().for_each(|speakers| speakers.rest(now));
            self.game.hurry(Instant::now() + LONGEST_REPLAY, &mut self.notices);
        } else {
            self.run_due_frames(now, is_rewinding);
        }
        self.tell_of_dropped_future();
        self.game.revision() != before || self.notices.take_news() || has_rebound
    }

    /// Returns whether a press was taken for a new binding.
    fn poll_game_pads(&mut self) -> bool {
        let presses = self.input.game_pads.poll(&mut self.notices);
        self.dialog.as_mut().is_some_and(|dialog| {
            let mut presses = presses.into_iter();
            presses
                .any(|it| dialog.take_game_pad_press(it, &self.input.game_pads, &mut self.settings))
        })
    }

    fn run_due_frames(&mut self, now: Instant, is_rewinding: bool) {
        let is_fast = self.input.is_held(Action::FastForward);
        let speed = match (is_fast, self.is_in_slow_motion) {
            (true, _) => FAST_FORWARD_SPEED,
            (_, true) => SLOW_MOTION_SPEED,
            _ => 1.0,
        };
        let due = self.pacer.take_due_frames(now, self.game.console().frames_per_second() * speed);
        if due == 0 {
            return;
        }
        let is_silent = is_rewinding || speed < 1.0;
        if let Some(speakers) = self.speakers.as_mut().filter(|_| is_silent) {
            speakers.rest(now);
        }
        if is_rewinding {
            return self.game.rewind(due.into());
        }
        let mut audible = self.speakers.as_mut().filter(|_| !is_silent);
        if let Some(speakers) = &mut audible {
            speakers.prepare(self.game.inspector_for_settings(), now, &mut self.notices);
        }
        let started = Instant::now();
        for left in (0..due).rev() {
            if left == 0 && self.shows_overlay {
                self.overlay.note_values(self.game.inspector());
            }
            let controls = self.input.take_controls(&self.settings, &self.game.inspector().play);
            self.game.play_frame(controls, &mut self.notices);
            self.frames_left = self.frames_left.map(|left| left - 1);
            self.has_quit = self.frames_left == Some(0);
            if self.has_quit || self.game.is_paused || is_fast && started.elapsed() > LONGEST_HURRY
            {
                break;
            }
        }
        if let (Some(speakers), Some(next)) = (audible, self.pacer.next_frame()) {
            speakers.play(self.game.inspector_for_settings(), self.settings.volume, next);
        }
    }

    pub fn next_wake(&self, now: Instant) -> Instant {
        let hurry = self.game.hurries_to.map(|_| now);
        let poll = self.game.serving.as_ref().map(|_| now + SERVER_PERIOD);
        hurry.or(self.pacer.next_frame()).or(poll).unwrap_or(self.next_chores)
    }

    fn do_chores(&mut self, now: Instant) {
        if self.settings.watch && self.game.build_watch.has_changed(now) {
            self.reload();
        }
        self.game.do_chores(now, &mut self.notices);
        self.game.tend_discovery(self.shows_overlay, &mut self.notices);
        if let Some((purpose, path)) = self.file_dialog.poll(&mut self.notices) {
            self.use_file(purpose, path);
        }
        self.notices.report(self.settings_file.save(&self.settings));
    }

    pub fn show(&mut self, ui: &mut egui::Ui) {
        let revision = self.game.revision();
        if let Some(path) = ui.input(|input| input.raw.dropped_files.first()?.path.clone()) {
            self.open(&path);
        }
        self.show_menu(ui);
        self.notices.show_errors(ui);
        if self.shows_overlay {
            self.show_transport(ui);
            let surroundings = Surroundings {
                game: &mut self.game,
                notices: &mut self.notices,
                settings: &self.settings,
                screen: &mut self.screen,
                file_dialog: &mut self.file_dialog,
            };
            self.overlay.show(ui, surroundings);
        } else {
            self.screen.show(ui, self.game.console(), &self.settings);
        }
        self.show_input(ui);
        if let Some(pace) = self.unusual_pace() {
            self.screen.show_pace(ui, pace);
        }
        self.show_dialog(ui);
        self.notices.show_passing(ui, self.screen.space);
        if self.game.revision() != revision {
            ui.ctx().request_repaint();
        }
    }

    fn unusual_pace(&self) -> Option<&'static str> {
        let is_at_start = self.game.frame() <= self.game.inspector().play.frames().start;
        match self.input.is_held(Action::Rewind) {
            true if is_at_start => Some("⏮ Start of history"),
            true => Some("⏪ Rewind"),
            false if self.game.is_paused => None,
            false if self.input.is_held(Action::FastForward) => Some("⏩ Fast forward"),
            false => self.is_in_slow_motion.then_some("Slow motion"),
        }
    }

    /// Stores all that must outlast the window. Doing so again does no harm.
    pub fn finish(&mut self) -> anyhow::Result<()> {
        self.remembered.layout = self.overlay.layout();
        self.notices.report(self.settings_file.save(&self.settings));
        self.notices.report(self.remembered_file.save(&self.remembered));
        self.game.finish_outputs()
    }
}
