//! Lays out one scene's colours and video memory.

use super::font;
use super::image::{Colour, Image, written_colour};
use super::map::{Map, Object};
use super::palettes::{Colours, PER_PALETTE, Palettes, recoloured};
use super::sheet::Sheet;
use super::tiles::Distinct;
use crate::mistakes::Result;
use crate::project::Project;
use crate::source::Span;
use crate::syntax::{Node, Verb};
use std::collections::BTreeSet;

/// The rest of video memory holds the planes, the sprite table and the scroll table.
pub(crate) const MOST_TILES: usize = 1536;
const PLANE_SIZE: (usize, usize) = (512, 256);
const SCREEN_SIZE: (usize, usize) = (320, 224);

/// The pictures on a scene's two planes, and what comes with its map.
pub(crate) struct Scenery {
    background: Option<(Image, Span)>,
    foreground: Option<(Image, Span)>,
    pub(crate) width: usize,
    pub(crate) height: usize,
    /// For each row of 8 pixels.
    pub(crate) collision: Vec<Vec<u8>>,
    pub(crate) objects: Vec<Object>,
}

#[derive(Default)]
pub(crate) struct Plane {
    pub(crate) first_tile: usize,
    pub(crate) patterns: Vec<u32>,
    pub(crate) cells: Vec<u16>,
}

pub(crate) struct Layout {
    pub(crate) colours: Vec<Colour>,
    pub(crate) colour_count: usize,
    /// The font and the sprites, from tile 1.
    pub(crate) preloaded: Vec<u32>,
    pub(crate) font_palette: u16,
    /// For each sprite of the project, its first tile and its palette.
    pub(crate) sprite_tiles: Vec<u16>,
    pub(crate) planes: [Plane; 2],
    pub(crate) tile_count: usize,
}

impl Scenery {
    pub(crate) fn read(project: &Project, scene: &Node) -> Result<Self> {
        let picture = |verb| -> Result<_> {
            let Some(line) = scene.child(verb)? else { return Ok(None) };
            Ok(Some((Image::named(project.sources, &line["file"])?, line["file"].span)))
        };
        let background = picture(Verb::Background)?;
        let mut foreground = picture(Verb::Foreground)?;
        if let Some((image, span)) = &background
            && (image.width > PLANE_SIZE.0 || image.height > PLANE_SIZE.1)
        {
            return span.fail(format!("this is {}x{} pixels, and a background is up to 512x256; a `foreground` may be larger", image.width, image.height));
        }
        let mut cells = Vec::new();
        let mut objects = Vec::new();
        let mut columns = 1;
        if let Some(line) = scene.child(Verb::Map)? {
            if foreground.is_some() {
                return line
                    .span
                    .fail("the map is the scene's foreground; keep `map` or `foreground`");
            }
            let file = &line["file"];
            let map = Map::read(&project.sources.path_from(file.span, file.text()?), file.span)?;
            cells = map.cells;
            objects = map.objects;
            columns = map.image.width / 8;
            foreground = Some((map.image, file.span));
        }
        let size = foreground.as_ref().map_or((0, 0), |(image, _)| (image.width, image.height));
        let width = size.0.max(SCREEN_SIZE.0).next_multiple_of(8);
        let height = size.1.max(SCREEN_SIZE.1).next_multiple_of(8);
        let mut collision: Vec<_> = cells.chunks(columns).map(<[u8]>::to_vec).collect();
        collision.resize(height / 8, Vec::new());
        collision.iter_mut().for_each(|row| row.resize(width / 8, 0));
        Ok(Self { background, foreground, width, height, collision, objects })
    }

    /// The engine draws one column and one row beyond the screen.
    pub(crate) fn map_pitch(&self) -> usize {
        self.width / 8 + 1
    }

