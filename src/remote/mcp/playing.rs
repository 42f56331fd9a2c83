//! The tools that move the game: loading, running, going back and breaking.

use super::{Answer, Tool, Workbench};
use crate::console::ports::{Controls, Hand};
use crate::debug::Moment;
use crate::explore::Origin;
use crate::inspector::Inspector;
use crate::inspector::breakpoints::{Breakpoint, BreakpointId, Trigger};
use crate::inspector::why;
use anyhow::{Context, Result, anyhow, bail, ensure};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use std::path::{Path, PathBuf};

/// Ten minutes of play, which take some seconds.
pub(super) const MOST_FRAMES: u64 = 36_000;

pub(super) fn check_frames(frames: u64, most: u64) -> Result<u64> {
    ensure!((1..=most).contains(&frames), "`frames` is {frames}; give it from 1 to {most}");
    Ok(frames)
}

pub(super) fn inspector_of(origin: &Origin, history_bytes: usize) -> Result<Inspector> {
    let mut inspector =
        Inspector::new(origin.game.clone(), origin.start.clone(), Some(history_bytes))?;
    inspector.play.set_outputs(true, false);
    inspector.breakpoints.on_fault = true;
    Ok(inspector)
}

/// The frame and the scene, and within a frame, the calls and the locals.
pub(super) fn position(inspector: &Inspector) -> Answer {
    let answer = Answer::default()
        .with_even_nothing("frame", inspector.play.shown_frame())
        .with("scene", inspector.tables().scene())
        .with("crash", inspector.console().crash().map(|crash| crash.to_string()))
        .with("in_the_past", inspector.play.is_in_past().then_some(true));
    if inspector.play.moment().is_between_frames() {
        return answer;
    }
    let stack = inspector.stack();
    let locals = stack.locals(0).into_iter().map(|it| format!("{} = {}", it.name, it.cell.value));
    answer
        .with("scanline", inspector.console().scanline())
        .with("stack", stack.entries().iter().map(ToString::to_string).collect::<Vec<_>>())
        .with("locals", locals.collect::<Vec<_>>())
}

/// Opens a game at power-on, in place of the present one and its breakpoints. Its symbols, profile and
/// C source are found beside it. Call it again after a rebuild. No battery save is written.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Load {
    /// A ROM, an ELF, a zip or an SGDK project's folder.
    rom: PathBuf,
    /// `us`, `jp` or `eu`. Without it, the ROM's header decides.
    region: Option<String>,
    /// An ELF or a symbol file, if it is not beside the ROM.
    symbols: Option<String>,
    /// A profile, such as `discover` writes.
    profile: Option<String>,
    /// A recording of input, such as `explore` writes. `run` then plays it.
    recording: Option<String>,
    /// A save state to start from.
    state: Option<String>,
    /// What is in port 1: `pad3`, `pad6`, `team-player`, `ea-4way`, `mouse`, `menacer`, `justifier` or `none`.
    port1: Option<String>,
    /// The same for port 2.
    port2: Option<String>,
}

impl Tool for Load {
    const NAME: &str = "load";

    fn call(self, bench: &mut Workbench) -> Result<Answer> {
        // A pipe or a terminal would take the server's own input, or hold it up for ever.
        for path in
            [&self.symbols, &self.profile, &self.recording, &self.state].into_iter().flatten()
        {
            ensure!(Path::new(path).is_file(), "{path}: there is no such file; check the path");
        }
        let options = [
            ("region", self.region),
            ("symbols", self.symbols),
            ("profile", self.profile),
            ("input", self.recording),
            ("load-state", self.state),
            ("port1", self.port1),
            ("port2", self.port2),
        ];
        let options =
            options.into_iter().filter_map(|(flag, it)| Some(format!("--{flag}={}", it?)));
        let origin = (bench.open)(&self.rom, &options.collect::<Vec<_>>())?;
        bench.inspector = inspector_of(&origin, bench.history_bytes)?;
        bench.files = origin.files;
        let game = bench.inspector.game();
        let knows_actors = !game.profile.actors.tables.is_empty();
        Ok(Answer::default()
            .with("file", game.name())
            .with("title", game.title())
            .with("region", bench.inspector.console().model().region.name())
            .with("symbols", game.symbols.path.as_ref().map(|path| path.display().to_string()))
            .with("has_source_lines", game.symbols.game_has_dwarf())
            .with("actors", if knows_actors { "known" } else { "not known; `discover` finds them" })
            .with("frames_of_recording", bench.inspector.play.end_of_playback())
            .with(
                "notes",
                game.patch_notice.iter().cloned().chain(game.warnings()).collect::<Vec<_>>(),
            ))
    }
}

