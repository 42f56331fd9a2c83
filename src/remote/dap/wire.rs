//! The protocol's messages: JSON behind a `Content-Length` header.

use super::thread_of;
use crate::inspector::Cpu;
use anyhow::{Result, anyhow};
use dapts::{ErrorResponse, IEvent, IRequest, OutputEvent, OutputEventCategory, event};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

const LONGEST_REQUEST: u64 = 1 << 20;
const MOST_WAITING: usize = 64;
const HEADER: &[u8] = b"content-length:";
const LONGEST_HEADER_LINE: u64 = 256;
/// An editor that has not read for this long is dropped.
pub(super) const PATIENCE: Duration = Duration::from_secs(10);

/// A response's body. Only [`Request::answer`] makes one, so it is of the type that its request has.
pub(super) struct Body(Option<Value>);

impl Body {
    /// For a request of our own, which has no type.
    pub const NONE: Self = Self(None);
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(tag = "type", rename = "request")]
pub(super) struct Request {
    seq: i64,
    pub command: String,
    #[serde(default)]
    arguments: Option<serde_json::Map<String, Value>>,
}

impl Request {
    pub fn arguments<A: DeserializeOwned>(&self) -> Result<A> {
        let mut arguments = self.arguments.clone().unwrap_or_default();
        // A request that names no thread is about the 68000.
        arguments.entry("threadId").or_insert(thread_of(Cpu::M68k).into());
        A::deserialize(Value::Object(arguments))
            .map_err(|error| anyhow!("the arguments of `{}` are wrong: {error}", self.command))
    }

    /// `A` is the crate's type for the arguments, unless that is wrong: it has no negative offsets.
    pub fn answer<R: IRequest, A: DeserializeOwned>(
        &self,
        handler: impl FnOnce(A) -> Result<R::Response>,
    ) -> Result<Body> {
        let body = serde_json::to_value(handler(self.arguments()?)?)?;
        Ok(Body(Some(body).filter(|body| !body.is_null())))
    }
}

/// Answers a request with the handler that is listed for its kind, or else with the last arm.
macro_rules! dispatch {
    ($request:expr, { $($kind:ident => $handler:expr,)* }, $otherwise:expr) => {
        match &*$request.command {
            $(<dapts::request::$kind as dapts::IRequest>::COMMAND => {
                $request.answer::<dapts::request::$kind, _>($handler)
            })*
            _ => $otherwise,
        }
    };
}
pub(super) use dispatch;

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "camelCase")]
enum Outgoing<'a> {
    Response {
        command: &'a str,
        #[serde(flatten)]
        response: dapts::Response,
    },
    Event(dapts::Event),
}

/// Whatever comes before a header is passed over, so that a bad message costs only itself.
pub(super) fn read_message<T: DeserializeOwned>(
    input: &mut impl BufRead,
    longest: u64,
) -> io::Result<Result<T, String>> {
    let mut recent = [0u8; HEADER.len()];
    while !recent.eq_ignore_ascii_case(HEADER) {
        recent.rotate_left(1);
        input.read_exact(&mut recent[HEADER.len() - 1..])?;
    }
    let mut line = || {
        let mut bytes = Vec::new();
        input.by_ref().take(LONGEST_HEADER_LINE).read_until(b'\n', &mut bytes)?;
        io::Result::Ok(String::from_utf8_lossy(&bytes).trim().to_owned())
    };
    let Some(length) = line()?.parse().ok().filter(|&length: &u64| length <= longest) else {
        return Ok(Err(format!("its length must be a number up to {longest}")));
    };
    while !line()?.is_empty() {}
    let mut body = vec![0; length as usize];
    input.read_exact(&mut body)?;
    Ok(serde_json::from_slice(&body).map_err(|error| error.to_string()))
}

pub(super) fn write_message(output: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let body = serde_json::to_string(message)?;
    output.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())?;
    output.flush()
}

pub(super) type Requests = Receiver<Result<Request, String>>;

/// The way to one editor.
pub(super) struct Wire {
    requests: Requests,
    output: Box<dyn Write>,
    socket: Option<TcpStream>,
    sent: u64,
    pub is_closed: bool,
}

impl Wire {
    pub fn on_standard_streams() -> Self {
        Self::new(io::stdin(), Box::new(io::stdout()), None)
    }

    pub fn on_socket(socket: TcpStream) -> io::Result<Self> {
        socket.set_nonblocking(false)?;
        socket.set_nodelay(true)?;
        socket.set_write_timeout(Some(PATIENCE))?;
        Ok(Self::new(socket.try_clone()?, Box::new(socket.try_clone()?), Some(socket)))
    }

    fn new(
        input: impl Read + Send + 'static,
        output: Box<dyn Write>,
        socket: Option<TcpStream>,
    ) -> Self {
        let (sender, requests) = mpsc::sync_channel(MOST_WAITING);
        std::thread::spawn(move || {
            let mut input = BufReader::new(input);
            while read_message(&mut input, LONGEST_REQUEST)
                .is_ok_and(|message| sender.send(message).is_ok())
            {}
        });
        Self { requests, output, socket, sent: 0, is_closed: false }
    }

    pub fn receive(&mut self, wait: Duration) -> Option<Request> {
        match self.requests.recv_timeout(wait) {
            Ok(Ok(request)) => return Some(request),
            Ok(Err(cause)) => self
                .print(OutputEventCategory::Stderr, &format!("a message was passed over: {cause}")),
            Err(error) => self.is_closed |= error == RecvTimeoutError::Disconnected,
        }
        None
    }

    /// For another thread to read from now on.
    pub fn take_requests(&mut self) -> Requests {
        std::mem::replace(&mut self.requests, mpsc::channel().1)
    }

    /// Gives a response or an event its number.
    pub fn send(&mut self, message: impl Serialize) {
        let Ok(Value::Object(mut message)) = serde_json::to_value(message) else { return };
        self.sent += 1;
        message.insert("seq".into(), self.sent.into());
        self.is_closed |= write_message(&mut self.output, &message).is_err();
    }

    pub fn respond(&mut self, request: &Request, outcome: Result<Body>) {
        let response = match outcome {
            Ok(Body(body)) => dapts::Response::new(request.seq, true, None, body),
            Err(error) => {
                let message = format!("{error:#}");
                let body = ErrorResponse::default();
                dapts::Response::new(request.seq, false, Some(message), Some(body))
            }
        };
        self.send(Outgoing::Response { command: &request.command, response });
    }

    pub fn announce<E: IEvent>(&mut self, body: E::Body) {
        self.send(Outgoing::Event(dapts::Event::new(0, E::EVENT.into(), body)));
    }

    pub fn print(&mut self, category: OutputEventCategory, line: &str) {
        let category = Some(category);
        let output = format!("{line}\n");
        self.announce::<event::Output>(OutputEvent { category, output, ..Default::default() });
    }
}

impl Drop for Wire {
    /// The reading thread holds the socket open until it is shut down.
    fn drop(&mut self) {
        if let Some(socket) = &self.socket {
            let _ = socket.shutdown(Shutdown::Both);
        }
    }
}
