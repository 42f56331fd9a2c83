use crate::console::cartridge::Cartridge;
use crate::console::cartridge::tests::Image;
use crate::files::{BatteryError, BatteryFile};
use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// A game that saves one byte, played on a made-up clock.
struct Play {
    folder: tempfile::TempDir,
    cartridge: Cartridge,
    file: BatteryFile,
    now: Instant,
}

impl Play {
    fn start(existing: Option<&[u8]>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("game.srm");
        if let Some(bytes) = existing {
            fs::write(&path, bytes).unwrap();
        }
        let (_, mut cartridge) = Image::new(0x400).with_save(0xF8, 0x20_0001, 0x20_3FFF).insert();
        let file = BatteryFile::open(&path, &mut cartridge).unwrap();
        Self { folder, cartridge, file, now: Instant::now() }
    }

    fn frame(&mut self) -> Result<(), BatteryError> {
        self.now += Duration::from_millis(20);
        self.file.poll(&self.cartridge, self.now)
    }

    fn save(&mut self, value: u8) {
        self.cartridge.write_byte(0x20_0001, value);
        self.frame().unwrap();
    }

    fn wait_a_second(&mut self) {
        (0..50).for_each(|_| self.frame().unwrap());
    }

    fn go_back_to(&mut self, earlier: &Cartridge) {
        self.cartridge = earlier.clone();
        self.file.went_back(&self.cartridge);
    }

    fn path(&self, suffix: &str) -> PathBuf {
        self.folder.path().join(format!("game.srm{suffix}"))
    }

    fn saved(&self, suffix: &str) -> Option<u8> {
        fs::read(self.path(suffix)).ok().map(|bytes| bytes[1])
    }
}

#[test]
fn a_save_is_written_within_a_second_and_on_exit_and_loads_again() {
    let mut play = Play::start(None);
    play.wait_a_second();
    play.file.flush(&play.cartridge).unwrap();
    assert_eq!(play.saved(""), None);
    play.save(1);
    play.wait_a_second();
    assert_eq!(play.saved(""), Some(1));
    play.cartridge.write_byte(0x20_0001, 2);
    play.file.flush(&play.cartridge).unwrap();

    let mut again = Play::start(Some(&fs::read(play.path("")).unwrap()));
    assert_eq!((again.cartridge.battery_contents().unwrap()[1], again.file.notice()), (2, None));
    again.save(3);
    again.wait_a_second();
    assert_eq!(fs::read_dir(&again.folder).unwrap().count(), 1);
}

#[test]
fn constant_writing_does_not_put_the_save_off() {
    let mut play = Play::start(None);
    for frame in 0..150 {
        play.save(frame);
        assert!(frame - play.saved("").unwrap_or(0) < 50);
    }
}

#[test]
fn a_failed_write_is_reported_once_and_retried() {
    let mut play = Play::start(None);
    fs::remove_dir(&play.folder).unwrap();
    play.save(1);
    let errors: Vec<_> = (0..200).filter_map(|_| play.frame().err()).collect();
    assert_eq!(errors.len(), 1);
    assert!(errors[0].to_string().contains("game.srm: cannot write"));
    assert!(play.file.flush(&play.cartridge).is_err());
    fs::create_dir(&play.folder).unwrap();
    play.wait_a_second();
    assert_eq!(play.saved(""), Some(1));
}

#[test]
fn a_file_that_is_not_ours_is_copied_before_it_is_replaced() {
    for (bytes, is_noticed) in
        [(vec![7; 0x20_0000], true), (vec![7; 99], true), (vec![7; 0x2000], false)]
    {
        let mut play = Play::start(Some(&bytes));
        assert_eq!(play.file.notice().is_some(), is_noticed);
        fs::write(play.path(".original"), "an older copy").unwrap();
        play.save(1);
        play.wait_a_second();
        assert_eq!((play.saved(""), play.saved(".original")), (Some(1), Some(b'n')));
        assert!(fs::read(play.path(".original-2")).unwrap() == bytes);
    }
}

#[test]
fn going_back_writes_nothing_and_the_next_save_keeps_a_backup() {
    let mut play = Play::start(None);
    play.save(1);
    let earlier = play.cartridge.clone();
    play.save(2);
    // The write from live play is still waiting, and must not be lost.
    play.go_back_to(&earlier);
    play.wait_a_second();
    play.file.flush(&play.cartridge).unwrap();
    assert_eq!((play.saved(""), play.saved(".bak")), (Some(2), None));
    for value in [3, 4] {
        play.save(value);
        play.wait_a_second();
        assert_eq!((play.saved(""), play.saved(".bak")), (Some(value), Some(2)));
    }
    play.save(5);
    play.go_back_to(&earlier);
    play.save(6);
    play.wait_a_second();
    assert_eq!((play.saved(""), play.saved(".bak")), (Some(6), Some(5)));
}

#[test]
fn a_save_that_an_undeclared_ram_may_misread_is_kept_and_mentioned_once() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game.srm");
    let from_mister = [&b"PACKED"[..], &[0xFF; 0xFFFA]].concat();
    fs::write(&path, &from_mister).unwrap();
    for (value, is_first) in [(1, true), (2, false)] {
        let (_, mut cartridge) = Image::new(0x400).insert();
        let mut file = BatteryFile::open(&path, &mut cartridge).unwrap();
        assert_eq!(file.notice().is_some_and(|notice| notice.contains("MiSTer")), is_first);
        cartridge.write_byte(0x20_0001, value);
        file.flush(&cartridge).unwrap();
    }
    assert!(fs::read(folder.path().join("game.srm.original")).unwrap() == from_mister);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}
