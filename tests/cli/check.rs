//! `check`: each rule finds the ROM that breaks it, at the right place, and spares its twin.

use super::{Shell, project_file};
use serde_json::{Value, json};

/// The exit status and the findings, without the note on the harness's blank checksum.
fn check(shell: &Shell, arguments: &str) -> (Option<i32>, Vec<Value>) {
    let (status, output, errors) = shell.try_run(&format!("check {arguments} --json"));
    let report: Value = serde_json::from_str(&output).unwrap_or_else(|_| panic!("{errors}"));
    let findings = report["findings"].as_array().unwrap().iter();
    (status, findings.filter(|finding| finding["rule"] != "header-checksum").cloned().collect())
}

#[test]
fn each_rule_has_a_rom_that_breaks_it_and_a_clean_twin() {
    let shell = Shell::new();
    shell.make_test_rom("rules");
    let sources: Vec<_> = project_file("test-roms/rules").read_dir().unwrap().collect();
    assert_eq!(sources.len(), 25);
    for source in sources.into_iter().map(|entry| entry.unwrap().path()) {
        let rule = source.file_stem().unwrap().to_str().unwrap();
        assert_eq!(
            check(&shell, &format!("rules/{rule}.clean.elf --frames 24")),
            (Some(0), vec![])
        );

        let broken = format!("rules/{rule}.broken.elf --frames 24");
        let (status, findings) = check(&shell, &broken);
        let [finding] = &findings[..] else { panic!("{rule}: {findings:?}") };
        assert_eq!(finding["rule"], rule);
        assert_eq!(status, Some(i32::from(finding["severity"] != "note")), "{rule}");
        assert_eq!(check(&shell, &format!("{broken} --allow {rule}")), (Some(0), vec![]));

        let text = std::fs::read_to_string(&source).unwrap();
        let Some(index) = text.lines().position(|line| line.contains("HERE")) else {
            assert!(finding["pc"].is_null() && finding["stack"] == json!([]), "{rule}");
            continue;
        };
        let function = match rule {
            "stack-overflow" => "descend",
            "vdp-command-split" => "on_frame",
            _ => "subject",
        };
        assert_eq!(
            (&finding["function"], &finding["line"]),
            (&function.into(), &(index + 1).into())
        );
        assert_eq!(finding["file"], format!("rules/{rule}.c"));
        let stack = finding["stack"].as_array().unwrap();
        for key in ["function", "pc", "file", "line"] {
            assert_eq!(stack[0][key], finding[key], "{rule}");
        }
        let outermost = stack.iter().rev().take(2).map(|entry| &entry["function"]);
        assert_eq!(Vec::from_iter(outermost), ["main", "subject"], "{rule}");
        assert_eq!(check(&shell, &format!("{broken} --allow {rule}:{function}")).1.len(), 0);
        assert_eq!(check(&shell, &format!("{broken} --allow {rule}:main")).1.len(), 1);
    }
}

/// The findings of the game in `test-roms/mistakes`, as their rules and lines.
fn mistakes_found(shell: &Shell, build: &str, options: &str) -> Vec<(String, Value)> {
    let rom = format!("mistakes/{build}.elf");
    shell.make_test_rom(&shell.path(&rom).display().to_string());
    let findings = check(shell, &format!("{rom} --frames 70 {options}")).1;
    let blame = |finding: &Value| {
        assert_eq!(finding["stack"][0]["line"], finding["line"], "{build}");
        (finding["rule"].as_str().unwrap().to_owned(), finding["line"].clone())
    };
    findings.iter().map(blame).collect()
}

#[test]
fn each_mistake_with_memory_is_blamed_on_its_line_however_the_game_is_optimised() {
    let shell = Shell::new();
    let source = std::fs::read_to_string(project_file("test-roms/mistakes/game.c")).unwrap();
    let marked = source.lines().zip(1..).filter_map(|(text, line)| {
        let (number, rule) = text.strip_suffix(" */")?.rsplit_once("/* ")?.1.split_once(' ')?;
        Some((number.parse().ok()?, vec![(rule.to_owned(), json!(line))]))
    });
    let cases: Vec<(u32, _)> = marked.chain([(0, vec![])]).collect();
    assert_eq!(cases.len(), 22);
    for (number, expected) in cases {
        for build in ["plain", "optimised"].map(|kind| format!("{number}.{kind}")) {
            assert_eq!(mistakes_found(&shell, &build, ""), expected, "{build}");
        }
    }
}

