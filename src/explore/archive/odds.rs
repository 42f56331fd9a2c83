//! How the search's time is shared among the fronts. Each has a share, which wanes while it gains nothing.

use super::flags::Kind;
use super::{Archive, Flag, Front, FrontId};
use crate::explore::learning::hash_of;

/// They hold for one round.
pub(in crate::explore) type Odds = Vec<(FrontId, f64)>;

/// All the flags have this share together, for a look around where each was set.
const SHARE_OF_FLAGS: f64 = 30.0;
/// These are for carrying each further. One that the richest situation has goes along with that.
const SHARE_OF_A_THING: f64 = 60.0;
const SHARE_OF_A_LACK: f64 = 30.0;
const SHARE_OF_A_RICH_THING: f64 = 8.0;
const MOST_SHARE_OF_THINGS: f64 = 35.0;
/// A shard leaves most of the other shards' flags to them.
const WEIGHT_OF_ANOTHER_SHARDS_FLAG: f64 = 0.2;
const LEAST_ROOM: f64 = 0.1;

/// The frames over which a share wanes: to a half, or for a flag's and a barren thing's to a quarter.
const BARREN_FRAMES_OF_A_MAIN_FRONT: f64 = 1500.0;
const BARREN_FRAMES_OF_A_FLAG: f64 = 2000.0;
const BARREN_FRAMES_OF_A_THING: f64 = 20_000.0;
const FRAMES_OF_A_FLAG: f64 = 6000.0;
const FRAMES_OF_A_THING: f64 = 100_000.0;
const FRAMES_WITHOUT_GROWTH: f64 = 300_000.0;

fn waned(frames: u64, until_half: f64) -> f64 {
    1.0 / (1.0 + frames as f64 / until_half)
}

/// For a front that is not a flag's.
fn share_of(id: FrontId, front: &Front) -> f64 {
    let (most, least) = match id {
        FrontId::Richest | FrontId::Maximised(_) => (60.0, 45.0),
        FrontId::Nearest => (45.0, 7.0),
        FrontId::Reach => (30.0, 2.0),
        FrontId::Named => (15.0, 2.0),
        FrontId::Code => (12.0, 2.0),
        FrontId::Tiles => (12.0, 6.0),
        FrontId::Counts | FrontId::Lasting => (3.0, 0.5),
        FrontId::Peaks => (2.0, 0.3),
        FrontId::Flag(..) | FrontId::Thing(..) => (0.0, 0.0),
    };
    let share = least + (most - least) * waned(front.barren_frames, BARREN_FRAMES_OF_A_MAIN_FRONT);
    match id {
        FrontId::Richest | FrontId::Maximised(_) => share,
        _ => share * waned(front.frames_since_growth(), FRAMES_WITHOUT_GROWTH),
    }
}

impl Front {
    /// From 0 to 1, for a flag's.
    pub(super) fn freshness(&self) -> f64 {
        (waned(self.barren_frames, BARREN_FRAMES_OF_A_FLAG)
            * waned(self.frames_spent, FRAMES_OF_A_FLAG))
        .powi(2)
    }
}

/// Gives the odds another sum, which is worked out from the one that they have.
fn scaled(odds: impl Iterator<Item = (FrontId, f64)>, sum_from: impl Fn(f64) -> f64) -> Odds {
    let odds: Odds = odds.collect();
    let sum = odds.iter().map(|(_, weight)| weight).sum();
    odds.into_iter().map(|(id, weight)| (id, weight * sum_from(sum) / sum)).collect()
}

impl Archive {
    /// The share of the known places that a flag has yet to be brought to.
    pub(super) fn room_of(&self, id: FrontId) -> f64 {
        let places = self.fronts.get(&FrontId::Nearest).map_or(1, |front| front.cells.len().max(1));
        let covered = self.fronts[&id].cells.len() as f64 * f64::from(id.scale().pow(2));
        (1.0 - covered / places as f64).max(LEAST_ROOM)
    }

    pub fn odds(&self, (shard, shards): (usize, usize)) -> Odds {
        let in_shard = |(id, weight): (FrontId, f64)| {
            let is_own = hash_of(id) as usize % shards == shard - 1;
            (id, if is_own { weight } else { weight * WEIGHT_OF_ANOTHER_SHARDS_FLAG })
        };
        let freshness = |id: FrontId| self.fronts[&id].freshness();
        let freshest = self.flags.iter().map(|flag| freshness(flag.front())).fold(0.0, f64::max);
        let mut odds =
            scaled(self.flag_weights().map(in_shard), |_| SHARE_OF_FLAGS * freshest.sqrt());
        odds.extend(scaled(self.shares_of_things().map(in_shard), |sum| {
            sum.min(MOST_SHARE_OF_THINGS)
        }));
        let others = self.fronts.iter().filter(|(id, _)| !id.is_of_flag());
        odds.extend(others.map(|(&id, front)| (id, share_of(id, front))));
        odds
    }

    fn shares_of_things(&self) -> impl Iterator<Item = (FrontId, f64)> {
        let kept = self.cells_of(FrontId::Richest).filter(|(_, cell)| cell.situation.is_some());
        let richest =
            kept.max_by_key(|(_, cell)| cell.merit).and_then(|(_, cell)| cell.situation.as_ref());
        self.things().map(move |thing: &Flag| {
            let share = match thing.kind {
                _ if richest.is_some_and(|it| thing.is_set_in(it)) => SHARE_OF_A_RICH_THING,
                Kind::Lack => SHARE_OF_A_LACK,
                _ => SHARE_OF_A_THING,
            };
            let (id, front) = (thing.front(), &self.fronts[&thing.front()]);
            (
                id,
                share
                    * self.room_of(id)
                    * waned(front.barren_frames, BARREN_FRAMES_OF_A_THING).powi(2)
                    * waned(front.frames_spent, FRAMES_OF_A_THING),
            )
        })
    }
}
