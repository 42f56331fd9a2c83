//! The Debug Adapter Protocol, which VS Code and other editors speak, on standard input and output.

mod breakpoints;
mod code;
mod variables;
mod wire;

use super::{LINGER, LONGEST_TURN, LogCursor, Progress, Server, Wish};
use crate::debug::tracker::record::NoteKind;
use crate::engine::Inspector;
use crate::engine::code::{Grain, Motion};
use crate::engine::inspector::{Break, Direction};
use anyhow::{Result, anyhow, bail};
use breakpoints::Groups;
use code::Sources;
use serde::Deserialize;
use serde_json::{Value, json};
use std::path::PathBuf;
use std::time::{Duration, Instant};
use variables::Handles;
use wire::{Request, Wire};

/// The 68000.
const THREAD: u32 = 1;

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

pub(crate) struct DapServer {
    wire: Wire,
    progress: Progress,
    stops_on_entry: bool,
    groups: Groups,
    sources: Sources,
    handles: Handles,
    log: LogCursor,
    /// To be announced once the request at hand is answered.
    stop_to_announce: Option<Value>,
    has_changed_game: bool,
}

fn capabilities() -> Value {
    let mut capabilities = json!({ "exceptionBreakpointFilters": breakpoints::filters() });
    for feature in [
        "ConfigurationDoneRequest",
        "FunctionBreakpoints",
        "ConditionalBreakpoints",
        "HitConditionalBreakpoints",
        "DataBreakpoints",
        "InstructionBreakpoints",
        "EvaluateForHovers",
        "StepBack",
        "SteppingGranularity",
        "SetVariable",
        "SetExpression",
        "DisassembleRequest",
        "TerminateRequest",
    ] {
        capabilities[format!("supports{feature}")] = true.into();
    }
    capabilities
}

impl DapServer {
    /// Answers the editor until `open` has opened a game for it. `None` if it leaves first.
    pub fn await_launch<T>(mut open: impl FnMut(&Launch) -> Result<T>) -> Option<(Self, T)> {
        #[derive(Deserialize)]
        struct Initialize {
            #[serde(rename = "linesStartAt1")]
            counts_from_one: Option<bool>,
        }
        let mut server = Self {
            wire: Wire::open(),
            progress: Progress::Stopped,
            stops_on_entry: false,
            groups: Groups::default(),
            sources: Sources::default(),
            handles: Handles::default(),
            log: LogCursor::default(),
            stop_to_announce: None,
            has_changed_game: false,
        };
        while !server.wire.is_closed {
            let Some(request) = server.wire.receive(Duration::from_secs(1)) else { continue };
            let mut opened = None;
            let outcome = match &*request.command {
                "initialize" => request.arguments().map(|Initialize { counts_from_one }| {
                    server.sources.line_shift = (counts_from_one == Some(false)).into();
                    capabilities()
                }),
                "launch" => request.arguments().and_then(|launch: Launch| {
                    (server.stops_on_entry, opened) = (launch.stop_on_entry, Some(open(&launch)?));
                    Ok(Value::Null)
                }),
                "disconnect" | "terminate" => Ok(server.close()),
                other => Err(anyhow!("`{other}` needs a game; send `launch` first")),
            };
            server.wire.respond(&request, outcome);
            if let Some(opened) = opened {
                server.wire.announce("initialized", json!({}));
                return Some((server, opened));
            }
        }
        None
    }

    /// A line for the editor's console.
    pub fn tell(&mut self, line: &str) {
        self.wire.print("console", line);
    }

    /// The game has ended.
    pub fn finish(&mut self) {
        self.wire.announce("exited", json!({ "exitCode": 0 }));
        self.wire.announce("terminated", json!({}));
    }

    fn close(&mut self) -> Value {
        self.wire.is_closed = true;
        Value::Null
    }

