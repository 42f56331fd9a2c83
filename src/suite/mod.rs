//! The regression runner: finds `*.test.toml` files, runs them on all cores, and reports.

mod case;
mod coverage;
pub(crate) mod draft;
mod explanation;
mod format;
mod html;
mod judge;
mod junit;
mod markup;
mod plan;
mod references;
mod steps;

pub(crate) use coverage::Coverage;
pub(crate) use html::write_report;
pub(crate) use junit::junit;

use anyhow::{Context, Result, ensure};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, mpsc};
use std::time::{Duration, Instant};

pub(crate) const SUFFIX: &str = ".test.toml";

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Settings {
    pub bless: bool,
    pub coverage: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    Passed,
    /// One text for each expectation that was not met.
    Failed(Vec<String>),
    /// The test could not be run, for this reason.
    Invalid(String),
}

/// One test on one console.
#[derive(Clone, Debug)]
pub(crate) struct CaseResult {
    pub file: PathBuf,
    pub name: String,
    pub status: Status,
    pub duration: Duration,
    /// What may make the verdict mislead, one line each.
    pub warnings: Vec<String>,
    /// The references that `--bless` wrote, each with "new" or "changed".
    pub blessed: Vec<(&'static str, PathBuf)>,
    /// What the report shows, each with a caption.
    pub pictures: Vec<(&'static str, PathBuf)>,
}

impl CaseResult {
    fn new(file: &Path, name: String, status: Status) -> Self {
        Self {
            file: file.into(),
            name,
            status,
            duration: Duration::ZERO,
            warnings: Vec::new(),
            blessed: Vec::new(),
            pictures: Vec::new(),
        }
    }
}

/// A test file, or why it is not valid.
pub(crate) struct Test {
    path: PathBuf,
    plan: Result<plan::Plan, String>,
}

impl Test {
    pub fn name(&self) -> String {
        self.plan
            .as_ref()
            .map_or_else(|_| self.path.display().to_string(), |plan| plan.name.clone())
    }

    /// The files that it names.
    pub fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        let named = self.plan.iter().flat_map(|plan| {
            [
                &plan.game.rom,
                &plan.game.symbols,
                &plan.game.profile,
                &plan.input,
                &plan.load_state,
                &plan.sram,
            ]
        });
        named.flatten()
    }

    pub fn matches(&self, filter: &str) -> bool {
        self.name().contains(filter) || self.path.to_string_lossy().contains(filter)
    }

    fn run(&self, settings: Settings, coverage: &Mutex<Coverage>) -> Vec<CaseResult> {
        let run_cases =
            || case::run_all(self.plan.as_ref().map_err(String::clone)?, settings, coverage);
        let started = Instant::now();
        let broken = |_| {
            Err(format!(
                "{}: the emulator itself failed on this test; please report it",
                self.path.display()
            ))
        };
        catch_unwind(AssertUnwindSafe(run_cases)).unwrap_or_else(broken).unwrap_or_else(|cause| {
            vec![CaseResult {
                duration: started.elapsed(),
                ..CaseResult::new(&self.path, self.name(), Status::Invalid(cause))
            }]
        })
    }
}

/// Every test under the paths, in order of path. Hidden folders are left out.
pub(crate) fn find(paths: &[PathBuf]) -> Result<Vec<Test>> {
    let mut found = Vec::new();
    for root in paths {
        ensure!(
            root.exists(),
            "{}: there is no such file or folder; name a *{SUFFIX} file, or a folder of them",
            root.display()
        );
        let is_visible = |entry: &walkdir::DirEntry| {
            entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.')
        };
        for entry in
            walkdir::WalkDir::new(root).follow_links(true).into_iter().filter_entry(is_visible)
        {
            // A link that leads nowhere, or back to a folder above, holds no test.
            if entry.as_ref().is_err_and(|error| error.path().is_some_and(Path::is_symlink)) {
                continue;
            }
            let entry =
                entry.with_context(|| format!("{}: cannot search this folder", root.display()))?;
            let is_named =
                entry.depth() == 0 || entry.file_name().to_string_lossy().ends_with(SUFFIX);
            if is_named && !entry.path().is_dir() {
                found.push(entry.path().strip_prefix(".").unwrap_or(entry.path()).to_owned());
            }
        }
    }
    found.sort();
    found.dedup();
    Ok(found.into_iter().map(|path| Test { plan: plan::Plan::read(&path), path }).collect())
}

/// Gives the results in the tests' order. `finished` hears of each file's as they come.
pub(crate) fn run(
    tests: &[Test],
    jobs: usize,
    settings: Settings,
    mut finished: impl FnMut(&[CaseResult]),
) -> (Vec<CaseResult>, Coverage) {
    let (waiting, coverage) = (Mutex::new(tests.iter().enumerate()), Mutex::default());
    let (sender, receiver) = mpsc::channel();
    let mut results: Vec<_> = std::thread::scope(|scope| {
        for sender in vec![sender; jobs.min(tests.len())] {
            let (waiting, coverage) = (&waiting, &coverage);
            scope.spawn(move || {
                while let Some((number, test)) =
                    waiting.lock().ok().and_then(|mut waiting| waiting.next())
                {
                    let _ = sender.send((number, test.run(settings, coverage)));
                }
            });
        }
        receiver.iter().inspect(|(_, cases)| finished(cases)).collect()
    });
    results.sort_by_key(|&(number, _)| number);
    (
        results.into_iter().flat_map(|(_, cases)| cases).collect(),
        coverage.into_inner().unwrap_or_default(),
    )
}
