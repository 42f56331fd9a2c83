//! Each game is its variables' first values, and functions that never run but show their use.

use crate::engine::profile::Profile;
use crate::engine::profile::draft::draft;
use crate::symbols::source::test_project::TestProject;
use crate::symbols::test_game::TestGame;

/// The library's side: its list of sprites, of which the third is hidden and the last released.
const LIBRARY: &str = "#include <genesis.h>
    Sprite bank[5] = {{10, 20, 100, 1, bank + 1}, {52, 60, 104, 1, bank + 2}, {0, 0, 108, 0, bank + 3}, {200, 8, 112, 1}};";
const ENGINE: &str = r#"version = 2
extends = "vdp"
variables.sprite_origin = 0
types.Sprite.fields = { x = "s16", y = "s16", tile = "u16", shown = "u16", next = "Sprite*" }
tables.sprites = { list = "(Sprite*)&bank", next = "next", position = ["x", "y"], box = [0, 0, 16, 16], shown = "shown", tiles = ["tile", 4] }
"#;

fn game(source: &str) -> TestGame {
    let source = format!("#include <genesis.h>\nextern Sprite bank[];\n{source}");
    let project = TestProject::new(&[("src/main.c", &source), ("../sdk/sprites.c", LIBRARY)]);
    project.build("src/main.c ../sdk/sprites.c").open()
}

fn profile(game: &TestGame, more: &str) -> Profile {
    Profile::parse(
        "game.profile.toml",
        &format!("{more}\n{ENGINE}"),
        &game.rom,
        game.symbols.clone(),
    )
    .unwrap()
}

/// Each as `name x,y`, with a star for the player and the corner of its box.
fn listed(profile: &Profile, game: &TestGame) -> String {
    let shown = |actor: &crate::engine::actors::Actor| {
        let [x, y] = [actor.x, actor.y].map(|it| it.map_or("?".into(), |it| it.to_string()));
        let corner = actor.bounds.map(|it| format!(" at {},{}", it[0], it[1])).unwrap_or_default();
        format!("{}{} {x},{y}{corner}", actor.name, if actor.player { "*" } else { "" })
    };
    profile.read_actors(game).iter().map(shown).collect::<Vec<_>>().join("; ")
}

#[track_caller]
fn expect_actors(source: &str, expected: &str) {
    let game = game(source);
    assert_eq!(listed(&profile(&game, ""), &game), expected);
}

const STRUCTS: &str = "
    typedef enum { CRAB, GULL } Kind;
    typedef struct { u8 padding; Sprite *sprite; Vect2D_f32 speed, pos; Box hitbox; s16 health; Kind kind; } Entity;
    Entity player = {.sprite = bank, .pos = {FIX32(10.5), FIX32(20)}};
    Entity enemies[3] = {{.sprite = bank + 1, .pos = {FIX32(352), FIX32(60)}, .health = 1, .kind = GULL},
        {.pos = {FIX32(1)}}, {.sprite = bank + 2, .pos = {FIX32(7), FIX32(8)}, .health = 2}};
    Entity *target = &enemies[0];
    Vect2D_f32 camera = {FIX32(300)};
    struct { s16 x, y; Sprite *sprite; } hud_heart = {200, 8, bank + 3};
    int main() { if (target->health > 0) target->health--; }";

