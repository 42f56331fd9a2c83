use super::*;
use crate::debug::player::Snapshot;
use crate::debug::recording::{Builds, Recording};
use crate::debug::save_state::SaveState;
use crate::inspector::reports::FrameReport;
use crate::inspector::stepping::Grain;
use crate::inspector::stepping::{Direction, Motion};

const FRAMES: u64 = 90;

/// Everything that can be seen of the present.
fn sight(inspector: &Inspector) -> (Snapshot, u32, FrameReport) {
    let picture = crc32fast::hash(&inspector.console().picture().to_rgb());
    (inspector.play.session.player().snapshot(), picture, inspector.report())
}

/// Runs a frame, and returns the FM chip's own samples.
fn listen(inspector: &mut Inspector) -> Vec<[i16; 2]> {
    inspector.play.outputs().mixer().take_fm_recording();
    inspector.finish_frame();
    inspector.play.outputs().mixer().take_fm_recording()
}

#[test]
fn going_back_and_forward_gives_the_unbroken_run() {
    // The smaller cap holds only a few snapshots.
    for cap in [DEFAULT_HISTORY_BYTES, 50_000] {
        let mut inspector = Inspector::new(demo_game(), start(PLAY), Some(cap)).unwrap();
        let run: Vec<_> =
            (0..FRAMES).map(|_| (listen(&mut inspector), sight(&inspector))).collect();
        assert!(inspector.play.history_bytes().unwrap() <= cap);
        assert!(run[60].0.iter().any(|&sample| sample != run[60].0[0]));
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..10 {
            let frame = random.usize(..run.len() - 1);
            inspector.travel().seek_frame(frame as u64);
            assert_eq!(sight(&inspector), run[frame].1);
            assert!((listen(&mut inspector), sight(&inspector)) == run[frame + 1], "after {frame}");
        }
    }
}

#[test]
fn saving_and_loading_anywhere_gives_the_unbroken_run() {
    let mut unbroken = demo(PLAY);
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..8 {
        unbroken = after(random.u64(1..14), unbroken);
        (0..random.u8(..3) * 40)
            .for_each(|_| drop(unbroken.go(Motion::Into(Grain::Instruction), Direction::Forward)));
        let bytes = unbroken.play.session.save_state().to_bytes();
        let state = Some(SaveState::from_bytes(&bytes, &unbroken.game().rom).unwrap());
        let mut loaded = inspect(demo_game(), Start { state, ..start(PLAY) });
        for _ in 0..3 {
            assert_eq!(sight(&loaded), sight(&unbroken));
            let heard = listen(&mut loaded);
            let expected = listen(&mut unbroken);
            // Samples from before a state within a frame are not made again.
            assert!(expected.ends_with(&heard) && heard.len() > 800);
        }
    }
}

#[test]
fn a_state_from_within_a_loops_first_turns_keeps_the_loop_busy() {
    // Counts up to a variable. Without its first instructions, a turn would only count its spare time.
    let game = program(&[0x5280, 0xB0B8, 0x8000, 0x66F8], &[RTE], &[]);
    let mut unbroken = inspect(game.clone(), start(&[]));
    for step in 0..12 {
        unbroken.go(Motion::Into(Grain::Instruction), Direction::Forward);
        let bytes = unbroken.play.session.save_state().to_bytes();
        let state = Some(SaveState::from_bytes(&bytes, &game.rom).unwrap());
        let loaded = after(2, inspect(game.clone(), Start { state, ..start(&[]) }));
        assert_eq!(loaded.report().timing.idle_cycles, 0, "step {step}");
    }
}

#[test]
fn each_step_back_undoes_a_step_forward() {
    for motion in [
        Motion::Frame,
        Motion::Phase,
        Motion::Scanline,
        Motion::Into(Grain::Line),
        Motion::Into(Grain::Instruction),
    ] {
        let mut inspector = after(40, demo(&[]));
        let mut stops = Vec::new();
        for _ in 0..12 {
            inspector.go(motion.clone(), Direction::Forward);
            stops.push((inspector.play.moment(), inspector.play.session.player().snapshot()));
        }
        assert!(stops.is_sorted_by(|first, second| first.0 < second.0), "{motion:?}");
        for (moment, snapshot) in stops.into_iter().rev() {
            assert_eq!(inspector.play.moment(), moment, "{motion:?}");
            assert_eq!(inspector.play.session.player().snapshot(), snapshot, "{motion:?}");
            inspector.go(motion.clone(), Direction::Back);
        }
    }
}

#[test]
fn edits_freezes_and_resets_are_replayed_from_history_and_from_a_recording() {
    let mut inspector = after(40, demo(PLAY));
    let [score, ticks] =
        ["game.score", "game.ticks"].map(|name| inspector.expressions().place_of(name).unwrap());
    (0..5).for_each(|_| drop(inspector.go(Motion::Phase, Direction::Forward)));
    inspector.edit().set(&score, "500").unwrap();
    inspector.edit().freeze(&ticks, "7").unwrap();
    inspector = after(20, inspector);
    assert_eq!(number(&inspector, "game.ticks"), 7.0);
    assert!(number(&inspector, "game.score") > 400.0);
    let frozen = sight(&inspector);
    inspector.edit().thaw(&ticks);
    inspector = after(2, inspector);
    assert_eq!(number(&inspector, "game.ticks"), 9.0);
    inspector.edit().press_reset();
    inspector = after(30, inspector);
    let end = sight(&inspector);

    for (frame, expected) in [(59, &frozen), (91, &end)] {
        inspector.travel().seek_frame(frame);
        assert_eq!(&sight(&inspector), expected);
    }
    let text = inspector.play.session.recording().to_string();
    let recording = Recording::parse(&text, &inspector.game().rom, Builds::ThisOne).ok();
    assert_eq!(sight(&after(92, inspect(demo_game(), Start { recording, ..start(&[]) }))), end);
}

#[test]
fn a_button_in_the_past_replaces_the_future() {
    let mut inspector = after(80, demo(&[]));
    inspector.travel().seek_frame(44);
    inspector.set_controls(["left".parse().unwrap(), Default::default()].into());
    assert_eq!((inspector.play.frames(), inspector.reports.summaries().len()), (0..45, 45));
    inspector = after(30, inspector);
    inspector.travel().seek_frame(70);
    assert_eq!(sight(&inspector), sight(&after(71, demo(&["left@45+99"]))));
}

#[test]
fn the_past_can_be_read_without_going_there() {
    let mut inspector = after(50, demo(PLAY));
    let tables = inspector.tables().all();
    let ticks = number(&inspector, "game.ticks");
    inspector = after(20, inspector);
    let all: Vec<_> = inspector.profile().tables.iter().collect();
    assert_eq!(inspector.tables().on_show_at(49, &all, false), tables);
    let series = inspector
        .expressions()
        .series(&inspector.expressions().compile("game.ticks").unwrap(), 48..50);
    assert_eq!(series, [(48, Some(ticks - 1.0)), (49, Some(ticks))]);
    assert_eq!(inspector.tables().on_show_at(70, &all, false), []);
}
