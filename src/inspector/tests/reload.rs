//! Going on with a game's next build, without a window.

use super::*;
use crate::debug::save_state::SaveState;
use crate::inspector::breakpoints::{Breakpoint, Trigger};
use crate::inspector::reload::{GameSource, Replay};

fn reload(
    running: &mut Inspector,
    build: Game,
    replay: Option<&Replay>,
) -> (Inspector, Vec<String>) {
    let source = GameSource {
        files: demo_files(),
        battery: None,
        battery_copy: None,
        history_bytes: DEFAULT_HISTORY_BYTES,
    };
    source.reload(running, build, Model::new(Region::Us), replay).unwrap()
}

#[test]
fn the_next_build_follows_the_buttons_but_not_the_edits() {
    let mut edited = after(30, demo(PLAY));
    let score = edited.expressions().place_of("game.score").unwrap();
    edited.edit().freeze(&score, "500").unwrap();
    edited = after(50, edited);
    let replay = Replay::of(&edited.play, 10).unwrap();
    assert_eq!(replay.last_frame(), 79);
    let (next, _) = reload(&mut edited, demo_game(), Some(&replay));
    assert!(after(80, next).console().state() == after(80, demo(PLAY)).console().state());
}

#[test]
fn breakpoints_that_one_build_has_no_names_for_come_back_in_the_next() {
    let mut first = demo(&[]);
    let in_function = Breakpoint::new(Trigger::Function("collide".into()));
    first.breakpoints.add(in_function.clone(), &first.play).unwrap();
    first.breakpoints.frame_end.add_condition("game.ticks == 9", &first.play).unwrap();
    first.breakpoints.frame_end.on_lag = true;

    let (mut nameless, warnings) = reload(&mut first, program(&[RTS], &[RTE], &[RTS]), None);
    assert_eq!(warnings.iter().filter(|it| it.contains("waits for another build")).count(), 2);
    assert!(nameless.breakpoints.all().is_empty());

    let (last, warnings) = reload(&mut nameless, demo_game(), None);
    assert_eq!(warnings, [""; 0]);
    assert_eq!(last.breakpoints.all()[0].asked, in_function);
    assert!(last.breakpoints.frame_end.conditions().eq(["game.ticks == 9"]));
    assert!(last.breakpoints.frame_end.on_lag);
}

#[test]
fn a_play_that_began_at_a_state_is_replayed_from_power_on() {
    let bytes = after(70, demo(PLAY)).play.state().to_bytes();
    let state = Some(SaveState::from_bytes(&bytes, &demo_game().rom).unwrap());
    let mut loaded = after(10, inspect(demo_game(), Start { state, ..start(&[]) }));
    let replay = Replay::of(&loaded.play, 79).unwrap();
    let (next, _) = reload(&mut loaded, demo_game(), Some(&replay));
    assert!(after(80, next).console().state() == after(80, demo(PLAY)).console().state());
}
