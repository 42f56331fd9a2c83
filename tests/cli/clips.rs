//! Clips, music, tiles and planes.

use crate::Shell;
use std::io::{Cursor, Read};

const RUN: &str = "run stars.elf --headless --press left@20+30";
/// A frame at 60 Hz has 262 lines of 3,420 ticks.
const SECONDS_PER_FRAME: f64 = 262.0 * 3420.0 / 53_693_175.0;

fn png_reader(bytes: Vec<u8>) -> png::Reader<Cursor<Vec<u8>>> {
    png::Decoder::new(Cursor::new(bytes)).read_info().unwrap()
}

fn next_picture(reader: &mut png::Reader<Cursor<Vec<u8>>>) -> Vec<u8> {
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let length = reader.next_frame(&mut pixels).unwrap().buffer_size();
    pixels[..length].into()
}

/// Lays RGB pixels on a picture that is 320 wide.
fn paste(picture: &mut [u8], [left, top, width]: [usize; 3], part: &[u8]) {
    for (y, row) in part.chunks(3 * width).enumerate() {
        picture[3 * ((top + y) * 320 + left)..][..row.len()].copy_from_slice(row);
    }
}

#[test]
fn an_animation_has_the_runs_pictures_at_the_consoles_speed() {
    let shell = Shell::new();
    let clips = "--clip a.GIF --clip a.png --clip-from 25";
    shell.run(&format!("{RUN} --frames 55 {clips} --capture-dir all --capture-from 25"));
    let captured: Vec<_> = (25..55)
        .map(|frame| next_picture(&mut png_reader(shell.read(&format!("all/{frame:06}.png")))))
        .collect();
    assert!(captured[0] != captured[29]);

    let mut apng = png_reader(shell.read("a.png"));
    assert_eq!(apng.info().animation_control.unwrap().num_frames, 30);
    let mut picture = vec![0; 3 * 320 * 224];
    let mut seconds = 0.0;
    for expected in &captured {
        let part = next_picture(&mut apng);
        let frame = apng.info().frame_control.unwrap();
        let place = [frame.x_offset, frame.y_offset, frame.width];
        paste(&mut picture, place.map(|it| it as usize), &part);
        assert!(picture == *expected);
        seconds += f64::from(frame.delay_num) / f64::from(frame.delay_den);
    }
    assert!((seconds - 30.0 * SECONDS_PER_FRAME).abs() < 0.001, "{seconds}");

    let mut gif = gif::Decoder::new(Cursor::new(shell.read("a.GIF"))).unwrap();
    let mut hundredths = 0;
    while let Some(frame) = gif.read_next_frame().unwrap() {
        let palette = frame.palette.as_ref().unwrap().as_chunks::<3>().0;
        let part: Vec<_> = frame.buffer.iter().flat_map(|&it| palette[usize::from(it)]).collect();
        paste(&mut picture, [frame.left, frame.top, frame.width].map(usize::from), &part);
        let on_show = (f64::from(hundredths + 1) / 100.0 / SECONDS_PER_FRAME) as usize;
        assert!(picture == captured[on_show] && frame.delay >= 2, "{hundredths}");
        hundredths += frame.delay;
    }
    assert_eq!(hundredths, 50);
}

#[test]
fn a_clip_that_becomes_interlaced_has_room_for_both_fields() {
    let shell = Shell::new();
    shell.copy("tests/fixtures/states/pal-interlace.bin", "pal.bin");
    shell.run("run pal.bin --region eu --headless --frames 20 --clip a.apng --screenshot a.png");
    let (width, height) = png_reader(shell.read("a.png")).info().size();
    assert!(height >= 448);
    assert_eq!(png_reader(shell.read("a.apng")).info().size(), (2 * width, height));
}

fn field(vgm: &[u8], place: usize) -> usize {
    u32::from_le_bytes(*vgm[place..].first_chunk().unwrap()) as usize
}

