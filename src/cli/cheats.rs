//! `cheats`: shows and changes a game's saved list of cheats.

use super::Verdict;
use super::options::CartridgeOptions;
use crate::console::cartridge::CheatCode;
use crate::engine::Game;
use crate::files::{Cheat, CheatList};
use crate::terminal;
use anyhow::{Context, Result, anyhow};
use serde_json::json;
use std::io::Write;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  megascope cheats game.bin --add FFFE12:0009 --name 'Nine lives'
  megascope cheats game.bin --off 'nine lives'
  megascope run game.bin --cheat 'nine lives'

The window starts the game with those that are on.";

/// Show or change a game's saved Game Genie and Action Replay codes
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Cheats {
    /// A ROM, an ELF, a zip or an SGDK project's folder
    rom: PathBuf,
    /// Save a code, or several that are joined by +, and switch it on
    #[arg(long, value_name = "CODE")]
    add: Option<String>,
    /// What to call the code that is added
    #[arg(long, requires = "add")]
    name: Option<String>,
    /// Switch a cheat on; repeatable
    #[arg(long, value_name = "NAME")]
    on: Vec<String>,
    /// Switch a cheat off; repeatable
    #[arg(long, value_name = "NAME")]
    off: Vec<String>,
    /// Take a cheat out of the list; repeatable
    #[arg(long, value_name = "NAME")]
    remove: Vec<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    cartridge: CartridgeOptions,
}

impl Cheats {
    pub fn run(self) -> Result<Verdict> {
        let game = Game::open_bare(&self.cartridge.files(Some(&self.rom)))?;
        game.patch_notice.iter().for_each(terminal::tell);
        let path = game.cheat_list_path().context("this game has no file to keep cheats beside")?;
        let cheats = CheatList::change(&path, |list| {
            self.remove.iter().try_for_each(|name| list.remove(name))?;
            if let Some(text) = &self.add {
                let codes =
                    CheatCode::parse_for(text, &game.rom).map_err(|it| anyhow!("--add: {it}"))?;
                list.add(Cheat::new(self.name.as_deref().unwrap_or_default(), codes, true))?;
            }
            self.on.iter().try_for_each(|name| list.switch(name, true))?;
            self.off.iter().try_for_each(|name| list.switch(name, false))
        })?;
        let mut out = terminal::output();
        if self.json {
            let cheats: Vec<_> = cheats.iter().map(as_json).collect();
            writeln!(out, "{}", json!({"file": path.display().to_string(), "cheats": cheats}))?;
            return Ok(Verdict::Success);
        }
        for Cheat { name, codes, is_on } in &cheats {
            writeln!(out, "{:<4}{name}", if *is_on { "on" } else { "off" })?;
            codes.iter().try_for_each(|code| writeln!(out, "      {code} {}", code.effect()))?;
        }
        if cheats.is_empty() {
            terminal::tell(format_args!("{} has no cheats; --add saves one", path.display()));
        }
        Ok(Verdict::Success)
    }
}

fn as_json(cheat: &Cheat) -> serde_json::Value {
    let code = |code: &CheatCode| json!({"code": code.to_string(), "address": code.address.get(), "bytes": code.bytes});
    let codes: Vec<_> = cheat.codes.iter().map(code).collect();
    json!({"name": cheat.name, "on": cheat.is_on, "codes": codes})
}
