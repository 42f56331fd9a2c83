//! Shares the VDP's four palettes of 15 colours among all that a scene shows.

use super::image::{Colour, Image, written_colour};
use crate::mistakes::Result;
use crate::syntax::{Node, Verb};
use std::cmp::Reverse;
use std::collections::BTreeSet;

pub(crate) const PER_PALETTE: usize = 15;

pub(crate) type Colours = BTreeSet<Colour>;

#[derive(Default)]
pub(crate) struct Palettes([Colours; 4]);

impl Palettes {
    /// Each set must lie within one palette. The error is the index of one that found no room.
    pub(crate) fn pack(sets: &[&Colours]) -> std::result::Result<Self, usize> {
        let mut order: Vec<_> = (0..sets.len()).collect();
        order.sort_by_key(|&index| Reverse(sets[index].len()));
        let mut palettes = Self::default();
        for index in order {
            let set = sets[index];
            let roomy =
                palettes.0.iter_mut().filter(|palette| palette.union(set).count() <= PER_PALETTE);
            let best = roomy
                .min_by_key(|palette| (set.difference(palette).count(), Reverse(palette.len())));
            best.ok_or(index)?.extend(set);
        }
        Ok(palettes)
    }

    pub(crate) fn holding(&self, colours: &Colours) -> usize {
        self.0.iter().position(|palette| palette.is_superset(colours)).unwrap_or_default()
    }

    pub(crate) fn colour_count(&self) -> usize {
        self.0.iter().map(BTreeSet::len).sum()
    }

    /// The rows of an image's tiles, column by column as a sprite takes them.
    pub(crate) fn patterns(&self, palette: usize, image: &Image) -> Vec<u32> {
        let index = |colour| {
            self.0[palette]
                .iter()
                .position(|&known| known == colour)
                .map_or(0, |index| index as u32 + 1)
        };
        let row = |left: usize, y| {
            (left..left + 8).fold(0, |bits, x| bits << 4 | image.at(x, y).map_or(0, index))
        };
        (0..image.width)
            .step_by(8)
            .flat_map(|left| (0..image.height).map(move |y| row(left, y)))
            .collect()
    }

    /// All 64 entries of the colour RAM. The first is the backdrop.
    pub(crate) fn entries(&self, backdrop: Colour) -> Vec<Colour> {
        let padded = |palette: &Colours| {
            [backdrop].into_iter().chain(palette.clone()).chain([0; 15]).take(16)
        };
        self.0.iter().flat_map(padded).collect()
    }
}

/// `entries` as a `palette` of the project changes them, by each of its lines in turn.
pub(crate) fn recoloured(entries: &[Colour], palette: &Node) -> Result<Vec<Colour>> {
    let mut entries = entries.to_vec();
    for line in &palette.body {
        let given = written_colour(&line["colour"])?;
        for entry in &mut entries {
            if line.verb == Verb::Tint {
                let channel =
                    |shift: u16| (((*entry >> shift & 7) * (given >> shift & 7) + 3) / 7) << shift;
                *entry = channel(1) | channel(5) | channel(9);
            } else if written_colour(&line["new"]).map(|_| *entry == given)? {
                *entry = written_colour(&line["new"])?;
            }
        }
    }
    Ok(entries)
}
