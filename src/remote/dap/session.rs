//! One editor's time with the game: which request goes where, and how the game moves and stops.

use super::breakpoints::{self, Groups};
use super::code::Sources;
use super::variables::Handles;
use super::wire::{Body, Request, Wire, dispatch};
use super::{Attach, cpu_of_thread, memory, thread_of};
use crate::debug::tracker::record::NoteKind;
use crate::inspector::stepping::Direction::{Back, Forward};
use crate::inspector::stepping::{Direction, Grain, Motion};
use crate::inspector::{Break, Cpu, Inspector};
use crate::remote::{HostRequest, LINGER, LONGEST_TURN, LogCursor, Progress};
use anyhow::{Result, anyhow};
use dapts::{
    Capabilities, ContinueResponse, DisconnectArguments, InvalidatedAreas, InvalidatedEvent,
    NextArguments, OutputEventCategory, StepBackArguments, StepInArguments, StepOutArguments,
    SteppingGranularity, StoppedEvent, StoppedEventReason, Thread, ThreadsResponse, event,
};
use serde::Deserialize;
use serde::de::IgnoredAny;
use std::time::{Duration, Instant};

/// What matters to us of an editor's abilities. The crate's type also demands its name for us.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Initialize {
    lines_start_at1: Option<bool>,
    columns_start_at1: Option<bool>,
    supports_invalidated_event: Option<bool>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    /// It has yet to launch or attach.
    Greeting,
    /// The game is its own, but it has not been told of the build yet.
    Begun,
    Debugging,
}

pub(super) struct Session {
    pub wire: Wire,
    pub has_ended_game: bool,
    stage: Stage,
    progress: Progress,
    stops_on_entry: bool,
    takes_invalidations: bool,
    groups: Groups,
    sources: Sources,
    handles: Handles,
    log: LogCursor,
    /// The last run whose log points' lines were passed on.
    logged_run: u64,
    /// To be announced once the request at hand is answered.
    stop_to_announce: Option<StoppedEvent>,
    has_changed_game: bool,
}

fn capabilities() -> Capabilities {
    let yes = Some(true);
    Capabilities {
        exception_breakpoint_filters: Some(breakpoints::filters()),
        support_terminate_debuggee: yes,
        supports_conditional_breakpoints: yes,
        supports_configuration_done_request: yes,
        supports_data_breakpoint_bytes: yes,
        supports_data_breakpoints: yes,
        supports_disassemble_request: yes,
        supports_evaluate_for_hovers: yes,
        supports_function_breakpoints: yes,
        supports_hit_conditional_breakpoints: yes,
        supports_instruction_breakpoints: yes,
        supports_log_points: yes,
        supports_read_memory_request: yes,
        supports_set_expression: yes,
        supports_set_variable: yes,
        supports_step_back: yes,
        supports_stepping_granularity: yes,
        supports_terminate_request: yes,
        supports_write_memory_request: yes,
        ..Capabilities::default()
    }
}

fn grain(granularity: Option<SteppingGranularity>) -> Grain {
    match granularity {
        Some(SteppingGranularity::Instruction) => Grain::Instruction,
        _ => Grain::Line,
    }
}

fn stopped(reason: StoppedEventReason) -> StoppedEvent {
    let thread_id = Some(thread_of(Cpu::M68k));
    let all_threads_stopped = Some(true);
    StoppedEvent { reason, thread_id, all_threads_stopped, ..StoppedEvent::default() }
}

impl Session {
    pub fn new(wire: Wire) -> Self {
        Self {
            wire,
            has_ended_game: false,
            stage: Stage::Greeting,
            progress: Progress::Stopped,
            stops_on_entry: false,
            takes_invalidations: false,
            groups: Groups::default(),
            sources: Sources::default(),
            handles: Handles::default(),
            log: LogCursor::default(),
            logged_run: 0,
            stop_to_announce: None,
            has_changed_game: false,
        }
    }

    /// Call once `launch` or `attach` has been answered.
    pub fn begin(&mut self, stops_on_entry: bool) {
        self.stage = Stage::Begun;
        self.stops_on_entry = stops_on_entry;
        self.wire.announce::<event::Initialized>(Some(Capabilities::default()));
    }

    /// Leaves the game as it would be without this editor's breakpoints.
    pub fn leave(&mut self, inspector: &mut Inspector) {
        std::mem::take(&mut self.groups).remove_all(inspector);
    }

    pub fn request(&self) -> HostRequest {
        if self.stage == Stage::Greeting { HostRequest::Nothing } else { self.progress.request() }
    }

