//! `gdb`, `dap` and `mcp`: a game under another debugger's control.

use super::Verdict;
use super::options::PlayOptions;
use crate::inspector::Inspector;
use crate::quitting;
use crate::remote::dap::{DapServer, Launch};
use crate::remote::gdb::GdbServer;
use crate::remote::{HostRequest, Server, mcp, serve_without_window};
use crate::terminal::tell;
use anyhow::{Context, Result, anyhow};
use clap::Parser;
use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

const GDB_EXAMPLES: &str = "\
Examples:
  megascope gdb out/rom.bin --port 3333
  gdb-multiarch out/rom.out -x tools/gdb/reverse.gdb -ex 'target remote 127.0.0.1:3333'

The game waits at reset. GDB's `kill` ends Megascope; after `detach`, another client may connect.
Without reverse.gdb, which comes with Megascope's source, `reverse-next` may stop inside a call.";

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

const DAP_EXAMPLES: &str = "\
Examples:
  megascope dap                          an editor starts this, and launches or attaches
  megascope dap out/rom.bin --port 4711  plays a game that editors can attach to

Without --port it speaks on standard input and output, and the editor names the ROM and its options.";

/// Serve an editor with the Debug Adapter Protocol
#[derive(clap::Args)]
#[command(after_help = DAP_EXAMPLES)]
#[command(mut_args = |arg| if arg.get_id() == "port" { arg } else { arg.requires("port") })]
pub(super) struct Dap {
    /// A ROM, an ELF, a zip or an SGDK project's folder [default: the built-in demo]
    rom: Option<PathBuf>,
    /// Play the game, and let editors attach on this port of 127.0.0.1; 0 takes any that is free
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Run without a window, as fast as possible, and only while an editor says so
    #[arg(long)]
    headless: bool,
    #[command(flatten)]
    options: PlayOptions,
}

const MCP_EXAMPLES: &str = "\
Examples:
  megascope mcp                 an assistant starts this, and loads a game
  megascope mcp out/rom.bin     the same, with that game loaded

It speaks on standard input and output. It writes only under the folder in which it was started.";

/// Serve a coding assistant with the Model Context Protocol
#[derive(clap::Args)]
#[command(after_help = MCP_EXAMPLES)]
pub(super) struct Mcp {
    /// A ROM, an ELF, a zip or an SGDK project's folder [default: the built-in demo]
    rom: Option<PathBuf>,
    #[command(flatten)]
    options: PlayOptions,
}

/// A launch configuration's `args`, or what an assistant loads a game with.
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
        let game = options.open(rom.as_deref())?;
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
        if !matches!(shown, Some(Ok(()))) && server.request() != HostRequest::Quit {
            serve_without_window(server, &mut inspector);
        }
        inspector.play.flush_battery().map(|()| Verdict::Success)
    }
}

impl Gdb {
    pub fn run(self) -> Result<Verdict> {
        let served = Served::open(self.rom, self.options, self.headless)?;
        let server = GdbServer::listen(self.port, self.headless || cfg!(not(feature = "desktop")))?;
        tell(format_args!("waiting for GDB: target remote {}", server.address()));
        if let Some((dropped, covered)) = served.inspector.symbols().dropped_code_over_kept() {
            tell(format_args!(
                "warning: GDB may take `{covered}` for `{dropped}`, which the linker dropped but left in the DWARF; link without --gc-sections, or with -Wl,--gc-keep-exported"
            ));
        }
        served.serve(&Rc::new(RefCell::new(server)), |_, warning| tell(warning))
    }
}

impl Dap {
    pub fn run(self) -> Result<Verdict> {
        let (server, served, warn): (_, _, fn(&mut DapServer, &str)) = match self.port {
            Some(port) => {
                let served = Served::open(self.rom, self.options, self.headless)?;
                let (server, address) = DapServer::listen(port)?;
                tell(format_args!("editors can attach to {address}"));
                (server, served, |_, warning| tell(warning))
            }
            None => match DapServer::await_launch(Self::open) {
                Some((server, served)) => (server, served, DapServer::tell),
                None => return Ok(Verdict::Success),
            },
        };
        let server = Rc::new(RefCell::new(server));
        let verdict = served.serve(&server, warn);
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

impl Mcp {
    pub fn run(self) -> Result<Verdict> {
        let open = |rom: &Path, options: &[String]| {
            let arguments = LaunchArguments::try_parse_from(options)
                .map_err(|error| anyhow!(super::usage_error(&error)))?;
            arguments.options.origin(Some(rom))
        };
        let origin = self.options.origin(self.rom.as_deref())?;
        mcp::serve(origin, self.options.history_bytes(), open).map(|()| Verdict::Success)
    }
}
