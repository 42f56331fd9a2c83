//! Patterns of words in a ROM, such as `2?79 <lastSprite> *8 2?4? {offset:word}`, which tell one
//! build of an engine from another and find its variables without symbols.

use crate::console::address::Address;

const MOST_ITEMS: usize = 64;
const LONGEST_GAP: usize = 64;

enum Item<'a> {
    Word {
        value: u16,
        mask: u16,
    },
    /// 32 bits, of which the bus ignores the upper 8.
    Address(Address),
    Capture {
        name: &'a str,
        size: usize,
    },
    /// Up to this many bytes of anything.
    Gap(usize),
}

pub(super) struct Pattern<'a>(Vec<Item<'a>>);

pub(super) type Captures<'a> = Vec<(&'a str, u32)>;

impl<'a> Pattern<'a> {
    /// Gives `None` when the pattern names a symbol that `address_of` does not know.
    pub(super) fn parse(
        text: &'a str,
        address_of: impl Fn(&str) -> Option<Address>,
    ) -> Result<Option<Self>, String> {
        let mut items = Vec::new();
        for word in text.split_whitespace() {
            let between = |open, close| {
                word.strip_prefix(open).and_then(|rest: &str| rest.strip_suffix(close))
            };
            items.push(match (between('<', '>'), between('{', '}'), word.strip_prefix('*').map(str::parse)) {
                (Some(symbol), ..) => address_of(symbol).map(Item::Address),
                (_, Some(capture), _) => Some(match capture.strip_suffix(":word") {
                    Some(name) => Item::Capture { name, size: 2 },
                    None => Item::Capture { name: capture, size: 4 },
                }),
                (.., Some(Ok(length))) if length <= LONGEST_GAP => Some(Item::Gap(length)),
                _ => Some(masked_word(word).ok_or_else(|| {
                    format!("`{word}` is not a word such as 4E75 or 2?79, <symbol>, {{capture}}, or a gap up to *{LONGEST_GAP}")
                })?),
            });
        }
        let gaps = items.iter().filter(|item| matches!(item, Some(Item::Gap(_)))).count();
        if !(1..=MOST_ITEMS).contains(&items.len()) || gaps > 1 {
            return Err(format!("a pattern has 1 to {MOST_ITEMS} items, and one gap at most"));
        }
        Ok(items.into_iter().collect::<Option<_>>().map(Self))
    }

    /// The captures of the first match.
    pub(super) fn find(&self, rom: &[u8]) -> Option<Captures<'a>> {
        let mut captures = Vec::new();
        let mut matches_at = |start: usize| {
            captures.clear();
            matches(&self.0, &rom[start..], &mut captures).is_some()
        };
        let found = match self.anchor() {
            Some((offset, run)) => {
                // Occurrences may overlap, so each search goes on from the byte after the last.
                let finder = memchr::memmem::Finder::new(&run);
                let from = |start: usize| Some(start + finder.find(rom.get(start + offset..)?)?);
                let starts = std::iter::successors(from(0), |&last| from(last + 1));
                starts.filter(|start| start.is_multiple_of(2)).any(matches_at)
            }
            None => (0..rom.len() / 2).any(|index| matches_at(2 * index)),
        };
        found.then_some(captures)
    }

    /// The longest run of bytes that every match has at one offset, with that offset.
    fn anchor(&self) -> Option<(usize, Vec<u8>)> {
        let mut bytes: Vec<Option<u8>> = Vec::new();
        for item in &self.0 {
            let (value, mask, size) = match *item {
                Item::Word { value, mask } => (value.into(), mask.into(), 2),
                Item::Address(address) => (address.get(), 0xFF_FFFF_u32, 4),
                Item::Capture { size, .. } => (0, 0, size),
                Item::Gap(_) => break,
            };
            let pairs = value.to_be_bytes().into_iter().zip(mask.to_be_bytes()).skip(4 - size);
            bytes.extend(pairs.map(|(value, mask)| (mask == 0xFF).then_some(value)));
        }
        let run_at = |offset: usize| (offset, bytes[offset..].iter().map_while(|&it| it).collect());
        let runs = (0..bytes.len()).map(run_at).filter(|(_, run): &(_, Vec<_>)| !run.is_empty());
        runs.max_by_key(|(_, run)| run.len())
    }
}

fn masked_word(word: &str) -> Option<Item<'static>> {
    let (value, mask) =
        word.chars().try_fold((0u16, 0u16), |(value, mask), digit| match digit {
            '?' => Some((value << 4, mask << 4)),
            _ => Some((value << 4 | digit.to_digit(16)? as u16, mask << 4 | 0xF)),
        })?;
    (word.len() == 4).then_some(Item::Word { value, mask })
}

fn matches<'a>(items: &[Item<'a>], mut bytes: &[u8], captures: &mut Captures<'a>) -> Option<()> {
    for (position, item) in items.iter().enumerate() {
        let mut take = |size| {
            Some(
                bytes
                    .split_off(..size)?
                    .iter()
                    .fold(0, |value, &byte| value << 8 | u32::from(byte)),
            )
        };
        match *item {
            Item::Word { value, mask } => (take(2)? as u16 & mask == value).then_some(())?,
            Item::Address(address) => (Address::new(take(4)?) == address).then_some(())?,
            Item::Capture { name, size } => captures.push((name, take(size)?)),
            Item::Gap(longest) => {
                let before = captures.len();
                return (0..=longest).step_by(2).find_map(|length| {
                    captures.truncate(before);
                    matches(&items[position + 1..], bytes.get(length..)?, captures)
                });
            }
        }
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_match_on_a_word_is_found_wherever_its_fixed_bytes_lie() {
        let rom = [0x11, 0xAA, 0xAA, 0xAA, 0xAA, 0x22, 0xE0, 0xFF, 0x00, 0x10, 0x33, 0x44];
        for (text, expected) in [
            ("AAAA {next:word}", Some(0xAA22)),
            ("{first:word} AAAA", Some(0x11AA)),
            ("{before:word} <variable>", Some(0xAA22)),
            ("?2?2 {next:word}", None),
            ("A?2? {next:word}", Some(0xE0FF)),
            ("1?A? *8 0010 {last:word}", Some(0x3344)),
            ("22E0 {odd:word}", None),
            ("3344 {beyond:word}", None),
        ] {
            let pattern = Pattern::parse(text, |_| Some(Address::new(0xFF_0010))).unwrap().unwrap();
            assert_eq!(pattern.find(&rom).map(|captures| captures[0].1), expected, "{text}");
        }
    }
}
