//! Steps back against steps forward, in a program that interrupts keep cutting into.

use super::*;
use crate::console::clock::MasterClock;
use crate::inspector::Break;
use crate::inspector::stepping::Direction::{Back, Forward};
use crate::inspector::stepping::{Grain, Motion};

include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/stepping/build.rs"));

fn built_with(flags: &str) -> Game {
    let folder = tempfile::tempdir().unwrap();
    let rom = Some(build_stepping_program(folder.path(), flags));
    Game::open(&GameFiles { rom, ..GameFiles::default() }).unwrap()
}

/// The time, and the line that is shown.
fn place(inspector: &Inspector) -> (u64, usize, String) {
    let frames = inspector.stack().frames();
    let line = frames[0].source.map_or(0, |source| source.line);
    let name = format!("{}:{line} at {}", frames[0].function, frames[0].pc);
    (inspector.console().now().0, frames.len(), name)
}

#[test]
fn each_step_back_undoes_a_step_forward() {
    let mut random = fastrand::Rng::with_seed(13);
    for flags in ["-O0", "-O1", "-O2"] {
        let game = built_with(flags);
        for round in 0..8 {
            let mut inspector = after(2, inspect(game.clone(), start(&[])));
            // Half of the walks cross a frame's end, and the others are among horizontal interrupts.
            let frame_end = inspector.console().now();
            let ticks = random.u64(..20_000) + if round % 2 == 0 { 0 } else { 300_000 };
            inspector
                .travel()
                .seek(crate::debug::Moment { frame: 1, clock: MasterClock(frame_end.0 - ticks) });
            while inspector.stack().frames().iter().any(|frame| &*frame.function == "handler") {
                inspector.go(Motion::Out, Forward);
            }
            let grain = [Grain::Line, Grain::Instruction][round / 2 % 2];
            let motion = if round < 4 { Motion::Into(grain) } else { Motion::Over(grain) };
            // A step over calls may leave a function, and the step back then passes over it.
            while round >= 4 && inspector.stack().frames().len() > 1 {
                inspector.go(Motion::Out, Forward);
            }
            let mut stops = Vec::new();
            for _ in 0..16 {
                assert_eq!(inspector.go(motion.clone(), Forward), Break::Stepped);
                stops.push((place(&inspector), inspector.console().state()));
            }
            // Entering an inlined call takes no time.
            stops.dedup_by_key(|stop| stop.0.0);
            let mut from = stops.pop().unwrap().0;
            for (expected, state) in stops.into_iter().rev() {
                assert_eq!(inspector.go(motion.clone(), Back), Break::Stepped);
                let case = format!("{flags}, round {round}, {motion:?} from {from:?}");
                assert_eq!(place(&inspector), expected, "{case}");
                assert!(inspector.console().state() == state, "{case}");
                from = expected;
            }
        }
    }
}

#[test]
fn a_function_that_the_linker_dropped_is_nowhere() {
    for version in [4, 5] {
        let game = built_with(&format!("-O1 -gdwarf-{version} -Wl,--gc-sections"));
        let symbols = &game.symbols;
        assert_eq!(symbols.functions_named("unused").count(), 0);
        let callers = symbols.inlines.calls().iter().map(|call| symbols.function_at(call.start));
        let callers: Vec<_> = callers.map(|caller| caller.map(|it| &*it.name)).collect();
        assert_eq!(callers, [Some("main")], "DWARF {version}");
        assert_eq!(symbols.dropped_code_over_kept().map(|names| names.0), Some("unused"));
    }
}
