//! GDB's remote protocol, on 127.0.0.1.
//!
//! A thread of its own talks to the client, so that no client can stall the game. It sends the
//! host a job for whatever needs the inspector.

mod arch;
mod connection;
mod monitor;
mod packets;
mod target;

use super::{HostRequest, LINGER, LONGEST_TURN, LogCursor, Progress, Server, listen_locally};
use crate::console::m68k::Vector;
use crate::inspector::breakpoints::BreakpointId;
use crate::inspector::stepping::Motion;
use crate::inspector::{Break, Inspector};
use anyhow::Result;
use gdbstub::common::Signal;
use gdbstub::stub::SingleThreadStopReason;
use gdbstub::target::ext::base::reverse_exec::ReplayLogPosition;
use gdbstub::target::ext::breakpoints::WatchKind;
use std::net::SocketAddr;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

type StopReason = SingleThreadStopReason<u32>;
type Job = Box<dyn FnOnce(&mut Debuggee, &mut Inspector) + Send>;

/// A breakpoint as the client knows it, with the address's upper byte.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Point {
    Software(u32),
    Hardware(u32),
    Watch(u32, u32, WatchKind),
    /// Set by `monitor break`.
    Monitor,
}

/// The host's side of a session.
#[derive(Default)]
struct Debuggee {
    progress: Progress,
    points: Vec<(Point, BreakpointId)>,
    /// What `monitor back` has made of a step back, if not one instruction.
    step_back: Option<Motion>,
    /// What `monitor event` has made of the next step, in either direction.
    next_step: Option<Motion>,
    /// Where the client waits to hear why the game has stopped.
    stops: Option<Sender<StopReason>>,
    has_changed_game: bool,
    has_client_left: bool,
    was_killed: bool,
}

impl Debuggee {
    fn report(&mut self, stop: &Break) {
        let point = |id| self.points.iter().find(|point| point.1 == id).map(|point| point.0);
        let reason = match *stop {
            Break::Stepped => StopReason::DoneStep,
            Break::StartOfHistory => {
                StopReason::ReplayLog { tid: None, pos: ReplayLogPosition::Begin }
            }
            Break::Breakpoint { id, .. } => match point(id) {
                Some(Point::Software(_)) => StopReason::SwBreak(()),
                Some(Point::Hardware(_)) => StopReason::HwBreak(()),
                Some(Point::Watch(addr, _, kind)) => StopReason::Watch { tid: (), kind, addr },
                _ => StopReason::Signal(Signal::SIGTRAP),
            },
            Break::Fault(_, vector) => StopReason::Signal(match vector {
                Some(Vector::ADDRESS_ERROR) => Signal::SIGBUS,
                Some(Vector::DIVISION_BY_ZERO) => Signal::SIGFPE,
                Some(_) => Signal::SIGILL,
                None => Signal::SIGSEGV,
            }),
            _ => StopReason::Signal(Signal::SIGINT),
        };
        self.progress.stop();
        if let Some(stops) = self.stops.take() {
            let _ = stops.send(reason);
        }
    }

    fn remove_points(
        &mut self,
        inspector: &mut Inspector,
        mut goes: impl FnMut(Point) -> bool,
    ) -> bool {
        let removed = self.points.extract_if(.., |(point, _)| goes(*point));
        removed.map(|(_, id)| inspector.breakpoints.remove(id)).count() > 0
    }
}

pub(crate) struct GdbServer {
    address: SocketAddr,
    jobs: Receiver<Job>,
    debuggee: Debuggee,
    log: Option<LogCursor>,
}

impl GdbServer {
    /// Port 0 takes any that is free. With `prints_log`, the game's log goes to standard error.
    pub fn listen(port: u16, prints_log: bool) -> Result<Self> {
        let listener = listen_locally(port)?;
        let address = listener.local_addr()?;
        let (sender, jobs) = mpsc::channel();
        std::thread::spawn(move || connection::accept_clients(&listener, &sender));
        let log = prints_log.then(LogCursor::default);
        Ok(Self { address, jobs, debuggee: Debuggee::default(), log })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }
}

impl Server for GdbServer {
    fn poll(&mut self, inspector: &mut Inspector, mut wait: Duration) -> bool {
        inspector.breakpoints.on_fault |= !self.debuggee.has_client_left;
        let deadline = Instant::now() + LONGEST_TURN;
        loop {
            let is_stepping = self.debuggee.progress.is_stepping();
            match self.jobs.recv_timeout(if is_stepping { Duration::ZERO } else { wait }) {
                Ok(job) => job(&mut self.debuggee, inspector),
                Err(_) if is_stepping => {
                    let stop = self.debuggee.progress.advance(inspector);
                    self.debuggee.has_changed_game = true;
                    self.played(inspector, stop);
                }
                Err(_) => break,
            }
            wait = LINGER;
            if Instant::now() > deadline {
                break;
            }
        }
        std::mem::take(&mut self.debuggee.has_changed_game)
    }

    fn request(&self) -> HostRequest {
        match &self.debuggee {
            Debuggee { was_killed: true, .. } => HostRequest::Quit,
            Debuggee { has_client_left: true, .. } => HostRequest::Nothing,
            debuggee => debuggee.progress.request(),
        }
    }

    fn played(&mut self, inspector: &Inspector, stop: Option<Break>) {
        for note in self.log.iter_mut().flat_map(|log| log.take_news(inspector)) {
            crate::terminal::tell(note);
        }
        stop.inspect(|stop| self.debuggee.report(stop));
    }
}
