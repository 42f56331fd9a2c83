//! Keeping a cartridge's battery-backed memory in a file.
//!
//! Only what the game writes in live play reaches the file. Such writes are copied out of the
//! cartridge as soon as they are seen, so going back in time cannot lose one that is still waiting.

use super::foreign_save::{LONGEST_READ, load_save};
use super::replace_file;
use crate::console::cartridge::Cartridge;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// From the first unsaved change, so that a game that never stops writing is saved all the same.
const WRITE_DELAY: Duration = Duration::from_millis(500);
const RETRY_DELAY: Duration = Duration::from_secs(1);
const MAY_BE_PACKED: &str = "the ROM's header declares no save RAM, so this was read as word-wide; if it is packed, as from MiSTer or Switch Online, the game will not accept it until a gap is put before each byte";

#[derive(Debug, thiserror::Error)]
pub enum BatteryError {
    #[error("{}: cannot read the battery save: {cause}; fix its permissions, or name another file with --sram", path.display())]
    Read { path: PathBuf, cause: io::Error },
    #[error("{}: cannot write the battery save: {cause}; any earlier save is intact. Free some space, or make the file and its folder writable", path.display())]
    Write { path: PathBuf, cause: io::Error },
}

#[derive(Debug)]
pub struct BatteryFile {
    path: PathBuf,
    notice: Option<String>,
    seen_write_count: u64,
    /// What the game has written and the file does not hold yet.
    unsaved: Option<Vec<u8>>,
    due: Option<Instant>,
    failing: bool,
    /// The file is not as we would have written it, so it is copied before it is first replaced.
    foreign: bool,
    /// What the file put into the cartridge.
    loaded: Option<Vec<u8>>,
    went_back: bool,
    backup: Option<Backup>,
}

/// What is to go into the `.bak` file at the next write.
#[derive(Debug)]
enum Backup {
    TheFile,
    /// The abandoned future's last save, which had not reached the file.
    Unsaved(Vec<u8>),
}

impl BatteryFile {
    /// Loads the file, if there is one, into a cartridge. Creates nothing until the game saves.
    pub fn open(path: &Path, cartridge: &mut Cartridge) -> Result<Self, BatteryError> {
        let mut file = Self {
            path: path.to_owned(),
            notice: None,
            seen_write_count: cartridge.battery_write_count(),
            unsaved: None,
            due: None,
            failing: false,
            foreign: false,
            loaded: None,
            went_back: false,
            backup: None,
        };
        if cartridge.battery_contents().is_some()
            && let Some(bytes) =
                read_start(path).map_err(|cause| BatteryError::Read { path: path.into(), cause })?
        {
            file.load(&bytes, cartridge);
        }
        Ok(file)
    }

    fn load(&mut self, bytes: &[u8], cartridge: &mut Cartridge) {
        let mut problem = load_save(bytes, cartridge);
        self.loaded = cartridge.battery_contents().filter(|_| !bytes.is_empty());
        self.foreign = self.loaded.as_ref().is_some_and(|loaded| loaded != bytes);
        // Our own saves may look the same, so once a copy has been kept, no more is said.
        if cartridge.may_have_misread_battery() && !self.with_suffix(".original").exists() {
            problem = problem.or(Some(MAY_BE_PACKED));
            self.foreign = true;
        }
        let Some(problem) = problem else { return };
        self.notice = Some(format!(
            "{}: {problem}; it will be kept as {} when the game saves",
            self.path.display(),
            self.free_name_for_original().display()
        ));
    }

    /// Call where a recording ends. It brought its own save, so if that is not the file's by now,
    /// the game's next write would lose the file's. Returns what the user should be told.
    pub(crate) fn recording_ended(&mut self, cartridge: &Cartridge) -> Option<String> {
        let differs =
            self.loaded.take().is_some_and(|old| Some(old) != cartridge.battery_contents());
        (differs && !std::mem::replace(&mut self.foreign, true)).then(|| {
            format!(
                "{}: the recording has another save than this, which will be kept as {} when the game saves",
                self.path.display(),
                self.free_name_for_original().display()
            )
        })
    }

    /// What the user should be told about the file that was opened.
    pub fn notice(&self) -> Option<&str> {
        self.notice.as_deref()
    }

    /// Call after each frame of live play, and now and then while paused. A failed write is tried
    /// again every second, and only the first failure of a run is returned.
    pub fn poll(&mut self, cartridge: &Cartridge, now: Instant) -> Result<(), BatteryError> {
        self.collect(cartridge);
        if self.unsaved.is_none() || now < *self.due.get_or_insert(now + WRITE_DELAY) {
            return Ok(());
        }
        let already_reported = self.failing;
        self.flush(cartridge).or_else(|error| {
            self.due = Some(now + RETRY_DELAY);
            if already_reported { Ok(()) } else { Err(error) }
        })
    }

    /// Writes whatever is unsaved now. Call on exit.
    pub fn flush(&mut self, cartridge: &Cartridge) -> Result<(), BatteryError> {
        self.collect(cartridge);
        let result = self.write_unsaved();
        self.failing = result.is_err();
        result.map_err(|cause| BatteryError::Write { path: self.path.clone(), cause })
    }

    /// Call after a seek, a state load or a replayed frame, before the next `poll` or `flush`:
    /// whatever the cartridge now holds was not written in live play.
    pub fn went_back(&mut self, cartridge: &Cartridge) {
        self.seen_write_count = cartridge.battery_write_count();
        self.went_back = true;
    }

    fn collect(&mut self, cartridge: &Cartridge) {
        let count = cartridge.battery_write_count();
        if std::mem::replace(&mut self.seen_write_count, count) == count {
            return;
        }
        let superseded = std::mem::replace(&mut self.unsaved, cartridge.battery_contents());
        if std::mem::take(&mut self.went_back) {
            self.backup.get_or_insert(superseded.map_or(Backup::TheFile, Backup::Unsaved));
        }
    }

    fn write_unsaved(&mut self) -> io::Result<()> {
        let Some(contents) = &self.unsaved else { return Ok(()) };
        if self.foreign && self.path.is_file() {
            let copy = self.free_name_for_original();
            let copied = File::create_new(&copy).and_then(|mut to| {
                io::copy(&mut File::open(&self.path)?, &mut to).and_then(|_| to.sync_all())
            });
            copied.inspect_err(|error| {
                if error.kind() != io::ErrorKind::AlreadyExists {
                    let _ = fs::remove_file(&copy);
                }
            })?;
        }
        self.foreign = false;
        let old = match &self.backup {
            None => None,
            Some(Backup::TheFile) => read_start(&self.path)?,
            Some(Backup::Unsaved(bytes)) => Some(bytes.clone()),
        };
        if let Some(old) = old {
            replace_file(&self.with_suffix(".bak"), &old)?;
        }
        self.backup = None;
        replace_file(&self.path, contents)?;
        self.unsaved = None;
        self.due = None;
        Ok(())
    }

    fn with_suffix(&self, suffix: &str) -> PathBuf {
        let mut name = self.path.clone().into_os_string();
        name.push(suffix);
        name.into()
    }

    fn free_name_for_original(&self) -> PathBuf {
        let mut name = self.with_suffix(".original");
        let mut number = 1;
        while name.symlink_metadata().is_ok() {
            number += 1;
            name = self.with_suffix(&format!(".original-{number}"));
        }
        name
    }
}

/// As much of a file as could be a save, or `None` if there is no such file.
fn read_start(path: &Path) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        file => file?.take(LONGEST_READ).read_to_end(&mut bytes).map(|_| Some(bytes)),
    }
}
