//! A game as it is opened: its ROM, with the symbols and the profile that go with it.

use super::profile::{Profile, ProfileError};
use crate::console::cartridge::{CheatCode, Rom};
use crate::files::{CheatList, PatchChoice, RomFormat, Slot, load_rom, load_rom_from_bytes};
use crate::symbols::expression::{Scalars, UnknownName};
use crate::symbols::files::{candidates, newest_build};
use crate::symbols::source::project_folder;
use crate::symbols::{Symbols, z80};
use anyhow::{Result, ensure};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const DEMO: &[u8] = include_bytes!("../../roms/demo/rom.elf");
const DEMO_PROFILE: &str = include_str!("../../roms/demo/rom.profile.toml");
const PROJECT_PROFILE: &str = "megascope.profile.toml";
const DEMO_NAME: &str = "the built-in demo";
const NAME_OF_BYTES: &str = "the ROM's bytes";

/// What the user named. Whatever is left out is looked for beside the ROM.
#[derive(Clone, Debug, Default)]
pub(crate) struct GameFiles {
    /// A ROM or a project's folder. `None` is the built-in demo.
    pub rom: Option<PathBuf>,
    /// What a ROM's file would hold, in place of the demo.
    pub bytes: Option<Arc<[u8]>>,
    /// A second cartridge, for the slot on Sonic & Knuckles.
    pub lock_on: Option<PathBuf>,
    pub patch: PatchChoice,
    pub symbols: Option<PathBuf>,
    pub z80_symbols: Option<PathBuf>,
    pub profile: Option<PathBuf>,
    /// The folder of the game's C source.
    pub source: Option<PathBuf>,
    /// How the user's expressions read a scalar that only the source gives a type.
    pub scalars: Scalars,
}

#[derive(Clone, Debug)]
pub(crate) struct Game {
    /// The ROM's file. The demo has none.
    pub path: Option<PathBuf>,
    /// It has no file, and is not the demo.
    pub is_from_bytes: bool,
    /// The file of the cartridge that is locked on, whose bytes are part of `rom`.
    pub lock_on: Option<PathBuf>,
    /// The file of the patch that `rom` has.
    pub patch: Option<PathBuf>,
    /// What the user should be told of a patch that they did not name.
    pub patch_notice: Option<String>,
    pub rom: Rom,
    /// Symbols are matched against this, and an exported patch is for this.
    pub unpatched: Rom,
    pub format: RomFormat,
    /// With the profile's names.
    pub symbols: Arc<Symbols>,
    pub profile: Arc<Profile>,
}

impl Game {
    /// The built-in demo as files, each by the ending of its name.
    pub const DEMO_FILES: [(&str, &[u8]); 2] =
        [(".elf", DEMO), (".profile.toml", DEMO_PROFILE.as_bytes())];
    pub fn open(files: &GameFiles) -> Result<Self> {
        let mut game = Self::open_with_symbols(files)?;
        let rom = game.rom.bytes();
        let symbols = game.symbols.clone();
        let profile = match (&game.path, &files.profile) {
            (Some(path), chosen) => {
                let usual = game.usual_profile_path().filter(|path| path.is_file());
                Profile::for_rom(path, rom, symbols, chosen.as_deref().or(usual.as_deref()))?
            }
            (None, Some(chosen)) => Profile::load(chosen, rom, symbols)?,
            (None, None) if files.symbols.is_some() || game.is_from_bytes => {
                Profile::built_in(rom, symbols)?
            }
            (None, None) => Profile::parse(DEMO_NAME, DEMO_PROFILE, rom, symbols)?,
        };
        game.set_profile(profile, files.scalars);
        Ok(game)
    }

    /// The file to watch: the profile in use, or where one would be found.
    pub fn profile_path(&self) -> Option<PathBuf> {
        self.profile.path.clone().or(self.usual_profile_path())
    }

    /// Returns whether there is a file to read. After an error the old profile stays.
    pub fn reload_profile(&mut self) -> Result<bool, ProfileError> {
        let is_expected = |path: &PathBuf| self.profile.path.is_some() || path.is_file();
        let Some(path) = self.profile_path().filter(is_expected) else { return Ok(false) };
        let profile = Profile::load(&path, self.rom.bytes(), self.symbols.clone())?;
        self.set_profile(profile, self.profile.scope.scalars);
        Ok(true)
    }

    /// Whether the game has a function of this name, an inlined copy of one, or a script.
    pub fn has_function(&self, name: &str) -> bool {
        self.symbols.functions_named(name).next().is_some()
            || self.symbols.inlines.calls().iter().any(|call| &*call.name == name)
            || self.symbols.scripts.sharers.iter().any(|sharer| &*sharer.name == name)
    }

