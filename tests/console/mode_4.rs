//! The Master System's mode, by its documentation and by the same writes on Nuked-MD.

use megascope::internals::Space;

use crate::program::*;

const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];
const BLACK: [u8; 4] = [0, 0, 0, 255];

/// With a step of two between words.
fn in_mode_4() -> Program {
    let mut program = Program::with_display();
    program
        .register(12, 0)
        .register(15, 1)
        .register(1, 0)
        .register(2, 0xFF)
        .register(5, 0xFF)
        .register(6, 0xFB);
    program
}

fn store(program: &mut Program, command: u16, words: &[u16]) {
    program.write_word(VDP_CONTROL, command);
    words.iter().fold(program, |program, &word| program.write_word(VDP_DATA, word));
}

#[test]
fn addresses_and_colours_are_wired_in_another_order() {
    let mut program = in_mode_4();
    store(&mut program, 0x4000, &[0x0102, 0x0304]);
    store(&mut program, 0x4211, &[0x1112]);
    store(&mut program, 0xC03B, &[0x003F]);
    let console = program.hang().run(1);
    let word = |space, at| [at, at + 1].map(|at| console.peek(space, at).unwrap());
    assert_eq!([0, 4, 0x22].map(|at| word(Space::Vram, at)), [[1, 2], [3, 4], [0x12, 0x11]]);
    assert_eq!(word(Space::Cram, 0x36), [0x00, 0xEE]);
}

#[test]
fn the_plane_scrolls_and_sprites_go_behind_its_priority() {
    let mut program = in_mode_4();
    for (index, colour) in [(1, 0x03), (17, 0x0C), (18, 0x30)] {
        store(&mut program, 0xC000 + index, &[colour]);
    }
    // Pattern 1 has colour 1 in its left half, and pattern 2 has colour 2 all over.
    store(&mut program, 0x4020, &[0x00F0, 0].repeat(8));
    store(&mut program, 0x4040, &[0xFF00, 0].repeat(8));
    // In the second row: plain, then mirrored in the second palette, then with priority.
    store(&mut program, 0x7840, &[0x0001, 0x0A01, 0x1001]);
    store(&mut program, 0x7F00, &[0xD003]);
    store(&mut program, 0x7F80, &[0x0200 | 24]);
    store(&mut program, 0xC010, &[0]);
    let console = program.register(8, 8).register(9, 4).register(1, 0x40).hang().run(3);
    let picture = console.picture();
    assert_eq!([picture.width(), picture.height()], [256, 192]);
    let halves: Vec<_> = picture.row(4)[8..32].iter().step_by(4).copied().collect();
    assert_eq!(halves, [RED, BLACK, BLACK, GREEN, RED, BLUE]);
    assert!([3, 12].into_iter().flat_map(|y| picture.row(y)).all(|&pixel| pixel == BLACK));
}
