//! The command line, as a user meets it.

mod addresses;
mod cartridges;
mod check;
mod clips;
mod devices;
mod discover;
mod errors;
mod explore;
mod formats;
mod outputs;
mod patches;
mod questions;
#[cfg(unix)]
mod quitting;
mod source;
mod steps;
mod study;
mod suite;
mod variables;
mod verdicts;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use tempfile::TempDir;

/// A folder in which to run the program. It holds only Star Catcher, as `stars.elf`.
struct Shell(TempDir);

impl Shell {
    fn new() -> Self {
        let shell = Self(tempfile::tempdir().unwrap());
        std::fs::copy(project_file("roms/star-catcher/rom.elf"), shell.path("stars.elf")).unwrap();
        shell
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), bytes).unwrap();
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_megascope"));
        command.current_dir(self.0.path()).args(line.split_whitespace());
        command
    }

    fn try_run(&self, line: &str) -> (Option<i32>, String, String) {
        let Output { status, stdout, stderr } = self.command(line).output().unwrap();
        (status.code(), String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap())
    }

    fn run(&self, line: &str) -> String {
        let (status, output, errors) = self.try_run(line);
        assert_eq!(status, Some(0), "{line}: {errors}");
        output
    }

    fn json(&self, line: &str) -> serde_json::Value {
        serde_json::from_str(&self.run(&format!("{line} --json"))).unwrap()
    }

    /// Runs a command that succeeds, and has this on standard error.
    fn warns(&self, line: &str, warning: &str) {
        let (status, _, errors) = self.try_run(line);
        assert!(status == Some(0) && errors.contains(warning), "{line}: {errors}");
    }

    fn copy(&self, from: &str, name: &str) {
        std::fs::copy(project_file(from), self.path(name)).unwrap();
    }

    /// Builds a target of the test ROMs' Makefile in this folder.
    fn make_test_rom(&self, target: &str) {
        let out = format!("OUT={}", self.0.path().display());
        let mut make = Command::new("make");
        make.args(["--silent", "-C"]).arg(project_file("test-roms")).args([&out, target]);
        assert!(make.status().expect("make is missing; tools/test installs it").success());
    }

    fn refuses(&self, line: &str, cause: &str) {
        let (status, _, errors) = self.try_run(line);
        assert_eq!(status, Some(2), "{line}: {errors}");
        assert!(errors.contains(cause) && errors.lines().count() <= 2, "{line}: {errors}");
    }
}

fn project_file(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}
