use crate::{Shell, project_file};
use std::fs;

#[test]
fn a_headless_run_writes_what_is_asked_for() {
    let shell = Shell::new();
    shell.run(
        "run stars.elf --headless --frames 40 --capture-dir all --capture-from 37 --wav a.wav",
    );
    shell.run("run stars.elf --headless --frames 40 --screenshot a.png --dump-ram a.ram");
    assert_eq!(fs::read_dir(shell.path("all")).unwrap().count(), 3);
    assert_eq!(shell.read("a.png"), shell.read("all/000039.png"));
    assert_eq!(shell.read("a.png")[16..24], [0, 0, 1, 64, 0, 0, 0, 224]);

    let sound = hound::WavReader::open(shell.path("a.wav")).unwrap();
    assert_eq!((sound.spec().channels, sound.spec().bits_per_sample), (2, 16));
    let [plain, followed, inspected] = ["", "--as-window", "--inspect"]
        .map(|more| shell.json(&format!("bench stars.elf --frames 40 {more}")));
    assert_eq!(plain["samples"], sound.duration());
    assert_eq!(plain["picture_crc"], inspected["picture_crc"]);
    assert_eq!(plain["picture_crc"], followed["picture_crc"]);
    assert!(plain["history_bytes"].is_null() && followed["history_bytes"].is_u64());

    let game = &shell.json("inspect stars.elf --frame 39")["tables"]["game"][0];
    let ram = shell.read("a.ram");
    let ticks = ram[game["address"].as_u64().unwrap() as usize & 0xFFFF..].first_chunk().unwrap();
    assert_eq!(game["fields"]["ticks"], u32::from_be_bytes(*ticks));
}

#[cfg(unix)]
#[test]
fn every_output_follows_a_link_and_spares_a_read_only_file() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    const OUTPUT: &str = "000000.png";
    let run = "run stars.elf --headless --frames 1";
    let mut lines = vec![
        format!("{run} --capture-dir ."),
        format!("trace stars.elf --frame 0 --to 0 -o {OUTPUT}"),
    ];
    let of_a_run = ["screenshot", "wav", "dump-ram", "save-state", "record"];
    lines.extend(of_a_run.map(|option| format!("{run} --{option} {OUTPUT}")));
    lines.extend(["junit", "report", "coverage"].map(|it| format!("test . --{it} {OUTPUT}")));
    for line in lines {
        let shell = Shell::new();
        shell.write(
            "a.test.toml",
            "rom = 'stars.elf'\nframes = 1\n[[expect]]\nframe = 0\nthat = 'pc != 0'",
        );
        shell.write("target", "old");
        symlink("target", shell.path(OUTPUT)).unwrap();
        let set_mode =
            |mode| fs::set_permissions(shell.path("target"), PermissionsExt::from_mode(mode));

        set_mode(0o440).unwrap();
        shell.refuses(&line, "read-only");
        assert_eq!(shell.read(OUTPUT), b"old", "{line}");

        set_mode(0o640).unwrap();
        shell.run(&line);
        assert!(shell.path(OUTPUT).is_symlink() && shell.read("target") != b"old", "{line}");
        let mode = shell.path("target").metadata().unwrap().permissions().mode();
        assert_eq!(mode & 0o777, 0o640, "{line}");
    }
}

#[test]
fn a_folder_opens_its_build_and_a_draft_profile_loads() {
    let shell = Shell::new();
    fs::create_dir_all(shell.path("project/out")).unwrap();
    for (from, to) in [("rom.bin", "rom.bin"), ("rom.elf", "rom.out")] {
        fs::copy(project_file("roms/star-catcher").join(from), shell.path("project/out").join(to))
            .unwrap();
    }
    shell.run("profile project -o project/out/rom.profile.toml");
    shell.refuses("profile project -o project/out/rom.profile.toml", "exists");
    let info = shell.json("info project");
    assert_eq!((&info["title"], &info["region"]), (&"STAR CATCHER".into(), &"us".into()));
    assert!(info["profile"].is_string() && info["symbols"].is_object());
}

