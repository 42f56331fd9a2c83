//! `test`: runs `*.test.toml` files.

use super::Verdict;
use super::options::parse_shard;
use super::output::{Destinations, Streamed, cannot_write, write_file};
use super::progress::Progress;
use crate::files::FileKind;
use crate::quitting;
use crate::suite::{self, CaseResult, Settings, Status};
use crate::terminal::{self, tell};
use anyhow::{Result, ensure};
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  megascope test                              every *.test.toml under this folder
  megascope test tests --filter boss --bless  write the pictures and sounds of some
  megascope test --shard 2/4 --junit results.xml --report results.html

The exit status is 2 if a test is invalid or there is none, else 1 if one failed.";

/// Run regression tests on ROMs
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Test {
    /// Test files, or folders to search
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Only tests whose name or path holds this text
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Only the Kth of N equal shares, counted from 1
    #[arg(long, value_name = "K/N", value_parser = parse_shard)]
    shard: Option<(usize, usize)>,
    /// Write the reference pictures and sounds that are missing or differ
    #[arg(long)]
    bless: bool,
    /// Tests to run at once [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write the results and pictures as one HTML page
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Write which lines of the game's source ran, as lcov
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "lcov.info")]
    coverage: Option<PathBuf>,
}

impl Test {
    pub fn run(self) -> Result<Verdict> {
        let tests = self.chosen_tests()?;
        let mut destinations =
            Destinations::sparing(tests.iter().flat_map(suite::Test::inputs).cloned());
        for path in [&self.junit, &self.report, &self.coverage].into_iter().flatten() {
            ensure!(
                !path.is_dir() && !path.to_string_lossy().ends_with(suite::SUFFIX),
                "{}: this is a folder or a test; name a file for the output",
                path.display()
            );
            std::fs::create_dir_all(path.parent().unwrap_or(path))
                .map_err(|cause| cannot_write(path, cause))?;
            destinations.add(path, FileKind::TestReport)?;
        }
        let jobs =
            self.jobs.or(std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
        let progress = Progress::new(tests.len() as u64, "tests");
        let settings = Settings { bless: self.bless, coverage: self.coverage.is_some() };
        let (results, coverage) = suite::run(&tests, jobs, settings, |cases| {
            // A closed pipe does not stop the run, whose status and files still matter.
            progress.around(|| _ = cases.iter().try_for_each(print));
            progress.advance();
        });

        if let Some(path) = &self.junit {
            write_file(path, suite::junit(&results).as_bytes())?;
        }
        if let Some(path) = &self.report {
            let (file, mut out) = Streamed::create(path)?;
            suite::write_report(&results, &mut out)
                .and_then(|()| out.flush())
                .map_err(|cause| cannot_write(path, cause))?;
            file.finish()?;
        }
        if let Some(path) = &self.coverage {
            if coverage.is_empty() {
                tell(
                    "warning: no ROM has line information, so the coverage is empty; build with -g",
                );
            }
            write_file(path, coverage.to_string().as_bytes())?;
        }
        let passed = results.iter().filter(|result| result.status == Status::Passed).count();
        let invalid =
            results.iter().filter(|result| matches!(result.status, Status::Invalid(_))).count();
        let _ = writeln!(
            terminal::output(),
            "{passed} passed, {} failed",
            results.len() - passed - invalid
        );
        ensure!(!quitting::is_asked() || invalid == 0, "stopped before every test had run");
        ensure!(
            invalid == 0,
            "{invalid} of the test files could not be run; the errors above say why"
        );
        Ok(if passed == results.len() { Verdict::Success } else { Verdict::Failure })
    }

    fn chosen_tests(&self) -> Result<Vec<suite::Test>> {
        let mut tests = suite::find(&self.paths)?;
        let places =
            self.paths.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(", ");
        ensure!(
            !tests.is_empty(),
            "{places}: no tests were found; a test file's name ends in {}",
            suite::SUFFIX
        );
        if let Some(filter) = &self.filter {
            tests.retain(|test| test.matches(filter));
            ensure!(
                !tests.is_empty(),
                "{places}: no test's name or path holds {filter:?}; change --filter"
            );
        }
        let (share, of) = self.shard.unwrap_or((1, 1));
        Ok(tests.into_iter().skip(share - 1).step_by(of).collect())
    }
}

fn print(result: &CaseResult) -> io::Result<()> {
    let mut out = terminal::output();
    for (how, path) in &result.blessed {
        writeln!(out, "{how:<7} {}", path.display())?;
    }
    for warning in &result.warnings {
        tell(format_args!("warning: {}: {warning}", result.file.display()));
    }
    // A second line could pass for another test's verdict.
    let name = result.name.replace('\n', "\\n");
    match &result.status {
        Status::Passed => writeln!(out, "ok      {name}")?,
        Status::Failed(failures) => writeln!(out, "FAILED  {name}\n{}", failures.join("\n"))?,
        Status::Invalid(_) if quitting::is_asked() => {}
        Status::Invalid(cause) => tell(format_args!("error: {cause}")),
    }
    Ok(())
}
