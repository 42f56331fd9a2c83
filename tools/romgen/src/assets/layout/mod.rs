//! Lays out one scene's colours and video memory.
//!
//! The tiles come in this order: a blank one, the letters, the dialogue box, the sprites, the slots
//! of streamed sprites, the animated tiles, the background's, the foreground's, and last the slots
//! of streamed planes.

mod cells;
mod colours;
mod streaming;

use super::canvas::Canvas;
use super::image::{Colour, Image};
use super::lettering::Lettering;
use super::palettes::{Colours, Indexer, Palettes, recoloured};
use super::scenery::{PLANE_SIZE, Plane, Scenery};
use super::sheet::Sheet;
use super::walls::Walls;
use crate::mistakes::{Mistake, Result};
use crate::project::Project;
use crate::syntax::Node;
use cells::{Cell, Cells, Cutter, PRIORITY, Tile, colours_of};
use std::collections::{BTreeMap, HashMap};
pub(crate) use streaming::SpriteUse;
use streaming::{Demand, Plan};

/// The rest of video memory holds the planes, the sprite table and the scroll table.
pub(crate) const MOST_TILES: usize = 1536;
const MOST_KEYS: usize = 12_000;

/// All that a scene must have room for, beside its scenery.
pub(crate) struct Cast<'a> {
    pub(crate) sheets: &'a [Sheet],
    pub(crate) sprites: BTreeMap<usize, SpriteUse>,
    pub(crate) lettering: &'a Lettering,
    pub(crate) has_dialogue: bool,
    pub(crate) has_bands: bool,
}

#[derive(Default)]
pub(crate) struct Tiles {
    pub(crate) first: usize,
    pub(crate) count: usize,
    pub(crate) patterns: Vec<u8>,
}

/// A tile as a cell shows it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Look {
    pub(crate) cell: u16,
    /// For a streamed tile, its key from 1, and its place among the streamed patterns.
    pub(crate) key: usize,
    pub(crate) pattern: usize,
}

#[derive(Default)]
pub(crate) struct PlaneLayout {
    pub(crate) tiles: Tiles,
    pub(crate) columns: usize,
    /// The VDP's, or with streamed tiles, indices of `looks`.
    pub(crate) cells: Vec<u16>,
    pub(crate) looks: Vec<Look>,
    /// Whether it is drawn once, since the VDP's plane holds all of it.
    pub(crate) fills_plane: bool,
}

pub(crate) struct SpriteStream {
    pub(crate) slots: usize,
    /// Those of each frame's pieces in turn.
    pub(crate) patterns: Vec<u8>,
}

#[derive(Default)]
pub(crate) struct Layout {
    pub(crate) colours: Vec<Colour>,
    pub(crate) colour_count: usize,
    pub(crate) tile_count: usize,
    pub(crate) preloaded: Tiles,
    pub(crate) streamed: Tiles,
    pub(crate) key_count: usize,
    pub(crate) font_palette: u16,
    pub(crate) dialogue_tile: u16,
    /// For each sprite of the project, its first tile with its palette and priority, or 0.
    pub(crate) sprite_tiles: Vec<u16>,
    pub(crate) sprite_streams: BTreeMap<usize, SpriteStream>,
    /// Each with the periods of its frames, whose patterns follow one another.
    pub(crate) animations: Vec<(Tiles, Vec<u16>)>,
    pub(crate) planes: [PlaneLayout; 2],
    /// For each stamp that can be put down, its cells and its walls.
    pub(crate) stamps: Vec<Option<(Vec<u16>, Walls)>>,
}

/// Hands out tiles, and remembers the VDP's cell for each that it has placed.
struct Packer {
    palettes: Palettes,
    indexers: [Indexer; 4],
    next_tile: usize,
    placed: HashMap<Tile, Look>,
}

