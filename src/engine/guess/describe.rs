//! Completes the actors that were found: which rows are alive, what they are called, which is the
//! player, and what to show first. The result is a profile's keys.

use super::evidence::Evidence;
use super::members::{Member, is_number};
use super::words::{
    CAMERA, DEAD, FILLER, HEALTH, IN_SIGHT, KIND, LIKELY_PLAYER, LIVE, PADDING, PLAYER, SHOT,
    STATE, THING, Vocabulary, words,
};
use super::{ActorGuess, list, positions};
use crate::symbols::source::usage::Uses;
use crate::symbols::types::Kind;
use std::sync::Arc;
use toml_edit::{InlineTable, Table, value};

const MOST_COMPANIONS: usize = 12;

/// Each `used` is a variable that says how many of the first rows are in use.
#[derive(Clone, Debug)]
pub(super) enum Rows {
    Struct(String),
    Pointer(String),
    Array {
        array: String,
        count: Option<String>,
        used: Option<String>,
    },
    List {
        first: String,
        next: String,
    },
    /// Plain variables, or with a count, parallel arrays.
    Loose {
        count: Option<u32>,
        used: Option<String>,
    },
}

#[derive(Clone, Debug)]
pub(super) struct Found {
    pub(super) name: String,
    /// Of its variable, or of its x.
    pub(super) path: String,
    pub(super) words: Vec<String>,
    pub(super) file: Option<Arc<str>>,
    pub(super) length: Option<u32>,
    pub(super) rows: Rows,
    /// These and `sprite` are expressions about a row.
    pub(super) coordinates: [Option<String>; 2],
    pub(super) sprite: Option<String>,
    /// What the source places at its position, once for each call.
    pub(super) sprite_paths: Vec<String>,
    /// A row's members, or the variables that go with it.
    pub(super) members: Vec<Member>,
    pub(super) reason: &'static str,
}

impl Found {
    fn is_single(&self) -> bool {
        matches!(self.rows, Rows::Struct(_) | Rows::Pointer(_) | Rows::Loose { count: None, .. })
    }

    fn uses<'a>(&self, evidence: &Evidence<'a>, member: &Member) -> Option<&'a Uses> {
        match self.rows {
            Rows::Loose { .. } => evidence.uses(member),
            _ => evidence.uses_as_member(member),
        }
    }

    /// The words of a member's name, less those that only say whose it is.
    fn own_words(&self, member: &Member) -> Vec<String> {
        let mut words = member.words();
        words.retain(|word| !FILLER.has(word) && !self.words.contains(word) && !THING.has(word));
        words
    }

    /// The members whose whole name is one of these words.
    fn members_named(&self, vocabulary: Vocabulary) -> impl Iterator<Item = &Member> {
        let is_named = move |member: &&Member| matches!(&self.own_words(member)[..], [word] if vocabulary.has(word));
        self.members.iter().filter(is_named)
    }

    fn is_named_as(&self, vocabulary: Vocabulary) -> bool {
        let names_other = |word: &String| {
            SHOT.has(word)
                || THING.has(word)
                    && !["actor", "entity", "object", "obj", "car", "tank"].contains(&&**word)
        };
        vocabulary.any(&self.words) && !self.words.iter().any(names_other)
    }
}

pub(super) fn all(evidence: &Evidence, found: Vec<Found>, loose: &[Member]) -> Vec<ActorGuess> {
    let players = players(evidence, &found);
    let cameras = positions::among(evidence.types, loose, |member| evidence.uses(member));
    let camera =
        cameras.iter().find(|it| CAMERA.any(&it.owner) && it.x.length(evidence.types).is_none());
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

/// For each, why it is taken for a player, if it is. The first test that anything passes decides.
fn players(evidence: &Evidence, found: &[Found]) -> Vec<Option<&'static str>> {
    let is_steered = |found: &Found| {
        let is_own = |path: &str| {
            path.strip_prefix(&found.path)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
                || matches!(found.rows, Rows::Loose { .. })
                    && found.members.iter().any(|it| it.path == path)
        };
        found.is_single() && !SHOT.any(&found.words) && evidence.is_steered(is_own)
    };
    let is_beside_steering = |one: &Found| {
        let is_candidate =
            |it: &Found| it.is_single() && !SHOT.any(&it.words) && it.file == one.file;
        let is_beside =
            |path: &str| evidence.variables.iter().any(|it| it.file == one.file && it.path == path);
        is_candidate(one)
            && found.iter().filter(|it| is_candidate(it)).count() == 1
            && evidence.is_steered(is_beside)
    };
    let has_player_type = |found: &Found| {
        let variable = evidence.variables.iter().find(|it| it.path == found.path);
        variable.is_some_and(|it| PLAYER.is_in(&evidence.types.name(it.type_id)))
            && !SHOT.any(&found.words)
    };
    let tests: [(&dyn Fn(&Found) -> bool, _); 6] = [
        (&|found| found.is_named_as(PLAYER), "it is named as the player"),
        (&has_player_type, "its type is named as the player"),
        (
            &|found| found.is_single() && found.is_named_as(LIKELY_PLAYER),
            "it is named as players often are",
        ),
        (&is_steered, "the code that reads the pad changes it, so it is taken for the player"),
        (
            &is_beside_steering,
            "the code that reads the pad changes the variables of its file, so it is taken for the player",
        ),
        (
            &|one| found.len() == 1 && one.is_single() && !SHOT.any(&one.words),
            "it is the only actor, so it is taken for the player",
        ),
    ];
    let Some((test, reason)) = tests.iter().find(|(test, _)| found.iter().any(test)) else {
        return vec![None; found.len()];
    };
    // A game of several stages may have a player in each stage's file.
    let is_of_other_stage = |one: &Found| {
        !THING.any(&one.words)
            && is_steered(one)
            && found.iter().all(|it| !test(it) || it.file != one.file)
    };
    let reason =
        |one| if test(one) { Some(*reason) } else { is_of_other_stage(one).then_some(tests[3].1) };
    found.iter().map(reason).collect()
}

