//! A state from any moment goes on exactly as the run that saved it does.

use super::random_programs::{random_bytes, random_port_writes, random_sprites};
use super::*;
use crate::console::region::Region;
use crate::files::load_rom;
use fastrand::Rng;

/// The rest of one frame and two whole ones, which at double resolution make a picture.
const FRAMES_COMPARED: u64 = 3;

fn assert_goes_on_alike(name: &str, rom: &Rom, model: Model, moments: usize, seed: u64) {
    let mut random = Rng::with_seed(seed);
    let presses: Vec<_> = ["start@8", "right+a@11+20"].map(|press| press.parse().unwrap()).into();
    let start = Start { presses, ..Start::new(model) };
    let mut unbroken = begin(rom, start.clone());
    for _ in 0..moments {
        unbroken.run_to_a_random_moment(&mut random);
        let place = format!("{name}, saved at {:?}", unbroken.moment());
        let state = SaveState::from_bytes(&unbroken.save_state().to_bytes(), rom).expect(&place);
        assert!(state.warnings.is_empty(), "{place}: {:?}", state.warnings);
        let mut loaded = begin(rom, Start { state: Some(state), ..start.clone() });
        unbroken.listen_afresh();
        for frames in 0..=FRAMES_COMPARED {
            if frames > 0 {
                unbroken.run_frames(1);
                loaded.run_frames(1);
            }
            let place = format!("{place}, {frames} frames on");
            assert_eq!(loaded.player().snapshot(), unbroken.player().snapshot(), "{place}");
            assert_eq!(loaded.player().record(), unbroken.player().record(), "{place}");
            let picture = loaded.console().picture();
            assert!(picture.rows().eq(unbroken.console().picture().rows()), "picture of {place}");
            assert!(loaded.take_samples() == unbroken.take_samples(), "sound of {place}");
        }
    }
}

fn assert_rom_goes_on_alike(name: &str, rom: &Rom, moments: usize) {
    assert_goes_on_alike(name, rom, usual_start(rom).model, moments, rom.crc().into());
}

fn assert_files_go_on_alike(paths: impl Iterator<Item = PathBuf>, moments: usize) {
    let is_rom = |path: &PathBuf| path.extension().is_some_and(|it| it == "bin") && path.exists();
    let roms: Vec<_> = paths.filter(is_rom).collect();
    assert!(!roms.is_empty());
    for path in roms {
        assert_rom_goes_on_alike(
            &path.display().to_string(),
            &load_rom(&path).unwrap().rom,
            moments,
        );
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().unwrap().map(|entry| entry.unwrap().path())
}

#[test]
fn our_own_roms_go_on_alike() {
    assert_files_go_on_alike(entries(&project_file("test-roms/hardware")), 8);
    assert_files_go_on_alike(entries(&project_file("roms")).map(|game| game.join("rom.bin")), 16);
    for name in FIXTURES {
        assert_rom_goes_on_alike(name, &fixture_rom(name), 8);
    }
}

#[test]
#[ignore = "needs MEGASCOPE_ROMS, a folder with NAME/rom.bin for each ROM"]
fn a_folder_of_roms_goes_on_alike() {
    let folder = PathBuf::from(std::env::var_os("MEGASCOPE_ROMS").unwrap());
    assert_files_go_on_alike(entries(&folder).map(|game| game.join("rom.bin")), 100);
}

#[test]
fn random_programs_go_on_alike() {
    for seed in 0..12 {
        let mut random = Rng::with_seed(seed);
        let region = if random.bool() { Region::Us } else { Region::Eu };
        let model = Model { tolerant: seed % 4 != 0, ram_seed: Some(seed), ..Model::new(region) };
        let programs = [
            ("port writes", random_port_writes(&mut random).rom(), 8),
            ("sprites", random_sprites(&mut random).rom(), 3),
            ("bytes", random_bytes(&mut random), 3),
        ];
        for (kind, rom, moments) in programs {
            assert_goes_on_alike(&format!("{kind}, seed {seed}"), &rom, model, moments, seed);
        }
    }
}
