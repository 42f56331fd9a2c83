//! Where actors are drawn. An actor points to one of its engine's sprites, which is made of the
//! hardware sprites that show its tiles. At a frame's end the engine's sprites have moved for the
//! next picture, while the VDP's are still those of the picture on show, so boxes go by the VDP's.

use super::{Actor, ActorRules};
use crate::console::address::Address;
use crate::engine::tables::TableDefinition;
use crate::symbols::expression::Expression;
use crate::symbols::expression::rows::Row;
use crate::symbols::machine::{Location, Machine};
use std::ops::ControlFlow::Continue;
use std::ops::Range;

/// Left, top, width and height.
pub(super) type Bounds = [f64; 4];

/// In pixels: how far a sprite that is known by its tiles may have moved in one frame.
const LONGEST_STEP: f64 = 16.0;
/// How far from a position a sprite may be, to be taken for that actor's on no other evidence.
const NEAR: f64 = 4.0;

#[derive(Clone, Debug)]
pub(super) struct Sprite {
    index: i64,
    location: Location,
    /// `None` while it is hidden.
    bounds: Option<Bounds>,
    tiles: Option<Range<i64>>,
}

/// Each is `None` where the profile has no such table.
pub(super) struct Drawing {
    engine: Option<Vec<Sprite>>,
    hardware: Option<Vec<Sprite>>,
}

fn read_sprites(table: &TableDefinition, machine: &dyn Machine) -> Vec<Sprite> {
    let mut sprites = Vec::new();
    let read = |row: &Row| {
        let number =
            |it: &Expression| it.scalar_for(machine, Some(row)).ok().map(|it| it.integer());
        let is_shown = table.actor.shown.as_ref().is_none_or(|shown| number(shown) != Some(0));
        let tiles = table.actor.tiles.as_ref().and_then(|[first, count]| {
            let first = number(first)?;
            Some(first..first.saturating_add(number(count)?))
        });
        let bounds = table.actor.on_screen(machine, row).1.filter(|_| is_shown);
        let sprite = Sprite { index: row.index, location: row.location, bounds, tiles };
        row.fault.is_none().then_some(sprite)
    };
    table.kept_actors.sprites.walk(&table.shape.rows, machine, read, |sprite| {
        sprites.push(sprite);
        Continue(())
    });
    sprites
}

/// How far the inner box must move, along each axis, to lie within the outer.
fn overhang(inner: Bounds, outer: Bounds) -> [f64; 2] {
    [0, 1].map(|axis| {
        let before = (outer[axis] - inner[axis]).max(0.0);
        let after = (inner[axis] + inner[axis + 2] - outer[axis] - outer[axis + 2]).max(0.0);
        before - after
    })
}

fn length([x, y]: [f64; 2]) -> f64 {
    x.abs().max(y.abs())
}

fn centre([left, top, width, height]: Bounds) -> [f64; 2] {
    [left + width / 2.0, top + height / 2.0]
}

fn distance(one: [f64; 2], other: [f64; 2]) -> f64 {
    (one[0] - other[0]).hypot(one[1] - other[1])
}

fn union(one: Bounds, other: Bounds) -> Bounds {
    let [left, top] = [0, 1].map(|axis| one[axis].min(other[axis]));
    let [right, bottom] =
        [0, 1].map(|axis| (one[axis] + one[axis + 2]).max(other[axis] + other[axis + 2]));
    [left, top, right - left, bottom - top]
}

/// The position of the candidate with the lowest cost.
fn cheapest(costs: impl Iterator<Item = Option<f64>>) -> Option<usize> {
    let priced = costs.enumerate().filter_map(|(position, cost)| Some((position, cost?)));
    priced.min_by(|one, other| one.1.total_cmp(&other.1)).map(|(position, _)| position)
}

/// A position is a sprite's corner or its centre.
fn cost_as_sprite_at(position: [f64; 2], sprite: &Sprite) -> Option<f64> {
    let bounds = sprite.bounds?;
    let is_near = length(overhang([position[0], position[1], 0.0, 0.0], bounds)) <= NEAR;
    is_near
        .then(|| distance(position, [bounds[0], bounds[1]]).min(distance(position, centre(bounds))))
}

impl Drawing {
    pub(super) fn read(rules: &ActorRules, machine: &dyn Machine) -> Self {
        let read = |table: &Option<TableDefinition>| Some(read_sprites(table.as_ref()?, machine));
        Self { engine: read(&rules.engine_sprites), hardware: read(&rules.hardware_sprites) }
    }

    pub(super) fn engine_places(&self) -> Vec<Address> {
        self.engine.iter().flatten().map(|sprite| sprite.location.address).collect()
    }

    fn engine_sprite(&self, at: Location) -> Option<usize> {
        self.engine.as_ref()?.iter().position(|sprite| sprite.location == at)
    }

