//! Clips in the window.

use super::*;

fn pictures_in(path: PathBuf) -> u64 {
    let file = std::io::BufReader::new(fs::File::open(path).unwrap());
    let reader = png::Decoder::new(file).read_info().unwrap();
    reader.info().animation_control.unwrap().num_frames.into()
}

#[test]
fn a_clip_is_marked_out_or_taken_from_history_and_outlasts_its_game() {
    let mut bench = Bench::new(70, &[], None);
    bench.ui.state_mut().settings.clip_format = crate::clips::ClipFormat::Apng;
    bench.ui.state_mut().settings.clip_seconds = 1;
    bench.press("Ctrl+F12");
    bench.press("Shift+F12");
    assert!(bench.shows("Clip: 0 s"));
    (0..3).for_each(|_| bench.press("Period"));
    bench.ui.state_mut().reload();
    bench.press("Shift+F12");
    bench.ui.state_mut().game.is_paused = true;
    (0..2).for_each(|_| bench.press("Period"));
    bench.ui.state_mut().finish().unwrap();
    let counts = [1, 2, 3].map(|number| pictures_in(bench.file(&format!("rom.00{number}.apng"))));
    assert_eq!(counts, [60, 3, 2]);
}
