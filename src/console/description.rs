//! The words in which a save state describes the machine: named values, and their checks.
//!
//! Each chip's folder has a `description.rs`, which writes the chip with a [`Description`] and
//! reads it with a [`Reader`]. The keys there are the file format. The structs are not, and may
//! change freely. Every time is in master ticks since power-on, and what can be derived is left out.
//!
//! A reader takes nothing on trust: whatever it accepts must run without a panic or a hang.

use std::fmt;
use std::ops::RangeInclusive;

pub(crate) use rmpv::Value;

use super::address::Address;
use super::clock::MasterClock;
use super::memory::Memory;

/// About 42 years, which leaves every sum and product of ticks room in 64 bits.
pub(crate) const LATEST_TICK: u64 = 1 << 56;
/// How far ahead a chip may have planned. The furthest is the YM2612's status, which takes a quarter
/// of a second to leak away.
const LONGEST_LEAD: u64 = 1 << 24;
/// How far a chip may be behind, about 20 seconds. One MOVEM can start sixteen of the longest DMAs,
/// and then takes half of that.
pub(crate) const LONGEST_LAG: u64 = 1 << 30;

/// Named values, in the order in which they were added.
#[derive(Default)]
pub(crate) struct Description(Vec<(Value, Value)>);

impl Description {
    pub fn new() -> Self {
        Self::default()
    }

    #[must_use]
    #[inline(never)]
    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.0.push((key.into(), value.into()));
        self
    }
}

pub(crate) fn optional(value: Option<impl Into<Value>>) -> Value {
    value.map_or(Value::Nil, Into::into)
}

pub(crate) fn list(items: impl IntoIterator<Item = impl Into<Value>>) -> Value {
    let mut values = Vec::new();
    for item in items {
        values.push(item.into());
    }
    Value::Array(values)
}

impl From<Description> for Value {
    fn from(description: Description) -> Self {
        Self::Map(description.0)
    }
}

impl From<MasterClock> for Value {
    fn from(moment: MasterClock) -> Self {
        moment.0.into()
    }
}

impl From<Address> for Value {
    fn from(address: Address) -> Self {
        address.get().into()
    }
}

/// What is wrong with a value. It starts with the value's key, as in `` `machine.vdp.beam.line` ``.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct BadValue(String);

pub(crate) type Checked<T> = Result<T, BadValue>;

/// A value that is yet to be checked, and the way that led to it.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    /// `None` if there is no such key.
    value: Option<&'a Value>,
    parent: Option<(&'a Reader<'a>, Step<'a>)>,
}

#[derive(Clone, Copy)]
enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

impl fmt::Display for Reader<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.parent {
            None => Ok(()),
            Some((Reader { parent: None, .. }, Step::Key(key))) => out.write_str(key),
            Some((parent, Step::Key(key))) => write!(out, "{parent}.{key}"),
            Some((parent, Step::Index(index))) => write!(out, "{parent}[{index}]"),
        }
    }
}

impl<'a> Reader<'a> {
    pub fn new(whole: &'a Value) -> Self {
        Self { value: Some(whole), parent: None }
    }

    #[inline(never)]
    pub fn key(&'a self, key: &'a str) -> Self {
        let entries = self.value.and_then(Value::as_map).map_or(&[][..], Vec::as_slice);
        let entry = entries.iter().find(|(name, _)| name.as_str() == Some(key));
        Self { value: entry.map(|(_, value)| value), parent: Some((self, Step::Key(key))) }
    }

    /// For the item of a list whose length has been checked.
    pub fn item(&'a self, index: usize) -> Self {
        let value = self.value.and_then(Value::as_array).and_then(|items| items.get(index));
        Self { value, parent: Some((self, Step::Index(index))) }
    }

    /// `rule` completes "must".
    #[cold]
    #[inline(never)]
    pub fn must(&self, rule: impl fmt::Display) -> BadValue {
        match self.value {
            None => BadValue(format!("`{self}` is missing")),
            Some(Value::Integer(number)) => {
                BadValue(format!("`{self}` is {number}, and must {rule}"))
            }
            Some(_) => BadValue(format!("`{self}` must {rule}")),
        }
    }

    pub fn require(&self, holds: bool, rule: &str) -> Checked<()> {
        if holds { Ok(()) } else { Err(self.must(rule)) }
    }

    pub fn is_present(&self) -> bool {
        self.value.is_some()
    }

    /// Any value of the type.
    pub fn read<T: Readable>(&self) -> Checked<T> {
        T::read(self)
    }

    /// For a key that older states lack.
    pub fn or_else_use<T>(&self, default: T, read: impl FnOnce(&Self) -> Checked<T>) -> Checked<T> {
        if self.is_present() { read(self) } else { Ok(default) }
    }

    /// For a value that may be nil.
    pub fn optional<T>(&self, read: impl FnOnce(&Self) -> Checked<T>) -> Checked<Option<T>> {
        if self.value.is_some_and(Value::is_nil) { Ok(None) } else { read(self).map(Some) }
    }

    #[inline(never)]
    pub fn within<T: Copy + Into<i128> + TryFrom<i128>>(
        &self,
        range: RangeInclusive<T>,
    ) -> Checked<T> {
        let least: i128 = (*range.start()).into();
        let most: i128 = (*range.end()).into();
        let signed = self.value.and_then(Value::as_i64).map(i128::from);
        let unsigned = self.value.and_then(Value::as_u64).map(i128::from);
        let number = signed.or(unsigned).filter(|number| (least..=most).contains(number));
        let number = number.and_then(|number| T::try_from(number).ok());
        number.ok_or_else(|| self.must(format!("be a whole number from {least} to {most}")))
    }

