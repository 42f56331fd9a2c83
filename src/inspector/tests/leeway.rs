//! The tracker records the same whether it is shown every instruction, or lets chains of them pass.

use super::*;
use crate::console::Console;
use crate::console::observer::{Flow, Step};
use crate::debug::player::{Outcome, Watcher};
use crate::debug::tracker::Events;
use crate::debug::tracker::calls::Call;

struct SeesEveryStep;

impl Watcher for SeesEveryStep {
    fn stepped(&mut self, _: Step, _: Events, _: &Console, _: &[Call]) -> Flow {
        Flow::Continue
    }
}

fn assert_same_records(frames: u64, open: impl Fn() -> Inspector) {
    let (mut chained, mut stepped) = (open(), open());
    for frame in 0..frames {
        chained.finish_frame();
        while stepped.run(None, Some(&mut SeesEveryStep)) != Outcome::FrameEnded {}
        assert_eq!(chained.report(), stepped.report(), "frame {frame}");
        assert_eq!(chained.tables().all(), stepped.tables().all(), "frame {frame}");
    }
    assert_eq!(chained.play.player().snapshot(), stepped.play.player().snapshot());
}

#[test]
fn a_game_with_probes_and_inlined_calls_is_recorded_alike() {
    let game = Game::open(&GameFiles::default()).unwrap();
    assert_same_records(160, || inspect(game.clone(), start(&["start@60", "right@90+60"])));
}

#[test]
fn a_phase_variable_is_recorded_alike() {
    // MOVE.L D0 across its address, among other writes near it.
    let main = for_ever(&[
        &[0x5280, 0x21C0, 0x800E],
        &work(30),
        &[0x31C0, 0x8012, 0x31C0, 0x800E],
        CALL,
        WAIT,
    ]);
    let game = program(&main, SIGNAL, &[&work(20)[..], &[0x5278, 0x8010, RTS]].concat());
    let open = || with_profile(game.clone(), "[phases]\nvariable = '*(u16*)0xFF8010'");
    assert_same_records(4, open);
    let states = after(4, open())
        .report()
        .phases
        .into_iter()
        .filter(|it| it.kind == crate::engine::phases::PhaseKind::State);
    assert_eq!(states.count(), 3);
}
