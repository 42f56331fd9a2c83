//! VGM music and WAV effects, which the Z80 plays.

use super::files::{FM_CLOCK, Vgm, gzip, levels, sine, spec, wav, wav_as};
use super::listening::{Heard, assert_nothing_found, build, project_with};
use crate::harness::{in_repository, scratch, text, try_build};
use std::fs;
use std::process::Command;

#[test]
fn the_driver_is_what_its_source_assembles_to() {
    let (source, out) = (in_repository("tools/romgen/driver"), scratch("driver"));
    let output = Command::new("sh").arg(source.join("assemble")).arg(&out).output().unwrap();
    assert!(output.status.success(), "install binutils-z80: {}", text(&output.stderr));
    for name in ["driver.bin", "driver.sym"] {
        let is_same = fs::read(source.join(name)).unwrap() == fs::read(out.join(name)).unwrap();
        assert!(is_same, "{name} is stale: run tools/romgen/driver/assemble");
    }
}

#[test]
fn a_song_loops_in_time_at_both_rates_through_lag_and_scenes() {
    let mut vgm = Vgm::new(FM_CLOCK);
    vgm.note(0, 440.0).wait(30).rest(0).loop_here();
    vgm.note(4, 660.0).wait(15).rest(4).square(1500.0).wait(15).add(&[0x50, 0x9F]);
    let source = "music tune \"tune.vgz\"
        scene first { on start { play music tune; wait 50; go to second } }
        scene second { on start { play music tune }
            on update { c { for (volatile u16 turn = 0; turn < 4000; turn++) {} } } }";
    let rom = build("song-loops", source, &[("tune.vgz", gzip(&vgm.end()))]);
    let ntsc = Heard::of(&rom, 340, "us");
    let expected: [(_, &[_]); 4] = [(0.2, &[440]), (0.6, &[660]), (0.85, &[1500]), (4.1, &[660])];
    ntsc.assert_plays(&[440, 660, 1500], &expected);
    for heard in [ntsc, Heard::of(&rom, 290, "eu")] {
        let eight_loops = heard.onset(4.4, 660.0) - heard.onset(0.4, 660.0);
        assert!((eight_loops - 4.0).abs() < 0.005, "{eight_loops}");
    }
    assert_nothing_found(&rom, 120);
}

/// Its notes do not repeat at first, so it fills many pages, and then they come again as phrases.
#[test]
fn a_long_song_plays_its_repeats_across_banks() {
    let mut vgm = Vgm::new(FM_CLOCK);
    for hertz in [440.0, 660.0, 880.0] {
        vgm.note(0, hertz).note(1, 1200.0).rest(1);
        let mut random = 1_u32;
        for write in 0..12_000 {
            random = random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            vgm.add(&[0x52, 0x61, (random >> 24) as u8]).wait(usize::from(write % 50 == 49));
        }
    }
    let source = "music tune \"tune.vgm\"\nscene only { on start { play music tune } }";
    let rom = build("song-long", source, &[("tune.vgm", vgm.end())]);
    let expected: [(_, &[_]); 5] =
        [(3.8, &[440]), (4.1, &[660]), (7.8, &[660]), (8.1, &[880]), (12.1, &[])];
    Heard::of(&rom, 780, "us").assert_plays(&[440, 660, 880], &expected);
    let assets = text(&rom.read("assets.c"));
    let size = assets.split("tune_music_pages[").nth(1).unwrap().split(']').next().unwrap();
    // Once through is 36,000 bytes.
    assert!((32_768..45_000).contains(&size.parse().unwrap()), "{size}");
}

