//! The library as a program that depends on it meets it.

use assert_cmd::cargo::cargo_bin_cmd;
use megascope::{Button, Device, Emulator, ErrorKind, Memory, Options, Pad, Severity, Value};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use std::fs;

const STAR_CATCHER: &str = "roms/star-catcher/rom.bin";
const LANTERN: &str = "roms/lantern/rom.bin";

fn open(rom: &str) -> Emulator {
    Emulator::open(rom, &Options::default()).unwrap()
}

fn number(game: &Emulator, expression: &str) -> i64 {
    match game.evaluate(expression).unwrap() {
        Value::Integer(number) => number,
        other => panic!("`{expression}` is {other:?}"),
    }
}

fn work_ram(game: &Emulator) -> Vec<u8> {
    game.read(Memory::Bus, 0xFF_0000, 0x1_0000).unwrap()
}

fn program_says(arguments: &[&str]) -> serde_json::Value {
    let output = cargo_bin_cmd!("megascope").args(arguments).arg("--json").output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap()
}

fn line_of(file: &str, text: &str) -> Option<u32> {
    (1..)
        .zip(fs::read_to_string(file).unwrap().lines())
        .find(|it| it.1.contains(text))
        .map(|it| it.0)
}

/// This must never be changed.
#[test]
#[rustfmt::skip]
fn the_first_releases_example_works() -> Result<(), megascope::Error> {
    use megascope::{Button, Emulator, Pad, Value};

    let mut game = Emulator::load("roms/star-catcher/rom.elf")?;
    game.run(60);
    game.press(Pad::One, &[Button::Left]);
    game.run(30);
    assert_eq!(game.evaluate("actors[0].speed_x < 0")?, Value::Integer(1));
    assert_eq!(game.evaluate("actors[0].kind")?, Value::Text("SAUCER".into()));
    assert_eq!((game.frames(), game.picture().width), (90, 320));
    Ok::<(), megascope::Error>(())
}

#[test]
fn tracking_starts_only_with_a_question_that_needs_it() {
    let mut game = open(STAR_CATCHER);
    game.run(100);
    game.press(Pad::One, &[Button::B]);
    game.run(1);
    assert_eq!((game.actors().len(), game.table("actors").unwrap().rows.len()), (12, 12));
    assert!(game.holds("game.ticks > 0").unwrap() && !game.is_tracking());
    assert_eq!(game.why("no_such_name").unwrap_err().kind(), ErrorKind::Expression);
    assert!(!game.is_tracking());

    // The game's README says which frames lag.
    assert_eq!((number(&game, "$lag"), number(&game, "called(overrun)")), (1, 1));
    assert!(game.is_tracking());
    let lags: Vec<_> = (0..4).map(|_| (game.run(1), game.timing().lag).1).collect();
    assert_eq!(lags, [false, true, false, true]);
    assert_eq!(number(&game, "game.ticks - previous(game.ticks)"), 0);
}

#[test]
fn late_questions_get_the_command_lines_answers() {
    let mut game = open(LANTERN);
    game.run(100);
    game.press(Pad::One, &[Button::Start]);
    game.run(5);
    game.press(Pad::One, &[]);
    let bytes = game.save().to_bytes();
    game.restore(&game.state_from_bytes(&bytes).unwrap()).unwrap();
    game.run(95);

    let play = [LANTERN, "--frame", "199", "--press", "start@100"];
    let inspected = program_says(&[&["inspect"], &play[..]].concat());
    assert_eq!(game.scene().as_deref(), Some("downs"));
    assert_eq!(serde_json::to_value(game.actors()).unwrap(), inspected["actors"]);
    assert_eq!(serde_json::to_value(game.timing()).unwrap(), inspected["timing"]);
    assert_eq!(game.phases().iter().map(|phase| phase.cycles).sum::<u32>(), game.timing().cycles);
    for (name, rows) in inspected["tables"].as_object().unwrap() {
        assert_eq!(game.table(name).unwrap().rows.len(), rows.as_array().unwrap().len(), "{name}");
    }
    let write = game.why("most_hearts").unwrap().unwrap();
    let line = line_of("roms/lantern/main.game", "most_hearts = 3 }");
    assert_eq!((write.file.as_deref(), write.line), (Some("main.game"), line));
}

