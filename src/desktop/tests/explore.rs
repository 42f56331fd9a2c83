//! A search runs beside the window, and its findings can be gone to.

use super::Bench;
use crate::explore::Settings;

impl Bench {
    fn wait_for_search(&mut self) {
        while self.ui.state().game.explorations.running.as_ref().is_some_and(|it| !it.has_ended()) {
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        self.wait(1.0);
    }
}

#[test]
fn a_finding_is_replayed_and_undo_brings_the_play_back() {
    let mut bench = Bench::new(30, &[], None);
    bench.open_panel("Explore");
    let nevers = vec!["actors[0].speed_x < 0 && $frame > 35".into()];
    let (settings, folder) =
        (Settings { frames: 1500, nevers, ..Settings::default() }, bench.file("found"));
    bench.ui.state_mut().game.start_exploration(settings, true, folder).unwrap();
    bench.wait_for_search();
    assert!(bench.shows("error[never]") && bench.file("found/report.html").exists());
    bench.click("Go there");
    bench.wait(1.0);
    assert!(bench.frame() > 35 && bench.value("actors[0].speed_x") < 0.0);
    let app = bench.ui.state_mut();
    app.game.undo(&mut app.notices).unwrap();
    assert_eq!(bench.frame(), 30);
}

#[test]
fn a_search_that_is_stopped_keeps_its_results() {
    let mut bench = Bench::new(30, &[], None);
    bench.open_panel("Explore");
    bench.click("Search from power-on");
    bench.click("Stop and keep");
    bench.wait_for_search();
    assert!(bench.shows("findings: 0") && bench.file("explored/archive.json").exists());
}
