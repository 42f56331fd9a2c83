//! What a reading took from a machine, so that it is made again only when one of those has changed.
//!
//! Inputs are compared by content, so it does not matter how a machine came to differ: by running,
//! by an edit, by time travel or by being another machine. What cannot be compared cheaply, such as
//! recorded rows or the frame before, makes a log incomplete, and that reading is never used again.

use super::machine::{ConsoleView, Copies, Location, Machine, Register};
use super::memory::{Memory, PlainMemory};
use super::value::Scalar;
use crate::console::Space;
use crate::console::address::Address;
use std::cell::{Cell, RefCell};
use std::fmt;
use std::sync::Mutex;

/// A reading that takes more than these is not kept.
const MOST_INPUTS: usize = 1024;
const MOST_BYTES: usize = 8192;
/// Most reads fall in the row that is being read, and those set a bit for each byte. Each set of
/// bits is for the reads that start in one stretch of the row, and they may run on into the next.
const STRETCH: usize = 32;
const STRETCHES: usize = 16;

#[derive(Clone, Copy, PartialEq)]
enum Input {
    Number {
        at: Location,
        bytes: u32,
        value: Option<u64>,
    },
    /// They are in [`Inputs::bytes`], one run after another.
    Bytes {
        at: Location,
        length: usize,
    },
    VdpRegister {
        number: u8,
        value: u64,
    },
}

/// Eight bytes of a row. A game has counters that nobody shows beside the fields that are shown, so
/// only the bytes that were read are compared.
struct Word {
    offset: usize,
    mask: u64,
    value: u64,
}

/// Each bit of the index, widened to a byte.
const BYTE_MASKS: [u64; 256] = {
    let mut masks = [0; 256];
    let mut bits = 1;
    while bits < 256 {
        masks[bits] = masks[bits >> 1] << 8 | (0xFF * (bits as u64 & 1));
        bits += 1;
    }
    masks
};

fn word_at(bytes: &[u8], offset: usize) -> Option<u64> {
    Some(u64::from_le_bytes(*bytes.get(offset..)?.first_chunk()?))
}

#[derive(Default)]
pub(crate) struct Inputs {
    row: Option<Location>,
    words_of_row: Vec<Word>,
    list: Vec<Input>,
    bytes: Vec<u8>,
    /// Whether a pointer is wild depends on where memory ends.
    plain_lengths: u64,
}

impl Inputs {
    #[inline]
    pub(crate) fn are_unchanged_in(&self, memory: &Memory) -> bool {
        let mut rest = &self.bytes[..];
        let row = self.row.map_or(&[][..], |row| memory.bytes_from(row));
        let is_same = |word: &Word| {
            word_at(row, word.offset).is_some_and(|now| (now ^ word.value) & word.mask == 0)
        };
        self.plain_lengths == memory.plain_lengths()
            && self.words_of_row.iter().all(is_same)
            && self.list.iter().all(|input| match *input {
                Input::Number { at, bytes, value } => memory.big_endian(at, bytes) == value,
                Input::Bytes { at, length } => {
                    let run;
                    (run, rest) = rest.split_at(length);
                    memory.bytes_from(at).starts_with(run)
                }
                Input::VdpRegister { number, value } => {
                    memory.machine.register(Register::Vdp(number)) == value
                }
            })
    }
}

#[derive(Default)]
pub(crate) struct InputLog {
    is_on: Cell<bool>,
    inputs: RefCell<Inputs>,
    /// The row's pointer, and the offsets in it below which reads are marked in `read_in_row`.
    row: Cell<(i64, u64)>,
    read_in_row: [Cell<u64>; STRETCHES],
    /// How often something was read that the log does not hold.
    gaps: Cell<u64>,
    edition: Cell<u64>,
}

impl InputLog {
    /// Replaces `inputs` with what `read` takes, and tells whether that is all of it. `row` is where
    /// most of it is expected, which only saves time.
    pub(crate) fn take_down(
        &self,
        inputs: &mut Inputs,
        memory: &Memory,
        row: Option<Location>,
        read: impl FnOnce(),
    ) -> bool {
        inputs.words_of_row.clear();
        inputs.list.clear();
        inputs.bytes.clear();
        (inputs.row, inputs.plain_lengths) = (row, memory.plain_lengths());
        let bytes = row.map_or(&[][..], |row| memory.bytes_from(row));
        // Any word that a marked read touches must be plain memory.
        let marked = bytes.len().saturating_sub(16).min(STRETCH * STRETCHES);
        self.row.set((row.map_or(0, Location::pointer), marked as u64));
        self.edition.update(|edition| edition + 1);
        let gaps = self.gaps();
        std::mem::swap(inputs, &mut self.inputs.borrow_mut());
        self.is_on.set(true);
        read();
        self.is_on.set(false);
        std::mem::swap(inputs, &mut self.inputs.borrow_mut());
        self.take_words_of_row(bytes, &mut inputs.words_of_row);
        self.gaps() == gaps
    }

    fn take_words_of_row(&self, row: &[u8], words: &mut Vec<Word>) {
        self.row.take();
        for (stretch, marks) in self.read_in_row.iter().enumerate() {
            let (mut marks, mut offset) = (marks.take(), stretch * STRETCH);
            while marks != 0 {
                let mask = BYTE_MASKS[usize::from(marks as u8)];
                if let Some(value) = word_at(row, offset).filter(|_| mask != 0) {
                    words.push(Word { offset, mask, value });
                }
                (marks, offset) = (marks >> 8, offset + 8);
            }
        }
    }

