//! The tools that work on a copy of the play: checking it, discovering its actors, searching for bugs,
//! and keeping it as a test.

use super::folder::make_folder_for;
use super::playing::{MOST_FRAMES, check_frames};
use super::{Answer, Tool, Workbench};
use crate::console::ports::Buttons;
use crate::debug::Start;
use crate::discovery::{self, Abandoned, SelfPlay};
use crate::engine::profile::Profile;
use crate::explore::{self, Exploration, Folder, Origin, Settings};
use crate::files::replace_file;
use crate::inspector::Inspector;
use crate::inspector::checks::Finding;
use crate::inspector::following::Following;
use crate::suite::draft;
use anyhow::{Context, Result, ensure};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use std::ops::ControlFlow;

const USUAL_CHECKED_FRAMES: u64 = 600;
const USUAL_STUDIED_FRAMES: u64 = 2400;
const MOST_STUDIED_FRAMES: u64 = 10_800;
/// Many clients give up on a call after a minute.
const USUAL_SEARCHED_FRAMES: u64 = 100_000;
const MOST_SEARCHED_FRAMES: u64 = 5_000_000;
const CALLS_SHOWN: usize = 4;

fn in_short(finding: &Finding) -> Value {
    let calls: Vec<_> = finding.stack.iter().take(CALLS_SHOWN).map(ToString::to_string).collect();
    json!({
        "rule": finding.rule.name(),
        "severity": finding.severity,
        "message": finding.message,
        "frame": finding.frame,
        "count": finding.count,
        "stack": calls,
    })
}

/// Checks the play so far for what would go wrong on a real console, and for misuse of memory: null
/// pointers, array overruns, unwritten variables, use after free. Each finding has its frame and its
/// calls. The game stays where it is.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Check {
    /// Also checks so many further frames, with nothing pressed. If nothing has been played, it is 600.
    #[schemars(range(min = 1, max = MOST_FRAMES))]
    frames: Option<u64>,
}

impl Tool for Check {
    const NAME: &str = "check";
    const ONLY_LOOKS: bool = true;

    fn call(self, bench: &mut Workbench) -> Result<Answer> {
        let usual = bench.inspector.play.shown_frame().map_or(USUAL_CHECKED_FRAMES, |_| 0);
        let further = self.frames.map_or(Ok(usual), |frames| check_frames(frames, MOST_FRAMES))?;
        let mut copy = bench.inspector.replayed(Following::Rules);
        copy.set_controls(Default::default());
        (0..further).take_while(|_| !(bench.is_cancelled)()).for_each(|_| copy.finish_frame());
        let findings = copy.checks.findings_with_tmss_trial(&copy.play, &[])?;
        Ok(Answer::default()
            .with("checked_to_frame", copy.play.shown_frame())
            .with_even_nothing("findings", findings.iter().map(in_short).collect::<Vec<_>>()))
    }
}

/// Finds the actors, the player, the scene and counters such as the score, in a game without symbols.
/// It writes them to a new profile. If no actors were known, it uses that, so `inspect` and expressions
/// then know their names. They are guesses, each with its certainty. The game stays where it is.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Discover {
    /// How many frames to study. It is 2400 unless given.
    #[schemars(range(min = 1, max = MOST_STUDIED_FRAMES))]
    frames: Option<u64>,
    /// Studies the last frames of your own play. Without this, it plays a copy by itself from the present on.
    #[serde(default)]
    own_play: bool,
    /// The profile's new file. It is `discovered.profile.toml` unless given.
    file: Option<String>,
}

impl Workbench {
    fn copy_that_played_itself(&self, frames: u64) -> Result<Inspector> {
        let play = &self.inspector.play;
        let start = Start { state: Some(play.bare_state()), ..Start::new(play.console().model()) };
        let mut copy = Inspector::new(play.game().clone(), start, Some(0))?;
        copy.play.set_outputs(false, false);
        let mut player = SelfPlay::new(copy.console());
        for _ in (0..frames).take_while(|_| !(self.is_cancelled)()) {
            let buttons = player.buttons(copy.console());
            copy.set_controls([buttons, Buttons::NONE].into());
            copy.finish_frame();
        }
        Ok(copy)
    }
}

impl Tool for Discover {
    const NAME: &str = "discover";

    fn call(self, bench: &mut Workbench) -> Result<Answer> {
        let frames =
            check_frames(self.frames.unwrap_or(USUAL_STUDIED_FRAMES), MOST_STUDIED_FRAMES)?;
        let path =
            bench.folder.chosen_or_free(self.file.as_deref(), "discovered", ".profile.toml")?;
        ensure!(path.extension().is_some_and(|it| it == "toml"), "`file` must end in .toml");
        let play = &bench.inspector.play;
        let excerpt = match self.own_play {
            true => play.excerpt(play.frames().end.saturating_sub(frames)),
            false => bench.copy_that_played_itself(frames)?.play.excerpt(0),
        };
        let excerpt = excerpt.filter(|it| !it.frames.is_empty());
        let excerpt = excerpt.context("nothing has been played; call `run` first")?;
        let mut go_on = || if (bench.is_cancelled)() { Err(Abandoned) } else { Ok(()) };
        let found = discovery::discover(&excerpt, play.profile(), discovery::Progress(&mut go_on))?;
        let findings = found.findings.iter().map(|finding| {
            json!({"name": finding.name, "certainty": finding.certainty, "description": finding.description})
        });
        let answer = Answer::default()
            .with_even_nothing("findings", findings.collect::<Vec<_>>())
            .with("not_found", &found.gaps);
        if found.findings.is_empty() {
            return Ok(answer);
        }
        make_folder_for(&path)?;
        replace_file(&path, found.profile.as_bytes())
            .with_context(|| format!("{}: cannot write this file", path.display()))?;
        if !play.profile().actors.tables.is_empty() {
            let note = "not in use, as actors were known already; to use it, give it to `load`";
            return Ok(answer.with("profile", path).with("note", note));
        }
        let profile = Profile::load(&path, excerpt.rom.bytes(), play.game().symbols.clone())?;
        bench.inspector.use_profile(profile);
        bench.files.profile = Some(path.clone());
        Ok(answer.with("profile", path))
    }
}