    fn answer(&mut self, request: &Request, inspector: &mut Inspector) -> Result<Value> {
        use Direction::{Back, Forward};
        #[derive(Deserialize)]
        struct Step {
            granularity: Option<String>,
        }
        let grain = || match request.arguments() {
            Ok(Step { granularity: Some(name) }) if name == "instruction" => Grain::Instruction,
            _ => Grain::Line,
        };
        let (motion, direction) = match &*request.command {
            "configurationDone" if self.stops_on_entry => {
                self.stop_to_announce = Some(json!({ "reason": "entry" }));
                return Ok(Value::Null);
            }
            "pause" => {
                self.stop_to_announce = self.progress.stop().then(|| json!({ "reason": "pause" }));
                return Ok(Value::Null);
            }
            "configurationDone" | "continue" => (Motion::Continue, Forward),
            "next" => (Motion::Over(grain()), Forward),
            "stepIn" => (Motion::Into(grain()), Forward),
            "stepOut" => (Motion::Out, Forward),
            "stepBack" if grain() == Grain::Line => (Motion::Over(Grain::Line), Back),
            "stepBack" => (Motion::Into(Grain::Instruction), Back),
            "reverseContinue" => (Motion::Continue, Back),
            _ => return self.answer_in_place(request, inspector),
        };
        self.handles = Handles::default();
        self.progress = Progress::new(inspector, motion, direction);
        Ok(json!({ "allThreadsContinued": true }))
    }

    fn answer_in_place(&mut self, request: &Request, inspector: &mut Inspector) -> Result<Value> {
        self.has_changed_game |= request.command.starts_with("set");
        match &*request.command {
            "disconnect" | "terminate" => Ok(self.close()),
            "threads" => Ok(json!({ "threads": [{ "id": THREAD, "name": "68000" }] })),
            "stackTrace" => self.sources.stack_trace(request, inspector),
            "disassemble" => self.sources.disassemble(request, inspector),
            "scopes" => self.handles.scopes(request),
            "variables" => self.handles.variables(request, inspector),
            "evaluate" => self.handles.evaluate(request, inspector),
            "setVariable" => self.handles.set_variable(request, inspector),
            "setExpression" => self.handles.set_expression(request, inspector),
            "dataBreakpointInfo" => self.handles.data_breakpoint_info(request, inspector),
            "setExceptionBreakpoints" => self.groups.set_filters(request, inspector),
            "setBreakpoints"
            | "setFunctionBreakpoints"
            | "setInstructionBreakpoints"
            | "setDataBreakpoints" => self.groups.set(request, &mut self.sources, inspector),
            other => bail!("Megascope does not support `{other}`"),
        }
    }

    fn announce_stop(&mut self) {
        if let Some(mut body) = self.stop_to_announce.take() {
            (body["threadId"], body["allThreadsStopped"]) = (THREAD.into(), true.into());
            self.wire.announce("stopped", body);
        }
    }
}

impl Server for DapServer {
    fn poll(&mut self, inspector: &mut Inspector, mut wait: Duration) -> bool {
        inspector.breaks.on_fault = !self.groups.ignores_faults;
        let deadline = Instant::now() + LONGEST_TURN;
        while !self.wire.is_closed && Instant::now() < deadline {
            let is_travelling = self.progress.is_travelling();
            match self.wire.receive(if is_travelling { Duration::ZERO } else { wait }) {
                Some(request) => {
                    let outcome = self.answer(&request, inspector);
                    self.wire.respond(&request, outcome);
                    self.announce_stop();
                }
                None if is_travelling => {
                    let stop = self.progress.advance(inspector);
                    self.has_changed_game = true;
                    self.played(inspector, stop);
                }
                None => break,
            }
            wait = LINGER;
        }
        std::mem::take(&mut self.has_changed_game)
    }

    fn wish(&self) -> Wish {
        if self.wire.is_closed { Wish::Quit } else { self.progress.wish() }
    }

    fn played(&mut self, inspector: &Inspector, stop: Option<Break>) {
        for note in self.log.take_news(inspector) {
            match note.kind {
                NoteKind::Log => self.wire.print("stdout", &note.text),
                _ => self.wire.print("stderr", &note.to_string()),
            }
        }
        let Some(stop) = stop.filter(|_| self.progress.stop()) else { return };
        let mut body = json!({ "description": stop.to_string() });
        body["reason"] = match stop {
            Break::Stepped => "step",
            Break::StartOfHistory => "entry",
            Break::Fault(text, _) => {
                body["text"] = text.into();
                "exception"
            }
            Break::Breakpoint { id, .. } => {
                body["hitBreakpointIds"] = json!([id.0]);
                self.groups.reason_for(id)
            }
            _ => "pause",
        }
        .into();
        self.stop_to_announce = Some(body);
        self.announce_stop();
    }
}
