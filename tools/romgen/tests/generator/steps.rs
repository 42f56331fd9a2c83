//! The phases: their names, their nesting and their order.

use crate::harness::{Rom, in_repository, items, project};
use serde_json::Value;

const START: &str = "start [setup_scene set_scene_mode load_palettes draw_background wait_vsync draw_foreground \
    wait_vsync init_actors scene_on_start actors_on_start preload_sprites]";
const UPDATE: &str = "update [pre_update_actors ?update_timers ?update_tweens scene_update [scene_on_update \
    actors_on_update behaviours [move_actors clear_touching overlap_actor_groups overlap_within_groups collide_scene \
    on_collide] check_triggers ?projectiles ?[move_projectiles ?overlap_projectiles ?collide_projectiles] \
    check_temporary_triggers ?move_particles] ?update_camera ?update_scroll advance_timer check_pause sync_actors]";
const EXIT: &str = "exit [actors_on_exit scene_on_exit free_preloaded_sprites release_actors clear_maps reset_scene \
    clear_images DEBUG ?free_projectiles ?free_arrays ?free_particles reset_image_scroll reset_plane_scroll \
    ?free_threads ?free_timers ?free_tweens ?reset_camera update_vdp_layout START ?update_camera]";
const PAUSE: &str = "pause [pre_update_actors scene_on_pause check_unpause sync_actors]";

/// A step with `?` belongs to a module.
fn expected(process: &str, has_modules: bool, debug: &str) -> String {
    let process = process
        .replace("START", START)
        .replace("DEBUG ", debug)
        .replace("?move_particles]", "?move_particles ]");
    let process = process.replace("?update_camera]", "?update_camera ]");
    let kept: Vec<_> =
        process.split(' ').filter(|step| has_modules || !step.starts_with('?')).collect();
    kept.join(" ").replace('?', "").replace(" ]", "]")
}

/// Joins the parts of a phase that frames cut, and leaves out scripts, the interrupt and the main
/// loop's own time.
fn join(into: &mut Vec<Value>, phases: &Value) {
    let is_step = |phase: &&Value| {
        phase["name"]
            .as_str()
            .is_some_and(|name| !name.contains(".game:") && name != "vertical_interrupt")
            && !matches!(phase["kind"].as_str(), Some("own_code" | "wait"))
    };
    for phase in items(phases).iter().filter(is_step) {
        if phase["continued"] != true || into.is_empty() {
            into.push(serde_json::json!({"name": phase["name"], "children": []}));
        }
        join(into.last_mut().unwrap()["children"].as_array_mut().unwrap(), &phase["children"]);
    }
}

fn written(phase: &Value) -> String {
    let name = phase["name"].as_str().unwrap();
    let children = items(&phase["children"]);
    let inside: Vec<_> = children.iter().map(written).collect();
    if inside.is_empty() { name.into() } else { format!("{name} [{}]", inside.join(" ")) }
}

fn passes(rom: &Rom, last: u32) -> Vec<String> {
    let mut phases = Vec::new();
    rom.frames(0, last).iter().for_each(|frame| join(&mut phases, &frame["phases"]));
    phases.iter().map(written).collect()
}

#[test]
fn with_every_module_each_step_runs_in_its_place() {
    let mut passes =
        passes(&Rom::at(in_repository("roms/demo")).pressing("start@100 start@150 start@160"), 170);
    passes.dedup();
    let order = [START, UPDATE, EXIT, UPDATE, EXIT, UPDATE, PAUSE, UPDATE];
    assert_eq!(passes, order.map(|process| expected(process, true, "")));
}

#[test]
fn boot_runs_a_black_scene_for_two_frames_and_unused_modules_have_no_step() {
    let folder = project("bare", "game \"Bare\"\nscene only { backdrop #ffffff }");
    let rom = Rom::build(&folder, folder.join("out"), &["--debug"]);
    let order = [START, UPDATE, UPDATE, EXIT, UPDATE];
    assert_eq!(passes(&rom, 30)[..5], order.map(|process| expected(process, false, "clear_vdp ")));

    let last_of_boot =
        rom.frames(0, 30).iter().rposition(|frame| frame["scene"] == "boot").unwrap() as u32;
    assert!(rom.picture(last_of_boot).1.iter().all(|&channel| channel == 0));
    assert!(rom.picture(30).1.iter().all(|&channel| channel > 200));

    let elf = crate::harness::text(&rom.read("rom.elf")).to_lowercase();
    for module in [
        "particle",
        "projectile",
        "tween",
        "update_timers",
        "update_camera",
        "update_scroll",
        "array_item",
        "suspend_script",
    ] {
        assert!(!elf.contains(module), "{module} is linked");
    }
}
