//! The checker's finer judgements, on programs of a few instructions.

use super::*;
use crate::debug::check::Rule;
use crate::inspector::checks::Finding;

/// Masks the interrupts and takes the first stack again.
const RESTART: &[u16] = &[0x46FC, 0x2700, 0x2E78, 0];

fn found(rule: Rule, frames: u64, code: &[u16], handler: &[u16], function: &[u16]) -> Vec<Finding> {
    let game = program(&[code, &[0x60FE]].concat(), handler, function);
    let mut inspector = inspect(game, start(&[]));
    inspector.checks.start(&inspector.play);
    let inspector = after(frames, inspector);
    inspector
        .checks
        .findings(&inspector.play, &[])
        .into_iter()
        .filter(|it| it.rule == rule)
        .collect()
}

fn breaks(rule: Rule, code: &[u16]) -> bool {
    !found(rule, 1, code, &[RTE], &[RTS]).is_empty()
}

fn places(finding: &Finding) -> Vec<String> {
    finding.stack.iter().map(ToString::to_string).collect()
}

#[test]
fn unwritten_bits_count_only_where_they_can_change_a_branch() {
    // D0's low byte becomes 101xxxxx.
    let field = [0x1038, 0x8000, 0x0200, 0x1F, 0x0000, 0xA0];
    let cases: [(&str, bool, &[u16], u16); 15] = [
        ("higher than 0x5F", false, &[0x0C00, 0x5F], 0x6202),
        ("higher than 0xA5", true, &[0x0C00, 0xA5], 0x6202),
        ("at least 0xA0", false, &[0x0C00, 0xA0], 0x6402),
        ("higher than 0xA0", true, &[0x0C00, 0xA0], 0x6202),
        ("less than 1, signed", false, &[0x0C00, 1], 0x6D02),
        ("shifted, and not zero", false, &[0xE208], 0x6602),
        ("the top bit, added out", false, &[0xD000], 0x6502),
        ("the low bit, shifted out", true, &[0xE208], 0x6502),
        ("the same, past a change of the mask", true, &[0xE208, 0x007C, 0x700], 0x6502),
        ("the same, past a read of the status", true, &[0xE208, 0x40C1], 0x6502),
        ("the same, saved and restored", false, &[0xE208, 0x40C1, 0x44C1], 0x6502),
        ("the same, rotated into another register", true, &[0xE208, 0x7200, 0xE311], 0x6602),
        ("the number of a bit to set", true, &[0x7200, 0x01C1, 0x0801, 0], 0x6602),
        ("stored by MOVEP", true, &[0x018F, 0xFFF0, 0x082F, 0, 0xFFF2], 0x6602),
        ("only a bound for CHK", false, &[0x7200, 0x4380, 0x7200], 0x6602),
    ];
    for (name, is_fault, test, branch) in cases {
        let code = [&field, test, &[branch, 0x4E71]].concat();
        assert_eq!(breaks(Rule::UNINITIALISED_READ, &code), is_fault, "{name}");
    }
}

#[test]
fn a_supervisors_instruction_is_illegal_in_user_mode() {
    let sets_status_twice = |first| [0x46FC, first, 0x46FC, 0x2700];
    assert!(breaks(Rule::ILLEGAL_INSTRUCTION, &sets_status_twice(0x0700)));
    assert!(!breaks(Rule::ILLEGAL_INSTRUCTION, &sets_status_twice(0x2700)));
}

