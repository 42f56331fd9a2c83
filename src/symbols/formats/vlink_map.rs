//! The map that vlink writes for `-M`. Its symbols have one of two forms, by vlink's age:
//!
//! ```text
//!   0x00000200 Start: global reloc, size 0
//!   Start: global reloc, value 0x200, size 0
//! ```

use super::prefixed_hex;
use crate::symbols::Symbols;

const HEADING: &str = "Section mapping (numbers in hex):";

/// Returns false if the text is in another format.
pub(super) fn read(text: &str, symbols: &mut Symbols) -> bool {
    let Some((_, map)) = text.split_once(HEADING) else { return false };
    for line in map.lines() {
        let words: Vec<_> = line.split([' ', '\t', ',']).filter(|word| !word.is_empty()).collect();
        let (name, value, kind) = match words[..] {
            [name, _, ref kind @ .., "value", value, "size", _] => (name, value, kind),
            [value, name, _, ref kind @ .., "size", _] => (name, value, kind),
            _ => continue,
        };
        if let (Some(name), Some(value)) = (name.strip_suffix(':'), prefixed_hex(value))
            && !kind.contains(&"file")
            && !kind.contains(&"section")
        {
            // A label that follows `org` is absolute too, but nothing tells it from an equate.
            symbols.add_assembled(name, value, kind.contains(&"reloc"));
        }
    }
    true
}
