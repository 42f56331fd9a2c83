//! Both CPUs against the single-instruction vectors under `$MEGASCOPE_VECTORS`.

mod m68000;
mod z80;

use std::io::Write;
use std::path::{Path, PathBuf};

/// Runs each file of a set, and prints the count where the test harness does not capture it.
fn run_folder(set: &str, suffix: &str, run_file: impl Fn(&Path) -> Vec<Result<(), String>>) {
    let report =
        |line: &str| std::io::stdout().write_all(format!("\n{set}: {line}\n").as_bytes()).unwrap();
    let Some(root) = std::env::var_os("MEGASCOPE_VECTORS") else {
        return report("skipped, as MEGASCOPE_VECTORS is not set");
    };
    let folder = Path::new(&root).join(set);
    let mut paths: Vec<PathBuf> = std::fs::read_dir(&folder)
        .unwrap_or_else(|error| panic!("{}: {error}", folder.display()))
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.to_string_lossy().ends_with(suffix))
        .collect();
    paths.sort();
    let (mut passed, mut failures) = (0, Vec::new());
    for path in paths {
        let results = run_file(&path);
        let errors: Vec<&String> =
            results.iter().filter_map(|result| result.as_ref().err()).collect();
        passed += results.len() - errors.len();
        if let Some(first) = errors.first() {
            failures.push(format!("{}: {} failed, first {first}", path.display(), errors.len()));
        }
    }
    report(&format!("{passed} passed"));
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(passed > 0, "{} holds no cases", folder.display());
}
