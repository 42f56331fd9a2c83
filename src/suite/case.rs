//! Running one test on each of its consoles.

use super::coverage::Counter;
use super::expectation::Kind;
use super::explanation::{explain, path_of_edited_play};
use super::judge::{Failure, Interruption, Judge};
use super::plan::{Plan, Variant};
use super::references::References;
use super::script::Script;
use super::{CaseResult, Settings, Shared, Status};
use crate::console::Model;
use crate::console::cartridge::CheatCode;
use crate::debug::Start;
use crate::debug::player::{Attention, Outcome};
use crate::debug::recording::{Builds, Recording};
use crate::debug::save_state::SaveState;
use crate::engine::Game;
use crate::inspector::Inspector;
use crate::quitting;
use crate::symbols::OtherBuild;
use anyhow::{Result, bail, ensure};
use std::time::Instant;

/// An error makes the whole file invalid, and leaves in `warnings` those that had come by then.
pub(super) fn run_all(
    plan: &Plan,
    shared: &Shared,
    warnings: &mut Vec<String>,
) -> Result<Vec<CaseResult>, String> {
    let in_file = |cause: anyhow::Error| format!("{}: {cause:#}", plan.path.display());
    let on_line = |(line, cause)| format!("{}:{line}: {cause}", plan.path.display());
    stop_if_asked().map_err(in_file)?;
    let bare = bare_game(plan, shared.settings);
    let is_bare = bare.is_some();
    let game = bare.map_or_else(|| Game::open(&plan.game), Ok).map_err(in_file)?;
    check_symbols(plan, &game).map_err(in_file)?;
    warnings.extend(game.warnings());
    let (written, line) = &plan.cheats;
    let cheats = written.iter().map(|text| CheatCode::parse_for(text, &game.rom));
    let cheats = cheats.collect::<Result<Vec<_>, _>>().map_err(|it| on_line((*line, it)))?.concat();
    let mut results = Vec::new();
    for &variant in &plan.variants {
        let started = Instant::now();
        let start = start_of(plan, &game, variant).map_err(in_file)?;
        let case = Case { plan, game: &game, start: Start { cheats: cheats.clone(), ..start } };
        let label = if plan.variants.len() > 1 { label_of(variant) } else { String::new() };
        let mut references = References {
            test: &plan.path,
            model: case.start.model,
            label: &label,
            bless: shared.settings.bless,
            claims: &shared.claims,
            tidied: Vec::new(),
            blessed: Vec::new(),
            pictures: Vec::new(),
        };
        let Findings { failures, presses, edited_play, counter } =
            case.run(&mut references, shared.settings, warnings).map_err(on_line)?;
        for unknown in game.take_unknown_names() {
            match unknown.is_certain {
                true => return Err(on_line((plan.line_quoting(&unknown.name), unknown.message))),
                false => warnings.push(unknown.message),
            }
        }
        // What is so for every console is said for the first.
        let is_new = |warning: &String| {
            !results.iter().any(|earlier: &CaseResult| earlier.warnings.contains(warning))
        };
        warnings.extend(case.warnings_about_input(&presses).into_iter().filter(is_new));
        if let (Some(counter), Ok(mut coverage)) = (counter, shared.coverage.lock()) {
            coverage.add(&counter, &game);
        }
        let edited_play = edited_play.map(|play| (path_of_edited_play(plan, &label), play));
        let status = if failures.is_empty() {
            edited_play.iter().for_each(|(path, _)| _ = std::fs::remove_file(path));
            Status::Passed
        } else {
            // An explanation names what it can.
            let known = is_bare.then(|| Game::open(&plan.game)).transpose().map_err(in_file)?;
            let case =
                Case { plan, game: known.as_ref().unwrap_or(&game), start: case.start.clone() };
            Status::Failed(explain(&case, &presses, edited_play, failures).map_err(in_file)?)
        };
        let name =
            if label.is_empty() { plan.name.clone() } else { format!("{} [{label}]", plan.name) };
        let References { blessed, pictures, .. } = references;
        results.push(CaseResult {
            warnings: std::mem::take(warnings),
            duration: started.elapsed(),
            blessed,
            pictures,
            ..CaseResult::new(&plan.path, name, status)
        });
    }
    Ok(results)
}

