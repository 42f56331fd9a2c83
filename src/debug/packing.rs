//! Packs a series of values, such as snapshots, in pieces that each shares with the one before.
//!
//! A value is written field after field, and a number's length varies, so its memories do not stay
//! at one offset. Pages therefore count from the start of each long run of bytes, and the small
//! fields between two such runs are one piece. Only a piece that has changed is compressed.

use lz4_flex::block::{self, CompressTable};
use postcard::ser_flavors::Flavor;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::sync::Arc;

/// Smaller pages would share more, but compress less well and need a longer list.
const PAGE_BYTES: usize = 2048;
/// An allocation's header, and the two counts of an `Arc`.
const ALLOCATION_OVERHEAD: usize = 32;

#[derive(Clone)]
pub(super) struct Packed {
    pieces: Arc<[Arc<[u8]>]>,
    unpacked_length: usize,
}

impl Packed {
    pub fn unpack<T: DeserializeOwned>(&self) -> T {
        let mut bytes = vec![0; self.unpacked_length];
        let mut filled = 0;
        for piece in self.pieces.iter() {
            filled += block::decompress_into(piece, &mut bytes[filled..]).expect("we packed it");
        }
        postcard::from_bytes(&bytes).expect("we encoded it")
    }

    /// The memory that it takes beyond an earlier one of its series. A piece that has changed never
    /// comes back, so for any of a series in their order, these add up to what they take together.
    pub fn bytes_beyond(&self, earlier: Option<&Self>) -> usize {
        let earlier = earlier.map_or(&[][..], |earlier| &earlier.pieces);
        let is_shared =
            |number, piece| earlier.get(number).is_some_and(|it| Arc::ptr_eq(it, piece));
        let own = self.pieces.iter().enumerate().filter(|&(number, it)| !is_shared(number, it));
        let own_bytes: usize = own.map(|(_, piece)| ALLOCATION_OVERHEAD + piece.len()).sum();
        ALLOCATION_OVERHEAD + size_of_val(&*self.pieces) + own_bytes
    }
}

#[derive(Default)]
struct Piece {
    plain: Vec<u8>,
    packed: Arc<[u8]>,
}

/// It keeps the last value unpacked, to compare the next with.
#[derive(Default)]
pub(super) struct Packer {
    pieces: Vec<Piece>,
    table: CompressTable,
    compressed: Vec<u8>,
}

impl Packer {
    pub fn pack(&mut self, value: &impl Serialize) -> Packed {
        let cutter = Cutter { packer: self, count: 0, small_fields: Vec::new() };
        postcard::serialize_with_flavor(value, cutter).expect("it is plain data");
        Packed {
            pieces: self.pieces.iter().map(|piece| piece.packed.clone()).collect(),
            unpacked_length: self.pieces.iter().map(|piece| piece.plain.len()).sum(),
        }
    }

    /// `bytes` is not empty.
    fn set_piece(&mut self, number: usize, bytes: &[u8]) {
        if number == self.pieces.len() {
            self.pieces.push(Piece::default());
        }
        let piece = &mut self.pieces[number];
        if piece.plain != bytes {
            bytes.clone_into(&mut piece.plain);
            self.compressed.resize(block::get_maximum_output_size(bytes.len()), 0);
            let length =
                block::compress_into_with_table(bytes, &mut self.compressed, &mut self.table);
            piece.packed = self.compressed[..length.expect("there is room")].into();
        }
    }
}

/// Cuts what the serialiser writes into a packer's pieces.
struct Cutter<'a> {
    packer: &'a mut Packer,
    count: usize,
    small_fields: Vec<u8>,
}

impl Cutter<'_> {
    /// The small fields so far, and then each page.
    fn cut(&mut self, memory: &[u8]) {
        let small_fields = Some(&self.small_fields[..]).filter(|bytes| !bytes.is_empty());
        for bytes in small_fields.into_iter().chain(memory.chunks(PAGE_BYTES)) {
            self.packer.set_piece(self.count, bytes);
            self.count += 1;
        }
        self.small_fields.clear();
    }
}

impl Flavor for Cutter<'_> {
    type Output = ();

    #[inline]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        match bytes.len() {
            ..PAGE_BYTES => self.small_fields.extend_from_slice(bytes),
            _ => self.cut(bytes),
        }
        Ok(())
    }

    #[inline]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.small_fields.push(byte);
        Ok(())
    }

    fn finalize(mut self) -> postcard::Result<()> {
        self.cut(&[]);
        self.packer.pieces.truncate(self.count);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_bytes::ByteBuf;

    type Value = (u64, Vec<ByteBuf>, u64);

    fn noise(length: usize) -> ByteBuf {
        let mut random = fastrand::Rng::with_seed(length as u64);
        ByteBuf::from((0..length).map(|_| random.u8(..)).collect::<Vec<_>>())
    }

    #[test]
    fn only_a_changed_page_costs_memory_though_the_fields_before_it_grow() {
        let mut packer = Packer::default();
        let mut value: Value = (1, vec![noise(20 * PAGE_BYTES + 7)], 2);
        let first = packer.pack(&value);
        assert!(first.bytes_beyond(None) > 20 * PAGE_BYTES);
        value.0 = u64::MAX;
        value.1[0][5 * PAGE_BYTES] ^= 1;
        let second = packer.pack(&value);
        assert!((PAGE_BYTES..2 * PAGE_BYTES).contains(&second.bytes_beyond(Some(&first))));
        drop((first, packer));
        assert_eq!(second.unpack::<Value>(), value);
    }

    #[test]
    fn values_of_any_shape_come_back_whole() {
        let shapes: [&[usize]; 6] = [
            &[3 * PAGE_BYTES, 5, PAGE_BYTES],
            &[],
            &[PAGE_BYTES - 1; 40],
            &[PAGE_BYTES + 1, 0],
            &[PAGE_BYTES + 1, 0],
            &[3 * PAGE_BYTES, 5, PAGE_BYTES],
        ];
        let values = shapes.map(|lengths| (7, lengths.iter().copied().map(noise).collect(), 9));
        let mut packer = Packer::default();
        let packed = values.each_ref().map(|value: &Value| packer.pack(value));
        assert_eq!(packed.map(|packed| packed.unpack::<Value>()), values);
    }

    #[test]
    fn any_of_a_series_add_up_to_their_distinct_pieces() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut packer = Packer::default();
        let mut memory = noise(30 * PAGE_BYTES);
        let mut kept: Vec<Packed> = Vec::new();
        for _ in 0..100 {
            memory[random.usize(..30) * PAGE_BYTES] ^= 1;
            kept.extend(Some(packer.pack(&memory)).filter(|_| random.bool()));
        }
        let earlier = [None].into_iter().chain(kept.iter().map(Some));
        let counted: usize = kept.iter().zip(earlier).map(|(it, last)| it.bytes_beyond(last)).sum();
        let pieces = kept.iter().flat_map(|it| it.pieces.iter());
        let mut allocations: std::collections::HashMap<_, _> =
            pieces.map(|piece| (piece.as_ptr().addr(), piece.len())).collect();
        allocations
            .extend(kept.iter().map(|it| (it.pieces.as_ptr().addr(), size_of_val(&*it.pieces))));
        assert_eq!(
            counted,
            allocations.values().map(|bytes| ALLOCATION_OVERHEAD + bytes).sum::<usize>()
        );
    }
}
