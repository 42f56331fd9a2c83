//! Music and effects: that what a project gives is what the console plays.

mod driver;
mod files;
mod listening;

use crate::harness::Rom;
use files::{FM_CLOCK, Vgm, levels, sine, wav};
use listening::{Heard, assert_nothing_found, build};

#[test]
fn music_loops_and_a_note_has_its_pitch() {
    let source = "game \"Sound\"\nsound beep tone \"a5 - - - - - - -\" every 8\nmusic drone tempo 60 { voice flute \"a4 .\" }
        scene only { on start { play sound beep; wait 100; play music drone } }";
    let rom = Rom::of("sound", source);
    let path = rom.folder.join("sound.wav");
    rom.megascope("run", &["--headless", "--frames", "330", "--wav", path.to_str().unwrap()]);
    let samples: Vec<_> = rom.read("sound.wav")[44..]
        .chunks(4)
        .map(|pair| f64::from(i16::from_le_bytes([pair[0], pair[1]])))
        .collect();
    let strength = |frame: usize, hertz: f64| {
        let turn = |at: usize| at as f64 * hertz * std::f64::consts::TAU / 48000.0;
        let part = samples[frame * 801..][..4800].iter().enumerate();
        let (sine, cosine) = part.fold((0.0, 0.0), |sums, (at, sample)| {
            (sums.0 + sample * turn(at).sin(), sums.1 + sample * turn(at).cos())
        });
        f64::hypot(sine, cosine) / 2400.0
    };
    // The tune lasts a second, so its note is there in the first and in the third.
    for (frame, hertz) in [(40, 880.0), (128, 440.0), (248, 440.0)] {
        let neighbours = strength(frame, hertz * 1.0595).max(strength(frame, hertz / 1.0595));
        assert!(
            strength(frame, hertz) > (4.0 * neighbours).max(100.0),
            "{hertz} Hz in frame {frame}"
        );
    }
    assert!(strength(166, 440.0) < strength(128, 440.0) / 8.0, "the rest is not quiet");
}

#[test]
fn an_effect_of_notes_gives_way_only_to_its_equal_or_better() {
    let source = "sound low tone \"a4\" every 200\nsound high tone \"b5\" every 60 priority 2
        sound equal tone \"f6\" every 200 priority 2
        scene only { on start { play sound low; wait 20; play sound high; wait 20; play sound low
            wait 20; play sound equal; wait 20; stop sounds; wait 20; play sound low } }";
    let expected: [(_, &[_]); 6] =
        [(0.1, &[440]), (0.45, &[988]), (0.8, &[988]), (1.1, &[1397]), (1.45, &[]), (1.8, &[440])];
    Heard::of(&build("priorities", source, &[]), 150, "us")
        .assert_plays(&[440, 988, 1397], &expected);
}

/// `declared` has a `tune` that holds `pitches`, and an `effect` of 988 Hz.
fn assert_fades_and_pauses(name: &str, declared: &str, files: &[(&str, Vec<u8>)], pitches: &[u32]) {
    let script = "wait 3; play sound effect; play music tune fade 60 - 60 * held(a); wait 90
        pause music; wait 30
        play sound effect; wait 30; resume music; wait 30; stop music fade 60 + 9000 * held(a)
        wait 90; play music tune";
    let rom = build(name, &format!("{declared}\nscene only {{ on start {{ {script} }} }}"), files);
    let heard = Heard::of(&rom, 330, "us");
    let unfaded = Heard::of(&rom.pressing("a@0+300"), 240, "us");
    let all = [pitches, &[988]].concat();
    heard.assert_plays(
        &all,
        &[(1.2, pitches), (1.7, &[]), (2.1, &[988]), (2.7, pitches), (4.2, &[])],
    );
    for hertz in pitches.iter().map(|&hertz| f64::from(hertz)) {
        // Halfway, the amplitude is a quarter. The gap around zero in the DAC adds to a quiet note.
        for halfway in [0.45, 3.45] {
            let part = heard.height(halfway, hertz) / unfaded.height(halfway, hertz);
            assert!((0.18..0.45).contains(&part), "{hertz} Hz at {halfway} s: {part}");
        }
        assert!(
            heard.height(4.9, hertz) > 0.7 * unfaded.height(0.4, hertz),
            "{hertz} Hz stays quiet"
        );
    }
    assert_nothing_found(&rom, 300);
}

const HELD_NOTE: &str = "music tune tempo 20 { voice pad \"a4 - - - - -\" }";

#[test]
fn notes_fade_and_pause() {
    let declared = format!("{HELD_NOTE}\nsound effect tone \"b5\" every 18");
    assert_fades_and_pauses("fade-notes", &declared, &[], &[440]);
}

#[test]
fn notes_fade_and_pause_under_sampled_effects() {
    let declared = format!("{HELD_NOTE}\nsound effect \"effect.wav\"");
    assert_fades_and_pauses(
        "fade-mixed",
        &declared,
        &[("effect.wav", wav(988.0, 0.5, 0.3))],
        &[440],
    );
}

#[test]
fn a_song_fades_and_pauses_on_every_chip() {
    let mut vgm = Vgm::new(FM_CLOCK);
    vgm.block(&levels(&sine(700.0, 0.5, 5.0, 8000))).stream(8000).add(&[0x95, 0, 0, 0, 0]);
    let song = vgm.note(3, 440.0).square(1500.0).wait(300).end();
    let files = [("tune.vgm", song), ("effect.wav", wav(988.0, 0.3, 0.3))];
    let declared = "music tune \"tune.vgm\"\nsound effect \"effect.wav\"";
    assert_fades_and_pauses("fade-song", declared, &files, &[440, 700, 1500]);
}