    /// Its names and comments join the symbols, in place of the last profile's.
    pub fn set_profile(&mut self, mut profile: Profile, scalars: Scalars) {
        profile.scope.scalars = scalars;
        self.symbols = profile.scope.symbols.clone();
        self.profile = Arc::new(profile);
    }

    /// With an empty profile.
    pub fn open_with_symbols(files: &GameFiles) -> Result<Self> {
        let (mut game, elf) = Self::load(files)?;
        let rom = game.unpatched.bytes();
        let mut symbols = match (&game.path, &files.symbols, elf) {
            (_, Some(chosen), _) => Symbols::load(chosen, rom)?,
            (path, None, Some(elf)) => {
                let parsed = Symbols::parse(Path::new(&game.name()), &elf, rom);
                match path {
                    Some(path) => parsed.or_else(|_| Symbols::for_rom(path, rom, None))?,
                    None => parsed.unwrap_or_default(),
                }
            }
            (Some(path), None, None) => Symbols::for_rom(path, rom, None)?,
            (None, None, None) => Symbols::default(),
        };
        if let Some(folder) = Self::source_folder(files, &game)? {
            let library = std::env::var_os("GDK").map(PathBuf::from);
            symbols.read_source(&folder, library.as_deref());
            if files.source.is_some() && symbols.source.is_none() && symbols.warnings.is_empty() {
                symbols.warnings.push(format!(
                    "{}: no types come from this folder; it needs .c files, and the ROM needs the ELF or symbol.txt of its build",
                    folder.display()
                ));
            }
        }
        symbols.recognise_library(game.rom.bytes());
        let beside = game.path.as_deref().map(z80::path_beside).filter(|path| path.is_file());
        match (&files.z80_symbols, beside) {
            (Some(chosen), _) => symbols.add_z80_names(chosen, game.rom.bytes())?,
            (None, Some(found)) => {
                let failure = symbols.add_z80_names(&found, game.rom.bytes()).err();
                symbols.warnings.extend(failure.map(|error| error.to_string()));
            }
            (None, None) => {}
        }
        game.symbols = Arc::new(symbols);
        Ok(game)
    }

    fn source_folder(files: &GameFiles, game: &Self) -> Result<Option<PathBuf>> {
        let Some(folder) = &files.source else {
            return Ok(game.path.as_deref().and_then(project_folder));
        };
        ensure!(
            folder.is_dir(),
            "{}: there is no such folder; give --source the folder of the game's C files",
            folder.display()
        );
        Ok(Some(folder.clone()))
    }

    /// For a run that nobody looks into: with an empty profile, and of the symbols that lie beside
    /// the ROM, only their warnings.
    pub fn open_bare(files: &GameFiles) -> Result<Self> {
        let (mut game, elf) = Self::load(files)?;
        let rom = game.unpatched.bytes();
        let found = match (&files.symbols, &game.path) {
            (Some(chosen), _) => Symbols::load(chosen, rom)?,
            (None, Some(path)) if elf.is_none() => Symbols::for_rom(path, rom, None)?,
            _ => Symbols::default(),
        };
        Arc::make_mut(&mut game.symbols).warnings = found.warnings;
        Ok(game)
    }

    fn load(files: &GameFiles) -> Result<(Self, Option<Vec<u8>>)> {
        let in_folder =
            |path: &PathBuf| if path.is_dir() { newest_build(path) } else { Ok(path.clone()) };
        let path = files.rom.as_ref().map(in_folder).transpose()?;
        let is_from_bytes = files.bytes.is_some();
        let name = name_of(path.as_deref(), is_from_bytes);
        let first = match &path {
            Some(path) => load_rom(path)?,
            None => load_rom_from_bytes(&name, files.bytes.as_deref().unwrap_or(DEMO))?,
        };
        let slot = Slot::new(first, &name, files.lock_on.as_deref())?;
        let (patch, patch_notice) = files.patch.apply(path.as_deref(), &slot)?;
        let game = Self {
            path,
            is_from_bytes,
            lock_on: files.lock_on.clone(),
            rom: patch.as_ref().map_or(&slot.rom, |patch| &patch.rom).clone(),
            patch: patch.map(|patch| patch.path),
            patch_notice,
            unpatched: slot.rom,
            format: slot.first.format,
            symbols: Arc::default(),
            profile: Arc::default(),
        };
        Ok((game, slot.first.elf))
    }

    /// The ROM, and the symbols and profile that are or could be read with it.
    pub fn files(&self) -> Vec<PathBuf> {
        let in_use =
            [&self.path, &self.lock_on, &self.patch, &self.symbols.path, &self.profile.path]
                .into_iter()
                .flatten();
        let beside = |rom: &PathBuf| [candidates(rom), vec![Profile::path_beside(rom)]].concat();
        in_use
            .chain(&self.symbols.z80_path)
            .cloned()
            .chain(self.path.iter().flat_map(beside))
            .collect()
    }

