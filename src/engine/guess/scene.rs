//! The scene: a variable that is named like one, takes a few named values and steers the main
//! loop, or else the function whose loop is running.

use super::evidence::Evidence;
use super::members::{Member, is_number, is_sprite_pointer};
use super::words::{
    NO_SCENE, NOT_PRESENT, SCENE, SCENE_STATE, SCREEN_NAMES, WAIT, WHOLE_GAME, is_named_as_actor,
    words,
};
use super::{SceneGuess, list};
use crate::symbols::expression::Expression;
use crate::symbols::source::usage::{Usage, Uses};
use crate::symbols::types::Kind;
use std::collections::HashSet;
use toml_edit::{InlineTable, Item, Table, value};

/// A variable needs this many points: two good signs, or one and two weak ones.
const ENOUGH: i32 = 5;
/// The type that gives a plain number its names.
const NAMED_TYPE: &str = "SceneName";

/// The functions in which a loop waits for each frame, or for the pad.
fn frame_loops(usage: &Usage) -> Vec<&String> {
    const WAITS: [&str; 7] =
        ["vsync", "vblank", "waitvint", "waitframe", "waitforframe", "readjoypad", "joywait"];
    let is_wait = |name: &str| {
        let name = name.to_lowercase().replace('_', "");
        WAITS.iter().any(|wait| name.contains(wait)) && !name.contains("callback")
    };
    let mut waiting: HashSet<&str> = HashSet::new();
    loop {
        let waits = |callee: &String| is_wait(callee) || waiting.contains(&**callee);
        let more = usage.functions.iter().filter(|(name, function)| {
            !waiting.contains(name.as_str()) && function.calls_outside_loops.iter().any(waits)
        });
        let more: Vec<_> = more.map(|(name, _)| name.as_str()).collect();
        if more.is_empty() {
            let loops =
                usage.functions.iter().filter(|(_, it)| it.calls_in_open_loops.iter().any(waits));
            return loops.map(|(name, _)| name).collect();
        }
        waiting.extend(more);
    }
}

/// The paths on which `main`, a frame's loop, or what those call in their loops, branches.
fn steering_paths(usage: &Usage) -> HashSet<&str> {
    let holders = frame_loops(usage).into_iter().map(String::as_str).chain(["main"]);
    let holders: Vec<_> = holders.filter_map(|name| usage.functions.get(name)).collect();
    let callees = holders
        .iter()
        .flat_map(|it| &it.calls_in_open_loops)
        .filter_map(|name| usage.functions.get(name));
    holders.iter().copied().chain(callees).flat_map(|it| &it.tested).map(String::as_str).collect()
}

struct Candidate {
    points: i32,
    guess: SceneGuess,
}

pub(super) fn by_variable(evidence: &Evidence) -> Option<SceneGuess> {
    let steering = evidence.usage.map(steering_paths).unwrap_or_default();
    let is_entered = |member: &Member| member.type_id.pointee().is_none();
    // The state of a thing that has a sprite is that thing's own.
    let with_members = |variable: &Member| {
        let has_sprite = variable.members(evidence.types).iter().any(|it| is_sprite_pointer(evidence.types, it.type_id));
        let is_thing = has_sprite && !WHOLE_GAME.any(&variable.words()) && !SCENE.any(&variable.words());
        let members = if is_thing { Vec::new() } else { variable.descendants(evidence.types, is_entered) };
        [vec![variable.clone()], members].concat()
    };
    let places =
        evidence.variables.iter().flat_map(with_members).chain(untyped_variables(evidence));
    let candidates = places.filter_map(|place| candidate(evidence, &place, &steering));
    // The first of the best.
    candidates.min_by_key(|it| -it.points).filter(|it| it.points >= ENOUGH).map(|it| it.guess)
}

/// With symbols alone, a name and a size are all that there is to go by.
fn untyped_variables(evidence: &Evidence) -> Vec<Member> {
    let (symbols, types) = (&evidence.scope.symbols, evidence.types);
    let untyped = symbols
        .variables()
        .iter()
        .filter(|it| evidence.variables.is_empty() && it.address.in_work_ram().is_some());
    let member = |variable| Member {
        text: symbols.unique_name(variable, &|name| evidence.scope.defines(name)),
        path: variable.name.to_string(),
        type_id: Expression::of_variable(types, variable).type_id(),
        file: None,
    };
    untyped.map(member).collect()
}

