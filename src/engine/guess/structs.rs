//! Actors that are structs: alone, in arrays, behind pointers, in lists and in SGDK's pools.

use super::found::{Found, Rows};
use super::evidence::Evidence;
use super::members::{DEEPEST, Member, is_number, is_sprite_pointer};
use super::positions;
use super::words::{
    CAMERA, COUNT, LIST_HEAD, NO_POSITION, NO_THING, OUTLINE, PLAYER, POSITION, SHOT,
    is_named_as_actor, words,
};
use crate::symbols::source::usage::Call;
use crate::symbols::types::{TypeId, Types};

const MOST_PLACES: usize = 8192;

/// Also returns the variables and members that are no actors, nor part of one.
pub(super) fn find(evidence: &Evidence) -> (Vec<Found>, Vec<Member>) {
    let types = evidence.types;
    let (mut places, mut found, mut loose) = (evidence.variables.clone(), Vec::new(), Vec::new());
    let mut next = 0;
    while let Some(place) = places.get(next).cloned() {
        next += 1;
        let actor =
            rows_of(evidence, &place).and_then(|(rows, row)| actor(evidence, &place, rows, row));
        // A pointer within a struct more often leads to something that has a name of its own.
        let is_entered = place.type_id.pointee().is_none() || place.depth() == 0;
        if is_entered
            && !is_sprite_pointer(types, place.type_id)
            && place.depth() < DEEPEST
            && places.len() < MOST_PLACES
        {
            let mut members = place.members(types);
            members.retain(|member| actor.is_none() || may_be_other_actor(types, member));
            places.extend(members);
        }
        match actor {
            Some(actor) => found.push(actor),
            None => loose.push(place),
        }
    }
    (found, loose)
}

/// Within an actor: its array of shots, or its shot.
fn may_be_other_actor(types: &Types, member: &Member) -> bool {
    let element = member.element(types);
    let is_struct = types.fields(element.pointee().unwrap_or(element)).is_some();
    is_struct
        && !is_sprite_pointer(types, element)
        && (member.length(types).is_some() || SHOT.any(&member.words()))
}

/// How a place holds structs, and their type.
fn rows_of(evidence: &Evidence, place: &Member) -> Option<(Rows, TypeId)> {
    let types = evidence.types;
    let (element, array) = (place.element(types), place.text.clone());
    let target = element.pointee().unwrap_or(element);
    if types.name(target) == "Pool" && element == place.type_id {
        return pool_rows(evidence, place);
    }
    let row = target.pointee().filter(|_| element == place.type_id).unwrap_or(target);
    types.fields(row).filter(|_| !is_sprite_pointer(types, row.pointer()))?;
    let rows = match (place.length(types), element.pointee(), count_of(evidence, place)) {
        (Some(_), _, used) => Rows::Array {
            array,
            count: None,
            used: used.filter(|it| evidence.constant(it).is_none()),
        },
        (None, Some(_), count @ Some(_)) => Rows::Array { array, count, used: None },
        (None, Some(_), None) if row != target => return None,
        (None, Some(_), None) => match link_of(types, place, row) {
            Some(next) => Rows::List { first: array, next },
            None => Rows::Pointer(array),
        },
        (None, None, _) => Rows::Struct(array),
    };
    Some((rows, row))
}

fn link_of(types: &Types, place: &Member, row: TypeId) -> Option<String> {
    let is_head = LIST_HEAD.any(&place.words()) || place.last_name().ends_with('s');
    let is_link = |it: &Member| it.type_id == row.pointer() && it.words().contains(&"next".into());
    Member::row(row).members(types).into_iter().find(|it| is_head && is_link(it)).map(|it| it.text)
}

/// A pool's live objects are those from `free` to the end of its stack. Their type is the one to
/// which the source assigns what it takes from the pool.
fn pool_rows(evidence: &Evidence, pool: &Member) -> Option<(Rows, TypeId)> {
    let calls =
        evidence.usage?.calls.iter().filter(|call| call.arguments[0].first() == Some(&pool.path));
    let (name, row) = calls.filter_map(|call| call.result_type.as_ref()).find_map(|name| {
        let row = evidence.types.named(name).filter(|_| name != "Object")?;
        evidence.types.fields(row).map(|_| (name, row))
    })?;
    let pool = &pool.text;
    let count = Some(format!("{pool}->allocStack + {pool}->size - {pool}->free"));
    Some((Rows::Array { array: format!("({name}**){pool}->free"), count, used: None }, row))
}

