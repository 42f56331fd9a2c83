use super::draft::draft;
use super::probe::ProbeTiming;
use super::{Profile, ProfileError};
use crate::console::address::Address;
use crate::console::region::Region;
use crate::console::vdp::Vdp;
use crate::symbols::Symbols;
use crate::symbols::machine::Register;
use crate::symbols::test_game::TestGame;
use crate::symbols::value::Fault;
use serde_json::json;
use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

const VERSION_1: &str = include_str!("../../../tests/fixtures/profiles/version-1.profile.toml");

fn parse(game: &TestGame, text: &str) -> Result<Profile, ProfileError> {
    Profile::parse("game.profile.toml", text, &game.rom, game.symbols.clone())
}

fn json(profile: &Profile, game: &TestGame, table: &str) -> serde_json::Value {
    serde_json::to_value(profile.table(table).unwrap().read(&profile.scope, game)).unwrap()
}

#[test]
fn a_profile_saved_on_windows_is_found_and_describes_its_game() {
    let game = TestGame::load("dwarf4.elf");
    let folder = tempfile::tempdir().unwrap();
    let saved = format!("\u{FEFF}{}", VERSION_1.replace('\n', " \r\n"));
    std::fs::write(
        folder.path().join("game.profile.toml"),
        saved.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    )
    .unwrap();
    let profile =
        Profile::for_rom(&folder.path().join("game.bin"), &game.rom, game.symbols.clone(), None)
            .unwrap();
    assert_eq!(
        (profile.engine.as_deref(), profile.scene(&game).as_deref()),
        (Some("héros"), Some("BAT"))
    );
    let actors = json(&profile, &game, "actors");
    assert_eq!(
        actors[0],
        json!({"index": 0, "address": actors[0]["address"], "fields": {"kind": "GUARD", "health": -3, "hits": 0}, "name": "Zed",
            "position": [92.5, -1.5], "box": [88.5, 3.5, 16.0, 8.0], "warnings": ["Zed is at -3"]})
    );
    assert_eq!((&actors[1]["index"], actors.get(2)), (&json!(2), None));
    game.expect(&profile.scope, "actors[2].health + chain[1].x => 19\n actors[1].alive => 0\n chain[2].x => there is no row 2\n $scene => BAT");
    assert_eq!(
        profile.gauges(&game).iter().map(|gauge| (gauge.value, gauge.limit)).collect::<Vec<_>>(),
        [(2.0, 3.0)]
    );
    let names = ["hurt", "fight", "main", "wound"]
        .map(|function| profile.phases.name_of(&function.into(), None));
    assert_eq!(names, [Some("damage".into()), Some("fight".into()), None, None]);
    assert_eq!(game.symbols.describe(profile.wait_functions[0]).unwrap(), "wait_for_frame");
    assert_eq!(profile.wait_ranges, [(Address::new(0x300), Address::new(0x308))]);
}

#[test]
fn probes_see_arguments_and_results_and_fill_tables() {
    let mut game = TestGame::load("dwarf4.elf");
    let profile = parse(&game, VERSION_1).unwrap();
    let [entering, returning, label, ..] = &profile.probes[..] else { panic!("too few probes") };
    assert_eq!(
        (entering.timing, returning.timing, returning.address),
        (ProbeTiming::Reaching, ProbeTiming::Returning, entering.address)
    );
    game.registers = vec![(Register::Address(7), 0xFF_F000), (Register::Data(0), 0x1234_FFFB)];
    assert_eq!(entering.fire(&profile.scope, &game), None);
    game.set("*(Actor**)0xFFF004", "player");
    game.write_words(0xFF_F008, &[0x5555, 0x55FE, 0, 7]);
    let entered = entering.fire(&profile.scope, &game).unwrap();
    assert_eq!(entered.phase.unwrap(), "hurt Zed");
    game.registers.push((Register::Address(7), 0xFF_F004));
    let returned = returning.fire(&profile.scope, &game).unwrap();
    assert_eq!(returned.warning.unwrap(), "{BAT} gave -5");
    assert_eq!(label.fire(&profile.scope, &game).unwrap().stop.unwrap(), "in a fight");

    game.recorded = vec![vec![entered.row.unwrap().1]];
    game.expect(&profile.scope, "actors[0].hits * 10 + actors[2].hits => 10");
    game.recorded[0].push(returned.row.unwrap().1);
    let hits = json(&profile, &game, "hits");
    assert_eq!(
        hits[0],
        json!({"index": 0, "address": null, "fields": {"victim": 0, "damage": -2, "by": "BAT", "result": ""}})
    );
    assert_eq!(hits[1]["fields"]["result"], -5);
}

