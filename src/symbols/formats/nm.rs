//! The output of `nm`, which SGDK saves as `symbol.txt`: `00000200 T main`, perhaps followed by a
//! tab and `file:line`.

use super::hex;
use crate::symbols::Symbols;
use crate::symbols::code_map::SourceLine;

struct Entry<'a> {
    address: u32,
    class: char,
    name: &'a str,
    source: Option<(&'a str, u32)>,
}

fn entry(line: &str) -> Option<Entry<'_>> {
    let word = |text| {
        str::trim_start(text).split_once(char::is_whitespace).unwrap_or((str::trim_start(text), ""))
    };
    let (address, rest) = word(line);
    let (class, rest) = word(rest);
    let (name, rest) = word(rest);
    let class = class.parse().ok().filter(|&class| "AaBbCcDdGgNnRrSsTtuVvWw".contains(class))?;
    let source =
        rest.trim().rsplit_once(':').and_then(|(file, line)| Some((file, line.parse().ok()?)));
    // nm pads addresses, but a spreadsheet or an editor may not keep that.
    (!name.is_empty()).then_some(Entry { address: hex(address)?, class, name, source })
}

/// Returns false if the text is in another format.
pub(super) fn read(text: &str, symbols: &mut Symbols) -> bool {
    let is_undefined = |line: &str| line.starts_with("U ") || line.starts_with("w ");
    let lines =
        || text.lines().map(str::trim).filter(|line| !line.is_empty() && !is_undefined(line));
    let entries = lines().filter_map(entry).collect::<Vec<_>>();
    let count = lines().count();
    if entries.len() * 2 <= count {
        return false;
    }
    if let Some(line) = lines().find(|line| entry(line).is_none()) {
        let skipped = count - entries.len();
        let line = line.chars().take(40).collect::<String>();
        symbols.warnings.push(format!(
            "skipped {skipped} lines that are not `ADDRESS TYPE NAME`, such as {line:?}"
        ));
    }
    for Entry { address, class, name, source } in entries {
        match class.to_ascii_uppercase() {
            'A' => symbols.add_equate(name, address),
            'N' => {}
            _ => symbols.add_linked(
                name,
                address,
                class.is_uppercase(),
                source.map(|(file, _)| file.into()),
            ),
        }
        // Only a function's first line is known, so it is given for the first instruction alone.
        if let (Some((file, line)), 'T' | 't') = (source, class) {
            let file = symbols.lines.add_file("", file);
            symbols.lines.add(address, Some(SourceLine { file, line }), true);
            symbols.lines.add(address.wrapping_add(2), None, false);
        }
    }
    true
}
