//! `info`: what a ROM says of itself, and what was found beside it.

use super::Verdict;
use super::options::SymbolOptions;
use crate::engine::Game;
use anyhow::Result;
use serde_json::json;
use std::io::{self, Write};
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
    #[command(flatten)]
    symbols: SymbolOptions,
}

impl Info {
    pub fn run(self) -> Result<Verdict> {
        let game = self.symbols.open(self.rom.as_deref())?;
        let mut out = io::stdout().lock();
        if self.json {
            writeln!(out, "{}", as_json(&game))?;
        } else {
            for (name, value) in as_lines(&game) {
                writeln!(out, "{name:<10} {value}")?;
            }
        }
        Ok(Verdict::Success)
    }
}

fn as_json(game: &Game) -> serde_json::Value {
    let (header, symbols) = (game.rom.header(), &game.symbols);
    let text = |path: &Option<PathBuf>| path.as_ref().map(|path| path.display().to_string());
    json!({
        "file": text(&game.path),
        "format": game.format,
        "title": header.title(),
        "size": header.size,
        "crc": game.rom.crc(),
        "region": header.preferred_region(),
        "mapper": header.mapper,
        "save": header.save,
        "header": header,
        "symbols": symbols.format.map(|format| json!({
            "file": text(&symbols.path),
            "format": format.to_string(),
            "functions": symbols.functions().len(),
            "variables": symbols.variables().len(),
        })),
        "engine": game.profile.engine,
        "profile": text(&game.profile.path),
        "tables": game.profile.tables.iter().map(|table| &table.name).collect::<Vec<_>>(),
        "warnings": game.warnings(),
    })
}

fn as_lines(game: &Game) -> Vec<(&'static str, String)> {
    let (header, symbols, profile) = (game.rom.header(), &game.symbols, &game.profile);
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
        let (functions, variables) = (symbols.functions().len(), symbols.variables().len());
        format!("{file} ({format}): {functions} functions, {variables} variables")
    });
    let tables: Vec<_> =
        profile.tables.iter().filter(|table| !table.is_folded).map(|table| &*table.name).collect();
    let lines = [
        ("File", format!("{} ({})", game.name(), game.format)),
        ("Title", header.title().into()),
        ("System", header.system.clone()),
        ("Copyright", header.copyright.clone()),
        ("Serial", header.serial.clone()),
        ("Size", format!("{} bytes, CRC {:08X}", header.size, game.rom.crc())),
        ("Checksum", checksum),
        ("Region", format!("{} (the header names {regions})", lower(header.preferred_region()))),
        ("Mapper", header.mapper.to_string()),
        ("Save", header.save.to_string()),
        ("Symbols", found),
        ("Engine", profile.engine.clone().unwrap_or("not recognised".into())),
        (
            "Profile",
            profile.path.as_ref().map_or("built in".into(), |path| path.display().to_string()),
        ),
        ("Tables", tables.join(", ")),
    ];
    let own = profile.skipped.iter().filter(|error| error.is_in(profile.path.as_deref()));
    let skipped = own.map(|error| ("Skipped", error.to_string()));
    lines.into_iter().filter(|(_, value)| !value.is_empty()).chain(skipped).collect()
}