#[test]
fn a_list_of_names_and_the_source_give_the_sizes_of_arrays_in_ram_and_rom() {
    let shell = Shell::new();
    std::fs::create_dir(shell.path("src")).unwrap();
    shell.write("src/game.c", "unsigned short scores[24];\nconst unsigned short speeds[20] = {1};");
    for (number, array) in [(0, None), (15, Some("`scores`")), (16, Some("`speeds`"))] {
        let elf = shell.path(&format!("mistakes/{number}.optimised.elf"));
        shell.make_test_rom(&elf.display().to_string());
        let tool = |name: &str, flag: &str| {
            let mut command = std::process::Command::new(format!("m68k-linux-gnu-{name}"));
            command.arg(flag).arg(&elf);
            command
        };
        assert!(tool("objcopy", "-Obinary").arg(shell.path("rom.bin")).status().unwrap().success());
        assert!(tool("strip", "--strip-debug").status().unwrap().success());
        shell.write("names.txt", tool("nm", "-n").output().unwrap().stdout);
        let findings = check(&shell, "rom.bin --symbols names.txt --source src --frames 70").1;
        let named = findings.iter().map(|it| {
            it["message"].as_str().unwrap().split(' ').find(|word| word.starts_with('`'))
        });
        assert_eq!(
            Vec::from_iter(named.map(|it| it.unwrap().trim_end_matches(','))),
            Vec::from_iter(array)
        );
    }
}

#[test]
fn the_rules_of_memory_take_up_a_game_in_the_middle() {
    let shell = Shell::new();
    for (build, rules) in [("0.plain", &[][..]), ("13.plain", &["released-sprite"])] {
        let from_power_on = mistakes_found(&shell, build, "");
        assert_eq!(Vec::from_iter(from_power_on.iter().map(|found| &found.0)), rules);
        for frame in 6..=12 {
            shell.run(&format!(
                "run mistakes/{build}.elf --headless --frames {frame} --save-state middle"
            ));
            assert_eq!(
                mistakes_found(&shell, build, "--load-state middle"),
                from_power_on,
                "{frame}"
            );
        }
    }
}

const OWN_PROFILE: &str = r#"version = 2
[tables.figures]
list = "firstSprite"
next = "next"
tiles = ["attribut", 4]

[check.heap]
start = "&_bend"
size = 0xFFFE
in_use = 1

[check.sprite_pool]
type = "Sprite"
first = "&spritesPool->bank->sprite"
stride = "sizeof(Slot)"
count = 8
flags = "status"
in_use = 0x8000
read_on_release = "next"
callback = "onFrameChange"

[check.sprite_tiles]
first = 1000
count = 200
table = "figures"
game_loads = "!(status & 0x400)"
"#;

