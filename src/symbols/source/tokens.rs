//! Splits a C file into tokens, grouped as the preprocessor needs them: each directive by itself,
//! and the lines between two directives together.

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub(super) text: &'a str,
    /// The macro without parameters that the programmer wrote in its place, such as `STATE_PLAY`.
    pub(super) written_as: Option<&'a str>,
    /// The number of the file in which it stands, or in which its macro was used.
    pub(super) file: u32,
    /// The alignment that `#pragma pack` allows here, or 0.
    pub(super) packing: u8,
    pub(super) follows_space: bool,
    /// It named a macro within that macro's own expansion, so it is never expanded.
    pub(super) is_final: bool,
}

impl Token<'_> {
    pub(super) fn is_name(&self) -> bool {
        is_name(self.text)
    }
}

pub(super) fn is_name(text: &str) -> bool {
    text.bytes().next().is_some_and(|first| is_word_byte(first) && !first.is_ascii_digit())
}

pub(super) struct Passage<'a> {
    /// A directive's tokens start after its `#`.
    pub(super) is_directive: bool,
    pub(super) tokens: Vec<Token<'a>>,
}

/// The longer come first.
const MARKS: [&str; 23] = [
    "...", "<<=", ">>=", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+=",
    "-=", "*=", "/=", "%=", "&=", "|=", "^=", "##",
];

/// Joins the lines that end in a backslash. GCC allows spaces after it.
pub(super) fn join_continued_lines(text: &str) -> String {
    let mut joined = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        joined += line.trim_end().strip_suffix('\\').unwrap_or(line);
    }
    joined
}

pub(super) fn passages(text: &str, file: u32) -> Vec<Passage<'_>> {
    let mut passages: Vec<Passage> = Vec::new();
    let mut rest = text;
    let mut starts_line = true;
    let mut follows_space = true;
    while let Some(first) = rest.chars().next() {
        if let Some(length) = blank_length(rest, first) {
            starts_line = starts_line || first == '\n';
            follows_space = true;
            rest = &rest[length..];
            continue;
        }
        let text;
        (text, rest) = rest.split_at(token_length(rest));
        let opens_directive = starts_line && text == "#";
        if opens_directive || starts_line && passages.last().is_none_or(|last| last.is_directive) {
            passages.push(Passage { is_directive: opens_directive, tokens: Vec::new() });
        }
        if let Some(passage) = passages.last_mut().filter(|_| !opens_directive) {
            let written_as = None;
            let packing = 0;
            let is_final = false;
            passage.tokens.push(Token { text, written_as, file, packing, follows_space, is_final });
        }
        starts_line = false;
        follows_space = false;
    }
    passages
}

/// Of the space or the comment with which a text starts.
fn blank_length(text: &str, first: char) -> Option<usize> {
    match text.as_bytes() {
        [b'/', b'/', ..] => Some(text.find('\n').unwrap_or(text.len())),
        [b'/', b'*', ..] => Some(text[2..].find("*/").map_or(text.len(), |end| end + 4)),
        _ => first.is_whitespace().then(|| first.len_utf8()),
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

fn token_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let run = |belongs: fn(u8) -> bool| bytes.iter().take_while(|&&byte| belongs(byte)).count();
    match bytes {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            run(|byte| is_word_byte(byte) || byte == b'.')
        }
        [first, ..] if is_word_byte(*first) => run(is_word_byte),
        [quote @ (b'"' | b'\''), ..] => quoted_length(bytes, *quote).unwrap_or(1),
        [b'(' | b')' | b'{' | b'}' | b'[' | b']' | b',' | b';', ..] => 1,
        _ => MARKS.iter().find(|mark| text.starts_with(**mark)).map_or(1, |mark| mark.len()),
    }
}

/// `None` for a quote that its line does not close, as in prose under `#if 0`.
fn quoted_length(bytes: &[u8], quote: u8) -> Option<usize> {
    let mut at = 1;
    loop {
        match *bytes.get(at)? {
            b'\n' => return None,
            b'\\' => at += 2,
            byte if byte == quote => return Some(at + 1),
            _ => at += 1,
        }
    }
}

/// The position of the bracket that closes the one at `open`, or the end if none does.
pub(super) fn closing(tokens: &[Token], open: usize) -> usize {
    let mut depth = 0usize;
    let closes = |token: &Token| {
        match token.text {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0
    };
    tokens.iter().skip(open).position(closes).map_or(tokens.len(), |length| open + length)
}

/// The position of the first of these marks that is not within brackets, or else the end.
pub(super) fn next_outside_brackets(tokens: &[Token], mut at: usize, marks: &[&str]) -> usize {
    while let Some(token) = tokens.get(at) {
        match token.text {
            text if marks.contains(&text) => return at,
            "(" | "[" | "{" => at = closing(tokens, at) + 1,
            _ => at += 1,
        }
    }
    tokens.len()
}

/// The parts between the commas that are not within brackets.
pub(super) fn split_at_commas<'t, 'a>(
    mut tokens: &'t [Token<'a>],
) -> impl Iterator<Item = &'t [Token<'a>]> {
    std::iter::from_fn(move || {
        let end = next_outside_brackets(tokens, 0, &[","]);
        let part = (!tokens.is_empty()).then(|| &tokens[..end]);
        tokens = tokens.get(end + 1..).unwrap_or_default();
        part
    })
}

pub(super) fn spelled(tokens: &[Token]) -> String {
    tokens.iter().map(|token| token.text).collect::<Vec<_>>().join(" ")
}