#[test]
fn a_read_of_the_vectors_is_through_a_null_pointer_unless_it_has_a_known_use() {
    const CLEAR_A0: u16 = 0x91C8;
    let cases: [(&str, bool, &[u16]); 11] = [
        ("the first field", true, &[CLEAR_A0, 0x3010]),
        ("a field beyond the header", true, &[CLEAR_A0, 0x0C68, 1, 0x0300]),
        ("the same place through a good pointer", false, &[0x307C, 0x02F0, 0x0C68, 1, 0x0010]),
        ("a word at a constant address", true, &[0x3038, 6]),
        ("the reset vector", false, &[0x2078, 4]),
        ("the same, with GCC's trap after it", true, &[0x2078, 4, 0x4E47]),
        ("what CLR reads and throws away", false, &[CLEAR_A0, 0x4268, 6]),
        ("every register at start-up", false, &[0x46FC, 0x2700, CLEAR_A0, 0x4CD0, 0x7EFF]),
        ("a sum of the ROM", false, &[CLEAR_A0, 0x323C, 0x07FF, 0xD058, 0x51C9, 0xFFFC]),
        ("a walk off the top of RAM", false, &[0x307C, 0xFFF8, 0x720F, 0x1018, 0x51C9, 0xFFFC]),
        ("a sum of 200 words", true, &[CLEAR_A0, 0x323C, 199, 0xD058, 0x51C9, 0xFFFC]),
    ];
    for (name, is_fault, code) in cases {
        assert_eq!(breaks(Rule::NULL_READ, code), is_fault, "{name}");
    }
}

#[test]
fn save_ram_ends_where_the_header_says() {
    let write_at = |low| [0x13C0, 0x0020, low];
    assert!(!breaks(Rule::SAVE_RAM_UNDECLARED, &write_at(0x00FF)));
    assert!(breaks(Rule::SAVE_RAM_UNDECLARED, &write_at(0x0101)));
}

#[test]
fn a_read_that_the_processor_discards_finds_no_overflow() {
    // The word at 0xFFFDFC is written, and then a return address is pushed over it.
    let overwrite = [&[0x31C0, 0xFDFC][..], CALL].concat();
    let cases: [(&str, bool, &[u16]); 6] = [
        ("TST", true, &[0x4A78, 0xFDFC]),
        ("CLR", false, &[0x4278, 0xFDFC]),
        ("ST", false, &[0x50F8, 0xFDFC]),
        ("MOVE from SR", false, &[0x40F8, 0xFDFC]),
        ("MOVEM of that word", true, &[0x4CB8, 1, 0xFDFC]),
        ("MOVEM of the word before", false, &[0x4CB8, 1, 0xFDFA]),
    ];
    for (name, is_fault, access) in cases {
        assert_eq!(
            breaks(Rule::STACK_OVERFLOW, &[&overwrite, access].concat()),
            is_fault,
            "{name}"
        );
    }
}

#[test]
fn what_the_stack_overwrote_before_a_restart_is_no_longer_data() {
    let overwrite = [&[0x31C0, 0xFDFC][..], CALL].concat();
    let read = [0x4A78, 0xFDFC];
    assert!(!breaks(Rule::STACK_OVERFLOW, &[&overwrite, RESTART, &read].concat()));
    // A game that only abandons its calls has not restarted.
    assert!(breaks(Rule::STACK_OVERFLOW, &[&overwrite, &RESTART[2..], &read].concat()));
    // On its second start, it reads instead.
    let twice = [&[0x08F8, 0, 0x8000, 0x660C][..], &overwrite, &[0x4EF8, ENTRY as u16], &read];
    assert!(!breaks(Rule::STACK_OVERFLOW, &twice.concat()));
}

#[test]
fn a_long_dma_is_noted_only_while_a_picture_is_on_show() {
    let write = |command: u16, value: u16| [0x20BC, command, 0, 0x317C, value, 0xFFFC];
    // The pattern is of tile 0, which nearly every cell shows.
    let colour = write(0xC002, 0x0EEE);
    let black = write(0xC002, 0);
    let pattern = write(0x4000, 0x0111);
    let waits = |frames: u16| [&[0x7200 | (frames - 1)], WAIT, &[0x51C9, 0xFFF4]].concat();
    // 8 KiB of the zeros in work RAM go to VRAM.
    let dma = [0x20BC, 0x8F02, 0x9410, 0x20BC, 0x9680, 0x977F, 0x20BC, 0x4000, 0x0082];
    let long = waits(20);
    let short = waits(2);
    let cases: [(&str, bool, &[&[u16]]); 7] = [
        ("on show", true, &[&colour, &pattern, &long]),
        ("at start-up", false, &[&colour, &pattern, &short]),
        ("no colours", false, &[&pattern, &long]),
        ("nothing drawn", false, &[&colour, &long]),
        ("faded out", false, &[&colour, &pattern, &long, &black]),
        ("after a restart", false, &[&colour, &pattern, &long, RESTART]),
        ("just faded in", false, &[&pattern, &long, &colour, &short]),
    ];
    for (name, is_noted, before) in cases {
        let code = [&before.concat()[..], &dma].concat();
        let notes = found(Rule::DMA_IN_PICTURE, 26, &code, SIGNAL, &[]);
        assert_eq!(notes.len(), usize::from(is_noted), "{name}");
    }
}