#[test]
fn structs_are_actors_once_each_and_boxed_where_their_sprites_are() {
    let mut game = game(STRUCTS);
    let profile = profile(&game, "");
    assert_eq!(listed(&profile, &game), "player* 10.5,20 at 10,20; GULL 352,60 at 52,60; CRAB 7,8");
    let enemies = game.symbols.variables_named("enemies")[0].address.get();
    let gull = &profile.read_actors(&game)[1];
    assert_eq!(
        (&*gull.table, gull.x_address, gull.y_address),
        ("enemies", Some(enemies + 14), Some(enemies + 18))
    );

    // The picture on show is a frame behind the engine's sprite.
    game.vram[..8].copy_from_slice(&[0, 128 + 60, 0x05, 0, 0, 104, 0, 128 + 50]);
    let gull = &profile.read_actors(&game)[1];
    assert_eq!(
        (gull.bounds, gull.sprites.as_deref()),
        (Some([50.0, 60.0, 16.0, 16.0]), Some(&[0][..]))
    );

    game.expect(&profile.scope, "list($actors, name, drawn) => player, GULL\n max($actors, x, !player) => 352\n count(enemies) => 3\n player.sprite->y => 20");
    let table = profile.actors.tables.iter().find(|it| &*it.name == "enemies").unwrap();
    let live = profile.read_actors(&game);
    let all = profile.read_on_show(table, None, &game);
    assert_eq!(
        (profile.read_on_show(table, Some(&live), &game).rows.len(), all.rows.len()),
        (2, 3)
    );
    assert_eq!(all.columns.join(" "), "pos.x pos.y kind health speed hitbox sprite padding");
}

#[test]
fn a_profile_wins_over_guesses() {
    let game = game(STRUCTS);
    for (says, expected) in [
        ("not_actors = ['enemies', 'target']", "player* 10.5,20 at 10,20"),
        (
            "not_actors = 'target'\nactors.foes = { array = 'enemies', x = 'health', live = '!health' }",
            "foes[1] 0,?; player* 10.5,20 at 10,20",
        ),
        (
            "not_actors = 'target'\ntables.enemies = { array = '&enemies[0]', count = 3, x = 'health', live = '!health' }",
            "enemies[1] 0,?; player* 10.5,20 at 10,20",
        ),
        ("automatic_tables = false", ""),
    ] {
        assert_eq!(listed(&profile(&game, says), &game), expected);
    }
}

#[test]
fn plain_variables_and_parallel_arrays_are_actors() {
    let source = "
        fix16 playerPosX = FIX16(10), playerPosY = FIX16(20), playerVelX, playerVelY; Sprite *playerSprite = bank;
        s16 enemyX[3] = {52, 1, 9}, enemyY[3] = {60, 1, 9}; u8 enemyHp[3] = {3, 0, 1}; Sprite *enemies[3] = {bank + 1};
        s16 bx = 200, by = 8, scrollX = 4, scrollY = 4; Sprite *ball = bank + 3;
        s16 coin_x = 5, coin_y = 5; Sprite *coin = bank + 4;
        int main() { if (enemyHp[0]) enemyHp[0]--; SPR_setPosition(ball, bx, by); }";
    expect_actors(
        source,
        "player* 10,20 at 10,20; enemies[0] 52,60 at 52,60; enemies[2] 9,9; ball 200,8 at 200,8",
    );
}

#[test]
fn actors_are_found_behind_pointers_and_within_structs() {
    let source = "
        typedef struct Shot { s16 x, y; struct Shot *next; } Shot;
        typedef struct { s16 x, y; } Enemy;
        static Shot spare[2] = {{1, 2, spare + 1}, {3, 4}};
        s16 heap[] = {5, 6, 7, 8, 9, 10, 11, 12};
        void *rows[] = {heap, heap + 2, heap + 4};
        Pool pool = {0, rows, rows + 2, 4, 3};
        Shot *first_shot = spare;
        Enemy **monsters = (Enemy **)rows; u8 monster_count = 1;
        struct { u16 score; struct { s16 x, y; } *hero; Pool *enemy_pool; } world = {0, (void *)(heap + 6), &pool};
        int main() {
            for (int i = 0; i < monster_count; i++) monsters[i]->x++;
            Enemy *made = POOL_allocate(world.enemy_pool);
        }";
    let game = game(source);
    let actors = listed(&profile(&game, "not_actors = 'spare'"), &game);
    let mut actors: Vec<_> = actors.split("; ").collect();
    actors.sort_unstable();
    assert_eq!(
        actors,
        [
            "first_shot[0] 1,2",
            "first_shot[1] 3,4",
            "monsters[0] 5,6",
            "world.enemy_pool[0] 9,10",
            "world.hero* 11,12"
        ]
    );
}

