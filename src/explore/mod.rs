//! Plays a game in search of its bugs, and leaves each as a short recording and a test.
//!
//! The search keeps an `archive` of distinct situations. In each round it goes back to some that look
//! promising and plays on at random, which is an `outing`. What tells two situations apart is
//! learnt on the way (`learning`). Outings only read the archive, and their results are added in a
//! fixed order, so the number of threads changes nothing. At the end, the `results` are shrunk,
//! replayed from power-on, and written.

mod archive;
mod background;
mod crew;
mod examination;
mod kept;
mod leads;
mod learning;
mod outing;
mod results;
mod search;
mod subject;
mod trail;

pub(crate) use background::BackgroundSearch;
pub(crate) use kept::KeptArchive;
pub(crate) use results::{Folder, Summary};

use crate::console::ports::Buttons;
use crate::debug::Start;
use crate::debug::actions::Pads;
use crate::debug::recording::Recording;
use crate::engine::{Game, GameFiles};
use crate::inspector::Play;
use crate::inspector::checks::Allowance;
use anyhow::{Result, ensure};
use search::Search;
use std::fmt;
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::PathBuf;
use subject::Subject;

pub(crate) const USUAL_FRAMES: u64 = 500_000;
pub(crate) const USUAL_MEMORY_MIB: usize = 512;

#[derive(Clone)]
pub(crate) struct Settings {
    /// All that may be emulated.
    pub frames: u64,
    pub seed: u64,
    pub jobs: usize,
    /// The archive's cap, in bytes.
    pub memory: usize,
    /// Which of how many, from 1.
    pub shard: (usize, usize),
    /// Those that may be pressed on each pad.
    pub buttons: Pads,
    pub goal: Option<String>,
    pub nevers: Vec<String>,
    pub cells: Vec<String>,
    pub maximised: Vec<String>,
    pub allowed: Vec<Allowance>,
    /// Never go back, but play at random from the start.
    pub is_random: bool,
    pub resumed: Vec<KeptArchive>,
}

impl Default for Settings {
    fn default() -> Self {
        let every_button = Buttons::NAMED.iter().fold(Buttons::NONE, |all, named| all | named.1);
        Self {
            frames: USUAL_FRAMES,
            seed: 0,
            jobs: std::thread::available_parallelism().map_or(1, NonZeroUsize::get),
            memory: USUAL_MEMORY_MIB << 20,
            shard: (1, 1),
            buttons: [every_button, Buttons::NONE],
            goal: None,
            nevers: Vec::new(),
            cells: Vec::new(),
            maximised: Vec::new(),
            allowed: Vec::new(),
            is_random: false,
            resumed: Vec::new(),
        }
    }
}

/// Where a search begins: after the presses and the recording that its start has.
#[derive(Clone)]
pub(crate) struct Origin {
    pub game: Game,
    /// Those that the user named.
    pub files: GameFiles,
    pub start: Start,
    /// The file of that start's save state.
    pub state_path: Option<PathBuf>,
}

/// From the frame that a play shows, or else from power-on with its battery save and cheats.
pub(crate) fn start_in(play: &Play, from_here: bool) -> Result<Start> {
    let mut recording = play.recording();
    match play.shown_frame().filter(|_| from_here) {
        Some(frame) => {
            ensure!(
                recording.frames.start == 0,
                "this play began at a save state that lacks its inputs; search from power-on, or give that state to `megascope explore --load-state`"
            );
            recording.end_with(frame);
        }
        None => recording = Recording { battery: recording.battery, ..Recording::default() },
    }
    let is_from_power_on = recording.frames.end == 0;
    let cheats = play.console().alterations().cheats().iter().filter(|_| is_from_power_on);
    Ok(Start {
        recording: Some(recording),
        cheats: cheats.cloned().collect(),
        ..Start::new(play.console().model())
    })
}

/// How far a search has come.
#[derive(Clone, Debug, Default)]
pub(crate) struct Progress {
    pub frames: u64,
    pub places: usize,
    pub instructions: usize,
    /// A line on each bug so far, in the order of finding.
    pub found: Vec<String>,
    /// The search is over, and what it found is being shrunk and replayed.
    pub is_finishing: bool,
}

impl fmt::Display for Progress {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { places, instructions, found, is_finishing, .. } = self;
        match is_finishing {
            true => write!(out, "shrinking and replaying what was found"),
            false => {
                write!(out, "{places} places, {instructions} instructions, {} found", found.len())
            }
        }
    }
}

/// It is told of the progress after each round. To break ends the search and keeps what it found.
pub(crate) type Onlooker<'a> = &'a (dyn Fn(&Progress) -> ControlFlow<()> + Sync);

/// A search whose expressions and start have been checked.
pub(crate) struct Exploration(Subject);

impl Exploration {
    pub fn new(origin: Origin, settings: Settings) -> Result<Self> {
        Subject::new(origin, settings).map(Self)
    }

    pub fn run(&self, folder: &Folder, onlooker: Onlooker) -> Result<Summary> {
        let mut search = Search::new(&self.0);
        search.run(onlooker);
        results::conclude(search, folder, onlooker)
    }
}
