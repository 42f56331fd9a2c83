use super::Table;
use super::export::ByName;
use crate::engine::profile::Profile;
use crate::symbols::test_game::{TestGame, WITH_DWARF};
use serde_json::json;
use std::sync::Arc;

fn tables(game: &TestGame) -> Vec<Arc<Table>> {
    Profile::built_in(&game.rom, game.symbols.clone()).unwrap().read_tables(game)
}

#[test]
fn dwarf_gives_the_games_tables_and_then_its_librarys() {
    for name in WITH_DWARF {
        let tables = tables(&TestGame::load(name));
        let names: Vec<_> = tables
            .iter()
            .map(|table| {
                format!("{}{}", table.name, if table.is_folded { " (folded)" } else { "" })
            })
            .collect();
        assert_eq!(
            names.join(" "),
            "actors targets game game.enemies grid last nobody player sprites vdp_sprites queue (folded)"
        );
    }
    let optimised = tables(&TestGame::load("optimised.elf"));
    assert!(
        !optimised[0].is_folded
            && &*optimised[0].name == "actors"
            && optimised.last().unwrap().is_folded
    );
}

#[test]
fn json_has_values_as_their_types_mean_them() {
    let game = TestGame::load("dwarf5.elf");
    let address = |text| game.scope().compile(text).unwrap().scalar(&game).unwrap().integer();
    let json = serde_json::to_value(ByName(&tables(&game))).unwrap();
    let fields = json!({"x": 96.5, "y": -1.5, "hit_points": -3, "alive": 1, "lean": -2, "score": 700, "kind": "GUARD",
        "corner": {"left": -4, "top": 5}, "items": [1, 2], "name": "Zed", "timer": 0x1234, "phase": 0x12, "next": address("actors + 2")});
    assert_eq!(
        json["player"],
        json!([{"index": 0, "address": address("actors"), "fields": fields}])
    );
    assert_eq!(json["actors"][0], json["player"][0]);
    assert_eq!(
        json["grid"][5],
        json!({"index": 5, "subscripts": [1, 2], "address": address("grid") + 20, "fields": {"left": 12, "top": 0}})
    );
    assert_eq!(json["game.enemies"][1]["fields"], json!({"left": 3, "top": 4}));
    assert_eq!(json["nobody"], json!([]));
    assert_eq!(
        json["targets"][1],
        json!({"index": 2, "address": 0x50_0000, "fields": {}, "problem": "wild pointer to 0x500000"})
    );
}

#[test]
fn csv_flattens_values_and_keeps_text_as_text() {
    let csv = tables(&TestGame::load("dwarf5.elf"))[0].to_csv();
    let lines: Vec<_> = csv.split("\r\n").collect();
    assert!(lines[0].starts_with("index,address,x,y,hit_points,alive,lean,score,kind,corner.left,corner.top,items[0],items[1],name,"));
    assert!(lines[1].contains(",96.5,-1.5,-3,1,-2,700,GUARD,-4,5,1,2,Zed,"));
    assert!(lines[3].contains(r#","'=A,""b","#), "{}", lines[3]);
}
