//! Replacing the running game with another, or with its own next build.

use super::RunningGame;
use crate::console::Model;
use crate::debug::recording::{Builds, Recording};
use crate::desktop::file_watch::FileWatch;
use crate::desktop::notices::Notices;
use crate::engine::{Game, GameFiles};
use crate::files::PatchChoice;
use crate::inspector::Inspector;
use crate::inspector::reload::{GameSource, Replay};
use crate::symbols::expression::Scalars;
use std::path::Path;

/// Chooses the console for a game, by the command line's options.
pub(crate) type ChooseModel = Box<dyn Fn(&Game) -> Model>;

impl RunningGame {
    /// If this fails, the running game is unharmed.
    pub fn open(
        &mut self,
        rom: &Path,
        model: &ChooseModel,
        notices: &mut Notices,
    ) -> anyhow::Result<()> {
        let files =
            GameFiles { rom: Some(rom.into()), scalars: Scalars::Typed, ..GameFiles::default() };
        let source = GameSource { files, battery: None, battery_copy: None, ..self.source };
        self.start(source, model, notices)
    }

    /// Starts the same ROM afresh, with another patch or none. That is another game, so it does not
    /// write the battery save that was named for this one.
    pub fn change_patch(
        &mut self,
        patch: PatchChoice,
        model: &ChooseModel,
        notices: &mut Notices,
    ) -> anyhow::Result<()> {
        let files = GameFiles { patch, ..self.source.files.clone() };
        self.start(GameSource { files, battery: None, ..self.source.clone() }, model, notices)
    }

    fn start(
        &mut self,
        source: GameSource,
        model: &ChooseModel,
        notices: &mut Notices,
    ) -> anyhow::Result<()> {
        let game = Game::open(&source.files)?;
        self.refuse_while_serving()?;
        let model = model(&game);
        let cheats = game.saved_cheats().map_err(|error| notices.warn(error)).unwrap_or_default();
        let mut inspector = source.start_after(&mut self.inspector.play, game, model, None)?;
        inspector.edit().switch_cheats(&cheats, true);
        if let Some(name) = inspector.game().rom.patch_name() {
            notices.say(format_args!("Applied the patch {name}"));
        }
        self.replace(inspector, source, None, notices);
        Ok(())
    }

    /// Starts the game's newest build, with the same breaks, and perhaps the same inputs so far.
    pub fn reload(
        &mut self,
        model: &ChooseModel,
        replays_inputs: bool,
        notices: &mut Notices,
    ) -> anyhow::Result<()> {
        let game = Game::open(&self.source.files).inspect_err(|_| {
            // The cause may lie in the profile, so a change of that is worth another try too.
            self.build_watch = FileWatch::new(self.inspector.game().files());
        })?;
        self.refuse_while_serving()?;
        let shown = self.returns_to.or(self.hurries_to).unwrap_or(self.frame());
        let replay = if replays_inputs { self.inputs_so_far(shown) } else { None };
        let mut model = self.model_for_next(&game, model);
        if replay.is_some() {
            model.timing = self.console().model().timing;
        }
        let (inspector, warnings) = self.successor(game, model, replay.as_ref())?;
        let was_paused = self.is_paused;
        let explorations = std::mem::take(&mut self.explorations);
        self.replace(inspector, self.source.clone(), replay, notices);
        self.explorations = explorations;
        warnings.iter().for_each(|warning| notices.warn(warning));
        if let Some(replay) = &self.replayed {
            self.hurries_to = Some(replay.last_frame());
            self.returns_to = Some(shown);
            self.is_paused = was_paused;
        } else if replays_inputs {
            notices.warn("this play began at a save state, so its inputs cannot be replayed");
        }
        Ok(())
    }

    /// Plays a recording from power-on in place of the present play, and pauses at one of its frames.
    pub fn show_recording(
        &mut self,
        path: &Path,
        frame: u64,
        notices: &mut Notices,
    ) -> anyhow::Result<()> {
        let recording = Recording::read(path, &self.inspector.game().rom, Builds::Any)?;
        let model = recording.model.unwrap_or(self.console().model());
        self.restart(model, Some(Replay { recording }), notices)?;
        (self.hurries_to, self.is_paused) = (Some(frame), true);
        Ok(())
    }

    /// Starts the same build at power-on, in a way that can be undone.
    pub fn restart(
        &mut self,
        model: Model,
        replay: Option<Replay>,
        notices: &mut Notices,
    ) -> anyhow::Result<()> {
        self.refuse_while_serving()?;
        let game = self.inspector.game().clone();
        self.remember_play();
        let (inspector, _) = self.successor(game, model, replay.as_ref())?;
        let kept = (std::mem::take(&mut self.explorations), std::mem::take(&mut self.undoable));
        self.replace(inspector, self.source.clone(), None, notices);
        (self.explorations, self.undoable) = kept;
        Ok(())
    }

    /// It has this play's cheats, unless it replays, and so switches each at its time. With its warnings.
    fn successor(
        &mut self,
        game: Game,
        model: Model,
        replay: Option<&Replay>,
    ) -> anyhow::Result<(Inspector, Vec<String>)> {
        let (mut inspector, warnings) =
            self.source.reload(&mut self.inspector, game, model, replay)?;
        if replay.is_none() {
            inspector.edit().switch_cheats(self.console().alterations().cheats(), true);
        }
        Ok((inspector, warnings))
    }

    /// For the next build: the running console, if the user or a file chose it over the usual one.
    fn model_for_next(&self, next: &Game, usual: &ChooseModel) -> Model {
        let running = self.console().model().with_latest_timing();
        if running == usual(self.inspector.game()) { usual(next) } else { running }
    }

    /// If the last build's inputs are still being replayed, they go on to the next.
    fn inputs_so_far(&self, shown_frame: u64) -> Option<Replay> {
        match self.replayed.clone().filter(|_| self.hurries_to.is_some()) {
            Some(unfinished) => unfinished.through(shown_frame),
            None => Replay::of(&self.inspector.play, shown_frame),
        }
    }

    fn refuse_while_serving(&self) -> anyhow::Result<()> {
        anyhow::ensure!(
            self.serving.is_none(),
            "the debugger holds this build's symbols; end its session, and start another"
        );
        Ok(())
    }

    fn replace(
        &mut self,
        inspector: Inspector,
        source: GameSource,
        replayed: Option<Replay>,
        notices: &mut Notices,
    ) {
        inspector.game().warnings().iter().for_each(|warning| notices.warn(warning));
        if self.console().alterations().edited_bytes() > 0 {
            notices.warn("the edits of the cartridge were dropped; to keep such edits, export them as a patch and apply that");
        }
        self.end_clip();
        let part = self.recorded_part();
        *self = Self {
            recorder: self.recorder.take(),
            write_last: self.write_last.take(),
            clips: std::mem::take(&mut self.clips),
            revision: self.revision + 1,
            history: self.history + 1,
            loads: self.loads + 1,
            replayed,
            ..Self::new(inspector, source)
        };
        self.record_on_from(part, notices);
    }
}
