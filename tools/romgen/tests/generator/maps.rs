//! Tiled maps: their planes, their objects and their forms.

use crate::harness::{Rom, project, refusal, rows, write_png};
use std::fs;
use std::path::Path;

/// Tiles 1 to 4 are plain, and 5 is white in its upper half.
const LEVELS: [[u8; 3]; 5] = [[7, 0, 0], [0, 7, 0], [0, 0, 7], [7, 7, 0], [7, 7, 7]];
const SET: &str = r#"<tileset firstgid="1" name="set" tilewidth="8" tileheight="8"><image source="set.png" trans="ff00ff"/>"#;

fn with_map(map: &str) -> impl FnOnce(&Path) {
    move |folder| {
        let colour = |x: u32, y| {
            if x >= 32 && y >= 4 {
                [255, 0, 255]
            } else {
                LEVELS[x as usize / 8].map(|level| level * 36)
            }
        };
        write_png(&folder.join("set.png"), 40, 8, colour);
        write_png(&folder.join("blue.png"), 16, 8, |_, _| [0, 0, 255]);
        fs::write(folder.join("map.tmx"), map).unwrap();
    }
}

fn map(columns: u32, rows: u32, inside: &str) -> String {
    format!(
        r#"<map orientation="orthogonal" width="{columns}" height="{rows}" tilewidth="8" tileheight="8">{inside}</map>"#
    )
}

