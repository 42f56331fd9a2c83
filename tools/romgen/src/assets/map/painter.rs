//! Draws a map's layers on to its planes and its walls, and gathers its objects.

use super::layers::{Placed, Role, Side};
use super::model::{self, FLIP_ACROSS, FLIP_DOWN, NUMBER_BITS};
use super::shapes;
use super::tile_sets::{Look, TileSets};
use super::{Context, Object};
use crate::assets::canvas::{Canvas, Timing};
use crate::assets::image::{Image, Pixel, tinted};
use crate::assets::walls::{Surface, Walls};
use crate::mistakes::Result;
use std::rc::Rc;

const SURFACES: [(&str, Surface); 4] = [
    ("platform", Surface::Platform),
    ("ladder", Surface::Ladder),
    ("solid", Surface::Solid),
    ("slope", Surface::Solid),
];

pub(super) struct Painter<'a, 'b> {
    context: &'a Context<'a>,
    tiles: &'b mut TileSets<'a>,
    size: (usize, usize),
    pub(super) front: Canvas,
    pub(super) back: Option<Canvas>,
    pub(super) walls: Walls,
    pub(super) objects: Vec<Object>,
    /// For the foreground and for the background.
    masks: [Option<Canvas>; 2],
}

impl<'a, 'b> Painter<'a, 'b> {
    pub(super) fn new(
        context: &'a Context<'a>,
        tiles: &'b mut TileSets<'a>,
        width: usize,
        height: usize,
    ) -> Self {
        let (front, walls) = (Image::clear(width, height).into(), Walls::new(width, height));
        Self {
            context,
            tiles,
            size: (width, height),
            front,
            back: None,
            walls,
            objects: Vec::new(),
            masks: [None, None],
        }
    }

    /// `is_left_out` is given the index of a layer, and a column and a row of it.
    pub(super) fn paint(
        &mut self,
        layers: &[Placed],
        is_left_out: impl Fn(usize, isize, isize) -> bool,
    ) -> Result {
        for (index, placed) in layers.iter().enumerate() {
            for (column, row, number) in placed.layer.chunks.iter().flat_map(model::Chunk::tiles) {
                if !is_left_out(index, column, row) {
                    self.tile(placed, column, row, number)?;
                }
            }
            for object in &placed.layer.objects {
                self.object(placed, object)?;
            }
            self.picture(placed)?;
        }
        for (mask, canvas) in self.masks.iter().zip([Some(&mut self.front), self.back.as_mut()]) {
            if let (Some(mask), Some(canvas)) = (mask, canvas) {
                canvas.bring_to_front(&mask.image);
            }
        }
        Ok(())
    }

    fn draw(
        &mut self,
        placed: &Placed,
        left: isize,
        top: isize,
        frames: &[Image],
        timing: &Timing,
    ) {
        let blank = || Image::clear(self.size.0, self.size.1).into();
        let canvas = match placed.role {
            Role::Collision => return,
            Role::Shown(Side::Front) => &mut self.front,
            Role::Shown(Side::Back) => self.back.get_or_insert_with(blank),
            Role::PriorityMask(side) => {
                self.masks[usize::from(side == Side::Back)].get_or_insert_with(blank)
            }
        };
        if placed.is_in_front || placed.tint.is_some() {
            let change = |pixel: Pixel| {
                let colour =
                    pixel.colour().zip(placed.tint).map(|(colour, tint)| tinted(colour, tint));
                colour
                    .map_or(pixel, Pixel::of)
                    .with_priority(placed.is_in_front || pixel.is_in_front())
            };
            let changed = frames.iter().map(|frame| frame.clone().mapped(change));
            canvas.draw(left, top, &changed.collect::<Vec<_>>(), timing);
        } else {
            canvas.draw(left, top, frames, timing);
        }
    }

    fn picture(&mut self, placed: &Placed) -> Result {
        let layer = placed.layer;
        let Some(path) = &layer.image else { return Ok(()) };
        let image = self.tiles.picture(path, layer.transparentcolor.as_deref())?;
        let along = |at: usize, axis: usize, length: usize, repeats: bool| {
            let from = at as isize
                - (placed.offset[axis] + self.context.shift[axis]).round().clamp(-1e6, 1e6)
                    as isize;
            (if repeats { from.rem_euclid(length as isize) } else { from }) as usize
        };
        let pixel = |x, y| {
            image.at(
                along(x, 0, image.width, layer.repeatx),
                along(y, 1, image.height, layer.repeaty),
            )
        };
        let whole = Image::from_fn(self.size.0, self.size.1, pixel);
        self.draw(placed, 0, 0, &[whole], &Timing::new());
        Ok(())
    }

