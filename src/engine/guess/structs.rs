//! Actors that are structs: alone, in arrays, behind pointers, in lists and in SGDK's pools.

use super::evidence::Evidence;
use super::found::{Found, Rows};
use super::members::{DEEPEST, Member, is_number, is_sprite_pointer};
use super::positions::{self, Position};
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
    let mut places = evidence.variables.clone();
    let mut found = Vec::new();
    let mut loose = Vec::new();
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
    let element = place.element(types);
    let array = place.text.clone();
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

/// The members of a row that are an actor's.
struct Anatomy {
    members: Vec<Member>,
    coordinates: [Option<Member>; 2],
    sprite: Option<Member>,
}

impl Anatomy {
    /// `is_part` tells the row's own structs from those of other things that it holds or points to.
    fn new(
        evidence: &Evidence,
        place: &Member,
        row: TypeId,
        is_part: impl Fn(&Member) -> bool,
    ) -> Self {
        let types = evidence.types;
        let is_entered = |it: &Member| {
            is_part(it) && !is_sprite_pointer(types, it.type_id) && !CAMERA.any(&it.words())
        };
        let members = Member::row(row).descendants(types, is_entered);
        let scalars: Vec<_> =
            members.iter().filter(|it| it.length(types).is_none()).cloned().collect();
        // `ball_x` in a struct of everything is the ball's, and not the struct's.
        let is_foreign = |it: &Position| it.x.depth() == 0 && !it.owner.is_empty();
        let is_own = |it: &Position| {
            !is_foreign(it)
                || place.length(types).is_some()
                || words(&types.name(row)).contains(&it.owner[0])
        };
        let positions = positions::among(types, &scalars, |member| evidence.uses_as_member(member));
        let best = positions
            .into_iter()
            .filter(is_own)
            .min_by_key(|it| it.doubt + 2 * i32::from(is_foreign(it)));
        let is_ornament = |it: &&Member| NO_THING.any(&it.words()) || SHOT.any(&it.words());
        let sprites = members.iter().filter(|it| is_sprite_pointer(types, it.element(types)));
        let sprite = sprites
            .min_by_key(is_ornament)
            .filter(|it| best.is_some() || !is_ornament(it))
            .cloned();
        let coordinates = match best {
            Some(Position { x, y, .. }) => [Some(x.clone()), Some(y.clone())],
            // A paddle has a sprite, and moves along one axis.
            None => ["x", "y"].map(|axis| {
                positions::lone(types, &scalars, axis).filter(|_| sprite.is_some()).cloned()
            }),
        };
        Self { members, coordinates, sprite }
    }

    fn of(evidence: &Evidence, place: &Member, row: TypeId) -> Self {
        let types = evidence.types;
        let is_first =
            |member: &Member| types.fields(row).is_some_and(|it| *it[0].name == member.path);
        let is_part = |member: &Member| match (member.words(), member.type_id.pointee()) {
            (words, _) if SHOT.any(&words) || PLAYER.any(&words) => false,
            (words, Some(pointee)) => pointee != row && (is_first(member) || POSITION.any(&words)),
            (words, None) => is_first(member) || !is_named_as_actor(&words),
        };
        let plain = Self::new(evidence, place, row, is_part);
        // The members of a single struct are looked at by themselves later, but not those of an array.
        if plain.coordinates[0].is_none() && place.length(types).is_some() {
            return Self::new(evidence, place, row, |member| {
                is_part(member) || member.type_id.pointee().is_none()
            });
        }
        plain
    }

    /// A vector or a box, with nothing to draw.
    fn is_bare(&self) -> bool {
        self.members.len() <= 4 && self.sprite.is_none()
    }

    /// Whether its name says that it is part of the screen's furniture, or a measure of something.
    fn is_no_thing(&self, place: &Member) -> bool {
        let name = place.words();
        let is_measure = NO_POSITION.any(&name)
            || OUTLINE.any(&name)
            || place.depth() > 0 && !is_named_as_actor(&name);
        NO_THING.any(&name) && !(self.sprite.is_some() && is_named_as_actor(&name))
            || self.is_bare() && is_measure
    }
}

fn actor(evidence: &Evidence, place: &Member, rows: Rows, row: TypeId) -> Option<Found> {
    let types = evidence.types;
    let anatomy = Some(Anatomy::of(evidence, place, row)).filter(|it| !it.is_no_thing(place))?;
    let is_named = is_named_as_actor(&[place.words(), words(&types.name(row))].concat());
    let [x, y] = anatomy
        .coordinates
        .each_ref()
        .map(|it| it.as_ref().map(|it| format!("{}.{}", place.path, it.path)));
    let calls = evidence
        .calls_drawing_at(|path| Some(path) == x.as_deref(), |path| Some(path) == y.as_deref());
    let is_moved =
        x.as_ref().and_then(|x| evidence.usage?.of_path(x)).is_some_and(|it| it.steps > 0);
    let has_position = x.is_some() || y.is_some();
    let reasons = [
        (anatomy.sprite.is_some() && (has_position || is_named), "it points to a sprite"),
        (!calls.is_empty(), "the source draws a sprite at its position"),
        (has_position && is_named, "it has a position, and is named like a thing in a game"),
        (
            is_moved && place.length(types).is_some() && !anatomy.is_bare(),
            "it is an array of positions that the source moves",
        ),
    ];
    let (_, reason) = reasons.into_iter().find(|(holds, _)| *holds)?;
    let sprite =
        anatomy.sprite.map(|it| if it.length(types).is_some() { it.text + "[0]" } else { it.text });
    let coordinates = match has_position {
        true => anatomy.coordinates.map(|it| Some(it?.text)),
        false => coordinates_in_sprite(evidence, sprite.as_ref()?),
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
        members: anatomy.members,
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
