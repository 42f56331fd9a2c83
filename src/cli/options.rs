//! The options of every command that runs a ROM.

use super::output::Destinations;
use crate::console::Model;
use crate::console::cartridge::CheatCode;
use crate::console::ports::{DeviceKind, PadKind};
use crate::console::region::Region;
use crate::debug::press::Press;
use crate::debug::recording::{Builds, Recording};
use crate::debug::save_state::SaveState;
use crate::debug::{DEFAULT_HISTORY_BYTES, Start};
use crate::engine::{Game, GameFiles};
use crate::explore::Origin;
use crate::files::{CheatList, FileKind, PatchChoice, PlayedRom};
use crate::inspector::Inspector;
use crate::inspector::checks::Allowance;
use crate::symbols::expression::Scalars;
use crate::terminal::{tell, warn};
use anyhow::{Result, anyhow, bail, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, ValueEnum)]
enum RegionName {
    Us,
    Jp,
    Eu,
}

#[derive(Clone, Copy, ValueEnum)]
enum PadName {
    #[value(name = "3")]
    Three,
    #[value(name = "6")]
    Six,
}

fn device_parser() -> impl TypedValueParser<Value = DeviceKind> {
    PossibleValuesParser::new(DeviceKind::ALL.map(|entry| entry.1))
        .try_map(|name| name.parse::<DeviceKind>())
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Cartridge")]
pub(super) struct CartridgeOptions {
    /// An IPS or BPS patch, applied in memory [default: NAME.ips or NAME.bps beside the ROM]
    #[arg(long, value_name = "FILE")]
    patch: Option<PathBuf>,
    /// Leave out the patch that lies beside the ROM
    #[arg(long, conflicts_with = "patch")]
    no_patch: bool,
    /// A second cartridge, to plug into Sonic & Knuckles
    #[arg(long, value_name = "FILE")]
    lock_on: Option<PathBuf>,
}

impl CartridgeOptions {
    pub fn files(&self, rom: Option<&Path>) -> GameFiles {
        GameFiles {
            rom: rom.map(Into::into),
            lock_on: self.lock_on.clone(),
            patch: PatchChoice::of_options(self.patch.clone(), self.no_patch),
            ..GameFiles::default()
        }
    }
}

/// Prints what there is to say of a game that has just been opened.
pub(super) fn announce(game: &Game) {
    game.patch_notice.iter().for_each(tell);
    game.warnings().iter().for_each(warn);
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Symbols")]
pub(super) struct SymbolOptions {
    /// An ELF, symbol.txt or assembler's file [default: found beside the ROM]
    #[arg(long, value_name = "FILE")]
    symbols: Option<PathBuf>,
    /// The symbols of the Z80's program [default: NAME.z80.sym beside the ROM]
    #[arg(long, value_name = "FILE")]
    z80_symbols: Option<PathBuf>,
    /// Where the engine keeps things [default: NAME.profile.toml beside the ROM, else built in]
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,
    /// The game's C source, for types and actors [default: the project folder that holds the ROM]
    #[arg(long, value_name = "DIR")]
    source: Option<PathBuf>,
    #[command(flatten)]
    cartridge: CartridgeOptions,
    /// A window and an editor have no scripts to keep working, so they read every value by its type.
    #[arg(skip)]
    pub is_interactive: bool,
}

impl SymbolOptions {
    pub fn are_given(&self) -> bool {
        [&self.symbols, &self.z80_symbols, &self.profile, &self.source]
            .iter()
            .any(|it| it.is_some())
    }

    pub fn files(&self, rom: Option<&Path>) -> GameFiles {
        GameFiles {
            symbols: self.symbols.clone(),
            z80_symbols: self.z80_symbols.clone(),
            profile: self.profile.clone(),
            source: self.source.clone(),
            scalars: if self.is_interactive || self.source.is_some() {
                Scalars::Typed
            } else {
                Scalars::Raw
            },
            ..self.cartridge.files(rom)
        }
    }
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Console and input")]
pub(super) struct PlayOptions {
    /// Hold a button from a frame on, for 5 frames unless given: start@60, right@100+200, p2:a@10.
    /// Players go up to p8. A mouse takes p2:move=4,-2@10, and a gun p2:a+aim=160,112@10
    #[arg(long, value_name = "BUTTON@FRAME[+HELD]")]
    press: Vec<Press>,
    /// Play a recording that `run --record` wrote
    #[arg(long, value_name = "FILE")]
    pub input: Option<PathBuf>,
    /// Start from a save state; frame numbers go on from it
    #[arg(long, value_name = "FILE")]
    pub load_state: Option<PathBuf>,
    /// [default: from the header, preferring us, then jp]
    #[arg(long)]
    region: Option<RegionName>,
    /// Buttons on each pad [default: 6, or 3 for a game that is known to need it]
    #[arg(long)]
    pad: Option<PadName>,
    /// What is plugged into port 1 [default: a pad]
    #[arg(long, value_name = "DEVICE", ignore_case = true, value_parser = device_parser())]
    port1: Option<DeviceKind>,
    /// What is plugged into port 2; its players are numbered after port 1's [default: a pad]
    #[arg(long, value_name = "DEVICE", ignore_case = true, value_parser = device_parser())]
    port2: Option<DeviceKind>,
    /// A later console, whose VDP is locked until the game writes SEGA
    #[arg(long)]
    tmss: bool,
    /// Run on through address errors and lock-ups, as some emulators do
    #[arg(long)]
    tolerant: bool,
    /// Fill work RAM with noise from this seed, instead of zeros
    #[arg(long, value_name = "N")]
    ram_seed: Option<u64>,
    /// A Game Genie or Action Replay code, several joined by +, or a saved cheat's name; repeatable
    #[arg(long, value_name = "CODE")]
    cheat: Vec<String>,
    /// Leave out the saved cheats that are on, with which a window starts
    #[arg(long)]
    no_cheats: bool,
    /// The battery save [default: NAME.srm beside the ROM in a window, none without]
    #[arg(long, value_name = "FILE")]
    pub sram: Option<PathBuf>,
    /// Start from a battery save, and write none
    #[arg(long, value_name = "FILE", conflicts_with = "sram")]
    pub sram_copy: Option<PathBuf>,
    /// The memory that going back in time may use
    #[arg(long, value_name = "MIB", default_value_t = DEFAULT_HISTORY_BYTES >> 20)]
    history: usize,
    #[command(flatten)]
    pub symbols: SymbolOptions,
}

impl PlayOptions {
    /// Unless the user chose the patch, a state or a recording does.
    pub fn files(&self, rom: Option<&Path>) -> GameFiles {
        let mut files = self.symbols.files(rom);
        // A pipe can be read only once.
        let as_in = |path: &Option<PathBuf>, read: fn(&Path) -> Option<PlayedRom>| {
            let path = path.as_ref().filter(|path| path.is_file())?;
            Some(PatchChoice::AsIn(path.clone(), read(path)?))
        };
        if files.patch == PatchChoice::Beside {
            files.patch = as_in(&self.load_state, SaveState::played_rom)
                .or_else(|| as_in(&self.input, Recording::played_rom))
                .unwrap_or_default();
        }
        files
    }

    /// Prints the game's warnings.
    pub fn open(&self, rom: Option<&Path>) -> Result<Game> {
        Game::open(&self.files(rom)).inspect(announce)
    }

    /// As [`Self::open`], for a run that nobody looks into.
    pub fn open_bare(&self, rom: Option<&Path>) -> Result<Game> {
        Game::open_bare(&self.files(rom)).inspect(announce)
    }

    /// For plays that a program makes. Their expressions go into tests of today's version, which read
    /// every value by its type, and none of them has the save that the user would want kept.
    pub fn origin(&self, rom: Option<&Path>) -> Result<Origin> {
        let mut options = self.clone();
        options.symbols.is_interactive = true;
        options.sram_copy = options.sram_copy.or(options.sram.take());
        let game = options.open(rom)?;
        let files = options.files(rom);
        Ok(Origin { start: options.start(&game)?, game, files, state_path: options.load_state })
    }

    pub fn history_bytes(&self) -> usize {
        self.history.saturating_mul(1 << 20)
    }

    pub fn has_input(&self) -> bool {
        self.input.is_some() || !self.press.is_empty()
    }

    /// For a question about `frame`: nothing is drawn or mixed.
    pub fn inspector_for(
        &self,
        rom: Option<&Path>,
        frame: u64,
        history_bytes: Option<usize>,
    ) -> Result<Inspector> {
        let game = self.open(rom)?;
        let start = self.start(&game)?;
        let mut inspector = Inspector::new(game, start, history_bytes)?;
        inspector.play.set_outputs(false, false);
        inspector.play.outputs().mixer().abandon();
        if let (Some(path), Some(first)) = (&self.load_state, inspector.play.shown_frame()) {
            ensure!(
                frame >= first,
                "{}: this state is from frame {first}, after frame {frame}; ask about frame {first} or later",
                path.display()
            );
        }
        Ok(inspector)
    }

    /// Two builds with the same console and inputs. A recording may be of any build.
    pub fn inspectors_for_builds(&self, [old, new]: [&Path; 2]) -> Result<[Inspector; 2]> {
        ensure!(
            self.load_state.is_none(),
            "--load-state: a state belongs to one build; use --input instead"
        );
        ensure!(self.sram.is_none(), "--sram: both builds would write it; use --sram-copy instead");
        let old = self.open(Some(old))?;
        let new = self.open(Some(new))?;
        let start = self.start_from(&old, Builds::Any).or_else(|_| self.start(&new))?;
        Ok([Inspector::new(old, start.clone(), None)?, Inspector::new(new, start, None)?])
    }

    /// For the outputs of a run of these games, which must spare every file that it may read.
    pub fn destinations(&self, games: &[&Game]) -> Destinations {
        let mut destinations = Destinations::sparing(games.iter().flat_map(|game| game.files()));
        destinations.spare(self.sram.iter().chain(&self.sram_copy), FileKind::BatterySave);
        destinations.spare(&self.input, FileKind::Recording);
        destinations.spare(&self.load_state, FileKind::State);
        destinations
    }

    pub fn start(&self, game: &Game) -> Result<Start> {
        self.start_from(game, Builds::ThisOne)
    }

    /// In a window the game saves beside its ROM, unless it started from a copy. It has its saved cheats
    /// too, unless a state or a recording says which are on.
    pub fn start_in_window(&self, game: &Game) -> Result<Start> {
        let mut start = self.start(game)?;
        if !self.no_cheats && self.input.is_none() && self.load_state.is_none() {
            start.cheats.splice(..0, game.saved_cheats().map_err(warn).unwrap_or_default());
        }
        let usual = game.default_battery_path().filter(|_| self.sram_copy.is_none());
        Ok(Start { battery: start.battery.or(usual), ..start })
    }

    fn start_from(&self, game: &Game, builds: Builds) -> Result<Start> {
        if let Some(path) = &self.sram {
            self.destinations(&[game]).check_kind(path, FileKind::BatterySave)?;
        }
        let state =
            self.load_state.as_deref().map(|path| SaveState::read(path, &game.rom)).transpose()?;
        let recording = self
            .input
            .as_deref()
            .map(|path| Recording::read(path, &game.rom, builds))
            .transpose()?;
        let recorded_model = recording.as_ref().and_then(|recording| recording.model);
        let stored_model = state.as_ref().map(SaveState::model).or(recorded_model);
        let model = self.changed(stored_model.unwrap_or(Model::for_rom(&game.rom)))?;
        if let Some(path) = self.load_state.as_ref().filter(|_| stored_model != Some(model)) {
            bail!(
                "{}: this state is of another console than the options ask for; leave out --region, --pad, --port1, --port2, --tmss, --tolerant and --ram-seed",
                path.display()
            );
        }
        if let (Some(path), Some(recording)) = (&self.input, &recording) {
            let path = path.display();
            let first = recording.frames.start;
            let is_covered = state.as_ref().map_or(0, SaveState::frame) >= first;
            ensure!(
                is_covered,
                "{path}: this recording starts from a save state at frame {first}; name that state with --load-state"
            );
            if let Some(warning) = recording.warning_for(model, &game.rom) {
                warn(format_args!("{path}: {warning}"));
            }
        }
        let presses = self.press.clone();
        let battery = self.sram.clone();
        let cheats = self.cheat.iter().map(|text| codes_of_cheat(text, game));
        let cheats = cheats.collect::<Result<Vec<_>>>()?.concat();
        Start { presses, recording, state, battery, cheats, ..Start::new(model) }
            .with_copy_of_save(self.sram_copy.as_deref())
    }

    /// The console for a game that starts from power-on. Devices that do not go together have been
    /// refused by the time that there is a second game.
    pub fn model_for(&self, game: &Game) -> Model {
        let usual = Model::for_rom(&game.rom);
        self.changed(usual).unwrap_or(usual)
    }

    fn changed(&self, model: Model) -> Result<Model> {
        let changed = Model {
            region: self.region.map_or(model.region, |name| match name {
                RegionName::Us => Region::Us,
                RegionName::Jp => Region::Jp,
                RegionName::Eu => Region::Eu,
            }),
            pad: self.pad.map_or(model.pad, |name| match name {
                PadName::Three => PadKind::ThreeButton,
                PadName::Six => PadKind::SixButton,
            }),
            tmss: model.tmss || self.tmss,
            tolerant: model.tolerant || self.tolerant,
            ram_seed: self.ram_seed.or(model.ram_seed),
            ports: model.ports,
            timing: model.timing,
        };
        changed
            .with_devices([self.port1, self.port2])
            .map_err(|cause| anyhow!("--port1 and --port2: {cause}"))
    }
}

/// A saved name comes first, since one of eight letters may also spell a code.
fn codes_of_cheat(text: &str, game: &Game) -> Result<Vec<CheatCode>> {
    let list = game.cheat_list_path().map(|path| CheatList::read(&path)).transpose();
    if let Some(cheat) = list.iter().flatten().find_map(|list| list.named(text)) {
        return Ok(cheat.codes.clone());
    }
    CheatCode::parse_for(text, &game.rom).or_else(|cause| match list? {
        Some(list) if !list.cheats.is_empty() => {
            bail!("--cheat: {cause}, or give a name that `megascope cheats` lists")
        }
        _ if game.rom.patch_name().is_some() => {
            bail!(
                "--cheat: {cause}; a patched game has its own saved cheats, and this one has none"
            )
        }
        _ => bail!("--cheat: {cause}"),
    })
}

/// The last frame of `--frame N [--to M]`.
pub(super) fn last_frame(first: u64, to: Option<u64>) -> Result<u64> {
    let last = to.unwrap_or(first);
    ensure!(
        last >= first,
        "--to {last} comes before --frame {first}; give the later frame to --to"
    );
    Ok(last)
}

pub(super) fn parse_shard(text: &str) -> Result<(usize, usize), &'static str> {
    let pair = text
        .split_once('/')
        .and_then(|(share, of)| Some((share.trim().parse().ok()?, of.trim().parse().ok()?)));
    pair.filter(|&(share, of)| (1..=of).contains(&share))
        .ok_or("write K/N with K from 1 to N, as in 2/4")
}

/// Refuses an `--allow` for a function that the game lacks.
pub(super) fn check_allowances(allowed: &[Allowance], game: &Game) -> Result<()> {
    for name in allowed.iter().filter_map(|allowance| allowance.function.as_deref()) {
        ensure!(
            game.has_function(name),
            "--allow: {} has no function `{name}`; check its spelling and the symbols",
            game.name()
        );
    }
    Ok(())
}