#[test]
fn a_song_has_its_samples_however_the_file_plays_them() {
    let mut vgm = Vgm::new(FM_CLOCK);
    for hertz in [500.0, 700.0, 900.0] {
        vgm.block(&levels(&sine(hertz, 0.5, 0.4, 11025)));
    }
    // By block, then by address at twice the rate, looped and stopped.
    vgm.stream(11025).add(&[0x95, 0, 1, 0, 0]).wait(30);
    vgm.add(&[0x92, 0]).add_number(22050).add(&[0x93, 0]).add_number(0).add(&[0x81]);
    vgm.add_number(4410).wait(30).add(&[0x94, 0]).wait(15);
    // As logs have them: from the bank, and then one by one.
    vgm.add(&[0xE0]).add_number(8820).add(&[0x84; 4410]).wait(6);
    for level in levels(&sine(1300.0, 0.5, 0.25, 14700)) {
        vgm.add(&[0x52, 0x2A, level, 0x72]);
    }
    vgm.add(&[0x52, 0x2B, 0]).note(5, 440.0).wait(30);
    let source = "music tune \"tune.vgm\"\nscene only { on start { play music tune } }";
    let rom = build("song-samples", source, &[("tune.vgm", vgm.end())]);
    let heard = Heard::of(&rom, 190, "us");
    heard.assert_plays(
        &[440, 700, 900, 1000, 1300],
        &[
            (0.2, &[700]),
            (0.85, &[1000]),
            (1.1, &[]),
            (1.4, &[900]),
            (1.85, &[1300]),
            (2.2, &[440]),
            (2.6, &[]),
        ],
    );
    let apart = heard.onset(1.9, 440.0) - heard.onset(1.15, 900.0);
    assert!((apart - 0.75).abs() < 0.008, "the samples and the notes are {apart} s apart");
}

#[test]
fn effects_mix_over_drums_by_priority_and_steadily_through_dma() {
    let mut vgm = Vgm::new(FM_CLOCK);
    vgm.block(&levels(&sine(500.0, 0.3, 4.0, 8000)))
        .stream(8000)
        .add(&[0x95, 0, 0, 0, 0])
        .wait(240);
    let source = "music tune \"tune.vgm\"
        sound low \"700.wav\" priority 1\nsound high \"900.wav\" priority 5
        sound least \"1100.wav\"\nsound equal \"1300.wav\" priority 1 volume 50
        scene only {
            on start { play music tune; wait 30; play sound low; play sound high; wait 30
                play sound least; wait 30; play sound equal; wait 30; stop sounds; wait 30
                play sound least }
            on update { c { sound_before_transfers(); VDP_CONTROL = 0x8134; load_vram(0x2000, reset, 2000);
                VDP_CONTROL = 0x8174; sound_after_transfers(); } } }";
    let names = ["700.wav", "900.wav", "1100.wav", "1300.wav"];
    let tones = [700.0, 900.0, 1100.0, 1300.0].map(|hertz| wav(hertz, 0.3, 3.0));
    let files: Vec<_> = names.into_iter().zip(tones).chain([("tune.vgm", vgm.end())]).collect();
    let rom = build("effects-mix", source, &files);
    let heard = Heard::of(&rom, 210, "us");
    heard.assert_plays(
        &[500, 700, 900, 1100, 1300],
        &[
            (0.2, &[500]),
            (0.7, &[500, 700, 900]),
            (1.2, &[500, 700, 900]),
            (1.7, &[500, 900, 1300]),
            (2.2, &[500]),
            (2.7, &[500, 1100]),
        ],
    );
    let full = heard.height(1.7, 900.0);
    assert!((0.43..0.55).contains(&(heard.height(1.7, 1300.0) / full)), "the volume is not half");
    // Samples that stopped in each frame would hum 60 Hz to each side of a pitch.
    assert!(heard.height(1.7, 840.0).max(heard.height(1.7, 960.0)) < full / 30.0);
    assert_nothing_found(&rom, 150);
}