#[test]
fn why_reaches_back_past_a_state_unless_it_is_of_the_machine_alone() {
    let mut game = open(STAR_CATCHER);
    assert!(game.run_until("game.score > 0", 1000).unwrap());
    let frame = game.frames() - 1;
    game.run(3);
    for state in [game.save(), game.fork().save()] {
        let mut other = open(STAR_CATCHER);
        other.restore(&state).unwrap();
        let write = other.why_changed("game.score").unwrap().unwrap();
        assert_eq!((write.function.as_deref(), write.frame), (Some("touch"), frame));
    }
    game.restore(&game.save_machine()).unwrap();
    assert_eq!(game.why("game.score").unwrap(), None);
    game.set("game.score", "7").unwrap();
    assert_eq!(game.why("game.score").unwrap().unwrap().by, "debugger");
}

#[derive(Clone, Debug)]
enum Deed {
    Run(u64),
    Press(Button),
    Set(u8),
    Cheat(bool),
    Reset,
    Save,
    Restore,
    Fork,
    Plug(Device),
    Ask(u8),
}

fn deeds() -> impl Strategy<Value = Vec<Deed>> {
    let button = prop::sample::select(vec![Button::Left, Button::Up, Button::B]);
    let device = prop::sample::select(vec![Device::Pad3, Device::Mouse, Device::Menacer]);
    let deed = prop_oneof![
        6 => (1..8_u64).prop_map(Deed::Run),
        3 => button.prop_map(Deed::Press),
        2 => any::<u8>().prop_map(Deed::Set),
        1 => any::<bool>().prop_map(Deed::Cheat),
        1 => Just(Deed::Reset),
        2 => Just(Deed::Save),
        2 => Just(Deed::Restore),
        1 => Just(Deed::Fork),
        1 => device.prop_map(Deed::Plug),
        3 => (0..3_u8).prop_map(Deed::Ask),
    ];
    prop::collection::vec(deed, 10..25)
}

fn played(deeds: &[Deed], asks: bool) -> (Emulator, Vec<[i16; 2]>) {
    let mut game = open(STAR_CATCHER);
    game.set_sample_rate(Some(44_100));
    game.run(35);
    let (mut state, mut sound) = (game.save(), Vec::new());
    for deed in deeds {
        match *deed {
            Deed::Run(frames) => game.run(frames),
            Deed::Press(button) => game.press(Pad::One, &[button]),
            Deed::Set(score) => game.set("game.score", &score.to_string()).unwrap(),
            Deed::Cheat(is_on) => game.set_cheats(&["FF8000:1234"][..is_on.into()]).unwrap(),
            Deed::Reset => game.press_reset(),
            Deed::Save => state = game.save(),
            Deed::Restore => game.restore(&state).unwrap(),
            Deed::Fork => game = game.fork(),
            Deed::Plug(device) => game.plug([None, Some(device)]).unwrap(),
            Deed::Ask(_) if !asks => {}
            Deed::Ask(0) => drop(game.phases()),
            Deed::Ask(1) => drop(game.why("game.score").unwrap()),
            Deed::Ask(_) => drop(game.findings()),
        }
        sound.extend(game.take_sound());
    }
    game.run(2);
    (game, sound)
}

proptest! {
    #![proptest_config(Config { cases: 12, rng_seed: RngSeed::Fixed(19), failure_persistence: None, ..Config::default() })]

    #[test]
    fn asking_changes_nothing_and_a_recording_repeats_it_all(deeds in deeds()) {
        let (asked, asked_sound) = played(&deeds, true);
        let (quiet, quiet_sound) = played(&deeds, false);
        let mut again = open(STAR_CATCHER);
        again.play(&asked.recording()).unwrap();
        again.run(asked.recording().frames());
        prop_assert!(asked_sound == quiet_sound);
        for other in [&quiet, &again] {
            prop_assert!(work_ram(other) == work_ram(&asked) && other.picture() == asked.picture());
            prop_assert_eq!(other.frames(), asked.frames());
            prop_assert_eq!(other.evaluate("$cycles").unwrap(), asked.evaluate("$cycles").unwrap());
            let write_in = |game: &Emulator| game.why("game.score").unwrap().map(|it| (it.frame, it.by, it.new));
            prop_assert_eq!(write_in(other), write_in(&asked));
        }
    }
}

