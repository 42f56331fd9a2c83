use super::*;
use crate::console::Model;
use crate::console::region::Region;
use crate::debug::{DEFAULT_HISTORY_BYTES, Start};
use crate::engine::profile::Profile;
use crate::engine::{Game, GameFiles};
use crate::inspector::Inspector;
use crate::symbols::Symbols;
use crate::symbols::test_game::{TestGame, fixture};
use crate::symbols::value::Value;

const PROFILE: &str = r#"
version = 1
[types.Link]
fields = { mark = "u16", flag = "u8 @ 2 bit 0", rest = "u8 @ 2 bits 1-7", next = "Link* @ 4" }
[variables]
board = "u8[3][4] @ 0xFF8000"
heights = "s16[23] @ 0xFF8100"
names = "char[2][6] @ 0xFF8200"
link = "Link @ 0xFF8300"
twice = "game.ticks * 2"
"#;

fn star_catcher(frames: u64) -> Inspector {
    let rom = concat!(env!("CARGO_MANIFEST_DIR"), "/roms/star-catcher/rom.elf");
    let game = Game::open(&GameFiles { rom: Some(rom.into()), ..GameFiles::default() }).unwrap();
    let profile = Profile::parse("test", PROFILE, game.rom.bytes(), game.symbols.clone()).unwrap();
    let game = Game { profile: profile.into(), ..game };
    let start = Start::new(Model::new(Region::Us));
    let mut inspector = Inspector::new(game, start, Some(DEFAULT_HISTORY_BYTES)).unwrap();
    (0..frames).for_each(|_| inspector.finish_frame());
    inspector
}

fn named(scope: &Scope, name: &str) -> Global {
    let found = search(&list(scope), name, &scope.types);
    found.into_iter().find(|global| global.item.name == name).unwrap()
}

fn set(inspector: &mut Inspector, target: &str, value: &str) {
    let place = inspector.expressions().place_of(target).unwrap();
    inspector.edit().set(&place, value).unwrap();
}

fn names(globals: &[Global]) -> Vec<&str> {
    globals.iter().map(|global| &*global.item.name).collect()
}

fn grid_of(name: &str, reading: &Reading) -> std::rc::Rc<Grid> {
    let item = named(&reading.inspector.profile().scope, name).item;
    let lines = outline(&item, reading, &|_| true);
    let Line::ColumnNumbers(grid) = &lines[1].1 else { panic!("{lines:?}") };
    assert_eq!(lines.len(), 2 + grid.rows as usize);
    grid.clone()
}

#[test]
fn the_games_own_come_first_and_the_librarys_are_folded() {
    let globals = list(&TestGame::load("dwarf5.elf").scope());
    let (own, folded) = globals.split_at(globals.partition_point(|global| !global.is_folded));
    assert_eq!(
        names(own).join(" "),
        "actors game grid last nobody player scene sprites targets ticks"
    );
    assert!(["_bend", "library.c::ticks", "queue"].iter().all(|name| names(folded).contains(name)));
    assert!(folded.iter().all(|global| global.is_folded));
}

#[test]
fn an_untyped_variable_is_a_number_only_where_its_size_is_known() {
    let sized = TestGame::load("names.elf").scope();
    let shown = |scope, name| {
        let Global { item, is_folded, .. } = named(scope, name);
        (item.type_name(&scope.types), is_folded)
    };
    assert_eq!(shown(&sized, "player"), ("u32".into(), false));
    assert_eq!(shown(&sized, "grid"), ("24 bytes".into(), false));
    let symbols = Symbols::load(&fixture("symbol.txt"), &TestGame::load("names.elf").rom).unwrap();
    assert_eq!(shown(&Scope::new(symbols.into()), "player"), ("4 bytes".into(), false));
}

#[test]
fn a_search_finds_names_and_fields_by_every_word() {
    let inspector = star_catcher(0);
    let scope = &inspector.profile().scope;
    let found = |words| names(&search(&list(scope), words, &scope.types)).join(" ");
    assert_eq!(found("BOARD"), "board");
    assert_eq!(found("frames lag"), "game.lag_frames");
    assert_eq!(found("game.sc"), "game.score");
    assert_eq!(found("twice"), "", "what is computed is no variable");
}

#[test]
fn arrays_of_scalars_are_grids() {
    let mut inspector = star_catcher(40);
    for (target, value) in [("board[2][1]", "7"), ("heights[22]", "-5"), ("names[1]", "\"Zed\"")] {
        set(&mut inspector, target, value);
    }
    let reading = Reading { inspector: &inspector, earlier: None };
    let [board, heights, names] = ["board", "heights", "names"].map(|name| grid_of(name, &reading));
    let at = |grid: &Grid, row, column| {
        let item = grid.cell(row, column, reading.types());
        format!("{} = {}", item.expression(&inspector).unwrap(), reading.cell(&item).value)
    };
    assert_eq!((board.rows, board.columns, at(&board, 2, 1)), (3, 4, "board[2][1] = 7".into()));
    assert_eq!(reading.values_in(&board).position(|it| it == Value::Integer(7)), Some(9));
    assert_eq!((heights.rows, heights.row_number(2), heights.columns_in(2)), (3, 20, 0..3));
    assert_eq!(at(&heights, 2, 2), "heights[22] = -5");
    assert_eq!([0, 1].map(|row| reading.text_in_row(&names, row)), [None, Some("Zed".into())]);
}

#[test]
fn a_pointer_opens_once_it_leads_to_a_struct_and_a_circle_ends() {
    let mut inspector = star_catcher(40);
    let item = named(&inspector.profile().scope, "link").item;
    let lines =
        |inspector: &Inspector| outline(&item, &Reading { inspector, earlier: None }, &|_| true);
    assert_eq!(lines(&inspector).len(), 5);
    set(&mut inspector, "link.next", "&link");
    let lines = lines(&inspector);
    assert!(matches!(&lines[5], (2, Line::Item { item, .. }) if item.name == "link.next->mark"));
    assert!(lines.len() < 200);
}

#[test]
fn what_the_frame_changed_has_a_former_value() {
    let mut inspector = star_catcher(40);
    let copied = RamCopy::of_present(&inspector).unwrap();
    let ticks = inspector.expressions().evaluate("game.ticks").unwrap().value;
    inspector.finish_frame();
    set(&mut inspector, "link.flag", "1");
    for earlier in [copied, RamCopy::of_frame(&inspector, 39).unwrap()] {
        let reading = Reading { inspector: &inspector, earlier: Some(&earlier) };
        let former = |name| reading.former(&named(&inspector.profile().scope, name).item);
        assert_eq!(former("game.ticks"), Some(ticks.clone()));
        assert_eq!([former("link.flag"), former("link.rest")], [Some(Value::Integer(0)), None]);
        assert!(former("actors").is_some() && former("board").is_none());
    }
}
