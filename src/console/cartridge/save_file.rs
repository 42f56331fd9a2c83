//! Tells how a file without a header holds the bytes of a save RAM.
//!
//! Most such RAM is on one half of the bus. A *spread* file has each byte at its address, and fills
//! the gaps between them with one value or with copies. A *packed* file has no gaps. Either may be
//! padded to 64 KiB, so the length seldom decides: what is in the gaps does, and how far the data goes.

use super::save_ram::{Lanes, SaveRamLayout, WINDOW};
use super::{BLANK, SaveDoubt};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Arrangement {
    Spread,
    /// Spread, with each word's bytes exchanged.
    Swapped,
    Packed,
}

pub(super) fn is_padding(byte: u8) -> bool {
    byte == BLANK || byte == 0
}

/// Without the padding at the end.
pub(super) fn used_length(file: &[u8]) -> usize {
    file.iter().rposition(|&byte| !is_padding(byte)).map_or(0, |last| last + 1)
}

fn is_one_value(mut bytes: impl Iterator<Item = u8>) -> bool {
    bytes.next().is_none_or(|first| bytes.all(|byte| byte == first))
}

/// A word of a file that is taken as spread.
struct Word {
    data: u8,
    gap: u8,
}

impl SaveRamLayout {
    /// Where the declared range starts in the window.
    fn first_offset(&self) -> usize {
        (self.start & (WINDOW - 2)) as usize
    }

    fn spread_length(&self) -> usize {
        ((self.end | 1).saturating_sub(self.start & !1) + 1) as usize
    }

    fn packed_length(&self) -> usize {
        self.spread_length() / if self.lanes == Lanes::Both { 1 } else { 2 }
    }

    fn words<'a>(&self, file: &'a [u8]) -> impl Iterator<Item = Word> + use<'a> {
        let data_at = usize::from(self.lanes == Lanes::Odd);
        file.chunks_exact(2).map(move |word| Word { data: word[data_at], gap: word[1 - data_at] })
    }

    fn has_even_gaps(&self, file: &[u8]) -> bool {
        is_one_value(self.words(file).map(|word| word.gap))
            || self.words(file).all(|word| word.gap == word.data)
    }

    fn has_plausible_gaps(&self, file: &[u8]) -> bool {
        self.words(file).all(|word| is_padding(word.gap) || word.gap == word.data)
    }

    pub(super) fn arrangement_of(&self, file: &[u8]) -> (Arrangement, Option<SaveDoubt>) {
        use Arrangement::*;
        let gaps_are_blank =
            file.iter().enumerate().all(|(at, &byte)| self.lanes.hold(at) || byte == BLANK);
        let could_be_trimmed =
            self.lanes != Lanes::Both && gaps_are_blank && file.last() != Some(&BLANK);
        if file.len() == self.packed_length() && !could_be_trimmed {
            let could_be_spread =
                !gaps_are_blank && self.has_even_gaps(file) && !is_one_value(file.iter().copied());
            return (Packed, could_be_spread.then_some(SaveDoubt::MayBeSpread));
        } else if gaps_are_blank {
            return (Spread, None);
        }
        // Some emulators leave stray bytes past the declared range.
        let declared_end = self.first_offset() + self.spread_length();
        let declared = &file[..file.len().min(declared_end)];
        let judged = if used_length(declared) == 0 { file } else { declared };
        if self.has_even_gaps(judged) {
            let is_usual = file.len().is_power_of_two() || file.len() == self.spread_length();
            return (Spread, (!is_usual).then_some(SaveDoubt::UnusualLength));
        }
        let used = used_length(file);
        let could_be_spread = self.has_plausible_gaps(judged);
        // MiSTer pads to a window's length, so that one tells nothing.
        let has_spread_length = file.len() == self.spread_length() && file.len() != WINDOW as usize;
        let fits_packed = used <= self.first_offset() / 2 + self.packed_length();
        let only_gaps_vary = is_one_value(self.words(judged).map(|word| word.data));
        if only_gaps_vary && (has_spread_length || !fits_packed) {
            (Swapped, Some(SaveDoubt::Swapped))
        } else if fits_packed {
            let is_unsure = used > 0 && (could_be_spread || has_spread_length);
            (Packed, is_unsure.then_some(SaveDoubt::MayBeSpread))
        } else if could_be_spread {
            (Spread, None)
        } else if used <= declared_end || used > self.window_length() / 2 {
            (Spread, Some(SaveDoubt::DataInGaps))
        } else {
            (Packed, Some(SaveDoubt::MayBeSpread))
        }
    }

    /// The window that a file stands for, of which only the bytes on `lanes` are stored.
    pub(super) fn window_of(&self, file: &[u8], arrangement: Arrangement, lanes: Lanes) -> Vec<u8> {
        let mut window = vec![BLANK; self.window_length()];
        let cells = window.iter_mut().enumerate().filter(|(at, _)| lanes.hold(*at));
        if arrangement == Arrangement::Packed {
            // BlastEm packs the declared range. MiSTer packs the whole window, from its start.
            let first = self.first_offset();
            let is_of_range = file.len() == self.packed_length() || used_length(file) <= first / 2;
            let cells = cells.skip_while(|(at, _)| is_of_range && *at < first);
            cells.zip(file).for_each(|((_, cell), &byte)| *cell = byte);
        } else {
            let exchange = usize::from(arrangement == Arrangement::Swapped);
            cells.for_each(|(at, cell)| *cell = file.get(at ^ exchange).copied().unwrap_or(BLANK));
        }
        window
    }
}
