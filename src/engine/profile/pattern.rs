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
        let (value, mask) = match self.0.first() {
            Some(&Item::Word { value, mask }) => (value, mask),
            _ => (0, 0),
        };
        // Nearly every place fails on the first word, which is quick to see.
        let found = rom.as_chunks().0.iter().enumerate().any(|(index, &word)| {
            u16::from_be_bytes(word) & mask == value && {
                captures.clear();
                matches(&self.0, &rom[2 * index..], &mut captures).is_some()
            }
        });
        found.then_some(captures)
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
