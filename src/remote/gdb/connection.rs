//! The thread that talks to clients, one at a time.

use super::packets::{Framer, LONGEST_PACKET, Received};
use super::target::Remote;
use super::{Job, StopReason};
use crate::inspector::Break;
use gdbstub::stub::state_machine::GdbStubStateMachine;
use gdbstub::stub::{DisconnectReason, GdbStub};
use std::convert::Infallible;
use std::io::{ErrorKind, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::Sender;
use std::time::Duration;

/// While the game runs, the socket is looked at this often.
const GLANCE_PERIOD: Duration = Duration::from_millis(10);
/// A client that has not read for this long is dropped.
const PATIENCE: Duration = Duration::from_secs(10);
const REFUSAL: &[u8] = b"+$E16#ac";
/// GDB waits for this after `vKill`, and `gdbstub` sends it only in extended mode.
const KILLED: &[u8] = b"$OK#9a";

/// Replies are gathered here, so that half of one is never sent.
#[derive(Default)]
struct Outbox(Vec<u8>);

impl gdbstub::conn::Connection for Outbox {
    type Error = Infallible;

    fn write(&mut self, byte: u8) -> Result<(), Infallible> {
        self.0.push(byte);
        Ok(())
    }

    fn flush(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}

type Stub = GdbStubStateMachine<'static, Remote, Outbox>;

pub(super) fn accept_clients(listener: &TcpListener, jobs: &Sender<Job>) {
    for stream in listener.incoming() {
        let Ok(stream) = stream else {
            std::thread::sleep(GLANCE_PERIOD);
            continue;
        };
        let remote = Remote::new(jobs.clone());
        let mut client = Client { stream, remote, greeting: Vec::new() };
        let _ = client.remote.ask(|debuggee, _| debuggee.has_client_left = false);
        // Even a packet that makes the protocol's crate panic must cost no more than its session.
        let ending = catch_unwind(AssertUnwindSafe(|| client.serve())).ok().flatten();
        let left = client.remote.ask(move |debuggee, inspector| {
            debuggee.remove_points(inspector, |_| true);
            debuggee.progress.stop();
            debuggee.has_client_left = true;
            debuggee.step_back = None;
            debuggee.was_killed = ending == Some(DisconnectReason::Kill);
        });
        if left.is_err() {
            return;
        }
    }
}

struct Client {
    stream: TcpStream,
    remote: Remote,
    /// The packet in which it said what it supports.
    greeting: Vec<u8>,
}

fn take_replies(stub: &mut Stub) -> Vec<u8> {
    let outbox = match stub {
        Stub::Idle(inner) => inner.borrow_conn(),
        Stub::Running(inner) => inner.borrow_conn(),
        Stub::CtrlCInterrupt(inner) => inner.borrow_conn(),
        Stub::Disconnected(inner) => inner.borrow_conn(),
    };
    std::mem::take(&mut outbox.0)
}

impl Client {
    /// `None` if the client vanished.
    fn serve(&mut self) -> Option<DisconnectReason> {
        self.stream.set_nodelay(true).ok()?;
        self.stream.set_write_timeout(Some(PATIENCE)).ok()?;
        let mut stub = self.new_stub()?;
        let mut framer = Framer::default();
        let mut buffer = [0; 4096];
        loop {
            stub = match stub {
                Stub::Running(running) => match self.remote.stops.recv_timeout(GLANCE_PERIOD) {
                    Ok(reason) => running.report_stop(&mut self.remote, reason).ok()?,
                    Err(_) => running.into(),
                },
                other => other,
            };
            self.stream.write_all(&take_replies(&mut stub)).ok()?;
            let length = self.read(&mut buffer, matches!(stub, Stub::Running(_)))?;
            for received in buffer[..length].iter().filter_map(|&byte| framer.push(byte)) {
                stub = self.answer(stub, received)?;
                if let Stub::Disconnected(ended) = &stub {
                    return Some(ended.get_reason());
                }
            }
        }
    }

    fn read(&mut self, buffer: &mut [u8], only_glances: bool) -> Option<usize> {
        self.stream.set_nonblocking(only_glances).ok()?;
        let outcome = self.stream.read(buffer).map_err(|error| error.kind());
        self.stream.set_nonblocking(false).ok()?;
        match outcome {
            Err(ErrorKind::WouldBlock | ErrorKind::Interrupted) => Some(0),
            other => other.ok().filter(|&length| length > 0),
        }
    }

    fn new_stub(&mut self) -> Option<Stub> {
        let builder = GdbStub::builder(Outbox::default()).packet_buffer_size(LONGEST_PACKET);
        let stub = builder.build().ok()?.run_state_machine(&mut self.remote).ok()?;
        let mut stub = self.feed(stub, &self.greeting.clone())?;
        take_replies(&mut stub);
        Some(stub)
    }

    fn answer(&mut self, mut stub: Stub, received: Received) -> Option<Stub> {
        let reply = match received {
            Received::Garbled => b"-".into(),
            Received::Refused => REFUSAL.into(),
            Received::Valid(packet) => match self.feed(stub, &packet) {
                Some(next) => {
                    let is_kill = packet.starts_with(b"$vKill");
                    if packet.starts_with(b"$qSupported") {
                        self.greeting = packet;
                    }
                    stub = next;
                    [&take_replies(&mut stub)[..], if is_kill { KILLED } else { b"" }].concat()
                }
                None => {
                    self.remote.ask(|debuggee, _| debuggee.progress.stop()).ok()?;
                    stub = self.new_stub()?;
                    REFUSAL.into()
                }
            },
        };
        self.stream.write_all(&reply).ok()?;
        Some(stub)
    }

    fn feed(&mut self, stub: Stub, packet: &[u8]) -> Option<Stub> {
        let was_running = matches!(stub, Stub::Running(_));
        let remote = &mut self.remote;
        let fed = packet.iter().try_fold(stub, |stub, &byte| match stub {
            Stub::Idle(idle) => idle.incoming_data(remote, byte).ok(),
            Stub::Running(running) => running.incoming_data(remote, byte).ok(),
            other => Some(other),
        })?;
        let Stub::CtrlCInterrupt(interrupt) = fed else { return Some(fed) };
        // The stop is reported as any other, unless the game has just stopped by itself.
        if was_running {
            remote.ask(|debuggee, _| debuggee.report(&Break::Stop("Ctrl-C".into()))).ok()?;
        }
        interrupt.interrupt_handled(remote, None::<StopReason>).ok()
    }
}
