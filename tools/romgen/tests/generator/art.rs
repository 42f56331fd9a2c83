//! Pictures as SGDK's users save them, and more of them than video memory holds.

use crate::harness::{Rom, project, refusal, scramble, write_indexed_png, write_png};
use std::fs;

const MAGENTA: [u8; 3] = [255, 0, 255];

/// One of 64 different colours, none of them black, as levels.
fn shade(index: u8) -> [u8; 3] {
    [index % 8, index / 8 % 8, 1 + index % 3]
}

/// The ramp 00, 20 ... E0, with magenta first.
fn palette() -> Vec<[u8; 3]> {
    (0..=255_u8)
        .map(|index| if index == 0 { MAGENTA } else { shade(index % 64).map(|level| level << 5) })
        .collect()
}

fn noise(x: u32, y: u32) -> u8 {
    1 + (scramble(x * 4099 + y) % 15) as u8
}

#[test]
fn entry_0_is_clear_and_all_eight_shades_are_kept_from_format_2_on() {
    let source = |format| {
        format!(
            "game \"G\" {{ format {format} }}; sprite s \"s.png\"; actor A {{ sprite s }}
        scene only {{ backdrop #0000ff; place A at 8, 8 }}"
        )
    };
    let draw = |folder: &std::path::Path| {
        let reds: Vec<_> =
            [MAGENTA].into_iter().chain((0..8).map(|level| [level << 5, 0, 0])).collect();
        write_indexed_png(&folder.join("s.png"), 16, 16, &reds, |x, _| x as u8 % 9);
    };
    let rom = Rom::with("entry-0", source(2), draw);
    rom.assert_shows(40, |x, y| {
        if x < 16 && y < 16 && x % 9 > 0 { [x as u8 % 9 - 1, 0, 0] } else { [0, 0, 7] }
    });
    assert!(!rom.said.contains("warning"), "{}", rom.said);

    let old = Rom::with("entry-0-old", source(1), draw);
    old.assert_said(&[
        "palette entry 0 of s.png is drawn",
        "rounding makes shades of s.png alike",
        "`format 2`",
    ]);
    assert_eq!(crate::harness::levels(&old.picture(40).1), [7, 0, 7]);
}

#[test]
fn a_bmp_and_frames_in_files_of_their_own_are_read() {
    let source = "game \"G\" { format 2 }; sprite s \"walk_*.png\", \"LAST.BMP\"; actor A { sprite s }
        scene only { place A at 4, 4; place A at 12, 4 { frame = 1 }; place A at 20, 4 { frame = 2 }; place A at 28, 4 { frame = 3 } }";
    let rom = Rom::with("frames", source, |folder| {
        for (index, number) in [(1, 1), (2, 2), (3, 10)] {
            write_indexed_png(
                &folder.join(format!("walk_{number}.png")),
                8,
                8,
                &palette(),
                |_, _| index,
            );
        }
        // Four bits a pixel, from the bottom row up, in which entry 0 is at the left.
        let header =
            [118 + 32, 0, 118, 40, 8, 8, 1 | 4 << 16, 0, 32, 0, 0, 16, 0].map(u32::to_le_bytes);
        let entries: Vec<_> =
            palette()[..16].iter().flat_map(|&[red, green, blue]| [blue, green, red, 0]).collect();
        fs::write(
            folder.join("last.bmp"),
            [b"BM", header.as_flattened(), &entries, &[0x04, 0x44, 0x44, 0x44], &[0x44; 28]]
                .concat(),
        )
        .unwrap();
    });
    rom.assert_shows(40, |x, y| {
        if x < 32 && y < 8 && (x, y) != (24, 7) { shade(1 + x as u8 / 8) } else { [0; 3] }
    });
}

#[test]
fn four_full_palettes_and_their_priority_bit_are_obeyed() {
    let index =
        |x: u32, y: u32| noise(x % 64, y % 64) + (scramble(x / 8 + y / 8 * 40) % 4) as u8 * 16;
    let source = "game \"G\" { format 2 }; sprite s \"s.png\"; actor A { sprite s }
        scene only { foreground \"all.png\"; place A at 160, 100; on start { wait 50; text \"HI\" at 0, 0 } }";
    let rom = Rom::with("palettes", source, |folder| {
        write_indexed_png(&folder.join("all.png"), 320, 224, &palette(), |x, y| {
            index(x, y) | if x >= 160 { 128 } else { 0 }
        });
        write_indexed_png(&folder.join("s.png"), 32, 32, &palette(), |_, _| 21);
    });
    rom.assert_said(&["60 of 60 colours"]);
    rom.assert_shows(40, |x, y| {
        shade(if (144..160).contains(&x) && (84..116).contains(&y) { 21 } else { index(x, y) })
    });
}

#[test]
fn an_rgb_picture_may_start_with_its_palettes() {
    let rom = Rom::with(
        "swatches",
        "game \"G\" { format 2 }; scene only { backdrop #000000; foreground \"rgb.png\" }",
        |folder| {
            write_png(&folder.join("rgb.png"), 128, 40, |x, y| {
                palette()[if y < 32 { y / 8 * 16 + x / 8 } else { x % 16 } as usize]
            });
        },
    );
    rom.assert_shows(
        40,
        |x, y| if x < 128 && y < 8 && x % 16 > 0 { shade(x as u8 % 16) } else { [0; 3] },
    );
}

#[test]
fn a_picture_that_does_not_fit_is_told_with_counts_and_places() {
    let folder = project(
        "misfit",
        "game \"G\" { format 2 }; scene a { foreground \"a.png\" }; scene b { foreground \"b.png\" }",
    );
    let colour = |index: u32| [index % 8, index / 8 % 8, index / 64].map(|level| level as u8 * 32);
    write_png(&folder.join("a.png"), 32, 8, |x, y| {
        colour(if x < 8 { 0 } else { x % 8 + y % 2 * 8 + x / 8 * 16 })
    });
    write_png(&folder.join("b.png"), 40, 8, |x, _| colour(x));
    let said = refusal(&folder);
    let parts = [
        "the 8x8 tile at 8, 0 has 16",
        "2 more have too many, at (16, 0), (24, 0)",
        "the scene `b` has 40",
        "1 tiles of this found no room, at (",
    ];
    assert!(parts.iter().all(|part| said.contains(part)), "{said}");

    let source =
        "game \"G\" { format 2; option nearest_colours }; scene a { foreground \"a.png\" }";
    fs::write(folder.join("main.game"), source).unwrap();
    let (_, pixels) = Rom::build(&folder, folder.join("out"), &[]).picture(40);
    for (x, y) in (8..32).flat_map(|x| [(x, 0), (x, 1)]) {
        let drawn = colour(x % 8 + y * 8 + x / 8 * 16).map(|channel| channel / 32);
        let shown = crate::harness::levels(&pixels[(y * 320 + x) as usize * 3..]);
        assert!(
            drawn.iter().zip(shown).map(|(a, b)| a.abs_diff(b)).sum::<u8>() <= 1,
            "at {x}, {y}"
        );
    }
}

#[test]
fn a_level_of_more_tiles_than_vram_holds_is_whole_wherever_the_camera_goes() {
    let source = "game \"G\" { format 2 }; scene only { foreground \"level.png\"; background \"far.png\"; parallax 0.5, 0.25
        on start { wait 2; camera at 763, 401; wait 200; camera at 301, 152; text \"GONE\" at 3, 3; wait 2; erase text } }";
    let has_hole = |x: u32, y: u32| (x / 8 + y / 8).is_multiple_of(5);
    let far = |x: u32, y: u32| noise(x % 600 % 56 + 9000, y % 304 % 40);
    let rom = Rom::with("streamed", source, |folder| {
        write_indexed_png(&folder.join("level.png"), 960, 520, &palette(), |x, y| {
            if has_hole(x, y) { 0 } else { noise(x, y) }
        });
        write_indexed_png(&folder.join("far.png"), 600, 304, &palette(), far);
    });
    rom.assert_said(&["streamed: the foreground"]);
    for frame in [60, 75, 220, 250, 420] {
        let at = |axis| rom.eval(frame - 1, axis).parse::<u32>().unwrap();
        let (left, top) = (at("camera_x"), at("camera_y"));
        assert!(frame < 420 || (left, top) == (141, 40));
        rom.assert_shows(frame, |x, y| {
            shade(if has_hole(left + x, top + y) {
                far(left / 2 + x, top / 4 + y)
            } else {
                noise(left + x, top + y)
            })
        });
    }
    rom.assert_clean(420);
}

#[test]
fn bands_of_a_wide_background_scroll_apart_and_move_up_with_it() {
    let source = "game \"G\" { format 2 }; scene only { foreground \"empty.png\"; background \"far.png\"; parallax 0.25, 0.5
        on start { scroll rows 10 to 19 parallax 0.75; scroll rows 25 to 26 parallax 2; wait 2; camera at 1160, 198 } }";
    let far = |x: u32, y: u32| noise(x % 720 / 8 % 23 * 8 + x % 8, y % 320 % 24);
    let rom = Rom::with("bands", source, |folder| {
        write_indexed_png(&folder.join("empty.png"), 1600, 400, &palette(), |_, _| 0);
        write_indexed_png(&folder.join("far.png"), 720, 320, &palette(), far);
    });
    rom.assert_shows(130, |x, y| {
        let left = match (y + 43) / 8 {
            10..20 => 750,
            25..27 => 2000,
            _ => 250,
        };
        shade(far(left + x, y + 43))
    });
    rom.assert_clean(130);
}

#[test]
fn a_sheet_of_more_tiles_than_vram_holds_is_streamed() {
    let source = "game \"G\" { format 2 }; sprite s \"s.png\" size 64, 64 { animation all 0 to 39 every 3 }
        actor A { sprite s }; scene only { place A at 32, 32; place A at 132, 32 { flip = true }; place A at 232, 32 named \"still\"
        on start { let still = child(\"still\"); still.frame = 7 } }";
    let pixel = |x: u32, y: u32| if y % 64 < 5 || x < y / 64 { 0 } else { noise(x, y) };
    let rom = Rom::with("frames-streamed", source, |folder| {
        write_indexed_png(&folder.join("s.png"), 64, 64 * 40, &palette(), pixel)
    });
    rom.assert_said(&["streamed: s"]);
    for frame in [41, 100] {
        // The pose moves on after it is drawn, and is shown a frame later.
        let shown: u32 = rom.eval(frame - 2, "actors[0].frame").parse().unwrap();
        rom.assert_shows(frame, |x, y| {
            let index = match x {
                _ if y >= 64 => 0,
                0..64 => pixel(x, shown * 64 + y),
                100..164 => pixel(163 - x, shown * 64 + y),
                200..264 => pixel(x - 200, 7 * 64 + y),
                _ => 0,
            };
            if index == 0 { [0; 3] } else { shade(index) }
        });
    }
    rom.assert_clean(140);
}

/// Its many shades of blue and green fill the palettes before its reds have their turn.
#[test]
fn nearest_colours_leave_out_no_hue() {
    let colour = |x: u32, y: u32| {
        let (tile, shade) = (x / 8, (x % 8 + y * 8) % 14);
        let levels =
            if tile < 8 { [tile / 4, shade % 7, tile % 4 * 2 + shade / 7] } else { [7, 0, 0] };
        levels.map(|level| level as u8 * 36)
    };
    let source =
        "game \"G\" { format 2; option nearest_colours }; scene a { foreground \"a.png\" }";
    let rom = Rom::with("hues", source, |folder| {
        crate::harness::write_png(&folder.join("a.png"), 72, 8, colour)
    });
    assert_eq!(crate::harness::levels(&rom.picture(40).1[66 * 3..]), [7, 0, 0]);
}
