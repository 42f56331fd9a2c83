//! Values as the user sees them, and the places in memory that they come from.

use super::encoding::{Encoding, Extraction, Meaning, fraction};
use super::expression::TableReading;
use super::machine::{Location, Machine};
use super::memory::Memory;
use super::types::{Bits, Enumerators, Field, Kind, TypeId, Types};
use serde::ser::{Serialize, Serializer};
use std::cell::RefCell;
use std::ffi::CStr;
use std::fmt;
use std::sync::Arc;

/// One reading, of a value or of a whole table, makes at most this many cells.
pub(crate) const MOST_CELLS: usize = 1 << 18;
const DEEPEST_NESTING: usize = 16;
const LONGEST_TEXT: u32 = 256;
const SHARED_TEXTS: usize = 251;

/// Why a value could not be had from the machine as it now is.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Fault {
    #[error("null pointer")]
    NullPointer,
    #[error("no memory at {0}")]
    NoMemory(Location),
    #[error("wild pointer to {0}")]
    WildPointer(Location),
    #[error("the links loop back to {0}")]
    Loop(Location),
    #[error("the range from {0} to {1} is not a whole number of rows")]
    BrokenRange(Location, Location),
    #[error("there is no row {0}")]
    NoSuchRow(i64),
    #[error("division by zero")]
    DivisionByZero,
    #[error("too much to read")]
    TooMuch,
    #[error("optimised out")]
    OptimisedOut,
    #[error("kept in registers")]
    NotInMemory,
    #[error("the frame before is not known until another has run")]
    NoPreviousFrame,
}

/// What an expression computes with. A pointer is an integer.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Scalar {
    Integer(i64),
    Real(f64),
    Text(Arc<str>),
}

impl Scalar {
    pub(crate) fn integer(&self) -> i64 {
        match self {
            Self::Integer(value) => *value,
            Self::Real(value) => *value as i64,
            Self::Text(_) => 0,
        }
    }

    pub(crate) fn real(&self) -> f64 {
        if let Self::Real(value) = self { *value } else { self.integer() as f64 }
    }

    pub(crate) fn is_true(&self) -> bool {
        if let Self::Text(text) = self { !text.is_empty() } else { self.real() != 0.0 }
    }
}

/// Where a value is stored: what `why`, editing and freezing need.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub(crate) location: Location,
    /// For a bit field, the bytes that it touches.
    pub(crate) size: u32,
    pub(crate) type_id: TypeId,
    pub(crate) bits: Option<Bits>,
}

impl Place {
    pub(crate) fn new(
        types: &Types,
        location: Location,
        type_id: TypeId,
        bits: Option<Bits>,
    ) -> Self {
        Self { location, size: bits.map_or(types.size(type_id), Bits::bytes), type_id, bits }
    }

