//! The regression runner: finds `*.test.toml` files, runs them on all cores, and reports.

mod case;
mod claims;
mod coverage;
pub(crate) mod draft;
mod expectation;
mod explanation;
mod format;
mod html;
mod judge;
mod junit;
pub(crate) mod markup;
mod plan;
mod references;
mod script;
mod step;

pub(crate) use coverage::Coverage;
pub(crate) use html::write_report;
pub(crate) use junit::junit;

use crate::files::PatchChoice;
use anyhow::{Result, ensure};
use claims::Claims;
use std::collections::BTreeMap;
use std::io;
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

/// What all the tests of one run share.
#[derive(Default)]
struct Shared {
    settings: Settings,
    coverage: Mutex<Coverage>,
    claims: Mutex<Claims>,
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
    fn warning_lines(&self) -> String {
        self.warnings.iter().map(|warning| format!("warning: {warning}\n")).collect()
    }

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

    /// Its own file, and those that it names.
    pub fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        let named = self.plan.iter().flat_map(|plan| {
            let patch = match &plan.game.patch {
                PatchChoice::File(path) => Some(path),
                _ => None,
            };
            [
                &plan.game.rom,
                &plan.game.lock_on,
                &plan.game.symbols,
                &plan.game.profile,
                &plan.input,
                &plan.load_state,
                &plan.sram,
            ]
            .into_iter()
            .flatten()
            .chain(patch)
        });
        named.chain([&self.path])
    }

    pub fn matches(&self, filter: &str) -> bool {
        self.name().contains(filter) || self.path.to_string_lossy().contains(filter)
    }

    fn run(&self, shared: &Shared) -> Vec<CaseResult> {
        let mut warnings = Vec::new();
        let run_cases =
            || case::run_all(self.plan.as_ref().map_err(String::clone)?, shared, &mut warnings);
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
                warnings,
                ..CaseResult::new(&self.path, self.name(), Status::Invalid(cause))
            }]
        })
    }
}

/// Every test under the paths, in order of path. Hidden folders are left out. A folder that cannot
/// be read may hold tests, so it counts as an invalid one.
pub(crate) fn find(paths: &[PathBuf]) -> Result<Vec<Test>> {
    let mut found = BTreeMap::new();
    let shown = |path: &Path| path.strip_prefix(".").unwrap_or(path).to_owned();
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
            match entry {
                Ok(entry) => {
                    let is_named =
                        entry.depth() == 0 || entry.file_name().to_string_lossy().ends_with(SUFFIX);
                    if is_named && !entry.path().is_dir() {
                        found.insert(shown(entry.path()), plan::Plan::read(&shown(entry.path())));
                    }
                }
                // A link that leads nowhere, or back to a folder above, holds no test.
                Err(error) if error.path().is_some_and(Path::is_symlink) => {}
                Err(error) => {
                    let folder = shown(error.path().unwrap_or(root));
                    let cause = format!(
                        "{}: cannot search this folder: {}; make it readable, or name the folders that hold the tests",
                        folder.display(),
                        io::Error::from(error).kind()
                    );
                    found.insert(folder, Err(cause));
                }
            }
        }
    }
    Ok(found.into_iter().map(|(path, plan)| Test { path, plan }).collect())
}

/// Gives the results in the tests' order. `finished` hears of each file's as they come.
pub(crate) fn run(
    tests: &[Test],
    jobs: usize,
    settings: Settings,
    mut finished: impl FnMut(&[CaseResult]),
) -> (Vec<CaseResult>, Coverage) {
    let waiting = Mutex::new(tests.iter().enumerate());
    let shared = Shared { settings, ..Shared::default() };
    let (sender, receiver) = mpsc::channel();
    let mut results: Vec<_> = std::thread::scope(|scope| {
        for sender in vec![sender; jobs.min(tests.len())] {
            let waiting = &waiting;
            let shared = &shared;
            scope.spawn(move || {
                while let Some((number, test)) =
                    waiting.lock().ok().and_then(|mut waiting| waiting.next())
                {
                    let _ = sender.send((number, test.run(shared)));
                }
            });
        }
        receiver.iter().inspect(|(_, cases)| finished(cases)).collect()
    });
    results.sort_by_key(|&(number, _)| number);
    (
        results.into_iter().flat_map(|(_, cases)| cases).collect(),
        shared.coverage.into_inner().unwrap_or_default(),
    )
}