#[test]
fn looped_and_wild_lists_are_shown_as_such() {
    let mut game = TestGame::load("dwarf4.elf");
    let profile = parse(&game, VERSION_1).unwrap();
    game.set("actors[2].next", "player");
    let chain = profile.table("chain").unwrap().read(&profile.scope, &game);
    assert_eq!(
        (chain.rows.len(), chain.fault.clone()),
        (2, chain.rows[0].location.map(Fault::Loop))
    );
    let circular =
        parse(&game, &VERSION_1.replace("next = \"next\"", "next = \"next\"\ncircular = true"))
            .unwrap();
    game.expect(&circular.scope, "count(chain) => 2");
    game.set("actors[2].next", "0xFF0101");
    assert_eq!(json(&profile, &game, "chain")[2]["problem"], "wild pointer to 0xFF0101");
}

#[test]
fn declared_types_describe_trees_ranges_and_pools() {
    let mut game = TestGame::blank();
    // Node 0 has the children 2 and 1, and 2 has the child 3.
    game.write_words(
        0xFF_8000,
        &[0x8010, 0, 0x0180, 0xA100, 0, 0, 0, 0, 0x8018, 0x8008, 0, 0, 0, 0, 0, 0],
    );
    game.write_words(0xFF_0000, &[0xFF, 0x8018, 0, 0, 0xFF, 0x8000]);
    let text = r#"version = 1
        [types]
        Speed = { base = "s16", fraction_bits = 8 }
        Team = { base = "u8", values = { RED = 1, BLUE = 2 } }
        Node.fields = { child = "s16", sibling = "s16", speed = "Speed", team = "Team @ 6 bits 4-5", odd = "u8 @ 6 bit 0" }
        [variables]
        nodes = "Node[4] @ 0xFF8000"
        [tables]
        order = { tree = "nodes", child = "child", next = "sibling", index = "&it - nodes" }
        range = { from = "nodes + 1", to = "nodes + 3" }
        broken = { from = "nodes + 1", to = "nodes" }
        pool = { array = 0xFF0000, count = 3, pointers = true, type = "Node" }
        huge = { array = "nodes", count = "1 << 40", stride = 0 }"#;
    let profile = parse(&game, text).unwrap();
    game.expect(
        &profile.scope,
        "nodes[0] => {child = -32752, sibling = 0, speed = 1.5, team = BLUE, odd = 1}
        list(order, index * 10 + depth) => 0, 21, 32, 11
        list(range, &it - nodes) => 1, 2
        list(pool, index * 10 + (&it - nodes)) => 3, 20
        count(broken) => the range from 0xFF8008 to 0xFF8000 is not a whole number of rows
        count(huge) => too much to read",
    );
    assert_eq!(json(&profile, &game, "order")[2]["depth"], 2);
}

#[test]
fn a_profile_can_give_a_typedef_other_fraction_bits() {
    let game = TestGame::load("dwarf4.elf");
    let profile =
        parse(&game, "version = 1\ntypes.fix16 = { base = 's16', fraction_bits = 7 }").unwrap();
    game.expect(&profile.scope, "player->x => 48.25");
}

