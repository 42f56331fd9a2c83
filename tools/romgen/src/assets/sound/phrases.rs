//! Lays a song's operations out in pages. What it has played before becomes a phrase, which the Z80
//! plays from where it lies, and so needs no memory to unpack into.

use super::operations::{END, JUMP, MOST_COUNTED, NEXT_PAGE, Operation, PAGE, PHRASE};
use std::collections::HashMap;
use std::ops::Range;

/// Each phrase within a phrase takes room on the Z80's stack, and time to enter.
const DEEPEST: usize = 5;
/// A phrase takes three bytes, and about as long as two operations.
const FEWEST_BYTES: usize = 7;
/// Phrases are looked up by this many operations.
const KEY: usize = 3;
const MOST_TRIES: usize = 48;

/// An operation as it lies in the cartridge.
struct Stored {
    place: usize,
    /// The operations of the song that it plays.
    plays: Range<usize>,
    depth: usize,
}

struct Layout<'a> {
    song: &'a [Operation],
    bytes: Vec<u8>,
    stored: Vec<Stored>,
    by_start: HashMap<&'a [Operation], Vec<usize>>,
}

/// Adds the song to `bytes`, which are whole pages. It goes back to the operation `repeat`, or ends.
pub(super) fn lay_out(bytes: Vec<u8>, song: &[Operation], repeat: Option<usize>) -> Vec<u8> {
    let mut layout = Layout { song, bytes, stored: Vec::new(), by_start: HashMap::new() };
    layout.add_part(0..repeat.unwrap_or(song.len()));
    let last = repeat.map_or(Operation::of(&[END]), |repeat| {
        let place = layout.bytes.len();
        layout.add_part(repeat..song.len());
        Operation::with_place(JUMP, place, &[])
    });
    layout.make_room(last.bytes().len(), song.len());
    layout.bytes.extend(last.bytes());
    layout.bytes
}

impl Layout<'_> {
    fn add_part(&mut self, part: Range<usize>) {
        let mut at = part.start;
        while at < part.end {
            let (operation, length, depth) = match self.best_phrase(at..part.end) {
                Some((phrase, length)) => {
                    self.make_room(3, at);
                    let place = self.stored[phrase.start].place;
                    let back = self.bytes.len() / PAGE - place / PAGE;
                    let bytes = [PHRASE + (phrase.len() - 1) as u8, back as u8, place as u8];
                    let within = self.stored[phrase].iter().map(|stored| stored.depth).max();
                    (Operation::of(&bytes), length, within.unwrap_or(0) + 1)
                }
                None => {
                    self.make_room(self.song[at].bytes().len(), at);
                    (self.song[at], 1, 0)
                }
            };
            if let Some(key) = self.song.get(at..at + KEY) {
                self.by_start.entry(key).or_default().push(self.stored.len());
            }
            self.stored.push(Stored { place: self.bytes.len(), plays: at..at + length, depth });
            self.bytes.extend(operation.bytes());
            at += length;
        }
    }

    /// A page always keeps a byte for the operation that leaves it.
    fn make_room(&mut self, length: usize, at: usize) {
        if self.bytes.len() % PAGE + length >= PAGE {
            self.stored.push(Stored { place: self.bytes.len(), plays: at..at, depth: 0 });
            self.bytes.push(NEXT_PAGE);
            self.bytes.resize(self.bytes.len().next_multiple_of(PAGE), 0);
        }
    }

    /// The stored operations that play the most of the start of `rest`, and how much that is.
    fn best_phrase(&self, rest: Range<usize>) -> Option<(Range<usize>, usize)> {
        let rest = &self.song[rest];
        let is_near =
            |first: &&usize| self.bytes.len() / PAGE - self.stored[**first].place / PAGE < 255;
        let matched = |&first: &usize| {
            let mut length = 0;
            let fits = |stored: &&Stored| {
                let fits = stored.depth < DEEPEST
                    && rest[length..].starts_with(&self.song[stored.plays.clone()]);
                length += if fits { stored.plays.len() } else { 0 };
                fits
            };
            let count = self.stored[first..].iter().take(MOST_COUNTED).take_while(fits).count();
            (first..first + count, length)
        };
        let starts = self.by_start.get(rest.get(..KEY)?)?.iter().rev().take_while(is_near);
        // Of equals this takes the earliest, which has the fewest phrases within it.
        let best = starts.take(MOST_TRIES).map(matched).max_by_key(|found| found.1)?;
        let saved = rest[..best.1].iter().take(FEWEST_BYTES).map(|it| it.bytes().len());
        (saved.sum::<usize>() >= FEWEST_BYTES).then_some(best)
    }
}
