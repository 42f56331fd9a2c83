use super::*;
use crate::symbols::test_game::TestGame;

fn scope() -> Scope {
    let mut scope = TestGame::load("dwarf5.elf").scope();
    let mut heroes = Shape::over(&scope.types, &scope.compile("actors").unwrap()).unwrap();
    heroes.row.columns.push(("might".into(), Expression::number(1, TypeId::INTEGER)));
    scope.define_table("heroes", heroes.into());
    scope.define("stage", scope.compile("game.level").unwrap());
    scope.define("$scene", scope.compile("scene").unwrap());
    scope
}

/// The cursor is at the `|`, or else at the end.
fn names(scope: &Scope, text: &str, nearby: Nearby) -> Vec<String> {
    let cursor = text.find('|').unwrap_or(text.len());
    let completion = scope.complete(&text.replace('|', ""), cursor, nearby);
    completion.candidates.into_iter().map(|candidate| candidate.name).collect()
}

#[test]
fn each_sort_of_name_is_offered() {
    let scope = scope();
    for (text, first) in [
        ("play", "player"),
        ("1 + PLAY", "player"),
        ("kind == GH", "GHOST"),
        ("g", "game"),
        ("G", "GHOST"),
        ("hur", "hurt"),
        ("count(her", "heroes"),
        ("sta", "stage"),
        ("cou", "count"),
        ("$sc", "$scene"),
        ("$scan", "$scanline"),
        ("scanl", "$scanline"),
        ("*(Corn", "Corner"),
        ("for_fr", "wait_for_frame"),
        ("library.c::t", "library.c::ticks"),
        ("write nob", "nobody"),
    ] {
        let found = names(&scope, text, Nearby::default());
        assert_eq!(found.first().map(String::as_str), Some(first), "{text}: {found:?}");
    }
    assert_eq!(names(&scope, "tick", Nearby::default()), ["ticks", "library.c::ticks"]);
}

#[test]
fn fields_follow_a_dot_or_an_arrow() {
    let scope = scope();
    for (text, expected) in [
        ("game.", "level enemies"),
        ("3 * game.enemies[game.level - 3].", "left top"),
        ("player->next -> corner.t", "top"),
        ("abs(grid[1][2].l|) > 3", "left"),
        ("((Corner *)0xFF0000)->", "left top"),
        ("(u8)player->hi", "hit_points"),
        ("1 - player->point", "hit_points"),
        ("heroes[0].mi", "might"),
        ("any(heroes, it.mi", "might"),
        ("any(actors, all(game.enemies, outer.corner.", "left top"),
    ] {
        assert_eq!(names(&scope, text, Nearby::default()).join(" "), expected, "{text}");
    }
}

#[test]
fn a_rows_fields_and_locals_come_first_where_they_can_be_named() {
    let scope = scope();
    let first = |text, nearby| names(&scope, text, nearby).into_iter().next().unwrap_or_default();
    assert_eq!(first("count(actors, abs(sc", Nearby::default()), "score");
    assert_eq!(first("count(actors, x) + sc", Nearby::default()), "scene");
    assert_eq!(first("mig", Nearby { table: Some("heroes"), ..Nearby::default() }), "might");
    assert_eq!(first("t", Nearby { table: Some("game.enemies"), ..Nearby::default() }), "top");
    let type_id = scope.types.named("Actor").unwrap().pointer();
    let locals =
        [Local { name: "victim".into(), type_id, is_argument: true, is_hidden: false, slot: None }];
    let in_call = Nearby { locals: &locals, ..Nearby::default() };
    assert_eq!([first("v", in_call), first("victim->k", in_call)], ["victim", "kind"]);
    assert_eq!(first("h", Nearby { wants_function: true, ..Nearby::default() }), "hurt");
}

#[test]
fn the_whole_word_at_the_cursor_is_replaced() {
    let completion = scope().complete("\"é\" == player->naxx + 1", 18, Nearby::default());
    assert_eq!(completion.replaced, 16..20);
    assert_eq!(
        completion.candidates[0],
        Candidate { name: "name".into(), detail: "char[8]".into() }
    );
}

#[test]
fn numbers_strings_and_unknown_objects_have_no_candidates() {
    let scope = scope();
    for text in
        ["0xa", "1.", "2.5", "\"play", "'a", "\"a\\\" play", "nothing.", "scene.", "].", "->"]
    {
        assert_eq!(names(&scope, text, Nearby::default()), [""; 0], "{text}");
    }
}

#[test]
fn every_name_that_is_offered_is_known_to_the_compiler() {
    let scope = scope();
    let offered: Vec<_> =
        ["", "$"].iter().flat_map(|it| names(&scope, it, Nearby::default())).collect();
    assert!(offered.len() > 60);
    for name in offered {
        let uses = ["@", "&@", "@[0]", "@(1)", "@(player)", "@(actors, x)"];
        assert!(uses.iter().any(|it| scope.compile(&it.replace('@', &name)).is_ok()), "{name}");
    }
}

#[test]
fn any_text_with_any_cursor_gives_a_range_of_that_text() {
    let scope = scope();
    let mut random = fastrand::Rng::with_seed(1);
    let parts: Vec<_> = "game actors count ( ) [ ] . -> :: , \" ' \\ $ é 1 it".split(' ').collect();
    for _ in 0..2000 {
        let text: String =
            (0..random.usize(..10)).map(|_| parts[random.usize(..parts.len())]).collect();
        let completion = scope.complete(&text, random.usize(..text.len() + 2), Nearby::default());
        assert!(text.get(completion.replaced).is_some(), "{text}");
    }
}
