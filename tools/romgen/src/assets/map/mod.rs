//! Reads a Tiled map: its two planes, what is solid in it, and its objects.

mod files;
mod layers;
mod model;
mod painter;
mod shapes;
mod stamps;
mod tile_sets;
mod xml;

use super::canvas::Canvas;
use super::image::{Colour, LONGEST_SIDE, MOST_PIXELS, Steps};
use super::palettes::Colours;
use super::walls::Walls;
use crate::mistakes::{Mistake, Result};
use crate::project::Project;
use crate::source::Span;
use crate::syntax::Expression;
pub(crate) use model::Property;
use model::{Chunk, Layer, TiledMap};
use painter::Painter;
pub(crate) use stamps::TileGrid;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use tile_sets::TileSets;

#[derive(Default)]
pub(crate) struct Object {
    pub(crate) id: u32,
    pub(crate) class: String,
    pub(crate) name: String,
    /// Left, top, right and bottom.
    pub(crate) area: [i32; 4],
    /// Across and down.
    pub(crate) flips: [bool; 2],
    /// Of two with one name, the later counts.
    pub(crate) properties: Vec<Property>,
    /// Whether it is a tile that has become part of a plane.
    pub(crate) is_drawn: bool,
}

/// What the scene asks of its map.
#[derive(Default)]
pub(crate) struct Wishes {
    pub(crate) has_background: bool,
    pub(crate) has_parallax: bool,
    pub(crate) reads_tiles: bool,
    pub(crate) changes_tiles: bool,
    pub(crate) tiles_set: BTreeSet<i32>,
}

pub(super) struct Map {
    pub(super) foreground: Canvas,
    pub(super) background: Option<Canvas>,
    pub(super) parallax: [f64; 2],
    pub(super) walls: Walls,
    pub(super) objects: Vec<Object>,
    pub(super) tile_grid: Option<TileGrid>,
    pub(super) palettes: Vec<Colours>,
    pub(super) backdrop: Option<Colour>,
}

struct Context<'a> {
    project: &'a Project<'a>,
    path: &'a Path,
    span: Span,
    /// In pixels.
    size: (usize, usize),
    tile_size: [usize; 2],
    /// What brings an infinite map's first tile to the scene's corner.
    shift: [f64; 2],
    /// By the reason.
    left_out: RefCell<BTreeMap<String, BTreeSet<String>>>,
    warned_of: RefCell<BTreeSet<&'static str>>,
}

impl Map {
    pub(super) fn read(project: &Project, file: &Expression, wishes: &Wishes) -> Result<Self> {
        let path = project.sources.path_from(file.span, file.text()?);
        let tiled = files::read(project.sources, &path, file.span)?;
        let context = Context::of(project, &path, file.span, &tiled)?;
        let (layers, parallax) = layers::arrange(&context, &tiled.layers, wishes);
        let mut tiles = TileSets::new(project, file.span, &tiled.tilesets);
        let mut painter = Painter::new(&context, &mut tiles, context.size.0, context.size.1);
        painter.paint(&layers, |_, _, _| false)?;
        let Painter { front: foreground, back: background, walls, objects, .. } = painter;
        let tile_grid = wishes
            .reads_tiles
            .then(|| stamps::gather(&context, &mut tiles, &layers, wishes))
            .transpose()?;

        if [Some(&foreground), background.as_ref()]
            .iter()
            .flatten()
            .any(|canvas| canvas.has_lost_animation)
        {
            context.leave_out(
                "an animation that lies below another",
                "two in one cell of a plane must keep the same time",
            );
        }
        if [tiled.parallaxoriginx, tiled.parallaxoriginy]
            .iter()
            .flatten()
            .any(|&origin| origin != 0.0)
        {
            context.leave_out(
                "the parallax origin",
                "the planes' corners meet when the camera is at the scene's",
            );
        }
        for (reason, things) in context.left_out.take() {
            project.sources.mistakes.warn(
                file.span,
                format!("left out of this map: {}, because {reason}", listed(things)),
            );
        }
        let own_backdrop = model::rgb_of(tiled.backgroundcolor.as_deref())
            .map(|rgb| Steps::of(project).colour(rgb));
        let backdrop = own_backdrop.or(tiles.backdrop).filter(|_| !project.is_format_1());
        Ok(Self {
            foreground,
            background,
            parallax,
            walls,
            objects,
            tile_grid,
            palettes: tiles.palettes,
            backdrop,
        })
    }
}