    /// In format 1, a number past its set draws nothing.
    fn look(&mut self, number: u32, place: impl FnOnce() -> String) -> Result<Option<Rc<Look>>> {
        let look = self.tiles.look(number)?;
        if look.is_none() {
            let set = self
                .tiles
                .set_of(number)
                .map_or("any tile set".into(), |set| format!("the tile set `{}`", set.name));
            let what = format!("tile {}", number & NUMBER_BITS);
            if !self.context.project.is_format_1() {
                return Err(self.context.mistake(&format!(
                    "{} has {what}, which is not in {set}; erase it, or restore the set's picture",
                    place()
                )));
            }
            self.context.leave_out(&what, &format!("it is not in {set}"));
        }
        Ok(look)
    }

    fn tile(&mut self, placed: &Placed, column: isize, row: isize, number: u32) -> Result {
        let [width, height] = self.context.tile_size.map(|side| side as f64);
        let set_offset = self.tiles.set_of(number).map(|set| set.tileoffset).unwrap_or_default();
        let edge = |cell: isize, side: f64, axis: usize, of_set: f64| {
            cell as f64 * side
                + (placed.offset[axis] + self.context.shift[axis] + of_set).round().clamp(-1e6, 1e6)
        };
        let (left, bottom) =
            (edge(column, width, 0, set_offset.x), edge(row + 1, height, 1, set_offset.y));
        // A collision layer's tiles are not shown, and so need no picture unless that is their shape.
        let is_slope = self.tiles.is(number, "slope");
        let place =
            || format!("the layer `{}`, in column {column} of row {row},", placed.layer.name);
        let look = if placed.role == Role::Collision && !is_slope {
            None
        } else {
            self.look(number, place)?
        };
        let size = look.as_ref().map_or([width, height], |look| {
            [look.frames[0].width as f64, look.frames[0].height as f64]
        });
        // A tile that is larger than the grid stands on its cell's lower left corner.
        let top = bottom - size[1];
        if let Some(look) = &look {
            self.draw(placed, left as isize, top as isize, &look.frames, &look.timing);
        }
        let moves_with_camera = placed.parallax == [1.0; 2] || self.context.project.is_format_1();
        if matches!(placed.role, Role::PriorityMask(_)) || !moves_with_camera {
            return Ok(());
        }
        self.walls_of_tile(placed, number, [left, top], size, look.as_deref())
    }

    fn walls_of_tile(
        &mut self,
        placed: &Placed,
        number: u32,
        [left, top]: [f64; 2],
        size: [f64; 2],
        look: Option<&Look>,
    ) -> Result {
        let is_format_1 = self.context.project.is_format_1();
        let group = self.tiles.description(number).and_then(|tile| tile.objectgroup.as_ref());
        let mut shapes = group.map_or(&[][..], |group| &group.objects);
        let named = SURFACES.iter().find(|(name, _)| self.tiles.is(number, name));
        let whole = [left, top, left + size[0], top + size[1]];
        let outline = |shape: &model::Object| -> shapes::Corners {
            let corners =
                shapes::outline(shape, [shape.width, shape.height], [0.0; 2], [0.0; 2]).into_iter();
            corners
                .map(|corner| shapes::flipped(corner, number, size))
                .map(|[x, y]| [left + x, top + y])
                .collect()
        };
        let mut surface = named.map(|named| named.1);
        if is_format_1 {
            let is_whole = |shape: &model::Object| {
                shape.polygon.is_empty() && shapes::bounds(&outline(shape)) == whole
            };
            if matches!(named, Some(("ladder" | "slope", _))) || !shapes.iter().all(is_whole) {
                self.context.warn_of_format(
                    "a tile is a whole wall or none, whatever its shape, and there are no ladders",
                );
            }
            let old = SURFACES.iter().step_by(2).find(|(name, _)| self.tiles.is(number, name));
            surface = old.map(|named| named.1).or(group.map(|_| Surface::Solid));
            shapes = &[];
        }
        if shapes.is_empty() {
            let Some(surface) =
                surface.or((placed.role == Role::Collision).then_some(Surface::Solid))
            else {
                return Ok(());
            };
            if let (Some(("slope", _)), Some(look), false) = (named, look, is_format_1) {
                let image = &look.frames[0];
                for x in 0..image.width {
                    let ground = (0..image.height)
                        .find(|&y| image.at(x, y) != Pixel::CLEAR)
                        .unwrap_or(image.height);
                    self.walls.add_column(
                        left as isize + x as isize,
                        top as isize + ground as isize,
                        whole[3] as isize,
                    );
                }
                return Ok(());
            }
            if whole.iter().any(|edge| edge % 8.0 != 0.0) {
                self.context.off_the_grid(&placed.layer.name)?;
            }
            self.walls.add_rectangle(surface, whole);
        }
        for shape in shapes.iter().filter(|shape| {
            shape.width > 0.0 || !shape.polygon.is_empty() || !shape.polyline.is_empty()
        }) {
            let surface = surface_of(shape).or(surface).unwrap_or(Surface::Solid);
            shapes::add_walls(
                &mut self.walls,
                surface,
                &outline(shape),
                !shape.polyline.is_empty(),
            );
        }
        Ok(())
    }