    /// The value that the place would have if it held these bytes, such as those before a write.
    pub(crate) fn value_of_bytes(&self, types: &Types, bytes: &[u8]) -> Option<Scalar> {
        let encoding = Encoding::of(types, self.type_id, self.bits)?;
        Some(encoding.decode(
            bytes.iter().fold(0, |raw, &byte| raw << 8 | u64::from(byte)) >> encoding.bits.shift,
        ))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    Integer(i64),
    Real(f64),
    Text(Arc<str>),
    /// An enumerator. A number that the enum has no name for is an `Integer`.
    Named(Arc<str>, i64),
    Pointer {
        target: Location,
        is_wild: bool,
    },
    Struct(Vec<(Arc<str>, Cell)>),
    Array(Vec<Cell>),
    /// Of a type that cannot be shown.
    Opaque,
    Unreadable(Fault),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Cell {
    pub(crate) value: Value,
    /// `None` for a computed value.
    pub(crate) place: Option<Place>,
}

impl From<Fault> for Cell {
    fn from(fault: Fault) -> Self {
        Self { value: Value::Unreadable(fault), place: None }
    }
}

impl Value {
    /// For plots and sorting.
    pub(crate) fn number(&self) -> Option<f64> {
        match self {
            Self::Integer(value) | Self::Named(_, value) => Some(*value as f64),
            Self::Real(value) => Some(*value),
            Self::Pointer { target, .. } => Some(target.address.get().into()),
            _ => None,
        }
    }
}

impl From<Scalar> for Value {
    fn from(scalar: Scalar) -> Self {
        match scalar {
            Scalar::Integer(value) => Self::Integer(value),
            Scalar::Real(value) => Self::Real(value),
            Scalar::Text(text) => Self::Text(text),
        }
    }
}

pub(crate) fn enumerator(values: &Enumerators, value: i64) -> Option<&Arc<str>> {
    values.iter().find(|known| known.1 == value).map(|known| &known.0)
}

/// The C string at a location, as UTF-8 or else Latin-1, of at most `limit` bytes.
pub(crate) fn read_text(
    memory: &Memory,
    at: Location,
    limit: Option<u32>,
) -> Result<Arc<str>, Fault> {
    let limit = limit.unwrap_or(LONGEST_TEXT).min(0x1_0000);
    let plain = memory.bytes_from(at);
    if let Some(text) = shared_text(at, &plain[..plain.len().min(limit as usize)]) {
        if let Some(log) = memory.log() {
            log.note_bytes(at, &plain[..=text.len()]);
        }
        return Ok(text);
    }
    let byte = |offset| memory.machine.byte(at.space, at.address.offset(offset).get());
    byte(0).ok_or(Fault::NoMemory(at))?;
    let bytes = (0..limit).map_while(byte).take_while(|&byte| byte != 0);
    let as_latin_1 = |bytes: Vec<u8>| bytes.into_iter().map(char::from).collect();
    let text = String::from_utf8(bytes.collect());
    Ok(text.unwrap_or_else(|error| as_latin_1(error.into_bytes())).into())
}

/// The UTF-8 text with which `bytes` begin, if it ends within them. A game's names are read over and
/// over, so the last text from each of some addresses is given again while the bytes still spell it.
fn shared_text(at: Location, bytes: &[u8]) -> Option<Arc<str>> {
    thread_local! {
        static RECENT: RefCell<[Option<Arc<str>>; SHARED_TEXTS]> =
            const { RefCell::new([const { None }; SHARED_TEXTS]) };
    }
    RECENT.with_borrow_mut(|recent| {
        let recent = &mut recent[at.address.get() as usize % SHARED_TEXTS];
        let is_spelt =
            |text: &str| bytes.get(text.len()) == Some(&0) && bytes.starts_with(text.as_bytes());
        if !recent.as_deref().is_some_and(is_spelt) {
            *recent = Some(CStr::from_bytes_until_nul(bytes).ok()?.to_str().ok()?.into());
        }
        recent.clone()
    })
}

/// Games keep small numbers in `char` arrays too. A buffer may hold anything after its text, but
/// the shorter the text is, the less it may hide.
fn is_text(text: &str, mut rest: impl Iterator<Item = u8>) -> bool {
    const SHORTEST_CERTAIN_TEXT: usize = 3;
    // Small negative numbers read as Latin-1's upper half, and 10 as a line's end.
    let may_be_number = |character| matches!(character, '\n' | '\u{80}'..='\u{FF}');
    let is_unprintable = |character: char| character.is_control() && character != '\n';
    match text.chars().count() {
        0 => rest.all(|byte| byte == 0),
        _ if text.contains(is_unprintable) || text.chars().all(may_be_number) => false,
        SHORTEST_CERTAIN_TEXT.. => true,
        _ => rest.all(|byte| matches!(byte, 0 | b'\n' | b' '..=b'~')),
    }
}

/// A field of a table's rows.
pub(crate) struct FieldPlan {
    offset: u32,
    place: Place,
    /// Only if it is shown as a plain number.
    number: Option<(Extraction, Meaning)>,
}

impl FieldPlan {
    pub(crate) fn new(types: &Types, &Field { offset, type_id, bits, .. }: &Field) -> Self {
        let is_number =
            !matches!(types.kind(type_id), Kind::Enum { .. }) && type_id.pointee().is_none();
        let place = Place::new(types, Location::from_pointer(0), type_id, bits);
        let encoding = Encoding::of(types, type_id, bits).filter(|_| is_number);
        let number = encoding.and_then(|it| Some((Extraction::of(it)?, it.meaning)));
        Self { offset, place, number }
    }
}

/// Reads typed values, within a budget of cells.
pub(crate) struct Reader<'a> {
    pub(crate) types: &'a Types,
    pub(crate) memory: Memory<'a>,
    pub(crate) reading: Option<&'a TableReading<'a>>,
    pub(crate) cells_left: usize,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(types: &'a Types, machine: &'a dyn Machine) -> Self {
        let reading = machine.table_reading();
        Self { types, memory: Memory::of(machine), reading, cells_left: MOST_CELLS }
    }

    pub(crate) fn is_spent(&self) -> bool {
        self.cells_left == 0
    }

    pub(crate) fn cell(&mut self, place: Place) -> Cell {
        self.nested_cell(place, 0)
    }

    /// The same for many rows: each field's type is looked up once.
    pub(crate) fn add_fields(
        &mut self,
        fields: &[FieldPlan],
        row: Location,
        cells: &mut Vec<Cell>,
    ) {
        let row_bytes = self.memory.bytes_from(row);
        cells.extend(fields.iter().map(|field| {
            let place = Place { location: row.offset(field.offset), ..field.place };
            let plain = row_bytes.get(field.offset as usize..).unwrap_or_default();
            if let Some((extraction, meaning)) = field.number
                && self.cells_left > 0
                && let Some(bits) = extraction.load_from(plain, &self.memory, place.location)
            {
                self.cells_left -= 1;
                let value = match meaning {
                    Meaning::Fixed(fraction_bits) => Value::Real(fraction(bits, fraction_bits)),
                    _ => Value::Integer(bits),
                };
                return Cell { value, place: Some(place) };
            }
            self.cell(place)
        }));
    }

    /// A scalar as its type shows it.
    #[inline(always)]
    pub(crate) fn typed(&self, scalar: Scalar, type_id: TypeId) -> Value {
        match (self.types.kind(type_id), type_id.pointee(), scalar) {
            (Kind::Enum { values, .. }, _, Scalar::Integer(value)) => enumerator(values, value)
                .map_or(Value::Integer(value), |name| Value::Named(name.clone(), value)),
            (_, Some(pointee), Scalar::Integer(pointer)) => {
                // Pointers to numbers often lead to ports, or just past an array.
                let is_object =
                    matches!(self.types.kind(pointee), Kind::Struct(_) | Kind::Function);
                let target = Location::from_pointer(pointer);
                if self.types.shows_text
                    && *self.types.kind(pointee) == Kind::Character
                    && !target.is_null()
                    && let Ok(text) = read_text(&self.memory, target, None)
                {
                    return Value::Text(text);
                }
                let even = pointee == TypeId::FUNCTION
                    || is_object && self.types.needs_even_address(pointee);
                let is_wild = is_object
                    && !target.is_null()
                    && self.memory.is_wild(target, self.types.size(pointee), even);
                Value::Pointer { target, is_wild }
            }
            (_, _, scalar) => scalar.into(),
        }
    }

    #[inline(always)]
    fn nested_cell(&mut self, place: Place, depth: usize) -> Cell {
        Cell {
            value: self.value(place, depth).unwrap_or_else(Value::Unreadable),
            place: Some(place),
        }
    }

    /// What a `char` array holds from its first zero on.
    fn bytes_after_text(&self, at: Location, length: u32) -> impl Iterator<Item = u8> {
        (0..length)
            .map_while(move |offset| {
                self.memory.machine.byte(at.space, at.address.offset(offset).get())
            })
            .skip_while(|&byte| byte != 0)
    }

    #[inline(always)]
    fn value(&mut self, place: Place, depth: usize) -> Result<Value, Fault> {
        self.cells_left = self
            .cells_left
            .checked_sub(1)
            .filter(|_| depth < DEEPEST_NESTING)
            .ok_or(Fault::TooMuch)?;
        if let Some(encoding) = Encoding::of(self.types, place.type_id, place.bits) {
            return Ok(self.typed(encoding.load(&self.memory, place.location)?, place.type_id));
        }
        self.compound_value(place, depth)
    }

    /// Kept apart so that a scalar, which most cells are, is read without a call.
    #[inline(never)]
    fn compound_value(&mut self, place: Place, depth: usize) -> Result<Value, Fault> {
        let types = self.types;
        let part =
            |offset, type_id, bits| Place::new(types, place.location.offset(offset), type_id, bits);
        match types.kind(place.type_id) {
            Kind::Struct(fields) if fields.len() > self.cells_left => Err(Fault::TooMuch),
            Kind::Struct(fields) => {
                let cells = fields.iter().map(|field| {
                    (
                        field.name.clone(),
                        self.nested_cell(part(field.offset, field.type_id, field.bits), depth + 1),
                    )
                });
                Ok(Value::Struct(cells.collect()))
            }
            &Kind::Array { length, .. } if length as usize > self.cells_left => Err(Fault::TooMuch),
            &Kind::Array { element, length } => {
                if *types.kind(element) == Kind::Character {
                    let text = read_text(&self.memory, place.location, Some(length))?;
                    if is_text(&text, self.bytes_after_text(place.location, length)) {
                        self.cells_left -= text.len().min(self.cells_left);
                        return Ok(Value::Text(text));
                    }
                }
                let offsets = (0..length).map(|index| index.wrapping_mul(types.size(element)));
                Ok(Value::Array(
                    offsets
                        .map(|offset| self.nested_cell(part(offset, element, None), depth + 1))
                        .collect(),
                ))
            }
            _ => Ok(Value::Opaque),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let nested = |cell: &Cell| match &cell.value {
            Self::Text(text) => format!("{text:?}"),
            other => other.to_string(),
        };
        let list = |items: Vec<String>| format!("{{{}}}", items.join(", "));
        match self {
            Self::Integer(value) => value.fmt(out),
            Self::Real(value) => value.fmt(out),
            Self::Text(text) | Self::Named(text, _) => text.fmt(out),
            Self::Pointer { target, .. } if target.is_null() => out.pad("NULL"),
            Self::Pointer { target, is_wild } => {
                write!(out, "{target}{}", if *is_wild { " (wild)" } else { "" })
            }
            Self::Struct(fields) => out.pad(&list(
                fields.iter().map(|(name, cell)| format!("{name} = {}", nested(cell))).collect(),
            )),
            Self::Array(cells) => out.pad(&list(cells.iter().map(nested).collect())),
            Self::Opaque => out.pad("?"),
            Self::Unreadable(fault) => write!(out, "<{fault}>"),
        }
    }
}

/// In JSON a pointer is its address, and what cannot be read is null.
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Integer(value) => out.serialize_i64(*value),
            Self::Real(value) => out.serialize_f64(*value),
            Self::Text(text) | Self::Named(text, _) => out.serialize_str(text),
            Self::Pointer { target, .. } => out.serialize_u32(target.address.get()),
            Self::Struct(fields) => {
                out.collect_map(fields.iter().map(|(name, cell)| (name, &cell.value)))
            }
            Self::Array(cells) => out.collect_seq(cells.iter().map(|cell| &cell.value)),
            Self::Opaque | Self::Unreadable(_) => out.serialize_none(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::console::address::Address;
    use crate::console::cartridge::Rom;
    use crate::console::region::Region;
    use crate::console::{Console, Model};
    use crate::symbols::machine::{ConsoleView, RomOnly};

    #[test]
    fn a_text_ends_after_64_kib_whether_memory_is_plain_or_not() {
        let mut rom = vec![b'A'; 0x2_0000];
        rom[0x1_8000] = 0;
        let console = Console::new(Rom::new(rom.clone()), Model::new(Region::Us));
        for machine in [&ConsoleView::new(&console) as &dyn Machine, &RomOnly(&rom)] {
            let length = |start, limit| {
                let start = Location::main(Address::new(start));
                read_text(&Memory::of(machine), start, limit).unwrap().len()
            };
            assert_eq!(length(0x200, Some(u32::MAX)), 0x1_0000);
            assert_eq!(length(0x1_0000, Some(u32::MAX)), 0x8000);
            assert_eq!(length(0x1_0000, None), 256);
        }
    }
}