/// Presses buttons and runs frames. It stops early at a breakpoint, at a crash, or when `until` is
/// true, and `stopped` then says why. After `go_back`, or with a loaded recording, a run without `press`
/// repeats that input. One with `press` drops the rest of it, and plays anew from there.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Run {
    /// How many frames to run at most.
    #[schemars(range(min = 1, max = MOST_FRAMES))]
    frames: u64,
    /// Buttons joined by `+`: up, down, left, right, a, b, c, x, y, z, start, mode or none. Other
    /// players follow after a space, as in `right+a p2:start`. They are let go when the run ends.
    press: Option<String>,
    /// Lets go after so many frames. A game sees a second press only after a frame without the button.
    hold: Option<u64>,
    /// A C condition that is tested at each frame's end, such as `lives < 3` or `$scene == "PLAY"`.
    until: Option<String>,
}

fn controls_of(text: &str) -> Result<Controls> {
    let joined = text.split('+').map(str::trim).collect::<Vec<_>>().join("+");
    let mut controls = Controls::default();
    for word in joined.split_whitespace() {
        let hand = Hand::of_player(word);
        let (player, hand) = hand.map_err(|cause| anyhow!("`press`: {cause}, joined by +"))?;
        controls.0[player] = controls.0[player].joined(hand);
    }
    Ok(controls)
}

impl Tool for Run {
    const NAME: &str = "run";

    fn call(self, bench: &mut Workbench) -> Result<Answer> {
        let frames = check_frames(self.frames, MOST_FRAMES)?;
        let inspector = &mut bench.inspector;
        let pressed = self.press.as_deref().map(controls_of).transpose()?;
        let lineup = inspector.console().lineup();
        for (player, hand) in pressed.iter().flat_map(|it| it.0.into_iter().enumerate()) {
            if let Some(cause) = lineup.obstacle_to(player, hand).filter(|_| !hand.is_idle()) {
                bail!("`press`: the game would not see it, as {cause}");
            }
        }
        let compile = |text: &String| {
            inspector.expressions().compile_condition(text).with_context(|| format!("`{text}`"))
        };
        let until = self.until.as_ref().map(compile).transpose()?;

        if pressed.is_some() {
            inspector.travel().take_over_from_recording();
        }
        let mut stopped = None;
        let mut truth = None;
        let mut lag_frames = 0;
        for done in 0..frames {
            let is_held = self.hold.is_none_or(|hold| done < hold);
            inspector.set_controls(pressed.filter(|_| is_held).unwrap_or_default());
            stopped = inspector.run_frame().map(|reason| reason.to_string());
            if inspector.play.moment().is_between_frames() {
                lag_frames += u64::from(inspector.play.timing().lag);
                truth = until.as_ref().map(|it| inspector.expressions().truth_of(it));
            }
            stopped = stopped.or((truth == Some(Ok(true))).then(|| "`until` is true".into()));
            if stopped.is_some() || (bench.is_cancelled)() {
                break;
            }
        }
        inspector.set_controls(Controls::default());
        let unmet = truth.filter(|_| stopped.is_none()).map(|truth| match truth {
            Ok(_) => "it did not become true".into(),
            Err(fault) => format!("it did not become true, and cannot be read now: {fault}"),
        });
        let log: Vec<_> =
            inspector.reports.take_new_notes().iter().map(ToString::to_string).collect();
        Ok(position(inspector)
            .with("stopped", stopped)
            .with("until", unmet)
            .with("lag_frames", Some(lag_frames).filter(|&count| count > 0))
            .with("log", log))
    }
}

