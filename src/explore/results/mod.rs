//! What a search leaves: each bug shrunk and proved, the tests that pass, and the report.

mod budget;
mod cover;
mod evidence;
mod folder;
mod html;
mod lag;
mod map;
mod rules;
mod shrinking;
mod summary;
mod writing;

pub(super) use budget::{can_replay, frames_to_reserve};
pub(crate) use folder::Folder;
pub(super) use rules::rule_of;
pub(crate) use summary::Summary;

use super::kept::KeptArchive;
use super::search::Search;
use super::{Onlooker, Progress};
use crate::debug::check::Rule;
use anyhow::Result;
use evidence::Case;
use summary::{Effort, PeakReport};
use writing::Writer;

pub(super) fn conclude(mut search: Search, folder: &Folder, onlooker: Onlooker) -> Result<Summary> {
    let subject = search.subject;
    let progress = Progress { is_finishing: true, ..search.progress() };
    // Whoever stops a search wants its results soon, so they are only cut at the bug.
    let was_stopped = search.was_stopped;
    let is_hurried = || was_stopped || onlooker(&progress).is_break();
    let allowances = budget::allowances_for_shrinking(&search);
    let known = &search.known;
    let cases = known.leads.all().zip(allowances).map(|((symptom, lead), frames)| Case {
        symptom,
        lead,
        frames_for_shrinking: frames,
    });
    let mut proved = search
        .crew
        .run(cases.collect(), |worker, case| case.prove(worker, subject, known, &is_hurried));
    proved.push(evidence::of_tmss_trial(&mut search.crew.workers[0], subject));
    let lags =
        search.crew.run(lag::worst(&known.leads), |worker, lag| lag::explain(lag, worker, subject));
    let covers = cover::tests_of(&mut search);
    let areas = map::areas_of(&mut search);

    let writer = Writer::new(subject, folder)?;
    let mut summary = Summary::new(subject, Effort::of(&search));
    for evidence in proved {
        evidence?
            .into_iter()
            .try_for_each(|evidence| writer.add_evidence(evidence, &mut summary))?;
    }
    summary.findings.sort_by_key(|found| found.finding.severity);
    let mut lags =
        lags.into_iter().map(|lag| writer.lag(lag?)).collect::<Result<Vec<_>>>()?.into_iter();
    (summary.lag, summary.other_lag) = (lags.next(), lags.collect());
    for (name, peak) in &search.known.leads.peaks {
        let shown = writer.moment("peaks", name, &subject.recording_with(&peak.trail.inputs()))?;
        summary.peaks.push(PeakReport::new(name, peak, shown));
    }
    summary.peaks.sort_by(|one, other| one.name.cmp(&other.name));
    summary.notes = search.known.leads.notes.values().cloned().collect();
    summary.scenes = cover::scenes_of(&search);
    let tmss = summary.findings.iter().any(|found| found.finding.rule == Rule::TMSS);
    let tests = (1..).zip(covers).map(|(number, cover)| writer.passing_test(number, cover, tmss));
    summary.tests = tests.collect::<Result<_>>()?;
    summary.archive = folder
        .replace(super::kept::FILE_NAME, &serde_json::to_vec_pretty(&KeptArchive::of(&search))?)?;
    let page = html::Page {
        summary: &summary,
        areas: &areas,
        game: subject.game(),
        code: &search.known.code,
    };
    summary.report = folder.replace(html::FILE_NAME, page.to_string().as_bytes())?;
    Ok(summary)
}
