//! `completions`: a script that lets a shell complete commands and options.

use super::{Arguments, Verdict};
use anyhow::Result;
use clap::CommandFactory;
use std::io::{self, Write};

const EXAMPLES: &str = "\
Examples:
  megascope completions bash > ~/.local/share/bash-completion/completions/megascope
  megascope completions powershell >> $PROFILE";

/// Print a completion script for a shell
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Completions {
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self) -> Result<Verdict> {
        // The generator panics on a closed pipe, so it writes to memory.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "megascope", &mut script);
        io::stdout().write_all(&script)?;
        Ok(Verdict::Success)
    }
}
