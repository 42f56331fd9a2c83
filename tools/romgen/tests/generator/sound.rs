//! Music and effects: that what a project gives is what the console plays.

use crate::harness::Rom;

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
