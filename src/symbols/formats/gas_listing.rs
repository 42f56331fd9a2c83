//! The listing that GNU as writes for `-al`, with the table of symbols that `-as` adds.
//!
//! ```text
//!    5 0200 6104       Start: bsr.s AddPoints
//!
//! DEFINED SYMBOLS
//!               game.s:5      .text:00000200 Start
//! ```

use super::hex;
use super::listing::label;
use super::sections::Sections;

const PAGE_HEADING: &str = "68K GAS ";
const TABLE_HEADING: &str = "DEFINED SYMBOLS";

/// Follows the directives that change the section, since no line says which it is in.
struct CurrentSection<'a> {
    name: &'a str,
    previous: &'a str,
    pushed: Vec<&'a str>,
}

impl<'a> CurrentSection<'a> {
    fn follow(&mut self, statement: &'a str) {
        let mut words = statement.split([' ', '\t', ',', '"']).filter(|word| !word.is_empty());
        let next = match words.next() {
            name @ Some(".text" | ".data" | ".bss") => name,
            Some(".section") => words.next(),
            Some(".pushsection") => {
                self.pushed.push(self.name);
                words.next()
            }
            Some(".popsection") => self.pushed.pop(),
            Some(".previous") => Some(self.previous),
            _ => None,
        };
        if let Some(next) = next {
            self.previous = std::mem::replace(&mut self.name, next);
        }
    }
}

/// `None` if the text is in another format.
pub(super) fn read(text: &str) -> Option<Sections<'_>> {
    let (body, table) = text.split_once(TABLE_HEADING).unzip();
    if table.is_none() && !text.contains(PAGE_HEADING) {
        return None;
    }
    let mut sections = Sections::default();
    read_body(body.unwrap_or(text), table.is_none(), &mut sections);
    for line in table.unwrap_or_default().lines() {
        if let [.., place, name] = line.split_whitespace().collect::<Vec<_>>()[..]
            && let Some((section, value)) = place.rsplit_once(':')
            && let Some(value) = hex(value).filter(|_| value.len() >= 8)
        {
            match section {
                "*ABS*" if !is_file_name(name, value) => {
                    sections.absolute.push((name, value, false))
                }
                _ if section.starts_with('*') || name.starts_with('.') => {}
                _ => sections.named(section).labels.push((name, value)),
            }
        }
    }
    // `-an` leaves out the pages' headings.
    let has_symbols = table.is_some() && sections.by_name.values().any(|it| !it.labels.is_empty());
    (text.contains(PAGE_HEADING) || has_symbols).then_some(sections)
}

fn is_file_name(name: &str, value: u32) -> bool {
    value == 0 && name.contains('.')
}

fn read_body<'a>(body: &'a str, with_labels: bool, sections: &mut Sections<'a>) {
    let mut section = CurrentSection { name: ".text", previous: ".text", pushed: Vec::new() };
    // A line that makes no bytes has no address, so its label waits for the next that does.
    let mut waiting = Vec::new();
    let mut in_macro = false;
    for (line, text) in (1..).zip(body.lines()) {
        let Some((output, source)) = split_line(text) else { continue };
        // The lines of a macro's expansion are marked.
        let source = source.trim_start_matches(['>', ' ', '\t']);
        let has_colon = |(name, _): &(&str, &str)| source[name.len()..].starts_with(':');
        let (name, statement) = label(source).filter(has_colon).unzip();
        let statement = statement.unwrap_or(source);
        let ends_macro = statement.starts_with(".endm") || output.is_some();
        in_macro = (in_macro || statement.starts_with(".macro")) && !ends_macro;
        if in_macro {
            continue;
        }
        waiting.extend(name.filter(|_| with_labels));
        let before = section.name;
        section.follow(statement);
        // Lines that a condition left out are listed too.
        if section.name != before || [".else", ".endif"].iter().any(|it| statement.starts_with(it))
        {
            waiting.clear();
        }
        if let Some((address, bytes)) = output {
            let section = sections.named(section.name);
            section.add_row(line, address, bytes);
            section.labels.extend(waiting.drain(..).map(|name| (name, address)));
        }
    }
}

/// The address and the bytes, if a line has them, and its source.
fn split_line(line: &str) -> Option<(Option<(u32, &str)>, &str)> {
    let (number, rest) = line.trim_start().split_once(' ')?;
    number.parse::<u32>().ok()?;
    // A tab ends the columns, or a mark does in a macro's expansion.
    let (columns, source) = rest.split_once(['\t', '>']).unwrap_or((rest, ""));
    // Further bytes of a line come indented, without an address.
    let output = columns.split_once(' ').filter(|(address, _)| address.len() >= 4);
    Some((output.and_then(|(address, bytes)| Some((hex(address)?, bytes))), source))
}
