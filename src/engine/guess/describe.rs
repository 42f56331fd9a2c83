//! Writes the actors that were found as a profile's keys: their rows, their names, their place on
//! the screen, and what to show first.

use super::evidence::Evidence;
use super::found::{Found, Rows};
use super::liveness::liveness;
use super::members::{Member, is_number};
use super::players::players;
use super::positions::Position;
use super::words::{CAMERA, DEAD, HEALTH, KIND, LIVE, PADDING, PLAYER, SHOT, STATE};
use super::{ActorGuess, list};
use crate::symbols::types::Kind;
use toml_edit::{InlineTable, Table, value};

const MOST_COMPANIONS: usize = 12;

pub(super) fn all(
    evidence: &Evidence,
    found: Vec<Found>,
    positions: &[Position],
) -> Vec<ActorGuess> {
    let players = players(evidence, &found);
    let camera =
        positions.iter().find(|it| CAMERA.any(&it.owner) && it.x.length(evidence.types).is_none());
    let camera = camera.map(|it| [&it.x.text, &it.y.text]);
    let mut ranked: Vec<_> = found.iter().zip(players).collect();
    ranked.sort_by_key(|(found, player)| {
        let is_through_pointer = found.coordinates.iter().flatten().any(|it| it.contains("->"));
        let may_repeat_another =
            player.is_none() && (is_through_pointer || matches!(found.rows, Rows::Pointer(_)));
        (found.coordinates.contains(&None), may_repeat_another, player.is_none(), found.is_single())
    });
    let mut guesses: Vec<ActorGuess> = Vec::new();
    for (found, player) in ranked {
        let mut guess = guess(evidence, found, player, camera);
        if found.words.is_empty() && player.is_some() {
            guess.name = "player".into();
        }
        if guesses.iter().any(|other| other.name == guess.name) {
            guess.name = found.path.clone();
        }
        guesses.push(guess);
    }
    guesses
}

fn guess(
    evidence: &Evidence,
    found: &Found,
    player: Option<&str>,
    camera: Option<[&String; 2]>,
) -> ActorGuess {
    let mut keys = Table::new();
    let mut reasons = vec![found.reason.to_owned()];
    let mut set =
        |key: &str, text: Option<&String>| drop(text.map(|text| keys.insert(key, value(text))));
    match &found.rows {
        Rows::Struct(array) | Rows::Pointer(array) => set("array", Some(array)),
        Rows::Array { array, count, .. } => {
            set("array", Some(array));
            set("count", count.as_ref());
        }
        Rows::List { first, next } => {
            set("list", Some(first));
            set("next", Some(next));
        }
        Rows::Loose { count, .. } => set("count", count.map(|it| it.to_string()).as_ref()),
    }
    set("x", found.coordinates[0].as_ref());
    set("y", found.coordinates[1].as_ref());
    set("sprite", found.sprite.as_ref());
    let live = liveness(evidence, found, player.is_some());
    set("live", live.as_ref().map(|(rule, _)| rule));
    reasons.extend(live.map(|(_, reason)| reason));
    let kind = found.members_named(KIND).find(|member| is_label(evidence, member));
    let kind = kind.filter(|_| !found.is_single());
    set("name", kind.map(|member| &member.text));
    let kind_of_player = kind.and_then(|kind| {
        let names = evidence.value_names(kind.type_id, None).into_keys();
        let is_player = |name: &String| PLAYER.is_in(name) && !SHOT.is_in(name);
        Some(format!("{} == {}", kind.text, names.into_iter().find(is_player)?))
    });
    set("player", kind_of_player.as_ref());
    if let Some(reason) = player {
        keys.insert("player", value(true));
        reasons.push(reason.into());
    }
    if let [Some(x), Some(y)] = &found.coordinates {
        let on_screen = match camera.filter(|_| !x.ends_with("sprite_origin")) {
            Some([left, top]) => [format!("{x} - {left}"), format!("{y} - {top}")],
            None => [x.clone(), y.clone()],
        };
        keys.insert("position", list(&on_screen));
    }
    add_columns(evidence, found, &mut keys);
    ActorGuess { name: found.name.clone(), path: found.path.clone(), keys, reasons }
}

fn is_label(evidence: &Evidence, member: &Member) -> bool {
    let types = evidence.types;
    let letter = member.type_id.pointee().unwrap_or(member.element(types));
    matches!(types.kind(member.type_id), Kind::Enum { .. })
        || letter != member.type_id && *types.kind(letter) == Kind::Character
}

/// Position, state and health come first, and pointers and padding last.
fn add_columns(evidence: &Evidence, found: &Found, keys: &mut Table) {
    let types = evidence.types;
    let is_coordinate = |member: &Member| found.coordinates.contains(&Some(member.text.clone()));
    let rank = |member: &&Member| match found.own_words(member) {
        _ if is_coordinate(member) => 0,
        words if PADDING.any(&words) => 7,
        _ if member.type_id.pointee().is_some() => 6,
        _ if !is_number(types, member.type_id) => 5,
        words if STATE.any(&words) || KIND.any(&words) => 1,
        words if HEALTH.any(&words) => 2,
        words if LIVE.any(&words) || DEAD.any(&words) => 3,
        _ => 4,
    };
    let mut members: Vec<_> = found.members.iter().collect();
    members.sort_by_cached_key(rank);
    if let Rows::Loose { .. } = found.rows {
        let mut columns = InlineTable::new();
        for member in members.into_iter().filter(|it| !is_coordinate(it)).take(MOST_COMPANIONS) {
            let name = found.own_words(member).join("_");
            // A column would hide a variable of its name from the keys.
            if !name.is_empty()
                && name != "x"
                && name != "y"
                && evidence.scope.compile(&name).is_err()
            {
                columns.get_or_insert(name, &member.text);
            }
        }
        if !columns.is_empty() {
            keys.insert("columns", value(columns));
        }
    } else {
        members.retain(|it| it.depth() == 0 || rank(it) <= 2 && !it.text.contains("->"));
        let shown: Vec<_> = members.iter().map(|it| it.path.clone()).collect();
        let is_spread_out = |member: &Member| {
            let parts = member.members(types);
            !parts.is_empty() && parts.iter().all(|part| shown.contains(&part.path))
        };
        members.retain(|member| !is_spread_out(member));
        keys.insert("fields", list(members.iter().map(|it| &it.text)));
    }
}
