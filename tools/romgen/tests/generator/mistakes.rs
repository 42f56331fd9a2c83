//! A mistake gets its file, its line and a caret, and never a C compiler's error.

use crate::harness::{project, text, try_build, write_png};
use std::fs;

/// The second line of a project, the place in it that the caret marks, and part of the message.
const MISTAKES: &[(&str, &str, &str)] = &[
    ("scene s { on start { scor = 1 } }", "scor", "did you mean `score`?"),
    ("scene s { on start { destory A } }", "destory", "did you mean `destroy`?"),
    ("scene s { on start { go to t } }", "t }", "no scene `t`"),
    ("scene s { on start { if score = 1 { } } }", "= 1", "use `==`"),
    ("scene s { on start { A.health = 1 } }", "health", "`A` has no `health`"),
    ("scene s { on start { score = A } }", "A }", "expected a number"),
    ("scene s { on start { score = 1 / 0 } }", "1 / 0", "divides by zero"),
    ("scene s { on start { score = 70000 } }", "70000", "too large"),
    ("scene s { on start { text \"a {scor}\" at 0, 0 } }", "scor", "no value `scor`"),
    ("scene s { on start { text \"名\" at 0, 0 } }", "名", "the font has no"),
    ("scene s { on start { text “a” at 0, 0 } }", "“", "straight double quotes"),
    ("scene s { on start { x = 1 } }", "x =", "say whose"),
    ("scene s { on exit { wait 1 } }", "wait", "nothing waits"),
    ("scene s { on start { forever { } } }", "forever", "put a `wait` in it"),
    ("scene s { on start { c { score = missing; } } }", "scene", "in this inline code"),
    ("scene s { on start { asm { frobnicate } } }", "scene", "in this inline code"),
    ("scene s { on start { c { void f(void); f(); } } }", "scene", "undefined reference"),
    ("scene s { on start {", "{\n", "never closed"),
    ("scene s {}; scene s {}", "s {}\n", "declared twice"),
    ("scene s { background \"none.png\" }", "\"none", "cannot read"),
    ("scene s { background \"meadow.tmx\" }", "\"meadow", "save it as a PNG"),
    ("scene s { map \"art/hero.png\" }", "\"art", "saved as .tmx"),
    ("scene s {}; sprite p \"art/hero.png\" size 15, 16", "sprite", "no whole number"),
    ("scene s {}; sprite p \"rainbow.png\"", "\"rainbow", "too many colours: this sprite has 64"),
    (
        "scene s { background \"rainbow.png\" }",
        "\"rainbow",
        "too many colours: the 8x8 tile at 0, 0",
    ),
    ("scene s { background \"stripes.png\" }", "\"stripes", "does not fit 4 palettes"),
    ("scene s { background \"noise.png\"; foreground \"more.png\" }", "\"noise", "too many tiles"),
    ("scene s { place A; place A; place A at 1, 1 }", "place A at", "too many actors"),
    ("scene s { place B }; actor B { place B at 1, 1 }", "place B at", "contain itself"),
    ("scene s {}; array big[30000]", "array", "60000, go to the array `big`"),
    ("scene s { var v = 1; var v = 2 }", "v = 2", "declared twice"),
    ("scene s {}; actor B { var v = 1; var v = 2 }", "v = 2", "declared twice"),
    ("scene s { array q[1]; array q[1] }", "q[1] }", "declared twice"),
    ("scene s { var v = 1 }; scene t { var v = 0.5 }", "v = 0.5", "another scene's `v`"),
    ("scene s { array q[1] }; scene t { array q[2] }", "q[2]", "another scene's `q`"),
    ("scene s {}; const K = 1 << 32", "1 <<", "too large"),
    ("scene s {}; const K = 1.5 | 1", "1.5", "takes whole numbers"),
    ("scene s {}; const K = min(1, 2)", "min", "may hold only numbers"),
    ("scene s { map \"askew.tmx\" }", "\"askew", "a multiple of 8"),
    ("scene s {}; sound z tone \"c5 h5\"", "h5", "expected a note"),
];

#[test]
fn each_mistake_gets_its_place_and_its_cause() {
    let folder = project("mistakes", "");
    let level = |bits: u32| (bits % 8 * 255 / 7) as u8;
    write_png(&folder.join("rainbow.png"), 8, 8, |x, y| [level(x), level(y), 0]);
    write_png(&folder.join("stripes.png"), 64, 8, |x, y| [level(x / 8), level(y), 0]);
    let noise = |x: u32, y: u32| {
        (x * 512 + y).wrapping_mul(2_654_435_761).rotate_left(15).wrapping_mul(2_246_822_519) >> 31
    };
    write_png(&folder.join("noise.png"), 512, 256, |x, y| [level(noise(x, y) * 7); 3]);
    write_png(&folder.join("more.png"), 512, 256, |x, y| [0, level(noise(x, y) * 7), 0]);
    let map = fs::read_to_string(folder.join("meadow.tmx")).unwrap();
    fs::write(folder.join("askew.tmx"), map.replace("<layer ", "<layer offsetx=\"3\" ")).unwrap();
    for (line, marked, cause) in MISTAKES {
        let line = format!("{line}\n");
        fs::write(
            folder.join("main.game"),
            format!("game \"G\" {{ max actors 2 }}; var score; actor A\n{line}"),
        )
        .unwrap();
        let output = try_build(&folder, &folder.join("out"), &[]);
        let said = text(&output.stderr);
        let column = line[..line.find(marked).unwrap()].chars().count() + 1;
        assert_eq!(output.status.code(), Some(2), "{line}{said}");
        assert!(
            said.contains(&format!("main.game:2:{column}\n"))
                && said.contains('^')
                && said.contains(cause),
            "{line}{said}"
        );
        assert!(!said.contains("game.c") && !folder.join("out").exists(), "{said}");
    }
}