    /// Where a profile is looked for, and made. `make clean` empties a build's folder, so a project
    /// that has none there keeps its own beside its source.
    fn usual_profile_path(&self) -> Option<PathBuf> {
        let rom = self.path.as_deref()?;
        let beside = Profile::path_beside(rom);
        let project = self.symbols.source.as_ref().map(|source| &source.folder);
        let holds_rom =
            |folder: &PathBuf| folder.join(rom.file_name().unwrap_or_default()).is_file();
        let in_project = project.filter(|folder| !beside.is_file() && !holds_rom(folder));
        Some(in_project.map_or(beside, |folder| folder.join(PROJECT_PROFILE)))
    }

    /// That names were only recognised, or what a build with `-g` would add to one of C.
    pub fn advice(&self) -> Option<&'static str> {
        if self.symbols.recognition.is_some() {
            return Some(
                "SGDK's names were recognised by their code, not read from symbols. A few may be wrong, and inlined functions have none.",
            );
        }
        let is_of_c = self.symbols.functions_named("main").next().is_some()
            && self.symbols.format.is_some_and(|it| !it.is_assembly());
        let advice = match self.profile.built_in_name() {
            "sgdk" => {
                "Inlined functions count as their callers' own code, and there are no source lines. For both, build with: make -f $GDK/makefile.gen clean release EXTRA_FLAGS=-g"
            }
            _ => {
                "Inlined functions count as their callers' own code, and there are no source lines. For both, add -g to the compiler's flags; the ROM stays the same."
            }
        };
        (is_of_c && !self.symbols.game_has_dwarf()).then_some(advice)
    }

    pub fn is_demo(&self) -> bool {
        self.path.is_none() && !self.is_from_bytes
    }

    /// For the user, one line each.
    pub fn warnings(&self) -> Vec<String> {
        [&self.symbols.warnings[..], &self.profile.warnings].concat()
    }

    /// The quoted names that running has shown to be none of the game's, each once.
    pub fn take_unknown_names(&self) -> Vec<UnknownName> {
        self.profile.scope.take_unknown_names(self.rom.bytes())
    }

    /// The file's name, for messages.
    pub fn name(&self) -> String {
        name_of(self.path.as_deref(), self.is_from_bytes)
    }

    /// The header's title, or failing that the file's name.
    pub fn title(&self) -> String {
        let stem = self.path.as_deref().and_then(Path::file_stem).unwrap_or_default();
        match self.rom.header().title() {
            "" => stem.to_string_lossy().into_owned(),
            title => title.to_owned(),
        }
    }

    /// Where a window keeps the game's save.
    pub fn default_battery_path(&self) -> Option<PathBuf> {
        Some(self.namesake()?.with_extension("srm"))
    }

    pub fn cheat_list_path(&self) -> Option<PathBuf> {
        Some(CheatList::path_beside(&self.namesake()?))
    }

    /// The path that saves, slots and cheats are named after, with extensions of their own. A patched
    /// game is another game, so `game.bin` with `french.ips` has `game.french.ips.srm`.
    pub fn namesake(&self) -> Option<PathBuf> {
        let rom = self.path.as_deref()?;
        let Some(patch) = self.rom.patch_name().map(str::to_lowercase) else {
            return Some(rom.into());
        };
        let stem = rom.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        let own_part = patch.strip_prefix(&format!("{stem}.")).unwrap_or(&patch);
        Some(rom.with_extension(format!("{own_part}.bin")))
    }

    /// The codes of the saved cheats that are on.
    pub fn saved_cheats(&self) -> Result<Vec<CheatCode>> {
        let list = self.cheat_list_path().map(|path| CheatList::read(&path)).transpose()?;
        Ok(list.map(|list| list.codes_that_are_on()).unwrap_or_default())
    }

    /// The options with which `run` has this game's cartridge in its slot.
    pub fn cartridge_options(&self) -> Vec<String> {
        let named = [("--lock-on", &self.lock_on), ("--patch", &self.patch)].into_iter();
        let named = named
            .filter_map(|(flag, path)| Some([flag.into(), path.as_ref()?.display().to_string()]));
        let has_one_beside = |rom: &Path| !PatchChoice::beside(rom).is_empty();
        let is_left_out = self.patch.is_none() && self.path.as_deref().is_some_and(has_one_beside);
        named.flatten().chain(is_left_out.then(|| "--no-patch".into())).collect()
    }
}

fn name_of(rom: Option<&Path>, is_from_bytes: bool) -> String {
    let without_file = if is_from_bytes { NAME_OF_BYTES } else { DEMO_NAME };
    rom.map_or(without_file.into(), |path| path.display().to_string())
}
