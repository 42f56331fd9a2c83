//! Joins the editor that started us to a game that another Megascope is serving.

use super::wire::{PATIENCE, Request, Wire, read_message, write_message};
use anyhow::{Result, anyhow};
use dapts::{IEvent, TerminatedEvent, event};
use serde_json::Value;
use std::io::{self, BufReader};
use std::net::{Ipv4Addr, Shutdown, TcpStream};

const LONGEST_REPLY: u64 = 256 << 20;

pub(super) struct Relay {
    replies: BufReader<TcpStream>,
    game: TcpStream,
}

impl Relay {
    /// The game is given the editor's `initialize`, which has been answered already.
    pub fn connect(port: u16, initialize: &Request, attach: &Request) -> Result<Self> {
        let game = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).map_err(|error| {
            anyhow!("no game is served on 127.0.0.1:{port}: {error}; start one with `megascope dap ROM --port {port}`")
        })?;
        Self::greet(game, initialize, attach).map_err(|_| {
            anyhow!("127.0.0.1:{port} does not answer; another editor may be attached, or it is not the port of `megascope dap`")
        })
    }

    fn greet(mut game: TcpStream, initialize: &Request, attach: &Request) -> io::Result<Self> {
        let mut replies = BufReader::new(game.try_clone()?);
        game.set_nodelay(true)?;
        replies.get_ref().set_read_timeout(Some(PATIENCE))?;
        write_message(&mut game, initialize)?;
        read_message::<dapts::Response>(&mut replies, LONGEST_REPLY)?.map_err(io::Error::other)?;
        replies.get_ref().set_read_timeout(None)?;
        write_message(&mut game, attach)?;
        Ok(Self { replies, game })
    }

    /// Passes messages both ways, until either side leaves.
    pub fn run(self, editor: &mut Wire) {
        let Self { mut replies, mut game } = self;
        let requests = editor.take_requests();
        std::thread::spawn(move || {
            let _ = requests.iter().flatten().try_for_each(|it| write_message(&mut game, &it));
            let _ = game.shutdown(Shutdown::Write);
        });
        let mut has_told_of_end = false;
        while let Ok(Ok(reply)) = read_message::<Value>(&mut replies, LONGEST_REPLY) {
            has_told_of_end |= reply["event"] == event::Terminated::EVENT;
            editor.send(reply);
        }
        if !has_told_of_end {
            editor.announce::<event::Terminated>(TerminatedEvent { restart: None });
        }
    }
}