pub(crate) fn lay_out(
    project: &Project,
    scene: &Node,
    scenery: &Scenery,
    cast: &Cast,
) -> Result<Layout> {
    let mut cutter = Cutter::default();
    let mut cut = |plane: &Option<Plane>, size: &dyn Fn(&Image) -> (usize, usize)| {
        plane.as_ref().map_or(Cells::default(), |plane| {
            let (columns, rows) = size(&plane.canvas.image);
            cutter.cut(&plane.canvas, plane.span, columns, rows)
        })
    };
    let background = cut(&scenery.background, &|image| (image.width / 8, image.height / 8));
    // The engine draws one column and one row beyond the screen.
    let foreground = cut(&scenery.foreground, &|_| (scenery.width / 8 + 1, scenery.height / 8 + 1));
    let mut stamps = Cells::default();
    let contents: Vec<_> = scenery
        .tile_grid
        .iter()
        .flat_map(|grid| &grid.stamps)
        .map(|stamp| stamp.content.as_ref())
        .collect();
    let map = scenery.foreground.as_ref().map_or(scene.span, |plane| plane.span);
    for (canvas, _) in contents.iter().flatten() {
        stamps
            .cells
            .extend(cutter.cut(canvas, map, canvas.image.width / 8, canvas.image.height / 8).cells);
    }

    let dialogue = if cast.has_dialogue { &cast.lettering.dialogue[..] } else { &[] };
    let lettering = [&cast.lettering.glyphs[..], dialogue];
    let lettering_colours =
        lettering.map(|images| Colours::of_all(images.iter().map(Image::colours)));
    let sprite_colours: Vec<_> = cast
        .sprites
        .keys()
        .map(|&index| (cast.sheets[index].colours, cast.sheets[index].span))
        .collect();
    let name = scene["name"].name()?;
    let mistakes = &project.sources.mistakes;
    let mut palettes = colours::share(
        project,
        name,
        &cutter.sightings,
        &sprite_colours,
        lettering_colours,
        &scenery.palettes,
    )?;
    let lettering_palettes = lettering_colours.map(|colours| palettes.make_do(colours));

    let demand = Demand {
        fixed: 1 + lettering[0].len() + lettering[1].len() + cutter.animated.len(),
        sheets: cast.sheets,
        sprites: &cast.sprites,
        planes: [&background, &foreground, &stamps],
        still_tiles: cutter.still.images.len(),
        has_bands: cast.has_bands,
    };
    let plan = demand.plan();
    if demand.total(&plan) > MOST_TILES {
        return Err(too_many_tiles(scene, scenery, &demand, &plan));
    }
    for &sprite in &plan.guessed {
        mistakes.warn(cast.sheets[sprite].span, format!(
            "the scene `{name}` has room for only {} of this sprite's frames at a time, and actors beyond that show one of those; to choose the number, write `streamed NUMBER`",
            plan.sprite_slots[&sprite]
        ));
    }

    let mut packer = Packer {
        indexers: [0, 1, 2, 3].map(|index| palettes.indexer(index)),
        palettes,
        next_tile: 1,
        placed: HashMap::new(),
    };
    let mut layout = Layout { sprite_tiles: vec![0; cast.sheets.len()], ..Layout::default() };
    layout.preloaded.first = 1;
    layout.font_palette =
        packer.add(&mut layout.preloaded, lettering_palettes[0], lettering[0]) & !0x7FF;
    layout.dialogue_tile = packer.add(&mut layout.preloaded, lettering_palettes[1], lettering[1]);
    packer.place_sprites(project, cast, &plan, &mut layout);
    let keys = demand.keys(&plan);
    layout.key_count = keys.iter().copied().max().unwrap_or(0);
    if layout.key_count > MOST_KEYS {
        return map.fail(format!("too many tiles: {} of this scene's can come on to the screen near one another, and RAM has room to track {MOST_KEYS}; repeat more of the picture, or split the scene", layout.key_count));
    }
    packer.place_animations(&cutter, &mut layout);
    for (plane, tiles) in
        layout.planes.iter_mut().zip([vec![&background], vec![&foreground, &stamps]])
    {
        plane.tiles.first = packer.next_tile;
        for index in tiles.into_iter().flat_map(Cells::still_tiles) {
            packer.place_still(&cutter, index, keys[index], &mut plane.tiles, &mut layout.streamed);
        }
    }
    (layout.streamed.first, layout.streamed.count) = (packer.next_tile, plan.tile_slots);
    layout.tile_count = packer.next_tile + plan.tile_slots;

    let too_varied = || {
        map.mistake("this has more than 65535 different cells; repeat more of the picture, or split the scene")
    };
    let [back, front] = &mut layout.planes;
    packer
        .write_cells(back, &background, &Cells::default(), plan.streams_plane[0])
        .ok_or_else(too_varied)?;
    let mut stamp_cells = packer
        .write_cells(front, &foreground, &stamps, plan.streams_plane[1])
        .ok_or_else(too_varied)?
        .into_iter();
    let mut with_cells = |(canvas, walls): &(Canvas, Walls)| {
        (stamp_cells.by_ref().take(canvas.image.tile_count()).collect(), walls.clone())
    };
    layout.stamps = contents.into_iter().map(|content| content.map(&mut with_cells)).collect();
    back.fills_plane =
        back.looks.is_empty() && (background.columns * 8, background.rows() * 8) == PLANE_SIZE;

    layout.colour_count = packer.palettes.colour_count();
    layout.colours = packer.palettes.entries(scenery.backdrop);
    for palette in project.palettes.iter() {
        layout.colours.extend(recoloured(project, &layout.colours[..64], palette.value)?);
    }
    Ok(layout)
}

