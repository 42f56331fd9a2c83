//! Putting failures into words: the operands' values, who wrote them, and how to go and look.

use super::SUFFIX;
use super::case::Case;
use super::judge::Failure;
use super::plan::Plan;
use crate::console::Model;
use crate::console::cartridge::CheatCode;
use crate::debug::press::Press;
use crate::debug::recording::Recording;
use crate::debug::{DEFAULT_HISTORY_BYTES, Start};
use crate::inspector::{Break, Inspector};
use crate::terminal;
use anyhow::Result;
use std::fmt::Write;
use std::path::PathBuf;

/// A game that has gone wild can fault on every instruction.
const MOST_FAULTS_FOLLOWED: u32 = 100;

/// Where a failed test leaves its play, if that has edits. `label` tells its consoles apart.
pub(super) fn path_of_edited_play(plan: &Plan, label: &str) -> PathBuf {
    let name = plan.path.file_name().unwrap_or_default().to_string_lossy();
    let parts = [name.trim_end_matches(SUFFIX), label, "actual.txt"];
    let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
    plan.path.with_file_name(parts.join("."))
}

/// Tests run without history, so a failed one is run again with it. `pressed` is what its steps did.
pub(super) fn explain(
    case: &Case,
    pressed: &[String],
    edited_play: Option<(PathBuf, Recording)>,
    mut failures: Vec<Failure>,
) -> Result<Vec<String>> {
    let mut start = case.start.clone();
    start.presses.extend(pressed.iter().filter_map(|press| press.parse::<Press>().ok()));
    let mut input = case.plan.input.clone();
    if let Some((path, play)) = edited_play {
        play.write(&path)?;
        (input, start.recording) = (Some(path), Some(play));
    }
    let mut inspector = run_again(case, &start)?;
    failures.sort_by_key(|failure| failure.frame);
    let mut texts = Vec::new();
    for Failure { line, frame, message, expression, is_crash } in failures {
        let mut text = format!("{}:{line}: frame {frame}: {message}", case.plan.path.display());
        if let Some(expression) = expression {
            while inspector.play.moment().frame <= frame {
                inspector.finish_frame();
            }
            for (operand, cell) in inspector.expressions().operands(&expression) {
                write!(text, "\n  {operand} = {}", cell.value)?;
                let found = cell.place.map(|place| inspector.why().last_write(&place));
                if let Some(Ok(Some(write))) = found {
                    let writer =
                        write.stack.first().map_or(write.pc.to_string(), ToString::to_string);
                    write!(text, ", last written on frame {} by {writer}", write.frame)?;
                }
            }
        }
        if is_crash {
            text += &last_fault(case, &start, frame)?;
        }
        write!(text, "\n  to see it: {}", command_line(case, pressed, &input, frame))?;
        texts.push(text);
    }
    Ok(texts)
}

fn run_again(case: &Case, start: &Start) -> Result<Inspector> {
    let mut inspector =
        Inspector::new(case.game.clone(), start.clone(), Some(DEFAULT_HISTORY_BYTES))?;
    inspector.play.set_outputs(false, false);
    Ok(inspector)
}

/// Where the game last faulted, outside any fault's handler, by the end of a frame.
fn last_fault(case: &Case, start: &Start, frame: u64) -> Result<String> {
    let mut inspector = run_again(case, start)?;
    inspector.breakpoints.on_fault = true;
    let mut text = String::new();
    let mut stops_left = MOST_FAULTS_FOLLOWED;
    while inspector.play.moment().frame <= frame
        && inspector.console().crash().is_none()
        && stops_left > 0
    {
        let Some(Break::Fault(cause, _)) = inspector.run_frame() else { continue };
        stops_left -= 1;
        if inspector.stack().unfinished_fault().is_none() {
            text = format!("\n  on frame {}: {cause}", inspector.play.moment().frame);
            inspector
                .stack()
                .entries()
                .iter()
                .try_for_each(|entry| write!(text, "\n    in {entry}"))?;
        }
    }
    Ok(text)
}

fn command_line(case: &Case, pressed: &[String], input: &Option<PathBuf>, frame: u64) -> String {
    let plan = case.plan;
    let Model { region, pad, tmss, tolerant, ram_seed, .. } = case.start.model;
    let shown = |path: &Option<PathBuf>| path.as_ref().map(|path| path.display().to_string());
    let recorded = case.start.recording.as_ref().and_then(|recording| recording.model);
    let usual = recorded.unwrap_or(Model::for_rom(&case.game.rom));
    let devices = case.start.model.devices();
    let has_other_devices = Model { pad, ..usual }.devices() != devices;
    let device = |port: usize| has_other_devices.then(|| devices[port].name().into());
    let valued = [
        ("--symbols", shown(&plan.game.symbols)),
        ("--profile", shown(&plan.game.profile)),
        ("--source", shown(&plan.game.source)),
        ("--input", shown(input)),
        ("--load-state", shown(&plan.load_state)),
        ("--sram-copy", shown(&plan.sram)),
        ("--region", (region != usual.region).then(|| region.name().into())),
        ("--pad", (pad != usual.pad).then(|| pad.button_count().to_string())),
        ("--port1", device(0)),
        ("--port2", device(1)),
        ("--ram-seed", ram_seed.map(|seed| seed.to_string())),
        ("--cheat", Some(CheatCode::joined(&case.start.cheats)).filter(|it| !it.is_empty())),
        ("--pause-at", Some(frame.to_string())),
    ];
    let presses = plan
        .presses
        .iter()
        .map(|(text, _)| text)
        .chain(pressed)
        .map(|press| ("--press", Some(press.clone())));
    let mut words = vec![
        "megascope".into(),
        "run".into(),
        shown(&plan.game.rom).unwrap_or_default(),
        "--debug".into(),
    ];
    words.extend(case.game.cartridge_options());
    // The window would else add the cheats that the user has saved.
    let has_saved_cheats = case.game.saved_cheats().is_ok_and(|codes| !codes.is_empty());
    words.extend(
        presses.chain(valued).filter_map(|(flag, value)| Some([flag.into(), value?])).flatten(),
    );
    words.extend(
        [(tmss, "--tmss"), (tolerant, "--tolerant"), (has_saved_cheats, "--no-cheats")]
            .into_iter()
            .filter(|flag| flag.0)
            .map(|flag| flag.1.into()),
    );
    terminal::command_of(&words)
}
