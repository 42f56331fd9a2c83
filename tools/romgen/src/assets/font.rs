//! The letters that a game can print, and the byte that stands for each. Latin-1 keeps its own
//! codes, and any other letter of the game's own font takes one that is spare.

use super::built_in_font;
use crate::mistakes::Result;
use crate::source::Span;
use crate::syntax::{Node, Verb};

/// Below this are the codes that stand for a value in a wording.
pub(crate) const CURSOR: u8 = 4;

#[derive(Default)]
pub(crate) struct Font {
    /// What the game's own picture shows, in order. Unless it says, that is Latin-1 from the space on.
    pub(crate) own_letters: Vec<char>,
    borrowed_codes: Vec<(char, u8)>,
}

impl Font {
    pub(crate) fn letters_of(game: &Node) -> Result<Self> {
        let Some(line) = game.child(Verb::Font)? else { return Ok(Self::default()) };
        let Some(written) = line.get("letters") else {
            return Ok(Self { own_letters: (' '..='ÿ').collect(), borrowed_codes: Vec::new() });
        };
        let own_letters: Vec<_> = written.text()?.chars().collect();
        let controls = (CURSOR + 1..b' ').filter(|&code| code != b'\n').chain(0x7F..0xA0);
        let unused = (0xA0..=0xFF).rev().filter(|&code| !own_letters.contains(&char::from(code)));
        let mut spare = controls.chain(unused);
        let mut borrowed_codes = Vec::new();
        for &letter in own_letters.iter().filter(|&&letter| letter > 'ÿ') {
            let Some(code) = spare.next() else {
                let most = borrowed_codes.len();
                return written.span.fail(format!(
                    "too many letters: this font has room for {most} beyond Latin-1"
                ));
            };
            borrowed_codes.push((letter, code));
        }
        Ok(Self { own_letters, borrowed_codes })
    }

    fn code_of(&self, letter: char) -> Option<u8> {
        if let Some(&(_, code)) = self.borrowed_codes.iter().find(|pair| pair.0 == letter) {
            return Some(code);
        }
        let plain = match letter {
            '‘' | '’' => '\'',
            '“' | '”' => '"',
            '–' | '—' => '-',
            '\n' => return Some(b'\n'),
            _ if letter.is_whitespace() => ' ',
            _ => letter,
        };
        let code = u8::try_from(plain).ok().filter(|&code| self.letter_of(code) == plain)?;
        (built_in_font::has(plain) || self.own_letters.contains(&plain)).then_some(code)
    }

    pub(crate) fn letter_of(&self, code: u8) -> char {
        let borrower = self.borrowed_codes.iter().find(|pair| pair.1 == code);
        borrower.map_or(if code == CURSOR { '▶' } else { code.into() }, |pair| pair.0)
    }

    pub(crate) fn encode(&self, text: &str, span: Span) -> Result<Vec<u8>> {
        let encode = |letter: char| {
            self.code_of(letter).ok_or_else(|| {
                span.mistake(format!(
                    "the font has no `{letter}`; it has ASCII and the accented letters of Latin-1, and the `letters` of the game's own `font`"
                ))
            })
        };
        text.chars().map(encode).collect()
    }
}
