//! What a debugger must know of scripts that share a function.
//!
//! The function's lines are those of one script, its first. Each of those must stand for one line
//! of every other, so the first is one that is spread over the most lines.

use crate::compile::code::Place;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

/// A script that runs as another's function.
pub(crate) struct Sharer {
    pub(super) name: String,
    pub(super) function: String,
    /// Its name and its place, as the engine has them.
    pub(super) running: String,
    /// From each of these lines of the function on, its own lines count from the other.
    pub(super) lines: Vec<(Place, Place)>,
}

/// `None` if `other` has on several lines what `first` has on one.
fn own_places(first: &[Place], other: &[Place]) -> Option<BTreeMap<Place, Place>> {
    let mut own = BTreeMap::new();
    let mut pairs = first.iter().zip(other);
    pairs.all(|(&from, &to)| *own.entry(from).or_insert(to) == to).then_some(own)
}

/// Parts the scripts that are alike into those that can share a function, each with its first.
pub(super) fn families(alike: Vec<usize>, places: &[Vec<Place>]) -> Vec<Vec<usize>> {
    let mut by_spread = alike;
    by_spread.sort_by_cached_key(|&it| Reverse(places[it].iter().collect::<BTreeSet<_>>().len()));
    let mut families = Vec::<Vec<usize>>::new();
    for script in by_spread {
        let fits =
            |family: &&mut Vec<usize>| own_places(&places[family[0]], &places[script]).is_some();
        match families.iter_mut().find(fits) {
            Some(family) => family.push(script),
            None => families.push(vec![script]),
        }
    }
    families
}

/// The lines at which `other` stops keeping step with `first`.
pub(super) fn runs(first: &[Place], other: &[Place]) -> Vec<(Place, Place)> {
    let mut runs = Vec::<(Place, Place)>::new();
    for (from, own) in own_places(first, other).unwrap_or_default() {
        let run = runs.last().filter(|run| run.0.0 == from.0);
        let expected = run.map_or(from, |(start, to)| (to.0, to.1 + (from.1 - start.1)));
        runs.extend((expected != own).then_some((from, own)));
    }
    runs
}
