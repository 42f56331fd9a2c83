//! The scene: a variable that is named like one, takes a few named values and steers the main
//! loop, or else the function whose loop is running.

use super::evidence::Evidence;
use super::members::{Member, is_number, is_sprite_pointer};
use super::words::{
    MAYBE_SCENE, NO_SCENE, NOT_PRESENT, SCENE, SCENE_STATE, SCREEN_NAMES, WAIT, WHOLE_GAME,
    is_named_as_actor, words,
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
        let has_sprite = variable
            .members(evidence.types)
            .iter()
            .any(|it| is_sprite_pointer(evidence.types, it.type_id));
        let is_thing =
            has_sprite && !WHOLE_GAME.any(&variable.words()) && !SCENE.any(&variable.words());
        let members =
            if is_thing { Vec::new() } else { variable.descendants(evidence.types, is_entered) };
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
    let symbols = &evidence.scope.symbols;
    let types = evidence.types;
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
    let own = place.words();
    let all = words(&place.path);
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

/// The keys that show a place as the scene, and the names of its values.
fn reading(evidence: &Evidence, place: &Member, uses: &Uses) -> Option<(Table, Vec<String>)> {
    let types = evidence.types;
    let text = &place.text;
    let scene = |expression: String| Table::from_iter([("scene", value(expression))]);
    if let Some(pointee) = place.type_id.pointee() {
        // A scene may be a function, or a struct of them, but not the struct that holds the state.
        let is_function = |id| *types.kind(id) == Kind::Function;
        let mut members = types.fields(pointee).unwrap_or_default().iter();
        let is_code =
            is_function(pointee) || members.any(|it| it.type_id.pointee().is_some_and(is_function));
        let names = uses.assigned.iter().cloned().collect();
        return is_code.then(|| (scene(format!("{text} ? symbol({text}) : \"\"")), names));
    }
    if !is_number(types, place.type_id) || types.name(place.type_id) == "bool" {
        return None;
    }
    let names = evidence.value_names(place.type_id, Some(uses));
    let mut keys = scene(text.clone());
    if !names.is_empty() && !matches!(types.kind(place.type_id), Kind::Enum { .. }) {
        keys = scene(format!("({NAMED_TYPE}){text}"));
        keys.insert(
            "types",
            named_type(names.iter().map(|(name, value)| (name, *value)).collect()),
        );
    }
    Some((keys, names.into_keys().collect()))
}

/// What the source does with a place. `None` if it never changes, or its uses cannot be told from
/// those of another static of its name.
fn uses_of_changing(evidence: &Evidence, place: &Member) -> Option<Uses> {
    if evidence.usage.is_none() {
        return Some(Uses::default());
    }
    let uses =
        if place.depth() == 0 { evidence.uses(place) } else { evidence.uses_as_member(place) }?;
    let is_given_constant = uses.assigned.iter().any(|it| evidence.constant(it).is_some());
    let is_set_once = uses.writes == 1 && uses.tests == 0 && is_given_constant;
    let has_namesake = place.file.is_none() && place.text.contains("::");
    (uses.writes > 0 && !is_set_once && !has_namesake).then(|| uses.clone())
}

fn candidate(evidence: &Evidence, place: &Member, steering: &HashSet<&str>) -> Option<Candidate> {
    let for_name = points_for_name(place)?;
    let uses = uses_of_changing(evidence, place)?;
    let (keys, names) = reading(evidence, place, &uses)?;
    let screens = names
        .iter()
        .filter(|name| SCREEN_NAMES.is_in(name) || SCREEN_NAMES.is_within(name))
        .count()
        .min(3) as i32;
    let is_same_member =
        |path: &str| place.depth() > 0 && path.rsplit('.').next() == Some(place.last_name());
    let is_steering = steering.iter().any(|path| *path == place.path || is_same_member(path));
    let has_names = !names.is_empty() || place.type_id.pointee().is_some();
    let is_flag = !has_names && uses.assigned.iter().any(|it| it.eq_ignore_ascii_case("true"));
    let has_few_values = uses.assigned.union(&uses.compared).count() < 2;
    let is_like_level = matches!(&place.words()[..], [.., last] if MAYBE_SCENE.has(last));
    let takes_several = uses.assigned.intersection(&uses.compared).count() >= 3;
    let signs = [
        (for_name > 0, for_name, "it is named like one"),
        (screens > 1, 2 * screens - 2, "its values are named like screens"),
        (is_steering, 2, "the main loop branches on it"),
        (is_like_level && takes_several, 3, "it is set to several values and tested for each"),
        (has_names, 1, ""),
        (uses.switches > 0, 1, ""),
        // A scene is set to one of a few values. It is not counted up, and it is more than a flag.
        (uses.steps > 0, -2, ""),
        (is_flag, -4, ""),
        (evidence.usage.is_some() && !has_names && has_few_values, -2, ""),
    ];
    let shown = || signs.iter().filter(|(is_shown, ..)| *is_shown);
    let reasons: Vec<_> = shown().map(|sign| sign.2).filter(|it| !it.is_empty()).collect();
    let reason = format!("`{}` is taken for the scene: {}", place.text, reasons.join(", and "));
    Some(Candidate { points: shown().map(|sign| sign.1).sum(), guess: SceneGuess { keys, reason } })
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
    let mut loops = frame_loops(usage);
    // A loop that many functions use, as for a fade, is part of their screens.
    loops.retain(|name| {
        let callers = usage.functions.values().filter(|it| it.mentions.contains(*name)).count();
        let is_helper = (WAIT.is_in(name) || callers > 2) && !SCREEN_NAMES.is_in(name);
        *name == "main" || callers > 0 && !is_helper
    });
    let reason =
        "each screen has a loop of its own, so the scene is the function whose loop is running";
    (loops.len() > 1).then(|| SceneGuess {
        keys: Table::from_iter([("scene_loops", list(loops))]),
        reason: reason.into(),
    })
}