#[test]
fn a_trace_holds_each_frames_phases_and_dma() {
    let shell = Shell::new();
    shell.run("trace stars.elf --frame 40 --to 42 -o t.json");
    let trace: serde_json::Value = serde_json::from_slice(&shell.read("t.json")).unwrap();
    let events = trace["traceEvents"].as_array().unwrap();
    let count =
        |name| events.iter().filter(|event| event["name"] == name && event["ph"] == "X").count();
    assert_eq!(["frame 41", "collide", "vertical_interrupt", "DMA"].map(count), [1, 3, 3, 9]);
    let cycles_of = |event: &serde_json::Value| event["args"]["cycles"].as_u64().unwrap();
    let own = events.iter().filter(|event| event["name"] == "main (own code)");
    let reported = ["40", "41", "42"].map(|frame| {
        let phases = shell.json(&format!("inspect stars.elf --frame {frame}"))["phases"].take();
        let own = phases.as_array().unwrap().iter().find(|phase| phase["kind"] == "own_code");
        own.unwrap()["cycles"].as_u64().unwrap()
    });
    assert_eq!(own.map(cycles_of).sum::<u64>(), reported.iter().sum::<u64>());
}

#[test]
fn no_output_replaces_a_rom_an_elf_or_an_input_of_another_kind() {
    let shell = Shell::new();
    shell.copy("roms/star-catcher/rom.bin", "game.bin");
    let mut unsigned = shell.read("game.bin");
    unsigned[0x100..0x110].fill(b' ');
    shell.write("unsigned.bin", unsigned);
    shell.write("a.test.toml", "rom = 'game.bin'\nframes = 1\n[[expect]]\nthat = '1'");
    shell.write("other.srm", [1; 64]);
    shell.run("run --headless --frames 1 --save-state kept --record played");
    let run = "run --headless --frames 1";
    let of_a_run = ["record", "save-state", "sram", "screenshot", "wav", "dump-ram"];
    let mut options = of_a_run.map(|option| format!("{run} --{option}")).to_vec();
    options.extend(["junit", "report", "coverage"].map(|option| format!("test --{option}")));
    options.extend(["trace --frame 0 -o".into(), "diff game.bin game.bin --difference".into()]);
    let own = [("played", "--record"), ("kept", "--save-state"), ("other.srm", "--sram")];
    for file in
        ["game.bin", "unsigned.bin", "stars.elf", "a.test.toml", "played", "kept", "other.srm"]
    {
        let before = shell.read(file);
        for option in &options {
            if !own.iter().any(|own| own.0 == file && option.ends_with(own.1)) {
                shell.refuses(&format!("{option} {file}"), file);
                assert!(shell.read(file) == before, "{option} {file}");
            }
        }
    }
    for both in [
        "--record new --save-state ./new",
        "--sram new --dump-ram new",
        "--capture-dir . --screenshot 000000.png",
    ] {
        shell.refuses(&format!("{run} {both}"), "output");
    }
    shell.refuses("test --junit new --report new", "two outputs");
    for again in 0..2 {
        let carried_on = "--load-state kept --save-state ./kept --dump-ram ram.bin --wav a.wav";
        shell.run(&format!("{run} {carried_on}"));
        shell.refuses("inspect --load-state kept --frame 0", &format!("frame {}", again + 1));
    }
}

#[test]
fn a_recording_that_is_carried_on_keeps_the_frames_that_the_run_does_not_reach() {
    let shell = Shell::new();
    let run = "run stars.elf --headless";
    let presses = "--press left@25+40 --press up@70+10 --press right@90+20";
    let ram_with = |input: &str| {
        shell.run(&format!("{run} --frames 120 {input} --dump-ram ram"));
        shell.read("ram")
    };
    let played = ram_with(&format!("{presses} --record r.txt"));
    shell.run(&format!("{run} --frames 50 --input r.txt --record ./r.txt --save-state s"));
    assert!(ram_with("--input r.txt") == played);
    shell.run(&format!(
        "{run} --frames 25 --input r.txt --record r.txt --load-state s --press down@72+3"
    ));
    assert!(ram_with("--input r.txt") == ram_with(&format!("{presses} --press down@72+3")));
    assert!(ram_with("--input r.txt") != played);
}

#[cfg(unix)]
#[test]
fn an_output_to_standard_output_goes_where_the_shell_sent_that() {
    let shell = Shell::new();
    for line in ["run stars.elf --headless --frames 9 --wav", "trace stars.elf --frame 9 -o"] {
        shell.run(&format!("{line} whole"));
        let piped = shell.command(&format!("{line} /dev/stdout")).output().unwrap();
        assert!(piped.status.success() && piped.stdout == shell.read("whole"), "{line}");

        shell.write("log", "earlier\n");
        let log = fs::File::options().append(true).open(shell.path("log")).unwrap();
        let appended = shell.command(&format!("{line} /dev/stdout")).stdout(log).status();
        assert!(appended.unwrap().success());
        assert!(shell.read("log") == [&b"earlier\n"[..], &shell.read("whole")].concat(), "{line}");
    }
}
