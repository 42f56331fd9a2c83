//! The listings that vasm writes for `-L`. The wide form has a section's number, an address and
//! bytes before each line of source. The old form has them on a line of their own, after it.
//!
//! ```text
//! 01:00000200 6104                11: Start: bsr.s AddPoints
//!
//! F00:0011       Start: bsr.s AddPoints
//!                S02:00000200:  61 04
//! ```

use super::listing::{label, operation};
use super::sections::Sections;
use super::{hex, prefixed_hex};
use std::collections::HashMap;

/// With these, a name at the start of a line is not a label.
const DEFINING_OPERATIONS: [&str; 11] =
    ["equ", "equr", "equrl", "fequ", "reg", "set", "rs", "so", "fo", "macro", "="];

/// After one of these, the next address in the listing may not be that of the labels before it.
const BREAKING_OPERATIONS: [&str; 11] =
    ["org", "section", "ds", "dcb", "blk", "even", "align", "cnop", "else", "endif", "endc"];

/// `None` if the text is in another format.
pub(super) fn read(text: &str) -> Option<Sections<'_>> {
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    lines.find(|line| *line == "Sections:")?;
    let names: HashMap<_, _> = lines.clone().map_while(section_entry).collect();
    if names.is_empty() {
        return None;
    }
    let is_table = |line: &str| matches!(line, "Symbols:" | "Symbols by name:");
    let mut table = lines.skip_while(|line| !is_table(line)).peekable();
    let mut sections = Sections::default();
    read_body(text, &names, table.peek().is_none(), &mut sections);
    for line in table {
        let words: Vec<_> = line.split_whitespace().collect();
        add_wide_symbol(&words, &names, &mut sections)
            .or_else(|| add_old_symbol(&words, &mut sections));
    }
    for (name, section) in &mut sections.by_name {
        section.is_absolute = is_made_by_org(name);
    }
    Some(sections)
}

/// `01: "org0002:200" (200-218)` or `S02  seg200`, as its number and its name.
fn section_entry(line: &str) -> Option<(&str, &str)> {
    let (number, rest) = line.split_once(char::is_whitespace)?;
    let (number, name) = match number.strip_suffix(':') {
        Some(number) => (number, rest.split('"').nth(1)?),
        None => (number.strip_prefix('S')?, rest.trim()),
    };
    hex(number).map(|_| (number, name))
}

/// `org0002:200`, or `seg200` in older versions.
fn is_made_by_org(section: &str) -> bool {
    let numbered = || section.strip_prefix("org")?.split_once(':').map(|(_, start)| start);
    numbered().or(section.strip_prefix("seg")).and_then(hex).is_some()
}

/// The section's number, the address and the bytes, if a line has them, and its source.
fn split_line(line: &str) -> (Option<(&str, u32, &str)>, Option<&str>) {
    let line = line.trim_start();
    let (first, rest) = line.split_once([' ', '\t']).unwrap_or((line, ""));
    let Some((number, address)) = first.trim_end_matches(':').split_once(':') else {
        return (None, wide_source(line));
    };
    if number.starts_with('F') && address.len() < 8 {
        const ROOM_FOR_AN_ERROR: usize = 6;
        return (None, rest.get(ROOM_FOR_AN_ERROR..));
    }
    let number = number.trim_start_matches('S');
    let (bytes, source) = match rest.trim_start().split_once([' ', '\t']) {
        Some((bytes, source)) if !first.ends_with(':') => (bytes, wide_source(source)),
        _ => (rest, None),
    };
    (hex(address).map(|address| (number, address, bytes)), source)
}

/// What follows `11: `, or `1M ` in a macro.
fn wide_source(text: &str) -> Option<&str> {
    let text = text.trim_start();
    let rest = text.trim_start_matches(|character: char| character.is_ascii_digit());
    let source = rest.strip_prefix([':', 'M', 'R']).filter(|_| rest.len() < text.len())?;
    Some(source.strip_prefix(' ').unwrap_or(source))
}

fn read_body<'a>(
    text: &'a str,
    names: &HashMap<&str, &'a str>,
    with_labels: bool,
    sections: &mut Sections<'a>,
) {
    // A line that makes no bytes has no address, so its label waits for the next that does.
    let mut waiting = Vec::new();
    let mut source_line = 0;
    let mut in_macro = false;
    for (line, text) in (1..).zip(text.lines()) {
        let (output, source) = split_line(text);
        if let Some(source) = source {
            source_line = line;
            let (name, rest) = label(source).unwrap_or(("", source));
            let operation = operation(rest);
            in_macro = (in_macro || operation == "macro") && operation != "endm";
            let is_defined = DEFINING_OPERATIONS.contains(&&*operation) || rest.starts_with('=');
            if with_labels && !name.is_empty() && !is_defined && !in_macro {
                waiting.push(name);
            }
            if output.is_none() && BREAKING_OPERATIONS.contains(&&*operation) {
                waiting.clear();
            }
        }
        if let Some((number, address, bytes)) = output
            && let Some(name) = names.get(number)
        {
            let section = sections.named(name);
            section.add_row(source_line, address, bytes);
            section.labels.extend(waiting.drain(..).map(|name| (name, address)));
            // Older versions do not list `endm`.
            in_macro = false;
        }
    }
}

/// `Start 00:00000200 EXP`. In place of a section's number, `A` marks a label that follows `org`,
/// and `E` and `S` mark values.
fn add_wide_symbol<'a>(
    words: &[&'a str],
    names: &HashMap<&str, &'a str>,
    sections: &mut Sections<'a>,
) -> Option<()> {
    let [name, place, ..] = *words else { return None };
    let (kind, value) = place.split_once(':')?;
    let value = hex(value)?;
    match kind {
        "A" | "E" | "S" => sections.absolute.push((name, value, kind == "A")),
        number => sections.named(names.get(number)?).labels.push((name, value)),
    }
    Some(())
}

/// `Start LAB (0x200) sec=.text`, or `Start EXPR(512=0x200) ABS` for a label that follows `org`.
fn add_old_symbol<'a>(words: &[&'a str], sections: &mut Sections<'a>) -> Option<()> {
    match *words {
        _ if words.contains(&"INTERNAL") => {}
        [name, "LAB", value, ref flags @ ..] => {
            let section = flags.iter().find_map(|flag| flag.strip_prefix("sec="))?;
            sections
                .named(section)
                .labels
                .push((name, prefixed_hex(value.trim_matches(['(', ')']))?));
        }
        [name, value, ref flags @ ..] => {
            let (_, value) = value.strip_prefix("EXPR(")?.strip_suffix(')')?.split_once('=')?;
            sections.absolute.push((name, prefixed_hex(value)?, flags.contains(&"ABS")));
        }
        _ => {}
    }
    Some(())
}
