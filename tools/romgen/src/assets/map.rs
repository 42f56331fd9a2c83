//! Reads a Tiled map: its picture, what is solid in it, and its objects.

use super::image::{Image, LONGEST_SIDE, MOST_PIXELS, colour_of};
use crate::mistakes::Result;
use crate::source::{Span, decode_text};
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::io::{self, Cursor};
use std::path::{Path, PathBuf};
use tiled::{Layer, LayerTile, LayerType, ObjectShape, Orientation, PropertyValue};

pub(crate) const SOLID: u8 = 1;
const PLATFORM: u8 = 2;

pub(crate) struct Object {
    pub(crate) id: u32,
    pub(crate) class: String,
    pub(crate) name: String,
    /// Left, top, right and bottom.
    pub(crate) area: [i32; 4],
    /// In order of name.
    pub(crate) properties: Vec<(String, PropertyValue)>,
}

pub(crate) struct Map {
    pub(crate) image: Image,
    /// For each 8 by 8 pixels, row by row.
    pub(crate) cells: Vec<u8>,
    pub(crate) objects: Vec<Object>,
}

struct Reader {
    map: Map,
    span: Span,
    pictures: HashMap<PathBuf, Image>,
}

fn as_utf8(path: &Path) -> io::Result<Cursor<String>> {
    let text = decode_text(&std::fs::read(path.to_string_lossy().replace('\\', "/"))?)?;
    Ok(Cursor::new(text.trim_start().to_owned()))
}

impl Map {
    pub(crate) fn read(path: &Path, span: Span) -> Result<Self> {
        let refuse = |cause: String| span.mistake(format!("{}: {cause}", path.display()));
        let tiled = tiled::Loader::with_reader(as_utf8).load_tmx_map(path).map_err(|error| {
            refuse(format!("{error}; it must be a map that Tiled saved as .tmx"))
        })?;
        if tiled.orientation != Orientation::Orthogonal || tiled.infinite() {
            return Err(refuse(
                "the map must be orthogonal and not infinite; change that in its properties".into(),
            ));
        }
        if [tiled.tile_width, tiled.tile_height].iter().any(|side| *side == 0 || side % 8 != 0) {
            return Err(refuse("the sides of its tiles must be multiples of 8 pixels".into()));
        }
        let width = tiled.width as usize * tiled.tile_width as usize;
        let height = tiled.height as usize * tiled.tile_height as usize;
        if width.max(height) > LONGEST_SIDE || !(1..=MOST_PIXELS).contains(&(width * height)) {
            return Err(refuse(format!(
                "it is {width}x{height} pixels; a map has up to {MOST_PIXELS}, and {LONGEST_SIDE} on a side"
            )));
        }
        let map = Self {
            image: Image::from_fn(width, height, |_, _| None),
            cells: vec![0; width * height / 64],
            objects: Vec::new(),
        };
        let mut reader = Reader { map, span, pictures: HashMap::new() };
        tiled.layers().try_for_each(|layer| reader.layer(&layer, [0.0; 2]))?;
        Ok(reader.map)
    }
}

impl Reader {
    /// `outer` is the offset of the groups around it.
    fn layer(&mut self, layer: &Layer, outer: [f32; 2]) -> Result {
        let offset = [outer[0] + layer.offset_x, outer[1] + layer.offset_y];
        let is_collision = layer.name.trim().to_lowercase().starts_with("collision");
        match layer.layer_type() {
            _ if !layer.visible && !is_collision => {}
            LayerType::Group(group) => {
                group.layers().try_for_each(|inner| self.layer(&inner, offset))?
            }
            LayerType::Objects(objects) => self
                .map
                .objects
                .extend(objects.objects().map(|object| read_object(&object, offset))),
            LayerType::Image(_) => {
                return self.span.fail(format!(
                    "`{}` is an image layer; hide it, and name its picture with `background`",
                    layer.name
                ));
            }
            LayerType::Tiles(tiles) => {
                let map = layer.map();
                for (row, column) in
                    (0..map.height).flat_map(|row| (0..map.width).map(move |column| (row, column)))
                {
                    let Some(tile) = tiles.get_tile(column as i32, row as i32) else { continue };
                    let size = (map.tile_width as usize, map.tile_height as usize);
                    let set = tile.get_tileset();
                    let edge = |cell: u32, side: usize, of_layer: f32, of_set: i32| {
                        (cell as usize * side) as isize
                            + isize::from((of_layer + of_set as f32).round() as i16)
                    };
                    let corner = (
                        edge(column, size.0, offset[0], set.offset_x),
                        edge(row, size.1, offset[1], set.offset_y),
                    );
                    self.tile(&tile, &layer.name, corner, size, is_collision)?;
                }
            }
        }
        Ok(())
    }

