//! The symbol files of WLA DX's linker: `BANK:ADDRESS name` for a label, and `VALUE name` under
//! `[definitions]`. Its shorter forms have labels alone, and its form for MAME has no banks.

use super::{BANKED_ROM_END, hex};
use crate::symbols::Symbols;

/// The linker makes these up.
const STATISTICS: &str = "RAM_USAGE_SLOT_";

struct Label<'a> {
    bank: u32,
    address: u32,
    name: &'a str,
}

fn entry(line: &str) -> Option<Label<'_>> {
    let [place, name] = line.split_whitespace().collect::<Vec<_>>()[..] else { return None };
    let (bank, address) = match place.split_once(':') {
        Some((bank, address)) => (hex(bank)?, hex(address)?),
        None => (0, hex(place).filter(|_| place.len() == 8)?),
    };
    Some(Label { bank, address, name })
}

/// Returns false if the text is in another format.
pub(super) fn read(text: &str, symbols: &mut Symbols) -> bool {
    let uncommented = text.lines().filter_map(|line| line.split(';').next());
    let lines = uncommented.map(str::trim).filter(|line| !line.is_empty());
    let is_label = |line| entry(line).is_some_and(|label| !label.name.ends_with(':'));
    let has_headings = lines.clone().any(|line| line == "[labels]" || line == "[definitions]");
    if !has_headings && (lines.clone().next().is_none() || !lines.clone().all(is_label)) {
        return false;
    }
    let mut heading = "[labels]";
    let mut labels = Vec::new();
    for line in lines {
        match (heading, entry(line)) {
            _ if line.starts_with('[') => heading = line,
            ("[labels]", Some(label)) => labels.push(label),
            ("[definitions]", Some(value)) => {
                symbols.add_assembled(value.name, value.address, false)
            }
            _ => {}
        }
    }
    labels.retain(|label| !label.name.contains('@') && !label.name.starts_with(STATISTICS));
    add_labels(labels, symbols);
    true
}

/// Banks that take turns in one slot share its addresses, and the file does not say how large a
/// bank is. Their labels keep the values that the program sees, but name no place in the ROM.
fn add_labels(mut labels: Vec<Label>, symbols: &mut Symbols) {
    labels.sort_by_key(|label| (label.bank, label.address));
    let mut last_in_rom = None;
    for bank in labels.chunk_by(|one, other| one.bank == other.bank) {
        let has_own_slot = last_in_rom.is_none_or(|last| bank[0].address > last);
        for label in bank {
            symbols.add_assembled(label.name, label.address, has_own_slot);
            if label.address < BANKED_ROM_END {
                last_in_rom = last_in_rom.max(Some(label.address));
            }
        }
    }
}
