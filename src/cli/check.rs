//! `check`: what would go wrong on a console.

use super::Verdict;
use super::narrator::{Narrator, conclude};
use super::options::{PlayOptions, check_allowances};
use crate::debug::check::Severity;
use crate::inspector::checks::{Allowance, Finding};
use crate::terminal::{self, tell, unless_pipe_closed};
use anyhow::Result;
use std::io::Write;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  megascope check game.bin --frames 1800 --press start@120
  megascope check game.bin --frames 1800 --input play.txt --json
  megascope check game.bin --frames 600 --allow sprite-overflow --allow rom-write:flash_save

An error breaks on a console, a warning may, and a note is advice. The exit status is 1 if there is
an error or a warning.";

/// Find what would go wrong on a real console
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Check {
    /// A ROM, an ELF, a zip or an SGDK project's folder [default: the built-in demo]
    rom: Option<PathBuf>,
    /// How many frames to run
    #[arg(long, value_name = "N", default_value_t = 1800, value_parser = clap::value_parser!(u64).range(1..))]
    frames: u64,
    /// Silence a rule, wholly or in one function
    #[arg(long, value_name = "RULE[:FUNCTION]")]
    allow: Vec<Allowance>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: PlayOptions,
}

impl Check {
    pub fn run(self) -> Result<Verdict> {
        let mut inspector = self.options.inspector_for(self.rom.as_deref(), u64::MAX, None)?;
        check_allowances(&self.allow, inspector.game())?;
        inspector.checks.start(&inspector.play);
        let last = inspector.console().frame().saturating_add(self.frames - 1);
        Narrator::new(&inspector, last).run_through(&mut inspector, last);
        conclude(&mut inspector)?;
        let findings = inspector.checks.findings_with_tmss_trial(&inspector.play, &self.allow)?;
        let mut out = terminal::output();
        if self.json {
            unless_pipe_closed(writeln!(out, "{}", serde_json::json!({ "findings": findings })))?;
        } else {
            unless_pipe_closed(findings.iter().try_for_each(|finding| writeln!(out, "{finding}")))?;
            let count =
                |severity| findings.iter().filter(|finding| finding.severity == severity).count();
            let [errors, warnings, notes] =
                [Severity::Error, Severity::Warning, Severity::Note].map(count);
            tell(format_args!(
                "errors: {errors}, warnings: {warnings}, notes: {notes}, in {} frames",
                self.frames
            ));
        }
        Ok(if findings.iter().any(Finding::is_fault) { Verdict::Failure } else { Verdict::Success })
    }
}
