//! What assemblers write as text: the listings of asm68k, AS and asmx, AS's map, and lists of
//! equates. A listing is its own source file: addresses lead to its lines.

use super::{Format, ROM_END, hex};
use crate::symbols::Symbols;
use crate::symbols::code_map::SourceLine;

/// The columns at which the source text starts.
const ASM68K_SOURCE: usize = 36;
const ASMX_SOURCE: usize = 24;
/// AS's counts from the colon after the address.
const AS_SOURCE: usize = 21;

/// A line of a listing's body.
struct Listed<'a> {
    address: u32,
    /// The bytes that the line made, or `=` and the value that it assigned.
    output: &'a str,
    source: &'a str,
}

type Parser = fn(&str) -> Option<Listed<'_>>;

pub(super) fn read(name: &str, text: &str, symbols: &mut Symbols) -> Option<Format> {
    if text.contains("Symbols in Segment") {
        read_as_map(text, symbols);
        return Some(Format::AsMap);
    }
    let parsers: [(Format, Parser); 3] = [
        (Format::AsListing, as_line),
        (Format::Asm68kListing, |line| columns(line, 8, ASM68K_SOURCE)),
        (Format::AsmxListing, |line| columns(line, 6, ASMX_SOURCE)),
    ];
    let score = |parser: Parser| text.lines().take(2000).filter_map(parser).count();
    let best = parsers
        .into_iter()
        .max_by_key(|&(_, parser)| score(parser))
        .filter(|&(_, parser)| score(parser) > 0);
    let as_table = text
        .split_once("Symbol Table (* = unused)")
        .or_else(|| text.split_once("symbol table (* = unused)"));
    if let Some((format, parser)) = best {
        // A table of symbols knows which lines a condition left out, so it is the better source.
        read_body(name, text, parser, as_table.is_none(), symbols);
        if format == Format::AsmxListing {
            read_asmx_table(text, symbols);
        }
    }
    if let Some((_, table)) = as_table {
        read_as_table(table, symbols);
        return Some(Format::AsListing);
    }
    best.map(|(format, _)| format).or_else(|| read_equates(text, symbols))
}

fn split_at_column(text: &str, column: usize) -> (&str, &str) {
    text.split_at_checked(column).unwrap_or((text, ""))
}

fn columns(line: &str, digits: usize, source_column: usize) -> Option<Listed<'_>> {
    let (left, source) = split_at_column(line, source_column);
    let (address, output) = left.split_at_checked(digits)?;
    let address = hex(address).filter(|_| output.is_empty() || output.starts_with(' '))?;
    Some(Listed { address, output: output.trim(), source })
}

/// `(1)   10/     200 : 4E71                label: nop`
fn as_line(line: &str) -> Option<Listed<'_>> {
    let (position, rest) = line.split_once(" :")?;
    let (number, address) = position.split_once('/')?;
    let (output, source) = split_at_column(rest, AS_SOURCE);
    let address =
        hex(address.trim()).filter(|_| number.ends_with(|last: char| last.is_ascii_digit()))?;
    Some(Listed { address, output: output.trim(), source })
}

fn is_name_part(character: char) -> bool {
    character.is_alphanumeric() || "_.@?".contains(character)
}

/// A label starts in the first column, or ends with a colon.
pub(super) fn label(source: &str) -> Option<(&str, &str)> {
    let text = source.trim_start();
    let (name, rest) =
        text.split_at(text.find(|character| !is_name_part(character)).unwrap_or(text.len()));
    let is_name = name.starts_with(|first: char| !first.is_ascii_digit());
    (is_name && (text.len() == source.len() || rest.starts_with(':')))
        .then(|| (name, rest.trim_start_matches(':').trim()))
}

/// A line's instruction or directive, in lower case and without its size, given what follows its
/// label.
pub(super) fn operation(rest: &str) -> String {
    rest.split([' ', '\t', '.', ';']).find(|word| !word.is_empty()).unwrap_or("").to_lowercase()
}

