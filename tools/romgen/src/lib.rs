//! Compiles a game's scenes, actors and events to C, and has GCC make a Mega Drive ROM of it.
//!
//! A build goes `source`, `syntax`, `project`, `compile` and `assets`, `emit`, `toolchain`.

mod assets;
mod compile;
mod emit;
mod mistakes;
mod names;
mod output;
mod project;
mod source;
mod syntax;
mod toolchain;
mod usage;
mod watch;

use include_dir::{Dir, include_dir};
use mistakes::Mistake;
use project::Project;
use source::Sources;
use std::fmt;
use std::path::{Path, PathBuf};
use toolchain::Toolchain;
pub use watch::Watch;

static ENGINE: Dir = include_dir!("$CARGO_MANIFEST_DIR/engine");
static TEMPLATE: Dir = include_dir!("$CARGO_MANIFEST_DIR/template");

const MODULES: &[&str] = &[
    "animation_ends",
    "arrays",
    "camera",
    "dialogue",
    "driver",
    "geometry",
    "ladders",
    "log",
    "particles",
    "projectiles",
    "saves",
    "scroll",
    "sleepers",
    "slopes",
    "solids",
    "sprite_streaming",
    "strings",
    "threads",
    "tile_animation",
    "tile_streaming",
    "tiles",
    "timers",
    "tweens",
];
/// More than these are counted, and not shown.
const MOST_MESSAGES: usize = 100;

/// How to build.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Clears video memory between scenes, and keeps scripts apart and their values readable.
    pub debug: bool,
    /// Compiles the C with `-Wall -Wextra -Werror`.
    pub strict: bool,
}

/// What a build has to say.
#[derive(Debug)]
#[non_exhaustive]
pub struct Report {
    /// The use of ROM, RAM and VRAM, in a few lines.
    pub usage: String,
    /// Each with its file, line and caret.
    pub warnings: Vec<String>,
}

/// Displays as messages for the user, each with the file, the line and a caret where there is one.
#[derive(Debug)]
pub struct Error(String);

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

fn without_place(mistake: Mistake) -> Error {
    Error(Sources::default().render(&mistake, true))
}

/// Starts a playable project in a folder that is new or empty.
pub fn new_project(folder: &Path) -> Result<(), Error> {
    let is_visible =
        |entry: std::fs::DirEntry| !entry.file_name().to_string_lossy().starts_with('.');
    if folder.read_dir().is_ok_and(|entries| entries.flatten().any(is_visible)) {
        return Err(without_place(Mistake::about(
            folder,
            "this folder is not empty",
            "name a new one",
        )));
    }
    output::write(folder, &output::embedded(&TEMPLATE, "")).map_err(without_place)
}

/// Writes `rom.bin`, `rom.elf`, `rom.profile.toml` and the C into `out`. A failed build writes nothing.
pub fn build(project: &Path, out: &Path, options: Options) -> Result<Report, Error> {
    build_noting_inputs(project, out, options).0
}

/// Also gives the files, beside the `.game` files, that the build asked for.
fn build_noting_inputs(
    project: &Path,
    out: &Path,
    options: Options,
) -> (Result<Report, Error>, Vec<PathBuf>) {
    let sources = match Sources::read(project) {
        Ok(sources) => sources,
        Err(mistake) => return (Err(without_place(mistake)), Vec::new()),
    };
    let usage = build_sources(&sources, out, options);
    let warnings = rendered(&sources, &sources.mistakes.warnings(), false);
    let result = usage.map(|usage| Report { usage, warnings: warnings.clone() }).ok_or_else(|| {
        let errors = sources.errors();
        let mut messages = [warnings, rendered(&sources, &errors, true)].concat();
        messages.extend(
            (errors.len() > 1).then(|| format!("{} errors, and nothing was written", errors.len())),
        );
        Error(messages.join("\n\n"))
    });
    (result, sources.inputs.take().into_iter().collect())
}

fn rendered(sources: &Sources, mistakes: &[Mistake], are_errors: bool) -> Vec<String> {
    let mut messages: Vec<_> = mistakes
        .iter()
        .take(MOST_MESSAGES)
        .map(|mistake| sources.render(mistake, are_errors))
        .collect();
    messages.extend(
        (mistakes.len() > MOST_MESSAGES)
            .then(|| format!("and {} more", mistakes.len() - MOST_MESSAGES)),
    );
    messages
}

/// Gives the use of memory, or `None` once the mistakes are noted.
fn build_sources(sources: &Sources, out: &Path, options: Options) -> Option<String> {
    let mistakes = &sources.mistakes;
    let parsed: Vec<_> = (0..sources.files.len())
        .map(|file| mistakes.note(syntax::parse_file(sources, file)))
        .collect();
    let nodes: Vec<_> =
        parsed.into_iter().collect::<Option<Vec<_>>>()?.into_iter().flatten().collect();
    let has_faulty_lines = mistakes.has_errors();
    let mut names = names::Identifiers::of_file();
    let project = match Project::gather(sources, &nodes, &mut names) {
        // What it lacks may well be on one of those.
        Err(_) if has_faulty_lines => return None,
        gathered => mistakes.note(gathered)?,
    };
    let generated = emit::generate(&project, names, options.debug);
    if mistakes.has_errors() {
        return None;
    }

    let mut files = output::embedded(&ENGINE, "engine/");
    let module_of =
        |name: &str| name.strip_prefix("engine/modules/")?.strip_suffix(".c").map(str::to_owned);
    files.retain(|(name, _)| {
        module_of(name).is_none_or(|module| generated.modules.contains(&*module))
    });
    // At the end, so that the lines keep their numbers.
    let signature = format!("\n/* {}, and replaced at each build. */\n", output::SIGNATURE);
    files.iter_mut().for_each(|(_, text)| text.extend(signature.bytes()));
    files.extend(
        generated.files.iter().map(|(name, text)| (name.clone(), text.clone().into_bytes())),
    );

    let toolchain = mistakes.note(Toolchain::find(options))?;
    let scratch = tempfile::tempdir().map_err(|error| {
        Mistake::about(&std::env::temp_dir(), "cannot make a folder to build in", error)
    });
    let scratch = mistakes.note(scratch)?;
    mistakes.note(output::write(scratch.path(), &files))?;
    let is_compiled =
        |name: &String| [".c", ".s", ".S"].iter().any(|ending| name.ends_with(ending));
    let compiled: Vec<_> = files.iter().map(|file| file.0.clone()).filter(is_compiled).collect();
    let linked = toolchain.build(sources, scratch.path(), &compiled)?;
    mistakes.note(usage::check_sizes(&project, &generated, &linked))?;

    let usage = usage::describe(&generated, &linked);
    files.push((
        "rom.profile.toml".into(),
        emit::profile::write(&project, &generated, &linked).into_bytes(),
    ));
    if generated.modules.contains("driver") {
        let symbols = format!("; {}\n{}", output::SIGNATURE, assets::sound::DRIVER_SYMBOLS);
        files.push(("rom.z80.sym".into(), symbols.into_bytes()));
    }
    files.extend([("rom.elf".into(), linked.elf), ("rom.bin".into(), linked.rom)]);
    mistakes.note(output::replace_build(out, &files))?;
    Some(usage)
}
