//! Splits an expression into tokens.

use super::{CompileError, LONGEST_EXPRESSION, hexadecimal};
use crate::symbols::value::Scalar;
use std::ops::Range;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token {
    Literal(Scalar),
    /// With its qualifiers (`file.c::name`), or its dollar sign. It may turn out to be a number in
    /// hexadecimal.
    Name(String),
    Mark(&'static str),
    End,
}

/// The longer come first.
const MARKS: [&str; 29] = [
    "->", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+", "-", "*", "/", "%", "&", "|", "^",
    "~", "!", "<", ">", "?", ":", "(", ")", "[", "]", ".", ",",
];

pub(super) fn tokens(text: &str) -> Result<Vec<(Token, Range<usize>)>, CompileError> {
    if text.len() > LONGEST_EXPRESSION {
        return Err(CompileError::new(
            &(0..0),
            format!("an expression may be {LONGEST_EXPRESSION} bytes long at most"),
        ));
    }
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let start = text.len() - rest.len();
        let (token, length) = token(rest, first)
            .map_err(|message| CompileError::new(&(start..start + first.len_utf8()), message))?;
        tokens.push((token, start..start + length));
        rest = rest[length..].trim_start();
    }
    tokens.push((Token::End, text.len()..text.len()));
    Ok(tokens)
}

/// Whether it is made of numbers, operators and casts that mean the same in any game.
pub(crate) fn is_nameless(text: &str) -> bool {
    const CASTS: [&str; 6] = ["u8", "u16", "u32", "s8", "s16", "s32"];
    tokens(text).is_ok_and(|tokens| {
        tokens.iter().all(|(token, _)| match token {
            Token::Name(name) => CASTS.contains(&name.as_str()),
            Token::Literal(literal) => !matches!(literal, Scalar::Text(_)),
            Token::Mark(_) | Token::End => true,
        })
    })
}

fn word_length(text: &str, also: &str) -> usize {
    text.find(|next: char| !(next.is_alphanumeric() || next == '_' || also.contains(next)))
        .unwrap_or(text.len())
}

fn token(text: &str, first: char) -> Result<(Token, usize), String> {
    if first == '"' || first == '\'' {
        return quoted(text, first);
    }
    if first == '$' || word_length(text, "") > 0 && !first.is_ascii_digit() {
        let length = name_length(text);
        return Ok((Token::Name(text[..length].into()), length));
    }
    if first.is_ascii_digit() {
        let length = word_length(text, ".");
        let word = &text[..length];
        // C's own constants are read here too, and to them `4E2E` must remain unknown.
        let has_letter = word.contains(|digit: char| digit.is_ascii_alphabetic());
        return match number(word) {
            Err(_) if has_letter && hexadecimal::unlike_a_name(word).is_some() => {
                Ok((Token::Name(word.into()), length))
            }
            value => Ok((Token::Literal(value?), length)),
        };
    }
    match MARKS.iter().find(|mark| text.starts_with(**mark)) {
        Some(mark) => Ok((Token::Mark(mark), mark.len())),
        None if first == '=' => Err("`=` would assign; compare with `==`".into()),
        None => Err(format!("`{first}` has no meaning in an expression")),
    }
}

fn name_length(text: &str) -> usize {
    let mut length = usize::from(text.starts_with('$'));
    loop {
        let qualifier = word_length(&text[length..], ".");
        if !text[length + qualifier..].starts_with("::") {
            return length + word_length(&text[length..], "");
        }
        length += qualifier + "::".len();
    }
}

fn number(word: &str) -> Result<Scalar, String> {
    let lower = word.to_lowercase().replace('_', "");
    let digits = lower.trim_end_matches(['u', 'l']);
    let (digits, radix) = match digits.split_at_checked(2) {
        Some(("0x", rest)) => (rest, 16),
        Some(("0b", rest)) => (rest, 2),
        _ if digits.starts_with('0') => (digits, 8),
        _ => (digits, 10),
    };
    let value = if lower.contains('.') {
        lower.trim_end_matches('f').parse().ok().map(Scalar::Real)
    } else {
        u64::from_str_radix(digits, radix).ok().map(|value| Scalar::Integer(value as i64))
    };
    value.ok_or_else(|| {
        let advice = hexadecimal::advice(word);
        let advice = advice.as_deref().unwrap_or("write 42, 0x2A, 0b101010 or 1.5");
        format!("`{word}` is not a number; {advice}")
    })
}

/// A string, a character, or a file's name before `::`.
fn quoted(text: &str, quote: char) -> Result<(Token, usize), String> {
    let mut content = String::new();
    let mut characters = text.char_indices().skip(1);
    let end = loop {
        match characters.next().ok_or_else(|| format!("the closing {quote} is missing"))? {
            (at, character) if character == quote => break at + 1,
            (_, '\\') => content.extend(characters.next().map(|(_, escaped)| match escaped {
                'n' => '\n',
                't' => '\t',
                '0' => '\0',
                other => other,
            })),
            (_, character) => content.push(character),
        }
    };
    if text[end..].starts_with("::") {
        let length = end + name_length(&text[end..]);
        return Ok((Token::Name(content + &text[end..length]), length));
    }
    let value = match content.parse::<char>() {
        Ok(character) if quote == '\'' => Scalar::Integer(u32::from(character).into()),
        _ => Scalar::Text(content.into()),
    };
    Ok((Token::Literal(value), end))
}
