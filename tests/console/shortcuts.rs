//! No shortcut changes the state, the pictures or the sound, and no program panics or hangs.

use std::path::Path;

use fastrand::Rng;
use megascope::internals::{Buttons, Console, Model, Region, Rom, Shortcuts, Space, load_rom};

use crate::program::*;
use crate::random_programs::{random_bytes, random_port_writes, random_sprites};
use crate::random_video::{random_bursts, random_scene};

pub const EACH_OFF: [Shortcuts; 6] = [
    Shortcuts::NONE,
    Shortcuts { catch_up_late: false, ..Shortcuts::ALL },
    Shortcuts { batch_slots: false, ..Shortcuts::ALL },
    Shortcuts { skip_polling: false, ..Shortcuts::ALL },
    Shortcuts { chain_instructions: false, ..Shortcuts::ALL },
    Shortcuts { reuse_drawing: false, ..Shortcuts::ALL },
];

fn samples(console: &mut Console) -> Vec<[i16; 2]> {
    let mut samples = Vec::new();
    console.mixer().take_samples(&mut samples);
    samples
}

/// Where anything that either CPU has read of the sound chips would show.
fn all_that_a_game_reads(console: &Console) -> impl PartialEq {
    let z80_ram: Vec<_> = (0..0x2000).map(|at| console.peek(Space::Z80Ram, at)).collect();
    (console.now(), console.registers().clone(), console.work_ram().to_vec(), z80_ram)
}

pub fn assert_same(name: &str, rom: &Rom, model: Model, frames: u64, references: &[Shortcuts]) {
    let start = |shortcuts| {
        let mut console = Console::new(rom.clone(), model);
        console.set_shortcuts(shortcuts);
        console.show_borders(rom.crc() & 1 == 0);
        console
    };
    let mut fast = start(Shortcuts::ALL);
    let mut unseen = start(Shortcuts::ALL);
    unseen.set_outputs(false, false);
    let mut unheard = start(Shortcuts::ALL);
    unheard.mixer().abandon();
    let mut slow: Vec<Console> = references.iter().copied().map(start).collect();
    for frame in 0..frames {
        let held: Buttons = if frame % 16 > 12 { "a+start" } else { "right" }.parse().unwrap();
        for console in slow.iter_mut().chain([&mut fast, &mut unseen, &mut unheard]) {
            console.set_buttons([held; 2]);
            console.run_frame();
        }
        let state = fast.state();
        let sound = samples(&mut fast);
        assert_eq!(state, unseen.state(), "{name}, frame {frame}, without outputs");
        assert!(
            all_that_a_game_reads(&fast) == all_that_a_game_reads(&unheard),
            "{name}, frame {frame}, unheard"
        );
        for (console, shortcuts) in slow.iter_mut().zip(references) {
            let place = format!("{name}, frame {frame}, {shortcuts:?}");
            assert_eq!(state, console.state(), "{place}");
            assert!(fast.picture().rows().eq(console.picture().rows()), "picture of {place}");
            assert!(sound == samples(console), "sound of {place}");
        }
    }
}

fn assert_same_on_files(
    paths: impl Iterator<Item = std::path::PathBuf>,
    frames: u64,
    references: &[Shortcuts],
) {
    let mut count = 0;
    for path in paths.filter(|path| {
        path.extension().is_some_and(|extension| extension == "bin") && path.exists()
    }) {
        let rom = load_rom(&path).unwrap().rom;
        let model = Model::new(rom.header().preferred_region());
        assert_same(&path.display().to_string(), &rom, model, frames, references);
        count += 1;
    }
    assert!(count > 0);
}

fn entries(folder: impl AsRef<Path>) -> impl Iterator<Item = std::path::PathBuf> {
    folder.as_ref().read_dir().unwrap().map(|entry| entry.unwrap().path())
}

#[test]
fn our_own_roms_run_the_same() {
    let project = Path::new(env!("CARGO_MANIFEST_DIR"));
    assert_same_on_files(entries(project.join("test-roms/hardware")), 36, &[Shortcuts::NONE]);
    assert_same_on_files([project.join("roms/star-catcher/rom.bin")].into_iter(), 60, &EACH_OFF);
}

#[test]
#[ignore = "needs MEGASCOPE_ROMS, a folder with NAME/rom.bin for each ROM"]
fn a_folder_of_roms_runs_the_same() {
    let roms =
        entries(std::env::var_os("MEGASCOPE_ROMS").unwrap()).map(|folder| folder.join("rom.bin"));
    assert_same_on_files(roms, 600, &[Shortcuts::NONE]);
}

#[test]
fn random_writes_to_every_port_run_the_same() {
    for seed in 0..40 {
        let mut random = Rng::with_seed(seed);
        let region = if random.bool() { Region::Us } else { Region::Eu };
        let model = Model { tolerant: true, ..Model::new(region) };
        let reference =
            EACH_OFF[if seed % 2 == 0 { 0 } else { seed as usize / 2 % EACH_OFF.len() }];
        assert_same(
            &format!("seed {seed}"),
            &random_port_writes(&mut random).rom(),
            model,
            16,
            &[reference],
        );
    }
}

#[test]
fn random_bursts_into_vram_run_the_same() {
    for seed in 0..30 {
        let rom = random_bursts(&mut Rng::with_seed(seed)).rom();
        assert_same(&format!("seed {seed}"), &rom, Model::new(Region::Us), 8, &[Shortcuts::NONE]);
    }
}

