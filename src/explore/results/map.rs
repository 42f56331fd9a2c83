//! Where the search went: the squares of each area that the player stood in.

use super::evidence::picture_from;
use crate::console::address::Address;
use crate::explore::archive::{FrontId, Map, Situation};
use crate::explore::search::Search;
use crate::files::Image;
use std::sync::Arc;

const MOST_AREAS: usize = 24;

pub(super) struct Area {
    pub identity: u64,
    /// Its scene, and the values that tell it from the scene's other areas.
    pub name: String,
    /// Each with how often outings were there.
    pub squares: Vec<([i32; 2], u32)>,
    /// The side of a square, in the game's units. `None` if the squares are the first sprite's.
    pub square: Option<f64>,
    pub picture: Image,
}

fn name_of(situation: &Situation, search: &Search) -> String {
    let symbols = &search.subject.game().symbols;
    let value_of = |&offset: &u16| {
        let address = Address::of_work_ram(offset);
        let name = symbols.variable_at(address).and(symbols.describe(address));
        format!(
            "{} = {}",
            name.unwrap_or_else(|| address.to_string()),
            situation.packed.work_ram_byte(offset)
        )
    };
    let scene = situation.reading.scene.iter().map(ToString::to_string);
    scene.chain(search.known.senses.area_bytes.iter().map(value_of)).collect::<Vec<_>>().join(", ")
}

/// The largest, in the order in which they were found.
pub(super) fn areas_of(search: &mut Search) -> Vec<Area> {
    type Squares = Vec<([i32; 2], u32)>;
    let mut found = Map::<u64, (bool, Squares, Vec<Arc<Situation>>)>::default();
    for (place, cell) in search.known.archive.cells_of(FrontId::Nearest) {
        let (is_players, squares, situations) = found.entry(place.area).or_default();
        *is_players = place.is_players;
        squares.push((place.square, cell.visits));
        situations.extend(cell.situation.clone());
    }
    let mut ranks: Vec<_> = found
        .iter()
        .map(|(&area, (is_players, squares, _))| (*is_players, squares.len(), area))
        .collect();
    ranks.sort_unstable_by(|one, other| other.cmp(one));
    ranks.truncate(MOST_AREAS);
    found.retain(|area, _| ranks.iter().any(|rank| rank.2 == *area));
    let area_of = |(identity, (is_players, squares, situations)): (
        u64,
        (bool, Squares, Vec<Arc<Situation>>),
    )| {
        let typical = situations.get(situations.len() / 2)?;
        let trial = &mut search.crew.workers[0].trial;
        trial.unpack(&typical.packed);
        let picture = picture_from(trial);
        let square = is_players.then_some(search.known.senses.square);
        Some(Area { identity, name: name_of(typical, search), squares, square, picture })
    };
    found.into_iter().filter_map(area_of).collect()
}
