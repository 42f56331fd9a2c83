//! `info`: what a ROM says of itself, and what was found beside it.

use super::Verdict;
use super::options::{SymbolOptions, announce};
use crate::console::Model;
use crate::console::address::Address;
use crate::engine::Game;
use crate::symbols::Symbols;
use crate::symbols::given::Giver;
use crate::terminal;
use anyhow::Result;
use serde_json::json;
use std::io::Write;
use std::path::PathBuf;

/// Show a ROM's header, mapper, save type, symbols and engine
#[derive(clap::Args)]
#[command(after_help = "Example:\n  megascope info game.bin --json")]
pub(super) struct Info {
    /// A ROM, an ELF, a zip or an SGDK project's folder [default: the built-in demo]
    rom: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Also list the functions and variables that were recognised by their code
    #[arg(long)]
    recognised: bool,
    #[command(flatten)]
    symbols: SymbolOptions,
}

impl Info {
    pub fn run(self) -> Result<Verdict> {
        let game = Game::open(&self.symbols.files(self.rom.as_deref())).inspect(announce)?;
        let mut out = terminal::output();
        if self.json {
            writeln!(out, "{}", as_json(&game))?;
        } else {
            for (name, value) in as_lines(&game) {
                writeln!(out, "{name:<10} {value}")?;
            }
            if self.recognised {
                for (address, name) in named_by(&game.symbols, Giver::Recognition).concat() {
                    writeln!(out, "{address}   {name}")?;
                }
            }
        }
        Ok(Verdict::Success)
    }
}

/// The functions, and the variables.
fn named_by(symbols: &Symbols, giver: Giver) -> [Vec<(Address, &str)>; 2] {
    let functions = symbols.functions().iter().filter(|it| it.giver == giver);
    let variables = symbols.variables().iter().filter(|it| it.giver == giver);
    [
        functions.map(|it| (it.start, &*it.name)).collect(),
        variables.map(|it| (it.address, &*it.name)).collect(),
    ]
}

fn recognised_as_json(symbols: &Symbols) -> Option<serde_json::Value> {
    let versions = &symbols.recognition.as_ref()?.likeliest_versions;
    let [functions, variables] = named_by(symbols, Giver::Recognition).map(|names| {
        let entry = |(address, name): (Address, _)| json!({"name": name, "address": address.get()});
        names.into_iter().map(entry).collect::<Vec<_>>()
    });
    Some(json!({
        "library": "sgdk",
        "likeliest_versions": versions,
        "functions": functions,
        "variables": variables,
    }))
}

fn recognised_as_text(symbols: &Symbols) -> Option<String> {
    let versions = symbols.recognition.as_ref()?.likeliest_versions.join(" or ");
    let [functions, variables] = named_by(symbols, Giver::Recognition).map(|names| names.len());
    Some(format!(
        "{functions} functions and {variables} variables of SGDK, most like version {versions}"
    ))
}

fn as_json(game: &Game) -> serde_json::Value {
    let header = game.rom.header();
    let symbols = game.symbols.without_profile();
    let [functions, variables] = named_by(symbols, Giver::Build).map(|names| names.len());
    let text = |path: &Option<PathBuf>| path.as_ref().map(|path| path.display().to_string());
    json!({
        "file": text(&game.path),
        "format": game.format,
        "title": header.title(),
        "size": header.size,
        "crc": game.rom.crc(),
        "patch": game.patch.is_some().then(|| json!({
            "file": text(&game.patch),
            "unpatched_size": game.unpatched.header().size,
            "unpatched_crc": game.unpatched.crc(),
        })),
        "region": header.preferred_region(),
        "mapper": header.mapper,
        "save": header.save,
        "pad": Model::for_rom(&game.rom).pad.button_count(),
        "known_as": header.facts.name,
        "board": header.board_notes(),
        "header": header,
        "symbols": symbols.format.map(|format| json!({
            "file": text(&symbols.path),
            "format": format.to_string(),
            "functions": functions,
            "variables": variables,
        })),
        "recognised": recognised_as_json(symbols),
        "source": symbols.source.as_ref().map(|source| json!({
            "folder": source.folder.display().to_string(),
            "files": source.units,
            "typed_variables": typed_from_source(game),
        })),
        "engine": game.profile.engine,
        "profile": text(&game.profile.path),
        "tables": game.profile.tables.iter().map(|table| &table.name).collect::<Vec<_>>(),
        "actors": actor_tables(game),
        "warnings": game.warnings(),
        "advice": game.advice(),
    })
}

