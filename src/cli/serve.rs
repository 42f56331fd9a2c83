//! `gdb` and `dap`: a game under another debugger's control.

use super::Verdict;
use super::options::PlayOptions;
use crate::engine::Inspector;
use crate::quitting;
use crate::remote::dap::{DapServer, Launch};
use crate::remote::gdb::GdbServer;
use crate::remote::{Server, Wish, serve_without_window};
use crate::terminal::tell;
use anyhow::{Context, Result, anyhow};
use clap::Parser;
use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;

const GDB_EXAMPLES: &str = "\
Examples:
  megascope gdb out/rom.bin --port 3333
  gdb-multiarch out/rom.out -ex 'target remote 127.0.0.1:3333'

The game waits at reset. GDB's `kill` ends Megascope; after `detach`, another client may connect.";

/// Serve GDB on 127.0.0.1
#[derive(clap::Args)]
#[command(after_help = GDB_EXAMPLES)]
pub(super) struct Gdb {
    /// A ROM, an ELF, a zip or an SGDK project's folder [default: the built-in demo]
    rom: Option<PathBuf>,
    /// 0 takes any that is free
    #[arg(long, value_name = "N", default_value_t = 3333)]
    port: u16,
    /// Run without a window, as fast as possible
    #[arg(long)]
    headless: bool,
    #[command(flatten)]
    options: PlayOptions,
}

/// Serve an editor with the Debug Adapter Protocol, on standard input and output
#[derive(clap::Args)]
#[command(after_help = "The editor starts this, and names the ROM in its launch configuration.")]
pub(super) struct Dap {}

/// A launch configuration's `args`.
#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
struct LaunchArguments {
    #[command(flatten)]
    options: PlayOptions,
}

struct Served {
    inspector: Inspector,
    #[cfg(feature = "desktop")]
    window: Option<(Option<PathBuf>, PlayOptions)>,
}

impl Served {
    fn open(rom: Option<PathBuf>, mut options: PlayOptions, is_headless: bool) -> Result<Self> {
        options.symbols.is_interactive = true;
        let game = options.symbols.open(rom.as_deref())?;
        let has_window = cfg!(feature = "desktop") && !is_headless;
        let start = if has_window { options.start_in_window(&game) } else { options.start(&game) }?;
        Ok(Self {
            inspector: Inspector::new(game, start, Some(options.history_bytes()))?,
            #[cfg(feature = "desktop")]
            window: has_window.then_some((rom, options)),
        })
    }

    /// Gives back the inspector, and says why if there could be no window.
    #[cfg(feature = "desktop")]
    fn show(self, server: Rc<RefCell<dyn Server>>) -> (Inspector, Option<Result<()>>) {
        let Some((rom, play)) = self.window else { return (self.inspector, None) };
        // The client holds the symbols of this build, so a new one must not replace it.
        let options = crate::desktop::Options { watch: Some(false), ..Default::default() };
        let (inspector, shown) = super::window::play(
            self.inspector,
            rom.as_deref(),
            &play,
            options,
            Some(server),
            Default::default(),
        );
        (inspector, Some(shown))
    }

    #[cfg(not(feature = "desktop"))]
    fn show(self, _: Rc<RefCell<dyn Server>>) -> (Inspector, Option<Result<()>>) {
        (self.inspector, None)
    }

    fn serve<S: Server + 'static>(
        self,
        server: &Rc<RefCell<S>>,
        warn: impl Fn(&mut S, &str),
    ) -> Result<Verdict> {
        let _delay = quitting::Delay::new();
        let (mut inspector, shown) = self.show(server.clone());
        let server = &mut *server.borrow_mut();
        if let Some(Err(error)) = &shown {
            warn(server, &format!("warning: going on without a window: {}", error.root_cause()));
        }
        if !matches!(shown, Some(Ok(()))) && server.wish() != Wish::Quit {
            serve_without_window(server, &mut inspector);
        }
        inspector.flush_battery().map(|()| Verdict::Success)
    }
}

impl Gdb {
    pub fn run(self) -> Result<Verdict> {
        let served = Served::open(self.rom, self.options, self.headless)?;
        let server = GdbServer::listen(self.port, self.headless || cfg!(not(feature = "desktop")))?;
        tell(format_args!("waiting for GDB: target remote {}", server.address()));
        served.serve(&Rc::new(RefCell::new(server)), |_, warning| tell(warning))
    }
}

impl Dap {
    pub fn run(self) -> Result<Verdict> {
        let Some((mut server, served)) = DapServer::await_launch(Self::open) else {
            return Ok(Verdict::Success);
        };
        served.inspector.game().warnings().iter().for_each(|warning| server.tell(warning));
        if served.inspector.symbols().lines.rows().is_empty() {
            server.tell("This ROM has no line numbers; build it with -g (in SGDK, `make debug`).");
        }
        let server = Rc::new(RefCell::new(server));
        let verdict = served.serve(&server, DapServer::tell);
        server.borrow_mut().finish();
        verdict
    }

    fn open(launch: &Launch) -> Result<Served> {
        if let Some(folder) = &launch.cwd {
            std::env::set_current_dir(folder)
                .with_context(|| format!("cwd {}", folder.display()))?;
        }
        let arguments = LaunchArguments::try_parse_from(&launch.args)
            .map_err(|error| anyhow!("in `args`: {}", super::usage_error(&error)))?;
        Served::open(launch.program.clone(), arguments.options, launch.headless)
    }
}
