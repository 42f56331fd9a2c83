//! Actors that no struct holds together: `playerPosX` and `playerPosY`, parallel arrays, and
//! sprites that are all that a game keeps of a thing.

use super::evidence::Evidence;
use super::found::{Found, Rows};
use super::members::{Member, is_number, is_sprite_pointer};
use super::positions::Position;
use super::structs::{coordinates_in_sprite, count_of, sprite_paths};
use super::words::{
    CAMERA, LIKELY_PLAYER, NO_THING, OUTLINE, PLAYER, POSITION, SPRITE, is_named_as_actor, words,
};
use crate::symbols::names::file_name;
use crate::symbols::source::usage::Call;

/// The words of a name that say whose it is.
fn owner_words(words: &[String]) -> Vec<String> {
    let says_whose = |word: &&String| !SPRITE.has(word) && !POSITION.has(word) && *word != "body";
    words.iter().filter(says_whose).cloned().collect()
}

/// In an expression about one row.
fn in_row(evidence: &Evidence, member: &Member) -> String {
    let subscript = if member.length(evidence.types).is_some() { "[$index]" } else { "" };
    format!("{}{subscript}", member.text)
}

pub(super) fn add(
    evidence: &Evidence,
    loose: &[Member],
    positions: &[Position],
    found: &mut Vec<Found>,
) {
    let types = evidence.types;
    let is_sprite =
        |it: &&Member| is_sprite_pointer(types, it.element(types)) && it.length(types) != Some(0);
    let mut sprites: Vec<_> = loose.iter().filter(is_sprite).collect();
    let mut owners: Vec<_> = found.iter().map(|it| (owner_words(&it.words), it.length)).collect();
    let first_loose = found.len();
    for position in positions {
        let owner = (position.owner.clone(), position.x.length(types));
        if owner.1 != Some(0)
            && !owners.contains(&owner)
            && !NO_THING.any(&owner.0)
            && !OUTLINE.is_in(&position.x.path)
        {
            found.push(by_position(evidence, position, positions, loose));
            owners.push(owner);
        }
    }
    // What the source shows goes before what names suggest.
    for link in [sprite_by_both, sprite_by_calls, sprite_by_name] {
        for actor in found.iter_mut().filter(|actor| actor.sprite.is_none()) {
            let fits = |sprite: &Member| sprite.length(types) == actor.length;
            let Some(sprite) = link(actor, &sprites, &fits).map(|at| sprites.remove(at)) else {
                continue;
            };
            actor.sprite = Some(in_row(evidence, sprite));
            if matches!(actor.rows, Rows::Loose { .. }) {
                name_after(sprite, actor);
            }
        }
    }
    let is_convincing = |actor: &Found| {
        let is_plainly_named = actor.words.iter().all(|word| {
            word.parse::<u8>().is_ok() || is_named_as_actor(std::slice::from_ref(word))
        });
        let is_drawn = actor.sprite.is_some() || !actor.sprite_paths.is_empty();
        !NO_THING.any(&actor.words) && (is_drawn || is_plainly_named && !actor.words.is_empty())
    };
    found.extract_if(first_loose.., |actor| !is_convincing(actor)).for_each(drop);
    found.extend(sprites.into_iter().filter_map(|sprite| by_sprite(evidence, sprite, loose)));
}

/// `ship` and `enemies` are better names than the `pos` and `enemy` that positions give.
fn name_after(sprite: &Member, actor: &mut Found) {
    let own = owner_words(&sprite.words());
    let says_sprite = SPRITE.any(&sprite.words());
    let is_named = is_named_as_actor(&actor.words) && actor.name.len() > 3;
    if !own.is_empty()
        && (own == actor.words
            || !is_named && (is_named_as_actor(&own) || !is_named_as_actor(&actor.words)))
    {
        actor.name = if says_sprite { own.join("_") } else { sprite.text.clone() };
        actor.words = own;
    }
}

fn sprite_by_both(
    actor: &Found,
    sprites: &[&Member],
    fits: &dyn Fn(&Member) -> bool,
) -> Option<usize> {
    let has_same_name = |sprite: &Member| owner_words(&sprite.words()) == owner_words(&actor.words);
    sprite_by_calls(actor, sprites, &|sprite| fits(sprite) && has_same_name(sprite))
}

fn sprite_by_calls(
    actor: &Found,
    sprites: &[&Member],
    fits: &dyn Fn(&Member) -> bool,
) -> Option<usize> {
    let calls =
        |sprite: &Member| actor.sprite_paths.iter().filter(|path| **path == sprite.path).count();
    let drawn = (0..sprites.len()).filter(|&at| fits(sprites[at]) && calls(sprites[at]) > 0);
    drawn.max_by_key(|&at| {
        (!NO_THING.any(&sprites[at].words()), PLAYER.any(&sprites[at].words()), calls(sprites[at]))
    })
}

/// A position that says nothing of whose it is, such as `posX`, is taken for the player's.
fn sprite_by_name(
    actor: &Found,
    sprites: &[&Member],
    fits: &dyn Fn(&Member) -> bool,
) -> Option<usize> {
    let own = owner_words(&actor.words);
    let is_player =
        |words: &[String]| matches!(words, [word] if PLAYER.has(word) || LIKELY_PLAYER.has(word));
    sprites.iter().position(|sprite| {
        let name = owner_words(&sprite.words());
        let is_beside = sprite.file == actor.file;
        fits(sprite)
            && (name == own && (is_beside || !own.is_empty())
                || is_player(&name) && (is_player(&own) || own.is_empty() && is_beside))
    })
}