fn typed_from_source(game: &Game) -> usize {
    game.symbols.variables().iter().filter(|it| it.size_without_source.is_some()).count()
}

fn actor_tables(game: &Game) -> Vec<&str> {
    game.profile.actors.tables.iter().map(|table| &*table.name).collect()
}

fn as_lines(game: &Game) -> Vec<(&'static str, String)> {
    let header = game.rom.header();
    let symbols = game.symbols.without_profile();
    let profile = &game.profile;
    let lower = |region| format!("{region:?}").to_lowercase();
    let regions: Vec<_> = header.regions.iter().copied().map(lower).collect();
    let regions = if regions.is_empty() { "none".into() } else { regions.join(", ") };
    let checksum = match header.computed_checksum {
        sum if sum == header.checksum => format!("{sum:04X}"),
        _ if header.has_sgdk_checksum => format!("{:04X}, of SGDK's kind", header.checksum),
        sum => format!("{:04X}, but the ROM sums to {sum:04X}", header.checksum),
    };
    let found = symbols.format.map_or("none".into(), |format| {
        let file =
            symbols.path.as_ref().map_or("the ROM".into(), |path| path.display().to_string());
        let [functions, variables] = named_by(symbols, Giver::Build).map(|names| names.len());
        format!("{file} ({format}): {functions} functions, {variables} variables")
    });
    let tables: Vec<_> =
        profile.tables.iter().filter(|table| !table.is_folded).map(|table| &*table.name).collect();
    let source = symbols.source.as_ref().map(|source| {
        let folder = source.folder.display();
        let typed = typed_from_source(game);
        format!("{folder}: {} C files, which give {typed} variables their types", source.units)
    });
    let is_guessed = profile.actors.has_guesses();
    let actors = actor_tables(game).join(", ") + if is_guessed { " (guessed)" } else { "" };
    let scene = match (&profile.scene_guess, profile.has_scene()) {
        (Some(guess), _) => format!("{} (guessed)", guess.reason),
        (None, true) => "as the profile says".into(),
        (None, false) => "not found".into(),
    };
    let patch = (game.patch.as_ref())
        .map(|path| format!("{}, on a ROM with CRC {:08X}", path.display(), game.unpatched.crc()));
    let of_header = [
        ("File", format!("{} ({})", game.name(), game.format)),
        ("Patch", patch.unwrap_or_default()),
        ("Title", header.title().into()),
        ("System", header.system.clone()),
        ("Copyright", header.copyright.clone()),
        ("Serial", header.serial.clone()),
        ("Size", format!("{} bytes, CRC {:08X}", header.size, game.rom.crc())),
        ("Checksum", checksum),
        ("Region", format!("{} (the header names {regions})", lower(header.preferred_region()))),
    ];
    let of_program = [
        ("Symbols", found),
        ("Recognised", recognised_as_text(symbols).unwrap_or_default()),
        ("Source", source.unwrap_or_default()),
        ("Engine", profile.engine.clone().unwrap_or("not recognised".into())),
        (
            "Profile",
            profile.path.as_ref().map_or("built in".into(), |path| path.display().to_string()),
        ),
        ("Scene", scene),
        ("Actors", actors),
        ("Tables", tables.join(", ")),
        ("Note", game.advice().unwrap_or_default().into()),
    ];
    let own = profile.skipped.iter().filter(|error| error.is_in(profile.path.as_deref()));
    let skipped = own.map(|error| ("Skipped", error.to_string()));
    let lines = of_header.into_iter().chain(header.board_lines()).chain(of_program);
    lines.filter(|(_, value)| !value.is_empty()).chain(skipped).collect()
}
