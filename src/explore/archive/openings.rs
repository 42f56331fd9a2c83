//! What there may be to win in the four squares beside a cell. This keeps outings at the edge of what a
//! front has, and points them outwards.

use super::{Archive, Cell, FrontId};
use crate::console::ports::Buttons;
use crate::explore::learning::Place;

/// Each with its step on the grid.
pub(in crate::explore) const HEADINGS: [(Buttons, [i32; 2]); 4] = [
    (Buttons::LEFT, [-1, 0]),
    (Buttons::RIGHT, [1, 0]),
    (Buttons::UP, [0, -1]),
    (Buttons::DOWN, [0, 1]),
];

/// What lies in one direction from a cell.
#[derive(Clone, Copy, Default)]
pub(in crate::explore) enum Opening {
    /// The front has it already.
    #[default]
    Won,
    /// The player has gone that way before, with less.
    Passable,
    /// It has been there, but from another side.
    Reachable,
    /// Nobody has been there, though so many outings have been here. It may be a wall or a locked door.
    Unknown {
        visits: u8,
    },
    Deadly,
}

impl Opening {
    /// It falls with each outing that has set out that way, but slowly for a way that is known to
    /// lead on: that one is only hard.
    fn promise(self, tries: u8) -> f64 {
        let worn = 1.0 + 0.7 * f64::from(tries);
        match self {
            Self::Won => 0.0,
            Self::Passable => 4.0 / worn,
            Self::Reachable => 1.5 / (worn * worn),
            Self::Unknown { visits } => (4.0 / (4.0 + f64::from(visits))).max(0.1) / (worn * worn),
            Self::Deadly => 0.1 / (worn * worn),
        }
    }
}

impl Place {
    pub(super) fn beside(self, step: [i32; 2]) -> Self {
        Self { square: [0, 1].map(|axis| self.square[axis].wrapping_add(step[axis])), ..self }
    }
}

impl Cell {
    /// For each heading.
    pub(super) fn promises(&self) -> [f64; 4] {
        let openings = self.openings.unwrap_or_default();
        std::array::from_fn(|way| openings[way].promise(self.tries[way]))
    }
}

impl Archive {
    fn opening(&self, id: FrontId, key: Place, merit: i64, way: usize) -> Opening {
        let next = key.beside(HEADINGS[way].1);
        let nearest = |key| self.fronts.get(&FrontId::Nearest)?.cells.get(&id.first_square_of(key));
        let here = nearest(key);
        let is_exit = id != FrontId::Nearest && here.is_some_and(|here| here.exits[way]);
        let own = self.fronts[&id].cells.get(&next);
        match nearest(next) {
            _ if own.is_some_and(|cell| cell.merit >= merit && !cell.is_doomed) => Opening::Won,
            Some(cell) if cell.is_doomed => Opening::Deadly,
            Some(_) if is_exit => Opening::Passable,
            Some(_) => Opening::Reachable,
            // It leads to another area.
            None if is_exit => Opening::Reachable,
            None => Opening::Unknown {
                visits: here.map_or(0, |it| it.visits.try_into().unwrap_or(u8::MAX)),
            },
        }
    }

    /// Works them out for the cells whose surroundings have changed.
    pub(super) fn refresh_openings(&mut self, id: FrontId) {
        let cells = self.cells_of(id).enumerate();
        let stale = cells.filter(|(_, (key, cell))| cell.openings.is_none() && key.is_players);
        let of_cell = |(number, (&key, cell)): (usize, (&Place, &Cell))| {
            (number, std::array::from_fn(|way| self.opening(id, key, cell.merit, way)))
        };
        for (number, openings) in stale.map(of_cell).collect::<Vec<_>>() {
            self.fronts[&id].cells[number].openings = Some(openings);
        }
    }

    /// The player has left a square with one of the headings.
    pub fn note_exit(&mut self, from: Place, way: usize) {
        let nearest = self.fronts.get_mut(&FrontId::Nearest);
        if let Some(cell) = nearest.and_then(|front| front.cells.get_mut(&from)) {
            cell.exits[way] = true;
        }
    }
}
