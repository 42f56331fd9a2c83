//! Shares the VDP's four palettes of 15 colours among all that a scene shows.

use super::image::{Colour, Image, Pixel, tinted, written_colour};
use crate::mistakes::Result;
use crate::project::Project;
use crate::syntax::{Node, Verb};
use std::cmp::Reverse;
use std::collections::BTreeMap;

pub(crate) const PER_PALETTE: usize = 15;
pub(crate) const NEAREST_COLOURS: &str = "or write `option nearest_colours` in `game`";
/// The most placings that the search for a way to share the palettes tries.
const MOST_TRIES: usize = 200_000;

/// A bit for each of the console's colours.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Colours([u64; 8]);

impl Colours {
    pub(crate) fn len(self) -> usize {
        self.0.iter().map(|bits| bits.count_ones() as usize).sum()
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] | other.0[index]))
    }

    pub(crate) fn of_all(sets: impl Iterator<Item = Self>) -> Self {
        sets.fold(Self::default(), Self::union)
    }

    pub(crate) fn holds(self, other: Self) -> bool {
        self.union(other) == self
    }

    /// Few enough for a palette. Of the two most alike, one goes at a time.
    pub(crate) fn reduced(self) -> Self {
        let mut colours: Vec<_> = self.iter().collect();
        while colours.len() > PER_PALETTE {
            let crowding = |&index: &usize| {
                let mut distances: Vec<_> =
                    colours.iter().map(|&other| distance(colours[index], other)).collect();
                distances.sort_unstable();
                (distances[1], distances[2])
            };
            colours.remove((0..colours.len()).min_by_key(crowding).unwrap_or(0));
        }
        colours.into_iter().collect()
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = Colour> {
        let numbers = (0..512_u16)
            .filter(move |&number| self.0[usize::from(number / 64)] >> (number % 64) & 1 == 1);
        numbers.map(|number| (number / 64) << 9 | (number / 8 % 8) << 5 | (number % 8) << 1)
    }
}