/// `None` unless that is enough for the test, and there is nothing to say of the game's files.
fn bare_game(plan: &Plan, settings: Settings) -> Option<Game> {
    let is_enough = plan.names_nothing() && !settings.coverage;
    is_enough.then(|| Game::open_bare(&plan.game))?.ok().filter(|game| game.warnings().is_empty())
}

fn stop_if_asked() -> Result<()> {
    ensure!(!quitting::is_asked(), "the run was stopped before this test had ended");
    Ok(())
}

/// With another build's symbols, a name reads some other place, and no verdict on it means anything.
fn check_symbols(plan: &Plan, game: &Game) -> Result<()> {
    match (&game.symbols.other_build, &game.symbols.path) {
        (Some(evidence @ OtherBuild::Certain(_)), Some(path)) if plan.needs_symbols() => {
            bail!("{}: {evidence}", path.display())
        }
        _ => Ok(()),
    }
}

fn label_of(variant: Variant) -> String {
    let parts = [
        variant.region.map(|region| region.name().into()),
        variant.pad.map(|pad| format!("pad{}", pad.button_count())),
        variant.ram_seed.map(|seed| format!("seed{seed}")),
    ];
    parts.into_iter().flatten().collect::<Vec<String>>().join("-")
}

fn start_of(plan: &Plan, game: &Game, variant: Variant) -> Result<Start> {
    let state =
        plan.load_state.as_deref().map(|path| SaveState::read(path, &game.rom)).transpose()?;
    let recording = plan
        .input
        .as_deref()
        .map(|path| Recording::read(path, &game.rom, Builds::Any))
        .transpose()?;
    let stored = state
        .as_ref()
        .map(SaveState::model)
        .or(recording.as_ref().and_then(|recording| recording.model));
    let model = variant.applied_to(stored.unwrap_or(Model::for_rom(&game.rom)));
    let model = model.with_devices(plan.ports).map_err(anyhow::Error::msg)?;
    ensure!(
        state.is_none() || stored == Some(model),
        "a save state brings its own console; remove region, pad, port1, port2, ram_seed, tmss and tolerant"
    );
    let first = state.as_ref().map_or(0, SaveState::frame);
    ensure!(
        recording.as_ref().is_none_or(|recording| recording.frames.start <= first),
        "the recording starts from a save state; name it in `load_state`"
    );
    let presses = plan.presses.iter().map(|(_, press)| *press).collect();
    Start { presses, recording, state, ..Start::new(model) }.with_copy_of_save(plan.sram.as_deref())
}

pub(super) struct Case<'a> {
    pub plan: &'a Plan,
    pub game: &'a Game,
    pub start: Start,
}

struct Findings {
    failures: Vec<Failure>,
    /// What the steps pressed.
    presses: Vec<String>,
    /// The whole play, if a step has set a variable, which presses cannot tell.
    edited_play: Option<Recording>,
    /// The instructions that ran.
    counter: Option<Counter>,
}

