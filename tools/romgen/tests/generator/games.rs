//! The games in `roms`, built again and played.

use crate::builds::rebuilt;
use crate::harness::{Rom, in_repository, items, megascope, notes, rows, scratch, text};

#[test]
fn the_demo_starts_pauses_and_can_be_won_without_lag() {
    let demo = Rom::build(&in_repository("roms/demo"), scratch("demo"), &[]);
    assert!(demo.said.contains(
        "Modules: arrays, camera, particles, projectiles, scroll, threads, timers, tweens"
    ));
    for start in [100, 777] {
        let level = &demo.pressing(&format!("start@{start}")).frames(start + 60, start + 60)[0];
        assert!(level["scene"] == "hollow" && items(&level["tables"]["actors"]).len() >= 5);
    }
    let left_alone = demo.pressing("start@100");
    assert_eq!(
        left_alone.eval(
            2000,
            "$scene == \"hollow\" && $cram[17] == current_scene->palettes[17] && $cram[17]"
        ),
        "1"
    );
    assert_eq!(left_alone.pressing("start@200").eval(260, "paused"), "1");

    let jumps: String = (0..36).map(|jump| format!("a@{0}+22 b@{0} ", 170 + jump * 31)).collect();
    let played = left_alone.pressing("right@160+1200").pressing(&jumps);
    // Between these the screen is black, while the level loads.
    played.assert_no_lag(20, 114);
    played.assert_no_lag(120, 1000);
    assert_eq!(played.eval(1400, "best[0] > 0 && $scene == \"title\""), "1");
}

/// The committed demo is the first release's build, so it shows what format 1 must still give.
#[test]
fn the_demo_built_today_plays_as_the_committed_one_does() {
    let committed = Rom::at(in_repository("roms/demo"));
    let fresh = Rom::build(&committed.folder, scratch("demo-again"), &[]);
    assert_eq!(fresh.picture(90), committed.picture(90));
    let play = |rom: &Rom| {
        let rom = rom.pressing("start@100");
        let started = 200 - rom.eval(200, "game_timer").parse::<u32>().unwrap();
        let jumps: String =
            (0..20).map(|jump| format!("a@{0}+22 b@{0} ", started + 50 + jump * 31)).collect();
        let rom = rom.pressing(&format!("right@{}+700 {jumps}", started + 40));
        let frames = rom.frames_with_actors(started + 40, started + 700);
        let actors: Vec<_> =
            frames.iter().map(|frame| rows(frame, "actors", &["x", "y"])).collect();
        (actors, rom.picture(started + 700))
    };
    assert!(play(&fresh) == play(&committed));
}

#[test]
fn crowds_of_scripted_actors_collide_without_lag() {
    let crowd = rebuilt("crowd").pressing("left@60+60 a@90 right@200+150 a@260 start@630");
    crowd.assert_no_lag(20, 1300);
    assert_eq!(crowd.eval(620, "count(actors, simulated) == 33 && touches > 0 && bumps > 0"), "1");
    assert_eq!(crowd.eval(1300, "count(actors, simulated)"), "57");
}

#[test]
fn lantern_passes_its_own_tests() {
    rebuilt("lantern");
    let tests = in_repository("roms/lantern/tests");
    let output = megascope().arg("test").arg(tests).output().unwrap();
    assert!(text(&output.stdout).contains("4 passed, 0 failed"), "{output:?}");
}

#[test]
fn the_lasers_all_change_when_a_create_fails() {
    let rom = rebuilt("models/object-scope");
    assert_eq!(rom.eval(130, "min(actors, frame) < max(actors, frame)"), "1");
    assert_eq!(rom.eval(400, "min(actors, frame) == max(actors, frame)"), "1");
}

#[test]
fn the_scene_starts_before_its_actors_and_exits_after_them() {
    assert_eq!(
        rebuilt("models/scene-processes").eval(300, "seen_at_start * 10 + seen_at_exit"),
        "1"
    );
}

#[test]
fn one_component_starves_the_other() {
    let frames = rebuilt("models/activeness").frames(100, 200);
    assert!(notes(&frames).contains("starves"));
    assert_eq!(rows(&frames[100], "actors", &["simulated"]), "1, 0");
}

#[test]
fn the_static_object_stays_behind() {
    let frames = rebuilt("models/game-objects").frames(0, 100);
    assert!(notes(&frames).contains("is static"));
    assert_eq!(frames[100]["tables"]["actors"][0]["fields"]["x"], 60);
    assert!(frames[100]["tables"]["actors"][1]["fields"]["x"].as_i64().unwrap() > 100);
}

#[test]
fn the_rock_that_was_never_attached_is_not_updated() {
    let rom = rebuilt("models/update-tree");
    assert_eq!(rom.eval(90, "list(actors, x > 60, type == Rock)"), "1, 1, 0");
    assert_eq!(rom.pressing("a@50").eval(90, "list(actors, x > 60, type == Rock)"), "1, 1, 1");
}
