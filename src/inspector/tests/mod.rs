//! The inspector on Star Catcher, and on programs of a few instructions.

mod alterations;
mod code;
mod cuts;
mod files;
mod findings;
mod hardware;
mod kept_readings;
mod leeway;
mod names;
mod namesakes;
mod naming;
mod own_code;
mod phases;
mod reload;
mod stepping;
mod study;
mod travel;
mod waiting;
mod why;
mod z80;

use super::Inspector;
use crate::console::Model;
use crate::console::cartridge::Rom;
use crate::console::region::Region;
use crate::debug::{DEFAULT_HISTORY_BYTES, Start};
use crate::engine::profile::Profile;
use crate::engine::{Game, GameFiles};
use std::sync::Arc;

const PLAY: &[&str] = &["right@35+20", "b@50+3", "up@60+9"];
/// Where a small program starts, and where its vertical interrupt's handler and its functions do.
const ENTRY: usize = 0x200;
const HANDLER: usize = 0x300;
const FUNCTION: usize = 0x400;
/// Switches on the display, DMA and the vertical interrupt, with A0 at the control port.
const SET_UP: &[u16] = &[0x41F9, 0x00C0, 0x0004, 0x30BC, 0x8174, 0x46FC, 0x2000];
const RTE: u16 = 0x4E73;
const RTS: u16 = 0x4E75;
/// Sets the flag that [`WAIT`] waits for.
const SIGNAL: &[u16] = &[0x50F8, 0x8000, RTE];
const WAIT: &[u16] = &[0x4238, 0x8000, 0x4A38, 0x8000, 0x67FA];
const CALL: &[u16] = &[0x4EB8, FUNCTION as u16];

/// A DBRA takes 10 cycles a turn.
fn work(turns: u16) -> [u16; 4] {
    [0x303C, turns, 0x51C8, 0xFFFE]
}

fn for_ever(parts: &[&[u16]]) -> Vec<u16> {
    let body = parts.concat();
    let back = (-2 * (body.len() as i16 + 1)) as u8;
    [body, vec![0x6000 | u16::from(back)]].concat()
}

fn start(presses: &[&str]) -> Start {
    let presses = presses.iter().map(|press| press.parse().unwrap()).collect();
    Start { presses, ..Start::new(Model::new(Region::Us)) }
}

fn demo_files() -> GameFiles {
    let rom = concat!(env!("CARGO_MANIFEST_DIR"), "/roms/star-catcher/rom.elf");
    GameFiles { rom: Some(rom.into()), ..GameFiles::default() }
}

fn demo_game() -> Game {
    Game::open(&demo_files()).unwrap()
}

fn inspect(game: Game, start: Start) -> Inspector {
    Inspector::new(game, start, Some(DEFAULT_HISTORY_BYTES)).unwrap()
}

fn demo(presses: &[&str]) -> Inspector {
    inspect(demo_game(), start(presses))
}

fn demo_with_profile(text: &str) -> Inspector {
    with_profile(demo_game(), text)
}

fn with_profile(mut game: Game, text: &str) -> Inspector {
    let profile = Profile::parse(
        "test",
        &format!("version = 1\n{text}"),
        game.rom.bytes(),
        game.symbols.clone(),
    )
    .unwrap();
    let scalars = profile.scope.scalars;
    game.set_profile(profile, scalars);
    inspect(game, start(&[]))
}

/// `main` follows [`SET_UP`].
fn program(main: &[u16], handler: &[u16], function: &[u16]) -> Game {
    let mut image = vec![0; 0x800];
    let vectors = [0x00FF, 0xFE00, 0, ENTRY as u16];
    let main = [SET_UP, main].concat();
    let save_ram = [0x5241, 0xF820, 0x0020, 0x0001, 0x0020, 0x00FF];
    let parts: [(usize, &[u16]); 6] = [
        (0, &vectors),
        (0x7A, &[HANDLER as u16]),
        (0x1B0, &save_ram),
        (ENTRY, &main),
        (HANDLER, handler),
        (FUNCTION, function),
    ];
    for (address, words) in parts {
        let bytes: Vec<_> = words.iter().flat_map(|word| word.to_be_bytes()).collect();
        image[address..][..bytes.len()].copy_from_slice(&bytes);
    }
    Game { rom: Rom::new(image), symbols: Arc::default(), profile: Arc::default(), ..demo_game() }
}

fn after(frames: u64, mut inspector: Inspector) -> Inspector {
    (0..frames).for_each(|_| inspector.finish_frame());
    inspector
}

fn number(inspector: &Inspector, expression: &str) -> f64 {
    inspector.expressions().evaluate(expression).unwrap().value.number().unwrap()
}
