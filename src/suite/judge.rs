//! Deciding one expectation, frame by frame.

use super::expectation::{Expectation, Kind};
use super::references::References;
use super::script::Script;
use crate::debug::player::Attention;
use crate::debug::tracker::record::NoteKind;
use crate::engine::phases::Phase;
use crate::inspector::Inspector;
use crate::inspector::liveness::{DeadEnd, DeadEndKind, Liveness};
use crate::symbols::expression::Expression;
use std::fmt::Display;
use std::ops::RangeInclusive;

pub(super) struct Failure {
    /// Of the test file.
    pub line: usize,
    pub frame: u64,
    pub message: String,
    /// Its operands explain the failure.
    pub expression: Option<String>,
    pub is_crash: bool,
}

impl Failure {
    pub fn new(line: usize, frame: u64, message: String) -> Self {
        Self { line, frame, message, expression: None, is_crash: false }
    }

    pub fn of_crash(frame: u64, cause: impl Display) -> Self {
        Self { is_crash: true, ..Self::new(1, frame, format!("the game crashed: {cause}")) }
    }
}

/// Why a run cannot go on.
pub(super) enum Interruption {
    /// An expression reads what probes record, so the run must start again with full attention.
    NeedsAttention,
    Invalid(usize, String),
}

/// The inner error says why the expression cannot be read.
pub(super) fn truth_of(
    condition: &Expression,
    inspector: &Inspector,
) -> Result<Result<bool, String>, Interruption> {
    let truth =
        inspector.expressions().truth_if_known(condition).ok_or(Interruption::NeedsAttention)?;
    Ok(truth.map_err(|fault| fault.to_string()))
}

enum Verdict {
    Open,
    Met,
    Missed(String),
}

fn unless(fault: Option<String>) -> Verdict {
    fault.map_or(Verdict::Open, Verdict::Missed)
}

fn flattened(phases: &[Phase]) -> Vec<&Phase> {
    phases.iter().flat_map(|phase| [vec![phase], flattened(&phase.children)]).flatten().collect()
}

pub(super) struct Judge<'a> {
    expectation: &'a Expectation,
    pub frames: RangeInclusive<u64>,
    condition: Option<Expression>,
    /// Its frames count from a step that has not acted yet.
    awaits_step: bool,
    samples: Vec<[i16; 2]>,
    /// The phase of a budget has run, or the expression could be read.
    has_seen_subject: bool,
    pub is_decided: bool,
}

impl<'a> Judge<'a> {
    /// `run` is the frames that the test runs.
    pub fn new(
        expectation: &'a Expectation,
        run: &RangeInclusive<u64>,
        inspector: &Inspector,
    ) -> Result<Self, String> {
        let to = expectation.to.unwrap_or(*run.end());
        let from =
            if expectation.is_instant { to } else { expectation.from.unwrap_or(*run.start()) };
        if let Some(outside) = [to, from].into_iter().find(|frame| !run.contains(frame)) {
            return Err(format!(
                "frame {outside} never comes, as this test runs frames {} to {}; change it, or `frames`",
                run.start(),
                run.end()
            ));
        }
        if from > to {
            return Err(format!("frame {from} comes after frame {to}; swap them"));
        }
        let mut judge = Self {
            expectation,
            frames: from..=to,
            condition: None,
            awaits_step: expectation.after.is_some(),
            samples: Vec::new(),
            has_seen_subject: false,
            is_decided: false,
        };
        match &expectation.kind {
            Kind::Holds(text, _) | Kind::BecomesTrue(text) => {
                judge.condition = Some(
                    inspector
                        .expressions()
                        .compile_condition(text)
                        .map_err(|cause| format!("`{text}`: {cause}"))?,
                );
            }
            Kind::Phases(names) => {
                names.iter().try_for_each(|name| check_phase(name, inspector))?
            }
            Kind::Budget { phase, .. } => check_phase(phase, inspector)?,
            Kind::NoFindings(allowed) => {
                if let Some(name) = allowed
                    .iter()
                    .filter_map(|allowance| allowance.function.as_deref())
                    .find(|name| !inspector.game().has_function(name))
                {
                    return Err(format!(
                        "`allow`: there is no function `{name}`; check its spelling and the symbols"
                    ));
                }
            }
            _ => {}
        }
        Ok(judge)
    }

    pub fn attention_for(kind: &Kind) -> Attention {
        match kind {
            Kind::Phases(_)
            | Kind::Budget { .. }
            | Kind::Lag(_)
            | Kind::MostBusyCycles(_)
            | Kind::Warns(_) => Attention::Everything,
            Kind::Log(_) | Kind::Signal => Attention::Log,
            _ => Attention::Nothing,
        }
    }

