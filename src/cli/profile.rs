//! `profile`: drafts a profile from all that is guessed of a game.

use super::options::{CartridgeOptions, announce};
use super::{Verdict, output};
use crate::engine::profile::draft::draft;
use crate::engine::{Game, GameFiles};
use crate::terminal;
use anyhow::{Result, ensure};
use std::io::Write;
use std::path::PathBuf;

/// Draft a profile, which says where the game's engine keeps things
#[derive(clap::Args)]
#[command(after_help = "Example:\n  megascope profile game.bin -o game.profile.toml")]
pub(super) struct DraftProfile {
    /// A ROM, an ELF, a zip or an SGDK project's folder [default: the built-in demo]
    rom: Option<PathBuf>,
    /// An ELF, symbol.txt or assembler's file [default: found beside the ROM]
    #[arg(long, value_name = "FILE")]
    symbols: Option<PathBuf>,
    /// The game's C source [default: the project folder that holds the ROM]
    #[arg(long, value_name = "DIR")]
    source: Option<PathBuf>,
    /// Write a new file, instead of printing
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    cartridge: CartridgeOptions,
}

impl DraftProfile {
    pub fn run(self) -> Result<Verdict> {
        let game = Game::open_with_symbols(&GameFiles {
            symbols: self.symbols,
            source: self.source,
            ..self.cartridge.files(self.rom.as_deref())
        })?;
        announce(&game);
        let text = draft(game.rom.bytes(), game.symbols.clone())?;
        match self.output {
            Some(path) => {
                ensure!(
                    !path.is_file(),
                    "{}: this file exists, and a draft would replace it; name another, or remove it",
                    path.display()
                );
                output::write_file(&path, text.as_bytes())?;
            }
            None => terminal::output().write_all(text.as_bytes())?,
        }
        Ok(Verdict::Success)
    }
}