/// Each write with its sample. The waits must add up to the header's length, and end at the tag.
fn writes_in(vgm: &[u8]) -> Vec<(usize, &[u8])> {
    let (mut at, mut sample, mut writes) = (0x34 + field(vgm, 0x34), 0, Vec::new());
    while vgm[at] != 0x66 {
        let (length, wait) = match vgm[at] {
            0x50 => (2, 0),
            0x52 | 0x53 => (3, 0),
            0x61 => (3, field(vgm, at + 1) & 0xFFFF),
            short @ 0x70..=0x7F => (1, usize::from(short) - 0x6F),
            other => panic!("command {other:#X}"),
        };
        writes.extend((wait == 0).then_some((sample, &vgm[at..at + length])));
        (at, sample) = (at + length, sample + wait);
    }
    assert_eq!((sample, at + 1), (field(vgm, 0x18), 0x14 + field(vgm, 0x14)));
    writes
}

#[test]
fn a_vgm_has_the_consoles_clocks_the_runs_length_and_a_tag() {
    let shell = Shell::new();
    for (region, clocks) in [("us", [3_579_545, 7_670_453]), ("eu", [3_546_894, 7_600_489])] {
        shell.run(&format!(
            "{RUN} --region {region} --frames 40 --vgm a.vgm --clip a.vgz --wav a.wav"
        ));
        let vgm = shell.read("a.vgm");
        assert_eq!((&vgm[..4], field(&vgm, 4) + 4), (&b"Vgm "[..], vgm.len()));
        assert_eq!([field(&vgm, 0x0C), field(&vgm, 0x2C)], clocks);
        assert_eq!(vgm[0x28..0x2C], [9, 0, 16, 0]);
        assert!(writes_in(&vgm).iter().any(|&(sample, _)| sample > 0));
        let heard = hound::WavReader::open(shell.path("a.wav")).unwrap().duration() as usize;
        assert!(field(&vgm, 0x18).abs_diff(heard * 441 / 480) < 44);

        let tag = &vgm[0x14 + field(&vgm, 0x14)..];
        assert_eq!((&tag[..4], field(tag, 8) + 12), (&b"Gd3 "[..], tag.len()));
        let units: Vec<_> =
            tag[12..].as_chunks().0.iter().map(|&it| u16::from_le_bytes(it)).collect();
        let text = String::from_utf16(&units).unwrap();
        let texts: Vec<_> = text.split_terminator('\0').collect();
        assert_eq!((texts.len(), texts[2]), (11, "STAR CATCHER"));

        let mut unpacked = Vec::new();
        flate2::read::GzDecoder::new(&shell.read("a.vgz")[..]).read_to_end(&mut unpacked).unwrap();
        assert!(unpacked == vgm);
    }
}

#[test]
fn a_vgm_from_a_state_opens_with_what_the_game_had_written() {
    let shell = Shell::new();
    shell.copy("tests/fixtures/states/z80-and-fm.bin", "fm.bin");
    shell.run("run fm.bin --headless --frames 20 --vgm before.vgm --save-state a.state");
    shell.run("run fm.bin --headless --frames 10 --vgm loaded.vgm --load-state a.state");
    shell.run("run fm.bin --headless --frames 30 --vgm unbroken.vgm --clip-from 20");
    let (before, loaded) = (shell.read("before.vgm"), shell.read("loaded.vgm"));
    assert!(loaded == shell.read("unbroken.vgm"));
    let (before, loaded) = (writes_in(&before), writes_in(&loaded));
    let mut set_registers = 0;
    for register in (0x30..0xA3).chain(0xB0..0xB3).filter(|number| number & 3 != 3) {
        let is_to_it = |write: &&(usize, &[u8])| write.1[..2] == [0x52, register];
        let last = before.iter().rfind(is_to_it).unwrap().1;
        assert_eq!(loaded.iter().find(is_to_it), Some(&(0, last)));
        set_registers += usize::from(last[2] != 0);
    }
    assert!(set_registers > 4);
}

#[test]
fn a_clip_that_cannot_be_made_is_refused_before_the_run() {
    let shell = Shell::new();
    shell.copy("roms/star-catcher/rom.bin", "rom.gif");
    for (options, cause) in [
        ("--frames 5 --clip a.txt", "end it with one of .gif"),
        ("--frames 5 --vgm a.gif", "only music"),
        ("--frames 5 --clip rom.gif", "this is a ROM"),
        ("--frames 5 --vgm stars.elf", "own files"),
        ("--frames 5 --plane-b stars.elf", "own files"),
        ("--frames 5 --clip a.png --screenshot a.png", "two outputs"),
        ("--frames 5 --clip a.gif --clip-from 5", "lower --clip-from"),
        ("--frames 5 --clip-from 2", "--clip"),
        ("--frames 2000000 --clip a.gif", "at most 1000000 frames"),
        ("--frames 5 --tiles a.png --tiles-palette 4", "0..=3"),
    ] {
        shell.refuses(&format!("{RUN} {options}"), cause);
    }
    assert_eq!(std::fs::read_dir(shell.path("")).unwrap().count(), 2);
}