    /// An interlaced picture is woven from two frames.
    pub fn needs_picture(&self, frame: u64) -> bool {
        matches!(self.expectation.kind, Kind::Picture { .. })
            && (frame..=frame + 1).contains(self.frames.end())
    }

    /// To be called before each frame.
    pub fn follow(&mut self, script: &Script) {
        if let Some(after) = self.expectation.after.filter(|_| self.awaits_step)
            && let Some(first) = script.frame_of_step(after.step)
        {
            let last = after.frames.map_or(*self.frames.end(), |it| first.saturating_add(it - 1));
            self.frames = first..=last;
            self.awaits_step = false;
        }
    }

    /// After the test's last frame, why it can give no verdict.
    pub fn cut_short(&self) -> Option<Interruption> {
        let cause = "the test ends within this expectation's frames; raise `frames`";
        let is_open = !self.is_decided && !self.awaits_step;
        is_open.then(|| Interruption::Invalid(self.expectation.line, cause.into()))
    }

    /// To be called at each frame's end, with its sound.
    pub fn judge(
        &mut self,
        frame: u64,
        inspector: &Inspector,
        samples: &[[i16; 2]],
        references: &mut References,
    ) -> Result<Option<Failure>, Interruption> {
        if self.is_decided || self.awaits_step || !self.frames.contains(&frame) {
            return Ok(None);
        }
        let is_last = frame == *self.frames.end();
        let verdict = self.verdict(is_last, inspector, samples, references)?;
        self.is_decided = is_last || !matches!(verdict, Verdict::Open);
        let Verdict::Missed(message) = verdict else { return Ok(None) };
        let expression = match &self.expectation.kind {
            Kind::Holds(text, _) | Kind::BecomesTrue(text) => Some(text.clone()),
            _ => None,
        };
        Ok(Some(Failure { expression, ..Failure::new(self.expectation.line, frame, message) }))
    }

