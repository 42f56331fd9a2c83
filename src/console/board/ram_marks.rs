//! Which bytes of work RAM, or of the VDP's memories, the 68000 has written. Marking them here costs far
//! less than an event for each.

use crate::console::address::WORK_RAM_BYTES;

const BYTES_IN_A_GROUP: usize = 32;

/// Where the VDP's small memories lie in the one set of marks that they share.
pub(crate) mod small_video_marks {
    pub const CRAM: u16 = 0;
    pub const VSRAM: u16 = 0x80;
    pub const REGISTERS: u16 = 0x100;
    pub const END: u16 = 0x120;
}

/// For work RAM, and for VRAM, which is as large.
type RamMarks = Marks<{ WORK_RAM_BYTES / BYTES_IN_A_GROUP }>;
type SmallVideoMarks =
    Marks<{ (small_video_marks::END as usize).div_ceil(2 * BYTES_IN_A_GROUP) * 2 }>;

#[derive(Default)]
pub(crate) struct WriteMarks {
    pub work_ram: RamMarks,
    pub vram: Box<RamMarks>,
    pub small_video: SmallVideoMarks,
}

/// A bit for each byte. A mark that runs past its group's end goes into the entry's upper half, so that
/// any write takes one operation. The groups come in pairs.
pub(crate) struct Marks<const GROUPS: usize>([u64; GROUPS]);

impl<const GROUPS: usize> Default for Marks<GROUPS> {
    fn default() -> Self {
        Self([0; _])
    }
}

impl<const GROUPS: usize> Marks<GROUPS> {
    /// The bytes end within the memory.
    #[inline(always)]
    pub(super) fn mark(&mut self, offset: u16, bytes: u32) {
        for done in (0..bytes).step_by(BYTES_IN_A_GROUP) {
            let offset = usize::from(offset.wrapping_add(done as u16));
            let bits = (1 << (bytes - done).min(BYTES_IN_A_GROUP as u32)) - 1;
            self.0[offset / BYTES_IN_A_GROUP] |= bits << (offset % BYTES_IN_A_GROUP);
        }
    }

    /// Adds the marks to a set with a bit for each byte.
    pub fn add_to(&self, set: &mut [u64]) {
        let mut carried = 0;
        for (word, [first, second]) in set.iter_mut().zip(self.0.as_chunks().0) {
            *word |= carried | first | second << BYTES_IN_A_GROUP;
            carried = second >> BYTES_IN_A_GROUP;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_names_just_its_bytes_wherever_it_lies() {
        for (offset, bytes) in
            (0..140).flat_map(|offset| [1, 2, 4, 34, 64].map(|bytes| (offset, bytes)))
        {
            let mut marks = RamMarks::default();
            marks.mark(offset, bytes);
            let mut set = [0; 4];
            marks.add_to(&mut set);
            let marked = (0..256).filter(|&byte| set[byte as usize / 64] >> (byte % 64) & 1 != 0);
            assert!(marked.eq(u32::from(offset)..u32::from(offset) + bytes), "{bytes} at {offset}");
        }
    }
}
