//! The tiles of a map's sets, by the numbers that its layers use.

use super::model::{FLIP_ACROSS, FLIP_DIAGONAL, FLIP_DOWN, NUMBER_BITS, Tile, TileSet, rgb_of};
use crate::assets::canvas::Timing;
use crate::assets::image::{Colour, Image, Steps};
use crate::assets::palettes::Colours;
use crate::assets::picture::{Picture, Purpose};
use crate::mistakes::Result;
use crate::project::Project;
use crate::source::Span;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

const MOST_ANIMATION_FRAMES: usize = 256;

/// A tile as a layer shows it, flips and all.
pub(super) struct Look {
    pub(super) frames: Vec<Image>,
    /// Empty unless it is animated.
    pub(super) timing: Timing,
}

pub(super) struct TileSets<'a> {
    project: &'a Project<'a>,
    span: Span,
    sets: &'a [TileSet],
    described: HashMap<u32, &'a Tile>,
    pictures: HashMap<PathBuf, Rc<Image>>,
    looks: HashMap<u32, Option<Rc<Look>>>,
    /// What the pictures that were read say of the console's colours.
    pub(super) palettes: Vec<Colours>,
    pub(super) backdrop: Option<Colour>,
}

impl<'a> TileSets<'a> {
    pub(super) fn new(project: &'a Project<'a>, span: Span, sets: &'a [TileSet]) -> Self {
        let numbered = |set: &'a TileSet| {
            set.tiles.iter().map(|tile| (set.firstgid.saturating_add(tile.id), tile))
        };
        let described = sets.iter().flat_map(numbered).collect();
        Self {
            project,
            span,
            sets,
            described,
            pictures: HashMap::new(),
            looks: HashMap::new(),
            palettes: Vec::new(),
            backdrop: None,
        }
    }

    pub(super) fn set_of(&self, number: u32) -> Option<&'a TileSet> {
        self.sets
            .iter()
            .filter(|set| set.firstgid <= number & NUMBER_BITS)
            .max_by_key(|set| set.firstgid)
    }

    /// Most tiles have no entry of their own.
    pub(super) fn description(&self, number: u32) -> Option<&'a Tile> {
        self.described.get(&(number & NUMBER_BITS)).copied()
    }

    pub(super) fn class_of(&self, number: u32) -> &'a str {
        self.description(number).map_or("", |tile| tile.class.trim())
    }

    /// Whether that is its class, or a bool property of it that is set.
    pub(super) fn is(&self, number: u32, kind: &str) -> bool {
        self.class_of(number).eq_ignore_ascii_case(kind)
            || self.description(number).is_some_and(|tile| tile.properties.is_set(kind))
    }

    pub(super) fn with_a_class(&self) -> impl Iterator<Item = u32> {
        self.described
            .iter()
            .filter(|(_, tile)| !tile.class.trim().is_empty())
            .map(|(&number, _)| number)
    }

    pub(super) fn picture(&mut self, path: &Path, clear: Option<&str>) -> Result<Rc<Image>> {
        if let Some(known) = self.pictures.get(path) {
            return Ok(known.clone());
        }
        let Picture { mut image, palettes, backdrop } =
            Picture::read(self.project, path, self.span, Purpose::Plane)?;
        match rgb_of(clear) {
            Some(rgb) => image = image.without(Steps::of(self.project).colour(rgb)),
            None => self.backdrop = self.backdrop.or(backdrop),
        }
        self.palettes.extend(palettes);
        Ok(self.pictures.entry(path.to_owned()).insert_entry(Rc::new(image)).get().clone())
    }

    /// `None` if its set has no such tile.
    pub(super) fn look(&mut self, number: u32) -> Result<Option<Rc<Look>>> {
        if let Some(known) = self.looks.get(&number) {
            return Ok(known.clone());
        }
        let look = self.make_look(number)?.map(Rc::new);
        self.looks.insert(number, look.clone());
        Ok(look)
    }

    fn make_look(&mut self, number: u32) -> Result<Option<Look>> {
        let Some(set) = self.set_of(number) else { return Ok(None) };
        let Some(still) = self.unflipped(set, (number & NUMBER_BITS) - set.firstgid)? else {
            return Ok(None);
        };
        let mut animation = self.description(number).map_or(&[][..], |tile| &tile.animation);
        if !animation.is_empty() && self.project.is_format_1() {
            self.project.warn_of_format(
                self.span,
                "this map's animated tiles stand still, and do not play",
            );
            animation = &[];
        }
        if animation.len() > MOST_ANIMATION_FRAMES {
            return self.span.fail(format!(
                "a tile of the set `{}` has {} frames, and may have {MOST_ANIMATION_FRAMES}",
                set.name,
                animation.len()
            ));
        }
        let mut frames = Vec::new();
        for frame in animation {
            let Some(image) = self.unflipped(set, frame.tileid)? else { return Ok(None) };
            frames.push(image.part(0, 0, still.width, still.height));
        }
        frames.extend(animation.is_empty().then_some(still));
        let is_in_front = !self.project.is_format_1() && self.is(number, "priority");
        let show = |frame: Image| {
            let turned = if number & FLIP_DIAGONAL == 0 {
                frame
            } else {
                Image::from_fn(frame.height, frame.width, |x, y| frame.at(y, x))
            };
            let flipped = turned.flipped(number & FLIP_ACROSS != 0, number & FLIP_DOWN != 0);
            flipped.mapped(|pixel| pixel.with_priority(is_in_front || pixel.is_in_front()))
        };
        let in_frames =
            |milliseconds: u32| (f64::from(milliseconds) * 0.06).round().clamp(1.0, 32767.0) as u16;
        let timing = animation.iter().map(|frame| in_frames(frame.duration)).collect();
        Ok(Some(Look { frames: frames.into_iter().map(show).collect(), timing }))
    }

    fn unflipped(&mut self, set: &TileSet, id: u32) -> Result<Option<Image>> {
        let clear = set.transparentcolor.as_deref();
        let Some(path) = &set.image else {
            let Some((tile, Some(path))) =
                self.description(set.firstgid.saturating_add(id)).map(|tile| (tile, &tile.image))
            else {
                return Ok(None);
            };
            let image = self.picture(path, clear)?;
            let side = |given: u32, whole: usize| {
                if given == 0 { whole } else { whole.min(given as usize) }
            };
            return Ok(Some(image.part(
                tile.x as usize,
                tile.y as usize,
                side(tile.width, image.width),
                side(tile.height, image.height),
            )));
        };
        let image = self.picture(path, clear)?;
        let [width, height, margin, spacing, id] =
            [set.tilewidth, set.tileheight, set.margin, set.spacing, id].map(|it| it as usize);
        let fitting = |length: usize, side: usize| {
            (length.saturating_sub(margin) + spacing)
                .checked_div(side + spacing)
                .filter(|_| side > 0)
                .unwrap_or(0)
        };
        // Old sets say neither how many columns they have nor how many tiles.
        let columns =
            if set.columns > 0 { set.columns as usize } else { fitting(image.width, width) };
        if columns < fitting(image.width, width) {
            let message = format!(
                "the tile set `{}` says that it has {columns} columns, and its picture is wider, so Tiled may show other tiles; save the set again in Tiled",
                set.name
            );
            self.project.sources.mistakes.warn(self.span, message);
        }
        if columns == 0
            || id % columns >= fitting(image.width, width)
            || id / columns >= fitting(image.height, height)
        {
            return Ok(None);
        }
        Ok(Some(image.part(
            margin + id % columns * (width + spacing),
            margin + id / columns * (height + spacing),
            width,
            height,
        )))
    }
}
