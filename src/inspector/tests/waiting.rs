use super::*;
use crate::engine::phases::PhaseKind;
use crate::inspector::reports::FrameReport;

fn settled(main: &[u16], handler: &[u16], function: &[u16]) -> FrameReport {
    after(10, inspect(program(main, handler, function), start(&[]))).report()
}

#[test]
fn waiting_is_told_from_work_by_what_the_loop_does() {
    let cases: [(&str, bool, &[u16]); 21] = [
        ("jump to itself", true, &[0x4EFA, 0xFFFE]),
        ("variable, past a return", true, &[0x4A78, 0x8000, 0x6702, RTS, 0x60F6]),
        ("branch to itself", true, &[0x60FE]),
        ("stop", true, &[0x4E72, 0x2000, 0x60FA]),
        ("variable", true, &[0x4A78, 0x8000, 0x67FA]),
        ("variable, counting spare time", true, &[0x5280, 0x4A78, 0x8000, 0x67F8]),
        ("variable, through a call", true, &[0x4EB8, FUNCTION as u16, 0x67FA]),
        ("blanking flag", true, &[0x3210, 0x0801, 3, 0x66F8, 0x3210, 0x0801, 3, 0x67F8, 0x60EE]),
        ("V counter", true, &[0x0C28, 0x00E1, 4, 0x66F8, 0x60F6]),
        ("variable, with DBNE", true, &[0x70FF, 0x4A78, 0x8000, 0x56C8, 0xFFFA, 0x60F4]),
        ("variable, with a time-out", true, &[0x70FF, 0x4A78, 0x8000, 0x66F8, 0x5380, 0x66F6]),
        ("variable, with BCLR", true, &[0x08B8, 0, 0x8000, 0x67F8]),
        ("status, kept in a local", true, &[0x3F50, 2, 0x082F, 0, 3, 0x67F4]),
        ("two variables, through a pointer", true, &[0x43F8, 0x8000, 0x4A59, 0x4A59, 0x67F6]),
        ("scanning ROM", false, &[0x43F8, 0x0200, 0x4A59, 0xB2FC, 0x4000, 0x66F8, 0x60F2]),
        ("summing the V counter", false, &[0xD268, 4, 0x5380, 0x66F8]),
        ("counting", false, &[0x5380, 0x66FC]),
        ("counting up to a variable", false, &[0x5280, 0xB0B8, 0x8000, 0x66F8]),
        ("writing", false, &[0x4278, 0x8002, 0x60FA]),
        ("the Z80's bus", false, &[0x4A39, 0x00A1, 0x1100, 0x60F8]),
        // Copies 64 KiB within VRAM, and polls the busy flag, over and over.
        ("DMA", false, &[0x30BC, 0x97C0, 0x20BC, 0, 0x00C0, 0x3210, 0x0801, 1, 0x66F8, 0x60EC]),
    ];
    for (name, waits, main) in cases {
        let timing = settled(main, &[RTE], &[0x4A78, 0x8000, RTS]).timing;
        let expected = if waits { 126_000..=timing.cycles } else { 0..=0 };
        assert!(expected.contains(&timing.idle_cycles) && !timing.lag, "{name}: {timing:?}");
    }
}

#[test]
fn a_game_that_runs_in_its_interrupt_lags_when_the_handler_overruns() {
    // A DBRA takes 10 cycles a turn, and a frame has 128,006.
    for (turns, lags) in [(10_000, false), (15_000, true)] {
        let report = settled(&[0x60FE], &[0x303C, turns, 0x51C8, 0xFFFE, RTE], &[]);
        assert_eq!(report.timing.lag, lags);
        let handlers = report.phases.iter().filter(|phase| phase.kind == PhaseKind::Interrupt);
        assert!(handlers.map(|phase| phase.cycles).sum::<u32>() > 100_000);
    }
}

#[test]
fn a_wait_of_many_frames_stays_a_phase() {
    let report =
        settled(&[0x4EB8, FUNCTION as u16, 0x60FA], &[RTE], &[0x4A78, 0x8000, 0x67FA, RTS]);
    assert!(report.phases.iter().any(|it| it.kind == PhaseKind::Call && it.cycles > 127_000));
}

#[test]
fn a_task_is_a_phase_and_no_lag() {
    // The function yields with RTE to a busy loop in user mode, and the handler drops that task's
    // frame, so that its own RTE returns from the function.
    let task = FUNCTION as u16 + 12;
    let yields = [0x40E7, 0x4878, task, 0x3F3C, 0x0000, RTE, 0x5278, 0x8000, 0x60FA];
    let report = settled(&[0x4EB8, FUNCTION as u16, 0x60FA], &[0x5C8F, RTE], &yields);
    let cycles = |kind| -> u32 {
        report.phases.iter().filter(|phase| phase.kind == kind).map(|phase| phase.cycles).sum()
    };
    assert!(!report.timing.lag);
    assert!(cycles(PhaseKind::Task) > 127_000 && cycles(PhaseKind::Call) < 300, "{report:#?}");
}

#[test]
fn calls_that_never_return_do_not_pile_up() {
    // The function resets the stack pointer and jumps back to its caller.
    let escapes = [0x4FF8, 0xFE00, 0x4EF8, (ENTRY + 2 * SET_UP.len()) as u16];
    let game = program(&[0x4EB8, FUNCTION as u16], &[RTE], &escapes);
    assert!(after(3, inspect(game, start(&[]))).stack().entries().len() <= 2);
}

#[test]
fn the_log_and_its_timer_are_heard() {
    // Three NOPs and the write that stops the timer take 24 cycles, and a refresh may add 2.
    let writes = [0x9E68, 0x9E69, 0x9E00, 0x9F80].map(|word| [0x30BC, word]);
    let main = [writes.as_flattened(), &[0x4E71, 0x4E71, 0x4E71, 0x30BC, 0x9F40, 0x60FE]].concat();
    let inspector = after(1, inspect(program(&main, &[RTE], &[]), start(&[])));
    let lines: Vec<_> = inspector.play.notes().iter().map(|note| &*note.text).collect();
    assert!(matches!(lines[..], ["hi", "timer: 24 cycles" | "timer: 26 cycles"]), "{lines:?}");
}
