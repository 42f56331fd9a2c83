//! Why the game has stopped.

use super::breakpoints::BreakpointId;
use crate::console::m68k::Vector;
use std::fmt;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Break {
    Lag,
    SceneChanged(Option<Arc<str>>),
    /// This condition has become true.
    Condition(String),
    /// The game or its profile asked. This and those below come within a frame.
    Stop(String),
    Breakpoint {
        id: BreakpointId,
        what: String,
    },
    /// The next instruction raises this exception, or without one, crashes the console.
    Fault(String, Option<Vector>),
    Stepped,
    StartOfHistory,
}

impl fmt::Display for Break {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Lag => write!(out, "the frame lagged"),
            Self::SceneChanged(scene) => {
                write!(out, "the scene changed to {}", scene.as_deref().unwrap_or("none"))
            }
            Self::Condition(text) => write!(out, "`{text}` became true"),
            Self::Stop(reason) | Self::Breakpoint { what: reason, .. } | Self::Fault(reason, _) => {
                write!(out, "{reason}")
            }
            Self::Stepped => write!(out, "stepped"),
            Self::StartOfHistory => write!(out, "history starts here"),
        }
    }
}