#[test]
fn forks_go_their_own_ways_on_other_threads() {
    let mut game = open(STAR_CATCHER);
    game.run(60);
    let steer = |button| {
        let mut fork = game.fork();
        std::thread::spawn(move || {
            fork.press(Pad::One, &[button]);
            fork.run(20);
            fork
        })
    };
    let [left, right] = [Button::Left, Button::Right].map(steer).map(|it| it.join().unwrap());
    let x = |game: &Emulator| game.actors()[0].x.unwrap();
    assert!(x(&left) < x(&game) && x(&game) < x(&right));
    assert_eq!((game.frames(), left.frames()), (60, 80));
}

#[test]
fn pictures_and_sound_are_those_of_the_command_line() {
    let folder = tempfile::tempdir().unwrap();
    let [png, wav] = ["end.png", "all.wav"].map(|name| folder.path().join(name));
    let mut program = cargo_bin_cmd!("megascope");
    program.args(["run", STAR_CATCHER, "--headless", "--frames", "400", "--screenshot"]).arg(&png);
    program.arg("--wav").arg(&wav).assert().success();

    let bytes = fs::read(STAR_CATCHER).unwrap();
    let mut game = Emulator::from_bytes(&bytes, &Options::default()).unwrap();
    game.set_sample_rate(Some(48_000));
    game.run(400);
    let samples: Vec<i16> = hound::WavReader::open(wav).unwrap().samples().flatten().collect();
    assert!(
        samples.iter().any(|&sample| sample != 0) && game.take_sound().as_flattened() == samples
    );
    let decoded = |png: Vec<u8>| {
        let mut reader = png::Decoder::new(std::io::Cursor::new(png)).read_info().unwrap();
        let mut rgb = vec![0; reader.output_buffer_size().unwrap()];
        reader.next_frame(&mut rgb).map(|_| rgb).unwrap()
    };
    assert!(decoded(game.picture().to_png()) == decoded(fs::read(png).unwrap()));
    let picture = game.picture();
    let pixels = game.pixels();
    let rows = (0..pixels.height()).flat_map(|y| pixels.row(y));
    assert!(rows.flat_map(|pixel| &pixel[..3]).eq(&picture.rgb));
}

#[test]
fn a_picture_that_was_not_drawn_is_still_right() {
    let [mut drawn, mut undrawn] = [STAR_CATCHER; 2].map(open);
    undrawn.set_drawing(false);
    [&mut drawn, &mut undrawn].into_iter().for_each(|game| game.run(50));
    assert!(undrawn.pixels().row(100) != drawn.pixels().row(100));
    assert!(undrawn.picture() == drawn.picture() && undrawn.fork().picture() == drawn.picture());
}

#[test]
fn a_press_takes_over_from_a_recording() {
    let mut game = open(STAR_CATCHER);
    game.press(Pad::One, &[Button::Down]);
    game.run(60);
    game.play(&game.recording()).unwrap();
    game.run(40);
    assert_eq!(number(&game, "game.pad"), 2);
    game.press(Pad::One, &[Button::Left]);
    game.run(2);
    assert_eq!(number(&game, "game.pad"), 4);
}

#[test]
fn a_state_that_overrules_the_options_is_warned_of() {
    let mut options = Options::default();
    options.tolerant = true;
    let mut game = Emulator::open(STAR_CATCHER, &options).unwrap();
    let mut usual = open(STAR_CATCHER);
    let (tolerant, strict) = (game.save(), usual.save());
    usual.restore(&tolerant).and(game.restore(&tolerant)).unwrap();
    assert!(usual.take_warnings().is_empty() && game.take_warnings().is_empty());
    game.restore(&strict).unwrap();
    assert!(game.take_warnings()[0].contains("its own console"));
}

#[test]
fn memory_is_read_and_written_through_its_mirrors() {
    let mut game = open(STAR_CATCHER);
    game.write(Memory::Bus, 0xFF_8000, &[1, 2, 3]).unwrap();
    for address in [0xFF_8000, 0xFFFF_8000, 0xE0_8000] {
        assert_eq!(game.read(Memory::Bus, address, 3).unwrap(), [1, 2, 3]);
    }
    game.write(Memory::Bus, 0xFF_0000, &[9]).unwrap();
    assert_eq!(game.read(Memory::Bus, 0xE0_FFFF, 2).unwrap(), [0, 9]);
    game.write(Memory::Vram, 0xFFFE, &[5, 6]).unwrap();
    assert_eq!(number(&game, "*(u16*)&$vram[0xFFFE]"), 0x506);
    assert_eq!(game.read(Memory::Bus, 0x100, 4).unwrap(), b"SEGA");
    let refusals = [
        game.read(Memory::Cram, 127, 2).unwrap_err(),
        game.read(Memory::Bus, 0xFF_FFFF, usize::MAX).unwrap_err(),
        game.write(Memory::Bus, 0x100, &[0]).unwrap_err(),
    ];
    assert!(refusals.iter().all(|error| error.kind() == ErrorKind::Argument));
}

