//! Which of the actors the pad steers.

use super::evidence::Evidence;
use super::found::{Found, Rows};
use super::words::{LIKELY_PLAYER, PLAYER, SHOT, THING};

type Test<'a> = &'a dyn Fn(&Found) -> bool;

const STEERED: &str = "the code that reads the pad changes it, so it is taken for the player";

/// For each, why it is taken for a player, if it is. The first test that anything passes decides.
pub(super) fn players(evidence: &Evidence, found: &[Found]) -> Vec<Option<&'static str>> {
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
    let tests: [(Test, _); 6] = [
        (&|found| found.is_named_as(PLAYER), "it is named as the player"),
        (&has_player_type, "its type is named as the player"),
        (
            &|found| found.is_single() && found.is_named_as(LIKELY_PLAYER),
            "it is named as players often are",
        ),
        (&is_steered, STEERED),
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
        |one| if test(one) { Some(*reason) } else { is_of_other_stage(one).then_some(STEERED) };
    found.iter().map(reason).collect()
}
