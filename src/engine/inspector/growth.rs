//! Which phase made a frame long: each one's cycles against its usual cost.

use super::Inspector;
use crate::engine::phases::Phase;
use indexmap::IndexMap;
use serde::Serialize;
use std::fmt;
use std::sync::Arc;

/// The usual cost is the median over those of this many earlier frames that did not lag.
const FRAMES_COMPARED: u64 = 32;

type Costs = IndexMap<Vec<Arc<str>>, u32>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Growth {
    /// The phase's name, after those of its parents.
    pub path: Vec<Arc<str>>,
    /// Of all its calls in the frame.
    pub cycles: u32,
    pub usual_cycles: u32,
}

impl Growth {
    pub fn extra_cycles(&self) -> u32 {
        self.cycles.saturating_sub(self.usual_cycles)
    }
}

impl fmt::Display for Growth {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "{} took {} cycles, against its usual {}",
            self.path.join(" > "),
            self.cycles,
            self.usual_cycles
        )
    }
}

fn add_costs(phases: &[Phase], parents: &[Arc<str>], costs: &mut Costs) {
    for phase in phases {
        let path = [parents, std::slice::from_ref(&phase.name)].concat();
        add_costs(&phase.children, &path, costs);
        *costs.entry(path).or_default() += phase.cycles;
    }
}

impl Inspector {
    /// The phases that took longer in a frame than they usually do. The first is the likeliest
    /// cause: the deepest one that accounts for most of the largest growth.
    pub fn growth(&self, frame: u64) -> Vec<Growth> {
        let mut earlier = Vec::new();
        self.replay(
            frame.saturating_sub(FRAMES_COMPARED)..frame.saturating_add(1),
            |number, player| {
                let mut costs = Costs::new();
                add_costs(&self.phases_of(player.raw_record()), &[], &mut costs);
                earlier.push((number, player.raw_record().lag, costs));
            },
        );
        let Some((_, _, costs)) = earlier.pop_if(|(number, ..)| *number == frame) else {
            return Vec::new();
        };
        if earlier.iter().any(|(_, lag, _)| !lag) {
            earlier.retain(|(_, lag, _)| !lag);
        }
        let compare = |(path, cycles)| {
            let mut usual: Vec<_> =
                earlier.iter().map(|(.., costs)| costs.get(&path).copied().unwrap_or(0)).collect();
            usual.sort_unstable();
            Growth { usual_cycles: usual.get(usual.len() / 2).copied().unwrap_or(0), path, cycles }
        };
        let mut grown: Vec<_> =
            costs.into_iter().map(compare).filter(|growth| growth.extra_cycles() > 0).collect();
        grown.sort_by_key(|growth| (std::cmp::Reverse(growth.extra_cycles()), growth.path.len()));
        let explains = |growth: &Growth| {
            growth.path.starts_with(&grown[0].path)
                && growth.extra_cycles() > grown[0].extra_cycles() / 2
        };
        if let Some(cause) = grown.iter().rposition(explains) {
            grown[..=cause].rotate_right(1);
        }
        grown
    }
}