#[test]
fn mistakes_come_with_their_line() {
    let game = TestGame::load("dwarf4.elf");
    let chain: String =
        (1..40).map(|number| format!("v{number} = 'v{0} + v{0}'\n", number - 1)).collect();
    for (text, line, message) in [
        (
            "[tables.a]\narray = 'actors'\nlive = '''alive\n&& hitpoints'''",
            5,
            "did you mean `hit_points`",
        ),
        ("[tables.a]\narray = 'actors'\nalive = 1", 4, "unknown key `alive`"),
        ("[tables.a]\nlist = 'player'", 2, "needs `next`"),
        ("[tables.a]\narray = 'actors'\noptional = true\nlive = '1 +'", 5, "expected a name"),
        ("\n[[probe]]\nenter = 'wound'\nwarn = 'x'", 4, "was inlined"),
        ("\n[[probe]]\nenter = 'hurt'", 3, "something to do"),
        ("[phases]\nhide = [\n'hurt',\n'hurd']", 5, "did you mean `hurt`"),
        ("[types.A]\nfields.a = 'A'", 3, "no size yet"),
        ("scene = “scene”", 2, "U+201C"),
        ("extends = 'nothing'", 2, "no built-in profile"),
        ("when = { bytes = '4E7' }", 2, "is not a word"),
        ("when = { symbols = 'absent' }", 2, "for another ROM"),
        (&format!("[variables]\nv0 = 'ticks'\n{chain}"), 11, "1000 operations"),
        (&format!("a = {}", "[".repeat(100_000)), 2, ""),
        (&"#".repeat(300_000), 1, "256 KiB"),
    ] {
        let error = parse(&game, &format!("version = 1\n{text}")).unwrap_err().to_string();
        assert!(
            error.starts_with(&format!("game.profile.toml:{line}: ")) && error.contains(message),
            "{error}"
        );
    }
    assert!(parse(&game, "version = 3\nnew_key = 1").unwrap_err().message.contains("not 3"));
    assert!(parse(&game, "").unwrap_err().message.contains("`version = 2`"));
}

#[test]
fn a_draft_loads_as_it_is() {
    let game = TestGame::load("dwarf5.elf");
    let profile = parse(&game, &draft(&game.rom, game.symbols.clone()).unwrap()).unwrap();
    let guessed = Profile::built_in(&game.rom, game.symbols.clone()).unwrap();
    assert!(
        profile.scene_guess.is_none()
            && profile.actors.tables.iter().all(|it| it.guess().is_none())
    );
    assert_eq!(profile.read_actors(&game), guessed.read_actors(&game));
    game.expect(&profile.scope, "count($actors) => 2\n $scene => BAT");
    assert_eq!(profile.read_actors(&game)[0].position, Some([96.5, -1.5]));
    let blank = TestGame::blank();
    assert!(parse(&blank, &draft(&blank.rom, Arc::default()).unwrap()).is_ok());
}

#[test]
fn any_rom_has_the_vdps_sprites_in_link_order() {
    let mut game = TestGame::blank();
    game.vdp[5] = 0x79;
    game.vdp[12] = 0x81;
    game.vram[0xF000..0xF008].copy_from_slice(&[0, 138, 0x0D, 2, 0xC8, 5, 0, 148]);
    let profile = Profile::built_in(&game.rom, Arc::default()).unwrap();
    let sprites = json(&profile, &game, "vdp_sprites");
    let fields = json!({"x": 148, "y": 138, "tile": 5, "palette": 2, "priority": 1, "flip_x": 1, "flip_y": 0, "link": 2, "width": 32, "height": 16});
    assert_eq!(
        (&sprites[0]["fields"], &sprites[0]["box"]),
        (&fields, &json!([20.0, 10.0, 32.0, 16.0]))
    );
    assert_eq!((profile.engine, &sprites[1]["index"], sprites.get(2)), (None, &json!(2), None));
}

/// The profile describes the list as data, so that users can extend it, and must agree with the VDP.
#[test]
fn the_profiles_sprite_list_has_the_sprites_that_the_vdp_comes_to() {
    let mut game = TestGame::blank();
    let profile = Profile::built_in(&game.rom, Arc::default()).unwrap();
    for seed in 0..200 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut vdp = Vdp::new(Region::Us);
        vdp.registers.values[5] = random.u8(..0x80);
        vdp.registers.values[12] = if random.bool() { 0x81 } else { 0 };
        let table = vdp.registers.sprite_table() as usize;
        let entries = table..table + 8 * vdp.sprite_capacity();
        vdp.vram[entries].fill_with(|| random.u8(..90));
        game.vdp[..24].copy_from_slice(&vdp.registers.values[..24]);
        game.vram.copy_from_slice(&vdp.vram[..]);
        let mut seen = HashSet::new();
        let walked = vdp.linked_sprites().take_while(|sprite| seen.insert(sprite.number));
        let expected: Vec<_> = walked.map(|it| json!([it.number, it.x])).collect();
        let rows = json(&profile, &game, "vdp_sprites");
        let listed =
            rows.as_array().unwrap().iter().map(|it| json!([it["index"], it["fields"]["x"]]));
        assert_eq!(listed.collect::<Vec<_>>(), expected, "seed {seed}");
    }
}