fn rows_like(evidence: &Evidence, member: &Member) -> Rows {
    let used = count_of(evidence, member).filter(|count| evidence.constant(count).is_none());
    Rows::Loose { count: member.length(evidence.types), used }
}

/// The other variables whose names say that they are this owner's.
fn companions(
    evidence: &Evidence,
    owner: &[String],
    like: &Member,
    loose: &[Member],
) -> Vec<Member> {
    let types = evidence.types;
    let companion = |member: &Member| {
        let words = words(&member.path);
        let rest = words
            .strip_prefix(owner)
            .or(words.strip_suffix(owner))
            .filter(|_| !owner.is_empty())?;
        let fits =
            member.length(types) == like.length(types) && is_number(types, member.element(types));
        let is_name =
            rest.first().is_some_and(|word| !word.starts_with(|it: char| it.is_numeric()));
        (fits && is_name).then(|| Member {
            text: in_row(evidence, member),
            type_id: member.element(types),
            ..member.clone()
        })
    };
    loose.iter().filter_map(companion).collect()
}

fn by_position(
    evidence: &Evidence,
    position: &Position,
    all: &[Position],
    loose: &[Member],
) -> Found {
    let Position { x, y, owner, .. } = position;
    // The source may draw from a copy, as `plxint` is of `plx`.
    let copies: Vec<_> = all.iter().filter(|it| it.owner == *owner).collect();
    let calls = evidence.calls_drawing_at(
        |path| copies.iter().any(|it| it.x.path == path),
        |path| copies.iter().any(|it| it.y.path == path),
    );
    let module = x.file.as_deref().and_then(|file| file_name(file).split('.').next()).map(words);
    let words = match module.filter(|module| owner.is_empty() && is_named_as_actor(module)) {
        Some(module) => module,
        None => owner.clone(),
    };
    Found {
        name: if words.is_empty() { x.text.clone() } else { words.join("_") },
        path: x.path.clone(),
        words,
        file: x.file.clone(),
        length: x.length(evidence.types),
        rows: rows_like(evidence, x),
        coordinates: [x, y].map(|it| Some(in_row(evidence, it))),
        sprite: None,
        sprite_paths: calls.iter().flat_map(|call| sprite_paths(call)).collect(),
        members: companions(evidence, owner, x, loose),
        reason: match calls.is_empty() {
            true => "two variables are named as its position",
            false => "the source draws a sprite at this position",
        },
    }
}

/// A sprite that no position has claimed. The source may show one coordinate, or none.
fn by_sprite(evidence: &Evidence, sprite: &Member, loose: &[Member]) -> Option<Found> {
    let types = evidence.types;
    let words = sprite.words();
    let places = |call: &&&Call| {
        call.arguments.len() == 3 && call.arguments[0].first() == Some(&sprite.path)
    };
    let calls: Vec<_> = evidence.drawing_calls().iter().filter(places).collect();
    let is_variable = |path: &String| evidence.constant(path).is_none();
    let is_moved = calls.iter().any(|call| call.arguments[1..].iter().flatten().any(is_variable));
    if NO_THING.any(&words) || !is_moved && !PLAYER.any(&words) {
        return None;
    }
    let mut coordinates = [1, 2].map(|argument| {
        let mut paths = calls.iter().filter_map(|call| {
            call.arguments[argument].iter().find(|it| types.named(it).is_none())
        });
        let path = paths.next().filter(|first| paths.all(|other| other == *first))?;
        let fits = |it: &&Member| {
            it.path == *path
                && it.length(types) == sprite.length(types)
                && is_number(types, it.element(types))
        };
        let variable = loose.iter().find(fits).filter(|it| !CAMERA.is_in(&it.path));
        variable.map(|it| in_row(evidence, it)).or(evidence.constant(path).map(|_| path.clone()))
    });
    let pointer = in_row(evidence, sprite);
    let is_read = |axis: &str| {
        let is_own = |path: &String| *path == format!("{}.{axis}", sprite.path);
        let is_asked = |call: &&Call| {
            call.function.contains("getPosition") && call.arguments[0].first() == Some(&sprite.path)
        };
        evidence.usage.is_some_and(|usage| {
            usage
                .calls
                .iter()
                .any(|call| is_asked(&call) || call.arguments.iter().flatten().any(is_own))
                || usage.of_path(&format!("{}.{axis}", sprite.path)).is_some()
        })
    };
    // What is drawn from two variables of a function has its position there, out of our sight.
    let is_copy = calls
        .iter()
        .any(|call| call.arguments[1..].iter().all(|paths| paths.iter().any(is_variable)));
    let is_kept_in_sprite =
        coordinates == [None, None] && (is_read("x") || is_read("y") || !is_copy);
    if is_kept_in_sprite {
        coordinates = coordinates_in_sprite(evidence, &pointer);
    }
    Some(Found {
        name: sprite.text.clone(),
        path: sprite.path.clone(),
        members: companions(evidence, &owner_words(&words), sprite, loose),
        words,
        file: sprite.file.clone(),
        length: sprite.length(types),
        rows: rows_like(evidence, sprite),
        coordinates,
        sprite: Some(pointer),
        sprite_paths: Vec::new(),
        reason: match is_kept_in_sprite {
            true => "it is a sprite, and the game keeps no other position for it",
            false => "it is a sprite that the source moves",
        },
    })
}
