//! Which phase made a frame long: each one's cycles against its usual cost.

use super::Reports;
use crate::engine::phases::{Phase, PhaseKind, label_of};
use crate::inspector::Play;
use indexmap::IndexMap;
use serde::Serialize;
use std::fmt;
use std::sync::Arc;

/// The usual cost is the median over those of this many earlier frames that did not lag.
const FRAMES_COMPARED: u64 = 32;

/// By a phase's path, and whether it is the main loop's own code.
type Costs = IndexMap<(Vec<Arc<str>>, bool), u32>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Growth {
    /// The phase's name, after those of its parents.
    pub path: Vec<Arc<str>>,
    /// It is the work of the main loop's function, outside its calls.
    pub is_own_code: bool,
    /// Of all its calls in the frame.
    pub cycles: u32,
    pub usual_cycles: u32,
}

impl Growth {
    pub fn extra_cycles(&self) -> u32 {
        self.cycles.saturating_sub(self.usual_cycles)
    }

    pub fn label(&self) -> String {
        label_of(&self.path.join(" > "), self.is_own_code).into()
    }

    /// Whether the other's cycles include its own.
    pub fn lies_within(&self, other: &Self) -> bool {
        self.is_own_code == other.is_own_code && self.path.starts_with(&other.path)
    }
}

impl fmt::Display for Growth {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "{} took {} cycles, against its usual {}",
            self.label(),
            self.cycles,
            self.usual_cycles
        )
    }
}

fn add_costs(phases: &[Phase], parents: &[Arc<str>], costs: &mut Costs) {
    // Waiting fills whatever the work leaves, so it never makes a frame long.
    for phase in phases.iter().filter(|phase| phase.kind != PhaseKind::Wait) {
        let path = [parents, std::slice::from_ref(&phase.name)].concat();
        add_costs(&phase.children, &path, costs);
        *costs.entry((path, phase.kind == PhaseKind::OwnCode)).or_default() += phase.cycles;
    }
}

impl Reports {
    /// The phases that took longer in a frame than they usually do. The first is the likeliest
    /// cause: the deepest one that accounts for most of the largest growth.
    pub fn growth(&self, play: &Play, frame: u64) -> Vec<Growth> {
        let mut earlier = Vec::new();
        play.replay(
            frame.saturating_sub(FRAMES_COMPARED)..frame.saturating_add(1),
            |number, player| {
                let mut costs = Costs::new();
                add_costs(&self.phases_of(player.raw_record(), play.profile()), &[], &mut costs);
                earlier.push((number, player.raw_record().lag, costs));
            },
        );
        let Some((_, _, costs)) = earlier.pop_if(|(number, ..)| *number == frame) else {
            return Vec::new();
        };
        if earlier.iter().any(|(_, lag, _)| !lag) {
            earlier.retain(|(_, lag, _)| !lag);
        }
        let compare = |(key, cycles)| {
            let mut usual: Vec<_> =
                earlier.iter().map(|(.., costs)| costs.get(&key).copied().unwrap_or(0)).collect();
            usual.sort_unstable();
            let usual_cycles = usual.get(usual.len() / 2).copied().unwrap_or(0);
            let (path, is_own_code) = key;
            Growth { path, is_own_code, cycles, usual_cycles }
        };
        let mut grown: Vec<_> =
            costs.into_iter().map(compare).filter(|growth| growth.extra_cycles() > 0).collect();
        grown.sort_by_key(|growth| (std::cmp::Reverse(growth.extra_cycles()), growth.path.len()));
        let explains = |growth: &Growth| {
            growth.lies_within(&grown[0]) && growth.extra_cycles() > grown[0].extra_cycles() / 2
        };
        if let Some(cause) = grown.iter().rposition(explains) {
            grown[..=cause].rotate_right(1);
        }
        grown
    }
}
