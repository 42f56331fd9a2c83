//! Both CPUs against the single-instruction vectors under `$MEGASCOPE_VECTORS`.
//!
//! Without that variable the tests show as ignored. Rust's own harness settles what it ignores when
//! it is compiled, so `libtest_mimic` takes its place.

mod m68000;
mod z80;

use libtest_mimic::{Arguments, Failed, Trial};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

const VARIABLE: &str = "MEGASCOPE_VECTORS";

fn main() -> ExitCode {
    let has_vectors = vectors_folder().is_some();
    let trials =
        [Trial::test("m68000_vectors", m68000::run_all), Trial::test("z80_vectors", z80::run_all)];
    let trials = trials.map(|trial| trial.with_ignored_flag(!has_vectors));
    let arguments = Arguments::from_args();
    if !has_vectors && !arguments.list {
        println!("The vectors are skipped, as {VARIABLE} is not set.");
    }
    libtest_mimic::run(&arguments, trials.into()).exit_code()
}

fn vectors_folder() -> Option<PathBuf> {
    std::env::var_os(VARIABLE).filter(|name| !name.is_empty()).map(PathBuf::from)
}

/// Runs each file of a set, and prints how many cases passed. A set without cases is a failure.
fn run_folder(
    set: &str,
    suffix: &str,
    run_file: impl Fn(&Path) -> Vec<Result<(), String>>,
) -> Result<(), Failed> {
    let folder = vectors_folder().ok_or(format!("{VARIABLE} is not set"))?.join(set);
    let mut paths: Vec<PathBuf> = std::fs::read_dir(&folder)
        .map_err(|error| format!("{}: {error}", folder.display()))?
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.to_string_lossy().ends_with(suffix))
        .collect();
    paths.sort();
    let mut passed = 0;
    let mut failures = Vec::new();
    for path in paths {
        let results = run_file(&path);
        let errors: Vec<&String> =
            results.iter().filter_map(|result| result.as_ref().err()).collect();
        passed += results.len() - errors.len();
        if let Some(first) = errors.first() {
            failures.push(format!("{}: {} failed, first {first}", path.display(), errors.len()));
        }
    }
    println!("\n{set}: {passed} passed");
    if !failures.is_empty() {
        return Err(failures.join("\n").into());
    }
    if passed == 0 {
        return Err(format!("{} holds no cases", folder.display()).into());
    }
    Ok(())
}
