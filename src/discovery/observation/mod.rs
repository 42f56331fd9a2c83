//! Replays a stretch of play with every value followed, and keeps what the later steps ask about.

pub(super) mod accesses;
pub(super) mod decisions;
mod follower;
pub(super) mod main_loop;
mod observer;
mod origins;
mod schedule;
pub(super) mod sightings;

use super::ram::{ByteSet, Cell, Ram};
use crate::console::State;
use crate::engine::actors::Actor;
use accesses::{Reach, Sweep};
use decisions::Choice;
use main_loop::{CodeSet, Outermost};
pub(super) use observer::{observe, scroll_of};
use sightings::Sighting;
use std::collections::BTreeMap;
use std::ops::Range;

/// What is known of one frame, at its end.
pub(super) struct Frame {
    pub number: u64,
    pub ram: Box<Ram>,
    pub read: ByteSet,
    pub written: ByteSet,
    pub code: CodeSet,
    pub outermost: Outermost,
    pub sightings: Vec<Sighting>,
    pub screen: [i32; 2],
    /// For each axis, how far each plane is moved to the right or down, at the picture's middle.
    pub scroll: [[i16; 2]; 2],
    pub buttons: [crate::console::ports::Buttons; 2],
    /// Only some frames keep the console's, for experiments to start from.
    pub state: Option<Box<State>>,
    /// In those frames, the actors that the game's symbols or its profile already give.
    pub known_actors: Vec<Actor>,
    /// And the offsets of the engine's sprites, if the profile has a table of them.
    pub engine_sprites: Vec<u16>,
}

pub(super) struct Observation {
    pub frames: Vec<Frame>,
    pub reaches: Vec<Reach>,
    /// Those of all the reaches, in order and each once.
    pub sweeps: Vec<Sweep>,
    pub choices: Vec<Choice>,
    /// For each cell whose new value was made from its old one, in how many frames.
    pub state_cells: BTreeMap<Cell, u32>,
    /// For each cell that went into the number of a tile on show, the last frame in which it did.
    pub displayed_cells: BTreeMap<Cell, usize>,
}

impl Observation {
    pub fn is_state(&self, cell: Cell) -> bool {
        self.state_cells_over(cell).next().is_some()
    }

    pub fn state_cells_over(&self, cell: Cell) -> impl Iterator<Item = (Cell, u32)> {
        let lowest = Cell::new(cell.offset.saturating_sub(3), 0);
        let highest = Cell::new(cell.offset.saturating_add(3), 4);
        let near = self.state_cells.range(lowest..=highest);
        near.map(|(cell, frames)| (*cell, *frames)).filter(move |it| it.0.overlaps(cell))
    }

    /// Those that looked at a cell which starts in some bytes.
    pub fn choices_in(&self, bytes: Range<usize>) -> &[Choice] {
        let from =
            |byte: usize| self.choices.partition_point(|it| usize::from(it.cell.offset) < byte);
        &self.choices[from(bytes.start)..from(bytes.end)]
    }

    /// The cells that any branch looked at, in order.
    pub fn tested_cells(&self) -> impl Iterator<Item = Cell> {
        self.choices.chunk_by(|one, other| one.cell == other.cell).map(|same| same[0].cell)
    }

    /// The frames from some before one to some after it, as far as there are any.
    pub fn around(&self, frame: usize, before: usize, after: usize) -> Range<usize> {
        frame.saturating_sub(before)..self.frames.len().min(frame + after + 1)
    }

    /// A game's tick may take two frames, and may start anywhere in one.
    pub fn is_read_around(&self, frame: usize, cell: Cell) -> bool {
        self.frames[self.around(frame, 1, 2)].iter().any(|it| it.read.touches(cell))
    }

    /// The places of the frames that kept a state.
    pub fn frames_with_states(&self) -> impl DoubleEndedIterator<Item = usize> + Clone {
        (0..self.frames.len()).filter(|&frame| self.frames[frame].state.is_some())
    }
}
