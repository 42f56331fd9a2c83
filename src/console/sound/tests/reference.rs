//! The YM2612 against Nuked-OPN2 in its YM2612 mode. The checksums are of that emulator's output for
//! our scripts: `docs/sound.md` says how its samples are put together.

use super::Board;
use super::scripts::{Script, TICKS_PER_CYCLE};

/// The status is read once in this many internal cycles, ahead of a write in the same cycle.
const POLL_CYCLES: usize = 101;

/// A seed, and the CRC-32 of the samples and of the status bytes.
const NOTES: [(u64, u32, u32); 26] = [
    (0, 0xF278_760F, 0xE112_D9DF),
    (1, 0xD969_2024, 0xD5F8_4850),
    (2, 0x1FED_670D, 0xA897_781E),
    (3, 0xF754_F0E6, 0xC3A8_9A64),
    (4, 0x7981_0FED, 0xA631_1822),
    (5, 0xA7EF_6CA2, 0x4769_2AF1),
    (6, 0xC400_36C2, 0x2A18_803C),
    (7, 0xD45B_65DE, 0xF393_0FA6),
    (8, 0xF594_4EE2, 0xF80A_8224),
    (9, 0x371B_548C, 0x7DF2_53F3),
    (10, 0xA695_F10B, 0xAF4A_631B),
    (11, 0xDFA4_E75D, 0x8AB1_DD0E),
    (12, 0xE592_889B, 0xA83A_F3DD),
    (13, 0x8E21_8F39, 0x2EC5_18D2),
    (14, 0xF180_E1EF, 0x67E8_216C),
    (15, 0xB642_B270, 0xADA0_A7CE),
    (16, 0x0175_9158, 0x0544_6074),
    (17, 0x7FBC_0C6B, 0xE13A_D83C),
    (18, 0x906C_6172, 0x0593_7ED5),
    (19, 0x8C72_CA01, 0x15D5_B4AB),
    (20, 0xC007_763D, 0xE2A4_BD84),
    (21, 0x16B7_1582, 0xE5BA_A7D7),
    (22, 0xBD97_452D, 0xC35F_3CC4),
    (23, 0x8074_7054, 0xA896_8E27),
    // These two start CSM mode in the cycle before the timers count.
    (307, 0x33D9_101A, 0xA88B_7997),
    (521, 0x365C_55F3, 0x7E72_BB14),
];

/// Only seeds whose writes miss the known differences in `docs/sound.md`.
const WITH_CHANGES: [(u64, u32, u32); 10] = [
    (0, 0x05F7_F551, 0xB17B_1CDD),
    (3, 0xE229_446F, 0x3339_864B),
    (5, 0x2DFA_27D0, 0xE908_F5FE),
    (9, 0x67EB_B56C, 0xF8F7_EAA5),
    (12, 0x8458_F1A8, 0xF819_6039),
    (19, 0xC711_1C11, 0xE4EA_7176),
    (21, 0x342E_1837, 0x5B93_0925),
    (22, 0xC164_AB33, 0x62CA_B7FE),
    (23, 0x9853_5B0E, 0x2DAF_FCFC),
    (26, 0x1A29_9B7A, 0xEA90_DAEC),
];

fn checksums(script: &Script) -> (u32, u32) {
    let mut board = Board::new();
    board.mixer.take_fm_recording();
    let mut polls = (0..script.cycles).step_by(POLL_CYCLES).peekable();
    let mut statuses = Vec::new();
    for write in &script.writes {
        while let Some(cycle) = polls.next_if(|&cycle| cycle <= write.cycle) {
            statuses.push(board.status(cycle * TICKS_PER_CYCLE, 0));
        }
        board.write_port(write.cycle * TICKS_PER_CYCLE, write.port, write.value);
    }
    statuses.extend(polls.map(|cycle| board.status(cycle * TICKS_PER_CYCLE, 0)));
    board.run_to(script.cycles * TICKS_PER_CYCLE);
    let samples = &board.mixer.take_fm_recording()[..script.cycles as usize / 24 - 2];
    let bytes: Vec<u8> = samples.iter().flatten().flat_map(|level| level.to_le_bytes()).collect();
    (crc32fast::hash(&bytes), crc32fast::hash(&statuses))
}

#[test]
fn notes_match_the_reference() {
    for (seed, samples, statuses) in NOTES {
        assert_eq!(checksums(&Script::notes(seed)), (samples, statuses), "seed {seed}");
    }
}

#[test]
fn writes_during_notes_match_the_reference() {
    for (seed, samples, statuses) in WITH_CHANGES {
        assert_eq!(checksums(&Script::with_changes(seed)), (samples, statuses), "seed {seed}");
    }
}
