//! IPS: `PATCH`, records, and `EOF`. A record is an offset of three bytes, a length of two, and the
//! bytes. With a length of 0 it is a run: a count of two bytes, and one value. Three more bytes after
//! `EOF` cut the ROM to that length. Nothing says which ROM the patch is for.

use super::Refusal;
use crate::console::cartridge::MAX_ROM_LENGTH;

pub(super) const SIGNATURE: &[u8] = b"PATCH";
const END: &[u8] = b"EOF";
/// The offset that is spelt as [`END`].
const OFFSET_LIKE_END: usize = 0x45_4F46;
const REACH: usize = 1 << 24;
/// It leaves room to start a byte early.
const LONGEST_RECORD: usize = 0xFFFE;
const CUT_SHORT: Refusal = Refusal::Damaged("it does not end with EOF");

struct Record<'a> {
    offset: usize,
    length: usize,
    /// For a run, its one value.
    bytes: &'a [u8],
}

pub(super) struct Ips<'a> {
    records: Vec<Record<'a>>,
    cut_to: Option<usize>,
}

fn number(bytes: &[u8]) -> usize {
    bytes.iter().fold(0, |number, &byte| number << 8 | usize::from(byte))
}

impl<'a> Ips<'a> {
    pub fn parse(file: &'a [u8]) -> Result<Self, Refusal> {
        let mut rest = &file[SIGNATURE.len()..];
        let mut records = Vec::new();
        let mut written = 0;
        loop {
            // With more than this after it, `EOF` is a record's offset. Old transfers pad a file.
            let is_padding = |byte: &u8| matches!(byte, 0 | 0x1A | b'\r' | b'\n');
            match rest.strip_prefix(END) {
                Some(after) if after.len() == 3 => {
                    return Ok(Self { records, cut_to: Some(number(after)) });
                }
                Some(after) if after.iter().all(is_padding) => {
                    return Ok(Self { records, cut_to: None });
                }
                _ => {}
            }
            let mut take = |count: usize| rest.split_off(..count).ok_or(CUT_SHORT);
            let offset = number(take(3)?);
            let (length, bytes) = match number(take(2)?) {
                0 => (number(take(2)?), take(1)?),
                length => (length, take(length)?),
            };
            written += length;
            if written > 4 * MAX_ROM_LENGTH {
                return Err(Refusal::Damaged("it writes far more than any ROM holds"));
            }
            records.extend((length > 0).then_some(Record { offset, length, bytes }));
        }
    }

    pub fn apply(&self, source: &[u8]) -> Vec<u8> {
        let mut image = source.to_vec();
        for &Record { offset, length, bytes } in &self.records {
            image.resize(image.len().max(offset + length), 0);
            match bytes {
                &[value] => image[offset..][..length].fill(value),
                _ => image[offset..][..length].copy_from_slice(bytes),
            }
        }
        image.truncate(self.cut_to.unwrap_or(usize::MAX));
        image
    }

    /// How many of the records' first and last bytes the source has already. A patch that was made
    /// by comparing two files has none for its own source.
    pub fn needless_ends(&self, source: &[u8]) -> usize {
        let is_needless = |record: &&Record| {
            source.get(record.offset) == record.bytes.first()
                || source.get(record.offset + record.length - 1) == record.bytes.last()
        };
        self.records.iter().filter(is_needless).count()
    }
}

/// Whether IPS can express the change.
pub(super) fn reaches(source: &[u8], target: &[u8]) -> bool {
    target.len() < REACH || source.get(REACH..) == target.get(REACH..)
}

pub(super) fn between(source: &[u8], target: &[u8]) -> Vec<u8> {
    let differs = |at: &usize| source.get(*at) != target.get(*at);
    let mut patch = SIGNATURE.to_vec();
    let mut next = 0;
    while let Some(first) = (next..target.len()).find(differs) {
        next = first + (first..target.len()).take(LONGEST_RECORD).take_while(differs).count();
        // Most patchers would take that offset for the end.
        let first = first - usize::from(first == OFFSET_LIKE_END);
        let bytes = &target[first..next];
        let length = (bytes.len() as u16).to_be_bytes();
        patch.extend(&(first as u32).to_be_bytes()[1..]);
        if bytes.len() > 3 && bytes.iter().all(|&byte| byte == bytes[0]) {
            patch.extend([0, 0, length[0], length[1], bytes[0]]);
        } else {
            patch.extend(length.iter().chain(bytes));
        }
    }
    patch.extend(END);
    if target.len() < source.len() {
        patch.extend(&(target.len() as u32).to_be_bytes()[1..]);
    }
    patch
}
