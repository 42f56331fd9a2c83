//! Replacing the running game with another, or with its own next build.

use super::RunningGame;
use crate::console::Model;
use crate::console::cartridge::Rom;
use crate::debug::Start;
use crate::debug::recording::Recording;
use crate::desktop::file_watch::FileWatch;
use crate::desktop::notices::Notices;
use crate::engine::code::{Breakpoint, Trigger};
use crate::engine::{Game, GameFiles, Inspector};
use crate::symbols::expression::Scalars;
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

/// Breaks that this build has no names for.
#[derive(Default)]
pub(super) struct Dormant {
    conditions: Vec<String>,
    breakpoints: Vec<Breakpoint>,
}

/// Many headers overstate the size, so this goes by one that was right for the last build.
fn is_cut_short(new: &Rom, old: &Rom) -> bool {
    let (new, old) = (new.header(), old.header());
    new.last_address == old.last_address
        && (new.size..old.size).contains(&(old.last_address as usize))
}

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
        let source = Source { files, battery: None, battery_copy: None, ..self.source };
        let game = Game::open(&source.files)?;
        self.replace(game, source, model, None, notices).map(drop)
    }

    /// Starts the game's newest build, with the same breaks, and perhaps the same inputs so far.
    pub fn reload(
        &mut self,
        model: &ChooseModel,
        replay: bool,
        notices: &mut Notices,
    ) -> anyhow::Result<()> {
        let game = Game::open(&self.source.files).inspect_err(|_| {
            // The cause may lie in the profile, so a change of that is worth another try too.
            self.build_watch = FileWatch::new(self.inspector.game().files());
        })?;
        anyhow::ensure!(
            !is_cut_short(&game.rom, self.console().rom()),
            "{}: this build is cut short; the last one plays on until it is whole",
            game.name()
        );
        let shown = self.returns_to.or(self.hurries_to).unwrap_or(self.frame());
        let unfinished = self.replayed.clone().filter(|_| self.hurries_to.is_some());
        let so_far = || Recording { rom: None, ..self.inspector.recording() };
        let mut recording = unfinished.unwrap_or_else(so_far);
        recording.entries.retain(|entry| !entry.action.is_edit());
        recording.frames.end = recording.frames.end.max(shown + 1);
        let (is_whole, last) = (recording.frames.start == 0, recording.frames.end - 1);
        let recording = Some(recording).filter(|_| replay && is_whole);
        let mut old = self.replace(game, self.source.clone(), model, recording, notices)?;
        self.take_breaks_of(&mut old, notices);
        if replay && is_whole {
            (self.hurries_to, self.returns_to, self.is_paused) =
                (Some(last), Some(shown), old.is_paused);
        } else if replay {
            notices.warn("this play began at a save state, so its inputs cannot be replayed");
        }
        Ok(())
    }

    /// Those that name something which this build lacks are kept for the next.
    fn take_breaks_of(&mut self, old: &mut Self, notices: &mut Notices) {
        self.inspector.breaks.on_lag = old.inspector.breaks.on_lag;
        self.inspector.breaks.on_scene_change = old.inspector.breaks.on_scene_change;
        if let Some(rules) = old.inspector.pausing_rules() {
            self.inspector.start_checking();
            self.inspector.pausing_rules().into_iter().for_each(|new| new.append(rules));
        }
        let conditions = old.inspector.break_conditions().map(str::to_owned);
        for condition in conditions.chain(old.dormant.conditions.drain(..)) {
            if let Err(error) = self.inspector.add_break(&condition) {
                notices.warn(format!("the break on {condition} waits for another build: {error}"));
                self.dormant.conditions.push(condition);
            }
        }
        let is_same_build = old.console().rom().crc() == self.console().rom().crc();
        let set = old.inspector.breakpoints().iter().map(|set| (set.asked.clone(), is_same_build));
        for (asked, is_same_build) in
            set.chain(old.dormant.breakpoints.drain(..).map(|it| (it, false)))
        {
            // An address means something else in another build.
            let has_address =
                matches!(asked.trigger, Trigger::Watch(_) | Trigger::Address(_) | Trigger::Trap(_));
            let name = asked.name();
            let trigger = match &asked.typed {
                _ if is_same_build || !has_address => Ok(asked.trigger.clone()),
                Some(text) => self.inspector.parse_trigger(text),
                None => {
                    notices.warn(format!(
                        "the breakpoint on {name} is gone: its address was of the old build"
                    ));
                    continue;
                }
            };
            let add =
                |trigger| self.inspector.add_breakpoint(Breakpoint { trigger, ..asked.clone() });
            if let Err(error) = trigger.and_then(add) {
                notices.warn(format!("the breakpoint on {name} waits for another build: {error}"));
                self.dormant.breakpoints.push(asked);
            }
        }
    }

    fn replace(
        &mut self,
        game: Game,
        source: Source,
        model: &ChooseModel,
        recording: Option<Recording>,
        notices: &mut Notices,
    ) -> anyhow::Result<Self> {
        anyhow::ensure!(
            self.serving.is_none(),
            "the debugger holds this build's symbols; end its session, and start another"
        );
        self.inspector.flush_battery()?;
        let battery = source.battery.clone().or(game.default_battery_path());
        let battery = battery.filter(|_| source.battery_copy.is_none());
        let warnings = game.warnings();
        let start = Start { battery, recording: recording.clone(), ..Start::new(model(&game)) }
            .with_copy_of_save(source.battery_copy.as_deref())?;
        let inspector = Inspector::new(game, start, Some(source.history_bytes))?;
        warnings.iter().for_each(|warning| notices.warn(warning));
        let part = self.recorded_part();
        let mut new = Self {
            recorder: self.recorder.take(),
            write_last: self.write_last.take(),
            revision: self.revision + 1,
            history: self.history + 1,
            loads: self.loads + 1,
            replayed: recording,
            ..Self::new(inspector, source)
        };
        new.record_on_from(part, notices);
        Ok(std::mem::replace(self, new))
    }
}
