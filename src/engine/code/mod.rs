//! Debugging down to the instruction: breakpoints, stepping both ways, locals, a trace and a
//! profiler. They are methods of the [`Inspector`](super::Inspector), so every view shares them.

mod breakpoints;
pub(crate) mod completion;
mod cycles;
mod frames;
mod journey;
mod listing;
mod log_points;
mod lookout;
#[cfg(test)]
mod namesake_tests;
mod sources;
mod stepping;
mod trace;
mod triggers;
mod variables;

pub(crate) use breakpoints::{Breakpoint, BreakpointId, SetBreakpoint};
pub(crate) use cycles::{CallNode, Cost, CycleProfile};
pub(crate) use frames::StackFrame;
pub(crate) use journey::Journey;
pub(crate) use listing::{CodeLine, Cpu};
pub(crate) use stepping::{Grain, Motion};
pub(crate) use trace::TraceEntry;
pub(crate) use triggers::Trigger;

use crate::console::clock::MasterClock;
use frames::Viewpoint;

/// What the inspector keeps for debugging code.
#[derive(Default)]
pub(super) struct CodeState {
    breakpoints: Vec<SetBreakpoint>,
    last_id: u32,
    logged: log_points::Logged,
    /// The start of the faulting instruction that was last stopped at. Running on from there passes it.
    shown_fault: Option<MasterClock>,
    /// How the last stop is to be shown, for as long as the game stands there.
    viewpoint: Option<(MasterClock, Viewpoint)>,
}
