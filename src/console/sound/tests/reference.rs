//! The YM2612 against Nuked-OPN2 in its YM2612 mode. The checksums are of that emulator's output for
//! our scripts: `docs/sound.md` says how its samples are put together. No seed is left out, so the
//! scripts on which the two differ are counted too.

use super::Board;
use super::scripts::{Script, TICKS_PER_CYCLE};
use std::ops::Range;

/// The status is read once in this many internal cycles, ahead of a write in the same cycle.
const POLL_CYCLES: usize = 101;

/// A line for each seed from 0 to 999, with the seed and its two checksums.
const NOTES: &str = include_str!("reference/notes.txt");
const WITH_CHANGES: &str = include_str!("reference/with-changes.txt");

/// The CRC-32 of a script's samples, and that of its status bytes.
#[derive(Debug, PartialEq)]
struct Checksums {
    samples: u32,
    statuses: u32,
}

/// How many scripts give exactly what the reference does.
#[derive(Debug, Default, PartialEq)]
struct Matches {
    samples: u32,
    statuses: u32,
}

fn reference_checksums(results: &str, seed: usize) -> Checksums {
    let words: Vec<_> = results.lines().nth(seed).unwrap().split(' ').collect();
    assert_eq!(words[0], seed.to_string(), "the reference's results leave out a seed");
    let checksum = |word| u32::from_str_radix(word, 16).unwrap();
    Checksums { samples: checksum(words[1]), statuses: checksum(words[2]) }
}

fn checksums(script: &Script) -> Checksums {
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
    Checksums { samples: crc32fast::hash(&bytes), statuses: crc32fast::hash(&statuses) }
}

fn count_matches(script: fn(u64) -> Script, results: &str, seeds: Range<usize>) -> Matches {
    let mut matches = Matches::default();
    for seed in seeds {
        let ours = checksums(&script(seed as u64));
        let theirs = reference_checksums(results, seed);
        matches.samples += u32::from(ours.samples == theirs.samples);
        matches.statuses += u32::from(ours.statuses == theirs.statuses);
        if ours != theirs {
            println!("seed {seed} gives {ours:08X?}, and the reference {theirs:08X?}");
        }
    }
    matches
}

#[test]
fn every_script_of_notes_matches() {
    let matches = count_matches(Script::notes, NOTES, 0..100);
    assert_eq!(matches, Matches { samples: 100, statuses: 100 });
}

/// The chip can change its algorithm, speakers or CSM mode partway through a sample, and ours cannot.
#[test]
fn about_half_of_the_scripts_with_writes_during_notes_match() {
    let matches = count_matches(Script::with_changes, WITH_CHANGES, 0..100);
    assert_eq!(matches, Matches { samples: 44, statuses: 100 });
}

#[test]
fn csm_mode_can_start_in_the_cycle_before_the_timers_count() {
    for seed in [307, 521] {
        assert_eq!(checksums(&Script::notes(seed as u64)), reference_checksums(NOTES, seed));
    }
}

#[test]
#[ignore = "takes about a minute"]
fn a_thousand_scripts_of_each_kind_match_as_often_as_the_manual_says() {
    let notes = count_matches(Script::notes, NOTES, 0..1000);
    assert_eq!(notes, Matches { samples: 1000, statuses: 1000 });
    let with_changes = count_matches(Script::with_changes, WITH_CHANGES, 0..1000);
    assert_eq!(with_changes, Matches { samples: 517, statuses: 999 });
}