/// The Z80 must stay off the cartridge for the whole of a save, and then make up the time.
#[test]
fn a_song_in_the_upper_half_keeps_its_tempo_through_a_long_save() {
    let mut vgm = Vgm::new(FM_CLOCK);
    vgm.loop_here().note(0, 660.0).wait(15).rest(0).wait(15);
    let source = "music tune \"tune.vgm\"\nsound hit \"hit.wav\"
        c { USED const u8 filler[0x200000] = {1}; }
        scene only { on start { play music tune; wait 40; play sound hit; wait 3
            c { sound_before_saving(); for (volatile u16 turn = 0; turn < 20000; turn++) {} sound_after_saving(); } } }";
    let rom =
        build("saving", source, &[("tune.vgm", vgm.end()), ("hit.wav", wav(900.0, 0.5, 0.9))]);
    let heard = Heard::of(&rom, 170, "us");
    heard.assert_plays(&[900], &[(0.76, &[]), (1.3, &[900]), (1.65, &[])]);
    let three_loops = heard.onset(1.9, 660.0) - heard.onset(0.4, 660.0);
    assert!((three_loops - 1.5).abs() < 0.005, "{three_loops}");
}

#[test]
fn a_loud_mix_is_clipped() {
    // Two turns to a block, so the effects are in step even if one starts a block later.
    const PITCH: f64 = 13316.76 / 32.0;
    let source = "sound one \"loud.wav\"\nsound two \"loud.wav\"
        scene only { on start { play sound one; wait 40; play sound one; stop sounds; play sound one; play sound two } }";
    let rom = build("effects-clip", source, &[("loud.wav", wav(PITCH, 1.0, 0.5))]);
    let heard = Heard::of(&rom, 100, "us");
    // Twice a full sine, cut at half its height, keeps 2/3 + sqrt(3)/pi of one. Wrapped, it has 0.2.
    let gain = heard.height(0.8, PITCH) / heard.height(0.2, PITCH);
    assert!((gain - 1.218).abs() < 0.05, "{gain}");
}

#[test]
fn every_kind_of_wav_sounds_alike_and_what_is_too_high_is_filtered() {
    let float = hound::WavSpec { sample_format: hound::SampleFormat::Float, ..spec(48000, 32, 2) };
    let specs =
        [spec(8000, 8, 1), spec(44100, 16, 2), spec(96000, 24, 1), spec(11025, 32, 6), float];
    let tone = |spec: hound::WavSpec| wav_as(&sine(1000.0, 0.5, 0.25, spec.sample_rate), spec);
    let mut bytes = specs.map(tone).to_vec();
    // A chunk of odd length before the samples, whose own length was never filled in.
    let plain = tone(spec(22050, 16, 1));
    bytes.push([&plain[..36], b"note\x03\0\0\0abc\0data\xFF\xFF\xFF\xFF", &plain[44..]].concat());
    // Without a filter this would fold down to 1,000 Hz.
    bytes.push(wav_as(&sine(12317.0, 0.5, 0.25, 44100), spec(44100, 16, 1)));
    let names: Vec<_> = (0..bytes.len()).map(|index| format!("take{index}")).collect();
    let sounds: String = names.iter().map(|name| format!("sound {name} \"{name}\"\n")).collect();
    let plays: String = names.iter().map(|name| format!("play sound {name}; wait 20\n")).collect();
    let files: Vec<_> = names.iter().map(String::as_str).zip(bytes).collect();
    let rom =
        build("wav-kinds", &format!("{sounds}scene only {{ on start {{ {plays} }} }}"), &files);
    let heard = Heard::of(&rom, 170, "us");
    let height = |take: u8| heard.height(f64::from(take) / 3.0 + 0.08, 1000.0);
    for take in 1..6 {
        assert!((height(take) / height(0) - 1.0).abs() < 0.03, "take {take}");
    }
    assert!(height(6) < height(0) / 100.0);
}

