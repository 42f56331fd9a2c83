//! Replacing the running game with another, or with its own next build.

use super::RunningGame;
use crate::console::Model;
use crate::debug::Start;
use crate::debug::recording::Recording;
use crate::desktop::notices::Notices;
use crate::engine::code::{Breakpoint, Trigger};
use crate::engine::{Game, GameFiles, Inspector};
use std::path::{Path, PathBuf};

/// Where a game comes from, for opening it again.
#[derive(Clone)]
pub(crate) struct Source {
    pub files: GameFiles,
    /// In place of the file beside the ROM.
    pub battery: Option<PathBuf>,
    /// A save to start from. With it, none is written.
    pub battery_copy: Option<PathBuf>,
    pub history_bytes: usize,
}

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
        let files = GameFiles { rom: Some(rom.into()), ..GameFiles::default() };
        let source = Source { files, battery: None, battery_copy: None, ..self.source };
        self.replace(source, model, None, notices).map(drop)
    }

    /// Starts the game's newest build, with the same breaks, and perhaps the same inputs so far.
    pub fn reload(
        &mut self,
        model: &ChooseModel,
        replay: bool,
        notices: &mut Notices,
    ) -> anyhow::Result<()> {
        let frame = self.hurries_to.unwrap_or(self.frame());
        let unfinished = self.replayed.clone().filter(|_| self.hurries_to.is_some());
        let so_far = || Recording { rom: None, ..self.inspector.recording() };
        let mut recording = unfinished.unwrap_or_else(so_far);
        recording.entries.retain(|entry| !entry.action.is_edit());
        recording.entries.retain(|entry| entry.moment.frame <= frame);
        recording.frames.end = frame + 1;
        let is_whole = recording.frames.start == 0;
        let mut old = self.replace(
            self.source.clone(),
            model,
            Some(recording).filter(|_| replay && is_whole),
            notices,
        )?;
        self.inspector.breaks.on_lag = old.inspector.breaks.on_lag;
        self.inspector.breaks.on_scene_change = old.inspector.breaks.on_scene_change;
        if let Some(rules) = old.inspector.pausing_rules() {
            self.inspector.start_checking();
            self.inspector.pausing_rules().into_iter().for_each(|new| new.append(rules));
        }
        for condition in old.inspector.break_conditions() {
            if let Err(error) = self.inspector.add_break(condition) {
                notices.warn(format!("the break on {condition} is gone: {error}"));
            }
        }
        for set in old.inspector.breakpoints() {
            // An address means something else in another build.
            let is_by_name =
                matches!(set.asked.trigger, Trigger::Line { .. } | Trigger::Function(_));
            let has_address =
                matches!(set.asked.trigger, Trigger::Watch(_)) || !set.addresses.is_empty();
            let is_same_build = old.console().rom().crc() == self.console().rom().crc();
            let kept = match &set.asked.typed {
                _ if is_same_build || is_by_name || !has_address => Ok(set.asked.trigger.clone()),
                Some(text) => self.inspector.parse_trigger(text),
                None => Err(anyhow::anyhow!("its address was of the old build")),
            };
            let kept = kept.and_then(|trigger| {
                self.inspector.add_breakpoint(Breakpoint { trigger, ..set.asked.clone() })
            });
            if let Err(error) = kept {
                notices.warn(format!("the breakpoint on {} is gone: {error}", set.asked.trigger));
            }
        }
        if replay && is_whole {
            (self.hurries_to, self.is_paused) = (Some(frame), old.is_paused);
        } else if replay {
            notices.warn("this play began at a save state, so its inputs cannot be replayed");
        }
        Ok(())
    }

    fn replace(
        &mut self,
        source: Source,
        model: &ChooseModel,
        recording: Option<Recording>,
        notices: &mut Notices,
    ) -> anyhow::Result<Self> {
        anyhow::ensure!(
            self.serving.is_none(),
            "the debugger holds this build's symbols; end its session, and start another"
        );
        let game = Game::open(&source.files)?;
        self.inspector.flush_battery()?;
        let battery = source.battery.clone().or(game.default_battery_path());
        let battery = battery.filter(|_| source.battery_copy.is_none());
        let warnings = game.warnings().to_vec();
        let start = Start { battery, recording: recording.clone(), ..Start::new(model(&game)) }
            .with_copy_of_save(source.battery_copy.as_deref())?;
        let inspector = Inspector::new(game, start, Some(source.history_bytes))?;
        warnings.iter().for_each(|warning| notices.warn(warning));
        let new = Self {
            revision: self.revision + 1,
            history: self.history + 1,
            replayed: recording,
            ..Self::new(inspector, source)
        };
        Ok(std::mem::replace(self, new))
    }
}
