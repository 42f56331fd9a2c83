//! Cuts a file into words, numbers, text and signs.

use super::Shape;
use crate::source::Span;

#[derive(Clone, Debug)]
pub(super) enum Kind {
    Word,
    Sign,
    Literal(Shape),
    /// What lies between the braces after `c` or `asm`.
    Foreign,
    /// Nothing that the language has, with the reason.
    Wrong(String),
    LineEnd,
    End,
}

#[derive(Clone, Debug)]
pub(super) struct Token<'a> {
    pub(super) kind: Kind,
    pub(super) text: &'a str,
    pub(super) span: Span,
}

const SIGNS: &[&str] = &[
    "==", "!=", "<=", ">=", "<<", ">>", "+=", "-=", "*=", "/=", "&&", "||", "+", "-", "*", "/",
    "%", "<", ">", "=", "&", "|", "^", "!", "(", ")", "[", "]", "{", "}", ",", ".",
];

pub(super) fn tokens(file: &str, within: Span) -> Vec<Token<'_>> {
    let mut tokens = Vec::<Token>::new();
    let mut at = within.start;
    let mut brackets = 0_usize;
    while let Some(first) = file[at..within.end].chars().next() {
        let rest = &file[at..within.end];
        let span = |length| Span { start: at, end: at + length, ..within };
        let run = |from: usize, holds: fn(char) -> bool| {
            rest[from..].find(|letter| !holds(letter)).map_or(rest.len(), |end| from + end)
        };
        let in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
        let previous = tokens.last().map_or("", |token| token.text);
        let (kind, length) = match first {
            '\n' if brackets == 0 && !matches!(previous, "," | "and" | "or") => {
                (Some(Kind::LineEnd), 1)
            }
            ';' => (Some(Kind::LineEnd), 1),
            _ if first.is_whitespace() => (None, first.len_utf8()),
            '#' if run(1, in_word) == 7 && run(1, |digit| digit.is_ascii_hexdigit()) == 7 => {
                let [_, rgb @ ..] = u32::from_str_radix(&rest[1..7], 16).unwrap_or(0).to_be_bytes();
                (Some(Kind::Literal(Shape::Colour(rgb))), 7)
            }
            _ if first == '#' || rest.starts_with("//") => (None, run(0, |letter| letter != '\n')),
            '"' => match quoted_length(rest) {
                Some(length) => {
                    (Some(Kind::Literal(Shape::Text(unescape(&rest[1..length - 1])))), length)
                }
                None => (
                    wrong("this text has no closing quote on its line"),
                    run(0, |letter| letter != '\n'),
                ),
            },
            '0'..='9' => {
                let length = run(0, |letter| letter.is_alphanumeric() || letter == '.');
                (
                    number(&rest[..length]).map_or_else(wrong, |shape| Some(Kind::Literal(shape))),
                    length,
                )
            }
            _ if in_word(first) => (Some(Kind::Word), run(0, in_word)),
            '{' if opens_foreign_code(&tokens) => match foreign_length(rest, previous == "c") {
                Some(length) => (Some(Kind::Foreign), length),
                None => (wrong("this `{` is never closed"), 1),
            },
            _ => match SIGNS.iter().find(|sign| rest.starts_with(**sign)) {
                Some(sign) => (Some(Kind::Sign), sign.len()),
                None if "“”„‘’«»'".contains(first) => {
                    (wrong("text goes in straight double quotes: \"so\""), first.len_utf8())
                }
                None => (wrong(&format!("`{first}` means nothing here")), first.len_utf8()),
            },
        };
        match first {
            '(' | '[' => brackets += 1,
            ')' | ']' => brackets = brackets.saturating_sub(1),
            // So that a bracket left open spoils no more than its block.
            '{' | '}' => brackets = 0,
            _ => {}
        }
        if let Some(kind) = kind {
            let text = &rest[..length];
            // A line that starts with `and` or `or` goes on from the one above.
            while matches!(text, "and" | "or")
                && tokens.pop_if(|token| token.text == "\n").is_some()
            {}
            tokens.push(Token { kind, text, span: span(length) });
        }
        at += length;
    }
    tokens.push(Token { kind: Kind::End, text: "", span: Span { start: at, ..within } });
    tokens
}

fn opens_foreign_code(tokens: &[Token]) -> bool {
    let Some((last, before)) = tokens.split_last() else { return false };
    matches!(last.text, "c" | "asm")
        && before.last().is_none_or(|token| matches!(token.text, "\n" | ";" | "{"))
}

fn wrong(reason: &str) -> Option<Kind> {
    Some(Kind::Wrong(reason.into()))
}

/// Hexadecimal numbers are bits: 16 of them up to `0xFFFF`, and 32 above it.
fn number(text: &str) -> Result<Shape, &'static str> {
    let whole = match text.strip_prefix("0x") {
        Some(digits) => u16::from_str_radix(digits, 16)
            .ok()
            .map(|bits| i32::from(bits.cast_signed()))
            .or(u32::from_str_radix(digits, 16).ok().map(u32::cast_signed)),
        None => text.parse().ok(),
    };
    match (whole, text.parse::<f64>()) {
        (Some(whole), _) => Ok(Shape::Whole(whole)),
        (_, Ok(real)) if real < 32768.0 => Ok(Shape::Fraction((real * 256.0).round() as i32)),
        (_, Ok(_)) => Err(
            "too large: a whole number goes up to 2147483647, and a fraction is written below 32768",
        ),
        _ => Err("this is not a number; write one as 12, 1.5 or 0x1F, and a size as 16, 24"),
    }
}

/// The length of the quoted text at the start, quotes included.
fn quoted_length(text: &str) -> Option<usize> {
    let mut letters = text.char_indices().take_while(|&(_, letter)| letter != '\n');
    let (_, quote) = letters.next()?;
    while let Some((at, letter)) = letters.next() {
        if letter == quote {
            return Some(at + 1);
        } else if letter == '\\' {
            letters.next();
        }
    }
    None
}

/// Only `\"` and `\\` are escapes, so a Windows path may be written as it is.
pub(crate) fn unescape(text: &str) -> String {
    text.split("\\\\").map(|part| part.replace("\\\"", "\"")).collect::<Vec<_>>().join("\\")
}

fn foreign_length(text: &str, is_c: bool) -> Option<usize> {
    let mut at = 0;
    let mut depth = 0;
    loop {
        let rest = &text[at..];
        let first = rest.chars().next()?;
        at += match first {
            '"' | '\'' if is_c => quoted_length(rest).unwrap_or(1),
            '/' if is_c && rest.starts_with("//") => rest.find('\n')?,
            '/' if rest.starts_with("/*") => rest.find("*/")? + 2,
            _ => first.len_utf8(),
        };
        depth += i32::from(first == '{') - i32::from(first == '}');
        if depth == 0 {
            return Some(at);
        }
    }
}
