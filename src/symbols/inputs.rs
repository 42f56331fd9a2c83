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
/// Of a larger row, the rest is noted as it is read.
const LONGEST_BLOCK: usize = 1024;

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

#[derive(Default)]
pub(crate) struct Inputs {
    list: Vec<Input>,
    bytes: Vec<u8>,
    /// Whether a pointer is wild depends on where memory ends.
    plain_lengths: [usize; 3],
}

impl Inputs {
    #[inline]
    pub(crate) fn are_unchanged_in(&self, memory: &Memory) -> bool {
        let mut rest = &self.bytes[..];
        self.plain_lengths == memory.plain_lengths()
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

/// The pointers between which nothing is left to note, when nothing is being noted at all.
const EVERYWHERE: (i64, i64) = (0, i64::MAX);

pub(crate) struct InputLog {
    inputs: RefCell<Inputs>,
    /// The block that was noted as a whole, in which most reads fall.
    covered: Cell<(i64, i64)>,
    /// How often something was read that the log does not hold.
    gaps: Cell<u64>,
    edition: Cell<u64>,
}

impl InputLog {
    /// Replaces `inputs` with what `read` takes, and tells whether that is all of it. The `size`
    /// bytes at `block` are noted at once, which costs less than each read of them would.
    pub(crate) fn take_down(
        &self,
        inputs: &mut Inputs,
        memory: &Memory,
        (block, size): (Location, u32),
        read: impl FnOnce(),
    ) -> bool {
        inputs.list.clear();
        inputs.bytes.clear();
        inputs.plain_lengths = memory.plain_lengths();
        std::mem::swap(inputs, &mut self.inputs.borrow_mut());
        self.edition.update(|edition| edition + 1);
        let gaps = self.gaps();
        let bytes = memory.bytes_from(block);
        let bytes = &bytes[..bytes.len().min(size as usize).min(LONGEST_BLOCK)];
        self.add(Input::Bytes { at: block, length: bytes.len() }, bytes);
        self.covered.set((block.pointer(), block.pointer() + bytes.len() as i64));
        read();
        self.covered.set(EVERYWHERE);
        std::mem::swap(inputs, &mut self.inputs.borrow_mut());
        self.gaps() == gaps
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

    #[inline(always)]
    fn covers(&self, at: Location, length: usize) -> bool {
        let (start, end) = self.covered.get();
        start <= at.pointer() && at.pointer() + length as i64 <= end
    }

    #[inline(always)]
    pub(crate) fn note_number(&self, at: Location, bytes: u32, value: Option<u64>) {
        if !self.covers(at, bytes as usize) {
            self.add(Input::Number { at, bytes, value }, &[]);
        }
    }

    /// They must be plain memory.
    pub(crate) fn note_bytes(&self, at: Location, bytes: &[u8]) {
        if !self.covers(at, bytes.len()) {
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
        let log = InputLog {
            inputs: RefCell::default(),
            covered: Cell::new(EVERYWHERE),
            gaps: Cell::new(0),
            edition: Cell::new(0),
        };
        Self { machine, log }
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
        if self.log.covered.get() != EVERYWHERE {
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
