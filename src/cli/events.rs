//! A frame's events, for `inspect --events` and `--event`.

use crate::inspector::stepping::{Direction, Motion, Stepper};
use crate::inspector::{Break, Inspector};
use crate::symbols::value::Value;
use anyhow::Result;
use indexmap::IndexMap;
use serde::Serialize;
use std::fmt;
use std::io::{self, Write};
use std::sync::Arc;

/// The game at the start of an event.
#[derive(Serialize)]
pub(super) struct EventStop {
    /// From 1 in each frame.
    number: usize,
    scanline: u16,
    function: Arc<str>,
    file: String,
    line: u32,
    locals: IndexMap<Arc<str>, Value>,
}

impl EventStop {
    fn here(inspector: &Inspector, number: usize) -> Option<Self> {
        let stack = inspector.stack();
        let frame = stack.frames().into_iter().next()?;
        let source = frame.source?;
        Some(Self {
            number,
            scanline: inspector.console().scanline(),
            function: frame.function,
            file: inspector.symbols().lines.file(source.file).name.clone(),
            line: source.line,
            locals: stack.locals(0).into_iter().map(|it| (it.name, it.cell.value)).collect(),
        })
    }

    pub fn write_with_locals(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "{self}")?;
        self.locals.iter().try_for_each(|(name, value)| writeln!(out, "  {name} = {value}"))?;
        writeln!(out)
    }
}

impl fmt::Display for EventStop {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { number, scanline, function, file, line, .. } = self;
        write!(out, "event {number}, scanline {scanline}: {function} at {file}:{line}")
    }
}

/// Steps from event to event, until the frame ends or the game stands at the `last` that is wanted.
pub(super) fn run_through(
    inspector: &mut Inspector,
    frame: u64,
    last: Option<u32>,
) -> Vec<EventStop> {
    let mut stops = Vec::new();
    let mut stepper = Stepper::new(inspector, Motion::Event, Direction::Forward);
    while last != Some(stops.len() as u32) && inspector.play.moment().frame <= frame {
        match stepper.advance(inspector) {
            Some(Break::Stepped) if inspector.play.moment().frame == frame => {
                stops.extend(EventStop::here(inspector, stops.len() + 1));
                stepper = Stepper::new(inspector, Motion::Event, Direction::Forward);
            }
            Some(Break::Fault(..)) => break,
            _ => {}
        }
    }
    stops
}

pub(super) fn list(out: &mut impl Write, stops: &[EventStop], as_json: bool) -> Result<()> {
    for stop in stops {
        writeln!(out, "{}", if as_json { serde_json::to_string(stop)? } else { stop.to_string() })?;
    }
    Ok(())
}
