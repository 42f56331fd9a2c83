//! The background cells that are on the screen, and what has become of them since. A game that stops
//! on purpose says so, with a new screen or with a line of text.

use crate::console::vdp::Vdp;
use std::collections::BTreeSet;

const TILE: u16 = 0x07FF;
/// A level that streams in as it scrolls never rewrites the cells that are on show.
const REPLACED_SHARE: f64 = 0.15;
/// More than a counter has digits.
const FEWEST_WIPED_CELLS: usize = 16;
const FEWEST_DIFFERENT_LETTERS: usize = 4;
/// Tiles that lie closer together than this may be those of a counter.
const DIGITS: u16 = 10;
/// How words start with which games end. A font keeps its letters in the alphabet's order, so a word
/// is known by the steps between its tiles.
const LAST_WORDS: &str = "END OVER WIN WON THANK CLEAR CONGRAT COMPLETE VICTOR FINISH DIED DEAD LOSE \
    LOST ESCAPED RESET DEFEAT GAMEOVER FIM FIN PERD GANH GANA VENC PARABEN GEWONNEN VERLOREN";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Change {
    /// At most a few digits of a counter, or some tiles of the level.
    Slight,
    Message,
    OtherScreen,
    /// A message such as GAME OVER, on any screen.
    LastWords,
}

/// Where in VRAM a cell is, and its tile.
type Cell = (u16, u16);

pub(crate) struct Scenery {
    /// Those of every layer that are on the screen, in order of address.
    cells: Vec<Cell>,
    /// Of one layer, since most games fill only one.
    cells_on_screen: usize,
    is_lit: bool,
}

fn word(memory: &[u8], address: usize) -> u16 {
    let address = (address % memory.len()) & !1;
    u16::from_be_bytes([memory[address], memory[address + 1]])
}

fn is_lit(vdp: &Vdp) -> bool {
    let colours = vdp.colours();
    vdp.registers.display_enabled() && colours.iter().any(|&colour| colour != colours[0])
}

/// The addresses of a row's cells in plane A or B, as far as it scrolls by whole lines.
fn plane_row(vdp: &Vdp, plane: usize, line: u16) -> impl Iterator<Item = usize> {
    let registers = &vdp.registers;
    let table = [registers.plane_a_table(), registers.plane_b_table()][plane];
    let [across, down] = vdp.scroll_at(plane, line);
    let row = ((usize::from(line) + usize::from(down)) / 8) & registers.plane_row_mask();
    let columns = registers.plane_columns();
    (0..registers.active_width())
        .step_by(8)
        .map(move |x| table + 2 * (row * columns + x.wrapping_sub(across.into()) / 8 % columns))
}

fn window_row(vdp: &Vdp, line: u16) -> impl Iterator<Item = usize> {
    let registers = &vdp.registers;
    let first =
        registers.window_table() + usize::from(line / 8) * if registers.h40() { 128 } else { 64 };
    let pairs = registers.window_columns(line);
    (2 * pairs.start..(2 * pairs.end).min(registers.active_width() / 8))
        .map(move |cell| first + 2 * cell)
}

fn spells(tiles: &[u16], word: &str) -> bool {
    let lower = word.to_lowercase();
    let capitalised = format!("{}{}", &word[..1], &lower[1..]);
    let starts_at = |start: usize, word: &[u8]| {
        let font = tiles[start].wrapping_sub(word[0].into());
        let letter_at = |at: usize| u8::try_from(tiles.get(at)?.wrapping_sub(font)).ok();
        let before = start.checked_sub(1).and_then(letter_at);
        (start..).zip(word).all(|(at, &letter)| letter_at(at) == Some(letter))
            && !before.is_some_and(|letter| letter.is_ascii_alphabetic())
    };
    let forms = [word, &lower, &capitalised];
    (0..tiles.len()).any(|start| forms.iter().any(|form| starts_at(start, form.as_bytes())))
}

