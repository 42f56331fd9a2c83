//! A snapshot with its checker, small enough to keep by the ten thousand.
//!
//! It is packed as history's are, but the large memories are taken out of the stream. Numbers of
//! varying length would else shift them, and no page would match the one before.

use crate::debug::check::{Checker, PackedChecker};
use crate::debug::pages::{Charge, Ledger, Pages};
use crate::debug::player::Snapshot;
use postcard::de_flavors::{self, Slice};
use postcard::{Deserializer, ser_flavors};
use serde::Deserialize;

const SMALLEST_PAGED_MEMORY: usize = 2048;

pub(crate) struct Packed {
    /// Work RAM is the first.
    memories: Box<[Pages]>,
    rest: Box<[u8]>,
    pub(super) checker: PackedChecker,
    _charge: Charge,
}

impl Packed {
    pub(super) fn of(
        snapshot: &Snapshot,
        checker: &Checker,
        older: Option<&Self>,
        ledger: &Ledger,
    ) -> Self {
        let older_memories = older.map_or(&[][..], |older| &older.memories);
        let parting = Parting { memories: Vec::new(), rest: Vec::new(), older_memories, ledger };
        let Parting { memories, rest, .. } =
            postcard::serialize_with_flavor(snapshot, parting).expect("a snapshot is plain data");
        Self {
            _charge: ledger.charge(size_of::<Self>() + size_of_val(&*memories) + rest.len()),
            memories: memories.into(),
            rest: rest.as_slice().into(),
            checker: checker.pack(older.map(|older| &older.checker), ledger),
        }
    }

    pub fn work_ram_byte(&self, offset: u16) -> u8 {
        self.memories[0].byte(offset.into())
    }

    pub(super) fn snapshot(&self, spare: &mut Vec<u8>) -> Snapshot {
        spare.resize(self.memories.iter().map(Pages::length).sum(), 0);
        let mut free = &mut spare[..];
        for memory in &self.memories {
            memory.copy_to(free.split_off_mut(..memory.length()).expect("there is room for all"));
        }
        let joining = Joining { memories: Slice::new(spare), rest: Slice::new(&self.rest) };
        Snapshot::deserialize(&mut Deserializer::from_flavor(joining)).expect("we encoded it")
    }
}

struct Parting<'a> {
    memories: Vec<Pages>,
    rest: Vec<u8>,
    older_memories: &'a [Pages],
    ledger: &'a Ledger,
}

impl ser_flavors::Flavor for Parting<'_> {
    type Output = Self;

    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.rest.push(byte);
        Ok(())
    }

    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        if bytes.len() < SMALLEST_PAGED_MEMORY {
            self.rest.extend_from_slice(bytes);
        } else {
            let older = self.older_memories.get(self.memories.len());
            self.memories.push(Pages::of(bytes, older, self.ledger));
        }
        Ok(())
    }

    fn finalize(self) -> postcard::Result<Self> {
        Ok(self)
    }
}

struct Joining<'a> {
    memories: Slice<'a>,
    rest: Slice<'a>,
}

impl<'a> de_flavors::Flavor<'a> for Joining<'a> {
    type Remainder = ();
    type Source = ();

    fn pop(&mut self) -> postcard::Result<u8> {
        self.rest.pop()
    }

    fn try_take_n(&mut self, count: usize) -> postcard::Result<&'a [u8]> {
        let is_paged = count >= SMALLEST_PAGED_MEMORY;
        if is_paged { &mut self.memories } else { &mut self.rest }.try_take_n(count)
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}
