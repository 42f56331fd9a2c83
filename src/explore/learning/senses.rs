//! Where in the game a moment is: in which area, and in which square of a grid over it.

use crate::console::Console;
use crate::debug::player::Player;
use crate::engine::probes::ProfileProbes;
use crate::engine::profile::Profile;
use crate::explore::subject::Subject;
use crate::symbols::expression::Expression;
use crate::symbols::machine::Machine;
use crate::symbols::value::Scalar;
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

/// In pixels. It is for hardware sprites, and for a player until its stride is known.
const USUAL_SQUARE: f64 = 16.0;
/// A square is as far as the player goes in so many steps, and a small part of all its range.
const STEPS_IN_A_SQUARE: f64 = 8.0;
const FEWEST_SQUARES_ACROSS: f64 = 12.0;
const FEWEST_STEPS_TO_JUDGE: u32 = 200;
/// The shortest stride that is counted is 2 to the minus this.
const FRACTION_BITS: i32 = 6;

pub(in crate::explore) fn hash_of(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::explore) struct Position {
    /// In the game's own units.
    pub at: [f64; 2],
    /// Otherwise no player is known, and it is the first hardware sprite's.
    pub is_players: bool,
}

impl Position {
    /// Along the axis on which it is further.
    pub fn distance_to(self, other: Self) -> f64 {
        (self.at[0] - other.at[0]).abs().max((self.at[1] - other.at[1]).abs())
    }
}

/// What is read from the game at a frame's end, besides its RAM.
#[derive(Clone, Debug, Default)]
pub(in crate::explore) struct Reading {
    pub scene: Option<Arc<str>>,
    pub position: Option<Position>,
    /// Of the values of the user's `--cell` expressions.
    pub cells: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(in crate::explore) struct Place {
    pub area: u64,
    pub square: [i32; 2],
    pub is_players: bool,
}

impl Place {
    /// For what is told apart by something else than where it is.
    pub fn named(name: impl Hash) -> Self {
        Self { area: hash_of(name), square: [0; 2], is_players: true }
    }

    /// On a grid of twice the size.
    pub fn coarse(self) -> Self {
        Self { square: self.square.map(|it| it >> 1), ..self }
    }
}

#[derive(Clone)]
pub(in crate::explore) struct Senses {
    /// The game's profile with what discovery found, if that has the player and the other has not.
    pub discovered: Option<Arc<Profile>>,
    /// The side of a square, in the player's units.
    pub square: f64,
    /// The bytes of work RAM that say which room or level it is.
    pub area_bytes: Vec<u16>,
}

impl Default for Senses {
    fn default() -> Self {
        Self { discovered: None, square: USUAL_SQUARE, area_bytes: Vec::new() }
    }
}

/// The first sprite is often the player or a cursor. The scroll makes its place one in the level.
fn first_sprite(console: &Console) -> Option<Position> {
    let vdp = &console.hardware().vdp;
    let sprite = vdp.linked_sprites().next().filter(|sprite| sprite.x > 0 && sprite.y > 0)?;
    let [across, down] = vdp.scroll_at(0, 0).map(usize::from);
    let at = [sprite.x.wrapping_sub(across), sprite.y + down].map(|it| (it % 1024) as f64);
    Some(Position { at, is_players: false })
}

impl Senses {
    pub fn read(&self, subject: &Subject, player: &Player<ProfileProbes>) -> Reading {
        let (profile, view) = (&subject.game().profile, &player.view());
        let at = self.discovered.as_ref().unwrap_or(profile).actors.player_position(view);
        let of_player = at.map(|at| Position { at, is_players: true });
        Reading {
            scene: profile.scene(view).map(Arc::from),
            position: of_player.or_else(|| first_sprite(&player.console)),
            cells: subject
                .cells
                .iter()
                .fold(0, |all, it| hash_of((all, Self::hash_of_value(it, view)))),
        }
    }

    /// A fraction is left out, as it would make every moment a new one.
    pub fn hash_of_value(expression: &Expression, machine: &dyn Machine) -> Option<u64> {
        Some(match expression.scalar(machine).ok()? {
            Scalar::Text(text) => hash_of(text),
            number => hash_of(number.integer()),
        })
    }

    pub fn square_for(&self, position: Position) -> f64 {
        if position.is_players { self.square } else { 2.0 * USUAL_SQUARE }
    }

    pub fn place_of(&self, reading: &Reading, ram: impl Fn(u16) -> u8) -> Place {
        let is_players = reading.position.is_some_and(|it| it.is_players);
        let bytes =
            self.area_bytes.iter().fold(0u64, |all, &at| all.rotate_left(8) ^ u64::from(ram(at)));
        let square_of = |it: Position| it.at.map(|at| (at / self.square_for(it)).floor() as i32);
        Place {
            area: hash_of((&reading.scene, bytes, reading.cells, is_players)),
            square: reading.position.map_or([0; 2], square_of),
            is_players,
        }
    }
}

/// How far the player moves in a frame. A game may count in pixels, in tiles or in fractions.
#[derive(Clone, Default)]
pub(in crate::explore) struct Strides {
    /// By the power of two that is nearest.
    counts: [u32; 24],
    /// The least and the greatest of each coordinate.
    range: Option<[[f64; 2]; 2]>,
}

impl Strides {
    pub fn add(&mut self, from: Position, to: Position) {
        let stride = from.distance_to(to);
        if stride > 0.0 && from.is_players && to.is_players {
            let power = (stride.log2().round() as i32).saturating_add(FRACTION_BITS).max(0);
            self.counts[(power as usize).min(self.counts.len() - 1)] += 1;
            self.widen(to.at.map(|at| [at; 2]));
        }
    }

    fn widen(&mut self, other: [[f64; 2]; 2]) {
        for ([least, most], other) in self.range.get_or_insert(other).iter_mut().zip(other) {
            (*least, *most) = (least.min(other[0]), most.max(other[1]));
        }
    }

    pub fn add_all(&mut self, other: &Self) {
        self.counts
            .iter_mut()
            .zip(other.counts)
            .for_each(|(own, more)| *own = own.saturating_add(more));
        other.range.into_iter().for_each(|range| self.widen(range));
    }

    pub fn has_player_moved(&self) -> bool {
        self.range.is_some()
    }

    /// A power of two, or `None` while too little is known.
    pub fn fitting_square(&self) -> Option<f64> {
        let total: u64 = self.counts.iter().map(|&count| u64::from(count)).sum();
        let range = self.range.filter(|_| total >= FEWEST_STEPS_TO_JUDGE.into())?;
        let mut so_far = 0;
        let median = self.counts.iter().position(|&count| {
            so_far += u64::from(count);
            2 * so_far >= total
        })?;
        let stride = 2f64.powi(median as i32 - FRACTION_BITS);
        let span = range.iter().map(|[least, most]| most - least).fold(0.0, f64::max);
        let side = (STEPS_IN_A_SQUARE * stride).min(span / FEWEST_SQUARES_ACROSS).max(stride);
        Some(side.log2().round().exp2())
    }
}