    /// Games often keep a pointer to a sprite that they have released.
    pub(super) fn may_be_sprite(&self, at: Location) -> bool {
        !at.is_null() && (self.engine.is_none() || self.engine_sprite(at).is_some())
    }

    pub(super) fn is_shown(&self, at: Location) -> bool {
        self.engine.iter().flatten().any(|sprite| sprite.location == at && sprite.bounds.is_some())
    }

    /// Gives the actors their boxes and their hardware sprites.
    pub(super) fn place(&self, actors: &mut [Actor]) {
        if actors.is_empty() {
            return;
        }
        let engine = self.engine.as_deref().unwrap_or_default();
        let hardware = self.hardware.as_deref().unwrap_or_default();
        let mut owners: Vec<Option<usize>> = vec![None; engine.len()];
        let is_linked = |actor: &Actor| self.engine.is_some() && actor.sprite.is_some();
        for (number, actor) in actors.iter().enumerate() {
            if let Some(sprite) = actor.sprite.and_then(|at| self.engine_sprite(at)) {
                owners[sprite].get_or_insert(number);
            }
        }
        let cost_as_owner = |actor: &Actor, sprite: &Sprite| match actor.bounds {
            _ if is_linked(actor) => None,
            Some(bounds) => cost_as_piece_of(bounds, sprite),
            None => cost_as_sprite_at(actor.position?, sprite),
        };
        for (sprite, owner) in engine.iter().zip(&mut owners).filter(|(_, owner)| owner.is_none()) {
            *owner = cheapest(actors.iter().map(|actor| cost_as_owner(actor, sprite)));
        }
        let makers: Vec<_> = hardware.iter().map(|piece| self.maker_of(piece)).collect();
        let mut pieces = vec![Vec::new(); actors.len()];
        for (sprite, owner) in owners.iter().enumerate() {
            let Some(owner) = owner.filter(|&owner| pieces[owner].is_empty()) else { continue };
            let own = hardware.iter().zip(&makers).filter(|(_, maker)| **maker == Some(sprite));
            pieces[owner] = own.map(|(piece, _)| piece).collect();
            let drawn = engine[sprite].bounds.map(|bounds| moved_onto(bounds, &pieces[owner]));
            actors[owner].bounds = drawn.map(|drawn| actors[owner].bounds.unwrap_or(drawn));
        }
        for (piece, _) in hardware.iter().zip(&makers).filter(|(_, maker)| maker.is_none()) {
            cheapest(actors.iter().map(|actor| cost_as_owner(actor, piece)))
                .into_iter()
                .for_each(|owner| pieces[owner].push(piece));
        }
        for (actor, pieces) in actors.iter_mut().zip(pieces) {
            if is_linked(actor) {
                actor.position = None;
                actor.bounds.take_if(|_| !actor.sprite.is_some_and(|at| self.is_shown(at)));
            } else {
                actor.bounds =
                    actor.bounds.or(pieces.iter().filter_map(|it| it.bounds).reduce(union));
            }
            actor.sprites =
                self.hardware.is_some().then(|| pieces.iter().map(|it| it.index).collect());
        }
    }

    /// The engine's sprite of which a hardware sprite is a piece. Several may share their tiles.
    fn maker_of(&self, piece: &Sprite) -> Option<usize> {
        let bounds = piece.bounds?;
        let tile = piece.tiles.as_ref()?.start;
        cheapest(self.engine.as_ref()?.iter().map(|sprite| {
            let whole = sprite
                .bounds
                .filter(|_| sprite.tiles.as_ref().is_some_and(|it| it.contains(&tile)))?;
            let step = length(overhang(bounds, whole));
            (step <= LONGEST_STEP)
                .then(|| step * LONGEST_STEP + distance(centre(bounds), centre(whole)))
        }))
    }
}

/// A shot that passes over its ship is nearer to one of the ship's pieces than the ship's middle
/// is, but has no room for it.
fn cost_as_piece_of(bounds: Bounds, piece: &Sprite) -> Option<f64> {
    let own = piece.bounds?;
    let middle = centre(own);
    let is_within = length(overhang([middle[0], middle[1], 0.0, 0.0], bounds)) <= NEAR;
    let excess: f64 = [2, 3].into_iter().map(|side| (own[side] - bounds[side]).max(0.0)).sum();
    is_within.then(|| distance(middle, centre(bounds)) + excess)
}

/// A box, moved back as little as it takes to hold the pieces that the picture shows.
fn moved_onto(bounds: Bounds, pieces: &[&Sprite]) -> Bounds {
    let shown = pieces.iter().filter_map(|piece| piece.bounds).reduce(union);
    let [right, down] = shown.map_or([0.0; 2], |shown| overhang(shown, bounds));
    [bounds[0] - right, bounds[1] - down, bounds[2], bounds[3]]
}
