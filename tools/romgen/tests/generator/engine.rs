//! Pictures: that what a project gives is what the console shows.

use crate::harness::{Rom, project, write_png};

const COLOURS: [[u8; 3]; 4] = [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 255]];

fn nearest(pixel: &[u8]) -> [u8; 3] {
    [0, 1, 2].map(|channel| if pixel[channel] > 127 { 255 } else { 0 })
}

#[test]
fn a_scrolled_map_shows_its_own_pixels_from_tiles_and_their_flips() {
    // Two shapes without symmetry, each in four ways of facing, in an order that does not repeat.
    let map = |x: u32, y: u32| {
        let choice = (x / 8 * 7 + y / 8 * 13 + x / 8 * (y / 8) / 3 + x / 72) % 8;
        let u = if choice & 1 == 1 { 7 - x % 8 } else { x % 8 };
        let v = if choice & 2 == 2 { 7 - y % 8 } else { y % 8 };
        COLOURS[((u * u + v * 3 + u * v / 2 + choice / 4) % 4) as usize]
    };
    let source = "game \"Map\"\nscene only { foreground \"map.png\"
        on start { wait 2; camera at 1063, 601; wait 80; camera at 531, 197 } }";
    let folder = project("map", source);
    write_png(&folder.join("map.png"), 1280, 720, map);
    let rom = Rom::build(&folder, folder.join("out"), &[]);
    assert!(rom.said.contains("VRAM  3 of"), "{}", rom.said);
    for (frame, left, top) in [(85, 903, 489), (150, 371, 85)] {
        let (width, pixels) = rom.picture(frame);
        for (at, pixel) in pixels.chunks(3).enumerate() {
            let x = (at % width) as u32;
            let y = (at / width) as u32;
            assert_eq!(nearest(pixel), map(left + x, top + y), "at {x}, {y} in frame {frame}");
        }
    }
}

#[test]
fn a_large_sprite_is_drawn_whole_in_each_way_of_facing() {
    let sprite = |x: u32, y: u32| COLOURS[((x / 3 + y * y / 7) % 4) as usize];
    let source = "game \"Sprite\"\nsprite big \"big.png\"\nactor Big { sprite big }\nscene only {
        place Big at 40, 40; place Big at 140, 40 { flip = true }; place Big at 240, 40 { scale_y = -1 } }";
    let folder = project("sprite", source);
    write_png(&folder.join("big.png"), 44, 36, sprite);
    let (width, pixels) = Rom::build(&folder, folder.join("out"), &[]).picture(40);
    for (x, y) in (0..44).flat_map(|x| (0..36).map(move |y| (x, y))) {
        let shown =
            |left: u32| nearest(&pixels[((22 + y) as usize * width + (left + x) as usize) * 3..]);
        assert_eq!(
            [shown(18), shown(118), shown(218)],
            [sprite(x, y), sprite(43 - x, y), sprite(x, 35 - y)]
        );
    }
}

#[test]
fn offsets_in_a_map_move_its_picture_its_walls_and_its_objects() {
    let map = r#"<map version="1.10" orientation="orthogonal" width="4" height="2" tilewidth="8" tileheight="8">
        <tileset firstgid="1" name="set" tilewidth="8" tileheight="8" tilecount="1" columns="1">
          <tileoffset x="8" y="0"/><image source="red.png" width="8" height="8"/></tileset>
        <group name="both" offsetx="8">
          <layer name="picture" width="4" height="2" offsetx="-19" offsety="2"><data encoding="csv">1,0,0,0,0,0,0,0</data></layer>
          <layer name="collision" width="4" height="2" offsety="8"><data encoding="csv">1,0,0,1,1,0,0,0</data></layer>
          <objectgroup name="things" offsety="5"><object id="1" type="A" x="20" y="10" width="8" height="4" rotation="90"/></objectgroup>
        </group></map>"#;
    let source = "game \"G\"; var walls; actor A
        scene s { map \"map.tmx\"; on start { walls = solid(16, 8) * 100 + solid(8, 8) * 10 + solid(0, 0) } }";
    let folder = project("offsets", source);
    std::fs::write(folder.join("map.tmx"), map).unwrap();
    write_png(&folder.join("red.png"), 8, 8, |_, _| COLOURS[0]);
    let rom = Rom::build(&folder, folder.join("out"), &[]);
    assert_eq!(rom.eval(40, "walls == 100 && actors[0].x == 26 && actors[0].y == 19"), "1");
    let (width, pixels) = rom.picture(40);
    for (x, y) in (0..32).flat_map(|x| (0..16).map(move |y| (x, y))) {
        let is_red = nearest(&pixels[(y * width + x) * 3..]) == COLOURS[0];
        assert_eq!(is_red, x < 5 && (2..10).contains(&y), "at {x}, {y}");
    }
}
