use super::Bench;
use crate::console::Space;
use crate::inspector::m68k::trace::last_instructions;
use egui::PointerButton::{Primary, Secondary};
use egui_kittest::kittest::Queryable;

/// A breakpoint's text fields, counted from the panel's last, which is for a break's condition.
const LOG_FIELD: usize = 1;
const CONDITION_FIELD: usize = 2;

impl Bench {
    /// Types into a field of the last breakpoint, and leaves it by switching that off and on.
    fn fill_in_row(&mut self, field: usize, text: &str) {
        let fields = self.ui.get_all_by_role(egui::accesskit::Role::TextInput);
        fields.rev().nth(field).unwrap().focus();
        self.type_then_click(text, "on");
        self.click("on");
    }

    /// Stopped at the start of `move_actors`, with the Code panel in front.
    fn at_breakpoint() -> Self {
        let mut bench = Self::with_panel("Breakpoints");
        bench.enter("move_actors");
        bench.play_until_stopped();
        bench
    }

    fn play_until_stopped(&mut self) {
        self.ui.state_mut().game.is_paused = false;
        self.wait(0.2);
        assert!(self.ui.state().game.is_paused);
    }

    fn go(&mut self, button: &str) {
        self.click(button);
        while self.shows("Give up") {
            self.wait(0.0);
        }
    }

    /// The innermost function, and its line.
    fn stands_at(&self) -> (String, u32) {
        let frame = self.ui.state().game.inspector().stack().frames().remove(0);
        (frame.function.to_string(), frame.source.map_or(0, |source| source.line))
    }
}

#[test]
fn a_breakpoint_opens_the_code_and_steps_go_both_ways() {
    let mut bench = Bench::at_breakpoint();
    let start = bench.stands_at();
    let frame = bench.frame();
    assert!(bench.shows("move_actors at actors.c:") && bench.shows("main at main.c:"));
    assert!(bench.shows("void move_actors(void)") && bench.shows("d0  "));
    bench.go("Over ⏵");
    assert!(bench.stands_at() != start && bench.stands_at().0 == "move_actors");
    bench.go("⏴ Over");
    assert_eq!(bench.stands_at(), start);
    bench.go("Out ⏵");
    assert!(bench.stands_at().0 == "main" && bench.shows("No source file"));
    bench.go("⏴ Continue");
    bench.go("⏴ Continue");
    assert_eq!((bench.stands_at(), bench.frame()), (start, frame - 1));
}

#[test]
fn the_margin_sets_breakpoints_and_the_menu_runs_to_an_instruction() {
    let mut bench = Bench::at_breakpoint();
    bench.click("68000");
    let inspector = bench.ui.state().game.inspector();
    let pc = inspector.console().registers().pc();
    let later = inspector.listing(crate::inspector::Cpu::M68k).lines(pc, 2).remove(1);
    let margin = bench.ui.get_by_label(&format!("{:06X}", later.address)).rect().center();
    for count in [2, 1] {
        bench.click_at(margin, Primary);
        assert_eq!(bench.ui.state().game.inspector().breakpoints.all().len(), count);
    }
    bench.click_at(margin + egui::vec2(60.0, 0.0), Secondary);
    bench.go("Run to here");
    assert_eq!(bench.ui.state().game.console().registers().pc(), later.address);
    bench.click("Z80");
    assert!(bench.shows("hl ") && bench.shows("holds its bus"));
}

#[test]
fn a_crash_shows_the_faulting_line() {
    let mut bench = Bench::new(60, &[], None);
    let symbols = bench.ui.state().game.inspector().symbols();
    let start = symbols.functions_named("collide").next().unwrap().start;
    let mut rom = std::fs::read(bench.file("rom.bin")).unwrap();
    rom[start.get() as usize..][..2].copy_from_slice(&[0x4A, 0xFC]);
    std::fs::write(bench.file("rom.bin"), rom).unwrap();
    let app = bench.ui.state_mut();
    app.settings.replay_after_reload = false;
    app.reload();
    bench.wait(1.0);
    assert_eq!(bench.ui.state().game.console().peek(Space::Bus, start.get()), Some(0x4A));
    assert!(bench.shows("Stopped: ") && bench.shows("collide at actors.c:"));
    assert!(bench.shows("void collide(void)") && bench.shows("main at main.c:"));
}

#[test]
fn a_watchpoint_heeds_its_condition_and_outlives_a_reload() {
    let mut bench = Bench::with_panel("Breakpoints");
    bench.enter("no_such_function");
    assert!(bench.shows("there is no function"));
    let mut bench = Bench::with_panel("Breakpoints");
    bench.enter("write game.ticks");
    let wanted = bench.value("game.ticks") + 4.0;
    bench.fill_in_row(CONDITION_FIELD, &format!("game.ticks == {wanted}"));
    bench.play_until_stopped();
    assert_eq!(bench.value("game.ticks"), wanted);
    let mut bench = Bench::at_breakpoint();
    bench.ui.state_mut().reload();
    assert_eq!(bench.ui.state().game.inspector().breakpoints.all().len(), 1);
}

#[test]
fn a_log_point_writes_to_the_log_and_plays_on() {
    let mut bench = Bench::with_panel("Breakpoints");
    bench.enter("write game.ticks");
    let first = bench.value("game.ticks") + 1.0;
    bench.fill_in_row(LOG_FIELD, "tick {game.ticks}");
    let app = bench.ui.state_mut();
    app.game.is_paused = false;
    (0..3).for_each(|_| app.game.play_frame(Default::default(), &mut app.notices));
    let logged: Vec<_> = app.game.notes.iter().map(|note| note.text.clone()).collect();
    assert!(logged.ends_with(&[0.0, 1.0, 2.0].map(|later| format!("tick {}", first + later))));
    assert!(!app.game.is_paused);
}

#[test]
fn the_trace_leads_back_in_time() {
    let mut bench = Bench::at_breakpoint();
    bench.open_panel("Trace");
    let last = last_instructions(&bench.ui.state().game.inspector().play, 3).remove(0);
    bench.click_text(&last.to_string());
    assert_eq!(bench.ui.state().game.console().registers().pc(), last.pc.get());
}

#[test]
fn the_profiler_finds_the_slow_function_in_its_table_and_its_flames() {
    let mut bench = Bench::new(60, &["b@40+15"], None);
    bench.open_panel("Profiler");
    bench.click("Measure");
    assert!(bench.shows("Frames 1 to 60") && bench.shows("  overrun"));
    bench.click("Flame graph");
    let width = |bench: &Bench| {
        let bars = bench.ui.get_all_by_label("overrun").map(|bar| bar.rect());
        bars.min_by_key(|bar| bar.top() as i32).unwrap()
    };
    let before = width(&bench);
    bench.click_at(before.center(), Primary);
    assert!(width(&bench).width() > before.width() && bench.shows("Show all"));
    bench.click("Lines");
    bench.click_text(" in move_actors");
    assert!(bench.shows("Call stack"));
}

#[test]
fn a_watchpoint_on_a_variable_outlives_a_rebuild() {
    let mut bench = Bench::with_panel("Breakpoints");
    bench.enter("write game.ticks");
    let mut rom = std::fs::read(bench.file("rom.bin")).unwrap();
    rom[0x150] ^= 1;
    std::fs::write(bench.file("rom.bin"), rom).unwrap();
    bench.press("Ctrl+Shift+R");
    bench.play_until_stopped();
    assert!(bench.ui.state().game.last_break.as_ref().unwrap().1.contains("was written"));
}
