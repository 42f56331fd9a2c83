use super::*;
use crate::console::Console;
use crate::engine::phases::Phase;
use crate::inspector::Break;

fn names(phases: &[Phase]) -> Vec<&str> {
    phases.iter().map(|phase| &*phase.name).collect()
}

#[test]
fn exactly_the_frames_that_overrun_are_lag_frames() {
    for region in [Region::Us, Region::Eu] {
        let start = Start { model: Model::new(region), ..start(&["b@40+1", "b@51+6"]) };
        let inspector = after(70, inspect(demo_game(), start));
        let lagged = inspector.reports.summaries().iter().filter(|summary| summary.timing.lag);
        assert_eq!(lagged.map(|summary| summary.frame).collect::<Vec<_>>(), [40, 51, 53, 55]);
        assert_eq!(&*inspector.reports.growth(&inspector.play, 53)[0].path[0], "overrun");
    }
}

#[test]
fn phases_are_the_main_loops_calls_and_the_interrupt() {
    let report = after(40, demo(&[])).report();
    let tick = "main read_pad steer_player move_actors collide draw_sprites draw_scenery";
    let expected = format!("wait_for_frame vertical_interrupt {tick} wait_for_frame");
    assert_eq!(names(&report.phases).join(" "), expected);
    assert_eq!(names(&report.phases[1].children), ["upload_frame", "update_sound"]);
    let first = &report.phases[0];
    let last = &report.phases[9];
    assert!(first.continued && !first.unfinished && last.unfinished && !last.continued);
    assert_eq!((first.start_line, last.end_line, report.timing.dma_bytes), (224, 223, 162));
    assert!((1..400).contains(&report.phases[2].cycles));
    let in_phases: u32 = report.phases.iter().map(|phase| phase.cycles).sum();
    assert_eq!(in_phases, report.timing.cycles);
    assert!((128_005..=128_006).contains(&report.timing.cycles));
    assert_eq!(report.timeline.dma.len(), 3);
}

#[test]
fn inspecting_changes_nothing() {
    let mut inspector = demo(&[]);
    let mut plain = Console::new(inspector.game().rom.clone(), Model::new(Region::Us));
    for frame in 0..60 {
        plain.run_frame();
        inspector.finish_frame();
        let _ = (
            inspector.report(),
            inspector.tables().all(),
            inspector.expressions().evaluate("*(u16*)0xC00004"),
        );
        if frame % 20 == 5 {
            inspector
                .why()
                .last_write(&inspector.expressions().place_of("game.ticks").unwrap())
                .unwrap();
        }
        assert_eq!(inspector.console().state(), plain.state());
        assert!(inspector.console().picture().rows().eq(plain.picture().rows()));
    }
}

#[test]
fn breaks_come_when_a_condition_rises_and_on_lag() {
    let mut inspector = demo(&["b@60+1"]);
    inspector.breakpoints.frame_end.add_condition("game.ticks >= 10", &inspector.play).unwrap();
    inspector.breakpoints.frame_end.on_lag = true;
    let mut run = || {
        (0..100)
            .find_map(|_| inspector.run_frame())
            .map(|why| (why, number(&inspector, "game.ticks"), inspector.play.shown_frame()))
    };
    assert!(matches!(run(), Some((Break::Condition(_), 10.0, _))));
    assert!(matches!(run(), Some((Break::Lag, _, Some(60)))));
}

#[test]
fn probes_name_phases_warn_and_stop() {
    let mut inspector = demo_with_profile(
        "[[probe]]\nenter = 'collide'\nphase = 'collide {game.ticks}'\n\
         [[probe]]\nreturn = 'read_pad'\nwhen = 'game.ticks == 20'\nwarn = 'late'\n\
         [[probe]]\nenter = 'draw_sprites'\nwhen = 'game.ticks == 21'\nstop = 'here'\n",
    );
    assert_eq!((0..100).find_map(|_| inspector.run_frame()), Some(Break::Stop("here".into())));
    assert_eq!(&*inspector.stack().entries()[0].function, "draw_sprites");
    assert!(names(&inspector.report().phases).contains(&"collide 20"));
    assert_eq!(
        inspector.play.notes().iter().map(|note| &*note.text).collect::<Vec<_>>(),
        ["late", "here"]
    );
}

#[test]
fn a_variable_can_name_the_phases() {
    let inspector = after(40, demo_with_profile("[phases]\nvariable = 'game.ticks'\n"));
    let ticks = number(&inspector, "game.ticks");
    let report = inspector.report();
    let expected = [(ticks - 1.0).to_string(), "vertical_interrupt".into(), ticks.to_string()];
    assert_eq!(names(&report.phases), expected);
    assert_eq!(report.phases.iter().map(|phase| phase.cycles).sum::<u32>(), report.timing.cycles);
    assert_eq!(
        names(&report.phases[2].children),
        ["draw_sprites", "draw_scenery", "wait_for_frame"]
    );
}

#[test]
fn the_lowest_stack_pointer_has_24_bits_in_a_frame_without_calls() {
    // The stack starts at 0xFFFFF000, and the interrupts are masked.
    let game = program(&[0x4FF8, 0xF000, 0x46FC, 0x2700, 0x60FE], &[RTE], &[]);
    assert_eq!(number(&after(3, inspect(game, start(&[]))), "$lowest_sp"), f64::from(0xFF_F000));
}
