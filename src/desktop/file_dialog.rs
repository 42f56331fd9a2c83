//! The system's file dialogs. Each runs on a thread of its own, so that the game goes on.

use super::notices::Notices;
use crate::files::replace_file;
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

const ROM_EXTENSIONS: [&str; 8] = ["bin", "md", "gen", "smd", "68k", "zip", "elf", "out"];
/// Nobody cancels a dialog this quickly, so none can have appeared.
const QUICKEST_ANSWER: Duration = Duration::from_millis(300);

#[derive(Default)]
pub(super) struct FileDialog {
    open: Option<JoinHandle<Answer>>,
    /// What to write, for a dialog that saves.
    contents: Option<Vec<u8>>,
}

enum Answer {
    Chosen(PathBuf),
    Cancelled,
    NoDialog,
}

impl FileDialog {
    pub fn choose_rom(&mut self, beside: Option<&Path>) {
        let dialog = rfd::FileDialog::new()
            .set_directory(beside.and_then(Path::parent).unwrap_or(Path::new(".")))
            .add_filter("Mega Drive ROMs", &ROM_EXTENSIONS)
            .add_filter("All files", &["*"]);
        self.ask(None, move || dialog.pick_file());
    }

    pub fn save_as(&mut self, name: &str, contents: Vec<u8>) {
        let name =
            name.replace(|letter: char| !letter.is_alphanumeric() && !"._-".contains(letter), "_");
        self.ask(Some(contents), move || rfd::FileDialog::new().set_file_name(name).save_file());
    }

    fn ask(
        &mut self,
        contents: Option<Vec<u8>>,
        show: impl FnOnce() -> Option<PathBuf> + Send + 'static,
    ) {
        if self.open.is_some() {
            return;
        }
        self.contents = contents;
        self.open = Some(std::thread::spawn(|| {
            let start = Instant::now();
            match show() {
                Some(path) => Answer::Chosen(path),
                None if start.elapsed() < QUICKEST_ANSWER => Answer::NoDialog,
                None => Answer::Cancelled,
            }
        }));
    }

    /// Finishes a save, or returns the ROM that was chosen.
    pub fn poll(&mut self, notices: &mut Notices) -> Option<PathBuf> {
        let answer = self.open.take_if(|thread| thread.is_finished())?.join();
        match (answer.unwrap_or(Answer::NoDialog), self.contents.take()) {
            (Answer::Chosen(path), None) => return Some(path),
            (Answer::Chosen(path), Some(contents)) => match replace_file(&path, &contents) {
                Ok(()) => notices.say(format!("Saved {}", path.display())),
                Err(error) => {
                    notices.error(format!("{}: {error}; choose another place", path.display()))
                }
            },
            (Answer::Cancelled, _) => {}
            (Answer::NoDialog, _) => notices.error(
                "this desktop has no file dialog; install xdg-desktop-portal or zenity. \
                 A ROM can also be dropped on the window",
            ),
        }
        None
    }
}