/// Goes back in time. Give one of the three arguments. All other tools then show that moment, and
/// `run` goes forward from it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct GoBack {
    /// By so many frames.
    frames: Option<u64>,
    /// To the end of this frame, which may be any that has been played.
    to_frame: Option<u64>,
    /// To just before the instruction that last changed this variable, with the calls and locals there.
    to_change_of: Option<String>,
}

impl Tool for GoBack {
    const NAME: &str = "go_back";

    fn call(self, bench: &mut Workbench) -> Result<Answer> {
        let inspector = &mut bench.inspector;
        let played = inspector.play.frames();
        match (self.frames, self.to_frame, self.to_change_of) {
            (Some(frames), None, None) => {
                let next = inspector.play.shown_frame().map_or(0, |shown| shown + 1);
                let most = next.saturating_sub(played.start);
                ensure!(frames <= most, "only {most} frames lie behind; go back by fewer");
                inspector.travel().seek(Moment::start_of(next - frames));
            }
            (None, Some(frame), None) if played.contains(&frame) => {
                inspector.travel().seek_frame(frame)
            }
            (None, Some(frame), None) => return Err(inspector.play.not_in_history(frame)),
            (None, None, Some(text)) => match inspector.why().ask(&text, true)? {
                why::Answer::Found(found) => inspector.travel().seek_write(&found.write),
                why::Answer::NotFound { name, first_frame } => {
                    bail!("{name} has not changed since frame {first_frame}")
                }
            },
            _ => bail!("give one of `frames`, `to_frame` and `to_change_of`"),
        }
        Ok(position(inspector))
    }
}

/// Adds or removes a breakpoint, at which `run` stops, and lists them all.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Break {
    /// Where to stop: a function, `FILE:LINE`, an address, `write VARIABLE`, `read VARIABLE`,
    /// `scanline N`, `vint`, `hint` or `dma`.
    at: Option<String>,
    /// Stops there only if this C condition is true. It may name the function's locals.
    condition: Option<String>,
    /// The `id` of a breakpoint to remove.
    remove: Option<u32>,
}

impl Tool for Break {
    const NAME: &str = "break";

    fn call(self, bench: &mut Workbench) -> Result<Answer> {
        let inspector = &mut bench.inspector;
        let removed = self.remove.map(BreakpointId);
        if let Some(id) = removed {
            let is_set = inspector.breakpoints.all().iter().any(|set| set.id == id);
            ensure!(is_set, "there is no breakpoint {}; without arguments, this lists them", id.0);
        }
        match (self.at, self.condition) {
            (Some(text), condition) => {
                let trigger = Trigger::parse(&text, &inspector.stack())?;
                let condition = condition.unwrap_or_default();
                let asked = Breakpoint { typed: Some(text), condition, ..Breakpoint::new(trigger) };
                inspector.breakpoints.add(asked, &inspector.play)?;
            }
            (None, Some(_)) => {
                bail!("`condition` needs `at`; for a frame's end, give `run` an `until`")
            }
            (None, None) => {}
        }
        removed.into_iter().for_each(|id| inspector.breakpoints.remove(id));
        let listed = inspector.breakpoints.all().iter().map(|set| {
            let asked = &set.asked;
            json!({"id": set.id.0, "at": asked.name(), "condition": asked.condition, "hits": set.hits})
        });
        Ok(Answer::default().with_even_nothing("breakpoints", listed.collect::<Vec<_>>()))
    }
}