    fn object(&mut self, placed: &Placed, object: &model::Object) -> Result {
        let is_format_1 = self.context.project.is_format_1();
        let number = object.gid;
        let set = self.tiles.set_of(number).filter(|_| number != 0);
        let inherited = self.tiles.description(number).filter(|_| number != 0);
        let alignment = set.map(|set| shapes::anchor_of(&set.objectalignment));
        let has_points = !object.polygon.is_empty() || !object.polyline.is_empty();
        let inherits = inherited
            .is_some_and(|tile| !tile.class.trim().is_empty() || !tile.properties.0.is_empty());
        let offset = [0, 1].map(|axis| placed.offset[axis] + self.context.shift[axis]);
        let mut size = [object.width, object.height];
        let mut found = Object {
            id: object.id,
            class: object.class.trim().into(),
            name: object.name.trim().into(),
            ..Object::default()
        };
        if is_format_1 {
            if inherits
                || has_points
                || alignment.is_some_and(|anchor| anchor != [0.0, 1.0])
                || placed.role == Role::Collision
            {
                self.context.warn_of_format("this map's objects have no class or property from their tiles, no alignment and no polygon, and make no walls");
            }
            let as_rectangle = model::Object {
                x: object.x,
                y: object.y,
                rotation: object.rotation,
                ..Default::default()
            };
            let shift = [0.0, if number == 0 { 0.0 } else { -size[1] }];
            found.area = rounded(&shapes::outline(&as_rectangle, size, shift, offset));
            found.properties = object.properties.0.clone();
            self.objects.push(found);
            return Ok(());
        }
        if found.class.is_empty() {
            found.class = self.tiles.class_of(number).into();
        }
        // An actor is drawn by its sprite, so its tile's picture is read only if its size is not given.
        let is_actor = self.context.project.type_like(&found.class).is_some();
        let look = if number == 0 || (is_actor && size[0] > 0.0) {
            None
        } else {
            self.look(number, || format!("object {}", object.id))?
        };
        if let Some(look) = look.as_ref().filter(|_| size[0] <= 0.0) {
            size = [look.frames[0].width as f64, look.frames[0].height as f64];
        }
        let (anchor, set_offset) =
            (alignment.unwrap_or_default(), set.map(|set| set.tileoffset).unwrap_or_default());
        let corners = shapes::outline(
            object,
            size,
            [set_offset.x - anchor[0] * size[0], set_offset.y - anchor[1] * size[1]],
            offset,
        );
        found.area = rounded(&corners);
        found.flips = [number & FLIP_ACROSS != 0, number & FLIP_DOWN != 0];
        found.properties = inherited
            .iter()
            .flat_map(|tile| &tile.properties.0)
            .chain(&object.properties.0)
            .cloned()
            .collect();
        if is_actor {
            self.objects.push(found);
        } else if let Some(look) = look {
            self.scenery(placed, object, &look, found)?;
        } else if let Some(surface) = surface_of(object)
            .or((placed.role == Role::Collision && (has_points || size[0] > 0.0))
                .then_some(Surface::Solid))
        {
            shapes::add_walls(&mut self.walls, surface, &corners, !object.polyline.is_empty());
        } else {
            self.objects.push(found);
        }
        Ok(())
    }

    /// A tile that is placed as an object, and is no actor, is drawn as a tile is.
    fn scenery(
        &mut self,
        placed: &Placed,
        object: &model::Object,
        look: &Look,
        mut found: Object,
    ) -> Result {
        let [left, top, right, bottom] = found.area.map(|edge| edge as isize);
        let (width, height) = (
            ((right - left) as usize).clamp(1, self.size.0),
            ((bottom - top) as usize).clamp(1, self.size.1),
        );
        if object.rotation % 360.0 != 0.0 {
            self.context.leave_out(
                "the rotation of tiles that are placed as objects",
                "draw them turned in their set",
            );
        }
        let stretch = |frame: &Image| {
            Image::from_fn(width, height, |x, y| {
                frame.at(x * frame.width / width, y * frame.height / height)
            })
        };
        let stretched =
            Look { frames: look.frames.iter().map(stretch).collect(), timing: look.timing.clone() };
        self.draw(placed, left, top, &stretched.frames, &stretched.timing);
        let corner = [left as f64, top as f64];
        self.walls_of_tile(
            placed,
            object.gid,
            corner,
            [width as f64, height as f64],
            Some(&stretched),
        )?;
        if !SURFACES.iter().any(|(name, _)| found.class.eq_ignore_ascii_case(name)) {
            found.is_drawn = true;
            self.objects.push(found);
        }
        Ok(())
    }
}

fn surface_of(object: &model::Object) -> Option<Surface> {
    let is = |name: &str| {
        object.class.trim().eq_ignore_ascii_case(name) || object.properties.is_set(name)
    };
    SURFACES.iter().find(|(name, _)| is(name)).map(|named| named.1)
}

fn rounded(corners: &[[f64; 2]]) -> [i32; 4] {
    shapes::bounds(corners).map(|edge| (edge.round() as i16).into())
}
