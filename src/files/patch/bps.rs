//! BPS: `BPS1`, the lengths of the source, the target and a note, the note, and actions that each add
//! some bytes to the target. It ends with the CRC-32s of the source, the target and itself.

use super::Refusal;
use crate::console::cartridge::MAX_ROM_LENGTH;
use crc32fast::hash;

pub(super) const SIGNATURE: &[u8] = b"BPS1";
/// The source's bytes at the same offset.
const SOURCE_READ: usize = 0;
/// Bytes from the patch.
const TARGET_READ: usize = 1;
/// The source's bytes from elsewhere. The fourth action copies from the target so far.
const SOURCE_COPY: usize = 2;
const OUT_OF_BOUNDS: Refusal = Refusal::Damaged("it reaches outside the ROM or itself");

pub(super) struct Bps<'a> {
    /// Each is a length and a CRC-32.
    source: (usize, u32),
    target: (usize, u32),
    actions: &'a [u8],
}

/// Seven bits to a byte, lowest first, with the top bit set in the last. Each further byte adds one,
/// so that a number has only one spelling.
fn take_number(rest: &mut &[u8]) -> Result<usize, Refusal> {
    let mut number = 0_u64;
    for shift in (0..56).step_by(7) {
        let byte = rest.split_off_first().ok_or(OUT_OF_BOUNDS)?;
        number += u64::from(byte & 0x7F) << shift;
        if byte & 0x80 != 0 {
            return number.try_into().map_err(|_| OUT_OF_BOUNDS);
        }
        number += 0x80 << shift;
    }
    Err(OUT_OF_BOUNDS)
}

pub(super) fn put_number(patch: &mut Vec<u8>, mut number: usize) {
    while number >= 0x80 {
        patch.push(number as u8 & 0x7F);
        number = (number >> 7) - 1;
    }
    patch.push(number as u8 | 0x80);
}

/// Moves a cursor by a distance whose lowest bit is its sign, and then past the bytes to be copied.
fn take_start(rest: &mut &[u8], cursor: &mut usize, length: usize) -> Result<usize, Refusal> {
    let number = take_number(rest)?;
    let step = if number & 1 == 0 { usize::checked_add } else { usize::checked_sub };
    let start = step(*cursor, number >> 1).ok_or(OUT_OF_BOUNDS)?;
    *cursor = start.saturating_add(length);
    Ok(start)
}

impl<'a> Bps<'a> {
    pub fn parse(file: &'a [u8]) -> Result<Self, Refusal> {
        let parts = file[SIGNATURE.len()..].split_last_chunk::<12>();
        let (mut rest, sums) = parts.ok_or(Refusal::Damaged("it has no checksums"))?;
        let sum = |index: usize| u32::from_le_bytes(sums.as_chunks().0[index]);
        if hash(&file[..file.len() - 4]) != sum(2) {
            return Err(Refusal::Damaged("its own checksum is wrong"));
        }
        let source = (take_number(&mut rest)?, sum(0));
        let target = (take_number(&mut rest)?, sum(1));
        let note_length = take_number(&mut rest)?;
        if target.0 > MAX_ROM_LENGTH {
            return Err(Refusal::TooLarge);
        }
        Ok(Self { source, target, actions: rest.get(note_length..).ok_or(OUT_OF_BOUNDS)? })
    }

    pub fn apply(&self, source: &[u8]) -> Result<Vec<u8>, Refusal> {
        match (source.len(), hash(source)) {
            found if found == self.source => {}
            found if found == self.target => return Err(Refusal::AlreadyPatched),
            found => return Err(Refusal::WrongBase { wanted: self.source, found }),
        }
        let in_source = |start: usize, length: usize| {
            source.get(start..).and_then(|rest| rest.get(..length)).ok_or(OUT_OF_BOUNDS)
        };
        let mut target = Vec::with_capacity(self.target.0);
        let mut rest = self.actions;
        let (mut source_cursor, mut target_cursor) = (0, 0);
        while !rest.is_empty() {
            let action = take_number(&mut rest)?;
            let length = (action >> 2) + 1;
            if length > self.target.0 - target.len() {
                return Err(OUT_OF_BOUNDS);
            }
            match action & 3 {
                SOURCE_READ => target.extend(in_source(target.len(), length)?),
                TARGET_READ => target.extend(rest.split_off(..length).ok_or(OUT_OF_BOUNDS)?),
                SOURCE_COPY => {
                    let start = take_start(&mut rest, &mut source_cursor, length)?;
                    target.extend(in_source(start, length)?);
                }
                // It may read what it has only just written, and so repeats a pattern.
                _ => {
                    for at in take_start(&mut rest, &mut target_cursor, length)?..target_cursor {
                        target.push(*target.get(at).ok_or(OUT_OF_BOUNDS)?);
                    }
                }
            }
        }
        if (target.len(), hash(&target)) != self.target {
            return Err(Refusal::Damaged("the ROM that it makes has the wrong checksum"));
        }
        Ok(target)
    }
}

/// Edits move nothing, so this looks for no moved bytes.
pub(super) fn between(source: &[u8], target: &[u8]) -> Vec<u8> {
    let mut patch = SIGNATURE.to_vec();
    [source.len(), target.len(), 0].into_iter().for_each(|it| put_number(&mut patch, it));
    let is_kept = |at: usize| source.get(at) == target.get(at);
    let mut start = 0;
    while start < target.len() {
        let keeps = is_kept(start);
        let length = (start..target.len()).take_while(|&at| is_kept(at) == keeps).count();
        put_number(&mut patch, (length - 1) << 2 | if keeps { SOURCE_READ } else { TARGET_READ });
        if !keeps {
            patch.extend(&target[start..][..length]);
        }
        start += length;
    }
    sealed(patch, source, target)
}

pub(super) fn sealed(mut patch: Vec<u8>, source: &[u8], target: &[u8]) -> Vec<u8> {
    patch.extend([source, target].map(|image| hash(image).to_le_bytes()).as_flattened());
    patch.extend(hash(&patch).to_le_bytes());
    patch
}
