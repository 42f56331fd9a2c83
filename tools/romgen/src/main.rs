//! The `romgen` command.

use clap::{Args, CommandFactory, Parser, Subcommand};
use std::error::Error;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{self, Child, ExitCode, ExitStatus};
use std::time::Duration;

const WATCH_PERIOD: Duration = Duration::from_millis(100);

/// Compiles a game's scenes, actors and events to a Mega Drive ROM
#[derive(Parser)]
#[command(
    version,
    after_help = "Examples:\n  romgen new my-game\n  romgen run my-game\n  romgen build my-game -o out"
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Start a playable project
    #[command(after_help = "Example:\n  romgen new my-game")]
    New {
        /// A folder that is new or empty
        dir: PathBuf,
    },
    /// Write rom.bin, rom.elf, rom.profile.toml and the C
    #[command(after_help = "Example:\n  romgen build my-game -o out")]
    Build(Build),
    /// Build a project and open it in Megascope
    #[command(
        after_help = "Examples:\n  romgen run my-game\n  romgen run my-game --watch\n  romgen run my-game -- --headless --frames 300 --screenshot shot.png"
    )]
    Run {
        #[command(flatten)]
        build: Build,
        /// Options for `megascope run`
        #[arg(last = true)]
        megascope: Vec<OsString>,
    },
    /// Print a shell's completion script
    #[command(
        after_help = "Example:\n  romgen completions bash > ~/.local/share/bash-completion/completions/romgen"
    )]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
struct Build {
    /// The folder with the .game files
    #[arg(default_value = ".")]
    project: PathBuf,
    /// Where to write [default: PROJECT/out]
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Keep scripts apart and their values readable, and clear video memory between scenes
    #[arg(long)]
    debug: bool,
    /// Compile the C with -Wall -Wextra -Werror
    #[arg(long)]
    strict: bool,
    /// Build again whenever a file changes. The window then replays your buttons on the new build
    #[arg(long)]
    watch: bool,
}

impl Build {
    fn out(&self) -> PathBuf {
        let folder = if self.project.is_file() {
            self.project.with_file_name("")
        } else {
            self.project.clone()
        };
        self.out.clone().unwrap_or_else(|| folder.join("out"))
    }

    fn rom(&self) -> PathBuf {
        self.out().join("rom.bin")
    }

    fn options(&self) -> romgen::Options {
        let mut options = romgen::Options::default();
        options.debug = self.debug;
        options.strict = self.strict;
        options
    }

    fn tell(&self, report: &romgen::Report) {
        for warning in &report.warnings {
            eprintln!("{}\n", inert(warning));
        }
        say(&format!("{}\nWrote {}\n", report.usage, self.rom().display()));
    }

    /// `megascope` has the options to play it with, if it is to be played.
    fn run(&self, megascope: Option<&[OsString]>) -> Result<ExitCode, Box<dyn Error>> {
        if self.watch && self.project.exists() {
            return self.keep_building(megascope);
        }
        self.tell(&romgen::build(&self.project, &self.out(), self.options())?);
        let Some(options) = megascope else { return Ok(ExitCode::SUCCESS) };
        Ok(exit_code(start_megascope(&self.rom(), options, false)?.wait()?))
    }

    /// One window stays open, and ends this when it is closed. A run without one is made after each build.
    fn keep_building(&self, megascope: Option<&[OsString]>) -> Result<ExitCode, Box<dyn Error>> {
        let is_headless =
            megascope.is_some_and(|options| options.iter().any(|option| option == "--headless"));
        let mut watch = romgen::Watch::new(&self.project, &self.out(), self.options());
        let mut window: Option<Child> = None;
        loop {
            match watch.build() {
                Ok(report) => {
                    self.tell(&report);
                    match megascope {
                        Some(options) if is_headless => {
                            start_megascope(&self.rom(), options, false)?.wait()?;
                        }
                        Some(options) if window.is_none() => {
                            window = Some(start_megascope(&self.rom(), options, true)?)
                        }
                        _ => {}
                    }
                }
                Err(error) => eprintln!("{}", inert(error)),
            }
            say("Watching for changes; Ctrl+C stops\n");
            while !watch.poll() {
                if let Some(status) = window.as_mut().map(Child::try_wait).transpose()?.flatten() {
                    return Ok(exit_code(status));
                }
                std::thread::sleep(WATCH_PERIOD);
            }
        }
    }
}

fn exit_code(status: ExitStatus) -> ExitCode {
    status.code().and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from)
}

/// A message may quote a name from the project, whose control characters a terminal would obey.
fn inert(message: impl ToString) -> String {
    message.to_string().replace(|letter: char| letter.is_control() && letter != '\n', " ")
}

/// A closed pipe is no error: the work is done.
fn say(text: &str) {
    let _ = io::stdout().write_all(text.as_bytes());
}

/// The one beside this program comes before the one on the PATH.
fn start_megascope(rom: &Path, options: &[OsString], replays: bool) -> Result<Child, String> {
    let name = format!("megascope{}", std::env::consts::EXE_SUFFIX);
    let beside = std::env::current_exe()
        .ok()
        .map(|own| own.with_file_name(&name))
        .filter(|path| path.is_file());
    let mut command = process::Command::new(beside.unwrap_or_else(|| name.into()));
    command.arg("run").arg(rom).args(options);
    if options.is_empty() {
        command.arg("--debug");
    }
    command.args(
        ["--watch", "--replay"].iter().filter(|flag| replays && !options.contains(&flag.into())),
    );
    command.spawn().map_err(|error| {
        format!("error: cannot start megascope: {error}; install it beside romgen or on the PATH, or open {} in any emulator", rom.display())
    })
}

fn run(command: Command) -> Result<ExitCode, Box<dyn Error>> {
    match command {
        Command::New { dir } => {
            romgen::new_project(&dir)?;
            say(&format!(
                "Started {}. Play it with `romgen run`, in that folder\n",
                dir.join("main.game").display()
            ));
        }
        Command::Build(build) => return build.run(None),
        Command::Run { build, megascope } => return build.run(Some(&megascope)),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "romgen", &mut script);
            say(&String::from_utf8_lossy(&script));
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn main() -> ExitCode {
    run(Arguments::parse().command).unwrap_or_else(|error| {
        eprintln!("{}", inert(error));
        ExitCode::from(2)
    })
}
