//! The edit loop: all mistakes at once, long scripts, watching, and finding the compiler.

use crate::harness::{ROMGEN, Rom, project, refusal, text, write_png};
use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

#[test]
fn a_build_tells_each_mistake_once_and_none_that_follows_from_another() {
    let source = "game \"G\" { first scene nowhere }
        sprite gone \"gone.png\" { animation walk 0, 1 }
        var broken = 1 +
        music tune \"gone.vgm\"
        component Shared { on start { helth = 1 } }
        actor A { sprite gone; use Shared; on update { when broken > 0 { animation = walk } } }
        actor B { use Shared }
        scene s {
            place C
            map \"gone.tmx\"; trigger door for A { }
            on start {
                let first = “a”
                let second = missing; text \"{first}{second}\" at 0, 0
                when absent > 1 {
                    go to t
                }
                play music tune
            }
        }";
    let said = refusal(&project("all-mistakes", source));
    let lines: Vec<_> =
        said.split("main.game:").skip(1).filter_map(|rest| rest.split(':').next()).collect();
    assert_eq!(lines, ["1", "2", "3", "4", "5", "9", "10", "12", "13", "14", "15"], "{said}");
    assert!(said.contains("11 errors"));
}

#[test]
fn long_scripts_are_cut_into_parts_that_do_the_same() {
    let lines = |line: &dyn Fn(u32) -> String| (0..200).map(line).collect::<Vec<_>>().join("\n");
    let chain = lines(&|n| format!("else if step == {n} {{ chosen += {n}; local += 1 }}"));
    let waits = lines(&|n| {
        format!(
            "if local > {n} and A.x == {} {{ A.y += 1; if {n} % 50 == 0 {{ wait 1 }}; local += 1; A.y += 1 }}",
            n % 2
        )
    });
    let source = format!(
        "game \"G\"; var step = 150; var chosen; var total; actor A {{ dynamic }}
        scene s {{ place A; place A at 1, 0; place A at 5, 0
        on start {{ let local = 0
            if step < 0 {{ }} {chain}
            when A.x < 5 {{ repeat 2 {{ {waits} }}; A.angle = 9 }}
            total = local
            if total {{ return }}; total = 0 }} }}"
    );
    let rom = Rom::of("long", source);
    assert!(text(&rom.read("game.h")).contains("_part_9("));
    assert_eq!(rom.eval(60, "chosen == 150 && total == 401"), "1");
    assert_eq!(rom.eval(60, "list(actors, y * 10 + angle)"), "4009, 4009, 0");
}

#[test]
fn watching_builds_after_each_change_and_outlives_a_mistake() {
    let source =
        |value: &str| format!("game \"G\"; var n = {value}; scene s {{ foreground \"new.png\" }}");
    let folder = project("watch", source("1"));
    let options = ["--watch", "--", "--headless", "--frames", "30", "--screenshot", "shot.png"];
    let mut command = Command::new(ROMGEN);
    let mut child = command
        .arg("run")
        .args(options)
        .current_dir(&folder)
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut has_built = || {
        lines
            .by_ref()
            .take_while(|line| !line.starts_with("Watching"))
            .filter(|line| line.starts_with("Wrote"))
            .count()
            == 1
    };
    let mut results = vec![has_built()];
    write_png(&folder.join("new.png"), 8, 8, |_, _| [255; 3]);
    results.push(has_built());
    for value in ["+", "22"] {
        fs::write(folder.join("main.game"), source(value)).unwrap();
        results.push(has_built());
    }
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(results, [false, true, false, true]);
    assert!(folder.join("shot.png").is_file());
    assert_eq!(Rom::at(folder.join("out")).eval(30, "n"), "22");
}

#[cfg(unix)]
#[test]
fn the_compiler_is_found_where_homebrew_and_sgdk_put_it() {
    let path = std::env::var_os("PATH").unwrap();
    let real = std::env::split_paths(&path)
        .map(|folder| folder.join("m68k-linux-gnu-gcc"))
        .find(|file| file.is_file())
        .unwrap();
    for (variable, name) in [("HOMEBREW_PREFIX", "m68k-elf-gcc"), ("GDK", "gcc")] {
        let folder = project("kit", "game \"G\"; scene s");
        fs::create_dir(folder.join("bin")).unwrap();
        std::os::unix::fs::symlink(&real, folder.join("bin").join(name)).unwrap();
        let mut command = Command::new(ROMGEN);
        let output = command
            .arg("build")
            .arg(&folder)
            .env("PATH", &folder)
            .env_remove("ROMGEN_CC")
            .env(variable, &folder)
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", text(&output.stderr));
    }
}
