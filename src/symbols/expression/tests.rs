use super::{DEEPEST_NESTING, LONGEST_EXPRESSION, Scope};
use crate::console::region::Region;
use crate::console::{Console, Model};
use crate::symbols::machine::{ConsoleView, Register};
use crate::symbols::test_game::{TestGame, WITH_DWARF};

#[test]
fn values_follow_the_roms_types() {
    for name in WITH_DWARF {
        let game = TestGame::load(name);
        game.expect(
            &game.scope(),
            r#"actors[0].x => 96.5
            player->y => -1.5
            player->hit_points => -3
            player->lean * 1000 + player->score + player->alive => -1299
            player->kind => GUARD
            player->next->kind == GHOST && scene == BAT => 1
            (Kind)7 => BAT
            (Kind)8 => 8
            player->corner => {left = -4, top = 5}
            player->name => Zed
            player->name == "Zed" => 1
            player->phase => 18
            grid[1][2].left => 12
            (*grid)[5 - actors[0].items[1] * 2].top => 0
            in_rom.top => 9
            game.c::ticks * 100 + library.c::ticks => 1122
            'library/library.c'::ticks => 22
            ticks => 11
            hurt::last.top => 22
            player->x > 96 && player->x < 96.75 => 1
            player->x >> 6 => 96
            raw(player->x) => 6176
            (int)player->x => 96
            (u8)player->hit_points => 253
            (unsigned short int)-1 => 65535
            abs(player->y) => 1.5
            targets[0] - actors => 2
            player->next == &actors[2] && &actors[3] == actors + 3 => 1
            sizeof(Corner) + sizeof grid + sizeof(struct Actor *) => 32
            symbol(&game.enemies[1]) => game+0x6
            symbol(hurt) => hurt
            targets[2] => 0x500000 (wild)
            nobody => NULL
            count(actors) * 10 + count(actors, alive) => 32
            any(actors, kind == GHOST) && !all(actors, alive) => 1
            count(grid, left == 12 && index == 5) => 1
            sum(actors, x) + max(actors, hit_points) + min(actors, y, alive) => 114
            list(actors, kind, alive) => GUARD, GHOST
            count(actors, any(actors, next == &outer)) => 1
            sum(player->items, it) => 3
            nobody && nobody->x => 0
            nobody->x => null pointer
            targets[2]->x => no memory at 0x500000
            count(targets) => wild pointer to 0x500000
            1 / actors[1].hit_points => division by zero
            actors[3].x => `actors` has the indices 0 to 2, not 3
            playr->x => unknown name `playr`; did you mean `player`?
            player->hitpoints => `player` has no field `hitpoints`; did you mean `hit_points`?
            (Actr*)0 => unknown type `Actr`; did you mean `Actor`?
            game + 1 => `game` is (unnamed), not a number
            scene = BAT => `=` would assign; compare with `==`"#,
        );
    }
}

#[test]
fn optimised_builds_and_classes_keep_their_names() {
    let game = TestGame::load("optimised.elf");
    game.expect(
        &game.scope(),
        "actors[0].x => 96.5\n library.c::ticks => 22\n hurt::last.top => 22",
    );
    let game = TestGame::load("classes.elf");
    game.expect(
        &game.scope(),
        "world::hero => {x = -5, mood = Angry}
        world::hero.mood == world::Mood::Angry => 1
        world::Hero::count + sizeof(world::Hero) => 10
        symbol(world::Hero::walk) => world::Hero::walk",
    );
}

#[test]
fn a_variable_without_a_type_is_read_as_its_size_or_its_cast() {
    let game = TestGame::load("names.elf");
    game.expect(
        &game.scope(),
        "scene => 7
        (s16)game => 4
        *(fix16*)player => 96.5
        game.c::ticks => 11
        game => `game` has no known type; give it one with a cast, as in `(u16)game`",
    );
    assert!(game.scope().compile("ticks").unwrap_err().message.contains("`library.c::ticks`"));
}

#[test]
fn the_machine_needs_no_symbols() {
    let mut game = TestGame::blank();
    game.write_words(0xFF_0010, &[0xFFFE]);
    game.vram[0x101] = 9;
    game.vdp[1] = 0x74;
    game.registers =
        vec![(Register::Data(3), 5), (Register::Address(7), 0xFF_0010), (Register::Frame, 600)];
    game.expect(
        &Scope::default(),
        "*(u16*)0xFF0010 => 65534
        *(s16*)$FFFF0010 => -2
        *(u8*)sp + $d3 + frame => 860
        *(u16*)&vram[0x100] + vdp[1] => 125
        *(u32*)0 => 0
        2 + 3 * 4 << 1 | 1 => 29
        10 - 4 - 3 + -7 / 2 + -7 % 2 => -1
        0 ? 1 : 0 ? 2 : 3 => 3
        1 < 2 == 2 >= 2 != 0 => 1
        'A' + 0b11 + 010 + ~0 + 1u => 76
        1 << 64 => 0
        (1 << 63) / -1 => -9223372036854775808
        1 + => expected a name or a number, but found the end
        lives => unknown name `lives`; this ROM has no symbols (see --symbols)",
    );
}

