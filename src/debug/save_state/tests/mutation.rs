//! A state with a right checksum and any values in it is refused by a key's name, or runs.

use super::random_programs::random_port_writes;
use super::*;
use crate::console::description::Reader;
use crate::debug::save_state::{envelope, version_1};
use crate::engine::{Game, GameFiles};
use crate::inspector::Inspector;
use fastrand::Rng;
use std::collections::BTreeMap;

/// Changes that were accepted pile up for this long, so that odd values meet.
const CHANGES_IN_A_ROUND: usize = 60;
const CHANGES_BETWEEN_RUNS: usize = 6;
const NAMES: [&str; 24] = [
    "us",
    "eu",
    "three_button",
    "running",
    "stopped",
    "halted",
    "prefix_ix",
    "enabled_interrupts",
    "fetch",
    "frame_interrupt",
    "next_line",
    "attack",
    "decay",
    "release",
    "speech",
    "reading",
    "writing",
    "command",
    "vram",
    "z80_ram",
    "fill",
    "inlined",
    "task",
    "interrupt",
];

fn other_number(old: i128, now: i128, random: &mut Rng) -> Value {
    let power = 1_i128 << random.u32(..=64);
    let distance = random.i128(-(1 << 25)..1 << 25) >> random.u32(..25);
    let number = match random.u8(..8) {
        0 => 0,
        1 => old + random.i128(-2..=2),
        2 => power - 1,
        3 => random.i128(0..=power),
        4 => old ^ 1 << random.u32(..20),
        5 => old + distance,
        6 => now + distance,
        _ => random.i128(0..=2 * old.abs()),
    };
    u64::try_from(number).map_or_else(|_| Value::from(number as i64), Value::from)
}

fn change(value: &mut Value, now: i128, random: &mut Rng) {
    match value {
        _ if random.u8(..20) == 0 => {
            let others =
                [Value::Nil, true.into(), "text".into(), 1.5.into(), Value::Array(Vec::new())];
            *value = random.choice(others).unwrap();
        }
        Value::Nil => *value = other_number(0, now, random),
        Value::Boolean(flag) => *flag = !*flag,
        Value::Integer(old) => {
            let old = old.as_u64().map_or_else(|| old.as_i64().unwrap().into(), i128::from);
            *value = other_number(old, now, random);
        }
        Value::String(_) => *value = random.choice(NAMES).unwrap().into(),
        Value::Binary(bytes) if random.u8(..4) == 0 => {
            bytes.resize(random.usize(..2 * bytes.len() + 2), 0)
        }
        Value::Binary(bytes) => random.fill(bytes),
        Value::Array(items) if random.bool() => items.extend_from_within(..),
        Value::Array(items) => random.shuffle(items),
        Value::Map(entries) => entries.truncate(random.usize(..=entries.len())),
        _ => {}
    }
}

/// Every key is as likely as another, however many operators or spans have it.
fn paths_by_key(contents: &Value) -> Vec<Vec<String>> {
    let mut paths = BTreeMap::<_, Vec<_>>::new();
    for (path, form) in paths_in(contents) {
        paths.entry(form).or_default().push(path);
    }
    paths.into_values().collect()
}

fn read(version: u32, contents: &Value, rom: &Rom) -> Result<SaveState, String> {
    if version == 2 {
        return SaveState::from_contents(contents, rom);
    }
    let migrated = version_1::migrate(&Reader::new(contents)).map_err(|fault| fault.to_string())?;
    SaveState::from_contents(&migrated, rom)
}

/// Through the inspector, which also makes phases of the debugger's part.
fn run(game: &Game, state: SaveState) {
    let start = Start { state: Some(state), ..usual_start(&game.rom) };
    let mut inspector = Inspector::new(game.clone(), start, None).unwrap();
    for _ in 0..2 {
        inspector.report();
        inspector.finish_frame();
    }
    inspector.report();
}

/// Returns how many changes were accepted.
fn change_and_run(game: &Game, file: &[u8], random: &mut Rng) -> usize {
    let (version, mut contents) = envelope::open(file).unwrap();
    let mut state = read(version, &contents, &game.rom).unwrap();
    let now = state.snapshot.console.hardware.clock.now().0.into();
    let mut paths = paths_by_key(&contents);
    let mut accepted = 0;
    for _ in 0..CHANGES_IN_A_ROUND {
        let paths_of_a_key = random.choice(&paths).unwrap();
        let path = random.choice(paths_of_a_key).unwrap().clone();
        let value = value_at(&mut contents, &path);
        let old = value.clone();
        change(value, now, random);
        // Shown only if the test fails.
        println!("{path} = {:.60}", value.to_string());
        match read(version, &contents, &game.rom) {
            Ok(changed) if changed.warnings.is_empty() => {
                state = changed;
                accepted += 1;
                if old.is_array() || old.is_map() {
                    paths = paths_by_key(&contents);
                }
                if accepted % CHANGES_BETWEEN_RUNS == 0 {
                    run(game, state.clone());
                }
            }
            outcome => {
                let cause = outcome.map_or_else(|error| error, |changed| changed.warnings.concat());
                assert!(
                    cause.contains("as `") || cause.starts_with('`') || path == "rom.crc",
                    "{cause}"
                );
                *value_at(&mut contents, &path) = old;
            }
        }
    }
    run(game, state);
    accepted
}

#[test]
fn changed_states_are_refused_by_key_or_run() {
    let files =
        GameFiles { rom: Some(project_file("roms/star-catcher/rom.elf")), ..GameFiles::default() };
    let demo = Game::open(&files).unwrap();
    let rounds: u64 =
        std::env::var("MEGASCOPE_ROUNDS").map_or(64, |rounds| rounds.parse().unwrap());
    let mut accepted = 0;
    for seed in 0..rounds {
        println!("seed {seed}");
        let mut random = Rng::with_seed(seed);
        let fixture = FIXTURES[random.usize(..FIXTURES.len())];
        let rom = match seed % 4 {
            0 => demo.rom.clone(),
            1 => random_port_writes(&mut random).rom(),
            _ => fixture_rom(fixture),
        };
        let file = if seed % 4 == 3 {
            fixture_file(&format!("{fixture}.v1.state"))
        } else {
            let mut play =
                begin(&rom, Start::new(Model { tolerant: true, ..usual_start(&rom).model }));
            play.run_frames(random.u64(..24));
            play.run_to_a_random_moment(&mut random);
            play.save_state().to_bytes()
        };
        accepted += change_and_run(&Game { rom, ..demo.clone() }, &file, &mut random);
    }
    let changes = rounds as usize * CHANGES_IN_A_ROUND;
    println!("{accepted} of {changes} changes were accepted");
    assert!((changes / 4..3 * changes / 4).contains(&accepted), "both outcomes must be common");
}
