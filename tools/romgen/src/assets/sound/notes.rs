//! Reads the notes of music and of sound effects: one word for each step.

use crate::mistakes::Result;
use crate::source::{Sources, Span};
use crate::syntax::Expression;
use std::ops::RangeInclusive;

const HOLD: u8 = 0;
const REST: u8 = 255;

pub(crate) enum Range {
    Fm,
    Psg,
    Drums,
}

pub(crate) fn steps(sources: &Sources, written: &Expression, range: &Range) -> Result<Vec<u8>> {
    let mut steps = Vec::new();
    for line in written.items() {
        line.text()?;
        let mut start = line.span.start;
        for word in sources
            .text(line.span)
            .split_inclusive(|letter: char| letter.is_whitespace() || "|\"".contains(letter))
        {
            let note = word
                .trim_end_matches(|letter: char| letter.is_whitespace() || "|\"".contains(letter));
            if !note.is_empty() {
                let span = Span { start, end: start + note.len(), ..line.span };
                steps.push(step(&note.to_lowercase(), range).map_err(|cure| {
                    span.mistake(format!("expected {cure}, `-` to hold or `.` to rest"))
                })?);
            }
            start += word.len();
        }
    }
    if !(1..=8000).contains(&steps.len()) {
        return written.span.fail("expected from 1 to 8000 notes");
    }
    Ok(steps)
}

fn step(word: &str, range: &Range) -> std::result::Result<u8, &'static str> {
    match (word, range) {
        ("-", _) => Ok(HOLD),
        (".", _) => Ok(REST),
        (_, Range::Fm) => pitch(word, 0..=95).ok_or("a note from c0 to b7, such as f#4 or bb3"),
        // The PSG's ten bits of period reach no lower.
        (_, Range::Psg) => pitch(word, 33..=95).ok_or("a note from a2 to b7, such as f#4 or bb3"),
        ("k", Range::Drums) => Ok(1),
        ("s", Range::Drums) => Ok(2),
        ("h", Range::Drums) => Ok(3),
        (_, Range::Drums) => Err("k, s or h (kick, snare, hat)"),
    }
}

fn pitch(word: &str, range: RangeInclusive<i32>) -> Option<u8> {
    let (letter, shift, octave) = match *word.as_bytes() {
        [letter, octave] => (letter, 0, octave),
        [letter, b'#', octave] => (letter, 1, octave),
        [letter, b'b', octave] => (letter, -1, octave),
        _ => return None,
    };
    let semitone = b"c d ef g a b".iter().position(|&known| known == letter)? as i32;
    let note = char::from(octave).to_digit(10)? as i32 * 12 + semitone + shift;
    range.contains(&note).then_some(note as u8 + 1)
}