/// Plays the game by itself in search of bugs: crashes, hangs, the findings of `check`, and conditions
/// of yours. For each it writes a short recording and a test into a new folder. To study one, `load`
/// the game with that `recording`, and `run` one frame more than its `frame`. The game stays where it is.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Explore {
    /// How many frames to emulate in all. It is 100000 unless given, which takes about half a minute.
    #[schemars(range(min = 1, max = MOST_SEARCHED_FRAMES))]
    frames: Option<u64>,
    /// C conditions that are a bug if they become true, such as `lives > 9`. They count from power-on,
    /// when all RAM is zero, so write `$scene == "PLAY" && lives < 1` and not `lives < 1`.
    #[serde(default)]
    never: Vec<String>,
    /// A C condition. The search stops at play that makes it true.
    goal: Option<String>,
    /// Starts from the present, and not from power-on.
    #[serde(default)]
    from_here: bool,
    /// Another seed gives another search.
    #[serde(default)]
    seed: u64,
    /// The new folder. It is `explored` unless given.
    folder: Option<String>,
}

impl Tool for Explore {
    const NAME: &str = "explore";

    fn call(self, bench: &mut Workbench) -> Result<Answer> {
        let frames =
            check_frames(self.frames.unwrap_or(USUAL_SEARCHED_FRAMES), MOST_SEARCHED_FRAMES)?;
        let path = bench.folder.chosen_or_free(self.folder.as_deref(), "explored", "")?;
        let origin = Origin {
            game: bench.inspector.game().clone(),
            files: bench.files.clone(),
            start: explore::start_in(&bench.inspector.play, self.from_here)?,
            state_path: None,
        };
        let Self { seed, goal, never: nevers, .. } = self;
        let exploration = Exploration::new(
            origin,
            Settings { frames, seed, goal, nevers, ..Settings::default() },
        )?;
        let is_cancelled = &bench.is_cancelled;
        let summary = exploration.run(&Folder::prepare(&path)?, &|_| match is_cancelled() {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        })?;
        let findings = summary.findings.iter().map(|found| {
            let mut shown = in_short(&found.finding);
            shown["recording"] = found.recording.to_string_lossy().into();
            shown["test"] = found.test.to_string_lossy().into();
            shown
        });
        let goal = summary.goal.as_ref().map(|goal| {
            let (recording, frame) = goal.sight.as_ref().map(|it| it.moment.in_recording()).unzip();
            json!({"reached": goal.reached, "recording": recording, "frame": frame})
        });
        Ok(Answer::default()
            .with("frames_searched", summary.search.frames)
            .with("instructions_reached", summary.search.instructions)
            .with_even_nothing("findings", findings.collect::<Vec<_>>())
            .with("goal", goal)
            .with("scenes", &summary.scenes)
            .with("notes", &summary.warnings)
            .with("report", &summary.report))
    }
}

/// Keeps the play up to the present frame as a regression test, which `megascope test FILE` runs. For a
/// bug, expect what ought to be true: the test then fails until the bug is fixed.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct SaveTest {
    /// A name, such as `tests/shield`, for `NAME.test.toml` and the files beside it. It must be new, or one
    /// that you have saved since the server started.
    name: String,
    /// C conditions that must be true at this frame. Without any, the test expects this frame's picture.
    #[serde(default)]
    expect: Vec<String>,
}

impl Tool for SaveTest {
    const NAME: &str = "save_test";

    fn call(self, bench: &mut Workbench) -> Result<Answer> {
        let inspector = &bench.inspector;
        let stem = draft::stem_of(&self.name);
        ensure!(
            !stem.is_empty() && !stem.ends_with(['/', '\\']),
            "`name` needs a file's name at its end"
        );
        let paths = draft::ENDINGS.map(|ending| bench.folder.new_path(&format!("{stem}{ending}")));
        let paths = paths.into_iter().collect::<Result<Vec<_>>>()?;
        let test = &paths[0];
        let mut false_now = Vec::new();
        for text in &self.expect {
            let expressions = inspector.expressions();
            let condition =
                expressions.compile_condition(text).with_context(|| format!("`{text}`"))?;
            false_now.extend((!expressions.holds(&condition)).then_some(text));
        }
        draft::check_play(inspector)?;
        make_folder_for(test)?;
        draft::write_test(inspector, test, &self.expect, self.expect.is_empty())?;
        paths.iter().for_each(|path| bench.folder.note_own_file(path));
        Ok(Answer::default()
            .with("test", test)
            .with("passes_now", false_now.is_empty())
            .with("false_now", false_now))
    }
}