#[test]
fn a_battery_save_is_part_of_the_recording() {
    let mut game = open(LANTERN);
    let blank = game.battery_save().unwrap();
    assert_eq!(game.load_battery_save(b"PK\x03\x04").unwrap_err().kind(), ErrorKind::Format);
    assert!(game.battery_save() == Some(blank));
    game.read_battery_save("roms/lantern/tests/first-lamp.srm").unwrap();
    game.run(100);
    game.press(Pad::One, &[Button::Start]);
    assert!(game.run_until("$scene == \"caves\"", 100).unwrap());

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("play.txt");
    game.recording().write(&path).unwrap();
    let mut other = open(LANTERN);
    let recording = other.read_recording(&path).unwrap();
    other.play(&recording).unwrap();
    other.run(recording.frames());
    assert!(work_ram(&other) == work_ram(&game));
}

#[test]
fn findings_cover_the_play_before_the_question() {
    let mut game = open(STAR_CATCHER);
    game.run(40);
    assert!(game.findings().iter().all(|finding| finding.severity == Severity::Note));
    let mut broken = game.fork();
    broken.set("$sp", "0").unwrap_err();
    // An odd return address, which the next `rts` meets.
    let top = number(&broken, "$sp & 0xFFFFFF") as u32;
    broken.write(Memory::Bus, top + 3, &[1]).unwrap();
    broken.run(3);
    let findings = broken.findings();
    assert_eq!((findings[0].rule, findings[0].frame), ("address-error", 40));
}

#[test]
fn errors_have_their_kinds_and_harm_nothing() {
    let kind_of = |result: Result<Emulator, megascope::Error>| result.err().unwrap().kind();
    assert_eq!(kind_of(Emulator::load("no-such.bin")), ErrorKind::NotFound);
    assert_eq!(kind_of(Emulator::load("README.md")), ErrorKind::Format);
    assert_eq!(kind_of(Emulator::from_bytes(&[], &Options::default())), ErrorKind::Format);

    let mut game = open(STAR_CATCHER);
    game.run(40);
    let before = game.save().to_bytes();
    let folder = tempfile::tempdir().unwrap();
    let rom = folder.path().join("rom.bin");
    fs::copy(STAR_CATCHER, &rom).unwrap();
    for (error, kind) in [
        (game.evaluate("scor").unwrap_err(), ErrorKind::Expression),
        (game.evaluate("1 / (game.ticks * 0)").unwrap_err(), ErrorKind::Unreadable),
        (game.run_until("actors[0]", 9).unwrap_err(), ErrorKind::Expression),
        (game.table("actor").unwrap_err(), ErrorKind::Argument),
        (game.set_cheats(&["FF0000:0001", "bad"]).unwrap_err(), ErrorKind::Argument),
        (game.restore(&open(LANTERN).save()).unwrap_err(), ErrorKind::Format),
        (game.play(&open(LANTERN).recording()).unwrap_err(), ErrorKind::Format),
        (game.state_from_bytes(&before[..99]).unwrap_err(), ErrorKind::Format),
        (game.read_state("no-such.state").unwrap_err(), ErrorKind::NotFound),
        (game.save().write(&rom).unwrap_err(), ErrorKind::Writing),
        (game.recording().write(&rom).unwrap_err(), ErrorKind::Writing),
    ] {
        assert_eq!(error.kind(), kind, "{error}");
    }
    assert!(
        game.save().to_bytes() == before
            && fs::read(rom).unwrap() == fs::read(STAR_CATCHER).unwrap()
    );
}

#[test]
fn a_state_of_the_first_release_opens_and_can_be_asked_about() {
    let mut game = open(STAR_CATCHER);
    game.restore(&game.read_state("tests/fixtures/demo-1.state").unwrap()).unwrap();
    game.run(2);
    assert_eq!(game.why("game.ticks").unwrap().unwrap().frame, game.frames() - 1);
    assert!(game.timing().busy_cycles > 0);
}