/// What a name alone says for being the scene. `None` rules it out.
fn points_for_name(place: &Member) -> Option<i32> {
    let (own, all) = (place.words(), words(&place.path));
    if NO_SCENE.any(&all) || is_named_as_actor(&all) || NOT_PRESENT.any(&all) {
        return None;
    }
    let is_plain = |word: &String| [SCENE, SCENE_STATE, WHOLE_GAME].iter().any(|it| it.has(word));
    let others = own
        .iter()
        .filter(|word| !is_plain(word) && !["id", "index", "type"].contains(&&***word))
        .count();
    // `scene.id` and `game_state.current` take their meaning from the struct, and `scene.update` none.
    let named = if others == 0 { &all } else { &own };
    let subject = if SCENE.any(named) { 4 } else { 3 * i32::from(SCENE_STATE.any(named)) };
    let is_whole =
        subject > 0 && (WHOLE_GAME.any(&all) || own.iter().any(|it| it.starts_with("game")));
    Some(subject + 2 * i32::from(is_whole) - 2 * others.min(2) as i32 * i32::from(subject > 0))
}

fn candidate(evidence: &Evidence, place: &Member, steering: &HashSet<&str>) -> Option<Candidate> {
    let (types, nothing) = (evidence.types, Uses::default());
    let mut points = points_for_name(place)?;
    let uses =
        if place.depth() == 0 { evidence.uses(place) } else { evidence.uses_as_member(place) };
    let is_set_once = |uses: &Uses| {
        uses.writes == 1
            && uses.tests == 0
            && uses.assigned.iter().any(|it| evidence.constant(it).is_some())
    };
    let is_fixed =
        evidence.usage.is_some() && uses.is_none_or(|uses| uses.writes == 0 || is_set_once(uses));
    let uses = uses.unwrap_or(&nothing);
    let (mut keys, mut signs) = (Table::new(), Vec::new());
    signs.extend((points > 0).then_some("is named like one"));
    let names: Vec<String> = match place.type_id.pointee() {
        _ if is_fixed || types.name(place.type_id) == "bool" => return None,
        // A scene may be a function, or a struct of them, but not the struct that holds the state.
        Some(pointee) => {
            let has_functions =
                types.fields(pointee).unwrap_or_default().iter().any(|it| {
                    it.type_id.pointee().is_some_and(|it| *types.kind(it) == Kind::Function)
                });
            if !has_functions && *types.kind(pointee) != Kind::Function {
                return None;
            }
            points += 1;
            keys.insert("scene", value(format!("{0} ? symbol({0}) : \"\"", place.text)));
            uses.assigned.iter().cloned().collect()
        }
        None if is_number(types, place.type_id) => {
            let names = evidence.value_names(place.type_id, Some(uses));
            if names.is_empty() || matches!(types.kind(place.type_id), Kind::Enum { .. }) {
                keys.insert("scene", value(&place.text));
            } else {
                keys.insert("scene", value(format!("({NAMED_TYPE}){}", place.text)));
                keys.insert(
                    "types",
                    named_type(names.iter().map(|(name, value)| (name, *value)).collect()),
                );
            }
            names.into_keys().collect()
        }
        None => return None,
    };
    let screens = names.iter().filter(|name| SCREEN_NAMES.is_in(name)).count().min(3) as i32;
    let is_steering = steering.iter().any(|path| {
        *path == place.path
            || place.depth() > 0 && path.rsplit('.').next() == Some(place.last_name())
    });
    let values = uses.assigned.union(&uses.compared).count();
    signs.extend((screens > 1).then_some("has values that are named like screens"));
    signs.extend(is_steering.then_some("the main loop branches on it"));
    points += if screens > 1 { 2 * screens - 1 } else { 0 }
        + 2 * i32::from(is_steering)
        + i32::from(uses.switches > 0);
    // A scene is set to one of a few values. It is not counted up, and it is more than a flag.
    let is_flag =
        names.is_empty() && uses.assigned.iter().any(|it| it.eq_ignore_ascii_case("true"));
    points -= 2 * i32::from(uses.steps > 0)
        + 4 * i32::from(is_flag)
        + 2 * i32::from(evidence.usage.is_some() && names.is_empty() && values < 2);
    let reason = format!("`{}` is taken for the scene: it {}", place.text, signs.join(", and "));
    Some(Candidate { points, guess: SceneGuess { keys, reason: reason.replace("it the", "the") } })
}

fn named_type(values: InlineTable) -> Item {
    let mut named = Table::new();
    named.insert("base", value("s32"));
    named.insert("values", value(values));
    let mut types = Table::from_iter([(NAMED_TYPE, Item::Table(named))]);
    types.set_implicit(true);
    Item::Table(types)
}

pub(super) fn by_loops(evidence: &Evidence) -> Option<SceneGuess> {
    let usage = evidence.usage?;
    let is_called = |name: &str| {
        name == "main" || usage.functions.values().any(|it| it.mentions.contains(name))
    };
    let mut loops = frame_loops(usage);
    loops.retain(|name| (!WAIT.is_in(name) || SCREEN_NAMES.is_in(name)) && is_called(name));
    let reason =
        "each screen has a loop of its own, so the scene is the function whose loop is running";
    (loops.len() > 1).then(|| SceneGuess {
        keys: Table::from_iter([("scene_loops", list(loops))]),
        reason: reason.into(),
    })
}
