//! Servers for other debuggers: GDB, editors that speak the Debug Adapter Protocol, and in `mcp`,
//! coding assistants.
//!
//! The first two do not own the game. Their host, the window or [`serve_without_window`], lends
//! them the inspector now and then, and plays the game while the server asks for that.

pub(crate) mod dap;
pub(crate) mod gdb;
pub(crate) mod mcp;

use crate::debug::tracker::record::Note;
use crate::inspector::stepping::{Direction, Motion, Stepper};
use crate::inspector::{Break, Cpu, Inspector};
use crate::{quitting, terminal};
use anyhow::{Result, anyhow};
use std::net::{Ipv4Addr, TcpListener};
use std::time::Duration;

/// The longest that one poll goes on answering, before the host has its turn.
const LONGEST_TURN: Duration = Duration::from_millis(25);
/// After one request, the next is likely to come within this time.
const LINGER: Duration = Duration::from_millis(2);

/// What a server wants of its host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HostRequest {
    Hold,
    Play,
    /// The client has left. A player may play on.
    Nothing,
    Quit,
}

pub(crate) trait Server {
    /// Answers what has come, or comes within `wait`. Returns whether the game has changed.
    fn poll(&mut self, inspector: &mut Inspector, wait: Duration) -> bool;

    fn request(&self) -> HostRequest;

    /// The host has run a frame, or has paused the game for this reason.
    fn played(&mut self, inspector: &Inspector, stop: Option<Break>);
}

fn listen_locally(port: u16) -> Result<TcpListener> {
    TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|error| {
        anyhow!("cannot listen on 127.0.0.1:{port}: {error}; choose another --port")
    })
}

/// Plays as fast as it can, and only while a client says so.
pub(crate) fn serve_without_window(server: &mut dyn Server, inspector: &mut Inspector) {
    const IDLE_WAIT: Duration = Duration::from_millis(200);
    inspector.play.set_outputs(false, false);
    while !quitting::is_asked() {
        inspector.play.take_messages().iter().for_each(terminal::warn);
        match server.request() {
            HostRequest::Quit => return,
            HostRequest::Play => {
                let stop = inspector.run_frame();
                server.played(inspector, stop);
                server.poll(inspector, Duration::ZERO);
            }
            HostRequest::Hold | HostRequest::Nothing => {
                server.poll(inspector, IDLE_WAIT);
                inspector.play.poll_battery();
            }
        }
    }
}

/// What the client has asked the game to do.
#[derive(Default)]
enum Progress {
    #[default]
    Stopped,
    /// The host runs it, at its own pace and with its own pads.
    Playing,
    Stepping(Box<Stepper>),
}

impl Progress {
    fn new(inspector: &Inspector, motion: Motion, direction: Direction) -> Self {
        Self::in_code_of(Cpu::M68k, inspector, motion, direction)
    }

    fn in_code_of(cpu: Cpu, inspector: &Inspector, motion: Motion, direction: Direction) -> Self {
        match (motion, direction) {
            (Motion::Continue, Direction::Forward) => Self::Playing,
            (motion, _) => {
                Self::Stepping(Box::new(Stepper::in_code_of(cpu, inspector, motion, direction)))
            }
        }
    }

    fn request(&self) -> HostRequest {
        if matches!(self, Self::Playing) { HostRequest::Play } else { HostRequest::Hold }
    }

    fn is_stepping(&self) -> bool {
        matches!(self, Self::Stepping(_))
    }

    /// Returns whether it was under way.
    fn stop(&mut self) -> bool {
        !matches!(std::mem::take(self), Self::Stopped)
    }

    fn advance(&mut self, inspector: &mut Inspector) -> Option<Break> {
        let Self::Stepping(stepper) = self else { return None };
        stepper.advance(inspector)
    }
}

/// How much of the game's log and warnings has been passed on.
#[derive(Default)]
struct LogCursor {
    frame: Option<u64>,
    told: usize,
}

impl LogCursor {
    fn take_news<'a>(&mut self, inspector: &'a Inspector) -> &'a [Note] {
        let frame = inspector.play.shown_frame();
        let notes = inspector.play.notes();
        let first = match frame.cmp(&self.frame) {
            std::cmp::Ordering::Less => notes.len(),
            std::cmp::Ordering::Equal => self.told.min(notes.len()),
            std::cmp::Ordering::Greater => 0,
        };
        *self = Self { frame, told: notes.len() };
        &notes[first..]
    }
}