impl FromIterator<Colour> for Colours {
    fn from_iter<T: IntoIterator<Item = Colour>>(colours: T) -> Self {
        let mut set = Self::default();
        for colour in colours {
            set.0[usize::from(colour >> 9 & 7)] |= 1 << ((colour >> 5 & 7) * 8 + (colour >> 1 & 7));
        }
        set
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Palettes([Colours; 4]);

impl Palettes {
    /// Each set must lie within one palette. A `hint` is a palette that a picture was drawn for.
    /// The error has the palettes that hold as much as could readily be fitted.
    pub(crate) fn share(
        sets: &[Colours],
        hints: &[Colours],
    ) -> std::result::Result<Self, Box<Self>> {
        let mut largest = sets.to_vec();
        largest.sort_by_key(|set| (Reverse(set.len()), *set));
        largest.dedup();
        let mut needed: Vec<Colours> = Vec::new();
        for set in largest {
            if !needed.iter().any(|larger| larger.holds(set)) {
                needed.push(set);
            }
        }
        let all = Colours::of_all(needed.iter().copied());
        let searched = |sets: &[Colours]| Self::default().filled(sets, &mut { MOST_TRIES });
        let found = (all.len() <= 4 * PER_PALETTE)
            .then(|| searched(&joined_by(&needed, hints)).or_else(|| searched(&needed)));
        found.flatten().ok_or_else(|| {
            Box::new(needed.iter().fold(Self::default(), |palettes, &set| {
                palettes.placings(set).next().unwrap_or(palettes)
            }))
        })
    }

    /// The ways of adding a set, with those that add the fewest colours first.
    fn placings(self, set: Colours) -> impl Iterator<Item = Self> {
        let is_new = |&index: &usize| !self.0[..index].contains(&self.0[index]);
        let mut roomy: Vec<_> = (0..4)
            .filter(is_new)
            .filter(|&index| self.0[index].union(set).len() <= PER_PALETTE)
            .collect();
        roomy.sort_by_key(|&index| {
            (self.0[index].union(set).len() - self.0[index].len(), Reverse(self.0[index].len()))
        });
        roomy.into_iter().map(move |index| {
            let mut palettes = self;
            palettes.0[index] = palettes.0[index].union(set);
            palettes
        })
    }

    /// Each level of this adds a colour, so it goes no more than 60 deep.
    fn filled(self, sets: &[Colours], tries: &mut usize) -> Option<Self> {
        let Some(next) = sets.iter().position(|&set| self.holding(set).is_none()) else {
            return Some(self);
        };
        self.placings(sets[next]).find_map(|palettes| {
            *tries = tries.checked_sub(1)?;
            palettes.filled(&sets[next + 1..], tries)
        })
    }

    pub(crate) fn holding(&self, colours: Colours) -> Option<usize> {
        self.0.iter().position(|palette| palette.holds(colours))
    }

    /// The palette that has these colours, or else the nearest to them.
    pub(crate) fn best_for(&self, colours: Colours) -> usize {
        self.holding(colours)
            .or_else(|| (0..4).min_by_key(|&index| error_of(self.0[index], colours)))
            .unwrap_or(0)
    }

    /// The palette that comes nearest to these colours, once it has as many of them as fit.
    pub(crate) fn make_do(&mut self, colours: Colours) -> usize {
        let with_room = |palette: Colours| {
            let missing =
                colours.iter().filter(|&colour| !palette.holds([colour].into_iter().collect()));
            palette.union(missing.take(PER_PALETTE - palette.len()).collect())
        };
        let best = (0..4).min_by_key(|&index| {
            (
                error_of(with_room(self.0[index]), colours),
                self.0[index].union(colours).len() - self.0[index].len(),
            )
        });
        let best = best.unwrap_or_default();
        self.0[best] = with_room(self.0[best]);
        best
    }

    /// Filled as the sets come, palettes may miss whole hues. So in turn each set goes to its nearest
    /// palette, and each palette takes the colours that serve its sets best.
    pub(crate) fn refine(&mut self, sets: &[Colours]) {
        const ROUNDS: usize = 6;
        for _ in 0..ROUNDS {
            let mut wanted: [BTreeMap<Colour, u64>; 4] = Default::default();
            for &set in sets {
                let counts = &mut wanted[self.best_for(set)];
                set.iter().for_each(|colour| *counts.entry(colour).or_default() += 1);
            }
            self.0 = wanted.each_ref().map(most_useful);
        }
    }

    pub(crate) fn colour_count(&self) -> usize {
        self.0.iter().map(|palette| palette.len()).sum()
    }

    /// For each colour, the number of its entry in a palette, or of the nearest that is there.
    pub(crate) fn indexer(&self, palette: usize) -> Indexer {
        let entries: Vec<_> = self.0[palette].iter().collect();
        let index = |colour: Colour| {
            (1..)
                .zip(&entries)
                .min_by_key(|entry| distance(colour, *entry.1))
                .map_or(0, |entry| entry.0)
        };
        Indexer((0..=0xEEE).map(index).collect())
    }

    /// All 64 entries of the colour RAM. The first is the backdrop.
    pub(crate) fn entries(&self, backdrop: Colour) -> Vec<Colour> {
        let padded = |palette: &Colours| {
            [backdrop].into_iter().chain(palette.iter()).chain([0; 15]).take(16)
        };
        self.0.iter().flat_map(padded).collect()
    }
}

/// A palette for colours that are each wanted so often. It takes next the one that helps most.
fn most_useful(wanted: &BTreeMap<Colour, u64>) -> Colours {
    let mut errors = vec![u64::from(u32::MAX); wanted.len()];
    let mut palette = Vec::new();
    for _ in 0..PER_PALETTE {
        let errors_with = |new: Colour| {
            let pairs = wanted.iter().zip(&errors);
            pairs.map(move |((&colour, count), &error)| {
                error.min(count * u64::from(distance(colour, new)))
            })
        };
        let Some(&best) = wanted.keys().min_by_key(|&&new| errors_with(new).sum::<u64>()) else {
            break;
        };
        errors = errors_with(best).collect();
        palette.push(best);
    }
    palette.into_iter().collect()
}

/// Puts together the sets that one hint holds, which leaves the search little to do.
fn joined_by(sets: &[Colours], hints: &[Colours]) -> Vec<Colours> {
    let mut joined = vec![Colours::default(); hints.len()];
    for &set in sets {
        match hints.iter().position(|hint| hint.holds(set)) {
            Some(index) => joined[index] = joined[index].union(set),
            None => joined.push(set),
        }
    }
    joined.sort_by_key(|set| Reverse(set.len()));
    joined
}

fn distance(a: Colour, b: Colour) -> u32 {
    [1, 5, 9].iter().map(|shift| u32::from((a >> shift & 7).abs_diff(b >> shift & 7)).pow(2)).sum()
}

fn error_of(palette: Colours, colours: Colours) -> u32 {
    let entries: Vec<_> = palette.iter().collect();
    colours
        .iter()
        .map(|colour| entries.iter().map(|&entry| distance(colour, entry)).min().unwrap_or(1 << 16))
        .sum()
}

pub(crate) struct Indexer(Vec<u8>);

impl Indexer {
    /// The bytes of an image's tiles, column by column as a sprite takes them.
    pub(crate) fn patterns<'a>(&'a self, image: &'a Image) -> impl Iterator<Item = u8> + 'a {
        let index = |pixel: Pixel| pixel.colour().map_or(0, |colour| self.0[usize::from(colour)]);
        let row = move |left: usize, y: usize| {
            [0, 2, 4, 6]
                .map(|x| index(image.at(left + x, y)) << 4 | index(image.at(left + x + 1, y)))
        };
        (0..image.width)
            .step_by(8)
            .flat_map(move |left| (0..image.height).flat_map(move |y| row(left, y)))
    }
}

/// `entries` as a `palette` of the project changes them, by each of its lines in turn.
pub(crate) fn recoloured(
    project: &Project,
    entries: &[Colour],
    palette: &Node,
) -> Result<Vec<Colour>> {
    let mut entries = entries.to_vec();
    for line in &palette.body {
        let given = written_colour(project, &line["colour"])?;
        let new = line.get("new").map(|new| written_colour(project, new)).transpose()?;
        for entry in &mut entries {
            if line.verb == Verb::Tint {
                *entry = tinted(*entry, given);
            } else if *entry == given {
                *entry = new.unwrap_or(given);
            }
        }
    }
    Ok(entries)
}
