//! Chooses what to load as it is shown, when a scene's tiles do not all fit video memory.

use super::MOST_TILES;
use super::cells::{Cells, Tile, WINDOW};
use crate::assets::sheet::Sheet;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

/// What a sprite that scripts make is given room for, if there is none for all its frames.
const GUESSED_SLOTS: usize = 4;

/// How a scene uses a sprite.
#[derive(Clone, Copy)]
pub(crate) struct SpriteUse {
    /// How many actors can show it at once, unless scripts make more.
    pub(crate) at_once: Option<usize>,
    /// The slots that the project asks for.
    pub(crate) streamed: Option<usize>,
}

pub(super) struct Demand<'a> {
    /// The tiles that are there whatever is chosen.
    pub(super) fixed: usize,
    pub(super) sheets: &'a [Sheet],
    pub(super) sprites: &'a BTreeMap<usize, SpriteUse>,
    /// The background, the foreground, and what scripts can put into the foreground.
    pub(super) planes: [&'a Cells; 3],
    pub(super) still_tiles: usize,
    pub(super) has_bands: bool,
}

#[derive(Clone, Default)]
pub(super) struct Plan {
    /// For each streamed sprite, the frames that it has room for.
    pub(super) sprite_slots: BTreeMap<usize, usize>,
    /// The sprites that may be short of slots.
    pub(super) guessed: Vec<usize>,
    /// For the background and the foreground.
    pub(super) streams_plane: [bool; 2],
    pub(super) is_streamed: Vec<bool>,
    pub(super) tile_slots: usize,
    /// The most that each plane shows at once, and where.
    pub(super) fullest_views: [(usize, (usize, usize)); 2],
}

impl Demand<'_> {
    pub(super) fn sprite_tiles(&self, plan: &Plan, sprite: usize) -> usize {
        let sheet = &self.sheets[sprite];
        plan.sprite_slots
            .get(&sprite)
            .map_or(sheet.tile_count(), |slots| slots * sheet.frame_tiles())
    }

    pub(super) fn total(&self, plan: &Plan) -> usize {
        let sprites: usize =
            self.sprites.keys().map(|&sprite| self.sprite_tiles(plan, sprite)).sum();
        self.fixed + sprites + plan.is_streamed.iter().filter(|is| !**is).count() + plan.tile_slots
    }

    /// Goes from what costs least in play to what costs most. If nothing fits, this is the smallest.
    pub(super) fn plan(&self) -> Plan {
        let fits = |plan: &Plan| self.total(plan) <= MOST_TILES;
        let mut plan = Plan { is_streamed: vec![false; self.still_tiles], ..Plan::default() };
        let asked = self.sprites.iter().filter_map(|(&sprite, used)| {
            Some((sprite, used.streamed?.min(self.sheets[sprite].frames.len())))
        });
        plan.sprite_slots.extend(asked);
        self.stream_sprites(&mut plan, |used| used.at_once);
        for streams_plane in [[false, true], [true, false], [true, true]] {
            if !fits(&plan) {
                let other = self.with_planes(&plan, streams_plane);
                plan = if self.total(&other) < self.total(&plan) { other } else { plan };
            }
        }
        let certain = plan.sprite_slots.clone();
        for slots in (1..=GUESSED_SLOTS).rev() {
            self.stream_sprites(&mut plan, |_| Some(slots));
        }
        plan.guessed = plan
            .sprite_slots
            .iter()
            .filter(|(sprite, slots)| certain.get(sprite) != Some(slots))
            .map(|(&sprite, _)| sprite)
            .collect();
        plan
    }

    /// The engine finds a streamed tile by its key, from 1. Tiles that lie in different stretches of
    /// the foreground never show together, and so can have one key, which saves RAM.
    pub(super) fn keys(&self, plan: &Plan) -> Vec<usize> {
        let [background, foreground, stamps] = self.planes;
        let is_wide = foreground.columns * WINDOW.1 >= foreground.rows() * WINDOW.0;
        let mut stretches = vec![(usize::MAX, 0); self.still_tiles];
        for (at, cell) in foreground.cells.iter().enumerate() {
            let Tile::Still(tile) = cell.tile else { continue };
            let (place, reach) = if is_wide {
                (at % foreground.columns, WINDOW.0)
            } else {
                (at / foreground.columns, WINDOW.1)
            };
            stretches[tile] = (stretches[tile].0.min(place), stretches[tile].1.max(place + reach));
        }
        background
            .still_tiles()
            .chain(stamps.still_tiles())
            .for_each(|tile| stretches[tile] = (0, usize::MAX));
        let mut order: Vec<_> =
            (0..self.still_tiles).filter(|&tile| plan.is_streamed[tile]).collect();
        order.sort_by_key(|&tile| stretches[tile]);
        let mut keys = vec![0; self.still_tiles];
        let mut in_use = BinaryHeap::<Reverse<(usize, usize)>>::new();
        for tile in order {
            let (start, end) = stretches[tile];
            let has_ended = in_use.peek().is_some_and(|earliest| earliest.0.0 <= start);
            keys[tile] = if has_ended {
                in_use.pop().map_or(0, |earliest| earliest.0.1)
            } else {
                in_use.len() + 1
            };
            in_use.push(Reverse((end, keys[tile])));
        }
        keys
    }

    /// Streams the sprites that save most, until all fits.
    fn stream_sprites(&self, plan: &mut Plan, slots: impl Fn(&SpriteUse) -> Option<usize>) {
        let saving = |(&sprite, used): (&usize, &SpriteUse)| {
            let slots = slots(used).filter(|_| used.streamed.is_none())?.max(1);
            let saved = self
                .sprite_tiles(plan, sprite)
                .checked_sub(slots * self.sheets[sprite].frame_tiles() + 1)?;
            Some((Reverse(saved), sprite, slots))
        };
        let mut savings: Vec<_> = self.sprites.iter().filter_map(saving).collect();
        savings.sort();
        for (_, sprite, slots) in savings {
            if self.total(plan) > MOST_TILES {
                plan.sprite_slots.insert(sprite, slots);
            }
        }
    }

    /// What a plane that is not streamed shows is always there.
    fn with_planes(&self, plan: &Plan, streams_plane: [bool; 2]) -> Plan {
        let mut is_streamed = vec![true; self.still_tiles];
        let [background, foreground, stamps] = self.planes;
        for (cells, _) in [background, foreground, stamps]
            .iter()
            .zip([0, 1, 1].map(|side| streams_plane[side]))
            .filter(|(_, streams)| !streams)
        {
            cells.still_tiles().for_each(|tile| is_streamed[tile] = false);
        }
        let fullest_views = [
            background.most_in_view(&is_streamed, true, self.has_bands),
            foreground.most_in_view(&is_streamed, false, false),
        ];
        let mut put_down: Vec<_> = stamps.still_tiles().filter(|&tile| is_streamed[tile]).collect();
        put_down.sort_unstable();
        put_down.dedup();
        let in_foreground = (fullest_views[1].0 + put_down.len()).min(WINDOW.0 * WINDOW.1);
        let tile_slots =
            (fullest_views[0].0 + in_foreground).min(is_streamed.iter().filter(|is| **is).count());
        Plan { streams_plane, is_streamed, tile_slots, fullest_views, ..plan.clone() }
    }
}