fn guess(
    evidence: &Evidence,
    found: &Found,
    player: Option<&str>,
    camera: Option<[&String; 2]>,
) -> ActorGuess {
    let (mut keys, mut reasons) = (Table::new(), vec![found.reason.to_owned()]);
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
    ActorGuess { name: found.name.clone(), keys, reasons }
}

fn is_label(evidence: &Evidence, member: &Member) -> bool {
    let types = evidence.types;
    let letter = member.type_id.pointee().unwrap_or(member.element(types));
    matches!(types.kind(member.type_id), Kind::Enum { .. })
        || letter != member.type_id && *types.kind(letter) == Kind::Character
}

/// A rule, and the reason for it. Without one, an actor with a sprite lives as long as that does.
fn liveness(evidence: &Evidence, found: &Found, is_player: bool) -> Option<(String, String)> {
    // A member that the source never sets or never tests says nothing, whatever its name.
    let is_in_use = |member: &&Member| {
        let uses = found.uses(evidence, member);
        is_number(evidence.types, member.type_id)
            && (evidence.usage.is_none() || uses.is_some_and(|it| it.writes > 0 && it.tests > 0))
    };
    let flag = || {
        let live = found
            .members_named(LIVE)
            .filter(|it| !it.last_name().ends_with('s') || it.words() == ["exist"])
            .find(is_in_use);
        live.map(|it| it.text.clone())
    };
    let dead_flag = || found.members_named(DEAD).find(is_in_use).map(|it| format!("!{}", it.text));
    let dead_state = || {
        found.members_named(STATE).chain(found.members_named(KIND)).filter(is_in_use).find_map(
            |member| {
                let names = evidence.value_names(member.type_id, found.uses(evidence, member));
                let is_last_word_dead =
                    |name: &&String| words(name).last().is_some_and(|word| DEAD.has(word));
                // `STATE_NONE` is as often an idle state as an empty slot, so the source must skip it.
                let is_tested = |name: &&String| {
                    found.uses(evidence, member).is_none_or(|it| it.compared.contains(*name))
                };
                let rules: Vec<_> = names
                    .keys()
                    .filter(is_last_word_dead)
                    .filter(is_tested)
                    .map(|name| format!("{} != {name}", member.text))
                    .collect();
                (!rules.is_empty()).then(|| rules.join(" && "))
            },
        )
    };
    let health =
        || found.members_named(HEALTH).find(is_in_use).map(|it| format!("{} > 0", it.text));
    let in_sight = || found.members_named(IN_SIGHT).find(is_in_use).map(|it| it.text.clone());
    let own_rule = (!(is_player && found.is_single()))
        .then(|| flag().or_else(dead_flag).or_else(dead_state).or_else(health).or_else(in_sight))
        .flatten();
    let (Rows::Array { used, .. } | Rows::Loose { used, .. }) = &found.rows else {
        return with_presence(found, own_rule.into_iter().collect());
    };
    let in_use = used.iter().map(|count| format!("$index < {count}"));
    with_presence(found, in_use.chain(own_rule).collect())
}

/// Memory that was never filled in is all zeros, which a rule such as `!dead` would let pass.
fn with_presence(found: &Found, mut rules: Vec<String>) -> Option<(String, String)> {
    if rules.is_empty() && found.sprite.is_some() {
        return None;
    }
    let passes_zeros = rules.iter().all(|rule| rule.contains('!'));
    let signs: Vec<_> =
        found.sprite.iter().chain(found.coordinates.iter().flatten()).map(String::as_str).collect();
    let reason = match rules.is_empty() {
        true => "it is taken to be alive once it has a position".into(),
        false => {
            format!("it is taken to be alive while `{}`, going by the names", rules.join(" && "))
        }
    };
    if passes_zeros {
        let any_sign = signs.join(" || ");
        rules.push(if rules.is_empty() { any_sign } else { format!("({any_sign})") });
    }
    Some((rules.join(" && "), reason))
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
    members.sort_by_key(rank);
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
        keys.insert("fields", list(members.iter().map(|it| &it.text)));
    }
}