#[test]
fn half_a_command_is_a_fault_only_if_a_word_is_taken_for_the_wrong_half() {
    let second_word = [0x30BC, 2];
    let register = [0x30BC, 0x8700];
    let status = [0x3010, 0x4E71];
    let cases = [
        ("the handler's word is swallowed", true, register, status),
        ("the second word comes too late", true, status, second_word),
        ("the handler ends the command", false, second_word, register),
        ("no second word was meant", false, status, register),
    ];
    for (name, is_fault, in_handler, afterwards) in cases {
        let code = [&[0x30BC, 0x4000, 0x4E72, 0x2000][..], &afterwards, &[0x46FC, 0x2700]].concat();
        let handler = [&in_handler[..], &[RTE]].concat();
        let findings = found(Rule::VDP_COMMAND_SPLIT, 3, &code, &handler, &[]);
        let blamed: Vec<_> = findings.iter().map(|it| it.pc.unwrap().get() as usize).collect();
        assert_eq!(blamed, Vec::from_iter(is_fault.then_some(HANDLER)), "{name}");
    }
}

#[test]
fn the_last_link_of_a_full_sprite_list_is_never_followed() {
    // The table is at 0, and holds 64 sprites. Each links to the next, and the last to sprite 1.
    let list_of = |count: u16| {
        let links = [0x7001, 0x3140, 0xFFFC, 0x5240, 0x0C40, count, 0x66F4, 0x317C, 1, 0xFFFC];
        let code = [&[0x30BC, 0x8F08, 0x20BC, 0x4002, 0][..], &links].concat();
        found(Rule::SPRITE_LIST_LOOP, 3, &code, &[RTE], &[]).len()
    };
    assert_eq!((list_of(63), list_of(64)), (1, 0));
}

#[test]
fn the_z80s_write_is_not_blamed_on_the_68000() {
    let store = |value: u16, high: u16, low: u16| [0x13FC, value, high, low];
    // LD (0x7F00), A and HALT.
    let program = [0x32, 0x00, 0x7F, 0x76].into_iter().zip(0..);
    let mut code = [store(1, 0xA1, 0x1100), store(1, 0xA1, 0x1200), work(20)].concat();
    code.extend(program.flat_map(|(byte, at)| store(byte, 0xA0, at)));
    code.extend(store(0, 0xA1, 0x1100));
    let [finding] = &found(Rule::VDP_DIRECTION, 2, &code, &[RTE], &[])[..] else { panic!() };
    assert!(finding.message.starts_with("from the Z80") && finding.pc.is_none(), "{finding}");
}

#[test]
fn the_call_stack_is_the_one_before_the_instruction() {
    let called = ["0x000400 at 0x000400", "reset at 0x00020E"];
    let illegal = found(Rule::ILLEGAL_INSTRUCTION, 1, CALL, &[RTE], &[0x4AFC]);
    assert_eq!(places(&illegal[0]), called);
    // The function returns to an address from unwritten RAM.
    let returns = found(Rule::UNINITIALISED_READ, 1, CALL, &[RTE], &[0x2EB8, 0x8000, RTS]);
    assert_eq!(places(&returns[0]), ["0x000400 at 0x000404", called[1]]);
}

#[test]
fn the_text_leaves_out_the_middle_of_a_deep_call_stack() {
    // It calls itself 30 times, and then divides by zero.
    let function = [0x5340, 0x6702, 0x61FA, 0x80C0];
    let findings = found(Rule::DIVISION_BY_ZERO, 1, &[&[0x701F], CALL].concat(), &[RTE], &function);
    let text = findings[0].to_string();
    assert_eq!((findings[0].stack.len(), text.lines().count()), (32, 19));
    assert!(text.contains("\n  ... 15 more calls\n") && text.ends_with("from reset at 0x000210"));
}