    fn tile(
        &mut self,
        tile: &LayerTile,
        layer: &str,
        (left, top): (isize, isize),
        (width, height): (usize, usize),
        is_collision: bool,
    ) -> Result {
        let is = |kind: &str| {
            let is_set = |tile: &tiled::Tile| {
                tile.properties.get(kind) == Some(&PropertyValue::BoolValue(true))
            };
            tile.get_tile().is_some_and(|tile| {
                tile.user_type.trim().eq_ignore_ascii_case(kind) || is_set(&tile)
            })
        };
        let has_shape = tile.get_tile().is_some_and(|tile| tile.collision.is_some());
        let is_solid = !is("platform") && (is_collision || has_shape || is("solid"));
        if (is_solid || is("platform")) && (left % 8 != 0 || top % 8 != 0) {
            return self.span.fail(format!(
                "the layer `{layer}` has walls, which lie on a grid of 8 pixels; make its offset, with those of its groups and its tile set, a multiple of 8"
            ));
        }
        let map_width = self.map.image.width;
        let map_height = self.map.image.height;
        // An offset may take a tile over the map's edge.
        let on_map = |x: usize, y: usize| {
            let x = x.checked_add_signed(left).filter(|x| *x < map_width);
            x.zip(y.checked_add_signed(top).filter(|y| *y < map_height))
        };
        for (x, y) in
            (0..height).step_by(8).flat_map(|y| (0..width).step_by(8).map(move |x| (x, y)))
        {
            let kind = if is_solid { SOLID } else { u8::from(y == 0 && is("platform")) * PLATFORM };
            if let Some((x, y)) = on_map(x, y) {
                self.map.cells[y / 8 * (map_width / 8) + x / 8] |= kind;
            }
        }
        if is_collision {
            return Ok(());
        }
        let set = tile.get_tileset();
        let fits = (set.tile_width as usize, set.tile_height as usize) == (width, height)
            && set.columns > 0;
        let Some(source) = set.image.as_ref().filter(|_| fits) else {
            return self.span.fail(format!(
                "the tile set `{}` must be one picture, with tiles of the map's size",
                set.name
            ));
        };
        let picture = match self.pictures.entry(source.source.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Image::read(
                Path::new(&source.source.to_string_lossy().replace('\\', "/")),
                self.span,
            )?),
        };
        let clear = source
            .transparent_colour
            .map(|colour| colour_of([colour.red, colour.green, colour.blue]));
        let corner = |index: u32, side: usize| {
            set.margin as usize + index as usize * (side + set.spacing as usize)
        };
        let from_x = corner(tile.id() % set.columns, width);
        let from_y = corner(tile.id() / set.columns, height);
        for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
            let u = if tile.flip_h { width - 1 - x } else { x };
            let v = if tile.flip_v { height - 1 - y } else { y };
            let (u, v) = if tile.flip_d { (v, u) } else { (u, v) };
            if let Some(colour) =
                picture.at(from_x + u, from_y + v).filter(|&colour| Some(colour) != clear)
                && let Some((x, y)) = on_map(x, y)
            {
                self.map.image.pixels[y * map_width + x] = Some(colour);
            }
        }
        Ok(())
    }
}

fn read_object(object: &tiled::Object, offset: [f32; 2]) -> Object {
    let (width, height) = match object.shape {
        ObjectShape::Rect { width, height } | ObjectShape::Ellipse { width, height } => {
            (width, height)
        }
        _ => (0.0, 0.0),
    };
    // A tile that is placed as an object hangs from its lower corner.
    let top = if object.tile_data().is_some() { -height } else { 0.0 };
    // It turns about the corner that it hangs from.
    let (sine, cosine) = object.rotation.to_radians().sin_cos();
    let mut area = [f32::MAX, f32::MAX, f32::MIN, f32::MIN];
    for (u, v) in [(0.0, top), (width, top), (0.0, top + height), (width, top + height)] {
        let x = object.x + offset[0] + u * cosine - v * sine;
        let y = object.y + offset[1] + u * sine + v * cosine;
        area = [area[0].min(x), area[1].min(y), area[2].max(x), area[3].max(y)];
    }
    let mut properties: Vec<_> = object.properties.clone().into_iter().collect();
    properties.sort_by(|a, b| a.0.cmp(&b.0));
    Object {
        id: object.id(),
        class: object.user_type.trim().into(),
        name: object.name.trim().into(),
        area: area.map(|edge| (edge.round() as i16).into()),
        properties,
    }
}