/// A script stands in for ffmpeg, and makes a "video" of its two inputs' lengths.
#[cfg(unix)]
#[test]
fn a_video_gets_equal_lengths_of_picture_and_sound_and_a_failure_leaves_the_old_file() {
    const COUNTING: &str = r#"[ "$1" = -version ] && exit
        for word; do case $word in file:*) sound=$video video=${word#file:};; esac; done
        echo $(wc -c) $(wc -c <"$sound") >"$video""#;
    let shell = Shell::new();
    std::fs::create_dir(shell.path("bin")).unwrap();
    let run_with = |script: Option<&str>| {
        if let Some(script) = script {
            // Another process installs it, since a file that any of our threads holds open cannot be run.
            shell.write("bin/script", format!("#!/bin/sh\nPATH=/usr/bin:/bin\n{script}\n"));
            let mut install = std::process::Command::new("install");
            let status = install.args(["script", "ffmpeg"]).current_dir(shell.path("bin")).status();
            assert!(status.unwrap().success());
        }
        let mut command = shell.command(&format!("{RUN} --frames 30 --clip=-a:b.mp4"));
        let output = command.env("PATH", shell.path("bin")).output().unwrap();
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    };
    shell.write("-a:b.mp4", "old");
    for (script, cause) in [
        (None, "-a:b.mp4: a video needs ffmpeg, which is not on the PATH"),
        (Some("echo No such codec >&2; exit 1"), "-a:b.mp4: ffmpeg failed (No such codec)"),
    ] {
        let (status, errors) = run_with(script);
        assert!(status == Some(2) && errors.contains(cause), "{errors}");
        assert_eq!(shell.read("-a:b.mp4"), b"old");
    }
    assert_eq!(run_with(Some(COUNTING)).0, Some(0));
    let samples = (30.0 * SECONDS_PER_FRAME * 48_000.0).round();
    let lengths = format!("{} {}\n", 30 * 3 * 320 * 224, 4.0 * samples);
    assert_eq!(String::from_utf8(shell.read("-a:b.mp4")).unwrap(), lengths);
    assert_eq!(std::fs::read_dir(shell.path("")).unwrap().count(), 3);
}

#[test]
fn tiles_and_planes_keep_their_palette_indices() {
    let shell = Shell::new();
    let planes = "--plane-a a.png --plane-b b.png --plane-window w.png";
    // A recording's edits put a known tile, colour and cell in place, with the planes at 0xC000 and 0xE000.
    let edits = ["vram 0x20 12000003", "cram 0x42 000E", "vram 0xC002 4801", "vram 0xE000 0001"];
    let edits: String = edits.map(|edit| format!("30 set {edit}\n")).concat();
    shell.write("edits.txt", format!("megascope recording 1\n{edits}end\n"));
    let tiles = "--tiles t.png --tiles-palette 2";
    shell.run(&format!("run stars.elf --headless --frames 31 --input edits.txt {tiles} {planes}"));
    let mut tiles = png_reader(shell.read("t.png"));
    assert_eq!(
        (tiles.info().size(), tiles.info().color_type),
        ((256, 512), png::ColorType::Indexed)
    );
    assert_eq!(tiles.info().palette.as_ref().unwrap()[3..6], [255, 0, 0]);
    assert_eq!(tiles.info().trns.as_ref().unwrap()[..2], [0, 255]);
    assert_eq!(next_picture(&mut tiles)[8..16], [1, 2, 0, 0, 0, 0, 0, 3]);
    let mut plane_a = png_reader(shell.read("a.png"));
    assert_eq!(plane_a.info().trns.as_ref().unwrap()[31..34], [255, 0, 255]);
    assert_eq!(next_picture(&mut plane_a)[8..16], [35, 32, 32, 32, 32, 32, 34, 33]);
    assert_eq!(next_picture(&mut png_reader(shell.read("b.png")))[..8], [1, 2, 0, 0, 0, 0, 0, 3]);
    assert_eq!(png_reader(shell.read("w.png")).info().size(), (512, 256));
}
