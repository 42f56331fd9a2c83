//! No shortcut changes the state, the pictures or the sound, and no program panics or hangs.

use std::path::Path;

use fastrand::Rng;
use megascope::internals::{Buttons, Console, Model, Region, Rom, Shortcuts, Space, load_rom};

use crate::program::*;

const EACH_OFF: [Shortcuts; 4] = [
    Shortcuts::NONE,
    Shortcuts { catch_up_late: false, ..Shortcuts::ALL },
    Shortcuts { batch_slots: false, ..Shortcuts::ALL },
    Shortcuts { skip_polling: false, ..Shortcuts::ALL },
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

fn assert_same(name: &str, rom: &Rom, model: Model, frames: u64, references: &[Shortcuts]) {
    let start = |shortcuts| {
        let mut console = Console::new(rom.clone(), model);
        console.set_shortcuts(shortcuts);
        console.show_borders(rom.crc() & 1 == 0);
        console
    };
    let (mut fast, mut unseen) = (start(Shortcuts::ALL), start(Shortcuts::ALL));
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
        let (state, sound) = (fast.state(), samples(&mut fast));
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

/// Pieces of Z80 code that wait, or use the sound chips or the 68000's bus, among random bytes.
fn load_random_z80(program: &mut Program, random: &mut Rng) {
    let mut code = vec![0x31, 0x00, 0x1F, 0xED, 0x56];
    while code.len() < 0x48 {
        let (low, high) = (random.u8(..), random.u8(0x80..));
        code.extend(match random.u8(..9) {
            0 => vec![0x3A, low, high],
            1 => vec![0x3C, 0x32, low, high],
            2 => vec![0x3A, low & 0xF, 0x7F, 0x32, 0x11, 0x7F],
            3 => vec![0x3E, low, 0x32, low & 3, 0x40],
            4 => vec![0xFB, 0x76],
            5 => vec![0x3A, 0x00, 0x40, 0xE6, low & 0x83, 0x20, 0xF9],
            6 => vec![0xFB, 0x3A, 0x00, 0x10, 0xB7, 0x28, 0xFA],
            _ => vec![low],
        });
    }
    code.extend([0xC3, 0x00, 0x00]);
    program.load_z80((0..).zip(code));
    let bank = *random.choice(&[0, 0x1FF, 0x180, 0x142]).unwrap();
    for bit in 0..9 {
        program.write_byte(0xA0_6000, (bank >> bit) as u8);
    }
    program.write_word(0xA1_1100, 0);
}

fn random_port_writes(random: &mut Rng) -> Program {
    let mut program = Program::with_display();
    load_random_z80(&mut program, random);
    let again = program.words(&[0x46FC, 0x2000]).here();
    for _ in 0..150 {
        let (byte, word) = (random.u8(..), random.u16(..));
        match random.u8(..24) {
            0..4 => program.register(random.u8(2..24), byte),
            4 => program.register(1, byte | 0x14).register(0, random.u8(..) & !2),
            5..8 => {
                program.command(*random.choice(&[1, 1, 3, 5, 0, 4, 8, byte & 15]).unwrap(), word)
            }
            8..12 => (0..byte % 8)
                .fold(&mut program, |program, _| program.write_word(VDP_DATA, random.u16(..))),
            12 | 13 => program
                .register(19, byte)
                .register(20, byte % 8)
                .register(23, random.u8(..) & 0xC0)
                .command(0x21 + byte % 3 * 2, word),
            14 => {
                program.copy_word(VDP_DATA + u32::from(byte & 0x1E), RAM + u32::from(word & 0xFE))
            }
            15 => program.write_word(VDP_DATA + u32::from(byte & 0x1E), word),
            16 => program.write_byte(0xA1_0000 + u32::from(byte & 0x1F), word as u8),
            17 => program
                .write_word(0xA1_1100, 0x100)
                .write_byte(0xA0_4000, byte)
                .write_byte(0xA0_4001, word as u8)
                .write_word(0xA1_1100, 0),
            18 => program.write_byte(0xA0_0000 + random.u32(..0x1_4200), byte),
            19 => program.register(1, 0x74).wait_for_status(3, byte & 1 == 0),
            20 => program.register(1, 0x74).words(&[0x3038, 0xFFFE, 0xB078, 0xFFFE, 0x67FA]),
            21 => program.register(1, 0x74).words(&[0x4E72, 0x2000]),
            22 => program.write_byte(0xC0_0011, byte),
            _ => program.nops(byte.into()),
        };
    }
    program.jump(again);
    program
}

#[test]
fn random_writes_to_every_port_run_the_same() {
    for seed in 0..40 {
        let mut random = Rng::with_seed(seed);
        let region = if random.bool() { Region::Us } else { Region::Eu };
        let model = Model { tolerant: true, ..Model::new(region) };
        let reference = EACH_OFF[if seed % 2 == 0 { 0 } else { seed as usize / 2 % 4 }];
        assert_same(
            &format!("seed {seed}"),
            &random_port_writes(&mut random).rom(),
            model,
            16,
            &[reference],
        );
    }
}

/// Sprites of every size, crowded enough to collide and overflow on some lines, whose flags are
/// logged after waits of many lines.
fn random_sprites(random: &mut Rng) -> Program {
    const TABLE: u16 = 0xF000;
    let mut program = Program::with_display();
    program.register(12, *random.choice(&[0x00, 0x81, 0x87]).unwrap());
    program.register(5, (TABLE >> 9) as u8).register(10, random.u8(..)).command(1, 0);
    for _ in 0..0x200 {
        program.write_word(VDP_DATA, if random.u8(..8) == 0 { random.u16(..) } else { 0 });
    }
    let (count, spread, sizes) = (random.u16(2..=64), random.u16(8..300), random.u16(1..=16));
    program.command(1, TABLE);
    for number in 1..=count {
        let x = if random.u8(..12) == 0 { 0 } else { random.u16(100..460) };
        let size_and_link = random.u16(..sizes) << 8 | (number % count);
        for word in [random.u16(250..250 + spread) % 400, size_and_link, random.u16(..) & 0x180F, x]
        {
            program.write_word(VDP_DATA, word);
        }
    }
    let again = program.here();
    for entry in 0..40 {
        // MOVE.W #turns,D0, and DBF to itself.
        program.words(&[0x303C, random.u16(..1500), 0x51C8, 0xFFFE]);
        program.copy_word(VDP_CONTROL, RAM + 2 * entry);
        if random.u8(..4) == 0 {
            let word = TABLE + 8 * random.u16(..count) + if random.bool() { 0 } else { 6 };
            program.command(1, word).write_word(VDP_DATA, random.u16(120..400));
        }
    }
    program.jump(again);
    program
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
        let mut random = Rng::with_seed(seed);
        let mut program = Program::with_display();
        // Address registers start on the devices, and every exception lands somewhere in the noise.
        for (register, address) in
            (0..).zip([VDP_DATA, VDP_CONTROL, 0xA0_0000, 0xA1_0000, 0xA1_1100, 0xA1_30F0, RAM])
        {
            program.words(&[0x41F9 | register << 9]).long(address);
        }
        program.0.extend((0..0x4000).map(|_| random.u16(..)));
        let mut image = program.rom().bytes().to_vec();
        for vector in image[8..0x100].as_chunks_mut().0 {
            *vector = (START + 2 * random.u32(..0x4000)).to_be_bytes();
        }
        let model =
            Model { tolerant: seed % 4 != 0, ram_seed: Some(seed), ..Model::new(Region::Us) };
        assert_same(&format!("seed {seed}"), &Rom::new(image), model, 4, &[Shortcuts::NONE]);
    }
}