#[test]
fn edits_keep_neighbouring_bits_and_refuse_what_does_not_fit() {
    let mut game = TestGame::load("dwarf5.elf");
    for (field, value) in
        [("lean", "-4"), ("x", "-0.25"), ("kind", "BAT"), ("name", "Al"), ("next", "&actors[1]")]
    {
        game.set(&format!("player->{field}"), value);
    }
    let scope = game.scope();
    game.expect(
        &scope,
        "player->lean * 1000 + player->score + player->alive => -3299
        raw(player->x) => -16
        player->kind => BAT
        player->name => Al
        *(u32*)&player->next >> 24 => 224",
    );
    for (field, value) in [
        ("score", "1024"),
        ("x", "512"),
        ("hit_points", "1.5"),
        ("name", "Maximilian"),
        ("corner", "1"),
    ] {
        let place = scope
            .compile(&format!("player->{field}"))
            .unwrap()
            .place(&scope, &game)
            .unwrap()
            .unwrap();
        assert!(scope.bytes_to_store(&place, value, &game).is_err(), "{field}");
    }
}

#[test]
fn operands_are_listed_once_without_constants() {
    let game = TestGame::load("dwarf4.elf");
    let operands = game
        .scope()
        .operands("!(player->x > 100) && (scene == GUARD || scene) + (*nobody).y", &game);
    let shown: Vec<_> =
        operands.iter().map(|(text, cell)| format!("{text} = {}", cell.value)).collect();
    assert_eq!(shown, ["player->x = 96.5", "scene = BAT", "(*nobody).y = <null pointer>"]);
}

#[test]
fn limits_are_refused_at_once_and_walks_are_bounded() {
    let game = TestGame::load("dwarf4.elf");
    let scope = game.scope();
    assert!(
        scope
            .compile(&format!(
                "{}1{}",
                "(".repeat(DEEPEST_NESTING - 1),
                ")".repeat(DEEPEST_NESTING - 1)
            ))
            .is_ok()
    );
    for text in [
        "(".repeat(2000),
        "-".repeat(2000),
        "1+".repeat(1000) + "1",
        "1?1:".repeat(900),
        " ".repeat(LONGEST_EXPRESSION + 1),
    ] {
        assert!(scope.compile(&text).unwrap_err().message.contains("at most"));
    }
    game.expect(
        &scope,
        &format!("{}1{} => too much to read", "count(grid, ".repeat(20), ")".repeat(20)),
    );
}

#[test]
fn random_expressions_never_panic() {
    let game = TestGame::load("dwarf5.elf");
    let mut random = fastrand::Rng::with_seed(2);
    let scope = game.scope();
    let words: Vec<_> = "actors player targets grid scene .x .lean ->next .name [1] [-1] ( ) (Actor*) (fix16) (u64) (float) (Actor) \
        * & - + / % << >> == ? : , count( text( it sizeof 0 1.5 0x8000000000000000 \"é\" ' $ :: vram"
        .split(' ')
        .collect();
    let mut compiled = 0;
    for _ in 0..30_000 {
        let text = (0..random.usize(1..7))
            .map(|_| words[random.usize(..words.len())])
            .collect::<Vec<_>>()
            .join(" ");
        if let Ok(expression) = scope.compile(&text) {
            compiled += 1;
            if let Some(place) = expression.evaluate(&scope, &game).ok().and_then(|cell| cell.place)
            {
                scope
                    .bytes_to_store(&place, "1", &game)
                    .into_iter()
                    .for_each(|bytes| assert_eq!(bytes.len(), place.size as usize));
            }
        }
    }
    assert!(compiled > 1000, "{compiled}");
}

#[test]
fn a_console_is_seen_as_it_is_at_the_frames_end() {
    let mut game = TestGame::blank();
    game.write_words(0, &[0x00FF, 0xFE00, 0, 0x200]);
    // moveq #5,d3; move.w d3,$FFFF8000; move.w #$8704,$C00004; bra.s *
    game.write_words(0x200, &[0x7605, 0x31C3, 0x8000, 0x33FC, 0x8704, 0x00C0, 0x0004, 0x60FE]);
    let rom = crate::files::load_rom_from_bytes("game.bin", &game.rom).unwrap().rom;
    let mut console = Console::new(rom, Model::new(Region::Us));
    (0..3).for_each(|_| console.run_frame());
    let scope = Scope::default();
    let view = ConsoleView { frame: 2, ..ConsoleView::new(&console) };
    let values =
        ["d3", "*(u16*)0xFF8000", "vdp[7]", "pc", "sp", "sr >> 8", "frame", "lines_per_frame"]
            .map(|text| scope.compile(text).unwrap().scalar(&view).unwrap().integer());
    assert_eq!(values, [5, 5, 4, 0x20E, 0xFF_FE00, 0x27, 2, 262]);
}