const SGDK_NAMES: &str = "200 T _start_entry\n300 T MEM_alloc.constprop.0\n340 T SPR_addSpriteEx.isra.0\n380 T SYS_die\n\
    ff0000 B vtimer\nff0004 B firstSprite\nff0008 B lastSprite\nff000c B dmaQueues\nff0010 b queueIndex\nff0101 B _bend\n";

#[test]
fn sgdks_layout_is_told_from_its_code() {
    for next in [42, 52] {
        let symbols = Symbols::parse(Path::new("symbol.txt"), SGDK_NAMES.as_bytes(), &[]).unwrap();
        let mut game = TestGame { symbols: Arc::new(symbols), ..TestGame::blank() };
        // movea.l lastSprite,a0; cmpa.w #0,a0; beq; move.l a2,next(a0)
        game.write_words(0x340, &[0x2079, 0xE0FF, 8, 0xB0FC, 0, 0x6704, 0x214A, next]);
        game.write_words(0xFF_0004, &[0xE0FF, 0x2000, 0, 0, 0xE0FF, 0x3000, 1]);
        game.write_words(0xFF_2000 + u32::from(next), &[0xE0FF, 0x2100]);
        game.write_words(0xFF_2100 + 26, &[200]);
        game.write_words(
            0xFF_3000,
            &[0x9340, 0x9401, 0x9680, 0x8F02, 0x977F, 0x9508, 0x4020, 0x0083],
        );
        // A pool of two with one in use, its bank and its stack, then two free blocks.
        game.write_words(
            0xFF_0102,
            &[19, 0xFF, 0x116, 0xFF, 0x11C, 0xFF, 0x120, 2, 2, 7, 0, 0, 11, 0, 0, 0, 0, 2, 6],
        );
        let profile = Profile::built_in(&game.rom, game.symbols.clone()).unwrap();
        game.expect(
            &profile.scope,
            "count(sprites) * 1000 + sprites[1].x => 2200\n list(pools, in_use) => 1",
        );
        let transfer = json!({"step": 2, "source": 0xFF_0010, "target": "TO_VRAM", "destination": 0xC020, "bytes": 0x280});
        assert_eq!(json(&profile, &game, "dma_queue")[0]["fields"], transfer);
        let gauges: Vec<_> = profile
            .gauges(&game)
            .iter()
            .map(|gauge| format!("{} {}/{}", gauge.name, gauge.value, gauge.limit))
            .collect();
        assert_eq!(gauges[1..], ["stack 0/2560", "heap 34/42", "heap fragmentation 25/100"]);
        // One optimised copy has lost its argument, and the other perhaps its result.
        let firings: Vec<_> =
            profile.probes.iter().map(|probe| probe.fire(&profile.scope, &game).unwrap()).collect();
        assert!(
            firings.len() == 2
                && firings[0].warning.as_ref().unwrap().starts_with("MEM_alloc(?)")
                && firings[1].stop.is_some()
        );
    }
}

#[test]
fn built_in_names_win_over_the_games() {
    let game = TestGame::load("dwarf4.elf");
    let mut symbols = Symbols::clone(&game.symbols);
    symbols.types.set_name("Sprite", symbols.types.named("Actor").unwrap());
    let mut binder = super::Binder::new(&game.rom, Arc::new(symbols));
    let first = binder.profile.scope.compile("player").unwrap();
    binder.profile.scope.define("firstSprite", first);
    binder.bind_users("profile", "version = 1\nextends = 'sgdk'").unwrap();
    let profile = binder.finish();
    assert_eq!(json(&profile, &game, "game.c::sprites")[0]["fields"]["left"], 77);
    game.expect(&profile.scope, "sprites[1].x + game.c::sprites[0].left => 87");
}

#[test]
fn damaged_symbol_files_never_panic() {
    let game = TestGame::load("dwarf5.elf");
    let mut loaded = 0;
    crate::symbols::tests::read_damaged_files(&game.rom, |symbols| {
        Profile::built_in(&[], Arc::new(symbols)).unwrap().read_tables(&game);
        loaded += 1;
    });
    assert!(loaded > 1000, "only {loaded} got past the first checks");
}
