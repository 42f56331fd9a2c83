//! A listing whose addresses count from the start of each section, as those of GNU as and vasm do.
//!
//! Only the linker knows where such a section went. One is used if the source gave it an address,
//! or if the ROM holds its code from address 0 on.

use super::{ROM_END, hex};
use crate::symbols::Symbols;
use crate::symbols::code_map::SourceLine;
use indexmap::IndexMap;

/// A line of the listing that made bytes.
struct Row {
    address: u32,
    size: u32,
    first_word: Option<u16>,
    line: u32,
}

#[derive(Default)]
pub(super) struct Section<'a> {
    pub(super) is_absolute: bool,
    pub(super) labels: Vec<(&'a str, u32)>,
    rows: Vec<Row>,
}

impl Section<'_> {
    /// `bytes` are words of hexadecimal digits, and perhaps something else after them.
    pub(super) fn add_row(&mut self, line: u32, address: u32, bytes: &str) {
        let is_hex = |word: &&str| word.bytes().all(|byte| byte.is_ascii_hexdigit());
        let digits: String = bytes.split_whitespace().take_while(is_hex).collect();
        let first_word = digits.get(..4).and_then(hex).map(|word| word as u16);
        self.rows.push(Row { address, size: digits.len() as u32 / 2, first_word, line });
    }

    /// The linker fills in operands, and so opcodes are compared. It also fills in some data, which
    /// the listing shows as zero.
    fn is_at_start_of(&self, rom: &[u8]) -> bool {
        let words = self.rows.iter().filter_map(|row| Some((row.address, row.first_word?)));
        let mut compared = 0;
        let mut same = 0;
        for (address, word) in words.filter(|&(_, word)| word != 0) {
            let in_rom = rom.get(address as usize..).and_then(<[u8]>::first_chunk);
            compared += 1;
            same += usize::from(rom.is_empty() || in_rom == Some(&word.to_be_bytes()));
        }
        compared > 0 && same * 10 >= compared * 9
    }
}

#[derive(Default)]
pub(super) struct Sections<'a> {
    /// In the listing's order.
    pub(super) by_name: IndexMap<&'a str, Section<'a>>,
    /// What lies in no section: each name, its value, and whether it is a label.
    pub(super) absolute: Vec<(&'a str, u32, bool)>,
}

impl<'a> Sections<'a> {
    pub(super) fn named(&mut self, name: &'a str) -> &mut Section<'a> {
        self.by_name.entry(name).or_default()
    }

    /// `listing` is the file's name: its lines are the source. An empty `rom` is not compared.
    pub(super) fn add_to(
        self,
        symbols: &mut Symbols,
        listing: &str,
        rom: &[u8],
    ) -> Result<(), String> {
        const CURE: &str = "name the linker's ELF or map with --symbols";
        let (mut placed, mut unplaced): (Vec<_>, Vec<_>) =
            self.by_name.iter().partition(|(_, section)| section.is_absolute);
        if let Some(first) = unplaced.iter().position(|(_, section)| section.is_at_start_of(rom)) {
            placed.push(unplaced.remove(first));
        }
        if placed.is_empty() && unplaced.iter().any(|(_, section)| !section.rows.is_empty()) {
            return Err(format!(
                "the ROM does not start with this listing's code, which is of another build or was moved by the linker; {CURE}"
            ));
        }
        let lost: usize = unplaced.iter().map(|(_, section)| section.labels.len()).sum();
        if let Some((example, _)) = unplaced.iter().find_map(|(_, section)| section.labels.first())
        {
            symbols.warnings.push(format!(
                "this listing has no address for {lost} of its names, such as `{example}`, whose sections the linker placed; {CURE}"
            ));
        }
        for (name, value, is_label) in self.absolute {
            symbols.add_assembled(name, value, is_label);
        }
        let file = symbols.lines.add_file("", listing);
        for (_, section) in placed {
            for &(name, address) in &section.labels {
                symbols.add_assembled(name, address, true);
            }
            let rows = || section.rows.iter().filter(|row| row.address < ROM_END);
            for row in rows() {
                symbols.lines.add(row.address, Some(SourceLine { file, line: row.line }), true);
            }
            if let Some(end) = rows().map(|row| row.address + row.size.clamp(1, 0x100)).max() {
                symbols.lines.add(end, None, false);
            }
        }
        Ok(())
    }
}