fn read_body(name: &str, text: &str, parser: Parser, with_symbols: bool, symbols: &mut Symbols) {
    let file = symbols.lines.add_file("", name);
    let mut in_macro = false;
    let mut end = 0;
    for (line, text) in (1..).zip(text.lines()) {
        let Some(Listed { address, output, source }) = parser(text) else { continue };
        let mut bytes = output.split_whitespace().map(|word| word.trim_end_matches('+'));
        let digits: usize =
            bytes.by_ref().take_while(|word| hex(word).is_some()).map(str::len).sum();
        if digits > 0 && address < ROM_END && !source.trim().is_empty() {
            symbols.lines.add(address, Some(SourceLine { file, line }), true);
            end = end.max(address + digits as u32 / 2);
        }
        let (name, rest) = label(source).unwrap_or(("", source));
        let operation = operation(rest);
        in_macro = (in_macro || operation == "macro") && operation != "endm" && digits == 0;
        if in_macro || !with_symbols {
            continue;
        }
        if let Some(assigned) = output.strip_prefix('=') {
            if let Some(value) = hex(assigned.trim().trim_start_matches('$')) {
                symbols.add_assembled(name, value, false);
            }
        } else if !["equ", "equs", "equr", "reg", "set", "rs", "macros", "="].contains(&&*operation)
        {
            symbols.add_assembled(name, address, true);
        }
    }
    symbols.lines.add(end, None, false);
}

/// `*Name :  200 C |  Other :  FFFFD000 - |`, where `C` is the code segment.
fn read_as_table(table: &str, symbols: &mut Symbols) {
    for entry in table.lines().filter(|line| line.contains('|')).flat_map(|line| line.split('|')) {
        let Some((name, rest)) = entry.split_once(':') else { continue };
        if let [value, segment] = rest.split_whitespace().collect::<Vec<_>>()[..]
            && let Some(value) = hex(value.trim_start_matches('$'))
        {
            symbols.add_assembled(name.trim().trim_start_matches('*'), value, segment == "C");
        }
    }
}

/// `NAME  00FF0000 E  OTHER  000001F8`, in capitals. The body has given the labels as they were
/// written, which leaves the equates.
fn read_asmx_table(text: &str, symbols: &mut Symbols) {
    let Some((_, table)) = text.rsplit_once("Total Error(s)") else { return };
    let known: std::collections::HashSet<_> =
        symbols.constants.keys().map(|name| name.to_uppercase()).collect();
    let words: Vec<_> = table.split_whitespace().collect();
    for pair in words.windows(2) {
        if let (8, Some(value)) = (pair[1].len(), hex(pair[1]))
            && !known.contains(pair[0])
            && pair[0].starts_with(|first: char| !first.is_ascii_digit())
            && !pair[0].contains('.')
        {
            symbols.add_assembled(pair[0], value, false);
        }
    }
}

/// `File NAME` and its `LINE:ADDRESS` pairs, then `Symbols in Segment CODE` and `Name Int 200 ...`.
fn read_as_map(text: &str, symbols: &mut Symbols) {
    let mut file = None;
    let mut in_code = false;
    for line in text.lines().map(str::trim) {
        let words: Vec<_> = line.split_whitespace().collect();
        match words[..] {
            ["Symbols", "in", "Segment", segment] => {
                file = None;
                in_code = segment == "CODE";
            }
            [name, "Int", value, ..] => {
                hex(value)
                    .into_iter()
                    .for_each(|value| symbols.add_assembled(name, value, in_code));
            }
            ["File", ..] => file = Some(symbols.lines.add_file("", line["File".len()..].trim())),
            _ => {
                for (line, address) in words.iter().filter_map(|pair| pair.split_once(':')) {
                    if let (Some(file), Ok(line), Some(address)) =
                        (file, line.parse(), hex(address))
                    {
                        symbols.lines.add(address, Some(SourceLine { file, line }), true);
                    }
                }
            }
        }
    }
}

/// `Name equ $FF0000` or `Name = 0x200`, as AS shares symbols and as people write them down.
fn read_equates(text: &str, symbols: &mut Symbols) -> Option<Format> {
    for (name, rest) in text.lines().filter_map(|line| label(line.trim())) {
        let rest = rest.to_lowercase();
        let Some(value) = rest.strip_prefix("equ").or(rest.strip_prefix('=')) else { continue };
        let value = value.split(';').next().unwrap_or(value).trim();
        let digits =
            value.strip_prefix('$').or(value.strip_prefix("0x")).or(value.strip_suffix('h'));
        if let Some(value) = digits.map_or_else(|| value.parse().ok(), hex) {
            symbols.add_assembled(name, value, (0x200..ROM_END).contains(&value) && value % 2 == 0);
        }
    }
    (!symbols.constants.is_empty()).then_some(Format::Equates)
}
