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
    let [plain, inspected] =
        ["", "--inspect"].map(|more| shell.json(&format!("bench stars.elf --frames 40 {more}")));
    assert_eq!(plain["samples"], sound.duration());
    assert_eq!(plain["picture_crc"], inspected["picture_crc"]);

    let (game, ram) =
        (&shell.json("inspect stars.elf --frame 39")["tables"]["game"][0], shell.read("a.ram"));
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
