//! The checker's finer judgements, on programs of a few instructions.

use super::*;
use crate::debug::check::Rule;

fn breaks(rule: Rule, code: &[u16]) -> bool {
    let mut inspector = inspect(program(&[code, &[0x60FE]].concat(), &[RTE], &[]), start(&[]));
    inspector.start_checking();
    after(1, inspector).findings(&[]).iter().any(|finding| finding.rule == rule)
}

#[test]
fn unwritten_bits_count_only_where_they_can_change_a_branch() {
    // D0's low byte becomes 101xxxxx.
    let field = [0x1038, 0x8000, 0x0200, 0x1F, 0x0000, 0xA0];
    let cases: [(&str, bool, &[u16], u16); 9] = [
        ("higher than 0x5F", false, &[0x0C00, 0x5F], 0x6202),
        ("higher than 0xA5", true, &[0x0C00, 0xA5], 0x6202),
        ("at least 0xA0", false, &[0x0C00, 0xA0], 0x6402),
        ("higher than 0xA0", true, &[0x0C00, 0xA0], 0x6202),
        ("less than 1, signed", false, &[0x0C00, 1], 0x6D02),
        ("shifted, and not zero", false, &[0xE208], 0x6602),
        ("the top bit, added out", false, &[0xD000], 0x6502),
        ("the low bit, shifted out", true, &[0xE208], 0x6502),
        ("the same, past a change of the mask", true, &[0xE208, 0x007C, 0x700], 0x6502),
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
fn save_ram_ends_where_the_header_says() {
    let write_at = |low| [0x13C0, 0x0020, low];
    assert!(!breaks(Rule::SAVE_RAM_UNDECLARED, &write_at(0x00FF)));
    assert!(breaks(Rule::SAVE_RAM_UNDECLARED, &write_at(0x0101)));
}
