//! The orders in which dumping devices have stored a ROM's bytes.

use serde::Serialize;

const COPIER_HEADER_LENGTH: usize = 512;
const SMD_BLOCK_LENGTH: usize = 0x4000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Layout {
    Plain,
    ByteSwapped,
    /// The Super Magic Drive's: a header, then blocks that hold their odd bytes before their even.
    Smd,
    HeaderlessSmd,
    CopierHeader,
}

impl Layout {
    /// Commonest first.
    pub(super) const ALL: [Self; 5] =
        [Self::Plain, Self::ByteSwapped, Self::Smd, Self::HeaderlessSmd, Self::CopierHeader];

    pub(super) fn header_length(self) -> usize {
        if matches!(self, Self::Smd | Self::CopierHeader) { COPIER_HEADER_LENGTH } else { 0 }
    }

    /// Puts a file, or its first blocks, into the 68000's order.
    pub(in crate::files) fn decode(self, mut bytes: Vec<u8>) -> Vec<u8> {
        bytes.drain(..self.header_length().min(bytes.len()));
        match self {
            Self::Plain | Self::CopierHeader => {}
            Self::ByteSwapped => bytes.chunks_exact_mut(2).for_each(|word| word.swap(0, 1)),
            Self::Smd | Self::HeaderlessSmd => {
                bytes.chunks_mut(SMD_BLOCK_LENGTH).for_each(merge_halves);
            }
        }
        bytes
    }
}

fn merge_halves(block: &mut [u8]) {
    let halves = block.to_vec();
    let (odd, even) = halves.split_at(halves.len() / 2);
    for (word, (&even, &odd)) in block.chunks_exact_mut(2).zip(even.iter().zip(odd)) {
        word.copy_from_slice(&[even, odd]);
    }
}
