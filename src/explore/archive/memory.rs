//! Keeps the archive under its cap, by giving up the situations that are least likely to be chosen.

use super::{Archive, Cell, FrontId};
use crate::explore::learning::Place;

/// With its key, its hash, its place in the table, and the table's room to grow.
const BYTES_OF_A_CELL: usize = 3 * (size_of::<Place>() + size_of::<Cell>() + 16) / 2;
/// Room is made for many rounds at once, as that takes a look at every cell.
const SHARE_TO_KEEP: f64 = 0.8;
/// A cell without a situation still says that its place is known. They may take this much.
const SHARE_FOR_CELLS: f64 = 0.25;

impl Archive {
    fn bytes_of_cells(&self) -> usize {
        self.fronts.values().map(|front| front.cells.len() * BYTES_OF_A_CELL).sum()
    }

    pub fn bytes(&self) -> usize {
        self.ledger.bytes() + self.bytes_of_cells() + self.errands.bytes()
    }

    pub fn shrink_to_fit(&mut self, cap: usize) {
        if self.bytes() <= cap {
            return;
        }
        let mut most_worn_first = Vec::new();
        for (front_number, (id, front)) in self.fronts.iter().enumerate() {
            let is_dear = matches!(
                id,
                FrontId::Nearest | FrontId::Richest | FrontId::Maximised(_) | FrontId::Code
            );
            let scale = if is_dear { 1 } else { 8 };
            let wear = |cell: &Cell| scale * (1 + u64::from(cell.visits));
            let cells = front.cells.values().enumerate();
            most_worn_first.extend(cells.map(|(number, cell)| (wear(cell), front_number, number)));
        }
        most_worn_first.sort_by_key(|&(wear, _, number)| (std::cmp::Reverse(wear), number));
        let cells = self.bytes_of_cells();
        let room_for_cells = (SHARE_FOR_CELLS * cap as f64) as usize;
        let target = (SHARE_TO_KEEP * cap as f64) as usize - cells.min(room_for_cells);
        let target = target.saturating_sub(self.errands.bytes());
        let too_many = cells.saturating_sub(room_for_cells).div_ceil(BYTES_OF_A_CELL);
        for (given_up, (_, front, number)) in most_worn_first.into_iter().enumerate() {
            if self.ledger.bytes() <= target && given_up >= too_many {
                break;
            }
            self.fronts[front].cells[number].situation = None;
        }
        if too_many > 0 {
            for front in self.fronts.values_mut() {
                front.cells.retain(|_, cell| cell.situation.is_some());
                front.cells.shrink_to_fit();
            }
        }
    }
}
