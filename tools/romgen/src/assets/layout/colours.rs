//! Finds the palettes for a scene, or says what does not fit them.

use super::cells::Sighting;
use crate::assets::map::listed;
use crate::assets::palettes::{Colours, NEAREST_COLOURS, PER_PALETTE, Palettes};
use crate::mistakes::Result;
use crate::project::Project;
use crate::source::Span;
use std::collections::BTreeSet;

/// `lettering` is fitted if it can be, and otherwise must make do with the colours that are there.
pub(super) fn share(
    project: &Project,
    scene: &str,
    tiles: &[Sighting],
    sprites: &[(Colours, Span)],
    lettering: [Colours; 2],
    hints: &[Colours],
) -> Result<Palettes> {
    if project.settings.nearest_colours {
        let sets: BTreeSet<_> = tiles
            .iter()
            .map(|tile| tile.colours)
            .chain(sprites.iter().map(|sprite| sprite.0))
            .chain(lettering)
            .collect();
        let sets: Vec<_> = sets.into_iter().map(Colours::reduced).collect();
        return Ok(Palettes::share(&sets, hints).unwrap_or_else(|mut nearest| {
            for &set in &sets {
                nearest.make_do(set);
            }
            nearest.refine(&sets);
            *nearest
        }));
    }
    let crowded: Vec<_> = tiles.iter().filter(|tile| tile.colours.len() > PER_PALETTE).collect();
    let mut pictures: Vec<_> = crowded.chunk_by(|a, b| a.span == b.span).map(|tiles| {
        let Sighting { colours, span, at: (x, y) } = tiles[0];
        let more = if tiles.len() > 1 { format!("; {} more have too many, at {}", tiles.len() - 1, places(&tiles[1..])) } else { String::new() };
        span.mistake(format!("too many colours: the 8x8 tile at {x}, {y} has {}, and a palette holds {PER_PALETTE}{more}; use fewer, {NEAREST_COLOURS}", colours.len()))
    }).collect();
    if let Some(last) = pictures.pop() {
        pictures.into_iter().for_each(|mistake| project.sources.mistakes.add(mistake));
        return Err(last);
    }

    let mut sets: Vec<_> = tiles
        .iter()
        .map(|tile| tile.colours)
        .chain(sprites.iter().map(|sprite| sprite.0))
        .collect();
    let mut hints = hints.to_vec();
    // A plane keeps to one palette where it can, as its tiles one by one tend to fill several.
    let of_picture = |tiles: &[Sighting]| Colours::of_all(tiles.iter().map(|tile| tile.colours));
    hints.extend(
        tiles
            .chunk_by(|a, b| a.span == b.span)
            .map(of_picture)
            .filter(|all| all.len() <= PER_PALETTE),
    );
    let without_lettering = sets.len();
    sets.extend(lettering);
    let nearest = match Palettes::share(&sets, &hints)
        .or_else(|_| Palettes::share(&sets[..without_lettering], &hints))
    {
        Ok(palettes) => return Ok(palettes),
        Err(nearest) => nearest,
    };
    let all = Colours::of_all(sets[..without_lettering].iter().copied()).len();
    let start = format!(
        "too many colours: the scene `{scene}` has {all}, and does not fit 4 palettes of {PER_PALETTE}, one for each sprite and each 8x8 tile"
    );
    let cure = format!("let its pictures share more colours, {NEAREST_COLOURS}");
    if let Some((colours, span)) = sprites.iter().find(|sprite| nearest.holding(sprite.0).is_none())
    {
        return span
            .fail(format!("{start}. This sprite's {} found no room; {cure}", colours.len()));
    }
    let homeless: Vec<_> =
        tiles.iter().filter(|tile| nearest.holding(tile.colours).is_none()).collect();
    let span = homeless.first().map(|tile| tile.span).unwrap_or_default();
    let here: Vec<_> = homeless.into_iter().filter(|tile| tile.span == span).collect();
    span.fail(format!(
        "{start}. {} tiles of this found no room, at {}; {cure}",
        here.len(),
        places(&here)
    ))
}

fn places(tiles: &[&Sighting]) -> String {
    listed(tiles.iter().map(|tile| format!("({}, {})", tile.at.0, tile.at.1)))
}