/// For each layer and row, its cells on the screen.
fn rows_of(vdp: &Vdp) -> impl Iterator<Item = Vec<Cell>> {
    let with_tile = |address: usize| (address as u16, word(&*vdp.vram, address) & TILE);
    (0..vdp.registers.active_lines()).step_by(8).flat_map(move |line| {
        let [front, back] = [0, 1].map(|it| plane_row(vdp, it, line).map(with_tile).collect());
        [front, back, window_row(vdp, line).map(with_tile).collect()]
    })
}

impl Scenery {
    pub fn of(vdp: &Vdp) -> Self {
        let mut cells: Vec<_> = rows_of(vdp).flatten().collect();
        cells.sort_unstable();
        let registers = &vdp.registers;
        let cells_on_screen =
            registers.active_width() / 8 * usize::from(registers.active_lines() / 8);
        Self { cells, cells_on_screen, is_lit: is_lit(vdp) }
    }

    fn tile_at(&self, address: u16) -> Option<u16> {
        let found = self.cells.binary_search_by_key(&address, |cell| cell.0);
        found.ok().map(|number| self.cells[number].1)
    }

    /// Of a screen's cells. `None` if the two are scrolled so far apart that they have few in common.
    pub fn share_that_differs_from(&self, other: &Self) -> Option<f64> {
        let mut others = other.cells.iter().peekable();
        let (mut common, mut differing) = (0, 0);
        for &(address, tile) in &self.cells {
            while others.next_if(|cell| cell.0 < address).is_some() {}
            if let Some(&(_, other_tile)) = others.next_if(|cell| cell.0 == address) {
                common += 1;
                differing += usize::from(tile != other_tile);
            }
        }
        (2 * common >= self.cells.len()).then(|| differing as f64 / self.cells_on_screen as f64)
    }

    pub(super) fn is_replaced_in(&self, vdp: &Vdp) -> bool {
        let has_changed = |&&(at, tile): &&Cell| word(&*vdp.vram, at.into()) & TILE != tile;
        let changed = self.cells.iter().filter(has_changed).count();
        // A sparse level is gone if most of what it had drawn is.
        let mut tiles: Vec<_> = self.cells.iter().map(|cell| cell.1).collect();
        tiles.sort_unstable();
        let blank = tiles.chunk_by(PartialEq::eq).max_by_key(|run| run.len()).map(|run| run[0]);
        let drawn = || self.cells.iter().filter(|cell| Some(cell.1) != blank);
        let wiped = drawn().filter(has_changed).count();
        changed as f64 > REPLACED_SHARE * self.cells_on_screen as f64
            || wiped >= FEWEST_WIPED_CELLS && 2 * wiped > drawn().count()
    }

    fn change_in_row(&self, row: &[Cell]) -> Change {
        // A cell that has come into view counts as new here, since a message may be placed there.
        let is_new = |&(at, tile): &Cell| self.tile_at(at) != Some(tile);
        let tiles: Vec<u16> =
            row.iter().map(|cell| if is_new(cell) { cell.1 } else { u16::MAX }).collect();
        if LAST_WORDS.split_whitespace().any(|word| spells(&tiles, word)) {
            return Change::LastWords;
        }
        let rewritten = row.iter().filter(|cell| is_new(cell) && self.tile_at(cell.0).is_some());
        let tiles: BTreeSet<u16> = rewritten.map(|&(_, tile)| tile).collect();
        let span = tiles.last().zip(tiles.first()).map_or(0, |(last, first)| last - first);
        let is_text = tiles.len() >= FEWEST_DIFFERENT_LETTERS && span >= DIGITS;
        if is_text { Change::Message } else { Change::Slight }
    }

    pub(super) fn change_in(&self, vdp: &Vdp) -> Change {
        let is_other = self.is_replaced_in(vdp) || self.is_lit && !is_lit(vdp);
        let whole = if is_other { Change::OtherScreen } else { Change::Slight };
        rows_of(vdp).map(|row| self.change_in_row(&row)).fold(whole, Change::max)
    }
}
