//! What things cost in the console's cycles, and that the quick paths do as the plain ones do.

use crate::harness::{Rom, items, scramble, write_png};

const FRAME_CYCLES: u64 = 128_006;

fn busiest(rom: &Rom, first: u32, last: u32) -> u64 {
    rom.frames_with_actors(first, last)
        .iter()
        .map(|frame| frame["timing"]["busy_cycles"].as_u64().unwrap())
        .max()
        .unwrap()
}

/// An actor with a child takes the C, and one without takes the assembly. Each pair must stay together.
#[test]
fn the_inner_loops_move_actors_as_the_c_does() {
    let behaviours = [
        "platformer",
        "platformer speed 7, friction 0.125, gravity 1",
        "platformer gravity 1.5",
        "topdown",
    ];
    let types: String = (0..4)
        .zip(behaviours)
        .map(|(n, behaviour)| {
            format!("actor T{n} {{ box {}, {}; {behaviour}; use Whims }}\n", 3 + n * 7, 20 - n * 5)
        })
        .collect();
    let pair = |n: u32| {
        let place = format!(
            "place T{} at {}, {} {{ seed = {n}",
            n % 4,
            30 + scramble(n) % 260,
            16 + scramble(n + 99) % 40
        );
        format!("{place}; team = {n} }}; {place}; team = {n}; place Child }}\n")
    };
    let source = |format| {
        format!("game \"G\" {{ format {format} }}; var apart; var landings; context Child
        component Whims {{ var seed; var marks
            on update {{
                marks = marks * 3 + on_floor + 2 * on_ceiling + 4 * on_left_wall + 8 * on_right_wall
                landings += on_floor
                seed = seed * 75 + 74 + timer
                let whim = seed >> 5 & 63
                if whim < 4 {{ vx = (seed >> 11) * 0.3 }} else if whim < 6 {{ vy = (seed >> 11) * 0.6 }}
                else if whim < 16 {{ ax = (seed >> 12) * 0.1 }} else if whim == 16 {{ x += seed >> 11 }} else if whim == 17 {{ y -= 1 }}
                x = max(12, min(308, x))
                if timer == 200 + team * 3 {{ clear tile at x, y + 14 }}
            }} }}
        {types}
        scene s {{ map \"meadow.tmx\"; {} }}", (0..8).map(pair).collect::<String>())
    };
    for format in [1, 2] {
        let rom = Rom::of("twins", source(format));
        let fields = "x * 7 + y * 1001 + marks + part_x + part_y * 3 + (int)(vx * 256) + (int)(vy * 256) + box.top + box.left";
        let sums = rom.megascope(
            "inspect",
            &[
                "--frame",
                "40",
                "--to",
                "900",
                "--eval",
                &format!("list(actors, {fields}, type != Child)"),
            ],
        );
        let lagging = rom
            .frames_with_actors(40, 900)
            .iter()
            .filter(|frame| frame["timing"]["lag"] == true)
            .count();
        let differs = |line: &&str| {
            line.rsplit(": ")
                .next()
                .unwrap()
                .split(", ")
                .collect::<Vec<_>>()
                .chunks(2)
                .any(|pair| pair[0] != pair[1])
        };
        assert_eq!((sums.lines().count(), sums.lines().find(differs), lagging), (861, None, 0));
        assert_eq!(rom.eval(900, "landings > 2000"), "1");
    }
}

#[test]
fn sleepers_and_an_unchanged_line_cost_next_to_nothing() {
    let build = |name, places: &str, line: &str| {
        let source = format!("game \"G\" {{ format 2 }}; var score = 12345; var lives = 3; sprite coin \"art/coin.png\" size 16, 16
            actor Coin {{ sprite coin }}; scene s {{ foreground \"wide.png\"; hud 2; {places}
            on update {{ camera at 160 + timer * 2, 0; {line} }} }}");
        Rom::with(name, source, |folder| {
            write_png(&folder.join("wide.png"), 8000, 8, |_, _| [0; 3])
        })
    };
    let bare = busiest(&build("bare-level", "", ""), 60, 300);
    let coins: String =
        (0..300).map(|n| format!("place Coin at {}, {}\n", 1200 + n * 22, n % 7 * 30)).collect();
    let asleep = build("asleep", &coins, "");
    asleep.assert_said(&["300 actors in s sleep"]);
    assert!(busiest(&asleep, 60, 300) - bare < FRAME_CYCLES / 20);
    assert!((10..40).contains(&items(&asleep.frames(1200, 1200)[0]["tables"]["actors"]).len()));
    asleep.assert_clean(1200);
    let with_line = build("hud", "", "text \"SCORE {score:6} LIVES {lives} BEST {score}\" at 1, 0");
    assert!(busiest(&with_line, 60, 300) - bare < FRAME_CYCLES / 100);
}