/// The first few, and how many more there are.
pub(crate) fn listed(things: impl IntoIterator<Item = String>) -> String {
    const MOST: usize = 8;
    let things: Vec<_> = things.into_iter().collect();
    let first = things[..things.len().min(MOST)].join(", ");
    if things.len() > MOST { format!("{first} and {} more", things.len() - MOST) } else { first }
}

impl<'a> Context<'a> {
    fn of(project: &'a Project<'a>, path: &'a Path, span: Span, tiled: &TiledMap) -> Result<Self> {
        let tile_size = [tiled.tilewidth as usize, tiled.tileheight as usize];
        let (first, count) = if tiled.infinite {
            extent(&tiled.layers)
        } else {
            ([0; 2], [tiled.width as usize, tiled.height as usize])
        };
        let (width, height) =
            (count[0].saturating_mul(tile_size[0]), count[1].saturating_mul(tile_size[1]));
        let shift = [0, 1].map(|axis| -first[axis] as f64 * tile_size[axis] as f64);
        let context = Self {
            project,
            path,
            span,
            size: (width, height),
            tile_size,
            shift,
            left_out: RefCell::default(),
            warned_of: RefCell::default(),
        };
        if tiled.orientation != "orthogonal" {
            return Err(context.mistake(&format!(
                "the map is {}, and must be orthogonal; change that in its properties",
                tiled.orientation
            )));
        }
        if width.max(height) > LONGEST_SIDE || !(1..=MOST_PIXELS).contains(&(width * height)) {
            return Err(context.mistake(&format!("it is {width}x{height} pixels; a map has up to {MOST_PIXELS}, and {LONGEST_SIDE} on a side")));
        }
        Ok(context)
    }

    fn mistake(&self, cause: &str) -> Mistake {
        self.span.mistake(format!("{}: {cause}", self.path.display()))
    }

    fn leave_out(&self, what: &str, reason: &str) {
        self.left_out.borrow_mut().entry(reason.into()).or_default().insert(what.into());
    }

    fn warn_of_format(&self, what: &'static str) {
        if self.warned_of.borrow_mut().insert(what) {
            self.project.warn_of_format(self.span, what);
        }
    }

    fn off_the_grid(&self, layer: &str) -> Result {
        if self.project.is_format_1() && self.tile_size.iter().all(|side| side % 8 == 0) {
            return self.span.fail(format!(
                "the layer `{layer}` has walls, which lie on a grid of 8 pixels; make its offset, with those of its groups and its tile set, a multiple of 8"
            ));
        }
        self.leave_out(
            &format!("the exact edges of the walls in `{layer}`"),
            "walls lie on a grid of 8 pixels",
        );
        Ok(())
    }
}

/// The first column and row of an infinite map that has a tile, or 0 if that is less, and how many follow.
fn extent(layers: &[Layer]) -> ([isize; 2], [usize; 2]) {
    let mut open: Vec<_> = layers.iter().collect();
    let (mut first, mut end) = ([0_isize; 2], [1_isize; 2]);
    while let Some(layer) = open.pop() {
        open.extend(&layer.layers);
        for (column, row, _) in layer.chunks.iter().flat_map(Chunk::tiles) {
            first = [first[0].min(column), first[1].min(row)];
            end = [end[0].max(column + 1), end[1].max(row + 1)];
        }
    }
    (first, [0, 1].map(|axis| end[axis].abs_diff(first[axis])))
}
