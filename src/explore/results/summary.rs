//! All that a search has to tell, as JSON and as text.

use super::lag::LagFigures;
use crate::explore::archive::FrontId;
use crate::explore::leads::Peak;
use crate::explore::learning::Place;
use crate::explore::search::Search;
use crate::explore::subject::Subject;
use crate::inspector::checks::Finding;
use serde::{Serialize, Serializer};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// JSON cannot hold a path that is not Unicode, and the results must not be lost for that.
fn lossy<S: Serializer>(path: &Path, out: S) -> Result<S::Ok, S::Error> {
    out.collect_str(&path.display())
}

fn lossy_if_any<S: Serializer>(path: &Option<PathBuf>, out: S) -> Result<S::Ok, S::Error> {
    path.as_ref().map(|path| path.display().to_string()).serialize(out)
}

/// The last frame of a recording.
#[derive(Clone, Serialize)]
pub(crate) struct Moment {
    pub frame: u64,
    #[serde(serialize_with = "lossy")]
    pub recording: PathBuf,
    /// It opens that frame in the window.
    pub command: String,
}

/// A moment with its picture.
#[derive(Clone, Serialize)]
pub(crate) struct Sight {
    #[serde(flatten)]
    pub moment: Moment,
    #[serde(serialize_with = "lossy")]
    pub picture: PathBuf,
    #[serde(skip)]
    pub(super) png: Vec<u8>,
}

#[derive(Clone, Serialize)]
pub(crate) struct Found {
    #[serde(flatten)]
    pub finding: Finding,
    #[serde(serialize_with = "lossy")]
    pub recording: PathBuf,
    #[serde(serialize_with = "lossy")]
    pub test: PathBuf,
    #[serde(serialize_with = "lossy")]
    pub picture: PathBuf,
    pub command: String,
    /// How much of the budget had been spent.
    pub found_after: u64,
    #[serde(skip)]
    pub(super) png: Vec<u8>,
    #[serde(skip)]
    pub(super) place: Option<Place>,
}

#[derive(Clone, Serialize)]
pub(crate) struct GoalReport {
    pub expression: String,
    pub reached: bool,
    #[serde(flatten)]
    pub sight: Option<Sight>,
    #[serde(serialize_with = "lossy_if_any")]
    pub test: Option<PathBuf>,
}

#[derive(Clone, Serialize)]
pub(crate) struct LagReport {
    #[serde(flatten)]
    pub figures: LagFigures,
    #[serde(flatten)]
    pub moment: Moment,
}

#[derive(Clone, Serialize)]
pub(crate) struct PeakReport {
    pub name: Arc<str>,
    pub value: f64,
    pub limit: Option<f64>,
    pub unit: Arc<str>,
    #[serde(flatten)]
    pub moment: Moment,
}

#[derive(Clone, Serialize)]
pub(crate) struct TestReport {
    #[serde(serialize_with = "lossy")]
    pub test: PathBuf,
    pub frames: u64,
    /// Those that no test before it reaches.
    pub new_instructions: usize,
}

#[derive(Clone, Serialize)]
pub(crate) struct Effort {
    /// All that were emulated.
    pub frames: u64,
    /// Beyond those, to bring back a kept archive.
    pub replayed_frames: u64,
    pub instructions: usize,
    pub places: usize,
    pub found_player: bool,
    /// The most that the archive took.
    pub archive_bytes: usize,
    /// By the user, before the budget was spent.
    pub stopped: bool,
}

#[derive(Clone, Serialize)]
pub(crate) struct Summary {
    pub findings: Vec<Found>,
    pub goal: Option<GoalReport>,
    /// The worst.
    pub lag: Option<LagReport>,
    pub other_lag: Vec<LagReport>,
    pub peaks: Vec<PeakReport>,
    /// The screens that nothing leads on from, and that look meant.
    pub endings: Vec<Sight>,
    pub notes: Vec<Finding>,
    pub scenes: Vec<Arc<str>>,
    pub tests: Vec<TestReport>,
    pub search: Effort,
    /// What may make the results mislead.
    pub warnings: Vec<String>,
    #[serde(serialize_with = "lossy")]
    pub report: PathBuf,
    #[serde(serialize_with = "lossy")]
    pub archive: PathBuf,
}

