use super::Bench;
use crate::symbols::test_game::fixture;
use egui::PointerButton::Secondary;
use egui_kittest::kittest::Queryable;

const PROFILE: &str = "version = 1\n[variables]\nboard = 'u8[10][20] @ 0xFF8000'\n";

fn with_variables() -> Bench {
    let mut bench = Bench::new(60, &[], Some(PROFILE));
    bench.open_panel("Variables");
    bench
}

fn choose(bench: &mut Bench, value: &str, item: &str) {
    let place = bench.ui.get_by_label(value).rect().center();
    bench.click_at(place, Secondary);
    bench.click(item);
}

#[test]
fn structs_and_arrays_open() {
    let mut bench = with_variables();
    assert!(!bench.shows("SAUCER"));
    bench.click("▸ actors");
    bench.click("▸ [0]");
    assert!(bench.shows(".speed_x") && bench.ui.query_by_label("SAUCER").is_some());
    bench.click("▾ actors");
    assert!(!bench.shows(".speed_x"));
}

#[test]
fn the_library_is_folded_until_it_is_opened_or_searched() {
    let mut bench = with_variables();
    std::fs::copy(fixture("dwarf5.elf"), bench.file("rom.elf")).unwrap();
    bench.hold("Ctrl+Shift+R", 0.1);
    assert!(bench.shows("nobody") && !bench.shows("queue"));
    bench.click("▸ Library and untyped (3)");
    assert!(bench.shows("queue"));
    bench.click("▾ Library and untyped (3)");
    bench.enter("ticks");
    assert!(bench.shows("library.c::ticks") && !bench.shows("nobody"));
}

#[test]
fn a_search_finds_a_field_whose_change_is_marked_and_explained() {
    let mut bench = with_variables();
    bench.enter("game.ti");
    assert!(bench.shows("game.ticks") && !bench.shows("board"));
    bench.press("Period");
    let ticks = bench.value("game.ticks");
    bench.ui.get_by_label(&ticks.to_string()).hover();
    bench.ui.run_steps(30);
    assert!(bench.shows(&format!("was {}", ticks - 1.0)));
    choose(&mut bench, &ticks.to_string(), "Why? Find the last write");
    assert!(bench.shows("The last write to game.ticks"));
}

#[test]
fn a_grids_cells_lie_in_rows_and_columns_and_can_be_edited_and_watched() {
    let mut bench = with_variables();
    let place = bench.ui.state().game.inspector().expressions().place_of("board[7][13]").unwrap();
    bench.ui.state_mut().game.inspector_for_edits().edit().set(&place, "77").unwrap();
    bench.click("▸ board");
    let [cell, row, column] = ["77", "[7]", "13"].map(|it| bench.ui.get_by_label(it).rect());
    assert!((cell.top() - row.top()).abs() < 1.0 && (cell.right() - column.right()).abs() < 1.0);
    choose(&mut bench, "77", "Edit");
    bench.ui.event(egui::Event::Text("199".into()));
    bench.ui.key_press(egui::Key::Enter);
    bench.wait(0.0);
    assert_eq!(bench.value("board[7][13]"), 199.0);
    choose(&mut bench, "199", "Watch");
    assert!(bench.shows("board[7][13]"));
}
