//! What stays the same throughout a search: the game, the play that leads to its start, and what
//! the user asks.

use super::trail::Trail;
use super::{Origin, Settings};
use crate::debug::Start;
use crate::debug::actions::{Action, Pads, holds_of};
use crate::debug::excerpt::Excerpt;
use crate::debug::recording::Recording;
use crate::debug::trial::Trial;
use crate::engine::Game;
use crate::engine::probes::ProfileProbes;
use crate::inspector::Inspector;
use crate::inspector::checks::checker_of;
use crate::symbols::expression::{Expression, Setting, Wanted};
use anyhow::{Context, Result, anyhow, ensure};

pub(super) type GameTrial = Trial<ProfileProbes>;

pub(super) struct Subject {
    pub origin: Origin,
    pub settings: Settings,
    /// The play that was given, from whose end the search goes on.
    pub prefix: Excerpt,
    recorded_prefix: Recording,
    pub goal: Option<Expression>,
    /// The variables in the goal. A new value of one may be a step towards it.
    pub goal_operands: Vec<Expression>,
    pub nevers: Vec<Expression>,
    pub cells: Vec<Expression>,
    pub maximised: Vec<Expression>,
}

fn compiled<'a>(
    game: &Game,
    option: &str,
    texts: impl IntoIterator<Item = &'a String>,
    wanted: Wanted,
) -> Result<Vec<Expression>> {
    let compile = |text: &String| {
        let compiled =
            game.profile.scope.compile_in(text, Setting { wanted, ..Setting::default() });
        compiled.map_err(|cause| anyhow!("{option} `{text}`: {cause}"))
    };
    texts.into_iter().map(compile).collect()
}

/// Plays the start's presses and recording to their end.
fn played(Origin { game, start, .. }: &Origin, budget: u64) -> Result<Inspector> {
    let mut inspector = Inspector::new(game.clone(), start.clone(), Some(0))?;
    inspector.play.set_outputs(false, false);
    let ends = start.presses.iter().map(|press| press.end());
    let end = ends.chain(start.recording.as_ref().map(|it| it.frames.end)).max().unwrap_or(0);
    let length = end.saturating_sub(inspector.console().frame());
    ensure!(
        length < budget,
        "the play to start from takes {length} frames, which leaves none for the search; raise --frames"
    );
    while inspector.console().frame() < end || !inspector.play.moment().is_between_frames() {
        inspector.finish_frame();
    }
    Ok(inspector)
}

impl Subject {
    pub fn new(origin: Origin, settings: Settings) -> Result<Self> {
        let game = &origin.game;
        let goal = compiled(game, "--goal", &settings.goal, Wanted::Number)?.pop();
        let nevers = compiled(game, "--never", &settings.nevers, Wanted::Number)?;
        let cells = compiled(game, "--cell", &settings.cells, Wanted::Scalar)?;
        let maximised = compiled(game, "--maximise", &settings.maximised, Wanted::Number)?;
        let inspector = played(&origin, settings.frames)?;
        let expressions = inspector.expressions();
        let operands = settings.goal.iter().flat_map(|goal| expressions.operands(goal));
        let goal_operands =
            operands.filter_map(|(text, _)| expressions.compile_condition(&text).ok());
        let subject = Self {
            goal_operands: goal_operands.collect(),
            prefix: inspector.play.excerpt(0).context("the play to start from was not kept")?,
            recorded_prefix: inspector.play.recording(),
            origin,
            settings,
            goal,
            nevers,
            cells,
            maximised,
        };
        subject.settings.resumed.iter().try_for_each(|kept| kept.check_start(&subject))?;
        Ok(subject)
    }

    pub fn game(&self) -> &Game {
        &self.origin.game
    }

    /// It stands at the start of the prefix.
    pub fn new_trial(&self) -> GameTrial {
        let probes = ProfileProbes::new(self.game().profile.clone());
        Trial::new(&self.prefix, probes.code_plan(), probes, |player| {
            checker_of(self.game(), &player.console, player.moment())
        })
    }

    /// The prefix, and then these inputs.
    pub fn recording_with(&self, inputs: &[Pads]) -> Recording {
        let mut recording = self.recorded_prefix.clone();
        let first = self.prefix.frames.end;
        let is_untouched = recording.entries.is_empty() && self.origin.start.state.is_none();
        let is_needless =
            |action: &Action| is_untouched && *action == Action::Hold(Default::default());
        recording.entries.extend(holds_of(first, inputs).skip_while(|it| is_needless(&it.action)));
        recording.frames.end = first + inputs.len() as u64;
        // Without the ROM's checksum it also plays on the build that mends the bug.
        recording.rom.take_if(|_| !self.recorded_prefix.has_edits());
        recording
    }

    /// For playing a recording as `--input` would.
    pub fn start_with(&self, recording: Recording) -> Start {
        let Start { model, state, .. } = &self.origin.start;
        let start = Start::new(recording.model.unwrap_or(*model));
        Start { recording: Some(recording), state: state.clone(), ..start }
    }

    pub fn prefix_length(&self) -> u64 {
        self.prefix.frames.end - self.prefix.frames.start
    }

    pub fn frames_to_replay(&self, trail: &Trail) -> u64 {
        self.prefix_length() + trail.frames()
    }
}
