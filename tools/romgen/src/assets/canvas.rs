//! A plane's picture as it is put together, with the cells of it that are animated.

use super::image::{Image, Pixel};
use std::collections::BTreeMap;

/// How many of the game's frames each picture shows for.
pub(super) type Timing = Vec<u16>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct AnimatedCell {
    pub(super) timing: Timing,
    pub(super) frames: Vec<Image>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Canvas {
    pub(super) image: Image,
    /// By column and row.
    pub(super) animated: BTreeMap<(usize, usize), AnimatedCell>,
    /// Whether one cell has had animations that do not keep time together.
    pub(super) has_lost_animation: bool,
}

impl From<Image> for Canvas {
    fn from(image: Image) -> Self {
        Self { image, animated: BTreeMap::new(), has_lost_animation: false }
    }
}

impl Canvas {
    /// `frames` are of one size. With no timing, there is one. What leaves the canvas is cut off.
    pub(super) fn draw(&mut self, left: isize, top: isize, frames: &[Image], timing: &Timing) {
        let on_canvas = |start: isize, length: usize, limit: usize| {
            start.max(0) as usize..(start + length as isize).clamp(0, limit as isize) as usize
        };
        let columns = on_canvas(left, frames[0].width, self.image.width);
        let rows = on_canvas(top, frames[0].height, self.image.height);
        if columns.is_empty() || rows.is_empty() {
            return;
        }
        let pixel = |frame: &Image, x: usize, y: usize| {
            frame.at(x.wrapping_sub(left as usize), y.wrapping_sub(top as usize))
        };
        if !timing.is_empty() || !self.animated.is_empty() {
            for row in rows.start / 8..rows.end.div_ceil(8) {
                for column in columns.start / 8..columns.end.div_ceil(8) {
                    let cut = |frame| {
                        Image::from_fn(8, 8, |x, y| pixel(frame, column * 8 + x, row * 8 + y))
                    };
                    self.animate(
                        (column, row),
                        &frames.iter().map(cut).collect::<Vec<_>>(),
                        timing,
                    );
                }
            }
        }
        for y in rows {
            for x in columns.clone() {
                let place = &mut self.image.pixels[y * self.image.width + x];
                *place = pixel(&frames[0], x, y).over(*place);
            }
        }
    }

    fn animate(&mut self, cell: (usize, usize), frames: &[Image], timing: &Timing) {
        let moves = frames.iter().any(|frame| *frame != frames[0]);
        if moves && self.animated.get(&cell).is_none_or(|known| known.timing != *timing) {
            let still = self.image.part(cell.0 * 8, cell.1 * 8, 8, 8);
            let fresh = AnimatedCell { timing: timing.clone(), frames: vec![still; frames.len()] };
            self.has_lost_animation |= self.animated.insert(cell, fresh).is_some();
        }
        let Some(animated) = self.animated.get_mut(&cell) else { return };
        for (index, below) in animated.frames.iter_mut().enumerate() {
            let above = &frames[if moves { index } else { 0 }];
            below
                .pixels
                .iter_mut()
                .zip(&above.pixels)
                .for_each(|(below, above)| *below = above.over(*below));
        }
        if animated.frames.iter().all(|frame| *frame == animated.frames[0]) {
            self.animated.remove(&cell);
        }
    }

    /// Gives priority to the cells in which `mask` has anything.
    pub(super) fn bring_to_front(&mut self, mask: &Image) {
        for (row, column) in (0..mask.height.div_ceil(8))
            .flat_map(|row| (0..mask.width.div_ceil(8)).map(move |column| (row, column)))
        {
            let cell = self.image.part(column * 8, row * 8, 8, 8);
            if !mask.part(column * 8, row * 8, 8, 8).is_clear() {
                let raised = cell.mapped(|pixel: Pixel| pixel.with_priority(true));
                let animated = self.animated.remove(&(column, row));
                self.draw(column as isize * 8, row as isize * 8, &[raised], &Timing::new());
                self.animated.extend(animated.map(|animated| ((column, row), animated)));
            }
        }
    }

    /// A part whose corner is that of a cell.
    pub(super) fn part(&self, left: usize, top: usize, width: usize, height: usize) -> Self {
        let cells = (0..height / 8).flat_map(|row| (0..width / 8).map(move |column| (column, row)));
        let moved = |(column, row)| {
            Some(((column, row), self.animated.get(&(left / 8 + column, top / 8 + row))?.clone()))
        };
        Self {
            animated: cells.filter_map(moved).collect(),
            ..self.image.part(left, top, width, height).into()
        }
    }
}
