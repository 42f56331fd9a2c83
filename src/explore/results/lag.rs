//! The worst lag frames, each with the phase that took the time.

use super::evidence::before_last_frame;
use crate::debug::recording::Recording;
use crate::engine::phases::Phase;
use crate::explore::crew::Worker;
use crate::explore::leads::{Lag, Leads};
use crate::explore::subject::Subject;
use anyhow::Result;
use serde::Serialize;

const MOST_LAGS: usize = 3;

#[derive(Clone, Serialize)]
pub(crate) struct LagFigures {
    /// How many frames in a row lag.
    pub frames: u32,
    /// From the start of the first to the wait after the last.
    pub busy_cycles: u64,
    /// Otherwise a screen or a level was being loaded.
    pub in_play: bool,
    /// The innermost that takes most of the middle frame.
    pub phase: Option<String>,
    /// That one with its callers, outermost first.
    pub phases: Vec<String>,
}

/// Those in play, each with another cause. Loading counts only if there are none.
pub(super) fn worst(leads: &Leads) -> Vec<&Lag> {
    let mut lags: Vec<_> = leads.lags.values().collect();
    lags.sort_by_key(|lag| std::cmp::Reverse((lag.is_in_play, lag.busy_cycles)));
    lags.truncate(lags.iter().filter(|lag| lag.is_in_play).count().clamp(1, MOST_LAGS));
    lags
}

/// The longest of these, with all the calls of one name taken together, and so on inwards while that
/// is most of its caller's time.
fn costliest(phases: &[&Phase], least_cycles: u32) -> Vec<String> {
    let named = |name| phases.iter().filter(move |phase: &&&Phase| phase.name == name);
    let cycles_of = |phase: &Phase| named(phase.name.clone()).map(|it| it.cycles).sum::<u32>();
    let Some(longest) =
        phases.iter().max_by_key(|it| cycles_of(it)).filter(|it| cycles_of(it) >= least_cycles)
    else {
        return Vec::new();
    };
    let children: Vec<_> = named(longest.name.clone()).flat_map(|phase| &phase.children).collect();
    [vec![longest.label().into_owned()], costliest(&children, cycles_of(longest) / 2)].concat()
}

pub(super) fn explain(
    lag: &Lag,
    worker: &mut Worker,
    subject: &Subject,
) -> Result<(LagFigures, Recording)> {
    let recording = subject.recording_with(&lag.trail.inputs());
    let mut inspector = before_last_frame(&recording, worker, subject)?;
    inspector.finish_frame();
    let phases = costliest(&inspector.report().phases.iter().collect::<Vec<_>>(), 0);
    let &Lag { frames, busy_cycles, is_in_play: in_play, .. } = lag;
    Ok((
        LagFigures { frames, busy_cycles, in_play, phase: phases.last().cloned(), phases },
        recording,
    ))
}
