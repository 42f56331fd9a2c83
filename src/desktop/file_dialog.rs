//! The system's file dialogs. Each runs on a thread of its own, so that the game goes on.

use super::notices::Notices;
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

const ROM_EXTENSIONS: [&str; 8] = ["bin", "md", "gen", "smd", "68k", "zip", "elf", "out"];
/// Nobody cancels a dialog this quickly, so none can have appeared.
const QUICKEST_ANSWER: Duration = Duration::from_millis(300);

#[derive(Default)]
pub(super) struct FileDialog {
    open: Option<(Purpose, JoinHandle<Answer>)>,
}

/// What the chosen file is for.
pub(super) enum Purpose {
    Rom,
    Patch,
    Recording,
    ExportedPatch,
    Contents(Vec<u8>),
    /// With the watches that it is to check.
    Test(Vec<String>),
}

enum Answer {
    Chosen(PathBuf),
    Cancelled,
    NoDialog,
}

impl FileDialog {
    pub fn choose_rom(&mut self, beside: Option<&Path>) {
        self.choose(Purpose::Rom, beside, "Mega Drive ROMs", &ROM_EXTENSIONS);
    }

    pub fn choose_patch(&mut self, beside: Option<&Path>) {
        self.choose(Purpose::Patch, beside, "IPS and BPS patches", &["ips", "bps", "IPS", "BPS"]);
    }

    pub fn choose_recording(&mut self, beside: Option<&Path>) {
        self.choose(Purpose::Recording, beside, "Recordings", &["txt"]);
    }

    fn choose(&mut self, purpose: Purpose, beside: Option<&Path>, kind: &str, extensions: &[&str]) {
        let dialog = rfd::FileDialog::new()
            .set_directory(beside.and_then(Path::parent).unwrap_or(Path::new(".")))
            .add_filter(kind, extensions)
            .add_filter("All files", &["*"]);
        self.ask(purpose, move || dialog.pick_file());
    }

    /// A patch with the ROM's own name would be applied from then on.
    pub fn export_patch(&mut self, rom: Option<&Path>) {
        let stem = rom.and_then(Path::file_stem).unwrap_or("demo".as_ref());
        self.save_as(&format!("{}-edited.bps", stem.display()), Purpose::ExportedPatch);
    }

    pub fn save_as(&mut self, name: &str, purpose: Purpose) {
        let name =
            name.replace(|letter: char| !letter.is_alphanumeric() && !"._-".contains(letter), "_");
        self.ask(purpose, move || rfd::FileDialog::new().set_file_name(name).save_file());
    }

    fn ask(&mut self, purpose: Purpose, show: impl FnOnce() -> Option<PathBuf> + Send + 'static) {
        if self.open.is_some() {
            return;
        }
        let thread = std::thread::spawn(|| {
            let start = Instant::now();
            match show() {
                Some(path) => Answer::Chosen(path),
                None if start.elapsed() < QUICKEST_ANSWER => Answer::NoDialog,
                None => Answer::Cancelled,
            }
        });
        self.open = Some((purpose, thread));
    }

    pub fn poll(&mut self, notices: &mut Notices) -> Option<(Purpose, PathBuf)> {
        let (purpose, thread) = self.open.take_if(|open| open.1.is_finished())?;
        match thread.join().unwrap_or(Answer::NoDialog) {
            Answer::Chosen(path) => return Some((purpose, path)),
            Answer::Cancelled => {}
            Answer::NoDialog => notices.error(
                "this desktop has no file dialog; install xdg-desktop-portal or zenity. \
                 A ROM, a patch or a recording can also be dropped on the window",
            ),
        }
        None
    }
}