#[test]
fn effects_give_the_channels_back_that_they_take_from_a_song() {
    let song = Vgm::new(FM_CLOCK).note(5, 440.0).square(1500.0).wait(600).end();
    let source = "music tune \"tune.vgm\"\nsound hit \"hit.wav\"
        sound beep tone \"a5\" every 20\nsound hiss noise \"h\"
        scene only { on start { play music tune; wait 30; play sound hit; wait 60; play sound beep
            wait 60; play sound hiss } }";
    let rom = build("channels", source, &[("tune.vgm", song), ("hit.wav", wav(700.0, 0.5, 0.4))]);
    Heard::of(&rom, 210, "us").assert_plays(
        &[440, 700, 880, 1500],
        &[
            (0.2, &[440, 1500]),
            (0.6, &[700, 1500]),
            (1.1, &[440, 1500]),
            (1.6, &[440, 880]),
            (2.1, &[440, 1500]),
            (2.7, &[440, 1500]),
        ],
    );
    assert_nothing_found(&rom, 200);
}

#[test]
fn a_tune_that_plays_once_ends_and_another_clock_is_retuned() {
    let song = Vgm::new(8_000_000).loop_here().note(2, 1000.0).add(&[0x54, 8, 0]).wait(30).end();
    let source = "music jingle \"tune.vgm\" once\nmusic notes tempo 60 { voice flute \"a4 -\" }
        var playing = 0
        scene only { on start { play music jingle; wait 60; play music notes; wait 30; play music jingle }
            on update { c { playing = music_is_playing(); } } }";
    let rom = build("once", source, &[("tune.vgm", song)]);
    assert!(rom.said.contains("retuned") && rom.said.contains("YM2151"), "{}", rom.said);
    let expected: [(_, &[_]); 5] =
        [(0.2, &[1000]), (0.7, &[]), (1.2, &[440]), (1.7, &[1000]), (2.2, &[])];
    Heard::of(&rom, 170, "us").assert_plays(&[440, 1000], &expected);
    assert_eq!([30, 60].map(|frame| rom.eval(frame, "playing")), ["1", "0"]);
}

#[test]
fn a_bad_file_is_refused_with_its_cause() {
    let song = Vgm::new(FM_CLOCK).note(0, 440.0).wait(5).end();
    let packed = gzip(&song);
    let effect = wav(440.0, 0.5, 0.1);
    let mut endless = Vgm::new(FM_CLOCK);
    endless.add(&[0x61, 0xFF, 0xFF].repeat(3000));
    let mut dense = Vgm::new(FM_CLOCK);
    dense.block(&[1, 2]).stream(u32::MAX).add(&[0x95, 0, 0, 0, 1]).wait(600);
    let cases = [
        ("music", song[..0x110].to_vec(), "is cut off"),
        ("music", song[..0x20].to_vec(), "cut off within its header"),
        ("music", packed[..packed.len() / 2].to_vec(), "cut off or damaged"),
        ("music", effect.clone(), "is no VGM file"),
        ("music", Vgm::new(0).add(&[0xB3, 0, 0]).end(), "is for the Game Boy's sound"),
        ("music", Vgm::new(FM_CLOCK).add(&[0x20]).end(), "0x20 at byte 256"),
        ("music", endless.end(), "more than 60 minutes"),
        ("music", dense.end(), "than a cartridge holds"),
        ("sound", effect[..1000].to_vec(), "is cut off"),
        ("sound", [&effect[..20], &[0x11], &effect[21..]].concat(), "is compressed"),
        ("sound", [&effect[..22], &[0], &effect[23..]].concat(), "0 channels"),
        ("sound", b"OggS".to_vec(), "it is an Ogg file"),
        ("sound", Vec::new(), "it is empty"),
    ];
    for (kind, bytes, cause) in cases {
        let source = format!("{kind} it \"file\"\nscene only {{ on start {{ play {kind} it }} }}");
        let folder = project_with("bad-sound", &source, &[("file", bytes)]);
        let output = try_build(&folder, &folder.join("out"), &[]);
        let said = text(&output.stderr);
        assert_eq!(output.status.code(), Some(2), "{said}");
        assert!(said.contains(cause) && said.contains("main.game:2"), "{cause}: {said}");
    }
}