impl Case<'_> {
    /// `pressed` is what the steps did.
    fn warnings_about_input(&self, pressed: &[String]) -> Vec<String> {
        let Start { model, presses, recording, state, .. } = &self.start;
        let first = state.as_ref().map_or(0, SaveState::frame);
        let run = first..first.saturating_add(self.plan.frames);
        let of_steps = pressed.iter().filter_map(|press| press.parse().ok());
        let missed = presses
            .iter()
            .copied()
            .chain(of_steps)
            .filter_map(|it| it.warning_for(&run, model.lineup(&self.game.rom)));
        let of_recording = self.plan.input.as_ref().and_then(|path| {
            Some(format!(
                "{}: {}",
                path.display(),
                recording.as_ref()?.warning_for(*model, &self.game.rom)?
            ))
        });
        missed.chain(of_recording).collect()
    }

    /// The game is followed no more closely than its expectations need.
    fn run(
        &self,
        references: &mut References,
        settings: Settings,
        warnings: &mut Vec<String>,
    ) -> Result<Findings, (usize, String)> {
        let needed: Vec<_> = self
            .plan
            .expectations
            .iter()
            .map(|expectation| Judge::attention_for(&expectation.kind))
            .collect();
        let mut attention = [Attention::Everything, Attention::Log]
            .into_iter()
            .find(|level| needed.contains(level))
            .unwrap_or(Attention::Nothing);
        loop {
            match self.run_with(attention, references, settings, warnings) {
                Ok(findings) => return Ok(findings),
                Err(Interruption::Invalid(line, cause)) => return Err((line, cause)),
                Err(Interruption::NeedsAttention) => attention = Attention::Everything,
            }
            references.pictures.clear();
        }
    }

    fn run_with(
        &self,
        attention: Attention,
        references: &mut References,
        settings: Settings,
        warnings: &mut Vec<String>,
    ) -> Result<Findings, Interruption> {
        let plan = self.plan;
        let mut inspector =
            Inspector::with_attention(self.game.clone(), self.start.clone(), attention)
                .map_err(|cause| Interruption::Invalid(1, format!("{cause:#}")))?;
        let first = inspector.play.moment().frame;
        let frames = first..=first.saturating_add(plan.frames - 1);
        let judges = plan.expectations.iter().map(|expectation| {
            Judge::new(expectation, &frames, &inspector)
                .map_err(|cause| Interruption::Invalid(expectation.line, cause))
        });
        let mut judges = judges.collect::<Result<Vec<_>, _>>()?;
        let mut script = Script::new(&plan.steps, &inspector)
            .map_err(|(line, cause)| Interruption::Invalid(line, cause))?;
        let kinds = || plan.expectations.iter().map(|expectation| &expectation.kind);
        if kinds().any(|kind| matches!(kind, Kind::NoFindings(_))) {
            inspector.checks.start(&inspector.play);
        }
        if kinds().any(|kind| matches!(kind, Kind::Hangs(_))) {
            inspector.play.keep_start();
        }
        // Sound is mixed from the start, so that a span's samples do not depend on the other spans.
        let needs_sound = kinds().any(|kind| matches!(kind, Kind::Sound { .. }));
        if !needs_sound {
            inspector.play.outputs().mixer().abandon();
        }
        let mut counter = settings.coverage.then(Counter::default);
        let mut failures = Vec::new();
        let mut samples = Vec::new();
        for frame in frames.clone() {
            stop_if_asked().map_err(|cause| Interruption::Invalid(1, cause.to_string()))?;
            match script.advance(&mut inspector)? {
                Ok(controls) => inspector.set_controls(controls),
                Err(failure) => {
                    failures.push(failure);
                    break;
                }
            }
            judges.iter_mut().for_each(|judge| judge.follow(&script));
            inspector
                .play
                .set_outputs(judges.iter().any(|judge| judge.needs_picture(frame)), needs_sound);
            while inspector.run(None, counter.as_mut().map(|counter| counter as _))
                != Outcome::FrameEnded
            {}
            warnings.extend(inspector.play.take_messages());
            samples.clear();
            inspector.play.outputs().mixer().take_samples(&mut samples);
            // Only the call stack tells whether a fault's handler has returned.
            if inspector.console().faults_seen() > 0
                && !plan.may_crash
                && attention != Attention::Everything
            {
                return Err(Interruption::NeedsAttention);
            }
            let crash = inspector.console().crash().filter(|_| !plan.may_crash);
            if let Some(crash) = crash {
                failures.push(Failure::of_crash(frame, crash));
                break;
            }
            let fault = inspector.stack().unfinished_fault().filter(|_| !plan.may_crash);
            references.bless = settings.bless && fault.is_none();
            for judge in &mut judges {
                failures.extend(judge.judge(frame, &inspector, &samples, references)?);
            }
            let is_last = frame == *frames.end();
            if is_last {
                failures.extend(script.unfinished(frame, &inspector)?);
                let has_run_well = failures.is_empty() && fault.is_none();
                if let Some(cause) = judges.iter().find_map(Judge::cut_short)
                    && has_run_well
                {
                    return Err(cause);
                }
            }
            if is_last || script.is_finished() && judges.iter().all(|judge| judge.is_decided) {
                failures.extend(fault.map(|fault| Failure::of_crash(frame, fault)));
                break;
            }
        }
        let edited_play = script.has_edited.then(|| inspector.play.recording());
        Ok(Findings { failures, presses: script.presses(), edited_play, counter })
    }
}