#[test]
fn a_paddle_has_one_coordinate_and_a_part_may_be_named_like_an_actor() {
    let source = "typedef struct { s16 x, y; bool on_screen; } Character;
        struct { Sprite *sprite; int _posX, _velX; } paddle = {bank, 10};
        struct { u8 class; Character obj_character; } foes[2] = {{1, {5, 6, 1}}, {1, {7, 8, 0}}};
        struct { s16 x, y; } paddle_center = {18, 28};
        int main() { if (foes[0].obj_character.on_screen) foes[0].obj_character.on_screen = 0; foes[1].obj_character.x++; }";
    expect_actors(source, "foes[0] 5,6; paddle* 10,? at 10,20");
}

#[test]
fn a_member_that_the_source_never_tests_does_not_kill_a_row() {
    let source = "struct { s16 x, y, health; Sprite *sprite; } rocks[3] = {{52, 60, 0, bank + 1}, {1, 1, 0, bank + 4}};
        Sprite *hero = bank; int main() { SPR_setPosition(hero, hero->x + 1, 20); }";
    expect_actors(source, "hero* 10,20 at 10,20; rocks[0] 52,60 at 52,60");
}

#[test]
fn a_games_own_types_do_not_pass_for_sgdks() {
    let source = "long vtimer; void _start_entry() {} int main() {}
        typedef struct { short left; } Sprite, AnimationFrame; Sprite *firstSprite;";
    let game = TestProject::new(&[("main.c", source)]).build("main.c").open();
    let profile = Profile::built_in(&game.rom, game.symbols.clone()).unwrap();
    assert_eq!(
        (profile.engine.as_deref(), profile.table("sprites").is_some()),
        (Some("sgdk"), false)
    );
}

#[test]
fn the_scene_is_the_present_state_by_its_name() {
    let in_loop =
        |test: &str| format!("int main() {{ for (;;) {{ {test} SYS_doVBlankProcess(); }} }}");
    for (variables, test, expected) in [
        (
            "typedef enum { TITLE, PLAY, OVER } Mode; Mode lastState = TITLE, state = OVER, nextState; u8 playerState;",
            "if (state != lastState) lastState = state; state = nextState; if (playerState) playerState = 1;",
            Some("OVER"),
        ),
        (
            "#define S_LOGO 0\n#define S_MENU 1\n#define S_CAVE 2\n#define S_SPEED 2\nu8 screen = 2;\n",
            "switch (screen) { case S_LOGO: screen = S_MENU; }",
            Some("S_CAVE"),
        ),
        (
            "enum { INTRO, LEVEL }; struct Game { s16 lives, mode; } kept = {3, 1}, *game = &kept;",
            "if (game->mode == INTRO) game->mode = LEVEL;",
            Some("LEVEL"),
        ),
        (
            "void title(void) {} void cave(void) {} void (*current_scene)(void) = cave;",
            "current_scene(); current_scene = title;",
            Some("cave"),
        ),
        (
            "int level = 2, direction = 1;",
            "if (level == 0) level = 1; if (level == 1) level = 2; if (level == 2) level = 0;
             if (direction == 0) direction = 1; if (direction == 1) direction = 2; if (direction == 2) direction = 0;",
            Some("2"),
        ),
        ("u8 gameState = 3;", "if (gameState == 1) gameState = 2;", Some("3")),
        (
            "u16 joyState, screenWidth, animState;",
            "if (joyState) animState = 1; screenWidth = 2;",
            None,
        ),
    ] {
        let game = game(&format!("{variables}\n{}", in_loop(test)));
        assert_eq!(profile(&game, "").scene(&game).as_deref(), expected, "{variables}");
        let drafted = draft(&game.rom, game.symbols.clone()).unwrap();
        let drafted = Profile::parse("draft", &drafted, &game.rom, game.symbols.clone()).unwrap();
        assert!(drafted.scene_guess.is_none() && drafted.scene(&game).as_deref() == expected);
    }
}