#[test]
fn a_profile_of_ones_own_can_describe_an_engine_to_the_checker() {
    let shell = Shell::new();
    shell.write("own.toml", OWN_PROFILE);
    shell.write("silent.toml", "version = 2");
    assert_eq!(mistakes_found(&shell, "0.plain", "--profile own.toml"), []);
    for (number, rule) in
        [(5, "use-after-free"), (6, "heap-header"), (8, "released-sprite"), (11, "sprite-tiles")]
    {
        let build = format!("{number}.plain");
        let found = mistakes_found(&shell, &build, "--profile own.toml");
        assert_eq!(Vec::from_iter(found.iter().map(|found| &found.0)), [rule]);
        assert_eq!(mistakes_found(&shell, &build, "--profile silent.toml"), []);
    }
    for (right, wrong, complaint) in [
        ("\"&_bend\"", "0x1000", "own.toml:8: a heap cannot have a header at 0x001000; give"),
        ("0xFFFE", "0x10000", "own.toml:9: `65536` is no mask"),
        ("in_use = 1", "in_use = 2", "own.toml:10: `size` and `in_use` share a bit"),
        ("in_use = 1", "in_use = 1\nfree = '*_free'", "own.toml:11: `*_free` names no function"),
        ("\"Sprite\"", "\"u16\"", "own.toml:13: `u16` is no struct"),
        ("\"status\"", "\"statis\"", "own.toml:17: the sprite's type has no field `statis`"),
        ("0x8000", "0x8001", "own.toml:18: `32769` is not one bit of `status`"),
        ("\"onFrameChange\"", "\"x\"", "own.toml:20: `x` is no pointer"),
        ("\"figures\"", "\"sprites\"", "own.toml:25: there is no table `sprites`"),
        ("tiles = [\"attribut\", 4]", "", "own.toml:25: the table `figures` does not give"),
    ] {
        shell.write("own.toml", OWN_PROFILE.replacen(right, wrong, 1));
        shell.refuses("check mistakes/0.plain.elf --frames 1 --profile own.toml", complaint);
    }
}

#[test]
fn the_text_and_a_failed_test_give_the_call_stack() {
    let shell = Shell::new();
    shell.make_test_rom("rules");
    let rom = "rules/rom-write.broken.elf";
    shell.write("a.test.toml", format!("rom = '{rom}'\nframes = 24\n[[expect]]\nfindings = false"));
    for line in [&format!("check {rom} --frames 24"), "test"] {
        let (status, output, _) = shell.try_run(line);
        assert!(
            status == Some(1) && output.contains("from main at harness/subject.c:9"),
            "{output}"
        );
    }
}

#[test]
fn the_header_rules_follow_the_header() {
    let shell = Shell::new();
    let rules = |change: &dyn Fn(&mut Vec<u8>)| {
        let mut rom = std::fs::read(project_file("test-roms/hardware/pads.bin")).unwrap();
        let words = rom[0x200..].as_chunks().0.iter().map(|&word| u16::from_be_bytes(word));
        let sum = words.fold(0, u16::wrapping_add);
        rom[0x18E..0x190].copy_from_slice(&sum.to_be_bytes());
        change(&mut rom);
        shell.write("rom.bin", rom);
        let report: Value =
            serde_json::from_str(&shell.try_run("check rom.bin --frames 1 --json").1).unwrap();
        let findings = report["findings"].as_array().unwrap().iter();
        findings
            .map(|finding| format!("{} {}", finding["severity"], finding["rule"]).replace('"', ""))
            .collect::<Vec<_>>()
            .join(", ")
    };
    assert_eq!(rules(&|_| {}), "");
    assert_eq!(rules(&|rom| rom[0x18F] ^= 1), "note header-checksum");
    assert_eq!(rules(&|rom| rom[0x1A6] = 2), "note header-size");
    assert_eq!(rules(&|rom| rom[0x1F0..0x1F3].fill(b' ')), "warning header-region");
    assert_eq!(rules(&|rom| rom[0x100] = b'M'), "error tmss");
    let as_sgdk_sums = |rom: &mut Vec<u8>| {
        for half in [0, 1] {
            rom[0x18E + half] ^=
                rom[half..].iter().step_by(2).fold(0, |parity, byte| parity ^ byte);
        }
    };
    assert_eq!(rules(&as_sgdk_sums), "");
}

#[test]
fn the_demo_has_no_errors_or_warnings() {
    Shell::new().run("check --frames 600 --press start@120 --press right@200+300 --press c@300");
}

#[test]
fn a_mistyped_allowance_is_refused() {
    Shell::new().refuses("check --frames 1 --allow adress-error", "did you mean `address-error`");
    Shell::new().refuses("check --frames 1 --allow rom-write:mian", "no function `mian`");
}

#[test]
fn an_animation_that_goes_on_in_the_next_array_is_no_overrun() {
    let shell = Shell::new();
    shell.write("play.txt", "megascope recording 1\nstop 88\n12 hold start\n17 hold none\n27 hold left\n46 hold right\n77 hold none\nend\n");
    shell.run("check --input play.txt --frames 100");
}