impl Packer {
    fn next_cell(&self, palette: usize) -> u16 {
        (palette << 13 | self.next_tile) as u16
    }

    /// Gives the cell of the first.
    fn add(&mut self, tiles: &mut Tiles, palette: usize, images: &[Image]) -> u16 {
        let cell = self.next_cell(palette);
        tiles
            .patterns
            .extend(images.iter().flat_map(|image| self.indexers[palette].patterns(image)));
        self.next_tile += tiles.patterns.len() / 32 - tiles.count;
        tiles.count = tiles.patterns.len() / 32;
        cell
    }

    fn place_sprites(&mut self, project: &Project, cast: &Cast, plan: &Plan, layout: &mut Layout) {
        let mut order: Vec<_> =
            cast.sprites.keys().map(|index| (plan.sprite_slots.get(index), *index)).collect();
        order.sort_unstable();
        for (slots, index) in order {
            let sheet = &cast.sheets[index];
            let palette = self.palettes.best_for(sheet.colours);
            let priority = if project.sprites[index].value.has("priority") { PRIORITY } else { 0 };
            layout.sprite_tiles[index] = priority | self.next_cell(palette);
            if let Some(&slots) = slots {
                let pieces = sheet.frames.iter().flatten().map(|piece| &sheet.images[piece.image]);
                let patterns =
                    pieces.flat_map(|image| self.indexers[palette].patterns(image)).collect();
                layout.sprite_streams.insert(index, SpriteStream { slots, patterns });
                self.next_tile += slots * sheet.frame_tiles();
            } else {
                self.add(&mut layout.preloaded, palette, &sheet.images);
            }
        }
    }

    /// Tiles that keep the same time lie side by side, in runs that one blanking period can load.
    fn place_animations(&mut self, cutter: &Cutter, layout: &mut Layout) {
        const LONGEST_RUN: usize = 48;
        let mut by_timing = BTreeMap::<_, Vec<_>>::new();
        for (index, cell) in cutter.animated.iter().enumerate() {
            by_timing.entry(&cell.timing).or_default().push(index);
        }
        for (timing, run) in by_timing
            .iter()
            .flat_map(|(timing, all)| all.chunks(LONGEST_RUN).map(move |run| (timing, run)))
        {
            let mut tiles = Tiles { first: self.next_tile, count: run.len(), patterns: Vec::new() };
            let palettes: Vec<_> = run
                .iter()
                .map(|&index| self.palettes.best_for(colours_of(&cutter.animated[index])))
                .collect();
            for frame in 0..timing.len() {
                for (&index, &palette) in run.iter().zip(&palettes) {
                    tiles.patterns.extend(
                        self.indexers[palette].patterns(&cutter.animated[index].frames[frame]),
                    );
                }
            }
            for (&index, palette) in run.iter().zip(palettes) {
                self.placed.insert(
                    Tile::Animated(index),
                    Look { cell: self.next_cell(palette), ..Look::default() },
                );
                self.next_tile += 1;
            }
            layout.animations.push((tiles, (*timing).clone()));
        }
    }

