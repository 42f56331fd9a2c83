//! A map's tiles as scripts read them and put them down.

use super::layers::{Placed, Role, Side};
use super::model::{Chunk, Layer, NUMBER_BITS};
use super::painter::Painter;
use super::tile_sets::TileSets;
use super::{Context, Wishes};
use crate::assets::canvas::Canvas;
use crate::assets::walls::Walls;
use crate::mistakes::Result;
use std::collections::{BTreeSet, HashMap};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Stamp {
    pub(crate) number: u32,
    pub(crate) class: String,
    /// The stamp that is left when this one is cleared.
    pub(crate) below: usize,
    /// What it puts down. One that is only ever found in the map has nothing.
    pub(in crate::assets) content: Option<(Canvas, Walls)>,
}

pub(crate) struct TileGrid {
    /// Of a tile, in cells.
    pub(crate) tile_size: [usize; 2],
    pub(crate) columns: usize,
    /// The stamp at each place.
    pub(crate) grid: Vec<u16>,
    /// The first is no tile. Then come the tiles by themselves.
    pub(crate) stamps: Vec<Stamp>,
}

/// The tiles at one place, each with its layer. Those of collision layers come first.
type Stack = Vec<(usize, u32)>;

pub(super) fn gather<'a>(
    context: &'a Context<'a>,
    tiles: &mut TileSets<'a>,
    layers: &[Placed],
    wishes: &Wishes,
) -> Result<TileGrid> {
    let [width, height] = context.tile_size;
    if width % 8 != 0 || height % 8 != 0 {
        return Err(context.mistake(
            "scripts read or change its tiles, so their sides must be multiples of 8 pixels",
        ));
    }
    let (columns, rows) = (context.size.0 / width, context.size.1 / height);
    let place_of = |column: isize, row: isize| {
        let within = |at: isize, axis: usize, limit: usize| {
            usize::try_from(at + (context.shift[axis] / context.tile_size[axis] as f64) as isize)
                .ok()
                .filter(|&at| at < limit)
        };
        Some(within(row, 1, rows)? * columns + within(column, 0, columns)?)
    };
    let mut stacks = vec![Stack::new(); columns * rows];
    for role in [Role::Collision, Role::Shown(Side::Front)] {
        for (index, placed) in layers.iter().enumerate().filter(|(_, placed)| placed.role == role) {
            for (column, row, number) in placed.layer.chunks.iter().flat_map(Chunk::tiles) {
                place_of(column, row)
                    .inspect(|&place| stacks[place].push((index, number & NUMBER_BITS)));
            }
        }
    }

    let mut known = Stamps::default();
    let (mut underneath, mut alone) = (None, BTreeSet::from([0]));
    if wishes.changes_tiles {
        alone.extend(stacks.iter().flatten().map(|tile| tile.1).chain(tiles.with_a_class()));
        alone.extend(wishes.tiles_set.iter().filter_map(|&number| u32::try_from(number).ok()));
        let is_on_top = |index: usize, column, row| {
            let top = place_of(column, row).and_then(|place| stacks[place].last());
            layers[index].role == Role::Collision || top.is_some_and(|top| top.0 == index)
        };
        let mut painter = Painter::new(context, tiles, context.size.0, context.size.1);
        painter.paint(layers, is_on_top)?;
        underneath = Some((painter.front, painter.walls));
    }
    for number in alone {
        // A number that is set may be meant for another scene's map.
        let in_layer =
            stacks.iter().flatten().find(|tile| tile.1 == number).map(|tile| &layers[tile.0]);
        if number == 0 || in_layer.is_some() || tiles.look(number)?.is_some() {
            let content = by_itself(context, tiles, number, in_layer)?;
            known.add(Stamp {
                number,
                class: tiles.class_of(number).into(),
                below: 0,
                content: Some(content),
            });
        }
    }
    let mut grid = Vec::new();
    for (place, stack) in stacks.iter().enumerate() {
        let stamp = |number: u32, below, content| Stamp {
            number,
            class: tiles.class_of(number).into(),
            below,
            content,
        };
        let (left, top) = (place % columns * width, place / columns * height);
        let second = stack
            .iter()
            .rev()
            .nth(1)
            .filter(|tile| layers[tile.0].role != Role::Collision)
            .map_or(0, |tile| tile.1);
        let content = underneath.as_ref().map(|(canvas, walls)| {
            (canvas.part(left, top, width, height), walls.part(left, top, width, height))
        });
        let below = content.map_or(0, |content| known.add(stamp(second, 0, Some(content))));
        let index = stack.last().map_or(below, |top| known.add(stamp(top.1, below, None)));
        grid.push(u16::try_from(index).map_err(|_| {
            context.mistake("it has more than 65536 different places for scripts to change")
        })?);
    }
    if let Some(large) = known.all.iter().find(|stamp| stamp.number > i16::MAX as u32) {
        return Err(context.mistake(&format!(
            "scripts read its tiles, whose numbers go up to 32767, and it has tile {}",
            large.number
        )));
    }
    Ok(TileGrid { tile_size: [width / 8, height / 8], columns, grid, stamps: known.all })
}

/// As the tile is in the first layer that has it, and otherwise as in a plain one.
fn by_itself<'a>(
    context: &'a Context<'a>,
    tiles: &mut TileSets<'a>,
    number: u32,
    in_layer: Option<&Placed>,
) -> Result<(Canvas, Walls)> {
    let layer = Layer {
        chunks: vec![Chunk { x: 0, y: 0, width: 1, data: vec![number] }],
        ..Layer::default()
    };
    let mut placed = Placed::plain(&layer);
    placed.offset = context.shift.map(|shift| -shift);
    if let Some(model) = in_layer {
        (placed.role, placed.is_in_front, placed.tint) =
            (model.role, model.is_in_front, model.tint);
    }
    let mut painter = Painter::new(context, tiles, context.tile_size[0], context.tile_size[1]);
    painter.paint(&[placed], |_, _, _| false)?;
    Ok((painter.front, painter.walls))
}

#[derive(Default)]
struct Stamps {
    all: Vec<Stamp>,
    indices: HashMap<Stamp, usize>,
}

impl Stamps {
    fn add(&mut self, stamp: Stamp) -> usize {
        *self.indices.entry(stamp).or_insert_with_key(|stamp| {
            self.all.push(stamp.clone());
            self.all.len() - 1
        })
    }
}
