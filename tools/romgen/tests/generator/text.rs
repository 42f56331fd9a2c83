//! What text and dialogue put on the screen. The font here has a plain colour for each letter.

use crate::harness::{Rom, levels, write_png};

const LETTERS: &str = "ABCDé日0123▶";

fn colour_of(index: usize) -> [u8; 3] {
    [7, index as u8 % 8, 2 + index as u8 / 8]
}

fn build(name: &str, scene: &str) -> Rom {
    let source = format!(
        "game \"G\" {{ format 2; font \"font.png\" letters \"{LETTERS}\"; dialogue colour #0000ff }}
        var count = 10; var name = \"é日\"
        scene s {{ foreground \"green.png\"; {scene} }}"
    );
    Rom::with(name, source, |folder| {
        write_png(&folder.join("green.png"), 640, 224, |_, _| [0, 255, 0]);
        let pixel = |x: u32, y| {
            if y < 2 { [0; 3] } else { colour_of(x as usize / 8).map(|level| level << 5) }
        };
        write_png(&folder.join("font.png"), 8 * 11, 8, pixel);
    })
}

/// The screen's rows, with `.` for the foreground, `_` for the box and a space for the backdrop.
fn screen(rom: &Rom, frame: u32) -> Vec<String> {
    let (width, pixels) = rom.picture(frame);
    let letter = |column: usize, row: usize| match levels(
        &pixels[((row * 8 + 4) * width + column * 8 + 4) * 3..],
    ) {
        [0, 7, 0] => '.',
        [0, 0, 7] => '_',
        [0, 0, 0] => ' ',
        found => LETTERS
            .chars()
            .enumerate()
            .find(|(index, _)| colour_of(*index) == found)
            .map_or('?', |letter| letter.1),
    };
    (0..28)
        .map(|row| {
            (0..40)
                .map(|column| letter(column, row))
                .collect::<String>()
                .trim_end_matches(['.', '_', ' '])
                .into()
        })
        .collect()
}

#[test]
fn a_line_replaces_the_last_and_can_be_erased() {
    let rom = build("erased", "hud 2
        on update { when timer < 50 { text \"a{count}\" at 1, 0; text \"{name}{count}\" at 2, 3 } }
        on start { text \"BBBB\" at 0, 5; wait 20; count = 3; text \"C\" at 3, 3; erase text at 1, 5 size 2, 1; wait 40; erase text }");
    let shown = |frame| [0, 3, 5].map(|row| screen(&rom, frame)[row].clone());
    assert_eq!(shown(28), [" A10", "..é日10", "BBBB"]);
    assert_eq!(shown(50), [" A3", "..é日3", "B..B"]);
    assert_eq!(shown(90), ["", "", ""]);
    rom.assert_shows(90, |_, y| if y < 16 { [0; 3] } else { [0, 7, 0] });
}

#[test]
fn a_speech_is_wrapped_and_paged_below_a_hud_and_then_gone() {
    let (long, longer) = ("A".repeat(20), "B".repeat(38));
    let rom = build("speech", &format!("hud 2; on start {{ text \"D\" at 0, 0
        ask \"{long} {long} {longer}\", \"{{name}}\\nC\" {{ choice \"0\" {{ }}; choice \"1\" {{ }} }} }}"));
    let rom = rom.pressing("c@100 down@120 c@140");
    let page = screen(&rom, 99);
    assert_eq!(page[..3], ["D", "", ""]);
    assert_eq!(
        page[23..26],
        [format!("__{long}"), format!("__{long}"), format!("__{}", &longer[2..])]
    );
    assert!(page[26].starts_with("__BB") && !page[26].starts_with("__BBB"));
    assert_eq!(screen(&rom, 130)[23..27], ["__é日", "__C", "____0", "__▶_1"]);
    assert_eq!(screen(&rom, 150)[1..].concat(), "");
    rom.assert_clean(150);
}

#[test]
fn a_menu_leaves_the_picture_as_it_was() {
    let rom =
        build("bare-menu", "on start { menu at 3, 4 { choice \"AB\" { }; choice \"C\" { } } }")
            .pressing("down@40 a@60");
    assert_eq!(screen(&rom, 50)[4..7], [".....AB", "", "...▶.C"]);
    rom.assert_shows(70, |_, _| [0, 7, 0]);
}

#[test]
fn log_writes_to_the_debugger() {
    let rom = Rom::of(
        "log",
        "game \"G\"; var half = 0.5; actor Bat; scene s { place Bat; on start { log \"é {Bat} {half - 2}\"; log half * 5 } }",
    );
    let logged = rom.frames(0, 30).iter().map(ToString::to_string).collect::<String>();
    assert!(logged.contains(" Bat -1.500") && logged.contains("half * 5 = 2.500"));
}

#[test]
fn the_hud_stays_while_the_first_box_opens() {
    let source = "game \"G\" { format 2 }; scene s { hud 2; on start { text \"HUD\" at 0, 0; wait 30; say \"Hi\" } }";
    let rom = Rom::of("first-box", source);
    let opened = 30 + 20 - rom.eval(20, "game_timer").parse::<u32>().unwrap();
    let top_row = |frame| rom.picture(frame).1[..320 * 8 * 3].to_vec();
    let before = top_row(20);
    assert!(before.contains(&255));
    assert_eq!((opened - 1..opened + 5).find(|&frame| top_row(frame) != before), None);
}
