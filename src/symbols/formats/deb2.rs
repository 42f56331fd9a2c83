//! The DEB2 table, which debug builds append to the ROM for their crash screen.
//!
//! After the magic come the distance to a Huffman table and a pointer for each 64 KiB block of
//! addresses. A block lists the low word of each address with the offset of its encoded name.

use crate::symbols::Symbols;
use std::collections::HashMap;

const MAGIC: [u8; 2] = [0xDE, 0xB2];
const END_OF_CODES: usize = 0xFFFF;
const LONGEST_NAME: usize = 512;
const MOST_SYMBOLS: usize = 1 << 17;
/// Each try may decode a whole table, so a file full of look-alikes must not have them all tried.
const MOST_TRIES: usize = 8;

/// Characters by their code's length and value.
type Codes = HashMap<(u8, usize), u8>;

/// Returns false if the bytes hold no table.
pub(super) fn read(bytes: &[u8], symbols: &mut Symbols) -> bool {
    let tables = memchr::memmem::rfind_iter(bytes, &MAGIC).map(|start| &bytes[start..]);
    let mut plausible = tables.filter_map(|table| Some((table, codes(table)?))).take(MOST_TRIES);
    let Some(entries) = plausible.find_map(|(table, codes)| entries(table, &codes)) else {
        return false;
    };
    for (address, name) in entries {
        symbols.add_linked(&name, address, false, None);
    }
    true
}

fn word(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u16::from_be_bytes(*bytes.get(at..)?.first_chunk()?).into())
}

fn block_count(table: &[u8]) -> Option<usize> {
    let distance = word(table, 2)?;
    (distance % 4 == 2 && (1..=256).contains(&(distance / 4))).then_some(distance / 4)
}

fn codes(table: &[u8]) -> Option<Codes> {
    let mut codes = Codes::new();
    for at in (4 + 4 * block_count(table)?..).step_by(4).take(257) {
        let code = word(table, at)?;
        if code == END_OF_CODES {
            return codes.values().any(|&character| character == 0).then_some(codes);
        }
        let &[length, character] = table.get(at + 2..)?.first_chunk()?;
        if !(1..=16).contains(&length) || code >> length != 0 {
            return None;
        }
        codes.insert((length, code), character);
    }
    None
}

fn entries(table: &[u8], codes: &Codes) -> Option<Vec<(u32, String)>> {
    let mut entries = Vec::new();
    for number in 0..block_count(table)? {
        // Each pointer counts from the first pointer.
        let pointer = word(table, 4 + 4 * number)? << 16 | word(table, 6 + 4 * number)?;
        if pointer == 0 {
            continue;
        }
        let block = table[4..].get(pointer..)?;
        let heap = word(block, 0)?;
        for at in (2..heap).step_by(4).take(MOST_SYMBOLS - entries.len()) {
            let name = decode(block.get(heap + word(block, at + 2)?..)?, codes)?;
            entries.push(((number << 16 | word(block, at)?) as u32, name));
        }
    }
    (!entries.is_empty()).then_some(entries)
}

fn decode(bytes: &[u8], codes: &Codes) -> Option<String> {
    let mut name = String::new();
    let mut length = 0;
    let mut code = 0;
    for bit in bytes.iter().flat_map(|byte| (0..8).rev().map(move |shift| byte >> shift & 1)) {
        length += 1;
        code = code << 1 | usize::from(bit);
        match codes.get(&(length, code)) {
            Some(0) => return Some(name),
            Some(&character) if name.len() < LONGEST_NAME => {
                name.push(character.into());
                length = 0;
                code = 0;
            }
            None if length < 16 => {}
            _ => return None,
        }
    }
    None
}
