//! The Debug Adapter Protocol, which VS Code and other editors speak.
//!
//! An editor that launches a game speaks on standard input and output, and the game ends with its
//! session. A game that listens on a port outlives the editors that attach to it, one at a time.

mod assignment;
mod breakpoints;
mod code;
mod items;
mod memory;
mod relay;
mod session;
mod variables;
mod wire;

use super::{HostRequest, Server, listen_locally};
use crate::inspector::{Break, Cpu, Inspector};
use anyhow::{Context, Result};
use dapts::{ExitedEvent, IRequest, OutputEventCategory, TerminatedEvent, event, request};
use relay::Relay;
use serde::Deserialize;
use session::Session;
use std::net::{SocketAddr, TcpListener};
use std::path::PathBuf;
use std::time::Duration;
use wire::Wire;

/// The Z80's frames have ids from this one on, far above the 68000's.
const FIRST_Z80_FRAME: u64 = 1 << 20;
const USUAL_PORT: u16 = 4711;
/// While no editor is attached, the port is looked at this often.
const GLANCE_PERIOD: Duration = Duration::from_millis(20);

/// A launch configuration.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Launch {
    /// A ROM, an ELF or a project's folder. Without it, the built-in demo.
    pub program: Option<PathBuf>,
    /// The options of `run`, such as `--press`.
    #[serde(default)]
    pub args: Vec<String>,
    pub cwd: Option<PathBuf>,
    #[serde(default)]
    pub headless: bool,
    #[serde(default)]
    stop_on_entry: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Attach {
    port: Option<u16>,
    #[serde(default)]
    stop_on_entry: bool,
}

pub(crate) struct DapServer {
    session: Option<Session>,
    listener: Option<TcpListener>,
}

impl DapServer {
    /// Answers the editor until `open` has opened a game for it. `None` if it leaves first, or has
    /// had its session with a game that it attached to.
    pub fn await_launch<T>(mut open: impl FnMut(&Launch) -> Result<T>) -> Option<(Self, T)> {
        let mut session = Session::new(Wire::on_standard_streams());
        let mut initialize = None;
        while !session.wire.is_closed {
            let Some(request) = session.wire.receive(Duration::from_secs(1)) else { continue };
            match &*request.command {
                request::Launch::COMMAND => {
                    let mut opened = None;
                    let outcome = request.answer::<request::Launch, _>(|launch: Launch| {
                        open(&launch).map(|game| opened = Some((game, launch.stop_on_entry)))
                    });
                    session.wire.respond(&request, outcome);
                    if let Some((game, stops_on_entry)) = opened {
                        session.begin(stops_on_entry);
                        return Some((Self { session: Some(session), listener: None }, game));
                    }
                }
                request::Attach::COMMAND => {
                    let relay = request.arguments().and_then(|Attach { port, .. }| {
                        let initialize = initialize.as_ref().context("send `initialize` first")?;
                        Relay::connect(port.unwrap_or(USUAL_PORT), initialize, &request)
                    });
                    match relay {
                        Ok(relay) => {
                            relay.run(&mut session.wire);
                            return None;
                        }
                        Err(error) => session.wire.respond(&request, Err(error)),
                    }
                }
                command => {
                    if command == request::Initialize::COMMAND {
                        initialize = Some(request.clone());
                    }
                    let outcome = session.answer_without_game(&request);
                    session.wire.respond(&request, outcome);
                }
            }
        }
        None
    }

    /// Port 0 takes any that is free.
    pub fn listen(port: u16) -> Result<(Self, SocketAddr)> {
        let listener = listen_locally(port)?;
        listener.set_nonblocking(true)?;
        let address = listener.local_addr()?;
        Ok((Self { session: None, listener: Some(listener) }, address))
    }

    /// A line for the editor's console.
    pub fn tell(&mut self, line: &str) {
        if let Some(session) = &mut self.session {
            session.wire.print(OutputEventCategory::Console, line);
        }
    }

    /// The game has ended.
    pub fn finish(&mut self) {
        if let Some(Session { wire, .. }) = &mut self.session {
            wire.announce::<event::Exited>(ExitedEvent { exit_code: 0 });
            wire.announce::<event::Terminated>(TerminatedEvent { restart: None });
        }
    }
}

impl Server for DapServer {
    fn poll(&mut self, inspector: &mut Inspector, wait: Duration) -> bool {
        if let (None, Some(listener)) = (&self.session, &self.listener) {
            let wire = listener.accept().and_then(|(socket, _)| Wire::on_socket(socket));
            self.session = wire.ok().map(Session::new);
        }
        let Some(session) = &mut self.session else {
            std::thread::sleep(wait.min(GLANCE_PERIOD));
            return false;
        };
        let has_changed_game = session.poll(inspector, wait);
        if self.listener.is_some() && session.wire.is_closed && !session.has_ended_game {
            session.leave(inspector);
            self.session = None;
        }
        has_changed_game
    }

    fn request(&self) -> HostRequest {
        match &self.session {
            Some(session) if session.has_ended_game => HostRequest::Quit,
            Some(session) if !session.wire.is_closed => session.request(),
            _ if self.listener.is_some() => HostRequest::Nothing,
            _ => HostRequest::Quit,
        }
    }

    fn played(&mut self, inspector: &Inspector, stop: Option<Break>) {
        if let Some(session) = &mut self.session {
            session.played(inspector, stop);
        }
    }
}

fn thread_of(cpu: Cpu) -> u64 {
    if cpu == Cpu::Z80 { 2 } else { 1 }
}

fn cpu_of_thread(thread: u64) -> Cpu {
    if thread == thread_of(Cpu::Z80) { Cpu::Z80 } else { Cpu::M68k }
}
