//! Loading a game, on the console that its user asks for.

use super::{Device, Emulator, Error};
use crate::console::ports::PadKind;
use crate::console::{self, Model};
use crate::debug::Start;
use crate::engine::{Game, GameFiles};
use crate::files::PatchChoice;
use crate::symbols::expression::Scalars;
use std::path::{Path, PathBuf};
use std::str::FromStr;

/// Where a console was sold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Region {
    /// America, at 60 Hz.
    Us,
    /// Japan, at 60 Hz.
    Jp,
    /// Europe, at 50 Hz.
    Eu,
}

const REGIONS: [(Region, console::region::Region); 3] = [
    (Region::Us, console::region::Region::Us),
    (Region::Jp, console::region::Region::Jp),
    (Region::Eu, console::region::Region::Eu),
];

/// By the names that `--region` takes.
impl FromStr for Region {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let found = REGIONS.iter().find(|pair| pair.1.name().eq_ignore_ascii_case(name.trim()));
        let unknown = || Error::argument(format!("{name:?} is not a region; use us, jp or eu"));
        found.map(|pair| pair.0).ok_or_else(unknown)
    }
}

/// The console, and the files that go with a ROM. Each is as the command line's option of that name.
///
/// ```
/// use megascope::{Device, Emulator, Options, Region};
///
/// let mut options = Options::default();
/// options.region = Some(Region::Eu);
/// options.ports[1] = Some(Device::Mouse);
/// let game = Emulator::open("roms/star-catcher/rom.bin", &options)?;
/// assert_eq!(game.frames_per_second().round(), 50.0);
/// # Ok::<(), megascope::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Without one, the ROM's header decides.
    pub region: Option<Region>,
    /// A port that is given nothing has a pad.
    pub ports: [Option<Device>; 2],
    /// Whether those pads, and a multitap's, have six buttons. They do, unless the game is known to
    /// need three.
    pub six_buttons: Option<bool>,
    /// A later console, whose VDP is locked until the game writes `SEGA`.
    pub tmss: bool,
    /// Runs on through address errors and lock-ups, as some emulators do.
    pub tolerant: bool,
    /// Fills work RAM with noise from this seed, instead of zeros.
    pub ram_seed: Option<u64>,
    /// An ELF, a `symbol.txt` or an assembler's file, in place of those beside the ROM.
    pub symbols: Option<PathBuf>,
    /// A profile, in place of the one beside the ROM.
    pub profile: Option<PathBuf>,
    /// The folder of the game's C source, in place of the project that holds the ROM.
    pub source: Option<PathBuf>,
    /// An IPS or BPS patch, in place of the one beside the ROM.
    pub patch: Option<PathBuf>,
    /// Leaves out the patch that lies beside the ROM.
    pub no_patch: bool,
    /// A second cartridge, to plug into Sonic & Knuckles.
    pub lock_on: Option<PathBuf>,
}

impl Options {
    fn files(&self) -> GameFiles {
        GameFiles {
            symbols: self.symbols.clone(),
            profile: self.profile.clone(),
            source: self.source.clone(),
            patch: PatchChoice::of_options(self.patch.clone(), self.no_patch),
            lock_on: self.lock_on.clone(),
            scalars: Scalars::Typed,
            ..GameFiles::default()
        }
    }

    fn model_for(&self, game: &Game) -> Result<Model, Error> {
        let usual = Model::for_rom(&game.rom);
        let pad_of = |has_six| if has_six { PadKind::SixButton } else { PadKind::ThreeButton };
        let model = Model {
            region: self.region.map_or(usual.region, |region| REGIONS[region as usize].1),
            pad: self.six_buttons.map_or(usual.pad, pad_of),
            tmss: self.tmss,
            tolerant: self.tolerant,
            ram_seed: self.ram_seed,
            ..usual
        };
        model.with_devices(self.ports.map(|it| it.map(Device::kind))).map_err(Error::argument)
    }

    fn open(&self, files: GameFiles) -> Result<Emulator, Error> {
        let named =
            [&files.rom, &self.symbols, &self.profile, &self.source, &self.patch, &self.lock_on];
        let named = named.into_iter().filter_map(Option::as_deref);
        let game = Game::open(&files).map_err(|cause| Error::reading(named, cause))?;
        let model = self.model_for(&game)?;
        let is_chosen = self.region.is_some() || model != Model::for_rom(&game.rom);
        let warnings = game.patch_notice.iter().cloned().chain(game.warnings()).collect();
        Ok(Emulator {
            warnings,
            asked_model: is_chosen.then_some(model),
            ..Emulator::new(game, Start::new(model))
        })
    }
}

impl Emulator {
    /// Opens a ROM, an ELF, a zip or an SGDK project's folder, with the symbols, the profile and the
    /// patch that lie beside it. A patch is named among the warnings. No battery save is read or written.
    pub fn open(path: impl AsRef<Path>, options: &Options) -> Result<Self, Error> {
        options.open(GameFiles { rom: Some(path.as_ref().into()), ..options.files() })
    }

    /// As [`Self::open`], for what such a file holds. An ELF brings its symbols.
    pub fn from_bytes(bytes: &[u8], options: &Options) -> Result<Self, Error> {
        options.open(GameFiles { bytes: Some(bytes.into()), ..options.files() })
    }

    /// As [`Self::open`] without options, but a variable that only the C source gives a type reads as
    /// an unsigned number of its size, with a warning where that matters.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::load_with_devices(path, None, None)
    }

    /// As [`Self::load`], with these in the ports. A port that is given none has the game's usual pad.
    pub fn load_with_devices(
        path: impl AsRef<Path>,
        port_1: Option<Device>,
        port_2: Option<Device>,
    ) -> Result<Self, Error> {
        let options = Options { ports: [port_1, port_2], ..Options::default() };
        options.open(GameFiles { rom: Some(path.as_ref().into()), ..GameFiles::default() })
    }

    pub(super) fn warn_of_other_console(&mut self, bringer: &str) {
        let model = self.inspector.get_mut().console().model().with_latest_timing();
        if self.asked_model.take_if(|asked| *asked != model).is_some() {
            self.warnings.push(format!(
                "this {bringer} brings its own console, in place of the one that the options ask for; make it again with those options"
            ));
        }
    }

    /// The console's. A state or a recording brings its own.
    pub fn region(&self) -> Region {
        let region = self.inspector.borrow().console().model().region;
        REGIONS.iter().find(|pair| pair.1 == region).expect("each has a variant").0
    }
}
