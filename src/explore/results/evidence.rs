//! Proves a bug by replaying its recording from the start, as the user will, and describes it.

use super::rules::rule_of;
use super::shrinking::{Shrinker, Target};
use crate::console::{Console, Model};
use crate::debug::Start;

use crate::console::observer::{Flow, Step};
use crate::debug::actions::Pads;
use crate::debug::check::Rule;
use crate::debug::player::{Outcome, Watcher};
use crate::debug::recording::Recording;
use crate::debug::tracker::Events;
use crate::debug::tracker::calls::Call;
use crate::debug::tracker::record::Note;
use crate::explore::crew::Worker;
use crate::explore::leads::{Lead, Lock, Symptom};
use crate::explore::learning::Place;
use crate::explore::outing::Knowledge;
use crate::explore::subject::{GameTrial, Subject};
use crate::files::Image;
use crate::inspector::Inspector;
use crate::inspector::checks::{Finding, TMSS_TRIAL_FRAMES};
use crate::inspector::liveness::{DeadEnd, DeadEndKind};
use anyhow::Result;

/// An interlaced picture is woven from two frames.
pub(super) const FRAMES_OF_A_PICTURE: usize = 2;
/// A recording goes on for so long after the pad is lost, so that the user sees that.
const FRAMES_OF_A_DEAD_END: u64 = 60;

pub(super) enum Proved {
    Bug(Box<Finding>, Expectation),
    Goal,
    Ending,
    /// The replay from the start did not show it. This is its headline.
    Nothing(String),
}

/// What the failing test expects.
pub(super) enum Expectation {
    /// With the other rules that the recording breaks.
    NoFindings(Vec<Rule>),
    NoWarning,
    Never(usize),
    NoHang,
    Answers,
}

pub(super) struct Evidence {
    pub of: Proved,
    pub recording: Recording,
    pub picture: Image,
    pub place: Option<Place>,
    pub found_after: u64,
}

pub(super) struct Case<'a> {
    pub symptom: &'a Symptom,
    pub lead: &'a Lead,
    pub frames_for_shrinking: u64,
}

/// Runs the trial on with nothing pressed.
pub(super) fn picture_from(trial: &mut GameTrial) -> Image {
    trial.draw_pictures(true);
    (0..FRAMES_OF_A_PICTURE).for_each(|_| trial.run_frame(Pads::default()));
    trial.draw_pictures(false);
    Image::without_borders(trial.console().picture())
}

/// Plays a recording under the checker up to the start of its last frame, which will be drawn.
pub(super) fn before_last_frame(
    recording: &Recording,
    worker: &mut Worker,
    subject: &Subject,
) -> Result<Inspector> {
    let mut inspector =
        Inspector::new(subject.game().clone(), subject.start_with(recording.clone()), None)?;
    inspector.play.outputs().mixer().abandon();
    inspector.checks.start(&inspector.play);
    worker.other_frames += recording.frames.end.saturating_sub(inspector.console().frame());
    loop {
        let left = recording.frames.end.saturating_sub(inspector.console().frame());
        inspector.play.set_outputs(left <= FRAMES_OF_A_PICTURE as u64, false);
        if left <= 1 {
            return Ok(inspector);
        }
        inspector.finish_frame();
    }
}

struct EveryStep;

impl Watcher for EveryStep {
    fn stepped(&mut self, _: Step, _: Events, _: &Console, _: &[Call]) -> Flow {
        Flow::Stop
    }
}

/// Runs to the frame's end, and returns the warning or stop with the calls that were open at it.
fn finish_at_note(inspector: &mut Inspector, symptom: &Symptom, rule: Rule) -> Option<Finding> {
    let mut found = None;
    loop {
        let outcome = inspector.run(None, Some(&mut EveryStep));
        let is_it = |note: &&Note| Symptom::of_note(note).as_ref() == Some(symptom);
        if let Some(note) = inspector.play.notes().iter().find(is_it).filter(|_| found.is_none()) {
            found = Some(Finding::at_present(rule, &note.text, &inspector.play));
        }
        if outcome == Outcome::FrameEnded {
            return found;
        }
    }
}

/// The rules other than `own` that the play has broken.
fn other_rules(findings: &[Finding], own: Rule) -> Vec<Rule> {
    let is_broken =
        |rule: &Rule| *rule != own && findings.iter().any(|it| it.is_fault() && it.rule == *rule);
    Rule::ALL.iter().copied().filter(is_broken).collect()
}

/// A game that breaks the lock of later consoles shows it only on one of those.
pub(super) fn of_tmss_trial(worker: &mut Worker, subject: &Subject) -> Result<Option<Evidence>> {
    let at_power_on =
        Inspector::new(subject.game().clone(), Start::new(subject.origin.start.model), None)?;
    worker.other_frames += TMSS_TRIAL_FRAMES;
    let mut found = at_power_on
        .checks
        .findings_with_tmss_trial(&at_power_on.play, &subject.settings.allowed)?;
    let Some(finding) = found.pop().filter(|_| subject.origin.start.state.is_none()) else {
        return Ok(None);
    };
    let model = Model { tmss: true, tolerant: false, ..subject.origin.start.model };
    let patch = subject.game().rom.patch_name().map(Into::into);
    let recording = Recording {
        patch,
        model: Some(model),
        frames: 0..finding.frame + 1,
        ..Recording::default()
    };
    let mut inspector = before_last_frame(&recording, worker, subject)?;
    inspector.finish_frame();
    let others = other_rules(&inspector.checks.findings(&inspector.play, &[]), Rule::TMSS);
    let picture = Image::without_borders(inspector.console().picture());
    let of = Proved::Bug(finding.into(), Expectation::NoFindings(others));
    Ok(Some(Evidence { of, recording, picture, place: None, found_after: 0 }))
}