    /// `sprites` are the indices of the sheets that can appear here.
    pub(crate) fn lay_out(
        &self,
        project: &Project,
        scene: &Node,
        sheets: &[Sheet],
        sprites: &BTreeSet<usize>,
        glyphs: &[Image],
    ) -> Result<Layout> {
        let mut tiles = Distinct::default();
        tiles.add(Image::from_fn(8, 8, |_, _| None));
        let mut cut = |picture: Option<(Image, Span)>, columns: usize, rows: usize| -> Result<_> {
            let Some((image, span)) = picture else {
                return Ok((Vec::new(), tiles.images.len(), scene.span));
            };
            let mut cells = Vec::new();
            for (x, y) in
                (0..rows).flat_map(|row| (0..columns).map(move |column| (column * 8, row * 8)))
            {
                let known = tiles.images.len();
                cells.push(tiles.add(image.part(x, y, 8, 8)));
                if let Some(count @ 16..) = tiles.images.get(known).map(|tile| tile.colours().len())
                {
                    return span.fail(format!("too many colours: the 8x8 tile at {x}, {y} has {count}, and a palette holds {PER_PALETTE}"));
                }
            }
            Ok((cells, tiles.images.len(), span))
        };
        let repeated = self.background.as_ref().map(|(image, span)| {
            (
                Image::from_fn(PLANE_SIZE.0, PLANE_SIZE.1, |x, y| {
                    image.at(x % image.width, y % image.height)
                }),
                *span,
            )
        });
        let cuts = [
            cut(repeated, PLANE_SIZE.0 / 8, PLANE_SIZE.1 / 8)?,
            cut(self.foreground.clone(), self.map_pitch(), self.height / 8 + 1)?,
        ];
        let ranges = [1..cuts[0].1, cuts[0].1..cuts[1].1];

        let tile_colours: Vec<_> = tiles.images.iter().map(Image::colours).collect();
        let font_colours: Colours = glyphs.iter().flat_map(Image::colours).collect();
        let mut sets = vec![(font_colours.clone(), scene.span)];
        sets.extend(sprites.iter().map(|&index| {
            (sheets[index].colours.clone(), project.sprites[index].value["file"].span)
        }));
        let planes =
            ranges.iter().zip(&cuts).map(|(range, cut)| (&tile_colours[range.clone()], cut.2));
        let palettes = share_palettes(scene, &sets, &planes.collect::<Vec<_>>())?;

        let font_palette = palettes.holding(&font_colours);
        let mut preloaded: Vec<_> =
            glyphs.iter().flat_map(|glyph| palettes.patterns(font_palette, glyph)).collect();
        let mut sprite_tiles = vec![0; sheets.len()];
        for &index in sprites {
            let palette = palettes.holding(&sheets[index].colours);
            sprite_tiles[index] = (palette << 13 | (1 + preloaded.len() / 8)) as u16;
            preloaded.extend(
                sheets[index].images.iter().flat_map(|image| palettes.patterns(palette, image)),
            );
        }
        let before = preloaded.len() / 8;
        let tile_count = before + tiles.images.len();
        if tile_count > MOST_TILES {
            let background = ranges[0].len();
            let foreground = ranges[1].len();
            let largest = [(before, scene.span), (background, cuts[0].2), (foreground, cuts[1].2)]
                .into_iter()
                .max_by_key(|part| part.0);
            return largest.map_or(scene.span, |part| part.1).fail(format!(
                "too many tiles: the scene needs {tile_count} (background {background}, foreground {foreground}, sprites and text {before}), \
                 and VRAM holds {MOST_TILES}; repeat more of the picture, or use fewer frames"
            ));
        }
        let tile_palettes: Vec<_> =
            tile_colours.iter().map(|colours| palettes.holding(colours)).collect();
        let cell = |&(index, flips): &(usize, u16)| {
            if index == 0 {
                0
            } else {
                (tile_palettes[index] << 13 | (before + index)) as u16 | flips
            }
        };
        let planes = [0, 1].map(|plane| Plane {
            first_tile: before + ranges[plane].start,
            patterns: ranges[plane]
                .clone()
                .flat_map(|index| palettes.patterns(tile_palettes[index], &tiles.images[index]))
                .collect(),
            cells: cuts[plane].0.iter().map(cell).collect(),
        });
        let backdrop =
            scene.child(Verb::Backdrop)?.map_or(Ok(0), |line| written_colour(&line["colour"]))?;
        let mut colours = palettes.entries(backdrop);
        for palette in project.palettes.iter() {
            colours.extend(recoloured(&colours[..64], palette.value)?);
        }
        let colour_count = palettes.colour_count();
        let font_palette = (font_palette << 13) as u16;
        Ok(Layout {
            colours,
            colour_count,
            preloaded,
            font_palette,
            sprite_tiles,
            planes,
            tile_count,
        })
    }
}

/// A plane keeps to one palette where it can, as its tiles one by one tend to fill several.
fn share_palettes(
    scene: &Node,
    sprites: &[(Colours, Span)],
    planes: &[(&[Colours], Span)],
) -> Result<Palettes> {
    let mut culprit = scene.span;
    for keeps_planes_whole in [true, false] {
        let mut sets = sprites.to_vec();
        for &(tiles, span) in planes {
            let whole: Colours = tiles.iter().flatten().copied().collect();
            if keeps_planes_whole && whole.len() <= PER_PALETTE {
                sets.push((whole, span));
            } else {
                sets.extend(tiles.iter().map(|colours| (colours.clone(), span)));
            }
        }
        match Palettes::pack(&sets.iter().map(|set| &set.0).collect::<Vec<_>>()) {
            Ok(palettes) => return Ok(palettes),
            Err(index) => culprit = sets[index].1,
        }
    }
    culprit.fail(format!(
        "too many colours: with this, the scene `{}` does not fit 4 palettes of {PER_PALETTE}; let its pictures share more colours",
        scene["name"].name()?
    ))
}

/// The pictures of the characters that the game prints, in its text's colours.
pub(crate) fn glyph_images(project: &Project, glyphs: &[u8]) -> Result<Vec<Image>> {
    let line = project.declared(Verb::Game).flat_map(|game| game.children(Verb::Ink)).next();
    let colour =
        |name, default| line.and_then(|line| line.get(name)).map_or(Ok(default), written_colour);
    let ink = colour("colour", 0xEEE)?;
    let shadow = colour("shadow", 0)?;
    Ok(glyphs.iter().map(|&glyph| font::draw(glyph, ink, shadow)).collect())
}
