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

use emit::Generated;
use include_dir::{Dir, include_dir};
use mistakes::Mistake;
use project::Project;
use source::Sources;
use std::fmt;
use std::path::Path;
use toolchain::{Linked, Toolchain};

static ENGINE: Dir = include_dir!("$CARGO_MANIFEST_DIR/engine");
static TEMPLATE: Dir = include_dir!("$CARGO_MANIFEST_DIR/template");

const MODULES: &[&str] = &[
    "timers",
    "tweens",
    "camera",
    "scroll",
    "projectiles",
    "particles",
    "arrays",
    "threads",
    "driver",
];
const ROM_BYTES: usize = 4 << 20;
const RAM_BYTES: usize = 64 << 10;
const STACK_BYTES: usize = 8 << 10;

/// How to build.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Clears video memory between scenes.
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

/// Displays as a message for the user, with the file, the line and a caret where there is one.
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
    let sources = Sources::read(project).map_err(without_place)?;
    build_sources(&sources, out, options).map_err(|mistake| Error(sources.render(&mistake, true)))
}

fn build_sources(sources: &Sources, out: &Path, options: Options) -> mistakes::Result<Report> {
    let mut nodes = Vec::new();
    for file in 0..sources.files.len() {
        nodes.extend(syntax::parse_file(sources, file)?);
    }
    let mut names = names::Identifiers::of_file();
    let project = Project::gather(sources, &nodes, &mut names)?;
    let generated = emit::generate(&project, names, options.debug)?;
    if sources.mistakes.has_errors() {
        return Err(sources.mistakes.errors().remove(0));
    }

    let module_file = |module: &&str| format!("engine/modules/{module}.c");
    let unused: Vec<_> = MODULES
        .iter()
        .filter(|module| !generated.modules.contains(*module))
        .map(module_file)
        .collect();
    let mut files = output::embedded(&ENGINE, "engine/");
    files.retain(|(name, _)| !unused.contains(name));
    // At the end, so that the lines keep their numbers.
    let signature = format!("\n/* {}, and replaced at each build. */\n", output::SIGNATURE);
    files.iter_mut().for_each(|(_, text)| text.extend(signature.bytes()));
    let own = [
        ("game.c", &generated.game),
        ("assets.c", &generated.assets),
        ("project.h", &generated.header),
    ];
    files.extend(own.map(|(name, text)| (name.into(), text.clone().into_bytes())));

    let toolchain = Toolchain::find(options.strict)?;
    let scratch = tempfile::tempdir().map_err(|error| {
        Mistake::about(&std::env::temp_dir(), "cannot make a folder to build in", error)
    })?;
    output::write(scratch.path(), &files)?;
    let compiled: Vec<_> = files
        .iter()
        .map(|file| file.0.clone())
        .filter(|name| name.ends_with(".c") || name.ends_with(".s"))
        .collect();
    let linked = toolchain.build(sources, scratch.path(), &compiled);
    let linked = linked.ok_or_else(|| sources.mistakes.errors().remove(0))?;
    check_sizes(&project, &generated, &linked)?;

    let usage = usage(&generated, &linked);
    files.push((
        "rom.profile.toml".into(),
        emit::profile::write(&project, &generated, &linked).into_bytes(),
    ));
    files.extend([("rom.elf".into(), linked.elf), ("rom.bin".into(), linked.rom)]);
    output::replace_build(out, &files, &unused)?;
    Ok(Report {
        usage,
        warnings: (generated.warnings.iter().chain(&sources.mistakes.warnings()))
            .map(|warning| sources.render(warning, false))
            .collect(),
    })
}

fn check_sizes(project: &Project, generated: &Generated, linked: &Linked) -> mistakes::Result {
    if linked.rom_used > ROM_BYTES {
        let message = format!(
            "ROM overflow: the game takes {} bytes, and a cartridge holds {ROM_BYTES}; use smaller maps",
            linked.rom_used
        );
        return project.settings.span.fail(message);
    }
    let Some(excess @ 1..) = (linked.ram_used + STACK_BYTES).checked_sub(RAM_BYTES) else {
        return Ok(());
    };
    let arrays = project.arrays.iter().map(|array| {
        let cure = format!("the array `{}`; shorten it", array.name);
        (array.value.length as usize * 2, array.value.span, cure)
    });
    let pools = project.settings.limits.map(|(things, limit)| {
        let pool = match things {
            "projectiles" => "projectile_pool",
            "particles" => "particle_pool",
            _ => things,
        };
        let bytes = linked.sizes.get(pool).copied().unwrap_or(0);
        let lower = format!("lower `max {things}` in `game`, which is {limit}");
        match generated.largest_wait.filter(|_| things == "threads") {
            Some(wait) => (bytes, wait, format!("threads, as each has room for the values and the objects in scope that this wait keeps; {lower}")),
            None => (bytes, project.settings.span, format!("{things}; {lower}")),
        }
    });
    let (bytes, span, cure) =
        pools.into_iter().chain(arrays).max_by_key(|user| user.0).unwrap_or_default();
    span.fail(format!(
        "RAM overflow: the game needs {excess} bytes more than the {} beside the stack. The most, {bytes}, go to {cure}",
        RAM_BYTES - STACK_BYTES
    ))
}

fn usage(generated: &Generated, linked: &Linked) -> String {
    let most_tiles = assets::scene::MOST_TILES;
    let mut lines = vec![
        format!(
            "ROM   {} of {ROM_BYTES} bytes; {} scripts in {} functions",
            linked.rom_used,
            generated.script_count,
            generated.functions.len()
        ),
        format!("RAM   {} of {RAM_BYTES} bytes, and {STACK_BYTES} for the stack", linked.ram_used),
    ];
    lines.extend(generated.scenes.iter().map(|(name, tiles, colours)| {
        format!(
            "VRAM  {tiles} of {most_tiles} tiles ({} bytes) and {colours} of 60 colours in {name}",
            tiles * 32
        )
    }));
    let modules: Vec<_> = generated.modules.iter().copied().collect();
    lines.push(format!(
        "Modules: {}",
        if modules.is_empty() { "none".into() } else { modules.join(", ") }
    ));
    lines.join("\n")
}
