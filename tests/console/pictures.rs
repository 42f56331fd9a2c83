//! Changes within a frame and within a line, borders, and the debug register.

use megascope::internals::{Console, Model, Region};

use crate::program::*;

const BLACK: [u8; 4] = [0, 0, 0, 255];
const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];

/// A row as runs of one colour.
fn runs(console: &Console, y: usize) -> Vec<([u8; 4], usize)> {
    console.picture().row(y).chunk_by(|a, b| a == b).map(|run| (run[0], run.len())).collect()
}

fn colours(console: &Console, y: usize) -> Vec<[u8; 4]> {
    runs(console, y).into_iter().map(|(colour, _)| colour).collect()
}

fn with_red_backdrop() -> Program {
    let mut program = Program::with_display();
    program.colour(0, 0x00E).colour(1, 0x0E0).colour(3, 0xE00);
    program
}

#[test]
fn pictures_have_the_size_of_the_mode_and_borders_on_request() {
    for (region, mode_2, mode_4, plain, bordered) in [
        (Region::Us, 0x44, 0x81, (320, 224), (347, 243)),
        (Region::Us, 0x44, 0x00, (256, 224), (283, 243)),
        (Region::Eu, 0x4C, 0x81, (320, 240), (347, 294)),
        (Region::Us, 0x44, 0x87, (320, 448), (347, 486)),
    ] {
        let mut program = with_red_backdrop();
        let mut console =
            program.register(1, mode_2).register(12, mode_4).hang().run_on(Model::new(region), 2);
        assert_eq!((console.picture().width(), console.picture().height()), plain);
        console.show_borders(true);
        (0..3).for_each(|_| console.run_frame());
        assert_eq!((console.picture().width(), console.picture().height()), bordered);
        assert!(console.picture().rows().flatten().all(|&pixel| pixel == RED));
    }
}

#[test]
fn a_change_of_backdrop_shows_from_the_pixel_being_drawn() {
    let mut program = with_red_backdrop();
    // The two changes are 60 cycles apart, which are 52.5 pixels, and a refresh may add two.
    program.wait_for_line(100).nops(40).register(7, 1).nops(10).register(7, 3).hang();
    let console = program.run(1);
    assert_eq!(
        [99, 100, 101].map(|y| colours(&console, y)),
        [vec![RED], vec![RED, GREEN, BLUE], vec![BLUE]]
    );
    assert!((52..=55).contains(&runs(&console, 100)[1].1));
}

#[test]
fn a_write_to_cram_while_drawing_leaves_one_dot() {
    let console = with_red_backdrop().wait_for_line(100).nops(30).colour(40, 0xE00).hang().run(1);
    assert_eq!(colours(&console, 100), [RED, BLUE, RED]);
    assert_eq!(runs(&console, 100)[1].1, 1);
}

/// Every name is 0, so both planes show pattern 0 everywhere.
fn with_planes_of_colour(pixels: u16) -> Program {
    let mut program = with_red_backdrop();
    program.register(2, 0x30).register(4, 0x07).register(5, 0x78).register(13, 0x3F).command(1, 0);
    for _ in 0..16 {
        program.write_word(VDP_DATA, pixels);
    }
    program
}

#[test]
fn turning_the_display_off_shows_the_backdrop_within_the_line() {
    let console =
        with_planes_of_colour(0x1111).wait_for_line(100).nops(50).register(1, 0x14).hang().run(1);
    assert_eq!(
        [99, 100, 101].map(|y| colours(&console, y)),
        [vec![GREEN], vec![GREEN, RED], vec![RED]]
    );
}

#[test]
fn the_column_that_scrolls_in_takes_the_and_of_the_last_two_scroll_entries() {
    let left_edge = |entries: [u16; 2]| {
        let mut program = with_planes_of_colour(0);
        // Only the pattern's second row is opaque, and both planes are 8 pixels to the right.
        program.command(1, 4).write_word(VDP_DATA, 0x1111).write_word(VDP_DATA, 0x1111);
        program.command(1, 0xFC00).write_word(VDP_DATA, 8).write_word(VDP_DATA, 8);
        program.command(5, 76).write_word(VDP_DATA, entries[0]).write_word(VDP_DATA, entries[1]);
        runs(&program.register(11, 4).hang().run(2), 96)[0]
    };
    assert_eq!(left_edge([3, 5]), (GREEN, 8));
    assert_eq!(left_edge([1, 2]).0, RED);
}

#[test]
fn the_debug_register_hides_the_layers_or_forces_one() {
    let shown = |pixels, debug| {
        colours(
            &with_planes_of_colour(pixels)
                .register(7, 3)
                .write_word(0xC0_001C, debug)
                .hang()
                .run(2),
            100,
        )
    };
    assert_eq!(shown(0x1111, 0x000), [GREEN]);
    assert_eq!(shown(0x1111, 0x040), [BLUE]);
    // Forced, a transparent pixel shows its own colour 0, and wins over any other bits.
    assert_eq!(shown(0x0000, 0x140), [RED]);
    assert_eq!(shown(0x1111, 0x080), [RED]);
}

#[test]
fn without_full_colour_only_each_components_lowest_bit_shows() {
    let console = with_red_backdrop().colour(0, 0xCCC).register(0, 0).hang().run(2);
    assert_eq!(colours(&console, 100), [BLACK]);
}