impl Case<'_> {
    pub fn prove(
        &self,
        worker: &mut Worker,
        subject: &Subject,
        known: &Knowledge,
        is_hurried: &(dyn Fn() -> bool + Sync),
    ) -> Result<Option<Evidence>> {
        let situation = &self.lead.situation;
        let found = situation.trail.inputs();
        let lock = if let Symptom::DeadEnd(number) = self.symptom {
            Some(&known.leads.dead_ends[*number])
        } else {
            None
        };
        let evidence = |of, recording, picture| {
            let place = Some(situation.place(&known.senses));
            Ok(Some(Evidence { of, recording, picture, place, found_after: self.lead.found_after }))
        };
        if known.leads.is_ending(self.symptom) {
            worker.trial.unpack(&situation.packed);
            return evidence(
                Proved::Ending,
                subject.recording_with(&found),
                picture_from(&mut worker.trial),
            );
        }
        let target = lock.map_or(Target::Symptom(self.symptom), Target::Lock);
        let plays =
            lock.map_or_else(|| vec![found.clone()], |lock| plays_into(lock, &found, subject));
        let shrunk =
            Shrinker::new(worker, subject, known, target, self.frames_for_shrinking, is_hurried)
                .shrink(&plays);
        let mut last = None;
        for inputs in shrunk.into_iter().chain([found.clone()]) {
            let mut recording = subject.recording_with(&inputs);
            self.lead.frame_in_prefix.into_iter().for_each(|frame| recording.end_with(frame));
            let mut inspector = before_last_frame(&recording, worker, subject)?;
            let proved = match lock {
                Some(lock) => lock_in(
                    &mut inspector,
                    lock,
                    Some(&*inputs).filter(|it| *it != found),
                    worker,
                    subject,
                ),
                None => self.symptom_in(&mut inspector, subject),
            };
            let picture = Image::without_borders(inspector.console().picture());
            match proved {
                Some(of) => return evidence(of, recording, picture),
                None => last = Some((recording, picture)),
            }
        }
        let (recording, picture) = last.expect("the play as it was found is always tried");
        evidence(Proved::Nothing(self.lead.headline.clone()), recording, picture)
    }

    /// It runs the recording's last frame.
    fn symptom_in(&self, inspector: &mut Inspector, subject: &Subject) -> Option<Proved> {
        if let Symptom::Note { is_stop, .. } = self.symptom {
            let rule = if *is_stop { Rule::PROFILE_STOP } else { Rule::PROFILE_WARNING };
            return Some(Proved::Bug(
                finish_at_note(inspector, self.symptom, rule)?.into(),
                Expectation::NoWarning,
            ));
        }
        inspector.finish_frame();
        match *self.symptom {
            Symptom::Breach(rule, pc) => {
                let findings = inspector.checks.findings(&inspector.play, &[]);
                let finding = findings.iter().find(|it| (it.rule.name(), it.pc) == (rule, pc))?;
                Some(Proved::Bug(
                    finding.clone().into(),
                    Expectation::NoFindings(other_rules(&findings, finding.rule)),
                ))
            }
            Symptom::Never(number) if inspector.expressions().holds(&subject.nevers[number]) => {
                let finding =
                    Finding::at_present(Rule::NEVER, &self.lead.headline, &inspector.play);
                Some(Proved::Bug(finding.into(), Expectation::Never(number)))
            }
            Symptom::Goal => {
                inspector.expressions().holds(subject.goal.as_ref()?).then_some(Proved::Goal)
            }
            _ => None,
        }
    }
}

/// The shortest first: with nothing pressed once the pad is lost, cut soon after that, and whole.
fn plays_into(lock: &Lock, found: &[Pads], subject: &Subject) -> Vec<Vec<Pads>> {
    let lost = (lock.dead_end.frame.saturating_sub(subject.prefix.frames.end) as usize + 4)
        .min(found.len());
    let cut = |from: usize| {
        let mut play = found[..from.min(found.len())].to_vec();
        play.resize(lost + FRAMES_OF_A_DEAD_END as usize, Pads::default());
        play
    };
    vec![cut(lost), cut(usize::MAX), found.to_vec()]
}

/// It runs the recording's last frame.
fn lock_in(
    inspector: &mut Inspector,
    lock: &Lock,
    shrunk: Option<&[Pads]>,
    worker: &mut Worker,
    subject: &Subject,
) -> Option<Proved> {
    inspector.finish_frame();
    let dead_end = match shrunk {
        // The play as it was found has been replayed from the start for its diagnosis.
        None => lock.dead_end.clone(),
        Some(_) if worker.liveness.way_on(&inspector.console().state()).is_some() => return None,
        Some(inputs) => {
            worker.liveness.diagnose(&subject.prefix.continued(inputs), inspector.profile())
        }
    };
    let DeadEnd { kind, pc, calls, .. } = &dead_end;
    let rule = rule_of(*kind).filter(|_| *kind == lock.dead_end.kind)?;

    let finding =
        Finding::blaming(rule, &dead_end.cause(inspector.symbols()), (*pc, calls), &inspector.play);
    Some(Proved::Bug(
        finding.into(),
        if *kind == DeadEndKind::Hang { Expectation::NoHang } else { Expectation::Answers },
    ))
}