    /// An expectation that is still open after its last frame is met.
    fn verdict(
        &mut self,
        is_last: bool,
        inspector: &Inspector,
        samples: &[[i16; 2]],
        references: &mut References,
    ) -> Result<Verdict, Interruption> {
        let invalid = |cause: anyhow::Error| {
            Interruption::Invalid(self.expectation.line, format!("{cause:#}"))
        };
        let awaited = |has_come: bool, missing: String| {
            if has_come { Verdict::Met } else { unless(is_last.then_some(missing)) }
        };
        let truth = self
            .condition
            .as_ref()
            .map(|condition| truth_of(condition, inspector))
            .transpose()?
            .unwrap_or(Ok(false));
        let mut log = inspector
            .play
            .notes()
            .iter()
            .filter(|note| note.kind == NoteKind::Log)
            .map(|note| &*note.text);
        Ok(match &self.expectation.kind {
            Kind::Holds(text, true) => unless(match truth {
                Ok(is_true) => (!is_true).then(|| format!("`{text}` is false")),
                Err(fault) => Some(format!("`{text}` cannot be read: {fault}")),
            }),
            Kind::Holds(text, false) => {
                self.has_seen_subject |= truth.is_ok();
                unless(match truth {
                    Ok(is_true) => {
                        is_true.then(|| format!("`{text}` is true, and never should be"))
                    }
                    Err(fault) => (is_last && !self.has_seen_subject)
                        .then(|| format!("`{text}` could not be read on any frame: {fault}")),
                })
            }
            Kind::BecomesTrue(text) => {
                self.has_seen_subject |= truth.is_ok();
                let missing = match &truth {
                    Err(fault) if !self.has_seen_subject => {
                        format!("`{text}` could not be read on any frame: {fault}")
                    }
                    _ => format!("`{text}` has not become true"),
                };
                awaited(truth == Ok(true), missing)
            }
            Kind::Picture { file, area } => unless(
                references
                    .compare_picture(file, *area, inspector.console().picture())
                    .map_err(invalid)?,
            ),
            Kind::Sound { file, tolerance } => {
                self.samples.extend(samples);
                let compared =
                    is_last.then(|| references.compare_sound(file, *tolerance, &self.samples));
                unless(compared.transpose().map_err(invalid)?.flatten())
            }
            Kind::Log(text) => awaited(
                log.any(|line| line.contains(text)),
                format!("no line of the log has held {text:?}"),
            ),
            Kind::Signal => {
                let failures: Vec<&str> =
                    log.clone().filter(|line| line.starts_with("FAIL")).collect();
                match failures.is_empty() {
                    true => awaited(
                        log.any(|line| line.starts_with("PASS")),
                        "the ROM has logged neither PASS nor FAIL".into(),
                    ),
                    false => {
                        Verdict::Missed(format!("the ROM logged:\n  {}", failures.join("\n  ")))
                    }
                }
            }
            Kind::Phases(expected) => {
                let report = inspector.report();
                let ran: Vec<_> = flattened(&report.phases).into_iter().map(Phase::label).collect();
                let mut rest = ran.iter();
                let missing = expected.iter().find(|name| !rest.any(|ran| ran == *name));
                unless(missing.map(|name| {
                    format!(
                        "the phase `{name}` did not run in its turn; the order was: {}",
                        ran.join(", ")
                    )
                }))
            }
            Kind::Budget { phase, cycles: budget } => {
                let report = inspector.report();
                let cycles = cycles_of(&report.phases, phase);
                self.has_seen_subject |= cycles.is_some();
                let over = cycles.filter(|cycles| cycles > budget).map(|cycles| {
                    format!("`{phase}` took {cycles} cycles, and its budget is {budget}")
                });
                unless(
                    over.or((is_last && !self.has_seen_subject).then(|| {
                        format!("no phase `{phase}` ran; `megascope inspect` lists them")
                    })),
                )
            }
            Kind::Lag(is_expected) => {
                let lags =
                    inspector.reports.summaries().last().is_some_and(|summary| summary.timing.lag);
                if *is_expected {
                    awaited(lags, "no frame has lagged".into())
                } else {
                    unless(lags.then(|| "the frame lags".into()))
                }
            }
            Kind::MostBusyCycles(most) => {
                let busy = inspector.reports.summaries().last().map(|it| it.timing.busy_cycles);
                unless(busy.filter(|busy| busy > most).map(|busy| {
                    format!("the frame was busy for {busy} cycles, and the limit is {most}")
                }))
            }
            Kind::Warns(is_expected) => {
                let note = inspector.play.notes().iter().find(|note| note.kind != NoteKind::Log);
                match is_expected {
                    true => awaited(note.is_some(), "there has been no warning".into()),
                    false => unless(note.map(|note| format!("the game warned: {}", note.text))),
                }
            }
            Kind::Hangs(is_expected) => unless(match (hang_of(inspector), is_expected) {
                (Some(hang), false) => Some(hang.described(inspector.symbols())),
                (None, true) => Some("the game has not hung".into()),
                _ => None,
            }),
            Kind::Answers(is_expected) => {
                let console = inspector.console();
                let answers = Liveness::new(console).way_on(&console.state()).is_some();
                let fault = if answers { "still answers the pad" } else { "answers no button" };
                unless((answers != *is_expected).then(|| format!("the game {fault}")))
            }
            Kind::NoFindings(allowed) if is_last => {
                let findings = inspector
                    .checks
                    .findings_with_tmss_trial(&inspector.play, allowed)
                    .map_err(invalid)?;
                let faults: Vec<String> = findings
                    .iter()
                    .filter(|finding| finding.is_fault())
                    .map(ToString::to_string)
                    .collect();
                unless(
                    (!faults.is_empty()).then(|| format!("`check` found:\n{}", faults.join("\n"))),
                )
            }
            Kind::NoFindings(_) => Verdict::Open,
        })
    }
}

fn hang_of(inspector: &Inspector) -> Option<DeadEnd> {
    let mut liveness = Liveness::new(inspector.console());
    if liveness.way_on(&inspector.console().state()).is_some() {
        return None;
    }
    let play = inspector.play.excerpt(0).expect("a test that asks for hangs keeps history");
    Some(liveness.diagnose(&play, inspector.profile())).filter(|it| it.kind == DeadEndKind::Hang)
}

/// Code without a symbol has phases too, as has the main loop's own, but their names are no
/// identifiers.
fn check_phase(name: &str, inspector: &Inspector) -> Result<(), String> {
    let is_identifier = !name.starts_with(|first: char| first.is_ascii_digit())
        && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
    match !is_identifier
        || inspector.game().has_function(name)
        || inspector.profile().may_call_a_phase(name)
    {
        true => Ok(()),
        false => Err(format!(
            "there is no function or phase `{name}`; `megascope inspect` lists the phases"
        )),
    }
}

/// Over all of a frame's calls of a phase, without counting a recursive one twice.
fn cycles_of(phases: &[Phase], name: &str) -> Option<u32> {
    let each = phases.iter().filter_map(|phase| {
        if phase.label() == name { Some(phase.cycles) } else { cycles_of(&phase.children, name) }
    });
    each.reduce(|sum, cycles| sum + cycles)
}
