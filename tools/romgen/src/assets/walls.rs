//! What is solid in a scene: drawn pixel by pixel, and then sorted into the engine's kinds of cell.

const SOLID: u8 = 1;
const PLATFORM: u8 = 2;
const LADDER: u8 = 4;
const NEAR_SLOPE: u8 = 8;
const FIRST_SLOPE: u8 = 0x80;
/// The last number says that a cell may have changed.
const MOST_SLOPES: usize = 0x7F;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Surface {
    Solid,
    Platform,
    Ladder,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Walls {
    pub(crate) columns: usize,
    /// For each cell, a bit for each solid pixel, with a byte for each column and the top row lowest.
    solid: Vec<u64>,
    flags: Vec<u8>,
}

/// The heights of the ground in each column of a cell, for each shape of slope.
#[derive(Default)]
pub(crate) struct Slopes(pub(crate) Vec<[u8; 8]>);

impl Slopes {
    /// Once there is no room for another, the most like it serves.
    fn number_of(&mut self, heights: [u8; 8]) -> u8 {
        let difference = |known: &[u8; 8]| {
            known.iter().zip(heights).map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum::<u32>()
        };
        if !self.0.contains(&heights) && self.0.len() < MOST_SLOPES {
            self.0.push(heights);
        }
        FIRST_SLOPE
            + (0..self.0.len()).min_by_key(|&index| difference(&self.0[index])).unwrap_or(0) as u8
    }
}

impl Walls {
    pub(super) fn new(width: usize, height: usize) -> Self {
        let columns = width.div_ceil(8);
        let count = columns * height.div_ceil(8);
        Self { columns, solid: vec![0; count], flags: vec![0; count] }
    }

    fn rows(&self) -> usize {
        self.solid.len() / self.columns
    }

    /// The cells from one edge to the other, each taken to the nearest line of the grid. It is never none.
    fn cells_between(from: f64, to: f64, limit: usize) -> std::ops::Range<usize> {
        let (mut first, mut end) = ((from / 8.0).round(), (to / 8.0).round());
        if first == end {
            first = ((from + to) / 16.0).floor();
            end = first + 1.0;
        }
        first.clamp(0.0, limit as f64) as usize..end.clamp(0.0, limit as f64) as usize
    }

    /// A wall's top may lie between the lines of the grid, unless it is all but on one.
    pub(super) fn add_rectangle(&mut self, surface: Surface, [left, top, right, bottom]: [f64; 4]) {
        let columns = Self::cells_between(left, right, self.columns);
        let mut rows = Self::cells_between(
            top,
            if surface == Surface::Platform { top + 8.0 } else { bottom },
            self.rows(),
        );
        let top_row = (top / 8.0).floor();
        let lowered = (top - top_row * 8.0).round() as u32;
        let is_lowered = surface == Surface::Solid
            && (3..=5).contains(&lowered)
            && (0.0..self.rows() as f64).contains(&top_row);
        if is_lowered {
            rows = top_row as usize..rows.end.max(top_row as usize + 1);
        }
        for row in rows.clone() {
            let gap = if is_lowered && row == rows.start { lowered } else { 0 };
            for cell in columns.clone().map(|column| row * self.columns + column) {
                match surface {
                    Surface::Solid => self.solid[cell] |= u64::from_le_bytes([0xFF << gap; 8]),
                    Surface::Platform => self.flags[cell] |= PLATFORM,
                    Surface::Ladder => self.flags[cell] |= LADDER,
                }
            }
        }
    }

    /// Makes a column of pixels solid, from `top` down to just above `bottom`.
    pub(super) fn add_column(&mut self, x: isize, top: isize, bottom: isize) {
        let Some(x) = usize::try_from(x).ok().filter(|x| x / 8 < self.columns) else { return };
        for y in top.max(0) as usize..(bottom.max(0) as usize).min(self.rows() * 8) {
            self.solid[y / 8 * self.columns + x / 8] |= 1 << (x % 8 * 8 + y % 8);
        }
    }

    /// A pixel is solid if its middle is inside.
    pub(super) fn add_polygon(&mut self, corners: &[[f64; 2]]) {
        let xs = corners.iter().map(|corner| corner[0]);
        let (left, right) = (xs.clone().fold(f64::MAX, f64::min), xs.fold(f64::MIN, f64::max));
        for x in left.max(0.0) as isize..right.ceil().min(self.columns as f64 * 8.0) as isize {
            let middle = x as f64 + 0.5;
            let sides = corners.iter().zip(corners.iter().cycle().skip(1));
            let crossed = sides.filter(|(a, b)| (a[0] <= middle) != (b[0] <= middle));
            let mut crossings: Vec<_> = crossed
                .map(|(a, b)| a[1] + (b[1] - a[1]) * (middle - a[0]) / (b[0] - a[0]))
                .collect();
            crossings.sort_by(f64::total_cmp);
            for &[top, bottom] in crossings.as_chunks().0 {
                self.add_column(x, (top - 0.5).ceil() as isize, (bottom + 0.5).floor() as isize);
            }
        }
    }

    /// A part whose corner is that of a cell.
    pub(super) fn part(&self, left: usize, top: usize, width: usize, height: usize) -> Self {
        let mut part = Self::new(width, height);
        for index in 0..part.solid.len() {
            let (column, row) = (left / 8 + index % part.columns, top / 8 + index / part.columns);
            if column < self.columns && row < self.rows() {
                part.solid[index] = self.solid[row * self.columns + column];
                part.flags[index] = self.flags[row * self.columns + column];
            }
        }
        part
    }

    /// A cell that is solid from its foot up is a slope. Any other is a wall if half of it is solid.
    pub(crate) fn cells(&self, slopes: &mut Slopes) -> Vec<u8> {
        let mut cell = |(index, &solid): (usize, &u64)| {
            let columns = solid.to_le_bytes();
            let heights = columns.map(|column| column.leading_ones() as u8);
            let is_ground = columns
                .iter()
                .zip(heights)
                .all(|(column, height)| column.count_ones() == u32::from(height));
            let flags = self.flags[index];
            let has_ladder_above = index
                .checked_sub(self.columns)
                .is_some_and(|above| self.flags[above] & LADDER != 0);
            match solid.count_ones() {
                _ if is_ground && heights.iter().any(|height| (1..8).contains(height)) => {
                    slopes.number_of(heights)
                }
                32.. => SOLID,
                _ if flags & LADDER != 0 && !has_ladder_above => flags | PLATFORM,
                _ => flags,
            }
        };
        self.solid.iter().enumerate().map(&mut cell).collect()
    }
}

pub(crate) fn has_ladder(cells: &[u8]) -> bool {
    cells.iter().any(|&cell| cell < FIRST_SLOPE && cell & LADDER != 0)
}

pub(crate) fn has_slope(cells: &[u8]) -> bool {
    cells.iter().any(|&cell| cell >= FIRST_SLOPE)
}

/// Marks the cells within `reach` of a slope, or all of them if one can be put anywhere.
pub(crate) fn mark_near_slopes(cells: &mut [u8], columns: usize, reach: Option<usize>) {
    let rows = cells.len() / columns;
    let mark = |cell: &mut u8| *cell |= if *cell < FIRST_SLOPE { NEAR_SLOPE } else { 0 };
    let Some(reach) = reach else { return cells.iter_mut().for_each(mark) };
    for index in 0..cells.len() {
        if cells[index] >= FIRST_SLOPE {
            let around = |middle: usize, limit: usize| {
                middle.saturating_sub(reach)..limit.min(middle + reach + 1)
            };
            for row in around(index / columns, rows) {
                cells[row * columns..][around(index % columns, columns)].iter_mut().for_each(mark);
            }
        }
    }
}
