//! The command line, with one file for each subcommand.

mod actors_report;
mod bench;
mod cheats;
mod check;
mod code_log;
mod completions;
mod cycles;
mod diff;
mod disassemble;
mod discover;
mod edits;
mod events;
mod explore;
mod info;
mod inspect;
mod logged_play;
mod narrator;
mod options;
mod output;
mod profile;
mod progress;
mod references;
mod run;
mod run_clips;
mod run_outputs;
mod serve;
mod test;
mod text_report;
mod trace;
mod variables;
mod why;
#[cfg(feature = "desktop")]
mod window;

use crate::quitting::{self, Delay};
use crate::terminal;
use clap::error::{ContextKind, ErrorKind};
use clap::{CommandFactory, Parser, Subcommand};
use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

const EXAMPLES: &str = "\
Examples:
  megascope                                  the built-in demo, with the overlay
  megascope game.bin                         play; F1 shows the overlay
  megascope my-project/                      an SGDK project's newest build
  megascope inspect game.bin --frame 600     actors, phases and timing
  megascope why game.bin --frame 600 lives   the line that last wrote a variable

Exit status: 0 for success, 1 when a check found something, 2 for bad input.";

/// A Mega Drive (Genesis) emulator with a debugger that understands the game's engine.
#[derive(Parser)]
#[command(name = "megascope", version, after_help = EXAMPLES)]
#[command(override_usage = "megascope [ROM] [OPTIONS]\n       megascope <COMMAND> [ROM] [OPTIONS]")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Run),
    Info(info::Info),
    Inspect(inspect::Inspect),
    Variables(variables::Variables),
    Why(why::Why),
    Trace(trace::Trace),
    Cycles(cycles::Cycles),
    References(references::References),
    CodeLog(code_log::LogCode),
    Disassemble(disassemble::Disassemble),
    Profile(profile::DraftProfile),
    Discover(discover::Discover),
    Check(check::Check),
    Explore(explore::Explore),
    Test(test::Test),
    Diff(diff::Diff),
    Cheats(cheats::Cheats),
    Gdb(serve::Gdb),
    Dap(serve::Dap),
    Mcp(serve::Mcp),
    Bench(bench::Bench),
    Completions(completions::Completions),
}

/// How a command that did its job came out.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Verdict {
    Success,
    /// A check found something, or a search nothing.
    Failure,
}

pub fn run_command_line() -> ExitCode {
    const BAD_INPUT: u8 = 2;
    let arguments =
        match Arguments::try_parse_from(with_default_command(std::env::args_os().collect())) {
            Ok(arguments) => arguments,
            Err(error) if !error.use_stderr() => {
                let _ = error.print();
                return ExitCode::SUCCESS;
            }
            Err(error) => {
                terminal::tell(usage_error(&error));
                return BAD_INPUT.into();
            }
        };
    if let Err(cause) = quitting::listen() {
        terminal::warn(format_args!("Ctrl-C will not finish the outputs: {cause}"));
    }
    let has_outputs = matches!(
        arguments.command,
        Command::Run(_) | Command::Trace(_) | Command::Test(_) | Command::Explore(_)
    );
    let _delay = has_outputs.then(Delay::new);
    let outcome = match arguments.command {
        Command::Run(command) => command.run(),
        Command::Info(command) => command.run(),
        Command::Inspect(command) => command.run(),
        Command::Variables(command) => command.run(),
        Command::Why(command) => command.run(),
        Command::Trace(command) => command.run(),
        Command::Cycles(command) => command.run(),
        Command::References(command) => command.run(),
        Command::CodeLog(command) => command.run(),
        Command::Disassemble(command) => command.run(),
        Command::Profile(command) => command.run(),
        Command::Discover(command) => command.run(),
        Command::Check(command) => command.run(),
        Command::Explore(command) => command.run(),
        Command::Test(command) => command.run(),
        Command::Diff(command) => command.run(),
        Command::Cheats(command) => command.run(),
        Command::Gdb(command) => command.run(),
        Command::Dap(command) => command.run(),
        Command::Mcp(command) => command.run(),
        Command::Bench(command) => command.run(),
        Command::Completions(command) => command.run(),
    };
    let status = match outcome {
        Ok(Verdict::Success) => ExitCode::SUCCESS,
        Ok(Verdict::Failure) => ExitCode::FAILURE,
        Err(error) if error.downcast_ref().is_some_and(terminal::is_closed_pipe) => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            terminal::tell(format_args!("error: {error:#}"));
            BAD_INPUT.into()
        }
    };
    quitting::end_if_asked();
    status
}

/// `megascope ROM` is `megascope run ROM`, and `megascope` alone shows the demo with the overlay.
fn with_default_command(mut words: Vec<OsString>) -> Vec<OsString> {
    let Some(first) = words.get(1) else {
        return ["megascope", "run", "--debug"].map(OsString::from).into();
    };
    let command = Arguments::command();
    let text = first.to_string_lossy();
    let mut names = command.get_subcommands().map(clap::Command::get_name).chain(["help"]);
    let is_mistyped =
        |name| strsim::jaro(name, &text) > 0.8 && !text.contains('.') && !Path::new(first).exists();
    let is_general = ["-h", "--help", "-V", "--version"].contains(&&*text);
    if !is_general && !names.any(|name| name == text || is_mistyped(name)) {
        words.insert(1, "run".into());
    }
    words
}

/// Clap's message in two lines: the cause, and the cure.
fn usage_error(error: &clap::Error) -> String {
    let text = error.render().to_string();
    let cause = text
        .split("\n\n")
        .next()
        .unwrap_or_default()
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    let suggestions =
        [ContextKind::SuggestedArg, ContextKind::SuggestedSubcommand, ContextKind::SuggestedValue];
    match suggestions.into_iter().find_map(|kind| error.get(kind)) {
        Some(near) => format!("{cause}\nDid you mean {near}? --help lists them all."),
        None if error.kind() == ErrorKind::ValueValidation => cause,
        None => format!("{cause}\n--help shows the options, with examples."),
    }
}