    pub fn moment_within(&self, range: RangeInclusive<MasterClock>) -> Checked<MasterClock> {
        self.within(range.start().0..=range.end().0).map(MasterClock)
    }

    /// Any moment of the past, or one that is soon to come.
    pub fn moment(&self, now: MasterClock) -> Checked<MasterClock> {
        self.moment_within(MasterClock(0)..=now + LONGEST_LEAD)
    }

    /// A moment from which a chip has to catch up, and which so must not be long past.
    pub fn recent_moment(&self, now: MasterClock) -> Checked<MasterClock> {
        self.moment_within(MasterClock(now.0.saturating_sub(LONGEST_LAG))..=now + LONGEST_LEAD)
    }

    #[inline(never)]
    pub fn bytes(&self, length: RangeInclusive<usize>) -> Checked<&'a [u8]> {
        match self.value {
            Some(Value::Binary(bytes)) if length.contains(&bytes.len()) => Ok(bytes),
            _ => Err(self.must(format!("be {} bytes", count_of(length)))),
        }
    }

    pub fn byte_array<const N: usize>(&self) -> Checked<[u8; N]> {
        let mut array = [0; N];
        array.copy_from_slice(self.bytes(N..=N)?);
        Ok(array)
    }

    #[inline(never)]
    pub fn text(&self, most_bytes: usize) -> Checked<&'a str> {
        let text = self.value.and_then(Value::as_str).filter(|text| text.len() <= most_bytes);
        text.ok_or_else(|| self.must(format!("be text of at most {most_bytes} bytes")))
    }

    /// The place of this text among `names`.
    #[inline(never)]
    pub fn one_of(&self, names: &[&str]) -> Checked<usize> {
        let text = self.value.and_then(Value::as_str);
        let place = names.iter().position(|&name| Some(name) == text);
        place.ok_or_else(|| self.must(format!("be one of {}", names.join(", "))))
    }

    #[inline(never)]
    pub fn list_length(&self, allowed: RangeInclusive<usize>) -> Checked<usize> {
        match self.value {
            Some(Value::Array(items)) if allowed.contains(&items.len()) => Ok(items.len()),
            _ => Err(self.must(format!("be a list of {} items", count_of(allowed)))),
        }
    }

    pub fn list<T>(
        &self,
        most: usize,
        mut read: impl FnMut(&Reader) -> Checked<T>,
    ) -> Checked<Vec<T>> {
        let mut items = Vec::new();
        for index in 0..self.list_length(0..=most)? {
            items.push(read(&self.item(index))?);
        }
        Ok(items)
    }

    pub fn array<T, const N: usize>(
        &self,
        read: impl FnMut(&Reader) -> Checked<T>,
    ) -> Checked<[T; N]> {
        self.list_length(N..=N)?;
        self.list(N, read)?.try_into().map_err(|_| unreachable!("the length was checked"))
    }
}

fn count_of(range: RangeInclusive<usize>) -> String {
    let (least, most) = range.into_inner();
    if least == most { most.to_string() } else { format!("{least} to {most}") }
}

/// A type whose values need no check beyond the type's own.
pub(crate) trait Readable: Sized {
    fn read(from: &Reader) -> Checked<Self>;
}

macro_rules! readable_integers {
    ($($integer:ty),*) => {$(
        impl Readable for $integer {
            #[inline(never)]
            fn read(from: &Reader) -> Checked<Self> {
                from.within(Self::MIN..=Self::MAX)
            }
        }
    )*};
}
readable_integers!(u8, u16, u32, u64, i16, i64);

impl Readable for bool {
    #[inline(never)]
    fn read(from: &Reader) -> Checked<Self> {
        from.value.and_then(Value::as_bool).ok_or_else(|| from.must("be true or false"))
    }
}

impl Readable for Address {
    fn read(from: &Reader) -> Checked<Self> {
        from.within(0..=Self::MASK).map(Self::new)
    }
}

impl<const N: usize> Readable for Memory<N> {
    fn read(from: &Reader) -> Checked<Self> {
        let mut memory = Self::default();
        memory.copy_from_slice(from.bytes(N..=N)?);
        Ok(memory)
    }
}

impl<T: Readable> Readable for Option<T> {
    fn read(from: &Reader) -> Checked<Self> {
        from.optional(T::read)
    }
}

impl<T: Readable, const N: usize> Readable for [T; N] {
    fn read(from: &Reader) -> Checked<Self> {
        from.array(T::read)
    }
}

/// Gives each variant of an enum the name that stands for it in a state.
macro_rules! named_values {
    ($type:ident { $($variant:ident => $name:literal),* $(,)? }) => {
        impl From<$type> for $crate::console::description::Value {
            fn from(value: $type) -> Self {
                match value {
                    $($type::$variant => $name.into()),*
                }
            }
        }

        impl $crate::console::description::Readable for $type {
            fn read(
                from: &$crate::console::description::Reader,
            ) -> $crate::console::description::Checked<Self> {
                Ok([$($type::$variant),*][from.one_of(&[$($name),*])?])
            }
        }
    };
}
pub(crate) use named_values;