    fn place_still(
        &mut self,
        cutter: &Cutter,
        index: usize,
        key: usize,
        loaded: &mut Tiles,
        streamed: &mut Tiles,
    ) {
        if self.placed.contains_key(&Tile::Still(index)) {
            return;
        }
        let image = &cutter.still.images[index];
        let palette = self.palettes.best_for(image.colours());
        let place = if key > 0 {
            streamed.patterns.extend(self.indexers[palette].patterns(image));
            Look { cell: (palette << 13) as u16, key, pattern: streamed.patterns.len() / 32 - 1 }
        } else {
            Look { cell: self.add(loaded, palette, std::slice::from_ref(image)), ..Look::default() }
        };
        self.placed.insert(Tile::Still(index), place);
    }

    /// Gives the cells for `more` in the same terms, or `None` if there are too many different ones.
    fn write_cells(
        &self,
        plane: &mut PlaneLayout,
        cells: &Cells,
        more: &Cells,
        is_streamed: bool,
    ) -> Option<Vec<u16>> {
        let mut indices = HashMap::new();
        let mut convert = |cell: &Cell| {
            let mut look = self.placed.get(&cell.tile).copied().unwrap_or_default();
            look.cell |= cell.bits;
            if !is_streamed {
                return Some(look.cell);
            }
            let index = *indices.entry(*cell).or_insert_with(|| {
                plane.looks.push(look);
                plane.looks.len() - 1
            });
            u16::try_from(index).ok()
        };
        let own = cells.cells.iter().map(&mut convert).collect::<Option<_>>()?;
        let more = more.cells.iter().map(convert).collect();
        (plane.columns, plane.cells) = (cells.columns, own);
        more
    }
}

fn too_many_tiles(scene: &Node, scenery: &Scenery, demand: &Demand, plan: &Plan) -> Mistake {
    let mut parts = vec![(demand.fixed, "text and animated tiles".to_owned(), scene.span)];
    for (side, (name, plane)) in
        [("the background", &scenery.background), ("the foreground", &scenery.foreground)]
            .into_iter()
            .enumerate()
    {
        let Some(plane) = plane else { continue };
        let (in_view, (x, y)) = plan.fullest_views[side];
        let mut all: Vec<_> = demand.planes[side].still_tiles().collect();
        all.sort_unstable();
        all.dedup();
        parts.push(if plan.streams_plane[side] {
            (in_view, format!("{name}'s screenful at {x}, {y}"), plane.span)
        } else {
            (all.len(), name.into(), plane.span)
        });
    }
    let sprites = demand
        .sprites
        .keys()
        .map(|&sprite| (demand.sprite_tiles(plan, sprite), demand.sheets[sprite].span));
    parts.push((
        sprites.clone().map(|sprite| sprite.0).sum(),
        "sprites".into(),
        sprites.max().map_or(scene.span, |sprite| sprite.1),
    ));
    let counts: Vec<_> = parts
        .iter()
        .filter(|part| part.0 > 1)
        .map(|(count, name, _)| format!("{count} for {name}"))
        .collect();
    parts.iter().max_by_key(|part| part.0).map_or(scene.span, |part| part.2).mistake(format!(
        "too many tiles: even loading them as they are shown, the scene needs {} at once ({}), and VRAM holds {MOST_TILES}; repeat more of the picture, or use smaller sprites",
        demand.total(plan),
        counts.join(", ")
    ))
}