    pub fn poll(&mut self, inspector: &mut Inspector, mut wait: Duration) -> bool {
        let deadline = Instant::now() + LONGEST_TURN;
        while !self.wire.is_closed && Instant::now() < deadline {
            if self.stage == Stage::Begun {
                self.introduce(inspector);
            }
            if self.stage == Stage::Debugging {
                self.groups.apply_filters(inspector);
            }
            let is_stepping = self.progress.is_stepping();
            match self.wire.receive(if is_stepping { Duration::ZERO } else { wait }) {
                Some(request) if self.stage == Stage::Greeting => self.await_attach(&request),
                Some(request) => self.serve(&request, inspector),
                None if is_stepping => {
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

    fn introduce(&mut self, inspector: &Inspector) {
        const NO_LINES: &str =
            "This ROM has no line numbers; build it with -g (in SGDK, `make debug`).";
        self.stage = Stage::Debugging;
        self.logged_run = inspector.breakpoints.last_logged().run;
        for warning in inspector.game().warnings().iter() {
            self.wire.print(OutputEventCategory::Console, warning);
        }
        if inspector.symbols().lines.rows().is_empty() {
            self.wire.print(OutputEventCategory::Console, NO_LINES);
        }
    }

    fn await_attach(&mut self, request: &Request) {
        let mut stops_on_entry = None;
        let outcome = dispatch!(request, {
            Attach => |asked: Attach| {
                stops_on_entry = Some(asked.stop_on_entry);
                Ok(())
            },
            Launch => |IgnoredAny| Err(anyhow!("this game is running already; send `attach`")),
        }, self.answer_without_game(request));
        self.wire.respond(request, outcome);
        if let Some(stops) = stops_on_entry {
            self.begin(stops);
        }
    }

    pub fn answer_without_game(&mut self, request: &Request) -> Result<Body> {
        let command = &request.command;
        dispatch!(request, {
            Initialize => |asked: Initialize| {
                self.sources.line_shift = (asked.lines_start_at1 == Some(false)).into();
                self.sources.first_column = (asked.columns_start_at1 != Some(false)).into();
                self.takes_invalidations = asked.supports_invalidated_event == Some(true);
                Ok(capabilities())
            },
            Disconnect => |IgnoredAny| self.close(false),
            Terminate => |IgnoredAny| self.close(false),
        }, Err(anyhow!("`{command}` needs a game; send `launch` or `attach` first")))
    }

    fn close(&mut self, ends_game: bool) -> Result<()> {
        self.wire.is_closed = true;
        self.has_ended_game = ends_game;
        Ok(())
    }

    fn serve(&mut self, request: &Request, inspector: &mut Inspector) {
        let outcome = match &*request.command {
            "nextEvent" => self.start_event_step(inspector, Forward),
            "previousEvent" => self.start_event_step(inspector, Back),
            _ => self.answer_by_moving(request, inspector),
        };
        self.wire.respond(request, outcome);
        self.announce_stop();
        if std::mem::take(&mut self.handles.has_assigned) {
            self.has_changed_game = true;
            if self.takes_invalidations {
                let areas = Some(vec![InvalidatedAreas::Variables]);
                self.wire.announce::<event::Invalidated>(InvalidatedEvent {
                    areas,
                    ..Default::default()
                });
            }
        }
    }

    fn start(&mut self, inspector: &Inspector, motion: Motion, direction: Direction) -> Result<()> {
        self.start_in(thread_of(Cpu::M68k), inspector, motion, direction)
    }

    /// The protocol has no such step, so these requests are our own.
    fn start_event_step(&mut self, inspector: &Inspector, direction: Direction) -> Result<Body> {
        inspector.require_events()?;
        self.start(inspector, Motion::Event, direction).map(|()| Body::NONE)
    }

    fn start_in(
        &mut self,
        thread: u64,
        inspector: &Inspector,
        motion: Motion,
        direction: Direction,
    ) -> Result<()> {
        self.handles = Handles::default();
        self.progress = Progress::in_code_of(cpu_of_thread(thread), inspector, motion, direction);
        Ok(())
    }

    fn answer_by_moving(&mut self, request: &Request, inspector: &mut Inspector) -> Result<Body> {
        dispatch!(request, {
            ConfigurationDone => |IgnoredAny| {
                if !self.stops_on_entry {
                    return self.start(inspector, Motion::Continue, Forward);
                }
                self.stop_to_announce = Some(stopped(StoppedEventReason::Entry));
                Ok(())
            },
            Pause => |IgnoredAny| {
                let was_moving = self.progress.stop();
                self.stop_to_announce = was_moving.then(|| stopped(StoppedEventReason::Pause));
                Ok(())
            },
            Continue => |IgnoredAny| {
                self.start(inspector, Motion::Continue, Forward)?;
                Ok(ContinueResponse { all_threads_continued: Some(true) })
            },
            Next => |asked: NextArguments| {
                self.start_in(asked.thread_id, inspector, Motion::Over(grain(asked.granularity)), Forward)
            },
            StepIn => |asked: StepInArguments| {
                self.start_in(asked.thread_id, inspector, Motion::Into(grain(asked.granularity)), Forward)
            },
            StepOut => |asked: StepOutArguments| {
                self.start_in(asked.thread_id, inspector, Motion::Out, Forward)
            },
            StepBack => |asked: StepBackArguments| {
                let motion = match grain(asked.granularity) {
                    Grain::Instruction => Motion::Into(Grain::Instruction),
                    lines => Motion::Over(lines),
                };
                self.start_in(asked.thread_id, inspector, motion, Back)
            },
            ReverseContinue => |IgnoredAny| self.start(inspector, Motion::Continue, Back),
            Disconnect => |asked: DisconnectArguments| {
                self.close(asked.terminate_debuggee == Some(true))
            },
            Terminate => |IgnoredAny| self.close(true),
        }, self.answer_in_place(request, inspector))
    }

    fn answer_in_place(&mut self, request: &Request, inspector: &mut Inspector) -> Result<Body> {
        self.has_changed_game |= request.command.starts_with("set");
        let Self { groups, sources, handles, .. } = self;
        dispatch!(request, {
            Threads => |IgnoredAny| {
                let thread = |(cpu, name): (Cpu, &str)| Thread { id: thread_of(cpu), name: name.into() };
                let threads = [(Cpu::M68k, "68000"), (Cpu::Z80, "Z80")].map(thread).into();
                Ok(ThreadsResponse { threads })
            },
            StackTrace => |asked| Ok(sources.stack_trace(asked, inspector)),
            Disassemble => |asked| sources.disassemble(asked, inspector),
            Scopes => |asked| Ok(handles.scopes(asked)),
            Variables => |asked| handles.variables(asked, inspector),
            Evaluate => |asked| handles.evaluate(asked, inspector),
            SetVariable => |asked| handles.set_variable(asked, inspector),
            SetExpression => |asked| handles.set_expression(asked, inspector),
            DataBreakpointInfo => |asked| Ok(handles.data_breakpoint_info(asked, inspector)),
            ReadMemory => |asked| memory::read(asked, inspector),
            WriteMemory => |asked| {
                memory::write(asked, inspector).inspect(|_| handles.has_assigned = true)
            },
            SetBreakpoints => |asked| Ok(groups.set_in_file(asked, sources, inspector)),
            SetFunctionBreakpoints => |asked| Ok(groups.set_on_functions(asked, sources, inspector)),
            SetInstructionBreakpoints => |asked| Ok(groups.set_on_instructions(asked, inspector)),
            SetDataBreakpoints => |asked| Ok(groups.set_on_data(asked, inspector)),
            SetExceptionBreakpoints => |asked| Ok(groups.set_filters(asked, inspector)),
        }, Err(anyhow!("Megascope does not support `{}`", request.command)))
    }

    fn announce_stop(&mut self) {
        if let Some(stop) = self.stop_to_announce.take() {
            self.wire.announce::<event::Stopped>(stop);
        }
    }

    pub fn played(&mut self, inspector: &Inspector, stop: Option<Break>) {
        if self.stage != Stage::Debugging {
            return;
        }
        for note in self.log.take_news(inspector) {
            match note.kind {
                NoteKind::Log => self.wire.print(OutputEventCategory::Stdout, &note.text),
                _ => self.wire.print(OutputEventCategory::Stderr, &note.to_string()),
            }
        }
        let logged = inspector.breakpoints.last_logged();
        if std::mem::replace(&mut self.logged_run, logged.run) != logged.run {
            for note in &logged.notes {
                self.wire.print(OutputEventCategory::Console, &note.text);
            }
        }
        let Some(stop) = stop.filter(|_| self.progress.stop()) else { return };
        let description = Some(stop.to_string());
        let event = match stop {
            Break::Stepped => stopped(StoppedEventReason::Step),
            Break::StartOfHistory => stopped(StoppedEventReason::Entry),
            Break::Fault(text, _) => {
                StoppedEvent { text: Some(text), ..stopped(StoppedEventReason::Exception) }
            }
            Break::Breakpoint { id, .. } => StoppedEvent {
                hit_breakpoint_ids: Some(vec![id.0.into()]),
                ..stopped(self.groups.reason_for(id))
            },
            _ => stopped(StoppedEventReason::Pause),
        };
        let thread_id = Some(thread_of(inspector.stopped_cpu()));
        self.wire.announce::<event::Stopped>(StoppedEvent { description, thread_id, ..event });
    }
}