fn layer(attributes: &str, columns: u32, rows: u32, tile: impl Fn(u32, u32) -> u32) -> String {
    let tiles: Vec<_> =
        (0..columns * rows).map(|at| tile(at % columns, at / columns).to_string()).collect();
    format!(r#"<layer {attributes}><data encoding="csv">{}</data></layer>"#, tiles.join(","))
}

#[test]
fn layers_have_two_planes_with_parallax_priority_and_animation() {
    let far = |column: u32, row: u32| 1 + (column / 3 + row / 2) % 2;
    let near = |column: u32, row: u32| {
        if (column + row).is_multiple_of(7) {
            5
        } else if column % 9 == 2 {
            4
        } else {
            0
        }
    };
    let animation = r#"<tile id="3"><animation><frame tileid="3" duration="1500"/><frame tileid="0" duration="9000"/></animation></tile>"#;
    let layers = [
        format!(
            r#"<group parallaxx="0.5">{}</group>"#,
            layer(r#"name="far" parallaxx="0.5" parallaxy="0.5""#, 120, 60, far)
        ),
        layer(r#"name="near""#, 120, 60, near),
        layer(r#"name="near priority" visible="0""#, 120, 60, |_, row| u32::from(row % 2 == 0)),
    ];
    let source = "game \"G\" { format 2 }; sprite s \"blue.png\"; actor A { sprite s }
        scene s { map \"map.tmx\"; place A at 528, 244; place A at 528, 252; on start { camera at 565, 299 } }";
    let rom = Rom::with(
        "planes",
        source,
        with_map(&map(120, 60, &format!("{SET}{animation}</tileset>{}", layers.concat()))),
    );
    assert!(!rom.said.contains("warning"), "{}", rom.said);
    for (frame, animated) in [(60, 3), (140, 0)] {
        rom.assert_shows(frame, |x, y| {
            let (across, down) = (405 + x, 187 + y);
            let tile = Some(near(across / 8, down / 8))
                .filter(|&tile| tile == 4 || (tile == 5 && down % 8 < 4));
            let has_sprite = (520..536).contains(&across) && (240..256).contains(&down);
            LEVELS[match tile {
                Some(tile) if !has_sprite || down / 8 % 2 == 0 => {
                    if tile == 4 {
                        animated
                    } else {
                        4
                    }
                }
                _ if has_sprite => 2,
                _ => far((101 + x) / 8, (93 + y) / 8) as usize - 1,
            }]
        });
    }
}

#[test]
fn a_changed_tile_shows_at_once_and_after_scrolling_away_and_back() {
    let source = "game \"G\" { format 2 }; scene s { map \"map.tmx\"
        on start { wait 2; set tile at 16, 8 to 3; clear tile at 24, 8; wait 30; camera at 900, 0; wait 45; camera at 0, 0 } }";
    let layers =
        layer("", 120, 28, |_, _| 1) + &layer("", 120, 28, |_, row| 2 * u32::from(row == 1));
    let rom =
        Rom::with("changed", source, with_map(&map(120, 28, &format!("{SET}</tileset>{layers}"))));
    for frame in [35, 160] {
        rom.assert_shows(frame, |x, y| {
            LEVELS[if y / 8 != 1 || x / 8 == 3 {
                0
            } else if x / 8 == 2 {
                2
            } else {
                1
            }]
        });
    }
}

const OBJECTS: &str = r#"<tileset firstgid="9" name="things" tilewidth="8" tileheight="8" objectalignment="top">
      <image source="set.png"/>
      <tile id="0" class="Bat"><properties><property name="health" type="int" value="4"/><property name="pace" value="1.5"/></properties></tile>
    </tileset>
    <group offsetx="100"><objectgroup name="things">
      <object id="1" gid="9" x="20" y="10" width="8" height="8"/>
      <object id="2" gid="2147483657" x="40" y="10" width="8" height="8">
        <properties><property name="health" type="int" value="9"/><property name="note" value="spare"/><property name="words" value="Boo"/></properties></object>
      <object id="3" type="bat" x="60" y="30"><polygon points="0,0 20,-10 20,10"/></object>
      <object id="4" template="bat.tx" x="90" y="50"/>
      <object id="5" gid="2" x="-100" y="8" width="8" height="8"/>
      <object id="6" type="Bta" x="1" y="1"/><object id="7" name="lost" x="1" y="1"/>
    </objectgroup></group>
    <group name="Collisions" visible="0"><objectgroup><object id="8" x="15" y="97" width="34" height="15"/></objectgroup></group>
    <objectgroup name="later" visible="0"><object id="9" type="Bat"/></objectgroup>"#;

fn with_objects(name: &str, format: u32) -> Rom {
    let source = format!("game \"G\" {{ format {format} }}; var walls; actor Bat {{ var health = 1; var pace = 0.0; var words = \"\" }}
        scene s {{ map \"map.tmx\"; on start {{ walls = solid(16, 96) * 100 + solid(47, 111) * 10 + solid(48, 100) }} }}");
    Rom::with(name, source, |folder| {
        with_map(&map(40, 28, &format!("{SET}</tileset>{OBJECTS}")))(folder);
        let template = r#"<template><object type="Bat" width="10" height="10"><properties><property name="health" type="int" value="7"/></properties></object></template>"#;
        fs::write(folder.join("bat.tx"), template).unwrap();
    })
}

#[test]
fn objects_mean_what_they_mean_in_tiled_and_none_is_lost_in_silence() {
    let rom = with_objects("objects", 2);
    assert_eq!(
        rows(&rom.frames(40, 40)[0], "actors", &["x", "y", "health"]),
        "120 14 4, 140 14 9, 170 30 1, 195 55 7"
    );
    assert_eq!(rom.eval(40, "walls == 110 && actors[1].scale_x < 0 && actors[0].pace * 2 == 3 && actors[1].words[0] == 66"), "1");
    rom.assert_shows(40, |x, y| if x < 8 && y < 8 { LEVELS[1] } else { [0; 3] });
    rom.assert_said(&[
        "the class `Bta`, which is no actor; did you mean `Bat`?",
        "(7 `lost`)",
        "`Bat.note`",
        "the layer `later`, because it is hidden",
    ]);
}

#[test]
fn format_1_keeps_its_objects_and_says_what_it_leaves_out() {
    let rom = with_objects("objects-old", 1);
    assert_eq!(rows(&rom.frames(40, 40)[0], "actors", &["x", "y"]), "160 30, 195 55");
    rom.assert_said(&[
        "no class or property from their tiles",
        "5 of this map's objects are left out",
    ]);
}

#[test]
fn every_form_of_one_map_gives_one_rom() {
    let xml = |data: &str| {
        map(
            2,
            2,
            &format!(
                "{SET}<tile id=\"1\" type=\"solid\"/></tileset><layer name=\"a\">{data}</layer>"
            ),
        )
    };
    let json = |set: &str, layer: &str| {
        format!(
            r##"{{"orientation": "orthogonal", "width": 2, "height": 2, "tilewidth": 8, "tileheight": 8, "tilesets": [{{"firstgid": 1, "tilewidth": 8,
        "tileheight": 8, "image": ".\\SET.png", "transparentcolor": "#ff00ff", {set}}}], "layers": [{{"type": "tilelayer", {layer}}}]}}"##
        )
    };
    // The packed forms are from Python's zlib and gzip, and from the zstd program.
    let forms = [
        xml(r#"<data encoding="csv">1,2,0,5</data>"#),
        xml(r#"<data><tile gid="1"/><tile gid="2"/><tile/><tile gid="5"/></data>"#),
        xml("<data encoding=\"base64\">\n  AQAAAAIAAAAAAAAABQAAAA==\n</data>"),
        xml(r#"<data encoding="base64" compression="zlib">eJxjZGBgYGKAAFYgBgAATAAJ</data>"#),
        xml(r#"<data encoding="base64" compression="gzip">H4sIAAAAAAACA2NkYGBgYoAAViAGAGm0NpkQAAAA</data>"#),
        xml(r#"<data encoding="base64" compression="zstd">KLUv/QRYgQAAAQAAAAIAAAAAAAAABQAAAPIeBvY=</data>"#),
        xml(r#"<data encoding="csv"><chunk x="-1" y="0" width="3" height="2">1,2,0,0,5,0</chunk></data>"#).replace("<map ", "<map infinite=\"1\" "),
        json(r#""tiles": [{"id": 1, "type": "solid"}]"#, r#""data": [1, 2, 0, 5]"#),
        json(r#""tileproperties": {"1": {"solid": "true"}}"#, r#""encoding": "base64", "data": "AQAAAAIAAAAAAAAABQAAAA==""#),
    ];
    let built = forms.map(|form| {
        Rom::with("forms", "game \"G\" { format 2 }; scene s { map \"map.tmx\" }", with_map(&form))
            .read("assets.c")
    });
    assert_eq!(built.iter().position(|assets| *assets != built[0]), None);
}

#[test]
fn a_damaged_map_is_told_with_its_layer() {
    for (data, cause) in [
        ("1,1,1", "the layer \"a\": it has 3 tiles, and 2x2 make 4"),
        ("1,1,x,1", "`x` is no tile's number"),
        (
            "1,1,1,6",
            "the layer `a`, in column 1 of row 1, has tile 6, which is not in the tile set `set`",
        ),
    ] {
        let folder = project("damaged", "game \"G\" { format 2 }; scene s { map \"map.tmx\" }");
        with_map(&map(
            2,
            2,
            &format!(
                r#"{SET}</tileset><layer name="a"><data encoding="csv">{data}</data></layer>"#
            ),
        ))(&folder);
        let said = refusal(&folder);
        assert!(said.contains(cause) && said.contains("map.tmx"), "{said}");
    }
}