#[test]
fn random_scenes_look_the_same_when_nothing_is_kept_or_put_off() {
    for seed in 0..20 {
        let rom = random_scene(&mut Rng::with_seed(seed)).rom();
        let afresh = Shortcuts { reuse_drawing: false, ..Shortcuts::ALL };
        let reference = if seed % 4 == 0 { Shortcuts::NONE } else { afresh };
        assert_same(&format!("seed {seed}"), &rom, Model::new(Region::Us), 30, &[reference]);
    }
}

/// The writes land at every part of a line, with the planes scrolling whole and by column.
#[test]
fn scrolling_within_a_line_looks_the_same() {
    for scroll_mode in [0, 4] {
        let mut program = Program::with_display();
        program.register(11, scroll_mode).colour(1, 0x0EEE).command(1, 0);
        program.repeat(2, &[0x33FC, 0x1111, 0x00C0, 0x0000]).register(2, 0x30).register(4, 0x07);
        let again = program.command(5, 0).here();
        // ADDQ.W #1,D1, and MOVE.W D1 to the data port.
        program.words(&[0x5241, 0x33C1]).long(VDP_DATA).nops(9).jump(again);
        assert_same("VSRAM", &program.rom(), Model::new(Region::Us), 3, &[Shortcuts::NONE]);
    }
}

/// Each count is followed by a store of R, and by a read of the counter, which shows the time.
#[test]
fn z80_delay_loops_run_the_same() {
    // LD HL,0x1000; then LD B,C; DJNZ to itself; LD A,R; LD (HL),A; INC L; LD A,(0x7F09); LD (HL),A; INC L.
    let count =
        [0x21, 0x00, 0x10, 0x41, 0x10, 0xFE, 0xED, 0x5F, 0x77, 0x2C, 0x3A, 0x09, 0x7F, 0x77, 0x2C];
    // INC C, and JR back.
    let rom =
        Program::with_display().run_z80(&[&count[..], &[0x0C, 0x18, 0xF1]].concat()).hang().rom();
    assert_same("DJNZ", &rom, Model::new(Region::Us), 12, &[Shortcuts::NONE]);
}

#[test]
fn random_sprites_raise_the_same_flags_unseen() {
    let mut seen = std::collections::BTreeSet::new();
    for seed in 0..60 {
        let program = random_sprites(&mut Rng::with_seed(seed));
        assert_same(&format!("seed {seed}"), &program.rom(), Model::new(Region::Us), 5, &[]);
        let console = program.run(4);
        seen.extend((0..40).map(|entry| ram_word(&console, RAM + 2 * entry) & 0x60));
    }
    assert_eq!(seen.len(), 4, "each pair of the collision and overflow flags occurs");
}

/// A longest instruction lies at each place across the end of RAM's mirror, where the YM2612 begins.
#[test]
fn z80_code_that_runs_out_of_ram_runs_the_same() {
    for start in 0x3FF8..0x4000_u16 {
        let mut program = Program::with_display();
        // JP to the start, where a prefix leads LD BC,(nn).
        let jump = [0xC3, start as u8, (start >> 8) as u8];
        let load = [0x00, 0xDD, 0xED, 0x4B, 0x01, 0x00];
        program.load_z80((0..).zip(jump).chain((start..0x4000).zip(load)));
        let rom = program.write_word(0xA1_1100, 0).hang().rom();
        assert_same(&format!("{start:04X}"), &rom, Model::new(Region::Us), 1, &[Shortcuts::NONE]);
    }
}

/// The Z80 sleeps toward line 240, and the 68000 then moves its interrupt to line 224. The handler
/// uses the 68000's bus, so its lateness would show in the counter that the 68000 reads between them.
#[test]
fn a_shorter_picture_wakes_the_z80_sooner() {
    let mut program = Program::with_display();
    // LD SP,0x1F00; IM 1; then EI and HALT for ever.
    let sleep = [0x31, 0x00, 0x1F, 0xED, 0x56, 0xFB, 0x76, 0x18, 0xFC];
    // LD A,(0x8000), forty times, and RET.
    let handler = [0x06, 40, 0x3A, 0x00, 0x80, 0x10, 0xFB, 0xC9];
    program.load_z80((0..).zip(sleep).chain((0x38..).zip(handler)));
    let again = program.write_word(0xA1_1100, 0).here();
    program.register(1, 0x5C).wait_for_line(100).register(1, 0x54).wait_for_line(220);
    program.nops(1500).copy_word(0xC0_0008, RAM).wait_for_line(250).jump(again);
    assert_same("V30 to V28", &program.rom(), Model::new(Region::Eu), 6, &[Shortcuts::NONE]);
}

#[test]
fn random_bytes_behind_a_valid_header_run_the_same() {
    for seed in 0..60 {
        let rom = random_bytes(&mut Rng::with_seed(seed));
        let model =
            Model { tolerant: seed % 4 != 0, ram_seed: Some(seed), ..Model::new(Region::Us) };
        assert_same(&format!("seed {seed}"), &rom, model, 4, &[Shortcuts::NONE]);
    }
}

#[test]
fn a_jump_to_itself_runs_the_same() {
    let mut program = Program::with_display();
    let here = program.here();
    program.jump(here);
    assert_same("jump", &program.rom(), Model::new(Region::Us), 4, &[Shortcuts::NONE]);
}
