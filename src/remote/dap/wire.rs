//! The protocol's messages: JSON behind a `Content-Length` header.

use anyhow::{Result, anyhow};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

const LONGEST_MESSAGE: u64 = 1 << 20;
const MOST_WAITING: usize = 64;
const HEADER: &[u8] = b"content-length:";
const LONGEST_HEADER_LINE: u64 = 256;

#[derive(Deserialize)]
pub(super) struct Request {
    seq: i64,
    pub command: String,
    #[serde(default)]
    arguments: Value,
}

impl Request {
    pub fn arguments<T: DeserializeOwned>(&self) -> Result<T> {
        let empty = json!({});
        T::deserialize(if self.arguments.is_null() { &empty } else { &self.arguments })
            .map_err(|error| anyhow!("the arguments of `{}` are wrong: {error}", self.command))
    }
}

/// Whatever comes before a header is passed over, so that a bad message costs only itself.
fn read_message(input: &mut impl BufRead) -> io::Result<Result<Request, String>> {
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
    let Some(length) = line()?.parse().ok().filter(|&length: &u64| length <= LONGEST_MESSAGE)
    else {
        return Ok(Err(format!("its length must be a number up to {LONGEST_MESSAGE}")));
    };
    while !line()?.is_empty() {}
    let mut body = vec![0; length as usize];
    input.read_exact(&mut body)?;
    Ok(serde_json::from_slice(&body).map_err(|error| error.to_string()))
}

/// The editor, on standard input and output.
pub(super) struct Wire {
    requests: Receiver<Result<Request, String>>,
    sent: u64,
    pub is_closed: bool,
}

impl Wire {
    pub fn open() -> Self {
        let (sender, requests) = mpsc::sync_channel(MOST_WAITING);
        std::thread::spawn(move || {
            let mut input = BufReader::new(io::stdin());
            while read_message(&mut input).is_ok_and(|message| sender.send(message).is_ok()) {}
        });
        Self { requests, sent: 0, is_closed: false }
    }

    pub fn receive(&mut self, wait: Duration) -> Option<Request> {
        match self.requests.recv_timeout(wait) {
            Ok(Ok(request)) => return Some(request),
            Ok(Err(cause)) => self.print("stderr", &format!("a message was passed over: {cause}")),
            Err(error) => self.is_closed |= error == RecvTimeoutError::Disconnected,
        }
        None
    }

    fn send(&mut self, mut message: Value) {
        self.sent += 1;
        message["seq"] = self.sent.into();
        let (body, mut output) = (message.to_string(), io::stdout().lock());
        let written = write!(output, "Content-Length: {}\r\n\r\n{body}", body.len());
        self.is_closed |= written.and_then(|()| output.flush()).is_err();
    }

    pub fn respond(&mut self, request: &Request, outcome: Result<Value>) {
        let mut response = json!({
            "type": "response", "request_seq": request.seq, "command": request.command,
            "success": outcome.is_ok(),
        });
        match outcome {
            Ok(Value::Null) => {}
            Ok(body) => response["body"] = body,
            Err(error) => response["message"] = format!("{error:#}").into(),
        }
        self.send(response);
    }

    pub fn announce(&mut self, event: &str, body: Value) {
        self.send(json!({ "type": "event", "event": event, "body": body }));
    }

    pub fn print(&mut self, category: &str, line: &str) {
        self.announce("output", json!({ "category": category, "output": format!("{line}\n") }));
    }
}