/// What the source's loops over an array count up to: a variable, or else a constant.
pub(super) fn count_of(evidence: &Evidence, array: &Member) -> Option<String> {
    let as_count = |path: &String| {
        let root =
            evidence.variables.iter().find(|it| Some(&*it.path) == path.split('.').next())?;
        let members = root.descendants(evidence.types, |_| true);
        let count = members.into_iter().chain([root.clone()]).find(|it| it.path == *path)?;
        is_number(evidence.types, count.type_id).then_some(count)
    };
    let Some(usage) = evidence.usage else {
        let mut wanted = array.words();
        wanted.retain(|word| !COUNT.has(word));
        let is_count = |it: &&Member| {
            let (counting, rest): (Vec<_>, Vec<_>) =
                it.words().into_iter().partition(|word| COUNT.has(word));
            !counting.is_empty() && rest == wanted && is_number(evidence.types, it.type_id)
        };
        let count = evidence.variables.iter().find(is_count);
        return count.filter(|_| array.type_id.pointee().is_some()).map(|it| it.text.clone());
    };
    let bounds = usage.bounds.get(&array.path)?;
    let share = |bound: &&String| bounds.iter().filter(|other| other == bound).count();
    let usual = bounds.iter().max_by_key(share)?;
    let constant = || evidence.constant(usual).map(|_| usual.clone());
    as_count(usual)
        .filter(|count| evidence.constant(&count.path).is_none())
        .map(|it| it.text)
        .or_else(constant)
}

fn actor(evidence: &Evidence, place: &Member, rows: Rows, row: TypeId) -> Option<Found> {
    let types = evidence.types;
    let is_first = |member: &Member| types.fields(row).is_some_and(|it| *it[0].name == member.path);
    let is_part = |member: &Member| {
        let words = member.words();
        let is_named_as_other = SHOT.any(&words) || PLAYER.any(&words);
        let is_other = match member.type_id.pointee() {
            Some(pointee) => {
                pointee == row || is_named_as_other || !is_first(member) && !POSITION.any(&words)
            }
            None => is_named_as_other || !is_first(member) && is_named_as_actor(&words),
        };
        !is_other && !is_sprite_pointer(types, member.type_id) && !CAMERA.any(&words)
    };
    let members = Member::row(row).descendants(types, is_part);
    let scalars: Vec<_> = members.iter().filter(|it| it.length(types).is_none()).cloned().collect();
    let mut positions = positions::among(types, &scalars, |member| evidence.uses_as_member(member));
    // `ball_x` in a struct of everything is the ball's, and not the struct's.
    let is_foreign = |it: &positions::Position| it.x.depth() == 0 && !it.owner.is_empty();
    positions.retain(|it| {
        !is_foreign(it)
            || place.length(types).is_some()
            || words(&types.name(row)).contains(&it.owner[0])
    });
    positions.sort_by_key(|it| it.doubt + 2 * i32::from(is_foreign(it)));
    let is_own_sprite = |it: &&Member| is_sprite_pointer(types, it.element(types));
    let sprite = members
        .iter()
        .filter(is_own_sprite)
        .min_by_key(|it| NO_THING.any(&it.words()) || SHOT.any(&it.words()));
    let names = [place.words(), words(&types.name(row))].concat();
    let position = positions.first();
    if position.is_none() && (sprite.is_none() || !is_named_as_actor(&names)) {
        return None;
    }
    let (own, is_vector) = (place.words(), scalars.len() <= 4 && sprite.is_none());
    let is_furniture = NO_THING.any(&own) && !(sprite.is_some() && is_named_as_actor(&own));
    let is_measure =
        NO_POSITION.any(&own) || OUTLINE.any(&own) || place.depth() > 0 && !is_named_as_actor(&own);
    if is_furniture || is_vector && is_measure {
        return None;
    }
    let path = |member: &Member| format!("{}.{}", place.path, member.path);
    let calls = position.map_or(Vec::new(), |it| {
        evidence.calls_drawing_at(|x| x == path(it.x), |y| y == path(it.y))
    });
    let is_moving_crowd = place.length(types).is_some()
        && !is_vector
        && position
            .and_then(|it| evidence.usage?.of_path(&path(it.x)))
            .is_some_and(|it| it.steps > 0);
    let reason = match () {
        () if sprite.is_some() => "it points to a sprite",
        () if !calls.is_empty() => "the source draws a sprite at its position",
        () if is_named_as_actor(&names) => "it has a position, and is named like a thing in a game",
        () if is_moving_crowd => "it is an array of positions that the source moves",
        () => return None,
    };
    let sprite = sprite.map(|it| {
        if it.length(types).is_some() { format!("{}[0]", it.text) } else { it.text.clone() }
    });
    let coordinates = match (position, &sprite) {
        (Some(position), _) => [position.x, position.y].map(|it| Some(it.text.clone())),
        (None, sprite) => coordinates_in_sprite(evidence, sprite.as_ref()?),
    };
    Some(Found {
        name: place.text.clone(),
        path: place.path.clone(),
        words: place.words(),
        file: place.file.clone(),
        length: place.length(types),
        rows,
        coordinates,
        sprite,
        sprite_paths: calls.iter().flat_map(|call| sprite_paths(call)).collect(),
        members,
        reason,
    })
}

/// Unknown where the layout of a sprite is.
pub(super) fn coordinates_in_sprite(evidence: &Evidence, pointer: &str) -> [Option<String>; 2] {
    let is_known = evidence.scope.compile("((Sprite*)sprite_origin)->x").is_ok();
    ["x", "y"].map(|axis| is_known.then(|| format!("{pointer}->{axis} - sprite_origin")))
}

/// What may be the sprite that a call places: its first argument, or where its result goes.
pub(super) fn sprite_paths(call: &Call) -> impl Iterator<Item = String> {
    call.arguments[0].first().into_iter().chain(&call.result).cloned()
}