impl Moment {
    pub fn in_recording(&self) -> (&Path, u64) {
        (&self.recording, self.frame)
    }
}

impl Effort {
    pub(super) fn of(search: &Search) -> Self {
        let progress = search.progress();
        Self {
            frames: progress.frames,
            replayed_frames: search.replayed_frames,
            instructions: progress.instructions,
            places: progress.places,
            found_player: search
                .known
                .archive
                .cells_of(FrontId::Nearest)
                .any(|(it, _)| it.is_players),
            archive_bytes: search.most_bytes,
            stopped: search.was_stopped,
        }
    }
}

impl PeakReport {
    pub(super) fn new(name: &Arc<str>, peak: &Peak, moment: Moment) -> Self {
        Self {
            name: name.clone(),
            value: peak.value,
            limit: peak.limit,
            unit: peak.unit.clone(),
            moment,
        }
    }
}

impl Summary {
    pub(super) fn new(subject: &Subject, search: Effort) -> Self {
        let unreached = |expression: &String| GoalReport {
            expression: expression.clone(),
            reached: false,
            sight: None,
            test: None,
        };
        Self {
            findings: Vec::new(),
            goal: subject.settings.goal.as_ref().map(unreached),
            lag: None,
            other_lag: Vec::new(),
            peaks: Vec::new(),
            endings: Vec::new(),
            notes: Vec::new(),
            scenes: Vec::new(),
            tests: Vec::new(),
            search,
            warnings: Vec::new(),
            report: PathBuf::new(),
            archive: PathBuf::new(),
        }
    }

    pub fn lags(&self) -> impl Iterator<Item = &LagReport> {
        self.lag.iter().chain(&self.other_lag)
    }

    /// It found no bug, and reached its goal if it had one.
    pub fn is_clean(&self) -> bool {
        self.findings.is_empty() && self.goal.as_ref().is_none_or(|goal| goal.reached)
    }

    /// One sentence on the whole search.
    pub fn headline(&self) -> String {
        let Effort { frames, instructions, places, .. } = self.search;
        let (findings, tests) = (self.findings.len(), self.tests.len());
        format!(
            "findings: {findings}, passing tests: {tests}, instructions reached: {instructions}, places: {places}, in {frames} frames"
        )
    }
}

impl fmt::Display for GoalReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.sight {
            Some(sight) => {
                write!(out, "goal: `{}` is true on frame {}", self.expression, sight.moment.frame)
            }
            None => write!(out, "goal: no play was found that makes `{}` true", self.expression),
        }
    }
}

impl fmt::Display for LagReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let LagFigures { frames, busy_cycles, in_play, phases, .. } = &self.figures;
        let when = if *in_play { "in play" } else { "while loading" };
        let plural = if *frames == 1 { "" } else { "s" };
        write!(
            out,
            "lag: {frames} frame{plural} {when}, at frame {}: {busy_cycles} cycles",
            self.moment.frame
        )?;
        if phases.is_empty() { Ok(()) } else { write!(out, ", mostly in {}", phases.join(" > ")) }
    }
}

impl fmt::Display for PeakReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "peak of {}: {:.0}", self.name, self.value)?;
        self.limit.iter().try_for_each(|limit| write!(out, " of {limit:.0}"))?;
        write!(out, " {}, on frame {}", self.unit, self.moment.frame)
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Found { finding, test, command, .. } in &self.findings {
            writeln!(out, "{finding}\n  its test: {}\n  to see it: {command}", test.display())?;
        }
        if let Some(goal) = &self.goal {
            writeln!(out, "{goal}")?;
            goal.sight
                .iter()
                .try_for_each(|it| writeln!(out, "  to see it: {}", it.moment.command))?;
        }
        self.lags()
            .try_for_each(|lag| writeln!(out, "{lag}\n  to see it: {}", lag.moment.command))?;
        self.peaks.iter().try_for_each(|peak| writeln!(out, "{peak}"))?;
        for Sight { moment, picture, .. } in &self.endings {
            writeln!(
                out,
                "ending: nothing leads on from frame {}, which looks meant: {}",
                moment.frame,
                picture.display()
            )?;
        }
        writeln!(out, "report: {}", self.report.display())
    }
}