    /// For a part that can be read again by itself. If it would leave a gap, it is struck from the
    /// log instead, and the flag is false.
    pub(crate) fn unless_gap<T>(&self, read: impl FnOnce() -> T) -> (T, bool) {
        let gaps = self.gaps();
        let (count, bytes) = {
            let inputs = self.inputs.borrow();
            (inputs.list.len(), inputs.bytes.len())
        };
        let value = read();
        let is_noted = self.gaps.replace(gaps) == gaps;
        if !is_noted {
            let mut inputs = self.inputs.borrow_mut();
            inputs.list.truncate(count);
            inputs.bytes.truncate(bytes);
            self.edition.update(|edition| edition + 1);
        }
        (value, is_noted)
    }

    /// While this stays the same, what was noted is still in the log.
    pub(crate) fn edition(&self) -> u64 {
        self.edition.get()
    }

    pub(crate) fn gaps(&self) -> u64 {
        self.gaps.get()
    }

    pub(crate) fn note_gap(&self) {
        self.gaps.update(|gaps| gaps + 1);
    }

    /// Of one to eight bytes.
    #[inline(always)]
    pub(crate) fn note_number(&self, at: Location, bytes: u32, value: Option<u64>) {
        let (start, marked) = self.row.get();
        let offset = (at.pointer() - start) as u64;
        if offset < marked {
            let offset = offset as usize;
            let marks = &self.read_in_row[offset / STRETCH % STRETCHES];
            marks.update(|marks| marks | ((1 << bytes) - 1) << (offset % STRETCH));
        } else if self.is_on.get() {
            self.add(Input::Number { at, bytes, value }, &[]);
        }
    }

    /// They must be plain memory.
    pub(crate) fn note_bytes(&self, at: Location, bytes: &[u8]) {
        if self.is_on.get() {
            self.add(Input::Bytes { at, length: bytes.len() }, bytes);
        }
    }

    #[inline(never)]
    fn add(&self, input: Input, bytes: &[u8]) {
        let mut inputs = self.inputs.borrow_mut();
        if inputs.list.len() == MOST_INPUTS || inputs.bytes.len() + bytes.len() > MOST_BYTES {
            self.note_gap();
        } else if inputs.list.last() != Some(&input) {
            inputs.list.push(input);
            if !bytes.is_empty() {
                inputs.bytes.extend_from_slice(bytes);
            }
        }
    }
}

/// A machine that tells a log of all that is read from it.
pub(crate) struct Logged<'a> {
    machine: &'a dyn Machine,
    pub(crate) log: InputLog,
}

impl<'a> Logged<'a> {
    pub(crate) fn new(machine: &'a dyn Machine) -> Self {
        Self { machine, log: InputLog::default() }
    }

    fn with_gap(&self) -> &'a dyn Machine {
        self.log.note_gap();
        self.machine
    }
}

impl Machine for Logged<'_> {
    fn byte(&self, space: Space, address: u32) -> Option<u8> {
        let byte = self.machine.byte(space, address);
        let at = Location { space, address: Address::new(address) };
        self.log.note_number(at, 1, byte.map(u64::from));
        byte
    }

    fn plain_memory(&self) -> PlainMemory<'_> {
        PlainMemory { log: Some(&self.log), ..self.machine.plain_memory() }
    }

    /// Only the VDP's registers stay the same for long.
    fn register(&self, register: Register) -> u64 {
        let Register::Vdp(number) = register else { return self.with_gap().register(register) };
        let value = self.machine.register(register);
        if self.log.is_on.get() {
            self.log.add(Input::VdpRegister { number, value }, &[]);
        }
        value
    }

    fn recorded(&self, table: usize) -> &[Vec<Scalar>] {
        self.with_gap().recorded(table)
    }

    fn callers(&self) -> Vec<Address> {
        self.with_gap().callers()
    }

    fn calls_of(&self, function: &Copies) -> u64 {
        self.with_gap().calls_of(function)
    }

    fn previous(&self) -> Option<ConsoleView<'_>> {
        self.with_gap().previous()
    }
}

/// Where a definition keeps its last reading. A clone starts without one, as it may be altered.
pub(crate) struct Kept<T>(Mutex<Option<T>>);

impl<T> Kept<T> {
    /// Lets `refresh` make a reading from the last one, and keeps it. No lock is held meanwhile:
    /// another thread finds none, and makes its own. A machine without plain memory is one that
    /// stands in for another or watches its reads, so it is given none and leaves none.
    pub(crate) fn update<R>(
        &self,
        memory: &Memory,
        refresh: impl FnOnce(Option<T>) -> (T, R),
    ) -> R {
        let slot = || self.0.lock().ok().filter(|_| memory.has_plain_parts());
        let last = slot().and_then(|mut slot| slot.take());
        let (reading, result) = refresh(last);
        if let Some(mut slot) = slot() {
            *slot = Some(reading);
        }
        result
    }
}

impl<T> Default for Kept<T> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<T> Clone for Kept<T> {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl<T> fmt::Debug for Kept<T> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("Kept")
    }
}
