//! The pictures on a scene's two planes, and what comes with its map.

use super::canvas::Canvas;
use super::image::{Colour, Image, written_colour};
use super::map::{Map, Object, TileGrid, Wishes};
use super::palettes::Colours;
use super::picture::{Picture, Purpose};
use super::walls::Walls;
use crate::project::Project;
use crate::source::Span;
use crate::syntax::{Node, Verb};

pub(super) const PLANE_SIZE: (usize, usize) = (512, 256);
const SCREEN_SIZE: (usize, usize) = (320, 224);

pub(super) struct Plane {
    pub(super) canvas: Canvas,
    pub(super) span: Span,
}

pub(crate) struct Scenery {
    /// Its sides are multiples of 8, and it repeats.
    pub(super) background: Option<Plane>,
    pub(super) foreground: Option<Plane>,
    pub(crate) width: usize,
    pub(crate) height: usize,
    /// How far the background moves with the camera, in 256ths.
    pub(crate) parallax: [i32; 2],
    pub(crate) walls: Walls,
    pub(crate) objects: Vec<Object>,
    pub(crate) tile_grid: Option<TileGrid>,
    pub(super) backdrop: Colour,
    /// The console's palettes that its pictures were drawn for.
    pub(super) palettes: Vec<Colours>,
}

impl Scenery {
    pub(crate) fn has_foreground(&self) -> bool {
        self.foreground.is_some()
    }

    /// What cannot be read is noted and left out.
    pub(crate) fn read(project: &Project, scene: &Node, mut wishes: Wishes) -> Self {
        let mistakes = &project.sources.mistakes;
        let line = |verb| mistakes.note(scene.child(verb)).flatten();
        let mut palettes = Vec::new();
        let mut backdrop = None;
        let [mut background, mut foreground] = [Verb::Background, Verb::Foreground].map(|verb| {
            let file = &line(verb)?["file"];
            let picture = mistakes.note(Picture::named(project, file, Purpose::Plane))?;
            palettes.extend(picture.palettes);
            backdrop = backdrop.or(picture.backdrop);
            let image = if verb == Verb::Background {
                as_background(project, picture.image)
            } else {
                picture.image
            };
            Some(Plane { canvas: image.into(), span: file.span })
        });
        wishes.has_background = line(Verb::Background).is_some();
        wishes.has_parallax = line(Verb::Parallax).is_some();
        let map = line(Verb::Map).and_then(|line| {
            if scene.children(Verb::Foreground).next().is_some() {
                mistakes.add(
                    line.span
                        .mistake("the map is the scene's foreground; keep `map` or `foreground`"),
                );
            }
            Some((mistakes.note(Map::read(project, &line["file"], &wishes))?, line["file"].span))
        });
        let mut parallax = [0; 2];
        let (mut walls, mut objects, mut tile_grid) = (Walls::new(8, 8), Vec::new(), None);
        if let Some((map, span)) = map {
            foreground = Some(Plane { canvas: map.foreground, span });
            background = background.or(map.background.map(|canvas| Plane { canvas, span }));
            parallax = map.parallax.map(|factor| (factor.clamp(-8.0, 8.0) * 256.0).round() as i32);
            (walls, objects, tile_grid) = (map.walls, map.objects, map.tile_grid);
            palettes.extend(map.palettes);
            backdrop = backdrop.or(map.backdrop);
        }
        if let Some(line) = line(Verb::Parallax) {
            parallax =
                ["x", "y"].map(|axis| mistakes.note(project.rate_or(line, axis, 0)).unwrap_or(0));
        }
        let written = line(Verb::Backdrop)
            .and_then(|line| mistakes.note(written_colour(project, &line["colour"])));
        let size = foreground
            .as_ref()
            .map_or((0, 0), |plane| (plane.canvas.image.width, plane.canvas.image.height));
        let width = size.0.max(SCREEN_SIZE.0).next_multiple_of(8);
        let height = size.1.max(SCREEN_SIZE.1).next_multiple_of(8);
        // A map's lowest layer that moves with the rest does not repeat where the map is smaller than the screen.
        if let Some(plane) = background.as_mut().filter(|_| !wishes.has_background) {
            plane.canvas = plane.canvas.part(0, 0, width, height);
        }
        let (walls, backdrop) =
            (walls.part(0, 0, width, height), written.or(backdrop).unwrap_or(0));
        Self {
            background,
            foreground,
            width,
            height,
            parallax,
            walls,
            objects,
            tile_grid,
            backdrop,
            palettes,
        }
    }
}

/// Format 1 fills the plane with a small picture, and so repeats it every 512 pixels.
fn as_background(project: &Project, image: Image) -> Image {
    let is_small = image.width <= PLANE_SIZE.0 && image.height <= PLANE_SIZE.1;
    let side = |length: usize, plane: usize| match length {
        _ if (is_small && project.is_format_1()) || plane.is_multiple_of(length) => plane,
        // Repeated until it ends with a cell.
        ..=256 => (1..).map(|times| length * times).find(|side| side % 8 == 0).unwrap_or(plane),
        _ => length.next_multiple_of(8),
    };
    let (width, height) = (side(image.width, PLANE_SIZE.0), side(image.height, PLANE_SIZE.1));
    Image::from_fn(width, height, |x, y| image.at(x % image.width, y % image.height))
}
